"""Reads the tests that facts carry, such as `[check: src/limits.py has "MAX_BATCH = 500"]`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.notes.source import Edit, with_edits
from memtend.text.sentences import one_line

FORMS = '`PATH has "TEXT"`, `PATH lacks "TEXT"`, `PATH exists` or `PATH is absent`'
_LONGEST = 2_000
_GAP = r"[\s>]{0,200}+"  # A wrapped line of a quotation starts with `>`.
_CHECK_KEY = r"(?i)check\s{0,20}:"
_OPENING = r"""(?sx)
    (?<!\[) \\?\[ (?=\ ?[A-Za-z][\w\ -]{0,30}:) (?P<tail>)
  | \\.  |  (?P<ticks>`++) (?:.{1,2000}?(?<!`)(?P=ticks)(?!`))?  |  <!--.{0,2000}?-->  |  ~~[^~]{1,2000}~~
"""
_KEY = rf"{_GAP}(?P<key>[A-Za-z][\w -]{{0,30}}):{_GAP}"
_VALUE = r"(?:`[^`\n]*`|\[(?![\w -]+:)[^\[\]]*\]|[^\[\];])+"  # A source may be a link, or code.
_END_OF_PAIR = rf"(?={_GAP}(?:;?{_GAP}\\?\]|;{_GAP}[A-Za-z][\w -]{{0,30}}:))"
_PATH = r"""`[^`]{1,500}`|["“][^"”]{1,500}["”]|(?:[^\s;\[\]]|\[[^\s;\]]{0,100}\]\]?){1,500}"""
_VERB = rf"(?P<search>has|lacks)\s{_GAP}|(?P<verb>exists|is\s{_GAP}absent)\.?{_END_OF_PAIR}"
_PATH_AND_VERB = rf"(?i)(?P<path>{_PATH})\s{_GAP}(?:{_VERB})"
_CLOSING_QUOTES = {'"': '"”', "“": '”"', "”": '”"', "„": '“”"', "'": "'’", "‘": "’'", "`": "`"}
_MEANT_AS_A_CHECK = r"""(?ix)
    (?!\w+://|e\.g\.|i\.e\.|n/a\b) [`"“]? (?: [^\s/]*/\S | [^\s.]*\.[a-z]\w | [^\s*]*\*\. )   # it starts with a path
  | (?:\S+\s+)? (?:has|lacks|contains) \s+ ["“'‘`]
"""
_ESCAPE = r"\\([!-/:-@\[-`{-~])"
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


class OwnCheck(NamedTuple):
    """Holds one `[check: …]` that a fact carries."""

    written: str
    """This is what follows `check:`, on one line."""
    path: str = ""
    verb: str = ""
    """It is `has`, `lacks`, `exists` or `is absent`, or empty if the check is malformed."""
    text: str = ""
    """This is the text to look for, as it stands between the quotes."""
    line: int = 1

    @property
    def spellings(self) -> set[str]:
        """Returns the text as written, and with the curled quotes and backslashes of editors and formatters undone."""
        return {self.text, self.text.replace('\\"', '"'), re.sub(_ESCAPE, r"\1", self.text).translate(_STRAIGHT_QUOTES)}


class _Found(NamedTuple):
    check: OwnCheck
    key: int
    start: int
    end: int
    """`key` is the offset of the word `check`, and `start` and `end` are those of its value."""


def checks_at(text: str) -> list[tuple[int, OwnCheck]]:
    """Returns each check of a text, with its offset."""
    return [(found.key, found.check) for found in _find_checks(text)] if may_hold_a_check(text) else []


def parse(statement: str) -> OwnCheck:
    """Parses one check, with or without `[check: …]` around it. A malformed one comes back with no verb."""
    tail = statement if re.match(rf"(?i)\[{_KEY}", statement) else f"[check: {statement}]"
    found = list(_find_checks(tail))
    return found[0].check if len(found) == 1 and tail[found[0].end :].strip() == "]" else OwnCheck(statement)


def without_checks(text: str, *, keep_keys: bool = False) -> str:
    """Replaces each check with spaces, which keeps all offsets. A check quotes code, so it is not the note's prose."""
    if not may_hold_a_check(text):
        return text
    spans = ((found.start if keep_keys else found.key, found.end) for found in _find_checks(text))
    return with_edits(text, (Edit(start, end, re.sub(r".", " ", text[start:end])) for start, end in spans))


def may_hold_a_check(text: str) -> bool:
    return "[" in text and ("heck" in text or "HECK" in text) and bool(re.search(_CHECK_KEY, text))


def _find_checks(text: str) -> Iterator[_Found]:
    """Yields the checks of a text, but not those in code spans, comments or struck text, which are only examples."""
    opening, at = re.compile(_OPENING), 0
    while match := opening.search(text, at):
        at = match.end()
        if match["tail"] is not None:
            found, at = _read_tail(text, at)
            if not text.startswith("](", at):  # Otherwise the brackets hold the label of a link.
                yield from found


def _read_tail(text: str, at: int) -> tuple[list[_Found], int]:
    """Returns the checks among the `key: value` pairs that start at an offset, and where the pairs end."""
    found = []
    while pair := re.compile(_KEY).match(text, at):
        start, is_check = pair.end(), pair["key"].strip().lower() == "check"
        rest = text[start : start + _LONGEST]
        read = _read_check(rest) if is_check else None
        value = plain[0] if (plain := re.match(_VALUE, rest)) else ""
        if is_check and not read and re.match(_MEANT_AS_A_CHECK, value):
            read = OwnCheck(one_line(_unwrapped(value))), len(value)
        at = start + (read[1] if read else len(value))
        if read and read[0].written.partition(" ")[0] != "PATH":  # A note may quote the syntax itself.
            found.append(_Found(read[0], pair.start("key"), start, at))
        if not (separator := re.compile(f"{_GAP};").match(text, at)):
            break
        at = separator.end()
    return found, at


def _read_check(rest: str) -> tuple[OwnCheck, int] | None:
    """Returns the well-formed check that the text starts with and its length, or None."""
    if not (head := re.match(_PATH_AND_VERB, rest)):
        return None
    end, text = head.end(), ""
    if head["search"]:
        if not (closing := _closing_quote(rest, end)) or not (text := _unwrapped(rest[end + 1 : closing])).strip():
            return None
        end = closing + 1
    path = re.sub(r"\\([_*\[\]|])", r"\1", _unwrapped(head["path"]).strip('`"“”')).replace("\\", "/")
    verb = one_line(_unwrapped(head["search"] or head["verb"])).lower()
    return OwnCheck(_unwrapped(rest[:end]), path, verb, text), end


def _closing_quote(rest: str, opening: int) -> int | None:
    """Finds the first quote that ends the pair and leaves none open, so that `"row["id"]"` needs no escapes."""
    if not (marks := _CLOSING_QUOTES.get(rest[opening : opening + 1])):
        return None
    ends: list[int] = []
    is_open = False
    for match in re.compile(rf"\\.|(?P<next>[\[;]\s*check:)|[{marks}{rest[opening]}]").finditer(rest, opening + 1):
        if match["next"]:
            break
        if len(match[0]) == 1:
            if re.compile(_END_OF_PAIR).match(rest, match.end()):
                if not is_open:
                    return match.start()
                ends.append(match.start())
            is_open = not is_open
    return ends[0] if ends else None


def _unwrapped(text: str) -> str:
    return re.sub(r"\n[ \t>]*", " ", text)
