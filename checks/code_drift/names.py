"""Claims about what the code spells out: names, flags, routes, quoted code, and the lines at which they stand."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from memtend.checks.code_drift.claims import (
    MOST_MENTIONS,
    Cited,
    Ending,
    FileClaim,
    Successor,
    first_offsets_of,
    line_around,
    longest_word,
    offsets_of,
)
from memtend.checks.code_drift.reading import CONFIG, LONGEST_LINE, Page, Span, listed
from memtend.checks.code_drift.renames import declares, declares_flag
from memtend.checks.code_drift.successors import name_today
from memtend.code.comments import any_in_code
from memtend.code.files import is_code, is_test, words_in
from memtend.code.manifests import declared
from memtend.code.views import View
from memtend.notes.document import MASK
from memtend.text.sentences import one_line

# A word is no part of a path, a file name, an address or a pattern such as `on_*`.
_WORD = re.compile(
    r"(?<![\w/\\*-])[A-Za-z_]\w{3,99}+(?:-\w+)*+(?![/\\*]\w|(?<=_)[*<{])"
    r"(?!\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|swift|sh|md|json|ya?ml|toml|vue|razor|html|css|sql|[ch]p{0,2})\b)",
    re.ASCII,
)
COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^_]_[^_]")
_LOCAL = re.compile(r"\s+(?:(?:const|let|var|val)\s|[\"']?\w+[\"']?(?:, \w+)* ?(?::=|=|:))")
_KIND = r"(?i:function|method|class|constant|variable|component|struct|interface)"


class Name(FileClaim):
    """A function, class, constant, environment variable or config key: "Fees go through `round_fee()`."

    `within` a file, it is also a claim about its place: "`round_fee` in `fees.py`". `value` says "sample" for
    a name in a code block, which may share a name with any local variable or test by chance.
    """

    rule = "missing-name"

    @classmethod
    def read(cls, page: Page) -> Cited:
        named = [(page.text[slice(*span)], span, _is_code_block(page, span.start)) for span in _names(page)]
        of_samples = {n for n, span, in_code in named if in_code and _is_own_to_sample(n, page.text, span.start)}
        for name, span, is_in_code in named:
            if (is_in_code and name in of_samples) or (name.isupper() and name.startswith(listed("variables"))):
                continue
            is_plain = not COMPOUND.search(name) and not page.text.startswith("(", span.end)
            for within in page.confinements(span.start):
                claim = cls(name, value="sample" * is_in_code, within=within)
                if not within or not is_plain:
                    yield claim, span

    @property
    def words(self) -> Sequence[str]:
        return longest_word(self.text)

    def concerns(self, path: str) -> bool:
        return super().concerns(path) and is_code(path)

    def made_by(self, path: str, text: str) -> str:
        if self.value and is_test(path) and not self.is_placed:
            return ""
        lines = (line_around(text, at) for at in _declarations(self.text, path, text))
        may_be_local = self.text.isupper() or not (self.value or is_test(path))
        return next((line for line in lines if may_be_local or not _LOCAL.match(line)), "")

    def is_left_in(self, path: str, text: str) -> bool:
        return any_in_code(path, text, offsets_of(self.text, text))

    def successor(self, end: Ending, today: View) -> Successor | None:
        # A variable that config sets, and that is named after a dependency, is that one's.
        if self.text.isupper() and CONFIG.search(end.path):
            needs = (name for path in today.manifests() for name in declared("needs", path, today.text(path)) or ())
            if any(self.text.partition("_")[0].lower() == words_in(f"{name} _")[0] for name in needs):
                return None
        anywhere = type(self)(self.text)
        if self.within and anywhere.holds(today):
            home = anywhere.evidence(today, set())
            is_moved = home and any(change.path == home.path for change in end.step.changes)
            if self.is_placed and home and is_moved:
                return Successor(remark=f"it is now declared in {home.path}", rule="maybe-drifted")
            if is_moved or not home or (self.is_placed and self.text.isupper()):
                return None
        name, path = name_today(self.text, end, today.code)
        return Successor(name, path) if name and not self._has_namesake(end, today) else Successor()

    def _has_namesake(self, end: Ending, today: View) -> bool:
        """Tells whether another file that the note may mean once declared the name too, so that no rename is sure."""
        ending, revisions = end.path.rpartition(".")[2], end.history.revisions
        near = {*today.holding(*self.words), *(change.path for change in end.step.changes)} - {end.path}
        for path in (path for path in near if path.endswith(ending) and self.concerns(path)):
            blobs = [change.old_blob for _, change in revisions.get(path, ()) if change.old_blob]
            if any(self.made_by(path, today.code.text(path, blob)) for blob in blobs[:MOST_MENTIONS]):
                return True
        return False

    def renamed(self, note: Page, place: Span, end: Ending, successor: Successor) -> str | None:
        """A plain word is rewritten only where it is called, and a member only of something that its file knows."""
        before, after = note.text[max(0, place.start - 80) : place.start], note.text[place.end : place.end + 12]
        is_called = after.startswith("(") or re.search(_KIND + " `$", before) or re.match(f"` {_KIND}", after)
        owner = re.search(r"(\w+)(?:\.|::|#|->)$", before)
        if owner and owner[1].lower() not in f"{end.path} {end.before}".lower():
            return None
        return successor.text if is_called or owner or COMPOUND.search(self.text) or "-" in self.text else None


def _names(page: Page) -> Iterator[Span]:
    """A compound such as `round_fee` is a name anywhere. A plain word is one only where backticks hold little else."""
    for word in re.finditer(r"(?a)(?<![\w-])(?=\w+?[A-Z_])\w++(?!-\w)", page.text):
        if COMPOUND.search(word[0]) and _WORD.match(page.text, word.start()):
            yield Span(*word.span())
    for snippet in page.inline:
        head = re.split(r"[(=]|: ", snippet.text, maxsplit=1)[0]
        if " " not in head.partition(":")[0].strip():
            words = _WORD.finditer(page.text, snippet.start, snippet.start + len(head))
            yield from (Span(*word.span()) for word in words if "-" in word[0] or not COMPOUND.search(word[0]))


def _is_own_to_sample(name: str, text: str, offset: int) -> bool:
    """Tells whether a line of a code block makes the name itself, as a variable or a function to write."""
    line = line_around(text, offset)[:LONGEST_LINE]
    return not name.isupper() and declares(name, "", line) and not line.lstrip().startswith(name + "(")


def _declarations(name: str, path: str, text: str) -> Iterator[int]:
    for at in first_offsets_of(name, text):
        line = line_around(text, at)
        if len(line) < LONGEST_LINE and declares(name, path, line) and any_in_code(path, text, [at]):
            yield at


class Flag(Name):
    """An option of the repo's own command: "`dock load --dry-run`". `beside` are the words of that command."""

    @classmethod
    def read(cls, page: Page) -> Cited:
        for flag in re.finditer(r"(?a)--(?<![\w/\\*-]--)[a-z][a-z0-9]++(?:-[a-z0-9]+)*+", page.text):
            before = page.text[max(0, flag.start() - 400) : flag.start()].replace("\\\n", " ")
            is_in_code = before.rpartition("\n")[2].count("`") % 2 or _is_code_block(page, flag.start())
            command = re.split(r"[`\n|&;]", before)[-1].split() if is_in_code else []
            block = page.block_at(flag.start())[0]
            # A flag that stands alone belongs to any program that its note or its section is named after.
            titles = " ".join([page.note.stem, *(block.headings if block else ())])
            topic = re.findall(r"[a-z]+", titles.replace("CLAUDE", "").lower())
            if flag[0] != "--help" and set(command[:3] or topic).isdisjoint(listed("programs")):
                own = tuple(word for word in command if re.fullmatch(r"[a-z][\w-]+", word))
                yield cls(flag[0], beside=own[-1:] if len(own) > 1 else ()), Span(*flag.span())

    @property
    def spellings(self) -> set[str]:
        """Many parsers derive `--dry-run` from "dry-run", `dry_run` or `dryRun`."""
        first, *rest = self.text[2:].split("-")
        derived = {"_".join([first, *rest]), first + "".join(map(str.title, rest))} if rest else ()
        return {self.text, f'"{self.text[2:]}"', f"'{self.text[2:]}'", *derived}

    @property
    def words(self) -> Sequence[str]:
        return sorted({word for spelling in self.spellings for word in words_in(spelling)})

    def candidates(self, view: View) -> Iterable[str]:
        return set().union(*(view.holding(*words_in(spelling)) for spelling in self.spellings))

    def made_by(self, path: str, text: str) -> str:
        if self.text[2:] not in text or not all(word in f"{path} {text}" for word in self.beside):
            return ""
        places = (at for spelling in (self.text, f'"{self.text[2:]}"') for at in offsets_of(spelling, text))
        declaring = (at for at in places if declares_flag(self.text, line_around(text, at)[:LONGEST_LINE]))
        return next((line_around(text, at) for at in declaring if any_in_code(path, text, [at])), "")

    def is_left_in(self, path: str, text: str) -> bool:
        return any_in_code(path, text, (at for spelling in self.spellings for at in offsets_of(spelling, text)))


