"""Cuts a passage into sentences and words, leaving out what its author only mentions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain

from memtend.checks.dated_facts.phrases import END, START

_CODE, _NUMBERED_CODE, _QUOTE, _BLANK = "\x01", "\x02", "\x03", " "
_LONGEST_SENTENCE = 1_000
_MENTIONS = r"""
    `[^`]{0,500}`  |  \[\[[^\[\]]{1,200}\]\]  |  https?://[^\s)]+       # names
  | "[^"]{0,600}"  |  “[^“”]{0,600}”  |  «[^«»]{0,600}»  |  「[^「」]{0,600}」  |  ‘[^‘’]{0,200}’
  | '(?<!\w')\w[^'\n]{0,100}'(?!\w)                                      # quotations
  | ~~[^~]{1,2000}~~  |  \[[A-Za-z][\w -]{0,30}:[^\[\]]{1,2000}\]        # struck text and [added: …] tails
"""
# A full stop ends a sentence unless it closes an abbreviation or a list number.
_BOUNDARY = r"""
    [.!?] (?<!\be\.g\.) (?<!\bi\.e\.) (?<!\bvs\.) (?<!\betc\.) (?<!\bcf\.) (?<!\b[JFMASOND][aepuco][nbrlgptvc]\.) \s+
  | [。！？]  |  \n (?=[A-Z][\w ]{1,24}:\s)
"""
_WORD = r"[\x01-\x03]+|[#~]?\w+(?:[-./'’+]\w+)*%?|[,;:()—|=✅❌]|(?<!\S)(?:--?|–)(?!\S)"
_NUMBER = r"(?P<n>~?\d+k?)|(?P<ref>#\d+)|(?P<percent>~?[\d.]+%)|(?P<ratio>\d+/\d+)|(?P<version>v?\d+(?:\.\w+)+|v\d+)"
_SPELLINGS = {
    "-": "—",
    "--": "—",
    "–": "—",
    "0": "zero",
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "it's": "it is",
    "that's": "that is",
    "there's": "there is",
    "what's": "what is",
}
_PRIORITIES = ("p0", "p1", "p2", "p3")
_CONTRACTIONS = (("n't", "not"), ("'ll", "will"), ("'re", "are"), ("'ve", "have"), ("'m", "am"), ("'d", "would"))


@cache
def pattern(source: str, flags: int = re.VERBOSE) -> re.Pattern[str]:
    """Compiled on first use, since many commits need none of them."""
    return re.compile(source, flags)


class Sentence:
    def __init__(self, text: str, said: str, start: int) -> None:
        self.text = text
        self.said = said
        """`text` with code, quotations, struck text and tails blanked out, offset for offset."""
        self.start = start
        """Its offset in the passage."""

    @cached_property
    def words(self) -> Sequence[str]:
        """In lower case, between START and END. A number, name or quotation is its kind: `<n>`, `<code>`."""
        return [START, *chain.from_iterable(map(_normal, pattern(_WORD, 0).findall(self.said))), END]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """The offsets in `text` of these words."""
        spans = [match.span() for match in pattern(_WORD, 0).finditer(self.said) for _ in _normal(match[0])]
        spans = [spans[0], *spans, spans[-1]]
        return spans[first][0], spans[last][1]


def sentences(text: str) -> Iterator[Sentence]:
    said = pattern(_MENTIONS).sub(_blanked, text)
    start = 0
    for end in [*(match.end() for match in pattern(_BOUNDARY).finditer(said)), len(said)]:
        # Guards read back to the start of a sentence, so an endless one is read in pieces.
        for piece in range(start, end, _LONGEST_SENTENCE):
            stop = min(piece + _LONGEST_SENTENCE, end)
            yield Sentence(text[piece:stop], said[piece:stop], piece)
        start = end


def plain_words(text: str) -> list[str]:
    """The runs of English letters, in lower case."""
    return pattern("[a-z]+").findall(text.lower())


def _blanked(match: re.Match[str]) -> str:
    mention = match[0]
    if mention[0] == "`":
        filler = _NUMBERED_CODE if any(map(str.isdigit, mention)) else _CODE
    elif mention.startswith(("[[", "h")):
        filler = _CODE
    else:
        filler = _BLANK if mention[0] in "~[" else _QUOTE
    return filler * len(mention)


@lru_cache(maxsize=20_000)
def _normal(word: str) -> Sequence[str]:
    if word[0] <= _QUOTE:
        return ({_CODE: "<code>", _NUMBERED_CODE: "<id>", _QUOTE: "<quote>"}[word[0]],)
    word = word.lower().replace("’", "'")
    if word in _SPELLINGS:
        return _SPELLINGS[word].split()
    if "'" in word:
        return next(((word.removesuffix(end), full) for end, full in _CONTRACTIONS if word.endswith(end)), (word,))
    if word.isalpha() or (len(word) == 1 and not word.isdigit()) or word in _PRIORITIES:
        return (word,)
    if number := pattern(_NUMBER, 0).fullmatch(word):
        return (f"<{number.lastgroup}>",)
    if word.replace("-", "").isalpha() or word in ("e.g", "i.e"):
        return (word,)
    if word.startswith("20") and word[4:5] in ("-", "/"):
        return ("<date>",)
    return ("<id>" if any(map(str.isdigit, word)) else "<code>",)
