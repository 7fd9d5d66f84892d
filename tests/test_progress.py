"""Progress, on a real terminal. The patience is set, so that no test depends on the machine's speed."""

import contextlib
import os
import subprocess
import sys

import pytest

LARGE = 300

pty = pytest.importorskip("pty", reason="this system has no pseudo-terminals")
termios = pytest.importorskip("termios")

PROGRAM = """
import sys
from memtend.cli.main import main
from memtend import progress
progress.PATIENCE_SECONDS = float(sys.argv[1])
main(sys.argv[2:])
print("tqdm" in sys.modules)
"""


def on_terminal(repo, patience, *args):
    """Standard output, and what reached the terminal that is standard error."""
    screen, stream = pty.openpty()
    termios.tcsetwinsize(stream, (24, 100))
    command = [sys.executable, "-c", PROGRAM, str(patience), *args]
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=repo.root, env=env, stdout=subprocess.PIPE, stderr=stream, text=True) as run:
        os.close(stream)
        out = run.stdout.read()
    shown = b""
    with contextlib.suppress(OSError):  # Linux ends a terminal with an error.
        while data := os.read(screen, 4096):
            shown += data
    os.close(screen)
    return out, shown.decode()


@pytest.mark.parametrize(
    ("args", "doing"),
    [
        (["check"], "Reading"),
        (["audit", "--format", "html"], "Checking"),
        (["check", "--history"], "Screening history"),
    ],
    ids=["check", "audit", "history"],
)
def test_a_long_run_shows_a_bar_and_wipes_it(store, args, doing):
    store.write({f"memory/archive/{number}.md": "Text.\n" for number in range(LARGE)})
    out, shown = on_terminal(store, 0, *args)
    assert f"{doing}:" in shown
    assert shown.endswith(" \r")
    assert out == store.memtend(*args).out + "True\n"


def test_a_short_run_shows_nothing_and_does_not_import_tqdm(store):
    out, shown = on_terminal(store, 3600, "check")
    assert shown == ""
    assert out.endswith("False\n")


def test_a_pipe_gets_no_progress(store):
    result = store.run(sys.executable, "-c", PROGRAM, "0", "check")
    assert result.err == ""
    assert result.out.endswith("False\n")
