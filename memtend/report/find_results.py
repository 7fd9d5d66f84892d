"""Writes the answer of `memtend find`, as text and as JSON."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from memtend.checks.rule import excerpt
from memtend.notes.fields import DESCRIPTION
from memtend.report.json_format import fields_of
from memtend.report.terminal import count, escape_unprintable, paint, printable
from memtend.search.caveats import Caveat
from memtend.search.ranking import Answer, Result
from memtend.stores.workspace import shown_path

_SHOWN_WORDS = 6
_DESCRIPTION_WIDTH = 160
_ADVICE = "This search matches words, not meanings, so try other words before concluding that nothing is recorded."


def answer_record(answer: Answer) -> dict[str, Any]:
    return {
        "confident": answer.confident,
        "message": " ".join(_doubts(answer)),
        "searched": answer.searched,
        "unreadable": list(answer.unreadable),
        "unknown": list(answer.unknown),
        "results": [_result_record(result) for result in answer.results],
    }


def _result_record(result: Result) -> dict[str, Any]:
    note = result.note
    return {
        "path": note.document.path,
        "repo": note.snapshot.workspace.root.as_posix(),
        "scope": note.scope,
        "description": note.description,
        "score": round(result.score, 3),
        **fields_of(result, "expired", "stale"),
        "record": result.is_record,
        "lines": [{"line": line.number, "text": line.text, "expired": line.expired} for line in result.lines],
        "caveats": [fields_of(caveat, "rule", "line", "end_line", "text") for caveat in result.caveats],
    }


def answer_lines(answer: Answer) -> Iterator[str]:
    """Doubts come first: a reader who stops at the first result must have seen them."""
    doubts = [*_doubts(answer), *answer.unknown]
    yield from (paint(doubt, "yellow") for doubt in doubts)
    for position, result in enumerate(answer.results):
        if position or doubts:
            yield ""
        yield from _result_lines(result)


def _doubts(answer: Answer) -> Iterator[str]:
    if not answer.has_terms:
        yield "The question has no word to search by. Name the tool, file or error that it is about."
    elif not answer.results:
        yield f"Nothing matches in {count(answer.searched, 'note')}."
        yield _ADVICE
    elif not answer.confident:
        lacking = ", ".join(answer.missing[:_SHOWN_WORDS]) + (", …" if answer.missing[_SHOWN_WORDS:] else "")
        yield f"The best match is thin, and may not answer the question. It lacks: {lacking}"
        yield _ADVICE
    if answer.unreadable:
        files = count(len(answer.unreadable), "file")
        yield f"{files} could not be read and searched, such as {answer.unreadable[0]}."


def _result_lines(result: Result) -> Iterator[str]:
    note = result.note
    marks = {
        note.scope: note.scope != "project",
        "expired": result.expired,
        "stale": result.stale,
        "record of its moment": result.is_record,
    }
    labels = "".join(f" [{mark}]" for mark, applies in marks.items() if applies)
    yield paint(shown_path(note.snapshot.workspace, result.path), "bold") + (paint(labels, "yellow") if labels else "")
    # An expired fact has a label already, so it needs no caveat.
    caveats = [caveat for caveat in result.caveats if caveat.rule != "expired"]
    shown = {line.number for line in result.lines}
    if note.description:
        field = note.document.header.get(*DESCRIPTION)
        about = range(field.line, field.end_line + 1) if field else range(0)
        shown.update(about)
        yield f"  {escape_unprintable(excerpt(note.description, _DESCRIPTION_WIDTH))}{_caveats_on(caveats, about)}"
    for line in result.lines:
        mark = paint("[expired] ", "yellow") if line.expired else ""
        text = escape_unprintable(line.text) + _caveats_on(caveats, [line.number])
        yield f"  {paint(f'{line.number:>3}:', 'dim')} {mark}{text}"
    elsewhere = {c.line for c in result.caveats if not c.is_about_topic and not c.covers(*shown)}
    if elsewhere:
        command = f"`memtend topics show {shlex.quote(note.document.path)}`"
        yield paint(printable(f"  Caveats on {count(len(elsewhere), 'other fact')}: {command}"), "yellow")


def _caveats_on(caveats: Sequence[Caveat], lines: Sequence[int]) -> str:
    return "".join(f" {paint(str(caveat), 'yellow')}" for caveat in caveats if caveat.covers(*lines))
