import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.errors import UnreadableError
from memtend.notes.source import Edit, decode

SAVED_AS = {
    "utf-8": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "utf-16-be-unmarked": lambda text: text.encode("utf-16-be"),
    "utf-32-le": lambda text: codecs.BOM_UTF32_LE + text.encode("utf-32-le"),
    "utf-32-be": lambda text: codecs.BOM_UTF32_BE + text.encode("utf-32-be"),
}


@pytest.mark.parametrize("first", ["café", "Кафе"])
@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_an_edit_is_saved_the_way_the_file_was(save, first):
    source = decode(save(f"{first}\nold\nend\n"))
    assert source.text == f"{first}\nold\nend\n"
    assert source.edited([Edit(*source.span(2), "new\nlines\n")]) == save(f"{first}\nnew\nlines\nend\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"ok\ncaf\xe9\n", "line 2 is not valid UTF-8"),
        (b"Escapes\n\nWrite `\0` as text.\n", "line 3 holds a NUL byte"),
        (b"\0A stray one\n ", "line 1 holds a NUL byte"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "it is binary, not text"),
    ],
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        decode(data)


@given(st.lists(st.sampled_from(["a", "é", "\n", "\r\n", "\r\n", " "]), max_size=30), st.data())
def test_an_edit_changes_only_its_own_span(pieces, data):
    source = decode("".join(pieces).encode())
    start = data.draw(st.integers(0, len(pieces)))
    end = data.draw(st.integers(start, len(pieces)))
    assert source.edited([Edit(start, end, "X")]) == "".join([*pieces[:start], "X", *pieces[end:]]).encode()


def test_a_stray_nul_in_a_note_is_pointed_out():
    with pytest.raises(UnreadableError, match="line 21 holds a NUL byte"):
        decode(b"A line of text.\n" * 20 + b"Split on \0.\n")
