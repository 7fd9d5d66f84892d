"""`memtend init` for one clone, with real git running the hooks that it writes."""

import os
import sys

import pytest

from tests.support import FONTS, INDEX, Sandbox, leaky_line, topic

SHELL_HOOK = '#!/bin/sh\necho "$(basename "$0")" >> "$(git rev-parse --git-common-dir)/ran"\nexit 0\n'
PYTHON_HOOK = (
    f"#!{sys.executable}\nimport os, sys, neighbour\n"
    "open('.git/ran', 'a').write(os.path.basename(sys.argv[0]) + '\\n')\n"
)
NO_HOOKS = "repos: []\n"
GONE = {"PATH": os.defpath}


def init(sandbox, *args, cwd="."):
    result = sandbox.memtend("init", *args, cwd=cwd)
    assert result.code == 0, result.output
    return result.out


def program(sandbox, path, text):
    sandbox.write({path: text})
    (sandbox.root / path).chmod(0o755)


def bad_commit(sandbox, env=None):
    return sandbox.stage({"memory/fonts.md": FONTS}).run("git", "commit", "-m", "Add fonts", env=env)


def assert_guarded(sandbox):
    refused = bad_commit(sandbox)
    assert refused.code == 1
    assert refused.output.count("added a line for memory/fonts.md") == 1
    sandbox.git("reset", "-q", "--hard")


def merge_an_orphan(sandbox):
    sandbox.git("switch", "-qc", "side")
    sandbox.commit({"memory/fonts.md": FONTS})
    sandbox.git("switch", "-q", "-")
    return sandbox.run("git", "merge", "side")


def wiring_of(sandbox):
    files = (
        path
        for name in ("hooks*/*", "info/*", "config", "memtend/hooks/*")
        for path in sandbox.root.glob(f".git/{name}")
    )
    return {path: path.read_bytes() for path in files}


def test_a_bad_commit_is_refused_and_the_fixed_one_accepted(tmp_path):
    store = Sandbox.create(tmp_path / "it's a répo").with_store()
    assert "in this clone alone" in init(store, cwd="memory")
    assert store.status() == ""
    assert bad_commit(store, env=GONE).code == 1
    store.git("commit", "-am", "Add fonts")


def test_no_fix_is_remembered_until_it_is_turned_on(store):
    init(store, "--no-fix")
    init(store)
    assert "memory/fonts.md:1: orphan" in bad_commit(store).output
    init(store, "--fix")
    assert_guarded(store)


def test_a_clone_that_was_set_up_without_fixes_goes_on_without(store):
    init(store, "--no-fix")
    store.git("config", "--unset", "memtend.fix")
    init(store)
    assert bad_commit(store).code == 1
    assert store.read("memory/MEMORY.md") == INDEX


def test_a_second_run_changes_nothing(store):
    program(store, ".git/hooks/pre-commit", SHELL_HOOK)
    init(store)
    before = wiring_of(store)
    init(store)
    assert wiring_of(store) == before


def test_a_merge_refreshes_the_index(store):
    init(store)
    merge_an_orphan(store)
    assert "fonts.md" in store.read("memory/MEMORY.md")
    assert store.status() == " M memory/MEMORY.md\n"


def test_commit_is_remembered_until_it_is_turned_off(store):
    init(store, "--commit")
    init(store)
    merge_an_orphan(store)
    assert "fonts.md" in store.git("show", "HEAD:memory/MEMORY.md")
    assert "commit the index" not in init(store, "--no-commit")


def test_a_layout_that_needs_a_clean_tree_gets_one(repo):
    repo.commit({"MEMORY.md": "# Memory\n\n## Index\n- [[uploads]]\n", "uploads.md": "- Uploads retry once.\n"})
    assert "and commit the index" in init(repo)
    assert repo.status() == ""


def shell_hook(sandbox):
    program(sandbox, ".git/hooks/pre-commit", SHELL_HOOK)


def python_hook(sandbox):
    program(sandbox.write({".git/hooks/neighbour.py": ""}), ".git/hooks/pre-commit", PYTHON_HOOK)


def linked_hook(sandbox):
    program(sandbox, "scripts/dispatch", SHELL_HOOK)
    (sandbox.root / ".git/hooks/pre-commit").symlink_to("../../scripts/dispatch")


def tracked_folder(sandbox):
    program(sandbox, "git hooks/pre-commit", SHELL_HOOK)
    sandbox.git("config", "core.hooksPath", "git hooks")


def global_folder(sandbox):
    program(sandbox, "../shared/pre-commit", SHELL_HOOK)
    sandbox.git("config", "--global", "core.hooksPath", str(sandbox.root.parent / "shared"))


def linked_folder(sandbox):
    program(sandbox, "githooks/pre-commit", SHELL_HOOK)
    (sandbox.root / ".git/hooks").rename(sandbox.root / ".git/samples")
    (sandbox.root / ".git/hooks").symlink_to("../githooks")


