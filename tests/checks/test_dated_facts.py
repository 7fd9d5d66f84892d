"""Where the dated-facts check looks, what it says, and the ways out."""

import re
import textwrap
from datetime import date
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.checks.dated_facts import judge
from memtend.checks.dated_facts.grammar import sentences
from memtend.checks.dated_facts.passages import BLOCK_CHARACTERS, NOTE_CHARACTERS, Passage
from tests.support import INDEX, UPLOADS, topic

PATH = "memory/uploads.md"
FACT = "The highest migration is 0087."


def found(store, body, **header):
    store.write({PATH: topic("uploads", "Why an upload retries once", body, **header)})
    return store.findings("--check", "dated-facts")


def rules(store, body, **header):
    return [finding["rule"] for finding in found(store, body, **header)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        pytest.param(f"| Fact | Source |\n|-|-|\n| {FACT} | `db/` |", ["pinned"], id="table row"),
        pytest.param("| Fact | Source |\n|-|-|\n| Uploads retry | the call yesterday |", [], id="source column"),
        pytest.param(f"```\n{FACT}\n```", [], id="code"),
        pytest.param(f"> {FACT}", [], id="block quote"),
        pytest.param(f"## Checkpoint 2026-12-21 16:40\n\n### Schema\n\n- {FACT}", [], id="checkpoint"),
        pytest.param(f"## 2026-12-21\n\n- {FACT}\n\n## Schema\n\n- {FACT}", ["pinned"], id="after a dated heading"),
        pytest.param(f"## Example\n\n- {FACT}", [], id="example"),
        pytest.param(f"# Guide\n\n## Examples\n\n### Schema\n\n- {FACT}", [], id="below a heading of examples"),
        pytest.param(f"# Email template\n\n## Schema\n\n- {FACT}", ["pinned"], id="a template as the subject"),
        pytest.param("## Next steps\n\n- [What is left to do]\n- Owner: {{name of the owner}}", [], id="placeholders"),
        pytest.param(f"\\`\\`\\`md\n\n- {FACT}\n\n\\`\\`\\`\n\n- {FACT}", ["pinned"], id="in an escaped fence"),
        pytest.param(f"<example>\n\n- {FACT}\n\n</example>\n\n- {FACT}", ["pinned"], id="between example tags"),
        pytest.param("## Review checklist\n\n- [ ] The fix is not yet merged", ["maybe-pinned"], id="a test to make"),
        pytest.param("- The fax gateway is currently off, on purpose.", ["maybe-pinned"], id="meant to last"),
        pytest.param("## Remaining warnings (by design)\n\n- The shadowed name", ["maybe-pinned"], id="left by choice"),
        pytest.param(f"- {FACT} The gaps are deliberate.", ["pinned"], id="no figure is meant to last"),
        pytest.param(
            f"- {'Uploads retry, ' * 15}once. The CDN currently drops one.", ["maybe-pinned"], id="late aside"
        ),
        pytest.param(f"- {'Uploads retry, ' * 15}once. It is `TRIES` (currently 2).", ["pinned"], id="late figure"),
        pytest.param("## Next steps\n\n- Move the thumbnails to the queue", ["pinned"], id="open work"),
        pytest.param("Still to do:\n\n- Move the thumbnails to the queue", ["pinned"] * 2, id="open work by lead-in"),
        pytest.param("## Next steps\n\n- ~~Move the thumbnails to the queue~~", [], id="struck task"),
        pytest.param("## Next steps\n\n- [x] Move the thumbnails by 2026-03-01", [], id="finished task"),
        pytest.param("- [ ] Move the thumbnails to the queue", ["maybe-pinned"], id="open task"),
        pytest.param("## Release checklist\n\n- [ ] Tag the commit on main", [], id="checklist"),
        pytest.param("## Gaps\n\n- No limit on the file size", ["pinned"], id="a lack under gaps"),
        pytest.param("## Design\n\n- No limit on the file size", [], id="a lack by design"),
        pytest.param("## Known issues\n\n- Safari does not resume uploads", ["maybe-pinned"], id="known issue"),
        pytest.param("## Missing headers break uploads\n\n- No retry helps here", [], id="a trap as a heading"),
        pytest.param("## Current state\n\n- Uploads go through the CDN", [], id="a description under status"),
        pytest.param("## Current state\n\n- Regions 1 to 4: live", ["maybe-pinned"], id="progress under status"),
        pytest.param("## Findings\n\n### Dialog\n\n- No close button", ["maybe-pinned"], id="part of a survey"),
        pytest.param("## Findings\n\n### Labels missing\n\n- No label on search", ["pinned"], id="a gap in a survey"),
        pytest.param("## Roadmap\n\n- Write the restore runbook (30 min)", ["pinned"], id="a heading that agrees"),
        pytest.param("## Test status\n\n- Uploads (12 tests)", ["maybe-pinned"], id="a size under status"),
        pytest.param("## Critical: seeds\n\n- The test database has no users", [], id="critical as emphasis"),
        pytest.param("## Gap 3: upload tests\n\n- Mock the client at the top", [], id="a numbered piece of work"),
        pytest.param("## Inputs\n\n- [ ] Every input has a default", [], id="a box that is no task"),
        pytest.param("## Benefits\n\n- Reduced coupling between the workers", [], id="a benefit"),
        pytest.param("## Changes from v4\n\n- Added a length byte to the header", [], id="another version"),
        pytest.param("## Deferred features\n\n- Bulk export of invoices", ["pinned"], id="backlog"),
        pytest.param("## Known open risks\n\n- Tokens in the query string", ["pinned"], id="backlog in other words"),
        pytest.param("## Action items when CI fails\n\n- Read the first error", [], id="a procedure"),
        pytest.param("## Cards for follow-up questions\n\n- Buttons are vertical", [], id="a feature's name"),
        pytest.param("## Bug patterns\n\n### Gaps\n\n- No check of the exit code", [], id="kinds of gap"),
        pytest.param("## Status as of March\n\n- 14 shops on the new plan", ["pinned"], id="a dated figure"),
        pytest.param("## Current status\n\n- The form now trims its input", ["change-account"], id="news"),
        pytest.param("## Branch from current state\n\n- It is ready for the rebase", [], id="a step, not a status"),
        pytest.param("## Status as of May\n\n- 14 shops on the new plan", ["pinned"], id="a month like a verb"),
        pytest.param("## Current phases as of March\n\n- Phase 2: warm the cache", [], id="a number that names"),
        pytest.param("## Review findings\n\n- The dialog opens twice", ["maybe-pinned"], id="a listed fault"),
        pytest.param("## Review findings\n\n- The double dialog was a race", [], id="a fault that is over"),
        pytest.param("## Issues found and fixed\n\n- The dialog opens twice", ["change-account"], id="fixed"),
        pytest.param("## Common issues found\n\n- No label on the input", [], id="kinds of fault"),
        pytest.param("## Gaps\n\n### Dialog\n\n- It opens twice", ["maybe-pinned"], id="a fault below gaps"),
        pytest.param("## Gaps\n\n### Implemented\n\n- It opens on a click", ["change-account"], id="no gap"),
        pytest.param("## Gaps\n\nThe parser reads:\n\n- Tabs and commas", [], id="another line's list"),
        pytest.param("## Deferred work\n\nAgreed with Maren.\n\n- Bulk export", ["pinned"], id="after a remark"),
        pytest.param("## Pending rework\n\nIt prints:\n\n- One line a file", ["maybe-pinned"], id="part of a plan"),
        pytest.param("## Tablet client (not yet stable)\n\n- It starts from a jar", ["maybe-pinned"], id="an aside"),
        pytest.param("When a job stalls it is one of:\n\n- Awaiting manual approval", [], id="one of the cases"),
        pytest.param("## Follow-up\n\n- Bulk export of invoices", ["pinned"], id="a follow-up"),
        pytest.param("## Follow-up: colons count too\n\n- A colon opens a path", [], id="a sequel"),
        pytest.param("What happens:\n\n- No files are written yet", [], id="a step of a run"),
        pytest.param("# Release checklist\n\n## Last\n\n- [ ] Update the changelog", [], id="part of a checklist"),
        pytest.param("# Observations\n\n## API\n\n- It does not page results", [], id="observations"),
        pytest.param("## Enabled\n\n- Warnings for shadowed names", [], id="a setting, not work"),
        pytest.param("## What was removed\n\n- The FTP uploader and its docs", ["change-account"], id="work done"),
        pytest.param(f"- {FACT} The cutover will be on 2026-03-01.", ["lapsed"], id="one finding to a block"),
    ],
)
def test_the_place_of_a_block_counts(store, body, expected):
    assert rules(store, body) == expected


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        pytest.param("Story | Status", "Refunds | Backlog", ["pinned"], id="open work"),
        pytest.param("Story | Status", "Refunds | 🚧 **In progress**", ["pinned"], id="decorated"),
        pytest.param("Story | Status", "Refunds | Pending", ["maybe-pinned"], id="a state that data has too"),
        pytest.param("Story | Status", "Refunds | Done", [], id="finished"),
        pytest.param("Job | Status", "Not picked up | `pending`", [], id="a value in code"),
        pytest.param("Status | Column", "Backlog | The leftmost", [], id="a status being defined"),
        pytest.param("Event | Status", "Assigned | In progress", ["maybe-pinned"], id="a workflow"),
        pytest.param("Module | Coverage", "Ledger | 91%", ["maybe-pinned"], id="a tally"),
        pytest.param("Module | Tests", "Ledger | `test_ledger.py`", [], id="no figure"),
        pytest.param("Idea | Effort", "Paging | Small", ["maybe-pinned"], id="an estimate"),
        pytest.param("Story | Status | Recheck", "Refunds | Backlog | at planning", [], id="with an expiry"),
    ],
)
def test_the_column_of_a_cell_counts(store, columns, cells, expected):
    assert rules(store, f"| {columns} |\n{'|-' * len(columns.split('|'))}|\n| {cells} |") == expected


