"""Finds what needs no label: vendors' tokens and private keys."""

import re
from collections.abc import Iterator
from functools import cache
from pkgutil import resolve_name

from memtend.checks.credentials.page import Page
from memtend.checks.credentials.values import Shape, data, is_placeholder, is_random, listed, pieces_of, shape_of
from memtend.notes.document import Secret

PRIVATE_KEY = "private key"
_SHORTEST = 16
_MOST_FOR_A_PLUGIN = 4000  # Some of their patterns are quadratic.
_LONGEST_GLUED = 32
_CAPITALS = re.compile("A[A-Z0-9]{15}")  # Cloud key ids are capitals, and may have no digit.

_KEY_HEADER = r"PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
_KEY_GAP = r"(?:[\s>\"'+,#]|\\[nr]){0,40}+"
_KEY_FIELD = rf"{_KEY_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,120}}"
_KEY_BODY = rf"(?:{_KEY_FIELD}){{0,4}}(?:{_KEY_GAP}[A-Za-z0-9+/=]{{24,}}+)++"
_KEY_TAIL = rf"(?:(?:{_KEY_GAP}[A-Za-z0-9+/=]++){{1,2}}(?={_KEY_GAP}-{{4}}))?"


def private_keys(page: Page) -> Iterator[Secret]:
    """Yields each key's body, from the end of its header. A header with no body is only talk about keys."""
    for cue in ("PRIVATE KEY", "Private-Lines") if "private" in page.cues else ():
        for start in page.places(cue):
            page.count_candidate()
            match = re.compile(f"(?:{_KEY_HEADER})({_KEY_BODY}{_KEY_TAIL})").match(page.text, start)
            if match and not (len(match[1]) < 60 and is_placeholder(page.text[match.start(1) : match.end() + 3])):
                yield Secret(*match.span(1), PRIVATE_KEY)


def vendor_tokens(page: Page) -> Iterator[Secret]:
    text = page.text
    for start, end in page.long_runs(_SHORTEST):
        run = text[start:end]
        if not page.looks_random(start, end) and not _CAPITALS.search(run):
            continue
        if run.endswith("...") or text[end : end + 1] in ("…", "•") or text.startswith("***", end):
            continue
        end = start + len(run.rstrip("."))
        for first in _starts(text, start, end):
            page.spend_budget()
            if secret := _token_at(page, first, end):
                yield secret
                break


def _starts(text: str, start: int, end: int) -> Iterator[int]:
    """Yields where a token may start in a run, since text may be glued to its front: _TOKEN_, old-TOKEN, %20TOKEN."""
    lead = text[start - 1 : start]
    if lead == ":" and (number := re.search(r"\d{8,10}:$", text[max(0, start - 11) : start])):
        yield start - len(number[0])
    yield start
    if lead in ("\\", "%"):
        yield start + 1 + (lead == "%")
    for joint in re.compile("[._-]+").finditer(text, start, min(start + _LONGEST_GLUED, end - _SHORTEST)):
        if text.startswith(_telling_prefixes(), joint.end()) or joint.start() == start:
            yield joint.end()


def _token_at(page: Page, start: int, end: int) -> Secret | None:
    token = page.text[start:end]
    if token.startswith(_prefixes()):
        page.count_candidate()
        if name := _by_prefix(token):
            return Secret(start, _end_of_base64(page.text, end), name)
    if len(token) >= 20 and (match := _patterns().match(token)) and match.lastindex:
        page.count_candidate()
        name = list(data("tokens"))[match.lastindex - 1]
        if _is_confirmed(token, data("tokens")[name].get("detector")) and not is_placeholder(token):
            return Secret(start, end, name)
    return None


def _end_of_base64(text: str, end: int) -> int:
    rest = re.compile(r"(?:[+/][A-Za-z0-9+/]{8,2000})?={0,2}").match(text, end)
    return rest.end() if rest else end


def _by_prefix(token: str) -> str | None:
    prefix = next(prefix for prefix in _prefixes() if token.startswith(prefix))
    name, least = _vendors()[prefix]
    body = token[len(prefix) :]
    if len(body) < least or is_placeholder(body):
        return None
    # A short prefix also starts names and branches, so what follows must be random in one stretch.
    if len(prefix) < 5:
        is_glued_on = prefix.isalnum() and prefix.islower() and not body.isalnum()
        shapes = (Shape.KEY, Shape.HEX, Shape.UUID) if len(body) >= _SHORTEST else (Shape.STRONG,)
        return name if shape_of(body) in shapes and not is_glued_on else None
    is_mixed = re.search("[a-z][A-Z]", body) and listed("common").isdisjoint(p for p in pieces_of(body) if len(p) > 3)
    return name if is_mixed or is_random(body) or shape_of(body) in (Shape.KEY, Shape.HEX, Shape.STRONG) else None


@cache
def _vendors() -> dict[str, tuple[str, int]]:
    """Maps each prefix to its token's name and the fewest characters that follow it."""
    return {prefix: (name, least) for name, (prefixes, least) in data("vendors").items() for prefix in prefixes.split()}


@cache
def _prefixes() -> tuple[str, ...]:
    return tuple(sorted(_vendors(), key=len, reverse=True))


@cache
def _telling_prefixes() -> tuple[str, ...]:
    return *(prefix for prefix in _prefixes() if len(prefix) > 3), "hf_", "AKIA", "eyJ"


@cache
def _patterns() -> re.Pattern[str]:
    return re.compile("|".join(f"({entry['pattern']})" for entry in data("tokens").values()))


def _is_confirmed(token: str, detector: str | None) -> bool:
    """Asks a plugin of detect-secrets, but not through `analyze_line`, which may send the token to its vendor."""
    if not detector:
        return is_random(token)
    plugin = resolve_name(f"detect_secrets.plugins.{detector}")()
    return any(plugin.analyze_string(token[:_MOST_FOR_A_PLUGIN]))
