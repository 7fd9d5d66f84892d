import json
import shutil
import sys

import pytest

from tests.support import FONTS, UPLOADS, leaky_line

CHECK = "from memtend.cli.main import main; main(['check', '--format', 'json'])"
ON_ONE_CORE = f"import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); {CHECK}"
DYING = f"import os; os.register_at_fork(after_in_child=lambda: os._exit(9)); {CHECK}"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only on Linux does the gate fork.")


@pytest.fixture
def rotten(store):
    store.append("memory/invoices.md", "- Totals are summed in `src/totals.py`.\n" + leaky_line())
    store.commit({"src/totals.py": "pass\n", "memory/fonts.md": FONTS, "memory/again.md": UPLOADS})
    store.commit({"src/totals.py": None})
    return store


# Both tests start a process of their own: a test runner's threads would keep the gate from forking.
def test_two_cores_find_what_one_does(rotten):
    rotten.write({f"memory/archive/{number}.md": "Text.\n" for number in range(100)})
    rotten.write({f"memory/plan-{number}.md": f"- The latest release is v{number}.0.\n" for number in range(6)})
    rotten.write({f"memory/leak-{number}.md": leaky_line() for number in range(2)})
    forked = rotten.run("memtend", "check", "--format", "json").json["findings"]
    assert {"credential", "missing-path", "orphan", "contradictory"} <= {finding["rule"] for finding in forked}
    assert [sum(finding["rule"] == rule for finding in forked) for rule in ("pinned", "credential")] == [6, 3]
    shutil.rmtree(rotten.root / ".git/memtend")
    assert json.loads(rotten.run(sys.executable, "-c", ON_ONE_CORE).out)["findings"] == forked


def test_a_large_store_says_what_could_not_be_known(store, tmp_path):
    store.append("memory/uploads.md", '- One retry. [check: src/upload.py has "TRIES = 1"]\n')
    store.commit({"src/upload.py": "TRIES = 1\n", **{f"memory/archive/{n}.md": "Text.\n" for n in range(100)}})
    store.git("config", "uploadpack.allowFilter", "true")
    clone = store.clone(tmp_path / "partial", "--filter=blob:none", "--sparse")
    clone.git("sparse-checkout", "set", "memory")
    assert "src/upload.py: it is outside the sparse checkout" in clone.run("memtend", "check").out


def test_the_work_is_done_here_if_the_other_processes_die(rotten):
    rotten.write({f"memory/archive/{number}.md": "Text.\n" for number in range(100)})
    after_deaths = json.loads(rotten.run(sys.executable, "-c", DYING).out)["findings"]
    shutil.rmtree(rotten.root / ".git/memtend")
    assert after_deaths == rotten.findings()