def _is_code_block(page: Page, offset: int) -> bool:
    block = page.block_at(offset)[0]
    return block is not None and block.kind == "code"


_ROUTE = re.compile(r"(?:\b(?:GET|POST|PUT|PATCH|DELETE)`? +`?|`(?=/api/))(/[\w/:{}\[\]<>.-]*[\w}\]>])")
_ROUTE_IN_CODE = re.compile(
    r"""(?i)(?:\b(?:get|post|put|patch|delete|route|path|handle(?:func)?)|mapping|\bmap[a-z]+)[( ]\s*"""
    r"""["'](?:[A-Z]+ )?(/?[\w/:{}<>.-]+)["']"""
)
_FILE_OF_A_ROUTE = re.compile(r"/(?:route|\+server|index)\.\w+$|\.(?:(?:get|post|put|patch|delete)\.)?[jt]s$")


class Route(FileClaim):
    """An HTTP route, declared by a call or by the place of a file: "`POST /api/boats/:id/survey`".

    `name` is its last part that is no parameter.
    """

    rule = "missing-name"

    @classmethod
    def read(cls, page: Page) -> Cited:
        for route in _ROUTE.finditer(page.text) if " /" in page.text or "`/" in page.text else ():
            if parts := [part for part in _shape(route[1]).split("/") if re.fullmatch(r"[\w-]{3,}", part, re.ASCII)]:
                yield cls(route[1], parts[-1]), Span(*route.span(1))

    @property
    def words(self) -> Sequence[str]:
        return longest_word(self.name)

    @property
    def triggers(self) -> Iterable[str]:
        return [*self.words, f"/{self.name}", f"/{self.name}.ts", f"/{self.name}.js"]

    def candidates(self, view: View) -> Iterable[str]:
        named = [path for end in ("", ".ts", ".js") for path in view.paths.ending_in(self.name + end)]
        return {*super().candidates(view), *named, *(file for path in named for file in view.paths.below(path))}

    def concerns(self, path: str) -> bool:
        return is_code(path) and not is_test(path)

    def made_by(self, path: str, text: str) -> str:
        route = _shape(self.text)
        if text and _FILE_OF_A_ROUTE.search(path) and _shape("/" + _FILE_OF_A_ROUTE.sub("", path)).endswith(route):
            return path
        for at in first_offsets_of(self.name, text):
            call = _ROUTE_IN_CODE.search(line := line_around(text, at)[:LONGEST_LINE])
            is_served = call and "await " not in line and "return " not in line and self.name in call[1]
            if (
                call
                and is_served
                and route.endswith("/" + _shape(call[1]).strip("/"))
                and any_in_code(path, text, [at])
            ):
                return line
        return ""

    def is_left_in(self, path: str, text: str) -> bool:
        """A router may be put together from prefixes, so any string that ends a route in this part counts."""
        parts = re.finditer(rf"""(?:/|["':]){re.escape(self.name)}(?:["'`?,]|/["'`:{{<$]|$)""", text, re.MULTILINE)
        places = [
            part.start() for part in parts if not re.match(r"\s*(?:import|from|\})", line_around(text, part.start()))
        ]
        return bool(self.made_by(path, text)) or any_in_code(path, text, places)


