"""Asks history about the few claims that fail today: whether each held when it was written, and what ended it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice, starmap
from math import inf
from operator import gt

from memtend.checks.code_drift.claims import Claim, Ending, Evidence, FileClaim, longest_word
from memtend.checks.code_drift.commands import Library
from memtend.checks.code_drift.paths import last_removal
from memtend.checks.code_drift.successors import text_after, text_before
from memtend.code.files import Code, is_code, words_among
from memtend.code.history import FileChange, Revision, Step
from memtend.code.views import Moment, Past, View
from memtend.notes.document import is_markdown
from memtend.text.paths import is_within

_LAGS = (0, 4 * 3600, 24 * 3600, 72 * 3600)
"""An agent's picture of the code lags, so the trees of this many seconds before a line was written count too."""
_LEAD = 4 * 3600
"""A note may also be committed this many seconds ahead of the code that it describes."""
_MOST_VERSIONS = 500
"""A fact that is being written is tested against this many of the newest replaced versions of files."""
_MOST_MOVES = 10


class Tracer:
    def __init__(self, today: View, past: Past, notes: Code, is_new: bool) -> None:
        """`notes` is the repo or folder that the notes are in. With `is_new`, a change is writing the claims."""
        self._today, self._code, self._notes, self._is_new = today, today.code, notes, is_new
        self._past = past
        self.unknown: set[str] = set()
        # The texts of notes are only compared here, and never shown.
        self._read = lru_cache(128)(lambda path, blob: notes.read(path, blob) or b"")
        self._differing = cache(self._differing_lines)

    def endings(self, cases: Sequence[tuple[Claim, str, str]]) -> list[Ending | None]:
        """Returns what ended each claim, or None if it never held. Each comes with its note and its words there."""
        losses = self._recent_losses([claim for claim, _, _ in cases]) if self._is_new else {}
        dated = [(claim, (*self._moments(claim, *place), *losses.get(claim, ()))) for claim, *place in cases]
        of_code = (moments for claim, moments in dated if _is_in_code(claim))
        searched = {moment for moments in of_code for moment in moments}
        words = {word for claim, _ in dated for word in claim.words}
        self.unknown |= self._past.open({moment for _, moments in dated for moment in moments}, searched, words)
        return list(starmap(cache(self._trace), dated))

    def _trace(self, claim: Claim, moments: Sequence[Moment]) -> Ending | None:
        tried: set[tuple[str, str | None]] = set()
        for moment in moments:
            if evidence := claim.evidence(self._past.view(moment), tried):
                if isinstance(claim, FileClaim) and evidence.detail != evidence.path:
                    end = self._end_in_file(claim, evidence, moment)
                else:
                    end = Ending(self._end_in_tree(claim, evidence, moment), *evidence, "", self._past.history)
                return end._replace(is_lagged=moment != moments[0])
        return None

    def _moments(self, claim: Claim, path: str, words: str) -> Iterator[Moment]:
        """Yields the moment at which a claim was written, and then those near it."""
        steps, is_apart = self._past.history.steps, self._code.is_apart
        written = [] if self._is_new else [self._written(path, text) for text in claim.dated_by(words)]
        step = min(written, key=lambda step: step.number, default=steps[0])
        time = self._notes.modified(path) if is_apart and not step.commit else step.time
        number = int(time < inf) if is_apart else step.number
        yield Moment(number, time)
        if claim.may_lag and len(steps) > 1:
            time = steps[1].time if time == inf else time
            yield from (Moment(number, time - lag, is_before_step=not is_apart) for lag in _LAGS)
            # The commit before may be only seconds older.
            if not is_apart and (parent := self._past.history.first_parent(step)) and parent.time >= time - _LAGS[-1]:
                yield Moment(parent.number, time, is_before_step=True)
            yield Moment(1, time + _LEAD)
            if lost := claim.last_lost(self._past, self._is_new):
                yield Moment(lost.number, inf, is_before_step=True)

    def _written(self, path: str, words: str) -> Step:
        """Returns the step that put the words into a note, through any moves between notes."""
        history, after = self._notes.history, -1
        found = history.steps[0]
        while revision := self._adding(history.revisions.get(path, ()), words, after):
            found, after = revision.step, revision.step.number
            notes = (
                each for each in found.changes if each.old_blob and each.path != path and _may_be_a_note(each.path)
            )
            likeliest = sorted(notes, key=lambda each: (each.old_blob != revision.change.blob, each.status != "D"))
            if not (source := next((each for each in likeliest[:50] if gt(*self._counts(each, words))), None)):
                break
            path = source.path
        return found

    def _adding(self, revisions: Sequence[Revision], words: str, after: int) -> Revision | None:
        for revision in (revision for revision in revisions if revision.step.number > after):
            step, change = revision
            was, now = self._counts(change, words)
            if now and not was:
                # A merge only brings in what a branch wrote.
                return (len(step.parents) > 1 and self._adding(revisions, words, step.number)) or revision
        return None

    def _counts(self, change: FileChange, words: str) -> tuple[int, int]:
        """Counts the words in a note before and after a change, however they are wrapped. Both are 0 if untouched."""
        parts = words.encode().split()
        if max(parts, key=len, default=b"") not in self._differing(change):
            return 0, 0
        before, after = (len(re.findall(rb"\s+".join(map(re.escape, parts)), text)) for text in self._versions(change))
        return before, after

    def _differing_lines(self, change: FileChange) -> bytes:
        before, after = (set(text.split(b"\n")) for text in self._versions(change))
        return b"\n".join(before ^ after)

    def _versions(self, change: FileChange) -> tuple[bytes, bytes]:
        before = self._read(change.path, change.old_blob) if change.old_blob else b""
        return before, b"" if change.status == "D" else self._read(change.path, change.blob)

    def _recent_losses(self, claims: Sequence[Claim]) -> dict[Claim, list[Moment]]:
        """Returns for each name or command the moments before the last steps that took its word out of a file."""
        named = (claim for claim in claims if claim.rule in ("missing-name", "missing-command"))
        words = {claim: claim.words or longest_word(claim.text) for claim in named}
        if not (wanted := frozenset().union(*words.values())):
            return {}
        edits = (Revision(step, change) for step in self._past.history.steps for change in step.changes)
        recent = list(islice((e for e in edits if e.change.old_blob and is_code(e.change.path)), _MOST_VERSIONS))
        contents = self._code.contents([(change.path, change.old_blob) for _, change in recent])
        losses: dict[str, list[Moment]] = {word: [] for word in wanted}
        for (step, change), data in zip(recent, contents, strict=True):
            if had := words_among(wanted, data or b""):
                for word in had - words_among(had, text_after(change, self._code).encode()):
                    losses[word].append(Moment(step.number, inf, is_before_step=True))
        return {claim: sorted({each for word in own for each in losses[word]})[:3] for claim, own in words.items()}

    def _end_in_file(self, claim: FileClaim, evidence: Evidence, moment: Moment) -> Ending:
        """Follows the evidence from file to file, to the step after which no file had it."""
        history, code, (path, detail) = self._past.history, self._code, evidence
        end = Ending(history.steps[0], path, detail, self._past.view(moment).text(path), history)
        for move in range(_MOST_MOVES):
            later = [
                each
                for each in reversed(history.revisions[path])
                if (each.step.number < end.step.number if move else not self._past.includes(moment, each.step))
            ]
            is_kept = claim.is_kept_by(path, self._today.text(path), detail)
            if is_kept or not (revision := self._first_loss(claim, detail, later)):
                break
            step, change = revision
            end = Ending(step, path, detail, text_before(change, code), history)
            others = [each for each in step.changes if each.status != "D" and each.path != path and is_code(each.path)]
            others = [each for each in others if claim.concerns(each.path)]
            contents = code.contents([(each.path, each.blob) for each in others])
            near = (each for each, data in zip(others, contents, strict=True) if _has_any(claim.words, data))
            if not (heir := next((each for each in near if self._gains(claim, detail, each)), None)):
                break
            path = heir.path
        return end

    def _first_loss(self, claim: FileClaim, detail: str, revisions: Sequence[Revision]) -> Revision | None:
        """Bisects a file's revisions, and looks at each only where branches have mixed up their order."""

        def lacks(revision: Revision) -> bool:
            return not claim.is_kept_by(revision.change.path, text_after(revision.change, self._code), detail)

        def had(revision: Revision) -> bool:
            return claim.is_kept_by(revision.change.path, text_before(revision.change, self._code), detail)

        at = bisect_left(revisions, True, key=lacks)
        return next((each for each in (*revisions[at:], *revisions[:at]) if lacks(each) and had(each)), None)

    def _gains(self, claim: FileClaim, detail: str, change: FileChange) -> bool:
        before, after = text_before(change, self._code), text_after(change, self._code)
        return claim.is_kept_by(change.path, after, detail) and not claim.is_kept_by(change.path, before, detail)

    def _end_in_tree(self, claim: Claim, evidence: Evidence, moment: Moment) -> Step:
        """Returns the step that removed what bore the claim out, or else the one whose files made it false."""
        history = self._past.history
        if evidence.path and not self._today.has(evidence.path):
            return claim.last_lost(self._past, True) or last_removal(evidence.path, history) or history.steps[0]
        later = (step for step in reversed(history.steps) if not self._past.includes(moment, step))
        steps = [s for s in later if any(c.status != "M" and is_within(c.path, evidence.path) for c in s.changes)]
        at = bisect_left(steps, True, key=lambda step: not claim.evidence(self._past.view(moment, step), set()))
        return steps[at] if at < len(steps) else history.steps[0]


def _is_in_code(claim: Claim) -> bool:
    """Tells whether the evidence for a claim is found by searching all of the code for its words."""
    return isinstance(claim, FileClaim) and not isinstance(claim, Library) and bool(claim.words)


def _may_be_a_note(path: str) -> bool:
    """A changelog is long, is edited by most commits, and gives up no facts."""
    return is_markdown(path) and "changelog" not in path.lower()


def _has_any(words: Sequence[str], data: bytes | None) -> bool:
    return not words or any(word.encode() in (data or b"") for word in words)
