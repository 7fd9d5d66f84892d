import json
import os
import sys
from datetime import date

import pytest

from memtend.edit.plan import Plan
from memtend.edit.runner import apply, editing
from memtend.stores.workspace import workspace_of
from tests.support import FONTS, INDEX, UPLOADS, leaky_line, password

RECEIPT = ".memtend/runs/1/receipt.json"
# The real command, which is killed just before it replaces or removes a file for the Nth time.
KILLED = """
import os, signal, sys
from memtend.cli.main import main
left = int(sys.argv[1])
def watch(event, args):
    global left
    if event in ("os.rename", "os.remove") and str(args[event == "os.rename"]).endswith((".md", "receipt.json")):
        left -= 1
        if not left:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
sys.addaudithook(watch)
main(sys.argv[2:])
"""
FIXES = [
    ["backfill"],
    ["review", "uploads", "invoices"],
    ["clean"],
    ["mv", "uploads", "cdn/retries"],
    ["index", "--split"],
    ["compress", "CLAUDE.md"],
]


def notes(repo):
    return {path: data for path, data in repo.contents().items() if not path.startswith(".memtend/")}


@pytest.fixture
def untidy(store):
    facts = "".join(f"- Gauge {n} is read by station {n}.\n" for n in range(220))
    index = f"{INDEX}- [Fonts](fonts.md) — licences\n\n## Gauges\n\n{facts}"
    store.commit({"memory/MEMORY.md": index, "memory/fonts.md": "# Fonts\n"})
    store.commit({"CLAUDE.md": "## Mail\n\n- Bounces go to a queue that only the support team can drain.\n"})
    return store


@pytest.mark.parametrize("fix", FIXES, ids=lambda fix: fix[0])
@pytest.mark.parametrize("write", [1, 3], ids=["before-the-receipt", "after-one-file"])
def test_a_killed_fix_leaves_whole_files_and_is_undone(untidy, fix, write):
    before = notes(untidy)
    assert untidy.run(sys.executable, "-c", KILLED, str(write), *fix, "--apply").code not in (0, 1, 2)
    killed = notes(untidy)
    assert (killed != before) == (write > 1)
    assert untidy.memtend("undo").code == (0 if write > 1 else 2)
    assert notes(untidy) == before
    assert untidy.memtend(*fix, "--apply").code == 0
    after = notes(untidy)
    assert killed != after
    assert all(killed.get(path) in (before.get(path), after.get(path)) for path in {*before, *after})
    assert ".memtend" not in untidy.stage().status()
    assert untidy.memtend("undo").code == 0
    assert notes(untidy) == before


def test_a_killed_undo_can_be_run_again(store):
    before = notes(store)
    store.memtend("mv", "uploads", "retries", "--apply")
    assert store.run(sys.executable, "-c", KILLED, "2", "undo").code not in (0, 1, 2)
    assert store.memtend("undo").code == 0
    assert notes(store) == before


