"""memtend as its users get it: built from a commit, and installed outside this checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from filelock import FileLock

from examples.demo import snapshot
from tests.support import PROJECT

CONFIG = ".pre-commit-config.yaml"
MANIFEST = {hook["id"]: hook for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())}
PIP = (sys.executable, "-m", "pip", "--quiet")
URL = "https://git.example.com/tools/memtend"
"""Git is told to read the snapshot instead."""


@dataclass(frozen=True)
class Release:
    folder: Path
    rev: str

    @property
    def source(self):
        return self.folder / "source"

    @property
    def env(self):
        return {
            "PRE_COMMIT_HOME": str(self.folder / "pre-commit"),
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{self.source.as_uri()}.insteadOf",
            "GIT_CONFIG_VALUE_0": URL,
        }

    def config(self, hooks):
        return yaml.safe_dump({"repos": [{"repo": URL, "rev": self.rev, "hooks": hooks}]})

    def run(self, *command, cwd=None):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        done = subprocess.run(command, cwd=cwd or self.folder, env=inherited | self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def wheel(self, source):
        folder = self.folder / f"wheel of {source.name}"
        wanted = f"git+{source.as_uri()}" if source == self.source else source
        once(self.folder, folder.name, lambda: self.run(*PIP, "wheel", "--no-deps", "-w", folder, wanted))
        return next(folder.glob("*.whl"))


def once(folder, name, build):
    """Build in whichever worker comes first; the others wait for its result."""
    with FileLock(folder / f"{name}.lock"):
        if not (result := folder / f"{name}.json").exists():
            result.write_text(json.dumps(build()))
        return json.loads(result.read_text())


# Fixtures of the whole run are set up before a test's HOME is moved, so pip finds the user's own settings and cache.


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "release"
    folder.mkdir(exist_ok=True)
    return Release(folder, once(folder, "source", lambda: snapshot(folder / "source")))


@pytest.fixture(scope="session")
def _hook_environment(release):
    def build():
        config = release.folder / CONFIG
        config.write_text(release.config([{"id": "memory-all"}]))
        release.run(sys.executable, "-m", "pre_commit", "install-hooks", "--config", config, cwd=release.source)

    once(release.folder, "environment", build)


@pytest.fixture(scope="session")
def installation(request, release):
    """The `memtend` of a fresh virtualenv. Its dependencies are borrowed; pre-commit's own build installs them anew."""
    kind = request.param
    folder = release.folder / f"from {kind}"
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})

    def build():
        venv.create(folder, symlinks=os.name != "nt")
        requirement = f"git+{URL if kind == 'a shareable URL' else release.source.as_uri()}"
        if kind == "a wheel":
            requirement = release.wheel(release.source)
        release.run(*PIP, "--python", folder, "install", "--no-deps", requirement)
        Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    once(release.folder, kind, build)
    return Path(paths["scripts"], "memtend")


@dataclass(frozen=True)
class Manager:
    """pre-commit or prek."""

    name: str
    release: Release

    def config(self, *ids, **options):
        if self.name == "pre-commit":
            return self.release.config([{"id": id_, **options} for id_ in ids])
        # prek would download uv to build an environment, so it runs the manifest's hooks from PATH.
        hooks = [MANIFEST[id_] | options | {"language": "system", "language_version": "default"} for id_ in ids]
        return yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]})

    def install(self, sandbox, *ids, stages=("pre-commit",), **options):
        sandbox.commit({CONFIG: self.config(*ids, **options)})
        for stage in stages:
            self._install_script(sandbox, stage)
        return sandbox

    def _install_script(self, sandbox, stage):
        """The manager writes the same script into any plain clone, so it is asked once and its script is copied."""
        hook = sandbox.root / ".git/hooks" / stage

        def install():
            result = sandbox.run(self.name, "install", f"--hook-type={stage}")
            assert result.code == 0, result.output

        def script():
            install()
            return hook.read_text()

        if hook.exists() or not hook.parent.is_dir():
            install()
        else:
            hook.write_text(once(self.release.folder, f"{self.name} {stage}", script), newline="\n")
            hook.chmod(0o755)


@pytest.fixture
def pre_commit(release, _hook_environment, monkeypatch):
    for name, value in release.env.items():
        monkeypatch.setenv(name, value)
    return Manager("pre-commit", release)


@pytest.fixture(params=["pre-commit", "prek"])
def manager(request, pre_commit):
    return Manager(request.param, pre_commit.release)
