"""Finds facts that go false by themselves, plans whose date has passed, and accounts of work."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from memtend.checks.context import Context, NoteContext
from memtend.checks.dated_facts.clock import on_the_clock
from memtend.checks.dated_facts.cue import Cue
from memtend.checks.dated_facts.expiries import block_expires, heeds_topic_expiry, idle_expiry, topic_expires
from memtend.checks.dated_facts.judgement import Verdict, judge
from memtend.checks.dated_facts.passages import Passage, first_unread_line, passages_of
from memtend.checks.dated_facts.prefilter import worth_reading
from memtend.checks.dated_facts.tokenizer import sentences
from memtend.checks.dated_facts.untouched import untouched, wording
from memtend.checks.personal import without_details
from memtend.checks.rule import Clock, Finding, Rule, excerpt, replace_or_remove
from memtend.code.own_checks import checks_in, checks_of, vouch
from memtend.notes.check_tails import without_checks
from memtend.notes.document import Document
from memtend.stores.layouts import Layout
from memtend.stores.store import Store
from memtend.text.globs import matches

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


def check_note(note: Document, context: NoteContext) -> Iterator[Finding]:
    if not context.is_present_truth:
        return
    if line := first_unread_line(note):
        context.unknown.append(f"{note.path} is too long to be read for dated facts past line {line:,}.")
    old = cache(partial(_untouched_in, note, context))
    is_status_page = matches(context.path_in_store, context.layout.status_pages)
    for passage in worth_reading(passages_of(note, context)):
        verdicts = judge(_as_said(passage), context, topic_expires=topic_expires(note, context))
        if is_status_page:
            verdicts = [verdict for verdict in verdicts if verdict.cue.signal in _OUTLAST_A_STATUS]
        keys = _keys_of(passage) if verdicts else ()
        for verdict in verdicts:
            finding = _finding(note, passage, verdict, context)
            finding = replace(finding, block_keys=keys, block_lines=(passage.line, passage.end_line))
            is_old = context.is_change and wording(verdict.cue.sentence) in old()
            yield replace(finding, status="old", is_advice=True) if is_old else finding


def finish(findings: Sequence[Finding], store: Store, context: Context) -> Iterator[Finding]:
    """A fact whose own check holds is not pinned, and open work is as old as git says."""
    for finding in findings:
        note, (first, last) = store.documents[finding.path], finding.block_lines or (0, 0)
        checks = [check for check in checks_of(note) if first <= check.line <= last]
        if finding.rule not in (PINNED, MAYBE_PINNED) or not vouch(checks, note, store, context.code_of(store)):
            yield on_the_clock(finding, note, context) if finding.clock else finding


def _as_said(passage: Passage) -> Passage:
    return passage._replace(text=without_checks(passage.text, keep_keys=True))


def _untouched_in(note: Document, context: NoteContext) -> set[str]:
    """To take an expiry or a check off a fact is to write it anew."""
    if not (earlier := context.earlier):
        return set()
    before = [
        _as_said(passage)
        for passage in passages_of(earlier, context)
        if not block_expires(passage, context) and not (passage.block and checks_in(earlier, passage.block))
    ]
    return untouched(before, [*map(_as_said, passages_of(note, context))])


def _keys_of(passage: Passage) -> tuple[str, ...]:
    keys = tuple(sentence.text for sentence in sentences(_as_said(passage).text))
    return keys if len(keys) > 1 else ()


def _finding(note: Document, passage: Passage, verdict: Verdict, context: NoteContext) -> Finding:
    rule, cue = _BY_ID[verdict.rule], verdict.cue
    line = passage.line_at(cue.sentence.start + cue.span[0])
    # With `blocks = true`, open work is held to the same as a snapshot.
    has_clock = rule is PINNED and cue.is_open_work and not context.settings.for_rule(rule.id, note.path).blocks
    hint = _hint(context.layout, passage, is_open_work=has_clock) if rule is PINNED else rule.action
    hint += f" {replace_or_remove(note.path, line)}"
    finding = rule.finding(note.path, line, _message(cue), hint, key=cue.key, blocking=rule.blocks and cue.is_sure)
    if has_clock:
        finding = replace(finding, clock=Clock(context.settings.open_work_days))
    if rule in (PINNED, MAYBE_PINNED) and (idle := idle_expiry(context.layout, note, passage)):
        # Such an expiry once excused it, so it blocks only the change that writes it.
        hint = f"Only an expiry that was chosen for it, and is within a year, excuses it. {hint}"
        return replace(finding, message=f"{finding.message}; {idle}", hint=hint, is_advice=not context.is_change)
    return finding


def _message(cue: Cue) -> str:
    """Quotes the triggering words, and then enough of their sentence to recognise it."""
    text, (start, end) = without_details(cue.sentence.text), cue.span
    message = f"“{excerpt(cue.words_in(text), 60)}” {cue.reason}"
    if len(cue.words) > _SHORT_QUOTE or len(text.strip()) - (end - start) < 10:
        return message
    lead = text.find(" ", start - _SHORT_QUOTE, start) + 1 if start > _SHORT_QUOTE else 0
    return f"{message}: “{'…' if lead else ''}{excerpt(text[lead:], 100)}”"


def _hint(layout: Layout, passage: Passage, *, is_open_work: bool) -> str:
    lasting = "Write what stays true, or how to look the answer up."
    if is_open_work:
        lasting = "Once the work is done or dropped, say what came of it, or remove this."
    takes_expiry = layout.takes_dates and heeds_topic_expiry(layout)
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
