"""These fixes write a topic's frontmatter: `describe`, `review` and `backfill`. `fix plan` proposes the last two."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated

from memtend.checks import frontmatter as check
from memtend.checks.rule import Finding, excerpt, fix_command
from memtend.edit.fixes import Argument, Paths, Topic
from memtend.edit.meaning import require_no_conflict, safely_edited
from memtend.edit.new_topic import headers_are_rare, yaml_scalar
from memtend.edit.plan import Note, Plan
from memtend.edit.screening import checked_line
from memtend.edit.topics import select, topic_named
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_edits import entries_by_topic, rewording
from memtend.notes import fields
from memtend.notes.document import Document
from memtend.notes.fields import quoted
from memtend.notes.header import read_header
from memtend.notes.source import Edit, decode
from memtend.stores.store import Store

_VALUE = re.compile(r"""[^:=\n]+[:=](?P<gap>[ \t]*+)["']?(?P<value>(?:[^"'#\s]|[ \t]++(?=[^"'#\s]))*+)""")
_UNEDITABLE = "its frontmatter is not plain lines of one key and value each; `memtend check` tells if it is invalid"
_UNCHECKED = "nobody has checked it against its evidence"
_NO_HEADER = "it needs its frontmatter first"
_RULES = (check.EXPIRED, check.STALE, check.MISSING_REVIEWED, check.MISSING_FRESHNESS, check.UNDERSOURCED)
_DESCRIPTION = Argument("what it tells, or when to open it", "TEXT", label="the description")
Keys = tuple[str, ...]
"""These are the names that different memory systems have for one field, the usual one first."""


def plan_describe(plan: Plan, topic: Topic, description: Annotated[str, _DESCRIPTION]) -> None:
    """Give a topic a new description: in its frontmatter and any index line that quotes it, or else in that line."""
    store, note = topic_named(plan.before, topic)
    if not (text := checked_line(description, "the description")):
        raise MemtendError("the description is empty")
    if note.header.present or (store.layout.frontmatter != "none" and not headers_are_rare(store)):
        name: dict[Keys, str] = {} if note.header.present else {("name",): note.stem}
        holder, data = note, with_fields(note, name | {fields.DESCRIPTION: text})
    elif not (entry := entries_by_topic(store).get(note.path)):
        raise MemtendError(f"{note.path}: it has no frontmatter and no index line; `memtend refresh` adds the line")
    elif entry.stands_alone and (edits := rewording(entry, text)):
        holder, data = entry.index, safely_edited(require_no_conflict(entry.index), edits)
    else:
        raise MemtendError(f"{entry.index.path}:{entry.line}: it is no plain entry; `memtend fix replace` rewords it")
    if plan.put({holder.path: data}):
        plan.say(holder.path, 0, f"describe {note.stem} as “{text}”")
        plan.update_index(note.path)


def plan_review(
    plan: Plan,
    topics: Annotated[Sequence[str], Argument("a path, a file stem or a name", "TOPIC")],
    *,
    until: Annotated[date | None, Argument("set the expiry as well", "YYYY-MM-DD")] = None,
) -> None:
    """Record that you checked a topic against its evidence.

    Sets `last_reviewed` to today. An expiry that was one stale window after the last review moves with it.
    """
    if until and until <= plan.today:
        raise MemtendError(f"--until: {until} is not in the future")
    stores = {topic: store for store, topic in (topic_named(plan.before, name) for name in topics)}
    _, findings, skipped = select(plan, [topic.path for topic in stores], "frontmatter")
    found = {(finding.rule, finding.path) for finding in findings}
    for topic, store in stores.items():
        why = skipped[topic.path].text if topic.path in skipped else _why_no_dates(store)
        if why or (check.MISSING, topic.path) in found:
            raise MemtendError(f"{topic.path}: {why or _NO_HEADER}")
        dates: dict[Keys, date] = {fields.REVIEWED: plan.today}
        if until or (check.MISSING_FRESHNESS, topic.path) in found or expiry_follows_review(store, topic):
            dates[fields.EXPIRY] = until or _window_end(store, plan.today)
        elif check.is_expired(store.layout, topic.expiry, plan.today):
            plan.leave(topic.path, 1, f"its author's expiry, {topic.expiry}, has passed; --until DATE moves it")
        if plan.put({topic.path: with_fields(topic, dates)}):
            values = ", ".join(f"{_key_for(topic, keys)}: {day}" for keys, day in dates.items())
            evidence = excerpt(topic.header.value(*fields.EVIDENCE), 160)
            plan.say(topic.path, 1, f"set {values}" + (f" (its evidence: {evidence})" if evidence else ""))
            plan.summary = "A review date says that each claim was checked against its source."


def _key_for(topic: Document, keys: Keys) -> str:
    return field.key if (field := topic.header.get(*keys)) else keys[0]


def plan_backfill(plan: Plan, paths: Paths = ()) -> None:
    """Give topics the review and expiry dates that they lack.

    `last_reviewed` is the day of the last commit (the time of the file, if it has none), and `fresh_until` is one
    stale window later. No value is overwritten. An old topic is stale at once, and that does not block the commit.
    """
    snapshot, expired, (focus, findings, skipped) = plan.before, 0, select(plan, paths, "frontmatter")
    stores = [store for store in snapshot.stores if not focus.isdisjoint(store.documents)]
    plan.left += (Note(store.root or ".", 0, why) for store in stores if (why := _why_no_dates(store)))
    if plan.left and len(plan.left) == len(stores):
        raise MemtendError(f"{plan.left[0].path}: {plan.left[0].text}, so nothing was written")
    # A header of dates alone would hide that the name and description are missing.
    skipped |= {f.path: Note(f.path, 1, _NO_HEADER) for f in findings if f.rule is check.MISSING}
    head = snapshot.workspace.repo.resolve("HEAD") if snapshot.workspace.repo else None
    committed = snapshot.at_commit(head) if head else None
    for store, topic in ((one, topic) for one in stores if one.layout.takes_dates for topic in one.topics):
        missing: list[Keys] = [keys for keys in (fields.REVIEWED, fields.EXPIRY) if not topic.header.value(*keys)]
        if topic.path not in focus or not missing or snapshot.tree.symlink(topic.path):
            continue
        if topic.path in skipped:
            plan.left.append(skipped[topic.path])
            continue
        try:
            day, origin = _last_seen(plan, topic, committed)
            dates = {keys: day if keys == fields.REVIEWED else _window_end(store, day) for keys in missing}
            plan.put({topic.path: with_fields(topic, dates)})
        except MemtendError as error:
            plan.leave(topic.path, 1, str(error).removeprefix(f"{topic.path}: "))
        else:
            plan.say(topic.path, 1, f"add {', '.join(f'{keys[0]}: {d}' for keys, d in dates.items())} (from {origin})")
            expired += check.is_expired(store.layout, dates.get(fields.EXPIRY), plan.today)
    if expired:
        plan.summary = (
            f"Already past the new expiry: {expired:,} of {len(plan.files):,}. That does not block this commit, but "
            "`memtend check` fails on each until `memtend fix review TOPIC --apply` or `memtend baseline`."
        )


def _last_seen(plan: Plan, topic: Document, committed: Snapshot | None) -> tuple[date, str]:
    """Returns the day on which the topic was last looked at, uncommitted edits aside, and where that day is from."""
    if topic.reviewed:
        return topic.reviewed, "its review date"
    if topic.header.value(*fields.REVIEWED):
        raise MemtendError("its review date is not written as YYYY-MM-DD")
    if not committed or topic.path not in committed.tree.paths:
        modified = datetime.fromtimestamp((plan.before.workspace.root / topic.path).stat().st_mtime, UTC)
        return min(modified.date(), plan.today), "the file's time, which is less certain"
    if day := committed.ages.last_changed(topic.path):
        return min(day, plan.today), "its last commit"
    raise MemtendError("its age is unknown in this shallow clone; run `git fetch --unshallow`")


def _why_no_dates(store: Store) -> str | None:
    if store.layout.frontmatter == "none":
        return f"the {store.layout.name} layout has no frontmatter to hold dates"
    return None if store.layout.takes_dates else "the owner of this store (Letta) rejects any further frontmatter key"


def _window_end(store: Store, day: date) -> date:
    return day + timedelta(min(store.layout.stale_after_days, (date.max - day).days))


def expiry_follows_review(store: Store, topic: Document) -> bool:
    """Tells whether the expiry is a mere reminder, one stale window after the last review, or a real deadline."""
    return topic.reviewed is not None and topic.expiry == _window_end(store, topic.reviewed)


def with_fields(topic: Document, values: Mapping[Keys, date | str]) -> bytes:
    """Writes each value under whichever of its keys the topic has, or else the first. Other fields stay as they are."""
    header, source, edits, added = topic.header, topic.source, [], ""
    for keys, value in values.items():
        literal = (yaml_scalar if header.syntax == "YAML" else quoted)(str(value))
        if not (field := header.get(*keys)):
            line = header.spelled_date(keys[0], value) if isinstance(value, date) else header.spelled(keys[0], literal)
            added += "  " * (header.syntax == "JSON") + f"{line}\n"
        elif (old := _VALUE.match(source.text, *source.span(field.line))) and isinstance(value, date):
            after = " " * source.text.startswith("#", old.end())  # A date keeps its quotes and its comment.
            edits.append(Edit(*old.span("value"), f"{' ' * (not old['gap'])}{value}{after}"))
        elif old:
            written = source.text[: source.span(field.end_line)[1]].rstrip()
            end = len(written.removesuffix(",") if header.syntax == "JSON" else written)
            edits.append(Edit(old.start("gap"), end, f" {literal}"))
    # At the end, a key would fall into TOML's last table, and need a comma before it in JSON.
    has_tables = header.syntax == "TOML" and any(field.parent for field in header.fields)
    at = source.span(1)[1] if has_tables or header.syntax == "JSON" else header.end
    added = added if header.present else f"---\n{added}---\n\n"
    data = source.edited([*edits, Edit(at, at, added)] if added else edits)
    was, now = read_header(source.text), read_header(decode(data).text)
    changed = {"metadata", *(key for keys in values for key in keys)}
    others = [[(f.parent, f.key, f.value) for f in side.fields if f.key not in changed] for side in (was, now)]
    reads_back = others[0] == others[1] and all(now.value(*keys) == str(value) for keys, value in values.items())
    if not reads_back or len(now.problems) > len(was.problems) or any(p.kind == "invalid" for p in now.problems):
        raise MemtendError(f"{topic.path}: {_UNEDITABLE}")
    return data


@dataclass(frozen=True)
class Proposal:
    path: str
    line: int
    rule: str
    message: str
    candidate_fields: Mapping[str, str]
    blockers: Sequence[str]
    next: str
    """Any command in it stands in backticks."""


def proposals(snapshot: Snapshot, today: date, paths: Sequence[str]) -> Iterator[Proposal]:
    """Yields, for each finding about a topic's dates or sources, what would fix it and what stands in the way."""
    focus, findings, skipped = select(Plan(snapshot, today), paths, "frontmatter")
    for found in findings:
        if found.rule in _RULES and found.path in focus and (store := snapshot.store_of(found.path)):
            candidates, blockers, step = _remedy(store, store.documents[found.path], found, today)
            blockers = [skipped[found.path].text, *blockers] if found.path in skipped else blockers
            yield Proposal(found.path, found.line, found.rule.id, found.message, candidates, blockers, step)


def _remedy(store: Store, topic: Document, finding: Finding, today: date) -> tuple[dict[str, str], list[str], str]:
    """Returns the fields that would fix a finding, what stands in the way, and the next step."""
    if finding.rule is check.UNDERSOURCED:
        return {}, ["only its author knows the source"], finding.hint
    if finding.key or store.roles[topic.path] != "topic":  # About one fact, whose date is in its text.
        return {}, [_UNCHECKED], finding.hint
    if why := _why_no_dates(store):
        return {}, [_UNCHECKED, why], finding.hint
    if finding.rule is check.MISSING_FRESHNESS and topic.reviewed and not topic.header.value(*fields.EXPIRY):
        return {fields.EXPIRY[0]: str(_window_end(store, topic.reviewed))}, [], fix_command("backfill", topic.path)
    candidates, options = {_key_for(topic, fields.REVIEWED): str(today)}, []
    if finding.rule in (check.EXPIRED, check.MISSING_FRESHNESS):
        options = ["--until", str(_window_end(store, today))]
        candidates[_key_for(topic, fields.EXPIRY)] = options[1]
    return candidates, [_UNCHECKED], f"check it, then {fix_command('review', topic.path, *options)}"
