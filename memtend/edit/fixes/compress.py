"""The fix `compress` moves facts out of an instruction file that is always loaded, into topics."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import takewhile
from typing import Annotated, NamedTuple

from memtend.checks.rule import excerpt
from memtend.edit.facts import Provenance
from memtend.edit.fixes import Argument
from memtend.edit.fixes.frontmatter import expiry_follows_review
from memtend.edit.meaning import positions, without_lines
from memtend.edit.new_topic import NewTopic, new_topic_files
from memtend.edit.plan import Note, Plan
from memtend.edit.targets import open_target, project_target, refuse_unseen
from memtend.edit.topics import existing_topic, new_topic_path
from memtend.errors import MemtendError
from memtend.gate.modes import check_edits
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import follow
from memtend.index.entry_edits import store_at
from memtend.notes.blocks import Block
from memtend.notes.document import MASK, Document, is_markdown
from memtend.notes.source import Edit, decode
from memtend.stores.instructions import globs_of, scope_of
from memtend.stores.store import Store
from memtend.text.markers import is_bulleted
from memtend.text.paths import join, name_of, stem_of
from memtend.text.sentences import one_line

# "Never push to main" must be known before the agent has any reason to look it up.
_ORDER = re.compile(
    r"(?i:\b(?:never|always|must|do not|don['’]t|forbidden|prohibited|mandatory)\b)|\b(?:IMPORTANT|CRITICAL|NOT?)\b"
)
_ORDERS_HEADING = re.compile(
    r"(?i)\b(?:rules?|important|critical|constraints|safety|guardrails|boundaries|don['’]ts"
    r"|invariants?|polic(?:y|ies)|non[- ](?:goals?|negotiables?))\b"
)
# "No force pushes" is an order too, though it has no verb.
_BAN = re.compile(r"(?i)[\W_]*(?:no|avoid)\s")
_IMPORT = re.compile(r"(?<!\S)@[\w~./-]*[./]\w")
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|/")
_DESCRIPTION_LENGTH = 110
_OPENING_WORDS = 6
_NAME_WORDS = 8
_WORD = re.compile(r"[^\W_]+")


class Item(NamedTuple):
    """Holds an outermost list item, with all that is nested in it."""

    first: int
    last: int
    headings: tuple[str, ...]
    words: str
    why_it_stays: str | None


def items_of(document: Document) -> Iterator[Item]:
    groups: list[list[Block]] = []
    placed = positions(document)
    for block in document.blocks:
        if block.depth == 1 and block.kind == "item":
            groups.append([block])
        elif groups and block.line <= placed[groups[-1][0]].lines[1]:
            groups[-1].append(block)
    for blocks in groups:
        first, last = placed[blocks[0]].lines
        why = _why_a_secret_stays(document, first, last) or _why_it_stays(document, blocks)
        yield Item(first, last, blocks[0].headings, blocks[0].text, why)


def _why_a_secret_stays(document: Document, first: int, last: int) -> str | None:
    start, end = document.source.span(first, last)
    patterns = [secret.pattern for secret in document.secrets if secret.start < end and start < secret.end]
    return f"it holds a credential ({patterns[0]})" if patterns else None


def _why_it_stays(document: Document, blocks: Sequence[Block]) -> str | None:
    item, text = blocks[0], " ".join(block.text for block in blocks)
    links = (link for block in blocks for link in block.links if link.kind == "markdown")
    is_tied = any(not _ADDRESS.match(link.target) or document.text[link.end - 1] == "]" for link in links)
    reasons = {
        "it is a numbered step or a quotation": not is_bulleted(document.source.lines(item.line)),
        "it is a task": any(block.checked is not None for block in blocks),
        "it has no heading to name a topic after": not item.headings or MASK in "".join(item.headings),
        "it is an order, which must always be loaded": _ORDER.search(" ".join([*item.headings, text]))
        or _BAN.match(text)
        or any(map(_ORDERS_HEADING.search, item.headings)),
        "it completes the sentence above its list": any(b.kind != "heading" for b in positions(document)[item].above),
        "its file holds only for some paths, or until a date": globs_of(document) or document.expiry,
        "it imports a file": _IMPORT.search(text),
        "its link works only from this file": is_tied,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


@dataclass
class _Placing:
    """Says where the items would go."""

    files: dict[str, bytes] = field(default_factory=dict)
    homes: dict[Item, tuple[str, int]] = field(default_factory=dict)
    """This gives each item's topic, and its first line there."""
    refused: dict[Item, str] = field(default_factory=dict)


