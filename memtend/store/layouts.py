"""What each memory system expects of its files. A layout is a declaration; no check branches on its name.

Patterns are `fnmatch` globs, in which `*` also crosses folders.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

_CLAUDE_LOCAL = (".claude/agent-memory-local/*", "CLAUDE.local.md", ".claude/settings.local.json")


@dataclass(frozen=True)
class Layout:
    name: str
    has_index: bool = True
    entry: str = "- [{title}]({link}) — {description}"
    """The shape of an index line, where there is no neighbour to copy."""
    sorted_index: bool = False
    index_lines: int | None = 200
    index_bytes: int | None = 25_000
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
    topic_folder: str = ""
    """Where topics go, from the store's root."""
    topics: tuple[str, ...] = ("*",)
    """Which Markdown files are topics, from the store's root. The rest are only screened."""
    records: tuple[str, ...] = ()
    """Logs and archives beyond those known by their names, from the store's root."""
    members: tuple[str, ...] = ("*",)
    """Which files belong to the store at all, from its root."""
    local_only: tuple[str, ...] = (".claude/agent-memory-local/*",)
    """What must not be tracked, from the folder of the project that owns the store."""
    shareable: tuple[str, ...] = ()
    """Exceptions to `local_only`."""
    boilerplate: tuple[str, ...] = ()
    """Openings of fixed notices, which are no facts."""
    links_across_stores: bool = False
    commits_refresh: bool = False
    """Its agents will not write in a dirty tree."""

    @property
    def takes_dates(self) -> bool:
        """Whether review and expiry dates may be written into a topic's frontmatter."""
        return self.allows_extra_keys and self.frontmatter != "none"


GENERIC = Layout("generic")
CLAUDE_CODE = Layout("claude-code", local_only=_CLAUDE_LOCAL)
AGENT_MEMORY_REPO = Layout(
    "agent-memory-repo",
    entry="- [[{wiki}]]",
    index_lines=None,
    index_bytes=None,
    frontmatter="none",
    described=False,
    commits_refresh=True,
)
BRIGADE = Layout(
    "brigade",
    entry="- [{stem}]({link}) - {description}",
    index_lines=180,
    index_bytes=7_000,
    topic_bytes=12_000,
    frontmatter="required",
    unique_names=True,
    stale_after_days=90,
    stale_by_review_only=True,
    expiry_warning_days=0,
    extra_rules=frozenset({"missing-reviewed", "missing-freshness", "undersourced"}),
    topic_folder="memory/cards",
    topics=("memory/cards/*",),
    members=("MEMORY.md", "memory/*"),
    local_only=(
        ".brigade/*",
        "memory/handoff-inbox/*",
        "memory/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].md",
    ),
    shareable=(".brigade/mcp.json", ".brigade/memory-care.toml", "*/.gitkeep"),
)
LOADOUT = Layout(
    "loadout",
    entry="- [{stem}]({link}) - {description}",
    sorted_index=True,
    index_lines=None,
    index_bytes=24 * 1024,
    topic_bytes=16_384,
    frontmatter="required",
    local_only=tuple(
        f"{prefix}{name}"
        for prefix in ("", "projects/*/")
        for name in ("sessions/*", "history/*", "logs/*", "settings.local.json")
    ),
    boilerplate=("The repository is authoritative.",),
    links_across_stores=True,
)
CODE_CONDUCTOR = Layout(
    "code-conductor",
    has_index=False,
    frontmatter="none",
    described=False,
    topics=("project.md",),
    local_only=(
        ".conductor/*",
        ".claude/memory/personal.md",
        ".claude/memory/turn-count.txt",
        ".claude/memory/band-envelope.json",
        ".claude/memory/orchestrator-run.json",
    ),
)
_SYSTEMX_TOPICS = ("MEMORY/PROJECT.md", "GLOBAL/CONTEXT.md", "PLAN/MASTER-PLAN.md")
_SYSTEMX_RECORDS = ("AGENTS/*/MEMORY.md", "AUTOBOT/Memory.MD", "AUTOBOT/Archive.MD", "MEMORY/sessions/*")
DOTSYSTEMX = Layout(
    "dotsystemx",
    has_index=False,
    topic_characters=6_000,
    frontmatter="none",
    described=False,
    topics=_SYSTEMX_TOPICS,
    records=_SYSTEMX_RECORDS,
    members=(*_SYSTEMX_TOPICS, *_SYSTEMX_RECORDS, "CURRENT.md", "WORK/*", "AGENTS/REGISTRY.json"),
    local_only=(
        "local/*",
        "logs/*",
        "state/*",
        "DATA/*",
        ".env*",
        "*/.env*",
        "*.pem",
        "*.key",
        "*.secrets.*",
    ),
    shareable=("*.env.example", "*/README.md", "*/.gitkeep", "*/.gitignore"),
)
# Letta's stores are reported as generic ones.
LETTA = Layout(
    "generic",
    index_lines=None,
    index_bytes=None,
    topic_characters=20_000,
    frontmatter="required",
    allows_extra_keys=False,
)
LETTA_LEGACY = replace(LETTA, has_index=False, topic_characters=None)

BY_NAME = {
    layout.name: layout
    for layout in (AGENT_MEMORY_REPO, BRIGADE, CLAUDE_CODE, CODE_CONDUCTOR, DOTSYSTEMX, GENERIC, LOADOUT)
} | {"letta": LETTA}
