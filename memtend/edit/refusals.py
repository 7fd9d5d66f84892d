"""Why words that were given for a note are not written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from memtend.checks.code_drift.own_checks import FAILED_CHECK
from memtend.checks.credentials import CREDENTIAL
from memtend.checks.rule import Finding
from memtend.code.own_checks import result_of
from memtend.edit.facts import Provenance, one_line
from memtend.edit.screening import credentials_in
from memtend.errors import MemtendError
from memtend.gate.snapshot import Snapshot
from memtend.notes.check_tails import FORMS, parse
from memtend.search.scopes import ScopeName
from memtend.stores.settings import Settings
from memtend.stores.store import Store

_KEEP_IT_OUT = "Leave the value out, and say where it is kept instead."


class Refusal(NamedTuple):
    rule: str
    message: str
    hint: str
    related: str = ""
    """The topic that is on the same ground."""


def leaks(texts: Mapping[str, str], settings: Settings) -> list[Refusal]:
    """Ask first of all, and by the project's patterns in every scope, so that no later message can quote one."""
    found = credentials_in(texts, settings)
    return [Refusal(CREDENTIAL.id, f"{label} {finding.message}", _KEEP_IT_OUT) for label, finding in found]


def added_secret(before: Snapshot, files: Mapping[str, bytes | None]) -> list[Refusal]:
    """Words that are harmless alone can complete a credential, as after `password:`. Nothing excuses that."""

    def secrets(side: Snapshot) -> Counter[str]:
        notes = filter(None, map(side.file, files))
        return Counter(note.source.text[start:end] for note in notes for start, end, _ in note.secrets)

    refusal = Refusal(CREDENTIAL.id, "the note as it would be holds a new credential", _KEEP_IT_OUT)
    return [refusal] if secrets(before.edited(files)) - secrets(before) else []


def refusal_of(finding: Finding) -> Refusal:
    """Its hint offers no comment as a way out, since none counts here."""
    hint = finding.rule.action if finding.rule.check == "privacy" else finding.hint
    return Refusal(finding.rule.id, f"{finding.path} as it would be: {finding.message}", hint)


def provenance_of(today: date, source: str, until: date | None, checks: Sequence[str], scope: ScopeName) -> Provenance:
    """Raises for what no fact could carry."""
    if until and until < today:
        raise MemtendError(f"--until: {until} is already past")
    if checks and scope != "project":
        raise MemtendError(f"--check tests the project's code, so it does not go with the {scope} scope")
    parsed = [parse(one_line(statement, "--check")) for statement in checks]
    if malformed := [check.written for check in parsed if not check.verb]:
        raise MemtendError(f"--check: “{malformed[0]}” cannot be tested; write {FORMS}")
    return Provenance(today, one_line(source, "--source"), until, [*dict.fromkeys(check.written for check in parsed)])


def unproven(before: Snapshot, store: Store, path: str, checks: Sequence[str]) -> Iterator[Refusal]:
    """Whatever the config says of the rule, a check starts out true."""
    for check in checks:
        result = result_of(parse(check), path, store, before.code_of(store))
        if result.state != "holds":
            fault = {"fails": "does not hold: ", "unknown": "cannot be tested: "}.get(result.state, "")
            hint = "Look at the code again, then correct the fact or the check."
            yield Refusal(FAILED_CHECK.id, f"the check “{check}” {fault}{result.reason}", hint)
