"""`check --since` and `check --history`: past credentials, what a range fixed, and what it excused itself."""

import sys

import pytest

from tests.support import FONTS, INDEX, UPLOADS, Sandbox, leaky_line, password, topic

LEAKY = UPLOADS + leaky_line()
LISTED = INDEX + "- [Fonts](fonts.md) — which typefaces a PDF may embed\n"
NOTE = "memory/uploads.md"


@pytest.fixture
def branch(store):
    store.git("switch", "-qc", "work")
    return store


def since(repo, *args):
    result = repo.memtend("check", "--since", "main", "--format", "json", *args)
    assert result.code in (0, 1), result.output
    assert password() not in result.output
    return result.json


def credentials(findings):
    return [(f["path"], f.get("commit")) for f in findings if f["rule"] == "credential" and f["blocking"]]


def on_main(repo, files):
    repo.git("switch", "-q", "main")
    repo.commit(files)
    repo.git("switch", "-qC", "work")


@pytest.mark.parametrize(
    ("adds", "removes"),
    [
        pytest.param({NOTE: LEAKY}, {NOTE: UPLOADS}, id="line removed again"),
        pytest.param({"memory/seed.sql": leaky_line()}, {"memory/seed.sql": None}, id="attachment deleted again"),
        pytest.param({NOTE: LEAKY}, {NOTE: None, "docs/uploads.md": LEAKY}, id="moved out of the store"),
        pytest.param({NOTE: LEAKY.encode("utf-16")}, {NOTE: UPLOADS}, id="UTF-16"),
        pytest.param({NOTE: (LEAKY + "- Café.\n").encode("latin-1")}, {NOTE: UPLOADS}, id="legacy encoding"),
        pytest.param({"memory/-n é.md": LEAKY}, {"memory/-n é.md": None}, id="odd file name"),
        pytest.param(
            {"notes/uploads.md": LEAKY, "notes/MEMORY.md": "- [Uploads](uploads.md) — retries\n"},
            {"notes/uploads.md": None, "notes/MEMORY.md": None},
            id="a store that came and went",
        ),
    ],
)
def test_a_credential_that_came_and_went_blocks_with_its_commit(branch, adds, removes):
    leaked = branch.commit(adds)
    branch.commit({"src/app.py": "pass\n"})
    branch.commit(removes)
    assert credentials(since(branch)["findings"]) == [(next(iter(adds)), leaked)]
    text = branch.memtend("check", "--since", "main")
    assert text.code == 1
    assert f"git rebase -i {leaked[:12]}^" in text.out
    assert password() not in text.output


@pytest.mark.parametrize(
    "commits",
    [
        pytest.param([{"src/db.py": leaky_line()}, {"src/db.py": None}], id="outside any store"),
        pytest.param(
            [{NOTE: LEAKY}, {NOTE: LEAKY.rstrip() + " <!-- pragma: allowlist secret -->\n"}], id="a later pragma"
        ),
        pytest.param([{NOTE: bytes(8)}, {NOTE: UPLOADS}], id="an unreadable version, since fixed"),
    ],
)
def test_ranges_that_pass(branch, commits):
    for files in commits:
        branch.commit(files)
    assert since(branch)["verdict"] == "passed"


def test_a_version_that_could_not_be_screened_is_reported(branch):
    broken = branch.commit({NOTE: bytes(8)})
    branch.commit({NOTE: UPLOADS})
    assert [(f["rule"], f["commit"]) for f in since(branch)["findings"]] == [("unreadable", broken)]


def test_removing_an_old_credential_in_several_steps_passes(branch):
    on_main(branch, {NOTE: LEAKY})
    branch.commit({NOTE: None, "memory/cdn.md": LEAKY, "memory/MEMORY.md": INDEX.replace("uploads.md", "cdn.md")})
    branch.commit({"memory/cdn.md": UPLOADS})
    report = since(branch)
    assert report["verdict"] == "passed"
    assert [finding["rule"] for finding in report["fixed"]] == ["credential"]


def test_a_credential_that_moved_is_reported_once_where_it_is_now(branch):
    branch.commit({NOTE: LEAKY})
    branch.write({NOTE: UPLOADS}).append("memory/invoices.md", leaky_line()).commit()
    assert credentials(since(branch)["findings"]) == [("memory/invoices.md", None)]


def test_a_credential_that_a_merge_commit_wrote_is_found(branch):
    branch.commit({"a.txt": "a"})
    branch.git("switch", "-qc", "side", "main")
    branch.commit({"b.txt": "b"})
    branch.git("merge", "-q", "--no-commit", "work")
    merge = branch.commit({NOTE: LEAKY})
    branch.commit({NOTE: UPLOADS})
    assert credentials(since(branch)["findings"]) == [(NOTE, merge)]


def test_what_came_from_the_target_branch_is_not_the_ranges_doing(branch):
    branch.commit({"a.txt": "a"})
    branch.git("switch", "-q", "main")
    branch.commit({NOTE: LEAKY})
    branch.commit({NOTE: UPLOADS, "memory/fonts.md": FONTS, ".memtend.toml": "stale_after_days = 400\n"})
    branch.git("switch", "-q", "work")
    branch.git("merge", "-q", "--no-edit", "main")
    report = since(branch)
    assert report["verdict"] == "passed"
    assert report["self_approvals"] == []
    assert report["fixed"] == []