def _shape(route: str) -> str:
    """Writes each parameter of a route as `*`, and leaves out the folders that only group routes."""
    return re.sub(r"(?<=/)[:{\[<][^/]*", "*", re.sub(r"/\([^/]*\)(?=/)", "", route))


_SHORTEST_QUOTE = 12
_SYNTAX = re.compile(r"\w ?\([^)]|[\w)\]] ?[=<>!]?= ?\S|\w\[[^\]]|^\w+: [\d\"']|^[A-Z][a-z]+(?: [a-z]+){2}")
"""This finds a call, an assignment or comparison, a subscript, a key with its value, or the text of a message."""
_COMMAND_LINE = re.compile(r"[\w./-]+(?: [\w./:-]+)* --?[a-z]")
_SIGNATURE = re.compile(
    r"(?:\w+ = )?(?:await )?(?:\w+[.:]+)*(\w+)\((?:[^\W\d][\w.:\[\]<> ]*+,? ?)*+\)(?: ?(?:->|:).*)?"
)
_SAYS = re.compile(
    r"""\b(?:says|reads|prints|logs|shows|raises|throws|message|section|heading)\b:? ["“]([^"“”`\n]{12,200})["”]"""
)


class Quote(FileClaim):
    """Code or a message as a file has it: "It waits with `sleep(tries * 2)`", "`README.md` says "Bring a towel"."."""

    @classmethod
    def read(cls, page: Page) -> Cited:
        for snippet in filter(lambda snippet: _is_quoted_code(snippet.text), page.inline):
            # With an arrow to its like, the sentence tells how to rewrite such code.
            sentence, opening = page.text[slice(*page.sentence_at(snippet.start))], words_in(snippet.text)[0]
            if f"`{opening}" not in sentence.partition("→")[2] or f"`{opening}" not in sentence.partition("→")[0]:
                # A skill teaches how to write code, so it quotes the repo only where it names the file.
                files = page.files_beside(snippet.start)
                for within in {files} - {()} if page.setting.is_on_demand else {(), files}:
                    yield cls(one_line(snippet.text), within=within), snippet.span
        for quote in _SAYS.finditer(page.text) if ' "' in page.text or "“" in page.text else ():
            if files := page.files_beside(quote.start()):
                yield cls(quote[1].rstrip(".,"), within=files), Span(*quote.span(1))

    @property
    def words(self) -> Sequence[str]:
        return words_in(self.text)

    def candidates(self, view: View) -> Iterable[str]:
        return view.holding(*self.words)

    def made_by(self, path: str, text: str) -> str:
        """Tests and examples hold every kind of call and message, so one counts only if the note names it."""
        if (is_test(path) or "examples/" in path) and not self.is_placed:
            return ""
        places = (found.start() for found in _loosely(self.text).finditer(text) if "\n" not in found[0])
        lines = ((at, line) for at in places if len(line := line_around(text, at)) < LONGEST_LINE)
        return next((line for at, line in lines if not is_code(path) or any_in_code(path, text, [at])), "")

    def is_left_in(self, path: str, text: str) -> bool:
        """A method may now be called on a variable of another name."""
        return bool(_loosely(re.sub(r"^\w+(?=\.\w+\()", "", self.text)).search(text))

    def successor(self, end: Ending, today: View) -> Successor | None:
        """A call with nothing but names in it only shows how to call a function, which holds while that stands."""
        call = _SIGNATURE.fullmatch(self.text)
        return None if call and Name(call[1]).holds(today) else Successor()


