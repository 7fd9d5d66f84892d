from datetime import date

import pytest

from memtend.code.ages import is_mechanical, wording_of
from memtend.gate.snapshot import of_work_tree
from memtend.stores.workspace import workspace_of
from tests.support import INDEX, INVOICES, topic

OLD = "2025-01-01"
BODY = "- Uploads go through `send_once()` in `src/upload.py`.\n- Bills are in [[invoices]], 500 a run."
NOTE = topic("uploads", "Uploads: why one is retried, as in #12", BODY)
CODE = "def send_once():\n    pass\n" + "".join(f"STEP_{number} = 1\n" for number in range(20))


@pytest.fixture
def aged(repo):
    notes = {"memory/MEMORY.md": INDEX, "memory/uploads.md": NOTE, "memory/invoices.md": INVOICES}
    repo.commit({**notes, "src/upload.py": CODE}, day=OLD)
    return repo


def last_changed(repo, path="memory/uploads.md"):
    day = of_work_tree(workspace_of(repo.root)).ages.last_changed(path)
    return day and day.isoformat()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("Call `send_once()`.", "Call `send()`.", id="name"),
        pytest.param("Run `make check` first.", "Run `make test` first.", id="script"),
        pytest.param("```\nnpm run build\n```", "```\nnpm run build:web\n```", id="fenced"),
        pytest.param("It is in api/v1/up.py.", "It is in api/v2/up.py.", id="bare-path"),
        pytest.param("See [bills](bills.md).", "See [invoices](money/invoices.md).", id="link"),
        pytest.param("As [[bills]] says.", "As [[invoice rules]] says.", id="wikilink"),
        pytest.param("Rounded (see bill-rules).", "Rounded (see invoice-rules).", id="bare-topic"),
        pytest.param("One two\nthree.", "One\ntwo three.\n\n", id="rewrapped"),
        pytest.param("---\nsummary: a: b #1\n---\nA.", '---\nsummary: "a: b #1"\n---\nA.', id="quoted"),
        pytest.param("A.", "---\nlast_reviewed: 2025-01-01\nfresh_until: 2025-06-01\n---\n\nA.", id="backfill"),
        pytest.param("重试在src/a.py里", "重试在src/b.py里", id="unspaced"),
    ],
)
def test_a_mechanical_edit(old, new):
    assert is_mechanical(wording_of(old), wording_of(new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("Retry once.", "Retry twice.", id="word"),
        pytest.param("Call `a` once.", "Call `a` twice.", id="word-after-code"),
        pytest.param("`LIMIT = 500`", "`LIMIT = 200`", id="number"),
        pytest.param("`wait: 500ms`", "`wait: 2s`", id="unit"),
        pytest.param("`strict: true`", "`strict: false`", id="switch"),
        pytest.param("Use `node:18`.", "Use `node:20`.", id="version"),
        pytest.param("At https://a.example/x", "At https://b.example/y", id="address"),
        pytest.param("Call `a`.", "Call `b`. Then wait.", id="rename-and-more"),
        pytest.param("---\nsummary: One\n---\nA.", "---\nsummary: Two\n---\nA.", id="description"),
        pytest.param("---\nexpires: 2025-01-01\n---\nA.", "---\nexpires: 2027-01-01\n---\nA.", id="renewed"),
        pytest.param("重试在src/a.py里", "超时在src/a.py里", id="unspaced"),
    ],
)
def test_an_edit_that_says_something_new(old, new):
    assert not is_mechanical(wording_of(old), wording_of(new))


