from pathlib import Path

import pytest

from memtend.errors import MemtendError
from memtend.text.word_data import read_lists, read_sections

ROOT = Path(__file__).parents[2]
SHIPPED = sorted(
    path.relative_to(ROOT) for room in ("checks", "memtend.text") for path in ROOT.glob(f"{room}/**/*words.txt")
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
    "line",
    [
        pytest.param("    the rest of the comment", id="broken-comment"),
        pytest.param("wram: orange", id="misspelt-name"),
        pytest.param("orange amber", id="lost-indent"),
        pytest.param("warm: orange", id="repeated-list"),
        pytest.param("[en]", id="repeated-section"),
        pytest.param("[de", id="unclosed-section"),
    ],
)
def test_a_line_that_fits_nowhere_is_named(read, line):
    with pytest.raises(MemtendError, match=r"words\.txt:6: expected"):
        read(f"warm: red\n# A comment, and\n{line}\n")


def test_a_phrase_needs_its_comma(read):
    with pytest.raises(MemtendError, match=r"`cold` in \[de\] lacks its comma"):
        read("cold: sky blue,\n[de]\ncold: helles blau\n")


def test_a_section_must_have_what_is_required():
    with pytest.raises(MemtendError, match=r"\[en\] lacks `why`"):
        read_sections("memtend.text", "data/stop_words.txt", ["why"])


@pytest.mark.parametrize("path", SHIPPED, ids=Path.as_posix)
def test_the_shipped_lists_load(path):
    package = ".".join(path.parts[:-2]).removeprefix("memtend.")
    assert read_sections(f"memtend.{package}", f"data/{path.name}")
