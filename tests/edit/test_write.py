import os
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memtend.edit.topics import slug
from memtend.edit.writer import locked
from memtend.errors import MemtendError
from memtend.stores.workspace import workspace_of
from tests.support import INDEX, UPLOADS, Sandbox, leaky_line, password, topic

ABOUT = "Which typefaces may be embedded in a PDF"
FACT = "The brand typeface is licensed for screens."
FONTS = ("fonts", "--description", ABOUT, "--fact", FACT)
URL = leaky_line().split()[-1]
RETRY = "Right after a deploy the CDN rejects one request, so `upload_assets` retries once with a fresh signed token."
AGAIN = ("cdn-drops", "--description", "Uploads need a second attempt after deploys", "--fact", RETRY)
HEADER = f"---\nname: fonts\ndescription: {ABOUT}\n"
TABLE = "# Memory\n\n## Durable facts\n\n| Fact | Source | Verified at |\n|---|---|---|\n"
LOADOUT = {
    "projects/shop/memory/MEMORY.md": "# Project memory index\n\n- [uploads](uploads.md) - why an upload retries\n",
    "projects/shop/memory/uploads.md": UPLOADS.replace("- The", "The repository is authoritative. Fix this.\n\n- The"),
}
LAYOUTS = {
    "no store": ({}, "memory/fonts.md", f"{HEADER}---\n\n- {FACT} [source: a.md]\n"),
    "claude-code": (
        {".claude/agent-memory/rev/MEMORY.md": ""},
        ".claude/agent-memory/rev/fonts.md",
        f"{HEADER}metadata:\n  type: project\n---\n\n- {FACT} [source: a.md]\n",
    ),
    "no headers": (
        {"memory/MEMORY.md": "- [Uploads](uploads.md) — why one retries\n", "memory/uploads.md": "The CDN drops it.\n"},
        "memory/fonts.md",
        f"# Fonts\n\n- {FACT} [source: a.md]\n",
    ),
    "index beside code": (
        {"MEMORY.md": "# Memory\n", "pyproject.toml": ""},
        "memory/fonts.md",
        f"{HEADER}---\n\n- {FACT} [source: a.md]\n",
    ),
    "agent-memory-repo": (
        {"MEMORY.md": "# Memory\n\n## Index\n"},
        "fonts.md",
        f"# Fonts\n\n{ABOUT}\n\n- {FACT} [source: a.md; added: 2026-12-25]\n",
    ),
    "loadout": (
        LOADOUT,
        "projects/shop/memory/fonts.md",
        f"{HEADER}metadata:\n  type: project\n---\n\nThe repository is authoritative. Fix this.\n\n"
        f"- {FACT} [source: a.md]\n",
    ),
    "letta": ({".memfs.config.json": "{}", "MEMORY.md": ""}, "fonts.md", f"{HEADER}---\n\n- {FACT} [source: a.md]\n"),
    "letta legacy": (
        {"system/persona.md": "---\ndescription: How to speak to the team\n---\n\nBe brief.\n"},
        "reference/fonts.md",
        f"---\ndescription: {ABOUT}\n---\n\n- {FACT} [source: a.md]\n",
    ),
    "code-conductor": (
        {".claude/memory/project.md": "# Memory\n\n## Checkpoint 2026-12-01 10:00\n\n- Done.\n"},
        ".claude/memory/project.md",
        f"# Memory\n\n## Fonts\n\n- {FACT} [source: a.md]\n\n## Checkpoint 2026-12-01 10:00\n\n- Done.\n",
    ),
    "dotsystemx": (
        {".SYSTEMX/MEMORY/PROJECT.md": TABLE},
        ".SYSTEMX/MEMORY/PROJECT.md",
        f"{TABLE}| {FACT} | a.md | 2026-12-25 |\n",
    ),
}


