"""A credential is found as a reader would see it, by every road into a commit."""

import random
import string

import pytest

from tests.support import FONTS, UPLOADS, Sandbox

PATH = "memory/uploads.md"
BODY = "".join(random.Random(3).choices(string.ascii_letters + string.digits, k=36))
TOKEN = "gh" + "p_" + BODY


def blocked(repo, *args):
    result = repo.memtend("check", "--format", "json", *args)
    assert BODY[:12] not in result.output
    assert BODY[-12:] not in result.output
    return [finding["path"] for finding in result.json["findings"] if finding["rule"] == "credential"]


@pytest.mark.parametrize(
    "written",
    [
        f"\x1b[1;32m{TOKEN}\x1b[0m",
        f"\\033[32m{TOKEN}\\033[0m",
        f"{TOKEN[:4]}\x1b[1m{TOKEN[4:]}",
        TOKEN.replace("_", "\\_"),
        TOKEN.replace("_", "&#95;"),
        f"{TOKEN[:20]}\u200b{TOKEN[20:]}",
    ],
    ids=["colour", "spelt colour", "colour inside", "escape", "entity", "zero width"],
)
def test_what_splits_or_wraps_a_token(store, written):
    assert blocked(store.stage({PATH: f"{UPLOADS}- Currently it is {written}\n"}), "--staged") == [PATH]


@pytest.mark.parametrize("start", [b"read: \0\n", bytes(range(32)) * 50], ids=["a NUL", "binary"])
def test_an_attachment_that_is_not_all_text(store, start):
    assert blocked(store.stage({"memory/job.log": start + f"\0{TOKEN}\n".encode()}), "--staged") == ["memory/job.log"]


def test_a_name_is_screened_and_never_printed(store):
    start = store.git("rev-parse", "HEAD").strip()
    store.stage({f"memory/old-{TOKEN}.md": FONTS})
    assert len(blocked(store, "--staged")) == len(blocked(store, f"memory/old-{TOKEN}.md")) == 1
    assert BODY not in store.memtend("refresh").output + store.read(".memtend/refresh-queue.json")
    store.commit()
    store.commit({f"memory/old-{TOKEN}.md": None})
    assert len(blocked(store, "--since", start)) == 1


@pytest.mark.parametrize(("link", "target"), [("memory/fonts.md", "../docs/fonts.md"), ("memory/docs", "../docs")])
def test_behind_a_symlink(store, link, target):
    (store.root / link).symlink_to(target)
    store.commit({"docs/fonts.md": FONTS})
    store.append("docs/fonts.md", f"- {TOKEN}\n").stage()
    assert blocked(store, "--staged") == blocked(store) == ["docs/fonts.md"]


def test_in_the_text_of_a_symlink(store):
    (store.root / "memory/a.csv").symlink_to(f"../{TOKEN}/a.csv")
    assert blocked(store.stage(), "--staged") == ["memory/a.csv"]


def test_through_a_filter(store):
    store.git("config", "filter.hide.clean", "base64")
    store.git("config", "filter.hide.smudge", "base64 -d")
    store.stage({".gitattributes": "*.log filter=hide\n", "memory/job.log": f"{TOKEN}\n"})
    assert blocked(store, "--staged") == ["memory/job.log"]


def test_in_lfs(store):
    oid = "ab" * 32
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 41\n"
    assert "has not fetched it" in store.stage({"memory/job.log": pointer}).memtend("check", "--staged").out
    assert blocked(store.write({f".git/lfs/objects/ab/ab/{oid}": TOKEN}), "--staged") == ["memory/job.log"]


def test_in_the_middle_of_a_long_note_and_a_long_range(store):
    long = UPLOADS + "".join(f"- Depot {number} ships by barge on weekdays.\n" for number in range(150))
    start = store.commit({PATH: long})
    store.commit({PATH: long.replace("- Depot 70", f"- {TOKEN}\n- Depot 70")})
    store.commit({PATH: long})
    assert blocked(store, "--since", start) == [PATH]


def test_a_rebase_warns_and_the_push_is_stopped(store, tmp_path):
    remote = Sandbox(tmp_path / "remote.git")
    store.git("init", "-q", "--bare", str(remote.root))
    store.git("remote", "add", "origin", str(remote.root))
    store.write({".git/hooks/pre-push": "#!/bin/sh\ncat >> .git/theirs\n"})
    (store.root / ".git/hooks/pre-push").chmod(0o755)
    store.memtend("init")
    store.git("switch", "-qc", "side")
    store.commit({PATH: UPLOADS.replace("one request", "two requests")})
    store.git("switch", "-q", "main")
    store.commit({PATH: UPLOADS.replace("one request", "a request")})
    store.git("push", "-q", "origin", "main")
    assert store.read(".git/theirs").startswith("refs/heads/main ")
    store.run("git", "rebase", "main", "side")
    store.stage({PATH: f"{UPLOADS}- {TOKEN}\n"})
    assert "uploads.md:7: credential" in store.run("git", "rebase", "--continue", env={"GIT_EDITOR": "true"}).output
    store.commit({PATH: UPLOADS})
    pushed = store.run("git", "push", "origin", "side")
    assert "the push is stopped" in pushed.output
    assert BODY not in pushed.output
    assert "side" not in remote.git("branch")
