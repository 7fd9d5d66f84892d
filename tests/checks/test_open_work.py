"""Open work can be committed, and falls due some days after git says it was written."""

import pytest

from tests.support import TODAY, UPLOADS, Sandbox, topic

PATH = "memory/uploads.md"
WORK = "The **resume** fix is not yet merged."
NOTE = f"{UPLOADS}- {WORK}\n"


def pinned(repo, *args):
    (finding,) = repo.findings(*args, rule="pinned")
    return finding


@pytest.fixture
def overdue(store):
    store.commit({PATH: NOTE}, day="2026-10-01")
    return store


@pytest.mark.parametrize(
    ("body", "blocks"),
    [
        ("- Next: wire the webhook to the ledger.", False),
        ("- The printing bug is still open.", False),
        ("- The export is switched off for now.", False),
        ("- The rewrite is awaiting approval.", False),
        ("- The refund path has no tests.", False),
        ("## Next steps\n\n- Move the thumbnails to the queue", False),
        ("| Story | Status |\n|-|-|\n| Refunds | Backlog |", False),
        ("- We have 14 customers, and the rewrite is ready for review.", False),
        ("- The suite has 412 tests.", True),
        ("- The latest release is v2.8.1.", True),
        ("- The importer is currently disabled.", True),
        ("- Maren is back tomorrow.", True),
        ("- Refunds are not yet merged, and the latest release is v2.8.1.", True),
        ("## Status as of March\n\n- 14 shops on the new plan", True),
    ],
)
def test_only_a_snapshot_blocks_a_commit(store, body, blocks):
    assert pinned(store.stage({PATH: f"{UPLOADS}\n{body}\n"}), "--staged")["blocking"] is blocks


def test_a_commit_passes_with_one_line(store):
    result = store.stage({PATH: NOTE}).memtend("check", "--staged")
    (line,) = result.out.splitlines()
    assert result.code == 0
    assert f"1 new in {PATH} (pinned; open work falls due 30 days after its commit)" in line


@pytest.mark.parametrize(
    ("today", "code", "severity", "priority", "words"),
    [("2026-10-31", 0, "info", "low", "due by"), ("2026-11-01", 1, "warning", "high", "overdue since")],
)
def test_it_fails_the_full_check_from_the_day_after_it_is_due(overdue, today, code, severity, priority, words):
    finding = pinned(overdue, "--today", today)
    assert finding["due"] == "2026-10-31"
    assert finding["severity"] == severity
    assert f"open work of 2026-10-01, {words} 2026-10-31" in finding["message"]
    assert overdue.memtend("check", "--today", today).code == code
    assert overdue.memtend("audit", "--today", today).code == code
    (entry,) = overdue.memtend("queue", "--format", "json", "--today", today).json["entries"]
    assert entry["priority"] == priority


def test_no_change_is_blocked_because_it_is_overdue(overdue, monkeypatch):
    assert overdue.memtend("check", "--since", "HEAD~").code == 0
    assert overdue.append(PATH, "- Large files go in parts.\n").stage().blocking("--staged") == []
    overdue.git("branch", "base", "HEAD~")
    monkeypatch.setenv("GITHUB_BASE_REF", "base")
    assert overdue.blocking() == []


@pytest.mark.parametrize(
    ("files", "due"),
    [
        pytest.param({PATH: NOTE.replace(" not yet", "\n  not yet")}, "2026-10-31", id="rewrapped"),
        pytest.param({PATH: NOTE.replace("\n", "\r\n")}, "2026-10-31", id="other line ends"),
        pytest.param({PATH: f"{UPLOADS}- The parts are large. {WORK} Ask Maren.\n"}, "2026-10-31", id="new neighbours"),
        pytest.param({PATH: None, "memory/sending.md": NOTE}, "2026-10-31", id="renamed"),
        pytest.param({PATH: NOTE.replace("merged", "released")}, "2027-01-24", id="reworded"),
    ],
)
def test_only_new_words_start_the_clock_anew(overdue, files, due):
    overdue.commit(files)
    assert pinned(overdue)["due"] == due


def test_a_description_has_a_clock_too(store):
    store.commit({PATH: topic("uploads", "Resuming is not yet merged", "- Parts are 5 MB.")}, day="2026-10-01")
    assert pinned(store)["due"] == "2026-10-31"


def test_the_clock_starts_with_the_commit(store):
    finding = pinned(store.write({PATH: NOTE}), "--today", "2030-01-01")
    assert not finding["blocking"]
    assert "30 days after its commit" in finding["message"]


def test_a_shallow_clone_says_that_the_age_is_unknown(overdue, tmp_path):
    overdue.commit(day="2026-10-02")
    finding = pinned(overdue.clone(tmp_path / "shallow", "--depth=1"))
    assert not finding["blocking"]
    assert finding["due"] is None
    assert "age is unknown in this shallow clone" in finding["message"]


def test_outside_git_the_age_is_unknown(tmp_path):
    folder = Sandbox(tmp_path / "notes").write({"MEMORY.md": f"- {WORK}\n"})
    assert "age is unknown outside git" in pinned(folder)["message"]


@pytest.mark.parametrize(("days", "due"), [(0, "2026-10-01"), (120, "2027-01-29"), (10**12, "9999-12-31")])
def test_the_term_can_be_chosen(overdue, days, due):
    finding = pinned(overdue.write({".memtend.toml": f"open_work_days = {days}\n"}))
    assert finding["due"] == due
    assert finding["blocking"] is (due < TODAY)


@pytest.mark.parametrize("table", ["[rules.pinned]\n", '[[paths]]\nmatch = ["memory/"]\nrules.pinned.'])
def test_blocks_true_takes_the_clock_away(store, table):
    store.stage({PATH: NOTE, ".memtend.toml": f"{table}blocks = true\n"})
    for args in ([], ["--staged"]):
        assert pinned(store, *args)["blocking"]
        assert pinned(store, *args)["severity"] == "warning"


def test_blocks_false_means_never(overdue):
    assert not pinned(overdue.write({".memtend.toml": "[rules.pinned]\nblocks = false\n"}))["blocking"]


def test_an_expiry_or_the_baseline_lets_overdue_work_pass(overdue):
    assert overdue.write({PATH: NOTE.replace(WORK, f"{WORK} [until: 2027-02-01]")}).findings() == []
    overdue.write({PATH: NOTE}).memtend("baseline")
    assert pinned(overdue)["status"] == "baselined"


def test_a_writer_is_told_that_it_can_be_committed(store):
    result = store.memtend("write", "uploads", "--fact", WORK)
    assert result.code == 0
    assert "It can be committed as it is" in result.out
    assert "blocked" not in result.out


@pytest.mark.parametrize(("today", "label"), [("2026-10-03", "open work"), (TODAY, "open work, overdue")])
def test_a_reader_is_told_its_age(overdue, today, label):
    assert f"{label}: written on 2026-10-01" in overdue.memtend("show", "uploads", "--today", today).err


def test_open_work_in_a_huge_note_says_why_it_has_no_age(store):
    store.commit({PATH: f"{NOTE}\n```\n{'0 ' * 250_000}\n```\n"}, day="2026-10-01")
    finding = pinned(store)
    assert finding["due"] is None
    assert finding["message"].endswith("whose age is unknown in a note of over 500,000 characters)")
