"""Finds all that a store's notes cite and that the code has lost since they said it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from memtend.checks.code_drift.cited_commands import cited_commands
from memtend.checks.code_drift.cited_names import Name, cited_names, moved_lines
from memtend.checks.code_drift.cited_paths import PathMatcher, dead_globs, drawn_paths
from memtend.checks.code_drift.claims import Claim, Drift, Evidence, Span, Successor, line_around, snippets
from memtend.checks.code_drift.details import cited_details
from memtend.checks.code_drift.historical_mentions import drop_historical_mentions
from memtend.checks.code_drift.timing import Timing
from memtend.checks.code_drift.tracing import index_words, last_evidence, search_history, still_named, true_nowhere
from memtend.checks.context import Context
from memtend.code.citations import citable_text, citations
from memtend.code.files import Code, Loss, is_code, words_in
from memtend.code.own_checks import checks_of
from memtend.notes.document import Document, per_note
from memtend.notes.source import Edit
from memtend.stores.instructions import scope_of
from memtend.stores.store import Store
from memtend.text.paths import is_within

_DATA = re.compile(r"(?a)\w\.(?:csv|tsv|jsonl?|ya?ml|toml|ini|xml|txt|env|db|sqlite3?|xlsx?|parquet|pkl|log|pem|key)$")
_PLAIN_RUN = (
    r"[A-Za-z][a-z]{0,13}(?:[A-Z][a-z]{2,13})*|[A-Z]{2,12}|\d{1,5}0*|[a-z]{0,8}\d{1,4}[a-z]{0,2}|0x[\dA-Fa-f]{1,4}"
)


def drifts(store: Store, context: Context) -> list[Drift]:
    """A change answers for what it removes from under any note, and no earlier history is read for it."""
    notes, code, change = store.current_notes, context.code_of(store), context.change
    if change:
        code = code.since(change.parents, change.renamed)
    else:
        notes = context.in_focus(notes)
    if not code.repo or not notes:
        return []
    timing, paths = Timing(store, context, code), PathMatcher(store, code, context.masked)
    found = _without_run_time_files(list(paths.drifts(notes)), code)
    if any(old.old_blob and is_code(old.path) for step in timing.steps for old in step.changes):
        found += _in_files(notes, code, timing, context)
        if not change:  # Lines move in most commits, and that removes nothing.
            found += [drift for note in notes for drift in moved_lines(note, code, paths.present, timing)]
    if not change:
        code.note_limits()
    if not store.layout.is_instructions:
        return [drift for candidate in found if (drift := drop_historical_mentions(candidate, timing))]
    in_text = (drift for drift in found if drift.places[-1].start >= drift.note.header.body_start)
    return [*filter(None, (drop_historical_mentions(drift, timing) for drift in in_text)), *dead_globs(notes, code)]


def _without_run_time_files(found: Sequence[Drift], code: Code) -> list[Drift]:
    """A data file that the code still names was taken out of git, or is made when the code runs."""
    names = {drift.path: drift.path.rpartition("/")[2] for drift in found if not drift.now and _DATA.search(drift.path)}
    in_use = still_named(set(names.values()), code)
    return [drift for drift in found if names.get(drift.path) not in in_use]


@per_note
def _claims(note: Document) -> dict[Claim, list[Span]]:
    code, said = snippets(note), citable_text(note)
    found: dict[Claim, list[Span]] = {}
    cited = (*cited_names(note, code), *cited_commands(note, code), *cited_details(note, code))
    for claim, span in dict.fromkeys(cited):
        if said[slice(*span)].strip():
            found.setdefault(claim, []).append(span)
    return found


@per_note
def _cited_words(note: Document) -> str:
    return b" ".join(sorted({word for claim in _claims(note) for word in index_words(claim)})).decode()


def _sharing_a_word(notes: Sequence[Document], losses: Sequence[Loss]) -> list[Document]:
    """The other notes need not be parsed."""
    cited = {note: set(_cited_words(note).encode().split()) for note in notes if losses}
    wanted = set().union(*cited.values())
    lost = {word for loss in losses for word in words_in(loss.lines, wanted)}
    return [note for note, words in cited.items() if not words.isdisjoint(lost)]


def _in_files(notes: Sequence[Document], code: Code, timing: Timing, context: Context) -> Iterator[Drift]:
    if context.change:
        losses = list(code.lost_lines(timing.steps))
        claims = {note: _claims(note) for note in _sharing_a_word(notes, losses)}
        candidates = last_evidence({claim for found in claims.values() for claim in found}, losses, code)
    else:
        claims = {note: _claims(note) for note in notes}
        candidates = search_history(claims, code, timing, context.own_code.cache)
    lost = true_nowhere(candidates, code)
    successors = {claim: _successor(claim, evidence, code, context) for claim, evidence in lost.items()}
    for note, found in claims.items():
        for claim, places in found.items():
            if successor := successors.get(claim):
                if successor.text and isinstance(claim, Name) and not _is_meant(claim, note, places, lost[claim], code):
                    successor = Successor()
                cause = _nearest_place(lost[claim], code) if context.change else None
                yield _drift(note, claim, places, lost[claim], successor)._replace(cause=cause)


def _is_meant(claim: Name, note: Document, places: Sequence[Span], evidence: Evidence, code: Code) -> bool:
    """Whether the renamed declaration is the nearest of its name: in the file that the line names, or else below the
    note's folder, or else the only one."""
    losses = code.lost_lines(code.history.steps, lambda _, path: path.endswith(evidence.path.rpartition(".")[2]))
    paths = {loss.path for loss in losses if claim.text.encode() in loss.lines and last_evidence([claim], [loss], code)}
    lines = " ".join(line_around(note.text, place.start) for place in places)
    below = {path for path in paths if is_within(path, scope_of(note.path))} or paths
    named = {path for path in below if path.rpartition("/")[2] in lines} or below
    return named == {evidence.path}


