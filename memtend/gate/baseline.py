"""The baseline: findings that a team has accepted for now. Tracked, sorted, one a line, so that it merges."""

from __future__ import annotations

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


def baseline_text(findings: Iterable[Finding]) -> str:
    lines = (
        f"{_escaped(finding.path)} {finding.rule.id} {without_ordinal(finding.fingerprint)}\n" for finding in findings
    )
    return _HEADER + "".join(sorted(lines))


def with_findings(baseline: bytes | None, findings: Iterable[Finding]) -> bytes:
    """The baseline with more lines, and still sorted."""
    old = [f"{line}\n".encode() for line in (baseline or _HEADER.encode()).decode().splitlines() if line]
    return _in_order([*old, *baseline_text(findings).encode().splitlines(keepends=True)[1:]])


def with_rename(baseline: bytes, old: str, new: str) -> bytes:
    """The baseline with one file's lines under its new name, and still sorted."""
    was, now = (f"{_escaped(path)} ".encode() for path in (old, new))
    lines = baseline.splitlines(keepends=True)
    if not any(line.startswith(was) for line in lines):
        return baseline
    lines = [line if line.endswith(b"\n") else line + b"\n" for line in lines]
    return _in_order([now + line[len(was) :] if line.startswith(was) else line for line in lines])


def _in_order(lines: list[bytes]) -> bytes:
    """The comments as they stand, then the entries sorted."""
    entries = (line for line in lines if line[:1] != b"#")
    return b"".join([*(line for line in lines if line[:1] == b"#"), *sorted(entries)])


def _escaped(path: str) -> str:
    return re.sub(r"[%#\s\x00-\x1f\udc80-\udcff]", lambda match: quote(match[0], errors="surrogateescape"), path)


def can_be_baselined(finding: Finding) -> bool:
    return finding.blocking and not finding.rule.is_guarded


def apply_baseline(findings: Sequence[Finding], known: Iterable[Known]) -> list[Finding]:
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
    """A baseline may name one sentence for a whole block, as those of 0.1.0 do. What a change adds to it is new."""
    listed = {(None if entry.may_have_moved else entry.path, entry.fingerprint) for entry in entries}
    old = {(finding.path, without_ordinal(finding.fingerprint)) for finding in findings if finding.status == "old"}

    @cache
    def listed_of(path: str, rule: str, keys: tuple[str, ...]) -> set[tuple[str, str]]:
        marks = (fingerprint_of(rule, key) for key in keys)
        return {(path, mark) for mark in marks if (path, mark) in listed or (None, mark) in listed}

    def is_accepted(finding: Finding) -> bool:
        marks = listed_of(finding.path, finding.rule.id, finding.block_keys)
        return bool(marks - old if finding.status == "new" else marks)

    return {at for at, finding in enumerate(findings) if finding.block_keys and is_accepted(finding)}
