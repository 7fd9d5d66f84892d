"""Cuts a passage into sentences and words, and tells what a sentence is doing at the place where a cue stands."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain, takewhile
from typing import Literal, NamedTuple

from memtend.checks.dated_facts.phrases import DATA, END, MARKS, START, WORDS, Need
from memtend.text.sentences import one_line, sentence_spans
from memtend.text.word_data import read_tables, word_list, word_set

# Most patterns of this package are compiled on first use, since many commits need none of them.
_MENTIONS = r"""(?x)
    `[^`]{0,500}`  |  \[\[[^\[\]]{1,200}\]\]  |  https?://[^\s)]+       # names
  | "[^"]{0,600}"  |  “[^“”]{0,600}”  |  «[^«»]{0,600}»  |  「[^「」]{0,600}」  |  ‘[^‘’]{0,200}’
  | '(?<!\w')\w[^'\n]{0,100}'(?!\w)                                      # quotations
  | ~~[^~]{1,2000}~~  |  \[[A-Za-z][\w -]{0,30}:[^\[\]]{1,2000}\]        # struck text and [added: …] tails
"""
_WORD = re.compile(r"[\x01-\x03]+|[#~]?\w+(?:[-./'’+]\w+)*%?|[,;:()—|=✅❌]|(?<!\S)(?:--?|–)(?!\S)")
_NUMBER = r"(?P<n>~?\d+k?)|(?P<ref>#\d+)|(?P<percent>~?[\d.]+%)|(?P<ratio>\d+/\d+)|(?P<version>v?\d+(?:\.\w+)+|v\d+)"
_CODE, _NUMBERED_CODE, _QUOTE = "\x01", "\x02", "\x03"
_LONGEST_SENTENCE = 1_000
_STATEMENT_BREAKS = frozenset({START, ";", "—", "|"})
_NOT_LEAD_BYTES = bytes(byte for byte in range(256) if byte not in (0xD0, 0xD1, *range(0xE3, 0xEE)))
"""In UTF-8, Cyrillic, Chinese, Japanese and Korean start with none of these bytes."""
LANGUAGES = DATA, "data/other_languages.toml"


class Sentence:
    def __init__(self, text: str, said: str, start: int) -> None:
        self.text = text
        self.said = said
        """This is `text` with code, quotations, struck text and tails blanked out, offset for offset."""
        self.start = start
        """This is its offset in the passage."""

    @cached_property
    def words(self) -> Sequence[str]:
        """Returns its words in lower case, between START and END. A number or name is its kind: `<n>`, `<code>`."""
        return [START, *chain.from_iterable(map(_words_in_chunk, self.said.split())), END]

    @cached_property
    def is_english(self) -> bool:
        """Assumes English until something speaks against it, since notes are often too terse for function words."""
        foreign = len(word_set(*LANGUAGES, "function_words").intersection(self.words))
        if not self.said.isascii():
            foreign += 2 * has_other_script(self.said) + sum(w.isalpha() and not w.isascii() for w in self.words)
        english = (word in WORDS["function-words"] and word not in WORDS["international"] for word in self.words)
        return foreign < 2 or sum(english) >= foreign

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Returns the offsets in `text` of the words from `first` to `last`."""
        spans = [match.span() for match in _WORD.finditer(self.said) for _ in _normalised(match[0])]
        spans = [spans[0], *spans, spans[-1]]
        return spans[first][0], spans[last][1]


class Cue(NamedTuple):
    """Holds the words that a finding rests on."""

    signal: str
    reason: str
    sentence: Sentence
    is_sure: bool = False
    is_open_work: bool = False
    span: tuple[int, int] = (0, _LONGEST_SENTENCE)
    """These are the offsets of the words in the sentence. By default they are all of it."""

    def words_in(self, text: str) -> str:
        words = text[slice(*self.span)].lstrip(":").strip(" \n,;(—|-")
        return words if "(" in words else words.rstrip(")")


def sentences(text: str) -> Iterator[Sentence]:
    said = re.sub(_MENTIONS, _blanked, text)
    for start, end in sentence_spans(said):
        # Guards read back to the start of a sentence, so an endless one is read in pieces.
        for piece in range(start, end, _LONGEST_SENTENCE):
            stop = min(piece + _LONGEST_SENTENCE, end)
            yield Sentence(text[piece:stop], said[piece:stop], piece)


def vocabulary(text: str) -> set[str]:
    """Returns the `words` of all the text's sentences, without the cost of telling those apart."""
    return {START, END}.union(*map(_words_in_chunk, re.sub(_MENTIONS, _blanked, text).split()))


def plain_words(text: str) -> list[str]:
    """Returns the runs of English letters, in lower case."""
    return re.findall("[a-z]+", text.lower())


def has_any(words: Sequence[str], name: str) -> bool:
    """Tells whether any of the words is in the named list of `data/words.toml`."""
    return not WORDS[name].isdisjoint(words)


def has_phrase(words: Sequence[str], name: str) -> bool:
    """Tells whether the words hold any entry of the named list, whose entries may have several words."""
    text = f" {' '.join(words)} "
    return any(f" {entry} " in text for entry in WORDS[name])


def up_to_a_mark(words: Sequence[str], marks: frozenset[str] = MARKS) -> list[str]:
    return list(takewhile(lambda word: word not in marks, words))


def since_a_mark(words: Sequence[str], marks: frozenset[str] = MARKS) -> list[str]:
    return up_to_a_mark(words[::-1], marks)[::-1]


def is_past(word: str) -> bool:
    return word in WORDS["irregular-past"] or (word.endswith("ed") and word not in WORDS["not-past"])


def is_instruction(words: Sequence[str]) -> bool:
    """Tells whether the words open with a bare verb, as "Run the tests" does and "Run 12 is the baseline" does not."""
    return len(words) > 1 and words[0] in WORDS["order"] and words[1] not in WORDS["after-a-noun"]


def role_at(words: Sequence[str], first: int, last: int) -> Literal["claim", "condition", "rule", "past"]:
    """Tells what a phrase is part of. Only a claim says how things stand; the rest hold for any time or a past one."""
    first += words[first] in MARKS
    statement = since_a_mark(words[:first], _STATEMENT_BREAKS)
    clause = since_a_mark(statement)
    rest = up_to_a_mark(words[last:])[1:]
    # "Jobs that are still open" picks out some of a kind. After a comma, "which" adds a claim instead.
    is_restrictive = has_any(clause[clause[:1] in (["which"], ["who"], ["that"]) :][-6:], "relatives")
    is_supposed = has_any([*words[1:first][:1], *statement], "conditions") or has_any(rest, "later-conditions")
    if is_restrictive or is_supposed or has_any(clause[-4:], "saying"):
        return "condition"
    openings = since_a_mark(statement, frozenset(":")), clause
    if any(is_instruction([*each, words[first]]) for each in openings) or has_any([*clause, *rest[:2]], "obligations"):
        return "rule"
    tells_of_work = len(clause) > 1 and clause[0] in WORDS["work"] and "but" not in clause
    return "past" if tells_of_work or has_any([*clause, *rest[:2]], "past-auxiliaries") else "claim"


def has_other_script(text: str) -> bool:
    return not text.isascii() and bool(text.encode(errors="replace").translate(None, _NOT_LEAD_BYTES))


@cache
def foreign_need() -> Need:
    """Returns the longest word of each cue that pins a fact in another language."""
    return [frozenset(max(Sentence("", cue, 0).words, key=len) for cue in word_list(*LANGUAGES, "pinned"))]


def foreign_cue(text: str, kind: Literal["pinned", "plans"]) -> tuple[int, int] | None:
    """Returns the offsets of the first cue in another language that no word of that language sets aside."""
    plain = one_line(text.lower())
    for language in read_tables(*LANGUAGES).values():
        if any(map(plain.__contains__, language[kind])):
            edge = r"\b" if "function_words" in language else ""
            lists = ("|".join(map(re.escape, language[name])).replace(r"\ ", r"\s") for name in (kind, "unless"))
            found, excuse = (re.search(f"(?i){edge}(?:{choices}){edge}", text) for choices in lists)
            if found and not excuse:
                return found.span()
    return None


def _blanked(match: re.Match[str]) -> str:
    mention = match[0]
    if mention[0] == "`" and any(map(str.isdigit, mention)):
        return _NUMBERED_CODE * len(mention)
    return (_CODE if mention.startswith(("`", "[[", "h")) else " " if mention[0] in "~[" else _QUOTE) * len(mention)


