"""Finds facts that go false by themselves, plans whose date has passed, and accounts of work."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from memtend.checks.context import Context
from memtend.checks.dated_facts.clock import on_the_clock
from memtend.checks.dated_facts.cue import Cue
from memtend.checks.dated_facts.expiries import block_expires, heeds_topic_expiry, idle_expiry, topic_expires
from memtend.checks.dated_facts.judgement import Verdict, judge
from memtend.checks.dated_facts.passages import Passage, first_unread_line, passages_of
from memtend.checks.dated_facts.prefilter import worth_reading
from memtend.checks.dated_facts.tokenizer import sentences
from memtend.checks.dated_facts.untouched import untouched, wording
from memtend.checks.personal import without_details
from memtend.checks.rule import Finding, Rule, excerpt, replace_or_remove
from memtend.code.check_results import vouches_for
from memtend.notes.document import Document
from memtend.notes.own_checks import checks_in, without_checks
from memtend.stores.store import Store

PINNED = Rule(
    "pinned",
    "dated-facts",
    summary="A snapshot written as a fact, such as a tally or a newest version; or open work, which blocks only "
    "a check of all files, once it has stood for 30 days",
    why="Ordinary progress makes it wrong, and the next agent reads it as present truth.",
    action="Write what stays true, or how to look the answer up. To keep it as it is, add `[until: YYYY-MM-DD]`. "
    "`memtend fix replace` corrects a fact, and `memtend fix remove` takes it out.",
    acceptance="The block will still be true in six months, declares when it expires, or has a check that holds.",
    bad={"schema.md": "- The highest migration is 0087.\n"},
    good={"schema.md": "- Migrations are numbered in order: `ls db/migrations` shows the highest.\n"},
    blocks=True,
    severity="warning",
)
MAYBE_PINNED = Rule(
    "maybe-pinned",
    "dated-facts",
    summary="A fact that may be true only when written, on weaker signs",
    why="The same words also occur in lasting facts, so this only fills the queue.",
    action="If it will go false by itself, write what stays true or add `[until: YYYY-MM-DD]`. Otherwise leave it.",
    acceptance="The block will still be true in six months, or declares when it expires.",
    bad={"search.md": "- The current implementation scans the whole table.\n"},
    good={"search.md": "- Search scans the whole table, because the host allows no extensions.\n"},
)
LAPSED = Rule(
    "lapsed",
    "dated-facts",
    summary="A plan whose date has come and gone",
    why="A reader cannot tell whether it happened, slipped or was dropped.",
    action="Find out what happened. Then write that in the past tense, give the new date, or remove the plan.",
    acceptance="The block says what happened, or names a date that is still ahead.",
    bad={"freeze.md": "- The audit will close on 2026-03-01.\n"},
    good={"freeze.md": "- The audit closed on 2026-03-01.\n"},
    blocks=True,
    severity="warning",
    by_date=True,
)
CHANGE_ACCOUNT = Rule(
    "change-account",
    "dated-facts",
    summary="Only an account of work done",
    why="Git already holds what changed. Memory is for the rule, cause or trap that the work brought to light.",
    action="Write the rule, cause or trap behind the change, or leave the account to the commit message.",
    acceptance="The block says something to rely on, or is gone.",
    bad={"exports.md": "- Added a timeout to the export job.\n"},
    good={"exports.md": "- Exports need a timeout, because the report server can hang for ever.\n"},
)
RULES = (PINNED, MAYBE_PINNED, LAPSED, CHANGE_ACCOUNT)

_BY_ID = {rule.id: rule for rule in RULES}
_SHORT_QUOTE = 40
_OUTLAST_A_STATUS = ("running-count", "latest-of-series")
"""A status page is rewritten as work goes on, but its figures are forgotten."""


def check(store: Store, context: Context) -> Iterator[Finding]:
    for note in context.judged([*store.indexes, *store.topics]):
        if line := first_unread_line(note):
            context.own_code.unknown.add(f"{note.path} is too long to be read for dated facts past line {line:,}.")
        old = cache(partial(_untouched_in, store, note, context))
        for passage in worth_reading(passages_of(store, note)):
            verdicts = judge(_as_said(passage), context.today, topic_expires=_is_watched(store, note, passage, context))
            if verdicts and store.is_status_page(note):
                verdicts = [verdict for verdict in verdicts if verdict.cue.signal in _OUTLAST_A_STATUS]
            keys = _keys_of(passage) if verdicts else ()
            for verdict in verdicts:
                finding = replace(_finding(store, note, passage, verdict, context), block_keys=keys)
                is_old = context.change and wording(verdict.cue.sentence) in old()
                yield replace(finding, status="old", is_advice=True) if is_old else finding


def _as_said(passage: Passage) -> Passage:
    return passage._replace(text=without_checks(passage.text, keep_keys=True))


def _is_watched(store: Store, note: Document, passage: Passage, context: Context) -> bool:
    """Its topic's expiry, or a check of its own, will catch it."""
    expires = topic_expires(store, note, context.today)
    return expires or vouches_for(passage.block, note, store, context.code_of(store))


