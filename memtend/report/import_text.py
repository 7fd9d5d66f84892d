"""What an import did, and what a survey found."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

from memtend.edit.importing import STATUSES, Imported
from memtend.gate.baseline import BASELINE
from memtend.install.survey import Piece
from memtend.report.command import runnable
from memtend.report.fix_text import ending_lines
from memtend.report.json_format import finding_record
from memtend.report.terminal import count, plain
from memtend.search.scopes import shown_path
from memtend.stores.auto_memory import PROJECT_MARK

_EVIDENCE = {"path": "its recorded path", "mark": f"the clone's {PROJECT_MARK}", "remote": "the name of the remote"}


def import_record(imported: Imported) -> dict[str, Any]:
    return {
        "from": imported.folder.as_posix(),
        "store": imported.target.root,
        "index_entries": imported.entries,
        "run": imported.edited.run if imported.edited else None,
        **{
            status: [{"name": item.name, "path": item.path, "reason": item.reason} for item in imported.having(status)]
            for status in STATUSES
        },
        "findings": list(map(finding_record, imported.findings)),
    }


def import_lines(imported: Imported, *, applied: bool) -> Iterator[str]:
    words = {"copied": "copied" if applied else "to copy", "same": "already there"}
    yield plain(f"{imported.folder} → {shown_path(imported.target.workspace, imported.target.root)}")
    for item in imported.having("copied") + imported.having("drifted", "refused", "left"):
        renamed = f" → {item.path}" if item.path and not item.path.endswith(item.name) else ""
        yield plain(
            f"  {words.get(item.status, item.status):<8} {item.name}{renamed}{': ' * bool(item.reason)}{item.reason}"
        )
    tally = [f"{len(found):,} {words.get(status, status)}" for status in STATUSES if (found := imported.having(status))]
    yield f"{', '.join(tally) or 'Nothing to import'}. The source is unchanged."
    yield from ending_lines(imported.edited) if imported.edited and applied else ()
    if imported.having("refused"):
        yield "Fix what was refused in the source, then import again."
    if imported.having("drifted"):
        yield "What has drifted is left alone in both places: compare the two by hand."
    if rules := Counter(finding.rule.id for finding in imported.findings):
        listed = ", ".join(f"{number:,} {rule}" for rule, number in rules.most_common())
        yield runnable(f"Old findings go into {BASELINE}, so commit that too: {listed}. `memtend queue` lists them.")


def piece_record(piece: Piece) -> dict[str, Any]:
    return {
        "folder": piece.folder.as_posix(),
        "notes": piece.notes,
        "repo": piece.owner.root.as_posix() if piece.owner else None,
        "by": piece.evidence or None,
        "candidates": [root.as_posix() for root in piece.candidates],
        "adoptable": piece.plan is not None,
        "obstacle": piece.obstacle,
    }


def piece_lines(piece: Piece) -> Iterator[str]:
    yield plain(f"{piece.folder} ({count(piece.notes, 'note')})")
    if piece.owner:
        yield plain(f"  belongs to {piece.owner.root}, by {_EVIDENCE[piece.evidence]}")
    if piece.plan:
        yield f"  the repo lacks {count(len(piece.plan.having('copied', 'refused')), 'note')}"
        return
    yield plain(f"  not a plain case: {piece.obstacle}")
    yield from (plain(f"  candidate: {root}") for root in piece.candidates)
    options = f"--from {shlex.quote(str(piece.folder))}{' --store STORE' if piece.stores else ''}"
    yield plain(runnable(f"  → In the right repo, run `memtend topics import {options}`."))
