"""Finds the turns of a conversation."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

_TIME = r"[\[(]?(?:[\d/.-]{6,10},? )?\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?[\])]?"
_TURN = (
    rf"(?m)^[ >*_-]{{0,6}}({_TIME}[ -]{{1,3}})?[*_<\[]{{0,3}}([^\W\d_]{{2,20}}(?: [A-Z][\w.]{{0,20}})?)[*_\]]{{0,3}}"
    rf"( {_TIME})?[*_]{{0,2}}[:>][*_]{{0,2}} +(\S.*)"
)
_SPEAKERS = frozenset("user human me you customer client caller assistant ai agent claude chatgpt bot support".split())
_LABELS = frozenset(
    "question answer why how problem fix cause symptom rule reason good bad wrong right example".split()
)
_TALK = r"(?i)\b(?:i|i'm|i'll|you|we|my|me|thanks|hi|hello|yes|no|ok|okay|sure|please)\b"
_FEWEST_TURNS = 4
_LONGEST_TURN = 40
"""In lines."""


def conversation_in(text: str) -> tuple[int, int] | None:
    """Its first line, and how many turns it has. "Problem:" and "Fix:" alternate too, but do not talk."""
    if text.count(": ") + text.count(":*") + text.count("> ") < _FEWEST_TURNS:
        return None
    found = list(re.finditer(_TURN, text))
    counts = Counter(turn[2].lower() for turn in found)
    turns = [turn for turn in found if counts[turn[2].lower()] > 1]
    for group in (
        [turn for turn in turns if turn[2].lower() in _SPEAKERS],
        [turn for turn in turns if turn[1] or turn[3]],
        [turn for turn in turns if turn[2].istitle() and turn[2].lower() not in _LABELS],
    ):
        near = [(a, b) for a, b in pairwise(group) if text.count("\n", a.start(), b.start()) <= _LONGEST_TURN]
        changes = [a for a, b in near if a[2].lower() != b[2].lower()]
        if len(changes) + 1 >= _FEWEST_TURNS and _is_talk(group):
            return text.count("\n", 0, changes[0].start()) + 1, len(group)
    return None


def _is_talk(turns: list[re.Match[str]]) -> bool:
    personal, asks = sum(bool(re.search(_TALK, turn[4])) for turn in turns), any("?" in turn[4] for turn in turns)
    if all(turn[2].lower() in _SPEAKERS for turn in turns) or all(turn[1] or turn[3] for turn in turns):
        return asks or 2 * personal >= len(turns)
    return asks and 2 * personal >= len(turns) and len({turn[2] for turn in turns}) <= _FEWEST_TURNS
