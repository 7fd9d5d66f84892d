"""Claims that the names of files alone bear out: paths, globs, skills, counts, complete lists and absences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from urllib.parse import unquote

from memtend.checks.code_drift.claims import Cited, Claim, Ending, Evidence, Successor, longest_word, offsets_of
from memtend.checks.code_drift.reading import Page, Span, listed
from memtend.checks.code_drift.successors import folder_today, path_today
from memtend.code.citations import Citation
from memtend.code.comments import any_in_code
from memtend.code.files import is_code, is_test, words_in
from memtend.code.history import History, Step
from memtend.code.manifests import declared
from memtend.code.views import Past, PathIndex, View
from memtend.notes.document import MASK
from memtend.stores.instructions import globs_of
from memtend.text.globs import expand_braces
from memtend.text.paths import (
    folder_of,
    folders_above,
    join,
    leaves_the_repo,
    name_of,
    relative,
    resolved,
    stem_of,
    within,
)

_MOST_NAMESAKES = 3
"""A name that more folders have is a convention, such as `index.ts`, and means no one file."""
_DATA = re.compile(r"(?a)\w\.(?:csv|tsv|jsonl?|ya?ml|toml|ini|xml|txt|env|db|sqlite3?|xlsx?|parquet|pkl|log|pem|key)$")
_MADE_WHEN_NEEDED = re.compile(
    r"(?i)(?:^|[/._-])(?:state|cache|status|lock|pid)\.(?:json|txt|db)$|^\.\w+/(?:rules|commands|skills|agents)$"
)
"""This finds a file of state, and a folder in which an agent's host looks for files if there are any."""
_SCAFFOLD = re.compile(r"^(?:templates?|scaffolds?|skeleton|boilerplate)/")
_WITH_SPACES = re.compile(r"[\w./-]+(?: [\w./()-]*\w)+\.\w{1,5}|[\w./-]+(?: [\w./-]+)+/")
_IS_IN = re.compile(r"\b(?:lives?|is|are|defined|located|implemented|found) in `$")
Tried = set[tuple[str, str | None]]


