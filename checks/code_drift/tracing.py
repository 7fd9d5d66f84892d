"""Traces claims through the code: which were true once, and are true nowhere today."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping

from memtend.checks.code_drift.claims import LONGEST_LINE, Claim, Evidence
from memtend.checks.code_drift.names import Name
from memtend.progress import tracked
from memtend.store.code import Code, Loss, as_text, is_code, words_in
from memtend.store.comments import any_in_code
from memtend.store.history import Step

_MOST_LEXED = 8
"""What more files than this mention is hardly left in comments alone."""


def lost_claims(claims: Collection[Claim], losses: Iterable[Loss], code: Code) -> dict[Claim, Evidence]:
    lost = _last_evidence(claims, losses)
    # Most were only edited in place, and need no search of the whole tree.
    for path in {evidence.path for evidence in lost.values()}:
        text = code.text(path)
        for claim in [claim for claim, evidence in lost.items() if evidence.path == path]:
            if claim.is_plainly_in(lost[claim], path, text):
                del lost[claim]
    for claim in list(_still_true(lost, code)) if lost else ():
        lost.pop(claim, None)
    return {claim: evidence for claim, evidence in lost.items() if not _was_a_comment(claim, evidence)}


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


def _last_evidence(claims: Collection[Claim], losses: Iterable[Loss]) -> dict[Claim, Evidence]:
    by_word = _by_word(claims)
    found: dict[Claim, Evidence] = {}
    for loss in losses:
        lines, before = None, ""
        for word in words_in(loss.lines, by_word):
            for claim in by_word[word]:
                if (claim in found and found[claim].step.number <= loss.step.number) or not claim.concerns(loss.path):
                    continue
                if lines is None:
                    lines = [
                        (line.lower(), line) for line in as_text(loss.lines).split("\n") if len(line) < LONGEST_LINE
                    ]
                    before = as_text(loss.before)
                key = word.decode()
                made = (line for lower, line in lines if key in lower and claim.is_made_by(loss.path, line, before))
                if line := next(made, None):
                    found[claim] = Evidence(loss.step, loss.path, line.rstrip("\r"), before)
    return found


def _still_true(lost: Mapping[Claim, Evidence], code: Code) -> Iterator[Claim]:
    by_word = _by_word(claim for claim in lost if claim.is_found_by_words)
    others = [claim for claim in lost if not claim.is_found_by_words]
    paths = [path for path in code.files if is_code(path) and (by_word or any(c.concerns(path) for c in others))]
    mentions: dict[Claim, list[tuple[str, str]]] = {claim: [] for claim in lost}
    contents = code.contents([(path, "") for path in paths])
    for path, data in zip(tracked(paths, "Searching code", "files"), contents, strict=True):
        if data is None:
            code.lacks(path)
            yield from (claim for claim in mentions if claim.concerns(path) and code.may_fetch(path))
            continue
        near = {claim for word in words_in(data, by_word) for claim in by_word[word]}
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
