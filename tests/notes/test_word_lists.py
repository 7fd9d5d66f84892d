import pytest

from memtend.errors import MemtendError
from memtend.text.word_data import word_list, word_set


@pytest.fixture
def data(tmp_path, monkeypatch):
    package = tmp_path / f"colours_{tmp_path.name}"
    package.mkdir()
    (package / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)

    def written(text):
        (package / "words.toml").write_text(text, encoding="utf-8")
        return package.name, "words.toml"

    return written


def test_a_list_gathers_its_lines_and_languages(data):
    file = data("[en]\nwarm = '''red\n    orange'''\ncold = ['sky blue']\n[de]\nwarm = 'rötlich'\n")
    assert word_list(*file, "warm") == ("red", "orange", "rötlich")
    assert word_set(*file, "cold") == {"sky blue"}


def test_a_bad_line_is_named(data):
    with pytest.raises(MemtendError, match=r"words\.toml: .*line 3"):
        word_list(*data("[en]\nwarm = 'red'\norange amber\n"), "warm")


def test_a_misspelt_name_is_an_error(data):
    with pytest.raises(MemtendError, match="no table has the list `wram`"):
        word_list(*data("[en]\nwarm = 'red'\n"), "wram")
