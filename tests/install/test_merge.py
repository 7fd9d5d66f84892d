"""The index merge. In the tables a word stands for a line: see `index`."""

import codecs
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.index.merge import merge_index

SHAPES = {
    "link": "- [{0}]({0}.md) — about {1}",
    "wikilink": "- [[{0}]] {1}",
    "backticks": "- `{0}.md`: about {1}",
    "bare name": "* {0}.md - about {1}",
    "no bullet": "[{0}]({0}.md) — about {1}",
    "table": "| [{0}]({0}.md) | about {1} |",
    "wrapped": "- [{0}]({0}.md) — about\n  {1}",
}


def index(words, shape="link"):
    """`a` is an entry, `a:b` one with the hook of b, `#A` a heading, `_` a blank, `+x` a fact, `>x` a nested one."""

    def line(word):
        name, _, hook = word.partition(":")
        forms = {"#": "## {}", "_": "", "+": "- Fact {}.", ">": "  - Detail {}.", "=": "Prose {}."}
        return forms[word[0]].format(word[1:]) if word[0] in forms else SHAPES[shape].format(name, hook or name)

    head = "# Memory\n\n" + ("| Topic | Hook |\n|---|---|\n" if shape == "table" else "")
    return head + "".join(f"{line(word)}\n" for word in words.split())


class Merged(NamedTuple):
    text: str
    conflicts: int


def merged(*texts):
    result = merge_index(*(text.encode() for text in texts))
    assert result is not None
    return Merged(result.data.decode(), result.conflicts)


