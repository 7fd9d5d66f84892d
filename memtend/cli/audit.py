"""Give the verdict on a store, with counts and freshness coverage.

Errors and warnings fail the audit (exit 1), whether or not they are in the baseline.
"""

from __future__ import annotations

import argparse
from collections import Counter

from memtend.api.checking import audit
from memtend.cli import options
from memtend.progress import progress_shown
from memtend.report import json_format
from memtend.report.audit import audit_lines, health_record, html_page
from memtend.report.terminal import escape_unprintable, paint, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="folders or repos (default: this repo)")
    options.add_format(parser, "html", help="html: one self-contained page")
    parser.add_argument("--all", action="store_true", help="list every error and warning, without folding")
    options.add_today(parser)
    options.add_code(parser)
    options.add_auto_memory(parser)


def run(args: argparse.Namespace) -> int:
    options.follow_auto_memory(args)
    today = options.today(args)
    with progress_shown():
        result = audit(*args.paths, today=today, code=args.code)
    outcomes, needs_attention, remaining = result.outcomes, not result.passed, iter(result.stores)
    healths = [[next(remaining) for _ in outcome.snapshot.stores] for outcome in outcomes]
    if args.format == "html":
        print(html_page(outcomes, healths, today))
        return int(needs_attention)
    if args.format == "json":
        report = json_format.report(outcomes, "held" if needs_attention else "healthy")
        for store, health in zip(report["stores"], result.stores, strict=True):
            store.update(health_record(health))
        report["counts"] = {
            name: dict(Counter(finding[name] for finding in report["findings"])) for name in ("severity", "rule")
        }
        print(json_format.dumps(report))
        return int(needs_attention)
    for outcome, stores in zip(outcomes, healths, strict=True):
        if len(outcomes) > 1:
            print(paint(f"== {escape_unprintable(str(outcome.snapshot.workspace.root))}", "bold"))
        show(audit_lines(outcome, stores, unfolded=args.all))
    return int(needs_attention)
