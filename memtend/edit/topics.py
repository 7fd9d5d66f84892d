"""Finds what a user's words name: a topic, the path for a new one, the files to fix, or a place in a note."""

import os
import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from memtend.checks.credentials import CREDENTIAL
from memtend.checks.duplicate_topic.names import is_named
from memtend.checks.hygiene import CONFLICT_MARKER
from memtend.checks.rule import UNREADABLE, Finding, excerpt
from memtend.edit.meaning import positions, require_no_conflict
from memtend.edit.plan import Note, Plan
from memtend.errors import MemtendError
from memtend.gate.modes import selected
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import file_behind, is_absent
from memtend.notes.blocks import Block
from memtend.notes.check_tails import without_checks
from memtend.notes.document import Document
from memtend.stores.links import name_key
from memtend.stores.roles import role_of
from memtend.stores.store import Store
from memtend.stores.workspace import Workspace, workspaces_of
from memtend.text.markers import without_opening
from memtend.text.paths import folder_of, is_within, join, within

_LONGEST_PART = 120
_ARCHIVE = re.compile(r"(?i)(?:^|/)_?archive[sd]?/")
_WINDOWS_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")
_REASONS_TO_SKIP = {
    CREDENTIAL: "it holds a credential, which would block the commit; remove that first",
    CONFLICT_MARKER: "it is in the middle of a conflict",
    UNREADABLE: "it could not be read",
}
Span = tuple[int, int]
_PLACES_SHOWN = 5
_LONGEST_WORDS = 10_000
# Other scripts are written without spaces, so there a word may end anywhere.
_LETTER = r"[0-9A-Za-z_\u00c0-\u052f]"


def slug(name: str) -> str:
    """Returns a path below the topic folder, without `.md`. Words become `lower-case-words`, and a file name stays."""
    parts = re.sub(r"(?i)\.md$", "", unicodedata.normalize("NFC", name.strip())).split("/")
    if "\\" in name or re.match(r"[A-Za-z]:[^ ]|~", name) or any(part.strip()[:1] in ("", ".") for part in parts):
        raise MemtendError("the name must stay inside the store: give words or a file name, such as `upload-retries`")
    for number, part in enumerate(parts):
        words = "".join(c if c in "-_." or unicodedata.category(c)[0] in "LMN" else " " for c in part).split()
        part = "-".join(filter(None, (word.strip("-.") for word in words)))
        if not part or len(part.encode()) > _LONGEST_PART or _WINDOWS_DEVICE.fullmatch(part):
            raise MemtendError("the name makes no file name that works everywhere; give a few words")
        parts[number] = part.lower() if len(words) > 1 else part
    return "/".join(parts)


def topics_named(store: Store, name: str) -> list[Document]:
    """Finds topics by path if that fits, else by file name, else by the name in the frontmatter."""
    notes, key = [*store.topics, *store.records], name_key(name)
    folders = {"", store.root, store.topic_folder, _folder_for_new(store)}
    by_path = [note for note in notes if any(name_key(join(folder, name)) == name_key(note.path) for folder in folders)]
    by_stem = [note for note in notes if name_key(note.stem) == key]
    return by_path or by_stem or [note for note in notes if is_named(store, note, [name])]


def is_archived(store: Store, note: Document) -> bool:
    return bool(_ARCHIVE.search(within(note.path, store.root)))


def existing_topic(store: Store, name: str) -> Document | None:
    """Finds the topic to extend. An archived one must be named by its path, since nobody would read it there."""
    found = topics_named(store, name) or topics_named(store, slug(name))
    found = [note for note in found if not is_archived(store, note) or _ARCHIVE.search(name)]
    if len(found) > 1:
        raise MemtendError(f"that name fits {', '.join(note.path for note in found)}; give one of these paths")
    return found[0] if found else None


def new_topic_path(snapshot: Snapshot, store: Store, name: str) -> str:
    """Returns the path from the repo root. It raises if the store would not read a file there as memory."""
    folder, stem = _folder_for_new(store), slug(name)
    is_full_path = folder and stem.startswith(f"{folder}/")
    path = f"{stem if is_full_path else join(folder, stem)}.md"
    if role_of(within(path, store.root), store.layout) not in ("topic", "record"):
        raise MemtendError(f"{path} would be read as an index or an instruction file, not a topic; choose another name")
    parent = folder_of(path)
    if not store.layout.shape.new_folders and parent != folder and all(n.folder != parent for n in store.notes):
        raise MemtendError(f"{parent}: this layout would not read a new folder; give a name without `/`")
    return unused_path(snapshot, path)


