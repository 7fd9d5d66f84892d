"""Line numbers that a note gives, as in "`prorate` (`fees.py:42`)"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from memtend.checks.code_drift.cited_names import cited_names
from memtend.checks.code_drift.claims import offsets_of, snippets
from memtend.checks.code_drift.declarations import declares
from memtend.checks.code_drift.drift import Drift, Span
from memtend.checks.code_drift.timing import Timing
from memtend.code.citations import Citation, PathIndex, citations
from memtend.code.files import Code, is_code
from memtend.notes.document import Document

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
