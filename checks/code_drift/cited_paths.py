"""Matches the files and folders that notes cite against those that are gone."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from memtend.checks.code_drift.claims import Drift, Span
from memtend.checks.code_drift.renames import FileEdit, is_same_file
from memtend.code.citations import Citation, PathIndex, citations, readings
from memtend.code.files import Code, as_text
from memtend.code.history import Fate
from memtend.notes.document import MASK, Document, is_markdown, per_note
from memtend.notes.source import Edit
from memtend.stores.instructions import globs_of, scope_of
from memtend.stores.settings import Patterns
from memtend.stores.store import Store
from memtend.text.globs import expand_braces, matches, matches_as_in_gitignore
from memtend.text.paths import is_within, relative, resolved, within

_MOST_NAMESAKES = 3
"""A name that more folders had is a convention, such as `index.ts`, and no one file."""


class PathMatcher:
    def __init__(self, store: Store, code: Code, masked: Callable[[str], str]) -> None:
        self._store, self._code, self._masked = store, code, masked

    @cached_property
    def present(self) -> PathIndex:
        return PathIndex(self._code.files)

    @cached_property
    def gone(self) -> PathIndex:
        return PathIndex({path for path in self._code.history.removals if path not in self._code.files})

    def drifts(self, notes: Sequence[Document]) -> Iterator[Drift]:
        places: dict[tuple[Document, str], list[Citation]] = {}
        for note in notes if self.gone.files else ():
            for citation in self._citations(note):
                if (path := self._lost(note, citation)) and not self._is_note(path):
                    places.setdefault((note, path), []).append(citation)
        fates = self._fates({path for _, path in places})
        for (note, path), cited in places.items():
            if fate := fates.get(path):
                spans = [Span(citation.start, citation.end) for citation in cited]
                new = self._masked(fate.new_path or "")
                edits = [edit for citation in cited if new and (edit := _edit(note, citation, path, new))]
                name = path if cited[0].drawn_in else cited[0].target
                file = self._files_of(path)[0]
                cause = self._code.history.renames(fate.step).get(file, file), 1
                yield Drift("missing-path", note, name, spans, fate.step, path, cause, new, new, edits=edits)

    def _citations(self, note: Document) -> list[Citation]:
        written = {citation.start: citation for citation in citations(note)}
        drawn = drawn_paths(note)
        written |= {citation.start: citation for citation in drawn}
        return [written[start] for start in sorted(written) if written[start].name in self.gone.by_name]

    def _lost(self, note: Document, citation: Citation) -> str | None:
        """The path that is gone, if the citation means one and none that is there."""
        is_link = note.text.endswith("](", 0, citation.start)
        if citation.target.startswith("/") and "." not in citation.name and not is_link:
            return None  # A route, or a slash command.
        full = citation.drawn_in + citation.target
        below_top = [full.partition("/")[2]] if citation.drawn_in else []
        for target in (full, *below_top):
            whole = [resolved("", target)] if self._code.is_apart else list(readings(self._store, note, target))
            if any(path in self.present for path in whole):
                return None
            has_namesake = bool(self.present.ending_in(target))
            if has_namesake and "/" not in target.rstrip("/") and not citation.drawn_in:
                return None  # A bare name stays true wherever the file moves.
            if path := next((path for path in whole if path in self.gone), None):
                return path
            if has_namesake or (path := self._shortened(target)):
                return None if has_namesake else path
        return None

    def _shortened(self, target: str) -> str | None:
        """The last path that ended like this. One that starts with `./` or `/` claims to be whole."""
        paths = [] if target.startswith(("./", "/")) else self.gone.ending_in(target)
        if "/" not in target.rstrip("/") and not target.endswith("/"):
            paths = [path for path in paths if path in self.gone.files]
        paths = [path for path in paths if path not in self.present]
        if len(paths) > _MOST_NAMESAKES:
            return None
        return min(paths, key=lambda path: (self._removed_at(path), path), default=None)

    def _files_of(self, path: str) -> list[str]:
        return [path] if path in self.gone.files else sorted(f for f in self.gone.files if is_within(f, path))

    def _removed_at(self, path: str) -> int:
        return min(self._code.history.removals[file][0].number for file in self._files_of(path))

    def _is_note(self, path: str) -> bool:
        """Links between notes are for the index-rot check."""
        store = self._store
        if self._code.is_apart or (store.site.shared_folder and not store.layout.topic_folder):
            return False
        in_store = is_within(path, store.topic_folder) and matches(within(path, store.root), store.layout.members)
        return in_store and is_markdown(path)

    def _fates(self, paths: set[str]) -> dict[str, Fate]:
        """Without the paths that only seem gone, because git now ignores them or the files in them."""
        files = {path: self._files_of(path) for path in paths}
        ignored = self._code.ignored({name for path in paths for name in (*files[path], f"{path}/")})
        kept = {path: inside for path, inside in files.items() if ignored.isdisjoint([*inside, f"{path}/"])}
        kept = {path: inside for path, inside in kept.items() if not self._fills_and_empties(path, inside)}
        fates = self._code.history.fates({file for inside in kept.values() for file in inside})
        fates = {file: fate if self._is_proven(file, fate) else Fate(fate.step, None) for file, fate in fates.items()}
        return {
            path: fates[path] if path in fates else _fate_of_folder(path, {file: fates[file] for file in inside})
            for path, inside in kept.items()
        }

    def _is_proven(self, path: str, fate: Fate) -> bool:
        """Whether each rename on the way to its new path kept what the file itself said."""
        code, step = self._code, fate.step
        while fate.new_path and path != fate.new_path:
            changes = {change.path: change for change in step.changes}
            if (new := code.history.renames(step).get(path, "")) not in changes:
                return False
            before, after = code.read(path, changes[path].old_blob), code.read(new, changes[new].blob)
            # Without the contents, git can only have told an exact move. A binary file has no header to mislead it.
            is_opaque = before is None or after is None or b"\0" in before
            if not is_opaque and not is_same_file(FileEdit(new, as_text(before or b""), as_text(after or b""))):
                return False
            later = [other for other in code.history.removals.get(new, ()) if other.number < step.number]
            path, step = new, later[-1] if later else step
        return True

    def _fills_and_empties(self, folder: str, files: Sequence[str]) -> bool:
        """Git has no empty folders, so an inbox is gone whenever it has been worked off."""
        balance: Counter[int] = Counter()
        for file in files if folder not in files else ():
            for step, change in self._code.history.revisions[file]:
                balance[step.number] += (change.status == "A") - (change.status == "D")
        counts = accumulate(balance[number] for number in sorted(balance, reverse=True) if balance[number])
        return sum(count == 0 for count in counts) > 1


def _fate_of_folder(folder: str, files: Mapping[str, Fate]) -> Fate:
    """Git knows only files. A folder was renamed if most of its last files went to one new folder."""
    last = min((fate.step for fate in files.values()), key=lambda step: step.number)
    moves = {within(file, folder): fate.new_path or "" for file, fate in files.items() if fate.step is last}
    homes = Counter(new.removesuffix(f"/{rest}") for rest, new in moves.items() if new.endswith(f"/{rest}"))
    return Fate(last, next((home for home, count in homes.items() if 2 * count > len(moves)), None))


def _edit(note: Document, citation: Citation, old: str, new: str) -> Edit | None:
    """The new name, written in the manner of the old. A file that left its folder needs the tree drawn anew."""
    if citation.drawn_in and not new.startswith(old.removesuffix(citation.target.rstrip("/"))):
        return None
    if MASK in new:
        return None
    name = _rewritten(citation.target, old, new, note.folder)
    if note.text.endswith("](", 0, citation.start):
        name = name.replace(" ", "%20")
    is_windows = "\\" in note.text[citation.start : citation.end]
    return Edit(citation.start, citation.end, name.replace("/", "\\") if is_windows else name)


def _rewritten(target: str, old: str, new: str, folder: str) -> str:
    slash = "/" if target.endswith("/") else ""
    if target.startswith("../") or (folder and resolved(folder, target.lstrip("/")) == old):
        return relative(new, folder) + slash
    lead = next((lead for lead in ("./", "/") if target.startswith(lead)), "")
    left_out = old.removesuffix(target.removeprefix(lead).rstrip("/"))
    if "/" not in target and left_out:
        return posixpath.basename(new)
    return lead + new.removeprefix(left_out) + slash


_BRANCH = re.compile(r"[├└┣┗+|`\\][─━-]{1,3} ")
_ENTRY = re.compile(r"(?P<indent>[\s│├└─┃┣┗━|+`\\-]*?)(?P<name>[\w.@\[(][\w./@\[\]()+-]*)(?:\s*$|\s+[^\w\s]|\s{2})")


@per_note
def drawn_paths(note: Document) -> list[Citation]:
    return list(_drawn_paths(note))


def _drawn_paths(note: Document) -> Iterator[Citation]:
    """Each with the folders that it is drawn in. The folder at the top may be the repo's own name, and is left out."""
    if "/\n" not in note.text and "/ " not in note.text and not _BRANCH.search(note.text):
        return
    for block in note.blocks:
        if block.kind != "code" and not _BRANCH.search(block.text):
            continue
        above: list[tuple[int, str]] = []
        for number in range(block.line, block.end_line + 1):
            start, end = note.source.span(number)
            if not (entry := _ENTRY.match(note.text[start : min(end, start + 300)])):
                continue
            depth, name = len(entry["indent"]), entry["name"]
            above = [folder for folder in above if folder[0] < depth]
            is_drawn = _BRANCH.search(entry["indent"]) or (above and above[-1][1].endswith("/"))
            if is_drawn:
                folders = "".join(folder.rstrip("/") + "/" for _, folder in above if folder.strip("./"))
                yield Citation(name, start + depth, folders)
            above.append((depth, name))


def dead_globs(notes: Sequence[Document], code: Code) -> Iterator[Drift]:
    for note in notes if code.history.removals else ():
        scope = scope_of(note.path)
        for glob, at in globs_of(note):
            patterns = expand_braces(glob.removeprefix("./"))
            gone = [path for path in code.history.removals if _matches(patterns, path, scope)]
            if gone and not any(_matches(patterns, path, scope) for path in code.files):
                path = min(gone, key=lambda path: code.history.removals[path][0].number)
                step, remark = code.history.removals[path][0], "no file matches this glob any more"
                yield Drift(
                    "missing-path", note, glob, [Span(at, at + len(glob))], step, path, (path, 1), remark=remark
                )


def _matches(patterns: Patterns, path: str, scope: str) -> bool:
    try:
        return any(
            matches_as_in_gitignore(each, patterns) for each in (path, *[within(path, scope)] * is_within(path, scope))
        )
    except ValueError:  # It is no glob, so it never matched.
        return False
