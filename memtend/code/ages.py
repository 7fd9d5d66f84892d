"""How old a note or a fact is, as git tells it. A mechanical edit makes neither any younger."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple, TypeVar, cast

from memtend import limits
from memtend.code.files import Code
from memtend.code.history import Revision, Step, revisions_of
from memtend.errors import UnreadableError
from memtend.git.log import FileChange, commits
from memtend.git.repo import Repo
from memtend.git.runner import GitError
from memtend.notes import fields
from memtend.notes.cache import digest
from memtend.notes.document import Document, is_markdown
from memtend.notes.header import read_header
from memtend.notes.source import decode
from memtend.text.dates import read_date

_BOOKKEEPING = frozenset({"name", "metadata", *fields.SEPARATE_FROM, *fields.REVIEWED, *fields.EXPIRY, *fields.STAMPS})
_LINK = r"\[\[[^\]\n]{1,300}\]\]|(?:\[[^\s\[\]]{0,300})?\]\([^)\n]{1,300}\)"
# Scripts that are written without spaces go letter by letter, or a whole sentence would pass for one name.
_WORD = re.compile(rf"{_LINK}|`+|[0-9A-Za-z_\u00c0-\u052f./@:~-]+|\S")
_SHAPED_LIKE_A_NAME = re.compile(r"[/_]|\w\.[A-Za-z]|[a-z][A-Z]|^--\w|\]\]|\]\(")
_VALUE = re.compile(r"(?i)(?:true|false|[v~-]?\d[\d.:/-]*[a-z]*)[.:]?|.*://.*")
_DIGITS = re.compile(r"\d+")


class Wording(NamedTuple):
    """What a note says, without its wrapping, its YAML quotes and the frontmatter that only tools read."""

    words: str
    expiry: date | None


def words_of(text: str) -> str:
    """Each between two line ends, so that a run of whole words can be looked for as text."""
    return "\n".join(["", *_WORD.findall(text), ""])


def narrowed(words: str, part: str) -> str:
    """The run of `words` that says `part`, which has lost its markup. Both are as `words_of` gives them."""
    if part in words:
        return part
    from difflib import SequenceMatcher

    written = words.split("\n")[1:-1]
    runs = SequenceMatcher(None, part.split("\n")[1:-1], written).get_matching_blocks()[:-1]
    chains = [runs[:1]]
    for one, following in pairwise(runs):
        skipped = sum(any(map(str.isalnum, word)) for word in written[one.b + one.size : following.b])
        if skipped > following.a - one.a - one.size:  # More than markup: one of the two is a neighbour's word.
            chains.append([])
        chains[-1].append(following)
    chain = max(chains, key=lambda chain: sum(run.size for run in chain))
    return "\n".join(["", *written[chain[0].b : chain[-1].b + chain[-1].size], ""]) if chain else words


def wording_of(text: str) -> Wording:
    header = read_header(text)
    said = [f"{field.key}: {field.value}\n" for field in header.fields if field.key not in _BOOKKEEPING]
    words = words_of("".join([*said, text[header.body_start :]]))
    return Wording(words, read_date(header.value(*fields.EXPIRY)))


def is_mechanical(old: Wording, new: Wording) -> bool:
    """Whether at most names, paths and link targets were swapped. To move an expiry on is to vouch for the note."""
    if old.words.count("\n") != new.words.count("\n") or (old.expiry and old.expiry != new.expiry):
        return False
    is_code, previous = False, ""
    for before, after in zip(old.words.split("\n"), new.words.split("\n"), strict=True):
        if before != after and not _is_renamed(before, after, is_code or previous.lower() in ("see", "see:")):
            return False
        is_code, previous = is_code != before.startswith("`"), before
    return True


def _is_renamed(before: str, after: str, is_cited: bool) -> bool:
    """`send_once` to `send` is a rename. `500` to `200` and `node:18` to `node:20` are corrections."""
    is_version = "/" not in before and "]" not in before and _DIGITS.sub("", before) == _DIGITS.sub("", after)
    if is_version or _VALUE.fullmatch(before) or _VALUE.fullmatch(after):
        return False
    if is_cited:
        return all(any(map(str.isalpha, word)) for word in (before, after))
    return bool(_SHAPED_LIKE_A_NAME.search(before) and _SHAPED_LIKE_A_NAME.search(after))


_MOST_SOURCES = 20
"""How many of a commit's other files are read to find where a note or a fact was moved from."""
_VERSIONS_KEPT = 1024
T = TypeVar("T")


