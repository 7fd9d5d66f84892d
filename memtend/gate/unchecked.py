"""Screens commits that no commit hook saw: those of a rebase, of `git am`, or from a clone without hooks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import product

from memtend.checks.credentials import CREDENTIAL
from memtend.checks.hygiene import UNREADABLE
from memtend.checks.rule import Finding
from memtend.errors import MemtendError
from memtend.gate.ranges import judge_commits
from memtend.gate.snapshot import of_commit
from memtend.git import graph
from memtend.stores.settings import Settings
from memtend.stores.workspace import Workspace


def credentials_beyond(
    workspace: Workspace, commit: str, known: list[str], today: date
) -> tuple[Sequence[Finding], str]:
    """Credentials, and files that could not be screened, in the commits up to `commit` that no `known` one reaches.

    A config or baseline that cannot be read is done without: the config that the commits build on stands in, or else
    the defaults. The second value then says what was wrong.
    """
    if (bases := graph.builds_on(workspace.git("a hook"), commit, known)) is None:
        return [], ""
    errors: list[MemtendError] = []
    for source, with_baselines in product((commit, *bases[:1], None), (True, False)):
        try:
            settings = of_commit(workspace, source).settings if source else Settings(reads_brigade_config=False)
            after = of_commit(
                workspace, commit, settings if with_baselines else replace(settings, secrets_baseline=b"")
            )
            outcome = judge_commits(
                after, bases, known, today, [CREDENTIAL.check], None if with_baselines else (), "parent"
            )
        except MemtendError as error:
            errors.append(error)
            continue
        found = [each for each in outcome.findings if each.blocking or (each.commit and each.rule is UNREADABLE)]
        return found, str(errors[0]) if errors else ""
    raise errors[-1]
