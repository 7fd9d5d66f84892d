"""Tells whether a new fact is an existing one with another value."""

from __future__ import annotations

import re

from memtend.checks.duplicate_topic.conflicts.comparing import AMOUNT, VERSION, values_differ, versions_differ
from memtend.checks.duplicate_topic.conflicts.sentences import sentences
from memtend.checks.duplicate_topic.conflicts.statement_forms import Kind, said_in
from memtend.checks.duplicate_topic.conflicts.words import listed, words_of

_FIGURE = rf"(?<![\w#.:/-])(v?\d+(?:\.\d+){{2,3}}|{AMOUNT})(?![\w:/-]|\.\d)"
_BEFORE_A_VALUE = frozenset(
    "is are to of at on after every within for than most least only has have holds keeps takes allows port".split()
)
"""Any other word before a number may make a name of it: "error 404", "rule 7"."""
_FEWEST_WORDS = 3


def restates(new: str, old: str) -> bool:
    """Whether two facts of one topic say the same but for a value. Each is the text of a block.

    It is wider than the check, which must also be sure that two lines far apart speak of one thing.
    """
    mine, theirs = ([sentence for _, sentence in sentences(text)] for text in (new, old))
    if _variants(new) != _variants(old):
        return False
    stated = {(said.kind, said.name): said.value for sentence in theirs for said in said_in(sentence)}
    for said in (said for sentence in mine for said in said_in(sentence)):
        if disagree(said.kind, said.value, stated.get((said.kind, said.name), said.value)):
            return True
    worded = dict(map(_apart, theirs))
    return any(_one_differs(wording, figures, worded.get(wording, figures)) for wording, figures in map(_apart, mine))


def disagree(kind: Kind, one: str, other: str) -> bool:
    """Whether one thing cannot have both values. Work that was planned is often under way, and seldom done."""
    if kind == "state":
        return {one, other} == {"planned", "done"}
    return versions_differ(one, other) if kind == "version" else values_differ(one, other)


def _variants(text: str) -> frozenset[str]:
    return listed("variants").intersection(word for _, sentence in sentences(text) for word in words_of(sentence))


def _apart(sentence: str) -> tuple[tuple[str, ...], list[str]]:
    """The words around its figures, and the figures."""
    pieces = re.split(_FIGURE, sentence.lower().replace("`", ""))
    return tuple(" ".join(word for word in words_of(piece) if word != "now") for piece in pieces[::2]), pieces[1::2]


def _one_differs(wording: tuple[str, ...], mine: list[str], theirs: list[str]) -> bool:
    """With two that differ, the lines are rows of a table: "2 workers need 4 GB", "4 workers need 8 GB"."""
    differing = [at for at, (a, b) in enumerate(zip(mine, theirs, strict=True)) if _figures_differ(a, b)]
    if len(differing) != 1 or len(" ".join(wording).split()) < _FEWEST_WORDS:
        return False
    at = differing[0]
    before, after = wording[at].rpartition(" ")[2], wording[at + 1].partition(" ")[0]
    if not before or not listed("unreal").isdisjoint(wording[0].split()[:1]):
        return False
    is_counted = after.endswith("s") and after == wording[at + 1] and before not in listed("counters")
    has_unit = not re.fullmatch(VERSION, mine[at])
    return has_unit or is_counted or before in _BEFORE_A_VALUE


def _figures_differ(one: str, other: str) -> bool:
    return versions_differ(one, other) if one.count(".") > 1 or other.count(".") > 1 else values_differ(one, other)
