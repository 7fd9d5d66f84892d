"""Finds people's details and pasted conversations, which have no place in memory that a team shares."""

from __future__ import annotations

from collections.abc import Iterator

from memtend.checks.context import Context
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
)
RULES = (PERSONAL_DATA, TRANSCRIPT)
_MOST_IN_A_FILE = 200


def check(store: Store, context: Context) -> Iterator[Finding]:
    for document in context.judged(store.documents.values()):
        is_note = store.roles[document.path] != "other"
        is_data = not store.layout.is_instructions and document.path.lower().endswith(
            (".csv", ".tsv", ".txt", ".json", ".log", ".sql")
        )
        if (is_note or is_data) and may_be_personal(document.text):
            found_here = sorted(_personal_data(document, context), key=lambda finding: not finding.blocking)
            yield from found_here[:_MOST_IN_A_FILE]
        if is_note and (found := conversation_in(document.text)):
            line, turns = found
            yield TRANSCRIPT.finding(document.path, line, f"holds a conversation of {turns:,} turns", TRANSCRIPT.action)


def _personal_data(document: Document, context: Context) -> Iterator[Finding]:
    """One for each line. Its key is the kind of value, since a fingerprint must not be made from the value."""
    from memtend.checks.privacy.details import Detail, details_in

    by_line: dict[int, list[Detail]] = {}
    for detail in details_in(document.text):
        value = document.text[detail.start : detail.end]
        if "@" not in value or not context.own_code.history.is_of_the_team(value):
            by_line.setdefault(document.source.line_at(detail.start), []).append(detail)
    hint = f"{PERSONAL_DATA.action} If it is public or made up, add `<!-- memtend: ignore personal-data -->`."
    for line, details in by_line.items():
        kinds = ", ".join(dict.fromkeys(detail.kind for detail in details))
        blocks = any(detail.is_checked for detail in details)
        yield PERSONAL_DATA.finding(document.path, line, f"holds {kinds}", hint, key=kinds, blocking=blocks)
