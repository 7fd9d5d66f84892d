"""Tells from its path what part a file plays in a store."""

import re
from functools import cache
from typing import Literal

from memtend.notes.document import is_markdown
from memtend.stores.layouts import Layout
from memtend.text.globs import matches
from memtend.text.paths import is_within, within

Role = Literal["index", "topic", "on-demand", "record", "other"]
"""The repo's own skills, commands, subagents and prompt files are loaded on demand. A record is a log, archive or
checkpoint. Other files are screened, but not read as memory."""

INDEX_NAMES = ("MEMORY.md", "MEMORY.MD", "Memory.md")
_SUB_INDEX = re.compile(r"MEMORY(?:[-_.].+)?\.(?i:md)|Memory\.md|(?i:_?index\.md)")
_NOT_MEMORY = re.compile(
    r"(?:readme|licen[cs]e|copying|notice|contributing|code_of_conduct|changelog)(?:\.[a-z-]{2,5})?\.md"
    r"|(?-i:(?:CLAUDE|AGENTS?|GEMINI|CODEX|QWEN|WARP|SKILL|SECURITY|SOUL|IDENTITY|TOOLS|HEARTBEAT)(?:\.local)?)\.md"
    r"|copilot-instructions\.md|_?template\.md|.*\.template\.md",
    re.IGNORECASE,
)
_NOT_MEMORY_FOLDER = re.compile(r"(?:^|/)(?:_?templates?|skills|licenses|\.(?!memor)[^/]+)(?:/|$)", re.IGNORECASE)
_DATED = r"(?<!\d)20\d\d(?:[-_.]?[01]\d[-_.]?[0-3]\d|[-_][01]\d(?!\d)|[-_]W\d\d)"
_RECORD_FOLDER = re.compile(
    r"(?:^|/)_?(?:sessions?|archived?|archives|logs?|journals?|daily|diary|history|checkpoints?|retros?"
    rf"|retrospectives?|post-?mortems?|hand-?offs?|handoff-inbox|findings|swarms?|episodes)(?:/|$)|{_DATED}",
    re.IGNORECASE,
)
# "session" or "log" alone is as often the subject ("session-cookies", "audit-log") as the kind of file.
_RECORD_NAME = re.compile(
    rf"{_DATED}|(?:^|[-_ ])(?:retro|retrospective|post-?mortem|worklog|devlog|changelog)s?(?:[-_ .]|$)"
    r"|(?:^|[-_ ])(?:session|checkpoint|hand-?off)s?[-_ ]?(?:\d|(?:log|notes|summary|history)\b)"
    r"|(?:^|[-_ ])(?:work|daily|progress|change|activity|run)[-_ ]log\.|(?:^|[-_ ])swarm[-_ ]findings"
    r"|^(?:memory[-_.])?(?:log|journal|history|archive|sessions|checkpoints?|hand-?off)\.|[-_.]archived?\.",
    re.IGNORECASE,
)
_RECORD_WORDS = re.compile("20|retro|mortem|log|session|checkpoint|hand|swarm|journal|history|archive")
"""Every name that `_RECORD_NAME` matches also matches this, which is ten times quicker to test."""
# A preference about changelogs or retrospectives is not one itself.
_PREFERENCE_NAME = re.compile(r"(?:feedback|user|reference)[-_](?!.*archive)\D+", re.IGNORECASE)


def role_of(path: str, layout: Layout) -> Role:
    """Returns the role of the file at `path`, which is relative to the store's root."""
    folder, _, name = path.rpartition("/")
    if path in layout.indexes:
        return "index"
    if layout.is_instructions or (path in layout.topics and layout.has_fixed_files):
        return "topic" if is_markdown(path) else "other"
    if not is_markdown(name) or is_never_memory(name) or matches(path, layout.not_topics):
        return "other"
    if matches(path, layout.records):
        return "record"
    if layout.topic_folder and is_within(folder, layout.topic_folder):
        folder = within(folder, layout.topic_folder)  # A folder that the layout names is memory, whatever its name.
    if role := _role_of_folder(folder):
        return role
    if _RECORD_WORDS.search(name.lower()) and _RECORD_NAME.search(name) and not _PREFERENCE_NAME.fullmatch(name):
        return "record"
    if layout.has_index and not layout.indexes and _SUB_INDEX.fullmatch(name):
        return "index"
    return "topic" if matches(path, layout.topics) else "other"


def is_never_memory(name: str) -> bool:
    """Tells whether this is the name of a README, a licence, a template or an agent instruction file."""
    return bool(_NOT_MEMORY.fullmatch(name))


@cache
def _role_of_folder(folder: str) -> Role | None:
    if _NOT_MEMORY_FOLDER.search(folder):
        return "other"
    return "record" if _RECORD_FOLDER.search(folder) else None
