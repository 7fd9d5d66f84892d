"""Finds where the index and the topics have drifted apart."""

import re
from collections.abc import Iterator, Sequence

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.notes.blocks import Block, Link
from memtend.notes.document import Document, is_markdown
from memtend.stores.entries import first_lost_line, means_a_note, orphans
from memtend.stores.instructions import imported_path, imports_of
from memtend.stores.links import ELSEWHERE, name_key, target_path
from memtend.stores.store import Store
from memtend.text.paths import join, name_of
from memtend.text.word_data import phrase_pattern

_FILE_TO_READ = (
    r"(?![/@])(?!.*(?:path/to|\.\.\.|XX|NN|YYYY|\[))\S*\w\.(?!png|jpe?g|gif|svg|webp|html|com$)[A-Za-z]{1,5}"
)
_FOLDERS_OF_A_SKILL = ("..", "references", "reference", "scripts", "assets")
_DATA = "memtend.checks", "data/index_rot.toml"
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
        yield from _check_index_links(store, index, context)
        yield from _check_repeated_entries(store, index, context)
    yield from _check_orphans(store, context)
    if store.index and context.in_focus(filter(None, (store.index, store.loaded_with))):
        yield from _check_index_size(store, store.index)
    # A link in a note that the change left alone can die only if another file went or changed its name.
    notes = [*store.topics, *store.on_demand, *store.records]
    for note in notes if _may_break_links(store, context) else context.in_focus(notes):
        is_on_demand = store.roles[note.path] == "on-demand"
        for link in note.links:
            is_dead = link.is_explicit and store.resolve(note, link) is None
            if is_dead and (not is_on_demand or _is_meant_to_be_followed(store, note, link)):
                yield _dead_link(store, note, link, context)
        if store.layout.is_instructions and not is_on_demand:
            yield from _check_imports(store, note, context)
        if store.layout.link_prefix:
            yield from _check_prefixed_names(store, note, context)


def finish(findings: Sequence[Finding], store: Store, context: Context) -> Iterator[Finding]:
    """Drops the findings about imports of files that git ignores, since each user keeps their own copy of those."""
    imports = {finding.key for finding in findings if finding.message.startswith("the import @")}
    ignored = context.own_code.ignored(imports)
    return (finding for finding in findings if finding.key not in ignored)


def summarise(note: Document, store: Store, context: Context) -> None:
    """Works out what `check_store` needs of a note, so that it is cached."""
    _ = note.links


def _is_meant_to_be_followed(store: Store, note: Document, link: Link) -> bool:
    """Tells a link of a skill from its examples, such as `[title](url)`, `[[Page]]` or `![](img/shot.png)`."""
    target = target_path(link)
    if link.kind != "markdown" or not re.fullmatch(_FILE_TO_READ, target):
        return False
    if phrase_pattern(*_DATA, "example").search(note.text[note.text.rfind("\n", 0, link.start) + 1 : link.start]):
        return False
    first = target.removeprefix("./").partition("/")[0]
    return first in (name_of(target), *_FOLDERS_OF_A_SKILL) or bool(store.resolve(note, link._replace(target=first)))


def _check_imports(store: Store, note: Document, context: Context) -> Iterator[Finding]:
    for found in filter(lambda found: found.looks_like_a_path, imports_of(note)):
        path, written = imported_path(note, found), f"@{excerpt(found.target)}"
        if path not in store.tree.paths:
            # Markdown takes the marks in `@shop/__init__.py` for emphasis, and what is left was never written.
            if not path.startswith("../") and found.target.partition(" ")[0] in note.source.lines(found.line):
                yield _dead_path(note, found.line, f"the import {written}", path, context)
        elif (mark := found.trailing_punctuation) and note.path.endswith("GEMINI.md"):
            message = f"{written} loads nothing, since the `{mark}` after it is read as its name"
            yield DEAD_LINK.finding(note.path, found.line, message, "Put a space after the name.", key=found.target)


def _check_prefixed_names(store: Store, note: Document, context: Context) -> Iterator[Finding]:
    """Reports names such as `mem:retries` that lead to no topic, in layouts that link by a prefix."""
    prefix = store.layout.link_prefix
    for match in re.finditer(rf"(?a)(?<![\w/-]){prefix}(?!global/)([\w/-]*\w)", note.text):
        if (path := join(store.root, f"{match[1]}.md")) not in store.tree.paths:
            yield _dead_path(note, note.source.line_at(match.start()), excerpt(match[0]), path, context)


def _dead_path(note: Document, line: int, written: str, path: str, context: Context) -> Finding:
    """Makes the finding for an import or a prefixed name, either of which can mean only one path."""
    message, change = f"{written} leads to no file: there is no {path}", context.change
    is_broken = change is not None and path in change.removed
    if change and is_broken:
        what = f"renames {path} to {change.renamed[path]}" if path in change.renamed else f"removes {path}"
        message = f"{written} is dead: this change {what}"
    hint = "Point it at the right file, or remove it."
    return DEAD_LINK.finding(note.path, line, message, hint, key=path, blocking=is_broken)


def _may_break_links(store: Store, context: Context) -> bool:
    """Tells whether the change removes a file, or alters a topic's `name`, to which a wikilink may refer."""
    if not (change := context.change):
        return False
    if change.removed:
        return True
    edited = ((change.earlier(note), note) for note in context.in_focus(store.topics))
    return any(old and old.outline.name != note.outline.name for old, note in edited)


def _check_index_links(store: Store, index: Document, context: Context) -> Iterator[Finding]:
    for link in index.links:
        if store.resolve(index, link) is not None or (_is_about_the_past(index, link) and not link.is_explicit):
            continue
        if means_a_note(store, index, link):
            yield _dead_entry(store, index, link, context)
        elif link.is_explicit or (is_markdown(link.target) and _former_target(store, index, link, context)):
            yield _dead_link(store, index, link, context)


