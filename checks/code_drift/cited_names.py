"""Names that a note cites: functions, classes, constants, environment variables, flags and config keys."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memtend.checks.code_drift.claims import (
    Cited,
    Claim,
    Drift,
    Evidence,
    Snippet,
    Span,
    Successor,
    offsets_of,
    snippets,
)
from memtend.checks.code_drift.renames import FileEdit, declares, declares_flag, new_name
from memtend.checks.code_drift.timing import Timing
from memtend.code.citations import Citation, PathIndex, citations
from memtend.code.files import Code, is_code
from memtend.code.history import Revision, Step
from memtend.notes.document import Document

# Not a part of a path, a file name, an address or a pattern such as `on_*`.
_WORD = re.compile(
    r"(?<![\w/\\*-])(?:--[a-z][a-z0-9]*+(?:-[a-z0-9]+)*+|[A-Za-z_]\w*+(?:-\w+)*+)(?![/\\*]\w|(?<=_)[*<{])"
    r"(?!\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|swift|sh|md|json|ya?ml|toml|vue|razor|html|css|sql|[ch]p{0,2})\b)",
    re.ASCII,
)
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^_]_[^_]")
_SHORTEST = 4
_MOST_RENAMES = 10
_KIND = r"(?i:function|method|class|constant|variable|component|struct|interface)"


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
        return _name_today(self.text, evidence, code)

    def renamed(self, note: str, place: Span, evidence: Evidence, successor: Successor) -> str | None:
        """A plain word is rewritten only where it is called, and a member only of something that its file knows."""
        before, after = note[max(0, place.start - 80) : place.start], note[place.end : place.end + 12]
        is_called = after.startswith("(") or re.search(_KIND + " `$", before) or re.match(f"` {_KIND}", after)
        owner = re.search(r"(\w+)(?:\.|::|#|->)$", before)
        if owner and owner[1].lower() not in f"{evidence.path} {evidence.before}".lower():
            return None
        return successor.text if is_called or owner or _COMPOUND.search(self.text) or "-" in self.text else None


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


def _name_today(name: str, evidence: Evidence, code: Code) -> Successor:
    """Through any chain of proven renames within its file."""
    step, path = evidence.step, evidence.path
    for _ in range(_MOST_RENAMES):
        declaring, *users = _edits_with(name, step, path, code)
        if not (name := new_name(name, declaring, users)):
            break
        path = declaring.path
        today = path if path in code.files or path not in code.history.removals else _path_today(path, code)
        if offsets_of(name, code.text(today)):
            return Successor(name, today)
        later = (revision for revision in code.history.revisions[path] if revision.step.number < step.number)
        if not (last := next((one for one in later if offsets_of(name, _text_before(one, code))), None)):
            break
        step = last.step
    return Successor()


def _edits_with(name: str, step: Step, declaring: str, code: Code) -> list[FileEdit]:
    """The step's files that had the name, the declaring one first. A class is often renamed together with its file."""
    changes, edits = {change.path: change for change in step.changes}, []
    for old in sorted(changes, key=lambda path: path != declaring):
        if is_code(old) and name in (before := _text_before(Revision(step, changes[old]), code)):
            new = code.history.renames(step).get(old, old) if changes[old].status == "D" else old
            edits.append(FileEdit(new, before, code.text_after(Revision(step, changes[new])) if new in changes else ""))
    return edits or [FileEdit(declaring, "", "")]


def _text_before(revision: Revision, code: Code) -> str:
    return code.text(revision.change.path, revision.change.old_blob) if revision.change.old_blob else ""


def _path_today(path: str, code: Code) -> str:
    return code.history.fates([path])[path].new_path or path


_LINES = re.compile(r"(?::|#L|`? \(?(?:lines? ~?|L))(\d{1,6})(?:[-–]L?(\d{1,6}))?(?!\w)")
_NEAR = 2
_FAR = 10


def moved_lines(note: Document, code: Code, files: PathIndex, timing: Timing) -> Iterator[Drift]:
    """A line number is judged by a name beside it, which the file declared there and now has only far away."""
    anchors = [(citation, lines) for citation in citations(note) if (lines := _LINES.match(note.text, citation.end))]
    names = (
        [(note.source.line_at(span.start), claim.text) for claim, span in cited_names(note, snippets(note))]
        if anchors
        else []
    )
    for citation, lines in anchors:
        paths = [citation.target] if citation.target in files.files else files.ending_in(citation.target)
        if len(paths) == 1 and is_code(paths[0]):
            beside = [name for line, name in names if line == citation.line_in(note)]
            cited = range(int(lines[1]), int(lines[2] or lines[1]) + 1)
            drift = _moved(note, Span(citation.start, lines.end()), citation, cited, beside, paths[0], code, timing)
            yield from filter(None, [drift])


def _moved(
    note: Document,
    place: Span,
    citation: Citation,
    cited: range,
    names: Sequence[str],
    path: str,
    code: Code,
    timing: Timing,
) -> Drift | None:
    today = code.text(path)
    declared = {name: lines for name in names if (lines := _declared_at(name, path, today))}
    if any(_is_within(_FAR, cited, lines) for lines in declared.values()):
        return None
    for step, change in code.history.revisions.get(path, ()) if declared else ():
        if not change.old_blob or timing.order(note, note.text[slice(*place)], step) == "after":
            break
        before = code.text(path, change.old_blob)
        for name, lines in declared.items():
            if _is_within(_NEAR, cited, _declared_at(name, path, before)):
                text = f"{name} at {citation.target}:{cited.start}"
                return Drift("maybe-drifted", note, text, [place], step, path, now=f"line {lines[0]}", now_in=path)
    return None


def _declared_at(name: str, path: str, text: str) -> list[int]:
    lines = text.split("\n") if offsets_of(name, text) else []
    return [number for number, line in enumerate(lines, 1) if name in line[:200] and declares(name, path, line[:500])]


def _is_within(distance: int, cited: range, lines: Sequence[int]) -> bool:
    return any(cited.start - distance <= line < cited.stop + distance for line in lines)
