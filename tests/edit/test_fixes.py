import os
from collections import Counter

import pytest
import yaml

from tests.support import FONTS, INDEX, UPLOADS, leaky_line, topic

FACT = "- The CDN rejects one request right after each deploy.\n"
NOTE = "memory/uploads.md"


def applied(repo, *args):
    before = repo.contents()
    assert repo.memtend(*args, "--diff").code == 0
    assert repo.contents() == before
    result = repo.memtend(*args, "--apply")
    assert result.code == 0, result.output
    assert repo.stage().blocking("--staged") == []
    return result.out


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param("name: u\n", "name: u\nlast_reviewed: 2025-01-01\nfresh_until: 2025-06-30\n", id="both"),
        pytest.param("reviewed_at: 2026-01-01\n", "reviewed_at: 2026-01-01\nfresh_until: 2026-06-30\n", id="reviewed"),
        pytest.param("expires: never\n", "expires: never\nlast_reviewed: 2025-01-01\n", id="expiry-stays"),
        pytest.param(
            'last_reviewed: # due\nexpires: ""\n',
            'last_reviewed: 2025-01-01 # due\nexpires: "2025-06-30"\n',
            id="blank",
        ),
        pytest.param("last_reviewed: spring\n", "last_reviewed: spring\n", id="no-date"),
        pytest.param("{name: u}\n", "{name: u}\n", id="flow-style"),
    ],
)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_backfill_adds_only_what_is_missing(store, before, after, newline, encoding):
    def saved(header):
        return f"---\n{header}---\n{FACT}".replace("\n", newline).encode(encoding)

    store.commit({NOTE: saved(before)}, day="2025-01-01")
    applied(store, "backfill")
    assert store.contents()[NOTE] == saved(after)


def test_backfill_reveals_age_and_sets_no_custom_of_frontmatter(repo):
    names = ["uploads", "invoices", "fonts", "queues", "mail"]
    index = "".join(f"- [{name}]({name}.md) — limits agreed with the vendor\n" for name in names)
    repo.commit({"memory/MEMORY.md": index} | {f"memory/{n}.md": f"- {n}\n" for n in names}, day="2025-01-01")
    applied(repo, "backfill")
    assert len(repo.findings(rule="stale")) == len(repo.findings(rule="expired")) == 5
    assert repo.write({"memory/new.md": FACT}).findings(rule="missing-frontmatter") == []


def test_backfill_says_how_sure_it_is(store, tmp_path):
    store.commit({"README.md": "Shop\n"})
    clone = store.clone(tmp_path / "clone", "--depth=1").write({"memory/fonts.md": FONTS})
    os.utime(clone.root / "memory/fonts.md", (1750000000, 1750000000))
    out = clone.memtend("backfill").out
    assert "uploads.md:1: its age is unknown" in out
    assert "2025-06-15, fresh_until: 2025-12-12 (from the file's time, which is less certain)" in out


def test_backfill_does_not_take_instruction_files_for_a_letta_store(store):
    store.commit({"CLAUDE.md": "- Ask the mill first.\n"})
    out = store.memtend("fix", "backfill").out
    assert ".: the instructions layout has no frontmatter to hold dates" in out.splitlines()


@pytest.mark.parametrize("command", [["backfill"], ["review", "uploads"]])
def test_no_dates_for_letta(repo, command):
    before = repo.write({"MEMORY.md": INDEX, "uploads.md": UPLOADS, ".memfs.config.json": "{}"}).contents()
    assert "Letta" in repo.memtend(*command, "--apply").err
    assert repo.contents() == before


