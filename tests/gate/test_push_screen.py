"""Real pushes through the hook that `init` writes. Whatever else is wrong, no credential passes unscreened."""

import os
import shutil
import sys

import pytest

from tests.support import UPLOADS, leaky_line, password

NOTE = "memory/uploads.md"
LEAK = {NOTE: UPLOADS + leaky_line()}
HARMLESS = {NOTE: UPLOADS + "- The second try waits for a second.\n"}
BROKEN = {
    "misspelt key": {".memtend.toml": "stale_after_day = 90\n"},
    "no TOML": {"pyproject.toml": "[tool.memtend\n"},
    "baseline": {".memtend-baseline": "<<<<<<< HEAD\n"},
    "secrets baseline": {".secrets.baseline": "{"},
    "Brigade's config": {".brigade/memory-care.toml": "card_roots = 1\n"},
}


@pytest.fixture
def clone(store):
    store.with_remote().git("push", "-q", "origin", "main")
    store.memtend("init")
    return store


def push(repo, *refs, env=None):
    result = repo.run("git", "push", "origin", *(refs or ["main"]), env=env)
    assert password() not in result.output
    return result


def test_a_harmless_first_push_passes(store):
    store.with_remote().memtend("init")
    assert push(store).code == 0


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_file_is_named_and_stops_neither_the_screen_nor_a_harmless_push(clone, case):
    clone.commit(HARMLESS | BROKEN[case])
    passed = push(clone)
    assert passed.code == 0, passed.output
    assert next(iter(BROKEN[case])) in passed.output
    clone.commit(LEAK)
    stopped = push(clone)
    assert stopped.code == 1
    assert f"{NOTE}:7: credential" in stopped.output


@pytest.mark.parametrize("case", ["misspelt key", "secrets baseline"])
def test_the_teams_patterns_outlast_a_broken_file(clone, case):
    clone.commit({".memtend.toml": "credentials.patterns.badge = 'BADGE-[0-9]{4}'\n"})
    assert push(clone).code == 0
    clone.commit({NOTE: f"{UPLOADS}- Ask for BADGE-2291.\n"} | BROKEN[case])
    assert f"{NOTE}:7: credential" in push(clone).output


def test_a_rebase_warns_under_a_broken_config(clone):
    clone.git("switch", "-qc", "side")
    clone.commit(LEAK | BROKEN["misspelt key"])
    clone.git("switch", "-q", "main")
    clone.commit({"app.py": ""})
    assert f"{NOTE}:7: credential" in clone.run("git", "rebase", "main", "side").output


def test_an_error_in_the_screen_exits_like_a_finding(clone):
    blob = clone.git("rev-parse", f"{clone.commit(LEAK)}:{NOTE}").strip()
    clone.commit({NOTE: UPLOADS})
    (clone.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    result = clone.run("memtend", "pre-push")
    assert result.code == 1
    assert "could not be screened" in result.out


def test_a_note_that_cannot_be_read_stops_the_push(clone):
    clone.commit({NOTE: UPLOADS + leaky_line() + "- More.\n" * 1_100_000})
    result = push(clone)
    assert result.code == 1
    assert f"{NOTE}:1: unreadable" in result.output


@pytest.mark.parametrize("refs", [("main", "side"), (":old", "side"), ("--all",), ("v1",), ("side:refs/x/y",)], ids=str)
def test_every_ref_of_a_push_is_screened(clone, refs):
    clone.git("push", "-q", "origin", "main:old")
    clone.git("switch", "-qc", "side")
    clone.commit(LEAK)
    clone.git("tag", "-am", "First", "v1")
    clone.git("switch", "-q", "main")
    clone.commit(HARMLESS)
    assert f"{NOTE}:7: credential" in push(clone, *refs).output
    assert clone.git("ls-remote", "origin").split()[1::2] == ["HEAD", "refs/heads/main", "refs/heads/old"]


def test_a_push_that_brings_no_commit_passes_whatever_is_checked_out(clone):
    clone.git("push", "-q", "origin", "main:old")
    clone.git("switch", "-qc", "side")
    clone.commit(LEAK)
    assert push(clone, ":old").code == push(clone, "main").code == 0


def test_a_replace_ref_hides_no_commit(clone):
    harmless = clone.commit(HARMLESS)
    clone.git("reset", "-q", "--hard", "HEAD~")
    clone.git("replace", clone.commit(LEAK), harmless)
    assert f"{NOTE}:7: credential" in push(clone).output


@pytest.mark.parametrize("flag", ["--depth=1", "--filter=blob:none"])
def test_a_clone_that_lacks_history_can_push_and_is_screened(clone, tmp_path, flag):
    clone.commit({"app.py": ""})
    clone.git("config", "uploadpack.allowFilter", "true")
    job = clone.clone(tmp_path / "job", flag)
    if flag == "--depth=1":  # As a CI job that checks out one commit.
        job.git("update-ref", "-d", "refs/remotes/origin/main")
    job.memtend("init")
    job.commit(HARMLESS)
    assert push(job, "main:first").code == 0
    job.commit(LEAK)
    assert f"{NOTE}:7: credential" in push(job, "main:second").output


def test_the_push_says_that_memtend_is_gone(clone):
    hook = ".git/hooks/pre-push"
    clone.write({hook: clone.read(hook).replace(sys.executable, "/gone/python")}).commit(HARMLESS)
    folders = [folder for folder in os.get_exec_path() if not shutil.which("memtend", path=folder)]
    result = push(clone, env={"PATH": os.pathsep.join(folders)})
    assert result.code == 0
    assert "memtend is gone, so the push was not screened for credentials" in result.err


def test_doctor_names_the_hook_of_an_earlier_release_and_init_renews_it(clone):
    hook = ".git/hooks/pre-push"
    current = clone.read(hook)
    clone.write({hook: current.replace("pre-push || exit", "pre-push || [ $? != 1 ] || exit")})
    told = clone.memtend("doctor").out
    assert ("the pre-push hook is outdated" in told, "All is in order" in told) == (True, False)
    clone.memtend("init")
    assert clone.read(hook) == current
