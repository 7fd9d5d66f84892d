import os
import shlex
import subprocess
import sysconfig

import pytest

from tests.support import FONTS, leaky_line, password, topic


def test_the_json_contract(store):
    report = store.write({"memory/fonts.md": FONTS}).memtend("check", "--format", "json").json
    assert report["version"] == 1
    assert report["verdict"] == "blocked"
    assert report["stores"] == [{"root": "memory", "layout": "claude-code", "topics": 3}]
    (finding,) = report["findings"]
    assert set(finding) >= {*"check rule severity blocking path line message hint related fingerprint".split()}
    assert [finding[key] for key in ("check", "rule", "path", "line")] == ["index-rot", "orphan", "memory/fonts.md", 1]


def test_what_blocks_comes_first_and_long_runs_are_folded(store):
    store.append("memory/invoices.md", "- See [[nothing]]\n")
    store.write({f"memory/t{number:02}.md": "Text.\n" for number in range(30)})
    lines = store.memtend("check", "--check", "index-rot").out.splitlines()
    assert lines[0] == "These block a check of all files, and any commit that adds them:"
    assert [line.split(" ")[0] for line in lines[1:11]] == [f"memory/t{number:02}.md:1:" for number in range(10)]
    assert "and 20 more orphan" in lines[11]
    assert "`memtend refresh`" in lines[12]
    assert lines[14:] == [
        "Low priority, listed by --all: 1 dead-link.",
        "Blocked. Findings: 30 blocking, 1 of low priority (32 topics in 1 store).",
    ]
    assert store.memtend("check", "--check", "index-rot", "--all").out.count(": orphan:") == 30


@pytest.mark.skipif(os.name != "posix", reason="needs a pty")
@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(store, env, coloured):
    reader, terminal = os.openpty()
    subprocess.run(["memtend", "check"], cwd=store.root, stdout=terminal, env=os.environ | {"TERM": "xterm"} | env)
    assert (b"\x1b[" in os.read(reader, 1000)) is coloured
    assert "\x1b" not in store.run("memtend", "check").out


@pytest.mark.skipif(os.name != "posix", reason="needs control characters in file names")
@pytest.mark.parametrize("command", ["check", "audit", "queue", "refresh"])
def test_names_and_notes_cannot_act_on_the_terminal(store, command):
    name = os.fsdecode(b"memory/a\x1b[2J\n::error::\xff.md")
    result = store.write({name: "- \x1b]0;title\x07 \u202e [until: 2026-01-01]\n"}).run("memtend", command)
    assert result.code < 2
    assert result.err == ""
    assert "a\\x1b[2J\\n" in result.out
    assert not {"\x1b", "\x07", "\u202e"} & set(result.out)


@pytest.mark.parametrize("command", ["check", "check --format json", "audit", "queue --format markdown"])
def test_another_checks_excerpt_repeats_no_secret(store, command):
    store.append("memory/uploads.md", (leaky_line()[:-1] + " [until: 2026-01-01]\n") * 2)
    output = store.memtend(*command.split()).output
    assert "postgres://reports:" in output
    assert password()[:4] not in output


def test_a_hint_is_runnable_where_memtend_is_not_on_the_path(store):
    scripts = sysconfig.get_path("scripts")
    elsewhere = os.pathsep.join(
        folder for folder in os.environ["PATH"].split(os.pathsep) if not os.path.exists(f"{folder}/memtend")
    )
    env = {"PATH": scripts + os.pathsep + elsewhere, "PRE_COMMIT": "1"}
    hint = store.stage({"memory/fonts.md": FONTS}).run("memory-index-rot", env=env).out.split("`")[1]
    assert store.run(*shlex.split(hint), env={"PATH": elsewhere}).code == 0
    assert store.blocking() == []


@pytest.mark.parametrize(
    ("text", "code", "verdict", "words"),
    [("- See [[x]]\n", 0, "healthy", "healthy"), ("- A [until: 2026-01-01]\n", 1, "held", "needs attention")],
)
def test_only_errors_and_warnings_fail_the_audit(store, text, code, verdict, words):
    store.write({"memory/fonts.md": FONTS + text})
    result = store.memtend("audit")
    assert result.code == code
    assert result.out.splitlines()[-1].startswith(f"Verdict: {words}")
    report = store.memtend("audit", "--format", "json").json
    assert report["verdict"] == verdict
    assert report["counts"]["rule"]["orphan"] == 1
    assert report["stores"][0]["index"]["lines"] == 4