ENTRY_CASES = {
    "both add": ("m", "m z", "m b", "m z b"),
    "both add to an empty list": ("", "a", "b", "a b"),
    "both add the same": ("m", "m z b", "m z c", "m z b c"),
    "both add the same in two places": ("z m", "b z m", "z m b", "b z m"),
    "add beside a deletion": ("m b", "m", "m b c", "m c"),
    "delete neighbours": ("m b c", "m c", "m b", "m"),
    "both delete one and add one": ("m b", "m x", "m c", "m x c"),
    "edit neighbours": ("m b", "m:x b", "m b:y", "m:x b:y"),
    "the same edit": ("m b", "m:x b c", "m:x b d", "m:x b c d"),
    "rename beside an edit": ("m b c", "m r:b c", "m:x b c:y", "m:x r:b c:y"),
    "rename neighbours": ("m b", "r:m b", "m q:b", "r:m q:b"),
    "move and edit": ("m b c", "b c m", "m:x b c", "b c m:x"),
    "move and delete": ("m b c", "b c m", "b c", "b c"),
    "both drop one repeat": ("m b m", "m b c", "m b", "m b c"),
    "each drops another copy": ("m b c m", "b c m", "m b c", "m b c"),
    "sorted stays sorted": ("a z", "a m q z", "a c n z", "a c m n q z"),
    "sorted ignoring case": ("a Z", "a Q Z", "a c Z", "a c Q Z"),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("case", ENTRY_CASES)
def test_entries_merge_by_target(case, shape):
    *sides, expected = (index(words, shape) for words in ENTRY_CASES[case])
    assert merged(*sides) == Merged(expected, conflicts=0)


OUTLINE_CASES = {
    "both add a fact": ("+a", "+a +b", "+a +c", "+a +b +c"),
    "both add one fact": ("+a m +z", "+b +a m +z", "+a m +z +b", "+b +a m +z"),
    "edit neighbouring facts": ("+a +b", "+x +b", "+a +y", "+x +y"),
    "a moved fact stays deleted": ("+a m b", "m b +a", "m b", "m b"),
    "an entry stays above a new section": ("m", "m _ #A _ a", "m b", "m b _ #A _ a"),
    "both add a section": ("m", "m _ #A _ a", "m _ #B _ b", "m _ #A _ a _ #B _ b"),
    "both add a section in the middle": ("#Z z", "#A a _ #Z z", "#B b _ #Z z", "#A a _ #B b _ #Z z"),
    "both start one section": ("m", "m _ #A _ a", "m _ #A _ b", "m _ #A _ a b"),
    "both start one list": ("#A", "#A _ a", "#A _ b", "#A _ a b"),
    "a loose list stays loose": ("a _ b", "a _ b _ c", "a _ b _ d", "a _ b _ c _ d"),
    "add to a renamed section": ("#A m", "#B m", "#A m b", "#B m b"),
    "add above a renamed section": ("m c _ #A a", "m x _ #B a", "m c y _ #A a", "m x y _ #B a"),
    "an entry does not follow its neighbour": ("#A m b #B c", "#A m #B c b", "#A m b x #B c", "#A m x #B c b"),
    "a detail stays with its entry": ("m", "m b", "m >x", "m >x b"),
    "both add a detail": ("m >a", "m >a >b", "m >a >c", "m >a >b >c"),
    "one side moves a fact that the other rewords": ("+a m b", "m b +a", "+x m b", "m b +x"),
    "an emptied section keeps one blank line": ("#A _ m b _ #B", "#A _ m _ #B", "#A _ b _ #B", "#A _ #B"),
    "both replace a placeholder with entries": ("=empty", "a", "b", "a b"),
}


@pytest.mark.parametrize("case", OUTLINE_CASES)
def test_headings_and_facts_keep_their_place(case):
    *sides, expected = map(index, OUTLINE_CASES[case])
    assert merged(*sides) == Merged(expected, conflicts=0)


CONFLICTS = {
    "two edits of an entry": ("m", "m:x", "m:y"),
    "edit and delete": ("m", "m:x", ""),
    "delete and edit": ("m", "", "m:y"),
    "one target added with two hooks": ("", "m:x", "m:y"),
    "two renames": ("m", "p:m", "q:m"),
    "rename and delete": ("m", "p:m", ""),
    "two edits of a fact": ("+a", "+x", "+y"),
    "edit and delete of a fact": ("+a", "+x", ""),
    "two edits of a heading": ("#A", "#B", "#C"),
}


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_real_conflict_marks_only_its_own_lines(case):
    base, ours, theirs = CONFLICTS[case]
    text, conflicts = merged(index(f"z {base} k"), index(f"z {ours} k c"), index(f"z {theirs} k b"))
    ours, theirs, rest = (index(words).removeprefix(index("")) for words in (ours, theirs, "k c b"))
    assert text == f"{index('z')}<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n{rest}"
    assert conflicts == 1


LEFT_TO_GIT = {
    "add to a deleted section": map(index, ("m #A a", "m", "m #A a b")),
    "add to a moved section": map(index, ("#A a #B m n o", "#B m n o #A a", "#A a b #B m n o")),
    "a detail under a deleted entry": map(index, ("m b", "m c", "m b >x")),
    "a deleted fact that the other side folded into its neighbour": map(index, ("+a +b", "+c", "+a")),
    "two endings of a paragraph": map(index, ("=a", "=a =b", "=a =c")),
    "two values for a new key": (f"---\nname: x\n{line}---\n" for line in ("", "owner: a\n", "owner: b\n")),
    "two new lines of code": (f"```\nmake\n{line}```\n" for line in ("", "make a\n", "make b\n")),
    "binary": ("a\n", "a\0\0\0b\0\0", "c\n"),
}


@pytest.mark.parametrize("case", LEFT_TO_GIT)
def test_what_has_no_safe_place_is_left_to_git(case):
    assert merge_index(*(text.encode() for text in LEFT_TO_GIT[case])) is None


def test_two_facts_may_cite_one_topic():
    first, second = "- Deploy on weekdays, as [m](m.md) says.\n", "- Keep two replicas, as [m](m.md) says.\n"
    assert merged(index("m"), index("m") + first, index("m") + second) == Merged(
        index("m") + first + second, conflicts=0
    )


def test_two_new_code_blocks_keep_their_fences():
    first, second = "\n```\nmake a\n```\n", "\n```\nmake b\n```\n"
    assert merged(index("m"), index("m") + first, index("m") + second) == Merged(
        index("m") + first + second, conflicts=0
    )


def test_an_index_that_both_sides_created():
    assert merged("", index("a"), index("b")) == Merged(index("a b"), conflicts=0)


def test_one_side_converts_the_line_ends():
    assert merged(index("a"), index("a b"), index("a c").replace("\n", "\r\n")).text == index("a b c").replace(
        "\n", "\r\n"
    )


def test_odd_line_ends_stay_as_they_are():
    base, ours, theirs, expected = (index(words).replace("\n", "\r\n", 1) for words in ("a", "a b", "a c", "a b c"))
    assert merged(base, ours, theirs) == Merged(expected, conflicts=0)


SAVED_AS = {
    "plain": lambda text: text.encode(),
    "CRLF and BOM": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}


@st.composite
def separate_work(draw):
    """A base, two sides that each change only their own entries, and the words that their merge must hold."""
    base = draw(st.permutations([f"t{number}" for number in range(draw(st.integers(1, 8)))]))
    owner = {word: draw(st.integers(0, 1)) for word in base}
    sides, expected = [], []
    for side in (0, 1):
        words = list(base)
        for word in (word for word in base if owner[word] == side):
            action, position = draw(st.sampled_from("keep edit rename move delete".split())), words.index(word)
            now = {"edit": [f"{word}:new{word}"], "rename": [f"r{word}:{word}"], "delete": []}.get(action, [word])
            del words[position]
            position = draw(st.integers(0, len(words))) if action == "move" else position
            words[position:position] = now
            expected += now
        for number in range(draw(st.integers(0, 3))):
            words.insert(draw(st.integers(0, len(words))), f"n{side}{number}")
            expected.append(f"n{side}{number}")
        sides.append(words)
    return [" ".join(words) for words in (base, *sides)], expected


@given(separate_work(), st.sampled_from(list(SHAPES)), st.sampled_from(list(SAVED_AS)))
def test_separate_work_merges_whole_and_only_once(work, shape, saved_as):
    versions, expected = work
    save = SAVED_AS[saved_as]
    base, ours, theirs = (save(index(words, shape)) for words in versions)
    result = merge_index(base, ours, theirs)
    assert result.conflicts == 0
    text = result.data.decode("utf-16" if saved_as == "UTF-16" else "utf-8-sig").replace("\r\n", "\n")
    assert save(text) == result.data
    assert sorted(text.split()) == sorted(index(" ".join(expected), shape).split())
    assert all(index(word, shape).removeprefix(index("", shape)).strip() in text for word in expected)
    for again in ((base, result.data, result.data), (theirs, result.data, theirs), (ours, ours, result.data)):
        assert merge_index(*again) == result


ANY_INDEX = st.lists(st.sampled_from("a b c d a:x b:y #A #B _ _ +p +q +r >s =t =u".split()), max_size=9).map(
    lambda words: index(" ".join(words))
)


@given(ANY_INDEX, ANY_INDEX)
def test_a_change_on_one_side_is_taken_as_it_is(base, changed):
    assert (
        merged(base, changed, base)
        == merged(base, base, changed)
        == merged(base, changed, changed)
        == Merged(changed, conflicts=0)
    )


@given(ANY_INDEX, ANY_INDEX, ANY_INDEX)
def test_no_new_line_is_lost_and_no_deleted_line_returns(base, ours, theirs):
    result = merge_index(base.encode(), ours.encode(), theirs.encode())
    if result is None:
        return
    lines = result.data.decode().splitlines()
    old, mine, other = (set(text.splitlines()) - {""} for text in (base, ours, theirs))
    assert (mine | other) - old <= set(lines)
    assert {line for line in mine & other if base.count(f"{line}\n") <= 1} <= set(lines)
    if not result.conflicts:
        deleted = {line for line in old - (mine & other) if max(ours.count(line), theirs.count(line)) <= 1}
        assert deleted.isdisjoint(lines)
        assert set(lines) <= {*mine, *other, ""}


def test_a_row_that_both_sides_added_stands_once_under_a_reworded_head():
    base = b"| Channel | Use |\n|---|---|\n| 16 | Distress |\n"
    ours = base + b"| 12 | Pilots |\n"
    theirs = ours.replace(b"Use", b"Purpose")
    assert merge_index(base, ours, theirs).data == theirs