class Path(Claim):
    """A file or folder, by its whole path, the end of it, or its place in a drawn tree: "See `src/shop/tax.py`."

    `name` is the path as written, `value` the folders that it is drawn in, and `beside` those that it may start at.
    """

    rule = "missing-path"

    @classmethod
    def read(cls, page: Page) -> Cited:
        scope = page.setting.scope
        for citation in page.citations:
            target, span = citation.target, Span(citation.start, citation.end)
            is_link = page.text.endswith("](", 0, citation.start)
            if (
                "." not in target
                and target[-1] != "/"
                and target.count("/") == 1
                and page.text[span.start - 1] == " "
                and not citation.drawn_in
            ):
                continue  # In prose, "client/server" is two words.
            # What starts with a slash, and has no ending, is a route or a slash command.
            if "*" not in target and target.strip("./…") and (target[0] != "/" or "." in citation.name or is_link):
                bases = (*page.setting.bases, *_folders_that_open(page, citation))
                yield cls(citation.drawn_in + target, target, citation.drawn_in, beside=bases), span
                if scope and "/" in target.strip("./") and not citation.drawn_in and target[0] not in "./":
                    yield cls(target, target, within=(scope,), beside=(scope[:-1],)), span
        spaced = [(snippet.text, snippet.span) for snippet in page.inline if _WITH_SPACES.fullmatch(snippet.text)]
        spaced += [(unquote(m[1]), Span(*m.span(1))) for m in re.finditer(r"\]\(([\w./-]+%20[\w./%-]+)\)", page.text)]
        yield from ((cls(text, text, beside=page.setting.bases), span) for text, span in spaced)

    @property
    def words(self) -> Sequence[str]:
        return longest_word(stem_of(self.name)) if _DATA.search(self.name) else ()

    @property
    def triggers(self) -> Iterable[str]:
        return [f"/{name_of(self.name.rstrip('/'))}"]

    @property
    def targets(self) -> list[str]:
        """The folder at the top of a drawn tree may be the repo's own name."""
        return [self.text, self.text.partition("/")[2]] if self.value else [self.text]

    @property
    def readings(self) -> Iterator[str]:
        return (resolved(base, target.lstrip("/")) or "." for target in self.targets for base in self.beside)

    @property
    def readings_in_repo(self) -> list[str]:
        return [path for path in self.readings if not leaves_the_repo(path)]

    @property
    def is_bare(self) -> bool:
        return "/" not in self.text.rstrip("/")

    @property
    def is_a_stand_in(self) -> bool:
        """Tells whether the name only shows a form, as `my_feature.py` does."""
        return any(word.lower() in listed("stand_ins") for word in re.findall(r"[A-Za-z][a-z]*", stem_of(self.name)))

    @property
    def may_lag(self) -> bool:
        """A name that is younger than a removal is as likely to mean another file, if there may be another."""
        return self.is_removable and not self.is_bare and not self.within

    def ends_in(self, paths: PathIndex) -> list[str]:
        """A module or a template may be cited without the ending of its file."""
        without_ending = paths.ending_in_stem(self.text) if "/" in self.text and "." not in self.text else ()
        return sorted({*without_ending, *(path for target in self.targets for path in paths.ending_in(target))})

    def namesakes(self, view: View) -> list[str]:
        found = list(filter(view.has, self.ends_in(view.paths)))
        return [path for path in found if path.startswith(self.within)] if self.within else found

    def holds(self, view: View) -> bool:
        """A bare name stays true wherever its file moves. Nothing is known below a symlink or a submodule."""
        if any(view.has(path) or any(map(view.is_file, folders_above(path))) for path in self.readings):
            return True
        return bool((self.is_bare or self.within) and self.namesakes(view))

    def evidence(self, view: View, tried: Tried) -> Evidence | None:
        if whole := next(filter(view.has, self.readings), None):
            return Evidence(whole)
        paths = [] if self.within or self.text.startswith(("./", "/")) else self.namesakes(view)
        # What follows a domain, as in `licences/github.com/owner/name`, is another project's name.
        paths = [p for p in paths if ("/" in self.text or view.is_file(p)) and not re.search(r"\.(?:com|org|io)/", p)]
        return Evidence(paths[0], "shortened") if 0 < len(paths) <= _MOST_NAMESAKES else None

    def may_have_held(self, past: Past, today: View) -> bool:
        had_a_namesake = 0 < len(self.ends_in(past.paths)) <= _MOST_NAMESAKES * (
            1 if self.is_bare else 3
        ) and not self.namesakes(today)
        return had_a_namesake or any(path in past.paths for path in self.readings)

    def last_lost(self, past: Past, is_new: bool) -> Step | None:
        whole = next((path for path in self.readings if path in past.paths), None)
        return (
            last_removal(whole, past.history)
            if whole and self.text.strip("./").count("/") >= (1 if is_new else 2)
            else None
        )

    def successor(self, end: Ending, today: View) -> Successor | None:
        namesakes = self.namesakes(today)
        if (end.detail and namesakes) or _fills_and_empties(end.path, end.history):
            return None
        if any(map(_SCAFFOLD.search, namesakes)):
            return None  # The note is about the projects that are made from this one.
        if self.is_bare and any(self.text in (declared("package", m, today.text(m)) or ()) for m in today.manifests()):
            return None  # It is the name of the product, as "chart.js" is.
        removed = [change.path for change in end.step.changes if change.path.startswith(f"{end.path}/")]
        if removed and end.path not in end.history.revisions:
            new = folder_today(end.path, end.step, end.history, today.code)
        else:
            new = path_today(end.path, end.history, today.code)
        if not new and (_MADE_WHEN_NEEDED.search(end.path) or self.is_named_by_code(today)):
            return None  # It was taken out of git, or is made when the code runs.
        return Successor(new, new, unless_ignored=(end.path, f"{end.path}/", *removed[:100]))

    def is_named_by_code(self, view: View) -> bool:
        paths = sorted(view.holding(*self.words)) if self.words else ()
        return any(any_in_code(path, text := view.text(path), offsets_of(name_of(self.name), text)) for path in paths)

    def is_missing_from(self, view: View) -> bool:
        """Tells whether this is beyond doubt a path of the repo, in a folder that is there, and yet is not there."""
        if self.is_bare or self.value or self.within or not Citation(self.name, 0).is_file or self.is_a_stand_in:
            return False
        is_at_home = any(view.has(folder_of(path)) for path in self.readings if folder_of(path))
        # With an ending that no file has, it is a name in a package, such as `internal/fees.Round`.
        is_lost = is_at_home and not self.holds(view) and not self.namesakes(view)
        return is_lost and any(path.endswith("." + self.name.rpartition(".")[2]) for path in view.paths.files)

    def renamed(self, note: Page, place: Span, end: Ending, successor: Successor) -> str | None:
        """Writes the new name in the manner of the old. A file that left its folder needs the tree drawn anew."""
        old, new = end.path, successor.text
        if MASK in new or name_of(old) != name_of(self.name.rstrip("/")):
            return None
        if self.value and not new.startswith(old.removesuffix(self.name.rstrip("/"))):
            return None
        name = _rewritten(self.name, old, new, note.note.folder)
        name = name.replace(" ", "%20") if note.text.endswith("](", 0, place.start) else name
        return name.replace("/", "\\") if "\\" in note.text[place.start : place.end] else name


