import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from memtend.notes.fields import quoted
from memtend.notes.header import read_header


def header(text):
    return read_header(f"---\n{text}\n---\nBody\n")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        pytest.param("description: no", "no", id="boolean-stays-text"),
        pytest.param("description: 0052", "0052", id="number-stays-text"),
        pytest.param("description: Built with C# and F#", "Built with C# and F#", id="sharp"),
        pytest.param("description: 'See #4: why' # a comment", "See #4: why", id="quoted-with-comment"),
        pytest.param("description: >-\n  One: two\n  three #4", "One: two three #4", id="folded"),
        pytest.param("description: One\n  two", "One two", id="wrapped"),
        pytest.param("metadata:\n  description: Nested", "Nested", id="under-metadata"),
        pytest.param("type: project # a comment\ndescription: Plain", "Plain", id="comment-on-another-key"),
        pytest.param("Description: At https://example.com:3000/x", "At https://example.com:3000/x", id="url"),
    ],
)
def test_sound_frontmatter(text, value):
    assert header(text).value("description") == value
    assert header(text).problems == ()


@pytest.mark.parametrize(
    "value",
    [
        "Keys: include the tenant",
        "As agreed in #418 and since",
        "#418 is the design",
        "`make seed` comes first",
        '"plan:" means wait',
        "[WIP] the importer",
        "*Never* force-push",
        "!important rules lose",
        "@ops owns this",
        "Ends with a colon:",
    ],
)
def test_a_fragile_value_is_recovered_whole(value):
    read = header(f"name: x\ndescription: {value}\ntype: user")
    assert [(problem.kind, problem.line) for problem in read.problems] == [("fragile", 3)]
    assert read.value("description") == value
    assert read.get("type").line == 4


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        pytest.param("name: x\nname: y", "given twice", id="duplicate-key"),
        pytest.param("name: x\na: &a [1]\nb: *a", "aliases", id="alias"),
        pytest.param("name: x\na:\n" + "- " * 30_000, "nested deeper", id="deep"),
        pytest.param("name: x\na: " + "b" * 70_000, "64 KiB", id="large"),
        pytest.param("name: x\nJust a sentence.\nb: c", "not YAML", id="prose"),
        pytest.param("name: x\n  type: user", "not YAML", id="misplaced-key"),
    ],
)
def test_invalid_frontmatter_still_yields_its_name(text, reason):
    (problem,) = header(text).problems
    assert problem.kind == "invalid"
    assert header(text).value("name") == "x"
    assert reason in problem.reason


def test_the_body_of_an_unclosed_header_is_still_read():
    text = "---\nname: x\n\nThe body.\n"
    read = read_header(text)
    assert "never closed" in read.problems[0].reason
    assert text[read.body_start :] == "\nThe body.\n"


@pytest.mark.parametrize("text", ["---\nA rule above prose.\n\n---\nMore.\n", "----- x\n", "# Title\n---\na: b\n---\n"])
def test_a_horizontal_rule_is_no_frontmatter(text):
    assert not read_header(text).present


PIECES = st.sampled_from(
    [
        "name",
        "description",
        ": ",
        ":",
        "\n",
        "  ",
        "- ",
        " #",
        "&a ",
        "*a",
        "[",
        "]",
        "{",
        "}",
        '"',
        "'",
        "|",
        ">",
        "---",
        "...",
        "? ",
        "!",
        "%",
        "\t",
        "é",
        "\x85",
        "\u2028",
        "\x07",
        "\\",
        "word",
    ]
)


@example("\x85\x85\x85\x85? ", True)
@given(st.lists(PIECES, max_size=25).map("".join), st.booleans())
def test_any_header_is_read_with_lines_and_spans_inside_it(soup, closed):
    text = f"---\nname: {soup}\n" + "---\nBody\n" * closed
    read = read_header(text)
    assert 0 <= read.end <= read.body_start <= len(text)
    assert all(1 <= item.line <= text.count("\n") + 1 for item in (*read.fields, *read.problems))
    assert all(problem.span[1] <= read.end for problem in read.problems)


@given(st.text(min_size=1).filter(lambda text: "\n" not in text and text == text.strip()))
def test_a_quoted_value_reads_back_the_same(value):
    assert yaml.safe_load(f"key: {quoted(value)}") == {"key": value}
    assert header(f"key: {quoted(value)}").value("key") == value
