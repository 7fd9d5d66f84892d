"""Which files a fix works on, and which it passes by."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from difflib import get_close_matches

from memtend.checks.credentials import CREDENTIAL
from memtend.checks.hygiene import CONFLICT_MARKER
from memtend.checks.rule import UNREADABLE, Finding
from memtend.edit.plan import Note
from memtend.errors import MemtendError
from memtend.gate.run import run_checks
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import file_behind
from memtend.notes.document import Document
from memtend.stores.store import Store

_HANDS_OFF = {
    CREDENTIAL: "it holds a credential, which would block the commit; remove that first",
    CONFLICT_MARKER: "it is in the middle of a conflict",
    UNREADABLE: "it could not be read",
}


def hands_off(findings: Sequence[Finding]) -> dict[str, Note]:
    """The files that a sweep over a store passes by."""
    found = (finding for finding in reversed(findings) if finding.rule in _HANDS_OFF)
    return {finding.path: Note(finding.path, finding.line, _HANDS_OFF[finding.rule]) for finding in found}


def faults(snapshot: Snapshot, today: date, focus: frozenset[str], *checks: str) -> list[Finding]:
    """Enough for `hands_off`, and the findings of any further checks."""
    return run_checks(snapshot, today, ["credentials", "hygiene", *checks], focus)


def path_from_root(snapshot: Snapshot, name: str) -> str:
    """The file that the name opens from the current folder, if a store has it. Else the name, as hints give paths."""
    with suppress(MemtendError):
        path = snapshot.workspace.relative(name) if os.path.lexists(name) else name
        path = (
            file_behind(snapshot.tree, path) or path if not snapshot.store_of(path) else path
        )  # CLAUDE.md may be a symlink.
        return path if snapshot.store_of(path) else name
    return name


def topic_named(snapshot: Snapshot, name: str, *, text_only: bool = False) -> tuple[Store, Document]:
    """By its path from the current folder or, as hints give it, from the root; or by its stem or name.

    Where only text is to change, it may also be an index or a file of a fixed name.
    """
    stores = snapshot.require_stores()
    path = path_from_root(snapshot, name)
    named = [{store.resolver.by_name(name) or "" for store in some} - {""} for some in (snapshot.chosen_stores, stores)]
    paths = [path] if snapshot.store_of(path) else sorted(named[0] or named[1])
    found = [(store, store.documents[path]) for path in paths if (store := snapshot.store_of(path))]
    if len(found) > 1:
        raise MemtendError(f"`{name}` names several topics: {', '.join(topic.path for _, topic in found)}")
    if not found:
        stems = [topic.stem for store in stores for topic in store.topics]
        nearest = get_close_matches(name, stems, n=1)
        advice = f"did you mean `{nearest[0]}`?" if nearest else "`memtend find WORDS` looks for one"
        raise MemtendError(f"{name}: no such topic; {advice}")
    store, topic = found[0]
    if store.roles[topic.path] not in ("topic", "record", "index" if text_only else ""):
        raise MemtendError(f"{topic.path}: it is not a topic")
    if store.layout.has_fixed_files and not text_only:
        raise MemtendError(
            f"{topic.path}: the {store.layout.name} layout goes by file names and takes no metadata, so only its text "
            "can be changed, with `memtend fix replace` or `memtend fix remove`"
        )
    if topic.error:
        raise MemtendError(f"{topic.path}: {topic.error}")
    return store, topic
