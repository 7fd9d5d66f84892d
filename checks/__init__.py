"""The checks. Each module has `RULES` and a pure generator `check(store, context)`."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule
from memtend.stores.store import Store

NAMES = (
    "credentials",
    "frontmatter",
    "duplicate-topic",
    "weak-description",
    "index-rot",
    "dated-facts",
    "hygiene",
    "privacy",
    "code-drift",
)


class Check(Protocol):
    RULES: tuple[Rule, ...]

    def check(self, store: Store, context: Context) -> Iterator[Finding]: ...


def load(name: str) -> Check:
    """Imported on demand, so that a single hook pays for no other check."""
    return cast(Check, import_module(f"{__name__}.{name.replace('-', '_')}"))


def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for name in NAMES for rule in load(name).RULES}