@pytest.mark.parametrize(
    ("body", "header", "expected"),
    [
        pytest.param(f"- {FACT} [until: 2027-02-01]", {}, [], id="on the block"),
        pytest.param(f"Schema [until: 2027-02-01]:\n\n- {FACT}", {}, [], id="on the lead-in"),
        pytest.param(f"- {FACT}", {"fresh_until": "2027-02-01"}, [], id="on the topic"),
        pytest.param(f"| Fact | Recheck when |\n|-|-|\n| {FACT} | a migration lands |", {}, [], id="in a column"),
        pytest.param(f"| Fact | Recheck when |\n|-|-|\n| {FACT} | None |", {}, ["pinned"], id="an empty column"),
        pytest.param(f"- {FACT} <!-- memtend: ignore pinned -->", {}, [], id="silenced"),
        pytest.param("- We will move on 2026-03-01.", {"fresh_until": "2027-02-01"}, ["lapsed"], id="not for a plan"),
    ],
)
def test_an_expiry_lets_a_pinned_fact_pass(store, body, header, expected):
    assert rules(store, body, **header) == expected


UNTIL, IGNORE = "[until: 2027-02-01]", "<!-- memtend: ignore pinned -->"
BOARD = "{above}\n\n| Task | Status |\n|-|-|\n| Paging {cell} | Backlog | {after}\n| Export | Backlog |\n"