@pytest.mark.parametrize(
    "args", [("--since", "origin/main"), ("--since", "HEAD^"), ("--history",)], ids=lambda args: args[-1]
)
def test_a_shallow_clone_is_told_what_to_fetch_and_that_works(branch, tmp_path, args):
    """As a forge checks a pull request out: `HEAD^` is there, but not the commit that leaked."""
    branch.commit({NOTE: LEAKY})
    branch.commit({NOTE: UPLOADS})
    branch.git("switch", "-qc", "merged", "main")
    branch.git("merge", "-q", "--no-ff", "--no-edit", "work")
    clone = branch.clone(tmp_path / "shallow", "--depth=2")
    result = clone.memtend("check", *args)
    assert result.code == 2
    assert "fetch-depth: 0" in result.err
    assert clone.run("sh", "-c", result.err.split("`")[1]).code == 0
    assert clone.blocking(*args) == [("credential", NOTE)]


def test_a_clone_without_old_file_contents_does_not_pass(branch, tmp_path):
    branch.commit({NOTE: LEAKY})
    branch.commit({NOTE: UPLOADS})
    branch.git("config", "uploadpack.allowFilter", "true")
    result = branch.clone(tmp_path / "partial", "--filter=blob:none").memtend("check", "--since", "origin/main")
    # A git too old to know GIT_NO_LAZY_FETCH fetches the content instead.
    assert (result.code, "no filter" in result.err) in [(2, True), (1, False)]


def test_history_covers_every_branch_and_the_work_tree(repo):
    first = repo.commit({"memory/MEMORY.md": INDEX, NOTE: LEAKY})
    repo.commit({NOTE: UPLOADS})
    repo.git("switch", "-qc", "side")
    aside = repo.commit({"memory/fonts.md": FONTS + leaky_line().replace(password(), password()[::-1])})
    repo.git("switch", "-q", "main")
    repo.write({"memory/draft.md": leaky_line().replace(password(), password().swapcase())})
    found = repo.findings("--history")
    assert credentials(found) == [(NOTE, first), ("memory/fonts.md", aside), ("memory/draft.md", None)]
    assert {finding["rule"] for finding in found} == {"credential"}
    assert "git rebase -i --root" in found[0]["hint"]


def test_history_finds_a_store_that_was_deleted_even_in_a_bare_repo(store, tmp_path):
    leaked = store.commit({NOTE: LEAKY})
    store.git("rm", "-qr", "memory")
    store.commit()
    assert credentials(store.clone(tmp_path / "bare.git", "--bare").findings("--history")) == [(NOTE, leaked)]


@pytest.mark.parametrize("is_broken", [False, True], ids=["valid", "broken"])
def test_only_history_goes_by_the_secrets_baseline_of_the_time(branch, is_broken):
    scan = branch.stage({NOTE: LEAKY}).run(sys.executable, "-m", "detect_secrets", "scan", "--no-verify", NOTE)
    leaked = [(NOTE, branch.commit({".secrets.baseline": "{" if is_broken else scan.out}))]
    branch.commit({NOTE: UPLOADS, ".secrets.baseline": None})
    assert credentials(branch.findings("--history")) == (leaked if is_broken else [])
    assert credentials(since(branch)["findings"]) == leaked


def test_a_clean_history_passes(store):
    assert store.memtend("check", "--history").code == 0


def test_history_needs_git(tmp_path):
    result = Sandbox(tmp_path).write({"MEMORY.md": INDEX}).memtend("check", "--history")
    assert result.code == 2
    assert "needs a git repository" in result.err


@pytest.mark.parametrize(
    ("files", "fixed"),
    [
        pytest.param({"memory/MEMORY.md": LISTED}, ["orphan"], id="listed"),
        pytest.param({"memory/fonts.md": None}, ["orphan"], id="deleted"),
        pytest.param({"memory/fonts.md": None, "memory/type.md": FONTS}, [], id="renamed"),
        pytest.param({"memory/fonts.md": FONTS + "- Subset them.\n"}, [], id="edited"),
        pytest.param({"memory/fonts.md": FONTS + "\n<!-- memtend: ignore-file orphan -->\n"}, [], id="silenced"),
        pytest.param({".memtend.toml": "[rules.orphan]\nenabled = false\n", NOTE: UPLOADS + "\n"}, [], id="rule off"),
    ],
)
def test_what_a_range_fixed(branch, files, fixed):
    on_main(branch, {"memory/fonts.md": FONTS})
    branch.commit(files)
    assert [finding["rule"] for finding in since(branch)["fixed"]] == fixed
    assert ("fixes 1 finding" in branch.memtend("check", "--since", "main").out) == bool(fixed)


