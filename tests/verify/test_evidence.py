"""What counts as a change to a fact's evidence, and how a record follows its fact."""

import json

import pytest

import memtend
from tests.support import github_token

NOTE = "# Port\n\n- Members moor for nothing.\n- Dues are charged in euros.\n"
DUES = """CURRENCY = "EUR"


def nightly_due(length, is_member):
    if is_member:
        return 0
    return length * 3
"""
EVIDENCE = ".memtend-evidence"


@pytest.fixture
def port(repo):
    repo.commit({"CLAUDE.md": NOTE, "port/dues.py": DUES})
    return repo


def holds(repo, place, *evidence):
    result = repo.memtend("verify", place, "--holds", *evidence)
    assert result.code == 0, result.output
    return result


def changed(repo, *args):
    return [(each["path"], each["line"]) for each in repo.findings(*args, rule="evidence-changed")]


def listed(repo, *args):
    return [(each["line"], each["state"]) for each in repo.memtend("verify", "--json", *args).json["facts"]]


@pytest.mark.parametrize(
    ("old", "new", "is_a_change"),
    [
        pytest.param("return 0", "return length", True, id="behaviour"),
        pytest.param("    if is_member:\n        return 0\n", "", True, id="removed lines"),
        pytest.param("        return 0\n", "        # return 0\n        pass\n", True, id="commented out"),
        pytest.param("    ", "\t", False, id="indentation"),
        pytest.param("\n", "\r\n", False, id="line ends"),
        pytest.param("CURRENCY", "\ufeffimport math\nCURRENCY", False, id="moved down"),
        pytest.param("return 0", "return 0  # The club pays.", False, id="comment"),
        pytest.param("    if is_", "    log(length)\n    if is_", False, id="added line"),
        pytest.param("(length, is_member)", "(\n    length,\n    is_member,\n)", False, id="rewrapped"),
        pytest.param("EUR", "NOK", False, id="another line"),
    ],
)
def test_lines_change_only_when_what_they_say_does(port, old, new, is_a_change):
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    port.commit()
    port.stage({"port/dues.py": DUES.replace(old, new)})
    expected = [("CLAUDE.md", 3)] * is_a_change
    assert (changed(port, "--staged"), changed(port), port.blocking("--staged")) == (expected, expected, [])


@pytest.mark.parametrize(
    ("fact", "before", "after", "is_a_change"),
    [
        ("The site uses React.", '"react": "^18.2.0"', '"react": "^19.0.1",', False),
        ("The site uses React 18.", '"react": "^18.2.0"', '"react": "18.3.1"', False),
        ("The site uses React 18.", '"react": "^18.2.0"', '"react": "^19.0.1"', True),
        ("The site uses React 18.2.", '"react": "^18.2.0"', '"react": "^18.3.0"', True),
        ("Half of the requests are traced.", '"rate": 0.5', '"rate": 0.9', True),
        ("It listens on loopback.", '"host": "127.0.0.1"', '"host": "0.0.0.0"', True),
        ("It sails on weekdays.", '"mon": 1,\n"tue": 1', '"mon": 1,\n"sun": 1,\n"tue": 1', False),
        ("It has 2 sailings.", '"mon": 1,\n"tue": 1', '"mon": 1,\n"sun": 1,\n"tue": 1', True),
    ],
)
def test_a_version_or_an_added_line_counts_only_if_the_fact_gives_it(repo, fact, before, after, is_a_change):
    repo.commit({"CLAUDE.md": f"- {fact}\n", "site.json": f"{{\n{before}\n}}\n"})
    holds(repo, "CLAUDE.md:1", f"site.json:2-{2 + before.count(chr(10))}")
    assert bool(changed(repo.write({"site.json": f"{{\n{after}\n}}\n"}))) == is_a_change


