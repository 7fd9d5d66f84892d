"""Real pushes to a bare repository that has the hook."""

import pytest

from tests.support import FONTS, INDEX, UPLOADS, Sandbox, leaky_line, password

NOTE = "memory/uploads.md"
ORPHAN = {"memory/fonts.md": FONTS}
LEAK = {NOTE: UPLOADS + leaky_line()}
HARMLESS = {NOTE: UPLOADS + "- The second try waits for a second.\n"}
LAX = "[rules.orphan]\nblocks = false\n"


@pytest.fixture
def server(store, tmp_path):
    """Empty, and the `origin` of `store`."""
    server = Sandbox(tmp_path / "memory server.git")
    store.git("init", "-q", "--bare", str(server.root))
    store.git("remote", "add", "origin", str(server.root))
    return server


def guard(store, server, files=None):
    """Put what `store` has, and these files, on the server. Then install the hook."""
    store.commit(files)
    store.git("push", "-q", "origin", "main")
    assert store.memtend("pre-receive", "--install", server.root).code == 0


def push(store, *refs):
    result = store.run("git", "push", "origin", *(refs or ["HEAD"]))
    assert password() not in result.output
    assert "Traceback" not in result.output
    return result


def test_a_good_push_passes_in_silence_despite_old_debt(store, server):
    guard(store, server, ORPHAN)
    head = store.commit(HARMLESS)
    result = push(store)
    assert result.code == 0
    assert "remote:" not in result.err
    assert server.git("rev-parse", "main").strip() == head


def test_a_refused_push_leaves_nothing_on_the_server(store, server):
    guard(store, server)
    leaked = store.commit(LEAK)
    store.commit({NOTE: UPLOADS})
    result = push(store)
    assert result.code == 1
    assert f"{NOTE}:7: credential" in result.err
    assert leaked[:12] in result.err
    assert server.run("git", "cat-file", "-e", leaked).code != 0
    assert not any(password().encode() in file.read_bytes() for file in server.root.rglob("*") if file.is_file())


def test_hints_name_no_path_of_the_server(store, server):
    guard(store, server)
    store.commit(ORPHAN)
    git = store.run("sh", "-c", "command -v git").out.strip()
    result = store.run(git, "push", "origin", "main", env={"PATH": git.rpartition("/")[0]})
    assert "`memtend " in result.err


@pytest.mark.parametrize(("files", "code"), [({}, 0), (ORPHAN, 1), (LEAK, 1)], ids=["healthy", "orphan", "credential"])
def test_the_first_push_introduces_everything(store, server, files, code):
    assert server.memtend("pre-receive", "--install").code == 0
    store.commit(files)
    assert push(store).code == code


@pytest.mark.parametrize("ref", ["refs/heads/topic", "refs/tags/v1", "refs/agents/7"])
def test_a_new_ref_is_judged_against_the_commit_that_it_builds_on(store, server, ref):
    guard(store, server, ORPHAN)
    store.commit(HARMLESS)
    assert push(store, f"HEAD:{ref}").code == 0
    store.commit(LEAK)
    assert push(store, f"HEAD:{ref}-b").code == 1


def test_an_annotated_tag_is_judged_and_one_on_a_blob_is_not(store, server):
    guard(store, server)
    store.git("tag", "key", f"HEAD:{NOTE}")
    assert push(store, "key").code == 0
    store.commit(LEAK)
    store.git("tag", "-am", "Release", "v1")
    assert "refs/tags/v1" in push(store, "v1").err
    assert server.git("tag") == "key\n"


def test_refs_that_bring_no_commit_pass(store, server):
    guard(store, server, LEAK)
    assert push(store, "main:refs/heads/copy").code == 0
    assert push(store, ":copy").code == 0
    assert push(store, "+main^:main").code == 0


def test_a_forced_push_may_rewrite_old_debt_but_not_add_to_it(store, server):
    guard(store, server, ORPHAN)
    store.git("checkout", "-q", "--orphan", "rewritten")
    store.commit(HARMLESS)
    assert push(store, "+HEAD:main").code == 0
    store.stage(LEAK).git("commit", "-q", "--amend", "--no-edit")
    assert push(store, "+HEAD:main").code == 1


def test_merging_the_default_branch_does_not_make_its_debt_new(store, server):
    store.git("switch", "-qc", "topic")
    store.commit(HARMLESS)
    store.git("push", "-q", "origin", "topic")
    store.git("switch", "-q", "main")
    guard(store, server, ORPHAN)
    store.git("switch", "-q", "topic")
    store.git("merge", "-q", "--no-edit", "main")
    assert push(store).code == 0