@pytest.mark.parametrize(
    ("expiry", "flags", "expected"),
    [
        pytest.param("2025-06-30", [], "2027-06-23", id="a-window-moves"),
        pytest.param("2025-03-01", [], "2025-03-01", id="a-deadline-stays"),
        pytest.param("2025-03-01", ["--until", "2027-01-31"], "2027-01-31", id="until"),
    ],
)
def test_a_review_unblocks_the_plan(store, expiry, flags, expected):
    store.commit({NOTE: f"---\nlast_verified: 2025-01-01\nfresh_until: {expiry}\n---\n{FACT}"})
    (plan,) = [plan for plan in store.memtend("plan", "--json").json["plans"] if plan["rule"] == "stale"]
    assert plan["candidate_fields"] == {"last_verified": "2026-12-25"}
    assert plan["blockers"]
    assert f"`memtend fix review {NOTE} --apply`" in plan["next"]
    applied(store, "review", "uploads", *flags)
    assert store.read(NOTE) == f"---\nlast_verified: 2026-12-25\nfresh_until: {expected}\n---\n{FACT}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(FACT * 3, FACT, id="items"),
        pytest.param(f"{FACT[2:]}\n{FACT[2:]}\n# End\n", f"{FACT[2:]}\n# End\n", id="paragraphs"),
        pytest.param(FACT * 2 + "  - Only in Europe.\n", None, id="has-children"),
        pytest.param(f"1.{FACT[1:]}" * 2, None, id="steps"),
        pytest.param(FACT + FACT[:-1] + " <!-- ask -->\n", None, id="has-a-comment"),
        pytest.param(FACT * 2 + leaky_line(), None, id="credential"),
        pytest.param("# Uploads\n\n<!-- The CDN drops one. -->\n", None, id="empty-but-for-a-comment"),
    ],
)
def test_clean_removes_only_plain_repeats(store, before, after):
    store.commit({NOTE: before})
    applied(store, "clean")
    assert store.read(NOTE) == (after or before)


def test_clean_removes_empty_topics_and_dead_lines(store):
    lines = "- [Fonts](fonts.md) — licences\n- [Gone](gone.md) — no file\n"
    store.commit({"memory/MEMORY.md": INDEX + lines, "memory/fonts.md": "# Fonts\n", NOTE: "# Uploads\n"})
    store.append("memory/invoices.md", "- See [[uploads]].\n").commit()
    assert "memory/invoices.md:7 refers to it" in applied(store, "clean")
    assert store.status() == "M  memory/MEMORY.md\nD  memory/fonts.md\n"
    assert store.read("memory/MEMORY.md") == INDEX


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[x](./uploads.md#why "uploads.md")', '[x](./cdn/first-try.md#why "uploads.md")'),
        ("[uploads.md](uploads.md:12)", "[cdn/first-try.md](cdn/first-try.md:12)"),
        ("[x](<uploads.md>) [y](upl%6Fads.md)", "[x](<cdn/first-try.md>) [y](cdn/first-try.md)"),
        (r"[x](uploads\.md) [y](/memory/uploads.md)", "[x](cdn/first-try.md) [y](/memory/cdn/first-try.md)"),
        (
            "[x][a] [b] [a][]\n\n[a]: uploads.md#x\n[b]: <uploads.md>",
            "[x][a] [b] [a][]\n\n[a]: cdn/first-try.md#x\n[b]: <cdn/first-try.md>",
        ),
        ("[[uploads#why|uploads]] [[Uploads.md]]", "[[cdn/first-try#why|uploads]] [[cdn/first-try.md]]"),
        ('<a href="uploads.md">x</a>', '<a href="cdn/first-try.md">x</a>'),
        ("`uploads.md:3`, memory/uploads.md", "`cdn/first-try.md:3`, memory/cdn/first-try.md"),
        ("The `uploads` table; see `uploads`", "The `uploads` table; see `cdn/first-try`"),
        ("```\ncat uploads.md\n```", "```\ncat uploads.md\n```"),
        ("---\nseparate_from: [uploads, b]\n---\nHalf up.", "---\nseparate_from: [cdn/first-try, b]\n---\nHalf up."),
    ],
)
def test_mv_follows_every_form_of_link(store, before, after):
    store.commit({"memory/invoices.md": f"{before}\n", "CLAUDE.md": "@memory/uploads.md, not uploads.md\n"})
    applied(store, "mv", "uploads", "memory/cdn/first-try")
    assert store.read("memory/invoices.md") == f"{after}\n"
    assert store.read("CLAUDE.md") == "@memory/cdn/first-try.md, not uploads.md\n"
    assert store.read("memory/cdn/first-try.md") == UPLOADS.replace("name: uploads", "name: first-try")


