"""Finds people's details and pasted conversations, which have no place in memory that a team shares."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from memtend.checks.context import Context, NoteContext
from memtend.checks.personal import Detail, details_in, may_be_personal, privacy_words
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
_TIME = r"[\[(]?(?:[\d/.-]{6,10},? )?\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?[\])]?"
_SPEECH = (
    rf"(?m)^[ >*_-]{{0,6}}({_TIME}[ -]{{1,3}})?[*_<\[]{{0,3}}([^\W\d_]{{2,20}}(?: [A-Z][\w.]{{0,20}})?)[*_\]]{{0,3}}"
    rf"( {_TIME})?[*_]{{0,2}}[:>][*_]{{0,2}} +(\S.*)"
)
_FEWEST_TURNS = 4
_MOST_LINES_IN_A_TURN = 40


def check_note(note: Document, context: NoteContext) -> Iterator[Finding]:
    is_data = not context.layout.is_instructions and note.path.lower().endswith(_DATA_FILES)
    if (context.role not in ("other", "on-demand") or is_data) and may_be_personal(note.text):
        yield from _personal_data(note, lambda address: False)
    if context.role not in ("other", "on-demand") and (found := _conversation_in(note.text)):
        line, turns = found
        yield TRANSCRIPT.finding(note.path, line, f"holds a conversation of {turns:,} turns", TRANSCRIPT.action)


def finish(findings: Sequence[Finding], store: Store, context: Context) -> Iterator[Finding]:
    """Drops the addresses of people who commit to the repo, since its history has those already."""
    with_addresses = {finding.path for finding in findings if "e-mail" in finding.key}
    yield from (finding for finding in findings if finding.rule is TRANSCRIPT or finding.path not in with_addresses)
    for path in with_addresses:
        yield from _personal_data(store.documents[path], context.own_code.history.is_of_the_team)


def _personal_data(note: Document, is_of_the_team: Callable[[str], bool]) -> list[Finding]:
    """Makes one finding for each line. Its key is the kind of value, since no fingerprint may come from the value."""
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


def _conversation_in(text: str) -> tuple[int, int] | None:
    """Returns the first line of a pasted conversation and its number of turns, if the text has one."""
    if text.count(": ") + text.count(":*") + text.count("> ") < _FEWEST_TURNS:
        return None
    found = list(re.finditer(_SPEECH, text))
    counts = Counter(turn[2].lower() for turn in found)
    turns = [turn for turn in found if counts[turn[2].lower()] > 1]
    for group in (
        [turn for turn in turns if turn[2].lower() in privacy_words("speakers")],
        [turn for turn in turns if turn[1] or turn[3]],
        [turn for turn in turns if turn[2].istitle() and turn[2].lower() not in privacy_words("headings")],
    ):
        near = [(a, b) for a, b in pairwise(group) if text.count("\n", a.start(), b.start()) <= _MOST_LINES_IN_A_TURN]
        changes = [a for a, b in near if a[2].lower() != b[2].lower()]
        if len(changes) + 1 >= _FEWEST_TURNS and _is_talk(group):
            return text.count("\n", 0, changes[0].start()) + 1, len(group)
    return None


def _is_talk(turns: list[re.Match[str]]) -> bool:
    personal = sum(not privacy_words("talk").isdisjoint(re.findall(r"\w+", turn[4].lower())) for turn in turns)
    asks = any("?" in turn[4] for turn in turns)
    if all(turn[2].lower() in privacy_words("speakers") for turn in turns) or all(turn[1] or turn[3] for turn in turns):
        return asks or 2 * personal >= len(turns)
    return asks and 2 * personal >= len(turns) and len({turn[2] for turn in turns}) <= _FEWEST_TURNS