@pytest.mark.parametrize(
    ("place", "marker", "pinned", "expired"),
    [
        ("cell", UNTIL, [11], [10]),
        ("after", UNTIL, [11], [10]),
        ("above", f"Board {UNTIL}", [], [6]),
        ("cell", IGNORE, [11], []),
        ("after", IGNORE, [11], []),
        ("above", IGNORE, [], []),
    ],
)
def test_the_ways_out_work_on_a_table(store, place, marker, pinned, expired):
    body = BOARD.format_map({"above": "Board", "cell": "", "after": "", place: marker})
    assert [finding["line"] for finding in found(store, body)] == pinned
    assert [finding["line"] for finding in store.findings("--today", "2027-03-01", rule="expired")] == expired


@pytest.mark.parametrize(
    ("name", "body", "blocks"),
    [
        ("uploads", "- The importer currently has one worker.", True),
        ("uploads", "- The importer currently has one worker. Ask Maren before a restart.", True),
        ("upload-plan", "- The importer currently has one worker.", False),
        ("uploads", "## Known issues\n\n- The importer currently has one worker.", False),
        ("uploads", "- The importer currently has one worker. Fix: split them by tenant.", False),
        ("uploads", "- The importer currently has one worker; the load should be spread.", False),
        ("upload-plan", f"- {FACT}", True),
    ],
)
def test_a_currently_in_a_plan_is_open_work(store, name, body, blocks):
    store.stage({f"memory/{name}.md": topic(name, "Why an upload retries once", body)})
    (finding,) = store.findings("--staged", rule="pinned")
    assert (finding["blocking"], "(open work" in finding["message"]) == (blocks, not blocks)


@pytest.mark.parametrize(
    ("fact", "rule"),
    [
        ("The linter is currently lenient.", "maybe-pinned"),
        ("There is no guide to the mailer yet; read its code.", "maybe-pinned"),
        ("Current focus: the refund form.", "pinned"),
        ("The suite has 412 tests.", "pinned"),
    ],
)
def test_a_hedge_in_a_standing_rule_is_not_pinned(repo, fact, rule):
    findings = repo.write({"AGENTS.md": f"- {fact}\n"}).findings("--check", "dated-facts")
    assert [finding["rule"] for finding in findings] == [rule]


def test_a_skill_has_no_dated_facts_and_no_duplicates(repo):
    text = f"---\nname: ship\ndescription: How to ship\n---\n\n- {FACT}\n- We will move on 2026-03-01.\n"
    repo.commit({"AGENTS.md": "- Ship on weekdays.\n"})
    repo.stage({".claude/skills/ship/SKILL.md": text, ".claude/commands/ship.md": text, ".claude/agents/ship.md": text})
    assert repo.findings("--staged", "--check", "dated-facts", "--check", "duplicate-topic") == []


