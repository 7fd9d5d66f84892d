"""A clone that release 0.2.0 set up works with today's code. It is kept as files, so no history is needed.

The fixture is what that release wrote for `init`, `baseline`, `queue --dismiss` and `fix mv invoices bills --apply`.
Only the path of its installation was changed. Nothing is there, so the hooks fall back to the memtend on PATH.
"""

import json
import shutil

import pytest

from memtend.refresh_queue.tasks import read_queue
from memtend.stores.workspace import workspace_of
from tests.e2e.conftest import CONFIG, URL
from tests.support import FONTS, INVOICES, PROJECT, leaky_line, password, topic

FIXTURE = PROJECT / "tests/fixtures/release-0.2.0"
PLACES = {
    "memory": "memory",
    "state": ".memtend",
    "baseline": ".memtend-baseline",
    "config.toml": ".memtend.toml",
    "git/hooks": ".git/hooks",
    "git/hooks.before-memtend": ".git/hooks.before-memtend",
    "git/info": ".git/info",
}
INDEX_PATH = "memory/MEMORY.md"
THEIR_HOOK = "The team's own hook ran."


@pytest.fixture
def clone(repo):
    repo.write({".memtend/.gitignore": "*\n"})
    for name, place in PLACES.items():
        if (FIXTURE / name).is_dir():
            shutil.copytree(FIXTURE / name, repo.root / place, dirs_exist_ok=True)
        else:
            shutil.copy(FIXTURE / name, repo.root / place)
    repo.append(".git/config", (FIXTURE / "git/config").read_text())
    for hook in repo.root.glob(".git/hooks*/*"):
        hook.chmod(0o755)
    repo.commit()
    return repo


def assert_a_leak_is_refused(clone):
    result = clone.append("memory/bills.md", leaky_line()).stage().run("git", "commit", "-m", "Leak")
    assert result.code == 1
    assert "bills.md:7: credential" in result.output
    assert password() not in result.output


def commit_a_topic(clone, name, description, fact):
    clone.append(INDEX_PATH, f"- [{name}]({name}.md) — {description}\n")
    clone.stage({f"memory/{name}.md": topic(name, description, fact)}).git("commit", "-m", name)


def test_the_baseline_still_covers_each_finding_and_the_config_applies(clone):
    accepted = [tuple(line.split()) for line in clone.read(".memtend-baseline").splitlines()[1:]]
    findings = clone.findings()
    covered = [(f["path"], f["rule"], f["fingerprint"]) for f in findings if f["status"] == "baselined"]
    assert sorted(covered) == accepted
    assert [f["severity"] for f in findings if f["rule"] == "expired"] == ["error"]
    assert clone.memtend("check").code == 0


def test_the_queue_opens_whole_and_the_dismissal_holds(clone):
    stored = json.loads(clone.read(".memtend/refresh-queue.json"))["entries"]
    entries = read_queue(workspace_of(clone.root)).entries
    assert [entry.fingerprint for entry in entries] == [entry["fingerprint"] for entry in stored]
    assert "expired:memory/uploads.md: Awaits the audit" in clone.memtend("queue", "--dismissed").out
    listed = clone.memtend("queue", "--all").out
    assert "uploads.md:8: pinned" in listed
    assert "uploads.md:7: expired" not in listed


def test_its_last_edit_is_undone_from_the_receipt_and_backups(clone):
    index = clone.read(INDEX_PATH)
    assert clone.memtend("undo").code == 0
    assert clone.read("memory/invoices.md") == INVOICES
    assert clone.read(INDEX_PATH) == index.replace("bills.md", "invoices.md")
    assert not (clone.root / "memory/bills.md").exists()


@pytest.mark.parametrize("renewed", [False, True], ids=["as installed", "after init"])
def test_its_hooks_and_merge_driver_run(clone, renewed):
    if renewed:
        assert clone.memtend("init").code == 0
        assert clone.status() == ""
    doctor = clone.memtend("doctor")
    assert doctor.code == 0
    assert ("the pre-push hook is outdated" in doctor.out) is not renewed

    clone.git("switch", "-qc", "side")
    commit_a_topic(clone, "refunds", "Which card a refund goes back to", "- Money returns to the card that paid.")
    clone.commit({"memory/fonts.md": FONTS})
    clone.git("switch", "-q", "main")
    commit_a_topic(clone, "shifts", "Which day a night shift belongs to", "- A shift counts on the day it starts.")
    merged = clone.run("git", "merge", "--no-edit", "side")
    assert merged.code == 0, merged.output
    assert merged.output.count(THEIR_HOOK) == 1
    assert [name for name in ("shifts", "refunds", "fonts") if f"({name}.md)" not in clone.read(INDEX_PATH)] == []

    assert_a_leak_is_refused(clone)
    clone.commit()
    pushed = clone.with_remote().run("git", "push", "origin", "main")
    assert pushed.code == 1
    assert "bills.md:7: credential" in pushed.output


def test_all_that_it_installed_can_be_removed(clone):
    assert clone.memtend("init", "--remove").code == 0
    assert [hook.name for hook in clone.root.glob(".git/hooks/*") if hook.suffix != ".sample"] == ["post-merge"]
    assert THEIR_HOOK in clone.read(".git/hooks/post-merge")
    assert "memtend" not in "".join(clone.read(f".git/{name}") for name in ("info/attributes", "info/exclude"))
    assert clone.run("git", "config", "--get-regexp", "memtend").out == ""


def test_its_pre_commit_config_moves_to_the_new_release(clone, pre_commit):
    config = (FIXTURE / "shared/pre-commit-config.yaml").read_text()
    clone.commit({CONFIG: config, ".git/hooks/pre-commit": (FIXTURE / "shared/pre-commit").read_bytes()})
    assert "through pre-commit" in clone.memtend("init", "--repo-url", URL, "--rev", pre_commit.release.rev).out
    assert clone.read(CONFIG).replace('"', "") == config.replace("v0.2.0", pre_commit.release.rev)
    passed = clone.stage().run("git", "commit", "-m", "Upgrade")
    assert passed.code == 0, passed.output
    assert "Passed" in passed.output
    assert_a_leak_is_refused(clone)
