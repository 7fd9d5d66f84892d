"""The refresh under a hook manager, which stashes unstaged edits around each hook. They must always come back."""

import json

import pytest

from tests.support import FONTS, INDEX

INDEX_PATH = "memory/MEMORY.md"
STAGES = ("pre-commit", "post-merge", "post-rewrite")
DRAFT = "print('not yet staged')\n"
PULLS = {
    "fast-forward": (False, ["--ff-only"]),
    "true merge": (True, ["--no-rebase", "--no-edit"]),
}


@pytest.fixture
def clone(manager, store, tmp_path):
    """One commit behind: upstream has a new topic, with no index line and a fact that will not last."""
    store.commit({"app.py": "", ".pre-commit-config.yaml": manager.config("memory-all", "memory-refresh")})
    clone = store.clone(tmp_path / "clone")
    store.commit({"memory/fonts.md": FONTS + "- The highest migration is 0087.\n"})
    assert clone.run(manager.name, "install", *(f"--hook-type={stage}" for stage in STAGES)).code == 0
    return clone


def pull(clone, *flags):
    result = clone.run("git", "pull", *flags)
    assert result.code == 0, result.output
    return result.output


def queued(clone):
    return {entry["rule"] for entry in json.loads(clone.read(".memtend/refresh-queue.json"))["entries"]}


@pytest.mark.parametrize("kind", PULLS)
def test_a_pull_refreshes_index_and_queue_and_keeps_unstaged_edits(clone, kind):
    diverged, flags = PULLS[kind]
    if diverged:
        clone.commit({"local.py": ""})
    output = pull(clone.write({"app.py": DRAFT}), *flags)
    assert "fonts.md" in clone.read(INDEX_PATH)
    assert clone.status() == f" M app.py\n M {INDEX_PATH}\n"
    assert clone.read("app.py") == DRAFT
    assert queued(clone) == {"pinned"}
    assert "Commit it before the next pull" in output
    assert "memory checks" not in output


def test_a_pull_that_rebases_refreshes_too(clone):
    clone.commit({"local.py": ""})
    pull(clone, "--rebase")
    assert "fonts.md" in clone.read(INDEX_PATH)
    assert queued(clone) == {"pinned"}


def test_an_index_with_stashed_edits_is_left_alone(clone):
    edits = {"app.py": DRAFT, INDEX_PATH: INDEX + "\nAsk before deleting a topic.\n"}
    pull(clone.write(edits), "--ff-only")
    assert {path: clone.read(path) for path in edits} == edits
    assert "orphan" in queued(clone)


@pytest.mark.parametrize(
    "flags", [("--rebase", "--autostash"), ("--no-rebase", "--no-edit", "--autostash")], ids=" ".join
)
def test_under_an_autostash_only_the_queue_is_written(clone, flags):
    clone.commit({"local.py": ""})
    edits = {"app.py": DRAFT, INDEX_PATH: INDEX + "\nAsk before deleting a topic.\n"}
    pull(clone.write(edits), *flags)
    assert {path: clone.read(path) for path in edits} == edits
    assert clone.git("stash", "list") == ""
    assert "orphan" in queued(clone)


def test_after_a_squash_and_an_amend_only_the_queue_is_written(clone):
    pull(clone.write({"app.py": DRAFT}), "--squash", "--no-rebase")
    assert "orphan" in queued(clone)
    clone.write({".memtend/refresh-queue.json": None}).git("commit", "--amend", "--no-verify", "--no-edit")
    assert clone.status() == " M app.py\n"
    assert clone.read("app.py") == DRAFT
    assert "orphan" in queued(clone)


def test_the_managed_hook_never_commits_even_when_asked(manager, clone):
    head = clone.commit({".pre-commit-config.yaml": manager.config("memory-refresh", args=["--commit"])})
    output = pull(clone.write({"app.py": DRAFT}), "--no-rebase", "--no-edit")
    assert "Not committed" in output
    assert clone.git("rev-parse", "HEAD^").strip() == head
    assert clone.read("app.py") == DRAFT


@pytest.mark.parametrize("kind", PULLS)
def test_the_hook_that_init_installs_commits_before_the_manager_stashes(clone, kind):
    diverged, flags = PULLS[kind]
    assert clone.memtend("init", "--commit").code == 0
    if diverged:
        clone.commit({"local.py": ""})
    pull(clone.write({"app.py": DRAFT}), *flags)
    assert "fonts.md" in clone.git("show", f"HEAD:{INDEX_PATH}")
    assert clone.status() == " M app.py\n"
    assert clone.read("app.py") == DRAFT


@pytest.mark.parametrize(("flag", "is_refreshed"), [("--ff-only", True), ("--squash", False)])
def test_with_the_variables_of_prek_before_0_5_12(store, flag, is_refreshed):
    script = '#!/bin/sh\n[ "$1" = 0 ] || export PRE_COMMIT_SQUASH_MERGE=1\nPRE_COMMIT=1 memory-refresh\n'
    (store.write({".git/hooks/post-merge": script}).root / ".git/hooks/post-merge").chmod(0o755)
    store.git("switch", "-qc", "side")
    store.commit({"memory/fonts.md": FONTS})
    store.git("switch", "-q", "main")
    store.git("merge", flag, "side")
    assert ("fonts.md" in store.read(INDEX_PATH)) == is_refreshed
    assert ("orphan" in queued(store)) != is_refreshed


def test_a_run_by_hand_writes_only_the_queue(store):
    store.git("update-ref", "ORIG_HEAD", "HEAD")
    store.commit({"memory/fonts.md": FONTS})
    assert store.run("memory-refresh").code == 0
    assert store.status() == ""
    assert "orphan" in queued(store)
