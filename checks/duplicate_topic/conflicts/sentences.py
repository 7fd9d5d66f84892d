"""Cuts a block's text into the sentences that may each state something."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtend.notes.check_tails import without_checks

_LONGEST = 400
"""A longer sentence argues or narrates."""
_UNSAID = r"\[[A-Za-z][\w -]{0,30}:[^\[\]]{1,2000}\]|~~[^~]{1,2000}~~"
"""Tails, and what is struck out."""
# A line of its own that opens with a label or an assignment is no wrapped text.
_BREAK = r"[.;!](?<!e\.g.)(?<!i\.e.)(?:\s|$)|\n(?=[A-Z`][\w `.-]{0,40}(?:: |=))"


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset, on one line and without its full stop."""
    if "[" in text or "~~" in text:
        text = re.sub(_UNSAID, lambda unsaid: " " * len(unsaid[0]), without_checks(text, keep_keys=True))
    start = 0
    for end, following in (*(found.span() for found in re.finditer(_BREAK, text)), (len(text), 0)):
        piece = text[start:end]
        if 0 < len(sentence := " ".join(piece.split())) <= _LONGEST:
            yield end - len(piece.lstrip()), sentence
        start = following
