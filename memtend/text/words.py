"""Cuts text in any script into terms: the words that can be counted, weighed and compared."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from itertools import chain, filterfalse, groupby

from memtend.text.word_data import word_set

LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in bytes(range(256)).lower())
"""This table for `bytes.translate` gives ASCII letters in lower case, and a space for any other byte."""
_DATA = "memtend.text", "data/words.toml"
_LONGEST_WORD = 80
"""Anything longer is a hash or encoded data."""
_CACHED_CHUNKS = 1 << 17
_STEM_ENDING = 2
"""At most so many letters of a stem are not in its word: "dying" gives "die"."""
_PUNCTUATION = '.,;:!?()[]`*"'
_COMPOUND = re.compile(r"\w+(?:[./'-]\w+)*")
# Few texts need these, so they are compiled on first use.
_VERSION = r"v?(\d+(?:\.\d+)+)"
_IDENTIFIER_PART = r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|\d+"
_INNER_CAPITAL = r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}"
# A script is named by the first word of its characters' Unicode names.
_IN_PAIRS = frozenset({"CJK", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR"})
"""No space sets a word apart from its neighbour or its ending, so each pair of characters stands for one."""
_STEMMERS = {"LATIN": "english", "CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi"}


class _Memo(dict[str, tuple[str, ...]]):
    """Caches the terms of each run of text between spaces. It is quicker than `lru_cache`."""

    def __init__(self, compute: Callable[[str], tuple[str, ...]]) -> None:
        self._compute = compute

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        bare = chunk.strip(_PUNCTUATION) if chunk.isascii() else chunk
        found = self[chunk] = self._compute(chunk) if bare == chunk else self[bare]
        return found

    def of(self, text: str) -> Iterator[str]:
        return chain.from_iterable(filter(None, map(self.__getitem__, text.split())))


def terms(text: str) -> list[str]:
    """Returns the terms in order: stemmed, in lower case and without stop words.

    An identifier is one term (`resetKeyCache` and `reset_key_cache` are the same), and so is a file, whatever its
    folder: otherwise two notes that cite one path would seem to share five words.
    """
    return list(_WHOLE.of(text))


def distinct_terms(text: str) -> list[str]:
    """Returns each term once, in the order of first use."""
    return list(dict.fromkeys(_WHOLE.of(text)))


def words(text: str) -> list[str]:
    """Works like `terms`, but takes identifiers and paths apart: `keyCache.ts` gives "key", "cach" and "ts"."""
    return list(_APART.of(text))


def search_terms(text: str) -> list[str]:
    """Returns both the `terms` and the `words`, so that an identifier is found whole or by a part."""
    return list(_BOTH.of(text))


def term_counter(wanted: Iterable[str]) -> Callable[[str], Counter[str]]:
    """Counts these search terms in a text, without stemming what cannot be one of them."""
    wanted = frozenset(wanted)
    openings = {opening(term) for term in wanted}

    def wanted_in(chunk: str) -> tuple[str, ...]:
        letters = chunk.lower().replace("_", "")
        is_possible = not chunk.isascii() or any(map(letters.__contains__, openings))
        return tuple(filter(wanted.__contains__, _BOTH[chunk])) if is_possible else ()

    memo = _Memo(wanted_in)
    return lambda text: Counter(memo.of(text))


def opening(term: str) -> str:
    """Returns the letters with which every spelling of the term begins, case and accents aside."""
    return term[: max(len(term) - _STEM_ENDING, 1)]


def spellings(text: str) -> dict[str, str]:
    """Maps each search term to its first spelling in the text, to show to a reader in place of a stem."""
    found: dict[str, str] = {}
    for chunk in dict.fromkeys(text.split()):
        for word in chain(_cut(chunk, whole=True), _cut(chunk, whole=False)):
            found.setdefault(_term(word), word)
    return found


def is_unspaced(character: str) -> bool:
    """Tells whether the character is of a script in which words run together."""
    return _script(character) in _IN_PAIRS or _script(character) in ("HIRAGANA", "KATAKANA")


def _terms_of(chunk: str, *, whole: bool) -> tuple[str, ...]:
    return tuple(filter(None, map(_term, _cut(chunk, whole=whole))))


_WHOLE, _APART = _Memo(partial(_terms_of, whole=True)), _Memo(partial(_terms_of, whole=False))
_BOTH = _Memo(lambda chunk: tuple(dict.fromkeys((*_WHOLE[chunk], *_APART[chunk]))))


def _cut(chunk: str, *, whole: bool) -> Iterator[str]:
    """Yields the words, as written, of a run of text that has no spaces."""
    if chunk.isascii():
        yield from _cut_spaced(chunk, whole)
        return
    chunk = unicodedata.normalize("NFKC", chunk).replace("’", "'")
    for script, characters in groupby(chunk, _script):
        run = "".join(characters)
        if script == "LATIN":
            yield from _cut_spaced(run, whole)
        elif script in _IN_PAIRS:
            yield from (run[start : start + 2] for start in range(max(len(run) - 1, 1)))
        elif script and (script != "HIRAGANA" or len(run) == len(chunk)):  # Amid other kinds, hiragana is grammar.
            yield run


def _cut_spaced(text: str, whole: bool) -> Iterator[str]:
    if text.isalpha() and (whole or text.islower()):  # This is a quick way out for most words.
        yield text
        return
    for compound in _COMPOUND.findall(text):
        folders, _, name = compound.rpartition("/")
        if whole and "." in name and name.rpartition(".")[2] in word_set(*_DATA, "extensions"):
            yield name
            continue
        for piece in f"{folders}/{name}".replace("-", "/").split("/"):
            if "." in piece and piece[-1].isdigit() and (version := re.fullmatch(_VERSION, piece)):
                yield version[1]
            elif piece.lower() not in word_set(*_DATA, "stop"):
                yield from piece.split(".") if whole else chain.from_iterable(map(_parts, re.split("[._]", piece)))


def _parts(word: str) -> list[str]:
    is_mixed = word.isascii() and not word[1:].islower() and re.search(_INNER_CAPITAL, word)
    return re.findall(_IDENTIFIER_PART, word) if is_mixed else [word]


@lru_cache(_CACHED_CHUNKS)
def _term(word: str) -> str:
    """Returns the word's stem in lower case, or an empty string for a stop word or a hash."""
    word = word.casefold().strip("_").removesuffix("'s")
    if len(word) > _LONGEST_WORD or not word or word in word_set(*_DATA, "stop"):
        return ""
    script = _script(word[0])
    if script == "LATIN":
        word = word.rpartition("'")[2] if word.find("'") == 1 else word  # French "l'index".
        if not word.isascii():  # This takes the accents off.
            word = "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFD", word)))
        word = word.replace("_", "")
        if len(word) < 2 and not word.isdigit():
            return ""
    return _stemmer(_STEMMERS[script])(word) if script in _STEMMERS and "." not in word else word


@cache
def _script(character: str) -> str:
    """Returns the script's name, or "" for a separator. All ASCII is Latin, so that a path stays in one run."""
    if character.isascii():
        return "LATIN"
    if unicodedata.category(character)[0] not in "LMN":
        return ""
    script = unicodedata.name(character, "").replace("-", " ").partition(" ")[0]
    if script in ("COMBINING", "VARIATION") or (script == "CJK" and character in word_set(*_DATA, "stop")):
        return ""
    return "CJK" if script == "IDEOGRAPHIC" else script


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer  # type: ignore[import-untyped]

    stem: Callable[[str], str] = snowballstemmer.stemmer(language).stemWord
    return stem