@lru_cache(maxsize=1 << 16)
def _words_in_chunk(chunk: str) -> Sequence[str]:
    return [word for written in _WORD.findall(chunk) for word in _normalised(written)]


@lru_cache(maxsize=1 << 16)
def _normalised(word: str) -> Sequence[str]:
    """Returns the word or words that a phrase would name this one by."""
    if word[0] <= _QUOTE:
        return ({_CODE: "<code>", _NUMBERED_CODE: "<id>", _QUOTE: "<quote>"}[word[0]],)
    word, tables = word.lower().replace("’", "'"), read_tables(DATA, "data/words.toml")
    if word in tables["spellings"]:
        return tuple(tables["spellings"][word].split())
    if "'" in word:
        endings = tables["contractions"].items()
        return next(((word.removesuffix(end), full) for end, full in endings if word.endswith(end)), (word,))
    is_mark = len(word) == 1 and not word.isdigit()
    if is_mark or word.replace("-", "").isalpha() or word in ("p0", "p1", "p2", "p3", "e.g", "i.e"):
        return (word,)
    if number := re.fullmatch(_NUMBER, word):
        return (f"<{number.lastgroup}>",)
    if word.startswith("20") and word[4:5] in ("-", "/"):
        return ("<date>",)
    return ("<id>" if any(map(str.isdigit, word)) else "<code>",)
