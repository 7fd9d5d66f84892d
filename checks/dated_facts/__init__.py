"""Finds facts that go false by themselves, plans whose date has passed, and accounts of work."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from memtend import limits
from memtend.checks.context import Context, NoteContext
from memtend.checks.dated_facts import grammar
from memtend.checks.dated_facts.grammar import Cue, Sentence, has_any, is_instruction, is_past, plain_words
from memtend.checks.dated_facts.passages import Passage, first_unread_line, is_within_a_year, passages_of
from memtend.checks.dated_facts.phrases import WORDS, meets, phrases_in, signals
from memtend.checks.dated_facts.pinned import FIGURES, is_in_a_plan, is_meant_to_last, pinned_in
from memtend.checks.dated_facts.plans import has_year, plans_in
from memtend.checks.personal import without_details
from memtend.checks.rule import Clock, Finding, Rule, excerpt
from memtend.code.own_checks import checks_in, checks_of, vouch
from memtend.notes.document import Document
from memtend.stores.layouts import Layout
from memtend.stores.store import Store
from memtend.text.globs import matches
from memtend.text.sentences import one_line

PINNED = Rule(
    "pinned",
    "dated-facts",
    summary="A snapshot written as a fact, such as a tally or a newest version; or open work, which blocks only "
    "a check of all files, once it has stood for 30 days",
    why="Ordinary progress makes it wrong, and the next agent reads it as present truth.",
    action="Write what stays true, or how to look the answer up. To keep it for a while, add `[until: YYYY-MM-DD]` "
    "to the block or to the line that introduces its list or table, or `fresh_until:` to the topic's frontmatter. "
    'If the code shows it, add `[check: PATH has "TEXT"]` (or `lacks`, `exists`, `is absent`). '
    "If it does last, add `<!-- memtend: ignore pinned -->`. "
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

_SHORT_QUOTE = 40
_OLD_END, _OLD_START = r"[.!?]\s+$|[。！？]$", r"[A-Z][\w ]{1,24}:\s"
_NAME_IN_CODE = r"`|\w[/_]\w|\w\.[A-Za-z]|[a-z][A-Z]"
_COMPARES_VERSIONS = r"\b[vV]\d|(?<!\d)\d+\.\d+\.\d|[Cc]hanges from"


def check_note(note: Document, context: NoteContext) -> Iterator[Finding]:
    if not context.is_present_truth:
        return
    if line := first_unread_line(note):
        context.unknown.append(f"{note.path} is too long to be read for dated facts past line {line:,}.")
    untouched = cache(lambda: _untouched_sentences(note, context))
    is_status_page = matches(context.path_in_store, context.layout.status_pages)
    is_chosen = _heeds_topic_expiry(context.layout) and not _follows_from_review(note, context.layout)
    for passage in worth_reading(list(passages_of(note, context))):
        for rule, cue in judge(passage, context, topic_expires=is_chosen and is_within_a_year(note.expiry, context)):
            if is_status_page and cue.signal not in FIGURES:
                continue  # Such a page is rewritten as work goes on, and only its figures are forgotten.
            cue = cue._replace(is_open_work=cue.is_open_work or is_in_a_plan(note, passage, cue))
            rule = MAYBE_PINNED if rule is PINNED and _is_a_hedge(cue, context.layout) else rule
            finding = _finding(rule, note, passage, cue, context)
            is_old = context.is_change and _wording(cue.sentence) in untouched()
            yield replace(finding, status="old", is_advice=True) if is_old else finding


def worth_reading(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Drops passages that lack the words of every phrase. That halves the time of a check, and changes no finding."""
    # Few needs are met even by a whole note, and only those are tried on each of its passages.
    vocabularies = [grammar.vocabulary(passage.text) for passage in passages]
    whole, all_words = " ".join([passage.text for passage in passages]), set[str]().union(*vocabularies)
    needs = phrases_in("pinned.toml", ("sure", "doubtful")).needs_met_by(all_words)
    needs += phrases_in("accounts.toml").needs_met_by(all_words)
    needs += [grammar.foreign_need()] if meets(all_words, grammar.foreign_need()) else []
    tests = [test for test in (has_year, grammar.has_other_script) if test(whole)]
    for passage, words in zip(passages, vocabularies, strict=True):
        is_placed = passage.is_pinned_by_place or passage.section.kind == "work done"
        if is_placed or any(test(passage.text) for test in tests) or any(meets(words, need) for need in needs):
            yield passage


