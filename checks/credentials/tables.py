"""Finds values whose label heads their column: in Markdown, CSV and SQL. A list is a table of one column."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from memtend.checks.credentials import keywords, labels, logins
from memtend.checks.credentials.labels import Label, Tie
from memtend.checks.credentials.lexer import generated_at, terms_in
from memtend.checks.credentials.page import Page
from memtend.checks.credentials.values import is_surely_typed
from memtend.notes.document import Secret

_WIDEST_HEADER = 600
_TALLEST_TABLE = 4000
_CELLS = {
    "|": r"((?:[^|\\]|\\.?)*+)(?:\||$)",
    **{mark: rf"( *+(?:'[^']*+'|\"[^\"]*+\"|)[^{mark}]*+)(?:{mark}|$)" for mark in ",;\t"},
}
_ITEM = r"\s{1,20}+[-*+] (?:[^\n:—]{1,60}(?::\**| —) )?([^\n]{0,300})"
_Span = tuple[int, int]


def columns_in(page: Page, found: Sequence[Label]) -> Iterator[Secret]:
    text, done = page.text, 0
    for position, label in enumerate(found):
        if label.start < done:
            continue
        start = label.start - len(page.line_before(label.start, _WIDEST_HEADER))
        end = label.end + len(text[label.end : label.end + _WIDEST_HEADER].partition("\n")[0])
        done = end
        if table := _table_at(text, start, end):
            page.count_candidate()
            mark, header, rows = table
            heads = [head for head in found[position : position + 20] if head.end <= header[1]]
            kinds = _kinds_by_column(page, list(_cells(text, header, mark)), heads)
            for row in rows if kinds else ():
                done = row[1]
                page.count_glance(2)
                for column, cell in enumerate(islice(_cells(text, row, mark), max(kinds) + 1)):
                    page.count_glance(column % 4 == 3)
                    if column in kinds:
                        yield from _in_cell(page, cell, kinds[column])
        elif text.startswith("|", start):
            yield from _in_row(page, (start, end), label)


def is_in_a_column_of_ids(page: Page, position: int) -> bool:
    """A row may start with a label and go on to something else: | Area | Commit | over | token | 3f2a9c1 |"""
    row = page.line_before(position, _WIDEST_HEADER)
    if not row.startswith("|"):
        return False
    above = page.text[max(0, position - _TALLEST_TABLE) : position].rpartition("\n\n")[2]
    header = re.search(r"^(\|.*)\n\|[ :]*-", above, re.MULTILINE)
    titles = header[1].lower().split("|")[row.count("|") :][:1] if header else []
    return any(title.strip(" *") in keywords.NAMING or title.strip(" *") == "owner" for title in titles)


def lists_in(page: Page, found: Sequence[Label]) -> Iterator[Secret]:
    """The items under `## Passwords` or `Logins:`, each a name and a value."""
    text, done = page.text, 0
    for label in found:
        rest = text[label.end : label.end + 40].partition("\n")[0]
        is_title = rest.strip("* ") == ":" or (not rest.strip() and page.line_before(label.start, 60)[:1] == "#")
        if label.start < done or not is_title or label.kind in (labels.MAYBE_KEY, labels.UNLIKELY_KEY):
            continue
        done = label.end + len(rest)
        while item := re.compile(_ITEM).match(text, done):
            page.count_candidate()
            done = item.end()
            term = next(terms_in(text, *item.span(1)), None)
            is_typed = term and label.kind is labels.PASSWORD and is_surely_typed(term.text)
            if term and (is_typed or label.kind.accepts(term.text, Tie.LOOSE)):
                yield Secret(term.start, term.end, label.kind.name)
            if label.kind in (labels.LOGIN, labels.PASSWORD):
                yield from logins.pairs_in(page, *item.span(1))


def _table_at(text: str, start: int, end: int) -> tuple[str, _Span, Iterator[_Span]] | None:
    """The mark between cells, the header and the rows, if this line is a header."""
    line = text[start:end]
    if "|" in line:
        rule = text[end + 1 : end + 1 + _WIDEST_HEADER].partition("\n")[0]
        if "-" in rule and not rule.strip("|-:+> \t"):
            return "|", (start, end), _lines(text, end + len(rule) + 2, "|")
    elif "insert into" in line.lower() and (match := re.search(r"\(([^()]+)\)", line)):
        return ",", (start + match.start(1), start + match.end(1)), _tuples(text, start + match.end())
    elif line.count(" ") < 4 and ", " not in line and set(line).isdisjoint("=:({"):
        mark = next((mark for mark in ",;\t" if mark in line.strip(",;\t")), "")
        return (mark, (start, end), _lines(text, end + 1, mark)) if mark else None
    return None


def _lines(text: str, start: int, mark: str) -> Iterator[_Span]:
    while start < len(text):
        if (end := text.find("\n", start)) < 0:
            end = len(text)
        if text.find(mark, start, end) < 0:
            return
        yield start, end
        start = end + 1


def _tuples(text: str, start: int) -> Iterator[_Span]:
    row = re.compile(r"\s{0,80}(?:(?i:values)|,)\s{0,80}\(((?:'[^'\n]{0,400}'|\(\)|[^'()]){1,400}+)\)")
    while match := row.match(text, start):
        yield match.span(1)
        start = match.end()


def _cells(text: str, row: _Span, mark: str) -> Iterator[_Span]:
    start = row[0] + (text[row[0]] == mark == "|")
    return (match.span(1) for match in re.compile(_CELLS[mark]).finditer(text, start, row[1]))


def _kinds_by_column(page: Page, cells: Sequence[_Span], heads: Sequence[Label]) -> dict[int, labels.Kind]:
    """Of two labels in a header, the password counts: Password / token."""
    return {
        column: labels.CREDENTIAL if page.letters.startswith("cred", head.start) else head.kind
        for column, (start, end) in enumerate(cells)
        for head in sorted(heads, key=lambda head: head.kind is labels.PASSWORD)
        if column or head.kind not in (labels.MAYBE_KEY, labels.MAYBE_PASSWORD)  # | Key | Value |
        if start <= head.start < end and not any(map(_tells_about, page.letters[head.end : end].split()))
    }


def _tells_about(word: str) -> bool:
    return word in keywords.ABOUT or word in ("changed", "rotated", "updated")


def _in_row(page: Page, row: _Span, label: Label) -> Iterator[Secret]:
    """A label that heads its row speaks for every cell: | API token | none | X |"""
    head, *cells = islice(_cells(page.text, row, "|"), 8)
    is_title = head[0] <= label.start < head[1] and not page.letters[label.end : head[1]].strip()
    if is_title and label.kind in (labels.PASSWORD, labels.KEY, labels.SECRET):
        for start, end in cells[1:]:
            page.count_glance(10)
            value = page.text[start:end].strip(" `*")
            if label.kind.accepts(value, Tie.LOOSE) and not is_in_a_column_of_ids(page, start):
                first = page.text.index(value, start)
                yield Secret(first, first + len(value), f"{label.kind.name} in a table")


def _in_cell(page: Page, cell: _Span, kind: labels.Kind) -> Iterator[Secret]:
    text, start, end = page.text, cell[0], min(cell[1], cell[0] + 1000)
    every = list(islice(terms_in(text, start, end), 40))
    page.count_glance(5 + 8 * len(every))
    if every and kind is labels.PASSWORD and (found := generated_at(text, every[0], end)):
        yield Secret(*found, f"{kind.name} in a table")
    terms = [term for term in every if term.role != "mark"]
    for position, term in enumerate(terms):
        is_alone = position == 0 and (len(terms) == 1 or "(" in text[term.end : terms[1].start])
        if kind.accepts(term.text, Tie.DIRECT if is_alone else Tie.LOOSE):
            yield Secret(term.start, term.end, f"{kind.name} in a table")
    if kind in (labels.LOGIN, labels.PASSWORD, labels.CREDENTIAL):
        yield from logins.pairs_in(page, start, end)
