"""A view shows the files of a repo at one moment, today or in the past, in the form that claims are tested against."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from memtend.code.files import Code, WordIndex, is_code, words_in
from memtend.code.history import Step
from memtend.code.manifests import is_manifest
from memtend.progress import tracked
from memtend.text.paths import folder_of, folders_of, join, name_of


class PathIndex:
    """Finds files, and the folders that they lie in, by the starts and the ends of their paths."""

    def __init__(self, files: Collection[str]) -> None:
        self.files = files

    def __contains__(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def ending_in(self, target: str) -> list[str]:
        """Returns the paths that an author may have shortened to this, as `src/billing/tax.py` to `tax.py`."""
        end = "/" + target.removeprefix("./").rstrip("/")
        return [path for path in self._by_name.get(name_of(end), ()) if f"/{path}".endswith(end)]

    def ending_in_stem(self, target: str) -> list[str]:
        """Works like `ending_in`, for a file that is cited without its ending."""
        start = name_of(target) + "."
        names = self._names[bisect_left(self._names, start) : bisect_left(self._names, start + "\U0010ffff")]
        return [path for name in names for path in self.ending_in(join(folder_of(target), name))]

    def below(self, folder: str) -> list[str]:
        start = f"{folder}/" if folder else ""
        return self._sorted[bisect_left(self._sorted, start) : bisect_left(self._sorted, start + "\U0010ffff")]

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(self.files)

    @cached_property
    def manifests(self) -> dict[str, None]:
        return dict.fromkeys(filter(is_manifest, self._sorted))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.files)

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self._by_name)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in (*self._sorted, *sorted(self.folders)):
            found.setdefault(name_of(path), []).append(path)
        return found


class View:
    def __init__(self, code: Code, paths: PathIndex, words: WordIndex, blob_of: Callable[[str], str | None]) -> None:
        """The two indexes may list more than the view has. `blob_of` returns None for a file that it lacks."""
        self.code, self.paths, self.words, self.blob_of = code, paths, words, blob_of
        self.last_read = ""
        """A test ends at the first file that bears its claim out, so the next test of that claim starts here."""

    def searching(self, words: WordIndex) -> "View":
        """Returns the same view with another index of words, which may cover fewer files."""
        return View(self.code, self.paths, words, self.blob_of)

    def is_file(self, path: str) -> bool:
        return self.blob_of(path) is not None

    def has(self, path: str) -> bool:
        """Tells whether there is a file or a folder at this path."""
        return self.is_file(path) or (path in self.paths.folders and any(self.below(path)))

    def below(self, folder: str) -> Iterator[str]:
        return filter(self.is_file, self.paths.below(folder))

    def ending_in(self, target: str) -> list[str]:
        return list(filter(self.has, self.paths.ending_in(target)))

    def manifests(self) -> Iterator[str]:
        return filter(self.is_file, self.paths.manifests)

    @cached_property
    def manifest_words(self) -> set[str]:
        """Returns the words of all manifests in lower case, where an underscore ends a word."""
        return set(words_in("\n".join(map(self.text, self.manifests())).lower().replace("_", " ")))

    def holding(self, *words: str) -> Sequence[str]:
        """Returns the paths of code that may hold all of these words. Some may not be in this view."""
        first, *others = sorted((self.words.paths.get(word, ()) for word in words), key=len)
        return sorted(set(first).intersection(*others)) if others else first

    def manifests_holding(self, word: str) -> set[str]:
        return self.paths.manifests.keys() & self.holding(word)

    def text(self, path: str) -> str:
        self.last_read, blob = path, self.blob_of(path)
        return "" if blob is None else self.code.text(path, blob)


def view_of(code: Code) -> View:
    """Returns the view of the code's own tree, in which no words have been searched yet."""
    return View(code, PathIndex(code.files), WordIndex(()), code.files.get)


class Moment(NamedTuple):
    """A moment follows one step and those that it builds on, as far as they were authored by a certain time.

    So a commit that a rebase has put before a note, but that was written after it, is no part of the note's moment.
    """

    step: int
    time: float
    is_before_step: bool = False