def plan_compress(
    snapshot: Snapshot,
    today: date,
    file: Annotated[str, Argument("such as CLAUDE.md or AGENTS.md", "FILE")],
    *,
    store: Annotated[str | None, Argument("which store, if the repo has several", "FOLDER")] = None,
) -> Plan:
    """Move standing facts out of an always-loaded instruction file into topics, by heading.

    Only list items move, verbatim, and they leave the file only once they were read back from the store.
    """
    source = _instruction_file(snapshot, snapshot.workspace.relative(file))
    before, home, started = open_target(project_target(snapshot, store), snapshot)
    items = list(items_of(source))
    staying = {item: item.why_it_stays for item in items if item.why_it_stays}
    while True:  # Each round leaves at least one more item where it is.
        placing = _place_items(before, home.root, source, [item for item in items if item not in staying], today)
        if not (refused := placing.refused or _blocked(before, placing, today)):
            break
        staying |= refused
    left = [Note(source.path, item.first, staying[item]) for item in items if item in staying]
    left[:0] = _credentials_outside_items(source, items)
    left.sort(key=lambda note: "credential" not in note.text)  # A folded list must still show these.
    if not placing.homes:
        return Plan(left=left)
    rest = without_lines(source, [(item.first, item.last) for item in placing.homes])
    steps = [
        Note(source.path, item.first, f"move “{excerpt(item.words, 50)}” to {topic}")
        for item, (topic, _) in placing.homes.items()
    ]
    files = {**started, **placing.files, source.path: rest}
    summary = _line_count_summary(source, rest, list(placing.homes), list(staying))
    if index := home.index_path:
        growth = len(files.get(index, b"")) - len(home.index.source.edited(()) if home.index else b"")
        summary += f" {index} grows by {max(0, growth):,} bytes."
        summary += " See that your agent loads it: this file does not name it." * (index not in source.text)
    return Plan(files, steps, left, summary)


def _instruction_file(snapshot: Snapshot, path: str) -> Document:
    if ".local." in name_of(path) or path not in snapshot.tree.paths:
        raise MemtendError(f"{path}: there is no such file, or it is one that stays out of git and so out of the store")
    path = follow(snapshot.tree, path) or path  # CLAUDE.md is often a symlink to AGENTS.md.
    store, document = snapshot.store_of(path), snapshot.loader.document(snapshot.tree, path)
    if not is_markdown(path) or (store and store.roles[path] != "other" and not store.layout.is_advisory):
        raise MemtendError(f"{path}: it is not a Markdown instruction file, such as CLAUDE.md or AGENTS.md")
    if document.error or document.is_in_conflict:
        raise MemtendError(f"{path}: {document.error or 'it is in the middle of a conflict'}")
    return document


def _place_items(before: Snapshot, root: str, source: Document, items: Sequence[Item], today: date) -> _Placing:
    sections: dict[tuple[str, ...], list[Item]] = {}
    for item in items:
        sections.setdefault(item.headings, []).append(item)
    own_title = all(block.headings for block in source.blocks[1:]) and not source.text.lstrip().startswith("##")
    store, placing = store_at(before, root), _Placing()
    new: dict[str, NewTopic] = {}
    additions: dict[str, str] = {}
    paths: dict[tuple[str, ...], str] = {}
    for headings, section in sections.items():
        # "Database" under "Staging", or in the file of one folder, is a subject of its own.
        subject = [scope_of(source.path), *(headings[own_title:] or headings)]
        title, body = one_line(" ".join(subject)), "".join(_texts(source, section))
        try:
            path = paths[headings] = _topic_for_section(before, store, title)
        except MemtendError as error:
            placing.refused |= dict.fromkeys(section, str(error))
            continue
        if path in new:
            new[path] = replace(new[path], body=f"{new[path].body}\n## {title}\n\n{body}")
        elif path in store.documents:
            additions[path] = f"{additions.get(path, '')}\n## {title}\n\n{body}"
        else:
            description = _description(section) if store.layout.described else ""
            body = f"## {title}\n\n" * (len(_WORD.findall(title)) > _NAME_WORDS) + body
            new[path] = NewTopic(stem_of(path), title, description, body, Provenance(today))
    for path, text in additions.items():
        topic = store.documents[path]
        end = len(topic.text)
        placing.files[path] = topic.source.edited([Edit(end, end, "\n" * (not topic.text.endswith("\n")) + text)])
    try:
        placing.files |= new_topic_files(before, store, new) if new else {}
    except MemtendError as error:
        placing.refused |= {item: str(error) for key, path in paths.items() if path in new for item in sections[key]}
    after = before.edited(placing.files)
    for headings, path in paths.items() if not placing.refused else ():
        if lines := _read_back(after, path, _texts(source, sections[headings])):
            placing.homes |= {item: (path, line) for item, line in zip(sections[headings], lines, strict=True)}
        else:
            placing.refused |= dict.fromkeys(sections[headings], f"it would not read back from {path}")
    return placing


