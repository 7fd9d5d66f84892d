"""Turns the name that a writer gives into a topic of a store: one that exists, or the path of a new one."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter

from memtend.checks.duplicate_topic.exemptions import is_named
from memtend.errors import MemtendError
from memtend.notes.document import Document
from memtend.stores.links import name_key
from memtend.stores.roles import role_of
from memtend.stores.store import Store
from memtend.text.paths import is_within, join, within

_LONGEST_PART = 120
_ARCHIVE = re.compile(r"(?i)(?:^|/)_?archive[sd]?/")
_WINDOWS_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")


def slug(name: str) -> str:
    """A path below the topic folder, without `.md`. Words become `lower-case-words`; a file name stays as it is."""
    parts = re.sub(r"(?i)\.md$", "", unicodedata.normalize("NFC", name.strip())).split("/")
    if "\\" in name or re.match(r"[A-Za-z]:[^ ]|~", name) or any(part.strip()[:1] in ("", ".") for part in parts):
        raise MemtendError("the name must stay inside the store: give words or a file name, such as `upload-retries`")
    parts = [_file_name(part) for part in parts]
    if not all(parts) or any(len(part.encode()) > _LONGEST_PART or _WINDOWS_DEVICE.fullmatch(part) for part in parts):
        raise MemtendError("the name makes no file name that works everywhere; give a few words")
    return "/".join(parts)


def _file_name(text: str) -> str:
    words = "".join(c if c in "-_." or unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
    joined = "-".join(filter(None, (word.strip("-.") for word in words)))
    return joined.lower() if len(words) > 1 else joined


def title_of(name: str) -> str:
    words = (
        name.strip()
        if " " in name.strip()
        else re.sub(r"[-_]+", " ", name.strip().removesuffix(".md").rpartition("/")[2])
    )
    return words[:1].upper() + words[1:]


def topics_named(store: Store, name: str) -> list[Document]:
    """By path if that fits, else by file name, else by the name in the frontmatter."""
    notes, key = [*store.topics, *store.records], name_key(name)
    folders = {"", store.root, store.topic_folder, _folder_for_new(store)}
    by_path = [note for note in notes if any(name_key(join(folder, name)) == name_key(note.path) for folder in folders)]
    by_stem = [note for note in notes if name_key(note.stem) == key]
    return by_path or by_stem or [note for note in notes if is_named(store, note, [name])]


def is_archived(store: Store, note: Document) -> bool:
    return bool(_ARCHIVE.search(within(note.path, store.root)))


def existing_topic(store: Store, name: str) -> Document | None:
    """An archived one is meant only by a path through the archive: nobody would read a fact that is added there."""
    found = topics_named(store, name) or topics_named(store, slug(name))
    found = [note for note in found if not is_archived(store, note) or _ARCHIVE.search(name)]
    if len(found) > 1:
        raise MemtendError(f"that name fits {', '.join(note.path for note in found)}; give one of these paths")
    return found[0] if found else None


def new_topic_path(store: Store, name: str) -> str:
    """From the repo root. Raises if the store would not read a file there as memory."""
    folder, stem = _folder_for_new(store), slug(name)
    is_full_path = folder and stem.startswith(f"{folder}/")
    path = f"{stem if is_full_path else join(folder, stem)}.md"
    if role_of(within(path, store.root), store.layout) not in ("topic", "record"):
        raise MemtendError(f"{path} would be read as an index or an instruction file, not a topic; choose another name")
    parent = path.rpartition("/")[0]
    if not store.layout.shape.new_folders and parent != folder and all(n.folder != parent for n in store.notes):
        raise MemtendError(f"{parent}: this layout would not read a new folder; give a name without `/`")
    return path


def _folder_for_new(store: Store) -> str:
    """Where the topics are: a store may keep them all in one folder below its index."""
    if store.layout.shape.folder:
        return join(store.root, store.layout.shape.folder)
    folders = Counter(topic.folder for topic in store.topics if is_within(topic.folder, store.topic_folder))
    if store.site.shared_folder and not store.layout.topic_folder:
        return folders.most_common(1)[0][0] if folders else join(store.root, "memory")
    is_gathered = len(folders) == 1 and folders.total() > 2 and not store.layout.topic_folder
    return next(iter(folders)) if is_gathered and store.layout.described else store.topic_folder
