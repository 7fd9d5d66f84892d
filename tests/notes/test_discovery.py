"""Which files of a repo make up which stores."""

import pytest

from memtend.gate.snapshot import of_staged, of_work_tree
from memtend.stores import layouts
from memtend.stores.roles import role_of
from memtend.stores.workspace import workspace_of

FACT = "- The CDN rejects one request right after each deploy.\n"
CODE = {"pyproject.toml": "", "src/shop/cart.py": "", "README.md": "# Shop\n", "docs/guide.md": FACT}
BLOCK = f"---\ndescription: How the agent speaks\n---\n{FACT}"


def lists(*targets):
    return "".join(f"- [Note]({target}) - when to read it\n" for target in targets)


def notes(*paths):
    return dict.fromkeys(paths, FACT)


def stores(repo, files):
    """The same from the work tree and from the staged tree."""
    workspace = workspace_of(repo.stage(files).root)
    on_disk, staged = of_work_tree(workspace).stores, of_staged(workspace).stores
    assert [(store.site, store.roles) for store in on_disk] == [(store.site, store.roles) for store in staged]
    return on_disk


def topics(repo, files):
    return {store.root: [topic.path for topic in store.topics] for store in stores(repo, files)}


@pytest.mark.parametrize(
    ("layout", "root", "topic", "others"),
    [
        ("generic", "notes", "notes/a.md", {"notes/MEMORY.md": lists("a.md")}),
        ("generic", "", "a.md", {"MEMORY.md": lists("a.md"), "README.md": FACT, "tools/sync.py": ""}),
        ("claude-code", "memory", "memory/a.md", {"memory/MEMORY.md": "- [A](a.md) — hook\n"}),
        ("claude-code", ".claude/memory", ".claude/memory/project.md", {".claude/memory/MEMORY.md": FACT}),
        ("claude-code", "web/.claude/agent-memory/qa", "web/.claude/agent-memory/qa/a.md", CODE),
        (
            "claude-code",
            "projects/-home-x/memory",
            "projects/-home-x/memory/a.md",
            {"workspace.yaml": "", "projects/-home-x/memory/MEMORY.md": "- [A](a.md) — hook\n"},
        ),
        (
            "brigade",
            "",
            "memory/cards/ops/a.md",
            {"MEMORY.md": FACT, **notes("memory/NOTES.md", "memory/cards/decay/a.md"), **CODE},
        ),
        ("brigade", "team", "team/memory/cards/a.md", {"team/MEMORY.md": FACT}),
        ("loadout", "projects/shop/memory", "projects/shop/memory/a.md", {"workspace.yaml": ""}),
        (
            "loadout",
            "projects/shop/memory",
            "projects/shop/memory/a.md",
            {"projects/shop/memory/MEMORY.md": "# Project memory index\n"},
        ),
        ("loadout", "memory", "memory/a.md", {"memory/MEMORY.md": "# What is true of this person's work\n"}),
        ("code-conductor", ".claude/memory", ".claude/memory/project.md", notes(".claude/memory/personal.md")),
        (
            "agent-memory-repo",
            "",
            "deep/down/a.md",
            {"MEMORY.md": "## Index\n- [[deep/down/a]]\n", "src/report.py": ""},
        ),
        (
            "dotsystemx",
            ".SYSTEMX",
            ".SYSTEMX/MEMORY/PROJECT.md",
            notes(".SYSTEMX/FORMAT.md", ".SYSTEMX/CURRENT.md", ".systemx/releases/1/.SYSTEMX/MEMORY/PROJECT.md"),
        ),
        ("dotsystemx", ".SYSTEMX", ".SYSTEMX/AGENTS/agent.1/MEMORY.md", notes(".SYSTEMX/AUTOBOT/Archive.MD")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_layouts(repo, layout, root, topic, others):
    (store,) = stores(repo, {topic: FACT, **others})
    assert store.layout.name == layout
    assert store.root == root
    assert [note.path for note in store.topics] == [topic]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({}, id="code-alone"),
        pytest.param(notes("src/memory/allocator.md", "docs/memory.md", "docs/Memory.md"), id="docs-on-memory"),
        pytest.param(notes("games/memory/cards/rules.md"), id="card-game"),
        pytest.param(notes("node_modules/kit/MEMORY.md", "vendor/kit/MEMORY.md"), id="dependencies"),
        pytest.param(notes("tests/fixtures/MEMORY.md", "templates/MEMORY.md"), id="fixtures-and-templates"),
        pytest.param(notes("projects/shop/memory/a.md"), id="no-loadout-workspace"),
        pytest.param({"system/prompt.md": BLOCK}, id="prompts-of-a-code-repo"),
        pytest.param(notes("demo/MEMORY.md") | {".memtend.toml": 'exclude = ["demo/"]'}, id="excluded"),
    ],
)
def test_no_store(repo, files):
    assert stores(repo, CODE | files) == []


def test_several_stores_in_one_repo(repo):
    roots = [".claude/agent-memory/qa", ".claude/agent-memory/reviewer", "services/billing/.memory"]
    files = {f"{root}/{name}": lists("a.md") for root in roots for name in ("MEMORY.md", "a.md")}
    assert topics(repo, CODE | files) == {root: [f"{root}/a.md"] for root in roots}


def test_an_index_at_the_root_of_a_code_repo_takes_its_memory_folder_and_what_they_link_to(repo):
    files = notes("memory/unlisted.md", "docs/decisions.md", "docs/linked-by-topic.md", "CLAUDE.md", "NOTES.md")
    files["MEMORY.md"] = lists("memory/a.md", "docs/decisions.md", "README.md", "CLAUDE.md", "src/shop/cart.py")
    files["memory/a.md"] = lists("../docs/linked-by-topic.md")
    store, instructions = stores(repo, CODE | files | {"memory/query.sql": ""})
    assert list(instructions.documents) == ["CLAUDE.md"]
    expected = ["docs/decisions.md", "docs/linked-by-topic.md", "memory/a.md", "memory/unlisted.md"]
    assert [topic.path for topic in store.topics] == expected
    assert sorted(store.documents) == sorted([*expected, "MEMORY.md", "memory/query.sql"])
    assert store.topic_folder == "memory"


def test_a_source_package_named_memory_is_not_taken(repo):
    (store,) = stores(repo, CODE | {"MEMORY.md": FACT, "memory/__init__.py": "", "memory/pool.py": ""})
    assert list(store.documents) == ["MEMORY.md"]


def test_an_index_among_docs_takes_only_what_it_links_to(repo):
    files = {"docs/MEMORY.md": lists("lessons.md", "../NOTES.md"), **notes("docs/lessons.md", "NOTES.md")}
    assert topics(repo, CODE | files) == {"docs": ["docs/lessons.md"]}


@pytest.mark.parametrize("link", ["ops/MEMORY.md", "ops/"])
def test_a_nested_index_that_is_linked_belongs_to_its_parent(repo, link):
    files = {"memory/MEMORY.md": lists(link), "memory/ops/MEMORY.md": lists("a.md"), "memory/ops/a.md": FACT}
    (store,) = stores(repo, files)
    assert [index.path for index in store.indexes] == ["memory/MEMORY.md", "memory/ops/MEMORY.md"]


def test_a_nested_index_that_is_not_linked_is_a_store_of_its_own(repo):
    files = {"memory/MEMORY.md": lists("a.md"), "memory/ops/MEMORY.md": lists("b.md")}
    found = topics(repo, files | notes("memory/a.md", "memory/ops/b.md"))
    assert found == {"memory": ["memory/a.md"], "memory/ops": ["memory/ops/b.md"]}


@pytest.mark.parametrize("folder", ["kb", ".claude/agent-memory/qa"])
def test_a_store_that_a_root_index_links_to_keeps_its_topics(repo, folder):
    files = {"MEMORY.md": lists(f"{folder}/MEMORY.md"), f"{folder}/MEMORY.md": lists("a.md")}
    found = topics(repo, CODE | files | notes(f"{folder}/a.md", f"{folder}/unlisted.md"))
    assert [path for paths in found.values() for path in paths] == [f"{folder}/a.md", f"{folder}/unlisted.md"]


def test_a_linked_index_among_docs_does_not_bring_all_the_docs(repo):
    files = {"MEMORY.md": lists("docs/MEMORY.md"), "docs/MEMORY.md": lists("lessons.md"), "docs/lessons.md": FACT}
    assert [path for paths in topics(repo, CODE | files).values() for path in paths] == ["docs/lessons.md"]


def test_a_symlink_to_a_topic_is_no_second_topic(store):
    (store.root / "memory/again.md").symlink_to("uploads.md")
    assert topics(store, {}) == {"memory": ["memory/invoices.md", "memory/uploads.md"]}


def test_letta_has_an_index_in_each_folder_of_one_store(repo):
    files = {".memfs.config.json": "{}", **notes("MEMORY.md", "people/MEMORY.md", "people/a.md", "skills/x/notes.md")}
    (store,) = stores(repo, files)
    assert [topic.path for topic in store.topics] == ["people/a.md"]
    assert len(store.indexes) == 2
    assert not store.layout.takes_dates


def test_legacy_letta_has_no_index(repo):
    (store,) = stores(repo, {"system/persona.md": BLOCK, "reference/api.md": BLOCK})
    assert len(store.topics) == 2
    assert store.index_path is None
    assert store.layout.takes_dates is False


def test_the_config_names_a_store_that_has_no_index_yet(repo):
    files = {".memtend.toml": '[[stores]]\nroot = "./kb/"\n', "kb/a.md": FACT}
    assert topics(repo, CODE | files) == {"kb": ["kb/a.md"]}


def test_the_config_chooses_the_layout_and_with_it_the_local_files(repo):
    files = {".memtend.toml": '[[stores]]\nroot = "ops"\nlayout = "dotsystemx"\n', "logs/keep.txt": ""}
    (store,) = stores(repo, files | notes("ops/MEMORY/PROJECT.md", "ops/local/me.md"))
    assert store.layout.name == "dotsystemx"
    assert store.local_only == ["ops/local/me.md"]


def test_a_store_named_in_the_config_stays_one_though_it_is_linked(repo):
    files = {"memory/MEMORY.md": lists("ops/MEMORY.md"), **notes("memory/ops/MEMORY.md", "memory/ops/a.md")}
    found = topics(repo, files | {".memtend.toml": '[[stores]]\nroot = "memory/ops"\n'})
    assert found == {"memory": [], "memory/ops": ["memory/ops/a.md"]}


def test_deleting_the_index_does_not_hide_the_store_from_the_commit(store):
    store.stage({"memory/MEMORY.md": None})
    assert store.blocking("--staged") == [("orphan", "memory/invoices.md"), ("orphan", "memory/uploads.md")]


@pytest.mark.parametrize(
    ("role", "path"),
    [
        (role, path)
        for role, paths in {
            "index": "MEMORY.md MEMORY-ops.md ops/MEMORY.md ops/_index.md",
            "topic": "session-cookies.md audit-log.md archive-format.md memory-leaks.md port-20250.md ops/a.markdown",
            "record": "2026-03-01.md incident_20260301.md sessions/a.md _archive/a.md retro-q3.md session-12.md log.md",
            "other": "README.md LICENSE.md CLAUDE.md AGENTS.md templates/a.md _template.md .obsidian/a.md query.sql",
        }.items()
        for path in paths.split()
    ],
)
def test_roles(role, path):
    assert role_of(path, layouts.GENERIC) == role