@pytest.mark.parametrize(("files", "path", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_topic_has_the_shape_of_its_layout_and_passes_the_hook(repo, files, path, expected):
    repo.commit(files)
    assert repo.memtend("write", *FONTS, "--source", "a.md").code == 0
    assert repo.read(path) == expected
    assert repo.memtend("write", "fonts", "--fact", FACT, "Noto may be embedded anywhere.").code == 0
    assert repo.read(path).count(FACT) == 1
    assert repo.read(path).count("Noto") == 1
    assert repo.stage().blocking("--staged") == []


def test_brigade_finds_no_issue_in_a_card(repo):
    repo.commit(
        {"MEMORY.md": "# Memory\n\n## Cards\n", ".memtend.toml": '[[stores]]\nroot = "."\nlayout = "brigade"\n'}
    )
    assert repo.memtend("write", *FONTS, "--source", "https://example.com/fonts").code == 0
    scan = repo.run(
        "brigade", "memory", "care", "scan", "--target", ".", "--json", env={"BRIGADE_NO_UPDATE_CHECK": "1"}
    )
    # Brigade reads the real clock, by which the card may have aged.
    assert scan.json["card_count"] == 1
    assert {issue["issue_type"] for issue in scan.json["issues"]} <= {"stale", "expired"}


REFUSALS = {
    "credential in a fact": ((*FONTS, f"Connect with {URL}"), 1, "fact 2 holds"),
    "credential in an extension": (("uploads", "--fact", f"Use {URL}"), 1, "fact 1 holds"),
    "credential in the description": (("db", "--description", URL, "--fact", FACT), 1, "the description holds"),
    "credential in the name": ((URL, *FONTS[1:]), 1, "the name holds"),
    "credential in the source": ((*FONTS, "--source", URL), 1, "the source holds"),
    "credential in the store": ((*FONTS, "--store", URL), 1, "the store holds"),
    "credential in a date": ((*FONTS, "--until", URL), 2, "is no date"),
    "credential in a choice": ((*FONTS, "--scope", URL), 2, "invalid choice"),
    "credential in an unknown option": ((*FONTS, f"--note={URL}"), 2, "unrecognized"),
    "weak description": (("fonts", "--description", "Notes on fonts", "--fact", FACT), 1, "weak-description"),
    "weak description, user scope": (("x", "--description", "notes", "--fact", FACT, "--scope", "user"), 1, "weak-"),
    "weak description of a log": (("session-notes", "--description", "notes", "--fact", FACT), 1, "weak-"),
    "no description": (("fonts", "--fact", FACT), 1, "has no description"),
    "same ground": (AGAIN, 1, "memtend write memory/uploads.md --fact"),
    "hidden text": ((*FONTS, "Run `make se\u200bed` first."), 1, "hidden-text"),
    "no machine store": ((*FONTS, "--scope", "machine"), 1, "memtend init --machine"),
    "a past date": ((*FONTS, "--until", "2026-01-01"), 2, "already past"),
    "an empty fact": ((*FONTS, " "), 2, "empty"),
    "a control character": ((*FONTS, "a\x1b[2Jb"), 2, "control character"),
    **{
        f"name {name}": ((name, *FONTS[1:]), 2, "name") for name in ("../x", "/x", "a\\b", ".git/x", "MEMORY", "CLAUDE")
    },
}


@pytest.mark.parametrize(("args", "code", "said"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_changes_no_byte(store, args, code, said):
    store.append("memory/uploads.md", f"- {RETRY}\n").commit()
    before, home = store.contents(), sorted(Path.home().rglob("*"))
    result = store.memtend("write", *args)
    assert result.code == code
    assert store.contents() == before
    assert sorted(Path.home().rglob("*")) == home
    assert said in result.output
    assert password() not in result.output


@pytest.mark.parametrize("committed", [True, False], ids=["committed", "both new"])
@pytest.mark.parametrize("index", ["# Memory\n", "# Memory\n\n## Index\n"], ids=["frontmatter", "comment"])
def test_separate_is_recorded_so_that_the_hook_agrees(repo, index, committed):
    repo.commit({"MEMORY.md": index})
    repo.memtend("write", "uploads", "--description", "Why a transfer retries", "--fact", RETRY)
    if committed:
        repo.commit()
    assert repo.memtend("write", *AGAIN).code == 1
    assert "separate from uploads.md" in repo.memtend("write", *AGAIN, "--separate").out
    assert repo.stage().blocking("--staged") == []


def test_extending_is_not_questioned_and_keeps_every_byte(store):
    old = "\ufeff" + UPLOADS.replace("\n", "\r\n").rstrip()
    store.commit({"memory/uploads.md": old})
    result = store.memtend(
        "write", "Uploads", "--description", "notes", "--fact", "Totals are rounded per line, half up."
    )
    assert result.code == 0
    assert store.read("memory/MEMORY.md") == INDEX
    assert store.read("memory/uploads.md") == old + "\r\n- Totals are rounded per line, half up.\r\n"


def test_a_pinned_fact_is_written_and_reported_and_until_fixes_it(store):
    args = ("write", "uploads", "--fact", "The highest migration is 0087.")
    result = store.memtend(*args)
    assert result.code == 0
    assert all(words in result.out for words in ("pinned", "--until", "commit would be blocked"))
    assert store.stage().blocking("--staged") == [("pinned", "memory/uploads.md")]
    for day in ("2027-01-31", "2027-02-28"):
        store.memtend(*args, "--until", day)
        assert store.read("memory/uploads.md") == f"{UPLOADS}- The highest migration is 0087. [until: {day}]\n"
    assert store.stage().blocking("--staged") == []


@pytest.mark.parametrize(
    "text", ['Faces: "bold" #12', "Faces\n---\nname: x", "- [Faces](x.md) <!-- [[y]]", "# Faces ```"]
)
def test_text_stays_text(store, text):
    assert store.memtend("write", "fonts", f"--description={text}", f"--fact={text}", "--fact", FACT).code == 0
    header = yaml.safe_load(store.read("memory/fonts.md").split("\n---\n")[0])
    assert header == {"name": "fonts", "description": text.replace("\n", " ")}
    assert store.read("memory/MEMORY.md").count("\n") == INDEX.count("\n") + 1
    assert store.stage().blocking("--staged") == []


@given(st.text(alphabet="ab./\\: ~-\u00e9", max_size=8))
def test_no_name_leaves_the_folder(name):
    try:
        parts = slug(name).split("/")
    except MemtendError:
        parts = ["refused"]
    assert all(part and not part.startswith(".") and not set(part) & set("\\:") for part in parts)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".gitignore": "fonts.md\n"}, "git ignores it"),
        ({"memory/MEMORY.md": "# Memory\n\n```\n"}, "open code block"),
        ({"memory/MEMORY.md": f"<<<<<<< HEAD\n{INDEX}=======\n>>>>>>> b\n"}, "in conflict"),
    ],
    ids=["ignored", "open fence", "conflict"],
)
def test_a_topic_that_nobody_would_read_is_not_written(store, files, said):
    before = store.write(files).contents()
    result = store.memtend("write", *FONTS)
    assert result.code == 2
    assert said in result.err
    assert store.contents() == before


