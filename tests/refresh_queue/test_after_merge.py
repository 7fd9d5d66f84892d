"""The refresh as git's own post-merge and post-rewrite hooks."""

import json

import pytest

from tests.support import FONTS, INDEX, UPLOADS, topic

NEW_LINE = "- [Fonts](fonts.md) — Which typefaces may be embedded in a PDF\n"
PULLS = {
    "fast-forward": ("--ff-only",),
    "merge": ("--no-rebase", "--no-edit"),
    "rebase": ("--rebase",),
}


def hooked(store, tmp_path, flags="", *clone_flags):
    store.commit({"app.py": "one\n", "memory/debt.md": topic("debt", "An orphan from long ago", "- Old.")})
    clone = store.clone(tmp_path / "clone", *clone_flags)
    for hook in ("post-merge", "post-rewrite"):
        clone.write({f".git/hooks/{hook}": f'#!/bin/sh\nexec memtend after-merge {hook} "$@" {flags}\n'})
        (clone.root / ".git/hooks" / hook).chmod(0o755)
    store.commit({"memory/fonts.md": FONTS})
    return clone


def pull(clone, how, *flags):
    if how != "fast-forward":
        clone.write({"local.txt": "mine\n"}).git("add", "local.txt")
        clone.git("commit", "-qm", "Local work")
    result = clone.run("git", "pull", "-q", *PULLS[how], *flags)
    assert result.code == 0, result.output
    return result


def queued(clone):
    entries = json.loads(clone.read(".memtend/refresh-queue.json"))["entries"]
    return [entry["path"] for entry in entries if entry["rule"] == "orphan"]


@pytest.mark.parametrize("how", PULLS)
def test_only_what_came_in_is_fixed(store, tmp_path, how):
    clone = hooked(store, tmp_path).write({"memory/draft.md": "Not committed.\n"})
    (line,) = pull(clone, how).output.splitlines()
    assert clone.read("memory/MEMORY.md") == INDEX + NEW_LINE
    assert queued(clone) == ["memory/debt.md", "memory/draft.md"]
    assert clone.run("sh", "-c", line.partition("next pull: ")[2]).code == 0
    assert clone.status() == "?? memory/draft.md\n"


@pytest.mark.parametrize("how", PULLS)
def test_with_commit_the_tree_is_left_clean(store, tmp_path, how):
    clone = hooked(store, tmp_path, "--commit")
    pull(clone, how)
    assert clone.status() == ""
    assert clone.git("branch", "--show-current") == "main\n"
    assert clone.git("show", "--format=", "--name-only") == "memory/MEMORY.md\n"
    assert clone.git("show", "HEAD:memory/MEMORY.md") == INDEX + NEW_LINE


@pytest.mark.parametrize("how", ["fast-forward", "merge"])
def test_unstaged_edits_survive(store, tmp_path, how):
    clone = hooked(store, tmp_path, "--commit").write({"app.py": "edited\n"})
    pull(clone, how)
    assert clone.status() == " M app.py\n"
    assert clone.read("app.py") == "edited\n"


def test_an_index_with_uncommitted_edits_is_not_touched(store, tmp_path):
    clone = hooked(store, tmp_path, "--commit").append("memory/MEMORY.md", "- A fact in the making.\n")
    assert "has uncommitted edits" in pull(clone, "merge").output
    assert clone.read("memory/MEMORY.md") == INDEX + "- A fact in the making.\n"


@pytest.mark.parametrize("how", PULLS)
def test_under_an_autostash_only_the_queue_is_written(store, tmp_path, how):
    clone = hooked(store, tmp_path, "--commit").append("memory/MEMORY.md", "- A fact in the making.\n")
    pull(clone, how, "--autostash")
    assert clone.read("memory/MEMORY.md") == INDEX + "- A fact in the making.\n"
    assert clone.git("stash", "list") == ""
    assert "memory/fonts.md" in queued(clone)


def test_after_a_squash_or_an_amend_only_the_queue_is_written(store, tmp_path):
    clone = hooked(store, tmp_path, "--commit")
    pull(clone, "merge", "--squash")
    assert "memory/fonts.md" in queued(clone)
    clone.git("commit", "-q", "--amend", "-m", "Squashed")
    assert clone.read("memory/MEMORY.md") == INDEX
    assert clone.status() == ""


def test_a_rename_and_a_new_description_are_followed(store, tmp_path):
    clone = hooked(store, tmp_path, "--commit")
    store.commit({"memory/MEMORY.md": INDEX + NEW_LINE})
    pull(clone, "fast-forward")
    store.commit({"memory/uploads.md": None, "memory/cdn.md": UPLOADS, "memory/fonts.md": FONTS.replace("PDF", "book")})
    pull(clone, "fast-forward")
    assert clone.read("memory/MEMORY.md") == (INDEX + NEW_LINE).replace("uploads.md", "cdn.md").replace("PDF", "book")


def test_a_checkout_keeps_its_line_ends(store, tmp_path):
    clone = hooked(store, tmp_path, "--commit", "--config=core.autocrlf=true")
    pull(clone, "fast-forward")
    assert clone.read("memory/MEMORY.md") == (INDEX + NEW_LINE).replace("\n", "\r\n")
    assert clone.status() == ""
    assert b"\r" not in clone.git("cat-file", "blob", "HEAD:memory/MEMORY.md").encode()


def test_a_broken_config_does_not_fail_the_merge(store, tmp_path):
    clone = hooked(store, tmp_path).write({".memtend.toml": "oops"})
    assert "memtend: .memtend.toml: it is not valid TOML" in pull(clone, "merge").output


def test_refresh_commits_the_index_alone(store):
    store.commit({"memory/fonts.md": FONTS})
    store.stage({"app.py": "staged\n"}).write({"memory/draft.md": "Not committed.\n"})
    assert "Committed the index" in store.memtend("refresh", "--commit").out
    assert store.git("show", "HEAD:memory/MEMORY.md") == INDEX + NEW_LINE
    assert store.status() == "A  app.py\n?? memory/draft.md\n"


def test_refresh_commits_what_an_earlier_refresh_left(store):
    store.commit({"memory/fonts.md": FONTS})
    store.memtend("refresh")
    store.memtend("refresh", "--commit")
    assert store.status() == ""
    assert store.read("memory/MEMORY.md") == INDEX + NEW_LINE


@pytest.mark.parametrize(("env", "edit"), [({"PRE_COMMIT": "1"}, ""), ({}, "\nBy hand.\n")])
def test_refresh_says_why_it_did_not_commit(store, env, edit):
    head = store.commit({"memory/fonts.md": FONTS})
    result = store.append("memory/MEMORY.md", edit).run("memtend", "refresh", "--commit", env=env)
    assert "Not committed" in result.out
    assert store.git("rev-parse", "HEAD").strip() == head
    assert store.read("memory/MEMORY.md") == INDEX + NEW_LINE + edit


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_duplicate_that_two_sides_made_is_named_and_old_debt_is_not(store, tmp_path, how):
    clone = hooked(store, tmp_path)
    copy = FONTS.replace("name: fonts", "name: typefaces")
    clone.write({"memory/typefaces.md": copy, "memory/MEMORY.md": f"{INDEX}- [Typefaces](typefaces.md) — for PDFs\n"})
    clone.git("add", "-A")
    said = pull(clone, how).output
    assert "on which `memtend check` fails" in said
    assert "duplicate-topic" in said
    assert "orphan" not in said
