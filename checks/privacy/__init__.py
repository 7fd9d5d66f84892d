"""Finds people's details and pasted conversations, which have no place in memory that a team shares."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from memtend.checks.context import Context, NoteContext
from memtend.checks.personal import may_be_personal
from memtend.checks.privacy.transcripts import conversation_in
from memtend.checks.rule import Finding, Rule
from memtend.notes.document import Document
from memtend.stores.store import Store

PERSONAL_DATA = Rule(
    "personal-data",
    "privacy",
    summary="A private person's e-mail, phone or address. It blocks only a card, bank or identity number whose "
    "checksum holds",
    why="A store is pushed, cloned and loaded into every session, and git never forgets.",
    action="Remove the value, and say where the record is kept, such as a ticket or an account number.",
    acceptance="The note holds no one's details.",
    bad={"refunds.md": "- The customer wrote from w.brackenby@" + "postbox-mail.net about it.\n"},
    good={"refunds.md": "- The customer's address is in ticket 4411.\n"},
    counts_in_any_layout=True,
)
_TURN = "User: why does my upload fail?\nAssistant: The CDN rejects one request.\n"
TRANSCRIPT = Rule(
    "transcript",
    "privacy",
    summary="A pasted conversation",
    why="It holds whatever was said, and a reader must go through all of it to find the one fact.",
    action="Write down what was learned or decided, and remove the conversation.",
    acceptance="The note gives the outcome, not the talk.",
    bad={"uploads.md": _TURN * 2},
    good={"uploads.md": "- The CDN rejects one request after each deploy.\n"},
    counts_in_any_layout=True,
)
RULES = (PERSONAL_DATA, TRANSCRIPT)
_MOST_IN_A_FILE = 200
_DATA_FILES = (".csv", ".tsv", ".txt", ".json", ".log", ".sql")


def check_note(note: Document, context: NoteContext) -> Iterator[Finding]:
    is_data = not context.layout.is_instructions and note.path.lower().endswith(_DATA_FILES)
    if (context.role not in ("other", "on-demand") or is_data) and may_be_personal(note.text):
        yield from _personal_data(note, lambda address: False)
    if context.role not in ("other", "on-demand") and (found := conversation_in(note.text)):
        line, turns = found
        yield TRANSCRIPT.finding(note.path, line, f"holds a conversation of {turns:,} turns", TRANSCRIPT.action)


def finish(findings: Sequence[Finding], store: Store, context: Context) -> Iterator[Finding]:
    """The address of someone who commits to the repo is in its history already."""
    with_addresses = {finding.path for finding in findings if "e-mail" in finding.key}
    yield from (finding for finding in findings if finding.rule is TRANSCRIPT or finding.path not in with_addresses)
    for path in with_addresses:
        yield from _personal_data(store.documents[path], context.own_code.history.is_of_the_team)


def _personal_data(note: Document, is_of_the_team: Callable[[str], bool]) -> list[Finding]:
    """One for each line. Its key is the kind of value, since a fingerprint must not be made from the value."""
    from memtend.checks.privacy.details import Detail, details_in

    by_line: dict[int, list[Detail]] = {}
    for detail in details_in(note.text):
        value = note.text[detail.start : detail.end]
        if "@" not in value or not is_of_the_team(value):
            by_line.setdefault(note.source.line_at(detail.start), []).append(detail)
    hint = f"{PERSONAL_DATA.action} If it is public or made up, add `<!-- memtend: ignore personal-data -->`."
    findings = []
    for line, details in by_line.items():
        kinds = ", ".join(dict.fromkeys(detail.kind for detail in details))
        blocks = any(detail.is_checked for detail in details)
        findings.append(PERSONAL_DATA.finding(note.path, line, f"holds {kinds}", hint, key=kinds, blocking=blocks))
    return sorted(findings, key=lambda finding: not finding.blocking)[:_MOST_IN_A_FILE]
