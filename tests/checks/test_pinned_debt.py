"""A pinned fact that was there already: beside an edit, in an earlier baseline, or behind an idle expiry."""

import shutil

import pytest

from memtend.gate.matching import fingerprint_of
from tests.support import PROJECT, UPLOADS, topic

PATH = "memory/uploads.md"
FACT = "The highest migration is 0087."
OTHER = "The runner is currently single-threaded."
STRICT = "[rules.pinned]\nblocks = true\nseverity = 'error'\n"


def edit(store, before, after, config=""):
    """The quoted words of each finding that blocks the edit."""
    store.commit({PATH: f"{UPLOADS}\n{before}\n", ".memtend.toml": config})
    found = store.stage({PATH: f"{UPLOADS}\n{after}\n"}).findings("--staged")
    assert found
    return [finding["message"].split("”")[0][1:] for finding in found if finding["blocking"]]


@pytest.mark.parametrize("config", ["", STRICT], ids=["default", "strict"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(f"{FACT} {OTHER}", OTHER, id="the first deleted"),
        pytest.param(f"{FACT} {OTHER}", f"{FACT} ~~{OTHER}~~", id="the second struck"),
        pytest.param(f"It is small. It is old. It is safe. {OTHER}", OTHER, id="an aside moves up"),
        pytest.param(f"The audit will close on 2026-03-01. {FACT}", FACT, id="a lapsed plan deleted"),
        pytest.param(f"The audit will close on 2027-03-01. {FACT}", FACT, id="a plan deleted"),
        pytest.param(
            "The audit will close on 2026-03-01. The lease expires on 2026-04-01.",
            "The lease expires on 2026-04-01.",
            id="one of two lapsed plans",
        ),
    ],
)
def test_an_edit_is_not_blocked_for_a_sentence_that_it_left(store, before, after, config):
    assert edit(store, before, after, config) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(OTHER, f"{OTHER} {FACT}", id="added beside an old one"),
        pytest.param(f"{FACT} Keep the order.", f"{FACT}\n\n{FACT} Keep it.", id="copied"),
        pytest.param(f"{FACT} [until: 2027-02-01]", FACT, id="its expiry taken off"),
        pytest.param(f'{FACT} [check: memory/MEMORY.md has "Memory"]', FACT, id="its check taken off"),
        pytest.param(f"{FACT} <!-- memtend: ignore pinned -->", FACT, id="no longer silenced"),
    ],
)
def test_an_edit_is_blocked_for_a_sentence_that_it_pins(store, before, after):
    assert edit(store, before, after) == ["highest migration is 0087"]


@pytest.fixture
def released(repo):
    """Its baseline and dismissals were written by memtend 0.1.0, which reported one sentence of a block."""
    shutil.copytree(PROJECT / "tests/fixtures/pinned-0.1.0", repo.root, dirs_exist_ok=True)
    (repo.root / "baseline").rename(repo.root / ".memtend-baseline")
    (repo.root / "state").rename(repo.root / ".memtend")
    repo.commit(day="2026-10-01")
    return repo


def test_a_released_baseline_accepts_every_sentence_of_its_blocks(released):
    found = released.findings(rule="pinned")
    assert [finding["line"] for finding in found] == [6, 6, 7, 7, 8, 9, 13]
    assert {finding["status"] for finding in found} == {"baselined"}


def test_a_released_baseline_accepts_no_later_sentence(released):
    note = "memory/schema.md"
    released.stage({note: released.read(note).replace("threaded.", "threaded. The suite has 412 tests.")})
    (finding,) = [finding for finding in released.findings("--staged") if finding["blocking"]]
    assert "412 tests" in finding["message"]


def test_a_released_dismissal_holds(released):
    assert released.memtend("queue", "--format", "json", "--rule", "pinned").json["entries"] == []
    assert "pinned:memory/schema.md: Known" in released.memtend("queue", "--dismissed").out


