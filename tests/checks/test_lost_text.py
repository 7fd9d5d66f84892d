import pytest

from tests.support import INDEX, UPLOADS, topic

PATH = "memory/uploads.md"
FACTS = [f"- Depot {n} ships crates{n} by barge{n} whenever lock{n} opens.\n" for n in range(50)]
LARGE = UPLOADS + "".join(FACTS)


def lost(repo, *args):
    return [finding for finding in repo.findings(*args or ["--staged"], rule="lost-text") if finding["blocking"]]


def test_wiping_a_large_topic_says_how_much_went_and_how_to_get_it_back(store):
    store.commit({PATH: LARGE})
    (finding,) = lost(store.stage({PATH: UPLOADS}))
    assert "removes 450 of its 459 words" in finding["message"]
    store.git(*finding["hint"].split("`")[1].split()[1:])
    assert store.read(PATH) == LARGE


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({PATH: UPLOADS + "".join(FACTS[:20])}, id="pruned"),
        pytest.param({PATH: UPLOADS, "memory/archive/depots.md": "".join(FACTS)}, id="archived"),
        pytest.param(
            {PATH: UPLOADS, "docs/depots.md": "".join(FACTS).replace(" by ", "\n  by ")}, id="moved out and rewrapped"
        ),
        pytest.param({PATH: None}, id="one topic deleted"),
        pytest.param({PATH: f"{UPLOADS}<!-- memtend: ignore-file lost-text -->\n"}, id="on purpose"),
    ],
)
def test_what_is_not_lost(store, files):
    start = store.commit({PATH: LARGE})
    assert lost(store.stage(files)) == []
    store.commit()
    assert lost(store, "--since", start) == []


@pytest.mark.parametrize("index", ["# Memory\n", None], ids=["emptied", "removed whole"])
def test_wiping_a_store(store, index):
    topics = {f"memory/depot-{n}.md": topic(f"depot-{n}", "A depot", FACTS[n]) for n in range(6)}
    start = store.commit(topics)
    store.stage(dict.fromkeys([*topics, PATH, "memory/invoices.md"]) | {"memory/MEMORY.md": index})
    assert len(lost(store)) == 1
    store.commit()
    assert len(lost(store, "--since", start)) == 1
    store.commit({".memtend.toml": "rules.lost-text.blocks = false\n"})
    assert lost(store, "--since", start) == []


def test_a_store_may_move(store):
    store.commit({PATH: LARGE, "memory/MEMORY.md": INDEX})
    store.git("mv", "memory", ".memory")
    assert lost(store) == []


@pytest.mark.parametrize(
    ("line", "blocks"),
    [
        ("[... rest of the file unchanged ...]", True),
        ("<!-- existing content -->", True),
        ("- (previous entries omitted for brevity)", True),
        ("… remaining sections stay the same …", True),
        ("Rest of the file remains unchanged.", True),
        ("- The rest of the booking is unchanged.", False),
        ("- Other fields are unchanged.", False),
        ("```\n// ... existing code ...\n```", False),
    ],
)
def test_a_placeholder_in_place_of_text(store, line, blocks):
    store.commit({PATH: UPLOADS + "".join(FACTS[:3])})
    assert bool(lost(store.stage({PATH: f"{UPLOADS}\n{line}\n"}))) is blocks
    store.commit()
    assert store.memtend("audit").code == 0


@pytest.mark.parametrize(
    ("line", "is_cut"),
    [("- A retry needs</content>\n</invoke>", True), ("- Wrap it in <content>a</content> or `</parameter>`.", False)],
)
def test_tool_call_markup_is_reported(store, line, is_cut):
    found = store.stage({PATH: f"{UPLOADS}{line}\n"}).findings("--staged", rule="lost-text")
    assert [finding["blocking"] for finding in found] == [False] * is_cut


def test_a_second_header_is_invalid(store):
    store.write({PATH: f"---\nlast_reviewed: 2026-12-01\n---\n{UPLOADS}"})
    assert ("invalid-frontmatter", PATH) in store.blocking()


@pytest.mark.parametrize(
    ("facts", "left", "blocks"),
    [
        pytest.param(50, FACTS[0], [False], id="trimmed"),
        pytest.param(50, "@AGENTS.md\n", [False], id="made a pointer"),
        pytest.param(8, "# Rules\n", [True], id="emptied"),
        pytest.param(2, "", [], id="a stub emptied"),
        pytest.param(8, f"{FACTS[0]}\n[... rest unchanged ...]\n", [True], id="placeholder"),
    ],
)
def test_in_an_instruction_file_only_a_placeholder_or_emptying_blocks(repo, facts, left, blocks):
    repo.commit({"CLAUDE.md": "# Rules\n\n" + "".join(FACTS[:facts])})
    found = repo.stage({"CLAUDE.md": left}).findings("--staged", rule="lost-text")
    assert [finding["blocking"] for finding in found] == blocks


def test_removing_rule_files_is_only_reported(repo):
    rules = {f".claude/rules/depot-{n}.md": FACTS[n] for n in range(6)}
    repo.commit({**rules, "CLAUDE.md": FACTS[9]})
    found = repo.stage(dict.fromkeys(rules)).findings("--staged", rule="lost-text")
    assert [finding["blocking"] for finding in found] == [False]


def test_a_skill_may_show_a_placeholder_and_may_be_removed(repo):
    path = ".claude/skills/depots/SKILL.md"
    repo.commit({path: LARGE})
    repo.stage({path: LARGE.replace("barge7 ", "truck ") + "\n[... existing content ...]\n"})
    assert repo.findings("--staged", rule="lost-text") == []
    assert repo.stage({path: None}).findings("--staged", rule="lost-text") == []
