"""Finds the files and folders that a note names, in its text and in drawn trees."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.notes.blocks import Block
from memtend.notes.check_tails import without_checks
from memtend.notes.document import Document

# A whole word with a dot or a slash in it. Unlike `Document.links`, this also sees into commands and plain prose.
# What follows a `:`, `~`, `$` or a wildcard is the end of a web address, of a path elsewhere, or of a pattern.
_PATH = re.compile(r"(?<![\w./\\:~$*>}+-])[\w+-]*+[./\\](?:[\w./\\+-]|(?<=/)[\[(][\w.-]++[\])](?=[/.]))*+(?![*<{$])")
_ADDRESS = r"""(?:://|www\.|mailto:|#(?<=\.md#)|\?(?<=\w\?)(?=\w+=))[^\s<>`"')\]]*"""
_MARK_OF_A_FILE = r"mdc:(?<=\]\(mdc:)|#(?:\[\[)?file:"
"""Cursor, Copilot and Kiro put these before the path of a file that they attach."""
_BOLD = re.compile(r"\*\*(?<![\w/*]\*\*)(?!/)([^*\n]{1,200})\*\*(?![/*])")
_SIGN = re.compile(r"[./\\](?<!\.(?!\w))")
_BRANCH = re.compile(r"[├└┣┗+|`\\][─━-]{1,3} ")
_ENTRY = re.compile(r"(?P<indent>[\s│├└─┃┣┗━|+`\\-]*?)(?P<name>…|[\w.@\[(*][\w./@\[\]()*+-]*)(?:\s*$|\s+[^\w\s]|\s{2})")
_LISTING_FENCE = re.compile(r"(?i)[`~]\s*(?:|sh|bash|zsh|shell|console|powershell|text|txt|tree|env|dotenv|make)\s*$")
_FILE_NAME = re.compile(r"[\w+-]{2}\.[A-Za-z]\w{0,9}$|^\.[A-Za-z][\w-]+$")


class Citation(NamedTuple):
    target: str
    """This is the path as written, but with forward slashes."""
    start: int
    drawn_in: str = ""
    """In a drawn tree, these are the folders above it."""

    @property
    def end(self) -> int:
        return self.start + len(self.target)

    @property
    def name(self) -> str:
        return self.target.rstrip("/").rpartition("/")[2]

    @property
    def is_file(self) -> bool:
        return not self.target.endswith("/") and bool(_FILE_NAME.search(self.target))


def is_listing(note: Document, code: Block) -> bool:
    """Tells a fence of commands or a drawn tree, which makes claims, from one in a programming language."""
    return code.line > 1 and bool(_LISTING_FENCE.search(note.source.lines(code.line - 1)))


def citable_text(note: Document) -> str:
    """Returns the text with blanks for markup, web addresses, and checks, which answer for themselves."""
    text = _BOLD.sub(r"  \1  ", without_checks(note.text))
    for pattern in (_MARK_OF_A_FILE, _ADDRESS):
        text = re.sub(pattern, lambda found: " " * len(found[0]), text)
    return text


def citations(text: str) -> list[Citation]:
    """Returns every word that is shaped like a path. Only the repo can tell which of them are one."""
    words = (Citation(match[0].rstrip(".\\").replace("\\", "/"), match.start()) for match in _paths(text))
    return [word for word in words if len(word.target) < 300 and ("/" in word.target or _FILE_NAME.search(word.target))]


def _paths(text: str) -> Iterator[re.Match[str]]:
    """Few words have a slash or an inner dot, and only those are worth a closer look."""
    end = 0
    while sign := _SIGN.search(text, end):
        start = text.rfind(" ", end, sign.start()) + 1 or end
        end = text.find(" ", sign.start()) + 1 or len(text)
        yield from _PATH.finditer(text, start, end)


def drawn_paths(note: Document) -> Iterator[Citation]:
    """Yields the entries of drawn trees, each with the folders that it is drawn in. An ellipsis is an entry too."""
    for block in note.blocks:
        if (block.kind != "code" or "/" not in block.text) and not _BRANCH.search(block.text):
            continue
        above: list[tuple[int, str]] = []
        for number in range(block.line, block.end_line + 1):
            start, end = note.source.span(number)
            if not (entry := _ENTRY.match(note.text[start : min(end, start + 300)])):
                continue
            depth, name = len(entry["indent"]), entry["name"]
            above = [folder for folder in above if folder[0] < depth]
            if _BRANCH.search(entry["indent"]) or (above and above[-1][1].endswith("/")):
                folders = "".join(folder.rstrip("/") + "/" for _, folder in above if folder.strip("./"))
                yield Citation(name, start + depth, folders)
            above.append((depth, name))
