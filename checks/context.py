"""Defines what a check is given besides the note or the store that it checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from memtend.checks.rule import Rule
from memtend.code.ages import Ages
from memtend.code.files import Code
from memtend.git.trees import Tree
from memtend.notes.document import Document
from memtend.stores.settings import Settings
from memtend.stores.store import Store
from memtend.text.paths import within

if TYPE_CHECKING:
    from memtend.code.records import Records


class Change(NamedTuple):
    """Describes what a commit, a range or an edit does, anywhere in the repo."""

    added: frozenset[str] = frozenset()
    """These files are new. A renamed file does not count as new."""
    removed: frozenset[str] = frozenset()
    """These paths are gone. They include the old names of renamed files."""
    renamed: Mapping[str, str] = {}
    """This maps each old path to its new path."""
    before: Callable[[Store], Store | None] = lambda store: None
    """This returns a store as it was before the change."""
    earlier: Callable[[Document], Document | None] = lambda document: None
    """This returns a file as it was before the change, which is far quicker than getting its store."""
    parents: Sequence[Tree] = ()
    """The change starts from these trees."""
    after: Callable[[str], Document | None] = lambda path: None
    """This returns any file as the change leaves it, whether or not it is in a store."""
    alters_code: bool = True
    """It is False if the change removes no file and touches only prose."""


class Context(NamedTuple):
    """Holds all that a check of a store or of the code may know besides that store."""

    settings: Settings
    today: date
    own_code: Code
    """This is the repo or folder that the notes themselves are in."""
    ages: Ages
    code_of: Callable[[Store], Code]
    masked: Callable[[str], str]
    """This masks any credential in a path or a name that was taken from the code."""
    focus: frozenset[str] | None = None
    """Only these files are to be checked. None means all of them."""
    change: Change | None = None
    records: Records | None = None
    """These are the records of verified facts, if there are any."""

    def in_focus(self, documents: Iterable[Document]) -> list[Document]:
        """Returns the documents that are to be checked. Read `text`, `header` and `blocks` only of these; for the rest,
        use `outline`, `links` and other `per_note` functions, which keeps a commit quick in a large store."""
        return [document for document in documents if self.focus is None or document.path in self.focus]


class NoteContext:
    """Holds all that a check of one note may know besides that note. It cannot reach other notes or the code."""

    def __init__(self, note: Document, store: Store, context: Context) -> None:
        self.layout, self.role, self.settings = store.layout, store.roles[note.path], context.settings
        self.path_in_store = within(note.path, store.root)
        self.is_change = context.change is not None
        self.unknown: list[str] = []
        """A check adds a sentence for the user here about anything that it left unread."""
        self.day_asked_for: date | None = None
        self._note, self._context = note, context

    @property
    def today(self) -> date:
        """Returns today's date. Ask only where it matters, since the findings are then cached for that day alone."""
        self.day_asked_for = self._context.today
        return self.day_asked_for

    @property
    def earlier(self) -> Document | None:
        """Returns the note as it was before the change, or None if it is new or no change is being checked."""
        return self._context.change.earlier(self._note) if self._context.change else None

    @property
    def is_present_truth(self) -> bool:
        """Tells whether the note claims to be true now, as an index or a topic does and a log or archive does not."""
        return self.role in ("index", "topic")

    def may_report(self, rule: Rule) -> bool:
        """Tells whether the layout or the config may switch an optional rule on for any file."""
        tables = [self.settings.rules, *(rules for _, rules in self.settings.rules_by_path)]
        return rule.id in self.layout.extra_rules or any(rule.id in table for table in tables)
