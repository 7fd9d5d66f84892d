"""What an English sentence is doing at the place where a cue stands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from memtend.checks.dated_facts.lexicon import WORDS
from memtend.checks.dated_facts.phrases import MARKS, START

Role = Literal["claim", "condition", "rule", "past"]

_STATEMENT_BREAKS = frozenset({START, ";", "—", "|"})
_NOUN_SIGNS = frozenset({":", "—", "is", "are", "has", "was", "of", "<ref>", "<n>", "(", "$"})
_LATER_CONDITIONS = frozenset({"when", "whenever", "if", "during", "while", "unless"})


def is_past(word: str) -> bool:
    return word in WORDS["irregular-past"] or (word.endswith("ed") and word not in WORDS["not-past"])


def is_instruction(words: Sequence[str]) -> bool:
    """It opens with a bare verb: "Run the tests", but not "Run 12 is the baseline"."""
    return len(words) > 1 and words[0] in WORDS["order"] and words[1] not in _NOUN_SIGNS


def role_at(words: Sequence[str], first: int, last: int) -> Role:
    """Only a claim says how things stand. The other roles use the same words for any time, or for a past one."""
    first += words[first] in MARKS
    statement = _back_to(words, first, _STATEMENT_BREAKS)
    clause = _back_to(words, first, MARKS)
    rest = [] if words[last] in MARKS else _on_to(words, last, MARKS)
    if (
        (words[1] in WORDS["conditions"] and first > 1)
        or not WORDS["conditions"].isdisjoint(statement)
        or not WORDS["saying"].isdisjoint(clause[-4:])
        or not _LATER_CONDITIONS.isdisjoint(rest)
        or _is_restrictive(clause)
    ):
        return "condition"
    after_label = _back_to(words, first, _STATEMENT_BREAKS | {":"})
    if (
        is_instruction([*after_label, words[first]])
        or is_instruction([*clause, words[first]])
        or not WORDS["obligations"].isdisjoint([*clause, *rest[:2]])
    ):
        return "rule"
    if len(clause) > 1 and clause[0] in WORDS["work"] and "but" not in clause:
        return "past"
    return "claim" if WORDS["past-auxiliaries"].isdisjoint([*clause, *rest[:2]]) else "past"


def is_about_run_time(words: Sequence[str], first: int, last: int) -> bool:
    """ "The transaction is still open" and "at startup it is not yet available" hold in every run of a program."""
    first += words[first] in MARKS
    state = words[first : last + 3]
    if WORDS["passing-states"].isdisjoint(state) or not WORDS["only-of-work"].isdisjoint(state):
        return False
    subject = [word for word in _back_to(words, first, MARKS) if word not in WORDS["auxiliaries"]][-1:]
    return (
        not WORDS["run-time-things"].isdisjoint(subject)
        or not WORDS["run-time-states"].isdisjoint(state)
        or not WORDS["run-time-moments"].isdisjoint([*words[:last], *_on_to(words, last, MARKS)])
        or "=" in words[max(0, first - 6) : first]
    )


def _is_restrictive(clause: Sequence[str]) -> bool:
    """Picks out some of a kind ("jobs that are still open"). After a comma, "which" adds a claim instead."""
    return not WORDS["relatives"].isdisjoint(
        (clause[1:] if clause[:1] in (["which"], ["who"], ["that"]) else clause)[-6:]
    )


def _back_to(words: Sequence[str], at: int, stops: frozenset[str]) -> Sequence[str]:
    start = at
    while start > 0 and words[start - 1] not in stops:
        start -= 1
    return words[start:at]


def _on_to(words: Sequence[str], at: int, stops: frozenset[str]) -> Sequence[str]:
    end = at + 1
    while end < len(words) and words[end] not in stops:
        end += 1
    return words[at + 1 : end]
