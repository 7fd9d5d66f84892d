"""Which commands there are, how they are listed, and how a shell completes them."""

import re
import shlex
import sys

import pytest

from memtend.cli.main import COMMANDS
from tests.programs import program

DAILY = "init check audit verify queue refresh find write explain baseline doctor undo mcp".split()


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


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mv uploads retries --json", "fix mv uploads retries --json"),
        ("review uploads", "fix review uploads"),
        ("plan", "fix plan"),
        ("renames", "fix renames"),
        ("list", "topics list"),
        ("context", "topics context"),
    ],
)
def test_a_command_prints_the_same_without_its_group(store, old, new):
    result = store.memtend(*old.split())
    assert result.code == 0
    assert result.err == ""
    assert result == store.memtend(*new.split())


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("fix claen", "did you mean `fix clean`?"),
        ("topics mv", "did you mean `fix mv`?"),
        ("follow-renames", "did you mean `fix renames`?"),
        ("plan-fixes", "did you mean `fix plan`?"),
        ("topic", "did you mean `topics`?"),
        ("fix --apply", "choose from: replace, remove"),
    ],
)
def test_a_wrong_command_leads_to_the_right_one(repo, typed, advice):
    result = repo.memtend(*typed.split())
    assert result.code == 2
    assert f"unknown command `{typed}`; {advice}" in result.err


@pytest.mark.parametrize(
    ("command", "code"),
    [("check", 2), ("claude-hook", 1), ("after-edit", 1), ("pre-push", 1), ("after-merge post-merge", 0)],
)
def test_a_usage_error_is_one_line_with_the_exit_code_that_its_caller_needs(repo, command, code):
    result, name = repo.memtend(*command.split(), "--fast"), command.split()[0]
    assert result.code == code
    assert result.err == f"memtend: unrecognized arguments: --fast; `memtend {name} --help` has the options\n"


def test_only_the_chosen_command_is_imported(store):
    script = "import sys; from memtend.cli.main import main; main(['topics', 'list']); print(*sys.modules)"
    loaded = set(store.run(sys.executable, "-c", script).out.split())
    assert {command.module for command in COMMANDS if f"memtend.cli.{command.module}" in loaded} == {"reading"}
    assert not {"shtab", "memtend.edit.runner", "memtend.search.ranking"} & loaded


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_command_is_reached_by_its_last_word(repo, command):
    assert repo.memtend(command.word, "--help").out.startswith(f"usage: memtend {command.name} [-h]")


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
