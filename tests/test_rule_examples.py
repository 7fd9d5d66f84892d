"""The examples that `memtend explain` shows are true."""

import posixpath

import pytest

from memtend import checks

RULES = [rule for rule in checks.all_rules().values() if rule.bad]


def with_index(files):
    if any(name.endswith("MEMORY.md") or name.startswith((".claude/", ".SYSTEMX/")) for name in files):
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
