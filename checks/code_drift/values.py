"""Claims that give a number or a word for something: the value of a setting, a limit in prose, a version."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, permutations

from memtend.checks.code_drift.claims import (
    Cited,
    Ending,
    Evidence,
    FileClaim,
    Successor,
    first_offsets_of,
    has_word,
    line_around,
    longest_word,
    offsets_of,
)
from memtend.checks.code_drift.commands import ManifestClaim, keys_of, plain_name, plain_names
from memtend.checks.code_drift.reading import CONFIG, LONGEST_LINE, Page, Span, listed
from memtend.code.comments import any_in_code
from memtend.code.files import is_code, is_test, words_in
from memtend.code.manifests import declared
from memtend.code.views import Past, View
from memtend.notes.document import MASK

_LITERAL = r"""-?\d[\d_]*(?:\.\d+)?(?![\w.]*\w)|0x[\da-fA-F]+\b|(?i:true|false)\b|"[^"\n]{1,40}"|'[^'\n]{1,40}'"""
_BARE_WORD = r"[a-z][\w.-]{1,30}"
_VALUE_IN_NOTE = re.compile(
    r"(?<![\w/-])(?P<name>[A-Za-z_][\w-]{3,80}+)`?(?: ?= ?|: | \((?:default:? )?| (?:is set to|is|defaults to) | \| )`?"
    rf"(?P<value>\d{{1,3}}(?:,\d{{3}})+|{_LITERAL}|{_BARE_WORD}(?=`| *$))(?! ?[-+*/×] ?\w)",
    re.ASCII | re.MULTILINE,
)
_ASSIGNS = r"""["']?\s*(?::[^=\n]{1,40}=|:=|[:=])\s*(?:\w*Field\((?:default=)?)?"""
_ENDS = r"""(?=["']?\s*(?:$|[,;)}#]|//))"""
_VALUE_IN_CODE = re.compile(rf"""(?:{_ASSIGNS}|(?<=[A-Z]{{3}})["'], *)(?P<value>{_LITERAL}){_ENDS}""")
_VALUE_IN_CONFIG = re.compile(rf"{_ASSIGNS}(?P<value>{_LITERAL}|{_BARE_WORD}){_ENDS}")
_IS_A_NAME = re.compile(r"[a-z0-9][A-Z]|[^_]_[^_]|^[A-Z]{4,}$")
_MOST_FILES = 30
"""A name that more files of the code have is too common for a note to mean any one value of it."""


