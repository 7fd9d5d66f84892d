import gc
import itertools
import os
import shutil
import sys
import sysconfig

import pytest
from hypothesis import settings

from tests.support import TODAY, Sandbox

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.register_profile("long", max_examples=20_000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

# Without bytecode, each of some thousand processes would compile memtend anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ["PIP_COMPILE"] = "0"  # Most modules that pip installs for a test are never imported.

GIT_CONFIG = """
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
[receive]
autogc = false
"""
NUMBERS = itertools.count()
PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]


def pytest_collection_finish():
    """The collected tests live for the whole run, so the garbage collector need not walk them again and again."""
    gc.freeze()


def new_folder(parent, name):
    """Folders are numbered, since a random name could look like a credential in a test's output."""
    folder = parent / f"{name}{next(NUMBERS)}"
    folder.mkdir()
    return folder


def isolate(monkeypatch, folder):
    """Hides the developer's git config, memory and CI variables behind a new home in this folder."""
    home = new_folder(folder, "home")
    for name in list(os.environ):
        if name.startswith(("GIT", "PRE_COMMIT", "CI_", "MEMTEND_", "CLAUDE")) or name.endswith("_COLOR"):
            monkeypatch.delenv(name)
    (home / ".gitconfig").write_text(GIT_CONFIG)
    for name, value in {
        "HOME": home,
        "USERPROFILE": home,
        "XDG_STATE_HOME": home / "state",
        "XDG_DATA_HOME": home / "data",
        "XDG_CONFIG_HOME": home / "config",
        "XDG_CACHE_HOME": home / "cache",
        "GIT_CONFIG_NOSYSTEM": "1",
        "MEMTEND_TODAY": TODAY,
        "MEMTEND_DEBUG": "1",
        "PATH": PATH,
    }.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture(scope="session")
def _scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture
def tmp_path(_scratch):
    """This replaces pytest's own, which lists the folders of all earlier tests to number the next."""
    return new_folder(_scratch, "test")


@pytest.fixture(autouse=True)
def _isolated(_scratch, monkeypatch):
    isolate(monkeypatch, _scratch)


@pytest.fixture(scope="session")
def _templates(_scratch, tmp_path_factory):
    """Git makes the two repositories that most tests start from once, and each test gets a copy."""
    folder = tmp_path_factory.mktemp("templates")
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolate(monkeypatch, _scratch)
        empty = Sandbox.create(folder / "empty")
        for sample in sorted(empty.root.glob(".git/hooks/*.sample"))[1:]:
            sample.unlink()
        Sandbox(shutil.copytree(empty.root, folder / "store")).with_store()
    return folder


@pytest.fixture
def repo(_templates, tmp_path):
    """An empty git repository."""
    return Sandbox(shutil.copytree(_templates / "empty", tmp_path / "repo", copy_function=shutil.copy))


@pytest.fixture
def store(_templates, repo):
    """A repository with a healthy, committed store of two topics in `memory/`."""
    shutil.copytree(_templates / "store", repo.root, copy_function=shutil.copy, dirs_exist_ok=True)
    repo.git("update-index", "-q", "--refresh")  # The copies have new inodes, which git would take for edits.
    return repo
