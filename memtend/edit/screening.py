"""Screens words that are not in a store yet, such as a command's arguments, and says why they are refused."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from memtend.checks.credentials import CREDENTIAL, findings_in, screen_for
from memtend.checks.rule import Finding
from memtend.edit.plan import Plan, Refusal
from memtend.errors import MemtendError
from memtend.gate.modes import check_edits
from memtend.gate.snapshot import Snapshot
from memtend.git.trees import DiskTree, EditedTree
from memtend.notes.document import Document
from memtend.stores.settings import Settings

_EXCUSE = re.compile(r"(pragma|memtend):")
DATED_RULES = frozenset({"pinned", "lapsed", "expired"})
_KEEP_IT_OUT = "Leave the value out, and say where it is kept instead."


def as_note(text: str, settings: Settings, path: str = "draft.md") -> Document:
    """Reads the text as a note would be read, with credentials masked."""
    tree = EditedTree(DiskTree(Path(), {}), {path: text.replace("\0", " ").encode(errors="replace")})
    return Document(tree, path, screen_for(settings))


def masked(text: str, settings: Settings | None = None) -> str:
    return as_note(text, settings or Settings()).text


def without_excuses(text: str) -> str:
    """Makes each pragma and ignore comment inert, since whoever writes a text could write its excuse too."""
    return _EXCUSE.sub(r"\1 ", text)


@contextmanager
def masking_errors(settings: Settings) -> Iterator[None]:
    """Masks credentials in the message of an error, which may quote an argument."""
    try:
        yield
    except MemtendError as error:
        raise MemtendError(masked(str(error), settings)) from None


def leaks(texts: Mapping[str, str], settings: Settings) -> list[Refusal]:
    """Refuses each text that holds a credential, naming it by its key. Call it before any message can quote one."""
    notes = {label: as_note(without_excuses(text), settings) for label, text in texts.items() if text}
    found = {label: next(findings_in(note, settings), None) for label, note in notes.items()}
    return [Refusal(CREDENTIAL.id, f"{label} {leak.message}", _KEEP_IT_OUT) for label, leak in found.items() if leak]


def refusals_of(
    before: Snapshot, plan: Plan, findings: Sequence[Finding], today: date, has_new_words: bool
) -> list[Refusal]:
    """Returns the gate's reasons not to apply a plan. A credential that the files held already is none."""
    after = before.edited(plan.files)
    # Words that are harmless alone can complete a credential, as after `password:`.
    if _secrets(after, plan.files) - _secrets(before, plan.files):
        return [Refusal(CREDENTIAL.id, "the note as it would be holds a new credential", _KEEP_IT_OUT)]
    faults = [finding for finding in findings if finding.blocking]
    # New words could bring their own ignore comment. Only for a dated fact is that an honest way out.
    if has_new_words and (inert := _files_without_excuses(after, plan.files)):
        unexcused = check_edits(
            before.edited(_files_without_excuses(before, plan.files)), {**plan.files, **inert}, today
        )
        faults += (finding for finding in unexcused.blocking if finding.rule.id not in DATED_RULES)
    faults = [fault for fault in faults if fault.rule is not CREDENTIAL and not plan.tolerates(fault)]
    return [*dict.fromkeys(map(_refusal_of, faults))]


def _secrets(snapshot: Snapshot, paths: Iterable[str]) -> Counter[str]:
    notes = filter(None, map(snapshot.file, paths))
    return Counter(note.source.text[start:end] for note in notes for start, end, _ in note.secrets)


def _files_without_excuses(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, bytes]:
    notes = filter(None, map(snapshot.file, paths))
    return {note.path: without_excuses(note.source.text).encode() for note in notes if _EXCUSE.search(note.text)}


def _refusal_of(finding: Finding) -> Refusal:
    """The usual hint for personal data offers an ignore comment, which does not count here."""
    hint = finding.rule.action if finding.rule.check == "privacy" else finding.hint
    return Refusal(finding.rule.id, f"{finding.path} as it would be: {finding.message}", hint)
