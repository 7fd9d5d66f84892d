"""Matches what notes cite against the paths that are gone."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from memtend.checks.code_drift.knowing import knows
from memtend.checks.context import Context
from memtend.store.citations import Citation, PathIndex, citations, index_of, readings
from memtend.store.document import Document, is_markdown
from memtend.store.history import Fate
from memtend.store.model import Store
from memtend.store.paths import is_within, matches, relative, within
from memtend.store.source import Edit


class Drift(NamedTuple):
    note: Document
    citations: Sequence[Citation]
    """Each place where the note names the path."""
    path: str
    fate: Fate

    def edits(self) -> Iterator[Edit]:
        """What puts the new name in place of the old one, each written in the manner of the old."""
        for citation in self.citations:
            if self.fate.new_path:
                name = _rewritten(citation.target, self.path, self.fate.new_path, self.note.folder)
                is_windows = "\\" in self.note.text[citation.start : citation.end]
                is_link = self.note.text.endswith("](", 0, citation.start)
                name = name.replace(" ", "%20") if is_link else name
                yield Edit(citation.start, citation.end, name.replace("/", "\\") if is_windows else name)


def drifts(store: Store, context: Context) -> list[Drift]:
    """A change answers for what it removes, and history is not read for it."""
    notes, change = [*store.indexes, *store.topics], context.change
    if change and not change.removed:
        return []
    present = index_of(store.tree)
    cited = ((note, citation) for note in (notes if change else context.judged(notes)) for citation in citations(note))
    gone: PathIndex | None = PathIndex(change.removed) if change else None
    places: dict[tuple[Document, str], list[Citation]] = {}
    for note, citation in cited:
        if gone and citation.name not in gone.by_name:
            continue
        whole = list(readings(store, note, citation.target))
        if any(path in present for path in whole):
            continue
        has_namesake = bool(present.ending_in(citation.target))
        if has_namesake and "/" not in citation.target.rstrip("/"):
            continue  # A bare name stays true wherever the file moves.
        gone = gone or PathIndex(context.history.removals)
        path = next((path for path in whole if path in gone), None)
        is_certain = bool(path) and not has_namesake
        path = path or (None if has_namesake else _shortened(citation, gone))
        if path and not _is_note(store, path) and (is_certain or _lived_together(note, path, gone, context)):
            places.setdefault((note, path), []).append(citation)
    if not gone or not places:
        return []
    fates = _fates({path for _, path in places}, gone, context)
    found = (Drift(note, cited, path, fates[path]) for (note, path), cited in places.items() if path in fates)
    return [drift for drift in found if not knows(drift.note, drift.citations, drift.fate.new_path)]


def _shortened(citation: Citation, gone: PathIndex) -> str | None:
    """The one file whose path ends like this. A path that starts with `./` or `/` claims to be whole."""
    paths = [] if citation.target.startswith(("./", "/")) else gone.ending_in(citation.target)
    return paths[0] if len(paths) == 1 and paths[0] in gone.files else None


def _lived_together(note: Document, path: str, gone: PathIndex, context: Context) -> bool:
    """A note that was begun after a file went means some other file by a name that is open to doubt."""
    if context.change:
        return note.path not in context.change.added
    files = [path] if path in gone.files else (file for file in gone.files if is_within(file, path))
    return any(context.history.outlived(note.path, file) for file in files)


def _is_note(store: Store, path: str) -> bool:
    """Links between notes are for the index-rot check."""
    if store.site.shared_folder and not store.layout.topic_folder:
        return False
    in_store = is_within(path, store.topic_folder) and matches(within(path, store.root), store.layout.members)
    return in_store and is_markdown(path)


def _fates(paths: set[str], gone: PathIndex, context: Context) -> dict[str, Fate]:
    """Without the paths that only seem gone: those that git now ignores, and those outside a sparse checkout."""
    written = {path if path in gone.files else f"{path}/": path for path in paths}
    paths = paths - {written.get(name) for name in context.history.ignored(written)}
    if not context.change:
        standing = PathIndex(context.history.standing)
        paths = {path for path in paths if path not in standing}
    below = {path: [file for file in gone.files if is_within(file, path)] for path in paths if path not in gone.files}
    files = {*(paths - below.keys()), *(file for inside in below.values() for file in inside)}
    change = context.change
    fates = {file: Fate(change.renamed.get(file)) for file in files} if change else context.history.fates(files)
    return {
        path: _fate_of_folder(path, {file: fates[file] for file in below[path]}) if path in below else fates[path]
        for path in paths
    }


def _fate_of_folder(folder: str, files: Mapping[str, Fate]) -> Fate:
    """Git knows only files. A folder was renamed if most of its last files went to one new folder."""
    last = max(files.values(), key=lambda fate: (fate.day or date.max, fate.commit))
    moves = {within(file, folder): fate.new_path or "" for file, fate in files.items() if fate.commit == last.commit}
    homes = Counter(new.removesuffix(f"/{rest}") for rest, new in moves.items() if new.endswith(f"/{rest}"))
    return last._replace(new_path=next((home for home, count in homes.items() if 2 * count > len(moves)), None))


def _rewritten(target: str, old: str, new: str, folder: str) -> str:
    slash = "/" if target.endswith("/") else ""
    if target.startswith("../") or (folder and posixpath.normpath(f"{folder}/{target}") == old):
        return relative(new, folder) + slash
    lead = next((lead for lead in ("./", "/") if target.startswith(lead)), "")
    left_out = old.removesuffix(target.removeprefix(lead).rstrip("/"))
    if "/" not in target and left_out:
        return posixpath.basename(new)
    return lead + new.removeprefix(left_out) + slash
