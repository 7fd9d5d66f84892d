"""Code drift: names, commands and details that the code once bore out, and no longer does."""

import json

import pytest

from tests.support import UPLOADS

NOTE = "memory/uploads.md"
FEES = "def round_fee(cents):\n    return cents // 5 * 5\n"
OTHER = "def total(items):\n    return sum(items)\n"


def citing(store, text, files):
    store.commit({NOTE: f"{UPLOADS}\n{text}\n", **files}, day="2026-10-01")
    return store


def drift(store, *args):
    return store.findings("--check", "code-drift", *args)


def cited(store, *args):
    return {finding["proof"]["cited"]: finding["rule"] for finding in drift(store, *args)}


def scripts(**commands):
    return json.dumps({"name": "shop", "scripts": commands}, indent=2)


@pytest.mark.parametrize(
    ("name", "path", "code"),
    [
        pytest.param("round_fee", "fees.py", FEES, id="python function"),
        pytest.param("roundFee", "fees.ts", "export const roundFee = (c: number) => c;\n", id="arrow function"),
        pytest.param("RoundFee", "fees.go", "func (f *Fees) RoundFee(c int) int {\n}\n", id="go method"),
        pytest.param("roundFee", "Fees.java", "  public int roundFee(int cents) {\n  }\n", id="java method"),
        pytest.param("FeeTable", "fees.rs", "pub struct FeeTable {\n}\n", id="rust struct"),
        pytest.param("MAX_FEE", "fees.rb", "MAX_FEE = 500\n", id="constant"),
        pytest.param("FEE_URL", "fees.js", "fetch(process.env.FEE_URL);\n", id="environment variable"),
        pytest.param("--no-fees", "cli.py", 'parser.add_argument("--no-fees")\n', id="flag"),
        pytest.param("fee_cap", "settings.yaml", "fee_cap: 5\n", id="config key"),
        pytest.param("round_fee", "fees.py", FEES.replace("\n", "\r\n"), id="windows line ends"),
    ],
)
def test_a_removed_name_is_reported_with_its_proof(store, name, path, code):
    commit = citing(store, f"Fees depend on `{name}`.", {path: code}).commit({path: "\n"}, day="2026-11-02")
    (finding,) = drift(store)
    assert finding["rule"] == "missing-name"
    assert finding["message"] == f"cites `{name}`, which was removed from {path} in {commit[:10]} (2026-11-02)"
    assert finding["proof"]["commit"] == commit
    assert not finding["blocking"]


@pytest.mark.parametrize(
    ("name", "path", "code"),
    [
        pytest.param("round_fee", "fees.py", OTHER, id="never there"),
        pytest.param("round_fee", "fees.py", "from money import round_fee\nround_fee(3)\n", id="only used"),
        pytest.param("fastGlob", "walk.js", 'const fastGlob = require("fast-glob");\n', id="a required library"),
        pytest.param("round_fee", "fees.py", '"""\ndef round_fee(cents):\n"""\n', id="only in a docstring"),
        pytest.param("--no-fees", "run.sh", "ledger --no-fees\n", id="another program's flag"),
        pytest.param("round_fee", "vendor/fees.py", FEES, id="other people's code"),
        pytest.param("nightly", "settings.yaml", "nightly:\n  hour: 3\n", id="a plain word that was some key"),
    ],
)
def test_a_name_that_the_repo_never_declared_is_left_alone(store, name, path, code):
    citing(store, f"Fees depend on `{name}`.", {path: code}).commit({path: "\n"})
    assert drift(store) == []


@pytest.mark.parametrize(
    ("left", "is_gone"),
    [
        pytest.param({"cart.py": "# round_fee did this\n"}, True, id="comment"),
        pytest.param({"cart.c": "/*\n round_fee(3);\n*/\n"}, True, id="block comment"),
        pytest.param({"CHANGELOG.md": "- round_fee is gone\n"}, True, id="changelog"),
        pytest.param({"cart.py": FEES}, False, id="moved to another file"),
        pytest.param({"tests/test_fees.py": "assert round_fee(7) == 5\n"}, False, id="tests"),
        pytest.param({"cart.js": 'const url = "http://shop" + round_fee(3);\n'}, False, id="slashes in a string"),
    ],
)
def test_where_a_name_is_left(store, left, is_gone):
    citing(store, "Fees go through `round_fee()`.", {"fees.py": FEES}).commit({"fees.py": OTHER, **left})
    assert len(drift(store)) == is_gone


@pytest.mark.parametrize(
    "text",
    [
        "`round_fee` was removed with the coins.",
        "Never call `round_fee` on a refund.",
        "Use `total` instead of `round_fee`.",
        "Helpers are in snake case, e.g. `round_fee`.",
        "~~Fees go through `round_fee`.~~",
        "- [x] Speed up `round_fee`",
        "## History\n\n- `round_fee` rounds down.",
    ],
)
def test_a_note_that_does_not_present_it_as_true_is_left_alone(store, text):
    citing(store, text, {"fees.py": FEES}).commit({"fees.py": OTHER})
    assert drift(store) == []


