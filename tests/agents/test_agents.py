import asyncio
import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest
import yaml
from mcp import Client, StdioServerParameters

from memtend.cli.main import GROUPS
from memtend.install.steps import shipped_skills
from tests.support import FONTS, PROJECT, UPLOADS, Sandbox, leaky_line, password

PINNED = "- The highest migration is 0087.\n"


def test_the_tools_through_the_real_client(store):
    fonts = {"name": "fonts", "facts": ["The brand typeface is licensed for screens."]}
    calls = [
        ("remember", fonts),
        ("remember", {"name": "uploads", "facts": [leaky_line()]}),
        ("remember", {"facts": [leaky_line()]}),
        ("remember", {"name": "uploads", "facts": ["A script retries."], "check": "retry.sh exists"}),
        ("remember", fonts | {"description": "Which faces may be embedded in a PDF"}),
        ("remember", {"name": "uploads", "facts": [PINNED]}),
        ("recall", {"question": "typeface licence"}),
        ("queue", {}),
        ("correct", {"action": "replace", "topic": "uploads", "old": "one request", "new": "two requests"}),
        ("correct", {"action": "remove", "topic": "memory/uploads.md:7"}),
        ("correct", {"action": "merge", "topic": "fonts", "new": "invoices", "preview": True}),
        ("verify", {"path": "memory/invoices.md"}),
        ("verify", {"holds": [{"path": "memory/invoices.md", "line": 6, "evidence": ["memory"]}]}),
        ("remember", {"name": "fonts", "facts": ["Faces are subset."], "evidence": ["memory"]}),
        ("correct", {"action": "replace", "topic": "fonts", "old": "screens", "new": "print", "evidence": ["memory"]}),
    ]

    async def session():
        server = StdioServerParameters(command="memtend", args=["mcp", "--repo", str(store.root)], env=dict(os.environ))
        async with Client(server) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    tools, results = asyncio.run(session())
    assert {tool.name: tool.description[:9] for tool in tools} == dict.fromkeys(
        ("recall", "remember", "correct", "verify", "queue"), "Call this"
    )
    assert [bool(result.is_error) for result in results] == [True] * 4 + [False] * 11
    expected = [
        "no description",
        "credential",
        "name: Field required",
        "does not hold",
        "Created",
        "pinned",
        "memory/fonts.md",
        "pinned",
        "two requests",
        "remove “The highest",
        "nothing was written",
        "memory/invoices.md:6: Totals are rounded",
        *["that 1 fact holds"] * 3,
    ]
    for result, words in zip(results, expected, strict=True):
        assert words in result.content[0].text
        assert password() not in result.content[0].text


def test_without_the_sdk_the_extra_is_named(repo, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = repo.memtend("mcp")
    assert result.code == 2
    assert ".[mcp]" in result.err


@pytest.mark.parametrize("name", ["memory-cleanup", "memory-review"])
def test_a_skill_is_valid_and_its_commands_are_real(store, name):
    text = shipped_skills()[name].decode()
    header = yaml.safe_load(text.split("---\n")[1])
    assert header["name"] == name
    assert set(header) == {"name", "description", "compatibility"}
    assert len(header["description"]) <= 1024
    inline, fenced = (
        re.findall(r"`memtend ([^`]+)`", text),
        re.findall(r"(?m)^memtend ([^<\n]+?)(?: +#.*| <<.*)?$", text),
    )
    for words in map(shlex.split, [*inline, *fenced]):
        usage = store.memtend(*words[: 1 + (words[0] in GROUPS)], "--help")
        assert usage.code == 0
        assert [word for word in words if word[:2] == "--" and word not in usage.out] == []
    examples = [example for example in fenced if not re.search("PATH|--record", example)]
    assert {store.memtend(*shlex.split(example)).code for example in examples} == {0}


def test_init_installs_the_skills_and_keeps_an_edited_one(store):
    path = ".claude/skills/memory-review/SKILL.md"
    assert store.memtend("init", "--skills").code == 0
    assert store.read(path).encode() == shipped_skills()["memory-review"]
    assert "was kept" in store.write({path: "Ours.\n"}).memtend("init", "--skills").out
    assert store.read(path) == "Ours.\n"


def after_edit(sandbox, path, given=None, response=None):
    """Run the recipe's own command on the event that Claude Code sends."""
    settings = json.loads((PROJECT / "examples/claude-code/settings.json").read_text())
    event = {
        "hook_event_name": "PostToolUse",
        "cwd": str(sandbox.root),
        "tool_name": "Edit" if given else "Write",
        "tool_input": {"file_path": str(sandbox.root / path), **(given or {"content": sandbox.read(path)})},
        "tool_response": response or {},
    }
    command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    return sandbox.run(*shlex.split(command), stdin=json.dumps(event))


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("memory/uploads.md", UPLOADS + PINNED + leaky_line(), "memory/uploads.md:8: credential"),
        ("memory/uploads.md", UPLOADS + PINNED + "- The latest release is v4.2.\n", "memory/uploads.md:8: pinned"),
        ("memory/uploads.md", UPLOADS + PINNED + "- Retries wait a second.\n", ""),
        ("memory/fonts.md", FONTS, ""),
        ("docs/notes.md", leaky_line(), ""),
    ],
    ids=["credential", "new finding", "old finding", "topic before its index line", "outside the store"],
)
def test_the_recipe_speaks_only_of_what_the_edit_brought(store, path, text, said):
    store.append("memory/uploads.md", PINNED).commit()
    result = after_edit(store.write({path: text}), path)
    assert result.code == (2 if said else 0)
    assert result.out == ""
    assert bool(result.err) == bool(said)
    assert said in result.err
    assert not re.search(f"0087|{password()}", result.err)


def test_the_recipe_serves_auto_memory_outside_git():
    memory = Sandbox(Path.home() / ".claude/projects/-shop/memory").write({"uploads.md": UPLOADS + PINNED})
    assert after_edit(memory, "uploads.md", response={"type": "create"}).code == 2
    memory.write({"MEMORY.md": "- [Uploads](uploads.md) — why one retries\n"})
    assert after_edit(memory, "uploads.md", {"old_string": "every", "new_string": "each"}).code == 0
    assert (
        after_edit(memory, "uploads.md", {"old_string": "", "new_string": PINNED}, {"originalFile": UPLOADS}).code == 2
    )
    assert set(memory.contents()) == {"MEMORY.md", "uploads.md"}


def test_a_broken_event_is_not_fed_back_as_a_finding(repo):
    assert repo.run("memtend", "after-edit", stdin="[").code == 1
