"""What looks like a fault, and is none."""

import pytest

from memtend.edit.fixes.split import subjects
from tests.support import INDEX, UPLOADS

INDEX_PATH = "memory/MEMORY.md"


@pytest.mark.parametrize(
    ("body", "is_pinned"),
    [
        ("- Part 2 finished (the resumer): 64 tests passing.", False),
        ("- Reworked the chunker. All 12 tests pass.", False),
        ("## Milestone 4, shipped\n\n- 96 tests, all green.", False),
        ("- [x] The chunker: 9 tests green", False),
        ("- Part 2 is not finished: 64 tests passing.", True),
        ("- Part 2 finished. The suite has 412 tests.", True),
        ("- 318 tests passing, 2 skipped.", True),
    ],
)
def test_a_count_in_a_record_of_finished_work(store, body, is_pinned):
    assert bool(store.write({"memory/uploads.md": f"{UPLOADS}\n{body}\n"}).findings(rule="pinned")) is is_pinned


@pytest.mark.parametrize(
    ("text", "is_entry"),
    [
        ("\nWhen a deploy misbehaves, start by reading\n[[uploads]], since it lists the causes.\n", False),
        ("- When a deploy misbehaves, start by reading\n  [the retry note](uploads.md).\n", False),
        ("\nSee also:\n[[uploads]]\n", True),
    ],
)
def test_a_link_that_wrapping_puts_first_on_its_line_is_no_entry(store, text, is_entry):
    assert bool(store.write({INDEX_PATH: INDEX + text}).findings(rule="duplicate-index-entry")) is is_entry


@pytest.mark.parametrize(
    ("words", "blocks"),
    [
        ("Moved here from uploads.md.", False),
        ("(formerly `uploads.md`)", False),
        ("Merged from [[uploads]].", False),
        ("Details are in [[uploads]].", True),
    ],
)
def test_saying_where_text_came_from_is_no_dead_link(store, words, blocks):
    fact = "- The CDN rejects one request right after each deploy."
    index = INDEX.replace("- [Uploads](uploads.md) — why an upload retries once", f"{fact} {words}")
    assert bool(store.stage({"memory/uploads.md": None, INDEX_PATH: index}).blocking("--staged")) is blocks


def test_a_shared_source_makes_no_duplicate(store):
    tail = "[source: https://wiki.example.com/shop/yearly/planning/minutes-and-actions?page=77; added: 2026-01-02]"
    store.commit({"memory/lunch.md": f"- Lunch is at noon. {tail}\n- Soup is free. {tail}\n"})
    store.stage({"memory/parking.md": f"- Vans park behind. {tail}\n- Gates shut early. {tail}\n"})
    assert store.findings("--staged", rule="duplicate-topic") == []


def test_a_split_names_every_subject_that_it_hides():
    titles = [f"Notes on {subject} {number}" for subject in ("ovens", "vans", "flour") for number in range(20)]
    assert subjects(titles, 20) == "ovens, vans, flour"
    assert subjects(titles[:2], 40) == "Notes on ovens 0, Notes on ovens 1"


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("\n| When | Card |\n|-|-|\n| At night | [u](uploads.md) |\n| At noon | [u](uploads.md) |\n", False),
        ("\n## After a deploy\n\n- [Uploads](uploads.md) — expect one failed request\n", False),
        ("\n## Again\n\n- [Uploads](uploads.md)\n", True),
        ("- [Uploads](uploads.md) — expect one failed request\n", True),
    ],
)
def test_a_topic_may_be_listed_twice_for_two_purposes(store, text, blocks):
    assert bool(store.stage({INDEX_PATH: INDEX + text}).blocking("--staged")) is blocks


@pytest.mark.parametrize(
    ("fact", "is_open_work"),
    [
        ("The transaction is still open, so the lock is held.", False),
        ("In the constructor, the logger is not yet available.", False),
        ("On the first pass the widget is not yet attached.", False),
        ("Status `queued` = accepted but not yet started.", False),
        ("The socket bug is still open.", True),
        ("The connection pool is not yet implemented.", True),
    ],
)
def test_a_state_at_run_time_is_no_open_work(store, fact, is_open_work):
    found = store.write({"memory/uploads.md": f"{UPLOADS}- {fact}\n"}).findings("--check", "dated-facts")
    assert bool(found) is is_open_work
