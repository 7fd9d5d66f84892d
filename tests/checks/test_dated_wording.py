"""Which wordings are pinned, lapsed or only an account, and which last."""

from datetime import date
from types import SimpleNamespace

import pytest

import memtend
from memtend.checks.dated_facts import judge
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.plans import dates_in

TODAY = date(2026, 12, 25)


def judged(text):
    return next(iter(judge(Passage(text, 1, 1), SimpleNamespace(today=TODAY), topic_expires=False)), None)


def rule_of(text):
    return verdict[0].id if (verdict := judged(text)) else None


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    "text",
    lines("""
    We currently deploy from Maren's laptop.
    There are currently three workers.
    The cache is sized by `MAX_ROWS` (currently 4000).
    Deploys go through the bastion, which is currently down.
    At the moment, only the EU region has replicas.
    Only two tenants have moved so far.
    Nothing calls the exporter today.
    Webhooks aren't wired up yet.
    The Android client hasn't been released yet.
    No rate limiting yet.
    There is no admin screen yet.
    The SDK doesn't support streaming yet.
    The memory leak in the thumbnailer is still unresolved.
    The fonts still need to be replaced.
    Pricing for the team plan is TBD.
    The next step is to backfill the ledger.
    Next: wire the webhook to the ledger.
    Phase 3 is in progress.
    Phase 4: not started
    Status: blocked
    Status: In progress
    #212 is still open.
    PR #88 open, needs a second reviewer.
    We're migrating the mailer to the queue.
    The billing service is being rewritten in Go.
    The rollout is blocked on legal approval.
    Local main is 4 commits ahead of origin.
    The launch is on hold.
    All 1,204 tests pass.
    318 tests passing, 2 skipped.
    Test count: 96
    Coverage is 81%.
    There are 37 migrations.
    12 open issues, mostly about printing.
    The latest release is v2.8.1.
    Current version: 0.14.0
    Newest migration: `0031_add_coupons.sql`
    The next free ADR number is 19.
    The tax module is completely untested.
    Maren is back tomorrow.
    The invoice list is not paginated yet.
    Waiting on the bank to enable SEPA.
    Sprint 14 is active.
    Tests: 45 passed, 2 failed
    Last deployed commit is 4be91c0.
    We switched the DNS over yesterday.
    Ship the importer by Friday, since the demo is next Monday.
    The test is skipped until the upstream bug is fixed.
    Tickets 14 and 15 remain open.
    Implemented but still untested.
    What's left: the CSV export.
    P1: Fix the double charge on retry.
    The ARM build is still not supported.
    Checkout suite: 40 pass, 3 fail.
    Status as of 2026-03-01: half of the tenants have moved.
    We have 14 customers, and the rewrite is ready for review.
    Use npm; the pnpm switch is not yet merged.
    Migrations are at 0087.
    3 of 7 screens migrated.
    Phase 1 done, phase 2 remaining.
    Left off at the login form.
    Still need to rotate the certificates.
    Under investigation.
    The repair commands do not exist yet and have no owner.
    Committed locally, not pushed.
    """),
)
def test_pinned(text):
    assert rule_of(text) == "pinned"


@pytest.mark.parametrize(
    "text",
    lines("""
    Use the mirror for now.
    As of 2026-03-01 the fleet runs Debian 12.
    The mailer still uses the old template engine.
    Dark mode is planned for a later release.
    Build by hand until the upstream bug is fixed.
    Keys are cached. A restart reloads them. Restart twice until the reload bug is fixed.
    The thumbnail job is tracked as tech debt.
    Minor: the footer has no contrast in dark mode.
    Write the restore runbook (30 min)
    `ExportDialog` — missing a cancel button
    The report is due Friday.
    We have 14 customers.
    The app is at version 1.4.2.
    Will add caching later.
    Need to add paging to the list.
    Production is on v2.3.1.
    The user hasn't decided between the two vendors.
    Once PR #88 merges, delete the shim.
    Root cause unknown.
    The repo has 14 packages.
    Inventory: 12 services, 40 tables.
    The parser is a pure function with zero tests.
    Top priority: the refund form.
    Ready for implementation.
    2026-03-01: the ledger PR is still open.
    Die Suche ist noch nicht fertig.
    L'export est désactivé pour l'instant.
    Por ahora el pago solo funciona con tarjeta.
    A exportação ainda não funciona.
    La ricerca non è attualmente disponibile.
    На данный момент экспорт отключён.
    导出功能尚未实现。
    エクスポートは未実装です。
    내보내기는 아직 구현되지 않았습니다.
    """),
)
def test_only_reported(text):
    assert rule_of(text) == "maybe-pinned"


