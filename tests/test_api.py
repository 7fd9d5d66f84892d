"""What `import memtend` offers."""

import doctest
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime

import pytest

import memtend
from tests.support import FONTS, PROJECT, UPLOADS, leaky_line, password

PINNED = "- The latest migration is 0087.\n"
WATCHED = """
import sys, memtend
def watch(event, args):
    writes = event == "open" and args[2] & 3 and "__pycache__" not in str(args[0])
    if writes or event.startswith(("subprocess.", "os.fork", "os.exec", "os.posix_spawn", "os.system", "socket.")):
        print(event)
sys.addaudithook(watch)
print(*sorted(finding.rule.id for finding in memtend.screen(sys.stdin.read()).blocking))
"""


def rules(result):
    return [finding.rule.id for finding in result.blocking]


def test_the_examples_of_the_manual_run(store, monkeypatch):
    monkeypatch.chdir(store.root)
    result = doctest.testfile(str(PROJECT / "docs/api.md"), module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize("name", memtend.__all__)
def test_every_public_name_loads_and_is_in_the_manual(name):
    assert getattr(memtend, name).__name__ == name
    assert name in dir(memtend)
    assert f"`{name}" in (PROJECT / "docs/api.md").read_text(encoding="utf-8")


def test_the_import_loads_nothing_else(repo):
    script = "import sys, memtend; print(*(name for name in sys.modules if name.startswith('memtend.')))"
    assert repo.run(sys.executable, "-c", script).out == "\n"
    assert not hasattr(memtend, "judge")


def test_screening_starts_no_process_and_writes_nothing(store):
    result = store.run(sys.executable, "-c", WATCHED, stdin=UPLOADS + PINNED + leaky_line())
    assert result.output == "credential pinned\n"


def test_no_result_shows_a_credential(store):
    store.append("memory/uploads.md", leaky_line())
    results = [
        memtend.screen(leaky_line()),
        memtend.check(store.root),
        memtend.audit(store.root),
        memtend.queue(store.root),
        memtend.find("connect ledger", store.root),
        memtend.write("uploads", "Each part is five megabytes.", repo=store.root),
        memtend.write("ledger", leaky_line(), repo=store.root),
        memtend.refresh(store.root),
    ]
    assert [type(result) for result in results if password() in repr(result)] == []


def test_a_note_is_screened_for_what_it_adds():
    earlier = {"memory/note.md": UPLOADS + PINNED}
    assert memtend.screen(UPLOADS + PINNED + "- Parts are five megabytes.\n", files=earlier).passed
    assert rules(memtend.screen(UPLOADS + PINNED)) == ["pinned"]


def test_a_note_is_screened_under_the_given_config():
    assert memtend.screen(PINNED, files={".memtend.toml": "[rules.pinned]\nblocks = false\n"}).passed


def test_a_note_is_screened_against_a_repo(store):
    before = store.contents()
    assert "duplicate-topic" in rules(memtend.screen(UPLOADS.replace("name: uploads", "name: cdn"), repo=store.root))
    assert memtend.screen(FONTS, "memory/fonts.md", repo=store.root).passed
    assert store.contents() == before


@pytest.mark.parametrize("path", ["note.md", "notes/deep/note.md", "./memory/note.md", "CLAUDE.md", "memory/MEMORY.md"])
def test_a_note_is_screened_wherever_it_would_go(path):
    assert "credential" in rules(memtend.screen(leaky_line(), path))


def test_a_moment_counts_as_its_day():
    note = "- Deploys are frozen. [until: 2027-01-10]\n"
    assert memtend.screen(note, today=date(2027, 1, 9)).passed
    assert rules(memtend.screen(note, today=datetime(2027, 1, 11, 8))) == ["expired"]


def test_threads_lose_no_fact(store):
    facts = [f"The {name} bucket keeps its files for a year." for name in ("audio", "video", "image", "export")]
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(lambda fact: memtend.write("uploads", fact, repo=store.root).outcome, facts))
    assert set(outcomes) == {"extended"}
    assert [fact for fact in facts if fact not in store.read("memory/uploads.md")] == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda root: memtend.check(root, checks=["dated-fact"]), "dated-facts"),
        (lambda root: memtend.check(root, staged=True, since="HEAD"), "only one of"),
        (lambda root: memtend.check(root, since="nowhere"), "no such commit"),
        (lambda root: memtend.find(" ", root), "question is empty"),
        (lambda root: memtend.find("uploads", root, scope="team"), "unknown scope"),
        (lambda root: memtend.queue(root / "gone"), "no such folder"),
        (lambda root: memtend.screen("x", "src/app.py", repo=root), "not screened"),
    ],
)
def test_what_cannot_run_is_one_error(store, call, message):
    with pytest.raises(memtend.MemtendError, match=message):
        call(store.root)


def test_every_fix_can_be_run_by_its_name(store):
    assert memtend.fix("mv", "uploads", "retries", repo=store.root).outcome == "changed"
    assert memtend.fix("review", "retries", until=datetime(2027, 3, 1, 8), repo=store.root).outcome == "changed"
    assert "fresh_until: 2027-03-01\n" in store.read("memory/retries.md")
    assert memtend.fix("clean", repo=store.root).outcome == "unchanged"
    with pytest.raises(memtend.MemtendError, match="did you mean `clean`"):
        memtend.fix("claen", repo=store.root)