def test_mv_fixes_own_links_and_the_baseline_and_keeps_a_name(store):
    links = "[a](invoices.md) [b](../src/) [c](later.md) [d](../../out.md) [e](#top) [[invoices]] `src/a.py`"
    store.write({NOTE: topic("cdn-notes", "TODO", links), "src/a.py": ""}).append("memory/invoices.md", "[[cdn-notes]]")
    store.memtend("baseline")
    store.commit()
    applied(store, "mv", NOTE, "cdn/")
    fixed = (
        "[a](../invoices.md) [b](../../src/) [c](../later.md) [d](../../../out.md) [e](#top) [[invoices]] `src/a.py`"
    )
    assert store.read("memory/cdn/uploads.md") == topic("cdn-notes", "TODO", fixed)
    assert store.read("memory/invoices.md").endswith("[[cdn-notes]]")
    assert "\nmemory/cdn/uploads.md weak-description " in store.read(".memtend-baseline")


@pytest.mark.parametrize("name", ["invoices", "Invoices", "../../out", "README", "a#b", "../src/x", ".git/x", ""])
def test_mv_refuses(store, name):
    before = store.contents()
    assert store.memtend("mv", "uploads", name, "--apply").code == 2
    assert store.contents() == before


ITEMS = [f"- Gauge {n} is read by the station {n}.\n" for n in range(60)]


@pytest.mark.parametrize(
    "rest",
    [
        pytest.param("".join(f"\n## Area {n}\n\n" + "".join(ITEMS[n::4]) for n in range(4)), id="sections"),
        pytest.param("".join(ITEMS).rstrip(), id="flat"),
        pytest.param("\n## History\n\n- [Bills][b]\n" + "".join(ITEMS) + "\n[b]: ../a.txt\n", id="one-large-section"),
        pytest.param("".join(f"## Area {n}\n{item}" for n, item in enumerate(ITEMS)), id="many-sections"),
        pytest.param("\n| A | B |\n|---|---|\n" + "".join(f"| {n} | gauge |\n" for n in range(60)), id="table"),
    ],
)
@pytest.mark.parametrize("root", ["memory/", ""], ids=["claude", "brigade"])
def test_split_keeps_every_line_within_the_budget(repo, rest, root):
    folder = root or "memory/cards/"
    index = f"# Memory\n\n{rest}\n- [Uploads]({'' if root else folder}uploads.md) — why an upload retries once"
    files = {f"{root}MEMORY.md": index.replace("\n", "\r\n"), f"{folder}uploads.md": UPLOADS, "a.txt": ""}
    repo.commit(files | {".memtend.toml": "[limits]\nindex_lines = 30\n"})
    applied(repo, "index", "--split")
    texts = [data.decode() for path, data in repo.contents().items() if path.startswith(f"{root}MEMORY")]
    assert max(len(text.splitlines()) for text in texts) <= 30
    assert not Counter(index.split("\n")) - Counter(line for text in texts for line in text.split("\r\n"))
    assert "Nothing to change" in repo.memtend("index", "--split").out


def test_a_sub_index_keeps_the_headings_above_its_lines(store):
    section = "## Gauges\n\n" + "".join(ITEMS[:30])
    store.commit({"memory/MEMORY.md": f"{INDEX}\n{section}", ".memtend.toml": "[limits]\nindex_lines = 30\n"})
    applied(store, "index", "--split")
    assert store.read("memory/MEMORY-gauges.md") == "# Memory\n\n## Gauges\n\n" + "".join(ITEMS[:23])
    assert store.read("memory/MEMORY-gauges-2.md") == "# Memory\n\n## Gauges\n\n" + "".join(ITEMS[23:30])


@pytest.mark.parametrize("cwd", [".", "memory"])
@pytest.mark.parametrize(("rule", "key"), [("stale", "last_reviewed"), ("expired", "fresh_until")])
def test_the_review_in_a_hint_runs_from_any_folder(store, rule, key, cwd):
    store.commit({"memory/uploads.md": UPLOADS.replace("---\n\n", f"{key}: 2025-01-05\n---\n\n")})
    (finding,) = store.findings(rule=rule, cwd=cwd)
    command = finding["hint"].split("`")[1].replace("YYYY-MM-DD", "2027-03-01").split()
    assert store.memtend(*command[1:], cwd=cwd).code == 0
    assert store.findings() == []


