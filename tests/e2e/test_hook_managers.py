"""`init` under the real husky and the real lefthook."""

import os
import shutil

import pytest

from tests.programs import program
from tests.support import FONTS, UPLOADS, leaky_line

THEIRS = "echo ran >> .git/ran"
LEFTHOOK = f"# Ours.\npre-commit:\n  jobs:\n    - name: lint\n      run: {THEIRS}\n"


def install(repo, manager):
    result = repo.run(program(manager), *["install"] * (manager == "lefthook"))
    assert result.code == 0, result.output


@pytest.fixture(params=["husky", "lefthook"])
def manager(request, store):
    store.commit(
        {".husky/pre-commit": f"{THEIRS}\nexit 0\n"} if request.param == "husky" else {"lefthook.yml": LEFTHOOK}
    )
    install(store, request.param)
    assert "git add" in store.memtend("init").out
    store.commit()
    return request.param


def leak(repo, env=None):
    return repo.stage({"memory/uploads.md": UPLOADS + leaky_line()}).run("git", "commit", "-m", "Leak", env=env)


def test_the_gate_survives_a_reinstall_and_runs_once(store, manager):
    install(store, manager)
    assert store.memtend("doctor").code == 0
    store.memtend("init")
    assert store.status() == ""
    assert store.stage({"app.py": ""}).run("git", "commit", "-m", "Code").code == 0
    assert store.read(".git/ran") == "ran\n"
    result = leak(store)
    assert result.code == 1
    assert result.output.count("uploads.md:7: credential") == 1


def test_a_commit_that_only_deletes_is_checked(store, manager):
    assert store.stage({"memory/uploads.md": None}).run("git", "commit", "-m", "Drop").code == 1


def test_a_merge_refreshes_the_index(store, manager):
    store.git("switch", "-qc", "side")
    store.commit({"memory/fonts.md": FONTS})
    store.git("switch", "-q", "main")
    store.git("merge", "side")
    assert "(fonts.md)" in store.read("memory/MEMORY.md")


def test_a_teammate_gets_it_and_passes_with_one_line_without_memtend(store, manager, tmp_path):
    teammate = store.clone(tmp_path / "teammate")
    install(teammate, manager)
    assert leak(teammate).code == 1
    folders = [folder for folder in os.get_exec_path() if not shutil.which("memory-all", path=folder)]
    result = leak(teammate, {"PATH": os.pathsep.join(folders), "LEFTHOOK_BIN": shutil.which("lefthook") or ""})
    assert result.code == 0
    assert result.output.count("memtend is not installed") == 1


@pytest.mark.parametrize("extends", ["extends:\n  # Shared.\n  - base.yml\n", "extends: [base.yml]\n"])
def test_what_lefthook_extends_already_is_kept(store, extends):
    store.write({"lefthook.yml": extends + LEFTHOOK, "base.yml": ""}).memtend("init")
    assert (
        store.read("lefthook.yml").replace("- lefthook-memtend.yml\n  ", "").replace("lefthook-memtend.yml, ", "")
        == extends + LEFTHOOK
    )
    assert leak(store).code == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.toml", '# Ours.\n[pre-commit.commands.lint]\nrun = "true"\n'),
        (
            ".config/lefthook.toml",
            'extends = [\r\n  "base.yml",\r\n]\r\n[pre-commit.commands.lint]\r\nrun = "true"\r\n',
        ),
        (".lefthook.json", '{\n  "pre-commit": {"commands": {"lint": {"run": "true"}}}\n}\n'),
        ("lefthook.json", '{"extends": [], "pre-commit": {"commands": {"lint": {"run": "true"}}}}'),
        ("lefthook.jsonc", '// {Ours}\n{"pre-commit": {"commands": {"lint": {"run": "true //"},}}, /* End */}\n'),
        ("lefthook-local.yml", LEFTHOOK),
        ("ci/hooks.yml", LEFTHOOK),
    ],
)
def test_every_config_that_lefthook_reads_keeps_the_gate(store, monkeypatch, name, text):
    if name.startswith("ci/"):
        monkeypatch.setenv("LEFTHOOK_CONFIG", name)
    install(store.write({name: text, "base.yml": ""}), "lefthook")
    assert store.memtend("init").code == 0
    install(store, "lefthook")
    edited = iter(store.read(name))
    assert all(character in edited for character in text), "the edit only inserts"
    assert "uploads.md:7: credential" in leak(store).output


@pytest.mark.parametrize("how", ["from another branch", "removed again"])
def test_a_push_is_screened_though_head_shows_no_change(store, manager, how):
    store.with_remote().git("push", "-qu", "origin", "main")
    if how == "from another branch":
        store.git("switch", "-qc", "side")
    store.commit({"memory/uploads.md": UPLOADS + leaky_line()})
    if how == "from another branch":
        store.git("switch", "-q", "main")
    else:
        store.commit({"memory/uploads.md": UPLOADS})
    result = store.run("git", "push", "origin", "--all")
    assert result.code == 1
    assert "uploads.md:7: credential" in result.output


def test_a_push_with_nothing_to_send_passes_whatever_is_checked_out(store, manager):
    store.with_remote().git("push", "-qu", "origin", "main")
    store.git("switch", "-qc", "side")
    store.commit({"memory/uploads.md": UPLOADS + leaky_line()})
    assert store.run("git", "push", "origin", "main").code == 0


def test_a_push_without_memtend_says_so(store, manager):
    store.with_remote().git("config", "--unset", "memtend.path")
    folders = [folder for folder in os.get_exec_path() if not shutil.which("memtend", path=folder)]
    env = {"PATH": os.pathsep.join(folders), "LEFTHOOK_BIN": shutil.which("lefthook") or ""}
    result = store.run("git", "push", "origin", "main", env=env)
    assert result.code == 0
    assert result.output.count("the push was not screened for credentials") == 1


def test_a_husky_script_that_reads_the_refs_and_exits_keeps_both_jobs(store):
    store.commit({".husky/pre-push": "cat > .git/theirs\nexit 0\n"})
    install(store, "husky")
    store.with_remote().memtend("init")
    head = store.commit()
    store.git("push", "-q", "origin", "main")
    assert store.read(".git/theirs") == f"refs/heads/main {head} refs/heads/main {'0' * 40}\n"
    store.commit({"memory/uploads.md": UPLOADS + leaky_line()})
    assert store.run("git", "push", "origin", "main").code == 1


def test_init_renews_the_push_hook_of_an_earlier_release_and_keeps_the_teams_choice(store, manager):
    store.memtend("init", "--no-fix")
    store.commit()
    path = ".husky/pre-push" if manager == "husky" else "lefthook-memtend.yml"
    store.write({path: store.read(path).replace(" pre-push;", " pre-push || [ $? != 1 ];")})
    assert "the pre-push hook is outdated" in store.memtend("doctor").out
    store.memtend("init")
    assert store.status() == ""
