"""A repo that an earlier release set up goes on working once today's code is installed over it."""

import shutil
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path
from pkgutil import resolve_name

import pytest

from memtend import __version__
from tests.e2e.conftest import PIP, once
from tests.support import FONTS, INDEX, PROJECT, UPLOADS, Sandbox, leaky_line, topic

RELEASES = {"0.1.0": "f24bc27715907a36d6d103ec144453982cba68ea", "0.2.0": "c70d21c0043bc7d4ebe7791e7f3a4b31eeb5b873"}


@pytest.fixture(scope="session", params=RELEASES)
def released_source(request, release):
    project, commit, folder = Sandbox(PROJECT), RELEASES[request.param], release.folder / request.param
    if project.run("git", "cat-file", "-e", f"{commit}^{{tree}}").code:
        pytest.skip("the released commit is not here: this is a shallow clone or a source distribution")

    def unpack():
        project.git("archive", "--output", f"{folder}.tar", commit)
        shutil.unpack_archive(f"{folder}.tar", folder)

    once(release.folder, request.param, unpack)
    return folder


@pytest.fixture(scope="session")
def wheels(release, released_source):
    return {"released": release.wheel(released_source), "today": release.wheel(release.source)}


@pytest.fixture
def install(wheels, release, tmp_path):
    """Into one virtualenv, as an upgrade does: the installed hooks name its scripts."""
    folder = tmp_path / "venv"
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    venv.create(folder, symlinks=sys.platform != "win32")
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def run(version):
        release.run(
            *PIP, "--python", folder, "install", "--no-deps", "--no-index", "--force-reinstall", wheels[version]
        )
        return Path(paths["scripts"], "memtend")

    return run


def passed(result):
    assert result.code == 0, result.output
    return result


def commit_a_topic(repo, name, description, fact):
    line = f"- [{name}]({name}.md) — {description}\n"
    repo.append("memory/MEMORY.md", line).stage({f"memory/{name}.md": topic(name, description, fact)})
    passed(repo.run("git", "commit", "-m", name))


def test_all_that_the_release_set_up_works_after_the_upgrade(install, released_source, store):
    memtend = install("released")
    assert store.run(memtend, "--version").out == f"memtend {released_source.name}\n"
    store.commit(
        {
            ".memtend.toml": '[rules.expired]\nseverity = "error"\n',
            "memory/uploads.md": UPLOADS + "- Deploys are frozen [until: 2026-03-01]\n",
            "CLAUDE.md": "# Shop\n\n- The highest migration is 0087.\n",
        }
    )
    passed(store.run(memtend, "init"))
    passed(store.run(memtend, "baseline"))
    store.commit()
    passed(store.run(memtend, "queue", "--dismiss", "expired:memory/uploads.md", "--reason", "Awaits the audit"))
    passed(store.run(memtend, "mv", "invoices", "bills", "--apply"))

    memtend = install("today")
    assert store.run(memtend, "--version").out == f"memtend {__version__}\n"
    passed(store.run(memtend, "undo"))
    assert store.status() == ""
    passed(store.run(memtend, "doctor"))
    findings = passed(store.run(memtend, "check", "--format", "json")).json["findings"]
    (expired,) = (finding for finding in findings if finding["rule"] == "expired")
    assert expired["severity"] == "error"
    assert expired["status"] == "baselined"
    assert "Awaits the audit" in store.run(memtend, "queue", "--dismissed").out

    refused = store.stage({"memory/uploads.md": UPLOADS + leaky_line()}).run("git", "commit", "-m", "Leak")
    assert refused.code == 1
    assert "uploads.md:7: credential" in refused.output
    store.git("reset", "-q", "--hard")

    store.git("switch", "-qc", "side")
    commit_a_topic(store, "refunds", "Which card a refund goes back to", "- Money returns to the card that paid.")
    store.commit({"memory/fonts.md": FONTS})
    store.git("switch", "-q", "main")
    commit_a_topic(store, "shifts", "Which day a night shift belongs to", "- A shift counts on the day it starts.")
    store.git("merge", "--no-edit", "side")
    index = store.read("memory/MEMORY.md")
    assert index.startswith(INDEX)
    assert [name for name in ("shifts", "refunds", "fonts") if f"({name}.md)" not in index] == []


def test_every_released_entry_point_is_still_one(released_source):
    released, today = (tomllib.loads((root / "pyproject.toml").read_text()) for root in (released_source, PROJECT))
    for script, target in released["project"]["scripts"].items():
        assert script in today["project"]["scripts"]
        assert callable(resolve_name(target)), script