def _successor(claim: Claim, evidence: Evidence, code: Code, context: Context) -> Successor | None:
    successor = claim.successor(evidence, code)
    if successor and context.masked(successor.text) != successor.text:
        return successor._replace(text="another value" if successor.source else "")
    if successor and successor.source:
        from memtend.checks.credentials import screen_for

        if screen_for(context.settings)(successor.source) or not _is_quotable(successor.text):
            return successor._replace(text="another value")
    return successor


def _is_quotable(value: str) -> bool:
    """Words, versions and round numbers are. What looks random may be a secret, whatever its name."""
    runs = re.findall(r"[^\W_]+", value.replace("_", "") if value[0].isdigit() else value)
    return all(re.fullmatch(_PLAIN_RUN, run) for run in runs) and sum(map(str.isdigit, value.rstrip("0_"))) <= 8


def _nearest_place(evidence: Evidence, code: Code) -> tuple[str, int]:
    """Where the lost line would stand in the changed file."""
    path = evidence.path if evidence.path in code.files else code.history.renames(evidence.step).get(evidence.path)
    if not path:
        return evidence.path, 1
    old, new = evidence.before.split("\n"), code.text(path).splitlines()
    lost = evidence.before.count("\n", 0, max(0, evidence.before.find(evidence.line)))
    edit = next(edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[1] <= lost < edit[2])
    _, old_start, _, new_start, new_end = edit
    return path, max(1, min(new_start + lost - old_start + 1, max(new_end, new_start + 1), len(new)))


def _drift(note: Document, claim: Claim, places: Sequence[Span], evidence: Evidence, successor: Successor) -> Drift:
    names = ((place, claim.renamed(note.text, place, evidence, successor)) for place in places if successor.text)
    return Drift(
        claim.rule,
        note,
        claim.text,
        places,
        evidence.step,
        evidence.path,
        now=successor.text,
        now_in=successor.path,
        remark=successor.remark,
        edits=[Edit(*place, name) for place, name in names if name],
    )


def summarise(note: Document) -> None:
    _ = _claims(note), _cited_words(note), citations(note), drawn_paths(note), checks_of(note)
