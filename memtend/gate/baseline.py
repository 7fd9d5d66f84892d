"""Reads and writes the baseline of findings that a team has accepted. It is sorted, one a line, so that it merges."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from urllib.parse import quote, unquote

from memtend.checks.rule import Finding
from memtend.errors import MemtendError
from memtend.gate.config import read_file
from memtend.gate.matching import Known, fingerprint_of, recognised, without_ordinal
from memtend.git.trees import Tree

BASELINE = ".memtend-baseline"
VERSION = 1
_HEADER = f"# memtend baseline, version {VERSION}: path, rule, fingerprint. Written by `memtend baseline`.\n"
_LINE = re.compile(r"(.+?)\s+([a-z-]+)\s+([0-9a-f]{16})")


def read_baseline(tree: Tree) -> list[Known]:
    known = []
    for number, line in enumerate((read_file(tree, BASELINE) or b"").decode().split("\n"), 1):
        line = line.strip()
        if (version := re.match(r"# memtend baseline, version (\d{1,9})", line)) and int(version[1]) > VERSION:
            raise MemtendError(f"{BASELINE}: version {version[1]} is newer than this memtend reads; upgrade memtend")
        if not line or line.startswith("#"):
            continue
        if not (entry := _LINE.fullmatch(line) if len(line) < 5000 else None):
            raise MemtendError(
                f"{BASELINE}:{number}: expected a path, a rule and a fingerprint. "
                "Fix the line, or write the file again with `memtend baseline`"
            )
        path = unquote(entry[1], errors="surrogateescape")
        known.append(Known(path, entry[2], entry[3], may_have_moved=path not in tree.paths))
    return known


def with_findings(baseline: bytes | None, findings: Iterable[Finding]) -> bytes:
    """Returns the baseline with lines for these findings added, and still sorted."""
    old = [f"{line}\n".encode() for line in (baseline or _HEADER.encode()).decode().splitlines() if line]
    return _sorted_below_comments([*old, *(_line_for(finding).encode() for finding in findings)])


def with_rename(baseline: bytes, old: str, new: str) -> bytes:
    """Returns the baseline with one file's lines under its new name, and still sorted."""
    was, now = (f"{_escaped(path)} ".encode() for path in (old, new))
    lines = baseline.splitlines(keepends=True)
    if not any(line.startswith(was) for line in lines):
        return baseline
    lines = [line if line.endswith(b"\n") else line + b"\n" for line in lines]
    return _sorted_below_comments([now + line[len(was) :] if line.startswith(was) else line for line in lines])


def _sorted_below_comments(lines: list[bytes]) -> bytes:
    entries = (line for line in lines if line[:1] != b"#")
    return b"".join([*(line for line in lines if line[:1] == b"#"), *sorted(entries)])


def _line_for(finding: Finding) -> str:
    return f"{_escaped(finding.path)} {finding.rule.id} {without_ordinal(finding.fingerprint)}\n"


def _escaped(path: str) -> str:
    return re.sub(r"[%#\s\x00-\x1f\udc80-\udcff]", lambda match: quote(match[0], errors="surrogateescape"), path)


def can_be_baselined(finding: Finding) -> bool:
    return finding.blocking and not finding.rule.is_guarded


def apply_baseline(findings: Sequence[Finding], known: Iterable[Known]) -> list[Finding]:
    """Returns the findings, with those that the baseline accepts marked as baselined and no longer blocking."""
    entries = list(known)
    accepted = recognised(findings, entries)
    accepted |= _in_accepted_blocks(findings, entries) if entries else set()
    return [
        replace(finding, blocking=False, status="baselined")
        if position in accepted and not finding.rule.is_guarded
        else finding
        for position, finding in enumerate(findings)
    ]


def _in_accepted_blocks(findings: Sequence[Finding], entries: Sequence[Known]) -> set[int]:
    """Returns the positions of the findings for which the baseline lists another sentence of the same block.

    The baselines of 0.1.0 name one sentence for a whole block. A sentence that a change adds to the block is still new.
    """
    listed = {(None if entry.may_have_moved else entry.path, entry.fingerprint) for entry in entries}
    old = {(finding.path, without_ordinal(finding.fingerprint)) for finding in findings if finding.status == "old"}

    @cache
    def listed_sentences(path: str, rule: str, keys: tuple[str, ...]) -> set[tuple[str, str]]:
        marks = (fingerprint_of(rule, key) for key in keys)
        return {(path, mark) for mark in marks if (path, mark) in listed or (None, mark) in listed}

    def is_accepted(finding: Finding) -> bool:
        marks = listed_sentences(finding.path, finding.rule.id, finding.block_keys)
        return bool(marks - old if finding.status == "new" else marks)

    return {at for at, finding in enumerate(findings) if finding.block_keys and is_accepted(finding)}