def _check_repeated_entries(store: Store, index: Document, context: Context) -> Iterator[Finding]:
    by_target: dict[tuple[str, str], list[Link]] = {}
    for link in index.links:
        is_entry = link.leads and (link.is_explicit or is_markdown(link.target))
        if is_entry and (path := store.resolve(index, link)) and path in store.documents:
            by_target.setdefault((path, link.target.partition("#")[2]), []).append(link)
    repeated = [(path, links) for (path, _), links in by_target.items() if len(links) > 1]
    blocks = {link: block for block in index.blocks for link in block.links} if repeated else {}
    for path, links in repeated:
        by_subject: dict[str | None, Link] = {}
        for link in links:
            first = by_subject.setdefault(_row_subject(blocks[link]), link)
            if first.line != link.line and _is_entry(index, first) and _is_entry(index, link):
                message = f"{excerpt(link.target)} already has an entry, on line {first.line}"
                hint = "Keep one of the two lines. `memtend refresh` removes a repeat that adds no words of its own."
                key, blocking = _name_before_change(path, context), _is_needless_repeat(blocks[first], blocks[link])
                yield DUPLICATE_INDEX_ENTRY.finding(
                    index.path, link.line, message, hint, key=key, related=(path,), blocking=blocking
                )


def _row_subject(block: Block) -> str | None:
    """Returns the first cell of a table row that is about something else and only refers to a topic, or None."""
    if not block.cells or any(block.cells[0].strip("`[]").endswith(link.target) for link in block.links):
        return None
    names = {name_key(name_of(link.target).removesuffix(".md")) for link in block.links}
    return None if name_key(block.cells[0]) in names else block.cells[0]


def _is_needless_repeat(one: Block, other: Block) -> bool:
    """Returns False if the entries have different headings and different words, which is done on purpose."""
    shorter, longer = sorted((one.text.casefold(), other.text.casefold()), key=len)
    return one.headings == other.headings or shorter in longer


def _name_before_change(path: str, context: Context) -> str:
    """Returns the file's name before any rename, so that renaming it does not make an old finding look new."""
    renamed = context.change.renamed if context.change else {}
    return name_of(next((old for old, new in renamed.items() if new == path), path))


def _is_entry(index: Document, link: Link) -> bool:
    """Tells an entry from a sentence that only opens with a link, such as "[x](x.md) must be read first"."""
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
    """Makes the finding for a link that leads nowhere. It blocks if the change being checked broke the link."""
    written = f"[[{excerpt(link.target)}]]" if link.kind == "wiki" else excerpt(link.target)
    former = _former_target(store, note, link, context)
    if not former or not context.change:
        message, hint = f"{written} leads to no file", DEAD_LINK.action
        if link.kind == "wiki" and (meant := store.resolver.by_short_name(target_path(link))) and meant is not note:
            message += f"; did you mean [[{meant.stem}]]?"
    elif new := context.change.renamed.get(former):
        message = f"{written} is dead: this change renames its target to {new}"
        hint = "Point the link at the new name. A rename by `memtend fix mv OLD NEW --apply` updates every link."
    elif former in context.change.removed:
        message, hint = f"{written} is dead: this change removes {former}", "Remove the link, or point it elsewhere."
    else:
        message, hint = f"{written} is dead: {former} no longer has that name", "Point the link at the new name."
    # A log says what was true at the time, and need not be rewritten.
    blocks = bool(former) and store.roles[note.path] != "record" and not _is_about_the_past(note, link)
    return DEAD_LINK.finding(note.path, link.line, message, hint, key=name_key(target_path(link)), blocking=blocks)


def _is_about_the_past(note: Document, link: Link) -> bool:
    """Tells whether the link follows words such as "merged from", which stay true when its file is gone."""
    return bool(phrase_pattern(*_DATA, "past").search(note.text[max(0, link.start - 60) : link.start]))


def _former_target(store: Store, note: Document, link: Link, context: Context) -> str | None:
    """Returns the file of the store that this link led to before the change, if there was one."""
    before = context.change.before(store) if context.change else None
    path = before.resolve(note, link) if before else None
    if not before or path in (None, ELSEWHERE):
        return None
    return path if path in before.documents or any(peer.path == path for peer in before.neighbours) else None


def _check_orphans(store: Store, context: Context) -> Iterator[Finding]:
    if store.index:
        message = f"no line of {store.index_path} leads here, so no agent will read it"
        hint = "Run `memtend refresh` to add a line to the index, and stage the index."
    else:
        message = f"the index {store.index_path} is missing, so no agent will read this topic"
        hint = "Restore the index, or run `memtend refresh` to write a new one."
        if context.change and store.index_path in context.change.removed:
            # With the index gone, the refresh may no longer recognise the folder as a store.
            hint = "Restore the index. To start it afresh, save it empty and run `memtend refresh`."
    for topic in orphans(store):
        if not topic.error:  # Such a file is reported as `unreadable`, and the refresh cannot list it.
            yield ORPHAN.finding(topic.path, 1, message, hint, related=(store.index_path or "",))


def _check_index_size(store: Store, index: Document) -> Iterator[Finding]:
    if lost := first_lost_line(store, index.source.as_counted):
        line, limit = lost
        words = excerpt(index.text[slice(*index.source.span(line))], 60)
        message = f"the loader stops at {limit}, so this line and all below it are never read: “{words}”"
        yield INDEX_OVER_BUDGET.finding(index.path, line, message, INDEX_OVER_BUDGET.action)
