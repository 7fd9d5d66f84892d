"""Cuts prose into sentences and clauses, and says when two facts are the same."""

import re
from collections.abc import Iterator

from memtend.text.markers import MARKER, without_opening

_SENTENCE_END = rf"""(?x)
    `[^`]{{0,500}}`                             # code, which is matched only to be skipped
  | [.!?] (?<!\be\.g\.) (?<!\bi\.e\.) (?<!\bvs\.) (?<!\betc\.) (?<!\bcf\.) (?<!\b[JFMASOND][aepuco][nbrlgptvc]\.)
    [*_)]* \s+                                  # a full stop that closes no abbreviation
  | [。！？]
  | \n (?= [A-Z][\w\ ]{{1,24}}:\s | [ \t]* (?:[\n\#|]|{MARKER}) )    # a line that opens with a label, or starts a block
"""
_CLAUSE_END = rf"{_SENTENCE_END} | ;\s+ | ；"


def sentence_spans(text: str, *, at_semicolons: bool = False) -> Iterator[tuple[int, int]]:
    """Yields where each sentence starts and ends, with the space after it. Nothing within backticks ends one."""
    start = 0
    for found in re.finditer(_CLAUSE_END if at_semicolons else _SENTENCE_END, text):
        if found[0][0] != "`":
            yield start, found.end()
            start = found.end()
    if start < len(text) or not text:
        yield start, len(text)


def sentences(text: str, *, at_semicolons: bool = False) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text, at_semicolons=at_semicolons)]


def one_line(text: str) -> str:
    return " ".join(text.split())


def fact_key(text: str) -> str:
    """Returns a fact's words without list marker, wrapping or final full stop. Facts with one key are the same."""
    return one_line(without_opening(text)).rstrip(". ")
