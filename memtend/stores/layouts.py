"""Declares what each memory system expects of its files. No check branches on a layout's name.

Files are named by globs, which start at the store's root unless a field says otherwise.
"""

from typing import Literal, NamedTuple

from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.fields import EVIDENCE

CONFIDENCE_LEVELS = ("unknown", "low", "medium", "high")


class Shape(NamedTuple):
    """Says how a new topic is written."""

    keys: tuple[str, ...] = ("name", "description")
    """Its frontmatter has these keys, in this order."""
    titled: bool = False
    """It opens with a heading even where it has frontmatter."""
    folder: str = ""
    """It goes in this folder, from the store's root. If this is empty, it goes in the topic folder."""
    new_folders: bool = True
    """The system would also read it in a folder that does not exist yet."""
    section_of: str = ""
    """Where topics have no files of their own, they are sections of this file."""
    columns: tuple[str, ...] = ()
    """Where facts are table rows, a new table gets these headers."""
    archive: str = "archive"
    """It is archived in this folder, from the store's root. This is empty if the system would still load it there."""


class Mark(NamedTuple):
    """Describes a path whose presence reveals a store."""

    sign: str
    """Every such path contains this text. It is looked for first, which is far quicker than the pattern."""
    pattern: str
    """This regular expression matches the path's start. Its groups `root` and `project` give those folders."""
    beside: tuple[str, ...] = ()
    """One of these globs must also match a file, from the store's root."""


class FileLimit(NamedTuple):
    """Says how much of one kind of file the agent's loader takes."""

    files: tuple[str, ...]
    size: int
    unit: Literal["bytes", "characters"]
    effect: str
    """This says what happens to a larger file."""
    is_chained: bool = False
    """Files of the same name in the folders above count towards the limit too."""