def test_one_bad_ref_refuses_them_all_and_is_named_once(store, server):
    guard(store, server)
    store.commit(HARMLESS)
    store.git("switch", "-qc", "bad")
    store.commit(ORPHAN)
    result = push(store, "main", "bad", "bad:refs/tags/a")
    assert result.code == 1
    assert result.err.count("memory/fonts.md:1") == 1
    assert "memtend: refs/heads/bad" in result.err
    assert server.git("rev-list", "--all", "--count") == "2\n"


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({".memtend.toml": LAX}, id="rule relaxed"),
        pytest.param({".memtend.toml": 'exclude = ["memory/"]\n'}, id="store excluded"),
        pytest.param({"pyproject.toml": "[tool.memtend.rules.orphan]\nblocks = false\n"}, id="pyproject.toml"),
        pytest.param(None, id="baseline"),
    ],
)
def test_a_push_cannot_bring_its_own_terms(store, server, files):
    guard(store, server)
    store.write(ORPHAN)
    store.write(files) if files else store.memtend("baseline")
    store.commit()
    result = push(store)
    assert result.code == 1
    assert "not by its own" in result.err


def test_a_config_on_another_branch_does_not_count(store, server):
    guard(store, server)
    store.git("switch", "-qc", "topic")
    store.commit({".memtend.toml": LAX})
    assert "edits the config: `rules.orphan`" in push(store).err
    store.commit(ORPHAN)
    assert push(store).code == 1


def test_the_default_branchs_config_counts_unless_the_server_has_its_own(store, server):
    guard(store, server, {".memtend.toml": LAX})
    store.commit(ORPHAN)
    server.write({".memtend.toml": ""})
    assert push(store).code == 1
    server.write({".memtend.toml": None})
    assert push(store).code == 0


@pytest.mark.parametrize("name", [".memtend.toml", ".memtend-baseline", ".secrets.baseline"])
def test_a_broken_file_on_the_branch_does_not_refuse_its_own_repair(store, server, name):
    guard(store, server, {name: "{broken\n"})
    store.commit({name: None, **HARMLESS})
    result = push(store)
    assert result.code == 0
    assert "Judged without this file" in result.err


@pytest.mark.parametrize("name", [".memtend-baseline", ".secrets.baseline"])
def test_a_broken_baseline_does_not_take_the_teams_patterns_away(store, server, name):
    guard(store, server, {".memtend.toml": "credentials.patterns.badge = 'BADGE-[0-9]{4}'\n", name: "{"})
    store.commit({NOTE: f"{UPLOADS}- Ask for BADGE-2291.\n"})
    assert f"{NOTE}:7: credential" in push(store).err


def test_a_broken_config_of_the_servers_refuses(store, server):
    guard(store, server)
    server.write({".memtend.toml": "exclud = []\n"})
    store.commit(HARMLESS)
    result = push(store)
    assert result.code == 1
    assert "did you mean `exclude`" in result.err


def test_a_new_suppression_passes_and_is_listed(store, server):
    guard(store, server)
    store.commit({"memory/fonts.md": FONTS + "\n<!-- memtend: ignore-file orphan -->\n"})
    result = push(store)
    assert result.code == 0
    assert "silences `orphan` for the whole file" in result.err


def test_a_replace_ref_does_not_hide_a_commit(store, server):
    guard(store, server)
    harmless = store.commit(HARMLESS)
    store.git("reset", "-q", "--hard", "HEAD^")
    leaked = store.commit(LEAK)
    assert push(store, f"{harmless}:refs/replace/{leaked}").code == 0
    assert push(store).code == 1


def test_deleting_the_index_does_not_switch_the_gate_off(store, server):
    guard(store, server)
    store.commit({"memory/MEMORY.md": None, **LEAK})
    assert "credential" in push(store).err


def test_a_repository_with_a_work_tree_can_be_guarded_too(store, tmp_path):
    assert store.memtend("pre-receive", "--install").code == 0
    clone = store.clone(tmp_path / "clone")
    clone.commit({"memory/MEMORY.md": INDEX + "\n"})
    assert push(clone, "HEAD:refs/heads/good").code == 0
    clone.commit(ORPHAN)
    assert "memory/fonts.md:1: orphan" in push(clone, "HEAD:refs/heads/bad").err


def test_installing_twice_changes_nothing(server):
    assert "Installed" in server.memtend("pre-receive", "--install").out
    assert "Already installed" in server.memtend("pre-receive", "--install").out


def test_a_hook_that_was_there_still_gets_the_push_and_may_refuse_it(store, server):
    server.write({"hooks/pre-receive": "#!/bin/sh\n! grep refs/heads/frozen\n"})
    (server.root / "hooks" / "pre-receive").chmod(0o755)
    guard(store, server)
    server.memtend("pre-receive", "--install")
    store.commit(HARMLESS)
    assert push(store, "HEAD:refs/heads/frozen").code == 1
    assert push(store).code == 0
    store.commit(ORPHAN)
    assert push(store).code == 1


def test_a_hook_that_git_would_not_run_is_not_installed(server):
    server.git("config", "core.hooksPath", "shared-hooks")
    result = server.memtend("pre-receive", "--install")
    assert result.code == 2
    assert "core.hooksPath" in result.err


@pytest.mark.parametrize("line", ["main\n", f"{'0' * 40} {'1' * 40} refs/heads/main\n"], ids=["words", "no object"])
def test_input_that_git_would_not_send_is_an_error(server, line):
    result = server.run("memtend", "pre-receive", stdin=line)
    assert result.code == 2
    assert result.err.count("\n") == 1