class Value(FileClaim):
    """A setting with its value: "`MAX_FEE` is 500.", "strict: warn". A plain word is a setting only in config files."""

    @classmethod
    def read(cls, page: Page) -> Cited:
        for found in _VALUE_IN_NOTE.finditer(page.text):
            name, value = found["name"], found["value"]
            opens_its_item = re.search(r"(?:^|\n) *[-*] `?$|`$", page.text[max(0, found.start() - 12) : found.start()])
            if MASK not in found[0] and (_IS_A_NAME.search(name) or (opens_its_item and name.islower())):
                for within in page.confinements(found.start()):
                    yield cls(f"{name} = {value}", name, _plain(value), within), Span(*found.span())

    @property
    def names(self) -> Sequence[str]:
        return [self.name]

    @property
    def words(self) -> Sequence[str]:
        return longest_word(self.name)

    def concerns(self, path: str) -> bool:
        """A `.env` file has one person's choice or a stand-in, which says nothing of what the code does."""
        is_meant = is_code(path) and super().concerns(path) and (self.is_placed or ".env" not in path)
        return is_meant and (not self.name or bool(_IS_A_NAME.search(self.name) or CONFIG.search(path)))

    def files(self, view: View) -> Iterator[str]:
        files = list(islice(super().files(view), _MOST_FILES + 1))
        return iter(files if len(files) <= _MOST_FILES else ())

    def may_have_held(self, past: Past, today: View) -> bool:
        """Only a setting that has some other value today can have changed."""
        values = {_plain(value) for path in self.files(today) for value, _ in self.given(path, today.text(path))}
        return bool(values) and self.value not in values

    def given(self, path: str, text: str) -> Iterator[tuple[str, str]]:
        """Yields each value that a file gives the setting, with its line."""
        pattern = _VALUE_IN_CONFIG if CONFIG.search(path) else _VALUE_IN_CODE
        for name in self.names:
            for at in first_offsets_of(name, text):
                line = line_around(text, at)
                found = pattern.match(line, line.find(name) + len(name)) if len(line) < LONGEST_LINE else None
                if found and text[at - 1 : at] != "-" and any_in_code(path, text, [at]):
                    yield found["value"], line

    def made_by(self, path: str, text: str) -> str:
        return next((line for value, line in self.given(path, text) if _plain(value) == self.value), "")

    def is_left_in(self, path: str, text: str) -> bool:
        """Tests set values of their own, so one keeps nothing true unless the note names it."""
        if is_test(path) and not self.is_placed:
            return False
        places = (at for name in self.names for at in offsets_of(name, text))
        lines = ((at, re.sub(r"(?<=\d)_", "", line_around(text, at)[:LONGEST_LINE].lower())) for at in places)
        return any_in_code(path, text, (at for at, line in lines if has_word(self.value.lower(), line)))

    def successor(self, end: Ending, today: View) -> Successor | None:
        """With no other value in its place, it was removed or is worked out now, which is no matter of its value."""
        files = self.likeliest_files(today)
        others = [path for path in files if is_test(path) == is_test(end.path)]
        if is_test(end.path) and files != [end.path] and not self.is_placed:
            return None
        for paths in ([end.path], others):
            if given := {value: (path, line) for path in paths for value, line in self.given(path, today.text(path))}:
                earlier = {value for value, _ in self.given(end.path, end.before)} if len(given) > 1 else ()
                new = [value for value in given if value not in earlier and _plain(value) != self.value]
                new = [value for value in new if _plain(value)[:1].isdigit() or not self.value[:1].isdigit()]
                return Successor(new[0], given[new[0]][0], source=given[new[0]][1]) if len(new) == 1 else None
        return None


def _plain(literal: str) -> str:
    if literal[0] in "\"'":
        return literal.strip("\"'")
    return re.sub(r"[_,]|\.0+$", "", literal.lower()) if literal[0] in "-0123456789TF" else literal


_NUMBER = re.compile(r"\d(?<![\w.,:/#-]\d)\d{1,5}(?![\w/-]|[.,:]\d)")
_SHORT_FORMS = {"maximum": "max", "minimum": "min"}


class Limit(Value):
    """A setting in plain words: "The line length is 110 columns." `beside` are the words around the number."""

    @classmethod
    def read(cls, page: Page) -> Cited:
        for number in _NUMBER.finditer(page.text):
            start, end = page.sentence_at(number.start())
            before = re.findall(r"(?<![\w`])[a-z]{3,}(?![\w`])", page.text[start : number.start()].lower())[-6:]
            after = re.findall(r"(?<![\w`])[a-z]{3,}(?![\w`])", page.text[number.end() : end].lower())[:2]
            words = tuple(dict.fromkeys(_SHORT_FORMS.get(word, word) for word in (*before, *after)))
            if cue := next((word for word in words if word in listed("limit")), None):
                yield cls(f"{cue} {number[0]}", value=number[0], beside=words), Span(*number.span())

    @property
    def pairs(self) -> list[tuple[str, str]]:
        cues = listed("limit")
        return [(one, other) for one, other in permutations(self.beside, 2) if one in cues or other in cues]

    @property
    def names(self) -> Sequence[str]:
        forms = ((f"{a}_{b}", f"{a}_{b}".upper(), a + b.title(), f"{a}-{b}") for a, b in self.pairs)
        return [name for names in forms for name in names]

    @property
    def words(self) -> Sequence[str]:
        return [*(name for name in self.names if "-" not in name), self.text.partition(" ")[0]]

    def candidates(self, view: View) -> Iterable[str]:
        """A key with a hyphen is two words to the index, so the config files at the root are read for the first."""
        *names, cue = self.words
        in_config = (path for path in view.holding(cue) if "/" not in path and CONFIG.search(path))
        return {*in_config, *(path for name in names for path in view.holding(name))}


