"""Finds frontmatter that parsers misread, and topics that are past their dates."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from memtend.checks.context import Context, NoteContext
from memtend.checks.rule import Finding, Rule, excerpt, replace_or_remove
from memtend.notes import fields
from memtend.notes.blocks import Block
from memtend.notes.document import Document, per_note
from memtend.stores.layouts import CONFIDENCE_LEVELS, Layout
from memtend.stores.store import Store
from memtend.text.dates import date_in, is_impossible_date, is_misspelt_date, read_date

# Frontmatter is expected of a topic if at least this share, and this number, of the others in its folder have it.
_LEAST_SHARE = 0.9
_LEAST_SIBLINGS = 4
_DATE_KEYS = frozenset({*fields.REVIEWED, *fields.EXPIRY, *fields.STAMPS})
_RECHECK_DATE = re.compile(r"(?:(?:by|on|before|after|until):? )?(\d{4}-\d\d-\d\d)\.?", re.IGNORECASE)
_SECOND_HEADER = (
    r"\s*(---)[ \t]*\n[a-z][\w-]*:(?: .*)?\n(?:(?:[a-z][\w-]*:(?: .*)?|[ \t-] .*|)\n){0,60}?---[ \t]*(?:\n|$)"
)
# Each entry is a kind of file, who skips it, and for lack of which keys. Claude Code loads its skills and commands
# whatever their frontmatter, and takes a file among its subagents that has neither key for documentation.
_REQUIRED_KEYS = (
    (r"\.claude/agents/.*", "Claude Code skips this subagent", ("name", "description")),
    (r"\.gemini/skills/[^/]+/skill\.md", "Gemini CLI skips this skill", ("name", "description")),
    (r"\.(?:agents|codex|cursor|github)/skills/[^/]+/skill\.md", "its host skips this skill", ("description",)),
)


def _example(header: str, enabling: str = "") -> dict[str, str]:
    """Returns the files of a rule's example: one topic with this header, and a config if a rule must be enabled."""
    files = {"retries.md": f"---\n{header}\n---\n\nThe CDN rejects one request right after each deploy.\n"}
    return files | ({".memtend.toml": f"[rules.{enabling}]\nenabled = true\n"} if enabling else {})


INVALID = Rule(
    "invalid-frontmatter",
    "frontmatter",
    summary="Frontmatter that is unclosed or unreadable, repeats a key, or has a blank name or an impossible date",
    why="A loader that cannot read the header skips the topic, or loses its description and dates.",
    action="Fix the header so that it is `key: value` lines between two `---` lines.",
    acceptance="The frontmatter is valid YAML, TOML or JSON with no repeated key, and its dates exist.",
    bad=_example("last_reviewed: 2026-02-30"),
    good=_example("last_reviewed: 2026-12-01"),
    blocks=True,
    severity="error",
)
FRAGILE = Rule(
    "fragile-frontmatter",
    "frontmatter",
    summary="A value that only a lenient parser reads whole",
    why="Strict YAML rejects an unquoted `: ` and drops all after ` #`, so tools disagree on what the topic says.",
    action="Put the value in double quotes. `memtend check --fix` does so.",
    acceptance="A strict YAML parser reads the whole value.",
    bad=_example("description: Uploads: retry once, as agreed in #12"),
    good=_example('description: "Uploads: retry once, as agreed in #12"'),
    blocks=True,
)
MISSING = Rule(
    "missing-frontmatter",
    "frontmatter",
    summary="A topic without the frontmatter that its layout demands, or that nine in ten of its neighbours have",
    why="The tools that read this store choose topics by their headers, and pass over a topic that has none.",
    action="Start the file with `---`, a `name:` line, a `description:` line and `---`.",
    acceptance="The topic opens with frontmatter like its siblings'.",
    bad={"memory/cards/retries.md": "The CDN rejects one request right after each deploy.\n"},
    good={"memory/cards/retries.md": _example("topic: retries")["retries.md"]},
    blocks=True,
)
EXPIRED = Rule(
    "expired",
    "frontmatter",
    summary="A topic or fact past the expiry that its author declared",
    why="The author knew that it would stop being true. Nothing else tells a reader that it has.",
    action="Check whether it still holds. Then move the date on or correct it with `memtend fix replace`, "
    "or take it out with `memtend fix remove`.",
    acceptance="The text was checked, and has a future expiry or is gone.",
    bad={"freeze.md": "- Deploys are frozen [until: 2026-03-01]\n"},
    good={"freeze.md": "- Deploys are frozen [until: 2099-03-01]\n"},
    blocks=True,
    severity="warning",
    by_date=True,
)
STALE = Rule(
    "stale",
    "frontmatter",
    summary="A topic not reviewed (with no review date: not changed in git) within the window",
    why="The code moves on and the notes do not. Age is no proof of rot, so this only fills the queue.",
    action="Check the topic against the code, correct it, and run `memtend fix review TOPIC --apply`.",
    acceptance="Each claim was checked against its source, and `last_reviewed` says when.",
    bad=_example("last_reviewed: 2024-01-15"),
    good=_example("last_reviewed: 2026-12-01"),
    by_date=True,
)
MISSING_REVIEWED = Rule(
    "missing-reviewed",
    "frontmatter",
    summary="No review date (Brigade's layout, or by config)",
    why="Without one, age is guessed from git, which counts a typo fix as a review.",
    action="Check the topic against its sources, then run `memtend fix review TOPIC --apply`. "
    "`memtend fix backfill` derives `last_reviewed` from git instead.",
    acceptance="The frontmatter has a `last_reviewed` date.",
    bad=_example("name: retries", enabling="missing-reviewed"),
    good=_example("last_reviewed: 2026-12-01", enabling="missing-reviewed"),
    optional=True,
)
MISSING_FRESHNESS = Rule(
    "missing-freshness",
    "frontmatter",
    summary="No expiry date (Brigade's layout, or by config)",
    why="A topic with no expiry is believed for ever.",
    action="Add `fresh_until: YYYY-MM-DD`, the day by which it should be checked again. "
    "`memtend fix backfill` derives one.",
    acceptance="The frontmatter has a `fresh_until` date.",
    bad=_example("name: retries", enabling="missing-freshness"),
    good=_example("fresh_until: 2099-03-01", enabling="missing-freshness"),
    optional=True,
)
UNDERSOURCED = Rule(
    "undersourced",
    "frontmatter",
    summary="Low or no confidence, or no evidence (Brigade's layout, dotSYSTEMX's table rows, or by config)",
    why="A claim with no source cannot be checked when it is doubted.",
    action="Add `evidence` that a reader can follow, and a `confidence` that it supports.",
    acceptance="The frontmatter names evidence, and its confidence is at least the minimum.",
    bad=_example("confidence: low", enabling="undersourced"),
    good=_example('confidence: high\nevidence: ["docs/cdn.md"]', enabling="undersourced"),
    optional=True,
)
RULES = (INVALID, FRAGILE, MISSING, EXPIRED, STALE, MISSING_REVIEWED, MISSING_FRESHNESS, UNDERSOURCED)