def judge(passage: Passage, context: NoteContext, *, topic_expires: bool) -> list[tuple[Rule, Cue]]:
    """Returns the first rule that the passage breaks, with its cue. Only `pinned` comes once for each sentence."""
    sentences = list(grammar.sentences(passage.text))
    is_done = passage.block and passage.block.checked
    if not is_done and (plans := [plan for sentence in sentences for plan in plans_in(sentence)]):
        # A plan that is still ahead needs no other expiry, since it will be found when it lapses.
        return [(LAPSED, cue) for last_day, cue in plans if last_day < context.today][:1]
    pinned = [] if topic_expires else pinned_in(passage, sentences)
    if pinned and passage.expires(context):
        return []
    if sure := [cue for cue in pinned if cue.is_sure and not is_meant_to_last(passage, sentences, cue)]:
        return [(PINNED, cue) for cue in sure]
    if sentences and _is_an_account(passage, sentences):
        return [(CHANGE_ACCOUNT, Cue("work-done", signals("accounts.toml")[0].reason, sentences[0]))]
    return [(MAYBE_PINNED, cue) for cue in pinned[:1]]


def _is_an_account(passage: Passage, sentences: Sequence[Sentence]) -> bool:
    """Tells whether the passage only tells of work done, with no instruction or lesson."""
    words, section, block = sentences[0].words, passage.section.kind, passage.block
    if passage.is_entry or (block and block.kind == "row") or words[1] in ("why", "reason"):
        return False
    if section == "status":  # In a report of status, "now" and "no longer" tell what was changed.
        is_listed_as_work = "now" in words or "longer" in words
    else:
        has_past = (is_past(word) for sentence in sentences[:2] for word in sentence.words)
        is_listed_as_work = section == "work done" and (len(sentences) == 1 or any(has_past))
    # Under "Benefits", or a heading that compares versions, the same words say what something is like.
    describes = section == "lasting" or (block and re.search(_COMPARES_VERSIONS, "\n".join(block.headings)))
    tells_of_work = not describes and any(
        grammar.role_at(words, first, last) in ("claim", "past") and not _is_adjective(words, first, last)
        for _, first, last in phrases_in("accounts.toml").find(words)
    )
    teaches = (is_instruction(each.words[1:]) or has_any(plain_words(each.said), "rule-words") for each in sentences)
    return (is_listed_as_work or tells_of_work) and sentences[0].is_english and not any(teaches)


def _is_adjective(words: Sequence[str], first: int, last: int) -> bool:
    """Recognises "Generated files are ignored", "Unified pipeline: …", "Rows are soft deleted" and "Updated: DATE"."""
    if (verb := next((at for at in range(last, first, -1) if is_past(words[at])), None)) is None:
        return False
    gives_an_age = verb == 1 and words[1] in WORDS["dating"] and "<date>" in words[2:4]
    if gives_an_age or words[verb - 1] in ("the", "a", "an") or has_any(words[:verb], "not-an-account"):
        return True
    subject = grammar.up_to_a_mark(words[verb + 1 : verb + 5])
    if not subject or subject[0] in WORDS["function-words"]:
        return False
    is_label = verb == 1 and words[3] == ":"
    qualifies = subject[0].isalpha() and (is_label or words[verb] in WORDS["adjectives"])
    return qualifies or has_any(subject, "not-an-account")