def pre_commit_with_a_hook(sandbox):
    program(sandbox, "scripts/pre-commit", SHELL_HOOK)
    hook = "{id: mine, name: mine, entry: scripts/pre-commit, language: script, always_run: true}"
    sandbox.write({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    assert sandbox.run("pre-commit", "install").code == 0


@pytest.mark.parametrize(
    "existing",
    [shell_hook, python_hook, linked_hook, tracked_folder, global_folder, linked_folder, pre_commit_with_a_hook],
)
def test_an_existing_hook_goes_on_running_under_its_own_name(store, existing):
    existing(store)
    store.commit()
    init(store)
    init(store)
    assert store.status() == ""
    assert_guarded(store)
    assert store.read(".git/ran") == "pre-commit\n"
    assert store.memtend("doctor").code == 0

    store.memtend("init", "--remove")
    assert bad_commit(store).code == 0
    assert store.read(".git/ran") == "pre-commit\n" * 2


def test_an_existing_hook_can_still_refuse(store):
    program(store, ".git/hooks/pre-commit", "#!/bin/sh\necho not today >&2\nexit 1\n")
    init(store)
    refused = store.run("git", "commit", "--allow-empty", "-m", "Nothing")
    assert refused.code == 1
    assert refused.err == "not today\n"


def test_an_existing_post_rewrite_hook_still_gets_its_input(store):
    program(store, ".git/hooks/post-rewrite", '#!/bin/sh\n{ echo "$1"; cat; } > .git/ran\n')
    init(store)
    old = store.git("rev-parse", "HEAD").strip()
    store.git("commit", "--amend", "-m", "Reworded")
    assert store.read(".git/ran") == f"amend\n{old} {store.git('rev-parse', 'HEAD')}"


def test_a_shared_hook_folder_is_not_written_and_all_its_hooks_run(store, tmp_path):
    global_folder(store)
    program(store, "../shared/commit-msg", SHELL_HOOK)
    init(store)
    store.git("commit", "--allow-empty", "-m", "Nothing")
    assert store.read(".git/ran") == "pre-commit\ncommit-msg\n"
    assert {file.name: file.read_text() for file in (tmp_path / "shared").iterdir()} == dict.fromkeys(
        ("pre-commit", "commit-msg"), SHELL_HOOK
    )


def test_a_clone_that_is_moved_keeps_the_hooks_of_its_hooks_path(store, tmp_path):
    tracked_folder(store)
    init(store)
    moved = Sandbox(store.root.rename(tmp_path / "moved"))
    moved.git("commit", "--allow-empty", "-m", "Nothing")
    assert moved.read(".git/ran") == "pre-commit\n"
    assert moved.memtend("doctor").code == 1
    init(moved)
    assert moved.memtend("doctor").code == 0


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
@pytest.mark.parametrize("init_first", [True, False], ids=["installed later", "installed before"])
def test_hooks_run_beside_a_hook_manager(store, manager, init_first):
    store.commit({".pre-commit-config.yaml": NO_HOOKS})
    shell_hook(store)
    if init_first:
        init(store)
    assert store.run(manager, "install", "-t", "pre-commit", "-t", "post-merge").code == 0
    if not init_first:
        init(store)
    assert_guarded(store)
    assert store.read(".git/ran").count("pre-commit") == 1
    merge_an_orphan(store)
    assert "fonts.md" in store.read("memory/MEMORY.md")
    assert store.memtend("doctor").code == 0


def test_a_hook_that_another_tool_overwrote_is_put_back_and_nothing_is_lost(store):
    program(store, ".git/hooks/pre-commit", "#!/bin/sh\n# the first\n")
    init(store)
    shell_hook(store)
    init(store)
    assert_guarded(store)
    assert store.read(".git/ran") == "pre-commit\n"
    assert "the first" in store.read(".git/hooks.before-memtend/pre-commit.1")


def test_lines_added_to_the_hook_survive(store):
    shell_hook(store)
    init(store)
    store.append(".git/hooks/pre-commit", "echo mine >> .git/ran\n")
    init(store)
    store.memtend("init", "--remove")
    assert bad_commit(store).code == 0
    assert store.read(".git/ran") == "pre-commit\nmine\n"


@pytest.mark.parametrize("existing", [shell_hook, tracked_folder])
def test_a_linked_worktree_installs_for_the_whole_clone(store, tmp_path, existing):
    existing(store)
    store.commit()
    store.git("worktree", "add", "-q", "--detach", str(tmp_path / "linked tree"))
    linked = Sandbox(tmp_path / "linked tree")
    init(linked)
    assert_guarded(linked)
    assert_guarded(store)
    assert store.read(".git/ran") == "pre-commit\n" * 2


def test_a_hook_whose_memtend_has_gone_says_so_in_one_line(store):
    init(store)
    hook = store.read(".git/hooks/pre-commit")
    store.write({".git/hooks/pre-commit": hook.replace(sys.executable, "/gone/python")})
    passed = bad_commit(store, env=GONE)
    assert passed.code == 0
    assert passed.err == "memtend is gone, so memory was not checked: install it again and run `memtend init`.\n"


def test_without_a_store_it_installs_and_says_how_to_start_one(repo):
    assert "`memtend init --new`" in init(repo)
    assert repo.status() == ""
    assert_guarded(repo.with_store())


@pytest.mark.parametrize(("args", "path"), [((), "memory"), (("notes/team",), "notes/team"), ((".",), ".")])
def test_new_starts_an_empty_store(repo, args, path):
    init(repo, "--new", *args)
    repo.stage().git("commit", "-m", "Start memory")
    assert [
        (store["root"] or ".", store["topics"]) for store in repo.memtend("check", "--format", "json").json["stores"]
    ] == [(path, 0)]


def test_a_new_store_is_still_in_order_after_its_first_topic(repo):
    init(repo, "--new")
    repo.memtend("write", "keys", "--description", "Who holds which key", "--fact", "The depot keeps a spare.")
    doctor = repo.memtend("doctor")
    assert (repo.root / "memory/keys.md").exists()
    assert doctor.code == 0, doctor.out


@pytest.mark.parametrize("args", [(), ("memory",)])
def test_new_leaves_an_existing_store_alone(store, args):
    init(store, "--new", *args)
    assert store.status() == ""
    assert store.read("memory/MEMORY.md") == INDEX


def test_old_findings_are_counted_with_the_way_to_a_baseline(store):
    store.commit({"memory/fonts.md": FONTS})
    store.append("memory/uploads.md", leaky_line())
    output = init(store)
    assert "Findings so far: 2 blocking. See `memtend check`.\nStart with 1 credential" in output
    assert "fails on 1 of these" in output
    assert "`memtend baseline`" in output


@pytest.mark.parametrize(
    ("files", "local", "shared"),
    [
        ({".claude/memory/project.md": "## Stack\n"}, ".claude/memory/personal.md", ".claude/memory/project.md"),
        ({"a [b]/.claude/memory/project.md": "## Stack\n"}, "a [b]/.claude/memory/personal.md", "personal.md"),
        ({"MEMORY.md": "", "memory/cards/a.md": topic("a", "b", "c")}, ".brigade/work/x", ".brigade/mcp.json"),
        ({".SYSTEMX/MEMORY/PROJECT.md": "# P\n"}, ".SYSTEMX/a/b/.env.prod", ".SYSTEMX/.env.example"),
        ({".SYSTEMX/MEMORY/PROJECT.md": "# P\n"}, ".SYSTEMX/a/site.pem", "site.pem"),
    ],
    ids=["code-conductor", "in a sub-project", "brigade", "dotsystemx", "only inside the store"],
)
def test_local_files_are_ignored(repo, files, local, shared):
    repo.commit(files)
    init(repo)
    assert repo.run("git", "check-ignore", local, shared).out == f"{local}\n"


def test_an_ignore_rule_is_the_glob_of_the_layout(repo):
    init(repo.write({"CLAUDE.md": "# Rules\n"}))
    assert "/**/CLAUDE.local.md" in repo.read(".git/info/exclude").splitlines()


@pytest.mark.parametrize(
    ("files", "args", "message"),
    [
        ({".memtend.toml": "exclud = []\n"}, (), "unknown key"),
        ({}, ("--new", "../outside"), "outside"),
        ({".gitignore": "private/\n"}, ("--new", "private"), "git ignores it"),
        ({}, ("--rev", "v1.0"), "--rev needs --repo-url"),
    ],
    ids=["broken config", "outside the repo", "ignored folder", "rev alone"],
)
def test_a_refusal_installs_nothing(store, files, args, message):
    contents, wiring = store.write(files).contents(), wiring_of(store)
    result = store.memtend("init", *args)
    assert result.code == 2
    assert message in result.err
    assert store.contents() == contents
    assert wiring_of(store) == wiring


def test_outside_git_it_says_what_to_do(tmp_path):
    result = Sandbox(tmp_path).memtend("init", "--new")
    assert result.code == 2
    assert "git init" in result.err


@pytest.mark.parametrize(("name", "order"), [("pre-commit", "before"), ("pre-push", "after")])
def test_it_says_truly_when_a_hook_that_was_there_runs(store, name, order):
    program(store, f".git/hooks/{name}", SHELL_HOOK)
    assert f".git/hooks.before-memtend/{name}, and runs {order} memtend's." in init(store)


def test_it_speaks_of_no_index_where_there_is_none(repo):
    repo.commit({"CLAUDE.md": "- Indent with tabs.\n"})
    output = init(repo)
    assert output.startswith("Instruction files: 1\n")
    assert "index" not in output


def test_findings_of_low_priority_are_named_with_the_command_that_lists_them(store):
    assert "Findings so far: 2 of low priority. See `memtend check --all`." in init(store, "--today", "2028-01-01")
