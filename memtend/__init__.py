"""memtend keeps the Markdown memory of coding agents true. docs/api.md describes the names exported here."""

# ruff: noqa: F403, F405
__version__ = "0.3.0"
__all__ = [
    "Answer", "AuditResult", "CheckResult", "Corrected", "Finding", "MemtendError", "Queue", "Refreshed", "Written",
    "archive", "audit", "check", "describe", "find", "fix", "merge", "queue", "record", "refresh", "remove",
    "replace", "screen", "verify", "write",
]  # fmt: skip

TYPE_CHECKING = False  # Type checkers go by the name, so `typing` need not be imported.
if TYPE_CHECKING:
    from memtend.api import *
    from memtend.checks.rule import Finding
    from memtend.edit.plan import Corrected
    from memtend.edit.write import Written
    from memtend.errors import MemtendError
    from memtend.refresh_queue.refresh import Refreshed
    from memtend.refresh_queue.tasks import Queue
    from memtend.search.ranking import Answer
else:

    def __getattr__(name: str) -> object:
        """Loads the API on first use, so that a hook does not pay for it."""
        from importlib import import_module

        modules = ("errors", "api", "edit.plan", "search.ranking", "edit.write", "refresh_queue.refresh")
        for module in modules if name in __all__ else ():
            if found := getattr(import_module(f"memtend.{module}"), name, None):
                return found
        raise AttributeError(f"module 'memtend' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
