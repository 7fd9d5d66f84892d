"""Tells which findings are ones seen before."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memtend.checks.rule import Finding
from memtend.notes.document import Document, per_note


class Known(NamedTuple):
    """A finding of a parent commit or of the baseline."""

    path: str
    rule: str
    fingerprint: str
    may_have_moved: bool = True


def known_as(path: str, finding: Finding) -> Known:
    return Known(path, finding.rule.id, without_ordinal(finding.fingerprint))


def fingerprint(finding: Finding, document: Document | None) -> str:
    """From the rule and the words alone, so it survives moved lines, rewrapping and renames."""
    return fingerprint_of(finding.rule.id, finding.key or (_subject(document) if document else "") or finding.path)


def fingerprint_of(rule: str, words: str) -> str:
    import hashlib

    text = f"{rule}\n{' '.join(words.split())}"
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


@per_note
def _subject(document: Document) -> str:
    return document.outline.identity or " ".join(block.text for block in document.blocks[:2])[:400]


def without_ordinal(fingerprint: str) -> str:
    return fingerprint.partition("-")[0]


_Likeness = tuple[Callable[[Finding], object], Callable[[Known], object]]
_LIKENESSES: tuple[_Likeness, ...] = (
    (lambda new: (new.path, without_ordinal(new.fingerprint)), lambda old: (old.path, old.fingerprint)),
    # A finding about a whole file is the same one however the file was edited.
    (lambda new: not new.key and (new.path, new.rule.id), lambda old: (old.path, old.rule)),
    (lambda new: without_ordinal(new.fingerprint), lambda old: old.may_have_moved and old.fingerprint),
)


def recognised(findings: Sequence[Finding], known: Iterable[Known]) -> set[int]:
    """The positions of the findings that are known. One known finding excuses one, so a copy is new."""
    matched: set[int] = set()
    for new_key, old_key in _LIKENESSES:
        unused: dict[object, list[Known]] = {}
        for old in known:
            unused.setdefault(old_key(old), []).append(old)
        for position, finding in enumerate(findings):
            if position not in matched and (alike := unused.get(new_key(finding))):
                alike.pop()
                matched.add(position)
        known = [old for alike in unused.values() for old in alike]
    return matched
