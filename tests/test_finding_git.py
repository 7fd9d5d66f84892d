"""How git is found, and what happens without it."""

import os
import shutil

import pytest

from tests.support import INDEX, INVOICES, UPLOADS, Sandbox


@pytest.mark.skipif(os.name == "nt", reason="every other test does this there")
def test_git_is_found_by_the_extensions_of_windows(store, tmp_path, monkeypatch):
    (tmp_path / "git.exe").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PATHEXT", os.pathsep.join([".com", ".exe"]))
    assert store.memtend("check", "--staged").code == 0


def test_without_git_a_repo_is_refused_and_a_plain_folder_is_checked(store, tmp_path):
    plain = Sandbox(tmp_path / "plain").write({"MEMORY.md": INDEX, "uploads.md": UPLOADS, "invoices.md": INVOICES})
    hook, env = shutil.which("memory-all"), {"PATH": str(tmp_path)}
    result = store.run(hook, env=env)
    assert (result.code, result.err) == (2, "memtend: git is not installed, or not on PATH\n")
    assert plain.run(hook, env=env).code == 0
