"""Cuts a note into the pieces that claims are read from: sentences, code between backticks, and cited paths."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from memtend.code.citations import Citation, citable_text, citations, drawn_paths, is_listing
from memtend.notes.blocks import Block
from memtend.notes.document import Document
from memtend.notes.source import Edit, with_edits
from memtend.text.word_data import word_list

LONGEST_LINE = 500
"""A longer line of code is data, or minified."""
CONFIG = re.compile(r"\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|properties|tf|tfvars|hcl|pkl)$|(?:^|/)\.env|\.env$")
SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;][*_)]*(?:\s|$)|[。；]")
_INLINE_CODE = re.compile(r"`(?<!``)(`{0,2})([^`]{1,400})`\1(?!`)")


class Span(NamedTuple):
    """A span is two offsets into a note's text."""

    start: int
    end: int


class Snippet(NamedTuple):
    """A snippet is the text between backticks, or one line of a code block."""

    text: str
    start: int
    is_inline: bool

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.text))


class Setting(NamedTuple):
    """Says where a note stands in relation to the code."""

    bases: tuple[str, ...] = ("",)
    """The paths that it cites may start at any of these folders."""
    scope: str = ""
    """It is about this folder above all. The name ends in a slash, and is empty for the whole repo."""
    is_instructions: bool = False
    is_on_demand: bool = False


class Page:
    """Holds one note while its claims are read."""

    def __init__(self, note: Document, setting: Setting) -> None:
        self.note, self.setting = note, setting

    @cached_property
    def text(self) -> str:
        """An instruction file's header is its host's, and a skill's sample programs teach, so both are blanked."""
        blanks = [Span(0, self.note.header.body_start)] if self.setting.is_instructions else []
        if self.setting.is_on_demand:
            blanks += [span for block, span in self.blocks if block.kind == "code" and not is_listing(self.note, block)]
        text = citable_text(self.note)
        return with_edits(text, [Edit(start, end, re.sub(".", " ", text[start:end])) for start, end in blanks])

    @cached_property
    def blocks(self) -> list[tuple[Block, Span]]:
        return [(block, Span(*self.note.source.span(block.line, block.end_line))) for block in self.note.blocks]

    @cached_property
    def snippets(self) -> list[Snippet]:
        found = self._inline(Span(0, self.note.header.body_start))
        for block, span in self.blocks:
            if block.kind == "code":
                lines = re.compile(r"\S.*").finditer(self.text, *span)
                found += [Snippet(line[0], line.start(), False) for line in lines if len(line[0]) < LONGEST_LINE]
            else:
                found += self._inline(span)
        return found

    @cached_property
    def inline(self) -> list[Snippet]:
        return [snippet for snippet in self.snippets if snippet.is_inline]

    @cached_property
    def drawn(self) -> list[Citation]:
        return list(drawn_paths(self.note))

    @cached_property
    def citations(self) -> list[Citation]:
        by_start = {citation.start: citation for citation in (*citations(self.text), *self.drawn)}
        return [by_start[start] for start in sorted(by_start)]

    def block_at(self, offset: int) -> tuple[Block | None, Span]:
        """Returns the block around an offset, and its span. In a code block or the header, the span is one line."""
        at = bisect_right(self.blocks, offset, key=lambda pair: pair[1].start) - 1
        block, span = self.blocks[at] if at >= 0 and offset <= self.blocks[at][1].end else (None, None)
        if block and span and block.kind != "code":
            return block, span
        return block, Span(*self.note.source.span(self.note.source.line_at(offset)))

    def block_above(self, offset: int) -> Block | None:
        at = bisect_right(self.blocks, offset, key=lambda pair: pair[1].start) - 2
        return self.blocks[at][0] if at >= 0 else None

    def sentence_at(self, offset: int) -> Span:
        block, ends = self.block_at(offset)[1], self._sentence_ends
        at = bisect_right(ends, offset)
        start, end = max(block.start, ends[at - 1] if at else 0), min([block.end, *ends[at : at + 1]])
        return Span(max(start, offset - LONGEST_LINE), min(end, offset + LONGEST_LINE))

    def citations_in(self, span: Span) -> Sequence[Citation]:
        first, last = (bisect_left(self.citations, at, key=lambda citation: citation.start) for at in span)
        return self.citations[first:last]

    def snippets_in(self, span: Span) -> Sequence[Snippet]:
        first, last = (bisect_left(self.inline, at, key=lambda snippet: snippet.start) for at in span)
        return self.inline[first:last]

    def files_beside(self, offset: int) -> tuple[str, ...]:
        """Returns the ends of the paths of the files that the sentence at an offset names."""
        cited = self.citations_in(self.sentence_at(offset)) if self.citations else ()
        files = (each for each in cited if each.is_file and not each.start <= offset < each.end)
        return tuple(sorted({re.sub(r"^(?:\.{0,3}/)+", "", each.target) for each in files}))

    def confinements(self, offset: int) -> Iterator[tuple[str, ...]]:
        """Yields where a name at an offset may be meant: anywhere, below the note's folder, and in the files named."""
        yield ()
        if self.setting.scope:
            yield (self.setting.scope,)
        if files := self.files_beside(offset):
            yield files

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return [end.end() for end in SENTENCE_END.finditer(self.text)]

    def _inline(self, span: Span) -> list[Snippet]:
        return [Snippet(code[2], code.start(2), True) for code in _INLINE_CODE.finditer(self.text, *span)]


@cache
def listed(name: str) -> tuple[str, ...]:
    """Returns one of this check's lists of words."""
    return word_list("memtend.checks.code_drift", "data/words.toml", name)
