"""Finds a fact that stands more than once: in one note, or in two instruction files that one agent loads."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memtend.checks.context import Context, NoteContext
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.notes.blocks import Block
from memtend.notes.document import Document, per_note
from memtend.stores.instructions import agents_reading, globs_of, scope_of
from memtend.stores.store import Store
from memtend.text.paths import is_within
from memtend.text.sentences import fact_key
from memtend.text.word_data import word_list
from memtend.text.words import terms

_FACT = "- The CDN rejects one request right after each deploy.\n"
REPEATED_FACT = Rule(
    "repeated-fact",
    "hygiene",
    summary="A fact that stands twice, word for word, under one heading or in two instruction files that one agent "
    "loads, or a rule that an instruction file gives three times in nearly the same words",
    why="One copy gets corrected and the other stays wrong.",
    action="Remove the second copy. `memtend fix clean --apply` does so.",
    acceptance="The fact stands once.",
    bad={"retries.md": _FACT * 2},
    good={"retries.md": _FACT},
)
_SHORTEST_FACT = 25
_FEWEST_WORDS = 5
_MOST_RULES_COMPARED = 1_000
_LEAST_OVERLAP = 0.6


def in_one_note(note: Document, context: NoteContext) -> Iterator[Finding]:
    """Reports exact repeats. Under another heading, label or parent item, the same words are about another thing."""
    facts = [(fact_key(block.text), block) for block in context.layout.facts(note)]
    seen: dict[tuple[object, ...], Block] = {}
    label = 0
    for words, block in facts if context.layout.is_instructions or len(dict(facts)) < len(facts) else ():
        place = block.headings, label, block.lead_in, block.columns, block.checked
        if _is_a_label(note, block):
            label = block.line
        if len(block.text) < _SHORTEST_FACT or words.endswith(":") or (context.role == "index" and block.links):
            continue
        first = seen.setdefault((words, *place, *(link.target for link in block.links)), block)
        if first.line != block.line:
            message = f"repeats line {first.line} word for word: “{excerpt(block.text, 60)}”"
            yield REPEATED_FACT.finding(note.path, block.line, message, REPEATED_FACT.action, key=block.text)
    if context.layout.is_instructions:
        yield from _reworded(note, [block for block in seen.values() if block.kind != "row" and block.checked is None])


def _is_a_label(note: Document, block: Block) -> bool:
    """Tells whether a paragraph does the work of a heading: it opens in bold, or is no sentence."""
    if block.kind != "paragraph" or block.depth:
        return False
    return not block.text.endswith(tuple(".!?。")) or note.source.lines(block.line, block.line).startswith("**")


def _reworded(note: Document, rules: Sequence[Block]) -> Iterator[Finding]:
    """Reports a rule that stands in three wordings. All must cite the same code and numbers."""
    groups: dict[frozenset[str], list[tuple[set[str], dict[str, Block]]]] = defaultdict(list)
    filler = set(terms(" ".join(word_list(__package__, "data/words.toml", "framing"))))
    # Sections that share a line word for word follow one template, and each is about its own thing.
    copies = Counter(block.text for block in rules)
    templated = {block.headings for block in rules if copies[block.text] > 1}
    for block in rules[:_MOST_RULES_COMPARED]:
        own = set(terms(block.text)) - filler
        if len(own) > 1 and len(block.text.split()) >= _FEWEST_WORDS and block.headings not in templated:
            alike = groups[frozenset(re.findall(r"`[^`]*`|\d+", block.text))]
            if not (group := next((each for each in alike if _is_same_rule(each[0], own)), None)):
                alike.append(group := (own, {}))
            group[1].setdefault(fact_key(block.text).casefold(), block)
    for first, *others in (group.values() for alike in groups.values() for _, group in alike if len(group) > 2):
        message = f"repeats line {first.line} in nearly the same words: “{excerpt(first.text, 60)}”"
        hint = "Keep the best wording, and take the others out with `memtend fix remove`."
        # `related` keeps `fix clean` away, since choosing a wording takes judgement.
        found = REPEATED_FACT.finding(note.path, others[0].line, message, hint, key=first.text, related=(note.path,))
        yield replace(found, lines=tuple(block.line for block in others))


def _is_same_rule(one: set[str], other: set[str]) -> bool:
    """Tells whether one only adds a little to the other. Rules that each have a word of their own are parallel."""
    return (one <= other or other <= one) and len(one & other) >= _LEAST_OVERLAP * len(one | other)


def across_files(store: Store, context: Context) -> Iterator[Finding]:
    """Makes one finding for each pair of files, in the one that is the less general."""
    holders: dict[int, list[tuple[str, int]]] = defaultdict(list)
    agents = agents_reading(store.topics)
    for note in sorted(store.topics, key=lambda note: (len(scope_of(note.path)), note.path.count("/"), note.path)):
        shared: dict[str, list[tuple[int, int]]] = defaultdict(list)
        scope, own = scope_of(note.path), agents[note.path]
        for words, line in _rules(note):
            together = (held for held in holders[words] if held[0] != note.path and own & agents[held[0]])
            if first := next((held for held in together if is_within(scope, scope_of(held[0]))), None):
                shared[first[0]].append((line, first[1]))
            elif not globs_of(note):  # Rules for two kinds of file are not loaded together.
                holders[words].append((note.path, line))
        for other, lines in shared.items() if context.in_focus([note]) else ():
            what = f"{len(lines):,} rules of {other}" if lines[1:] else f"{other}:{lines[0][1]}"
            hint = "One agent loads both files, so keep each rule in one of them."
            found = REPEATED_FACT.finding(note.path, lines[0][0], f"repeats {what} word for word", hint, key=other)
            yield replace(found, related=(other,), lines=tuple(line for line, _ in lines))


@per_note
def _rules(note: Document) -> list[tuple[int, int]]:
    """Returns a checksum of each rule's words, with its line."""
    rules = ((fact_key(block.text).lower(), block.line) for block in note.blocks if block.is_prose)
    long = ((words, line) for words, line in rules if len(words.split()) >= _FEWEST_WORDS and not words.endswith(":"))
    return [(zlib.crc32(words.encode(errors="replace")), line) for words, line in long]
