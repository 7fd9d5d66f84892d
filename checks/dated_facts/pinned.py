"""Finds facts that are true only of the moment in which they were written, by their words or by where they stand."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from memtend.checks.dated_facts import grammar
from memtend.checks.dated_facts.grammar import Cue, Sentence, has_any, has_phrase, is_instruction, is_past, plain_words
from memtend.checks.dated_facts.passages import OPEN_ENDED, Passage
from memtend.checks.dated_facts.phrases import MARKS, START, WORDS, Signal, phrases_in
from memtend.checks.dated_facts.plans import dates_in
from memtend.checks.rule import excerpt
from memtend.notes.blocks import Block
from memtend.notes.document import Document

FIGURES = ("running-count", "latest-of-series")
"""These signals find figures, which go false whatever their author intends and wherever they stand."""
_OPENING_SENTENCES = 2
_BRIEF = 200
_COMMAND = re.compile(r"\s*(?:!`|`(?:git|gh) |(?i:run|see) )")
_NEAR = 40
"""After so many words, a count may be of something else than the work that a block opens with."""


class _Match(NamedTuple):
    """Says where a phrase of `data/pinned.toml` stands, and how much it counts for there."""

    strength: str
    signal: Signal
    sentence: Sentence
    first: int
    last: int

    def cue(self, *, is_sure: bool) -> Cue:
        span = self.sentence.span(self.first, self.last)
        return Cue(self.signal.name, self.signal.reason, self.sentence, is_sure, self.signal.is_open_work, span)


def pinned_in(passage: Passage, sentences: Sequence[Sentence]) -> list[Cue]:
    """Returns a cue for each sentence whose own words pin it. With none, it returns the block's strongest cue."""
    claims = [each for each in sentences if ":" in each.said or not each.said.rstrip().endswith("?")]
    matches = [match for at, each in enumerate(claims) for match in _matches(passage, each, at > _OPENING_SENTENCES)]
    matches = [match for match in matches if not _is_result_of_finished_work(passage, sentences, match)]
    if sure := [match for match in matches if match.strength == "sure"]:
        # A snapshot blocks, even where its sentence tells of open work too.
        by_sentence = groupby(sure, lambda match: match.sentence)
        return [min(own, key=lambda match: match.signal.is_open_work).cue(is_sure=True) for _, own in by_sentence]
    found = [*_from_weaker_phrases(passage, matches, sentences), *_from_other_languages(claims)]
    if sentences and sentences[0].said.strip():
        found += _from_place(passage, sentences[0], matches)
    return [max(found, key=lambda cue: cue.is_sure)] if found else []


def is_meant_to_last(passage: Passage, sentences: Sequence[Sentence], cue: Cue) -> bool:
    """Tells whether a state is said to be chosen or harmless, or is only something for a checklist to test."""
    block, at = passage.block, sentences.index(cue.sentence)
    above = plain_words(" ".join([*block.headings[-1:], block.lead_in])[-_BRIEF:]) if block else []
    if block and block.kind == "item" and has_phrase(above, "lists-of-tests"):
        return True
    comment = [each.words for each in sentences[at + 1 : at + 2] if each.words[1] in ("this", "that", "it")]
    near = [above, cue.sentence.words, *comment]
    return cue.signal not in FIGURES and any(has_phrase(words, "meant-to-last") for words in near)


def is_in_a_plan(note: Document, passage: Passage, cue: Cue) -> bool:
    """Tells whether a "currently" or a "next week" describes what its note, section or block means to change."""
    if cue.signal not in ("present-moment", "relative-day"):
        return False
    if has_any(plain_words(f"{note.stem} {note.title}"), "plans") or passage.section.kind in OPEN_ENDED - {"status"}:
        return True
    for sentence in grammar.sentences(passage.text[cue.sentence.start :]):
        openings = (word for mark, word in pairwise(sentence.words) if mark in (START, ":", ";", "—"))
        if has_phrase(sentence.words, "planning") or has_any([*openings], "changing"):
            return True
    return False


