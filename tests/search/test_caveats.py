import asyncio
import codecs
import os
import subprocess
from datetime import date

import pytest
from mcp import Client, StdioServerParameters

from memtend.gate.snapshot import of_work_tree
from memtend.search.caveats import caveats_of
from memtend.stores.workspace import workspace_of
from tests.support import INDEX, INVOICES, leaky_line, password, topic

PATH = "memory/uploads.md"
FACTS = """\
- Uploads go through `send_once()`,
  which signs each one.
- Sending is paused. [until: 2026-03-01]
- The audit will close on 2026-03-01.
- The highest migration is 0087.
- A batch holds 500 rows. [check: upload.py has "BATCH = 500"]
- The CDN rejects one request right after each deploy."""
NOTE = topic("uploads", "Why an upload retries once", FACTS)


@pytest.fixture
def drifted(repo):
    notes = {"memory/MEMORY.md": INDEX, PATH: NOTE, "memory/invoices.md": INVOICES}
    repo.commit({**notes, "upload.py": "BATCH = 500\n\n\ndef send_once():\n    post(FILE)\n"}, day="2026-01-05")
    repo.commit({"upload.py": "BATCH = 200\n\n\ndef send():\n    post(FILE)\n"}, day="2026-06-01")
    return repo


def caveats(repo, path=PATH):
    return caveats_of(of_work_tree(workspace_of(repo.root)), [path], date(2026, 12, 25))


def test_each_kind_of_fact_gets_its_caveat(drifted):
    found = caveats(drifted)
    renamed = f"was renamed in {drifted.git('rev-parse', 'HEAD')[:10]} (2026-06-01) and is now `send` in upload.py"
    assert {caveat.line: caveat.text for caveat in found.by_path[PATH][:4]} == {
        6: f"drifted: cites `send_once`, which {renamed}",
        8: "expired: this was declared true only until 2026-03-01",
        9: "lapsed: the date of this plan has passed",
        10: "snapshot: written on 2026-01-05, 354 days ago",
    }
    assert [caveat.rule for caveat in found.by_path[PATH][4:]] == ["failed-check"]
    assert found.unknown == []


def test_a_sound_topic_has_none(drifted):
    result = drifted.memtend("show", "invoices")
    assert result.out == INVOICES
    assert result.err == ""


def test_config_and_comments_apply_and_a_baseline_does_not(drifted):
    drifted.write({".memtend.toml": "[rules.lapsed]\nenabled = false\n"})
    drifted.write({PATH: NOTE.replace("0087.", "0087. <!-- memtend: ignore pinned -->")})
    assert drifted.memtend("baseline").code == 0
    assert [caveat.rule for caveat in caveats(drifted).by_path[PATH]] == ["missing-name", "expired", "failed-check"]


def test_a_shallow_clone_gives_no_age_and_says_what_it_lacks(drifted, tmp_path):
    found = caveats(drifted.clone(tmp_path / "shallow", "--depth=1"))
    (pinned,) = [caveat for caveat in found.by_path[PATH] if caveat.rule == "pinned"]
    assert pinned.text == "snapshot: true when it was written; git does not tell when"
    assert "shallow" in found.unknown[0]


@pytest.mark.parametrize("command", [["show", "uploads"], ["context"], ["find", "signs"]], ids=lambda args: args[0])
def test_a_failure_does_not_stop_the_reading(drifted, command):
    drifted.git("config", "memtend.code", "../nowhere")
    result = drifted.memtend(*command)
    assert result.code == 0
    assert "uploads" in result.out
    assert result.output.count("Caveats may be missing: git config memtend.code") == 1


@pytest.mark.parametrize(
    "data",
    [codecs.BOM_UTF8 + NOTE.replace("\n", "\r\n").encode().rstrip(), (NOTE + "\x0c\n").encode("utf-16")],
    ids=["bom-crlf-unended", "utf-16"],
)
def test_a_pipe_gets_the_exact_bytes(drifted, data):
    before = drifted.write({PATH: data}).contents()
    done = subprocess.run(["memtend", "show", "uploads"], cwd=drifted.root, capture_output=True, check=True)
    assert done.stdout == data
    assert f"{PATH}:8: expired: this was declared true only until 2026-03-01" in done.stderr.decode()
    assert drifted.contents() == before


