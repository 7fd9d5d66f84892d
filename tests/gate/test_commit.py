"""A commit is blocked only for what it introduces."""

import pytest

from tests.support import FONTS, INDEX, INVOICES, UPLOADS, leaky_line, topic

EXPIRED = "- Deploys are frozen for the audit [until: 2026-03-01]\n"
FONTS_ENTRY = "- [Fonts](fonts.md) — what may be embedded\n"


@pytest.fixture
def rotten(store):
    store.commit({"memory/fonts.md": FONTS, "memory/uploads.md": UPLOADS + EXPIRED})
    assert len(store.blocking()) == 2
    return store


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"memory/invoices.md": INVOICES + "- Numbers have no gaps.\n"}, id="another-file"),
        pytest.param({"memory/uploads.md": UPLOADS + "- Chunks are 5 MB.\n" + EXPIRED}, id="line-moved"),
        pytest.param({"memory/uploads.md": UPLOADS + EXPIRED.replace(" for", "\n  for")}, id="rewrapped"),
        pytest.param({"memory/uploads.md": UPLOADS, "memory/invoices.md": INVOICES + EXPIRED}, id="to-another-file"),
        pytest.param(
            {"memory/fonts.md": FONTS.replace("name: fonts", "name: faces") + "- More.\n"}, id="orphan-edited"
        ),
        pytest.param({"memory/fonts.md": None, "memory/faces.md": FONTS}, id="orphan-renamed"),
        pytest.param({"memory/uploads.md": (UPLOADS + EXPIRED).replace("\n", "\r\n")}, id="line-ends-changed"),
    ],
)
def test_old_findings_do_not_block(rotten, change):
    result = rotten.stage(change).memtend("check", "--staged")
    assert (result.code, len(result.out.splitlines())) == (0, 1)


def test_a_copy_of_an_old_finding_is_new(rotten):
    assert rotten.append("memory/invoices.md", EXPIRED).stage().blocking("--staged") == [
        ("expired", "memory/invoices.md")
    ]


def test_moving_the_whole_store_introduces_nothing(rotten):
    rotten.git("mv", "memory", "agent-memory")
    assert rotten.blocking("--staged") == []


def test_fingerprints_survive_a_rename(rotten):
    before = {finding["fingerprint"] for finding in rotten.findings()}
    rotten.git("mv", "memory/fonts.md", "memory/faces.md")
    assert {finding["fingerprint"] for finding in rotten.findings()} == before


def test_the_staged_tree_is_judged_not_the_work_tree(store):
    store.stage({"memory/fonts.md": FONTS}).write({"memory/MEMORY.md": INDEX + FONTS_ENTRY})
    assert (store.blocking("--staged"), store.blocking()) == ([("orphan", "memory/fonts.md")], [])


def test_a_file_that_is_only_intended_is_not_judged(store):
    store.write({"memory/fonts.md": FONTS}).git("add", "-N", "memory/fonts.md")
    assert store.blocking("--staged") == []


def test_the_first_commit(repo):
    repo.stage({"memory/MEMORY.md": INDEX, "memory/uploads.md": UPLOADS})
    assert repo.blocking("--staged") == [("dead-index-link", "memory/MEMORY.md")]


def test_deleting_the_index_does_not_switch_the_checks_off(store):
    store.append("memory/uploads.md", leaky_line()).stage({"memory/MEMORY.md": None})
    assert {rule for rule, _ in store.blocking("--staged")} == {"orphan", "credential"}


def test_deleting_the_whole_store_passes(store):
    store.git("rm", "-rq", "memory")
    assert store.memtend("check", "--staged").code == 0


def test_a_commit_that_touches_no_store_passes_in_silence(rotten):
    result = rotten.stage({"src/app.py": leaky_line()}).memtend("check", "--staged")
    assert (result.code, result.output) == (0, "")


def test_an_old_credential_blocks_only_when_its_file_is_touched(store):
    store.append("memory/uploads.md", leaky_line()).commit()
    assert store.append("memory/invoices.md", "- More.\n").stage().blocking("--staged") == []
    assert store.append("memory/uploads.md", "- More.\n").stage().blocking("--staged") == [
        ("credential", "memory/uploads.md")
    ]


def test_the_date_moving_on_blocks_nothing(store):
    store.append("memory/uploads.md", "- Deploys are frozen [until: 2027-01-01]\n").commit()
    store.append("memory/uploads.md", "- Chunks are 5 MB.\n").stage()
    found = store.findings("--staged", "--today", "2027-02-01", rule="expired")
    assert [(finding["blocking"], finding["status"]) for finding in found] == [(False, "old")]


@pytest.mark.parametrize(("more", "blocks"), [("", False), ("- A new fact.\n", True)])
def test_adding_only_dates_is_not_blocked_by_what_they_reveal(store, more, blocks):
    dated = UPLOADS.replace("\n---\n", "\nfresh_until: 2026-01-01\n---\n")
    found = store.stage({"memory/uploads.md": dated + more}).findings("--staged", rule="expired")
    assert [finding["blocking"] for finding in found] == [blocks]


def test_a_merge_introduces_only_what_neither_parent_had(store):
    store.git("checkout", "-qb", "other")
    store.commit({"memory/fonts.md": FONTS, "memory/uploads.md": UPLOADS + EXPIRED + leaky_line()})
    store.git("checkout", "-q", "main")
    store.commit({"memory/invoices.md": INVOICES + "- Numbers have no gaps.\n"})
    store.git("merge", "-q", "--no-commit", "other")
    assert store.blocking("--staged") == []
    store.stage({"memory/mail.md": topic("mail", "Where test messages land", "- In the sandbox inbox.")})
    assert store.blocking("--staged") == [("orphan", "memory/mail.md")]


def test_a_range_is_judged_against_its_merge_base(rotten):
    rotten.git("checkout", "-qb", "feature")
    rotten.append("memory/invoices.md", "- Refunds wait [until: 2026-01-01]\n").commit()
    rotten.git("checkout", "-q", "main")
    rotten.commit({"memory/fonts.md": None})
    rotten.git("checkout", "-q", "feature")
    assert rotten.blocking("--since", "main") == [("expired", "memory/invoices.md")]


@pytest.mark.parametrize(("base", "blocked"), [("main", ["memory/invoices.md"]), ("not-fetched", [])])
def test_all_files_in_a_pull_request_job_is_not_blocked_by_the_calendar(store, monkeypatch, base, blocked):
    store.append("memory/uploads.md", EXPIRED).commit()
    store.git("checkout", "-qb", "feature")
    store.append("memory/invoices.md", "- Refunds wait [until: 2026-01-01]\n").commit()
    monkeypatch.setenv("GITHUB_BASE_REF", base)
    assert [path for _, path in store.blocking()] == blocked


def test_pre_commit_ci_is_a_pull_request_job(store, monkeypatch):
    store.append("memory/uploads.md", EXPIRED).commit()
    assert store.blocking() == [("expired", "memory/uploads.md")]
    monkeypatch.setenv("PRE_COMMIT_HOME", "/pc")
    assert store.blocking() == []


def test_a_clone_that_lacks_a_removed_file_still_judges_the_commit(store):
    store.commit({"logo.svg": "<svg/>\n"})
    blob = store.git("rev-parse", "HEAD:logo.svg").strip()
    store.stage({"logo.svg": None, "memory/fonts.md": FONTS})
    (store.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert [finding["rule"] for finding in store.findings("--staged")] == ["orphan"]
    assert store.append("memory/MEMORY.md", "- [Gone](gone.md)\n").memtend("check", "--fix").code == 0
