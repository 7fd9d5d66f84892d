import os
import sysconfig

import pytest
from hypothesis import settings

from tests.support import TODAY, Sandbox

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.register_profile("long", max_examples=20_000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    """No test sees the developer's git config, memory or CI variables."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("GIT", "PRE_COMMIT", "CI_", "MEMTEND_", "CLAUDE")) or name.endswith("_COLOR"):
            monkeypatch.delenv(name)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    )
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
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
    }.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture
def repo(tmp_path):
    """An empty git repository."""
    return Sandbox.create(tmp_path / "repo")


@pytest.fixture
def store(repo):
    """A repository with a healthy, committed store of two topics in `memory/`."""
    return repo.with_store()