_VERSION_IN_NOTE = re.compile(
    r"(?<![\w./@-])(?P<name>(?:[A-Z][a-z]+ )?[@.]?[A-Za-z][\w./-]{1,60}?)[`*]{0,3}(?::? {0,4}[ |] {0,2}\(?|(?=[@=~>^]))"
    r"(?:version:? )?`?(?P<sign>[@v^~]|[>=~]= ?|≥ ?)?(?P<version>\d{1,3}(?:\.\d{1,3}){0,2})(?:\.x)?(?![\w%-]|\.\d)"
    r"(?P<or_later>\+| or (?:later|newer|higher|above))?",
    re.ASCII,
)
_BROUGHT = re.compile(r"[*`]* (?:(?:language )?features?|syntax|improvements|introduced|added|brought|removed)\b")
_SINCE = re.compile(r"(?i)\b(?:since|(?:new|added|introduced|fixed) in) $")
_DIGIT_AFTER_A_WORD = re.compile(r"\d(?<![\d.]\d)")
_RUNTIMES = {"node", "python", "ruby", "rust", "go", "java", "dotnet", "gradle", "dart"}
_OTHER_NAMES = {"golang": "go", "jdk": "java", "net": "dotnet", "msrv": "rust"}


class Version(ManifestClaim):
    """A version of a runtime, a dependency or a tool, wherever the repo pins it: "It needs Node 18."

    `name` is the package, and `value` the version. `beside` says "minimum" for "Python 3.10+".
    """

    doubt = "gives a version"

    @classmethod
    def read(cls, page: Page) -> Cited:
        for found in _versions_in(page.text):
            start, end = found.span()
            if _BROUGHT.match(page.text, end) or _SINCE.search(page.text[max(0, start - 20) : start]):
                continue  # What a version brought, later ones have too.
            is_minimum = found["or_later"] or (found["sign"] or " ")[0] in ">≥" or found["name"].endswith("MSRV")
            for written in {found["name"], found["name"].rpartition(" ")[2]}:
                name = _OTHER_NAMES.get(plain_name(written), written)
                claim = cls(
                    f"{written} {found['version']}", name, found["version"], beside=("minimum",) * bool(is_minimum)
                )
                yield claim, Span(found.end("name") - len(written), end)

    @property
    def triggers(self) -> Iterable[str]:
        return (
            ["any manifest"] if plain_name(self.name) in _RUNTIMES else [f"needs {key}" for key in keys_of(self.name)]
        )

    def candidates(self, view: View) -> Iterable[str]:
        is_known = plain_name(self.name) in _RUNTIMES or not view.manifest_words.isdisjoint(keys_of(self.name))
        return view.paths.manifests if is_known else ()

    def holds(self, view: View) -> bool:
        """What no manifest pins has no other version. If it has left, `Library` says so."""
        return super().holds(view) or not self.is_pinned(view)

    def is_pinned(self, view: View) -> bool:
        return any(self.pins(path, view.text(path)) for path in self.files(view))

    def concerns(self, path: str) -> bool:
        return not is_test(path) or path.startswith(".github/")

    def pins(self, path: str, text: str) -> list[tuple[str, bool]]:
        """Lists each version that a manifest asks for, and whether that is only the oldest one that will do."""
        pins = _pins(path, text).get(plain_name(self.name), ())
        # A minimum is compared only with a minimum.
        return [(pin, sign == ">") for pin, sign in pins if sign or not self.beside]

    def made_by(self, path: str, text: str) -> str:
        return next((pin for pin, _ in self.pins(path, text) if f"{pin}.".startswith(f"{self.value}.")), "")

    def line_in(self, text: str, evidence: Evidence) -> int:
        """Many packages may have the same version, so the line must have this one's name too, if any does."""
        lines = [(n, line.lower()) for n, line in enumerate(text.split("\n"), 1) if evidence.detail in line]
        named = (n for n, line in lines if any(key in line for key in keys_of(self.name)))
        return next(named, lines[0][0] if len(lines) == 1 else 0)

    def is_left_in(self, path: str, text: str) -> bool:
        """18 agrees with 18.2.0, and 3.11.4 with 3.11. A new patch release makes no note false."""
        mine = _numbers(self.value)[:2]
        for pin, is_floor in self.pins(path, text):
            theirs = _numbers(pin)[: len(mine)]
            if theirs == mine[: len(theirs)] or (is_floor and not self.beside and theirs < mine):
                return True
        return False

    def successor(self, end: Ending, today: View) -> Successor | None:
        paths = end.path, *self.likeliest_files(today)
        pins = ((pin, path) for path in paths for pin, _ in self.pins(path, today.text(path)))
        return next((Successor(pin, path) for pin, path in pins), None)