def test_a_split_does_not_describe_a_section_as_a_dated_fact(store):
    names = [f"gauge{letter}{other}" for letter in "abcdef" for other in "uvwxy"]
    files = {f"memory/{name}.md": topic(name, f"How {name} is read at dawn", f"- Ask {name}smith.") for name in names}
    titles = {name: name if number % 2 else f"What is currently deployed {name}" for number, name in enumerate(names)}
    section = "## Gauges\n\n" + "".join(f"- [{title}]({name}.md)\n" for name, title in titles.items())
    store.commit({**files, "memory/MEMORY.md": f"{INDEX}\n{section}", ".memtend.toml": "[limits]\nindex_lines = 36\n"})
    applied(store, "index", "--split")
    line = next(line for line in store.read("memory/MEMORY.md").splitlines() if "(MEMORY-gauges.md)" in line)
    assert "gaugeav" in line
    assert "currently" not in line


def test_a_fix_that_the_gate_would_block_is_refused(store):
    config = '[[paths]]\nmatch = ["memory/kept/**"]\nrules.missing-reviewed = { enabled = true, blocks = true }\n'
    store.commit({".memtend.toml": config})
    result = store.memtend("fix", "mv", "uploads", "kept/uploads", "--apply")
    assert result.code == 1
    assert "Refused (missing-reviewed)" in result.out
    assert store.status() == ""


@pytest.mark.parametrize(
    "command", [("fix", "archive", "uploads", "--apply"), ("refresh",)], ids=["archive", "refresh"]
)
def test_the_ignore_comment_of_an_entry_goes_with_it(store, command):
    store.commit({"memory/MEMORY.md": INDEX.replace("- [Up", "<!-- memtend: ignore pinned -->\n- [Up")})
    store.commit({NOTE: None} if command == ("refresh",) else {})
    assert store.memtend(*command).code == 0
    assert store.read("memory/MEMORY.md") == "# Memory\n\n- [Invoices](invoices.md) — rounding and numbering rules\n"


@pytest.mark.parametrize("path", [".claude/skills/ship/SKILL.md", ".claude/commands/ship.md", ".claude/agents/ship.md"])
def test_the_files_that_a_host_loads_on_demand_can_be_corrected(store, path):
    header = "---\nname: ship\ndescription: Use this to cut a release of the shop\n---\n\n"
    body = "- The version is read from `tools/stamp.py`.\n- Tag it on Fridays.\n- Ask the mill first.\n"
    store.commit({path: header + body, "tools/stamp.py": "def stamp():\n    return 1\n"})
    store.git("mv", "tools/stamp.py", "tools/version.py")
    store.commit()
    applied(store, "fix", "renames")
    applied(store, "fix", "replace", path, "Fridays", "Mondays")
    applied(store, "fix", "remove", path, "the mill")
    corrected = header + "- The version is read from `tools/version.py`.\n- Tag it on Mondays.\n"
    assert store.read(path) == corrected
    assert store.memtend("show", path).out == corrected


def test_fix_quotes_every_kind_of_fragile_value(store):
    headers = {
        "description: Uploads: retry once": {"description": "Uploads: retry once"},
        "description: As agreed in #12": {"description": "As agreed in #12"},
        "description: &more retries": {"description": "&more retries"},
        'description: "Once" is enough': {"description": '"Once" is enough'},
        "description: Uploads: retry\n  only once": {"description": "Uploads: retry only once"},
        "name: a: b\nmetadata:\n  name: c: d": {"name": "a: b", "metadata": {"name": "c: d"}},
    }
    store.write({f"memory/t{n}.md": f"---\n{header}\n---\n{FACT}" for n, header in enumerate(headers)})
    store.memtend("check", "--fix")
    assert store.findings(rule="fragile-frontmatter") == []
    written = [yaml.safe_load(store.read(f"memory/t{n}.md").split("---\n")[1]) for n in range(len(headers))]
    assert written == list(headers.values())
