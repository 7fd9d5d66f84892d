"""The replay benchmark counts what the commit gate would have done."""

import json
from typing import NamedTuple

from benchmarks.replay import main
from tests.support import FONTS, UPLOADS


class Replay(NamedTuple):
    commits: int
    blocked: list[tuple[str, str]]


def replayed(capsys, repo, *args):
    assert main([str(repo.root), "--json", *args]) == 0
    report = json.loads(capsys.readouterr().out)
    blocked = [(one["commit"], finding["rule"]) for one in report["blocked"] for finding in one["findings"]]
    return Replay(report["memory_commits"], blocked)


def test_only_the_commit_that_brings_a_finding_is_blocked(store, capsys):
    store.commit({"src/app.py": "print()\n"})
    careless = store.commit({"memory/fonts.md": FONTS})
    store.commit({"memory/fonts.md": FONTS + "- Subset a font before embedding it.\n"})
    assert replayed(capsys, store) == Replay(commits=3, blocked=[(careless, "orphan")])
    assert replayed(capsys, store, "--last", "1") == Replay(commits=1, blocked=[])
    assert replayed(capsys, store, "--check", "hygiene") == Replay(commits=3, blocked=[])
    assert not (store.root / ".git" / "memtend").exists()


def test_a_commit_is_judged_as_of_its_own_date(store, capsys):
    store.commit({"memory/uploads.md": UPLOADS + "- Uploads are off [until: 2026-03-01]\n"}, day="2026-02-01")
    late = store.commit({"memory/uploads.md": UPLOADS + "- Uploads are slow [until: 2026-03-01]\n"}, day="2026-04-01")
    assert replayed(capsys, store) == Replay(commits=3, blocked=[(late, "expired")])


def test_a_store_that_was_since_removed_counts(store, capsys):
    store.commit(dict.fromkeys(["memory/MEMORY.md", "memory/uploads.md", "memory/invoices.md"]))
    assert replayed(capsys, store).commits == 2


def test_the_text_lists_blocks_then_totals(store, capsys):
    careless = store.commit({"memory/fonts.md": FONTS})
    main([str(store.root)])
    commit, finding, total, rule = capsys.readouterr().out.splitlines()
    assert commit == f"{careless[:10]} 2026-12-25"
    assert finding.startswith("  memory/fonts.md:1: [orphan]")
    assert total.endswith("1 of 2 memory commits blocked (50.0%)")
    assert rule.split() == ["orphan", "commits:", "1", "findings:", "1"]


def test_a_repo_with_no_commits_is_an_error(repo, capsys):
    assert main([str(repo.root)]) == 2
    assert "no commits" in capsys.readouterr().err


def test_a_commit_that_cannot_be_judged_is_named_and_not_counted(store, capsys):
    broken = store.commit({"memory/uploads.md": UPLOADS + "- Retry once.\n", ".memtend-baseline": "not a baseline\n"})
    store.commit({"memory/uploads.md": UPLOADS, ".memtend-baseline": None})
    main([str(store.root), "--json"])
    report = json.loads(capsys.readouterr().out)
    assert report["memory_commits"] == 2
    assert list(report["not_judged"]) == [broken]
