"""Finds values with no label next to them: after a user's name, or under the title of a list or a table's column."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile

from memtend.checks.credentials import labels
from memtend.checks.credentials.label_values import generated_at, terms_in
from memtend.checks.credentials.labels import LOGIN, MAYBE_PASSWORD, PASSWORD, Label, Tie
from memtend.checks.credentials.page import Page
from memtend.checks.credentials.values import Shape, is_one_word, is_password_like, language_words, listed, shape_of
from memtend.notes.document import Secret
from memtend.text.markers import BULLET

_REACH = 140
# This finds the user in `maria / X` and `maria:X`.
_PAIR = r"(?<![\w.@+/:\\-])(?!sha\d+-)(?P<user>[A-Za-z][\w.@+\\-]{1,63}+)(?:[`'\"*]{0,2} ?/ ?|:)(?=[^\s/]\S{5})"
# This finds what leads to X in "log in as maria with X" and "with maria@shop.io and X".
_MEANS = (
    r"(?P<user>(?:\b(?:as|als|como|user)\s+\S+|@[\w.-]+`?),?\s+)?"
    rf"(?:\b(?:{'|'.join(sorted(language_words('means')))}|and|und|et|y)\s+|(?<=, )(?(user)|(?!)))"
)
_END_OF_LOGIN = r"[.。]\s|(?<!:)\n\s*(?:[-*#|\n]|\d+\. )"
_WIDEST_HEADER = 600
_TALLEST_TABLE = 4000
_CELLS = {
    "|": r"((?:[^|\\]|\\.?)*+)(?:\||$)",
    **{mark: rf"( *+(?:'[^']*+'|\"[^\"]*+\"|)[^{mark}]*+)(?:{mark}|$)" for mark in ",;\t"},
}
_ITEM = rf"\s{{1,20}}+{BULLET} (?:[^\n:—]{{1,60}}(?::\**| —) )?([^\n]{{0,300}})"
_Span = tuple[int, int]


def _is_likely(value: str) -> bool:
    return shape_of(value) is Shape.WEAK or is_password_like(value)


def _is_strong(value: str) -> bool:
    return shape_of(value) is Shape.STRONG


def _is_no_product(value: str) -> bool:
    """Rules out one word with a number, such as Office365, which may be the product to log in with."""
    return is_password_like(value) and not is_one_word(value.rstrip("0123456789"))


def _is_no_name(value: str) -> bool:
    """Accepts only the likes of a word, a symbol and a year, since nothing else is sure enough without a label."""
    return bool(re.fullmatch(r"[A-Z][a-z0-9]{3,}[!#%&*+?@^$][a-z0-9]{2,}!?", value)) and _is_strong(value)


def after_label(page: Page, label: Label) -> Iterator[Secret]:
    """Yields the password of a pair that follows a label such as "Login:" or "user/password:"."""
    follows_a_user = page.line_before(label.start, 8).rstrip().endswith(("/", ":", "&", "+", " and"))
    if label.kind is not LOGIN and not (label.kind in (PASSWORD, MAYBE_PASSWORD) and follows_a_user):
        return
    text = page.text
    end = re.compile(_END_OF_LOGIN).search(text, label.end, label.end + _REACH)
    stop = end.start() if end else label.end + _REACH
    yield from _pairs_in(page, label.end, stop)
    if label.kind is LOGIN:
        for match in re.compile(_MEANS).finditer(text, label.end, stop):
            unsure = is_password_like if match[0].startswith("and") else _is_no_product
            yield from _password_at(page, match.end(), _is_likely if match["user"] else unsure)


def _pairs_in(page: Page, start: int, stop: int) -> Iterator[Secret]:
    text = page.text
    for match in re.compile(_PAIR).finditer(text, start, stop):
        page.spend_budget(5)
        user = match["user"].lower()
        if user not in language_words("methods") and user not in listed("naming") and not _is_strong(match["user"]):
            # Further on in the sentence, `a/b2` is more often a branch or a path.
            lead = text[start : match.start()].rstrip("`'\"*( \n")
            is_announced = len(lead) < 5 or lead.endswith((":", "|", " is", " are", " as", " with", "—", "："))
            yield from _password_at(page, match.end(), _is_likely if is_announced else _is_strong)


def unlabelled(page: Page) -> Iterator[Secret]:
    """Yields the passwords that follow an address or an account with no label, as in `qa@shop.io / X`."""
    for slash in page.places(" / "):
        page.spend_budget()
        before = [word.strip("`'\"*(:") for word in page.line_before(slash, 80).lower().split()[-3:]]
        if before and "@" in before[-1][1:] and "." in before[-1]:
            yield from _password_at(page, slash + 3, _is_likely)
        elif language_words("accounts").intersection(before):
            yield from _password_at(page, slash + 3, _is_likely if before[-1] == "admin" else is_password_like)
        elif before and re.fullmatch(r"[a-z][a-z0-9_.]+", page.line_before(slash, 40).rpartition(" ")[2].strip("`")):
            yield from _password_at(page, slash + 3, _is_no_name)
    for user in ("admin:", "root:", "admin/", "root/"):
        for start in page.places(user):
            if page.text[start - 1 : start] in " `(\n" and not page.text.startswith(" ", start + len(user)):
                yield from _password_at(page, start + len(user), _is_strong)


def _password_at(page: Page, start: int, accepts: Callable[[str], bool]) -> Iterator[Secret]:
    page.spend_budget(10)
    term = next(terms_in(page.text, start, start + 300), None)
    if term and term.role != "mark" and accepts(term.text):
        yield Secret(term.start, term.end, LOGIN.name)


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
                page.spend_budget(2)
                for column, cell in enumerate(islice(_cells(text, row, mark), max(kinds) + 1)):
                    page.spend_budget(column % 4 == 3)
                    if column in kinds:
                        yield from _in_cell(page, cell, kinds[column])
        elif text.startswith("|", start):
            yield from _in_row(page, (start, end), label)


def is_in_a_column_of_ids(page: Page, position: int) -> bool:
    """Tells whether the position is in a column with a title such as "Commit", whatever label starts its row."""
    row = page.line_before(position, _WIDEST_HEADER)
    if not row.startswith("|"):
        return False
    above = page.text[max(0, position - _TALLEST_TABLE) : position].rpartition("\n\n")[2]
    header = re.search(r"^(\|.*)\n\|[ :]*-", above, re.MULTILINE)
    titles = header[1].lower().split("|")[row.count("|") :][:1] if header else []
    return any(title.strip(" *") in listed("naming") or title.strip(" *") == "owner" for title in titles)


def lists_in(page: Page, found: Sequence[Label]) -> Iterator[Secret]:
    """Yields the values in the items under a title such as `## Passwords` or `Logins:`."""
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
            is_typed = term and label.kind is PASSWORD and is_password_like(term.text)
            if term and (is_typed or label.kind.accepts(term.text, Tie.LOOSE)):
                yield Secret(term.start, term.end, label.kind.name)
            if label.kind in (LOGIN, PASSWORD):
                yield from _pairs_in(page, *item.span(1))


def _table_at(text: str, start: int, end: int) -> tuple[str, _Span, Iterator[_Span]] | None:
    """Returns the mark between cells, the header and the rows, if this line is a table's header."""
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
    """Yields the lines from `start` on, for as long as each holds the mark."""
    lines = re.compile("^.*", re.MULTILINE).finditer(text, start)
    return (line.span() for line in takewhile(lambda line: mark in line[0], lines))