class Past:
    """Shows the code at any moment. All comes from one log, and no tree is listed."""

    def __init__(self, code: Code) -> None:
        self.code, self.history = code, code.history
        self._bits: dict[Moment, int] = {}
        self._moments_of_step: list[int] = []
        self._words = WordIndex(())

    @cached_property
    def paths(self) -> PathIndex:
        """Returns every path that the repo ever had."""
        return PathIndex(self.history.revisions)

    @cached_property
    def manifest_words(self) -> set[str]:
        """Returns each word that any manifest ever had, as `View.manifest_words` lists them."""
        revisions = ((path, change) for path in self.paths.manifests for _, change in self.history.revisions[path])
        versions = list({(path, change.blob): None for path, change in revisions if change.status != "D"})
        lines: set[bytes] = set()
        for data in self.code.contents(versions):
            lines.update((data or b"").split(b"\n"))
        return set(words_in(b"\n".join(lines).lower().replace(b"_", b" ")))

    def open(self, moments: Collection[Moment], searched: Collection[Moment], words: Collection[str]) -> set[str]:
        """Prepares views of these moments, and finds the words in lines that the `searched` ones have lost since.

        It returns a sentence about any version that could not be read.
        """
        self._bits = {moment: 1 << number for number, moment in enumerate(moments)}
        self._moments_of_step, self._words = self._mark_steps(), WordIndex(words)
        versions = dict(self._replaced_versions(sum(self._bits[moment] for moment in searched)))
        contents = self.code.contents([(path, blob) for path, blobs in versions.items() for blob in ("", *blobs)])
        unknown: set[str] = set()
        for path in tracked(list(versions), "Reading history", "files"):
            today = set((next(contents) or b"").split(b"\n"))
            lost: set[bytes] = set()
            for blob in versions[path]:
                if (data := next(contents)) is None:
                    unknown.add(self.code.why_unread(path, blob))
                lost.update((data or b"").split(b"\n"))
            self._words.add(path, b"\n".join(lost - today))
        return unknown

    def includes(self, moment: Moment, step: Step) -> bool:
        return bool(self._moments_of_step[step.number] & self._bits[moment])

    def view(self, moment: Moment, until: Step | None = None) -> View:
        """Returns the code at a moment that was opened. With `until`, all steps up to that one are added."""
        bit, marks, revisions = self._bits[moment], self._moments_of_step, self.history.revisions
        last = until.number if until else len(marks)

        def blob_of(path: str) -> str | None:
            for step, change in revisions.get(path, ()):
                if marks[step.number] & bit or step.number >= last:
                    return None if change.status == "D" else change.blob
            return None

        return View(self.code, self.paths, self._words, blob_of)

    def _mark_steps(self) -> list[int]:
        """Returns for each step a number with one bit for each moment that includes it."""
        starting: dict[tuple[int, bool], int] = {}
        for moment, bit in self._bits.items():
            start = moment.step, moment.is_before_step
            starting[start] = starting.get(start, 0) | bit
        latest_first = sorted(self._bits, key=lambda moment: -moment.time)
        times = [-moment.time for moment in latest_first]
        at_or_after = [0, *accumulate((self._bits[moment] for moment in latest_first), or_)]
        reached: dict[str, int] = {}
        marks = []
        for step in self.history.steps:
            bits = reached.pop(step.commit, 0) | starting.get((step.number, False), 0)
            marks.append(bits & at_or_after[bisect_left(times, -step.time + 0.001)] if step.commit else bits)
            for parent in step.parents:
                reached[parent] = reached.get(parent, 0) | bits | starting.get((step.number, True), 0)
        return marks

    def _replaced_versions(self, moments: int) -> Iterator[tuple[str, Sequence[str]]]:
        """Yields each file of code with the versions, other than today's, that it had at any of these moments.

        A manifest is read at every moment that was opened.
        """
        today = self.code.files
        for path, revisions in self.history.revisions.items():
            left, blobs = -1 if path in self.paths.manifests else moments, []
            for step, change in revisions:
                if self._moments_of_step[step.number] & left:
                    left &= ~self._moments_of_step[step.number]
                    blobs += [change.blob] if change.blob and change.blob != today.get(path) else []
                    if not left:
                        break
            if blobs and is_code(path) and revisions[0].change.mode != "160000":
                yield path, blobs
