"""The checks, and what each of them reads.

A check is a module with its `RULES`, and a generator of findings for each thing that it reads:

- `check_note(note, context)` reads one note. The gate caches what it finds, and may run it in another process.
- `check_store(store, context)` compares the notes of a store. The gate caches that too.
- `check_code(stores, context)` holds all notes against the code, also when only the code has changed. It yields each
  finding with its store.

Two more functions are optional. `finish(findings, store, context)` completes the findings with what no cache may
hold, such as what git knows. `summarise(note, store, context)` calls the `per_note` functions that the check will
need, so that they run on all cores.
"""

from __future__ import annotations

from importlib import import_module

TYPE_CHECKING = False  # A hook that has nothing to do imports this module, and should not pay for `typing`.
if TYPE_CHECKING:
    from types import ModuleType

    from memtend.checks.rule import Rule

READS = {
    "credentials": ("note", "store"),
    "frontmatter": ("note", "store"),
    "duplicate-topic": ("store",),
    "weak-description": ("note", "store"),
    "index-rot": ("store",),
    "dated-facts": ("note",),
    "hygiene": ("note", "store"),
    "privacy": ("note",),
    "code-drift": ("code",),
}
NAMES = tuple(READS)


def load(name: str) -> ModuleType:
    """A check is imported on demand, so that a single hook pays for no other."""
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for name in NAMES for rule in load(name).RULES}


def rule_of(check: str, name: str) -> Rule:
    found: Rule = next(rule for rule in load(check).RULES if rule.id == name)
    return found