def test_a_note_written_long_after_the_removal_means_something_else(store):
    store.commit({"fees.py": FEES}, day="2026-08-01")
    store.commit({"fees.py": OTHER}, day="2026-08-02")
    assert drift(citing(store, "Fees go through `round_fee`.", {})) == []


def test_rewrapping_a_line_does_not_write_it_anew(store):
    citing(store, "All fees go through `round_fee`.", {"fees.py": FEES}).commit({"fees.py": OTHER}, day="2026-10-05")
    store.commit({NOTE: store.read(NOTE).replace("go through ", "go\nthrough ")})
    assert cited(store) == {"round_fee": "missing-name"}


def test_one_finding_lists_every_line(store):
    citing(store, "Fees go through `round_fee`.\n\nSo do tips: round_fee(tip).", {"fees.py": FEES})
    store.commit({"fees.py": OTHER})
    (finding,) = drift(store)
    assert finding["lines"] == [8, 10]


def test_a_chain_of_renames_is_followed_and_can_be_undone(store):
    citing(store, "Fees go through `Fees.round_fee()`.", {"fees.py": FEES})
    store.commit({"fees.py": FEES.replace("round_fee", "round_charge")}, day="2026-11-01")
    store.commit({"fees.py": FEES.replace("round_fee", "round_to_coins")})
    (finding,) = drift(store)
    assert finding["proof"]["now"] == "round_to_coins"
    before = store.read(NOTE)
    assert "round_to_coins" in store.memtend("renames").out
    assert store.read(NOTE) == before
    store.memtend("renames", "--apply")
    assert store.read(NOTE) == before.replace("round_fee", "round_to_coins")
    store.memtend("undo")
    assert store.read(NOTE) == before


def test_another_function_in_its_place_is_no_rename(store):
    citing(store, "Fees go through `round_fee`.", {"fees.py": FEES})
    store.commit({"fees.py": "def waive_fee(cents):\n    return 0\n"})
    assert not drift(store)[0]["proof"]["now"]


@pytest.mark.parametrize(
    ("command", "path", "before", "after"),
    [
        pytest.param("npm run seed", "package.json", scripts(seed="node s"), scripts(), id="npm"),
        pytest.param("pnpm --filter shop seed", "web/package.json", scripts(seed="node s"), scripts(), id="pnpm"),
        pytest.param("cd web && yarn seed", "web/package.json", scripts(seed="node s"), scripts(), id="yarn"),
        pytest.param("bun run seed", "package.json", scripts(seed="node s"), scripts(), id="bun"),
        pytest.param("make -C db seed", "db/Makefile", "seed:\n\tsh s\n", "all:\n", id="make"),
        pytest.param("just seed", "justfile", "seed rows='9':\n  sh s\n", "all:\n", id="just"),
        pytest.param("task seed", "Taskfile.yml", "tasks:\n  seed:\n    cmds: [sh s]\n", "tasks: {}\n", id="task"),
        pytest.param("uv run seed -n 9", "pyproject.toml", '[project.scripts]\nseed = "s:main"\n', "", id="python"),
    ],
)
def test_a_removed_command(store, command, path, before, after):
    citing(store, f"Fill the database with `{command}`.", {path: before}).commit({path: after})
    assert cited(store) == {"seed": "missing-command"}


@pytest.mark.parametrize(("command", "is_gone"), [("npm run seed -w web", True), ("npm run seed", False)])
def test_a_script_that_another_package_still_has(store, command, is_gone):
    files = dict.fromkeys(("web/package.json", "api/package.json"), scripts(seed="node s"))
    citing(store, f"Fill the database with `{command}`.", files).commit({"web/package.json": scripts()})
    assert len(drift(store)) == is_gone


def test_a_renamed_script_is_followed(store):
    citing(store, "Run `npm test` before a push.", {"package.json": scripts(test="vitest")})
    store.commit({"package.json": scripts(unit="vitest")})
    store.memtend("renames", "--apply")
    assert "Run `npm run unit` before a push." in store.read(NOTE)


@pytest.mark.parametrize(
    ("text", "path", "before", "after", "now"),
    [
        pytest.param("`MAX_FEE` is 500.", "fees.py", "MAX_FEE = 500\n", "MAX_FEE = 900\n", "900", id="value"),
        pytest.param("It needs Node 18.", ".nvmrc", "18.2.0\n", "22.1.0\n", "22.1.0", id="runtime"),
        pytest.param("It is on Django 4.2.", "requirements.txt", "django==4.2\n", "django==5.1\n", "5.1", id="library"),
        pytest.param("See `round_fee` (`fees.py:1`).", "fees.py", FEES, "\n" * 30 + FEES, "line 31", id="line"),
        pytest.param("It calls `sleep(tries * 2)`.", "up.py", "sleep(tries * 2)\n", "sleep(1)\n", None, id="quote"),
    ],
)
def test_a_detail_that_differs_now(store, text, path, before, after, now):
    citing(store, text, {path: before}).commit({path: after})
    (finding,) = drift(store)
    assert finding["rule"] == "maybe-drifted"
    assert (finding["proof"]["now"] or None) == now