def test_a_copy_of_the_line_elsewhere_does_not_hide_its_change(port):
    port.commit({"port/dues.py": f"{DUES}\n\ndef deposit():\n        return 0\n"})
    holds(port, "CLAUDE.md:3", "port/dues.py:6")
    assert changed(port.write({"port/dues.py": port.read("port/dues.py").replace("0", "1", 1)})) == [("CLAUDE.md", 3)]


def test_evidence_that_is_only_a_comment_is_compared_as_written(port):
    port.commit({"port/rules.py": "# Members moor for nothing.\n"})
    holds(port, "CLAUDE.md:3", "port/rules.py:1")
    assert changed(port.write({"port/rules.py": "A = 1\n# Members moor for nothing.\n"})) == []
    assert changed(port.write({"port/rules.py": "# Members pay half.\n"})) == [("CLAUDE.md", 3)]


@pytest.mark.parametrize(
    ("evidence", "files", "is_a_change"),
    [
        ("port", {"port/dues.py": None, "port/fees.py": "A = 1\n"}, False),
        ("port/", {"port/dues.py": None}, True),
        ("port/*.py", {"port/fees.py": "A = 1\n"}, True),
        ("port/*.py", {"port/dues.py": "A = 1\n", "port/fees.md": "Fees\n"}, False),
        ("port/*.{py,rs}", {"port/fees.rs": "// Fees\n"}, True),
        ("*", {"port/fees.py": "A = 1\n"}, False),
        ("**/*.sql", {"db/up/1.sql": "select 1;\n"}, True),
    ],
)
def test_a_path_must_stay_and_a_glob_must_match_the_same(port, evidence, files, is_a_change):
    holds(port, "CLAUDE.md:3", evidence)
    port.commit()
    assert bool(changed(port.stage(files), "--staged")) == bool(changed(port)) == is_a_change


def test_evidence_is_followed_through_renames_and_a_later_commit_still_names_the_fact(port):
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    port.commit()
    assert changed(port.stage({"port/dues.py": None, "port/fees.py": DUES}), "--staged") == []
    port.commit()
    port.commit({"port/fees.py": None, "the quay/fees.py": DUES})
    assert changed(port) == []
    port.stage({"the quay/fees.py": DUES.replace("return 0", "return 1")})
    assert changed(port, "--staged") == [("CLAUDE.md", 3)]


def test_a_change_is_told_once_at_the_commit_that_makes_it(port):
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    base = port.commit()
    port.stage({"port/dues.py": DUES.replace("return 0", "return 1")})
    assert "CLAUDE.md:3: " in port.memtend("check", "--staged").out
    port.commit()
    assert "file=port/dues.py,line=4" in port.memtend("check", "--since", base, "--format", "github").out
    port.stage({"port/dues.py": DUES.replace("return 0", "return 2")})
    assert "CLAUDE.md:3" not in port.memtend("check", "--staged").out


def test_the_queue_and_the_reader_are_told_and_the_verdict_is_not_held(port):
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    port.commit({"port/dues.py": DUES.replace("return 0", "return 1")})
    port.memtend("refresh")
    assert "evidence-changed" in port.read(".memtend/refresh-queue.json")
    assert "CLAUDE.md:3: check again: it rests on lines of port/dues.py" in port.memtend("show", "CLAUDE.md").err
    assert port.memtend("audit").code == 0


def test_the_list_shows_the_diff_of_those_lines_alone_and_today_s_lines_without_history(port, tmp_path):
    holds(port, "CLAUDE.md:3", "port/dues.py:5-6")
    port.commit()
    port.commit({"port/dues.py": "import math\n" + DUES.replace("return 0", "return 1").replace("EUR", "NOK")})
    diff = ["     if is_member:", "-        return 0", "+        return 1"]
    today = ["|    if is_member:", "|        return 1"]
    for clone, shown in ((port, diff), (port.clone(tmp_path / "shallow", "--depth", "1"), today)):
        fact = clone.memtend("verify", "--json").json["facts"][0]
        assert fact["changed"] == [{"was": "port/dues.py:5-6", "now": "port/dues.py:6-7", "shown": shown}]


