"""Finds the words that announce a secret, and says how much each kind vouches for."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from memtend.checks.credentials.page import Page
from memtend.checks.credentials.values import Shape, data, language_words, listed, pieces_of, shape_of


class Tie(IntEnum):
    """Says how closely a value is bound to its label."""

    NONE = 0  # the password for X
    LOOSE = 1  # asks for a password, so give it X
    IMPLIED = 2  # the password, which nobody likes, is X
    STATED = 3  # the password for staging is X
    DIRECT = 4  # password: X
    LITERAL = 5  # password: "X", PASSWORD=X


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
        Shape.HOMEMADE: Tie.IMPLIED,
        **dict.fromkeys((Shape.WEAK, Shape.PHRASE, Shape.NUMBER), Tie.STATED),
        **dict.fromkeys((Shape.SHORT_HEX, Shape.UUID), Tie.DIRECT),
        Shape.WORD: Tie.LITERAL,
    },
)
PASSPHRASE = Kind("passphrase", PASSWORD.needs)
MAYBE_PASSWORD = Kind("password", {Shape.STRONG: Tie.STATED, Shape.KEY: Tie.STATED, Shape.HOMEMADE: Tie.DIRECT})
PIN = Kind("PIN", {Shape.NUMBER: Tie.STATED, Shape.STRONG: Tie.DIRECT})
SECRET = Kind(
    "secret",
    {**_RANDOM, Shape.STRONG: Tie.STATED, Shape.HOMEMADE: Tie.DIRECT, Shape.UUID: Tie.DIRECT},
)
KEY = Kind("key or token", {**_RANDOM, Shape.STRONG: Tie.DIRECT, Shape.UUID: Tie.STATED})
TOKEN = Kind("token", _RANDOM)
MAYBE_KEY = Kind("key", {Shape.KEY: Tie.STATED, Shape.HEX: Tie.STATED})
UNLIKELY_KEY = Kind("key", {Shape.KEY: Tie.STATED})  # Hex beside it is a digest: the auth service, a memo key.
LOGIN = Kind("login's password", {Shape.STRONG: Tie.DIRECT, Shape.KEY: Tie.DIRECT})
CREDENTIAL = Kind("credential", {**LOGIN.needs, Shape.HOMEMADE: Tie.DIRECT, Shape.HEX: Tie.DIRECT})


class Label(NamedTuple):
    start: int
    end: int
    kind: Kind


_LISTED = {
    word: kind
    for part, kind in (("logins", LOGIN), ("keys", MAYBE_KEY), ("passwords", PASSWORD))
    for word in language_words(part)
} | {"passphrase": PASSPHRASE, "pass phrase": PASSPHRASE, "bearer": TOKEN}
# These are looked for inside names too: PGPASSWORD, apiKey, Datenbankpasswort.
_STEMS = ("pass", "pwd", "secret", "token", "key", "kennwort", "wachtwoord")
_ENDINGS = ("password", "passwd", "passwort", "kennwort", "wachtwoord", "secret", "token", "key", "pass", "pwd")
_IN_CONTEXT = frozenset({"pass", "secret", "token", "key", "auth", "authorization", "pin", "code", "pincode"})
_SINGLE = _IN_CONTEXT | {word for word in _LISTED if word.isascii() and word.isalpha()}
_UNSTEMMED = frozenset(word for word in _SINGLE if not any(stem in word for stem in _STEMS))
# Labels of several words are found by their longest word, which as a rule is the rarest.
_PHRASES: dict[str, list[tuple[str, Kind]]] = {}
for _phrase, _kind in _LISTED.items():
    if _phrase.isascii() and not _phrase.isalpha():
        _spaced = _phrase.replace("-", " ").replace("/", " ").replace("'", " ")
        _PHRASES.setdefault(max(_spaced.split(), key=len), []).append((_spaced, _kind))
_UNTELLING = tuple(language_words("untelling"))
_SINGULAR = {"keys": "key", "tokens": "token", "secrets": "secret"}
_DECORATION = str.maketrans(dict.fromkeys("`*_\"'():=/-", " "))
_LONGEST_NAME = 64
_ASCII = bytes(range(128))


def labels_in(page: Page) -> list[Label]:
    """Returns the labels in the order of the text."""
    found = {label.end: label for label in (*_names(page), *_phrases(page), *_in_other_scripts(page))}
    return [found[end] for end in sorted(found) if not _is_of_a_harmless_key(page, found[end])]


def _is_of_a_harmless_key(page: Page, label: Label) -> bool:
    """Tells whether a word such as "public" or "cache" stands on either side of a label that may mean "key"."""
    word = page.text[label.start : label.end].lower()
    if not word.endswith("key") and word != "clave" and _LISTED.get(word) is not MAYBE_KEY:
        return False
    before = page.line_before(label.start, 24).lower()
    after = page.text[label.end : label.end + 24].lower().partition("\n")[0]
    if word.endswith("key"):
        return after.startswith(" (public") or (word == "key" and "public" in before.split()[-2:])
    near = *before.replace("-", " ").split()[-1:], *after.split()[:2]
    return any(each.startswith(_UNTELLING) for each in near) or before.endswith(_UNTELLING)


def _names(page: Page) -> Iterator[Label]:
    hits = [hit for word in page.words & _UNSTEMMED for hit in page.places_of_word(word)]
    hits += [hit for stem in _STEMS for hit in page.places(stem, page.letters)]
    text, runs, end = page.text, page.runs, 0
    for hit in sorted(hits):
        # Folders named auth and talk of code are in most notes, and are not worth a closer look.
        if hit < end or text.startswith("auth/", hit):
            continue
        if text.startswith("code", hit) and not page.has_a_digit(hit - 40, hit + 80):
            continue
        start = hit - len(runs[max(0, hit - _LONGEST_NAME) : hit].rpartition(" ")[2])
        end = hit + len(runs[hit : hit + _LONGEST_NAME].partition(" ")[0])
        name = text[start:end].rstrip("._-")
        page.spend_budget(2 + len(name) // 8)
        if kind := _kind_at(page, start, name):
            yield Label(start, start + len(name), kind)


def _kind_at(page: Page, start: int, name: str) -> Kind | None:
    if not (reading := _read_name(name)):
        return None
    word, qualifier, has_suffix = reading
    following = page.text[start + len(name) : start + len(name) + 8]
    if following[:1].isalpha() and following < "\u0250":
        return None  # Only the start of an accented word.
    if has_suffix and following.lstrip("`\"'* ")[:1] not in (":", "=", "|"):
        return None
    if _is_a_false_label(page.text, start + len(name), word):
        return None
    if start and page.text[start - 1] in ":/" and following[:1] == ":" and following[1:2].isalnum():
        return None  # A step of a longer name: a:secret:b.
    written = page.line_before(start, 40).translate(_DECORATION).split()
    before, is_assigned = " ".join(written).lower().split(), following[:1] == "="
    is_a_test_result = word == "pass" and name.isupper() and "_" not in name and not is_assigned
    if _follows_a_property(before) or (is_a_test_result and listed("account words").isdisjoint(before[-3:])):
        return None
    kind = _kind_of(word, name, qualifier or "".join(before[-1:]), before)
    # A vendor's name has a capital: the Parcelhub key. Any other noun says what the key is looked up in.
    is_after_a_noun = bool(written) and written[-1].islower() and before[-1] not in listed("determiners")
    if kind is MAYBE_KEY and not is_assigned and (name.lower() == "auth" or (name == "key" and is_after_a_noun)):
        return UNLIKELY_KEY
    return kind


def _is_a_false_label(text: str, end: int, word: str) -> bool:
    """Tells whether the label that ends here is part of something that holds no secret, such as `/etc/passwd`."""
    entries = (entry for entry in data("false_labels").values() if entry["label"] == word)
    return any(re.compile(entry["pattern"]).match(text, end, end + 300) for entry in entries)


def _follows_a_property(before: list[str]) -> bool:
    """Tells whether the label is only what something else belongs to, as in "the name of the secret"."""
    owned = {word for word, then in pairwise(before[-5:]) if then == "of"} - {"change", "reset", "rotation", "version"}
    return any(word in listed("about") or word in listed("naming") or word == "256" for word in owned)


@lru_cache(maxsize=1024)
def _read_name(name: str) -> tuple[str, str, bool] | None:
    """Returns the label in a name such as DB_PASSWORD_PROD, the word before it, and whether more follows."""
    pieces = [_SINGULAR.get(piece, piece) for piece in pieces_of(name) if not piece.isdigit()]
    for position, piece in reversed(list(enumerate(pieces))):
        word = piece if piece in _SINGLE else next((end for end in _ENDINGS if piece.endswith(end)), "")
        qualifier = piece.removesuffix(word) or (pieces[position - 1] if position else "")
        if word == "code" and qualifier not in listed("typed codes") and qualifier not in ("", "pin"):
            return None
        if word and not name.endswith("1Password"):
            return word, qualifier, position < len(pieces) - 1
        if piece in listed("about"):
            return None
    return None


def _kind_of(word: str, name: str, qualifier: str, before: list[str]) -> Kind | None:
    if word in _LISTED:
        return _LISTED[word]
    if word in ("pin", "pincode", "code"):
        is_typed = qualifier in listed("typed codes") or "pin" in (qualifier, word[:-4])
        return PIN if is_typed or "PIN" in name else None
    is_setting = name.isupper() and len(name) > len(word)
    if qualifier in (listed("before the verb") if word == "pass" else ()):
        return None
    # REDIS_PASS and "the wiki secret" open something, whatever a Redis key and a wiki token are.
    if qualifier in listed("untelling") and word in ("key", "token"):
        return TOKEN if name == f"{qualifier}_token".upper() else None
    if word == "key" and qualifier in listed("untelling of keys"):
        return None
    if word == "pass":
        is_near_an_account = not listed("account words").isdisjoint((*before, qualifier))
        is_sure = is_setting or is_near_an_account or name.endswith(("storepass", "keypass"))
        return PASSWORD if is_sure else MAYBE_PASSWORD
    is_shared = qualifier == "shared" and (word == "secret" or "pre" in before[-2:])
    if is_shared or (word == "key" and qualifier in listed("typed keys")):
        return PASSWORD  # People type a shared secret or a pre-shared key as they do a password.
    if word == "secret" or (word, qualifier) == ("key", "secret"):
        return TOKEN if name.endswith(("s", "S")) or qualifier in listed("cluster words") else SECRET
    if qualifier in listed("telling") or (is_setting and word == "token"):
        return KEY
    if word == "key" and not listed("keyed things").isdisjoint(before):
        return None
    return TOKEN if word == "token" else MAYBE_KEY


def _phrases(page: Page) -> Iterator[Label]:
    for word in page.words.intersection(_PHRASES):
        for phrase, kind in _PHRASES[word]:
            for start in page.places_of_word(phrase):
                # The letters of "p/w" also meet by chance, in base64 and in markup.
                if not page.text[start - 1 : start].isdigit() and (len(phrase) > 3 or page.text[start + 1] in "/.-"):
                    yield Label(start, start + len(phrase), kind)


@cache
def _non_ascii_labels() -> re.Pattern[str]:
    """Returns a pattern for the labels that are not ASCII, with any ending that they take, as in şifre-si."""
    words = sorted((word for word in _LISTED if not word.isascii()), key=lambda word: (-len(word), word))
    return re.compile(f"({'|'.join(words)})((?<=[a-zà-џ])[a-zà-џ]*)?")


def _in_other_scripts(page: Page) -> Iterator[Label]:
    not_ascii = page.text.encode(errors="replace").translate(None, _ASCII).decode()
    if not any(map(str.isalpha, not_ascii)):
        return
    # İ is the one letter that grows in lower case, which would shift the offsets.
    for match in _non_ascii_labels().finditer(page.text.replace("İ", "i").lower()):
        page.spend_budget(4)
        if len(match[2] or "") <= 4:
            yield Label(*match.span(), _LISTED[match[1]])
