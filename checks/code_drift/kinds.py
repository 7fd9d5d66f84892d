"""Lists the kinds of claim, and reads all of them from a note."""

from memtend.checks.code_drift.claims import Claim
from memtend.checks.code_drift.commands import Command, Library, PackageManager, ScriptBody
from memtend.checks.code_drift.names import Flag, Heading, Line, Name, Quote, Route
from memtend.checks.code_drift.paths import Absence, CompleteList, Count, Glob, Path, Skill, Stray
from memtend.checks.code_drift.reading import Page, Setting, Span
from memtend.checks.code_drift.values import BareVersion, Limit, Value, Version
from memtend.notes.document import Document, per_note

KINDS: tuple[type[Claim], ...] = (
    *(Path, Glob, Stray, Command, ScriptBody, Skill, PackageManager, Name, Flag, Route),
    *(Version, BareVersion, Library, Value, Limit, Line, Quote, Heading, Count, CompleteList, Absence),
)
"""Where two kinds report the same words of a note, the earlier one speaks."""


@per_note
def claims_of(note: Document, setting: Setting) -> list[tuple[Claim, list[Span]]]:
    """Returns each claim of a note once, with the places that make it, in an order that never varies."""
    page = Page(note, setting)
    found: dict[Claim, set[Span]] = {}
    for kind in () if note.is_too_long_to_trace else KINDS:
        for claim, span in kind.read(page):
            found.setdefault(claim, set()).add(span)
    claims = [(claim, sorted(spans)) for claim, spans in found.items()]
    return sorted(claims, key=lambda pair: (KINDS.index(type(pair[0])), pair[1][0], pair[0].within, pair[0].text))
