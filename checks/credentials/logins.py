"""Finds a password that has no label of its own, but stands beside a user's name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache

from memtend.checks.credentials import keywords
from memtend.checks.credentials.keywords import every
from memtend.checks.credentials.labels import LOGIN, MAYBE_PASSWORD, PASSWORD, Label
from memtend.checks.credentials.lexer import terms_in
from memtend.checks.credentials.page import Page
from memtend.checks.credentials.values import Shape, is_one_word, is_surely_typed, shape_of
from memtend.notes.document import Secret

_REACH = 140
_USER = r"(?<![\w.@+/:\\-])(?P<user>[A-Za-z][\w.@+\\-]{1,63}+)"
_NO_USERS = keywords.NAMING | {"ldap", "oauth", "oauth2", "oidc", "profile", "role", "saml", "sso"}
_ACCOUNTS = frozenset("account admin administrator auth demo root superuser user username usuario".split())


def _is_likely(value: str) -> bool:
    return shape_of(value) is Shape.WEAK or is_surely_typed(value)


def _is_strong(value: str) -> bool:
    return shape_of(value) is Shape.STRONG


def _is_no_product(value: str) -> bool:
    """One word and a number may be what to log in with: Office365."""
    return is_surely_typed(value) and not is_one_word(value.rstrip("0123456789"))


def _is_no_name(value: str) -> bool:
    """With no label at all, only a word, a symbol and a year, or the like, is sure enough."""
    return bool(re.fullmatch(r"[A-Z][a-z0-9]{3,}[!#%&*+?@^$][a-z0-9]{2,}!?", value)) and _is_strong(value)


@cache
def _pair() -> re.Pattern[str]:
    """maria / X, maria:X, `maria`/`X`."""
    return re.compile(rf"{_USER}(?:[`'\"*]{{0,2}} ?/ ?|:)(?=[^\s/]\S{{5}})")


@cache
def _means() -> re.Pattern[str]:
    """Log in as maria with X; with maria@shop.io and X."""
    listed = "|".join(sorted(every("means")))
    user = r"(?P<user>(?:\b(?:as|als|como|user)\s+\S+|@[\w.-]+`?),?\s+)?"
    return re.compile(rf"{user}(?:\b(?:{listed}|and|und|et|y)\s+|(?<=, )(?(user)|(?!)))")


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
    yield from pairs_in(page, label.end, stop)
    if label.kind is LOGIN:
        for match in _means().finditer(text, label.end, stop):
            unsure = is_surely_typed if match[0].startswith("and") else _is_no_product
            yield from _password_at(page, match.end(), _is_likely if match["user"] else unsure)


def pairs_in(page: Page, start: int, stop: int) -> Iterator[Secret]:
    text = page.text
    for match in _pair().finditer(text, start, stop):
        page.count_glance(5)
        if match["user"].lower() not in _NO_USERS and shape_of(match["user"]) is not Shape.STRONG:
            # Further on in the sentence, `a/b2` is more often a branch or a path.
            lead = text[start : match.start()].rstrip("`'\"*( \n")
            is_announced = len(lead) < 5 or lead.endswith((":", "|", " is", " are", " as", " with", "—", "："))
            yield from _password_at(page, match.end(), _is_likely if is_announced else _is_strong)


def unlabelled(page: Page) -> Iterator[Secret]:
    """An address or an account is label enough: qa@shop.io / X."""
    for slash in page.places(" / "):
        page.count_glance()
        before = [word.strip("`'\"*(:") for word in page.line_before(slash, 80).lower().split()[-3:]]
        if before and "@" in before[-1][1:] and "." in before[-1]:
            yield from _password_at(page, slash + 3, _is_likely)
        elif _ACCOUNTS.intersection(before):
            yield from _password_at(page, slash + 3, _is_likely if before[-1] == "admin" else is_surely_typed)
        elif before and re.fullmatch(r"[a-z][a-z0-9_.]+", page.line_before(slash, 40).rpartition(" ")[2].strip("`")):
            yield from _password_at(page, slash + 3, _is_no_name)
    for user in ("admin:", "root:", "admin/", "root/"):
        for start in page.places(user):
            if page.text[start - 1 : start] in " `(\n" and not page.text.startswith(" ", start + len(user)):
                yield from _password_at(page, start + len(user), _is_strong)


def _password_at(page: Page, start: int, accepts: Callable[[str], bool]) -> Iterator[Secret]:
    page.count_glance(10)
    term = next(terms_in(page.text, start, start + 300), None)
    if term and term.role != "mark" and accepts(term.text):
        yield Secret(term.start, term.end, LOGIN.name)
