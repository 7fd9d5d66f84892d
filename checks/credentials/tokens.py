"""Finds what needs no label: vendors' tokens and private keys."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from memtend.checks.credentials.page import Page, places
from memtend.checks.credentials.values import Shape, is_placeholder, is_random, shape_of
from memtend.checks.credentials.vendors import MARKED, PLUGINS, PREFIXED, Plugin
from memtend.store.document import Secret

PRIVATE_KEY = "private key"
_SHORTEST = 16
_MOST_FOR_A_PLUGIN = 4000  # Some of their patterns are quadratic.
_VENDORS = {prefix: (name, least) for name, (prefixes, least) in PREFIXED.items() for prefix in prefixes.split()}
_PREFIXES = tuple(sorted(_VENDORS, key=len, reverse=True))
_UNJUMBLED = ("A", "LTAI")  # Cloud key ids are capitals, and may have no digit.

_KEY_HEADER = r"PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
_KEY_GAP = r"(?:[\s>\"'+,#]|\\[nr]){0,40}+"
_KEY_FIELD = rf"{_KEY_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,120}}"
_KEY_BODY = rf"(?:{_KEY_FIELD}){{0,4}}(?:{_KEY_GAP}[A-Za-z0-9+/=]{{24,}}+)++"
_KEY_TAIL = rf"(?:(?:{_KEY_GAP}[A-Za-z0-9+/=]++){{1,2}}(?={_KEY_GAP}-{{4}}))?"


def private_keys(page: Page) -> Iterator[Secret]:
    """The span starts on the header's line. A header with no body is only talk about keys."""
    for cue in ("PRIVATE KEY", "Private-Lines") if "private" in page.words else ():
        for start in places(page.text, cue):
            match = re.compile(f"(?:{_KEY_HEADER})({_KEY_BODY}{_KEY_TAIL})").match(page.text, start)
            if match and not (len(match[1]) < 60 and is_placeholder(page.text[match.start(1) : match.end() + 3])):
                yield Secret(*match.span(1), PRIVATE_KEY)


def vendor_tokens(page: Page) -> Iterator[Secret]:
    text = page.text
    for start, end in page.long_runs(_SHORTEST):
        run = text[start:end]
        if not page.has_a_jumble(start, end) and not run.lstrip("._-").startswith(_UNJUMBLED):
            continue
        if run.endswith("...") or text[end : end + 1] in ("…", "•") or text.startswith("***", end):
            continue
        start += len(run) - len(run.lstrip("._-"))
        token = run.lstrip("._-").rstrip(".")
        if token.startswith(_PREFIXES) and (name := _by_prefix(token)):
            yield Secret(start, _end_of_base64(text, start + len(token)), name)
        elif len(token) >= 20:
            if text[start - 1 : start] == ":" and (number := re.search(r"\d{8,10}:$", page.line_before(start, 11))):
                start, token = start - len(number[0]), number[0] + token
            if (name := _by_pattern(token)) and not is_placeholder(token):
                yield Secret(start, start + len(token), name)


def _end_of_base64(text: str, end: int) -> int:
    rest = re.compile(r"(?:[+/][A-Za-z0-9+/]{8,2000})?={0,2}").match(text, end)
    return rest.end() if rest else end


def _by_prefix(token: str) -> str | None:
    prefix = next(prefix for prefix in _PREFIXES if token.startswith(prefix))
    name, least = _VENDORS[prefix]
    body = token[len(prefix) :]
    if len(body) < least or is_placeholder(body):
        return None
    # A short prefix also starts names and branches, so what follows must be random in one stretch.
    if len(prefix) < 5:
        is_glued_on = prefix.isalnum() and prefix.islower() and not body.isalnum()
        return name if shape_of(body) in (Shape.KEY, Shape.HEX, Shape.UUID) and not is_glued_on else None
    return name if is_random(body) or shape_of(body) in (Shape.KEY, Shape.HEX, Shape.STRONG) else None


@cache
def _patterns() -> re.Pattern[str]:
    return re.compile("|".join(f"({rough})" for rough in (*(p.worth_asking for p in PLUGINS), *MARKED.values())))


def _by_pattern(token: str) -> str | None:
    match = _patterns().match(token)
    if not match or not match.lastindex:
        return None
    if match.lastindex > len(PLUGINS):
        return list(MARKED)[match.lastindex - len(PLUGINS) - 1]
    plugin = PLUGINS[match.lastindex - 1]
    return plugin.name if _confirms(plugin, token[:_MOST_FOR_A_PLUGIN]) else None


def _confirms(plugin: Plugin, token: str) -> bool:
    """Never through `analyze_line`, which may verify a token by sending it to its vendor."""
    detector = getattr(import_module(f"detect_secrets.plugins.{plugin.module}"), plugin.detector)()
    return any(detector.analyze_string(token))
