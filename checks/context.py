"""All that a check may know besides the store."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from memtend.checks.rule import Rule
from memtend.code.ages import Ages
from memtend.code.files import Code
from memtend.git.trees import Tree
from memtend.notes.document import Document
from memtend.stores.settings import Settings
from memtend.stores.store import Store


@dataclass(frozen=True)
class Change:
    """What a commit, a range or an edit does, anywhere in the repo."""

    added: frozenset[str] = frozenset()
    """New files. A renamed file is not new."""
    removed: frozenset[str] = frozenset()
    """Paths that are gone, the old names of renamed files too."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """Old path -> new path."""
    before: Callable[[Store], Store | None] = lambda store: None
    """The same store before the change."""
    earlier: Callable[[Document], Document | None] = lambda document: None
    """The same file before the change, which is far quicker to get than its store."""
    parents: Sequence[Tree] = ()
    """The trees that it starts from."""
    after: Callable[[str], Document | None] = lambda path: None
    """Any file as the change leaves it, in a store or not."""
    alters_code: bool = True
    """False if it removes no file and touches only prose."""


@dataclass(frozen=True)
class Context:
    settings: Settings
    today: date
    own_code: Code
    """The repo or folder that the notes themselves are in."""
    ages: Ages
    code_of: Callable[[Store], Code]
    masked: Callable[[str], str]
    """A path or a name from the code, without any credential in it."""
    focus: frozenset[str] | None = None
    """The files to judge, or None for all."""
    change: Change | None = None

    def may_report(self, rule: Rule, store: Store) -> bool:
        """Whether the layout or the config switches an optional rule on anywhere."""
        tables = [self.settings.rules, *(rules for _, rules in self.settings.rules_by_path)]
        return rule.id in store.layout.extra_rules or any(rule.id in table for table in tables)

    def judged(self, documents: Iterable[Document]) -> list[Document]:
        """Read `text`, `header` and `blocks` only of these. For the rest use what is cached: `outline`,
        `links` and `remember`. That keeps a commit quick in a large store."""
        return [document for document in documents if self.focus is None or document.path in self.focus]
