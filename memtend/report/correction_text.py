"""What a correction did, or why it was refused."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from memtend.edit.fixes.corrected import Corrected
from memtend.report.fix_text import diff_lines, plan_lines, plan_record
from memtend.report.write_text import refusal_lines


def corrected_record(fix: str, corrected: Corrected) -> dict[str, Any]:
    refusals = [refusal._asdict() for refusal in corrected.refusals]
    return plan_record(fix, corrected.edited, corrected.findings) | {"outcome": corrected.outcome, "refusals": refusals}


def corrected_lines(corrected: Corrected, *, diff: bool = False, unfolded: bool = False) -> Iterator[str]:
    if not corrected.edited:
        yield from refusal_lines(corrected.refusals)
        return
    scope = f" --scope {corrected.scope}" * (corrected.scope != "project")
    yield from diff_lines(corrected.edited) if diff else ()
    for line in plan_lines(corrected.edited, corrected.findings, unfolded=unfolded):
        yield line.replace("` takes that back", f"{scope}` takes that back")
