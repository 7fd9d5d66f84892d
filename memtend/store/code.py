"""The code that a store's notes are about."""

from __future__ import annotations

from memtend.git.repo import Repo
from memtend.store.tree import Tree


class Code:
    def __init__(self, repo: Repo | None, tree: Tree, *, is_apart: bool = False) -> None:
        """`is_apart`: the notes are kept in another repo or folder than this code."""
        self.repo, self.tree, self.is_apart = repo, tree, is_apart
        self.unknown: set[str] = set()
        """What a check could not find out in this kind of clone, each as a sentence for the user."""