def _folders_that_open(page: Page, citation: Citation) -> Iterator[str]:
    """Yields the folders that a path may be meant from, because they open its list item, its list or its section."""
    block, span = page.block_at(citation.start)
    if block and "/" in citation.target and not citation.drawn_in:
        texts = page.text[span.start : citation.start], block.lead_in, *block.headings[-1:]
        yield from (found[1] for text in texts if (found := re.match(r"[\W_]*?([\w.-][\w./-]*)/(?![\w.])", text)))


def last_removal(path: str, history: History) -> Step | None:
    """Returns the step that took a file away, or the last file of a folder."""
    files = [path] if path in history.revisions else [file for file in history.revisions if file.startswith(f"{path}/")]
    return min(filter(None, map(history.last_removal, files)), key=lambda step: step.number, default=None)


def _fills_and_empties(folder: str, history: History) -> bool:
    """Git has no empty folders, so an inbox is gone whenever it has been worked off."""
    balance: Counter[int] = Counter()
    for file in (file for file in history.revisions if file.startswith(f"{folder}/")):
        for step, change in history.revisions[file]:
            balance[step.number] += (change.status == "A") - (change.status == "D")
    counts = accumulate(balance[number] for number in sorted(balance, reverse=True) if balance[number])
    return sum(count == 0 for count in counts) > 1


def _rewritten(target: str, old: str, new: str, folder: str) -> str:
    slash = "/" if target.endswith("/") else ""
    if target.startswith("../") or (folder and resolved(folder, target.lstrip("/")) == old):
        return relative(new, folder) + slash
    lead = next((lead for lead in ("./", "/") if target.startswith(lead)), "")
    left_out = old.removesuffix(target.removeprefix(lead).rstrip("/"))
    return name_of(new) if "/" not in target and left_out else lead + new.removeprefix(left_out) + slash


class Stray(Path):
    """A file that no commit has had, in a list of files that are all there, or said to be in a folder that is there.

    `within` are the other files of the list.
    """

    rule, is_removable, is_announced, was_never_there = "maybe-drifted", False, False, True

    @classmethod
    def read(cls, page: Page) -> Cited:
        for entries in _lists(page) if not page.setting.is_on_demand else ():
            files = [entry for entry in entries if entry.is_file and not entry.drawn_in]
            for file in files if len(files) < 50 else ():
                shape = folder_of(file.target), file.name.rpartition(".")[2]
                others = [f.target for f in files if (folder_of(f.target), f.name.rpartition(".")[2]) == shape]
                if len(others := [other for other in others if other != file.target]) > 1:
                    claim = cls(file.target, file.target, within=tuple(others), beside=page.setting.bases)
                    yield claim, Span(file.start, file.end)
        for file in page.citations if page.setting.is_instructions and not page.setting.is_on_demand else ():
            if (
                file.is_file
                and file.target.count("/") > 1
                and _IS_IN.search(page.text[max(0, file.start - 20) : file.start])
            ):
                yield cls(file.target, file.target, beside=page.setting.bases), Span(file.start, file.end)

    @property
    def words(self) -> Sequence[str]:
        return longest_word(stem_of(self.name))

    def namesakes(self, view: View) -> list[str]:
        return view.ending_in(name_of(self.name))

    def may_have_held(self, past: Past, today: View) -> bool:
        return not past.paths.ending_in(name_of(self.name)) and not self.is_a_stand_in

    def evidence(self, view: View, tried: Tried) -> Evidence | None:
        homes = [{folder_of(path) for path in view.ending_in(other)} for other in self.within]
        shared = sorted(
            set.intersection(*homes) if homes else filter(view.has, filter(None, map(folder_of, self.readings)))
        )
        return Evidence(join(shared[0], name_of(self.name))) if shared else None

    def successor(self, end: Ending, today: View) -> Successor | None:
        return None if self.is_named_by_code(today) else Successor(unless_ignored=(end.path,))


