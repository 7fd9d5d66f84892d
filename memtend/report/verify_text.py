"""Writes the list of facts to check, for a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

from memtend.checks.rule import excerpt
from memtend.edit.plan import Edited, Note
from memtend.refresh_queue.to_verify import FactsToCheck, FactToCheck
from memtend.report.terminal import escape_unprintable, runnable

_HEADINGS = {
    "check-again": "The evidence has changed since these were verified:",
    "false": "The code contradicts these:",
    "never-checked": "These were never checked:",
}
_HOW_TO_GO_ON = (
    "Read the code that each fact is about. Then do one of these:",
    "  If it holds, `memtend verify PATH:LINE --holds FILE:FIRST-LAST` records that. `--record -` takes many at once.",
    "  If it is false, `memtend fix replace PATH:LINE OLD NEW --evidence FILE:FIRST-LAST --apply` corrects it.",
    "  If its subject is gone, `memtend fix remove PATH:LINE --apply` takes it out.",
)
_NOTES_NAMED = 12
_LONGEST_FACT = 1_200
_LONGEST_DIFF = 40


def verify_record(listed: FactsToCheck) -> dict[str, Any]:
    facts = [fact._asdict() | {"changed": [each._asdict() for each in fact.changed]} for fact in listed.facts]
    return {"facts": facts, "rest": dict(listed.rest), "unknown": listed.unknown}


def recorded_lines(edited: Edited, skipped: Sequence[Note]) -> Iterator[str]:
    """Of many facts, it names only those whose findings are now settled."""
    is_short = len(edited.plan.steps) <= _NOTES_NAMED or edited.dry_run
    steps = [step for step in edited.plan.steps if is_short or step.text.endswith("of its findings")]
    yield from (escape_unprintable(str(note)) for note in (*steps, *skipped))
    yield "Nothing was recorded." if edited.dry_run or not edited.plan.files else edited.plan.summary


def verify_lines(listed: FactsToCheck) -> Iterator[str]:
    yield from map(escape_unprintable, _listing(listed))
    yield from map(runnable, _HOW_TO_GO_ON if listed.facts else ["No fact is left to check."])


def _listing(listed: FactsToCheck) -> Iterator[str]:
    for state, heading in _HEADINGS.items():
        if facts := [fact for fact in listed.facts if fact.state == state]:
            yield heading
            for fact in facts:
                yield from _fact_lines(fact)
            yield ""
    yield from listed.unknown
    if listed.rest:
        notes = sorted(listed.rest.items(), key=lambda each: -each[1])
        yield f"{sum(listed.rest.values()):,} more to check. `memtend verify PATH --all` lists all those of one note:"
        yield from (f"  {count:>5,}  {path}" for path, count in notes[:_NOTES_NAMED])
        if others := notes[_NOTES_NAMED:]:
            yield f"  {sum(count for _, count in others):>5,}  in {len(others):,} more"


def _fact_lines(fact: FactToCheck) -> Iterator[str]:
    yield f"{fact.path}:{fact.line}: {excerpt(fact.fact, _LONGEST_FACT)}"
    yield from (f"    {reason}" for reason in fact.reasons)
    for was, now, shown in fact.changed:
        yield f"    {was} " + ("is gone." if not now else "has changed:" if now == was else f"has changed, now {now}:")
        yield from (f"      {line.expandtabs(4)}" for line in shown[:_LONGEST_DIFF])
        if len(shown) > _LONGEST_DIFF:
            yield f"      … and {len(shown) - _LONGEST_DIFF:,} more lines"
    if fact.unchanged:
        yield f"    Unchanged: {' '.join(fact.unchanged)}"
    if fact.places:
        yield f"    See {', '.join(fact.places)}"
