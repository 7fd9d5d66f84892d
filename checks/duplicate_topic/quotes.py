"""Shows an author where the original says the same."""

from __future__ import annotations

import re

from memtend.checks.duplicate_topic.overlap import Corpus, Overlap
from memtend.checks.duplicate_topic.profile import statements
from memtend.checks.personal import without_details
from memtend.checks.rule import excerpt
from memtend.notes import fields
from memtend.notes.document import Document
from memtend.text.words import spellings, terms

_TERMS = 5
_TERM_WIDTH = 40
_SHORT_TERM = 3
_QUOTE_WIDTH = 140
_SENTENCES = 200
"""Of each topic. Every pair of them is compared."""
_SENTENCE_BREAK = r"(?<=[.!?])\s|(?<=[。！？])|\n(?=[ \t]{0,16}(?:[\n#|]|[-*+] |\d{1,3}\. ))"


def evidence(corpus: Corpus, notices: tuple[str, ...], topic: Document, original: Document, overlap: Overlap) -> str:
    """The original's sentence that is closest to one of the topic's, and the rarest words that the two share."""
    own, theirs = (_said(each, notices) for each in (topic, original))
    written = spellings(without_details(own))
    shown = sorted(
        overlap.shared & written.keys(), key=lambda t: (len(t) <= _SHORT_TERM, -corpus.rarity(t), -len(t), t)
    )
    listed = ", ".join(excerpt(written[term], _TERM_WIDTH) for term in shown[:_TERMS])
    own_sentences = _sentences(own, overlap).values()
    closeness = {
        sentence: max((corpus.weight(shared & mine) for mine in own_sentences), default=0)
        for sentence, shared in _sentences(theirs, overlap).items()
    }
    quote = max(closeness, key=closeness.__getitem__, default="").lstrip("-*+#> \n")
    return f"it says “{excerpt(quote, _QUOTE_WIDTH)}”, and both speak of {listed}"


def _said(topic: Document, notices: tuple[str, ...]) -> str:
    return f"{statements(topic, notices)}\n\n{topic.header.value(*fields.DESCRIPTION)}"


def _sentences(text: str, overlap: Overlap) -> dict[str, frozenset[str]]:
    """Those with most of the shared terms in the part that would be quoted, and those terms."""
    sentences = (" ".join(sentence.replace("**", "").split()) for sentence in re.split(_SENTENCE_BREAK, text))
    pairs = [(sentence, overlap.shared.intersection(terms(sentence[:_QUOTE_WIDTH]))) for sentence in sentences]
    return dict(sorted(pairs, key=lambda pair: -len(pair[1]))[:_SENTENCES])