def check_note(note: Document, context: NoteContext) -> Iterator[Finding]:
    if context.role == "on-demand":
        yield from (replace(finding, is_advice=True) for finding in _check_what_the_host_needs(note))
    elif context.role != "other":
        yield from _check_header(note)
        yield from _check_dates_of_facts(context.layout, note)
    if context.is_present_truth:
        yield from _check_expiry(note, context)
    if context.role != "topic" or note.error:
        return
    if note.reviewed and (field := note.header.get(*fields.REVIEWED)):
        age = context.today - note.reviewed
        yield from _check_age(note, field.line, f"last reviewed on {note.reviewed}", age, context.layout)
    if any(context.may_report(rule) for rule in RULES if rule.optional):
        yield from _check_missing_dates(note)
        yield from _check_evidence(context.layout, note)
    for row in note.blocks if context.layout.verified_columns else ():
        yield from _check_table_row(context.layout, note, row, context.today)


def check_store(store: Store, context: Context) -> Iterator[Finding]:
    """Reports the topics without frontmatter whose layout requires it, or whose neighbours have it."""
    if store.layout.frontmatter == "none":
        return
    headerless = [each for each in context.in_focus(store.topics) if not each.outline.has_header and _is_readable(each)]
    folders = {topic.folder for topic in headerless}
    counts = Counter((each.folder, _has_descriptive_header(each)) for each in store.topics if each.folder in folders)
    for topic in headerless:
        with_header = counts[topic.folder, True]
        others = with_header + counts[topic.folder, False] - 1
        if store.layout.frontmatter == "required":
            message = "has no frontmatter, which this store's layout requires"
        elif with_header >= max(_LEAST_SIBLINGS, _LEAST_SHARE * others):
            share = "all" if with_header == others else f"{with_header} of the"
            message = f"has no frontmatter, unlike {share} {others} topics beside it"
        else:
            continue
        yield MISSING.finding(topic.path, 1, message, MISSING.action)


def finish(findings: Sequence[Finding], store: Store, context: Context) -> Iterator[Finding]:
    """Adds `stale` findings for topics with no review date, which count as old as their last change in git."""
    yield from findings
    layout = store.layout
    for topic in () if context.change or layout.stale_by_review_only else context.in_focus(store.topics):
        is_unreviewed = _is_readable(topic) and not topic.reviewed_on(layout.verified_columns)
        if is_unreviewed and (day := context.ages.last_changed(topic.path)):
            yield from _check_age(topic, 1, f"last changed on {day}", context.today - day, layout)