def _matches(passage: Passage, sentence: Sentence, is_aside: bool) -> Iterator[_Match]:
    words, section = sentence.words, passage.section.kind
    found = list(phrases_in("pinned.toml", ("sure", "doubtful")).find(words))
    if section in OPEN_ENDED and "✅" not in passage.text:
        found += phrases_in("pinned.toml", ("faint",)).find(words)
    is_placeholder = " ".join(words).strip("^$() ").partition(" —")[0] in WORDS["placeholders"]
    if not found or is_placeholder or not sentence.is_english:
        return
    for (signal, strength, _, _), first, last in found:
        role = grammar.role_at(words, first, last)
        if role == "condition" or (role == "rule" and not signal.in_rules) or (role == "past" and not signal.in_past):
            continue
        if signal.is_open_work and _is_about_run_time(words, first, last):
            continue
        if passage.is_entry and words[first] == START and not sentence.start:
            continue  # A topic may be called "Next steps".
        if signal.name == "in-flight" and words[first] == START and section == "lasting":
            continue  # "Awaiting review" is then one of a list of cases.
        if signal.name == "test-gap" and "test" not in words[first:last] and has_any(words[first:last], "not-a-gap"):
            continue  # "No sleep in tests" is a rule for the tests that there are.
        if ":" in words[last : last + 2] and _COMMAND.match(sentence.text.partition(":")[2]):
            continue  # "Current branch: `git branch`" says how to look the answer up.
        if signal.name == "relative-day" and dates_in(sentence.said):
            continue
        # A dated line of a log, or a count given as the outcome of some work, shows its own age.
        is_an_outcome = signal.name == "running-count" and has_any(words[:first], "work")
        shows_its_age = is_an_outcome or "<date>" in words[:first][:2]
        is_late = is_aside or (sentence.start > _BRIEF and not has_any(words[last : last + 2], "value"))
        if strength == "sure" and (role == "rule" or (is_late and not signal.in_asides) or shows_its_age):
            strength = "doubtful"
        yield _Match(strength, signal, sentence, first, last)


def _is_about_run_time(words: Sequence[str], first: int, last: int) -> bool:
    """Recognises "the transaction is still open" and "at startup it is not yet there", which hold in every run."""
    first += words[first] in MARKS
    state = words[first : last + 3]
    if not has_any(state, "passing-states") or has_any(state, "only-of-work"):
        return False
    subject = [word for word in grammar.since_a_mark(words[:first]) if word not in WORDS["auxiliaries"]][-1:]
    return (
        has_any(subject, "run-time-things")
        or has_any(state, "run-time-states")
        or has_any([*words[:last], *grammar.up_to_a_mark(words[last + 1 :])], "run-time-moments")
        or "=" in words[max(0, first - 6) : first]
    )


def _is_result_of_finished_work(passage: Passage, sentences: Sequence[Sentence], match: _Match) -> bool:
    """Tells "Step 3 done: 41 tests green", which stays true of step 3, from "The suite has 41 tests"."""
    (_, signal, sentence, first, last), block = match, passage.block
    if signal.name != "running-count" or has_any(sentence.words[max(0, first - 1) : last + 1], "holds-today"):
        return False
    if not any(word.startswith(("test", "pass", "spec", "cover")) for word in sentence.words[first : last + 1]):
        return False
    before = [word for each in sentences[: sentences.index(sentence)] for word in each.words]
    before += sentence.words[: first + 1]
    above = plain_words(f"{block.lead_in[:200]} {' '.join(block.headings[-1:])}") if block else []
    is_over = any(has_any(part, "is-over") and "not" not in part for part in (before[:24], above))
    # The block may open with "added", or with the "adds 4" of a change's summary.
    verb, second = [*before[1:3], "", ""][:2]
    pasts = [f"{verb[:-1]}ed", f"{verb[:-1]}d"] if verb.endswith("s") and second in ("<n>", "a", "the") else []
    tells_of_work = len(before) < _NEAR and has_any([verb, second, *pasts], "work")
    return is_over or tells_of_work or "✅" in before or bool(block and block.checked)


def _from_weaker_phrases(passage: Passage, matches: Sequence[_Match], sentences: Sequence[Sentence]) -> Iterator[Cue]:
    """Makes a doubtful phrase sure if the heading or another phrase agrees, unless the block teaches something.

    No heading makes a count sure, since a list may give sizes only to describe its items.
    A lone weaker phrase late in a block, or under a heading of lessons, is an aside to something that lasts.
    """
    section, is_brief = passage.section.kind, len(passage.text) <= _BRIEF
    is_lesson = bool(matches) and any(has_any(sentence.words, "rule-words") for sentence in sentences)
    early = [match for match in matches if match.sentence in sentences[:_OPENING_SENTENCES]]
    if doubtful := [match for match in matches if match.strength == "doubtful"]:
        first, is_count = doubtful[0], all(match.signal.name == "running-count" for match in doubtful)
        is_seconded = any(match.sentence is not first.sentence or match.first > first.last for match in doubtful)
        if is_seconded or first.signal.name == "stopgap" or (first in early and section != "lasting"):
            # A survey holds explanations too, and those are long.
            agreed = not is_count and (is_seconded or (section in OPEN_ENDED and (section != "findings" or is_brief)))
            # Where it took open work to make the phrase sure, the finding is no graver than that.
            is_open_work = any(match.signal.is_open_work for match in doubtful)
            is_open_work |= not is_seconded and section != "status"
            yield first.cue(is_sure=agreed and not is_lesson and first in early)._replace(is_open_work=is_open_work)
    elif early and not is_lesson and (is_brief or early[0].sentence is sentences[0]):
        yield early[0].cue(is_sure=False)


