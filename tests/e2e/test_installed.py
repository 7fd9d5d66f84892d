"""`memtend init` from each kind of installation, with nothing of memtend on PATH."""

import os
import shutil
import zipfile

import pytest
import yaml

from examples import demo
from tests.e2e.conftest import CONFIG, URL
from tests.support import FONTS, UPLOADS, Sandbox, leaky_line

BAD = {"memory/fonts.md": FONTS, "memory/uploads.md": UPLOADS + leaky_line()}


@pytest.fixture
def init(installation, store, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath]))

    def run():
        result = store.run(installation, "init")
        assert result.code == 0, result.output
        return result.out

    return run


def assert_a_bad_commit_is_refused(sandbox):
    result = sandbox.stage(BAD).run("git", "commit", "-m", "Change")
    assert result.code == 1
    assert "added a line for memory/fonts.md" in result.output
    assert "uploads.md:7: credential" in result.output


@pytest.mark.parametrize("installation", ["a wheel", "a file URL"], indirect=True)
def test_a_local_installation_guards_this_clone_alone(installation, init, store):
    assert "in this clone alone" in init()
    assert store.status() == ""
    assert store.run(installation, "doctor").code == 0
    assert_a_bad_commit_is_refused(store)


@pytest.mark.parametrize("installation", ["a shareable URL"], indirect=True)
def test_the_url_that_it_came_from_goes_into_the_config(pre_commit, init, store):
    assert "through pre-commit" in init()
    entry = {"repo": URL, "rev": pre_commit.release.rev, "hooks": [{"id": "memory-all", "args": ["--fix"]}]}
    assert yaml.safe_load(store.read(CONFIG)) == {"repos": [entry]}
    assert_a_bad_commit_is_refused(store)

    pinned = store.read(CONFIG).replace(pre_commit.release.rev, "v0.0.1")
    store.write({CONFIG: pinned})
    init()
    assert store.read(CONFIG) == pinned


def test_the_wheel_holds_every_file_and_only_one_top_level_name(release):
    wheel = release.wheel(release.source)
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    listed = Sandbox(release.source).git("ls-files", "memtend", "checks", "hooks").splitlines()
    assert packed == {f"memtend/{path.removeprefix('memtend/')}" for path in listed} - {
        "memtend/checks",
        "memtend/hooks",
    }


def test_the_demo_plays_through(pre_commit, tmp_path, capsys):
    demo.play(demo.shell_in(tmp_path / "ferry", **pre_commit.release.env), URL, pre_commit.release.rev)
    output = capsys.readouterr().out
    drift = (
        "which this change renames to `release_unpaid`",
        "+- Seats go back on sale only through `release_unpaid()`.",
    )
    merge = ("Auto-merging memory/MEMORY.md", "+- [Storms]", "storms.md:7: pinned")
    for moment in (*drift, "Blocked by 4 findings", *merge, "evidence-changed: “A hold that", "<= HOLD"):
        assert moment in output
