"""A rule's manual, for `memtend explain` and docs/rules.md."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Mapping

from memtend.checks.rule import Rule
from memtend.report.command import runnable
from memtend.report.terminal import paint, plain

_WIDTH = 100


def overview(rules: Iterable[Rule]) -> Iterator[str]:
    check = ""
    for rule in rules:
        if rule.check != check:
            yield paint(check := rule.check, "bold")
        yield f"  {rule.id:<23}{rule.summary}"


def manual(rule: Rule) -> Iterator[str]:
    yield textwrap.fill(f"{paint(rule.id, 'bold')}: {rule.summary}", _WIDTH)
    yield f"Hook memory-{rule.check}. Severity {rule.severity}. {_blocks(rule)}."
    for paragraph in (rule.why, f"What to do: {runnable(rule.action)}"):
        yield ""
        yield textwrap.fill(paragraph, _WIDTH, break_on_hyphens=False, break_long_words=False)
    for title, files in (("An earlier commit held", rule.earlier), ("Found", rule.bad), ("Passes", rule.good)):
        if files:
            yield f"\n{paint(title, 'bold')}"
            yield from _example(files)
    yield f"\nTo silence it for one block: <!-- memtend: ignore {rule.id} -->"
    yield f"To change it for the repo: [rules.{rule.id}] in .memtend.toml"


def _blocks(rule: Rule) -> str:
    return ("Blocks" if rule.blocks else "Does not block") + (", and is off by default" if rule.optional else "")


def _example(files: Mapping[str, str]) -> Iterator[str]:
    for name, text in files.items():
        yield f"  {paint(name, 'dim')}"
        yield from (f"    {plain(line)}".rstrip() for line in text.splitlines())


def reference(rules: Iterable[Rule]) -> Iterator[str]:
    """The text of docs/rules.md."""
    yield "# Rules\n"
    yield "`memtend explain RULE` gives the reason for each, with an example that fails and one that passes."
    yield "A rule that blocks fails the gate. Errors and warnings fail the audit. The [config](config.md)"
    yield "can change both. `memory-all` runs every check in one process. `make docs` writes this page."
    check = ""
    for rule in rules:
        if rule.check != check:
            yield f"\n## `memory-{(check := rule.check)}`\n"
            yield "| Rule | Finds | Blocks | Severity | What to do |\n|---|---|---|---|---|"
        cells = f"`{rule.id}`", rule.summary, "yes" if rule.blocks else "no", rule.severity, rule.action
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
