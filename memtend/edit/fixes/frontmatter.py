"""These fixes write a topic's frontmatter: `describe`, `review` and `backfill`. `fix plan` proposes the last two."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, NamedTuple

from memtend.checks import frontmatter
from memtend.checks.frontmatter import MISSING, MISSING_FRESHNESS, is_expired
from memtend.checks.rule import Finding, excerpt
from memtend.edit.facts import checked_line
from memtend.edit.fixes import Argument, Paths, Topic
from memtend.edit.fixes.steps import (
    PlanInSteps,
    entries_for,
    files_to_fix,
    files_to_skip,
    findings_for_fix,
    update_index,
)
from memtend.edit.meaning import safely_edited
from memtend.edit.new_topic import headers_are_rare, yaml_scalar
from memtend.edit.plan import Note, Plan
from memtend.edit.topics import require_no_conflict, spans_in, topic_named
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.index.entry_edits import description_text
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
_RULES = (
    frontmatter.EXPIRED,
    frontmatter.STALE,
    frontmatter.MISSING_REVIEWED,
    frontmatter.MISSING_FRESHNESS,
    frontmatter.UNDERSOURCED,
)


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
        holder, data = listed[0].index, _with_hook(listed[0], text)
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
    elif header.present:
        at = header.end if header.syntax == "YAML" else source.span(1)[1]
        edit = Edit(at, at, "  " * (header.syntax == "JSON") + header.spelled("description", value) + "\n")
    else:
        edit = Edit(0, 0, f"---\nname: {yaml_scalar(topic.stem)}\ndescription: {value}\n---\n\n")
    data = source.edited([edit])
    old_header, new_header = read_header(source.text), read_header(decode(data).text)
    changed = ("metadata", *fields.DESCRIPTION)
    kept = [[field[:2] for field in side.fields if field.key not in changed] for side in (old_header, new_header)]
    if new_header.value(*fields.DESCRIPTION) != text or (header.present and kept[0] != kept[1]):
        raise MemtendError(f"{topic.path}: {UNEDITABLE}")
    return data


def _with_hook(entry: Entry, text: str) -> bytes:
    source, is_row = entry.index.source, entry.block.kind == "row"
    require_no_conflict(entry.index)
    start, end = source.span(entry.line, entry.end_line)
    lines, hook = entry.index.text[start:end].rstrip(), description_text(text).replace("|", "\\|" if is_row else "|")
    found = spans_in(lines, entry.description) if entry.description else []
    if not entry.stands_alone or (not found and (entry.description or is_row)):
        raise MemtendError(f"{entry.index.path}:{entry.line}: it is no plain entry; `memtend fix replace` rewords it")
    first, last = found[-1] if found else (len(lines), len(lines))
    return safely_edited(entry.index, [Edit(start + first, start + last, hook if found else f" — {hook}")])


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


class _Age(NamedTuple):
    day: date
    origin: str


class _Ages:
    """When each topic last changed, uncommitted edits aside."""

    def __init__(self, snapshot: Snapshot, today: date) -> None:
        self._workspace, self._today = snapshot.workspace, today
        head = snapshot.workspace.repo.resolve("HEAD") if snapshot.workspace.repo else None
        self._committed = snapshot.at_commit(head) if head else None

    def of(self, topic: Document) -> _Age | None:
        if topic.reviewed:
            return _Age(topic.reviewed, "its review date")
        if self._committed and topic.path in self._committed.tree.paths:
            day = self._committed.ages.last_changed(topic.path)
            return _Age(min(day, self._today), "its last commit") if day else None
        day = datetime.fromtimestamp((self._workspace.root / topic.path).stat().st_mtime, UTC).date()
        return _Age(min(day, self._today), "the file's time, which is less certain")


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
    ages = _Ages(snapshot, today)
    files, steps, expired = {}, [], 0
    topics = [(store, topic) for store in stores if store.layout.takes_dates for topic in store.topics]
    for store, topic in topics:
        if topic.path not in focus or not _lacking(topic) or snapshot.tree.symlink(topic.path):
            continue
        if topic.path in skipped:
            left.append(skipped[topic.path])
        elif topic.header.value(*fields.REVIEWED) and not topic.reviewed:
            left.append(Note(topic.path, 1, "its review date is not written as YYYY-MM-DD"))
        elif not (age := ages.of(topic)):
            left.append(Note(topic.path, 1, "its age is unknown in this shallow clone; run `git fetch --unshallow`"))
        elif data := with_dates(topic, dates := _derived(store, topic, age.day)):
            files[topic.path] = data
            values = ", ".join(f"{keys[0]}: {day}" for keys, day in dates.items())
            steps.append(Note(topic.path, 1, f"add {values} (from {age.origin})"))
            expired += is_expired(store.layout, dates.get(fields.EXPIRY), today)
        else:
            left.append(Note(topic.path, 1, UNEDITABLE))
    summary = (
        f"Already past the new expiry: {expired:,} of {len(files):,}. That does not block this commit, but "
        "`memtend check` fails on each until `memtend fix review TOPIC --apply` or `memtend baseline`."
    )
    return Plan(files, steps, left, summary if expired else "")


def _lacking(topic: Document) -> list[tuple[str, ...]]:
    return [keys for keys in (fields.REVIEWED, fields.EXPIRY) if not topic.header.value(*keys)]


def _derived(store: Store, topic: Document, day: date) -> dict[tuple[str, ...], date]:
    return {keys: day if keys == fields.REVIEWED else window_end(store, day) for keys in _lacking(topic)}


def why_no_dates(store: Store) -> str | None:
    if not store.layout.allows_extra_keys:
        return "the owner of this store (Letta) rejects any further frontmatter key"
    if not store.layout.takes_dates:
        return f"the {store.layout.name} layout has no frontmatter to hold dates"
    return None


def window_end(store: Store, day: date) -> date:
    return day + timedelta(min(store.layout.stale_after_days, (date.max - day).days))


def expiry_follows_review(store: Store, topic: Document) -> bool:
    """An expiry one stale window after the last review is a reminder. Any other is a fact about the world."""
    return topic.reviewed is not None and topic.expiry == window_end(store, topic.reviewed)


def with_dates(topic: Document, dates: Mapping[tuple[str, ...], date]) -> bytes | None:
    """Each date goes under whichever of its keys the topic has, or else the first. None if that is not safe."""
    header, source = topic.header, topic.source
    if any(problem.kind == "invalid" for problem in header.problems):
        return None
    edits, lines = [], ""
    for keys, day in dates.items():
        if not (field := header.get(*keys)):
            lines += "  " * (header.syntax == "JSON") + header.spelled_date(keys[0], day) + "\n"
        elif written := _VALUE.match(source.text, *source.span(field.line)):
            before = "" if written["gap"] else " "
            after = " " if source.text.startswith("#", written.end()) else ""
            edits.append(Edit(*written.span("value"), f"{before}{day}{after}"))
    if lines:
        # At the end, a key would fall into TOML's last table, and need a comma before it in JSON.
        has_tables = header.syntax == "TOML" and any(field.parent for field in header.fields)
        at = source.span(1)[1] if has_tables or header.syntax == "JSON" else header.end
        edits.append(Edit(at, at, lines if header.present else f"---\n{lines}---\n\n"))
    data = source.edited(edits)
    return data if _reads_back(source.text, decode(data).text, dates) else None


def _reads_back(old_text: str, new_text: str, dates: Mapping[tuple[str, ...], date]) -> bool:
    old, new = read_header(old_text), read_header(new_text)
    changed = {"metadata", *(key for keys in dates for key in keys)}
    others = [[(f.parent, f.key, f.value) for f in side.fields if f.key not in changed] for side in (old, new)]
    has_dates = all(new.value(*keys) == day.isoformat() for keys, day in dates.items())
    return has_dates and others[0] == others[1] and len(new.problems) <= len(old.problems)


@dataclass(frozen=True)
class Proposal:
    path: str
    line: int
    rule: str
    message: str
    candidate_fields: Mapping[str, str]
    blockers: Sequence[str]
    next: str
    """With any command in backticks."""


def proposals(snapshot: Snapshot, today: date, paths: Sequence[str]) -> Iterator[Proposal]:
    """Yields, for each finding about a topic's dates or sources, what would fix it and what stands in the way."""
    focus = files_to_fix(snapshot, paths)
    findings = findings_for_fix(snapshot, today, focus, "frontmatter")
    skipped = files_to_skip(findings)
    undated = frozenset(
        finding.path
        for finding in findings
        if finding.rule is frontmatter.MISSING_FRESHNESS
        and (store := snapshot.store_of(finding.path))
        and store.layout.takes_dates
    )
    backfill = plan_backfill(snapshot, today, [*undated]) if undated else Plan()
    backfilled = snapshot.edited(backfill.files)
    for finding in findings:
        if finding.rule not in _RULES or finding.path not in focus or not (store := snapshot.store_of(finding.path)):
            continue
        topic = store.documents[finding.path]
        candidates, blockers, step = _remedy(store, topic, finding, today)
        if finding.rule is frontmatter.MISSING_FRESHNESS and topic.reviewed and topic.path in backfill.files:
            expiry = backfilled.loader.document(backfilled.tree, topic.path).expiry
            candidates, blockers = {fields.EXPIRY[0]: str(expiry)}, []
            step = f"`memtend fix backfill {shlex.quote(topic.path)} --apply`"
        if topic.path in skipped:
            blockers = [skipped[topic.path].text, *blockers]
        yield Proposal(topic.path, finding.line, finding.rule.id, finding.message, candidates, blockers, step)


def _remedy(store: Store, topic: Document, finding: Finding, today: date) -> tuple[dict[str, str], list[str], str]:
    if finding.rule is frontmatter.UNDERSOURCED:
        return {}, ["only its author knows the source"], finding.hint
    if finding.key or store.roles[topic.path] != "topic":  # About one fact, whose date is in its text.
        return {}, [_UNCHECKED], finding.hint
    if why := why_no_dates(store):
        return {}, [_UNCHECKED, why], finding.hint
    candidates, option = {key_for(topic, fields.REVIEWED): str(today)}, ""
    if finding.rule in (frontmatter.EXPIRED, frontmatter.MISSING_FRESHNESS):
        candidates[key_for(topic, fields.EXPIRY)] = str(window_end(store, today))
        option = f" --until {window_end(store, today)}"
    return candidates, [_UNCHECKED], f"check it, then `memtend fix review {shlex.quote(topic.path)}{option} --apply`"
