"""All that a check may know besides the store."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from memtend.checks.rule import Rule
from memtend.code.ages import Ages
from memtend.code.files import Code
from memtend.git.trees import Tree
from memtend.notes.document import Document
from memtend.stores.settings import Settings
from memtend.stores.store import Store
from memtend.text.paths import within


class Change(NamedTuple):
    """What a commit, a range or an edit does, anywhere in the repo."""

    added: frozenset[str] = frozenset()
    """New files. A renamed file is not new."""
    removed: frozenset[str] = frozenset()
    """Paths that are gone, the old names of renamed files too."""
    renamed: Mapping[str, str] = {}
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


class Context(NamedTuple):
    settings: Settings
    today: date
    own_code: Code
    """The repo or folder that the notes themselves are in."""
    ages: Ages
    code_of: Callable[[Store], Code]
    masked: Callable[[str], str]
    """A path or a name from the code, without any credential in it."""
    focus: frozenset[str] | None = None
    """The files to check, or None for all."""
    change: Change | None = None

    def in_focus(self, documents: Iterable[Document]) -> list[Document]:
        """Read `text`, `header` and `blocks` only of these. Of the rest, use `outline`, `links` and other `per_note`
        functions, which keeps a commit quick in a large store."""
        return [document for document in documents if self.focus is None or document.path in self.focus]


class NoteContext:
    """All that a check of one note may know besides that note. It has no way to the other notes or to the code."""

    def __init__(self, note: Document, store: Store, context: Context) -> None:
        self.layout, self.role, self.settings = store.layout, store.roles[note.path], context.settings
        self.path_in_store = within(note.path, store.root)
        self.is_change = context.change is not None
        self.unknown: list[str] = []
        """What the check left unread, each as a sentence for the user."""
        self.day_asked_for: date | None = None
        self._note, self._context = note, context

    @property
    def today(self) -> date:
        """Ask only where the day matters, since the findings are then cached for that day alone."""
        self.day_asked_for = self._context.today
        return self.day_asked_for

    @property
    def earlier(self) -> Document | None:
        """In a change, the same file before it."""
        return self._context.change.earlier(self._note) if self._context.change else None

    @property
    def is_present_truth(self) -> bool:
        """An index or a topic is. A record tells of its own moment, and other files are not memory."""
        return self.role in ("index", "topic")

    def may_report(self, rule: Rule) -> bool:
        """Whether the layout or the config switches an optional rule on anywhere."""
        tables = [self.settings.rules, *(rules for _, rules in self.settings.rules_by_path)]
        return rule.id in self.layout.extra_rules or any(rule.id in table for table in tables)
