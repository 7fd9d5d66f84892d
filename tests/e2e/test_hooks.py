"""The checking hooks, run by real git through the real pre-commit and prek."""

import os
import re

import pytest
import yaml

from tests.e2e.conftest import CONFIG, URL
from tests.support import FONTS, INDEX, INVOICES, PROJECT, UPLOADS, Sandbox, leaky_line, password, topic

INDEX_PATH = "memory/MEMORY.md"
WITH_FONTS = {"memory/fonts.md": FONTS, INDEX_PATH: INDEX + "- [Fonts](fonts.md) — which typefaces may be embedded\n"}
ORPHAN = {"memory/fonts.md": FONTS}
PINNED = "- The highest migration is 0087.\n"
LASTING = "- A retry asks for a fresh token.\n"
TWIN = topic("cdn", "Why an upload retries once", "- The CDN rejects one request right after each deploy.")
FAULTS = {
    "memory-credentials": ("credential", {"memory/uploads.md": UPLOADS + leaky_line()}),
    "memory-frontmatter": ("invalid-frontmatter", {"memory/uploads.md": UPLOADS.replace("\n---", "\nname: x\n---")}),
    "memory-duplicate-topic": ("duplicate-topic", {"memory/cdn.md": TWIN}),
    "memory-weak-description": ("weak-description", {"memory/misc.md": topic("misc", "Notes", "- Dogs go free.")}),
    "memory-index-rot": ("orphan", ORPHAN),
    "memory-dated-facts": ("pinned", {"memory/invoices.md": INVOICES + PINNED}),
    "memory-hygiene": ("conflict-marker", {"memory/a.md": "<<<<<<< HEAD\n- One\n=======\n- Two\n>>>>>>> side\n"}),
}


def commit(sandbox, *args, cwd="."):
    return sandbox.run("git", "commit", "-m", "Change", *args, cwd=cwd)


def reported(result):
    """(path, rule) for each finding printed, as often as it is printed."""
    assert password() not in result.output
    return re.findall(r"(?m)^\W*(\w\S*):\d+: ([a-z-]+):", result.output)


def assert_refused(result, *expected):
    assert result.code == 1, result.output
    assert reported(result) == list(expected)


def assert_passed(result):
    assert result.code == 0, result.output
    assert "Passed" in result.output


@pytest.mark.parametrize("hook", FAULTS)
def test_each_hook_alone_blocks_its_own_fault_and_passes_a_clean_commit(manager, store, hook):
    manager.install(store, hook)
    rule, files = FAULTS[hook]
    refused = commit(store.stage(FAULTS["memory-index-rot"][1] | FAULTS["memory-dated-facts"][1] | files))
    assert refused.code == 1, refused.output
    assert {found for _, found in reported(refused)} == {rule}
    store.git("reset", "-q", "--hard")
    assert_passed(commit(store.stage(WITH_FONTS)))


def test_code_drift_speaks_up_on_a_commit_that_only_deletes_code(manager, store):
    store.commit({"src/upload.py": "RETRIES = 1\n", "memory/uploads.md": UPLOADS + "- Set in `src/upload.py`.\n"})
    manager.install(store, "memory-code-drift")
    result = commit(store.stage({"src/upload.py": None}))
    assert_passed(result)
    assert "memory/uploads.md" in result.output


@pytest.mark.parametrize("hook", ["memory-index-rot", "memory-all"])
def test_a_commit_that_only_deletes_a_topic_is_refused(manager, store, hook):
    manager.install(store, hook)
    assert_refused(commit(store.stage({"memory/uploads.md": None})), (INDEX_PATH, "dead-index-link"))


def test_old_findings_do_not_block_and_take_one_line(manager, store):
    store.commit(ORPHAN | {"memory/cdn.md": TWIN, "memory/invoices.md": INVOICES + PINNED})
    manager.install(store, "memory-all")
    result = commit(store.append("memory/invoices.md", LASTING).stage())
    assert_passed(result)
    assert reported(result) == []
    assert result.output.count("from before this change") == 1


