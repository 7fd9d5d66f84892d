"""Weighs what the readers find in a passage, and keeps the gravest."""

from __future__ import annotations

from datetime import date
from typing import Literal, NamedTuple

from memtend.checks.dated_facts.accounts import account_in, account_sieve, may_be_account
from memtend.checks.dated_facts.dates import may_have_date
from memtend.checks.dated_facts.evidence import Evidence
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.pinned import may_be_pinned, pinned_in, pinned_sieves
from memtend.checks.dated_facts.sentences import sentences
from memtend.checks.dated_facts.sieve import Sieve


class Verdict(NamedTuple):
    rule: Literal["lapsed", "pinned", "change-account", "maybe-pinned"]
    evidence: Evidence


def sieves() -> tuple[Sieve, ...]:
    """Text with no date and under no telling heading needs to pass one of these to get a verdict."""
    return (*pinned_sieves(), account_sieve())


def judge(passage: Passage, today: date, *, topic_expires: bool) -> Verdict | None:
    has_date, may_pin, may_tell = may_have_date(passage.text), may_be_pinned(passage), may_be_account(passage)
    if not (has_date or may_pin or may_tell):
        return None
    said = list(sentences(passage.text))
    if has_date and passage.checked is not True:
        from memtend.checks.dated_facts.plans import plans_in

        plans = [plan for sentence in said for plan in plans_in(sentence)]
        if plan := next((plan for plan in plans if plan.last_day < today), None):
            reason = "has passed, but is written of as still to come"
            return Verdict("lapsed", Evidence("lapsed-plan", reason, plan.sentence, plan.span, plan.is_sure))
        if plans:  # It needs no other expiry: it will be found when it lapses.
            return None
    pinned = pinned_in(passage, said) if may_pin and not topic_expires else None
    if pinned and passage.has_expiry:
        return None
    if pinned and pinned.is_sure:
        return Verdict("pinned", pinned)
    if may_tell and (account := account_in(passage, said)):
        return Verdict("change-account", account)
    return Verdict("maybe-pinned", pinned) if pinned else None