def summarise(note: Document, store: Store, context: Context) -> None:
    """Works out what `check_store` and `finish` need of a note, so that it is cached."""
    _ = note.outline, _is_readable(note), note.reviewed_on(store.layout.verified_columns)


@per_note
def _is_readable(topic: Document) -> bool:
    return not topic.error


def _check_header(note: Document) -> Iterator[Finding]:
    for problem in note.header.problems:
        if problem.kind == "fragile":
            hint = "Run `memtend check --fix` to put the value in quotes."
            yield FRAGILE.finding(note.path, problem.line, f"`{problem.key}` {problem.reason}", hint, key=problem.key)
        else:
            message = f"the frontmatter cannot be read: {problem.reason}"
            syntax = note.header.syntax
            hint = INVALID.action if syntax == "YAML" else f"Fix the header so that it is valid {syntax}, and closed."
            yield INVALID.finding(note.path, problem.line, message, hint)
    if note.header.present and (second := re.compile(_SECOND_HEADER).match(note.text, note.header.body_start)):
        message, hint = "a second frontmatter block follows the first, and is read as text", "Join the two into one."
        yield INVALID.finding(note.path, note.source.line_at(second.start(1)), message, hint, key="second")
    if (name := note.header.get("name")) and not name.value:
        yield INVALID.finding(note.path, name.line, "`name` is blank", "Give the topic a name.", key="name")
    for field in note.header.fields:
        would_never_expire = field.key in fields.EXPIRY and is_misspelt_date(field.value)
        if would_never_expire or (field.key in _DATE_KEYS and is_impossible_date(field.value)):
            yield _bad_date(note, field.line, field.key, field.value)


def _check_what_the_host_needs(note: Document) -> Iterator[Finding]:
    """Reports only what keeps a host from loading a skill or subagent, since the frontmatter is the host's."""
    header = note.header
    given = {field.key for field in header.fields if field.value and not field.parent}
    for pattern, effect, keys in () if note.error else _REQUIRED_KEYS:
        missing = [f"`{key}`" for key in keys if key not in given]
        is_documentation = "subagent" in effect and len(missing) == len(keys)
        if is_documentation or not re.search(f"(?i)(?:^|/){pattern}$", note.path):
            continue
        hint = f"Start the file with `---`, {' and '.join(f'a `{key}:` line' for key in keys)}, and `---`."
        # Hosts mend a value that lacks its quotes, and Gemini CLI reads the lines of any header that is closed.
        fatal = ("it is never closed",) if "Gemini" in effect else ("it is never closed", "it is not YAML")
        if not header.present:
            yield MISSING.finding(note.path, 1, f"has no frontmatter, so {effect}", hint)
        elif problem := next((each for each in header.problems if each.reason.startswith(fatal)), None):
            message = f"the frontmatter cannot be read, so {effect}: {problem.reason}"
            yield INVALID.finding(note.path, problem.line, message, INVALID.action)
        elif missing:
            yield INVALID.finding(note.path, 1, f"the frontmatter has no {' or '.join(missing)}, so {effect}", hint)


def _check_dates_of_facts(layout: Layout, note: Document) -> Iterator[Finding]:
    """Reports bad dates in `[key: value]` tails and in a table's column of review dates."""
    for block in note.blocks_with_tails:
        for key, value in block.tail:
            is_garbled = key == "until" and (is_misspelt_date(value) or (value[:1].isdigit() and not read_date(value)))
            lacks_its_date = key in layout.dated_tails and value != "YYYY-MM-DD" and not date_in(value[:11])
            if is_garbled or lacks_its_date or (key == "added" and is_impossible_date(value)):
                yield _bad_date(note, block.end_line, key, value)
    for row in note.blocks if layout.verified_columns else ():
        if (cell := row.cell(layout.verified_columns)) and is_impossible_date(date_in(cell[1])):
            yield _bad_date(note, row.line, cell[0], date_in(cell[1]))


def _bad_date(note: Document, line: int, key: str, value: str) -> Finding:
    fault = "no date" if is_impossible_date(value) else "not written as YYYY-MM-DD"
    message = f"`{key}` is {excerpt(value, 30) or 'blank'}, which is {fault}"
    return INVALID.finding(note.path, line, message, "Write a day that exists, as YYYY-MM-DD.", key=f"{key} {value}")


def is_expired(layout: Layout, expiry: date | None, today: date) -> bool:
    return expiry is not None and (expiry - today).days <= layout.expiry_warning_days


