"""Finds the words that announce a secret, and says how much each kind vouches for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from memtend.checks.credentials import vocabulary
from memtend.checks.credentials.languages import every
from memtend.checks.credentials.page import Page, places
from memtend.checks.credentials.values import Shape, pieces_of, shape_of


class Tie(IntEnum):
    """How closely a value is bound to its label."""

    NONE = 0  # the password for X
    LOOSE = 1  # asks for a password, so give it X
    STATED = 2  # the password for staging is X
    DIRECT = 3  # password: X
    LITERAL = 4  # password: "X", PASSWORD=X


class Kind(NamedTuple):
    name: str
    needs: Mapping[Shape, Tie]
    """The less a shape says by itself, the closer the tie that it needs."""

    def accepts(self, value: str, tie: Tie) -> bool:
        return tie >= self.needs.get(shape_of(value), Tie.LITERAL + 1)


_RANDOM = {Shape.KEY: Tie.LOOSE, Shape.HEX: Tie.STATED}
PASSWORD = Kind(
    "password",
    {
        **_RANDOM,
        Shape.STRONG: Tie.LOOSE,
        **dict.fromkeys((Shape.WEAK, Shape.PHRASE, Shape.NUMBER), Tie.STATED),
        **dict.fromkeys((Shape.SHORT_HEX, Shape.UUID), Tie.DIRECT),
        Shape.WORD: Tie.LITERAL,
    },
)
PASSPHRASE = Kind("passphrase", PASSWORD.needs)
MAYBE_PASSWORD = Kind("password", {Shape.STRONG: Tie.STATED, Shape.KEY: Tie.DIRECT})
PIN = Kind("PIN", {Shape.NUMBER: Tie.STATED, Shape.STRONG: Tie.DIRECT})
SECRET = Kind("secret", {**_RANDOM, Shape.STRONG: Tie.STATED, Shape.WEAK: Tie.LITERAL, Shape.UUID: Tie.DIRECT})
KEY = Kind("key or token", {**_RANDOM, Shape.STRONG: Tie.DIRECT, Shape.UUID: Tie.STATED})
TOKEN = Kind("token", _RANDOM)
MAYBE_KEY = Kind("key", {Shape.KEY: Tie.STATED, Shape.HEX: Tie.STATED})
LOGIN = Kind("login's password", {Shape.STRONG: Tie.DIRECT, Shape.KEY: Tie.DIRECT})


class Label(NamedTuple):
    start: int
    end: int
    kind: Kind


_LISTED = {
    word: kind
    for part, kind in (("logins", LOGIN), ("keys", MAYBE_KEY), ("passwords", PASSWORD))
    for word in every(part)
} | {"passphrase": PASSPHRASE, "pass phrase": PASSPHRASE, "bearer": TOKEN}
# These are looked for inside names too: PGPASSWORD, apiKey, Datenbankpasswort.
_STEMS = ("pass", "pwd", "secret", "token", "key", "kennwort", "wachtwoord")
_ENDINGS = ("password", "passwd", "passwort", "kennwort", "wachtwoord", "secret", "token", "key", "pass", "pwd")
_IN_CONTEXT = frozenset({"pass", "secret", "token", "key", "auth", "authorization", "pin", "code", "pincode"})
_SINGLE = _IN_CONTEXT | {word for word in _LISTED if word.isascii() and word.isalpha()}
_UNSTEMMED = frozenset(word for word in _SINGLE if not any(stem in word for stem in _STEMS))
_PHRASES = {word: re.sub("[-']", " ", word) for word in _LISTED if word.isascii() and not word.isalpha()}
_SINGULAR = {"keys": "key", "tokens": "token", "secrets": "secret"}
_DECORATION = str.maketrans(dict.fromkeys("`*_\"'():=/-", " "))
_LONGEST_NAME = 64


def labels_in(page: Page) -> list[Label]:
    """In the order of the text."""
    found = {label.end: label for label in (*_names(page), *_phrases(page), *_in_other_scripts(page))}
    return [found[end] for end in sorted(found)]


def _names(page: Page) -> Iterator[Label]:
    hits = [hit for stem in _STEMS for hit in places(page.letters, stem)]
    hits += [hit for word in page.words & _UNSTEMMED for hit in page.places_of_word(word)]
    text, runs, end = page.text, page.runs, 0
    for hit in sorted(hits):
        if hit < end:
            continue
        start = hit - len(runs[max(0, hit - _LONGEST_NAME) : hit].rpartition(" ")[2])
        end = hit + len(runs[hit : hit + _LONGEST_NAME].partition(" ")[0])
        name = text[start:end].rstrip("._-")
        if reading := _read_name(name):
            word, qualifier, has_suffix = reading
            stop = start + len(name)
            if text[stop : stop + 1].isalpha() and text[stop] < "\u0250":
                continue  # Only the start of an accented word.
            if has_suffix and text[stop : stop + 8].lstrip("`\"'* ")[:1] not in (":", "=", "|"):
                continue
            before = page.line_before(start, 40).lower().translate(_DECORATION).split()
            if kind := _kind_of(word, name, qualifier or (before[-1] if before else ""), before):
                yield Label(start, stop, kind)


@lru_cache(maxsize=1024)
def _read_name(name: str) -> tuple[str, str, bool] | None:
    """The label in a name, the word before it, and whether more follows: DB_PASSWORD_PROD."""
    pieces = [_SINGULAR.get(piece, piece) for piece in pieces_of(name) if not piece.isdigit()]
    for position, piece in reversed(list(enumerate(pieces))):
        word = piece if piece in _SINGLE else next((end for end in _ENDINGS if piece.endswith(end)), "")
        qualifier = piece.removesuffix(word) or (pieces[position - 1] if position else "")
        if word == "code" and qualifier not in vocabulary.TYPED_CODES and qualifier not in ("", "pin"):
            return None
        if word and not name.endswith("1Password"):
            return word, qualifier, position < len(pieces) - 1
        if piece in vocabulary.ABOUT:
            return None
    return None


def _kind_of(word: str, name: str, qualifier: str, before: list[str]) -> Kind | None:
    if word in _LISTED:
        return _LISTED[word]
    if word in ("pin", "pincode", "code"):
        is_typed = qualifier in vocabulary.TYPED_CODES or "pin" in (qualifier, word[:-4])
        return PIN if is_typed or "PIN" in name else None
    if qualifier in vocabulary.UNTELLING or (word == "pass" and qualifier in vocabulary.BEFORE_THE_VERB):
        return None
    is_setting = name.isupper() and len(name) > len(word)
    if word == "pass":
        is_password = (
            name.endswith(("storepass", "keypass"))
            or is_setting
            or vocabulary.ACCOUNT_WORDS.intersection((*before, qualifier))
        )
        return PASSWORD if is_password else MAYBE_PASSWORD
    if (word == "key" and qualifier in vocabulary.TYPED_KEYS) or (qualifier, word) == ("shared", "secret"):
        return PASSWORD
    if word == "secret":
        return TOKEN if name.endswith(("s", "S")) else SECRET
    if qualifier in vocabulary.TELLING or (is_setting and word == "token"):
        return KEY
    return TOKEN if word == "token" else MAYBE_KEY


@cache
def _phrases_by_word() -> dict[str, list[str]]:
    by_word: dict[str, list[str]] = {}
    for phrase, spaced in _PHRASES.items():
        by_word.setdefault(max(spaced.split(), key=len), []).append(phrase)
    return by_word


def _phrases(page: Page) -> Iterator[Label]:
    by_word = _phrases_by_word()
    for word in page.words.intersection(by_word):
        for phrase in by_word[word]:
            for start in page.places_of_word(_PHRASES[phrase]):
                yield Label(start, start + len(phrase), _LISTED[phrase])


@cache
def _non_ascii_labels() -> re.Pattern[str]:
    """With the ending that an alphabet's word may take: şifre-si."""
    listed = sorted((word for word in _LISTED if not word.isascii()), key=lambda word: (-len(word), word))
    return re.compile(f"({'|'.join(listed)})((?<=[a-zà-џ])[a-zà-џ]*)?")


def _in_other_scripts(page: Page) -> Iterator[Label]:
    if page.text.isascii() or not any(map(str.isalpha, page.non_ascii())):
        return
    # İ is the one letter that grows in lower case, which would shift the offsets.
    for match in _non_ascii_labels().finditer(page.text.replace("İ", "i").lower()):
        if len(match[2] or "") <= 4:
            yield Label(*match.span(), _LISTED[match[1]])