def test_a_credential_is_refused_as_evidence_and_masked_in_a_diff(port):
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    port.commit({"port/dues.py": DUES.replace("return 0", f'return ask("{github_token()}")')})
    shown, refused = port.memtend("verify"), port.memtend("verify", "CLAUDE.md:4", "--holds", "port/dues.py:6")
    assert "return ask(" in shown.out
    assert (refused.code, "hold a credential" in refused.output) == (1, True)
    assert github_token()[4:] not in shown.output + refused.output + port.read(EVIDENCE)


@pytest.mark.parametrize(
    ("place", "evidence", "cause"),
    [
        ("CLAUDE.md:3", "../outside.txt:1", "outside the repo"),
        ("CLAUDE.md:3", "/etc/hostname", "outside the repo"),
        ("CLAUDE.md:3", "link:1", "leads out of the repo"),
        ("CLAUDE.md:3", ".git/config:1", "no such file"),
        ("CLAUDE.md:3", "port/dues.py:40-50", "which has 7"),
        ("CLAUDE.md:3", "port/dues.py:2-3", "blank"),
        ("CLAUDE.md:3", "long.py:1-501", "over 500 lines"),
        ("CLAUDE.md:3", "CLAUDE.md:4", "the note itself"),
        ("CLAUDE.md:2", "port", "no fact stands on that line"),
        ("port/dues.py:1", "port", "no note"),
    ],
)
def test_bad_evidence_is_named_and_nothing_is_recorded(port, place, evidence, cause):
    (port.root / "link").symlink_to("../outside.txt")
    port.write({"../outside.txt": "quay\n", "long.py": "A = 1\n" * 501})
    result = port.memtend("verify", place, "--holds", "port/dues.py:1", evidence)
    assert (result.code, cause in result.output, (port.root / EVIDENCE).exists()) == (1, True, False)


def test_many_records_add_up_and_a_bad_line_is_skipped(port):
    rows = [{"path": "CLAUDE.md", "line": 3, "evidence": [each]} for each in ("port/dues.py:5-6", "port/*.py")]
    lines = [*map(json.dumps, rows), "", "{oops", json.dumps({"path": "CLAUDE.md", "line": 4, "holds": False})]
    port.write({"../records.jsonl": "\ufeff" + "\r\n".join(lines)})
    result = port.memtend("verify", "--record", "../records.jsonl")
    assert (result.code, result.output.count("this is no record")) == (1, 2)
    assert listed(port) == [(4, "never-checked")]
    assert changed(port.write({"port/fees.py": "A = 1\n"})) == [("CLAUDE.md", 3)]


def test_a_record_follows_its_fact_and_lapses_when_its_words_change(port):
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    port.write({"CLAUDE.md": "# Port\n", "port/AGENTS.md": "## Dues\n\n* **Members** moor\n  for nothing\n"})
    assert listed(port) == []
    port.write({"port/dues.py": DUES.replace("return 0", "return 1")})
    assert [each["lines"] for each in port.findings(rule="evidence-changed")] == [[3, 4]]
    port.write({"port/AGENTS.md": "- Members moor for a euro.\n"})
    assert listed(port) == [(1, "never-checked")]
    holds(port, "port/AGENTS.md:1", "port/dues.py:6")
    assert len(port.read(EVIDENCE).splitlines()) == 2


def test_the_same_words_under_another_heading_are_another_fact(port):
    port.commit({"CLAUDE.md": "## Staging\n\n- The port is 8080.\n\n## Production\n\n- The port is 8080.\n"})
    holds(port, "CLAUDE.md:7", "port")
    assert listed(port) == [(3, "never-checked")]


def test_each_line_of_a_fence_is_a_fact_and_advice_and_examples_are_not_listed(port):
    fences = "```sh\n# Build\nmake all\nmake test\n```\n\n```python\nx = 1\n```\n"
    port.commit({"CLAUDE.md": f"{fences}\n- Keep functions small.\n- Tests should be quick.\n- Prefer `make all`.\n"})
    port.append("CLAUDE.md", "\n@port/AGENTS.md\n")
    holds(port, "CLAUDE.md:3", "port")
    assert sorted(listed(port)) == [(4, "never-checked"), (13, "never-checked")]