@lru_cache(maxsize=4096)
def _loosely(code: str) -> re.Pattern[str]:
    """Returns a pattern for code that allows what a formatter may change: spaces, quotes, and a comma at the end."""
    tokens = re.findall(r"\w+|\S", re.sub(r",\s*(?=[)\]}])", "", code.rstrip(";,")))
    forms = dict.fromkeys("\"'`", "[\"'`]") | {closing: rf"(?:,\s*)?\{closing}" for closing in ")]}"}
    return re.compile(r"\s*+".join(forms.get(token) or re.escape(token) for token in tokens))


def _is_quoted_code(text: str) -> bool:
    """Tells whether the text is more than a name, a bare call or a command line."""
    if len(text) < _SHORTEST_QUOTE or MASK in text or "..." in text:
        return False
    return bool(_SYNTAX.search(text) and re.search(r"\w{4}", text, re.ASCII) and not _COMMAND_LINE.match(text))


_LINES = re.compile(r"(?::|#L|`? \(?(?:lines? ~?|L))(\d{1,6})(?:[-–]L?(\d{1,6}))?(?!\w)")
_NEAR = 2
_FAR = 10


class Line(FileClaim):
    """A line number, with a name or the line's text beside it: "`round_fee` (`fees.py:42`)".

    `name` is that name or text, and `value` the first and last line.
    """

    is_announced = False  # Lines move in most commits.

    @classmethod
    def read(cls, page: Page) -> Cited:
        anchors = [
            (file, lines) for file in page.citations if file.is_file and (lines := _LINES.match(page.text, file.end))
        ]
        names = sorted(_names(page)) if anchors else []
        for file, lines in anchors:
            start, end = sentence = page.sentence_at(file.start)
            near = [page.text[a:b] for a, b in names[bisect_left(names, (start,)) : bisect_left(names, (end,))]]
            near += [each.text for each in page.snippets_in(sentence) if _is_quoted_code(each.text)]
            beside = tuple(dict.fromkeys(name for name in near if name not in file.target))
            for name in beside:
                text, numbers = f"{name} at {file.target}:{lines[1]}", f"{lines[1]} {lines[2] or lines[1]}"
                yield cls(text, name, numbers, (file.target.removeprefix("./"),), beside), Span(file.start, lines.end())

    def made_by(self, path: str, text: str) -> str:
        return self.name if self._is_near(_NEAR, _lines_of(self.name, path, text)) else ""

    def is_left_in(self, path: str, text: str) -> bool:
        is_any_near = any(self._is_near(_FAR, _lines_of(name, path, text)) for name in self.beside)
        return is_any_near or not _lines_of(self.name, path, text)

    def is_kept_by(self, path: str, text: str, detail: str) -> bool:
        return self._is_near(_FAR, _lines_of(self.name, path, text))

    def successor(self, end: Ending, today: View) -> Successor | None:
        lines = _lines_of(self.name, end.path, today.text(end.path))
        return Successor(f"line {lines[0]}", end.path) if lines else None

    def _is_near(self, distance: int, lines: Sequence[int]) -> bool:
        first, last = map(int, self.value.split())
        return any(first - distance <= line <= last + distance for line in lines)