def unused_path(snapshot: Snapshot, path: str) -> str:
    """Returns the path for a new file, and raises if some file is there already or git would ignore it."""
    workspace = snapshot.workspace
    if workspace.repo and workspace.repo.ignores(path):
        raise MemtendError(f"{path}: git ignores it, so it would never be committed; choose another name or store")
    if os.path.lexists(workspace.root / path):
        raise MemtendError(f"{path}: it exists already; choose another name")
    return path


def _folder_for_new(store: Store) -> str:
    """Returns the folder of the topics, since a store may keep them all in one folder below its index."""
    if store.layout.shape.folder:
        return join(store.root, store.layout.shape.folder)
    folders = Counter(topic.folder for topic in store.topics if is_within(topic.folder, store.topic_folder))
    if store.site.shared_folder and not store.layout.topic_folder:
        return folders.most_common(1)[0][0] if folders else join(store.root, "memory")
    is_gathered = len(folders) == 1 and folders.total() > 2 and not store.layout.topic_folder
    return next(iter(folders)) if is_gathered and store.layout.described else store.topic_folder


def repo_of_paths(paths: Sequence[str], code: Path | None) -> tuple[Workspace, list[str]]:
    """Returns the one repo that the paths lie in, and the paths from its root."""
    first, *others = workspaces_of(paths, code).items()
    if others:
        raise MemtendError("a fix works on one repo at a time; run it inside each")
    return first


def path_from_root(snapshot: Snapshot, name: str) -> str:
    """Returns the store's file that the name opens from the current folder, or else the name as it is."""
    with suppress(MemtendError):
        path = snapshot.workspace.relative(name) if os.path.lexists(name) else name
        if not snapshot.store_of(path):  # CLAUDE.md may be a symlink.
            path = file_behind(snapshot.tree, path) or path
        return path if snapshot.store_of(path) else name
    return name


def topic_named(snapshot: Snapshot, name: str, *, text_only: bool = False) -> tuple[Store, Document]:
    """Finds a topic by its path, from the current folder or from the root, or by its stem or name.

    Where only text is to change, it may also be an index or a file of a fixed name.
    """
    stores = snapshot.require_stores()
    path = path_from_root(snapshot, name)
    named = [{store.resolver.by_name(name) or "" for store in some} - {""} for some in (snapshot.chosen_stores, stores)]
    paths = [path] if snapshot.store_of(path) else sorted(named[0] or named[1])
    found = [(store, store.documents[path]) for path in paths if (store := snapshot.store_of(path))]
    if len(found) > 1:
        raise MemtendError(f"`{name}` names several topics: {', '.join(topic.path for _, topic in found)}")
    if not found:
        nearest = get_close_matches(name, [topic.stem for store in stores for topic in store.topics], n=1)
        advice = f"did you mean `{nearest[0]}`?" if nearest else "`memtend find WORDS` looks for one"
        raise MemtendError(f"{name}: no such topic; {advice}")
    store, topic = found[0]
    if store.roles[topic.path] not in ("topic", "record", *(("index", "on-demand") if text_only else ())):
        raise MemtendError(f"{topic.path}: it is not a topic")
    if store.layout.has_fixed_files and not text_only:
        raise MemtendError(
            f"{topic.path}: the {store.layout.name} layout goes by file names and takes no metadata, so only its text "
            "can be changed, with `memtend fix replace` or `memtend fix remove`"
        )
    if topic.error:
        raise MemtendError(f"{topic.path}: {topic.error}")
    return store, require_no_conflict(topic)


class Selection(NamedTuple):
    """Holds the files that a fix of whole stores is to work on."""

    paths: frozenset[str]
    findings: list[Finding]
    skipped: dict[str, Note]
    """These files must be left alone, each for its reason."""


def select(plan: Plan, paths: Sequence[str], *checks: str) -> Selection:
    """Takes the files that the paths name, or else all, and runs the checks on them. Some must be in a store."""
    snapshot, files = plan.before, selected(plan.before, paths or [""])
    if all(files.isdisjoint(store.documents) for store in snapshot.require_stores()):
        raise MemtendError(f"{', '.join(paths)}: not part of a memory store")
    files = frozenset(path for path in files if not is_absent(snapshot.tree, path))
    indexes = {index.path for store in snapshot.stores for index in store.indexes}
    faults = reversed(run_checks(snapshot, plan.today, ["credentials", "hygiene"], files | indexes))
    skipped = {f.path: Note(f.path, f.line, _REASONS_TO_SKIP[f.rule]) for f in faults if f.rule in _REASONS_TO_SKIP}
    return Selection(files, run_checks(snapshot, plan.today, checks, files) if checks else [], skipped)


