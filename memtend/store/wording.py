"""Tells an edit that changes what a note says from a mechanical one, by the two texts alone.

So it makes no difference which tool made the edit, or in which clone.
"""

from __future__ import annotations

import re
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from memtend.store import fields
from memtend.store.header import read_header

_BOOKKEEPING = frozenset({"name", "metadata", *fields.SEPARATE_FROM, *fields.REVIEWED, *fields.EXPIRY, *fields.STAMPS})
_LINK = r"\[\[[^\]\n]{1,300}\]\]|(?:\[[^\s\[\]]{0,300})?\]\([^)\n]{1,300}\)"
# Scripts that are written without spaces go letter by letter, or a whole sentence would pass for one name.
_WORD = re.compile(rf"{_LINK}|`+|[0-9A-Za-z_\u00c0-\u052f./@:~-]+|\S")
_SHAPED_LIKE_A_NAME = re.compile(r"[/_]|\w\.[A-Za-z]|[a-z][A-Z]|^--\w|\]\]|\]\(")
_VALUE = re.compile(r"(?i)(?:true|false|[v~-]?\d[\d.:/-]*[a-z]*)[.:]?|.*://.*")
_DIGITS = re.compile(r"\d+")


class Wording(NamedTuple):
    """What a note says, without its wrapping, its YAML quotes and the frontmatter that only tools read."""

    words: str
    expiry: date | None


def words_of(text: str) -> str:
    """Each between two line ends, so that a run of whole words can be looked for as text."""
    return "\n".join(["", *_WORD.findall(text), ""])


def narrowed(words: str, part: str) -> str:
    """The run of `words` that says `part`, which has lost its markup. Both are as `words_of` gives them."""
    if part in words:
        return part
    from difflib import SequenceMatcher

    written = words.split("\n")[1:-1]
    runs = SequenceMatcher(None, part.split("\n")[1:-1], written).get_matching_blocks()[:-1]
    chains = [runs[:1]]
    for one, following in pairwise(runs):
        skipped = sum(any(map(str.isalnum, word)) for word in written[one.b + one.size : following.b])
        if skipped > following.a - one.a - one.size:  # More than markup: one of the two is a neighbour's word.
            chains.append([])
        chains[-1].append(following)
    chain = max(chains, key=lambda chain: sum(run.size for run in chain))
    return "\n".join(["", *written[chain[0].b : chain[-1].b + chain[-1].size], ""]) if chain else words


def wording_of(text: str) -> Wording:
    header = read_header(text)
    said = [f"{field.key}: {field.value}\n" for field in header.fields if field.key not in _BOOKKEEPING]
    words = words_of("".join([*said, text[header.body_start :]]))
    return Wording(words, fields.read_date(header.value(*fields.EXPIRY)))


def is_mechanical(old: Wording, new: Wording) -> bool:
    """Whether at most names, paths and link targets were swapped. To move an expiry on is to vouch for the note."""
    if old.words.count("\n") != new.words.count("\n") or (old.expiry and old.expiry != new.expiry):
        return False
    is_code, previous = False, ""
    for before, after in zip(old.words.split("\n"), new.words.split("\n"), strict=True):
        if before != after and not _is_renamed(before, after, is_code or previous.lower() in ("see", "see:")):
            return False
        is_code, previous = is_code != before.startswith("`"), before
    return True


def _is_renamed(before: str, after: str, is_cited: bool) -> bool:
    """`send_once` to `send` is a rename. `500` to `200` and `node:18` to `node:20` are corrections."""
    is_version = "/" not in before and "]" not in before and _DIGITS.sub("", before) == _DIGITS.sub("", after)
    if is_version or _VALUE.fullmatch(before) or _VALUE.fullmatch(after):
        return False
    if is_cited:
        return all(any(map(str.isalpha, word)) for word in (before, after))
    return bool(_SHAPED_LIKE_A_NAME.search(before) and _SHAPED_LIKE_A_NAME.search(after))
