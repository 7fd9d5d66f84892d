"""Writes dates into a topic's frontmatter."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date, timedelta

from memtend.notes.document import Document
from memtend.notes.header import read_header
from memtend.notes.source import Edit, decode
from memtend.stores.store import Store

_VALUE = re.compile(r"""[^:=\n]+[:=](?P<gap>[ \t]*+)(?P<quote>["']?)(?P<value>(?:[^"'#\s]|[ \t]++(?=[^"'#\s]))*+)""")
UNEDITABLE = "its frontmatter is not plain lines of one key and value each; `memtend check` tells if it is invalid"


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
