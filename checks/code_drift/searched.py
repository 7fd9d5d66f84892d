"""Remembers how far history was searched for each claim, so that the next run reads only the commits since."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress

from memtend.checks.code_drift.claims import Claim, Evidence
from memtend.checks.code_drift.drift import Span
from memtend.checks.code_drift.timing import Timing
from memtend.checks.code_drift.tracing import last_evidence
from memtend.code.files import Code
from memtend.notes.cache import Cache
from memtend.notes.document import Document

_MOST_REMEMBERED = 200_000


def search_history(
    claims: Mapping[Document, Mapping[Claim, Sequence[Span]]], code: Code, timing: Timing, cache: Cache | None
) -> dict[Claim, Evidence]:
    """What `last_evidence` finds in all that the code has lost since the notes were written."""
    name, tip = "searched", code.history.tip or ""
    # For a claim of a note: the commit up to which was searched, then any commit and file that lost it.
    searched: dict[str, list[str]] = {}
    with suppress(KeyError):
        searched = cache.get(name, "") if cache else {}
    keys = {_key(note, claim): (note, claim) for note, found in claims.items() for claim in found}
    since = {commit: code.history.after(commit) for commit in {searched[key][0] for key in keys if key in searched}}
    new = [pair for key, pair in keys.items() if key not in searched or since[searched[key][0]] is None]
    sayings = ((note, note.text[slice(*place)]) for note, claim in new for place in claims[note][claim][:5])
    unread = {step.number for steps in (timing.steps_since(sayings), *since.values()) for step in steps or ()}
    known = {tuple(searched[key][1:]) for key in keys if key in searched}

    losses = code.lost_lines(timing.steps, lambda step, path: step.number in unread or (step.commit, path) in known)
    found = last_evidence({claim for _, claim in keys.values()}, losses, code) if keys else {}

    where = {claim: [evidence.step.commit, evidence.path] for claim, evidence in found.items()}
    now = {key: [tip, *where.get(claim, ())] for key, (_, claim) in keys.items()}
    if cache and code.is_whole and any(searched.get(key) != value for key, value in now.items()):
        cache.put(name, "", (searched if len(searched) < _MOST_REMEMBERED else {}) | now, alone=True)
    return found


def _key(note: Document, claim: Claim) -> str:
    return hashlib.sha256(f"{note.path} {claim!r}".encode(errors="replace")).hexdigest()[:16]
