"""Tell whether the hooks and the merge driver are in effect in this clone, and how to fix what is not.

It changes nothing. Exit 1 if there is a problem.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence

from memtend.install.doctor import Probe, Problem, examine
from memtend.install.survey import WAITING_MEMORY
from memtend.report import json_format
from memtend.report.terminal import count, escape_unprintable, paint, runnable, show
from memtend.stores.workspace import workspace_of

VERSION = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print every probe as JSON")


def run(args: argparse.Namespace) -> int:
    results = examine(workspace_of(), [WAITING_MEMORY])
    faults = sum(not problem.is_advice for _, problems in results for problem in problems)
    if args.json:
        probes = [_record(probe, problems) for probe, problems in results]
        print(json_format.dumps({"version": VERSION, "ok": not faults, "probes": probes}))
    else:
        show(line for probe, problems in results for line in _lines(probe, problems))
        show(["", f"{count(faults, 'problem')}." if faults else "All is in order."])
    return int(bool(faults))


def _is_ok(problems: Sequence[Problem]) -> bool:
    return all(problem.is_advice for problem in problems)


def _record(probe: Probe, problems: Sequence[Problem]) -> dict[str, object]:
    return {
        "name": probe.name,
        "ok": _is_ok(problems),
        "problems": [
            {"message": problem.message, "remedy": runnable(problem.remedy), "advice": problem.is_advice}
            for problem in problems
        ],
    }


def _lines(probe: Probe, problems: Sequence[Problem]) -> Iterator[str]:
    if not problems:
        yield f"{paint('✓', 'green')} {probe.title}"
    for problem in problems:
        mark = paint("!", "yellow") if problem.is_advice else paint("✗", "red")
        yield f"{mark} {probe.title}: {escape_unprintable(runnable(problem.message))}"
        yield f"  {paint('→', 'green')} {escape_unprintable(runnable(problem.remedy))}"