def _texts(source: Document, items: Sequence[Item]) -> list[str]:
    return [source.source.lines(item.first, item.last).removesuffix("\n") + "\n" for item in items]


def _topic_for_section(before: Snapshot, store: Store, title: str) -> str:
    name, only_file = "-".join(_WORD.findall(title.lower())[:_NAME_WORDS]), store.layout.shape.section_of
    if topic := store.documents.get(join(store.root, only_file)) if only_file else existing_topic(store, name or "-"):
        if topic.error or (topic.expiry and not expiry_follows_review(store, topic)):
            raise MemtendError(f"{topic.path}: {topic.error or f'it holds only until {topic.expiry}'}")
        return topic.path
    path = new_topic_path(store, name)
    refuse_unseen(before, path)
    return path


def _description(items: Sequence[Item]) -> str:
    """Describes a topic by how each of its items opens, so that no word is made up."""
    openings = (re.split(r"[:.] |\s[—–-]\s| \(", item.words)[0].replace("`", "").split() for item in items)
    # Cut off from its sentence, a date or a count would read as a claim of its own.
    openings = (list(takewhile(lambda word: not word[0].isdigit(), words)) for words in openings)
    listed = "; ".join(" ".join(words[:_OPENING_WORDS]).rstrip(".:,") for words in openings if words)
    return excerpt(listed or items[0].words, _DESCRIPTION_LENGTH)


def _read_back(after: Snapshot, path: str, texts: Sequence[str]) -> list[int]:
    """Returns the line at which the topic has each item verbatim, or nothing if it does not have them all."""
    topic = after.document(path)
    start = topic.source.text.rfind("".join(texts)) if topic else -1
    if topic and start >= 0:
        lines = [topic.source.line_at(start)]
        for text in texts[:-1]:
            lines.append(lines[-1] + text.count("\n"))
        if set(lines) <= {block.line for block in topic.blocks if block.kind == "item"}:
            return lines
    return []


def _blocked(before: Snapshot, placing: _Placing, today: date) -> Mapping[Item, str]:
    """Returns the items that the gate would block. A full index costs one of the last topics for each extra line."""
    by_topic: dict[str, list[Item]] = {}
    for item, (path, _) in placing.homes.items():
        by_topic.setdefault(path, []).append(item)
    precise: dict[Item, str] = {}
    broad: dict[Item, str] = {}
    for finding in check_edits(before, placing.files, today).blocking if placing.files else ():
        reason = f"the gate would block it as {finding.rule.id}: {finding.message}"
        near = by_topic.get(finding.path, [])
        hit = [item for item in near if 0 <= finding.line - placing.homes[item][1] <= item.last - item.first]
        too_many = max(1, placing.files.get(finding.path, b"").count(b"\n") + 1 - finding.line)
        last = list(by_topic.values())[-too_many if finding.rule.id == "index-over-budget" else -1 :]
        precise |= dict.fromkeys(hit, reason)
        broad |= dict.fromkeys(near or [item for items in last for item in items], reason)
    return precise or broad


def _credentials_outside_items(source: Document, items: Sequence[Item]) -> list[Note]:
    lines = {source.source.line_at(secret.start): secret.pattern for secret in source.secrets}
    return [
        Note(source.path, line, f"it holds a credential ({pattern})")
        for line, pattern in lines.items()
        if not any(item.first <= line <= item.last for item in items)
    ]


def _line_count_summary(source: Document, rest: bytes, moved: Sequence[Item], staying: Sequence[Item]) -> str:
    total, kept = (len(text.removesuffix("\n").split("\n")) for text in (source.text, decode(rest).text))
    gone, stay = (sum(item.last - item.first + 1 for item in items) for items in (moved, staying))
    size = len(source.source.edited(()))
    return (
        f"Lines of {source.path}: {total:,} = {gone:,} moved + {stay:,} in items that stay + {kept - stay:,} in no "
        f"list + {total - kept - gone:,} blank and dropped. Saves {size - len(rest):,} of {size:,} bytes."
    )
