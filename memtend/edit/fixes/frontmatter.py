"""These fixes write a topic's frontmatter: `describe`, `review` and `backfill`. `fix plan` proposes the last two."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated

from memtend.checks.frontmatter import (
    EXPIRED,
    MISSING,
    MISSING_FRESHNESS,
    MISSING_REVIEWED,
    STALE,
    UNDERSOURCED,
    is_expired,
)
from memtend.checks.rule import Finding, excerpt
from memtend.edit.facts import checked_line
from memtend.edit.fixes import Argument, Paths, Topic
from memtend.edit.fixes.steps import PlanInSteps, files_to_fix, files_to_skip, findings_for_fix, update_index
from memtend.edit.meaning import safely_edited
from memtend.edit.new_topic import headers_are_rare, yaml_scalar
from memtend.edit.plan import Note, Plan
from memtend.edit.topics import require_no_conflict, topic_named
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_edits import entries_for, rewording
from memtend.notes import fields
from memtend.notes.document import Document
from memtend.notes.fields import quoted
from memtend.notes.header import read_header
from memtend.notes.source import Edit, decode
from memtend.stores.entries import Entry
from memtend.stores.store import Store

_VALUE = re.compile(r"""[^:=\n]+[:=](?P<gap>[ \t]*+)(?P<quote>["']?)(?P<value>(?:[^"'#\s]|[ \t]++(?=[^"'#\s]))*+)""")
UNEDITABLE = "its frontmatter is not plain lines of one key and value each; `memtend check` tells if it is invalid"
_UNCHECKED = "nobody has checked it against its evidence"
_RULES = (EXPIRED, STALE, MISSING_REVIEWED, MISSING_FRESHNESS, UNDERSOURCED)


def plan_describe(
    snapshot: Snapshot,
    today: date,
    topic: Topic,
    description: Annotated[str, Argument("what it tells, or when to open it", "TEXT", label="the description")],
) -> Plan:
    """Give a topic a new description: in its frontmatter and any index line that quotes it, or else in that line."""
    store, note = topic_named(snapshot, topic)
    require_no_conflict(note)
    if not (text := checked_line(description, "the description")):
        raise MemtendError("the description is empty")
    if note.header.present or (store.layout.frontmatter != "none" and not headers_are_rare(store)):
        holder, data = note, _with_description(note, text)
    elif listed := entries_for(snapshot, note.path):
        holder, data = listed[0].index, _with_entry_described(listed[0], text)
    else:
        raise MemtendError(f"{note.path}: it has no frontmatter and no index line; `memtend refresh` adds the line")
    if data == holder.source.edited(()):
        return Plan()
    work = PlanInSteps(snapshot)
    work.edit({holder.path: data}, [Note(holder.path, 0, f"describe {note.stem} as “{text}”")])
    update_index(work, snapshot, note.path, today)
    return work.plan()


def _with_description(topic: Document, text: str) -> bytes:
    header, source = topic.header, topic.source
    value = yaml_scalar(text) if header.syntax == "YAML" else quoted(text)
    if field := header.get(*fields.DESCRIPTION):
        start, end = source.span(field.line, field.end_line)
        old = source.text[start:end].rstrip()
        key = re.match(r"[^:=]*[:=]", old)
        comma = "," * (header.syntax == "JSON" and old.endswith(","))
        edit = Edit(start + (key.end() if key else 0), start + len(old), f" {value}{comma}")
    else:
        name = [] if header.present else [f"name: {yaml_scalar(topic.stem)}"]
        edit = _new_fields(topic, [*name, header.spelled("description", value)])
    if not _reads_back(topic, data := source.edited([edit]), {fields.DESCRIPTION: text}):
        raise MemtendError(f"{topic.path}: {UNEDITABLE}")
    return data


def _with_entry_described(entry: Entry, text: str) -> bytes:
    require_no_conflict(entry.index)
    if not entry.stands_alone or not (edit := rewording(entry, text)):
        raise MemtendError(f"{entry.index.path}:{entry.line}: it is no plain entry; `memtend fix replace` rewords it")
    return safely_edited(entry.index, [edit])


def plan_review(
    snapshot: Snapshot,
    today: date,
    topics: Annotated[Sequence[str], Argument("a path, a file stem or a name", "TOPIC")],
    *,
    until: Annotated[date | None, Argument("set the expiry as well", "YYYY-MM-DD")] = None,
) -> Plan:
    """Record that you checked a topic against its evidence.

    Sets `last_reviewed` to today. An expiry that was one stale window after the last review moves with it.
    """
    if until and until <= today:
        raise MemtendError(f"--until: {until} is not in the future")
    stores = {topic: store for store, topic in (topic_named(snapshot, name) for name in topics)}
    findings = findings_for_fix(snapshot, today, frozenset(topic.path for topic in stores), "frontmatter")
    skipped, found = files_to_skip(findings), {(finding.rule, finding.path) for finding in findings}
    files, steps, left = {}, [], []
    for topic, store in stores.items():
        why = skipped[topic.path].text if topic.path in skipped else why_no_dates(store)
        if why or (MISSING, topic.path) in found:
            raise MemtendError(f"{topic.path}: {why or 'it needs its frontmatter first'}")
        dates: dict[tuple[str, ...], date] = {fields.REVIEWED: today}
        lacks_expiry = (MISSING_FRESHNESS, topic.path) in found
        if until or lacks_expiry or expiry_follows_review(store, topic):
            dates[fields.EXPIRY] = until or window_end(store, today)
        elif is_expired(store.layout, topic.expiry, today):
            left.append(Note(topic.path, 1, f"its author's expiry, {topic.expiry}, has passed; --until DATE moves it"))
        if not (data := with_dates(topic, dates)):
            raise MemtendError(f"{topic.path}: {UNEDITABLE}")
        if data != topic.source.edited(()):
            files[topic.path] = data
            values = ", ".join(f"{key_for(topic, keys)}: {day}" for keys, day in dates.items())
            evidence = excerpt(topic.header.value(*fields.EVIDENCE), 160)
            steps.append(Note(topic.path, 1, f"set {values}" + (f" (its evidence: {evidence})" if evidence else "")))
    return Plan(files, steps, left, "A review date says that each claim was checked against its source." * bool(files))


def key_for(topic: Document, keys: tuple[str, ...]) -> str:
    field = topic.header.get(*keys)
    return field.key if field else keys[0]


def plan_backfill(snapshot: Snapshot, today: date, paths: Paths = ()) -> Plan:
    """Give topics the review and expiry dates that they lack.

    `last_reviewed` is the day of the last commit (the time of the file, if it has none), and `fresh_until` is one
    stale window later. No value is overwritten. An old topic is stale at once, and that does not block the commit.
    """
    focus = files_to_fix(snapshot, paths)
    stores = [store for store in snapshot.require_stores() if not focus.isdisjoint(store.documents)]
    left = [Note(store.root or ".", 0, why) for store in stores if (why := why_no_dates(store))]
    if left and len(left) == len(stores):
        raise MemtendError(f"{left[0].path}: {left[0].text}, so nothing was written")
    findings = findings_for_fix(snapshot, today, focus, "frontmatter")
    skipped = files_to_skip(findings)
    # A header of dates alone would hide that the name and description are missing.
    skipped |= {f.path: Note(f.path, 1, "it needs its frontmatter first") for f in findings if f.rule is MISSING}
    head = snapshot.workspace.repo.resolve("HEAD") if snapshot.workspace.repo else None
    committed = snapshot.at_commit(head) if head else None
    files, steps, expired = {}, [], 0
    topics = [(store, topic) for store in stores if store.layout.takes_dates for topic in store.topics]
    for store, topic in topics:
        if topic.path not in focus or not _missing_date_keys(topic) or snapshot.tree.symlink(topic.path):
            continue
        if topic.path in skipped:
            left.append(skipped[topic.path])
        elif topic.header.value(*fields.REVIEWED) and not topic.reviewed:
            left.append(Note(topic.path, 1, "its review date is not written as YYYY-MM-DD"))
        elif not (age := _age(topic, snapshot, committed, today)):
            left.append(Note(topic.path, 1, "its age is unknown in this shallow clone; run `git fetch --unshallow`"))
        elif data := with_dates(topic, dates := _missing_dates(store, topic, age[0])):
            files[topic.path] = data
            values = ", ".join(f"{keys[0]}: {day}" for keys, day in dates.items())
            steps.append(Note(topic.path, 1, f"add {values} (from {age[1]})"))
            expired += is_expired(store.layout, dates.get(fields.EXPIRY), today)
        else:
            left.append(Note(topic.path, 1, UNEDITABLE))
    summary = (
        f"Already past the new expiry: {expired:,} of {len(files):,}. That does not block this commit, but "
        "`memtend check` fails on each until `memtend fix review TOPIC --apply` or `memtend baseline`."
    )
    return Plan(files, steps, left, summary if expired else "")


def _age(topic: Document, snapshot: Snapshot, committed: Snapshot | None, today: date) -> tuple[date, str] | None:
    """Returns the day on which the topic was last looked at, uncommitted edits aside, and where that day is from."""
    if topic.reviewed:
        return topic.reviewed, "its review date"
    if committed and topic.path in committed.tree.paths:
        day = committed.ages.last_changed(topic.path)
        return (min(day, today), "its last commit") if day else None
    day = datetime.fromtimestamp((snapshot.workspace.root / topic.path).stat().st_mtime, UTC).date()
    return min(day, today), "the file's time, which is less certain"


def _missing_dates(store: Store, topic: Document, day: date) -> dict[tuple[str, ...], date]:
    return {keys: day if keys == fields.REVIEWED else window_end(store, day) for keys in _missing_date_keys(topic)}


def _missing_date_keys(topic: Document) -> list[tuple[str, ...]]:
    return [keys for keys in (fields.REVIEWED, fields.EXPIRY) if not topic.header.value(*keys)]


def why_no_dates(store: Store) -> str | None:
    if not store.layout.allows_extra_keys:
        return "the owner of this store (Letta) rejects any further frontmatter key"
    if not store.layout.takes_dates:
        return f"the {store.layout.name} layout has no frontmatter to hold dates"
    return None


def window_end(store: Store, day: date) -> date:
    return day + timedelta(min(store.layout.stale_after_days, (date.max - day).days))


def expiry_follows_review(store: Store, topic: Document) -> bool:
    """Tells whether the expiry is a mere reminder, one stale window after the last review, or a real deadline."""
    return topic.reviewed is not None and topic.expiry == window_end(store, topic.reviewed)


def with_dates(topic: Document, dates: Mapping[tuple[str, ...], date]) -> bytes | None:
    """Writes each date under whichever of its keys the topic has, or else the first. It returns None if unsafe."""
    header, source = topic.header, topic.source
    if any(problem.kind == "invalid" for problem in header.problems):
        return None
    edits, lines = [], []
    for keys, day in dates.items():
        if not (field := header.get(*keys)):
            lines.append(header.spelled_date(keys[0], day))
        elif written := _VALUE.match(source.text, *source.span(field.line)):
            before = "" if written["gap"] else " "
            after = " " if source.text.startswith("#", written.end()) else ""
            edits.append(Edit(*written.span("value"), f"{before}{day}{after}"))
    data = source.edited([*edits, _new_fields(topic, lines)] if lines else edits)
    return data if _reads_back(topic, data, dates) else None


def _new_fields(topic: Document, lines: Sequence[str]) -> Edit:
    """Adds these lines to the frontmatter, and starts one if the topic has none."""
    header = topic.header
    text = "".join("  " * (header.syntax == "JSON") + f"{line}\n" for line in lines)
    # At the end, a key would fall into TOML's last table, and need a comma before it in JSON.
    has_tables = header.syntax == "TOML" and any(field.parent for field in header.fields)
    at = topic.source.span(1)[1] if has_tables or header.syntax == "JSON" else header.end
    return Edit(at, at, text if header.present else f"---\n{text}---\n\n")


def _reads_back(topic: Document, data: bytes, values: Mapping[tuple[str, ...], object]) -> bool:
    """Tells whether the edited file has these values, all of its other fields as before, and no new problem."""
    old, new = read_header(topic.source.text), read_header(decode(data).text)
    changed = {"metadata", *(key for keys in values for key in keys)}
    others = [[(f.parent, f.key, f.value) for f in side.fields if f.key not in changed] for side in (old, new)]
    has_values = all(new.value(*keys) == str(value) for keys, value in values.items())
    return has_values and (others[0] == others[1] or not old.present) and len(new.problems) <= len(old.problems)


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
    focus = files_to_fix(snapshot, paths)
    findings = findings_for_fix(snapshot, today, focus, "frontmatter")
    skipped = files_to_skip(findings)
    datable = {path for store in snapshot.stores if store.layout.takes_dates for path in store.documents}
    undated = [finding.path for finding in findings if finding.rule is MISSING_FRESHNESS and finding.path in datable]
    backfill = plan_backfill(snapshot, today, undated) if undated else Plan()
    backfilled = snapshot.edited(backfill.files)
    for finding in findings:
        if finding.rule not in _RULES or finding.path not in focus or not (store := snapshot.store_of(finding.path)):
            continue
        topic = store.documents[finding.path]
        candidates, blockers, step = _remedy(store, topic, finding, today)
        if finding.rule is MISSING_FRESHNESS and topic.reviewed and topic.path in backfill.files:
            expiry = backfilled.loader.document(backfilled.tree, topic.path).expiry
            candidates, blockers = {fields.EXPIRY[0]: str(expiry)}, []
            step = f"`memtend fix backfill {shlex.quote(topic.path)} --apply`"
        if topic.path in skipped:
            blockers = [skipped[topic.path].text, *blockers]
        yield Proposal(topic.path, finding.line, finding.rule.id, finding.message, candidates, blockers, step)


def _remedy(store: Store, topic: Document, finding: Finding, today: date) -> tuple[dict[str, str], list[str], str]:
    """Returns the fields that would fix a finding, what stands in the way, and the next step."""
    if finding.rule is UNDERSOURCED:
        return {}, ["only its author knows the source"], finding.hint
    if finding.key or store.roles[topic.path] != "topic":  # About one fact, whose date is in its text.
        return {}, [_UNCHECKED], finding.hint
    if why := why_no_dates(store):
        return {}, [_UNCHECKED, why], finding.hint
    candidates, option = {key_for(topic, fields.REVIEWED): str(today)}, ""
    if finding.rule in (EXPIRED, MISSING_FRESHNESS):
        candidates[key_for(topic, fields.EXPIRY)] = str(window_end(store, today))
        option = f" --until {window_end(store, today)}"
    return candidates, [_UNCHECKED], f"check it, then `memtend fix review {shlex.quote(topic.path)}{option} --apply`"
