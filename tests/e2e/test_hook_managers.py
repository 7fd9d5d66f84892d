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