def test_the_list_is_one_sitting_with_the_most_doubtful_first(port):
    plain = "".join(f"- Berth {name}{letter} is tidal.\n" for name in "ABCD" for letter in "abcdefghij")
    port.commit({"CLAUDE.md": f"{plain}- The port has 12 cranes.\n- See `nightly_due()`.\n- Dues are in euros.\n"})
    holds(port, "CLAUDE.md:43", "port/dues.py:1")
    port.commit({"port/dues.py": 'CURRENCY = "NOK"\n'})
    assert listed(port)[:4] == [(43, "check-again"), (42, "false"), (41, "never-checked"), (1, "never-checked")]
    assert (len(listed(port)), len(listed(port, "--all"))) == (30, 43)
    assert "13 more to check" in port.memtend("verify").out


@pytest.mark.parametrize("damage", [lambda line: line[:-9], lambda line: line.replace("dues", "fees"), str.upper])
def test_a_damaged_line_is_named_and_counts_as_no_record(port, damage):
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    header, line = port.read(EVIDENCE).splitlines()
    port.write({EVIDENCE: f"{header}\n{damage(line)}\n"})
    assert f"{EVIDENCE}:2: this line is damaged" in port.memtend("check").output
    assert listed(port) == [(3, "never-checked"), (4, "never-checked")]


def test_the_file_may_be_saved_with_other_line_ends_and_a_newer_version_is_not_overwritten(port):
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    text = port.read(EVIDENCE)
    assert listed(port.write({EVIDENCE: "\ufeff" + text.replace("\n", " \r\n\r\n")})) == [(4, "never-checked")]
    port.write({EVIDENCE: (newer := text.replace("version 1", "version 2"))})
    result = port.memtend("verify", "CLAUDE.md:4", "--holds")
    assert (result.code, "upgrade memtend" in result.err, port.read(EVIDENCE)) == (2, True, newer)


def test_version_1_of_the_file_is_read(port):
    line = "6f2da1a9ddddf922 f0bf76 2027-01-03 CLAUDE.md - port/dues.py:4-7:eba421d84ab4:v0x1l65:uLaE:I2KmyVkJZMNcMkY_"
    port.write({EVIDENCE: f"# memtend evidence, version 1.\n{line} 5549\n"})
    assert listed(port.write({"port/dues.py": f"import math\n{DUES}"})) == [(4, "never-checked")]
    assert changed(port.write({"port/dues.py": DUES.replace("return 0", "return 1")})) == [("CLAUDE.md", 3)]


def test_two_branches_that_both_verify_merge_in_a_clone_that_was_never_set_up(port, tmp_path):
    port.commit({".gitattributes": "*.png binary"})
    port.git("switch", "-qc", "side")
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    port.commit()
    port.git("switch", "-q", "main")
    holds(port, "CLAUDE.md:4", "port/dues.py:1")
    port.commit()
    clone = port.clone(tmp_path / "clone")
    clone.git("merge", "-q", "--no-edit", "origin/side")
    assert (listed(clone), clone.read(".gitattributes")) == ([], f"*.png binary\n/{EVIDENCE} merge=union\n")


def test_a_record_can_be_undone(port):
    holds(port, "CLAUDE.md:3", "port/dues.py:4-7")
    assert port.memtend("undo").code == 0
    assert port.status() == ""


