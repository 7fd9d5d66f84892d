"""Reads detect-secrets' two ways to say that a value is no secret: a pragma, and `.secrets.baseline`."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from memtend.checks.credentials.screen import PRIVATE_KEY
from memtend.errors import MemtendError
from memtend.notes.document import Document, Secret

_PRAGMA = r"pragma: ?(?:allow|white)list[ -](nextline[ -])?secret"
_MARGIN = 120


class Entry(NamedTuple):
    digest: str
    line: int
    is_secret: bool
    """Somebody audited it and found it real."""


def lines_with_a_pragma(text: str) -> set[int]:
    """Returns the lines that a pragma allows, counted from 1."""
    if "pragma:" not in text:
        return set()
    lines = enumerate(text.split("\n"), 1)
    return {number + bool(match[1]) for number, line in lines for match in re.finditer(_PRAGMA, line)}


@lru_cache(maxsize=2)
def read_baseline(data: bytes) -> Mapping[str, Sequence[Entry]]:
    """Returns the entries by path. An error never quotes the file, which holds hashes of secrets."""
    if not data.strip():
        return {}
    try:
        return {
            path.replace("\\", "/").removeprefix("./"): [
                Entry(entry["hashed_secret"].lower(), int(entry.get("line_number", 0)), entry.get("is_secret") is True)
                for entry in entries
            ]
            for path, entries in json.loads(data)["results"].items()
        }
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno} is not valid JSON"
    except (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError):
        cause = "it does not list `results` by file, each with a `hashed_secret`"
    raise MemtendError(
        f".secrets.baseline: {cause}. Fix it, or make it again with `detect-secrets scan > .secrets.baseline`"
    )


def baselined(document: Document, earlier: Document | None, entries: Sequence[Entry]) -> set[str]:
    """Returns the values that the entries excuse.

    Of some secrets detect-secrets hashes only a part that others share, such as `ghp`. So an entry stands for one
    value: the one that it hashes exactly, or else one that the file held before the change, or else the nearest to
    the line that it records.
    """
    if not entries:
        return set()
    import hashlib

    wanted = {entry.digest for entry in entries}
    matches: dict[str, list[tuple[tuple[bool, bool], int, str]]] = {}
    for version in filter(None, (earlier, document)):
        text = version.source.text
        for secret in version.secrets:
            line, value = version.source.line_at(secret.start), text[secret.start : secret.end]
            for reading in {value, *_other_readings(text, secret)}:
                digest = hashlib.sha1(reading.encode(errors="replace"), usedforsecurity=False).hexdigest()
                if digest in wanted:
                    matches.setdefault(digest, []).append(((reading != value, version is document), line, value))
    verdicts = [
        (min(matches[entry.digest], key=lambda match: (match[0], abs(match[1] - entry.line)))[2], entry.is_secret)
        for entry in entries
        if entry.digest in matches
    ]
    return {value for value, _ in verdicts} - {value for value, is_secret in verdicts if is_secret}


def _other_readings(text: str, secret: Secret) -> Iterator[str]:
    """Yields what detect-secrets may have taken for the secret: more of the line, or the start of the value."""
    before = text[max(0, secret.start - _MARGIN) : secret.start].rpartition("\n")[2]
    after = text[secret.end : secret.end + _MARGIN].partition("\n")[0]
    value = text[secret.start : secret.end]
    if secret.pattern == PRIVATE_KEY:
        yield from re.findall(r"BEGIN [A-Z0-9 ]*[A-Z]", before)
        yield "PuTTY-User-Key-File-2"
        return
    leads = ["", *(before[match.start() :] for match in re.finditer(r"(?<![^\s=:'\"`(])\S", before))]
    tails = ["", after.rstrip(), *(after[: match.start()] for match in re.finditer(r"[\s'\"`,;]", after))]
    yield from (lead + value + tail for lead in leads for tail in tails)
    yield from (value[:end] for end in range(20, min(len(value), 200)))
    yield from (value[: value.rfind(".") + keep] for keep in (0, 1) if "." in value[20:])  # An unsigned JWT.
    yield from re.findall(r"^(?:g[a-z]{2,6}(?=[_-])|npm_.*)", value + after)
