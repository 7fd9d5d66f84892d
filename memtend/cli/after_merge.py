"""Git's post-merge and post-rewrite hooks: fix what the merge brought in, and rewrite the queue."""

from __future__ import annotations

import argparse
from datetime import date

from memtend.cli import options
from memtend.cli.guard import guarded
from memtend.gate.pushes import credentials_beyond
from memtend.git import operation
from memtend.refresh_queue.refresh import refresh_after_merge
from memtend.report.queue_text import after_merge_lines
from memtend.report.terminal import paint, show
from memtend.report.text import grouped
from memtend.stores.workspace import Workspace, workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hook", choices=("post-merge", "post-rewrite"))
    parser.add_argument("given", nargs="*", help="git's argument: 1 after a squash; amend or rebase")
    parser.add_argument("--commit", action="store_true", help="commit the index alone")
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    guarded(lambda: _refresh(args))
    return 0  # The merge is done, and nothing here may make it look otherwise.


def _refresh(args: argparse.Namespace) -> int:
    workspace = workspace_of()
    if "amend" in args.given and operation.is_rebasing(workspace.git("a hook")):
        return 0  # One of the rebase's own steps; the hook runs again at its end.
    if "rebase" in args.given:
        guarded(lambda: _warn_of_credentials(workspace, options.today(args)))
    queue_only = not {"1", "amend"}.isdisjoint(args.given)
    if done := refresh_after_merge(workspace, options.today(args), queue_only=queue_only, commit=args.commit):
        show(after_merge_lines(done))
    return 0


def _warn_of_credentials(workspace: Workspace, today: date) -> int:
    """Git runs no commit hook for a conflict that is resolved during a rebase."""
    repo = workspace.git("a hook")
    onto, head = operation.rebased_onto(repo) or operation.starting_point(repo), repo.resolve("HEAD")
    findings = credentials_beyond(workspace, head, [onto], today)[0] if onto and head else ()
    if found := [finding for finding in findings if finding.rule.check == "credentials"]:
        show([paint("memtend: the rebased commits hold a credential. Do not push them.", "red"), *grouped(found, None)])
    return 0
