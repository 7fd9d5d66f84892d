"""Gives findings their fingerprints, and tells which of them a parent commit or the baseline already has."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memtend.checks.rule import Finding
from memtend.notes.document import Document, per_note
from memtend.text.sentences import one_line


class Known(NamedTuple):
    """Identifies a finding of a parent commit or of the baseline."""

    path: str
    rule: str
    fingerprint: str
    may_have_moved: bool = True


_KeyPair = tuple[Callable[[Finding], object], Callable[[Known], object]]


# Each pair makes a key of a new finding and of a known one, from the strictest match to the loosest.
_WAYS_TO_MATCH: tuple[_KeyPair, ...] = (
    (lambda new: (new.path, without_ordinal(new.fingerprint)), lambda old: (old.path, old.fingerprint)),
    # A finding about a whole file is the same one however the file was edited.
    (lambda new: not new.key and (new.path, new.rule.id), lambda old: (old.path, old.rule)),
    (lambda new: without_ordinal(new.fingerprint), lambda old: old.may_have_moved and old.fingerprint),
)


def recognised(findings: Sequence[Finding], known: Iterable[Known]) -> set[int]:
    """Returns the positions of the findings that are known. Each known one matches only once, so a copy is new."""
    matched: set[int] = set()
    for new_key, old_key in _WAYS_TO_MATCH:
        unused: dict[object, list[Known]] = {}
        for old in known:
            unused.setdefault(old_key(old), []).append(old)
        for position, finding in enumerate(findings):
            if position not in matched and (alike := unused.get(new_key(finding))):
                alike.pop()
                matched.add(position)
        known = [old for alike in unused.values() for old in alike]
    return matched


def known_as(path: str, finding: Finding) -> Known:
    return Known(path, finding.rule.id, without_ordinal(finding.fingerprint))


def fingerprint(finding: Finding, document: Document | None) -> str:
    """Hashes the rule and the words of a finding alone, so that the result survives moves, rewrapping and renames."""
    words = finding.key or (_identifying_words(document) if document else "") or finding.path
    return fingerprint_of(finding.rule.id, words)


def fingerprint_of(rule: str, words: str) -> str:
    import hashlib

    text = f"{rule}\n{one_line(words)}"
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def without_ordinal(fingerprint: str) -> str:
    """Drops the `-2` or `-3` that tells findings with one fingerprint apart."""
    return fingerprint.partition("-")[0]


@per_note
def _identifying_words(document: Document) -> str:
    """Returns the words that stand for a whole file in a fingerprint: its id or name, or else its opening."""
    return document.outline.identity or " ".join(block.text for block in document.blocks[:2])[:400]