def _lists(page: Page) -> Iterator[list[Citation]]:
    """Yields the entries of each folder of a drawn tree, and the words that open the items of each list or table."""
    drawn: dict[tuple[int, str], list[Citation]] = {}
    for entry in page.drawn:
        block = page.block_at(entry.start)[0]
        drawn.setdefault((block.line if block else 0, entry.drawn_in), []).append(entry)
    yield from drawn.values()
    opening = re.compile(r"[\s|*+-]*(?:\d+\. +)?\[?`([\w.@/-]+)`|[\s|*+-]*\[?([\w.-]+[./][\w./-]*)|[\s|*+-]*(…|etc)")
    lists = groupby(page.blocks, lambda pair: (pair[0].kind, pair[0].lead_in, pair[0].headings, pair[0].depth))
    for (kind, *_), blocks in lists:
        if kind in ("item", "row"):
            starts = [opening.match(page.text, *span) for _, span in blocks]
            yield [
                Citation(start[start.lastindex or 0], start.start(start.lastindex or 0)) for start in starts if start
            ]
        for _, span in blocks if kind == "code" else ():
            rows = re.compile(r"(?m)^([\w.-]+/?)(?: {2,}| +[#—-] )\S").finditer(page.text, *span)
            yield [Citation(row[1], row.start()) for row in rows]


_GLOB = re.compile(r"(?=[^*]*+\*)(?=.*\w/|.*/\w)[\w./*{},@-]+")


class Glob(Claim):
    """A pattern that matched some file, in a rule's header or in the text: "Handlers are in `src/api/*.ts`."."""

    rule = "missing-path"

    @classmethod
    def read(cls, page: Page) -> Cited:
        found = [
            (each.text, each.start) for each in page.inline if _GLOB.fullmatch(each.text) and each.text[0] not in "/*"
        ]
        for glob, at in (*found, *(globs_of(page.note) if page.setting.is_instructions else ())):
            yield cls(glob), Span(at, at + len(glob))

    @property
    def triggers(self) -> Iterable[str]:
        plain = [part for part in self.text.split("/") if re.fullmatch(r"\w[\w.-]*", part)]
        return [f"/{plain[-1]}" if plain and "{" not in self.text else "/"]

    def matches(self, paths: Iterable[str]) -> Iterator[str]:
        """A glob may be meant from any folder, and a star may be meant to cross folders."""
        for glob in expand_braces(re.sub(r"^(?:\.{0,2}/)+", "", self.text).rstrip("/")):
            pieces = re.split(r"(?:\*\*/|[*?]|\[[^\]]*\])+", glob)
            pattern = re.compile("(?:^|/)" + ".*".join(map(re.escape, pieces[:5])) + "(?:/|$)" * (len(pieces) <= 5))
            longest = max(pieces, key=len)
            yield from (path for path in paths if longest in path and pattern.search(path))

    def holds(self, view: View) -> bool:
        return any(map(view.is_file, self.matches(view.paths.files)))

    def evidence(self, view: View, tried: Tried) -> Evidence | None:
        found = min(filter(view.is_file, self.matches(view.paths.files)), default=None)
        return Evidence(found) if found else None

    def may_have_held(self, past: Past, today: View) -> bool:
        return any(self.matches(past.paths.files))

    def last_lost(self, past: Past, is_new: bool) -> Step | None:
        removals = map(past.history.last_removal, self.matches(past.paths.files if is_new else ()))
        return min(filter(None, removals), key=lambda step: step.number, default=None)

    def successor(self, end: Ending, today: View) -> Successor | None:
        return Successor(remark="no file matches this glob any more", unless_ignored=(end.path,))


