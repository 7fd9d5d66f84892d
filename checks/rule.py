"""Rules and their findings."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from memtend.checks import rule_of
from memtend.checks.personal import without_details
from memtend.stores.settings import Severity


@dataclass(frozen=True, eq=False)
class Rule:
    """A rule is its own manual: `memtend explain`, docs/rules.md and the queue are made from these fields."""

    id: str
    check: str
    summary: str
    """One line on what it finds."""
    why: str
    action: str
    """What to do about it, whatever the finding."""
    acceptance: str
    """What is true once it is fixed."""
    bad: Mapping[str, str] = field(default_factory=dict)
    good: Mapping[str, str] = field(default_factory=dict)
    """With `bad`, files by their path in the repo. The tests run both, adding an index where none is given."""
    earlier: Mapping[str, str] = field(default_factory=dict)
    """Files that an earlier commit held, for examples that need a history."""
    blocks: bool = False
    severity: Severity = "info"
    optional: bool = False
    """Off unless the layout or the config asks for it."""
    by_date: bool = False
    """It can appear with no edit at all, as days pass."""
    even_when_old: bool = False
    """It blocks any change that touches the file."""
    announced: bool = False
    """A change that introduces it is told so in full, though it does not block."""

    counts_in_any_layout: bool = False
    """An advisory layout does not turn it into advice. That holds for every error too."""
    is_guarded: bool = False
    """No baseline accepts it, and an ignore comment silences it only by its name."""

    def __repr__(self) -> str:
        return f"Rule({self.id!r})"

    def __reduce__(self) -> tuple[object, ...]:
        """Rules are compared by identity, so one that comes from the cache or another process must be the same."""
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
    ) -> Finding:
        """`key` is the text that makes it this finding and no other; leave it out for one about a whole file."""
        blocks = self.blocks if blocking is None else blocking
        return Finding(self, path, line, message, hint, key, related, blocks, self.severity)


@dataclass(frozen=True)
class Proof:
    """Why a note that cites code is held to be false."""

    cited: str
    path: str
    """The file or folder of the code that bore it out."""
    commit: str
    """The commit that took it away. Empty for the change being judged, and for what is not yet committed."""
    now: str
    """The new name, value, version or line. Empty if nothing has taken its place."""


@dataclass(frozen=True)
class Clock:
    """How long open work may stand in a note."""

    days: int
    written: date | None = None
    """None where git does not tell, and in a change, which never waits to ask."""

    @property
    def due(self) -> date | None:
        return self.written and self.written + timedelta(min(self.days, (date.max - self.written).days))

    def is_overdue(self, today: date) -> bool:
        return self.due is not None and self.due < today


@dataclass(frozen=True)
class Finding:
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
    """Where it stands for several places in its file, all of them."""
    cause: tuple[str, int] | None = None
    """The file and line at which the change being judged made the note false."""
    proof: Proof | None = None
    clock: Clock | None = None
    block_keys: tuple[str, ...] = ()
    """Where its block has several sentences, the key of each. A baseline that lists one accepts the block."""
    block_lines: tuple[int, int] | None = None
    """The first and last line of its block, where `finish` needs them."""
    is_advice: bool = False
    """No config makes it block, or hold the audit's verdict."""
    # Set by the gate:
    fingerprint: str = ""
    status: Literal["new", "old", "baselined"] = "new"
    commit: str = ""
    """Set where the finding is in an earlier commit, not in the tree that was judged."""

    @property
    def is_false(self) -> bool:
        """The code, or another line, refutes the note."""
        return self.rule.check == "code-drift" or self.rule.id == "conflicting-facts"

    @property
    def by_date(self) -> bool:
        """It can come to block with no edit at all, as days pass."""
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
    """A note's words on one line, short enough to quote, and without personal details.

    Pass masked text, never `Document.source`.
    """
    words = without_details(" ".join(text[: 4 * limit].split()))
    return words if len(words) <= limit else words[: limit - 1].rstrip() + "…"


def fix_command(fix: str, *words: str) -> str:
    """A correction, as a hint spells it."""
    return f"`memtend fix {fix} {shlex.join(words)} --apply`"


def replace_or_remove(path: str, line: int) -> str:
    """How to correct one fact, for the end of a hint."""
    return (
        f"{fix_command('replace', f'{path}:{line}', 'OLD', 'NEW')} corrects it, and `memtend fix remove` takes it out."
    )
