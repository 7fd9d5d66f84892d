"""A fact that cites what the code has lost is named as it is written, in one line and without blocking."""

import json

import pytest

from tests.support import UPLOADS

NOTE = "memory/uploads.md"
FACT = "Every amount goes through `round_levy()` on its way to the books."


@pytest.fixture
def renamed(store):
    store.commit({"books/levies.py": "def round_levy(amount):\n    return round(amount, 2)\n"})
    store.commit({"books/levies.py": "def whole_pence(amount):\n    return round(amount, 2)\n"})
    return store


def notices(text):
    return [line for line in text.splitlines() if "missing-name" in line and "whole_pence" in line]


@pytest.mark.parametrize(
    "command",
    [("write", "uploads", "--fact", FACT), ("fix", "replace", "uploads", "CDN", FACT, "--whole", "--apply")],
    ids=["write", "replace"],
)
def test_a_command_names_it_and_still_writes(renamed, command):
    result = renamed.memtend(*command)
    assert result.code == 0
    assert len(notices(result.out)) == 1
    assert FACT in renamed.read(NOTE)


def test_an_older_false_fact_is_not_named_again(renamed):
    renamed.commit({NOTE: f"{UPLOADS}- {FACT}\n"})
    assert "missing-name" not in renamed.memtend("write", "uploads", "--fact", "Parts are five megabytes.").out


@pytest.mark.parametrize("command", ["claude-hook", "after-edit"])
def test_the_agent_is_told_after_its_edit(renamed, command):
    renamed.append(NOTE, f"- {FACT}\n")
    event = {"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": {"file_path": NOTE}}
    result = renamed.run("memtend", command, stdin=json.dumps(event))
    assert result.code == 0
    assert "decision" not in result.json
    assert len(notices(result.json["hookSpecificOutput"]["additionalContext"])) == 1
