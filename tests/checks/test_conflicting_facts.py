import pytest

from memtend.checks.duplicate_topic.conflicts.statement_forms import FORMS, said_in
from tests.support import INDEX, INVOICES, UPLOADS, topic

RULE = "conflicting-facts"
ONE, OTHER = "memory/uploads.md", "memory/invoices.md"


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.name)
def test_a_form_catches_its_example_and_spares_its_look_alike(form):
    assert [said.kind for said in said_in(form.catches.removesuffix("."))] == [form.kind]
    assert list(said_in(form.spares.removesuffix("."))) == []


@pytest.mark.parametrize(
    ("one", "other", "conflict"),
    [
        ("`POOL_SIZE` is 20.", "`POOL_SIZE` = 40", True),
        ("We run on Postgres 15.", "Database: Postgres 16", True),
        ("The upload timeout is 30 seconds.", "The upload timeout is 2 minutes.", True),
        ("`DEPLOY_MODE` is `fast`.", "`DEPLOY_MODE`: `safe`", True),
        ("`AUTO_RETRY` is on.", "`AUTO_RETRY` is off.", True),
        ("There are 14 warehouses in total.", "There are 15 warehouses in total.", True),
        ("The refund export: not started.", "The refund export is done.", True),
        ("The upload timeout is 120 seconds.", "The upload timeout is 2 minutes.", False),
        ("We run on Python 3.12.", "We run on Python 3.12.4.", False),
        ("`POOL_SIZE` is 20.", "`POOL_SIZE` is 40 during imports.", False),
        ("`POOL_SIZE` is 20.", "Staging is small. `POOL_SIZE` is 4.", False),
        ("The timeout is 30 seconds.", "The timeout is 90 seconds.", False),
        ("Phase 2: not started.", "Phase 2: done.", False),
        ("`POOL_SIZE` is 20.", "`POOL_SIZE` is 40. <!-- memtend: ignore conflicting-facts -->", False),
    ],
)
def test_two_topics(store, one, other, conflict):
    store.write({ONE: f"{UPLOADS}- {one}\n", OTHER: f"{INVOICES}- {other}\n"})
    assert len(store.findings(rule=RULE)) == conflict


def test_it_shows_both_lines_and_which_is_newer(store):
    store.commit({ONE: f"{UPLOADS}- `POOL_SIZE` is 20.\n"}, day="2026-10-01")
    (staged,) = store.stage({OTHER: f"{INVOICES}- `POOL_SIZE` is 40.\n"}).findings("--staged", rule=RULE)
    assert staged["message"] == f"“`POOL_SIZE` is 40”, but {ONE}:7 says “`POOL_SIZE` is 20”; this line is newer"
    assert not staged["blocking"]
    store.commit(day="2026-11-01")
    (finding,) = store.findings(rule=RULE)
    assert finding["path"] == ONE
    assert finding["message"].endswith("that line is newer (2026-11-01, against 2026-10-01)")


def test_one_topic(store):
    (finding,) = store.write({ONE: f"{UPLOADS}- Phase 2: not started\n- Phase 2: done\n"}).findings(rule=RULE)
    assert "line 8 says" in finding["message"]


@pytest.mark.parametrize(("status", "found"), [("done", 1), ("in progress", 0)])
def test_an_index_line_against_its_topic(store, status, found):
    index = INDEX.replace("why an upload retries once", "resumable uploads (in progress)")
    store.write({"memory/MEMORY.md": index, ONE: topic("uploads", "How uploads resume", "- In parts.", status=status)})
    assert len(store.findings(rule=RULE)) == found