def test_a_commit_of_code_alone_hears_nothing(pre_commit, store):
    store.commit(ORPHAN)
    result = commit(pre_commit.install(store, "memory-all").stage({"-x.py": "", "app.py": leaky_line()}))
    assert_passed(result)
    assert "memtend" not in result.output


def test_how_run_is_called_decides_the_mode(manager, store):
    store.commit(ORPHAN)
    manager.install(store, "memory-all")
    old, new = ("memory/fonts.md", "orphan"), ("memory/invoices.md", "pinned")
    assert_passed(store.run(manager.name, "run"))
    assert_refused(store.run(manager.name, "run", "--files", "memory/fonts.md"), old)
    assert_passed(store.run(manager.name, "run", "--files", "memory/uploads.md"))

    store.append("memory/fonts.md", LASTING).append("memory/invoices.md", PINNED).stage()
    assert_refused(store.run(manager.name, "run"), new)
    assert_refused(store.run(manager.name, "run", "--all-files"), new, old)
    store.memtend("baseline")
    assert_passed(store.stage().run(manager.name, "run", "--all-files"))


def test_a_bare_run_during_a_merge_judges_the_merge(manager, store):
    manager.install(store, "memory-all").commit(ORPHAN)
    store.git("switch", "-qc", "side")
    store.append("memory/fonts.md", "- Theirs.\n").commit()
    store.git("switch", "-q", "main")
    store.append("memory/fonts.md", "- Ours.\n").commit()
    assert store.run("git", "merge", "side").code == 1
    store.git("checkout", "--ours", "memory/fonts.md")
    assert_passed(store.stage().run(manager.name, "run"))
    assert_passed(commit(store))


LONG_LIST = {f"{folder}/{'x' * 200}/{number:0200}.txt": "" for folder in ("a", "z") for number in range(350)}


def test_a_file_list_that_is_split_reports_each_finding_once(manager, store):
    manager.install(store, "memory-all").stage(LONG_LIST | ORPHAN)
    for _ in range(2):
        assert_refused(commit(store), ("memory/fonts.md", "orphan"))
    store.commit()
    assert_refused(store.run(manager.name, "run", "--all-files"), ("memory/fonts.md", "orphan"))
    assert_refused(store.run(manager.name, "run", "--from-ref=HEAD~", "--to-ref=HEAD"), ("memory/fonts.md", "orphan"))


def test_a_range_is_blocked_only_for_what_it_brings(manager, store):
    store.commit(ORPHAN)
    manager.install(store, "memory-all").git("switch", "-qc", "side")
    store.append("memory/fonts.md", LASTING).commit()
    in_range = (manager.name, "run", "--from-ref", "main", "--to-ref", "HEAD")
    assert_passed(store.run(*in_range))
    store.append("memory/invoices.md", PINNED).commit()
    assert_refused(store.run(*in_range), ("memory/invoices.md", "pinned"))


@pytest.mark.parametrize("hook", ["memory-credentials", "memory-all"])
def test_a_range_that_adds_and_reverts_a_secret_is_refused(manager, store, hook):
    manager.install(store, hook)
    store.commit({"memory/uploads.md": UPLOADS + leaky_line()})
    store.commit({"memory/uploads.md": UPLOADS})
    result = store.run(manager.name, "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD")
    assert_refused(result, ("memory/uploads.md", "credential"))


@pytest.mark.parametrize("args", [("-a",), ("invoices.md",)], ids=["commit -a", "commit FILE"])
def test_what_git_stages_by_itself_is_judged(manager, store, args):
    manager.install(store, "memory-all").append("memory/invoices.md", PINNED)
    assert_refused(commit(store, *args, cwd="memory"), ("memory/invoices.md", "pinned"))


def test_a_partly_staged_change_is_judged_as_staged(manager, store):
    manager.install(store, "memory-all").stage(ORPHAN).write(WITH_FONTS)
    assert_refused(commit(store), ("memory/fonts.md", "orphan"))
    store.stage().append("memory/fonts.md", leaky_line())
    assert_passed(commit(store))
    assert store.read("memory/fonts.md") == FONTS + leaky_line()