def _is_a_hedge(cue: Cue, layout: Layout) -> bool:
    """Recognises a "currently" in a page that is revised in place, and a "yet" or "for now" in a standing rule."""
    is_standing = layout.is_instructions or (layout.is_advisory and not cue.is_open_work)
    is_worded = cue.signal in ("present-moment", "stopgap", "unfinished")
    return is_standing and is_worded and has_any(plain_words(cue.words_in(cue.sentence.text)), "hedges")


def finish(findings: Sequence[Finding], store: Store, context: Context) -> Iterator[Finding]:
    """Drops a pinned fact whose own check holds, and asks git how old open work is."""
    for finding in findings:
        note, (first, last) = store.documents[finding.path], finding.block_lines or (0, 0)
        checks = [check for check in checks_of(note) if first <= check.line <= last]
        if finding.rule not in (PINNED, MAYBE_PINNED) or not vouch(checks, note, store, context.code_of(store)):
            yield _with_age(finding, note, context) if finding.clock else finding


def _with_age(finding: Finding, note: Document, context: Context) -> Finding:
    """Makes open work `info` until it is overdue. A change is never blocked for it, and so does not ask git."""
    clock, repo = Clock(context.settings.open_work_days), context.own_code.repo
    is_too_long = note.is_too_long_to_trace
    if not context.change and finding.block_lines:
        clock = replace(clock, written=context.ages.written(note, *finding.block_lines, finding.key))
        if is_too_long:
            context.own_code.unknown.add(f"{note.path} is too long to tell whether its open work is overdue.")
    if clock.due:
        age = f"of {clock.written}, {'overdue since' if clock.is_overdue(context.today) else 'due by'} {clock.due}"
    elif not repo:
        age = "whose age is unknown outside git"
    elif is_too_long:
        age = f"whose age is unknown in a note of over {limits.TRACED_CHARACTERS:,} characters"
    elif repo.shallow and not context.change:
        age = "whose age is unknown in this shallow clone"
    else:
        age = f"that falls due {clock.days:,} day{'s' * (clock.days != 1)} after its commit"
    finding = replace(finding, message=f"{finding.message} (open work {age})", clock=clock)
    return finding if clock.is_overdue(context.today) else replace(finding, blocking=False, severity="info")


def _untouched_sentences(note: Document, context: NoteContext) -> set[str]:
    """Returns the sentences that an edit of their block left as they were, unless the change also copied them.

    A sentence is judged by those around it, so editing one can bring another to light. That one is old debt.
    To take an expiry or a check off a fact is to write it anew.
    """
    if not (earlier := context.earlier):
        return set()
    after = list(passages_of(note, context))
    before = [
        passage
        for passage in passages_of(earlier, context)
        if not passage.expires(context) and not (passage.block and checks_in(earlier, passage.block))
    ]
    was, now = _edited_sentences(before, after), _edited_sentences(after, before)
    return {words for words, count in now.items() if count <= was[words]}


def _edited_sentences(passages: Sequence[Passage], other_side: Sequence[Passage]) -> Counter[str]:
    unedited = {one_line(passage.text) for passage in other_side}
    edited = (passage.text for passage in passages if one_line(passage.text) not in unedited)
    return Counter(_wording(sentence) for text in edited for sentence in grammar.sentences(text))


def _wording(sentence: Sentence) -> str:
    """Returns the sentence without its tails. Of a name it keeps only the digits, since a rename writes no new fact."""
    words = sentence.text[: len(sentence.said.rstrip())].split()
    return " ".join(re.sub(r"\D", "", word) if re.search(_NAME_IN_CODE, word) else word for word in words)


def _heeds_topic_expiry(layout: Layout) -> bool:
    """Where the layout asks every topic for an expiry, that date is routine and says nothing of any one fact."""
    return "missing-freshness" not in layout.extra_rules


def _follows_from_review(note: Document, layout: Layout) -> bool:
    """`backfill` and `review` put an expiry one stale window after the review, whatever the topic says."""
    return bool(note.expiry and note.reviewed and (note.expiry - note.reviewed).days == layout.stale_after_days)