class Layout(NamedTuple):
    name: str
    marks: tuple[Mark, ...] = ()
    """These reveal its stores. For some layouts `sites.py` also looks into files."""
    is_advisory: bool = False
    """Only errors, failed checks and what a change breaks can block. Where a repo also has another store,
    `write`, `find` and `context` take that one."""
    is_instructions: bool = False
    """Its files lie all over the repo, and each is loaded for the folder that it is in."""
    edits_refused: str = ""
    """If memtend must write nothing in such a store, this says why."""
    has_fixed_files: bool = False
    """Its system goes by file names, so no file is renamed, merged away or archived."""
    has_index: bool = True
    loaded: tuple[str, ...] = ()
    """Where there is no index, an agent reads these topics at the start."""
    indexes: tuple[str, ...] = ()
    """These indexes are loaded, from the store's root. If there are none, MEMORY.md alone is."""
    entry: str = "- [{title}]({link}) — {description}"
    """A new index line has this shape, where there is no neighbour to copy."""
    new_index: str = "# Memory\n"
    """A new index opens with this text."""
    sorted_index: bool = False
    index_lines: int | None = 200
    index_bytes: int | None = 25_000
    index_unit: Literal["bytes", "characters"] = "bytes"
    """This is the unit of `index_bytes`. Claude Code counts UTF-16 units, without frontmatter and comments."""
    file_limits: tuple[FileLimit, ...] = ()
    topic_bytes: int | None = None
    topic_characters: int | None = None
    frontmatter: Literal["required", "optional", "none"] = "optional"
    described: bool = True
    """Readers choose a topic by its description."""
    unique_names: bool = False
    """A topic is looked up by its stem, `topic` or alias from anywhere in the store, so no two may share one."""
    allows_extra_keys: bool = True
    stale_after_days: int = 180
    stale_by_review_only: bool = False
    """A topic with no review date is not aged by git. The missing date is reported instead."""
    minimum_confidence: str = "medium"
    requires_evidence: bool = True
    expiry_warning_days: int = -1
    """A topic is expired once no more than this many days are left; -1 keeps it fresh on the day itself."""
    extra_rules: tuple[str, ...] = ()
    """These optional rules are on."""
    exempt: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each of these rules is off for the files listed with it."""
    topic_folder: str = ""
    """Topics go in this folder, from the store's root."""
    topics: tuple[str, ...] = ("*",)
    """These Markdown files are topics. The rest are only screened for credentials and the like."""
    not_topics: tuple[str, ...] = ()
    """These are exceptions to `topics`."""
    records: tuple[str, ...] = ()
    """These are logs and archives, besides those that are known by their names."""
    status_pages: tuple[str, ...] = ()
    """These topics are there to say how work stands. Of their dated facts, only counts and versions are reported."""
    link_prefix: str = ""
    """This prefix makes a name a link to another topic, even in backticks."""
    members: tuple[str, ...] = ("*",)
    """Only these files belong to the store."""
    local_only: tuple[str, ...] = (".claude/agent-memory-local/**",)
    """These files must not be tracked. The globs start at the folder of the project that owns the store."""
    shareable: tuple[str, ...] = ()
    """These are exceptions to `local_only`."""
    local_title: str = "What is true of this machine"
    """A store whose index has this heading must not be tracked. It is Loadout's heading, but counts in any layout."""
    owns_project: bool = False
    """The store's root is also the folder of its project."""
    lives_apart: bool = False
    """Its stores are kept in a repo of their own, and are about the code of another."""
    boilerplate: tuple[str, ...] = ()
    """A block that opens with one of these is a fixed notice, and not a fact."""
    shared_scope: str = ""
    """This store, from the project's folder, is loaded with each of the others. Links and the size limit span both."""
    dated_tails: tuple[str, ...] = ()
    """In a `[key: value]` tail, these keys must have a value of the form YYYY-MM-DD."""
    source_columns: tuple[str, ...] = ()
    verified_columns: tuple[str, ...] = ()
    recheck_columns: tuple[str, ...] = ()
    """A column whose header starts with one of these gives a row's source, review date or recheck condition."""
    ledgers: tuple[tuple[str, str], ...] = ()
    """Each is a prefix of ids, and the file that declares all ids with it."""
    snapshots: tuple[tuple[str, str], ...] = ()
    """A session resumes from these JSON files. Each is a path from the store's root and the name of its format."""
    queue_folder: str | None = None
    """The system's own tools look for a scan and a queue in this folder, from the store's root."""
    commits_refresh: bool = False
    """The refresh commits its edits, because this system's agents will not write in a dirty tree."""
    shape: Shape = Shape()

    def is_fact(self, block: Block) -> bool:
        """Tells whether the block is a list item, paragraph or table row, and not one of the layout's fixed notices."""
        return block.is_prose and not block.text.startswith(self.boilerplate)

    def facts(self, note: Document) -> list[Block]:
        return list(filter(self.is_fact, note.blocks))

    def source_of(self, block: Block) -> str:
        """Returns the source that a fact gives in its source column or `[source: …]` tail, or "" if it gives none."""
        if found := block.cell(self.source_columns):
            return found[1].strip(" -–—?")
        return next((value for key, value in block.tail if key == "source" and value), "") if block.is_prose else ""

    def has_evidence(self, topic: Document) -> bool:
        return bool(topic.header.value(*EVIDENCE)) or any(map(self.source_of, topic.blocks))

    @property
    def takes_dates(self) -> bool:
        """Tells whether review and expiry dates may be written into a topic's frontmatter."""
        return self.allows_extra_keys and self.frontmatter != "none"


def _rules_off(*rules: str, files: tuple[str, ...] = ("*",)) -> tuple[tuple[str, tuple[str, ...]], ...]:
    return tuple((rule, files) for rule in rules)


_IN_ROOT, _IN_PROJECT = r"(?:(?P<root>.*)/)?", r"(?:(?P<project>.*)/)?"