@lru_cache(maxsize=512)
def _pins(path: str, text: str) -> dict[str, list[tuple[str, str]]]:
    """Maps the plain names in a manifest to their versions, each with ">" for a minimum, "^" for a range, or ""."""
    found: dict[str, list[tuple[str, str]]] = {}
    whole_names = set(map(plain_name, declared("needs", path, text) or ()))
    for kind in ("needs", "floor"):
        for dependency, asked in (declared(kind, path, text) or {}).items():
            is_floor = kind == "floor" or ">" in asked.replace("~>", "") or (dependency, path[-6:]) == ("go", "go.mod")
            names = plain_names(_OTHER_NAMES.get(dependency, dependency))
            if "/" in dependency:  # Beside `react` itself, "React" does not mean `@maps/react`.
                names = {name for name in names if name == plain_name(dependency) or name not in whole_names}
            for name in names:
                if version := re.search(r"\d+(?:\.\d+)*", asked):
                    found.setdefault(name, []).append((version[0], ">" if is_floor else "^" * ("^" in asked)))
    return found


def _versions_in(text: str) -> Iterator[re.Match[str]]:
    """Few words have a number after them, and only those are worth a closer look."""
    end = 0
    while digit := _DIGIT_AFTER_A_WORD.search(text, end):
        start = max(end, digit.start() - 50)
        found = _VERSION_IN_NOTE.search(text, start, digit.start() + 30)
        end = found.end() if found else digit.end()
        if found:
            yield found


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


_BARE_VERSION = re.compile(
    r"(?:(?i:(?P<own>current version(?: is|:)?|^[-* ]*version *:))[ `]+v?|\b(?:stable|toolchain|pinned (?:to|at)) `?v?)"
    r"(?P<version>\d+\.\d+\.\d+)(?![\w-]|\.\d)",
    re.MULTILINE,
)


class BareVersion(ManifestClaim):
    """A whole version without the name of its package: "builds on stable 1.97.0", "Current version: 2.4.1".

    `name` is the kind of declaration that may pin it, and `beside` are the words of its sentence.
    """

    doubt = "gives a version"

    @classmethod
    def read(cls, page: Page) -> Cited:
        for found in _BARE_VERSION.finditer(page.text) if re.search(r"\.\d+\.\d", page.text) else ():
            words = tuple(words_in(page.text[slice(*page.sentence_at(found.start()))].lower()))
            claim = cls(found["version"], "itself" if found["own"] else "needs", beside=words)
            yield claim, Span(*found.span("version"))

    @property
    def triggers(self) -> Iterable[str]:
        return [f"alters {max(self.text.split('.')[1:], key=int)}"]

    def made_by(self, path: str, text: str) -> str:
        pins = declared(self.name, path, text) or {} if self.text in text and not is_test(path) else {}
        names = [name for name, asked in pins.items() if asked.lstrip("=v") == self.text]
        if len(names) != 1:
            return ""
        # Any library may have this version by chance, so one counts only if the sentence names it.
        is_meant = names[0] in (*_RUNTIMES, "version") or not keys_of(names[0]).isdisjoint(self.beside)
        return names[0] if is_meant else ""

    def successor(self, end: Ending, today: View) -> Successor | None:
        now = (declared(self.name, end.path, today.text(end.path)) or {}).get(end.detail, "").lstrip("=v")
        is_patch = self.name == "needs" and now.split(".")[:2] == self.text.split(".")[:2]
        return Successor(now, end.path) if re.fullmatch(r"[\d.]+", now) and not is_patch else None
