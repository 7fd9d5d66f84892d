"""Writes the list of facts to check, for a terminal."""

from collections.abc import Iterator

from memtend.checks.rule import excerpt
from memtend.refresh_queue.to_verify import FactsToCheck, FactToCheck

_HEADINGS = {
    "check-again": "The evidence has changed since these were verified:",
    "false": "The code contradicts these:",
    "never-checked": "These were never checked:",
}
_HOW_TO_GO_ON = (
    "Read the code that each fact is about. Then do one of these:",
    "  It holds:     memtend verify PATH:LINE --holds FILE:FIRST-LAST   (or --record - for many at once)",
    "  It is false:  memtend fix replace PATH:LINE OLD NEW --evidence FILE:FIRST-LAST --apply",
    "  It is moot:   memtend fix remove PATH:LINE --apply",
)
_NOTES_NAMED = 12
_LONGEST_FACT = 1_200
_LONGEST_DIFF = 40


def verify_lines(listed: FactsToCheck) -> Iterator[str]:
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
    yield from _HOW_TO_GO_ON if listed.facts else ["No fact is left to check."]


def _fact_lines(fact: FactToCheck) -> Iterator[str]:
    yield f"{fact.path}:{fact.line}: {excerpt(fact.fact, _LONGEST_FACT)}"
    yield from (f"    It {reason}." for reason in fact.reasons)
    for was, now, shown in fact.changed:
        yield f"    {was} " + ("is gone." if not now else "has changed:" if now == was else f"has changed, now {now}:")
        yield from (f"      {line}" for line in shown[:_LONGEST_DIFF])
        if len(shown) > _LONGEST_DIFF:
            yield f"      … and {len(shown) - _LONGEST_DIFF:,} more lines"
    if fact.unchanged:
        yield f"    Unchanged: {' '.join(fact.unchanged)}"
    if fact.places:
        yield f"    See {', '.join(fact.places)}"