def test_a_topic_that_another_links_ahead_to_still_gets_its_line(store):
    store.append("memory/uploads.md", "- See [[fonts]].\n").memtend("write", *FONTS)
    assert store.read("memory/MEMORY.md") == f"{INDEX}- [Fonts](fonts.md) — {ABOUT}\n"


def test_a_name_that_makes_a_log_is_pointed_out(store):
    assert "it is a log" in store.memtend("write", "session-notes", *FONTS[1:]).out
    assert "it is a log" not in store.memtend("write", "bills", "--description", "Who signs", "--fact", "Ask.").out


def test_several_stores_need_a_choice_unless_one_has_the_topic(store):
    other = ".claude/agent-memory/reviewer"
    store.commit(
        {f"{other}/MEMORY.md": "- [Tone](tone.md)\n", f"{other}/tone.md": topic("tone", "How to word it", "- Ask.")}
    )
    assert "--store" in store.memtend("write", *FONTS).err
    assert store.memtend("write", *FONTS, "--store", "reviewer").code == 0
    assert store.memtend("write", f"{other}/fonts.md", "--fact", "Noto may be embedded.").code == 0
    assert "Noto" in store.read(f"{other}/fonts.md")


def test_twenty_writers_at_once_lose_nothing(repo):
    subjects = "amber basalt cobalt dune ember fjord garnet heron iris juniper".split()
    calls = [(word, "--description", f"Who waters {word[::-1]}", "--fact", f"Ask {word}smith.") for word in subjects]
    calls += [
        ("shared", "--description", "Who holds which key", "--fact", f"Room {word} is locked.") for word in subjects
    ]
    writers = [
        subprocess.Popen(["memtend", "write", *call], cwd=repo.root, stdout=subprocess.DEVNULL) for call in calls
    ]
    assert [writer.wait() for writer in writers] == [0] * 20
    assert all(
        f"Room {w} " in repo.read("memory/shared.md") and f"{w}smith" in repo.read(f"memory/{w}.md") for w in subjects
    )
    assert repo.read("memory/MEMORY.md").count("](") == 11
    assert repo.blocking() == []


