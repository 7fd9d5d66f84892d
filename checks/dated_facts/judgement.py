"""Weighs what the readers find in a passage, and keeps the gravest."""

from __future__ import annotations

from datetime import date
from typing import Literal, NamedTuple

from memtend.checks.dated_facts.accounts import account_in
from memtend.checks.dated_facts.cue import Cue
from memtend.checks.dated_facts.deadlines import plans_in
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.pinned import pinned_in
from memtend.checks.dated_facts.tokenizer import sentences


class Verdict(NamedTuple):
    rule: Literal["lapsed", "pinned", "change-account", "maybe-pinned"]
    cue: Cue


def judge(passage: Passage, today: date, *, topic_expires: bool) -> Verdict | None:
    said = list(sentences(passage.text))
    if passage.checked is not True:
        plans = [plan for sentence in said for plan in plans_in(sentence)]
        if plan := next((plan for plan in plans if plan.last_day < today), None):
            reason = "has passed, but is written of as still to come"
            return Verdict("lapsed", Cue("lapsed-plan", reason, plan.sentence, plan.span, plan.is_sure))
        if plans:  # It needs no other expiry: it will be found when it lapses.
            return None
    pinned = pinned_in(passage, said) if not topic_expires else None
    if pinned and passage.has_expiry:
        return None
    if pinned and pinned.is_sure:
        return Verdict("pinned", pinned)
    if account := account_in(passage, said):
        return Verdict("change-account", account)
    return Verdict("maybe-pinned", pinned) if pinned else None
