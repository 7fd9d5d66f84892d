"""What each memory system expects of its files. `layout.py` explains the fields."""

from __future__ import annotations

from dataclasses import replace

from memtend.store.layout import FileLimit, Ledger, Mark, Shape
from memtend.store.layout import Layout as Layout

_CLAUDE_LOCAL = (".claude/agent-memory-local/*", "CLAUDE.local.md", ".claude/settings.local.json")

GENERIC = Layout("generic", index_unit="characters")
CLAUDE_CODE = Layout(
    "claude-code",
    index_unit="characters",
    shape=Shape(("name", "description", "metadata.type")),
    local_only=_CLAUDE_LOCAL,
)
AGENT_MEMORY_REPO = Layout(
    "agent-memory-repo",
    lives_apart=True,
    entry="- [[{wiki}]]",
    new_index="# Memory\n\n## Index\n",
    index_lines=None,
    index_bytes=None,
    frontmatter="none",
    described=False,
    owns_project=True,
    dated_tails=("added",),
    commits_refresh=True,
    shape=Shape(keys=()),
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
    shape=Shape(
        ("id", "topic", "description", "confidence", "evidence", "last_reviewed", "fresh_until"),
        titled=True,
        archive="memory/archive",
    ),
    topic_folder="memory/cards",
    topics=("memory/cards/*",),
    not_topics=("memory/cards/decay/*",),
    # `brigade init` ships these two without a line, for its agents to find by search.
    exempt=(("orphan", ("memory/cards/backup-restic.md", "memory/cards/obsidian-notes.md")),),
    members=("MEMORY.md", "MEMORY-*.md", "memory/*"),
    owns_project=True,
    queue_folder=".brigade/memory-care/decay",
    local_only=(
        ".brigade/*",
        "memory/handoff-inbox/*",
        "memory/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].md",
    ),
    shareable=(".brigade/mcp.json", ".brigade/memory-care.toml", "*/.gitkeep"),
)
LOADOUT = Layout(
    "loadout",
    lives_apart=True,
    entry="- [{stem}]({link}) - {description}",
    new_index="# Project memory index\n\nDurable facts about this project. Each line links to one topic.\n",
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
    shared_scope="memory",
    shape=Shape(("name", "description", "metadata.type"), new_folders=False),
)
LOADOUT_USER = replace(
    LOADOUT, new_index="# What is true of this person's work\n\nDurable facts that hold whatever the project.\n"
)
CODE_CONDUCTOR = Layout(
    "code-conductor",
    has_index=False,
    frontmatter="none",
    described=False,
    topics=("project.md",),
    shape=Shape(keys=(), section_of="project.md"),
    snapshots=(("session-snapshot.json", "conductor-session"),),
    local_only=(
        ".conductor/*",
        ".claude/memory/personal.md",
        ".claude/memory/turn-count.txt",
        ".claude/memory/band-envelope.json",
        ".claude/memory/orchestrator-run.json",
    ),
)
# An agent's working notes are loaded like any topic, but are there to say how things stand now.
_SYSTEMX_WORKING_NOTES = ("AGENTS/*/MEMORY.md", "AUTOBOT/Memory.MD")
_SYSTEMX_TOPICS = ("MEMORY/PROJECT.md", "GLOBAL/CONTEXT.md", "PLAN/MASTER-PLAN.md", *_SYSTEMX_WORKING_NOTES)
_SYSTEMX_RECORDS = ("AUTOBOT/Archive.MD", "MEMORY/sessions/*")
DOTSYSTEMX = Layout(
    "dotsystemx",
    has_index=False,
    topic_characters=6_000,
    frontmatter="none",
    described=False,
    extra_rules=frozenset({"undersourced"}),
    exempt=tuple(
        (rule, _SYSTEMX_WORKING_NOTES)
        for rule in ("pinned", "maybe-pinned", "lapsed", "change-account", "duplicate-topic")
    ),
    requires_evidence=False,
    owns_project=True,
    source_columns=("source", "evidence"),
    verified_columns=("verified", "last reviewed"),
    recheck_columns=("recheck",),
    ledgers=(Ledger("TASK-", "WORK/TASKS.json"), Ledger("M-", "PLAN/MASTER-PLAN.md")),
    snapshots=(("WORK/FOCUS.json", "systemx-focus"), ("WORK/TASKS.json", "systemx-tasks")),
    shape=Shape(keys=(), section_of="MEMORY/PROJECT.md", columns=("Fact", "Source", "Verified at", "Recheck")),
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
    shape=Shape(new_folders=False, archive=""),
)
LETTA_LEGACY = replace(
    LETTA, has_index=False, topic_characters=None, shape=Shape(("description",), folder="reference", archive="")
)


def _off(*rules: str, files: tuple[str, ...] = ("*",)) -> tuple[tuple[str, tuple[str, ...]], ...]:
    return tuple((rule, files) for rule in rules)


