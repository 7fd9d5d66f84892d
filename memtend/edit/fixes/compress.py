"""The fix `compress` moves facts out of an instruction file that is always loaded, into topics."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Annotated, NamedTuple

from memtend.checks.rule import excerpt
from memtend.edit.facts import Provenance
from memtend.edit.fixes import Argument
from memtend.edit.fixes.frontmatter import expiry_follows_review
from memtend.edit.meaning import at_the_end, positions, without_lines
from memtend.edit.new_topic import NewTopic, new_topic_files, project_target
from memtend.edit.plan import Note, Plan
from memtend.edit.topics import existing_topic, new_topic_path
from memtend.errors import MemtendError
from memtend.gate.modes import check_edits
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import follow
from memtend.notes.blocks import Block
from memtend.notes.document import MASK, Document, is_markdown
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
    text: str
    """This is its source, with any credential."""
    why_it_stays: str | None


def _items_of(document: Document) -> Iterator[Item]:
    placed = positions(document)
    for item in (block for block in document.blocks if block.depth == 1 and block.kind == "item"):
        first, last = placed[item].lines
        why = _why_it_stays(document, [block for block in document.blocks if first <= block.line <= last])
        text = document.source.lines(first, last).removesuffix("\n") + "\n"
        yield Item(first, last, item.headings, item.text, text, why)


def _why_it_stays(document: Document, blocks: Sequence[Block]) -> str | None:
    item, text = blocks[0], " ".join(block.text for block in blocks)
    links = (link for block in blocks for link in block.links if link.kind == "markdown")
    is_tied = any(not _ADDRESS.match(link.target) or document.text[link.end - 1] == "]" for link in links)
    start, end = document.source.span(*positions(document)[item].lines)
    secrets = [secret.pattern for secret in document.secrets if secret.start < end and start < secret.end]
    reasons = {
        f"it holds a credential ({''.join(secrets[:1])})": secrets,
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
    return next(filter(reasons.get, reasons), None)


def plan_compress(
    plan: Plan,
    file: Annotated[str, Argument("such as CLAUDE.md or AGENTS.md", "FILE")],
    *,
    store: Annotated[str | None, Argument("which store, if the repo has several", "FOLDER")] = None,
) -> None:
    """Move standing facts out of an always-loaded instruction file into topics, by heading.

    Only list items move, verbatim, and they leave the file only once they were read back from the store.
    """
    source = _instruction_file(plan.before, plan.before.workspace.relative(file))
    before, home, started = project_target(plan.before, store).open(plan.before)
    items = list(_items_of(source))
    staying = {item: item.why_it_stays for item in items if item.why_it_stays}
    while True:  # Each round leaves at least one more item where it is.
        trial = Plan(before, plan.today)
        moved, refused = _place(trial, home, source, [item for item in items if item not in staying])
        if not (refused := refused or _blocked(trial, moved)):
            break
        staying |= refused
    for line, pattern in {source.source.line_at(secret.start): secret.pattern for secret in source.secrets}.items():
        if not any(item.first <= line <= item.last for item in items):
            plan.leave(source.path, line, f"it holds a credential ({pattern})")
    plan.left += (Note(source.path, item.first, staying[item]) for item in items if item in staying)
    plan.left.sort(key=lambda note: "credential" not in note.text)  # A folded list must still show these.
    if not moved:
        return
    plan.put({**started, **trial.files, source.path: without_lines(source, [(one.first, one.last) for one in moved])})
    plan.steps += (Note(source.path, i.first, f"move “{excerpt(i.words, 50)}” to {to}") for i, to in moved.items())
    rest, size = plan.note(source.path), _size(source)
    total, kept = (note.text.removesuffix("\n").count("\n") + 1 for note in (source, rest))
    gone, stay = (sum(item.last - item.first + 1 for item in some) for some in (moved, staying))
    plan.summary = (
        f"Lines of {source.path}: {total:,} = {gone:,} moved + {stay:,} in items that stay + {kept - stay:,} in no "
        f"list + {total - kept - gone:,} blank and dropped. Saves {size - _size(rest):,} of {size:,} bytes."
    )
    if index := home.index_path:
        plan.summary += f" {index} grows by {max(0, _size(plan.after.file(index)) - _size(home.index)):,} bytes."
        plan.summary += " See that your agent loads it: this file does not name it." * (index not in source.text)


def _size(note: Document | None) -> int:
    return len(note.source.edited(())) if note else 0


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


def _place(plan: Plan, store: Store, source: Document, items: Sequence[Item]) -> tuple[dict[Item, str], ...]:
    """Adds the items to topics. It returns the topic of each, and the reason for each that can have none."""
    sections: dict[tuple[str, ...], list[Item]] = {}
    for item in items:
        sections.setdefault(item.headings, []).append(item)
    own_title = all(block.headings for block in source.blocks[1:]) and not source.text.lstrip().startswith("##")
    moved, refused = dict[Item, str](), dict[Item, str]()
    new, additions = dict[str, NewTopic](), defaultdict[Document, str](str)
    for headings, section in sections.items():
        # "Database" under "Staging", or in the file of one folder, is a subject of its own.
        title = one_line(" ".join([scope_of(source.path), *(headings[own_title:] or headings)]))
        try:
            path = _topic_for_section(plan.before, store, title)
        except MemtendError as error:
            refused |= dict.fromkeys(section, str(error))
            continue
        moved |= dict.fromkeys(section, path)
        heading, body = f"\n## {title}\n\n", "".join(item.text for item in section)
        if path in new:
            new[path] = new[path]._replace(body=new[path].body + heading + body)
        elif path in store.documents:
            additions[store.documents[path]] += heading + body
        else:
            description = _description(section) if store.layout.described else ""
            body = heading * (len(_WORD.findall(title)) > _NAME_WORDS) + body
            new[path] = NewTopic(stem_of(path), title, description, body, Provenance(plan.today))
    plan.put({topic.path: topic.source.edited([at_the_end(topic, text)]) for topic, text in additions.items()})
    plan.put(new_topic_files(plan.before, store, new) if new else {})
    return moved, refused


def _topic_for_section(before: Snapshot, store: Store, title: str) -> str:
    name, only_file = "-".join(_WORD.findall(title.lower())[:_NAME_WORDS]), store.layout.shape.section_of
    topic = store.documents.get(join(store.root, only_file)) if only_file else existing_topic(store, name or "-")
    if topic and (topic.error or (topic.expiry and not expiry_follows_review(store, topic))):
        raise MemtendError(f"{topic.path}: {topic.error or f'it holds only until {topic.expiry}'}")
    return topic.path if topic else new_topic_path(before, store, name)


def _description(items: Sequence[Item]) -> str:
    """Describes a topic by how each of its items opens, so that no word is made up."""
    openings = (re.split(r"[:.] |\s[—–-]\s| \(", item.words)[0].replace("`", "").split() for item in items)
    # Cut off from its sentence, a date or a count would read as a claim of its own.
    openings = (list(takewhile(lambda word: not word[0].isdigit(), words)) for words in openings)
    listed = "; ".join(" ".join(words[:_OPENING_WORDS]).rstrip(".:,") for words in openings if words)
    return excerpt(listed or items[0].words, _DESCRIPTION_LENGTH)


def _blocked(plan: Plan, moved: Mapping[Item, str]) -> dict[Item, str]:
    """Returns the items that would not read back, or else those that the gate would block, each with the reason."""
    by_topic: dict[str, dict[Item, int]] = defaultdict(dict)  # Each with its first line there.
    for item, path in moved.items():
        topic = plan.note(path)
        by_topic[path][item] = line = topic.source.line_at(topic.source.text.rfind(item.text))
        if not any(block.kind == "item" and block.line == line for block in topic.blocks):
            return {other: f"it would not read back from {path}" for other in moved if moved[other] == path}
    precise: dict[Item, str] = {}
    broad: dict[Item, str] = {}
    for finding in check_edits(plan.before, plan.files, plan.today).blocking if plan.files else ():
        reason = f"the gate would block it as {finding.rule.id}: {finding.message}"
        near = by_topic.get(finding.path, {})
        precise |= {item: reason for item, line in near.items() if 0 <= finding.line - line <= item.last - item.first}
        # A full index costs one of the last topics for each extra line.
        too_many = max(1, (plan.files.get(finding.path) or b"").count(b"\n") + 1 - finding.line)
        last = list(by_topic.values())[-too_many if finding.rule.id == "index-over-budget" else -1 :]
        broad |= dict.fromkeys(near or [item for items in last for item in items], reason)
    return precise or broad
