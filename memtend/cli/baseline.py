"""Accept the findings that block today, so that `check` and `--all-files` fail only on new ones.

They stay in the queue and in the audit. Credentials are never accepted.
"""

from __future__ import annotations

import argparse

from memtend.cli import options
from memtend.edit.writer import locked, write_file
from memtend.gate.baseline import BASELINE, baseline_text, can_be_baselined
from memtend.gate.run import run_checks
from memtend.gate.snapshot import of_work_tree
from memtend.report.terminal import count, show
from memtend.report.text import grouped
from memtend.stores.workspace import workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_of(code=args.code)
    snapshot = of_work_tree(workspace)
    snapshot.require_stores()
    blocking = [finding for finding in run_checks(snapshot, options.today(args)) if finding.blocking]
    accepted = [finding for finding in blocking if can_be_baselined(finding)]
    refused = [finding for finding in blocking if not can_be_baselined(finding)]
    if accepted or BASELINE in snapshot.tree.paths:
        with locked(workspace):
            changed = write_file(workspace.root, BASELINE, baseline_text(accepted).encode())
        print(f"{BASELINE} holds {count(len(accepted), 'finding')}. {'Commit it.' if changed else 'It is unchanged.'}")
    else:
        print("There is nothing to put in a baseline.")
    if refused:
        show(["", "A credential is never baselined. These still block:", "", *grouped(refused, None)])
    return int(bool(refused))
