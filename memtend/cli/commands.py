"""The table of commands. A command's module is imported only once it is chosen."""

from __future__ import annotations

import argparse
from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Command(NamedTuple):
    name: str
    """One word, or a group and a word."""
    module: str
    """In this package, with `add_arguments(parser)` and `run(args) -> int`. Its docstring is its help."""
    summary: str = ""
    """Without one it is not listed: git or an agent's host runs it."""
    alias: str = ""
    """An older spelling, which works and is not listed."""

    def configure(self, parser: argparse.ArgumentParser) -> ModuleType:
        module = import_module(f"memtend.cli.{self.module}")
        parser.description, parser.formatter_class = module.__doc__, argparse.RawDescriptionHelpFormatter
        module.add_arguments(parser)
        return module


GROUPS = {
    "fix": "correct and tidy notes, each a preview until --apply is given",
    "topics": "browse, count and import topics",
}
COMMANDS = (
    Command("init", "init", "install the hooks and the merge driver in this clone"),
    Command("check", "check", "run the checks on files, the staged tree or a range"),
    Command("audit", "audit", "give the verdict on a store, with counts and coverage"),
    Command("queue", "queue", "list what needs doing, most urgent first"),
    Command("refresh", "refresh", "fix the index and rewrite the queue"),
    Command("find", "find", "rank topics by the words of a question"),
    Command("write", "write", "add facts to a topic, or start one, checked first"),
    Command("explain", "explain", "say what a rule finds, and why"),
    Command("baseline", "baseline", "accept today's findings, so that only new ones block"),
    Command("doctor", "doctor", "tell whether the hooks are in effect, and how to fix them"),
    Command("undo", "undo", "take back an applied edit, at once"),
    Command("mcp", "mcp", "serve recall, remember, correct and queue to an agent"),
    Command("fix replace", "replace", "correct the words of a fact"),
    Command("fix remove", "remove", "take a fact out"),
    Command("fix merge", "merge_topics", "move one topic into another"),
    Command("fix archive", "archive", "retire a topic"),
    Command("fix describe", "describe", "give a topic a new description"),
    Command("fix renames", "follow_renames", "give renamed code its new name in notes", "follow-renames"),
    Command("fix review", "review", "record that a topic was checked against its evidence", "review"),
    Command("fix backfill", "backfill", "derive review and expiry dates from git", "backfill"),
    Command("fix plan", "plan_fixes", "say what would fix stale or undated topics", "plan-fixes"),
    Command("fix clean", "clean", "remove empty topics, repeated facts and dead index lines", "clean"),
    Command("fix mv", "mv", "rename a topic and update every link to it", "mv"),
    Command("fix index", "index", "--split an index that is over its budget", "index"),
    Command("fix compress", "compress", "move facts out of CLAUDE.md or AGENTS.md into topics", "compress"),
    Command("topics list", "list", "list the topics of every scope", "list"),
    Command("topics show", "show", "print a topic", "show"),
    Command("topics context", "print_context", "print what an agent should load", "context"),
    Command("topics status", "status", "show coverage of review dates, expiry and evidence", "status"),
    Command("topics import", "import_", "copy in an agent's machine-local memory", "import"),
    Command("topics survey", "survey", "list memory on this machine that no repo accounts for", "survey"),
    Command("completion", "completion"),
    Command("pre-receive", "pre_receive"),
    Command("pre-push", "pre_push"),
    Command("claude-hook", "claude_hook"),
    Command("after-edit", "after_edit"),
    Command("after-merge", "after_merge"),
    Command("merge-driver", "merge_driver"),
)