def test_undo_takes_a_named_run_but_never_overwrites_an_edit(store):
    store.memtend("review", "uploads", "--apply")
    store.memtend("review", "invoices", "--apply")
    edited = store.append("memory/invoices.md", "- Numbers have no gaps.\n").contents()
    assert "memory/invoices.md: edited since run 2" in store.memtend("undo").err
    assert store.contents() == edited
    assert store.memtend("undo", "1").code == 0
    assert store.read("memory/uploads.md") == UPLOADS
    assert [line.split()[-1] for line in store.memtend("undo", "--list").out.splitlines()] == ["applied", "undone"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_output_or_backup_holds_a_credential(store, encoding):
    leaky = f"- Voilà [[uploads]]\n{leaky_line()}".replace("\n", "\r\n").encode(encoding)
    store.commit({"memory/uploads.md": leaky, "memory/invoices.md": leaky})
    before = notes(store)
    out = store.memtend("mv", "uploads", "retries", "--diff", "--apply").out
    assert "commit will be blocked" in out
    kept = b"".join(data for path, data in store.contents().items() if path.startswith(".memtend/"))
    assert password() not in out + kept.replace(b"\0", b"").decode("latin-1")
    assert store.memtend("undo").code == 0
    assert notes(store) == before


@pytest.mark.parametrize("path", ["../out.md", "{out}", ".git/x.md", "src/app.py", "up/out.md", "a\0.md", 7])
def test_a_damaged_receipt_touches_nothing(store, tmp_path, path):
    store.memtend("review", "uploads", "--apply")
    receipt, out = json.loads(store.read(RECEIPT)), tmp_path / "out.md"
    for copy in (out, store.root / ".git/x.md"):
        copy.write_text(store.read("memory/uploads.md"))
    (store.root / "up").symlink_to(tmp_path)
    receipt["files"][0] |= {"path": str(out) if path == "{out}" else path, "before": None}
    before = store.write({RECEIPT: json.dumps(receipt), "src/app.py": out.read_text()}).contents()
    assert store.memtend("undo").code == 2
    assert store.contents() == before
    assert out.exists()
    assert (store.root / ".git/x.md").exists()


def test_a_tracked_receipt_or_a_damaged_backup_is_refused(store):
    store.memtend("review", "uploads", "--apply")
    store.write({".memtend/runs/1/files/memory/uploads.md.bak": "half"})
    assert "damaged" in store.memtend("undo").err
    store.git("add", "-f", RECEIPT)
    assert "git tracks its receipt" in store.memtend("undo").err


WRITE = ["write", "mail", "--description", "Who may drain the bounce queue", "--fact", "Only support has the key."]
AT_ONCE = [["refresh"], ["check", "--fix"], WRITE, ["import", "--from", "../local"]]


@pytest.fixture
def unlisted(store):
    (store.root.parent / "local").mkdir()
    (store.root.parent / "local/tides.md").write_text("# Tides\n\n- The gauge is read at dawn.\n")
    (store.root.parent / "local/tides.sql").write_text("select 1;\n")
    store.commit({"memory/fonts.md": FONTS})
    return store


@pytest.mark.parametrize("command", AT_ONCE, ids=lambda command: command[0])
def test_what_applies_at_once_can_be_previewed_and_undone(unlisted, command):
    before = unlisted.contents()
    preview = unlisted.memtend(*command, "--dry-run", *["--diff"] * (command[0] == "import")).out
    assert unlisted.contents() == before
    assert unlisted.memtend(*command).code == 0
    (line,) = unlisted.read("memory/MEMORY.md").removeprefix(INDEX).splitlines()
    assert f"+{line}" in preview.splitlines()
    assert unlisted.memtend("undo").code == 0
    assert notes(unlisted) == before


@pytest.mark.parametrize("command", [WRITE, AT_ONCE[3], ["mv", "uploads", "retries", "--apply"]], ids=lambda c: c[0])
def test_a_retry_completes_a_killed_command(unlisted, tmp_path, command):
    whole = unlisted.clone(tmp_path / "whole")
    whole.memtend(*command)
    assert unlisted.run(sys.executable, "-c", KILLED, "3", *command).code not in (0, 1, 2)
    assert notes(unlisted) != notes(whole)
    assert unlisted.memtend(*command).code == 0
    assert notes(unlisted) == notes(whole)


def test_a_retry_completes_the_write_that_starts_a_store(repo):
    assert repo.run(sys.executable, "-c", KILLED, "3", *WRITE).code not in (0, 1, 2)
    assert repo.memtend(*WRITE).code == 0
    assert sorted(notes(repo)) == ["memory/MEMORY.md", "memory/mail.md"]
    assert repo.read("memory/MEMORY.md").count("(mail.md)") == 1


def test_a_run_that_fails_leaves_nothing(store):
    (store.root / "memory/.memtend-tmp").mkdir()  # So the new folder takes its file, and the index cannot follow.
    before = notes(store)
    assert "could not be written" in store.memtend("mv", "uploads", "cdn/retries", "--apply").err
    assert notes(store) == before
    assert "No edit" in store.memtend("undo", "--list").out


def test_a_bare_undo_passes_by_what_a_hook_did(store):
    store.memtend("review", "uploads", "--apply")
    store.git("update-ref", "ORIG_HEAD", store.commit())
    store.commit({"memory/fonts.md": FONTS})
    store.memtend("after-merge", "post-merge", "0")
    assert "by a hook" in store.memtend("undo", "--list").out.splitlines()[0]
    assert "Undid run 1 (review)" in store.memtend("undo").out
    assert store.memtend("undo").code == 2
    assert "(fonts.md)" in store.read("memory/MEMORY.md")
    assert store.memtend("undo", "2").code == 0
    assert store.read("memory/MEMORY.md") == INDEX


def test_undo_keeps_to_the_branch_of_the_run(store):
    store.git("switch", "-qc", "tidy")
    store.memtend("mv", "uploads", "retries", "--apply")
    store.commit()
    store.git("switch", "-q", "main")
    assert "made on tidy" in store.memtend("undo", "1").err
    store.git("merge", "-q", "tidy")
    store.git("branch", "-d", "tidy")
    assert store.memtend("undo").code == 2
    assert store.memtend("undo", "1").code == 0
    assert store.read("memory/uploads.md") == UPLOADS


def test_a_write_to_the_user_scope_is_undone_there(store):
    assert store.memtend("undo", "--scope", "user").code == 2
    store.memtend(*WRITE, "--scope", "user")
    assert store.memtend("find", "bounce").code == 0
    assert store.memtend("undo", "--scope", "user").code == 0
    assert store.memtend("find", "bounce").code == 1


@pytest.mark.skipif(os.name == "nt", reason="modes and symlinks")
def test_a_move_keeps_the_mode_and_names_symlinks(store):
    (store.root / "memory/uploads.md").chmod(0o600)
    (store.root / "link.md").symlink_to("memory/uploads.md")
    assert "link.md: it is a symlink" in store.memtend("mv", "uploads", "retries", "--apply").out
    for path in ("memory/retries.md", ".memtend/runs/1/files/memory/uploads.md.bak"):
        assert (store.root / path).stat().st_mode & 0o777 == 0o600
    store.memtend("undo")
    assert (store.root / "memory/uploads.md").stat().st_mode & 0o777 == 0o600


def test_a_credential_that_a_run_removed_is_kept_nowhere(store):
    line = f"- [Ledger](ledger.md) — postgres://reports:{password()}@db.shop.internal\n"
    store.append("memory/MEMORY.md", line)
    with editing(workspace_of(store.root), "refresh") as snapshot:
        apply(Plan(snapshot, date.min, {"memory/MEMORY.md": INDEX.encode()}), "refresh")
    assert password().encode() not in b"".join(store.contents().values())
    assert "`*` stands for it" in store.memtend("undo").out
    assert store.read("memory/MEMORY.md") == INDEX + line.replace(password(), "*" * len(password()))


def test_only_the_latest_runs_and_the_released_ones_are_kept(store, monkeypatch):
    monkeypatch.setattr("memtend.edit.undo.KEPT_RUNS", 2)
    store.memtend("review", "uploads", "--apply")
    store.write({RECEIPT: store.read(RECEIPT).replace('"branch": "main",', "")})
    for fact in ("Slices are a megabyte.", "Thumbnails come last.", "Videos skip the edge."):
        store.memtend("write", "uploads", "--fact", fact)
    assert sorted(os.listdir(store.root / ".memtend/runs")) == ["1", "3", "4"]
