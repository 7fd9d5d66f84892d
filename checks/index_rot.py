"""Finds where the index and the topics have drifted apart."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from memtend.checks.context import Context, NoteContext
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.notes.blocks import Block, Link
from memtend.notes.document import Document, is_markdown
from memtend.stores.entries import first_lost_line, means_a_note, orphans
from memtend.stores.instructions import imported_path, imports_of
from memtend.stores.links import ELSEWHERE, name_key, target_path
from memtend.stores.store import Store
from memtend.text.paths import join

_LOOKING_BACK = (
    r"(?i)\b(?:(?:\w+ed|split|taken|came)\s+(?:\w+\s+){0,2}(?:from|out of)|formerly|previously|was|replaces|replaced"
    r"|supersedes|absorbs|absorbed|former|old|deleted|removed)(?:\s+(?:in|the))?[\s:*_(]+$"
)
_RETRIES = "---\ndescription: Why uploads retry once\n---\n\nThe CDN rejects one request right after each deploy.\n"
_ENTRY = "- [Retries](retries.md) — why uploads retry once\n"

DEAD_INDEX_LINK = Rule(
    "dead-index-link",
    "index-rot",
    summary="An index entry whose file does not exist",
    why="An agent that follows the entry finds nothing, and may act on its one-line description alone.",
    action="Point the entry at the right file, or remove it. `memtend refresh` follows renames and drops dead entries.",
    acceptance="Every entry of the index leads to a file.",
    bad={"MEMORY.md": _ENTRY},
    good={"MEMORY.md": _ENTRY, "retries.md": _RETRIES},
    blocks=True,
)
ORPHAN = Rule(
    "orphan",
    "index-rot",
    summary="A topic to which no chain of links leads from the index",
    why="An agent loads only the index, so a topic with no way to it is never read.",
    action="Add a line for the topic to the index. `memtend refresh` does so in the shape of its neighbours.",
    acceptance="The topic can be reached from the index.",
    bad={"MEMORY.md": "# Memory\n", "retries.md": _RETRIES},
    good={"MEMORY.md": _ENTRY, "retries.md": _RETRIES},
    blocks=True,
)
DUPLICATE_INDEX_ENTRY = Rule(
    "duplicate-index-entry",
    "index-rot",
    summary="A second entry for one file in one index",
    why="It spends the loader's budget twice, and the two descriptions drift apart.",
    action="Keep one entry. `memtend refresh` removes a repeat that adds no words of its own.",
    acceptance="The index has one entry for the file.",
    bad={"MEMORY.md": _ENTRY * 2, "retries.md": _RETRIES},
    good={"MEMORY.md": _ENTRY, "retries.md": _RETRIES},
    blocks=True,
)
INDEX_OVER_BUDGET = Rule(
    "index-over-budget",
    "index-rot",
    summary="An index that runs past what its loader reads",
    why="The loader cuts the index off without a word, so the lines past the limit are never seen.",
    action="Move facts into topics and shorten descriptions, or run `memtend fix index --split --apply` to move whole "
    "sections into sub-indexes.",
    acceptance="The whole index is within the loader's limit.",
    bad={"MEMORY.md": "- One\n- Two\n- Three\n" * 3, ".memtend.toml": "[limits]\nindex_lines = 8\n"},
    good={"MEMORY.md": "- One\n- Two\n", ".memtend.toml": "[limits]\nindex_lines = 8\n"},
    blocks=True,
)
DEAD_LINK = Rule(
    "dead-link",
    "index-rot",
    summary="A cross-reference to nothing; blocks only a change that removes or renames the target",
    why="A reader who follows it finds nothing. But authors also link ahead to notes that they mean to write.",
    action="Point the link at the right file, write the missing topic, or remove the link.",
    acceptance="The link leads to a file, or is gone.",
    bad={"deploys.md": "Uploads fail once after a deploy; see [[retries]].\n"},
    good={"deploys.md": "Uploads fail once after a deploy; see [[retries]].\n", "retries.md": _RETRIES},
)
RULES = (DEAD_INDEX_LINK, ORPHAN, DUPLICATE_INDEX_ENTRY, INDEX_OVER_BUDGET, DEAD_LINK)


def check_store(store: Store, context: Context) -> Iterator[Finding]:
    for index in store.indexes:
        yield from _index_links(store, index, context)
    yield from _orphans(store, context)
    if store.index and context.in_focus(filter(None, (store.index, store.loaded_with))):
        yield from _budget(store, store.index)
    # A link in a note that the change left alone can die only if another file went or changed its name.
    notes = [*store.topics, *store.records]
    for note in notes if _may_break_links(store, context) else context.in_focus(notes):
        for link in note.links:
            if link.is_explicit and store.resolve(note, link) is None:
                yield _dead_link(store, note, link, context)
        if store.layout.is_instructions:
            yield from _dead_imports(store, note, context)
        if store.layout.link_prefix:
            yield from _dead_names(store, note, context)


def finish(findings: Sequence[Finding], store: Store, context: Context) -> Iterator[Finding]:
    """An import of a file that git ignores is not dead: each user keeps their own."""
    imports = {finding.key for finding in findings if finding.message.startswith("the import @")}
    ignored = context.own_code.ignored(imports)
    return (finding for finding in findings if finding.key not in ignored)


def summarise(note: Document, context: NoteContext) -> None:
    _ = note.links


def _dead_imports(store: Store, note: Document, context: Context) -> Iterator[Finding]:
    for found in filter(lambda found: found.is_meant, imports_of(note)):
        path = imported_path(note, found)
        if path in store.tree.paths:
            if found.stray and note.path.endswith("GEMINI.md"):
                message = (
                    f"@{excerpt(found.target)} loads nothing, since the `{found.stray}` after it is read as its name"
                )
                yield DEAD_LINK.finding(note.path, found.line, message, "Put a space after the name.", key=found.target)
        elif not path.startswith("../"):
            yield _gone(note, found.line, f"the import @{excerpt(found.target)}", path, context)


def _dead_names(store: Store, note: Document, context: Context) -> Iterator[Finding]:
    prefix = store.layout.link_prefix
    for match in re.finditer(rf"(?a)(?<![\w/-]){prefix}(?!global/)([\w/-]*\w)", note.text):
        if (path := join(store.root, f"{match[1]}.md")) not in store.tree.paths:
            yield _gone(note, note.source.line_at(match.start()), excerpt(match[0]), path, context)


def _gone(note: Document, line: int, written: str, path: str, context: Context) -> Finding:
    message, change = f"{written} leads to no file: there is no {path}", context.change
    is_broken = change is not None and path in change.removed
    if change and is_broken:
        what = f"renames {path} to {change.renamed[path]}" if path in change.renamed else f"removes {path}"
        message = f"{written} is dead: this change {what}"
    return DEAD_LINK.finding(
        note.path, line, message, "Point it at the right file, or remove it.", key=path, blocking=is_broken
    )


def _may_break_links(store: Store, context: Context) -> bool:
    if not (change := context.change):
        return False
    if change.removed:
        return True
    edited = ((change.earlier(note), note) for note in context.in_focus(store.topics))
    return any(old and old.outline.name != note.outline.name for old, note in edited)


def _index_links(store: Store, index: Document, context: Context) -> Iterator[Finding]:
    listed: dict[tuple[str, str, str | None], Link] = {}
    blocks = cache(lambda: {link: block for block in index.blocks for link in block.links})
    for link in index.links:
        path = store.resolve(index, link)
        if path is None:
            if _looks_back(index, link) and not link.is_explicit:
                continue
            if means_a_note(store, index, link):
                yield _dead_entry(store, index, link, context)
            elif link.is_explicit or (is_markdown(link.target) and _former_target(store, index, link, context)):
                yield _dead_link(store, index, link, context)
        elif link.leads and path in store.documents and (link.is_explicit or is_markdown(link.target)):
            first = listed.setdefault(key := (path, link.target.partition("#")[2], ""), link)
            if first is not link:
                listed.setdefault((*key[:2], _row_subject(blocks()[first])), first)
                first = listed.setdefault((*key[:2], _row_subject(blocks()[link])), link)
            if first.line != link.line and _is_listed(index, first) and _is_listed(index, link):
                yield DUPLICATE_INDEX_ENTRY.finding(
                    index.path,
                    link.line,
                    f"{excerpt(link.target)} already has an entry, on line {first.line}",
                    "Keep one of the two lines. `memtend refresh` removes a repeat that adds no words of its own.",
                    key=_name_before(path, context),
                    related=(path,),
                    blocking=blocks()[first].headings == blocks()[link].headings
                    or _says_the_same(blocks(), first, link),
                )


def _row_subject(block: Block) -> str | None:
    """A row that opens with other words is about those, as in a timetable, and only refers to the topic."""
    names = {name_key(link.target.rpartition("/")[2].removesuffix(".md")) for link in block.links}
    opens_with_words = block.cells and not any(
        block.cells[0].strip("`[]").endswith(link.target) for link in block.links
    )
    return block.cells[0] if opens_with_words and name_key(block.cells[0]) not in names else None


def _says_the_same(blocks: Mapping[Link, Block], one: Link, other: Link) -> bool:
    """Under two headings, and in other words, a topic is listed twice on purpose."""
    shorter, longer = sorted((blocks[link].text.casefold() for link in (one, other)), key=len)
    return shorter in longer


def _name_before(path: str, context: Context) -> str:
    """Renaming a file, and its entries with it, does not make their repetition new."""
    renamed = context.change.renamed if context.change else {}
    return next((old for old, new in renamed.items() if new == path), path).rpartition("/")[2]


def _is_listed(index: Document, link: Link) -> bool:
    """A sentence may open with a link to a listed topic: "[x](x.md) must be read first" is no second entry."""
    after = index.text[link.end : link.end + 8].lstrip("*_` ")
    return not after[:1].isalnum()


def _dead_entry(store: Store, index: Document, link: Link, context: Context) -> Finding:
    former = _former_target(store, index, link, context)
    if former and context.change and (new := context.change.renamed.get(former)):
        message = f"the entry for {excerpt(link.target)} is dead: the file is now {new}"
        hint = "Run `memtend refresh` to follow the rename, and stage the index."
    else:
        message = f"the entry for {excerpt(link.target)} leads to no file"
        hint = "Add the file to git if it exists. If it is gone, `memtend refresh` drops the entry."
    key, related = name_key(target_path(link)), (former,) if former else ()
    return DEAD_INDEX_LINK.finding(index.path, link.line, message, hint, key=key, related=related)


def _dead_link(store: Store, note: Document, link: Link, context: Context) -> Finding:
    written = f"[[{excerpt(link.target)}]]" if link.kind == "wiki" else excerpt(link.target)
    former = _former_target(store, note, link, context)
    if not former or not context.change:
        message, hint = f"{written} leads to no file", DEAD_LINK.action
        if link.kind == "wiki" and (meant := store.resolver.by_short_name(target_path(link))) and meant is not note:
            message += f"; did you mean [[{meant.stem}]]?"
    elif new := context.change.renamed.get(former):
        message, hint = (
            f"{written} is dead: this change renames its target to {new}",
            "Point the link at the new name. A rename by `memtend fix mv OLD NEW --apply` updates every link.",
        )
    elif former in context.change.removed:
        message, hint = (
            f"{written} is dead: this change removes {former}",
            "Remove the link, or point it elsewhere.",
        )
    else:
        message, hint = (
            f"{written} is dead: {former} no longer has that name",
            "Point the link at the new name.",
        )
    # A log tells what was so at the time, and need not be rewritten.
    blocks = bool(former) and store.roles[note.path] != "record" and not _looks_back(note, link)
    return DEAD_LINK.finding(note.path, link.line, message, hint, key=name_key(target_path(link)), blocking=blocks)


def _looks_back(note: Document, link: Link) -> bool:
    """ "Merged from x.md" says where text came from, and stays true when that file is gone."""
    return bool(re.search(_LOOKING_BACK, note.text[max(0, link.start - 60) : link.start]))


def _former_target(store: Store, note: Document, link: Link, context: Context) -> str | None:
    """The file of the store that this link led to before the change."""
    before = context.change.before(store) if context.change else None
    path = before.resolve(note, link) if before else None
    if not before or path in (None, ELSEWHERE):
        return None
    return path if path in before.documents or any(peer.path == path for peer in before.neighbours) else None


def _orphans(store: Store, context: Context) -> Iterator[Finding]:
    if store.index:
        message = f"no line of {store.index_path} leads here, so no agent will read it"
        hint = "Run `memtend refresh` to add a line to the index, and stage the index."
    else:
        message = f"the index {store.index_path} is missing, so no agent will read this topic"
        hint = "Restore the index, or run `memtend refresh` to write a new one."
        if context.change and store.index_path in context.change.removed:
            # With the file gone, the refresh may no longer know the folder for a store.
            hint = "Restore the index. To start it afresh, save it empty and run `memtend refresh`."
    for topic in orphans(store):
        if not topic.error:  # That is `unreadable`, and the refresh can write no line for it.
            yield ORPHAN.finding(topic.path, 1, message, hint, related=(store.index_path or "",))


def _budget(store: Store, index: Document) -> Iterator[Finding]:
    if lost := first_lost_line(store, index.source.as_counted):
        line, limit = lost
        words = excerpt(index.text[slice(*index.source.span(line))], 60)
        message = f"the loader stops at {limit}, so this line and all below it are never read: “{words}”"
        yield INDEX_OVER_BUDGET.finding(index.path, line, message, INDEX_OVER_BUDGET.action)
