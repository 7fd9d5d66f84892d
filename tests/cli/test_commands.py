"""Which commands there are, how they are listed, and how a shell completes them."""

import re
import shlex
import sys
from importlib import import_module

import pytest

from memtend.cli.commands import COMMANDS
from tests.programs import program
from tests.support import PROJECT

# The release's parsers accepted each line: every command, with each of its flags and choices.
RELEASED_CALLS = (PROJECT / "tests/fixtures/release-0.1.0/calls.txt").read_text().splitlines()
DAILY = "init check audit queue refresh find write explain baseline doctor undo mcp".split()


def listed(result):
    return re.findall(r"(?m)^  (\S+)", result.out)


def test_the_help_lists_the_daily_commands_and_then_the_groups(repo):
    assert listed(repo.memtend("--help")) == [*DAILY, "fix", "topics"]


@pytest.mark.parametrize("typed", ["topics", "topics --help", "help topics"])
def test_a_group_lists_its_commands(repo, typed):
    result = repo.memtend(*typed.split())
    assert result.code == 0
    assert listed(result)[:3] == ["list", "show", "context"]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_command_has_help(repo, command):
    assert repo.memtend("help", *command.name.split()).out.startswith(f"usage: memtend {command.name} [-h]")


@pytest.mark.parametrize("name", sorted({call.split()[0] for call in RELEASED_CALLS}))
def test_every_released_spelling_reaches_its_command_with_each_flag(repo, monkeypatch, name):
    (command,) = (command for command in COMMANDS if name in (command.name, command.alias))
    monkeypatch.setattr(import_module(f"memtend.cli.{command.module}"), "run", lambda args: 42)
    for call in (call.split() for call in RELEASED_CALLS if call.split()[0] == name):
        result = repo.memtend(*call)
        assert result.output == "", call
        assert result.code == 42, call


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mv uploads retries --json", "fix mv uploads retries --json"),
        ("review uploads", "fix review uploads"),
        ("plan-fixes", "fix plan"),
        ("follow-renames", "fix renames"),
        ("list", "topics list"),
        ("context", "topics context"),
    ],
)
def test_an_older_spelling_prints_the_same(store, old, new):
    result = store.memtend(*old.split())
    assert result.code == 0
    assert result.err == ""
    assert result == store.memtend(*new.split())


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("fix claen", "did you mean `fix clean`?"),
        ("topics mv", "did you mean `fix mv`?"),
        ("renames", "did you mean `fix renames`?"),
        ("topic", "did you mean `topics`?"),
        ("fix --apply", "choose from: replace, remove"),
    ],
)
def test_a_wrong_command_leads_to_the_right_one(repo, typed, advice):
    result = repo.memtend(*typed.split())
    assert result.code == 2
    assert f"unknown command `{typed}`; {advice}" in result.err


def test_only_the_chosen_command_is_imported(store):
    script = "import sys; from memtend.cli.main import main; main(['topics', 'list']); print(*sys.modules)"
    loaded = set(store.run(sys.executable, "-c", script).out.split())
    assert {command.name for command in COMMANDS if f"memtend.cli.{command.module}" in loaded} == {"topics list"}
    assert "shtab" not in loaded


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("memtend f", {"find", "fix"}),
        ("memtend fix re", {"replace", "remove", "renames", "review"}),
        ("memtend fix mv --ap", {"--apply"}),
        ("memtend check --format s", {"sarif"}),
        ("memtend check memory/u", {"memory/uploads.md"}),
    ],
)
def test_bash_completes(store, typed, offered):
    script = store.memtend("completion", "bash").out + (
        f"COMP_WORDS=({typed}) COMP_CWORD={typed.count(' ')} COMP_LINE={shlex.quote(typed)}\n"
        '_shtab_memtend; echo "${COMPREPLY[@]}"\n'
    )
    assert set(store.run(program("bash"), stdin=script).out.split()) == offered