def _lines_of(name: str, path: str, text: str) -> list[int]:
    """Returns the lines that declare a name, or that hold a longer text."""
    if name.isidentifier():
        places: Iterable[int] = _declarations(name, path, text)
    else:
        places = (found.start() for found in islice(_loosely(name).finditer(text), MOST_MENTIONS))
    return [text.count("\n", 0, at) + 1 for at in places]


class Heading(FileClaim):
    """A link to a heading of a Markdown file: "[the ideas](README.md#guiding-ideas)". `name` is the anchor."""

    @classmethod
    def read(cls, page: Page) -> Cited:
        for link in re.finditer(r"\]\((?:\.{0,2}/)*([\w./-]+\.md)#([\w-]{3,})\)", page.note.text):
            yield cls(f"{link[1]}#{link[2]}", link[2].lower(), within=(link[1],)), Span(link.start(1), link.end(2))

    def made_by(self, path: str, text: str) -> str:
        headings = re.findall(r"(?m)^#{1,6} +.*|^.+(?=\n(?:===+|---+)$)", text)
        return next((heading for heading in headings if _letters(heading) == _letters(self.name)), "")

    def is_left_in(self, path: str, text: str) -> bool:
        is_set_by_hand = any(sign + self.name in text.lower() for sign in ('id="', 'name="', "{#"))
        return is_set_by_hand or bool(self.made_by(path, text))


def _letters(heading: str) -> str:
    """Hosts differ in what they make of a heading's punctuation, so only its letters and digits are compared."""
    return re.sub(r"\]\([^)]*\)|[\W_]", "", heading.lower())
