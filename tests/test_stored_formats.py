"""What an earlier memtend stored still opens. A fixture is never rewritten; a new version adds a folder."""

import shutil

import pytest

from memtend.refresh_queue.tasks import read_queue
from memtend.stores.workspace import workspace_of
from tests.support import PROJECT

NAMES = {"state": ".memtend", "baseline": ".memtend-baseline", "config.toml": ".memtend.toml"}


@pytest.fixture(params=["version-1"])
def stored(repo, request):
    shutil.copytree(PROJECT / "tests/fixtures" / request.param, repo.root, dirs_exist_ok=True)
    for name, real_name in NAMES.items():
        (repo.root / name).rename(repo.root / real_name)
    return repo


def test_config_and_baseline(stored):
    assert [(f["severity"], f["status"]) for f in stored.findings(rule="expired")] == [("error", "baselined")]


def test_queue(stored):
    (entry,) = read_queue(workspace_of(stored.root)).entries
    assert entry.key == "expired:memory/cdn.md"
    assert entry.fingerprint[:8] in stored.memtend("queue", "--dismissed").out


def test_dismissals(stored):
    assert "expired:memory/cdn.md: Waiting for the audit" in stored.memtend("queue", "--dismissed").out


def test_receipt_and_backups(stored):
    assert stored.memtend("undo").code == 0
    assert stored.read("memory/uploads.md") == "- Frozen [until: 2026-03-01]\n"
    assert "(uploads.md)" in stored.read("memory/MEMORY.md")
