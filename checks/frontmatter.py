"""Finds frontmatter that parsers misread, and topics that are past their dates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import date

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.store import fields
from memtend.store.document import Document
from memtend.store.model import Store

# "Nearly all" of a folder's other topics: nine in ten, and enough of them to be a custom.
_CUSTOM_SHARE = 0.9
_CUSTOM_SIBLINGS = 4
_CONFIDENCE = ("unknown", "low", "medium", "high")


def _example(header: str, config: str = "") -> dict[str, str]:
    files = {"retries.md": f"---\n{header}\n---\n\nThe CDN drops the first request after a deploy.\n"}
    return files | ({".memtend.toml": config} if config else {})


def _enabled(rule: str) -> str:
    return f"[rules.{rule}]\nenabled = true\n"


INVALID = Rule(
    "invalid-frontmatter",
    "frontmatter",
    summary="Frontmatter that is unclosed or unreadable, repeats a key, or has a blank name or an impossible date",
    why="A loader that cannot read the header skips the topic, or loses its description and dates.",
    action="Mend the header so that it is `key: value` lines between two `---` lines.",
    acceptance="The frontmatter is valid YAML with no repeated key, and its dates exist.",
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
    summary="No frontmatter, where the layout requires it or nearly all of the folder's other topics have it",
    why="The tools that read this store choose topics by their headers, and pass over a topic that has none.",
    action="Start the file with `---`, a `name:` line, a `description:` line and `---`.",
    acceptance="The topic opens with frontmatter like its siblings'.",
    bad={"memory/cards/retries.md": "The CDN drops the first request after a deploy.\n"},
    good={"memory/cards/retries.md": _example("topic: retries")["retries.md"]},
    blocks=True,
)
EXPIRED = Rule(
    "expired",
    "frontmatter",
    summary="A topic or fact past the expiry that its author declared",
    why="The author knew that it would stop being true. Nothing else tells a reader that it has.",
    action="Check whether it still holds. Then move the date on, or rewrite or remove the text.",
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
    action="Check the topic against the code, correct it, and set `last_reviewed` to today.",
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
    action="Check the topic against its sources, then add `last_reviewed: YYYY-MM-DD`.",
    acceptance="The frontmatter has a `last_reviewed` date.",
    bad=_example("name: retries", _enabled("missing-reviewed")),
    good=_example("last_reviewed: 2026-12-01", _enabled("missing-reviewed")),
    optional=True,
)
MISSING_FRESHNESS = Rule(
    "missing-freshness",
    "frontmatter",
    summary="No expiry date (Brigade's layout, or by config)",
    why="A topic with no expiry is believed for ever.",
    action="Add `fresh_until: YYYY-MM-DD`, the day by which it should be checked again.",
    acceptance="The frontmatter has a `fresh_until` date.",
    bad=_example("name: retries", _enabled("missing-freshness")),
    good=_example("fresh_until: 2099-03-01", _enabled("missing-freshness")),
    optional=True,
)
UNDERSOURCED = Rule(
    "undersourced",
    "frontmatter",
    summary="Low or no confidence, or no evidence (Brigade's layout, or by config)",
    why="A claim with no source cannot be checked when it is doubted.",
    action="Add `evidence` that a reader can follow, and a `confidence` that it supports.",
    acceptance="The frontmatter names evidence, and its confidence is at least the minimum.",
    bad=_example("confidence: low", _enabled("undersourced")),
    good=_example('confidence: high\nevidence: ["docs/cdn.md"]', _enabled("undersourced")),
    optional=True,
)
RULES = (INVALID, FRAGILE, MISSING, EXPIRED, STALE, MISSING_REVIEWED, MISSING_FRESHNESS, UNDERSOURCED)


def check(store: Store, context: Context) -> Iterator[Finding]:
    for note in context.judged(store.notes):
        yield from _malformed(note)
    for note in context.judged([*store.indexes, *store.topics]):
        yield from _expired(store, note, context.today)
    topics = [topic for topic in context.judged(store.topics) if not topic.error]
    yield from _missing(store, [topic for topic in topics if not topic.header.present])
    for topic in topics:
        yield from _stale(store, topic, context)
        if topic.header.present:
            yield from _undeclared(store, topic)


def _malformed(note: Document) -> Iterator[Finding]:
    for problem in note.header.problems:
        if problem.kind == "fragile":
            hint = "Run `memtend check --fix` to put the value in quotes."
            yield FRAGILE.finding(note.path, problem.line, f"`{problem.key}` {problem.reason}", hint, key=problem.key)
        else:
            message = f"the frontmatter cannot be read: {problem.reason}"
            yield INVALID.finding(note.path, problem.line, message, INVALID.action)
    if (name := note.header.get("name")) and not name.value:
        yield INVALID.finding(note.path, name.line, "`name` is blank", "Give the topic a name.", key="name")
    for field in note.header.fields:
        if fields.is_impossible_date(field.value) and field.key in (
            *fields.REVIEWED,
            *fields.EXPIRY,
            *fields.STAMPS,
        ):
            yield _impossible_date(note, field.line, field.key, field.value)
    for block in note.blocks:
        for key, value in block.tail if block.is_prose else ():
            is_unreadable_expiry = key == "until" and value[:1].isdigit() and not fields.read_date(value)
            if is_unreadable_expiry or (key == "added" and fields.is_impossible_date(value)):
                yield _impossible_date(note, block.end_line, key, value)


def _impossible_date(note: Document, line: int, key: str, value: str) -> Finding:
    message = f"`{key}` is {excerpt(value, 30)}, which is no date"
    return INVALID.finding(note.path, line, message, "Write a day that exists, as YYYY-MM-DD.", key=f"{key} {value}")


def is_expired(store: Store, expiry: date | None, today: date) -> bool:
    return expiry is not None and (expiry - today).days <= store.layout.expiry_warning_days


def _expired(store: Store, note: Document, today: date) -> Iterator[Finding]:
    if (field := note.header.get(*fields.EXPIRY)) and is_expired(store, note.expiry, today):
        hint = f"Check whether it still holds. Then move `{field.key}` on, or rewrite or remove the topic."
        yield EXPIRED.finding(note.path, field.line, f"the topic was declared fresh only until {note.expiry}", hint)
    for block in note.blocks:
        if block.is_prose and (until := block.until) and until < today:
            message = f"this was declared true only until {until}: “{excerpt(block.text.partition('[until')[0])}”"
            hint = "Check whether it still holds. Then move the `[until: …]` date on, or rewrite or remove it."
            yield EXPIRED.finding(note.path, block.line, message, hint, key=block.text)


def _missing(store: Store, headless: list[Document]) -> Iterator[Finding]:
    if store.layout.frontmatter == "none":
        return
    folders = {topic.folder for topic in headless}
    counts = Counter((topic.folder, topic.outline.has_header) for topic in store.topics if topic.folder in folders)
    for topic in headless:
        with_header = counts[topic.folder, True]
        others = with_header + counts[topic.folder, False] - 1
        if store.layout.frontmatter == "required":
            message = "has no frontmatter, which this store's layout requires"
        elif with_header >= max(_CUSTOM_SIBLINGS, _CUSTOM_SHARE * others):
            message = f"has no frontmatter, unlike {with_header} of the {others} topics beside it"
        else:
            continue
        yield MISSING.finding(topic.path, 1, message, MISSING.action)


def _stale(store: Store, topic: Document, context: Context) -> Iterator[Finding]:
    if field := topic.header.get(*fields.REVIEWED) if topic.reviewed else None:
        day, line, what = topic.reviewed, field.line, "last reviewed"
    elif context.change or store.layout.stale_by_review_only:
        return  # A topic that a change touches has just changed.
    else:
        day, line, what = context.history.last_changed(topic.path), 1, "last changed"
    window = store.layout.stale_after_days
    if day and (context.today - day).days > window:
        hint = STALE.action if store.layout.takes_dates else "Check the topic against the code, and correct it."
        yield STALE.finding(topic.path, line, f"{what} on {day}, more than {window} days ago", hint)


def _undeclared(store: Store, topic: Document) -> Iterator[Finding]:
    if not topic.reviewed:
        yield MISSING_REVIEWED.finding(topic.path, 1, "has no review date", MISSING_REVIEWED.action)
    if not topic.expiry:
        yield MISSING_FRESHNESS.finding(topic.path, 1, "has no expiry date", MISSING_FRESHNESS.action)
    layout, lacks = store.layout, []
    confidence = topic.header.value(*fields.CONFIDENCE).lower()
    if confidence not in _CONFIDENCE[_CONFIDENCE.index(layout.minimum_confidence) :]:
        lacks.append(f"its confidence is {excerpt(confidence, 20)}" if confidence else "it states no confidence")
    if layout.requires_evidence and not topic.header.value(*fields.EVIDENCE):
        lacks.append("it names no evidence")
    if lacks:
        yield UNDERSOURCED.finding(topic.path, 1, ", and ".join(lacks), UNDERSOURCED.action)