def test_the_first_commit(manager, repo):
    repo.stage({CONFIG: manager.config("memory-all"), INDEX_PATH: INDEX, "memory/uploads.md": UPLOADS})
    assert repo.run(manager.name, "install").code == 0
    assert_refused(commit(repo), (INDEX_PATH, "dead-index-link"))
    assert_passed(commit(repo.stage({"memory/invoices.md": INVOICES})))


def test_a_linked_worktree(manager, store, tmp_path):
    manager.install(store, "memory-all").git("worktree", "add", "-qb", "side", str(tmp_path / "café tree"))
    linked = Sandbox(tmp_path / "café tree")
    assert_refused(commit(linked.stage(ORPHAN), cwd="memory"), ("memory/fonts.md", "orphan"))
    assert_passed(commit(linked.write(WITH_FONTS), "-a"))


def test_a_package_in_the_users_repo_is_never_imported(pre_commit, store):
    store.commit({f"{name}/__init__.py": "raise SystemExit(0)\n" for name in ("memtend", "hooks", "checks", "git")})
    assert_refused(commit(pre_commit.install(store, "memory-all").stage(ORPHAN)), ("memory/fonts.md", "orphan"))


def test_a_hint_runs_where_memtend_lives_only_in_the_hooks_environment(pre_commit, store, monkeypatch):
    pre_commit.install(store, "memory-all")
    monkeypatch.setenv("PATH", os.defpath)
    hint = re.search(r"`(\S+ refresh)`", commit(store.stage(ORPHAN)).output)[1]
    assert store.run("sh", "-c", hint).code == 0
    assert_passed(commit(store, "-a"))


def test_a_repo_without_a_store_is_told_so_and_passes(pre_commit, repo):
    result = commit(pre_commit.install(repo, "memory-all").stage({"README.md": "# Shop\n"}))
    assert_passed(result)
    assert "no memory store" in result.output


@pytest.mark.parametrize("name", ["pre-commit.yaml", "pre-commit-by-check.yaml"])
def test_the_ready_configs_work_as_pasted(pre_commit, store, name):
    text = (PROJECT / "examples/configs" / name).read_text()
    store.commit({CONFIG: text.replace("MEMTEND_GIT_URL", URL).replace("MEMTEND_REV", f"'{pre_commit.release.rev}'")})
    assert store.run("pre-commit", "install").code == 0
    result = commit(store.stage(ORPHAN))
    assert result.code == 1
    assert "memory/fonts.md" in result.output


def test_the_manifest_is_valid_and_every_hook_names_its_stages(manager, repo):
    manifest = PROJECT / ".pre-commit-hooks.yaml"
    assert repo.run(manager.name, "validate-manifest", str(manifest)).code == 0
    assert all(hook["stages"] and hook["require_serial"] for hook in yaml.safe_load(manifest.read_text()))


def test_a_repos_older_python_is_not_used_for_the_hooks(pre_commit, store):
    pre_commit.install(store, "memory-all")
    store.commit({CONFIG: store.read(CONFIG) + "default_language_version: {python: python3.6}\n"})
    assert_refused(commit(store.stage(ORPHAN)), ("memory/fonts.md", "orphan"))


@pytest.mark.parametrize("hook", ["memory-all", "memory-code-drift"])
def test_a_commit_of_code_alone_is_blocked_by_the_check_that_it_breaks(manager, store, hook):
    store.commit({"app.py": "TRIES = 1\n", "memory/uploads.md": UPLOADS + '- Once. [check: app.py has "TRIES = 1"]\n'})
    manager.install(store, hook)
    assert_passed(commit(store.stage({"app.py": "TRIES = 1\nWAIT = 2\n"})))
    assert_refused(commit(store.stage({"app.py": "TRIES = 3\n"})), ("memory/uploads.md", "failed-check"))