@pytest.mark.parametrize(
    "text",
    lines("""
    Never restart a worker that is currently draining.
    Check which branch is currently deployed before a rollback.
    The toolbar acts on the currently selected layer.
    `jobs ls` lists currently running jobs.
    The endpoint returns the user currently logged in.
    If a migration is in progress, the health check returns 503.
    A second deploy fails while the first is still pending.
    The lock is held until the transaction commits.
    Skip orders that have not been shipped yet.
    A 409 means that the index is not yet built.
    The handle is not yet valid when the callback fires.
    On 2026-02-03 a deploy was still pending and a second one wiped it, so deploys take a lock.
    The banner says "coming soon, not yet implemented" in every locale.
    Maren's rule: “nothing ships tomorrow that was not tested today”.
    Grep for `TODO: remove` before a release.
    ~~The importer is not yet merged.~~ The importer reads CSV.
    Totals are rounded per line [added: 2026-03-01; source: next week's agenda]
    Paths resolve against the current directory.
    The price is fixed at the moment of checkout.
    Keep the lock file up to date.
    The last version that supports Python 3.8 is 4.2.
    The highest priority is 0 and the lowest is 9.
    The job sums the orders of the last week.
    Today's date comes from the injected clock.
    The picker offers a choice of today, tomorrow or a custom day.
    After a conflict the next pass is a full scan.
    All that a tie needs is to be decided in one place.
    The board shows what's in progress.
    (None yet)
    This file is currently empty.
    All tests must pass before a merge.
    Coverage must be at least 80%.
    A ticket moves from open to in progress to done.
    Pending: the job is queued and has no worker.
    CRITICAL: do not reuse a nonce.
    Cause: missing index on the join column.
    Run the smoke tests (5 min)
    Current user is read from the session cookie.
    The socket stays open, so the client sees no error.
    The checkout was stale, 320 commits behind.
    This captures all commits currently on main.
    The worker needs logging.
    Blocked by CORS in the browser, so call it from the server.
    Keep polling until we get a 200.
    Root cause: unknown enum values crash the parser.
    Unified wrapper for all storage back ends.
    Simplified error handling: one exception type for each layer.
    Is the cache currently warm?
    It is slow, yet correct.
    Todo el código se revisa antes de publicar.
    Die Warteschlange bleibt still, wenn derzeit kein Auftrag läuft.
    Kolejka pending jest czyszczona co noc, więc zadania się nie gubią.
    Een taak blijft open tot de klant heeft betaald.
    如果目前没有锁，就先创建一个。
    The button is labelled 明天 in the Chinese build.
    Retry every upload, because the CDN rejects one request right after each deploy.
    """),
)
def test_lasting(text):
    assert rule_of(text) is None


def test_a_passing_remark_late_in_a_lesson_does_not_block():
    lesson = "Keys are read once. They are cached. A restart reloads them. "
    assert rule_of(lesson + "There are currently two.") is None
    assert rule_of(lesson + "There are currently two. One is unused for now.") == "pinned"


LAPSED = lines("""
    The old cluster will be switched off on {}.
    We'll cut over on {}.
    We're going to drop Node 18 on {}.
    We are moving the office on {}.
    The pen test is planned for {}.
    The demo is set for {}.
    The cutover is on {}.
    The beta launches {}.
    The trial licence ends on {}.
    The new prices take effect on {}.
    The feature goes live {}.
    Deadline: {}
    Target date: {}
    Next review: {}
    Launch date: {}
    Grant report (due {}) goes to the funder.
    The repo is frozen until {}.
    Maren is away until {}.
    Keep the old endpoint alive through {}.
    No schema changes before {}.
    Remove the shim after {}.
    Submit the tax forms by {}.
    The certificates must be rotated by {}.
    On {} we will turn off the old API.
    From {}, invoices will carry the new VAT number.
    Until {}, use the staging bucket.
    The audit has been postponed to {}.
    The vendor is due to deliver on {}.
    The fix should land by {}.
    We agreed on 2026-01-05 that the flag will go on {}.
    Support for v1 is to be removed on {}.
    The offsite is scheduled for Tuesday, {}.
    The replica will be ready no later than {}.
    Merge freeze begins {} for the mobile release.
    The upcoming board visit on {} needs a demo.
    Our discounts last until {}.
    {} is the deadline for the visa letters.
    The contract is up for renewal on {}.
    We have until {} to leave the old gateway.
    The shim can be removed after {}.
    The rewrite is supposed to be done by {}.
    The old bucket is slated for deletion on {}.
    Code freeze: {}
    Keep both writers until at least {}.
    The sandbox gets wiped on {}.
    Contractors lose access on {}.
    The embargo lifts at 09:00 UTC on {}.
    Maren's last day is {}.
    The review must happen prior to {}.
    """)