def _from_other_languages(sentences: Sequence[Sentence]) -> Iterator[Cue]:
    for sentence in sentences[:_OPENING_SENTENCES]:
        # A word of another script inside an English sentence is mentioned, and not used.
        is_mention = grammar.has_other_script(sentence.said) and sentence.is_english
        if not is_mention and (span := grammar.foreign_cue(sentence.said, "pinned")):
            yield Cue("other-language", "may be true only on the day it was written", sentence, span=span)


def _from_place(passage: Passage, opening: Sentence, matches: Sequence[_Match]) -> Iterator[Cue]:
    block, words = passage.block, opening.words
    if block and not block.checked and passage.is_pinned_by_place and not passage.text.startswith("~~"):
        yield from _from_columns(block, opening)
        if "✅" not in words and len(words) >= 4 and words[1] not in ("none", "see"):
            leads = (words[: m.first + 1] for m in matches if m.signal.name == "shortfall" and m.sentence is opening)
            names_a_lack = any(lead.count("(") <= lead.count(")") for lead in leads)  # In brackets it is an aside.
            yield from _from_section(passage, block, opening, names_a_lack)


def _from_columns(row: Block, opening: Sentence) -> Iterator[Cue]:
    """Skips the first column, which says what a row is about: a status there is being defined, and not reported."""
    for column, cell in zip(row.columns[1:], row.cells[1:], strict=False):
        name, value = column.lower(), " ".join(plain_words(cell))
        if name in WORDS["status-columns"] and value in WORDS["open-states"] and "`" not in cell:
            reason = f"has the status “{excerpt(cell, 30)}”, which ends when the work is done"
            is_sure = value in WORDS["open-work-states"] and not has_any([*map(str.lower, row.columns)], "state-tables")
            yield Cue("status-column", reason, opening, is_sure, is_open_work=True)
        elif name in WORDS["tally-columns"] and cell[:1].isdigit():
            reason = f"gives a figure under “{excerpt(column, 30)}” that the next change will alter"
            yield Cue("tally-column", reason, opening)
        elif name in WORDS["estimate-columns"] and cell:
            yield Cue("estimate-column", "is work with an estimate, which will be done", opening)


def _from_section(passage: Passage, block: Block, opening: Sentence, names_a_lack: bool) -> Iterator[Cue]:
    (section, heading), words = passage.section, opening.words
    under = f"stands under “{excerpt(heading.rstrip(':'), 40)}”"
    until_done = f"{under}, so it goes false when the work is done"
    is_rule = has_any(words, "rule-words")
    is_item = block.kind != "paragraph" and not is_rule
    # An item of the heading's own list is neither a detail of another item, nor in a list that another line introduces.
    is_listed = is_item and block.depth <= 1 and (block.lead_in.endswith(heading) or not block.lead_in.endswith(":"))
    if section == "open work" or (section == "backlog" and is_item and block.depth <= 1):
        is_sure = is_item and (section == "open work" or is_listed) and opening.is_english
        yield Cue("open-work-heading", until_done, opening, is_sure, is_open_work=True)
    elif section in ("gaps", "backlog", "open points"):
        is_wish = is_instruction(words[1:]) or has_any(words, "wanting")
        is_unresolved = is_listed and not has_any(words, "resolved") and not is_past(words[1])
        if names_a_lack or (not is_rule and (is_wish or is_unresolved)):
            is_sure = names_a_lack and not is_rule and section != "open points"
            yield Cue("gap-heading", until_done, opening, is_sure, is_open_work=True)
    elif block.checked is None:
        # A figure under "Status as of…" is a snapshot by the author's own account, but "Phase 2" is a name.
        is_snapshot = "as of" in heading.lower() and "<n>" in words[:3] and words[1] not in WORDS["stage"]
        if section == "status" and not is_rule and (is_snapshot or has_any(words, "progress-report")):
            yield Cue("status-heading", f"{under}, so it goes false as work goes on", opening, is_snapshot)
    elif section in OPEN_ENDED or (section != "lasting" and is_instruction(words[1:])):
        yield Cue("open-task", "is an open task, which will be done or dropped", opening)