def _check_expiry(note: Document, context: NoteContext) -> Iterator[Finding]:
    if (field := note.header.get(*fields.EXPIRY)) and is_expired(context.layout, note.expiry, context.today):
        step = f"move `{field.key}` on"
        if context.layout.takes_dates and context.role == "topic":
            step = f"run `memtend fix review {shlex.quote(note.path)} --until YYYY-MM-DD --apply`"
        hint = f"Check whether it still holds. Then {step}, or retire it with `memtend fix archive`."
        yield EXPIRED.finding(note.path, field.line, f"the topic was declared fresh only until {note.expiry}", hint)
    for block in note.blocks_with_tails:
        if (until := block.until) and until < context.today:
            message = f"this was declared true only until {until}: “{excerpt(block.text.partition('[until')[0])}”"
            hint = f"If it still holds, move the `[until: …]` date on. {replace_or_remove(note.path, block.line)}"
            yield EXPIRED.finding(note.path, block.line, message, hint, key=block.text)


def _has_descriptive_header(topic: Document) -> bool:
    """Tells whether the header says what the topic is. One with only dates, as a backfill leaves it, does not."""
    outline = topic.outline
    return bool(outline.identity or outline.description or outline.type)


def _check_age(topic: Document, line: int, when: str, age: timedelta, layout: Layout) -> Iterator[Finding]:
    if age.days > layout.stale_after_days:
        hint = _action_for(topic, STALE) if layout.takes_dates else "Check the topic against the code, and correct it."
        yield STALE.finding(topic.path, line, f"{when}, more than {layout.stale_after_days} days ago", hint)


def _action_for(topic: Document, rule: Rule) -> str:
    return rule.action.replace("TOPIC", shlex.quote(topic.path))


def _check_missing_dates(topic: Document) -> Iterator[Finding]:
    if topic.header.present and not topic.reviewed:
        yield MISSING_REVIEWED.finding(topic.path, 1, "has no review date", _action_for(topic, MISSING_REVIEWED))
    if topic.header.present and not topic.expiry:
        line = topic.header.spelled_date("fresh_until", "YYYY-MM-DD")
        hint = MISSING_FRESHNESS.action.replace("fresh_until: YYYY-MM-DD", line)
        yield MISSING_FRESHNESS.finding(topic.path, 1, "has no expiry date", hint)


def _check_evidence(layout: Layout, topic: Document) -> Iterator[Finding]:
    lacks = []
    confidence = topic.header.value(*fields.CONFIDENCE).lower()
    level = CONFIDENCE_LEVELS.index(confidence) if confidence in CONFIDENCE_LEVELS else 0
    if layout.frontmatter != "none" and level < CONFIDENCE_LEVELS.index(layout.minimum_confidence):
        lacks.append(f"its confidence is {excerpt(confidence, 20)}" if confidence else "it states no confidence")
    if layout.requires_evidence and not layout.has_evidence(topic):
        lacks.append("it names no evidence")
    if lacks:
        hint = "End a fact with `[source: …]`." if layout.frontmatter == "none" else UNDERSOURCED.action
        yield UNDERSOURCED.finding(topic.path, 1, ", and ".join(lacks), hint)


def _check_table_row(layout: Layout, topic: Document, row: Block, today: date) -> Iterator[Finding]:
    """Checks the source, the review date and the recheck date of a fact that is written as a table row."""
    if not row.cells or not row.cells[0].strip(" -–—"):
        return
    fact = excerpt(row.cells[0], 60)
    if (source := row.cell(layout.source_columns)) and not layout.source_of(row):
        hint = f"Fill in “{excerpt(source[0])}” with something that a reader can follow."
        yield UNDERSOURCED.finding(topic.path, row.line, f"“{fact}” names no evidence", hint, key=row.cells[0])
    _, condition = row.cell(layout.recheck_columns) or ("", "")
    due = read_date(match[1]) if (match := _RECHECK_DATE.fullmatch(condition)) else None
    if due and is_expired(layout, due, today):
        hint = "Check whether it still holds. Then move the recheck date on, or rewrite or remove the row."
        yield EXPIRED.finding(topic.path, row.line, f"“{fact}” was due for a recheck on {due}", hint, key=row.text)
    day = row.date_under(layout.verified_columns)
    if day and (today - day).days > layout.stale_after_days:
        message = f"“{fact}” was last verified on {day}, more than {layout.stale_after_days} days ago"
        message += f" (to recheck when: {excerpt(condition, 60)})" if condition and not due else ""
        hint = "Check the row against its source, correct it, and give it today's date."
        yield STALE.finding(topic.path, row.line, message, hint, key=row.cells[0])
