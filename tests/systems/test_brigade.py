"""Brigade's config, and the files handed to the real `brigade`."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import leaky_line, password

CONFIG = ".brigade/memory-care.toml"
OUTPUT = ".brigade/memory-care/decay"


@pytest.fixture(autouse=True)
def _on_brigades_clock(_isolated, monkeypatch):
    """Brigade's clock cannot be set, so memtend takes the real date too."""
    monkeypatch.setenv("MEMTEND_TODAY", day(0))
    monkeypatch.setenv("BRIGADE_NO_UPDATE_CHECK", "1")


def day(offset):
    return (datetime.now(UTC).date() + timedelta(days=offset)).isoformat()


def card(name, body=None, **fields):
    usual = {"topic": name, "confidence": "high", "evidence": '["docs/ops.md"]'}
    header = usual | {"last_reviewed": day(-5), "fresh_until": day(60)} | fields
    lines = "".join(f"{key}: {value}\n" for key, value in header.items() if value)
    return f"---\n{lines}---\n\n{body or f'- Ask the {name} team first.'}\n"


def index(*paths):
    return "".join(f"- [{path}]({path}) - what its owners insist on\n" for path in paths)


def cards(**texts):
    files = {f"memory/cards/{name}.md": text for name, text in texts.items()}
    return {"MEMORY.md": index(*files), **files}


@pytest.fixture
def faulty(repo):
    """One of each fault that Brigade knows."""
    files = cards(
        sound=card("sound"),
        aged=card("aged", last_reviewed=day(-120)),
        lapsed=card("lapsed", fresh_until=day(-3)),
        hearsay=card("hearsay", confidence="low"),
        twin=card("twin", id="pair"),
        double=card("double", id="pair"),
        bulky=card("bulky", "".join(f"- Shelf {number} holds the spare parts.\n" for number in range(400))),
        bare="- The loading dock closes at five.\n",
        unread=card("unread", last_reviewed=None),
        endless=card("endless", fresh_until=None),
        unproven=card("unproven", evidence='[".brigade/runs/7/receipt.json"]'),
    )
    files["MEMORY.md"] += index("memory/cards/Lost.md")
    repo.commit(files | {"memory/cards/stray.md": card("stray")})
    return repo


def brigade(repo, *args):
    return repo.run("brigade", "memory", "care", *args, "--target", ".", "--json")


def output(repo, name="refresh-queue.json", folder=OUTPUT):
    return json.loads(repo.read(f"{folder}/{name}"))


def write_queue(repo):
    """As after a squash, when the index is left alone."""
    result = repo.memtend("after-merge", "post-merge", "1")
    assert result.code == 0
    assert result.err == ""


def rules(repo, path):
    return {finding["rule"] for finding in repo.findings() if finding["path"] == path}


def test_the_two_scanners_agree(faulty):
    def issues(scan):
        keys = ("file", "issue_type", "severity", "priority", "type", "template", "safe_autofix_plan")
        return {json.dumps([issue.get(key) for key in keys], sort_keys=True) for issue in scan["issues"]}

    write_queue(faulty)
    ours = output(faulty, "scan-latest.json")
    brigade(faulty, "scan")
    theirs = output(faulty, "scan-latest.json")
    assert len(theirs["counts"]) == 11
    assert issues(ours) == issues(theirs)
    assert ours.keys() == theirs.keys()
    for key in ("target", "config_path", "card_count", "cards", "metadata", "identity_collisions"):
        assert ours[key] == theirs[key]


def test_brigade_accepts_the_queue_and_imports_each_entry_once(faulty):
    faulty.commit({"src/dock.py": "OPEN = 9\n", "memory/cards/sound.md": card("sound", "- See `src/dock.py`.")})
    faulty.commit({"src/dock.py": None})
    write_queue(faulty)
    entries = output(faulty)["cards"]
    assert ("stale", "missing-path") in [(entry["issue_type"], entry["reason"]) for entry in entries]
    assert brigade(faulty, "doctor").code == 0
    assert brigade(faulty, "import-issues").json["imported"] == len(entries)
    faulty.memtend("after-merge", "post-merge", "1", "--today", day(1))
    assert output(faulty)["scan_date"] == day(1)
    assert brigade(faulty, "import-issues").json["imported"] == 0


def test_refresh_writes_the_same_bytes_twice_and_leaves_the_tree_clean(repo):
    repo.commit(cards(aged=card("aged", last_reviewed=day(-120))))
    repo.memtend("refresh")
    contents, excluded = repo.contents(), repo.read(".git/info/exclude")
    repo.memtend("refresh")
    assert [entry["issue_type"] for entry in output(repo)["cards"]] == ["stale"]
    assert repo.contents() == contents
    assert repo.read(".git/info/exclude") == excluded
    assert repo.status() == ""


