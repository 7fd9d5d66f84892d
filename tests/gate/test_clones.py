"""Each kind of clone, against `check`, `refresh` and a fix."""

import shutil

import pytest

from tests.support import FONTS, INDEX, UPLOADS, Sandbox, topic

INDEX_PATH, PATH = "memory/MEMORY.md", "memory/uploads.md"
KINDS = "full shallow blobless treeless sparse sparse-blobless worktree submodule encrypted".split()
LOCK = 'printf "\\000GITCRYPT\\000"; base64'


def encrypt(repo):
    repo.git("config", "filter.crypt.clean", LOCK)
    repo.git("config", "filter.crypt.smudge", "tail -c +11 | base64 -d")
    repo.write({".gitattributes": "memory/** filter=crypt\n"}).git("add", "--renormalize", ".")
    repo.commit()


@pytest.fixture(params=KINDS)
def clone(request, store, tmp_path):
    """Its history has a rename, its tip has one orphan, and its origin is out of reach."""
    kind, folder = request.param, tmp_path / "clone"
    store.commit({"memory/old.md": FONTS + "- One more line.\n", "src/app.py": "RATE = 1\n"}, day="2026-12-01")
    store.commit({"memory/old.md": None, "memory/fonts.md": FONTS, "src/app.py": "RATE = 2\n"})
    if kind == "worktree":
        store.git("worktree", "add", "-q", str(folder))
        return Sandbox(folder)
    store.git("config", "uploadpack.allowFilter", "true")
    flags = {"shallow": ["--depth=1"], "blobless": ["--filter=blob:none"], "treeless": ["--filter=tree:0"]}
    clone = store.clone(folder, *flags.get(kind.removeprefix("sparse-"), []), *["--no-checkout"] * ("sparse" in kind))
    if "sparse" in kind:
        clone.git("sparse-checkout", "set", "--no-cone", "/memory/", "!/memory/invoices.md")
        clone.git("checkout", "-q")
    elif kind == "submodule":
        handbook = Sandbox.create(tmp_path / "handbook")
        handbook.commit({"radio.md": "- Channel twelve.\n"})
        clone.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(handbook.root), "memory/handbook")
        clone.commit({INDEX_PATH: INDEX + "- [Radio](handbook/radio.md) — which channel to hail\n"})
    elif kind == "encrypted":
        encrypt(clone)
    shutil.rmtree(store.root)
    return clone


def test_check(clone):
    assert clone.blocking() == [("orphan", "memory/fonts.md")]
    clone.append(PATH, "- The highest migration is 0087.\n").git("add", PATH)
    assert clone.blocking("--staged") == [("pinned", PATH)]


def test_refresh_adds_the_orphan_and_drops_nothing(clone):
    before = clone.read(INDEX_PATH)
    assert clone.memtend("refresh").code == 0
    (added,) = set(clone.read(INDEX_PATH).splitlines()) ^ set(before.splitlines())
    assert "(fonts.md)" in added


def test_a_fix_and_its_undo(clone):
    assert clone.memtend("fix", "mv", "uploads", "sending", "--apply").code == 0
    assert "(sending.md)" in clone.read(INDEX_PATH)
    assert clone.memtend("undo").code == 0
    assert clone.status() == ""


def test_a_locked_clone_says_so_in_one_line(store, tmp_path):
    encrypt(store)
    locked = store.clone(tmp_path / "locked")
    result = locked.memtend("check")
    assert result.code == 0
    assert result.out.count("not unlocked") == 1
    assert locked.memtend("refresh").code == 0
    assert locked.status() == ""


def test_a_file_outside_the_checkout_is_not_edited(store):
    store.commit({PATH: UPLOADS.replace("Why an", "Uploads: why an") + "- A fact that stands twice in here.\n" * 2})
    store.git("sparse-checkout", "set", "--no-cone", "/memory/", f"!/{PATH}")
    assert store.memtend("check", "--fix").code == 1
    assert store.memtend("fix", "clean", "--apply").code == 0
    assert "outside the sparse checkout" in store.memtend("write", "uploads", "--fact", "Parts are small.").err
    assert store.status() == ""


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_hides_is_not_committed(store, flag):
    head = store.commit({"memory/fonts.md": FONTS})
    store.git("update-index", flag, INDEX_PATH)
    store.append(INDEX_PATH, "\nPrivate.\n").memtend("refresh", "--commit")
    assert store.git("rev-parse", "HEAD").strip() == head
    assert "Private." in store.read(INDEX_PATH)


@pytest.mark.parametrize("name", ["a:b", "a<b>", "a\\b", "a\nb"])
def test_an_odd_name_stops_no_other_line(store, name):
    store.write({f"memory/{name}.md": topic("odd", "Why the channel silts up", "- Floods."), "memory/fonts.md": FONTS})
    store.memtend("refresh")
    assert "(fonts.md)" in store.read(INDEX_PATH)


def test_each_of_many_copies_is_reported(store):
    names = [
        first + second for first in ("ba", "do", "fi", "gu", "ka", "lo") for second in ("rt", "mp", "nk", "sk", "ld")
    ]
    store.write({f"memory/{name}.md": UPLOADS.replace("name: uploads", f"name: {name}") for name in names})
    assert len(store.findings(rule="duplicate-topic")) >= len(names) - 1
