"""Screens commits that no commit hook saw: those of a rebase, of `git am`, or from a clone without hooks."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from memtend.checks.credentials import CREDENTIAL
from memtend.checks.rule import Finding
from memtend.gate.ranges import judge_commits
from memtend.gate.snapshot import of_commit
from memtend.gate.workspace import Workspace
from memtend.git import graph


def credentials_beyond(workspace: Workspace, commit: str, known: list[str], today: date) -> Sequence[Finding]:
    """In the commits that lead to `commit`, and that none of the `known` ones reaches."""
    if (bases := graph.builds_on(workspace.git("a hook"), commit, known)) is None:
        return []
    outcome = judge_commits(of_commit(workspace, commit), bases, known, today, [CREDENTIAL.check])
    return [finding for finding in outcome.blocking if finding.rule is CREDENTIAL]
