import json

import pytest

from memtend.refresh_queue.tasks import read_queue
from memtend.stores.workspace import workspace_of
from tests.support import FONTS, leaky_line, topic

QUEUE = ".memtend/refresh-queue.json"


@pytest.fixture
def debt(store):
    store.append("memory/uploads.md", "- Frozen [until: 2026-03-01]\n- Thawed [until: 2026-04-01]\n")
    store.write({"memory/invoices.md": topic("bills", "Rounding rules", "- Per line.", last_reviewed="2025-01-01")})
    store.commit({"memory/fonts.md": FONTS})
    return store


def entries(repo, *args):
    return repo.memtend("queue", "--format", "json", *args).json["entries"]


def test_one_entry_per_topic_and_rule_by_priority(debt):
    before = debt.contents()
    assert [(e["priority"], e["key"], e["identity"], len(e["evidence"])) for e in entries(debt)] == [
        ("high", "expired:memory/uploads.md", "uploads", 2),
        ("normal", "orphan:memory/fonts.md", "fonts", 1),
        ("normal", "stale:memory/invoices.md", "bills", 1),
    ]
    assert debt.contents() == before


def test_entries_do_not_change_as_days_pass(debt):
    assert entries(debt, "--today", "2027-01-30") == entries(debt)


def test_refresh_stores_the_queue_untracked(debt):
    debt.memtend("refresh")
    assert json.loads(debt.read(QUEUE))["entries"] == entries(debt)
    assert [entry.rule for entry in read_queue(workspace_of(debt.root)).entries] == ["expired", "stale"]
    assert debt.status() == " M memory/MEMORY.md\n"


def test_a_damaged_queue_is_written_again(debt):
    debt.write({QUEUE: b"\xff{"}).memtend("refresh")
    assert json.loads(debt.read(QUEUE))["version"] == 1


def test_the_default_view_is_short(store):
    store.write({f"memory/t{number}.md": "- Over [until: 2026-01-01]\n" for number in range(40)})
    out = store.memtend("queue", "--rule", "expired").out
    assert out.count(": expired: ") == 10
    assert "and 30 more expired" in out
    assert store.memtend("queue", "--rule", "expired", "--all").out.count(": expired: ") == 40


def test_a_dismissal_lasts_until_the_topic_changes(debt):
    short_id = entries(debt)[-1]["fingerprint"][:8]
    assert debt.memtend("queue", "--dismiss", short_id, "--reason", "Tax law is slow").code == 0
    assert entries(debt, "--rule", "stale", "--today", "2027-03-01") == []
    assert "stale:memory/invoices.md: Tax law is slow (2026-12-25)" in debt.memtend("queue", "--dismissed").out
    assert len(entries(debt.append("memory/invoices.md", "- More.\n"), "--rule", "stale")) == 1


def test_a_dismissal_can_be_taken_back(debt):
    debt.memtend("queue", "--dismiss", "orphan:memory/fonts.md", "--reason", "A draft")
    debt.memtend("queue", "--restore", "orphan:memory/fonts.md")
    assert len(entries(debt)) == 3


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["orphan:memory/fonts.md"], "needs a --reason"),
        (["ffff0000", "--reason", "x"], "no entry has the id"),
        (["credential:memory/fonts.md", "--reason", "x"], "cannot be dismissed"),
        (["orphan:memory/fonts.md", "--reason", leaky_line()], "holds a credential"),
    ],
    ids=["no-reason", "unknown", "credential", "secret-in-reason"],
)
def test_a_refused_dismissal_stores_nothing(debt, args, message):
    before = debt.append("memory/fonts.md", leaky_line()).contents()
    result = debt.memtend("queue", "--dismiss", *args)
    assert result.code == 2
    assert message in result.err
    assert debt.contents() == before


