"""`check`, `audit` and `queue` show one list."""

import re

import pytest

from tests.support import FONTS, leaky_line, topic


def listed(out):
    return re.findall(r"(?m)^(\S+):\d+: ([\w-]+): ", out)


def hints(out):
    return [line.removeprefix("  → ") for line in out.splitlines() if line.startswith("  → ")]


@pytest.fixture
def untidy(store):
    store.append("memory/uploads.md", "- Uploads go through `send_once()`.\n- See [[nothing]]\n")
    store.write({"memory/invoices.md": topic("bills", "Rounding rules", "- Per line.", last_reviewed="2025-01-01")})
    store.commit({"up.py": "def send_once():\n    pass\n", "memory/old.md": "- Fonts are embedded.\n"})
    store.memtend("baseline")
    store.commit({"up.py": "A = 1\n", "memory/fonts.md": FONTS, "AGENTS.md": "See [the guide](guide.md).\n"})
    return store


def test_the_three_commands_list_the_same_findings_in_the_same_order(untidy):
    expected = [
        ("memory/uploads.md", "missing-name"),
        ("memory/fonts.md", "orphan"),
        ("memory/invoices.md", "stale"),
        ("AGENTS.md", "dead-link"),
        ("memory/old.md", "orphan"),
        ("memory/uploads.md", "dead-link"),
    ]
    counts = "1 no longer true, 1 blocking, 1 due, 1 also worth fixing, 1 in the baseline, 1 of low priority"
    for command, shown in (("check", 4), ("audit", 5), ("queue", 5)):
        short, whole = untidy.memtend(command).out, untidy.memtend(command, "--all").out
        assert (listed(short), listed(whole)) == (expected[:shown], expected)
        assert counts in short
        assert "Low priority, listed by --all: 1 dead-link.\n" in short
    assert [(entry["path"], entry["rule"]) for entry in untidy.memtend("queue", "--json").json["entries"]] == expected


def test_a_credential_comes_before_what_is_false(untidy):
    out = untidy.append("memory/invoices.md", leaky_line()).memtend("check").out
    assert listed(out)[:2] == [("memory/invoices.md", "credential"), ("memory/uploads.md", "missing-name")]


def test_a_rule_that_is_asked_for_is_listed_whatever_its_priority(untidy):
    assert len(listed(untidy.memtend("queue", "--rule", "dead-link").out)) == 2


@pytest.mark.parametrize(
    ("today", "config", "expected"),
    [
        ("2026-12-26", "", {"pinned": "low"}),
        ("2027-12-25", "", {"pinned": "high", "stale": "low"}),
        ("2027-12-25", '[rules.stale]\nseverity = "warning"\n', {"pinned": "high", "stale": "high"}),
    ],
    ids=["not-yet-due", "overdue-and-old", "raised-by-config"],
)
def test_age_alone_and_work_that_is_not_due_are_of_low_priority(store, today, config, expected):
    store.append("memory/uploads.md", "- The retry fix is not yet merged.\n").commit({".memtend.toml": config})
    assert {each["rule"]: each["priority"] for each in store.findings("--today", today)} == expected


def test_the_findings_of_a_note_stay_together_and_share_their_hint(store):
    facts = "- Frozen [until: 2026-01-01]\n- Thawed [until: 2026-02-01]\n"
    store.append("memory/uploads.md", facts).write({"memory/a font.md": FONTS + facts})
    out = store.memtend("check").out
    paths = [line.partition(":")[0] for line in out.splitlines() if line.startswith("memory/")]
    assert paths == ["memory/a font.md"] * 3 + ["memory/uploads.md"] * 2
    assert [hint.partition(":")[0] for hint in hints(out)] == ["orphan", "expired"]
    assert "`memtend fix replace PATH:LINE OLD NEW --apply`" in hints(out)[1]


def test_a_hint_for_one_finding_gives_its_exact_command(store):
    out = store.append("memory/uploads.md", "- Frozen [until: 2026-01-01]\n").memtend("check").out
    assert "`memtend fix replace memory/uploads.md:7 OLD NEW --apply`" in out


def test_a_hint_takes_two_lines_at_most(store):
    (hint,) = hints(store.append("memory/uploads.md", "- The highest migration is 0087.\n").memtend("check").out)
    assert len(hint.replace("memory/uploads.md:7", "PATH:LINE")) <= 240


def test_what_is_of_low_priority_gets_no_annotation_on_github(untidy):
    out = untidy.memtend("check", "--format", "github").out
    assert re.findall(r"title=memtend%3A ([\w-]+)::([^:]+)", out) == [
        ("orphan", "memory/fonts.md"),
        ("missing-name", "memory/uploads.md"),
        ("stale", "memory/invoices.md"),
        ("dead-link", "AGENTS.md"),
    ]


def test_an_audit_counts_what_is_of_low_priority_once(store):
    out = store.memtend("audit", "--today", "2028-01-01").out
    assert re.findall(r"(?im)^.*low priority.*", out) == ["Low priority, listed by --all: 2 stale."]


def test_an_audit_of_many_stores_gives_each_one_line_until_all_is_asked_for(repo):
    repo.commit({f".claude/agent-memory/{name}/MEMORY.md": "# Memory\n" for name in ("ann", "bo", "cy", "di")})
    short, whole = (repo.memtend("audit", *flags).out for flags in ([], ["--all"]))
    assert short.count("(claude-code): 0 topics") == 4
    assert (short.count("of 200 lines"), whole.count("of 200 lines")) == (0, 4)