class Place(NamedTuple):
    store: Store
    note: Document
    line: int | None


def place_named(snapshot: Snapshot, name: str) -> Place:
    """Finds a topic or an index by its name, which may end in `:LINE` as in a finding."""
    match = re.fullmatch(r"(.+):(\d{1,9}):?", name)
    store, note = topic_named(snapshot, match[1] if match else name, text_only=True)
    return Place(store, note, int(match[2]) if match else None)


def spans_in(text: str, words: str, flags: int = 0) -> list[Span]:
    """Finds the words however they are wrapped, and only whole: `500` is not in `5000`."""
    if len(words) > _LONGEST_WORDS:
        raise MemtendError(f"give at most {_LONGEST_WORDS:,} characters to pick out a fact")
    if not (words := words.strip()):
        raise MemtendError("give some words of the fact, to pick it out")
    start = f"(?<!{_LETTER})" if re.match(_LETTER, words[0]) else ""
    end = f"(?!{_LETTER})" if re.match(_LETTER, words[-1]) else ""
    pattern = start + r"(?:\s*\n[ \t>]*|\s+)".join(map(re.escape, words.split())) + end
    return [match.span() for match in re.finditer(pattern, text, flags)]


def exact_spans(place: Place, words: str) -> list[Span]:
    """Finds the one place that has the words as written, and any `[check: …]` of that fact that has them too."""
    note, spans = place.note, spans_in(place.note.text, words)
    if place.line:
        first, last = (b.line, b.end_line) if (b := note.block_at(place.line)) else (place.line, place.line)
        spans = [span for span in spans if first <= note.source.line_at(span[0]) <= last]
        if b and b.kind == "code":  # Each line of a fence is a fact of its own.
            spans = [span for span in spans if note.source.line_at(span[0]) == place.line] or spans
    lines = [note.source.line_at(start) for start, _ in spans]
    if len(spans) > 1 and (block := note.block_at(lines[0])) and lines[-1] <= block.end_line:
        written = note.text[slice(*note.source.span(block.line, block.end_line))]
        if len(spans_in(without_checks(written), words)) == 1:
            return spans
    _require_one(place, lines, "as they are written, markup and all")
    return spans


def fact_with(place: Place, words: str) -> Block:
    """Finds a fact by its words, as written or as findings quote them, or by its line alone."""
    note, line = place.note, place.line
    blocks = [b for b in note.blocks if b.kind != "heading" and (not line or b.line <= line <= b.end_line)]
    if line and not blocks:  # A fence names its code.
        blocks = [b for b, at in positions(note).items() if b.kind == "code" and line in at.lines]
    if line and not blocks:
        raise MemtendError(f"{note.path}:{line}: there is no fact on that line")
    if words or not line:
        words = words.strip("… ")
        texts = {b: (b.text, note.text[slice(*note.source.span(b.line, b.end_line))]) for b in blocks}
        exact = [block for block in blocks if any(spans_in(text, words) for text in texts[block])]
        blocks = exact or [block for block in blocks if any(spans_in(text, words, re.I) for text in texts[block])]
        blocks = [block for block in blocks if block.text.split() == words.split()] or blocks
    _require_one(place, [block.line for block in blocks], "in a fact")
    return blocks[0]


def _require_one(place: Place, lines: Sequence[int], how: str) -> None:
    """Raises unless the words were found exactly once. It never quotes them, since they may be a credential."""
    note = place.note
    if not lines:
        where = f"{note.path}:{place.line}" if place.line else note.path
        show = f"`memtend topics show {shlex.quote(note.path)}`"
        raise MemtendError(f"{where}: it does not have those words {how}; {show} prints it")
    if len(lines) > 1:
        shown = (f"line {line} “{quoted_lines(note, line, line)}”" for line in [*dict.fromkeys(lines)][:_PLACES_SHOWN])
        advice = "give more words" + f", or name the topic as {note.path}:LINE" * (len(set(lines)) > 1)
        raise MemtendError(f"{note.path}: those words stand in {len(lines):,} places ({', '.join(shown)}); {advice}")


def quoted_lines(note: Document, first: int, last: int, limit: int = 80) -> str:
    return excerpt(without_opening(note.text[slice(*note.source.span(first, last))]), limit)
