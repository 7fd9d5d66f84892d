"""Runs the `console` blocks of the manual in a copy of examples/ferry.

`python -m tests.manual_sessions` writes what the commands print today into the pages.
"""

import re
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.conftest import isolate
from tests.support import PROJECT, TODAY, Sandbox, password

RENAME = "sed -i.old s/expire_holds/release_unpaid/ booking/holds.py && rm booking/holds.py.old"
DRIFT = f"""{RENAME}
sed -i.old 's/= 8/= 12/' booking/holds.py && rm booking/holds.py.old
git commit -qam 'Take larger groups'
"""
STORE = f"cp -R '{PROJECT}/examples/healthy/memory' . && git add -A && git commit -qm 'Start the memory'\n"
CARELESS = f"""cp '{PROJECT}/examples/rotten/memory/misc.md' memory
cp '{PROJECT}/examples/rotten/memory/reservation-timeout.md' memory
git add -A && git commit -qm 'Add two topics'
"""
LEAK = f"echo '- Reports use postgres://reports:{password()}@db.ferry.internal/bookings' >> CLAUDE.md\n"

# For each page, this is what has happened before each of its sessions, as the page tells it in words.
BEFORE = {
    "README.md": [f"memtend init && {RENAME}"],
    "docs/start.md": [DRIFT],
    "docs/drift.md": [DRIFT],
    "docs/verify.md": [
        "memtend init",
        "",
        "git add -A && git commit -qm Verify && sed -i.old 's/< 4/< 3/' booking/fares.py && rm booking/fares.py.old",
    ],
    "docs/blocked.md": [f"memtend init && {LEAK}"],
    "docs/queue.md": [STORE + CARELESS],
    "docs/store.md": ["memtend init"],
    "docs/agents.md": [STORE + DRIFT],
    "docs/ci.md": [f"git switch -qc reports && {LEAK}git commit -qam Note && git revert --no-edit HEAD"],
}
SESSION = re.compile(r"(?ms)^```console\n(.*?)^```")
COMMAND = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)")


def replayed(name, folder):
    """Returns the page, with what each command prints now in place of what the page shows."""
    repo = Sandbox.create(folder / "ferry")
    shutil.copytree(PROJECT / "examples/ferry", repo.root, dirs_exist_ok=True)
    repo.commit(day="2026-09-01")
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{TODAY}T12:00:00Z")
    before = iter(BEFORE[name])

    def run(script):
        return repo.run("sh", "-ec", f"exec 2>&1\n{script}", env=dates | {"PYTHONUNBUFFERED": "1"})

    def session(match):
        prepared = run(next(before, ""))
        assert prepared.code == 0, prepared.out
        shown = "".join(f"$ {command}\n{run(command).out}" for command in COMMAND.findall(match[1]))
        return f"```console\n{shown.rstrip()}\n```"

    return SESSION.sub(session, (PROJECT / name).read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in BEFORE:
        with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as monkeypatch:
            isolate(monkeypatch, Path(scratch))
            (PROJECT / page).write_text(replayed(page, Path(scratch)), encoding="utf-8", newline="\n")
