"""When the machine lets a run down, it ends with a clear message and nothing is lost."""

import ctypes
import os
import signal
import subprocess
import sys
from typing import NamedTuple

import pytest

from memtend.edit.writer import locked, write_file
from memtend.errors import MemtendError
from memtend.stores.workspace import workspace_of
from tests.support import FONTS, INDEX

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and signals")


@pytest.fixture
def orphaned(store, monkeypatch):
    monkeypatch.delenv("MEMTEND_DEBUG")
    store.commit({"memory/fonts.md": FONTS})
    return store


def start(repo, *args, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen(["memtend", *args], cwd=repo.root, text=True, **options)


class Exit(NamedTuple):
    code: int
    err: str


def finish(process):
    _, err = process.communicate(timeout=120)
    return Exit(process.returncode, err)


def obey_permissions():
    """Root writes anywhere, until it gives up CAP_DAC_OVERRIDE."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0


def test_a_read_only_checkout_is_checked_but_not_written(orphaned):
    before = orphaned.append("memory/uploads.md", "- More.\n").stage().contents()
    orphaned.run("chmod", "-R", "a-w", ".")
    try:
        assert finish(start(orphaned, "check", preexec_fn=obey_permissions)) == Exit(code=1, err="")
        assert finish(start(orphaned, "check", "--staged", preexec_fn=obey_permissions)) == Exit(code=0, err="")
        code, err = finish(start(orphaned, "refresh", preexec_fn=obey_permissions))
    finally:
        orphaned.run("chmod", "-R", "u+w", ".")
    assert code == 2
    assert err.endswith("nothing can be written here: Permission denied\n")
    assert orphaned.contents() == before


def test_a_write_that_runs_out_of_room_leaves_the_file_as_it_was(orphaned, monkeypatch):
    import resource

    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Or the limit would cut compiled modules short.
    before = orphaned.contents()
    cap = (len(INDEX), len(INDEX))
    code, err = finish(start(orphaned, "refresh", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, cap)))
    assert code == 2
    backup = ".memtend/runs/1/files/memory/MEMORY.md.bak"
    assert err == f"memtend: {backup}: it could not be written, and is as it was: File too large\n"
    assert orphaned.contents() == before | {".memtend/.gitignore": b"*\n"}


def test_output_to_a_full_disk(orphaned):
    with open("/dev/full", "w") as full:
        assert finish(start(orphaned, "check", stdout=full)) == Exit(
            code=2, err="memtend: output: No space left on device\n"
        )


def test_a_closed_pipe(orphaned):
    reader, writer = os.pipe()
    os.close(reader)
    assert finish(start(orphaned, "check", stdout=writer)) == Exit(
        code=2, err="memtend: the output was closed before the end\n"
    )
    os.close(writer)


def test_ctrl_c(orphaned):
    """The run is known to be under way once it opens the dismissals, here a pipe that never delivers."""
    (orphaned.root / ".memtend").mkdir()
    os.mkfifo(orphaned.root / ".memtend/dismissals.json")
    process = start(orphaned, "refresh", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    with open(orphaned.root / ".memtend/dismissals.json", "w"):
        process.send_signal(signal.SIGINT)
        assert finish(process) == Exit(code=130, err="memtend: interrupted; every file is whole\n")
    assert orphaned.blocking() == []


def test_runs_at_once_take_turns(orphaned):
    with locked(workspace_of(orphaned.root)):
        processes = [start(orphaned, "refresh") for _ in range(4)]
        orphaned.append("memory/MEMORY.md", "\nWritten while they waited.\n")
    assert [finish(process) for process in processes] == [Exit(code=0, err="")] * 4
    index = orphaned.read("memory/MEMORY.md")
    assert index.count("(fonts.md)") == 1
    assert index.endswith("Written while they waited.\n")


def test_nothing_is_written_through_a_symlink_out_of_the_repo(orphaned, tmp_path):
    (tmp_path / "outside").mkdir()
    os.symlink(tmp_path / "outside", orphaned.root / ".memtend")
    result = orphaned.memtend("refresh")
    assert result.code == 2
    assert "leads out of" in result.err
    assert list((tmp_path / "outside").iterdir()) == []
    with pytest.raises(MemtendError, match="leads out of"):
        write_file(orphaned.root, "../outside/x", b"")


def test_a_rewritten_file_keeps_its_mode(orphaned):
    (orphaned.root / "memory/MEMORY.md").chmod(0o640)
    orphaned.memtend("refresh")
    assert (orphaned.root / "memory/MEMORY.md").stat().st_mode & 0o777 == 0o640