def _tuples(text: str, start: int) -> Iterator[_Span]:
    row = re.compile(r"\s{0,80}(?:(?i:values)|,)\s{0,80}\(((?:'[^'\n]{0,400}'|\(\)|[^'()]){1,400}+)\)")
    while match := row.match(text, start):
        yield match.span(1)
        start = match.end()


def _cells(text: str, row: _Span, mark: str) -> Iterator[_Span]:
    start = row[0] + (text[row[0]] == mark == "|")
    return (match.span(1) for match in re.compile(_CELLS[mark]).finditer(text, start, row[1]))


def _kinds_by_column(page: Page, cells: Sequence[_Span], heads: Sequence[Label]) -> dict[int, labels.Kind]:
    """Maps each labelled column to its kind. In a title such as "Password / token", the password wins."""
    properties = listed("about") | {"changed", "rotated", "updated"}
    return {
        column: labels.CREDENTIAL if page.letters.startswith("cred", head.start) else head.kind
        for column, (start, end) in enumerate(cells)
        for head in sorted(heads, key=lambda head: head.kind is PASSWORD)
        if column or head.kind not in (labels.MAYBE_KEY, MAYBE_PASSWORD)  # | Key | Value |
        if start <= head.start < end and properties.isdisjoint(page.letters[head.end : end].split())
    }


def _in_row(page: Page, row: _Span, label: Label) -> Iterator[Secret]:
    """Yields the values in any cell of a row that a label heads, as in `| API token | none | X |`."""
    head, *cells = islice(_cells(page.text, row, "|"), 8)
    is_title = head[0] <= label.start < head[1] and not page.letters[label.end : head[1]].strip()
    if is_title and label.kind in (PASSWORD, labels.KEY, labels.SECRET):
        for start, end in cells[1:]:
            page.spend_budget(10)
            value = page.text[start:end].strip(" `*")
            if label.kind.accepts(value, Tie.LOOSE) and not is_in_a_column_of_ids(page, start):
                first = page.text.index(value, start)
                yield Secret(first, first + len(value), f"{label.kind.name} in a table")


def _in_cell(page: Page, cell: _Span, kind: labels.Kind) -> Iterator[Secret]:
    text, start, end = page.text, cell[0], min(cell[1], cell[0] + 1000)
    all_terms = list(islice(terms_in(text, start, end), 40))
    page.spend_budget(5 + 8 * len(all_terms))
    if all_terms and kind is PASSWORD and (found := generated_at(text, all_terms[0], end)):
        yield Secret(*found, f"{kind.name} in a table")
    terms = [term for term in all_terms if term.role != "mark"]
    for position, term in enumerate(terms):
        is_alone = position == 0 and (len(terms) == 1 or "(" in text[term.end : terms[1].start])
        if kind.accepts(term.text, Tie.DIRECT if is_alone else Tie.LOOSE):
            yield Secret(term.start, term.end, f"{kind.name} in a table")
    if kind in (LOGIN, PASSWORD, labels.CREDENTIAL):
        yield from _pairs_in(page, start, end)