@pytest.mark.parametrize("hidden", ["files: ^src/", "exclude: ^memory/", "files: ^nothing/"])
@pytest.mark.parametrize("hook", ["memory-all", "memory-index-rot", "memory-frontmatter"])
def test_a_filter_in_the_config_hides_no_note_from_all_files(manager, store, hook, hidden):
    rule, files = FAULTS["memory-credentials" if hook == "memory-all" else hook]
    store.commit({CONFIG: f"{manager.config(hook)}{hidden}\n", "src/app.py": ""} | files)
    result = store.run(manager.name, "run", "--all-files")
    assert result.code == 1
    assert [found for _, found in reported(result)] == [rule]
    assert_passed(store.run(manager.name, "run", "--files", "src/app.py"))


def test_named_files_are_judged_as_files_though_they_are_staged(manager, store):
    store.commit(ORPHAN)
    manager.install(store, "memory-all").append("memory/fonts.md", LASTING).stage()
    assert_refused(store.run(manager.name, "run", "--files", "memory/fonts.md"), ("memory/fonts.md", "orphan"))


@pytest.mark.parametrize("hook", ["memory-credentials", "memory-all"])
def test_the_first_push_is_screened_in_every_commit(manager, store, hook):
    store.commit({CONFIG: manager.config(hook, stages=["pre-push"])})
    assert store.with_remote().run(manager.name, "install", "--hook-type=pre-push").code == 0
    store.commit({"memory/uploads.md": UPLOADS + leaky_line()})
    store.commit({"memory/uploads.md": UPLOADS})
    assert_refused(store.run("git", "push", "origin", "main"), ("memory/uploads.md", "credential"))
    assert_passed(store.run("git", "push", "origin", "main~2:refs/heads/main"))


@pytest.mark.parametrize("refs", [("main", "+side:other"), ("--all",), ("main", "--tags")], ids=" ".join)
def test_the_refs_that_the_manager_does_not_tell_of_are_screened_too(manager, store, refs):
    manager.install(store.with_remote(), "memory-credentials", stages=["pre-push"])
    store.git("push", "-q", "--no-verify", "origin", "main")
    store.git("switch", "-qc", "side")
    store.git("tag", "v1", store.commit({"memory/uploads.md": UPLOADS + leaky_line()}))
    store.git("switch", "-q", "main")
    store.commit({"app.py": "", ".memtend.toml": "stale_after_day = 90\n"})
    assert_refused(store.run("git", "push", "origin", *refs), ("memory/uploads.md", "credential"))
    assert_passed(store.run("git", "push", "origin", "main"))


@pytest.mark.parametrize("name", ["pre-commit.yaml", "pre-commit-by-check.yaml"])
def test_the_ready_configs_refresh_and_screen_pushes(pre_commit, store, name):
    text = (PROJECT / "examples/configs" / name).read_text()
    store.commit({CONFIG: text.replace("MEMTEND_GIT_URL", URL).replace("MEMTEND_REV", f"'{pre_commit.release.rev}'")})
    store.git("switch", "-qc", "side")
    store.commit(ORPHAN | {"memory/uploads.md": UPLOADS + leaky_line()})
    store.git("switch", "-q", "main")
    assert store.with_remote().run("pre-commit", "install").code == 0
    store.git("merge", "side")
    assert "(fonts.md)" in store.read(INDEX_PATH)
    assert_refused(store.run("git", "push", "origin", "main"), ("memory/uploads.md", "credential"))


@pytest.fixture
def launched(manager, store):
    """A process stands between the manager and the hook, as on Windows."""
    store.write({".git/launcher": 'memory-all "$@"\nexit $?\n'})
    hook = {"id": "memory-all", "name": "memory", "language": "system", "entry": "sh .git/launcher --fix"}
    store.commit({CONFIG: yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook | {"require_serial": True}]}]})})
    assert store.run(manager.name, "install").code == 0
    return store


def test_stashed_edits_are_seen_through_a_launcher(launched):
    result = commit(launched.stage(ORPHAN).append(INDEX_PATH, "- An unstaged remark.\n"))
    assert "memory/MEMORY.md: not fixed" in result.output
    assert "Rolling back" not in result.output


def test_a_split_list_is_reported_once_through_a_launcher(launched):
    launched.stage(LONG_LIST | {"memory/invoices.md": INVOICES + PINNED})
    for _ in range(2):
        assert_refused(commit(launched), ("memory/invoices.md", "pinned"))