@pytest.mark.parametrize("text", LAPSED)
def test_a_plan_lapses_on_the_day_after_its_date(text):
    assert [rule_of(text.format(day)) for day in ("2026-12-24", "2026-12-25")] == ["lapsed", None]


@pytest.mark.parametrize(
    "text",
    lines("""
    The old cluster was switched off on 2026-03-01.
    The launch was scheduled for 2026-03-01 but slipped twice.
    Originally planned for 2026-03-01, the launch needed a second audit.
    The deadline was 2026-03-01.
    We had planned to ship by 2026-03-01.
    The repo was frozen until 2026-03-01.
    The cron job ran nightly until 2026-03-01.
    Until 2026-03-01, exports were not encrypted.
    The API will reject tokens issued before 2026-03-01.
    The report will show nothing for orders before 2026-03-01.
    Rows before 2026-03-01 have no tenant id.
    The backfill covers invoices through 2026-03-01.
    The archive holds data from 2024-01-01 until 2026-03-01.
    Dates are written like 2026-03-01, or the parser will refuse them.
    A retry will double-charge the card, as we learned on 2026-03-01.
    A retry will double-charge the card (incident of 2026-03-01).
    A retry will double-charge the card; seen 2026-03-01.
    As of 2026-03-01 the proxy will strip unknown headers.
    On 2026-03-01 Maren decided that we will never force-push.
    2026-03-01: the linter will rewrite imports on save.
    The outage on 2026-03-01 was due to a full disk.
    Deploys take a lock due to the outage on 2026-03-01.
    The scheduled export failed on 2026-03-01.
    The plan from 2026-03-01 explains the schema.
    Last review: 2026-03-01
    Updated at and by: 2026-03-01
    Until 2026-03-01 we deployed by hand.
    The launch, planned for 2026-03-01, happened in May.
    The fixture's subscription expires on 2020-01-01.
    The bug is fixed in the 2026-03-01 release.
    The numbers are from the load test on 2026-03-01.
    We ran nightly builds until 2026-03-01.
    We managed to finish by 2026-03-01.
    The switch on 2026-03-01 is why the ids differ.
    On 2026-03-01, 20 runs of the probe took a minute.
    Old SDK EOL: 2025-12-31
    Checked end to end on 2026-03-01.
    Next steps were agreed on 2026-03-01.
    The rule comes from the review on 2026-03-01.
    Price history starts on 2024-03-01.
    The fiscal year 2025 ends on a Friday.
    The buffer will grow by 2048 bytes.
    The server will listen on 2024 ports.
    The client will pin API version 2024-06-20.
    The script will read reports/2026-03-01/summary.csv.
    The vendor wrote "we will fix it by 2026-03-01".
    """),
)
def test_other_dates_do_not_lapse(text):
    assert rule_of(text) != "lapsed"