@pytest.mark.parametrize("text", ["{", "[]", '{"version": 1, "dismissals": {"a": 1}}', '{"version": 2}'])
def test_damaged_dismissals_are_named_and_kept(debt, text):
    result = debt.write({".memtend/dismissals.json": text}).memtend("queue")
    assert result.code == 2
    assert result.err.startswith("memtend: .memtend/dismissals.json: ")
    assert debt.read(".memtend/dismissals.json") == text


def test_the_task_list_keeps_notes_as_text(store):
    import pyromark

    store.append("memory/uploads.md", "- Ask @ops \\<img src=x> \\!\\[a\\](b) `x` [until: 2026-01-01]\n")
    page = pyromark.html(store.memtend("queue", "--format", "markdown").out, options=pyromark.Options.ENABLE_TASKLISTS)
    assert page.count("checkbox") == 1
    assert "<img" not in page
    assert "&lt;img" in page


def test_status_counts_coverage(debt):
    extra = {"last_reviewed": "2026-12-20", "fresh_until": "2026-12-24", "confidence": "high", "evidence": "[a.py]"}
    debt.write({"memory/fonts.md": topic("fonts", "Licences", "- Open ones only.", **extra)})
    (status,) = debt.memtend("status", "--json").json["stores"]
    assert status["reviewed"] == {"present": 2, "missing": 1, "past": 1}
    assert status["expiry"] == {"present": 1, "missing": 2, "past": 1}
    assert status["confidence"] == {"high": 1, "medium": 0, "low": 0, "unknown": 2}
    assert status["with_evidence"] == 1


def test_a_credential_heads_the_queue(debt):
    debt.append("memory/invoices.md", leaky_line())
    assert [entry["rule"] for entry in entries(debt)][:2] == ["credential", "expired"]


@pytest.fixture
def drifted(store):
    store.append("memory/uploads.md", "- Uploads go through `send_once()`, then `log_upload()`.\n- `MAX_TRIES` is 1.\n")
    store.append("memory/uploads.md", '- One try. [check: up.py has "MAX_TRIES = 1"]\n')
    store.append("memory/invoices.md", "- The highest migration is 0087.\n- There are currently 14 open tickets.\n")
    code = "MAX_TRIES = 1\n\n\ndef send_once():\n    post(FILE)\n"
    store.commit({"up.py": code, "log.py": "def log_upload():\n    pass\n", "memory/fonts.md": FONTS})
    store.commit({"up.py": code.replace("1", "3").replace("send_once", "send"), "log.py": None})
    return store


def test_what_the_code_refutes_ranks_above_wording(drifted):
    assert [(entry["priority"], entry["rule"]) for entry in entries(drifted)] == [
        ("high", "missing-name"),
        ("normal", "maybe-drifted"),
        ("high", "failed-check"),
        ("high", "pinned"),
        ("normal", "orphan"),
    ]


def test_drift_comes_with_its_proof_and_its_fix(drifted):
    commit = drifted.git("rev-parse", "HEAD").strip()
    (entry,) = entries(drifted, "--rule", "missing-name")
    assert {"cited": "send_once", "path": "up.py", "commit": commit, "now": "send"} in entry["proofs"]
    out = drifted.memtend("queue", "--rule", "missing-name").out
    assert f"uploads.md:7: missing-name: cites `log_upload`, which was removed from log.py in {commit[:10]}" in out
    assert f"uploads.md:7: missing-name: cites `send_once`, which was renamed in {commit[:10]}" in out
    assert "memtend fix renames" in out
    assert "fix renames" not in drifted.memtend("queue", "--rule", "maybe-drifted").out
    drifted.memtend("refresh")
    assert {proof.now for proof in read_queue(workspace_of(drifted.root)).entries[0].proofs} == {"send", ""}


def test_a_stored_queue_without_proofs_opens(debt):
    debt.memtend("refresh")
    record = json.loads(debt.read(QUEUE))
    for entry in record["entries"]:
        del entry["proofs"]
    debt.write({QUEUE: json.dumps(record)})
    assert [entry.rule for entry in read_queue(workspace_of(debt.root)).entries] == ["expired", "stale"]