@pytest.mark.parametrize(
    ("command", "path"),
    [
        (["renames", "--apply"], "memory/uploads.md"),
        (["check", "--fix"], "memory/uploads.md"),
        (["mv", "invoices", "billing", "--apply"], "memory/uploads.md"),
        (["mv", "uploads", "sending", "--apply"], "memory/sending.md"),
        (["backfill", "--apply"], "memory/invoices.md"),
    ],
    ids=["renames", "quoting", "relinking", "moving", "backfill"],
)
def test_a_fix_keeps_the_age_before_its_commit_and_in_another_clone(aged, tmp_path, command, path):
    aged.commit({"src/upload.py": None, "src/transfer.py": CODE}, day="2026-12-01")
    aged.memtend(*command)
    assert path in aged.status()
    assert last_changed(aged, path) == OLD
    aged.commit()
    clone = aged.clone(tmp_path / "clone")
    assert last_changed(clone, path) == OLD
    assert path in [finding["path"] for finding in clone.findings(rule="stale")]


def test_a_correction_below_mechanical_edits_is_the_age(aged):
    aged.commit({"memory/uploads.md": (corrected := NOTE.replace("500", "200"))}, day="2026-03-01")
    aged.commit({"memory/uploads.md": corrected.replace("send_once", "send").replace("\n", "\r\n")})
    assert last_changed(aged) == "2026-03-01"


def test_mechanical_edits_on_two_branches_keep_the_age(aged):
    aged.git("checkout", "-qb", "side")
    aged.commit({"memory/uploads.md": NOTE.replace("name: uploads", "name: sending")}, day="2026-10-01")
    aged.git("checkout", "-q", "-")
    aged.commit({"memory/uploads.md": NOTE.replace("[[invoices]]", "[[bills]]")}, day="2026-11-01")
    aged.git("merge", "-q", "--no-edit", "side")
    assert last_changed(aged) == OLD


def test_moving_the_store_keeps_the_age(aged):
    aged.git("mv", "memory", "notes")
    aged.commit()
    assert last_changed(aged, "notes/uploads.md") == OLD


def test_a_new_topic_does_not_take_the_age_of_one_removed_with_it(aged):
    aged.commit({"memory/uploads.md": None, "memory/fonts.md": topic("fonts", "Licences", "- Open ones only.")})
    assert last_changed(aged, "memory/fonts.md") == "2026-12-25"


def test_a_shallow_clone_that_ends_below_a_mechanical_edit_has_no_age(aged, tmp_path):
    aged.commit({"other.txt": ""}, day="2026-06-01")
    aged.commit({"memory/uploads.md": NOTE.replace("send_once", "send")})
    assert last_changed(aged.clone(tmp_path / "shallow", "--depth=2")) is None


@pytest.mark.parametrize(("without", "day"), [("blob:none", "2026-12-25"), ("tree:0", None)])
def test_a_partial_clone_says_only_what_it_knows(aged, tmp_path, without, day):
    aged.commit({"memory/uploads.md": NOTE.replace("500", "200")})
    aged.git("config", "uploadpack.allowFilter", "true")
    assert last_changed(aged.clone(tmp_path / "partial", f"--filter={without}")) == day


def written(repo, path, words):
    snapshot = of_work_tree(workspace_of(repo.root))
    note = snapshot.document(path)
    (block,) = [block for block in note.blocks if words in block.text]
    return snapshot.ages.written(note, block.line, block.end_line)


def test_a_fact_is_as_old_as_its_own_words(aged):
    aged.append("memory/uploads.md", "- Tokens last a day.\n").commit(day="2026-02-01")
    edited = aged.read("memory/uploads.md").replace("send_once", "send").replace(" go through", "\n  go through")
    aged.commit({"memory/uploads.md": edited}, day="2026-03-01")
    aged.write({"memory/uploads.md": edited.replace("- Tokens last a day.\n", "")})
    aged.append("memory/invoices.md", "- Tokens last a day.\n").commit(day="2026-04-01")
    aged.append("memory/uploads.md", "- Not committed.\n")
    assert written(aged, "memory/uploads.md", "send()") == date(2025, 1, 1)
    assert written(aged, "memory/invoices.md", "Tokens") == date(2026, 2, 1)
    assert written(aged, "memory/uploads.md", "Not committed") is None