@pytest.mark.parametrize(
    ("text", "path", "before", "after"),
    [
        pytest.param("`MAX_FEE` is 5,000.", "fees.py", "MAX_FEE = 5000\n", "MAX_FEE = 5_000\n", id="same value"),
        pytest.param("It needs Node 18.2.0.", ".nvmrc", "18.2.0\n", "18.2.1\n", id="patch release"),
        pytest.param("See `round_fee` (`fees.py:1`).", "fees.py", FEES, "\n" * 5 + FEES, id="a few lines on"),
        pytest.param("It calls `send('a', 2)`.", "up.py", "send('a', 2)\n", 'send(\n  "a",\n  2,\n)\n', id="formatted"),
        pytest.param("Call `sleep(tries * 2)`.", "tests/test_up.py", "sleep(tries * 2)\n", "\n", id="in some test"),
        pytest.param("Run `curl --retry=20 shop`.", "up.sh", "curl --retry=20 shop\n", "\n", id="a command line"),
    ],
)
def test_a_detail_that_still_holds(store, text, path, before, after):
    citing(store, text, {path: before}).commit({path: after})
    assert drift(store) == []


def test_a_code_commit_hears_of_the_note_and_passes(store):
    citing(store, "Fees go through `round_fee`.", {"fees.py": FEES}).stage({"fees.py": OTHER})
    result = store.memtend("check", "--staged")
    assert result.code == 0
    assert f"{NOTE}:8: missing-name: cites `round_fee`, which this change removes from fees.py" in result.out


def test_a_code_commit_that_removes_nothing_cited_is_silent(store):
    citing(store, "Fees go through `round_fee`.", {"fees.py": FEES + OTHER}).stage({"fees.py": FEES})
    assert store.memtend("check", "--staged").output == ""


def test_with_blocks_only_the_change_that_causes_it_is_blocked(store):
    config = {".memtend.toml": "[rules.missing-name]\nblocks = true\n"}
    citing(store, "Fees go through `round_fee`.", {"fees.py": FEES, **config}).stage({"fees.py": OTHER})
    assert store.memtend("check", "--staged").code == 1
    store.commit()
    store.append(NOTE, "\nTips are not rounded.\n").stage({"fees.py": ""})
    assert store.memtend("check", "--staged").code == 0


def test_a_pull_request_is_annotated_where_it_removes_the_name(store):
    citing(store, "Fees go through `round_fee`.", {"fees.py": OTHER + FEES + "RATE = 1\n"})
    store.commit({"fees.py": OTHER + "RATE = 1\n"})
    annotations = store.memtend("check", "--since", "HEAD~", "--format", "github").out
    assert f"file={NOTE},line=8" in annotations
    assert "file=fees.py,line=3" in annotations


def test_a_merge_does_not_answer_for_what_a_branch_removed(store):
    citing(store, "Fees go through `round_fee`.", {"fees.py": FEES})
    store.git("switch", "-qc", "side")
    store.commit({"fees.py": OTHER})
    store.git("switch", "-q", "-")
    store.commit({"cart.py": "ITEMS = []\n"})
    store.git("merge", "-q", "--no-commit", "side")
    assert store.memtend("check", "--staged").output == ""
    store.commit()
    assert cited(store) == {"round_fee": "missing-name"}


def test_a_merge_that_brings_a_note_and_a_removal_together_hears_of_it(store):
    store.commit({"fees.py": FEES}, day="2026-09-01")
    store.git("switch", "-qc", "side")
    store.commit({"fees.py": OTHER}, day="2026-09-02")
    store.git("switch", "-q", "-")
    citing(store, "Fees go through `round_fee`.", {})
    store.git("merge", "-q", "--no-commit", "side")
    assert "cites `round_fee`" in store.memtend("check", "--staged").out
    store.commit()
    assert cited(store) == {"round_fee": "missing-name"}


def test_a_second_run_sees_what_was_removed_or_restored_since_the_first(store):
    citing(store, "Fees go through `round_fee`.", {"fees.py": FEES})
    assert drift(store) == []
    store.commit({"fees.py": OTHER})
    assert cited(store) == {"round_fee": "missing-name"}
    store.commit({"cart.py": FEES})
    assert drift(store) == []


def test_a_shallow_clone_says_what_it_cannot_know(store, tmp_path):
    citing(store, "Fees go through `round_fee`.", {"fees.py": FEES}).commit({"fees.py": OTHER})
    report = store.clone(tmp_path / "shallow", "--depth=1").memtend("check", "--format", "json").json
    assert report["findings"] == []
    assert "shallow" in report["unknown"][0]
