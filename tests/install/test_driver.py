"""The merge driver as git runs it."""

import os
import sys

import pytest

from tests.support import INDEX

INDEX_PATH = "memory/MEMORY.md"


def entry(name):
    return f"- [{name}]({name}.md) — all about {name}\n"


def diverge(sandbox, ours, theirs):
    sandbox.git("switch", "-qc", "side")
    sandbox.commit(theirs)
    sandbox.git("switch", "-q", "main")
    sandbox.commit(ours)


def both_add(sandbox, path=INDEX_PATH):
    folder, base = os.path.dirname(path), sandbox.read(path)
    diverge(sandbox, *({path: base + entry(name), f"{folder}/{name}.md": f"- {name}\n"} for name in ("ours", "theirs")))


@pytest.mark.parametrize(("command", "order"), [("merge", ("ours", "theirs")), ("rebase", ("theirs", "ours"))])
def test_entries_added_side_by_side_merge(store, command, order):
    store.memtend("init")
    both_add(store)
    store.git(command, "side")
    assert store.read(INDEX_PATH) == INDEX + "".join(map(entry, order))
    assert store.status() == ""


@pytest.mark.parametrize("path", ["it's 100% new/memory/MEMORY.md", "memory/MEMORY-billing.md"])
def test_an_index_made_after_init_is_covered(store, path):
    store.memtend("init")
    store.commit({path: "# More\n\n"})
    both_add(store, path)
    store.git("merge", "side")
    assert store.read(path) == f"# More\n\n{entry('ours')}{entry('theirs')}"


def test_a_sub_index_of_another_name_is_covered(store):
    store.commit({"memory/the [old] team/index.md": "# Team\n\n"})
    store.memtend("init")
    both_add(store, "memory/the [old] team/index.md")
    assert store.run("git", "merge", "side").code == 0


def test_two_edits_of_one_entry_stop_the_merge(store):
    store.commit({".gitattributes": "MEMORY.md merge=union conflict-marker-size=9\n"})
    assert "in place of merge=union" in store.memtend("init").out
    diverge(store, *({INDEX_PATH: INDEX.replace("once", word)} for word in ("twice", "never")))
    assert store.run("git", "merge", "side").code == 1
    assert store.status() == f"UU {INDEX_PATH}\n"
    assert "\n<<<<<<<<< ours\n- [Uploads](uploads.md) — why an upload retries twice\n=========\n" in store.read(
        INDEX_PATH
    )


def without_memtend(sandbox):
    sandbox.git(
        "config", "merge.memtend.driver", sandbox.git("config", "merge.memtend.driver").replace(sys.executable, "/gone")
    )
    return {"PATH": os.defpath}


def with_a_broken_memtend(sandbox):
    sandbox.write({".git/broken/pyromark.py": "raise ImportError\n"})
    return {"PYTHONPATH": str(sandbox.root / ".git/broken")}


@pytest.mark.parametrize("fault", [without_memtend, with_a_broken_memtend])
def test_when_memtend_cannot_run_git_marks_the_conflict(store, fault):
    store.memtend("init")
    both_add(store)
    assert store.run("git", "merge", "side", env=fault(store)).code == 1
    assert store.read(INDEX_PATH) == f"{INDEX}<<<<<<< ours\n{entry('ours')}=======\n{entry('theirs')}>>>>>>> theirs\n"


@pytest.mark.parametrize("fault", [without_memtend, with_a_broken_memtend])
def test_when_memtend_cannot_run_git_merges_what_it_can(store, fault):
    store.memtend("init")
    diverge(store, {INDEX_PATH: INDEX.replace("# Memory", "# Notes")}, {INDEX_PATH: f"{INDEX}\nAsk first.\n"})
    store.git("merge", "side", env=fault(store))
    assert store.read(INDEX_PATH) == INDEX.replace("# Memory", "# Notes") + "\nAsk first.\n"
