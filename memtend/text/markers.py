"""Recognises the marks that open a list item. The upper-case names are pieces for larger patterns."""

import re

GAP = r"[ \t\xa0]"
"""Text that was copied from a web page may have a no-break space after its bullet."""
BULLET = r"[-*+]"
NUMBER = r"\d{1,9}[.)]"
MARKER = rf"(?:{BULLET}|{NUMBER}){GAP}+"
_OPENING = re.compile(rf"[ \t>]*(?:{MARKER}(?:\[[ xX]\] )?)*")


def opening_of(line: str) -> str:
    """Returns all that stands before a line's own text: its indentation, quote marks, list markers and checkbox."""
    return found[0] if (found := _OPENING.match(line)) else ""


def without_opening(line: str) -> str:
    return line[len(opening_of(line)) :]


def is_bulleted(line: str) -> bool:
    """Tells whether the line starts an item of a list that has no numbers."""
    return bool(re.match(rf"\s*{BULLET}{GAP}", line))
