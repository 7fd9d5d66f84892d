import json
import sys

import pytest

from tests.support import INDEX, UPLOADS, leaky_line, password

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