def test_a_pipe_gets_no_credential(drifted):
    result = drifted.append(PATH, leaky_line()).run("memtend", "show", "uploads")
    assert result.out == NOTE + leaky_line().replace(password(), "•" * len(password()))


def test_on_a_terminal_they_stand_beside_the_facts(drifted):
    pty = pytest.importorskip("pty")
    drifted.append(PATH, "- Clears \x1b[2J the screen.\n")
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": "1"}
    subprocess.run(["memtend", "show", "uploads"], cwd=drifted.root, stdout=theirs, env=environment, check=True)
    shown = b""
    while b"the screen" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert "  which signs each one. [⚠ drifted: cites `send_once`" in shown.decode()
    assert "after each deploy.\r\n" in shown.decode()
    assert b"\x1b" not in shown


def test_find_marks_the_lines_that_it_shows_and_counts_the_rest(drifted):
    out = drifted.memtend("find", "signs").out
    assert "7: which signs each one. [⚠ drifted: cites `send_once`" in out
    assert "Caveats on 4 other facts: `memtend topics show memory/uploads.md`" in out
    (result,) = drifted.memtend("find", "signs", "--json").json["results"]
    assert [caveat["line"] for caveat in result["caveats"]] == [6, 8, 9, 10, 11]
    assert result["caveats"][0]["end_line"] == 7


def test_find_marks_a_description(drifted):
    drifted.commit({"memory/invoices.md": topic("invoices", "The highest migration is 0087", "- Rounded.")})
    assert "0087 [⚠ snapshot: written on 2026-12-25]" in drifted.memtend("find", "rounded").out


def test_context_marks_the_facts_of_an_index(drifted):
    drifted.write({"memory/MEMORY.md": f"---\nfresh_until: 2026-02-01\n---\n{INDEX}- Paused. [until: 2026-03-01]\n"})
    out = drifted.memtend("context").out
    assert "[⚠ expired: the topic was declared fresh only until 2026-02-01]\n" in out
    assert "- Paused. [until: 2026-03-01] [⚠ expired: this was declared true only until 2026-03-01]\n" in out
    assert out.count("⚠") == 2


@pytest.mark.parametrize("budget", range(900, 1040, 20))
def test_no_cut_parts_a_fact_from_its_caveat(store, budget):
    store.append("memory/MEMORY.md", "".join(f"- Line {n} is\n  paused. [until: 2026-03-01]\n" for n in range(20)))
    out = store.memtend("context", "--budget", budget).out
    assert len(out.encode()) <= budget
    assert out.count("- Line") == out.count("⚠ expired") > 0
    assert f"{40 - 2 * out.count('- Line')} more lines" in out


def test_the_tools_warn_and_attach_a_check(drifted):
    fact = {"name": "invoices", "facts": ["A run bills 200 rows."]}
    calls = [
        ("recall", {"question": "highest migration"}),
        ("remember", fact | {"check": "ask around"}),
        ("remember", fact | {"check": 'upload.py has "BATCH = 200"'}),
    ]

    async def session():
        args = ["mcp", "--repo", str(drifted.root)]
        async with Client(StdioServerParameters(command="memtend", args=args, env=dict(os.environ))) as client:
            return [await client.call_tool(*call) for call in calls]

    recalled, malformed, _ = asyncio.run(session())
    assert "0087. [⚠ snapshot: written on 2026-01-05" in recalled.content[0].text
    assert malformed.is_error
    assert 'PATH has "TEXT"' in malformed.content[0].text
    assert drifted.read("memory/invoices.md").endswith('200 rows. [check: upload.py has "BATCH = 200"]\n')
