import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memtend.notes.markdown import read_body

NOTE = """\
# Déploiement

Steps to **take**,
in order:

- Drain the `queue`
  before a restart
  - [x] then wait

| Fact | Source |
|---|---|
| Heights are whole | `parse.py` |

> Quoted.

```sh
[[ -d x ]]
```
"""


def test_blocks_have_their_true_lines():
    assert [(block.kind, block.line, block.end_line, block.text) for block in read_body(NOTE).blocks] == [
        ("heading", 1, 1, "Déploiement"),
        ("paragraph", 3, 4, "Steps to take,\nin order:"),
        ("item", 6, 7, "Drain the `queue`\nbefore a restart"),
        ("item", 8, 8, "then wait"),
        ("row", 12, 12, "Heights are whole | `parse.py`"),
        ("paragraph", 14, 14, "Quoted."),
        ("code", 17, 17, "[[ -d x ]]"),
    ]


def test_blocks_know_where_they_stand():
    _, _, item, nested, row, quote, _ = read_body(NOTE).blocks
    assert item.headings == ("Déploiement",)
    assert item.lead_in == "Steps to take,\nin order:"
    assert item.depth == 1
    assert nested.lead_in == item.text
    assert nested.depth == 2
    assert nested.checked is True
    assert row.columns == ("Fact", "Source")
    assert quote.quoted is True


@pytest.mark.parametrize(
    ("text", "kind", "target", "written"),
    [
        ("é [a](b.md#c 'T')", "markdown", "b.md#c", "[a](b.md#c 'T')"),
        ("é [a](<b c.md>)", "markdown", "b c.md", "[a](<b c.md>)"),
        ("é [a](b c.md)", "markdown", "b c.md", "[a](b c.md)"),
        ("é [a][r]\n\n[r]: b.md", "markdown", "b.md", "[a][r]"),
        ("é [`b.md`](b.md)", "markdown", "b.md", "[`b.md`](b.md)"),
        ('é <a href="b.md">a</a>', "markdown", "b.md", '<a href="b.md"'),
        ("é [[b|a]]", "wiki", "b", "[[b|a]]"),
        ("é `dir/b.md`", "code", "dir/b.md", "`dir/b.md`"),
        ("é see my_b.md.", "bare", "my_b.md", "my_b.md"),
        ("- my_b — hook", "bare", "my_b", "my_b"),
    ],
)
def test_link_forms(text, kind, target, written):
    (link,) = read_body(text).blocks[0].links
    assert link.kind == kind
    assert link.target == target
    assert text[link.start : link.end] == written


@pytest.mark.parametrize("text", ["`[[bin]]`", "```\n[a](b.md)\n```", "<!-- [a](b.md) -->", "x https://a.example/b.md"])
def test_what_is_no_link(text):
    assert [link for block in read_body(text).blocks for link in block.links] == []


def test_a_tail_is_read_outside_code_only():
    (block,) = read_body("- Use `[a: b]` [source: https://example.com/1; added: 2026-12-14] [until: 2027-01-02]").blocks
    assert block.tail == [("source", "https://example.com/1"), ("added", "2026-12-14"), ("until", "2027-01-02")]


MARKUP = st.lists(
    st.sampled_from(
        [
            "- ",
            "1. ",
            "> ",
            "# ",
            "\n",
            "\n\n",
            "  ",
            "\t",
            "|",
            "|-|\n",
            "`",
            "```",
            "[",
            "]",
            "[[",
            "]]",
            "(",
            ")",
            "a.md",
            "é",
            "日本",
            "*",
            "~~",
            "<!--",
            "-->",
            "<div>",
            "&amp;",
            "\\",
            "!",
            "[^1]",
            ": ",
            "---",
            "[ ] ",
        ]
    ),
    max_size=40,
).map("".join)


@example("é\n\na.md")
@given(MARKUP)
def test_any_text_is_read_with_lines_and_spans_inside_it(text):
    body = read_body(text)
    for block in body.blocks:
        assert 1 <= block.line <= block.end_line <= text.count("\n") + 1
        for link in block.links:
            assert 0 <= link.start < link.end <= len(text)
            assert link.line == text.count("\n", 0, link.start) + 1


def test_a_block_keeps_only_so_much_of_what_stands_above_it():
    long = "word " * 1000
    _, item, _, row = read_body(f"{long}end:\n\n- a\n\n{long}table:\n\n| first {long}|\n|-|\n| b |\n").blocks
    assert [len(text) for text in (item.lead_in, row.lead_in, *row.columns)] == [1000] * 3
    assert item.lead_in[-4:] == "end:"
    assert row.lead_in[-6:] == "table:"
    assert row.columns[0][:5] == "first"


def test_a_no_break_space_after_a_marker_is_a_space():
    text = "#\xa0Ferries\n\n- Décks\n-\xa0[Fares](fares.md)\n\n1.\xa0Board\n"
    blocks = read_body(text).blocks
    assert [(block.kind, block.text) for block in blocks] == [
        ("heading", "Ferries"),
        ("item", "Décks"),
        ("item", "Fares"),
        ("item", "Board"),
    ]
    [link] = blocks[2].links
    assert text[link.start : link.end] == "[Fares](fares.md)"


def test_a_paragraph_that_opens_with_a_line_break_keeps_its_own_lines():
    assert [(block.line, block.end_line) for block in read_body("One.\n\n\\\nTwo.\n").blocks] == [(1, 1), (3, 4)]