# Frontmatter in these systems decides when a file is loaded, or is not read at all, so it is never judged or edited.
_UNINDEXED = Layout(
    "",
    is_advisory=True,
    has_fixed_files=True,
    has_index=False,
    index_lines=None,
    index_bytes=None,
    frontmatter="none",
    described=False,
    allows_extra_keys=False,
    local_only=(),
    exempt=_off("invalid-frontmatter", "fragile-frontmatter", "contradictory"),
    shape=Shape(keys=(), titled=True),
)
# A memory folder that has no index. It is reported as a generic store, which it becomes once it has one.
UNLISTED = replace(_UNINDEXED, name="generic", has_fixed_files=False, shape=Shape())

INSTRUCTIONS = replace(
    _UNINDEXED,
    name="instructions",
    is_instructions=True,
    exempt=(*_UNINDEXED.exempt, *_off("duplicate-topic", "stale", "change-account")),
    local_only=("CLAUDE.local.md", "*/CLAUDE.local.md"),
    file_limits=(
        FileLimit(("AGENTS*.md", "*/AGENTS*.md"), 32_768, "bytes", "Codex cuts off the rest", is_chained=True),
        FileLimit(
            ("*CLAUDE.md", "*.claude/rules/*"), 40_000, "characters", "Claude Code warns that it slows each turn"
        ),
        FileLimit(("*.windsurf/rules/*", "*.windsurfrules"), 12_000, "characters", "Windsurf cuts off the rest"),
    ),
)
_STATUS = ("active[cC]ontext.md", "active[-_]context.md", "context.md", "progress.md", "tasks.md")
MEMORY_BANK = replace(
    _UNINDEXED,
    name="memory-bank",
    marks=(
        Mark(
            "ank/",
            r"(?P<root>(?:.*/)?\.?(?i:memory[-_]bank))/"
            r"(?i:active[-_]?context|product[-_]?context|project[-_]?brief|system[-_]?patterns|progress|context)\.md",
        ),
    ),
    status_pages=_STATUS,
    records=("decision[lL]og.md",),
    exempt=(*_UNINDEXED.exempt, *_off("duplicate-topic", files=_STATUS)),
)
SERENA = replace(
    _UNINDEXED,
    name="serena",
    marks=(Mark(".serena/", r"(?P<root>(?:(?P<project>.*)/)?\.serena/memories)/.*\.md"),),
    link_prefix="mem:",
    not_topics=("memory_maintenance.md",),  # Serena copies it in, with links that are only examples.
    local_only=(".serena/cache/*", ".serena/logs/*"),
)
_OPENCLAW_FILES = ("MEMORY.md", "AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "TOOLS.md", "HEARTBEAT.md")
OPENCLAW = replace(
    _UNINDEXED,
    name="openclaw",
    marks=tuple(Mark(name, rf"(?:(?P<root>.*)/)?{name}", ("AGENTS.md",)) for name in ("SOUL.md", "IDENTITY.md")),
    owns_project=True,
    loaded=("MEMORY.md",),
    members=(*_OPENCLAW_FILES, "DREAMS.md", "memory/*"),
    topics=(*_OPENCLAW_FILES, "memory/*"),
    records=("DREAMS.md", "memory/dreaming/*", "memory/imports/*"),
    status_pages=("HEARTBEAT.md",),
    local_only=("openclaw.json", "credentials/*", "sessions/*.json*", "*.sqlite", ".env"),
    file_limits=(
        FileLimit(("USER.md",), 4_000, "characters", "OpenClaw cuts off the rest"),
        FileLimit(_OPENCLAW_FILES, 20_000, "characters", "OpenClaw cuts off the rest"),
    ),
    shape=Shape(keys=(), section_of="MEMORY.md"),
)
CODEX = replace(
    _UNINDEXED,
    name="codex",
    marks=(
        Mark("memory_summary", r"(?:(?P<root>.*)/)?memory_summary\.md", ("rollout_summaries/*", "raw_memories.md")),
    ),
    edits_refused="Codex owns this folder and its git history, and takes any edit for the user's own word",
    lives_apart=True,
    loaded=("memory_summary.md",),
    topics=("MEMORY.md", "memory_summary.md"),
    records=("raw_memories.md", "rollout_summaries/*", "phase2_workspace_diff.md"),
    exempt=(*_UNINDEXED.exempt, *_off("duplicate-topic", "repeated-fact", "change-account")),
    file_limits=(FileLimit(("memory_summary.md",), 10_000, "bytes", "Codex cuts off the rest"),),
)
HERMES = replace(
    _UNINDEXED,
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

# The first to be declared here keeps a name that two have.
_DECLARED = [value for value in globals().values() if isinstance(value, Layout) and value.name]
BY_NAME = dict(sorted({layout.name: layout for layout in reversed(_DECLARED)}.items())) | {"letta": LETTA}