def test_output_that_git_tracks_is_not_written(repo):
    repo.commit(cards(sound=card("sound")) | {f"{OUTPUT}/refresh-queue.json": "{}\n"})
    repo.memtend("refresh")
    assert repo.status() == ""


def test_no_credential_reaches_the_output(repo):
    repo.commit(cards(leaky=card("leaky", evidence=leaky_line().split()[-1], confidence="low")))
    repo.memtend("refresh")
    assert output(repo)["cards"]
    assert password() not in repo.read(f"{OUTPUT}/scan-latest.json") + repo.read(f"{OUTPUT}/refresh-queue.json")


def test_the_config_that_brigade_writes_changes_nothing(faulty):
    before = faulty.findings()
    assert faulty.run("brigade", "memory", "care", "init", "--target", ".").code == 0
    assert faulty.findings() == before


@pytest.mark.parametrize(
    ("config", "fields", "rule", "found"),
    [
        ("stale_after_days = 3", {}, "stale", True),
        ("stale_after_days = 200", {"last_reviewed": day(-120)}, "stale", False),
        ("expiry_warning_days = 90", {}, "expired", True),
        ('minimum_confidence = "high"', {"confidence": "medium"}, "undersourced", True),
        ('minimum_confidence = "unknown"', {"confidence": None}, "undersourced", False),
        ("require_evidence = false", {"evidence": None}, "undersourced", False),
        ("max_card_bytes = 50", {}, "oversize", True),
        ('enabled_checks = ["expired"]', {"last_reviewed": day(-120)}, "stale", False),
        ('exclude_paths = ["memory/cards/dock.md"]', {"confidence": "low"}, "undersourced", False),
        ('include_paths = ["memory/cards/ops"]', {"confidence": "low"}, "undersourced", False),
        ('include_paths = ["memory"]', {"confidence": "low"}, "undersourced", True),
        ("key_of_a_later_release = 1", {"confidence": "low"}, "undersourced", True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ignored_config_is_read_from_disk(repo, config, fields, rule, found):
    repo.stage(cards(dock=card("dock", **fields)) | {".gitignore": ".brigade/\n", CONFIG: config})
    assert bool(repo.findings(rule=rule)) is found
    assert bool(repo.findings("--staged", rule=rule)) is found


def test_cards_indexes_and_output_in_other_places(repo):
    config = 'card_roots = ["kb/history"]\nindex_paths = ["kb/A.md", "kb/B.md"]\noutput_path = "out"\n'
    files = {f"kb/history/{name}.md": card(name) for name in ("dock", "yard", "stray")}
    repo.commit(files | {CONFIG: config, "kb/A.md": index("history/dock.md"), "kb/B.md": index("history/yard.md")})
    assert repo.blocking("--check", "index-rot") == [("orphan", "kb/history/stray.md")]
    write_queue(repo)
    assert [entry["file"] for entry in output(repo, folder="out")["cards"]] == ["kb/history/stray.md"]
    assert repo.status() == ""


def test_memtends_config_has_the_last_word(repo):
    repo.commit(cards(dock=card("dock")) | {CONFIG: "stale_after_days = 1", ".memtend.toml": "stale_after_days = 30"})
    assert repo.findings(rule="stale") == []


def test_an_excluded_card_is_still_screened(repo):
    repo.commit(cards(dock=card("dock", leaky_line())) | {CONFIG: 'exclude_paths = ["memory/cards"]'})
    assert rules(repo, "memory/cards/dock.md") == {"credential"}


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ('enabled_checks = ["stail"]', "`enabled_checks` must be one of"),
        ('output_path = "../out"', "`output_path` must be a relative path"),
        ('output_path = ".git/hooks"', "`output_path` must be a relative path"),
        ('card_roots = "memory"', "`card_roots` must be an array"),
        ("stale_after_days = -1", "`stale_after_days` must be a whole number"),
        ("stale_after_days", "it is not valid TOML"),
    ],
)
def test_a_bad_config_is_an_error(repo, config, named):
    result = repo.write(cards(dock=card("dock")) | {CONFIG: config}).memtend("check")
    assert result.code == 2
    assert f"{CONFIG}: {named}" in result.err


def test_local_files_are_refused(repo):
    local = [".brigade/work/inbox.jsonl", "memory/2026-03-01.md", "memory/handoff-inbox/note.md"]
    repo.commit(cards(dock=card("dock")) | dict.fromkeys([*local, ".brigade/mcp.json"], "{}\n"))
    assert [finding["path"] for finding in repo.findings(rule="local-only-file")] == local


def test_the_workspace_that_brigade_ships_passes(repo):
    assert repo.run("brigade", "init", "--depth", "workspace", "--harnesses", "claude,codex").code == 0
    assert repo.stage().blocking("--staged") == []
    assert repo.blocking() == []
