"""Weighs what the readers find in a passage, and keeps the gravest."""

from __future__ import annotations

from typing import Literal, NamedTuple

from memtend.checks.context import NoteContext
from memtend.checks.dated_facts.accounts import account_in
from memtend.checks.dated_facts.cue import Cue
from memtend.checks.dated_facts.deadlines import plans_in
from memtend.checks.dated_facts.expiries import block_expires
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.pinned import pinned_in
from memtend.checks.dated_facts.tokenizer import sentences


class Verdict(NamedTuple):
    rule: Literal["lapsed", "pinned", "change-account", "maybe-pinned"]
    cue: Cue


def judge(passage: Passage, context: NoteContext, *, topic_expires: bool) -> list[Verdict]:
    """One verdict, or one for each pinned sentence."""
    said = list(sentences(passage.text))
    if passage.checked is not True:
        plans = [plan for sentence in said for plan in plans_in(sentence)]
        if plan := next((plan for plan in plans if plan.last_day < context.today), None):
            reason = "has passed, but is written of as still to come"
            return [Verdict("lapsed", Cue("lapsed-plan", reason, plan.sentence, plan.span, plan.is_sure))]
        if plans:  # It needs no other expiry: it will be found when it lapses.
            return []
    pinned = [] if topic_expires else pinned_in(passage, said)
    if pinned and block_expires(passage, context):
        return []
    if pinned and pinned[0].is_sure:
        return [Verdict("pinned", cue) for cue in pinned]
    if account := account_in(passage, said):
        return [Verdict("change-account", account)]
    return [Verdict("maybe-pinned", cue) for cue in pinned]