_SKILL = re.compile(r"(?:`/|/(?<=\s/)(?=[a-z]+-))([a-z][\w-]{2,})(?=[`\s,])|`([\w-]{3,})` (?=skill|subagent|agent\b)")
_HOME_OF_SKILLS = re.compile(r"(?:^|/)(?:skills|commands|agents|prompts)/")


class Skill(Claim):
    """One of the repo's own skills, commands or subagents: "Ship with `/release`.", "the `mooring` skill"."""

    rule = "missing-command"

    @classmethod
    def read(cls, page: Page) -> Cited:
        for found in _SKILL.finditer(page.text):
            yield cls(found[found.lastindex or 0]), Span(*found.span(found.lastindex or 0))

    @property
    def triggers(self) -> Iterable[str]:
        return [f"/{name}" for name in self.file_names]

    @property
    def file_names(self) -> list[str]:
        return [self.text + ending for ending in ("", ".md", ".prompt.md", ".agent.md", ".toml")]

    def holds(self, view: View) -> bool:
        return any(_HOME_OF_SKILLS.search(path) for name in self.file_names for path in view.ending_in(name))

    def evidence(self, view: View, tried: Tried) -> Evidence | None:
        paths = (path for name in (f"{self.text}/SKILL.md", *self.file_names[1:]) for path in view.ending_in(name))
        return next((Evidence(path) for path in paths if path[0] == "." and _HOME_OF_SKILLS.search(path)), None)

    def may_have_held(self, past: Past, today: View) -> bool:
        return any(map(past.paths.ending_in, self.file_names))

    def successor(self, end: Ending, today: View) -> Successor | None:
        return Successor(unless_ignored=(end.path,))


_USUAL = re.compile(r"(?i)\..*|__init__\.py|(?:index|mod|lib|main|readme|claude|agents)\.\w+")
"""An author may leave such a file out of a count or a list of all."""


class Count(Claim):
    """How many files a folder has: "`probes/` holds 3 shell scripts". `name` is the folder, and `value` the number."""

    doubt, is_removable, may_lag = "gives a count", False, True

    @classmethod
    def read(cls, page: Page) -> Cited:
        number = rf"(?<![\w.~+<>-])(?<!about )(?<!over )(\d{{1,4}}|{'|'.join(listed('numbers'))})"
        for count in re.finditer(
            rf"{number} (?:(?:[\w.`*+#-]+ ){{0,2}}?([a-z]{{3,}}s)\b|(?=in `?[\w./-]+/))", page.text
        ):
            cited = page.citations_in(sentence := page.sentence_at(count.start()))
            folders = [each for each in cited if not each.is_file and (each.drawn_in or "/" in each.target)]
            after = [
                each for each in folders if re.fullmatch(r" ?(?:in|under) `?", page.text[count.end() : each.start])
            ]
            before = [each for each in folders if each.end <= count.start() <= each.end + 60][-1:]
            if before and re.search(r"(?i)\b(?:to|into) +`?$", page.text[sentence.start : before[0].start]):
                continue  # It counts what is to go there.
            noun = count[2] or ("files" if " files" in page.text[slice(*sentence)] else "")
            value = count[1] if count[1].isdigit() else str(listed("numbers").index(count[1]) + 2)
            for folder in (after or before)[:1] if noun and int(value) > 1 else ():
                if noun in listed("counted") or noun in folder.name:
                    path = Path(
                        folder.drawn_in + folder.target, folder.target, folder.drawn_in, beside=page.setting.bases
                    )
                    text = count[0] if count[2] else f"{count[1]} in {folder.target}"
                    yield cls(text, path.text, value, beside=(*path.readings,)), Span(*count.span())

    @staticmethod
    def is_in(text: str) -> bool:
        """Tells whether a text counts things of any sort, which only a reader can check: "It has 19 tools."."""
        units = r"\w*seconds|minutes|hours|days|weeks|months|years|times|spaces|char\w*|[a-z]*bytes|lines|columns"
        counts = re.finditer(rf"(\S* |^)\(?\d{{1,4}}\+? (?:[\w-]+ )?(?!{units})[a-z]{{3,}}[^\Wsui]s\b", text)
        # After a name, as in "Next.js 16 routes", the number is a version.
        return any(count[1].lower() == count[1] or count[1] in ("The ", "All ") for count in counts)

    @property
    def triggers(self) -> Iterable[str]:
        return [f"/{name_of(self.name.rstrip('/'))}"]

    def holds(self, view: View) -> bool:
        counts = [_counts(folder, view) for folder in self._folders(view)]
        return not counts or any(int(self.value) in each.values() for each in counts)

    def evidence(self, view: View, tried: Tried) -> Evidence | None:
        """A count that was off by a twentieth was right enough."""
        counts = (
            (count, folder, way) for folder in self._folders(view) for way, count in _counts(folder, view).items()
        )
        count, folder, way = min(counts, key=lambda each: abs(each[0] - int(self.value)), default=(0, "", ""))
        return Evidence(folder, way) if abs(count - int(self.value)) <= round(int(self.value) / 20) and way else None

    def successor(self, end: Ending, today: View) -> Successor | None:
        count = _counts(end.path, today)[end.detail]
        is_off = abs(count - int(self.value)) > round(int(self.value) / 20)
        return Successor(str(count), end.path) if count and is_off else None

    def _folders(self, view: View) -> list[str]:
        found = [path for path in self.beside if view.has(path)][:1] or view.ending_in(self.name)
        return found if len(found) <= _MOST_NAMESAKES else []