def _untouched_in(store: Store, note: Document, context: Context) -> set[str]:
    """To take an expiry or a check off a fact is to write it anew."""
    if not context.change or not (earlier := context.change.earlier(note)):
        return set()
    before = [
        _as_said(passage)
        for passage in passages_of(store, earlier)
        if not block_expires(passage, context.today) and not (passage.block and checks_in(earlier, passage.block))
    ]
    return untouched(before, [*map(_as_said, passages_of(store, note))])


def _keys_of(passage: Passage) -> tuple[str, ...]:
    keys = tuple(sentence.text for sentence in sentences(_as_said(passage).text))
    return keys if len(keys) > 1 else ()


def _finding(store: Store, note: Document, passage: Passage, verdict: Verdict, context: Context) -> Finding:
    rule, cue = _BY_ID[verdict.rule], verdict.cue
    line = passage.line_at(cue.sentence.start + cue.span[0])
    # With `blocks = true`, open work is held to the same as a snapshot.
    has_clock = rule is PINNED and cue.is_open_work and not context.settings.for_rule(rule.id, note.path).blocks
    hint = _hint(store, passage, is_open_work=has_clock) if rule is PINNED else rule.action
    hint += f" {replace_or_remove(note.path, line)}"
    finding = rule.finding(note.path, line, _message(cue), hint, key=cue.key, blocking=rule.blocks and cue.is_sure)
    if has_clock:
        finding = on_the_clock(finding, note, passage, cue.sentence, context)
    if rule in (PINNED, MAYBE_PINNED) and (idle := idle_expiry(store, note, passage)):
        # Such an expiry once excused it, so it blocks only the change that writes it.
        hint = f"Only an expiry that was chosen for it, and is within a year, excuses it. {hint}"
        return replace(finding, message=f"{finding.message}; {idle}", hint=hint, is_advice=not context.change)
    return finding


def _message(cue: Cue) -> str:
    """Quotes the triggering words, and then enough of their sentence to recognise it."""
    text, (start, end) = without_details(cue.sentence.text), cue.span
    message = f"“{excerpt(cue.words_in(text), 60)}” {cue.reason}"
    if len(cue.words) > _SHORT_QUOTE or len(text.strip()) - (end - start) < 10:
        return message
    lead = text.find(" ", start - _SHORT_QUOTE, start) + 1 if start > _SHORT_QUOTE else 0
    return f"{message}: “{'…' if lead else ''}{excerpt(text[lead:], 100)}”"


def _hint(store: Store, passage: Passage, *, is_open_work: bool) -> str:
    lasting = "Write what stays true, or how to look the answer up."
    if is_open_work:
        lasting = "Once the work is done or dropped, say what came of it, or remove this."
    takes_expiry = store.layout.takes_dates and heeds_topic_expiry(store)
    if not passage.block:
        expiry = " To keep it, add `fresh_until: YYYY-MM-DD` to the frontmatter." if takes_expiry else ""
        return lasting + expiry
    whole = " (or `fresh_until:` to the topic's frontmatter)" if takes_expiry else ""
    where = "the row, or to the line that introduces the table" if passage.block.kind == "row" else "the block"
    return (
        f"{lasting} To keep it for a while, add `[until: YYYY-MM-DD]` to {where}{whole}. "
        'If the code shows it, add `[check: PATH has "TEXT"]` (or `lacks`, `exists`, `is absent`). '
        "If it does last, add `<!-- memtend: ignore pinned -->`."
    )