GENERIC = Layout("generic", index_unit="characters")
CLAUDE_CODE = Layout(
    "claude-code",
    marks=(Mark("/agent-memory", rf"(?P<root>{_IN_PROJECT}\.claude/agent-memory(?:-local)?/[^/]+)/.*\.md$"),),
    index_unit="characters",
    shape=Shape(("name", "description", "metadata.type")),
    local_only=(".claude/agent-memory-local/**", "CLAUDE.local.md", ".claude/settings.local.json"),
)
_NO_FRONTMATTER = Layout("", frontmatter="none", described=False, shape=Shape(keys=()))
AGENT_MEMORY_REPO = _NO_FRONTMATTER._replace(
    name="agent-memory-repo",
    lives_apart=True,
    entry="- [[{wiki}]]",
    new_index="# Memory\n\n## Index\n",
    index_lines=None,
    index_bytes=None,
    owns_project=True,
    dated_tails=("added",),
    commits_refresh=True,
)
BRIGADE = Layout(
    "brigade",
    marks=(Mark("memory/cards/", rf"{_IN_ROOT}memory/cards/.*\.md$"),),
    entry="- [{stem}]({link}) - {description}",
    index_lines=180,
    index_bytes=7_000,
    topic_bytes=12_000,
    frontmatter="required",
    unique_names=True,
    stale_after_days=90,
    stale_by_review_only=True,
    expiry_warning_days=0,
    extra_rules=("missing-reviewed", "missing-freshness", "undersourced"),
    shape=Shape(
        ("id", "topic", "description", "confidence", "evidence", "last_reviewed", "fresh_until"),
        titled=True,
        archive="memory/archive",
    ),
    topic_folder="memory/cards",
    topics=("memory/cards/**",),
    not_topics=("memory/cards/decay/**",),
    # `brigade init` ships these two without a line, for its agents to find by search.
    exempt=(("orphan", ("memory/cards/backup-restic.md", "memory/cards/obsidian-notes.md")),),
    members=("MEMORY.md", "MEMORY-*.md", "memory/**"),
    owns_project=True,
    queue_folder=".brigade/memory-care/decay",
    local_only=(
        ".brigade/**",
        "memory/handoff-inbox/**",
        "memory/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].md",
    ),
    shareable=(".brigade/mcp.json", ".brigade/memory-care.toml", "**/.gitkeep"),
)
_LOADOUT_LOCAL = ("sessions/**", "history/**", "logs/**", "settings.local.json")
LOADOUT = Layout(
    "loadout",
    # Claude Code also keeps `projects/<name>/memory`, but names the folder after a path: `-home-x`, `C--x`.
    marks=(Mark("/memory/", rf"(?P<root>{_IN_PROJECT}projects/(?!-|[A-Za-z]--)[^/]+/memory)/[^/]+\.md$"),),
    lives_apart=True,
    entry="- [{stem}]({link}) - {description}",
    new_index="# Project memory index\n\nDurable facts about this project. Each line links to one topic.\n",
    sorted_index=True,
    index_lines=None,
    index_bytes=24 * 1024,
    topic_bytes=16_384,
    frontmatter="required",
    local_only=(*_LOADOUT_LOCAL, *(f"projects/*/{glob}" for glob in _LOADOUT_LOCAL)),
    boilerplate=("The repository is authoritative.",),
    shared_scope="memory",
    shape=Shape(("name", "description", "metadata.type"), new_folders=False),
)
LOADOUT_USER = LOADOUT._replace(
    new_index="# What is true of this person's work\n\nDurable facts that hold whatever the project.\n"
)
CODE_CONDUCTOR = _NO_FRONTMATTER._replace(
    name="code-conductor",
    marks=(Mark("/memory/", rf"(?P<root>{_IN_PROJECT}\.claude/memory)/(?:project\.md|session-snapshot\.json)$"),),
    has_index=False,
    topics=("project.md",),
    shape=Shape(keys=(), section_of="project.md"),
    snapshots=(("session-snapshot.json", "conductor-session"),),
    local_only=(
        ".conductor/**",
        ".claude/memory/personal.md",
        ".claude/memory/turn-count.txt",
        ".claude/memory/band-envelope.json",
        ".claude/memory/orchestrator-run.json",
    ),
)
# An agent's working notes are loaded like any topic, but are there to say how things stand now.
_SYSTEMX_NOTES = ("AGENTS/*/MEMORY.md", "AUTOBOT/Memory.MD")
_SYSTEMX_TOPICS = ("MEMORY/PROJECT.md", "GLOBAL/CONTEXT.md", "PLAN/MASTER-PLAN.md", *_SYSTEMX_NOTES)
_SYSTEMX_RECORDS = ("AUTOBOT/Archive.MD", "MEMORY/sessions/**")
DOTSYSTEMX = _NO_FRONTMATTER._replace(
    name="dotsystemx",
    marks=(Mark(".SYSTEMX", r"(?P<root>(?:.*/)?\.SYSTEMXP?)/"),),
    has_index=False,
    topic_characters=6_000,
    extra_rules=("undersourced",),
    exempt=_rules_off("pinned", "maybe-pinned", "lapsed", "change-account", "duplicate-topic", files=_SYSTEMX_NOTES),
    requires_evidence=False,
    owns_project=True,
    source_columns=("source", "evidence"),
    verified_columns=("verified", "last reviewed"),
    recheck_columns=("recheck",),
    ledgers=(("TASK-", "WORK/TASKS.json"), ("M-", "PLAN/MASTER-PLAN.md")),
    snapshots=(("WORK/FOCUS.json", "systemx-focus"), ("WORK/TASKS.json", "systemx-tasks")),
    shape=Shape(keys=(), section_of="MEMORY/PROJECT.md", columns=("Fact", "Source", "Verified at", "Recheck")),
    topics=_SYSTEMX_TOPICS,
    records=_SYSTEMX_RECORDS,
    members=(*_SYSTEMX_TOPICS, *_SYSTEMX_RECORDS, "CURRENT.md", "WORK/**", "AGENTS/REGISTRY.json"),
    local_only=("local/**", "logs/**", "state/**", "DATA/**", "**/.env*", "**/*.pem", "**/*.key", "**/*.secrets.*"),
    shareable=("**/*.env.example", "**/README.md", "**/.gitkeep", "**/.gitignore"),
)
# Letta's stores are reported as generic ones.
LETTA = Layout(
    "generic",
    marks=(Mark("memfs", rf"{_IN_ROOT}\.memfs\.config\.json$"),),
    index_lines=None,
    index_bytes=None,
    topic_characters=20_000,
    frontmatter="required",
    allows_extra_keys=False,
    shape=Shape(new_folders=False, archive=""),
)
LETTA_LEGACY = LETTA._replace(
    has_index=False, topic_characters=None, shape=Shape(("description",), folder="reference", archive="")
)


