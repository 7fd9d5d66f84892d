"""Finds files and bytes that have no place in a store."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtend.checks.context import Context, NoteContext
from memtend.checks.hygiene import directives, hidden_text, ids, lost_text, session_files
from memtend.checks.hygiene.directives import PLANTED_DIRECTIVE
from memtend.checks.hygiene.hidden_text import HIDDEN_TEXT
from memtend.checks.hygiene.ids import UNKNOWN_ID
from memtend.checks.hygiene.lost_text import LOST_TEXT
from memtend.checks.hygiene.repeated_rules import repeated_rules
from memtend.checks.hygiene.session_files import INVALID_SNAPSHOT
from memtend.checks.rule import UNREADABLE, Finding, Rule, excerpt
from memtend.notes.blocks import Block
from memtend.notes.document import Document, is_markdown
from memtend.stores.layouts import FileLimit, Layout
from memtend.stores.store import Store
from memtend.text.globs import matches
from memtend.text.paths import join, within

_FACT = "- The CDN rejects one request right after each deploy.\n"
_SHORTEST_FACT = 25
_MARKER = re.compile(r"^(?:<{7}|>{7})(?: .*)?$", re.MULTILINE)

CONFLICT_MARKER = Rule(
    "conflict-marker",
    "hygiene",
    summary="What an unfinished merge left behind",
    why="An agent reads both sides of the conflict as true.",
    action="Choose what to keep, and remove the `<<<<<<<`, `=======` and `>>>>>>>` lines.",
    acceptance="The file holds one version and no conflict markers.",
    bad={"retries.md": "<" * 7 + " HEAD\nRetry once.\n" + "=" * 7 + "\nRetry twice.\n" + ">" * 7 + " main\n"},
    good={"retries.md": "Retry twice.\n"},
    blocks=True,
    severity="error",
)
LOCAL_ONLY_FILE = Rule(
    "local-only-file",
    "hygiene",
    summary="A personal or machine-scope file that git tracks",
    why="It is true of one person or one computer, and every clone will take it as its own.",
    action="Untrack the file with `git rm --cached`, and add it to .gitignore.",
    acceptance="Git ignores the file.",
    bad={".claude/agent-memory-local/reviewer/MEMORY.md": "- The checkout is in ~/src/shop.\n"},
    good={".claude/agent-memory/reviewer/MEMORY.md": "- Review the migrations first.\n"},
    blocks=True,
    severity="error",
)
EMPTY_TOPIC = Rule(
    "empty-topic",
    "hygiene",
    summary="A topic with nothing in it but frontmatter and headings",
    why="The index promises knowledge that the file does not hold.",
    action="Write the fact, or remove the topic and its index line with `memtend fix clean --apply`.",
    acceptance="The topic holds at least one fact, or is gone.",
    bad={"retries.md": "# Retries\n"},
    good={"retries.md": f"# Retries\n\n{_FACT}"},
)
OVERSIZE = Rule(
    "oversize",
    "hygiene",
    summary="A topic larger than its layout, or the config, allows",
    why="The loader cuts it short or refuses it.",
    action="Split the topic by subject, or retire it with `memtend fix archive TOPIC --apply`.",
    acceptance="The topic is within the limit.",
    bad={"retries.md": _FACT, ".memtend.toml": "[limits]\ntopic_bytes = 20\n"},
    good={"retries.md": "- Retry once.\n", ".memtend.toml": "[limits]\ntopic_bytes = 20\n"},
)
REPEATED_FACT = Rule(
    "repeated-fact",
    "hygiene",
    summary="A fact that stands twice, word for word, under one heading or in two instruction files that load together",
    why="One copy gets corrected and the other stays wrong.",
    action="Remove the second copy. `memtend fix clean --apply` does so.",
    acceptance="The fact stands once.",
    bad={"retries.md": _FACT * 2},
    good={"retries.md": _FACT},
)
RULES = (
    CONFLICT_MARKER,
    UNREADABLE,
    LOCAL_ONLY_FILE,
    HIDDEN_TEXT,
    INVALID_SNAPSHOT,
    LOST_TEXT,
    PLANTED_DIRECTIVE,
    EMPTY_TOPIC,
    OVERSIZE,
    REPEATED_FACT,
    UNKNOWN_ID,
)


def check_note(note: Document, context: NoteContext) -> Iterator[Finding]:
    yield from _conflict_markers(note)
    yield from hidden_text.findings_in(note)
    if context.role != "other" or (context.layout.is_instructions and is_markdown(note.path)):
        yield from directives.findings_in(note)
    if context.role != "other":
        yield from lost_text.findings_in(note, context)
    if context.role == "topic" and not note.error:
        yield from _size(note, context.layout)
    if context.is_present_truth:
        yield from _repeated_facts(note, context)


def check_store(store: Store, context: Context) -> Iterator[Finding]:
    yield from _local_only(store, context)
    yield from session_files.findings_in(store)
    yield from ids.findings_in(store, context)
    if context.change and len(context.change.parents) == 1:
        yield from lost_text.wiped(store, context, context.change)
    for topic in context.in_focus(store.topics) if store.layout.file_limits else ():
        limits = (each for each in store.layout.file_limits if matches(within(topic.path, store.root), each.files))
        if (limit := next(limits, None)) and not topic.error:
            yield from _past_limit(store, topic, limit)
    if store.layout.is_instructions:
        yield from repeated_rules(store, context, REPEATED_FACT)


def _local_only(store: Store, context: Context) -> Iterator[Finding]:
    import shlex

    for path in store.local_only:
        if (context.focus is None or path in context.focus) and context.settings.wants(path):
            hint = f"Run `git rm --cached -- {shlex.quote(path)}`, and add it to .gitignore."
            yield LOCAL_ONLY_FILE.finding(path, 1, "belongs to one person or machine, but git tracks it", hint)


def _conflict_markers(document: Document) -> Iterator[Finding]:
    text = document.text
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return
    code = {line for block in document.blocks if block.kind == "code" for line in range(block.line, block.end_line + 1)}
    line, counted, is_open = 1, 0, False
    for marker in _MARKER.finditer(text):
        line += text.count("\n", counted, marker.start())
        counted = marker.start()
        # In a code block it is an example, unless it names a commit as git's own markers do.
        if not is_open and (line not in code or re.search(r"\b[0-9a-f]{40}\b", marker[0])):
            message = "a conflict marker was left in the file"
            yield CONFLICT_MARKER.finding(document.path, line, message, CONFLICT_MARKER.action, key=marker[0])
        is_open = marker[0][0] == "<"


def _size(topic: Document, layout: Layout) -> Iterator[Finding]:
    is_empty = all(block.kind == "heading" or block.text.startswith(layout.boilerplate) for block in topic.blocks)
    if is_empty and not topic.header.problems and layout.has_index:
        yield EMPTY_TOPIC.finding(topic.path, 1, "holds no facts", EMPTY_TOPIC.action)
    text = topic.source.text
    if layout.topic_characters and len(text) > layout.topic_characters:
        message = (
            f"has {len(text):,} characters, and only {layout.topic_characters:,} are loaded: the cut falls in this line"
        )
        yield OVERSIZE.finding(topic.path, topic.source.line_at(layout.topic_characters), message, OVERSIZE.action)
    elif layout.topic_bytes and (size := len(text.encode())) > layout.topic_bytes:
        message = f"has {size:,} bytes, more than the limit of {layout.topic_bytes:,}"
        yield OVERSIZE.finding(topic.path, 1, message, OVERSIZE.action)


def _past_limit(store: Store, topic: Document, limit: FileLimit) -> Iterator[Finding]:
    def size(text: str) -> int:
        return len(text.encode()) if limit.unit == "bytes" else len(text.strip())

    # Of the two in one folder, only the override is loaded.
    parts = topic.path.split("/")[:-1] if limit.is_chained else []
    folders = ["/".join(parts[:depth]) for depth in range(len(parts))]
    names = ([join(folder, name) for name in ("AGENTS.override.md", "AGENTS.md")] for folder in folders)
    above = filter(None, (next(filter(None, map(store.documents.get, pair)), None) for pair in names))
    own, before = size(topic.source.text), sum(size(note.source.text) for note in above)
    if own + before > limit.size >= before:
        shared = f", and those above it {before:,}" if before else ""
        message = f"has {own:,} {limit.unit}{shared}; past {limit.size:,}, at this line, {limit.effect}"
        text, room = topic.source.text, limit.size - before
        cut = len(text.encode()[:room].decode(errors="ignore")) if limit.unit == "bytes" else room
        hint = "Shorten it: move what only some tasks need into files that are read on demand."
        yield OVERSIZE.finding(topic.path, topic.source.line_at(cut), message, hint)


def _is_a_label(note: Document, block: Block) -> bool:
    """A paragraph that does the work of a heading: it opens in bold, or is no sentence."""
    if block.kind != "paragraph" or block.depth:
        return False
    return not block.text.endswith(tuple(".!?。")) or note.source.lines(block.line, block.line).startswith("**")


def _repeated_facts(note: Document, context: NoteContext) -> Iterator[Finding]:
    """Under another heading, label or parent item the same words are about another thing."""
    seen: dict[tuple[object, ...], int] = {}
    is_index = context.role == "index"
    facts = context.layout.facts(note)
    if len({block.text.replace("\n", "").replace(" ", "") for block in facts}) == len(facts):
        return
    label = 0
    for block in facts:
        words = " ".join(block.text.split())
        place = (block.headings, label, block.lead_in, block.columns, block.checked)
        if _is_a_label(note, block):
            label = block.line
        if len(words) < _SHORTEST_FACT or words.endswith(":") or (is_index and block.links):
            continue
        first = seen.setdefault((words, *place, *(link.target for link in block.links)), block.line)
        if first != block.line:
            message = f"repeats line {first} word for word: “{excerpt(words, 60)}”"
            yield REPEATED_FACT.finding(note.path, block.line, message, REPEATED_FACT.action, key=words)
