import pytest

from tests.support import FONTS, INDEX, UPLOADS, topic


def rot(repo, *args):
    return [(f["rule"], f["path"], f["line"]) for f in repo.findings("--check", "index-rot", *args)]


SHAPES = {
    "link": "- [Fonts]({}.md) — what may be embedded\n",
    "dot-slash": "* [Fonts](./{}.md#pdf): what may be embedded\n",
    "from-the-repo-root": "- [Fonts](memory/{}.md)\n",
    "reference": "- [Fonts][f]\n\n[f]: {}.md\n",
    "wikilink": "- [[{}]]\n",
    "backticks": "- `{}.md` — what may be embedded\n",
    "bare": "- {}.md: what may be embedded\n",
    "see": "- Embedding: see `memory/{}.md`\n",
    "no-bullet": "[Fonts]({}.md) — what may be embedded\n",
    "table": "| Topic | File |\n|---|---|\n| Fonts | [Fonts]({}.md) |\n",
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_every_shape_of_entry_is_alive_or_dead(repo, shape):
    repo.write({"memory/MEMORY.md": shape.format("fonts"), "memory/fonts.md": FONTS})
    assert rot(repo) == []
    repo.write({"memory/MEMORY.md": shape.format("gone")})
    assert [rule for rule, _, _ in rot(repo)] == ["dead-index-link", "orphan"]


@pytest.mark.parametrize(
    "line",
    [
        "- `CLAUDE.md` holds the commands",
        "- `docs/plan.md` is the plan",
        "- Style-Guide.md lacks the error codes",
        "- Name logs `YYYY-MM-DD.md`",
        "- Write findings to `findings.md` in the task's folder",
        "- [Guide](https://example.com/guide.md)",
        "- [Blog](../../blog/post.md)",
        "- [Uploads](uploads.md) must be read before a deploy",
    ],
)
def test_other_lines_of_an_index_are_no_entries(store, line):
    store.append("memory/MEMORY.md", line + "\n")
    assert rot(store) == []


@pytest.mark.parametrize("link", ["[[Brand Fonts]]", "[[brand_fonts]]", "[[pdf/fonts]]", "[[FONTS]]", "`pdf/fonts.md`"])
def test_a_topic_is_reached_through_another(store, link):
    store.write({"memory/pdf/fonts.md": topic("brand-fonts", "What may be embedded in a PDF", "- Only open ones.")})
    assert rot(store) == [("orphan", "memory/pdf/fonts.md", 1)]
    store.append("memory/uploads.md", f"- See {link}\n")
    assert rot(store) == []


def test_two_topics_that_only_link_to_each_other_are_orphans(store):
    store.write({"memory/a.md": "See [[b]].\n", "memory/b.md": "See [[a]].\n"})
    assert rot(store) == [("orphan", "memory/a.md", 1), ("orphan", "memory/b.md", 1)]


@pytest.mark.parametrize("name", ["sessions/a.md", "2026-03-01.md", "archive/old.md", "README.md", "retro_q1.md"])
def test_records_and_readmes_are_no_orphans(store, name):
    assert rot(store.write({f"memory/{name}": "Text.\n"})) == []


@pytest.mark.parametrize(("line", "count", "lost"), [("- A fact.\n", 197, 201), ("- " + "é" * 2000 + "\n", 13, 17)])
def test_the_first_line_past_the_budget_is_named(store, line, count, lost):
    assert rot(store.write({"memory/MEMORY.md": INDEX + line * (count - 1) + "\n\n"})) == []
    assert rot(store.write({"memory/MEMORY.md": INDEX + line * count})) == [
        ("index-over-budget", "memory/MEMORY.md", lost)
    ]


def test_linking_ahead_does_not_block(store):
    store.append("memory/uploads.md", "- See [[fonts]]\n").stage()
    assert [(f["rule"], f["blocking"]) for f in store.findings("--staged")] == [("dead-link", False)]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"memory/uploads.md": None, "memory/MEMORY.md": "- [I](invoices.md) — rounding\n"}, id="removed"),
        pytest.param({"memory/uploads.md": UPLOADS.replace("name: uploads", "name: other")}, id="name-changed"),
    ],
)
def test_taking_away_a_links_target_blocks(store, change):
    store.append("memory/invoices.md", "- See [[upload-retries]]\n")
    store.commit({"memory/uploads.md": UPLOADS.replace("name: uploads", "name: upload-retries")})
    assert store.stage(change).blocking("--staged") == [("dead-link", "memory/invoices.md")]


def test_removing_linked_source_code_does_not_block(store):
    store.append("memory/MEMORY.md", "- [Parser](../src/parse.py) — where packets are decoded\n")
    store.commit({"src/parse.py": "pass\n"})
    store.append("memory/uploads.md", "- Chunks are 5 MB.\n").stage({"src/parse.py": None})
    assert store.blocking("--staged") == []


def test_an_old_repeated_entry_stays_old_when_its_file_is_renamed(store):
    store.append("memory/MEMORY.md", "- [Again](uploads.md) — chunk sizes\n").commit()
    index = store.read("memory/MEMORY.md").replace("uploads.md", "cdn.md")
    store.stage({"memory/uploads.md": None, "memory/cdn.md": UPLOADS, "memory/MEMORY.md": index})
    assert [(f["rule"], f["blocking"]) for f in store.findings("--staged")] == [("duplicate-index-entry", False)]


def test_an_unreadable_file_gets_one_finding(store):
    store.stage({"memory/scan.md": b"\x00\x01\x02"})
    assert store.blocking("--staged") == [("unreadable", "memory/scan.md")]
    assert store.blocking("--staged", "--check", "index-rot") == [("unreadable", "memory/scan.md")]


def test_the_hint_for_a_removed_index_works(store):
    hints = {finding["hint"] for finding in store.stage({"memory/MEMORY.md": None}).findings("--staged")}
    assert hints == {"Restore the index. To start it afresh, save it empty and run `memtend refresh`."}
    assert store.write({"memory/MEMORY.md": ""}).memtend("refresh").code == 0
    assert store.stage().blocking("--staged") == []


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        pytest.param(["feedback_brand_fonts"], "; did you mean [[feedback_brand_fonts]]?", id="type-left-out"),
        pytest.param(["feedback_brand_fonts", "project_brand_fonts"], "", id="two-fit"),
        pytest.param(["feedback_fonts"], "", id="none-fits"),
    ],
)
def test_a_dead_wikilink_names_the_topic_that_it_may_mean(store, files, ending):
    store.append("memory/uploads.md", "- See [[brand-fonts]]\n").write({f"memory/{name}.md": FONTS for name in files})
    assert [f["message"] for f in store.findings(rule="dead-link")] == [f"[[brand-fonts]] leads to no file{ending}"]
