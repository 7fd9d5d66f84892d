"""Names that a note cites: functions, classes, constants, environment variables, flags and config keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memtend.checks.code_drift.claims import Cited, Claim, Evidence, Snippet, Successor, offsets_of
from memtend.checks.code_drift.declarations import declares, declares_flag
from memtend.checks.code_drift.drift import Span
from memtend.checks.code_drift.new_names import new_name
from memtend.store.code import Code
from memtend.store.document import Document

# Not a part of a path, a file name, an address or a pattern such as `on_*`.
_WORD = re.compile(
    r"(?<![\w/\\*-])(?:--[a-z][a-z0-9]*+(?:-[a-z0-9]+)*+|[A-Za-z_]\w*+(?:-\w+)*+)(?![/\\*]\w|(?<=_)[*<{])"
    r"(?!\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|swift|sh|md|json|ya?ml|toml|vue|razor|html|css|sql|[ch]p{0,2})\b)",
    re.ASCII,
)
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^_]_[^_]")
_SHORTEST = 4


@dataclass(frozen=True)
class Name(Claim):
    rule = "missing-name"

    def is_made_by(self, path: str, line: str, text: str) -> bool:
        return self.text in line and declares(self.text, path, line)

    def traces(self, path: str, text: str) -> Sequence[int]:
        return offsets_of(self.text, text)

    def is_plainly_in(self, evidence: Evidence, path: str, text: str) -> bool:
        """A line that opens as the declaration did is no more of a comment than that was."""
        opening = "".join(evidence.line.strip().partition(self.text)[:2])
        starts = (at + len(self.text) - len(opening) for at in offsets_of(self.text, text))
        return len(opening) > len(self.text) and any(
            text.startswith(opening, at) and not text[text.rfind("\n", 0, at) + 1 : at].strip() for at in starts
        )

    def successor(self, evidence: Evidence, code: Code) -> Successor:
        return new_name(self.text, evidence, code)

    def renamed(self, written: str, successor: Successor) -> str | None:
        return successor.text


@dataclass(frozen=True)
class Flag(Name):
    @property
    def words(self) -> Sequence[str]:
        parts = self.text[2:].split("-")
        return [max(parts, key=len), "_".join(parts), "".join(parts)]

    def is_made_by(self, path: str, line: str, text: str) -> bool:
        return declares_flag(self.text, line)

    def traces(self, path: str, text: str) -> Sequence[int]:
        """Many parsers derive `--dry-run` from "dry-run", `dry_run` or `dryRun`."""
        first, *rest = self.text[2:].split("-")
        spellings = {self.text, f'"{self.text[2:]}"', f"'{self.text[2:]}'"}
        if rest:
            spellings |= {"_".join([first, *rest]), first + "".join(map(str.title, rest))}
        return sorted(at for spelling in spellings for at in offsets_of(spelling, text))

    def is_plainly_in(self, evidence: Evidence, path: str, text: str) -> bool:
        return False

    def successor(self, evidence: Evidence, code: Code) -> Successor:
        if self.text in evidence.line:
            return new_name(self.text, evidence, code)
        found = new_name(self.text[2:], evidence, code)
        return found._replace(text=f"--{found.text}") if found.text else found


def cited_names(note: Document, snippets: Sequence[Snippet]) -> Cited:
    """A compound such as `round_fee` is a name anywhere. A plain word is one only where backticks hold little else."""
    alone = {
        snippet.start + word.start()
        for snippet in snippets
        if snippet.is_inline and " " not in snippet.text.partition("(")[0].partition("=")[0].partition(":")[0].strip()
        for word in _WORD.finditer(snippet.text.partition("(")[0].partition("=")[0].partition(": ")[0])
    }
    for word in _WORD.finditer(note.text):
        name = word[0]
        if len(name) < _SHORTEST or len(name) > 100:
            continue
        if name.startswith("--"):
            yield Flag(name), Span(*word.span())
        elif word.start() in alone or ("-" not in name and _COMPOUND.search(name)):
            yield Name(name), Span(*word.span())
