import pytest

from memtend.checks.duplicate_topic.statements import statements_in
from tests.support import INVOICES, UPLOADS

RULE = "conflicting-facts"
ONE, OTHER = "memory/uploads.md", "memory/invoices.md"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We run on Postgres 16", [("version", "postgres", "16")]),
        ("Stack: Node.js 22, React 19 (with the compiler)", [("version", "node", "22"), ("version", "react", "19")]),
        ("CI pins the Rust toolchain 1.81.0", [("version", "rust", "1.81.0")]),
        ("`POOL_SIZE` is 20, because the database allows 100", [("setting", "pool_size", "20")]),
        ("The upload timeout is 30 seconds", [("setting", "upload timeout", "30 seconds")]),
        ("The billing suite has 412 tests", [("count", "billing suite: tests", "412")]),
        ("`Shop` has 9 hooks, `Depot` has 4", [("count", "shop: hooks", "9"), ("count", "depot: hooks", "4")]),
        ("Postgres 16 added `pg_stat_io`", []),
        ("Python 3.11+", []),
        ("We upgrade to Python 3.13", []),
        ("CI runs on Python 3.11, 3.12 and 3.13", []),
        ("The agent (Java 8) attaches at start", []),
        ("Rust 2021", []),
        ("`POOL_SIZE` is 20 during imports", []),
        ("The upload timeout is 30 seconds too short", []),
        ("There are 14 warehouses in Spain", []),
        ("The billing suite has 12 tests that need a network", []),
        ("A function has 40 lines", []),
    ],
)
def test_what_a_sentence_states(sentence, expected):
    assert [statement[:3] for statement in statements_in(sentence)] == expected


@pytest.mark.parametrize(
    ("one", "other", "conflict"),
    [
        ("`POOL_SIZE` is 20.", "`POOL_SIZE` = 40", True),
        ("We run on Postgres 15.", "Database: Postgres 16", True),
        ("The upload timeout is 30 seconds.", "The upload timeout is 2 minutes.", True),
        ("`DEPLOY_MODE` is `fast`.", "`DEPLOY_MODE`: `safe`", True),
        ("`AUTO_RETRY` is on.", "`AUTO_RETRY` is off.", True),
        ("There are 14 warehouses in total.", "There are 15 warehouses in total.", True),
        ("`Ledger` has 12 columns.", "`Ledger` has 14 columns.", True),
        ("`Ledger` has 12 columns.", "`Ledger` has 3 optional columns.", False),
        ("Search: 12 slow queries", "Search: 14 slow queries", False),
        ("The upload timeout is 120 seconds.", "The upload timeout is 2 minutes.", False),
        ("We run on Python 3.12.", "We run on Python 3.12.4.", False),
        ("`POOL_SIZE` is 20.", "`POOL_SIZE` is 40 during imports.", False),
        ("`POOL_SIZE` is 20.", "Staging is small. `POOL_SIZE` is 4.", False),
        ("The timeout is 30 seconds.", "The timeout is 90 seconds.", False),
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


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("- Built with Go 1.22.\n\n## Checks\n\n- The linter runs on Go 1.23.", [1]),
        ("## Shop\n\n- Framework: Vue 2\n\n## Depot\n\n- Framework: Vue 3", []),
        ("## Title\n\n- Text limit: 80 characters\n\n## Summary\n\n- Text limit: 900 characters", []),
        ("- Is it a test? → `DRY_RUN=true`\n- Is it real? → `DRY_RUN=false`", []),
        ("- Vue 2: filters\n\n## New\n\n- Vue 3: computed values", []),
        ("Runtimes:\n\n- Node 20 LTS\n- Node 22 LTS", []),
        ("- `shop`: `src/shop`\n- `shop`: `index.ts`", []),
        ("## apps/shop\n\n- We use Vue 2.\n\n## apps/depot\n\n- We use Vue 3.", []),
        ("- We use Vue 3.\n\n## Examples\n\n- We use Vue 2.", []),
        ("- `MODE` = `fast` (skips checks)\n- `MODE` = `safe` (runs them)", []),
        ("- `POOL_SIZE` is 20.\n- Correction: `POOL_SIZE` is 40.", [1]),
        (
            "- Baskets expire in 15 min.\n\n**Correction (2026-03-01):** baskets last 40 min, not 15 min.",
            [1],
        ),
        ("- The sweeper wakes every 5 minutes.\n- Correction: the sweeper wakes each 90 seconds.", [1]),
        ("- Uploads retry 3 times.\n- Update: uploads now retry 5 times.", [1]),
        ("- ~~Uploads retry 3 times.~~\n- Correction: uploads retry 5 times.", []),
        ("- Uploads retry 3 times.\n- Correction: invoices are kept for 7 years.", []),
        ("- Uploads retry 3 times.\n- Update: uploads retry on 2 hosts.", []),
    ],
)
def test_one_file(repo, text, lines):
    findings = repo.write({"AGENTS.md": f"{text}\n"}).findings(rule=RULE)
    assert [finding["line"] for finding in findings] == lines


def test_a_commit_is_told_at_the_correction_that_it_appends(store):
    old = f"{UPLOADS}- Uploads retry 3 times.\n"
    store.commit({ONE: old})
    store.stage({ONE: f"{old}- Correction: uploads retry 5 times.\n"})
    (finding,) = store.findings("--staged", rule=RULE)
    assert (finding["line"], finding["blocking"]) == (8, False)
    assert finding["message"].endswith(
        "line 7 says “Uploads retry 3 times”; this line is newer, and corrects the other"
    )


@pytest.mark.parametrize(
    ("one", "other", "conflict"),
    [
        ("`Shop` composes 9 plugins.", "**Shop**: `Shop` registers 6 payment plugins (cards, bank)", True),
        ("A web shop, 28 admin pages, 12 workers", "Python 3.12+ | 31 admin pages", True),
        ("A web shop, 28 admin pages", "Refunds, 6 admin pages", False),
        ("`Shop` has 9 plugins.", "`Depot` has 6 plugins.", False),
        ("Indent: 8 spaces", "Indent: 6 spaces", False),
    ],
)
def test_the_files_of_two_agents(repo, one, other, conflict):
    repo.write({"AGENTS.md": f"- {one}\n", ".github/copilot-instructions.md": f"- {other}\n"})
    assert len(repo.findings(rule=RULE)) == conflict
