"""Writes a rule's manual, for `memtend explain` and docs/rules.md."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby

from memtend.checks.rule import Rule
from memtend.report.terminal import escape_unprintable, paint, runnable

_WIDTH = 100


def overview(rules: Iterable[Rule]) -> Iterator[str]:
    for check, its_rules in groupby(rules, key=lambda rule: rule.check):
        yield paint(check, "bold")
        yield from (f"  {rule.id:<23}{rule.summary}" for rule in its_rules)


def manual(rule: Rule) -> Iterator[str]:
    yield textwrap.fill(f"{paint(rule.id, 'bold')}: {rule.summary}", _WIDTH)
    blocks = ("Blocks" if rule.blocks else "Does not block") + (", and is off by default" if rule.optional else "")
    yield f"Hook memory-{rule.check}. Severity {rule.severity}. {blocks}."
    for paragraph in (rule.why, f"What to do: {runnable(rule.action)}"):
        yield ""
        yield textwrap.fill(paragraph, _WIDTH, break_on_hyphens=False, break_long_words=False)
    for title, files in (("An earlier commit held", rule.earlier), ("Found", rule.bad), ("Passes", rule.good)):
        if files:
            yield f"\n{paint(title, 'bold')}"
        for name, text in files.items():
            yield f"  {paint(name, 'dim')}"
            yield from (f"    {escape_unprintable(line)}".rstrip() for line in text.splitlines())
    yield f"\nTo silence it for one block: <!-- memtend: ignore {rule.id} -->"
    yield f"To change it for the repo: [rules.{rule.id}] in .memtend.toml"


def reference(rules: Iterable[Rule]) -> Iterator[str]:
    """Yields the text of docs/rules.md."""
    yield "# Rules\n"
    yield "`memtend explain RULE` gives the reason for each, with an example that fails and one that passes."
    yield "A rule that blocks fails the gate. Errors and warnings fail the audit. The [config](config.md)"
    yield "can change both. `memory-all` runs every check in one process. `make docs` writes this page."
    for check, its_rules in groupby(rules, key=lambda rule: rule.check):
        yield f"\n## `memory-{check}`\n"
        yield "| Rule | Finds | Blocks | Severity | What to do |\n|---|---|---|---|---|"
        for rule in its_rules:
            cells = f"`{rule.id}`", rule.summary, "yes" if rule.blocks else "no", rule.severity, rule.action
            yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
