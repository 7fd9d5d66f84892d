from memtend.store.word_lists import read_lists


def test_a_list_gathers_its_lines_and_languages(tmp_path, monkeypatch):
    package = tmp_path / "colours"
    package.mkdir()
    (package / "__init__.py").touch()
    text = "# warm: none\n[en]\nwarm: red\n    orange\n\ncold: blue\n[de]\nwarm: rötlich\n"
    (package / "words.txt").write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    lists = {name: words.split() for name, words in read_lists("colours", "words.txt").items()}
    assert lists == {"warm": ["red", "orange", "rötlich"], "cold": ["blue"]}