@pytest.mark.parametrize(
    ("written", "last_day"),
    [
        ("2026-03-01", "2026-03-01"),
        ("2026/3/1", "2026-03-01"),
        ("2026-03-01T09:00:00Z", "2026-03-01"),
        ("March 1st, 2026", "2026-03-01"),
        ("Sept. 9 2026", "2026-09-09"),
        ("1 Mar 2026", "2026-03-01"),
        ("the 2nd of May 2026", "2026-05-02"),
        ("June 3-5, 2026", "2026-06-05"),
        ("February 2024", "2024-02-29"),
        ("2026-12", "2026-12-31"),
        ("Q1 2026", "2026-03-31"),
        ("2026-Q4", "2026-12-31"),
        ("Q2 '26", "2026-06-30"),
        ("H1 2026", "2026-06-30"),
        ("early 2026", "2026-06-30"),
        ("mid-2026", "2026-09-30"),
        ("winter 2026", "2027-03-31"),
        ("by the end of 2025", "2025-12-31"),
        ("25/03/2026", "2026-03-25"),
        ("3/25/26", "2026-03-25"),
        ("01.12.2026", "2026-12-01"),
        ("12/01/2026", "2026-12-01"),
        ("2026年3月1日", "2026-03-01"),
        ("2026-02-30", None),
        ("v2026.3.1", None),
        ("2026-03-01-add-index.sql", None),
        ("ES2022", None),
    ],
)
def test_dates_are_read_as_their_latest_meaning(written, last_day):
    assert [day.isoformat() for _, _, day in dates_in(written)] == ([last_day] if last_day else [])


def test_a_period_lapses_with_its_last_day():
    text = "The freeze will run from 2026-12-01 to {}."
    assert [rule_of(text.format(day)) for day in ("2026-12-20", "2027-01-05")] == ["lapsed", None]


def test_a_plan_that_is_still_ahead_needs_no_other_expiry():
    assert rule_of("Hold upgrades for now: the freeze will end on 2027-01-04.") is None


def test_a_plan_known_only_by_its_tense_lapses_without_being_sure():
    verdict = judged("The old image disappears from the registry on 2026-03-01.")
    assert verdict[0].id == "lapsed"
    assert verdict[1].is_sure is False


@pytest.mark.parametrize("text", ["Der Umzug ist für den 01.03.2026 geplant.", "旧集群将于2026年3月1日下线。"])
def test_a_plan_in_another_language_lapses_without_being_sure(text):
    verdict = judged(text)
    assert verdict[0].id == "lapsed"
    assert verdict[1].is_sure is False


@pytest.mark.parametrize(
    "text",
    lines("""
    Added a timeout to the export job.
    Bumped Django to 5.1 and regenerated the lock file.
    In this session I split the mailer into two modules.
    We have moved the fixtures to `tests/data`.
    2026-03-01: renamed the queue.
    Checkout: replaced the spinner with a skeleton.
    The sidebar was rewritten with CSS grid.
    Phase 2 complete.
    Reviewed the plan with the cache not yet built.
    Finished the importer in commit 4be91c0 (58 tests passing).
    Legacy uploader removed from `api/routes.py`
    Sprint 4 (billing) closed.
    Cleanup: dropped the unused indexes.
    Legacy uploader removed.
    Typo in the footer fixed in commit 4be91c0.
    """),
)
def test_accounts_of_work(text):
    assert rule_of(text) == "change-account"


@pytest.mark.parametrize(
    "text",
    lines("""
    Added a retry, because the CDN rejects one request right after each deploy.
    Removed the cache. Never add it back without a size limit.
    Generated files are not committed.
    Fixed-width fonts are used in receipts.
    Deleted rows stay in the audit table for a year.
    Created by the installer on first run.
    Last updated: 2026-03-01
    Created: 2026-03-01
    Added 2026-03-01. The deadline is the grace period plus slack.
    Unified pipeline: `scripts/run.py`
    Seeded tables are cleared before each test.
    After a PR is merged, the branch goes away.
    Why: we removed the lock once and lost a day of orders.
    """),
)
def test_lessons_and_descriptions_are_no_accounts(text):
    assert rule_of(text) is None


@pytest.mark.parametrize(
    "text",
    ["No `sleep` in tests.", "No mocks in unit tests.", "Style: no network from tests.", "No flaky tests."],
)
def test_a_rule_for_tests_is_no_gap_in_them(text):
    assert rule_of(text) is None


@pytest.mark.parametrize(
    "text", ["Current branch: !`git branch`", "Current branch: see git status", "Current status: run `make state`"]
)
def test_a_command_that_looks_the_answer_up_pins_nothing(text):
    assert rule_of(text) is None


def test_the_quoted_cue_leaves_out_a_stray_bracket():
    (finding,) = memtend.screen("- **Tide 4.5 Family** (Latest):\n", checks=["dated-facts"]).findings
    assert finding.message.startswith("“Latest” ")
