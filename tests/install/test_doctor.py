import re
import shlex
import sys

import pytest

from tests.support import leaky_line


def failing(sandbox):
    result = sandbox.memtend("doctor", "--json")
    problems = {probe["name"]: probe["problems"][0] for probe in result.json["probes"] if not probe["ok"]}
    assert result.code == int(bool(problems))
    assert result.json["ok"] == (not problems)
    return problems


def replace_python(path):
    return lambda sandbox: sandbox.write({path: sandbox.read(path).replace(sys.executable, "/gone/python")})


FAULTS = {
    "overwritten": (lambda s: s.write({".git/hooks/pre-commit": "#!/bin/sh\n"}), "commit-hook", "overwritten"),
    "deleted": (lambda s: s.write({".git/hooks/post-rewrite": None}), "refresh-hooks", "no post-rewrite hook"),
    "not executable": (lambda s: (s.root / ".git/hooks/pre-commit").chmod(0o644), "commit-hook", "not executable"),
    "hooks path": (lambda s: s.git("config", "core.hooksPath", ".husky/_"), "commit-hook", "core.hooksPath"),
    "pre-commit install -f": (lambda s: s.run("pre-commit", "install", "-f"), "commit-hook", "no memtend hook"),
    "memtend gone": (replace_python(".git/hooks/post-merge"), "refresh-hooks", "gone"),
    "driver's memtend gone": (replace_python(".git/config"), "merge-driver", "gone"),
    "no driver": (lambda s: s.git("config", "--remove-section", "merge.memtend"), "merge-driver", "not installed"),
    "no attribute": (lambda s: s.write({".git/info/attributes": None}), "merge-driver", "memory/MEMORY.md"),
    "damaged queue": (lambda s: s.write({".memtend/refresh-queue.json": "{"}), "queue", "refresh-queue.json"),
    "not ignored": (lambda s: s.write({".claude/memory/project.md": "## Stack\n"}), "local-files", "personal.md"),
}


@pytest.mark.parametrize("case", FAULTS)
def test_each_fault_is_named_and_its_remedy_works(store, case):
    spoil, probe, words = FAULTS[case]
    store.memtend("init")
    assert failing(store) == {}
    spoil(store)
    problem = failing(store)[probe]
    assert words in problem["message"]
    follow(store, problem)
    assert failing(store) == {}


def follow(sandbox, problem):
    command = shlex.split(re.search("`(.+?)`", problem["remedy"])[1])
    assert (sandbox.memtend(*command[1:]) if command[0] == "memtend" else sandbox.run(*command)).code == 0


def test_a_fresh_shallow_clone(store, tmp_path):
    store.commit()
    clone = store.clone(tmp_path / "clone", "--depth=1")
    problems = failing(clone)
    assert set(problems) == {"commit-hook", "refresh-hooks", "merge-driver", "local-files", "history"}
    for problem in problems.values():
        follow(clone, problem)
    assert failing(clone) == {}


def test_a_tracked_local_file(repo):
    repo.commit({".claude/memory/project.md": "## Stack\n", ".claude/memory/personal.md": "- Tabs.\n"})
    repo.memtend("init")
    follow(repo, failing(repo)["local-files"])
    assert failing(repo) == {}


def test_a_broken_config_does_not_hide_the_other_probes(store):
    store.write({".memtend.toml": "exclud = []\n"})
    problems = failing(store)
    assert "did you mean `exclude`" in problems["config"]["message"]
    assert "commit-hook" in problems


def test_a_broken_secrets_baseline_is_named(store):
    store.write({".secrets.baseline": "{"})
    assert failing(store)["config"]["message"].startswith(".secrets.baseline: line 1 is not valid JSON")


def test_a_local_path_in_the_shared_config_is_advice_only(store):
    store.write({".pre-commit-config.yaml": "repos: [{repo: /srv/memtend, rev: v1.0, hooks: [{id: memory-all}]}]\n"})
    store.memtend("init")
    result = store.memtend("doctor")
    assert result.code == 0
    assert "! pre-commit config: memtend's repo in .pre-commit-config.yaml cannot be shared" in result.out


def test_a_configured_store_that_is_not_there_is_named(store):
    store.memtend("init")
    store.write({".memtend.toml": "[[stores]]\nroot = 'ntoes'\n"})
    assert failing(store)["config"]["message"] == "the config names the store `ntoes`, but there is no such folder"


@pytest.mark.parametrize("command", ["memory-all", "pre-commit hook-impl --hook-type pre-commit --"])
def test_a_hook_in_gits_config_counts_exactly_where_git_runs_it(store, command):
    """Git before 2.54 runs none."""
    hook = "{id: memory-all, name: memory, entry: memory-all, language: system}"
    store.commit({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    store.git("config", "hook.memory.event", "pre-commit")
    store.git("config", "hook.memory.command", command)
    for enabled in ("true", "false"):
        store.git("config", "hook.memory.enabled", enabled)
        store.append("memory/uploads.md", leaky_line()).stage()
        is_gated = "credential" in store.run("git", "commit", "-m", "Leak").output
        assert ("commit-hook" not in failing(store)) == is_gated
    store.git("config", "hook.memory.enabled", "true")
    if command != "memory-all":
        store.memtend("init")
        refused = store.append("memory/uploads.md", "- More.\n").stage().run("git", "commit", "-m", "Leak")
        assert refused.output.count("uploads.md:7: credential") == 1


def test_a_remedy_is_given_once_below_all_that_it_mends(store):
    lines = store.memtend("doctor").out.splitlines()
    assert [line.strip()[:1] for line in lines] == [*"✓✓✓✓✓✗✗✗✗✗→", "", "5"]
    assert lines[-3] == "  → Run `memtend init`."
