"""Details that a note gives of the code: a named value, a version, quoted code."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from memtend.checks.code_drift.claims import Cited, Claim, Evidence, Snippet, Span, Successor, line_around, offsets_of
from memtend.code.files import Code
from memtend.notes.document import MASK, Document
from memtend.text.paths import stem_of

_LITERAL = r"""-?\d[\d_]*(?:\.\d+)?(?![\w.]*\w)|0x[\da-fA-F]+\b|(?i:true|false)\b|"[^"\n]{1,40}"|'[^'\n]{1,40}'"""
_VALUE_IN_NOTE = re.compile(
    r"(?<![\w/-])(?P<name>[A-Za-z_]\w{3,80})`?(?: ?= ?|: | \((?:default:? )?| (?:is set to|is|defaults to) )`?"
    rf"(?P<value>\d{{1,3}}(?:,\d{{3}})+|{_LITERAL})(?! ?[-+*/×] ?\w)",
    re.ASCII,
)
_VALUE_IN_CODE = re.compile(
    rf"""["']?\s*(?::[^=\n]{{1,40}}=|:=|[:=])\s*(?P<value>{_LITERAL})(?=["']?\s*(?:$|[,;)}}#]|//))"""
)
_IS_A_NAME = re.compile(r"[a-z0-9][A-Z]|[^_]_[^_]|^[A-Z]{4,}$")


def _plain(literal: str) -> str:
    return literal.strip("\"'") if literal[0] in "\"'" else re.sub(r"[_,]|\.0+$", "", literal.lower())


@dataclass(frozen=True)
class Value(Claim):
    name: str
    value: str
    rule = "maybe-drifted"

    @property
    def words(self) -> Sequence[str]:
        return [self.name]

    def _given(self, text: str) -> Iterator[tuple[int, str]]:
        for at in offsets_of(self.name, text):
            if found := _VALUE_IN_CODE.match(line_around(text, at).partition(self.name)[2]):
                yield at, found["value"]

    def is_made_by(self, path: str, line: str, text: str) -> bool:
        return any(_plain(value) == self.value for _, value in self._given(line))

    def traces(self, path: str, text: str) -> Sequence[int]:
        places = offsets_of(self.name, text)
        return [at for at in places if offsets_of(self.value.lower(), _plain(f" {line_around(text, at)}"))]

    def successor(self, evidence: Evidence, code: Code) -> Successor | None:
        """With no other value in its place, it was removed or is worked out now, which is no matter of its value."""
        text = code.text(evidence.path)
        given = {value: line_around(text, at) for at, value in self._given(text)}
        earlier = {value for _, value in self._given(evidence.before)}
        given = {value: line for value, line in given.items() if value not in earlier or len(given) == 1}
        if len(given) != 1:
            return None
        ((value, line),) = given.items()
        return Successor(value, evidence.path, source=line)


_VERSION_IN_NOTE = re.compile(
    r"(?<![\w./@-])(?P<name>(?:[A-Z][a-z]+ )?@?[A-Za-z][\w./-]{1,60}?)[`*]{0,3}(?::?\*{0,2} \(?|(?=[@=~>^]))"
    r"(?:version )?`?(?:[@v^~]|[>=~]= ?)?(?P<version>\d{1,3}(?:\.\d{1,3}){0,2})(?![\w%-]|\.\d)",
    re.ASCII,
)
_VERSION_FILES = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|pyproject\.toml|requirements[^/]*\.txt|Pipfile|go\.mod|Cargo\.toml|Gemfile"
    r"|[^/]*\.gradle(?:\.kts)?|gradle(?:-wrapper)?\.properties|[^/]*\.versions\.toml|pom\.xml|[^/]*\.csproj|pubspec\.yaml"
    r"|Directory\.Packages\.props|mix\.exs|\.?mise\.toml|\.tool-versions|\.nvmrc|\.\w+-version|rust-toolchain\.toml)$"
)
_OTHER_NAMES = {"node.js": "node", "nodejs": "node", "next.js": "next", "vue.js": "vue", "golang": "go"}
_VERSION_IN_CODE = r"""[\s"':=~^<>@,(\[\]v-]*(?:(?i:\.?version|languageversion\.of)[\s"':=~^>(]*)?(\d+(?:\.\d+)*)"""