# Frontmatter in these systems decides when a file is loaded, or is not read at all, so it is never checked or edited.
_UNINDEXED = _NO_FRONTMATTER._replace(
    is_advisory=True,
    has_fixed_files=True,
    has_index=False,
    index_lines=None,
    index_bytes=None,
    allows_extra_keys=False,
    local_only=(),
    exempt=_rules_off("invalid-frontmatter", "fragile-frontmatter", "contradictory"),
    shape=Shape(keys=(), titled=True),
)
# A memory folder with no index is reported as a generic store, which it becomes once it has one.
_MEMORY_FOLDER = (
    r"(?P<root>(?:(?P<project>.*?)/)??(?:\.[\w-]+/)?\.?(?:(?:claude|agents?|ai)[-_])?memor(?:y|ies))/.*\.md$"
)
UNLISTED = _UNINDEXED._replace(
    name="generic", marks=(Mark("memor", _MEMORY_FOLDER),), has_fixed_files=False, shape=Shape()
)

INSTRUCTIONS = _UNINDEXED._replace(
    name="instructions",
    is_instructions=True,
    exempt=(*_UNINDEXED.exempt, *_rules_off("duplicate-topic", "stale", "change-account")),
    local_only=("**/CLAUDE.local.md",),
    file_limits=(
        FileLimit(("**/AGENTS*.md",), 32_768, "bytes", "Codex cuts off the rest", is_chained=True),
        FileLimit(
            ("**/CLAUDE.md", "**/.claude/rules/**"), 40_000, "characters", "Claude Code warns that it slows each turn"
        ),
        FileLimit(("**/.windsurf/rules/**", "**/.windsurfrules"), 12_000, "characters", "Windsurf cuts off the rest"),
    ),
)
_STATUS = ("active[cC]ontext.md", "active[-_]context.md", "context.md", "progress.md", "tasks.md")
_BANK_FILES = r"active[-_]?context|product[-_]?context|project[-_]?brief|system[-_]?patterns|progress|context"
MEMORY_BANK = _UNINDEXED._replace(
    name="memory-bank",
    marks=(Mark("ank/", rf"(?P<root>(?:.*/)?\.?(?i:memory[-_]bank))/(?i:{_BANK_FILES})\.md$"),),
    status_pages=_STATUS,
    records=("decision[lL]og.md",),
    exempt=(*_UNINDEXED.exempt, *_rules_off("duplicate-topic", files=_STATUS)),
)
SERENA = _UNINDEXED._replace(
    name="serena",
    marks=(Mark(".serena/", rf"(?P<root>{_IN_PROJECT}\.serena/memories)/.*\.md$"),),
    link_prefix="mem:",
    not_topics=("memory_maintenance.md",),  # Serena copies it in, with links that are only examples.
    local_only=(".serena/cache/**", ".serena/logs/**"),
)
_OPENCLAW_FILES = ("MEMORY.md", "AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "TOOLS.md", "HEARTBEAT.md")
OPENCLAW = _UNINDEXED._replace(
    name="openclaw",
    marks=tuple(Mark(name, rf"{_IN_ROOT}{name}$", ("AGENTS.md",)) for name in ("SOUL.md", "IDENTITY.md")),
    owns_project=True,
    loaded=("MEMORY.md",),
    members=(*_OPENCLAW_FILES, "DREAMS.md", "memory/**"),
    topics=(*_OPENCLAW_FILES, "memory/**"),
    records=("DREAMS.md", "memory/dreaming/**", "memory/imports/**"),
    status_pages=("HEARTBEAT.md",),
    local_only=("openclaw.json", "credentials/**", "sessions/**/*.json*", "**/*.sqlite", ".env"),
    file_limits=(
        FileLimit(("USER.md",), 4_000, "characters", "OpenClaw cuts off the rest"),
        FileLimit(_OPENCLAW_FILES, 20_000, "characters", "OpenClaw cuts off the rest"),
    ),
    shape=Shape(keys=(), section_of="MEMORY.md"),
)
CODEX = _UNINDEXED._replace(
    name="codex",
    marks=(Mark("memory_summary", rf"{_IN_ROOT}memory_summary\.md$", ("rollout_summaries/**", "raw_memories.md")),),
    edits_refused="Codex owns this folder and its git history, and takes any edit for the user's own word",
    lives_apart=True,
    loaded=("memory_summary.md",),
    topics=("MEMORY.md", "memory_summary.md"),
    records=("raw_memories.md", "rollout_summaries/**", "phase2_workspace_diff.md"),
    exempt=(*_UNINDEXED.exempt, *_rules_off("duplicate-topic", "repeated-fact", "change-account")),
    file_limits=(FileLimit(("memory_summary.md",), 10_000, "bytes", "Codex cuts off the rest"),),
)
HERMES = _UNINDEXED._replace(
    name="hermes",
    edits_refused="Hermes writes these files under a lock of its own, and refuses text that it did not shape",
    owns_project=True,
    loaded=("MEMORY.md", "USER.md"),
    members=("MEMORY.md*", "USER.md*"),
    topics=("MEMORY.md", "USER.md"),
    local_only=("MEMORY.md.lock", "USER.md.lock", "*.md.bak.*"),
    file_limits=(
        FileLimit(("MEMORY.md",), 2_200, "characters", "Hermes refuses to add to it"),
        FileLimit(("USER.md",), 1_375, "characters", "Hermes refuses to add to it"),
    ),
)

# If two layouts share a name, the one that is declared first keeps it.
_DECLARED = [value for value in globals().values() if isinstance(value, Layout) and value.name]
BY_NAME = dict(sorted({layout.name: layout for layout in reversed(_DECLARED)}.items())) | {"letta": LETTA}
