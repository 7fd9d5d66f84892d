"""The text layer: one table of cases for each thing that is defined there."""

import pytest

from memtend.text import globs, markers, paths
from memtend.text.sentences import fact_key, sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. Two! Three? Four", ["One.", "Two!", "Three?", "Four"]),
        ("Use a queue, e.g. Redis. It is quick.", ["Use a queue, e.g. Redis.", "It is quick."]),
        ("Due Jan. 5 vs. never.", ["Due Jan. 5 vs. never."]),
        ("Run `a. b` first. See v1.2 of x.py.", ["Run `a. b` first.", "See v1.2 of x.py."]),
        ("**Stop.** Then go.", ["**Stop.**", "Then go."]),
        ("先做这个。再做那个。", ["先做这个。", "再做那个。"]),
        ("A line that\nwraps\nWhy: a label", ["A line that\nwraps", "Why: a label"]),
        ("A list\n- one\n2. two", ["A list", "- one", "2.", "two"]),
        ("One; two", ["One; two"]),
        ("", [""]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_clauses_also_end_at_a_semicolon():
    assert sentences("One; `a; b`. Two", at_semicolons=True) == ["One;", "`a; b`.", "Two"]


@pytest.mark.parametrize(
    ("line", "opening"),
    [
        ("- a", "- "),
        ("  + a", "  + "),
        ("*\xa0a", "*\xa0"),
        ("12) a", "12) "),
        ("> 1. - [x] a", "> 1. - [x] "),
        ("-a", ""),
        ("**a**", ""),
        ("1.5 metres", ""),
    ],
)
def test_the_opening_of_a_line(line, opening):
    assert markers.opening_of(line) == opening


@pytest.mark.parametrize(
    ("other", "is_same"),
    [("* Retry once", True), ("1. Retry\n   once.", True), ("- Retry twice.", False), ("- retry once.", False)],
)
def test_the_same_fact(other, is_same):
    assert (fact_key("- Retry once.") == fact_key(other)) == is_same


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("a.md", "a.md", True),
        ("a.md", "b/a.md", False),
        ("**/a.md", "a.md", True),
        ("**/a.md", "b/c/a.md", True),
        ("b", "b/c/a.md", True),
        ("b", "bc/a.md", False),
        ("b/*.md", "b/c/a.md", False),
        ("b/**", "b/c/a.md", True),
        ("b/**/a.md", "b/a.md", True),
        ("a?[0-9].md", "ab1.md", True),
        (globs.escaped("[id]*.md"), "[id]*.md", True),
        (globs.escaped("[id]*.md"), "ix.md", False),
    ],
)
def test_globs(glob, path, expected):
    assert globs.matches(path, (glob,)) == expected


@pytest.mark.parametrize("glob", ["a.md", "b/**", "**/.env*", "b/*/c/**/*.json*", "[0-9][0-9]-*.md"])
def test_a_glob_matches_its_example(glob):
    assert globs.matches(globs.example_of(glob), (glob,))
    assert not set("*[") & set(globs.example_of(glob))


def test_braces():
    assert globs.expand_braces("{a,b}/*.{js, ts}") == ("a/*.js", "a/*.ts", "b/*.js", "b/*.ts")


@pytest.mark.parametrize(
    ("folder", "path", "expected", "leaves"),
    [
        ("a", "./b/", "a/b", False),
        ("a", "..", "", False),
        ("a", "../../b", "../b", True),
        ("a", "/b", "/b", True),
        ("", "C:/b", "C:/b", True),
        ("", "..b", "..b", False),
    ],
)
def test_where_a_path_leads(folder, path, expected, leaves):
    assert paths.resolved(folder, path) == expected
    assert paths.leaves_the_repo(expected) == leaves
