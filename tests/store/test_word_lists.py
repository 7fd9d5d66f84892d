from pathlib import Path

import pytest

from memtend.errors import MemtendError
from memtend.store.word_lists import read_lists

ROOT = Path(__file__).parents[2]
SHIPPED = sorted(
    path.relative_to(ROOT) for room in ("checks", "memtend/store") for path in ROOT.glob(f"{room}/**/*words.txt")
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    package = tmp_path / f"colours_{tmp_path.name}"
    package.mkdir()
    (package / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)

    def written(text):
        (package / "words.txt").write_text(f"# warm: like fire\n# cold: like ice\n[en]\n{text}", encoding="utf-8")
        return read_lists(package.name, "words.txt")

    return written


def test_a_list_gathers_its_lines_and_languages(read):
    lists = read("warm: red\n    orange\n\ncold: blue\n[de]\nwarm: rötlich\n")
    assert lists["warm"].split() == ["red", "orange", "rötlich"]
    assert lists["cold"].split() == ["blue"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        pytest.param("    the rest of the comment", "must follow a line of a list", id="broken-comment"),
        pytest.param("wram: orange", "a comment above", id="misspelt-name"),
        pytest.param("orange amber", "`name: words`", id="lost-indent"),
        pytest.param("cold:", "`name: words`", id="empty"),
        pytest.param("[de", "`name: words`", id="unclosed-language"),
        pytest.param("warm: orange, amber,", "either words", id="phrases-among-words"),
        pytest.param("cold: sky blue, sea green", "a comma after each", id="lost-comma"),
    ],
)
def test_a_line_that_fits_nowhere_is_named(read, line, cause):
    with pytest.raises(MemtendError, match=f"words.txt:6: .*{cause}"):
        read(f"warm: red\n# A comment, and\n{line}\n")


@pytest.mark.parametrize("path", SHIPPED, ids=Path.as_posix)
def test_the_shipped_lists_load(path):
    package = ".".join(path.parts[:-2]).removeprefix("memtend.")
    assert read_lists(f"memtend.{package}", f"data/{path.name}")
