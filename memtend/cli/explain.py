"""Say what a rule finds and why, with an example that fails and one that passes."""

from __future__ import annotations

import argparse

from memtend import checks
from memtend.errors import MemtendError
from memtend.gate.config import suggestion
from memtend.report import rule_text
from memtend.report.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule or a check (default: list every rule)")
    parser.add_argument("--markdown", action="store_true", help="print every rule as a Markdown page")


def run(args: argparse.Namespace) -> int:
    rules = checks.all_rules()
    name = (args.rule or "all").removeprefix("memory-")
    if args.markdown:
        show(rule_text.reference(rules.values()))
    elif name in rules:
        show(rule_text.manual(rules[name]))
    elif name in (*checks.NAMES, "all"):
        show(rule_text.overview(rule for rule in rules.values() if name in ("all", rule.check)))
    else:
        raise MemtendError(f"unknown rule `{name}`; {suggestion(name, rules)}")
    return 0
