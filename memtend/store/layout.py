"""What a layout can declare. No check branches on its name.

Patterns are `fnmatch` globs, in which `*` also crosses folders.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

CONFIDENCE_LEVELS = ("unknown", "low", "medium", "high")


class Ledger(NamedTuple):
    """The file that declares the ids with one prefix."""

    prefix: str
    path: str


class Shape(NamedTuple):
    """How a new topic is written."""

    keys: tuple[str, ...] = ("name", "description")
    """Its frontmatter, in order."""
    titled: bool = False
    """It opens with a heading even where it has frontmatter."""
    folder: str = ""
    """Where it goes, from the store's root, if not in the topic folder."""
    new_folders: bool = True
    """Whether the system would read it in a folder that does not exist yet."""
    section_of: str = ""
    """Where topics have no files of their own, the file that they are sections of."""
    columns: tuple[str, ...] = ()
    """Where facts are rows, the headers of a new table."""
    archive: str = "archive"
    """The folder that it is retired to, from the store's root. Empty where the system would still load it there."""


class Mark(NamedTuple):
    """A path that gives a store away."""

    sign: str
    """Some letters that every such path has. They are looked for first, which is far quicker."""
    pattern: str
    """A regular expression for the path. Its group `root` is the store's, and `project` that of its project."""
    beside: tuple[str, ...] = ()
    """One of these must be there too, from the root."""


class FileLimit(NamedTuple):
    """How much of one kind of file the loader takes."""

    files: tuple[str, ...]
    size: int
    unit: Literal["bytes", "characters"]
    effect: str
    """What happens past it."""
    is_chained: bool = False
    """The files of its name in the folders above count too."""


_USUAL_SHAPE = Shape()


@dataclass(frozen=True)
class Layout:
    name: str
    marks: tuple[Mark, ...] = ()
    """How its stores are found. Without any, `sites.py` has to look into files."""
    is_advisory: bool = False
    """Only errors, failed checks and what a change breaks can block. Where a repo also has another store,
    `write`, `find` and `context` take that one."""
    is_instructions: bool = False
    """Its files lie all over the repo, and each is loaded for the folder that it is in."""
    edits_refused: str = ""
    """Why memtend must write nothing there."""
    has_fixed_files: bool = False
    """Its system goes by file names, so no file is renamed, merged away or archived."""
    has_index: bool = True
    loaded: tuple[str, ...] = ()
    """With no index, the topics that an agent reads at the start."""
    indexes: tuple[str, ...] = ()
    """The indexes that are loaded, from the store's root, where that is not MEMORY.md alone."""
    entry: str = "- [{title}]({link}) — {description}"
    """The shape of an index line, where there is no neighbour to copy."""
    new_index: str = "# Memory\n"
    """What an index opens with."""
    sorted_index: bool = False
    index_lines: int | None = 200
    index_bytes: int | None = 25_000
    index_unit: Literal["bytes", "characters"] = "bytes"
    """Of `index_bytes`. Claude Code counts UTF-16 units, once frontmatter and comments are dropped."""
    file_limits: tuple[FileLimit, ...] = ()
    topic_bytes: int | None = None
    topic_characters: int | None = None
    frontmatter: Literal["required", "optional", "none"] = "optional"
    described: bool = True
    """Whether readers choose a topic by a description."""
    unique_names: bool = False
    """A topic is looked up by its stem, `topic` or alias from anywhere in the store, so no two may share one."""
    allows_extra_keys: bool = True
    stale_after_days: int = 180
    stale_by_review_only: bool = False
    """A topic with no review date is not aged by git: that it has none is the finding."""
    minimum_confidence: str = "medium"
    requires_evidence: bool = True
    expiry_warning_days: int = -1
    """A topic is expired once no more than this many days are left; -1 keeps it fresh on the day itself."""
    extra_rules: frozenset[str] = frozenset()
    """Rules that are off elsewhere."""
    exempt: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Rules, each with the files where it is off, from the store's root."""
    topic_folder: str = ""
    """Where topics go, from the store's root."""
    topics: tuple[str, ...] = ("*",)
    """Which Markdown files are topics, from the store's root. The rest are only screened."""
    not_topics: tuple[str, ...] = ()
    """Exceptions to `topics`."""
    records: tuple[str, ...] = ()
    """Logs and archives beyond those known by their names, from the store's root."""
    status_pages: tuple[str, ...] = ()
    """Topics that are there to say how work stands. Of their dated facts, only counts and versions are reported."""
    link_prefix: str = ""
    """What makes a name a link to another topic, also in backticks."""
    members: tuple[str, ...] = ("*",)
    """Which files belong to the store at all, from its root."""
    local_only: tuple[str, ...] = (".claude/agent-memory-local/*",)
    """What must not be tracked, from the folder of the project that owns the store."""
    shareable: tuple[str, ...] = ()
    """Exceptions to `local_only`."""
    local_title: str = "What is true of this machine"
    """The heading of an index whose whole store must not be tracked. Loadout's, but wrong to share anywhere."""
    owns_project: bool = False
    """The store's root is also the folder of its project."""
    lives_apart: bool = False
    """Its stores are kept in a repo of their own, and are about the code of another."""
    boilerplate: tuple[str, ...] = ()
    """Openings of fixed notices, which are no facts."""
    shared_scope: str = ""
    """The store, from the project's folder, that is loaded with each of the others: links and budget span both."""
    dated_tails: tuple[str, ...] = ()
    """The keys of a `[key: value]` tail whose value must be YYYY-MM-DD."""
    source_columns: tuple[str, ...] = ()
    verified_columns: tuple[str, ...] = ()
    recheck_columns: tuple[str, ...] = ()
    """With the two before it, how the headers start of the columns that give a table row's provenance."""
    ledgers: tuple[Ledger, ...] = ()
    snapshots: tuple[tuple[str, str], ...] = ()
    """JSON files that a session resumes from: each a path from the store's root, and the name of its format."""
    queue_folder: str | None = None
    """Where the system's own tools look for a scan and a queue, from the store's root."""
    commits_refresh: bool = False
    """Its agents will not write in a dirty tree."""
    shape: Shape = _USUAL_SHAPE

    @property
    def takes_dates(self) -> bool:
        """Whether review and expiry dates may be written into a topic's frontmatter."""
        return self.allows_extra_keys and self.frontmatter != "none"
