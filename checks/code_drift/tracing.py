"""Traces claims through the code: which were true once, and are true nowhere today."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby

from memtend.checks.code_drift.cited_names import Name
from memtend.checks.code_drift.claims import LONGEST_LINE, Claim, Evidence, Span
from memtend.checks.code_drift.timing import Timing
from memtend.code.comments import any_in_code
from memtend.code.files import Code, Loss, as_text, is_code, words_in
from memtend.code.history import Step
from memtend.notes.cache import Cache
from memtend.notes.document import Document
from memtend.progress import tracked

_MOST_LEXED = 8
"""What more files than this mention is hardly left in comments alone."""


def last_evidence(claims: Collection[Claim], losses: Iterable[Loss], code: Code) -> dict[Claim, Evidence]:
    """For the claims that a file once made and makes no more, the last line that did."""
    found = _newest(claims, losses)
    # Most were only edited in place, and need no search of the whole tree.
    by_path = sorted(found.items(), key=lambda item: item[1].path)
    for path, in_file in groupby(by_path, key=lambda item: item[1].path):
        text = code.text(path)
        for claim, evidence in in_file:
            if claim.is_plainly_in(evidence, path, text):
                del found[claim]
    return found


def true_nowhere(lost: Mapping[Claim, Evidence], code: Code) -> dict[Claim, Evidence]:
    true = set(_still_true(lost, code)) if lost else set()
    return {claim: was for claim, was in lost.items() if claim not in true and not _was_a_comment(claim, was)}


def still_named(names: Collection[str], code: Code) -> set[str]:
    """Those of the names that the code still spells out."""
    nowhere = Evidence(Step(0, ()), "", "", "")
    return {claim.text for claim in _still_true({Name(name): nowhere for name in names}, code)} if names else set()


def index_words(claim: Claim) -> list[bytes]:
    return [word.lower().encode() for word in claim.words]


def _by_word(claims: Iterable[Claim]) -> dict[bytes, list[Claim]]:
    found: dict[bytes, list[Claim]] = {}
    for claim in claims:
        for word in set(index_words(claim)):
            found.setdefault(word, []).append(claim)
    return found


def _newest(claims: Collection[Claim], losses: Iterable[Loss]) -> dict[Claim, Evidence]:
    by_word = _by_word(claims)
    found: dict[Claim, Evidence] = {}
    for loss in losses:
        lowered, before = b"", ""
        for word in words_in(loss.lines, by_word.keys()):
            for claim in by_word[word]:
                if (claim in found and found[claim].step.number <= loss.step.number) or not claim.concerns(loss.path):
                    continue
                lowered, before = lowered or loss.lines.lower(), before or as_text(loss.before)
                lines = _lines_with(word, lowered, loss.lines)
                if line := next((line for line in lines if claim.is_made_by(loss.path, line, before)), None):
                    found[claim] = Evidence(loss.step, loss.path, line, before)
    return found


def _lines_with(word: bytes, lowered: bytes, lines: bytes) -> Iterator[str]:
    end = 0
    while (at := lowered.find(word, end)) >= 0:
        start, end = lines.rfind(b"\n", 0, at) + 1, lines.find(b"\n", at) + 1 or len(lines)
        if end - start < LONGEST_LINE:
            yield as_text(lines[start:end].rstrip())


def _still_true(lost: Mapping[Claim, Evidence], code: Code) -> Iterator[Claim]:
    by_word = _by_word(claim for claim in lost if claim.is_found_by_words)
    others = [claim for claim in lost if not claim.is_found_by_words]
    paths = [path for path in code.files if is_code(path) and (by_word or any(c.concerns(path) for c in others))]
    mentions: dict[Claim, list[tuple[str, str]]] = {claim: [] for claim in lost}
    contents = code.contents([(path, "") for path in paths])
    for path, data in zip(tracked(paths, "Searching code", "files"), contents, strict=True):
        if data is None:
            code.lacks(path)
            yield from (claim for claim in mentions if claim.concerns(path) and code.may_hold(path, lost[claim].path))
            continue
        near = {claim for word in words_in(data, by_word.keys()) for claim in by_word[word]}
        near = {claim for claim in (*near, *others) if claim in mentions and claim.concerns(path)}
        text = as_text(data) if near else ""
        for claim in near:
            if claim.traces(path, text):
                mentions[claim].append((path, text))
            if claim.is_plainly_in(lost[claim], path, text) or len(mentions[claim]) > _MOST_LEXED:
                del mentions[claim]
                yield claim
    for claim, files in mentions.items():
        files.sort(key=lambda file: len(file[1]))
        if any(any_in_code(path, text, claim.traces(path, text)) for path, text in files):
            yield claim


def _was_a_comment(claim: Claim, evidence: Evidence) -> bool:
    line = evidence.line
    start = evidence.before.find(line)
    places = [start + at for at in claim.traces(evidence.path, line) or [len(line) - len(line.lstrip())]]
    return claim.is_found_by_words and not any_in_code(evidence.path, evidence.before, places)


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
