"""`--fix` on the hooks, run by real git: through pre-commit, through prek, and as the hook that `init` writes."""

import pytest

from tests.support import FONTS, INDEX, INVOICES, UPLOADS, topic

INDEX_PATH = "memory/MEMORY.md"
FONTS_ENTRY = "- [fonts](fonts.md) — Which typefaces may be embedded in a PDF\n"
FRAGILE = UPLOADS.replace("Why an upload retries once", "Uploads: why one retries once")
QUOTED = UPLOADS.replace("Why an upload retries once", '"Uploads: why one retries once"')
LONG_INTRO = "# Memory\n\nRead this first.\n\nEach line names a topic.\n\nOpen what looks useful.\n\n"
DRAFT = "- Drafts are kept for a week.\n"


@pytest.fixture(params=["git", "pre-commit", "prek"])
def hooked(request, store):
    if request.param == "git":
        assert store.memtend("init").code == 0
        return store
    manager = request.getfixturevalue("pre_commit")
    return type(manager)(request.param, manager.release).install(store, "memory-all", args=["--fix"])


def commit(sandbox, *args):
    return sandbox.run("git", "commit", "-m", "Change", *args)


def refused(sandbox):
    """The output of a commit that fails, and leaves what was staged as it was."""
    staged = sandbox.git("write-tree")
    result = commit(sandbox)
    assert result.code == 1, result.output
    assert sandbox.git("write-tree") == staged
    assert "Rolling back" not in result.output
    return result.output


def test_it_fixes_on_disk_fails_once_and_says_so(hooked):
    hooked.git("mv", "memory/invoices.md", "memory/bills.md")
    hooked.append(INDEX_PATH, "- [Uploads](uploads.md) — why an upload retries once\n").stage(
        {"memory/fonts.md": FONTS, "memory/uploads.md": FRAGILE}
    )
    output = refused(hooked)
    assert "Run `git add memory/MEMORY.md memory/uploads.md`, and commit again." in output
    assert "Blocked by" not in output
    assert hooked.read("memory/uploads.md") == QUOTED
    assert hooked.read(INDEX_PATH).lower() == (INDEX.replace("invoices.md", "bills.md") + FONTS_ENTRY).lower()
    assert commit(hooked.stage()).code == 0


def test_a_partly_staged_file_is_fixed_around_its_edits(hooked):
    index = INDEX.replace("# Memory\n\n", LONG_INTRO)
    hooked.commit({INDEX_PATH: index, "app.py": ""})
    hooked.stage({"memory/fonts.md": FONTS, "memory/uploads.md": FRAGILE})
    edited = index.replace("# Memory", "# Shop memory")
    hooked.write({INDEX_PATH: edited, "app.py": "draft = 1\n"}).append("memory/uploads.md", DRAFT)
    assert "git add -p" in refused(hooked)
    assert hooked.read(INDEX_PATH).lower() == (edited + FONTS_ENTRY).lower()
    assert hooked.read("memory/uploads.md") == QUOTED + DRAFT
    assert hooked.read("app.py") == "draft = 1\n"


def test_edits_where_the_fix_would_go_are_kept_and_cost_no_other_fix(hooked):
    hooked.stage({"memory/fonts.md": FONTS, "memory/uploads.md": FRAGILE})
    edited = INDEX.replace("rounding and numbering rules", "how bills are rounded")
    output = refused(hooked.write({INDEX_PATH: edited}))
    assert hooked.read("memory/uploads.md") == QUOTED
    if (hooked.root / ".pre-commit-config.yaml").exists():
        assert hooked.read(INDEX_PATH) == edited
        assert "memory/MEMORY.md: not fixed" in output
        assert "memory/fonts.md:1: orphan" in output
    else:
        assert hooked.read(INDEX_PATH).lower() == (edited + FONTS_ENTRY).lower()


def test_a_line_that_was_written_but_not_staged_is_not_added_again(hooked):
    index = INDEX.replace("# Memory\n\n", LONG_INTRO)
    hooked.commit({INDEX_PATH: index})
    edited = index.replace("# Memory\n", "# Memory\n\n- [Fonts](fonts.md) — what may be embedded\n")
    output = refused(hooked.stage({"memory/fonts.md": FONTS}).write({INDEX_PATH: edited}))
    assert hooked.read(INDEX_PATH) == edited
    assert "is on disk already, but is not staged" in output


def test_all_files_are_fixed_on_request(pre_commit, store):
    pre_commit.install(store, "memory-all", args=["--fix"]).commit({"memory/fonts.md": FONTS})
    assert "added a line for memory/fonts.md" in store.run("pre-commit", "run", "--all-files").output
    assert store.run("pre-commit", "run", "--all-files").code == 0


@pytest.fixture
def native(store):
    store.memtend("init")
    return store


def test_old_debt_and_untracked_topics_are_left_alone(native):
    native.commit({"memory/uploads.md": FRAGILE, "memory/tides.md": topic("tides", "When gauges are read", DRAFT)})
    native.stage({"memory/fonts.md": FONTS}).write({"memory/wip.md": topic("wip", "Who signs a refund", "- Finance.")})
    refused(native)
    assert native.read(INDEX_PATH).lower() == (INDEX + FONTS_ENTRY).lower()
    assert native.read("memory/uploads.md") == FRAGILE


def test_only_the_entry_of_a_file_that_the_commit_removes_is_dropped(native):
    ahead = "- [Refunds](refunds.md) — who signs one off\n"
    output = refused(native.stage({"memory/uploads.md": None, INDEX_PATH: INDEX + ahead}))
    assert (
        native.read(INDEX_PATH) == INDEX.replace("- [Uploads](uploads.md) — why an upload retries once\n", "") + ahead
    )
    assert "Blocked by 1 finding" in output


def test_a_deleted_index_is_not_written_afresh(native):
    assert "Restore the index" in refused(native.stage({INDEX_PATH: None}))
    assert not (native.root / INDEX_PATH).exists()


def test_what_needs_an_author_is_told_in_the_same_run(native):
    pinned = INVOICES + "- The highest migration is 0087.\n"
    output = refused(native.stage({"memory/fonts.md": FONTS, "memory/invoices.md": pinned}))
    assert ": pinned:" in output
    assert ": orphan:" not in output


def test_committing_all_tracked_files_works_the_second_time(native):
    native.write({"memory/uploads.md": FRAGILE})
    assert commit(native, "-a").code == 1
    assert commit(native, "-a").code == 0
    assert native.git("show", "HEAD:memory/uploads.md") == QUOTED


def test_only_an_undo_by_number_takes_the_fix_back(native):
    assert "undo 1" in refused(native.stage({"memory/fonts.md": FONTS}))
    assert native.memtend("undo").code == 2
    assert native.memtend("undo", "1").code == 0
    assert native.read(INDEX_PATH) == INDEX


def test_a_fix_that_cannot_be_written_hides_no_finding(native):
    (native.root / "memory/.memtend-tmp").mkdir()
    output = refused(native.stage({"memory/fonts.md": FONTS}))
    assert ": orphan:" in output
    assert "--fix changed nothing: memory/MEMORY.md: it could not be written" in output


def test_a_range_is_not_fixed(store):
    start = store.git("rev-parse", "HEAD").strip()
    env = {"PRE_COMMIT_FROM_REF": start, "PRE_COMMIT_TO_REF": store.commit({"memory/fonts.md": FONTS})}
    assert store.run("memory-all", "--fix", env=env).code == 1
    assert store.status() == ""