@dataclass(frozen=True)
class Version(Claim):
    """Of a runtime or a dependency, as the project's manifests ask for it."""

    package: str
    version: str
    rule = "maybe-drifted"
    is_found_by_words = False  # `.nvmrc` holds nothing but the number.

    @property
    def words(self) -> Sequence[str]:
        return [self.version.partition(".")[0], "v" + self.version.partition(".")[0]]

    def concerns(self, path: str) -> bool:
        return bool(_VERSION_FILES.search(path))

    def _asked(self, path: str, text: str) -> list[str]:
        if path.endswith((f".{self.package}-version", ".nvmrc" if self.package == "node" else "\0")):
            return re.findall(r"(?m)^v?(\d+(?:\.\d+)*)", text)
        if self.package.partition(" ")[0] not in text.lower():
            return []
        name = re.escape(self.package).replace(r"\ ", r"(?:framework)?[.-]?")
        return re.findall(rf"(?i)(?:(?<![\w/@-])|(?<=requires-)){name}(?:js|language)?{_VERSION_IN_CODE}", text)

    def _agrees(self, asked: str) -> bool:
        """18 agrees with 18.2.0, and 3.11.4 with 3.11."""
        return all(one == other for one, other in zip(self.version.split("."), asked.split("."), strict=False))

    def is_made_by(self, path: str, line: str, text: str) -> bool:
        return any(f"{asked}.".startswith(f"{self.version}.") for asked in self._asked(path, line))

    def traces(self, path: str, text: str) -> Sequence[int]:
        return ()

    def is_plainly_in(self, evidence: Evidence, path: str, text: str) -> bool:
        return any(map(self._agrees, self._asked(path, text)))

    def successor(self, evidence: Evidence, code: Code) -> Successor | None:
        """A new patch release makes no note false."""
        asked = self._asked(evidence.path, code.text(evidence.path))
        is_patch = asked and asked[0].split(".")[:2] == self.version.split(".")[:2]
        return Successor(asked[0], evidence.path) if asked and not is_patch else None


_SHORTEST_QUOTE = 12
_FILE_STEM = re.compile(r"(?<![\w-])(?:[\w-]++(?=\.[a-z]{1,6}\b)|[A-Z][a-z]++[A-Z]\w++)")
_SYNTAX = re.compile(r"\w ?\([^)]|[\w)\]] ?[=<>!]?= ?\S|\w\[[^\]]|^\w+: [\d\"']|^[A-Z][a-z]+(?: [a-z]+){2}")
"""A call, an assignment or comparison, a subscript, a key with its value, or the text of a message."""

_COMMAND_LINE = re.compile(r"[\w./-]+(?: [\w./:-]+)* --?[a-z]")
_TESTS = re.compile(r"(?i)(?:^|[/._-])(?:tests?|specs?|e2e)[/._-]")


@lru_cache(maxsize=8)
def _bare(code: str) -> str:
    """Without what a formatter may change."""
    bare = "".join(code.split()).replace("'", '"').replace("`", '"')
    return bare.replace(",)", ")").replace(",]", "]").replace(",}", "}").rstrip(";,")


@dataclass(frozen=True)
class Quote(Claim):
    stems: tuple[str, ...]
    """What may be files, among the words of its block and heading. If one held it, no other file can stand in."""
    rule = "maybe-drifted"

    def is_made_by(self, path: str, line: str, text: str) -> bool:
        """Tests hold every kind of call and message, so one counts only if the note names it."""
        return _bare(self.text) in _bare(line) and (stem_of(path) in self.stems or not _TESTS.search(path))

    def traces(self, path: str, text: str) -> Sequence[int]:
        return ()

    def is_plainly_in(self, evidence: Evidence, path: str, text: str) -> bool:
        is_placed = stem_of(evidence.path) in self.stems
        return (not is_placed or stem_of(path) in self.stems) and _bare(self.text) in _bare(text)


def cited_details(note: Document, snippets: Sequence[Snippet]) -> Cited:
    values = set()
    for found in _VALUE_IN_NOTE.finditer(note.text):
        if _IS_A_NAME.search(found["name"]) and MASK not in found[0]:
            values.add(found.end())
            text = f"{found['name']} = {found['value']}"
            yield Value(text, found["name"], _plain(found["value"])), Span(*found.span())
    for found in _VERSION_IN_NOTE.finditer(note.text):
        name = found["name"]
        for written in {name, name.rpartition(" ")[2]}:
            package = _OTHER_NAMES.get(written.lower(), written.lower())
            span = Span(found.end("name") - len(written), found.end())
            yield Version(f"{written} {found['version']}", package, found["version"]), span
    ends = [block.end_line for block in note.blocks]
    for snippet in snippets:
        if snippet.is_inline and snippet.end not in values and _is_quoted_code(snippet.text):
            at = bisect_left(ends, note.source.line_at(snippet.start))
            texts = (text for b in note.blocks[at : at + 1] for text in (b.text[:1000], b.lead_in, *b.headings[-1:]))
            stems = tuple(sorted(set(_FILE_STEM.findall(" ".join(texts).replace(snippet.text, "")))))
            yield Quote(" ".join(snippet.text.split()), stems), Span(snippet.start, snippet.end)


def _is_quoted_code(text: str) -> bool:
    """More than a name, a bare call or a command line."""
    has_syntax = _SYNTAX.search(text) and re.search(r"\w{4}", text, re.ASCII) and not _COMMAND_LINE.match(text)
    return bool(has_syntax) and len(text) >= _SHORTEST_QUOTE and MASK not in text and "..." not in text
