"""Tells where the things that a fact cites stand today, and whether the fact is of a sort that often goes false."""

from collections.abc import Sequence
from typing import NamedTuple

from memtend.checks.code_drift.claims import Claim
from memtend.checks.code_drift.commands import Command
from memtend.checks.code_drift.drifts import setting_of
from memtend.checks.code_drift.historical_mentions import places_put_as_there
from memtend.checks.code_drift.kinds import claims_of
from memtend.checks.code_drift.names import COMPOUND, Name, Quote, Route
from memtend.checks.code_drift.paths import CompleteList, Count, Path
from memtend.checks.code_drift.reading import Page
from memtend.checks.code_drift.values import Value, Version
from memtend.code.files import Code
from memtend.code.views import View, view_of
from memtend.notes.document import Document
from memtend.stores.store import Store

_MOST_PLACES = 5
_PLACED_KINDS = (Value, Name, Route, Quote, Command, Version, Count, Path)


class Reading(NamedTuple):
    places: list[tuple[str, int]]
    """Each is a path with its line, or with 0 for a whole file or folder. The paths are not masked."""
    doubt: str
    """This is a short reason to look at the fact first, such as "gives a count", or ""."""


def doubts_and_places(facts: Sequence[tuple[Store, Document, int, int]], code: Code) -> list[Reading]:
    """Returns a reading of each fact, given by its store, its note, and its first and last line. No history is read."""
    by_line: dict[Document, dict[int, list[Claim]]] = {}
    absent: dict[tuple[Document, int], list[str]] = {}
    today = view_of(code)
    for store, note in {(store, note) for store, note, _, _ in facts}:
        page = Page(note, setting_of(note, store, code))
        for claim, spans in claims_of(note, page.setting):
            for span in spans:
                by_line.setdefault(note, {}).setdefault(note.source.line_at(span.start), []).append(claim)
            if isinstance(claim, Path) and claim.is_missing_from(today):
                for span in places_put_as_there(page, claim, spans):
                    absent[note, note.source.line_at(span.start)] = claim.readings_in_repo
    ignored = code.ignored({path for paths in absent.values() for path in paths})
    dead_ends = {place for place, paths in absent.items() if ignored.isdisjoint(paths)}
    lines = ((by_line.get(note, {}), range(first, last + 1)) for _, note, first, last in facts)
    claims = [[claim for line in numbers for claim in own.get(line, ())] for own, numbers in lines]
    placed: set[Claim] = {claim for own in claims for claim in own if _is_distinctive(claim)}
    today = today.searching(code.search({word for claim in placed for word in claim.words}))
    place_of = {claim: _place(claim, today) for claim in placed}
    readings = []
    for own, (_, note, first, last) in zip(claims, facts, strict=True):
        # The file that a sentence names is a likelier home of a name than a namesake elsewhere.
        nearest = {claim.text: place for claim in own if (place := place_of.get(claim))}.values()
        files = {path for path, line in nearest if line}
        places = list(dict.fromkeys(place for place in nearest if place[1] or place[0] not in files))
        is_dead_end = any((note, line) in dead_ends for line in range(first, last + 1))
        doubt = "cites a path that is not there" if is_dead_end else _doubt(own, note.source.lines(first, last), today)
        readings.append(Reading(places[:_MOST_PLACES], doubt))
    return readings


def _is_distinctive(claim: Claim) -> bool:
    """A plain word has namesakes all over the code, so it has a place only in a file that its sentence names."""
    if isinstance(claim, Name | Value) and not claim.is_placed:
        return bool(COMPOUND.search(claim.name or claim.text))
    return isinstance(claim, _PLACED_KINDS) and not (isinstance(claim, Command) and claim.name in ("python", "job"))


def _place(claim: Claim, today: View) -> tuple[str, int] | None:
    evidence = claim.evidence(today, set())
    if not evidence or not today.has(evidence.path):
        return None
    return evidence.path, 0 if isinstance(claim, Path | Count) else claim.line_in(today.text(evidence.path), evidence)


def _doubt(claims: Sequence[Claim], text: str, today: View) -> str:
    for claim in claims:
        doubt = claim.gap(today) if isinstance(claim, CompleteList) else claim.doubt
        if doubt and (not isinstance(claim, Version) or claim.is_pinned(today)):
            return doubt
    return "gives a count" if Count.is_in(text) else ""