def _counts(folder: str, view: View) -> Counter[str]:
    """Counts what a folder holds in each way that an author might, the likeliest first."""
    files = sorted((within(path, folder) for path in view.below(folder)), key=lambda file: "/" in file)
    counts: Counter[str] = Counter()
    for file in files:
        kinds = [file.rpartition(".")[2], "any"]
        depths = ["all"] if "/" in file else ["top", "all"]
        sorts = ["every"] if _USUAL.fullmatch(name_of(file)) or is_test(file) else ["every", "own"]
        counts.update(f"{kind} {depth} {sort}" for kind in kinds for depth in depths for sort in sorts)
    counts["folders"] = len({file.partition("/")[0] for file in files if "/" in file})
    return counts


_LEAST_LISTED = 3


class CompleteList(Claim):
    """A list or a drawing that named all that a folder held, and now lacks a quarter of it. `beside` are its names."""

    is_removable = False

    @classmethod
    def read(cls, page: Page) -> Cited:
        for entries in _lists(page):
            names = tuple(entry.name for entry in entries)
            is_one_folder = len({folder_of(entry.target.rstrip("/")) for entry in entries}) == 1
            if not entries or not (entries[0] in page.drawn or _is_titled_as_whole(page, entries[0].start)):
                continue
            if (
                len(names) >= _LEAST_LISTED
                and is_one_folder
                and all(re.search(r"^(?!etc$)[^*…]*\w[^*…]*$", n) for n in names)
            ):
                first = entries[0]
                folder = name_of(folder_of((first.drawn_in + first.target).rstrip("/")))
                yield cls(f"{', '.join(names[:2])}, …", folder, beside=names), Span(first.start, first.end)

    @property
    def triggers(self) -> Iterable[str]:
        return ["/"]

    def dated_by(self, written: str) -> Sequence[str]:
        return self.beside

    def holds(self, view: View) -> bool:
        lacking = [len(self._unlisted(folder, view)) for folder in self._folders(view)]
        return not lacking or min(lacking) < 2 or 3 * min(lacking) < len(self.beside)

    def evidence(self, view: View, tried: Tried) -> Evidence | None:
        whole = (folder for folder in self._folders(view) if all(view.has(join(folder, name)) for name in self.beside))
        return next((Evidence(folder) for folder in whole if not self._unlisted(folder, view)), None)

    def successor(self, end: Ending, today: View) -> Successor | None:
        names = self._unlisted(end.path, today)
        remark = f"it lacks {len(names)} entries, such as {' and '.join(names[:2])}"
        return Successor(remark=remark) if len(names) > 1 else None

    def gap(self, view: View) -> str:
        """Says what the list leaves out of its folder, or returns ""."""
        folders = self._folders(view)
        names = self._unlisted(folders[0], view) if len(folders) == 1 else []
        return f"lists what {folders[0]}/ holds, but not {' or '.join(names[:2])}" if names else ""

    def _folders(self, view: View) -> list[str]:
        """Returns the folders below the root that hold most of the names."""
        homes = Counter(folder_of(path) for name in self.beside for path in view.ending_in(join(self.name, name)))
        return sorted(folder for folder, count in homes.items() if folder and 2 * count > len(self.beside))

    def _unlisted(self, folder: str, view: View) -> list[str]:
        """Only entries of the sorts that the list has count: folders, or files with the same endings."""
        entries = {within(path, folder).partition("/")[0] for path in view.below(folder)}
        endings = {name.rpartition(".")[2] if "." in name else "" for name in self.beside}
        alike = (name for name in entries if (name.rpartition(".")[2] if "." in name else "") in endings)
        return sorted(n for n in alike if n not in self.beside and not _USUAL.fullmatch(n) and not is_test(f"{n}/"))


