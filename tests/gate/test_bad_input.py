import codecs
import os
import shutil

import pytest

from memtend import limits
from tests.support import FONTS, INDEX, INVOICES, UPLOADS, Sandbox

FILES = {
    "memory/MEMORY.md": INDEX + "- [Gone](gone.md) — a file that was removed\n",
    "memory/uploads.md": UPLOADS + "- Deploys are frozen [until: 2026-03-01]\n",
    "memory/invoices.md": INVOICES,
    "memory/fonts.md": FONTS,
}
EXPECTED = [("dead-index-link", 5), ("orphan", 1), ("expired", 7)]


def seen(repo, *args, cwd="."):
    return [(finding["rule"], finding["line"]) for finding in repo.findings(*args, cwd=cwd)]


@pytest.mark.parametrize("mode", [(), ("--staged",)], ids=["files", "staged"])
@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.encode(), id="clean"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(lambda text: codecs.BOM_UTF8 + text.encode(), id="bom"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-16"), id="utf-16"),
    ],
)
def test_files_as_windows_saves_them(repo, save, mode):
    repo.stage({name: save(text) for name, text in FILES.items()})
    assert seen(repo, *mode) == EXPECTED


@pytest.mark.parametrize("mode", [(), ("--staged",)], ids=["files", "staged"])
@pytest.mark.parametrize("name", ["uploads à refaire.md", "uploads.MD", "uploads-e\u0301.md", "uploads [v2].md"])
def test_unusual_names(tmp_path, name, mode):
    repo = Sandbox.create(tmp_path / "mon dépôt")
    files = {
        path.replace("uploads.md", name): text.replace("(uploads.md)", f"(<{name}>)") for path, text in FILES.items()
    }
    repo.stage({f"-my memory/{path}": text for path, text in files.items()})
    assert seen(repo, *mode) == EXPECTED


def test_from_a_subfolder_and_a_linked_worktree(repo, tmp_path):
    repo.commit({**FILES, "src/app.py": ""})
    assert repo.findings(cwd="src") == repo.findings()
    assert seen(repo, "fonts.md", cwd="memory") == [("orphan", 1)]
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert Sandbox(tmp_path / "linked").findings() == repo.findings()


def test_outside_git(repo):
    shutil.rmtree(repo.write(FILES).root / ".git")
    assert seen(repo) == seen(repo, "memory") == EXPECTED
    assert repo.memtend("audit").code == 1
    result = repo.memtend("check", "--staged")
    assert (result.code, "needs a git repository" in result.err) == (2, True)


def test_an_ignored_store_is_checked_when_it_is_named(repo):
    repo.write({**FILES, ".gitignore": "memory/\n"})
    assert (repo.memtend("check").code, seen(repo, "memory")) == (2, EXPECTED)


def test_no_store(repo):
    result = repo.write({"README.md": "# Shop\n"}).memtend("check")
    assert (result.code, "no memory store found" in result.err) == (2, True)


@pytest.mark.parametrize("mode", [(), ("--staged",)], ids=["files", "staged"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(lambda: b"caf\xe9", "line 1 is not valid UTF-8", id="undecodable"),
        pytest.param(lambda: bytes(range(256)), "it is binary, not text", id="binary"),
        pytest.param(lambda: b"a" * (limits.FILE_BYTES + 1), "it is larger than the limit of 8 MiB", id="too-large"),
        pytest.param("invoices.md", "it is a symlink loop", id="symlink-loop"),
        pytest.param("../../outside.md", "it is a symlink that leads out of the repo", id="symlink-out"),
        pytest.param("nothing.md", "it is a symlink to nothing", id="symlink-dangling"),
    ],
)
def test_an_unreadable_file_is_one_message_and_the_rest_is_checked(repo, content, cause, mode):
    (repo.root.parent / "outside.md").write_text(INVOICES)
    repo.write(FILES).write({"memory/invoices.md": content() if callable(content) else None})
    if not callable(content):
        os.symlink(content, repo.root / "memory/invoices.md")
    found = repo.stage().findings(*mode)
    assert [f["message"] for f in found if f["path"] == "memory/invoices.md"] == [f"was not checked: {cause}"]
    assert [(f["rule"], f["line"]) for f in found if f["rule"] != "unreadable"] == EXPECTED


def test_no_check_passes_a_file_that_it_could_not_read(store):
    store.write({"memory/uploads.md": b"caf\xe9"})
    assert store.blocking("--check", "credentials") == [("unreadable", "memory/uploads.md")]


def test_an_unreadable_index_does_not_make_every_topic_an_orphan(store):
    assert store.write({"memory/MEMORY.md": b"caf\xe9"}).blocking() == [("unreadable", "memory/MEMORY.md")]


def test_an_image_and_a_symlink_to_a_topic_are_fine(store):
    os.symlink("uploads.md", store.root / "memory/alias.md")
    assert store.write({"memory/chart.png": bytes(range(256))}).findings() == []


def test_a_store_with_too_many_files_is_refused(store, monkeypatch):
    monkeypatch.setattr(limits, "STORE_FILES", 2)
    result = store.memtend("check")
    assert (result.code, "memory: 3 files are more than the limit of 2" in result.err) == (2, True)


def test_a_ref_that_looks_like_an_option_is_not_one(store):
    result = store.memtend("check", "--since=--output=pwned")
    assert (result.code, "no such commit" in result.err, store.status()) == (2, True, "")


def test_the_remedy_for_an_unsafe_repo_is_passed_on(store, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert f"`git config --global --add safe.directory {store.root}`" in store.memtend("check").err
