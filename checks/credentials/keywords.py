"""The word lists of `data/keywords.txt` and `data/languages.txt`, which say what each is for."""

from __future__ import annotations

from functools import lru_cache

from memtend.text.word_data import read_sections

SIGNAL = ("why", "catches", "passes")
"""What each entry of this check's data must give."""
LISTS = read_sections("memtend.checks.credentials", "data/keywords.txt", (*SIGNAL, "words"))
LANGUAGES = read_sections("memtend.checks.credentials", "data/languages.txt", ("passwords", "catches", "passes"))


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


def _listed(name: str) -> frozenset[str]:
    text = LISTS[name]["words"]
    return frozenset(text[:-1].split(", ") if text.endswith(",") else text.split())


def every(part: str) -> frozenset[str]:
    """One list of all languages together."""
    return _words(" ".join(language.get(part, "") for language in LANGUAGES.values()))


@lru_cache(maxsize=64)
def links_beside(password: str) -> frozenset[str]:
    """Finnish "on" and Polish "to" mean "is", but only after a label of that language."""
    return _words(
        " ".join(each.get("links", "") for each in LANGUAGES.values() if password in each["passwords"].split())
    )


TELLING = _listed("telling")
UNTELLING = _listed("untelling")
UNTELLING_OF_KEYS = _listed("untelling of keys")
DETERMINERS = _listed("determiners")
CLUSTER_WORDS = _listed("cluster words")
KEYED_THINGS = _listed("keyed things")
TYPED_KEYS = _listed("typed keys")
TYPED_CODES = _listed("typed codes")
ACCOUNT_WORDS = _listed("account words")
BEFORE_THE_VERB = _listed("before the verb")
ABOUT = _listed("about")
WITHHOLDING = _listed("withholding")
NAMING = _listed("naming")
DIGESTS = _listed("digests")
NUMBERED_THINGS = _listed("numbered things")
PLACEHOLDER_PARTS = _listed("placeholder parts")
PLACEHOLDER_WORDS = _listed("placeholder words")
PUBLISHED_SAMPLES = _listed("published samples")
DECODED_SAMPLES = _listed("decoded samples")
FILE_TYPES = _listed("file types")
NUMBERED = _listed("numbered")
COMMON = _listed("common") | ABOUT | TELLING | NUMBERED
STOCK_PASSWORDS = _listed("stock passwords")
STOCK_PIECES = _listed("stock pieces")
LETTER_PAIRS = _listed("letter pairs")
