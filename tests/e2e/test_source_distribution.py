"""The source distribution can be tested like a checkout, though it has no history and no symlinks."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.e2e.conftest import once
from tests.programs import program
from tests.support import PROJECT, Sandbox

NOT_SOURCE = shutil.ignore_patterns(".git", ".venv*", ".*_cache", ".hypothesis", "__pycache__", "build", "dist")
NOT_SHIPPED = {".ci", "memtend.egg-info"}


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return {path.as_posix() for path in paths if path.parts[0] not in NOT_SHIPPED}


@pytest.fixture(scope="session")
def unpacked(release):
    def build():
        shutil.copytree(PROJECT, release.folder / "checkout", symlinks=True, ignore=NOT_SOURCE)
        release.run(sys.executable, "-m", "build", "--sdist", "--outdir", "sdist", "checkout")
        (archive,) = release.folder.glob("sdist/*.tar.gz")
        shutil.unpack_archive(archive, archive.parent)
        return str(archive).removesuffix(".tar.gz")

    return Sandbox(Path(once(release.folder, "sdist", build)))


def test_it_holds_every_file_that_the_tests_may_read(unpacked, release):
    read_by_tests = ("tests/", "docs/", "examples/", "benchmarks/", "memtend/", "checks/", "hooks/")
    missing = files_in(release.folder / "checkout") - files_in(unpacked.root)
    assert [path for path in missing if path.startswith(read_by_tests)] == []


def test_the_tests_that_read_the_checkout_pass_in_it(unpacked):
    result = unpacked.run(sys.executable, "-m", "pytest", "-q", "tests/test_docs.py", "tests/test_stored_formats.py")
    assert result.code == 0, result.output


def test_it_passes_the_linters_without_symlinks(unpacked):
    assert not (unpacked.root / "memtend/checks").exists()
    if (cache := PROJECT / ".mypy_cache").is_dir():  # mypy checks again each file whose hash differs.
        shutil.copytree(cache, unpacked.root / cache.name, dirs_exist_ok=True)
    result = unpacked.run(program("make"), "lint", f"VENV={sys.prefix}", f"--assume-old={sys.prefix}/installed")
    assert result.code == 0, result.output