def test_a_record_settles_a_finding_in_every_clone_and_the_pull_request_says_so(port, tmp_path):
    port.commit({"port/dues.py": f"{DUES}CURRENCY_CODE = 978\n"})
    port.commit({"CLAUDE.md": "- The firmware calls `nightly_due()` and reads `CURRENCY_CODE`.\n"})
    base = port.commit({"port/dues.py": "CURRENCY_CODE = 978\n"})
    assert [each["rule"] for each in port.findings()] == ["missing-name"]
    holds(port, "CLAUDE.md:1")
    port.commit()
    approvals = port.memtend("check", "--since", base, "--format", "json").json["self_approvals"]
    assert [(each["kind"], each["path"], each["line"]) for each in approvals] == [("settled", "CLAUDE.md", 1)]
    clone = port.clone(tmp_path / "clone")
    assert (clone.findings(), clone.memtend("audit").code) == ([], 0)
    assert clone.memtend("topics", "show", "CLAUDE.md").err == ""
    clone.commit({"port/dues.py": "A = 1\n"})
    assert ["CURRENCY_CODE" in each["message"] for each in clone.findings()] == [True]


def test_a_record_excuses_nothing_that_blocks(port):
    note = '- See `nightly_due()`.\n- Dues are in crowns. [check: port/dues.py has "NOK"]\n'
    port.commit({"CLAUDE.md": note})
    port.commit({"port/dues.py": "A = 1\n"})
    holds(port, "CLAUDE.md:1")
    holds(port, "CLAUDE.md:2")
    port.write({".memtend.toml": "[rules.missing-name]\nblocks = true\n"})
    assert port.blocking() == [("missing-name", "CLAUDE.md"), ("failed-check", "CLAUDE.md")]


def test_a_topic_is_not_stale_while_all_of_its_facts_have_evidence_that_holds(repo):
    repo.commit({"memory/MEMORY.md": "- [Port](port.md) — who pays\n", "memory/port.md": NOTE}, day="2025-01-01")
    repo.commit({"port/dues.py": DUES})
    holds(repo, "memory/port.md:3", "port/dues.py:4-7")
    holds(repo, "memory/port.md:4")
    assert len(repo.findings(rule="stale")) == 1
    holds(repo, "memory/port.md:4", "port/dues.py:1")
    assert repo.findings(rule="stale") == []
    assert len(repo.write({"port/dues.py": "A = 1\n"}).findings(rule="stale")) == 1


def test_memory_that_lives_apart_from_its_code_is_verified_against_that_code(port, tmp_path):
    notes = type(port).create(tmp_path / "notes")
    notes.commit({"MEMORY.md": "- [Port](port.md) — who pays\n", "port.md": NOTE})
    notes.git("config", "memtend.code", str(port.root))
    holds(notes, "port.md:3", "port/dues.py:4-7")
    assert (changed(notes), port.status()) == ([], "")
    port.commit({"port/dues.py": DUES.replace("return 0", "return 1")})
    assert changed(notes) == [("port.md", 3)]


def test_whoever_writes_or_corrects_a_fact_can_give_its_evidence(port):
    fix = "fix", "replace", "CLAUDE.md:4", "euros", "EUR", "--apply", "--evidence"
    assert (port.memtend(*fix, "port/nothing.py:1").code, port.status()) == (2, "")
    assert port.memtend(*fix, "port/dues.py:1").code == 0
    write = "write", "berth-dues", "--description", "What a night at the quay costs", "--fact", "A metre costs three."
    assert port.memtend(*write, "--evidence", "port/dues.py:7").code == 0
    assert listed(port) == [(3, "never-checked")]
    port.write({"port/dues.py": DUES.replace("EUR", "NOK").replace("3", "4")})
    assert [path for path, _ in changed(port)] == ["CLAUDE.md", "memory/berth-dues.md"]


def test_the_api_lists_and_records(port):
    skipped = memtend.record([{"path": "CLAUDE.md", "line": line, "evidence": ["port"]} for line in (2, 3)], port.root)
    assert [each.line for each in skipped.plan.left] == [2]
    assert [(each.line, each.state) for each in memtend.verify(port.root).facts] == [(4, "never-checked")]


