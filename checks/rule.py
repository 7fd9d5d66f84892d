"""Defines rules, their findings, and the helpers that word a finding's message and hint."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

from memtend.checks import rule_of
from memtend.checks.personal import without_details
from memtend.stores.settings import Severity


class Rule(NamedTuple):
    """A rule is its own manual: `memtend explain`, docs/rules.md and the queue are made from these fields."""

    id: str
    check: str
    summary: str
    """This says in one line what the rule finds."""
    why: str
    action: str
    """This says what to do about any finding of the rule."""
    acceptance: str
    """This says what is true once a finding is fixed."""
    bad: Mapping[str, str] = {}
    good: Mapping[str, str] = {}
    """`bad` and `good` are example files, by path. The tests run both, and add an index where none is given."""
    earlier: Mapping[str, str] = {}
    """An earlier commit holds these files, in examples that need a history."""
    blocks: bool = False
    severity: Severity = "info"
    optional: bool = False
    """The rule is off unless the layout or the config turns it on."""
    by_date: bool = False
    """A finding can appear with no edit at all, as days pass."""
    even_when_old: bool = False
    """A finding blocks any change that touches its file, even if the change did not introduce it."""
    announced: bool = False
    """A new finding is printed in full at commit time, although it does not block."""
    counts_in_any_layout: bool = False
    """An advisory layout does not reduce its findings to advice. The same holds for every error."""
    is_guarded: bool = False
    """No baseline accepts its findings, and an ignore comment silences them only if it names the rule or its check."""

    def __repr__(self) -> str:
        return f"Rule({self.id!r})"

    def __hash__(self) -> int:
        return hash(self.id)

    def __reduce__(self) -> tuple[object, ...]:
        """Makes unpickling return the existing rule, since rules are compared by identity."""
        return rule_of, (self.check, self.id)

    def finding(
        self,
        path: str,
        line: int,
        message: str,
        hint: str,
        *,
        key: str = "",
        related: tuple[str, ...] = (),
        blocking: bool | None = None,
    ) -> "Finding":
        """Makes a finding. `key` is the text that identifies it; leave that out for a finding about a whole file."""
        blocks = self.blocks if blocking is None else blocking
        return Finding(self, path, line, message, hint, key, related, blocks, self.severity)


@dataclass(frozen=True)
class Proof:
    """Says why a note that cites code is held to be false."""

    cited: str
    path: str
    """This file or folder of the code once had what the note cites."""
    commit: str
    """This commit took it away. It is empty for the change being checked, and for what is not yet committed."""
    now: str
    """This is the new name, value, version or line. It is empty if nothing has taken the old one's place."""


@dataclass(frozen=True)
class Clock:
    """Says for how many days a sentence about open work may stay in a note, and when it was written."""

    days: int
    written: date | None = None
    """It is None if git does not know, and while a change is checked, since asking git would take too long."""

    @property
    def due(self) -> date | None:
        return self.written and self.written + timedelta(min(self.days, (date.max - self.written).days))

    def is_overdue(self, today: date) -> bool:
        return self.due is not None and self.due < today


@dataclass(frozen=True)
class Finding:
    """A finding is one fault that a rule found at one place, with a hint on how to fix it."""

    rule: Rule
    path: str
    line: int
    message: str
    hint: str
    key: str
    related: tuple[str, ...]
    blocking: bool
    severity: Severity
    lines: tuple[int, ...] = ()
    """If the finding stands for several places in its file, these are all of their lines."""
    cause: tuple[str, int] | None = None
    """The change being checked made the note false at this file and line."""
    proof: Proof | None = None
    clock: Clock | None = None
    block_keys: tuple[str, ...] = ()
    """These are the keys of all sentences in its block. A baseline that lists one of them accepts the block."""
    block_lines: tuple[int, int] | None = None
    """These are the first and last line of its block, if the check's `finish` needs them."""
    is_advice: bool = False
    """No config makes it block, or hold the audit's verdict."""
    # The gate sets the remaining fields.
    fingerprint: str = ""
    status: Literal["new", "old", "baselined"] = "new"
    commit: str = ""
    """It is set if the finding is in an earlier commit, and not in the tree that was checked."""

    @property
    def is_false(self) -> bool:
        """Tells whether the code, or another line, contradicts the note."""
        rule = self.rule
        return rule.id == "conflicting-facts" or (rule.check == "code-drift" and rule.id != "evidence-changed")

    @property
    def by_date(self) -> bool:
        """Tells whether the finding can start to block with no edit at all, as days pass."""
        return self.rule.by_date or self.clock is not None


UNREADABLE = Rule(
    "unreadable",
    "hygiene",
    summary="A file that is binary, undecodable or past a limit, or a symlink that loops or leaves the repo",
    why="What could not be read was not checked, so every hook reports it, whatever its check.",
    action="Save it as UTF-8 text within the limits, remove it, or list it under `exclude` in .memtend.toml.",
    acceptance="The file can be read, or is no longer part of the store.",
    bad={"retries.md": "Retry\0once.\n"},
    good={"retries.md": "Retry once.\n"},
    blocks=True,
    severity="error",
    even_when_old=True,
)
"""The gate reports this rule of `hygiene` itself, whichever checks it runs."""


def excerpt(text: str, limit: int = 80) -> str:
    """Returns a short, one-line quotation without personal details. Pass masked text, never `Document.source`."""
    words = without_details(" ".join(text[: 4 * limit].split()))
    return words if len(words) <= limit else words[: limit - 1].rstrip() + "…"


def fix_command(fix: str, *words: str) -> str:
    """Returns the command line of a fix, in backticks, for use in a hint."""
    return f"`memtend fix {shlex.join([fix, *words])} --apply`"


def replace_or_remove(path: str, line: int) -> str:
    """Returns the sentence of a hint that says how to correct or remove one fact."""
    return (
        f"{fix_command('replace', f'{path}:{line}', 'OLD', 'NEW')} corrects it, and `memtend fix remove` takes it out."
    )
