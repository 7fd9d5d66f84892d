"""Screens words that are not in a store yet, such as a command's arguments, and says why they are refused."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memtend.checks.credentials import CREDENTIAL, findings_in, screen_for
from memtend.errors import MemtendError
from memtend.git.trees import DiskTree, EditedTree
from memtend.notes.document import Document
from memtend.stores.settings import Settings
from memtend.text.markers import is_bulleted

# At the start of a list item these would open a heading, a fence, a rule, a quote, HTML or a link definition.
_OPENS_A_BLOCK = re.compile(
    r"#{1,6}(?: |$)|`{3,}[^`]*$|~~~|[-*_][-*_ ]*$|[-*+] |>|<[!?/A-Za-z](?![\w+.-]+:)|\[[^\]]*\]:"
)
DATED_RULES = frozenset({"pinned", "lapsed", "expired"})
KEEP_IT_OUT = "Leave the value out, and say where it is kept instead."


class Refusal(NamedTuple):
    rule: str
    message: str
    hint: str
    related: str = ""
    """This topic already covers the subject."""


def as_note(text: str, settings: Settings, path: str = "draft.md") -> Document:
    """Reads the text as a note would be read, with credentials masked."""
    tree = EditedTree(DiskTree(Path(), {}), {path: text.replace("\0", " ").encode(errors="replace")})
    return Document(tree, path, screen_for(settings))


def checked_line(text: str, label: str) -> str:
    """Returns the text on one line, so that it cannot start a key, a heading or an entry of its own."""
    if re.search("[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]", text):
        raise MemtendError(f"{label} holds a control character, or bytes that are not UTF-8")
    return " ".join(filter(None, (line.strip() for line in text.splitlines())))


def fact_text(text: str) -> str:
    """Returns a fact as it is written after the bullet."""
    fact = checked_line(text, "--fact")
    fact = fact[1:].lstrip() if is_bulleted(fact) else fact
    if not fact:
        raise MemtendError("a --fact is empty")
    return escaped(fact)


def escaped(text: str) -> str:
    """Escapes any mark that would open a block at the start of a line."""
    return f"\\{text}" if _OPENS_A_BLOCK.match(text) else re.sub(r"^(\d{1,9})([.)](?: |$))", r"\1\\\2", text)


def masked(text: str, settings: Settings | None = None) -> str:
    return as_note(text, settings or Settings()).text


def without_excuses(text: str) -> str:
    """Makes each pragma and ignore comment inert, since whoever writes a text could write its excuse too."""
    return re.sub("(pragma|memtend):", r"\1 ", text)


@contextmanager
def masking_errors(settings: Settings) -> Iterator[None]:
    """Masks credentials in the message of an error, which may quote an argument."""
    try:
        yield
    except MemtendError as error:
        raise MemtendError(masked(str(error), settings)) from None


def leaks(texts: Mapping[str, str], settings: Settings) -> list[Refusal]:
    """Refuses each text that holds a credential, naming it by its key. Call it before any message can quote one."""
    notes = {label: as_note(without_excuses(text), settings) for label, text in texts.items() if text}
    found = {label: next(findings_in(note, settings), None) for label, note in notes.items()}
    return [Refusal(CREDENTIAL.id, f"{label} {leak.message}", KEEP_IT_OUT) for label, leak in found.items() if leak]