def _is_titled_as_whole(page: Page, offset: int) -> bool:
    """A list of files is mostly a choice, unless it stands under "Layout" or "Packages"."""
    block = page.block_at(offset)[0]
    words = set(words_in(" ".join([block.lead_in[-60:], *block.headings[-1:]]).lower())) if block else set()
    return not words.isdisjoint(listed("whole")) and words.isdisjoint(listed("partial"))


_NONE_OF = (
    r"(?:[Tt]here (?:is|are) (?:currently |still )?no|(?:repo|repository|project|codebase) (?:currently )?has no)"
)
_ENDS_THERE = r"(?= (?:yet|here|at all|configured|set up|in (?:this|the) (?:repo|project|codebase))|\s*(?:[.,;:(—]|$))"
_THING = r"(?:`([\w./-]+)`(?: file| folder| directory)?|(?:automated |unit )?(tests|test suite|CI)(?: pipeline)?)"
_ABSENT = re.compile(
    rf"{_NONE_OF} {_THING}{_ENDS_THERE}|\b[Nn]o {_THING}(?: exists?)? yet"
    r"|`([\w./-]+)` does(?: not|n't) (?:exist yet|yet exist)",
    re.MULTILINE,
)
_CI = re.compile(r"\.github/workflows/.*|\.gitlab-ci\.yml|\.circleci/.*")


class Absence(Claim):
    """Something that the repo is said to lack: "There is no `Dockerfile` yet.", "This repo has no tests."."""

    doubt, is_removable, is_negative = "says that something does not exist", False, True

    @classmethod
    def read(cls, page: Page) -> Cited:
        for found in _ABSENT.finditer(page.text) if "no " in page.text or "yet" in page.text else ():
            name, scope = found[found.lastindex or 0], page.setting.scope
            yield cls(f"no {name}", name, scope, beside=page.setting.bases), Span(*found.span())

    @property
    def triggers(self) -> Iterable[str]:
        return ["/"]

    def present(self, view: View) -> str:
        if self.name in ("tests", "test suite"):
            tests = (path for path in view.below(self.value[:-1]) if is_code(path) and is_test(path))
            return next((path for path in tests if {"test", "spec"} & {*words_in(path.lower().replace("_", " "))}), "")
        if self.name == "CI":
            return next(filter(_CI.fullmatch, view.below("")), "")
        return next(filter(view.has, (resolved(base, self.name) for base in self.beside)), "")

    def holds(self, view: View) -> bool:
        return not self.present(view)

    def evidence(self, view: View, tried: Tried) -> Evidence | None:
        return Evidence("") if self.holds(view) else None

    def successor(self, end: Ending, today: View) -> Successor | None:
        return Successor(path=self.present(today), remark=f"there is {self.present(today)}")