IDLE = [
    pytest.param(f"- {FACT} [until: 2027-12-27]", {}, "2027-12-27, is more than a year off", id="far on the block"),
    pytest.param(f"Schema [until: 2099-01-01]:\n\n- {FACT}", {}, "more than a year off", id="far on the lead-in"),
    pytest.param(f"- {FACT}", {"fresh_until": "2099-01-01"}, "more than a year off", id="far on the topic"),
    pytest.param(
        f"- {FACT}", {"last_reviewed": "2026-12-01", "fresh_until": "2027-05-30"}, "from its review date", id="derived"
    ),
]


@pytest.mark.parametrize("config", ["", STRICT], ids=["default", "strict"])
@pytest.mark.parametrize(("body", "header", "words"), IDLE)
def test_behind_an_idle_expiry_a_fact_blocks_only_the_change_that_writes_it(store, body, header, words, config):
    store.stage({PATH: topic("uploads", "Why an upload retries once", body, **header), ".memtend.toml": config})
    assert store.blocking("--staged") == [("pinned", PATH)]
    store.commit()
    (finding,) = store.findings(rule="pinned")
    assert words in finding["message"]
    assert store.memtend("check").code == 0
    assert store.memtend("audit").code == 0
    assert store.append(PATH, "- Large files go in parts.\n").stage().blocking("--staged") == []


@pytest.mark.parametrize(
    ("body", "header"),
    [
        pytest.param(f"- {FACT} [until: 2027-12-25]", {}, id="a year to the day"),
        pytest.param(f"- {FACT} [until: 2027-02-01]", {"fresh_until": "2099-01-01"}, id="near on the block"),
        pytest.param(f"- {FACT} [until: 2099-01-01]", {"fresh_until": "2027-02-01"}, id="near on the topic"),
        pytest.param(f"- {FACT}", {"last_reviewed": "2026-12-01", "fresh_until": "2027-02-01"}, id="chosen"),
    ],
)
def test_any_chosen_expiry_within_a_year_excuses(store, body, header):
    assert store.write({PATH: topic("uploads", "Why an upload retries once", body, **header)}).findings() == []


def test_a_backfill_hides_no_pinned_fact(store):
    store.commit({PATH: f"{UPLOADS}- {FACT}\n"})
    store.memtend("backfill", "--apply")
    assert "fresh_until" in store.read(PATH)
    assert store.stage().blocking("--staged") == []
    assert [finding["rule"] for finding in store.findings()] == ["pinned"]


@pytest.mark.parametrize(
    ("block", "sentence"),
    [
        (f"{FACT[:-1]}:\n4. Apply it.", f"{FACT[:-1]}:\n4. "),
        (f"It is old. (It is small.) {FACT} It is safe.", f"(It is small.) {FACT}"),
    ],
)
def test_a_baseline_from_when_sentences_ended_elsewhere_still_accepts_the_fact(store, block, sentence):
    baseline = f"{PATH} pinned {fingerprint_of('pinned', sentence)}\n"
    store.commit({PATH: f"{UPLOADS}\n{block}\n", ".memtend-baseline": baseline})
    assert [finding["status"] for finding in store.findings(rule="pinned")] == ["baselined"]


@pytest.mark.parametrize("fact", ["The latest migration is 0052", "The audit will close on 2026-03-01"])
def test_a_rename_in_an_old_dated_fact_is_written_and_passes(store, fact):
    code = "def run(rows):\n    return sorted(rows)[3]\n"
    store.commit({"memory/uploads.md": f"{UPLOADS}\n- {fact}, as `db/migrate.py` says.\n", "db/migrate.py": code})
    store.commit({"db/migrate.py": None, "db/apply.py": code})
    assert store.memtend("fix", "renames", "--apply").code == 0
    assert "db/apply.py" in store.read("memory/uploads.md")
    assert store.stage({}).memtend("check", "--staged").code == 0


def test_a_newer_number_in_a_name_pins_the_fact_anew(store):
    store.commit({"memory/uploads.md": f"{UPLOADS}\n- The latest migration is `0052_carts.py`.\n"})
    store.stage({"memory/uploads.md": f"{UPLOADS}\n- The latest migration is `0053_fees.py`.\n"})
    assert store.memtend("check", "--staged").code == 1
