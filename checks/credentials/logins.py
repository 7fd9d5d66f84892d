"""Finds a password that has no label of its own, but stands beside a user's name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache

from memtend.checks.credentials import vocabulary
from memtend.checks.credentials.labels import LOGIN, MAYBE_PASSWORD, PASSWORD, Label
from memtend.checks.credentials.languages import every
from memtend.checks.credentials.page import Page, places
from memtend.checks.credentials.terms import terms_in
from memtend.checks.credentials.values import Shape, is_surely_typed, shape_of
from memtend.store.document import Secret

_REACH = 140
_USER = r"(?<![\w.@+/:\\-])(?P<user>[A-Za-z][\w.@+\\-]{1,63}+)"
_ACCOUNTS = frozenset("account admin administrator auth demo root superuser user username usuario".split())


def _is_likely(value: str) -> bool:
    return shape_of(value) is Shape.WEAK or is_surely_typed(value)


def _is_strong(value: str) -> bool:
    return shape_of(value) is Shape.STRONG


@cache
def _pair() -> re.Pattern[str]:
    """maria / X, maria:X, `maria`/`X`."""
    return re.compile(rf"{_USER}(?:[`'\"*]{{0,2}} ?/ ?|:)(?=[^\s/]\S{{5}})")


@cache
def _means() -> re.Pattern[str]:
    """Log in as maria with X; with maria@shop.io and X."""
    listed = "|".join(sorted(every("means")))
    return re.compile(rf"(?P<user>(?:\b(?:as|als|como|user)\s+\S+|@[\w.-]+`?),?\s+)?\b(?:{listed}|and|und|et|y)\s+")


@cache
def _sentence_end() -> re.Pattern[str]:
    return re.compile(r"[.。]\s|(?<!:)\n\s*(?:[-*#|\n]|\d+\. )")


def may_lead_to_a_pair(page: Page, label: Label) -> bool:
    """Login: a/X, user/password: a/X, user and password are a / X."""
    if label.kind not in (PASSWORD, MAYBE_PASSWORD):
        return label.kind is LOGIN
    return page.line_before(label.start, 8).rstrip().endswith(("/", ":", "&", "+", " and"))


def after_label(page: Page, label: Label) -> Iterator[Secret]:
    text = page.text
    end = _sentence_end().search(text, label.end, label.end + _REACH)
    stop = end.start() if end else label.end + _REACH
    yield from pairs_in(text, label.end, stop)
    if label.kind is LOGIN:
        for match in _means().finditer(text, label.end, stop):
            yield from _password_at(text, match.end(), _is_likely if match["user"] else is_surely_typed)


def pairs_in(text: str, start: int, stop: int) -> Iterator[Secret]:
    for match in _pair().finditer(text, start, stop):
        if match["user"].lower() not in vocabulary.NAMING and shape_of(match["user"]) is not Shape.STRONG:
            # Further on in the sentence, `a/b2` is more often a branch or a path.
            lead = text[start : match.start()].rstrip("`'\"*( \n")
            is_announced = len(lead) < 5 or lead.endswith((":", "|", " is", " are", " as", " with", "—", "："))
            yield from _password_at(text, match.end(), _is_likely if is_announced else _is_strong)


def unlabelled(page: Page) -> Iterator[Secret]:
    """An address or an account is label enough: qa@shop.io / X."""
    for slash in places(page.text, " / "):
        before = [word.strip("`'\"*(:") for word in page.line_before(slash, 80).lower().split()[-3:]]
        if before and "@" in before[-1][1:] and "." in before[-1]:
            yield from _password_at(page.text, slash + 3, _is_likely)
        elif _ACCOUNTS.intersection(before):
            yield from _password_at(page.text, slash + 3, _is_likely if before[-1] == "admin" else is_surely_typed)
    for user in ("admin:", "root:", "admin/", "root/"):
        for start in places(page.text, user):
            if page.text[start - 1 : start] in " `(\n" and not page.text.startswith(" ", start + len(user)):
                yield from _password_at(page.text, start + len(user), _is_strong)


def _password_at(text: str, start: int, accepts: Callable[[str], bool]) -> Iterator[Secret]:
    term = next(terms_in(text, start, start + 300), None)
    if term and term.role != "mark" and accepts(term.text):
        yield Secret(term.start, term.end, LOGIN.name)