def test_the_audit_counts_only_the_metadata_that_a_store_uses(store):
    store.write({"memory/fonts.md": FONTS.replace("---\n", "---\nfresh_until: 2027-06-01\n", 1)})
    audit, status = store.memtend("audit").out, store.memtend("status").out
    rows = ["review dates", "expiry dates", "confidence", "evidence"]
    assert [row for row in rows if f"\n  {row}" in audit] == ["expiry dates"]
    assert [row for row in rows if f"\n  {row}" in status] == rows


def test_explain(repo):
    assert "An agent loads only the index" in repo.memtend("explain", "orphan").out
    assert "dead-link" in repo.memtend("explain", "memory-index-rot").out
    assert "did you mean `orphan`?" in repo.memtend("explain", "orfan").err


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["chek"], "unknown command `chek`; did you mean `check`?"),
        (["check", "--today", "soon"], "--today: `soon` is no date"),
        (["check", "nowhere"], "nowhere: no such file or folder"),
        (["check", "--since", "nowhere"], "nowhere: no such commit"),
        (["check", "--since", "HEAD..HEAD"], "HEAD..HEAD: that is a range"),
        (["check", "--since", "HEAD...HEAD"], "HEAD...HEAD: that is a range"),
    ],
)
def test_a_wrong_call_is_one_line(store, args, message):
    result = store.memtend(*args)
    assert result.code == 2
    assert result.err.startswith(f"memtend: {message}")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("check --json", "check --format json"),
        ("audit --json", "audit --format json"),
        ("queue --json", "queue --format json"),
        ("check --check memory-index-rot", "check --check index-rot"),
        ("explain memory-all", "explain"),
        ("help check", "check --help"),
        ("-V", "--version"),
    ],
)
def test_a_likely_guess_works(store, typed, meant):
    result = store.memtend(*typed.split())
    assert result.code == 0
    assert result.out == store.memtend(*meant.split()).out


def test_a_commit_tells_baselined_findings_from_old_ones(store):
    store.write({"memory/fonts.md": FONTS}).memtend("baseline")
    last = store.stage().memtend("check", "--staged").out.splitlines()[-1]
    assert last == "Findings that do not block: 1 in the baseline. `memtend check --all` lists them."


def test_status_sets_stores_apart(store):
    blocks = store.write({"web/memory/MEMORY.md": "# Memory\n"}).memtend("status").out.split("\n\n")
    assert [block.split()[0] for block in blocks] == ["memory", "web/memory"]


def test_a_commit_gets_one_line_for_what_does_not_block(store):
    out = store.append("memory/uploads.md", "- See [[nothing]]\n").stage().memtend("check", "--staged").out
    assert (
        out == "Findings that do not block: 1 new in memory/uploads.md (dead-link). `memtend check --all` lists them.\n"
    )


def test_a_fact_past_a_limit_is_refused_with_the_cause(store):
    result = store.memtend("write", "uploads", "--fact", "*a* " * 60_000)
    assert result.code == 2
    assert "a --fact cannot be checked: it has more than the limit" in result.err


def test_the_audit_counts_the_facts_that_nobody_has_checked(repo):
    note = "- Dues are charged by `nightly_due()`.\n- Berths are listed by `free_berths()`.\n"
    repo.commit({"CLAUDE.md": note, "dues.py": "def nightly_due():\n    pass\n\n\ndef free_berths():\n    pass\n"})
    repo.commit({"dues.py": "def free_berths():\n    pass\n"})
    (store,) = repo.memtend("audit", "--json").json["stores"]
    assert store["facts"] == {"verified": 0, "settled": 0, "check-again": 0, "false": 1, "never-checked": 1}
    for out in (repo.memtend("audit").out, repo.memtend("audit", "--format", "html").out):
        assert "1 contradicted, 1 never checked" in out
        assert "does not vouch for 1 fact that nobody has checked" in out
        assert "memtend verify" in out


def test_a_preview_with_its_diff_does_not_offer_the_diff(store):
    out = store.memtend("fix", "replace", "uploads", "CDN", "proxy", "--diff").out
    assert out.endswith("This is a preview: nothing was written. Add --apply to change 1 file.\n")


def test_a_refresh_says_how_many_findings_it_does_not_list(store):
    facts = (f"- [Gate {n}](g{n}.md) shuts at dusk, unlike [uploads](uploads.md).\n" for n in range(23))
    store.append("memory/MEMORY.md", "".join(facts))
    assert "… and 3 more; `memtend queue --all` lists them" in store.memtend("refresh").out


def test_status_counts_each_kind_of_metadata(store):
    store.write({"memory/invoices.md": topic("bills", "Rounding rules", "- Per line.", confidence="high")})
    out = store.memtend("topics", "status").out
    assert "  confidence    1 present (1 high), 1 missing\n  evidence      0 present, 2 missing\n" in out
