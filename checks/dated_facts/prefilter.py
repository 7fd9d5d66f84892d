"""Speed only: `worth_reading` drops passages that lack the words of every phrase, before they are tokenized.

It halves the time of a whole-store check, and changes no finding. It looks at which words a text has, not where.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache

from memtend.checks.dated_facts.dates import has_year
from memtend.checks.dated_facts.lexicon import languages
from memtend.checks.dated_facts.other_languages import has_other_script
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.phrases import Phrases, phrases_in, required_words
from memtend.checks.dated_facts.tokenizer import pattern
from memtend.text.words import LETTERS

_Need = list[frozenset[bytes]]
"""What one phrase cannot match without: a word of each set."""
_DIGIT, _PAUSE = b"0", b":"
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_STAND_INS = dict.fromkeys("<n> <id> <version> <ref> <ratio> <percent> <date>".split(), _DIGIT)
_STAND_INS |= {":": _PAUSE, "—": _PAUSE, "<code>": b"", "<quote>": b""}
_CONTRACTED = frozenset(b"t s re ve ll m".split())
_SPELT_OUT = frozenset(b"not is are am was were has have do does will".split())
_PRESENT_PASSIVE = r" (?:is|are) [a-z]+ed\b"
"""It opens no account of work, and is where most of the verbs of work stand."""


def worth_reading(passages: Iterable[Passage]) -> Iterator[Passage]:
    passages = list(passages)
    # Few needs are met even by a whole note, and only those are tried on each of its passages.
    whole = " ".join([passage.text for passage in passages])
    words = _words_in(whole)
    pins, accounts = _pins()(words), _accounts()(_words_in(_without_passives(whole)))
    tests = [test for test in (has_year, has_other_script) if test(whole)]
    for passage in passages:
        text = passage.text
        if (
            passage.has_telling_position
            or passage.above.section == "work done"
            or (tests and any(test(text) for test in tests))
            or (pins and any(_met(pins, _words_in(text))))
            or (accounts and any(_met(accounts, _words_in(_without_passives(text)))))
        ):
            yield passage


def _without_passives(text: str) -> str:
    return pattern(_PRESENT_PASSIVE, 0).sub(" is", text)


def _words_in(text: str) -> set[bytes]:
    """Something of each word that the tokenizer could find in the text."""
    data = text.encode(errors="replace")
    words = set(data.translate(LETTERS).split())
    if data.translate(None, _NOT_DIGITS):
        words |= {_DIGIT, b"zero"} if " 0 " in f" {text}" else {_DIGIT}
    if ":" in text or "—" in text or " -" in text or "–" in text:
        words.add(_PAUSE)
    return words if _CONTRACTED.isdisjoint(words) else words | _SPELT_OUT


def _met(needs: Iterable[_Need], words: Set[bytes]) -> Iterator[_Need]:
    return (need for need in needs if not any(map(words.isdisjoint, need)))


@cache
def _pins() -> Callable[[Set[bytes]], list[_Need]]:
    english = _index(phrases_in("pinned.toml", ("sure", "doubtful")))
    cues = (cue for language in languages() if language.function_words for cue in language.pinned.split(", "))
    foreign = [[_stand_ins([word]) for word in cue.split() if _stand_in(word)] for cue in cues]
    firsts = frozenset().union(*(need[0] for need in foreign))
    return lambda words: [*english(words), *(() if firsts.isdisjoint(words) else _met(foreign, words))]


@cache
def _accounts() -> Callable[[Set[bytes]], list[_Need]]:
    return _index(phrases_in("accounts.toml"))


def _index(phrases: Phrases) -> Callable[[Set[bytes]], list[_Need]]:
    """A function from the words of a text to the needs that they meet."""
    anchors: dict[bytes, list[str]] = {}
    for word in phrases.anchors:
        anchors.setdefault(_stand_in(word), []).append(word)

    @cache
    def needs_at(stand_in: bytes) -> list[_Need]:
        tried = (phrase for word in anchors[stand_in] for phrase, _ in phrases.tried_at(word))
        return [[*filter(None, map(_need_of, phrase.parts))] for phrase in tried]

    return lambda words: [need for word in anchors.keys() & words for need in _met(needs_at(word), words)]


@cache
def _need_of(part: str) -> frozenset[bytes]:
    return _stand_ins(required_words(part))


def _stand_ins(words: Iterable[str]) -> frozenset[bytes]:
    """Empty if one of the words has none."""
    found = frozenset(map(_stand_in, words))
    return frozenset() if b"" in found else found


@cache
def _stand_in(word: str) -> bytes:
    if word in _STAND_INS:
        return _STAND_INS[word]
    return max(word.encode().translate(LETTERS).split(), key=len, default=b"")