@pytest.mark.parametrize(
    "body",
    [FACT, "It is not yet merged.", f"{FACT} [until: 2030-01-01]", "We will move on 2026-03-01.", "Added a retry."],
)
def test_a_hint_fits_two_lines(store, body):
    (finding,) = found(store, f"- {body}")
    assert len(textwrap.wrap(re.sub(r"`\S*memtend ", "`memtend ", finding["hint"]), 100)) <= 2


def test_a_date_in_a_header_makes_no_expiry_column(store):
    assert rules(store, f"| Fact | Note {UNTIL} |\n|-|-|\n| {FACT} | Schema |") == ["pinned"]


def test_a_routine_expiry_excuses_nothing(repo):
    card = topic("schema", "How migrations are numbered", f"- {FACT}", fresh_until="2027-02-01")
    repo.commit({"MEMORY.md": "- [schema](memory/cards/schema.md) - numbering\n", "memory/cards/schema.md": card})
    (finding,) = repo.findings(rule="pinned")
    assert "[until:" in finding["hint"]
    assert "fresh_until" not in finding["hint"]


def test_indexes_and_descriptions_are_judged_and_records_are_not(store):
    store.write(
        {
            "memory/MEMORY.md": f"{INDEX}- [Next steps](plan.md): how work is ordered\n- {FACT}\n",
            "memory/plan.md": topic("plan", "The importer is not yet merged", "- Small changes go first."),
            "memory/sessions/monday.md": f"- {FACT}\n",
        }
    )
    places = [(finding["path"], finding["line"]) for finding in store.findings("--check", "dated-facts")]
    assert places == [("memory/MEMORY.md", 6), ("memory/plan.md", 3)]


def test_the_finding_quotes_the_words_on_their_line(store):
    (finding,) = found(store, "Uploads retry once, after\na pause. Resuming is\nnot yet implemented on iOS.")
    assert finding["line"] == 8
    assert finding["message"] == (
        "“not yet implemented” stops being true when the work is done: “Resuming is not yet implemented on iOS.”"
        " (open work that falls due 30 days after its commit)"
    )


def test_a_rewrap_or_an_edit_elsewhere_in_the_block_is_not_new(store):
    store.commit({PATH: f"{UPLOADS}- {FACT} Number them in order.\n"})
    store.stage({PATH: f"{UPLOADS}- Read this first. The highest\n  migration is 0087. Number them by hand.\n"})
    assert store.blocking("--staged") == []
    store.stage({PATH: f"{UPLOADS}- The highest migration is 0053. Number them in order.\n"})
    assert store.blocking("--staged") == [("pinned", PATH)]


def test_bringing_a_dated_figure_up_to_date_is_not_new(store):
    store.commit({PATH: f"{UPLOADS}\n## Status as of March\n\n- 14 shops on the new plan\n"})
    updated = f"{UPLOADS}\n## Status as of June\n\n- 19 shops on the new plan, two of them abroad\n"
    assert store.stage({PATH: updated}).blocking("--staged") == []
    assert store.stage({PATH: f"{updated}- 3 depots on the old one\n"}).blocking("--staged") == [("pinned", PATH)]


def test_the_calendar_blocks_no_commit(store):
    plan = f"{UPLOADS}- The audit will close on 2026-03-01.\n"
    store.commit({PATH: plan}, day="2026-02-01")
    store.stage({PATH: plan + "- Large files go in parts.\n"})
    assert store.blocking("--staged") == []
    assert store.blocking() == [("lapsed", PATH)]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        pytest.param("Uploads retry. " * (BLOCK_CHARACTERS // 16), ["pinned"], id="late in a block"),
        pytest.param("Uploads retry. " * (BLOCK_CHARACTERS // 14), [], id="past a block's limit"),
        pytest.param("Uploads retry. " * (BLOCK_CHARACTERS // 14) + "\n\n", ["pinned"], id="after a cut block"),
        pytest.param(f"{'word ' * 200}\n\n" * (NOTE_CHARACTERS // 990), [], id="past a note's limit"),
    ],
)
def test_only_so_much_of_an_enormous_note_is_read(store, before, expected):
    assert rules(store, before + FACT) == expected


PIECES = (
    "not yet will etc. stop. on by the until 2026-03-01 Q1 2026 3/4/26 mid-May 12 "
    "( ) , : . ` \" ' ~~ [a:b] \n 尚未 İ ſep \x01 ^ $"
)


@given(st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=3)), st.sampled_from([" ", ""]))
def test_any_text_is_read_whole_and_quoted_from_itself(pieces, separator):
    text = separator.join(pieces)
    assert "".join(sentence.text for sentence in sentences(text)) == text
    for _, cue in judge(Passage(text, 1, 1), SimpleNamespace(today=date(2026, 12, 25)), topic_expires=False):
        assert cue.words_in(cue.sentence.text) in text
