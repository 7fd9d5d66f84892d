"""The examples that `memtend explain` shows are true."""

import posixpath
import re
import shlex
import textwrap

import pytest

from memtend import checks
from tests.support import UPLOADS

RULES = [rule for rule in checks.all_rules().values() if rule.bad]


def with_index(files):
    if any(name.endswith("MEMORY.md") or name.startswith((".claude/", ".SYSTEMX/", "CLAUDE.md")) for name in files):
        return files
    notes = [name for name in files if name.endswith(".md")]
    lines = (f"- [{posixpath.basename(name)[:-3]}]({name}) — what to know before a deploy\n" for name in notes)
    return {"MEMORY.md": "".join(lines), **files}


def commit_example(repo, rule, files):
    if rule.earlier:
        repo.commit(
            {**with_index({name: text for name, text in files.items() if name.endswith(".md")}), **rule.earlier}
        )
    repo.commit(dict.fromkeys(rule.earlier) | with_index(files))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_the_bad_example_is_found(repo, rule):
    commit_example(repo, rule, rule.bad)
    found = repo.findings(*["--since", "HEAD~"] * (rule.id == "lost-text"), rule=rule.id)
    assert {(f["check"], f["severity"], f["blocking"]) for f in found} == {(rule.check, rule.severity, rule.blocks)}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_the_good_example_is_not(repo, rule):
    commit_example(repo, rule, rule.good)
    assert repo.findings(rule=rule.id) == []


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_hint_fits_two_lines(repo, rule):
    commit_example(repo, rule, rule.bad)
    found = repo.findings(*["--since", "HEAD~"] * (rule.id == "lost-text"), rule=rule.id)
    assert len(textwrap.wrap(re.sub(r"`\S*memtend ", "`memtend ", found[0]["hint"]), 100)) <= 2


def commands_in(finding, repo):
    """Each command of the hint, with the words that its reader would fill in."""
    path, line = finding["path"], finding["line"]
    bare = {"fix remove": "PATH:LINE", "fix replace": "PATH:LINE OLD NEW", "fix archive": "TOPIC"}
    words = {"TOPIC": path, "PATH:LINE": f"{path}:{line}", "YYYY-MM-DD": "2027-03-01"}
    words |= {"TEXT": "Why the CDN rejects a request after a deploy", "NEW": "Retries wait for the CDN."}
    yield ["topics", "show", path]
    for command in re.findall(r"`memtend ([^`]*)`", finding["hint"]):
        words["OLD"] = repo.read(path).splitlines()[line - 1].removeprefix("- ")
        args = [words.get(word, word) for word in shlex.split(f"{command} {bare.get(command, '')}")]
        yield [*args, *["--apply"] * (args[0] == "fix")]


def run_hints(repo, findings):
    """Each from the committed state. Returns the commands."""
    commands = [command for finding in findings for command in commands_in(finding, repo)]
    for command in commands:
        result = repo.memtend(*command)
        assert result.code == 0, (command, result.output)
        repo.git("reset", "-q", "--hard")
        repo.git("clean", "-qfd")
    return commands


@pytest.mark.parametrize("rule", [r for r in RULES if "`memtend " in r.action], ids=lambda rule: rule.id)
def test_the_commands_in_the_hint_of_the_bad_example_work(repo, rule):
    commit_example(repo, rule, rule.bad)
    assert run_hints(repo, repo.findings(rule=rule.id))


FAULTS = (
    "- Jobs start in `src/jobs.py`.\n- The highest migration is 0087.\n- Deploys are frozen [until: 2026-03-01]\n"
    '- Fees are flat. [check: src/fees.py has "FLAT"]\n'
    + "- The CDN rejects one request right after each deploy.\n"
    * 2
)


@pytest.mark.parametrize(
    ("note", "twin", "others"),
    [
        ("CLAUDE.md", "", ()),
        ("billing/AGENTS.md", "", ()),
        (".cursor/rules/jobs.mdc", "", ()),
        ("memory/MEMORY.md", "", ()),
        ("memory-bank/systemPatterns.md", "memory-bank/techContext.md", ()),
        (".serena/memories/jobs.md", ".serena/memories/tasks.md", ()),
        ("MEMORY.md", "", ("SOUL.md", "AGENTS.md")),
        (".claude/memory/project.md", "", ()),
        (".SYSTEMX/MEMORY/PROJECT.md", "", ()),
        ("memory/cards/jobs.md", "", ("MEMORY.md",)),
        ("jobs.md", "", ("MEMORY.md", ".memfs.config.json")),
        ("MEMORY.md", "", ("memory_summary.md", "raw_memories.md")),
    ],
)
def test_the_commands_in_hints_work_in_every_layout(repo, note, twin, others):
    header = UPLOADS.partition("---\n\n")[0]
    files = dict.fromkeys(others, "# Shop\n") | {"src/jobs.py": "A = 1\n", "src/fees.py": "FLAT = 1\n"}
    files |= dict.fromkeys(filter(None, (note, twin)), f"{header}fresh_until: 2026-06-01\n---\n\n{FAULTS}")
    repo.commit(files, day="2026-01-05")
    repo.commit({"src/jobs.py": None, "src/fees.py": "RATE = 2\n"})
    findings = [finding for finding in repo.findings() if finding["path"] in (note, twin)]
    assert {"expired", "repeated-fact"} & {finding["rule"] for finding in findings}
    assert repo.memtend("topics", "show", note).out == repo.read(note)
    is_owned_by_codex = "raw_memories.md" in others
    assert any(command[0] == "fix" for command in run_hints(repo, findings)) != is_owned_by_codex