def test_editing_a_block_that_keeps_its_fault_fixes_nothing(branch):
    fact = "- The highest migration is 0087. Each one lives in its own file, is named for its table, and is {}.\n"
    on_main(branch, {NOTE: UPLOADS + fact.format("never edited")})
    branch.commit({NOTE: UPLOADS + fact.format("reviewed twice")})
    report = since(branch)
    assert [finding["rule"] for finding in report["findings"]] == ["pinned"]
    assert report["fixed"] == []


IGNORED = UPLOADS + "- Retries wait a second. <!-- memtend: ignore pinned -->\n"
PRAGMA = UPLOADS + "- The sample login is in the wiki. <!-- pragma: allowlist secret -->\n"
SEPARATE = topic("uploads", "Why an upload retries once", "- The CDN drops one.", separate_from="[invoices]")
RENAMED = {NOTE: None, "memory/MEMORY.md": INDEX.replace("uploads.md", "cdn.md")}
PYPROJECT = '[project]\nname = "shop"\n'
TOOL = "[tool.memtend.rules.stale]\nenabled = false\n"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param({}, {NOTE: IGNORED}, [("ignore", NOTE, 7)], id="ignore comment"),
        pytest.param(
            {}, {NOTE: UPLOADS + "\n<!-- memtend: ignore-file -->\n"}, [("ignore", NOTE, 8)], id="ignore-file"
        ),
        pytest.param({}, {NOTE: PRAGMA}, [("pragma", NOTE, 7)], id="pragma"),
        pytest.param({}, {NOTE: SEPARATE}, [("separate-from", NOTE, 4)], id="separate_from"),
        pytest.param(
            {NOTE: IGNORED}, {NOTE: IGNORED.replace("a second", "long")}, [("ignore", NOTE, 7)], id="new text"
        ),
        pytest.param({NOTE: PRAGMA}, {NOTE: PRAGMA.replace("wiki", "safe")}, [("pragma", NOTE, 7)], id="pragma reused"),
        pytest.param({}, {".memtend.toml": "stale_after_days = 9\n"}, [("config", ".memtend.toml", 1)], id="config"),
        pytest.param(
            {".memtend.toml": "exclude = []\n"},
            {".memtend.toml": None},
            [("config", ".memtend.toml", 1)],
            id="config deleted",
        ),
        pytest.param(
            {".memtend.toml": "typo = 1\n"}, {".memtend.toml": ""}, [("config", ".memtend.toml", 1)], id="config fixed"
        ),
        pytest.param({}, {"pyproject.toml": PYPROJECT + TOOL}, [("config", "pyproject.toml", 1)], id="tool table"),
        pytest.param(
            {},
            {".secrets.baseline": '{"results": {}}'},
            [("secrets-baseline", ".secrets.baseline", 1)],
            id="secrets baseline",
        ),
        pytest.param({"pyproject.toml": TOOL}, {"pyproject.toml": PYPROJECT + TOOL}, [], id="rest of pyproject.toml"),
        pytest.param({".memtend.toml": ""}, {".memtend.toml": "# Defaults.\n"}, [], id="comment in the config"),
        pytest.param({NOTE: IGNORED}, {NOTE: IGNORED + "- Then it gives up.\n"}, [], id="old comment, file edited"),
        pytest.param({NOTE: SEPARATE}, {**RENAMED, "memory/cdn.md": SEPARATE}, [], id="file renamed"),
        pytest.param({NOTE: IGNORED}, {NOTE: UPLOADS}, [], id="comment removed"),
        pytest.param({}, {"src/db.py": "# pragma: allowlist secret\n"}, [], id="pragma outside the store"),
    ],
)
def test_self_approvals(branch, before, after, expected):
    on_main(branch, before)
    branch.commit(after)
    report = since(branch)
    assert [(found["kind"], found["path"], found["line"]) for found in report["self_approvals"]] == expected
    assert ("loosens its own checks" in branch.memtend("check", "--since", "main").out) == bool(expected)


def test_a_finding_that_the_range_baselines_itself_is_named(branch):
    branch.write({"memory/fonts.md": FONTS}).memtend("baseline")
    branch.commit()
    result = branch.memtend("check", "--since", "main")
    assert result.code == 0
    assert ".memtend-baseline:1: edits the baseline: 1 added, 0 removed" in result.out
    assert "memory/fonts.md:1: `orphan` would block" in result.out


@pytest.mark.parametrize("command", [("memtend", "check", "--since", "main"), ("memory-all",)], ids=["check", "hook"])
def test_excluding_the_whole_store_is_told_with_what_it_hides(branch, command):
    branch.commit({".memtend.toml": 'exclude = ["memory/"]\n', NOTE: LEAKY})
    result = branch.run(*command, env={"PRE_COMMIT_FROM_REF": "main", "PRE_COMMIT_TO_REF": "HEAD"})
    assert result.code == 1
    assert ".memtend.toml:1: edits the config: `exclude`" in result.out
    assert "takes the whole store `memory` out of the checks" in result.out
    assert f"{NOTE}:7: credential: holds a password" in result.out
    assert password() not in result.output


def test_a_commit_is_not_reviewed(store):
    store.stage({NOTE: IGNORED})
    assert "self_approvals" not in store.memtend("check", "--staged", "--format", "json").json