def _why_not_excused(note: Document, passage: Passage, layout: Layout) -> str:
    """Says why the expiry that a pinned fact has does not excuse it. It is empty if the fact has none."""
    if passage.until:
        return f"its expiry, {passage.until}, is more than a year off"
    cause = "only follows from its review date" if _follows_from_review(note, layout) else "is more than a year off"
    return f"the topic's expiry, {note.expiry}, {cause}" if note.expiry and _heeds_topic_expiry(layout) else ""


def _finding(rule: Rule, note: Document, passage: Passage, cue: Cue, context: NoteContext) -> Finding:
    line = min(passage.line + passage.text.count("\n", 0, cue.sentence.start + cue.span[0]), passage.end_line)
    # With `blocks = true`, open work is held to the same as a snapshot.
    has_clock = rule is PINNED and cue.is_open_work and not context.settings.for_rule(rule.id, note.path).blocks
    hint = _hint(context.layout, passage, is_open_work=has_clock) if rule is PINNED else rule.action
    # Bringing a figure under "Status as of…" up to date adds no rot, so the figure is not part of its key.
    key = " ".join(cue.sentence.words[:3]) if cue.signal == "status-heading" and cue.is_sure else cue.sentence.text
    keys = _keys_in_baselines(passage, cue.sentence)
    finding = replace(
        rule.finding(note.path, line, _message(cue), hint, key=key, blocking=rule.blocks and cue.is_sure),
        clock=Clock(context.settings.open_work_days) if has_clock else None,
        block_keys=keys if len(keys) > 2 else (),
        block_lines=(passage.line, passage.end_line),
    )
    if rule in (PINNED, MAYBE_PINNED) and (cause := _why_not_excused(note, passage, context.layout)):
        # Such an expiry excused the fact in earlier releases, so it blocks only the change that writes it.
        hint = "Write what stays true, or give this fact an expiry of its own within a year: `[until: YYYY-MM-DD]`."
        return replace(finding, message=f"{finding.message}; {cause}", hint=hint, is_advice=not context.is_change)
    return finding


def _keys_in_baselines(passage: Passage, own: Sentence) -> tuple[str, ...]:
    """Returns each sentence of the block, and `own` as the baselines of 0.2.0 have it, which end fewer sentences."""
    sentences = list(grammar.sentences(passage.text))
    ends = [b.start for a, b in pairwise(sentences) if re.search(_OLD_END, a.said) or re.match(_OLD_START, b.said)]
    bounds, at = [0, *ends, None], bisect(ends, own.start)
    return *(each.text for each in sentences), passage.text[bounds[at] : bounds[at + 1]]


def _message(cue: Cue) -> str:
    """Quotes the triggering words, and then enough of their sentence to recognise it."""
    text, (start, end) = without_details(cue.sentence.text), cue.span
    message = f"“{excerpt(cue.words_in(text), 60)}” {cue.reason}"
    if len(cue.words_in(text)) > _SHORT_QUOTE or len(text.strip()) - (end - start) < 10:
        return message
    lead = text.find(" ", start - _SHORT_QUOTE, start) + 1 if start > _SHORT_QUOTE else 0
    return f"{message}: “{'…' if lead else ''}{excerpt(text[lead:], 100)}”"


def _hint(layout: Layout, passage: Passage, *, is_open_work: bool) -> str:
    lasting = "Write what stays true, or how to look the answer up."
    if is_open_work:
        lasting = "Once the work is done or dropped, say what came of it, or remove this."
    if passage.block:
        return f"{lasting} To keep it for a while, add `[until: YYYY-MM-DD]`. `memtend explain pinned` has other ways."
    takes_expiry = layout.takes_dates and _heeds_topic_expiry(layout)
    return f"{lasting} To keep it, add `fresh_until: YYYY-MM-DD` to the frontmatter." if takes_expiry else lasting