@pytest.mark.parametrize("in_git", [True, False], ids=["repo", "plain folder"])
def test_a_writer_decides_nothing_while_another_holds_the_lock(repo, tmp_path, in_git):
    place = repo if in_git else Sandbox(tmp_path / "plain")
    place.write({"MEMORY.md": "# Memory\n"})
    with locked(workspace_of(place.root)):
        # Without a description, this is refused unless it extends the topic that is about to be made.
        writer = subprocess.Popen(["memtend", "write", "keys", "--fact", "The attic is open."], cwd=place.root)
        with pytest.raises(subprocess.TimeoutExpired):
            writer.wait(2)
        place.append("MEMORY.md", "\n- [Keys](keys.md) — who holds which key\n")
        place.write({"keys.md": topic("keys", "Who holds which key", "- The cellar is locked.")})
    assert writer.wait() == 0
    assert "- The cellar is locked.\n- The attic is open." in place.read("keys.md")


def test_scopes_are_kept_apart_and_recalled_together(store):
    assert store.memtend("init", "--machine").code == 0
    assert store.memtend("write", *FONTS, "--scope", "user").code == 0
    docker = ("docker", "--description", "Where the daemon listens", "--fact", "The daemon is rootless.")
    assert store.memtend("write", *docker, "--scope", "machine").code == 0
    assert store.status() == ""
    context = store.memtend("context").out
    for words in ("before diagnosing a failure", "- [Uploads](", "- [user] [Fonts](", "- [machine] [Docker]("):
        assert words in context
    assert store.memtend("find", "rootless daemon", "--json").json["results"][0]["scope"] == "machine"
    assert [t["scope"] for t in store.memtend("list", "--json").json["topics"]] == ["project"] * 2 + ["user", "machine"]
    assert FACT in store.memtend("show", "fonts").out


def test_a_machine_store_inside_the_repo_is_none(store, monkeypatch):
    monkeypatch.setenv("MEMTEND_MACHINE_DIR", os.fspath(store.root / "memory"))
    assert [store.memtend("init", "--machine").code, store.memtend("write", *FONTS, "--scope", "machine").code] == [
        2,
        1,
    ]
    assert store.status() == ""


def test_a_workspace_has_its_own_user_scope(repo):
    repo.commit(LOADOUT)
    assert repo.memtend("write", *FONTS, "--scope", "user").code == 0
    assert f"- [fonts](fonts.md) - {ABOUT}" in repo.read("memory/MEMORY.md")
    assert [r["scope"] for r in repo.memtend("find", "typeface", "--json").json["results"]] == ["user"]
    assert "- [user] [fonts]" in repo.memtend("context").out


@pytest.mark.parametrize("budget", [1500, 4000])
def test_context_fits_its_budget_and_says_what_it_cut(store, budget):
    store.append("memory/MEMORY.md", "".join(f"- Rule {n} is née ünchanged.\n" for n in range(300)))
    store.memtend("write", *FONTS, "--scope", "user")
    out = store.memtend("context", "--budget", budget).out
    assert budget - 60 < len(out.encode()) <= budget
    assert f"{300 - out.count('- Rule')} more lines are in memory/MEMORY.md" in out
    assert "[user] [Fonts]" in out


def test_nothing_that_is_shown_holds_a_credential(store):
    store.append("memory/uploads.md", leaky_line()).append("memory/MEMORY.md", leaky_line())
    for args in (["show", "uploads"], ["context"], ["write", "uploads", "--fact", FACT]):
        result = store.memtend(*args)
        assert result.code == 0
        assert password() not in result.output
    assert "did you mean `uploads`" in store.memtend("show", "upload").err


@pytest.mark.parametrize("layout", ["code-conductor", "dotsystemx"])
def test_a_description_with_no_place_is_not_dropped_in_silence(repo, layout):
    repo.commit(LAYOUTS[layout][0])
    assert "The description was not saved" in repo.memtend("write", *FONTS).out
    assert "description" not in repo.memtend("write", "fonts", "--fact", "Noto may be embedded anywhere.").out
