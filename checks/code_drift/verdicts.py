"""Keeps the verdicts of the last run, so that the next one tests only the claims whose triggers have changed since."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from memtend.checks.code_drift.reading import Setting, Span
from memtend.code.files import Code, is_code, words_in
from memtend.code.history import FileChange
from memtend.code.manifests import is_manifest
from memtend.notes.document import Document, per_note
from memtend.notes.source import Edit
from memtend.text.paths import name_of

_KIND = "drift verdicts"
_MOST_CHANGES = 3_000
"""After more changes than this, starting afresh is quicker."""


class Drift(NamedTuple):
    """Describes something that a note cites, which the code had and has lost."""

    rule: str
    note: str
    cited: str
    places: Sequence[Span]
    lines: tuple[int, ...]
    message: str
    path: str = ""
    """This is where it was."""
    commit: str = ""
    now: str = ""
    """This is the new name, value, version or line."""
    now_in: str = ""
    cause: tuple[str, int] | None = None
    """In a change, this is the place in the changed code that is nearest to where it was."""
    edits: Sequence[Edit] = ()
    """For a plain rename, these put the new name into the note."""
    unless_ignored: tuple[str, ...] = ()


class Verdicts(NamedTuple):
    """Holds what is known of the claims of one note, each by its position in `claims_of`."""

    setting: Setting
    triggers: dict[str, list[int]]
    """This gives the claims that each trigger can alter. A claim that never held has none, since that is final."""
    witnesses: dict[int, str]
    """The claim holds, and this file was the last that its test read."""
    ended: dict[int, Drift | None]
    """The claim held once, and this is its report, if any."""


class Memo(NamedTuple):
    notes: dict[str, Verdicts]
    unknown: set[str]
    changed: Collection[str] = ()
    """These files have changed since the verdicts were reached."""
    triggers: set[str] = set()  # noqa: RUF012


@per_note
def claims_by_trigger(note: Document, setting: Setting) -> dict[str, list[int]]:
    """Lists for each trigger the claims of a note that have it, by their position in `claims_of`."""
    from memtend.checks.code_drift.kinds import claims_of

    found: dict[str, list[int]] = {}
    for number, (claim, _) in enumerate(claims_of(note, setting)):
        for trigger in claim.triggers:
            found.setdefault(trigger, []).append(number)
    return found


def triggers_of(changes: Iterable[FileChange], code: Code, *, only_lost_lines: bool = False) -> set[str]:
    """Lists all that a claim may name among its triggers.

    `=NAME` stands for a changed file, and `/NAME` for each part of a path that came or went, as does `/` for any.
    `any manifest` stands for a changed manifest, and `needs WORD` for a word in one. `alters WORD` stands for a word
    in a line that differs. The rest are words anywhere in a changed file of code.
    """
    found: set[str] = set()
    changes = list({change[:6]: change for change in changes}.values())
    for change in changes:
        found.add(f"={name_of(change.path)}")
        if change.status != "M":
            found.update(
                "/", (f"/{part}" for part in (*change.path.split("/"), name_of(change.path).partition(".")[0]))
            )
    read = [c for c in changes if is_code(c.path) and (c.old_blob or not only_lost_lines or is_manifest(c.path))]
    contents = code.contents([(change.path, blob) for change in read for blob in (change.old_blob, change.blob)])
    for change in read:
        old, new = next(contents) or b"", next(contents) or b""
        old_lines, new_lines = set(old.split(b"\n")), set(new.split(b"\n"))
        if is_manifest(change.path):
            words = words_in((old + b" " + new).lower().replace(b"_", b" "))
            found.update(["any manifest"], (f"needs {word}" for word in set(words)))
        if is_manifest(change.path) or not only_lost_lines:
            found.update(f"alters {word}" for word in set(words_in(b" ".join(old_lines ^ new_lines))))
        found.update(words_in(b" ".join(old_lines - new_lines if only_lost_lines else old_lines | new_lines)))
    return found


def recall(code: Code) -> Memo:
    """Returns the stored verdicts, without those of notes that have changed, and what has changed in the code."""
    with suppress(KeyError):
        if code.cache and code.repo and code.history.tip:
            tip, notes, unknown, missing, pending = code.cache.get(_KIND, _clone_kind(code))
            changes = code.history.changes_since(tip)
            if changes is not None and len(changes) < _MOST_CHANGES and not any(map(code.repo.blobs.has, missing)):
                code.missing_blobs.update(missing)
                changed = {change.path for change in changes}
                kept = {path: verdicts for path, verdicts in notes.items() if path not in changed}
                return Memo(kept, unknown, changed, triggers_of(changes, code) | pending)
    return Memo({}, set())


def remember(code: Code, notes: dict[str, Verdicts], unknown: set[str]) -> None:
    """Stores verdicts as of the last commit. What is not committed may be undone, so its triggers stay pending."""
    if code.cache and code.history.tip and not code.history.is_unreadable:
        uncommitted = {change.path for change in code.history.uncommitted}
        notes = {path: verdicts for path, verdicts in notes.items() if path not in uncommitted}
        touched = triggers_of(code.history.uncommitted, code)
        pending = {trigger for verdicts in notes.values() for trigger in verdicts.triggers.keys() & touched}
        stored = code.history.tip, notes, unknown, code.missing_blobs, pending
        code.cache.put(_KIND, _clone_kind(code), stored, alone=True)


def _clone_kind(code: Code) -> str:
    """Tells a shallow clone from the same one after it was deepened."""
    return str(len(code.history.steps)) if code.repo and code.repo.shallow else ""