def test_a_line_of_a_fence_is_corrected_alone_and_shown_as_it_is_now(port):
    port.commit({"CLAUDE.md": "```\nclient: keys, sync\ncommon: keys, types\n```\n"})
    result = port.memtend("fix", "replace", "CLAUDE.md:3", "keys, ", "", "--evidence", "port", "--apply")
    assert port.read("CLAUDE.md") == "```\nclient: keys, sync\ncommon: types\n```\n"
    assert ("now “common: types”" in result.out, listed(port)) == (True, [(2, "never-checked")])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("```json", "it is not JSON"),
        ('[{"path": "CLAUDE.md", "line": 1}]', "it is a list, not one record"),
        ('{"path": "CLAUDE.md", "line": 1, "holds": false}', "the key `holds` is unknown"),
        ('{"line": 1}', "`path` is not a string"),
        ('{"path": "CLAUDE.md", "line": "1"}', "`line` is not a whole number"),
        ('{"path": "CLAUDE.md", "line": 1, "evidence": "a.py"}', "`evidence` is not a list of strings"),
    ],
)
def test_a_bad_record_is_skipped_with_its_cause(store, line, cause):
    result = store.write({"records.jsonl": f"{line}\n"}).memtend("verify", "--record", "records.jsonl")
    assert result.code == 1
    assert f"records.jsonl:1: this is no record: {cause}; " in result.output


def test_a_record_follows_a_proven_rename(repo):
    repo.commit({"CLAUDE.md": "- `nightly_due()` lets members moor for nothing.\n", "port/dues.py": DUES})
    holds(repo, "CLAUDE.md:1", "port/dues.py:5-6")
    repo.commit()
    renamed = DUES.replace("nightly_due", "fee_per_night")
    repo.commit({"port/dues.py": renamed})
    assert repo.memtend("fix", "renames", "--apply").code == 0
    repo.commit()
    assert "fee_per_night" in repo.read("CLAUDE.md")
    assert listed(repo) == []
    repo.stage({"port/dues.py": renamed.replace("return 0", "return 1")})
    assert changed(repo, "--staged") == [("CLAUDE.md", 1)]


@pytest.mark.parametrize("damage", ["", "half a record\n"])
@pytest.mark.parametrize("command", ["fix renames --apply", "verify CLAUDE.md:1 --holds port/dues.py:5-6"])
def test_an_edit_says_when_it_drops_damaged_records(repo, command, damage):
    repo.commit({"CLAUDE.md": "- `nightly_due()` lets members moor for nothing.\n", "port/dues.py": DUES})
    holds(repo, "CLAUDE.md:1", "port/dues.py:5-6")
    repo.commit({".memtend-evidence": repo.read(".memtend-evidence") + damage})
    repo.commit({"port/dues.py": DUES.replace("nightly_due", "fee_per_night")})
    result = repo.memtend(*command.split())
    assert result.code == 0
    assert "half a record" not in repo.read(".memtend-evidence")
    assert ("its damaged lines are dropped" in result.output) == bool(damage)


def test_recording_many_facts_says_when_it_drops_damaged_records(repo):
    facts = "".join(f"- Berth {number} is free for members.\n" for number in range(40))
    repo.commit({"CLAUDE.md": facts, "port/dues.py": DUES, ".memtend-evidence": "half a record\n"})
    rows = [json.dumps({"path": "CLAUDE.md", "line": line, "evidence": ["port/dues.py:5-6"]}) for line in range(1, 41)]
    result = repo.write({"../records.jsonl": "\n".join(rows)}).memtend("verify", "--record", "../records.jsonl")
    assert "40 facts hold" in result.output
    assert "its damaged lines are dropped" in result.output


def test_a_correction_says_that_it_ends_a_verification(port):
    holds(port, "CLAUDE.md:3", "port/dues.py:5-6")
    said = "the new words are not verified"
    assert said in port.memtend("fix", "replace", "CLAUDE.md:3", "nothing", "free").output
    assert said not in port.memtend("fix", "replace", "CLAUDE.md:4", "euros", "EUR").output
