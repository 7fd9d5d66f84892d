"""Finds values by their place in a URL, a command or a file format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memtend.checks.credentials.keywords import SIGNAL
from memtend.checks.credentials.labels import KEY, PASSWORD, TOKEN, Tie
from memtend.checks.credentials.page import Page
from memtend.notes.document import Secret
from memtend.text.word_data import read_sections

_REACH = 600
_SPACE = r"(?: |(?<=\\)\n){1,40}+"
_PARTS = {
    "<argument>": r"""(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'"`]+(?:['"]\w[^\s'"`]*)*)(?<![.,;)]))""",
    "<options>": rf"[^\s`|]{{0,20}}+(?:{_SPACE}[^\s`|]{{1,200}}+){{0,14}}?{_SPACE}",
    "<URL part>": r"([\w%+/=~.-]+)(?<!\.)",
}
_KINDS = {"password": PASSWORD, "key": KEY, "token": TOKEN}


class Form(NamedTuple):
    """An entry of `data/forms.txt`, which explains the fields."""

    why: str
    cues: str
    pattern: str
    catches: str
    passes: str
    finds: str = "password in a command"
    kind: str = "password"
    tie: str = "direct"
    unless: str = ""


_ENTRIES = read_sections("memtend.checks.credentials", "data/forms.txt", (*SIGNAL, "cues", "pattern"))
FORMS = {name: Form(**entry) for name, entry in _ENTRIES.items()}
_BY_CUE: dict[str, list[Form]] = {}
for _form in FORMS.values():
    for _cue in _form.cues.split():
        _BY_CUE.setdefault(_cue, []).append(_form)
CUES = frozenset(filter(str.isalpha, _BY_CUE))
_MARKS = [cue for cue in _BY_CUE if cue not in CUES]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], pattern))


def values_in(page: Page) -> Iterator[Secret]:
    text = page.text
    for cue in (*_MARKS, *sorted(page.cues & CUES)):
        for start in page.places_of_word(cue) if cue in CUES else page.places(cue):
            for form in _BY_CUE[cue]:
                page.count_glance(3 if "<options>" in form.pattern else 0)
                match = _compiled(form.pattern).match(text, start + len(cue), start + _REACH)
                if match and (group := match.lastindex):
                    page.count_candidate()
                    is_other = any(word in page.line_before(start, 120) for word in form.unless.split())
                    if not is_other and _KINDS[form.kind].accepts(match[group], Tie[form.tie.upper()]):
                        yield Secret(*match.span(group), form.finds)
    for at in page.places("@"):
        yield from _without_a_scheme(page, at)


def _without_a_scheme(page: Page, at: int) -> Iterator[Secret]:
    """app:X@tcp(db:3306)/shop"""
    user, colon, value = page.line_before(at, 100).rpartition(" ")[2].rpartition(":")
    if colon and user[-1:].isalnum() and set("/\\").isdisjoint(value) and not re.search(r"://.*\?", user):
        page.count_candidate()
        is_dsn = page.text.startswith(("@tcp(", "@unix("), at)
        if PASSWORD.accepts(value, Tie.DIRECT if is_dsn else Tie.LOOSE):
            yield Secret(at - len(value), at, "password in a connection string")