class Ages:
    def __init__(self, code: Code, folders: Sequence[str]) -> None:
        """These are the ages of the files in `folders`. `code` is the repo or folder that they are in."""
        self._repo, self._tree, self._history, self._cache = code.repo, code.tree, code.history, code.cache
        self._folders = folders
        self._wording = lru_cache(_VERSIONS_KEPT)(self._read)
        self._removed = cache(self._removed_by_name)

    def last_changed(self, path: str) -> date | None:
        """The day of the last commit that changed what the note says.

        None outside git, for uncommitted edits, and where a shallow clone has cut that commit off.
        """
        return self.remembered([path], (), lambda: self._last_changed(path))

    def _last_changed(self, path: str) -> date | None:
        revision = self._newest(path)
        while revision and (source := self._mechanical_source(revision)):
            revision = self._before(revision.step, source)
        return self._day(revision.step) if revision else None

    def written(self, note: Document, first: int, last: int, sentence: str = "") -> date | None:
        """The day on which these lines were written, through rewrapping and moves between notes. None as above.

        With `sentence`, of that part of them alone, whatever has been done to the rest.
        """
        question = first, last, sentence
        return self.remembered([note.path], question, lambda: (step := self.written_in(note, *question)) and step.day)

    def remembered(self, paths: Sequence[str], question: object, answer: Callable[[], T]) -> T:
        """An answer about committed files stands for as long as no commit touches them."""
        if not self._cache or not self._repo or self._repo.shallow or not all(epochs := [*map(self._epochs, paths)]):
            return answer()
        key = digest(epochs, paths, question, self._folders)
        with suppress(KeyError):
            return cast(T, self._cache.get("ages", key))
        if found := answer():
            self._cache.put("ages", key, found)
        return found

    @cached_property
    def _epochs(self) -> Callable[[str], str | None]:
        """Gives for a path a commit at which its history was what it is now, or None if it has uncommitted edits."""
        assert self._cache
        tip, changes = self._history.tip, None
        with suppress(KeyError):
            last, first, later = self._cache.get("epochs", "")
            changes = self._history.changes_since(last)
        if changes is None:
            last, first, later = None, tip, {}
        if last != tip:
            later |= {digest(change.path): tip for change in changes or () if is_markdown(change.path)}
            self._cache.put("epochs", "", (tip, first, later), alone=True)
        edited = {change.path for change in self._history.uncommitted}
        return lambda path: None if path in edited else later.get(digest(path), first)

    def written_in(self, note: Document, first: int, last: int, sentence: str = "") -> Step | None:
        """The commit that wrote them, or the step of uncommitted edits. It orders two lines of one day."""
        if note.is_too_long_to_trace:
            return None
        field = next((field for field in note.header.fields if field.line <= first <= field.end_line), None)
        words = words_of(field.value if field else note.source.lines(first, last))
        words = narrowed(words, words_of(sentence)) if sentence else words
        revision = self._newest(note.path)
        while revision:
            step, change = revision
            new, old = self._wording(change.path, change.blob), self._wording(change.path, change.old_blob or None)
            if not new or not old or words not in new.words:
                return None
            if words in old.words:
                revision = self._before(step, change)
            elif source := self._mechanical_source(revision):
                words = _in_same_place(words, new, self._wording(source.path, source.old_blob) or new)
                revision = self._before(step, source)
            elif source := next(self._moved_from(step, words), None):
                revision = self._before(step, source)
            else:
                return step if self._day(step) or not step.commit else None
        return None

    def _day(self, step: Step) -> date | None:
        """Where a shallow clone ends, one commit seems to add every file."""
        return None if self._repo and self._repo.shallow and not step.parents else step.day

    def _newest(self, path: str) -> Revision | None:
        newest = next(iter(self._revisions.get(path, ())), None)
        if newest and newest.change.status != "D":
            return newest
        return Revision(self._steps[0], FileChange("A", path, path, "", "")) if self._steps else None  # Untracked.

    def _before(self, step: Step, change: FileChange) -> Revision | None:
        """What made the version that this change started from. By content, since branches interleave."""
        older = (revision for revision in self._revisions[change.path] if revision.step.number > step.number)
        return next((revision for revision in older if revision.change.blob == change.old_blob), None)

    def _mechanical_source(self, revision: Revision) -> FileChange | None:
        """If this revision says nothing new, the change that names the version which said it already."""
        step, change = revision
        sources = [change]
        if not change.old_blob:
            removed = self._removed(step.number)
            if moved := removed.get(change.blob):
                return moved[0]
            sources = (removed.get(posixpath.basename(change.path)) or removed.get("/", []))[:_MOST_SOURCES]
        for source in sources:
            old, new = self._wording(source.path, source.old_blob), self._wording(change.path, change.blob)
            if old and new and is_mechanical(old, new):
                return source
        return None

    def _removed_by_name(self, number: int) -> dict[str, list[FileChange]]:
        """The notes that a step removed: by blob, by file name, and all of them under "/"."""
        found: dict[str, list[FileChange]] = {}
        for change in self._steps[number].changes:
            if change.status == "D" and change.old_blob and is_markdown(change.path):
                for key in (change.old_blob, posixpath.basename(change.path), "/"):
                    found.setdefault(key, []).append(change)
        return found

    def _moved_from(self, step: Step, words: str) -> Iterator[FileChange]:
        notes = (change for change in step.changes if change.old_blob and is_markdown(change.path))
        for change in islice(notes, _MOST_SOURCES):
            old = self._wording(change.path, change.old_blob)
            if old and words in old.words:
                new = self._wording(change.path, None if change.status == "D" else change.blob)
                if new and words not in new.words:
                    yield change

    def _read(self, path: str, blob: str | None) -> Wording | None:
        """Of a blob; for "", of the file as it is now; for None, of no file. It is compared, and never shown."""
        try:
            if not blob or not self._repo:
                return wording_of("" if blob is None else decode(self._tree.read(path)).text)
            data = self._repo.blobs.read(blob, limits.FILE_BYTES) if self._repo.blobs.may_have(blob) else None
            return None if data is None else wording_of(decode(data).text)
        except UnreadableError:
            return None

    @cached_property
    def _revisions(self) -> dict[str, list[Revision]]:
        return revisions_of(self._steps)

    @cached_property
    def _steps(self) -> list[Step]:
        """Newest first, from the edits that are not committed. Only the stores' folders are read."""
        repo = self._repo
        if repo is None or not (tip := self._history.tip):
            return []
        if "" in self._folders:
            return [] if len(self._history.steps) < 2 or self._history.is_unreadable else list(self._history.steps)
        steps, tips, folders = [Step(0, self._history.uncommitted)], [tip], self._folders
        try:
            while tips:
                for commit in commits(repo, tips, folders):
                    steps.append(Step(len(steps), commit.changes, commit.id, commit.day, commit.time, commit.parents))
                tips = []
                if steps[-1].parents and (moved := _moved_in(repo, steps[-1])):
                    steps[-1] = steps[-1]._replace(changes=[*steps[-1].changes, *moved])
                    tips, folders = list(steps[-1].parents), sorted({change.path for change in moved})
        except GitError:  # The clone lacks the trees of earlier commits.
            return []
        return steps


def _moved_in(repo: Repo, first: Step) -> list[FileChange]:
    """A store's first commit may have moved it from another folder, where its history goes on."""
    names = {posixpath.basename(change.path) for change in first.changes if change.status == "A"}
    changes = (change for commit in commits(repo, [first.commit], walk=False) for change in commit.changes)
    return [c for c in changes if c.status == "D" and posixpath.basename(c.path) in names and c not in first.changes]


def _in_same_place(words: str, new: Wording, old: Wording) -> str:
    """A mechanical edit leaves every word where it was."""
    start = new.words.count("\n", 0, new.words.index(words)) + 1
    return "\n".join(["", *old.words.split("\n")[start : start + words.count("\n") - 1], ""])
