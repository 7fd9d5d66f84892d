"""Loadout: a user scope, a scope for each project, and a machine scope that is never shared."""

import pytest

from tests.support import topic

USER, SHOP, BANK = "memory", "projects/shop/memory", "projects/bank/memory"
USER_OPENING = "# What is true of this person's work\n\nDurable facts that hold whatever the project.\n\n"
PROJECT_OPENING = "# Project memory index\n\nDurable facts about this project. Each line links to one topic.\n\n"
ABOUT = {
    "reviews": "what a pull request needs before it is read",
    "Billing": "how totals are rounded on an invoice",
    "fonts": "which typefaces may be embedded in a PDF",
    "uploads": "why a failed transfer is tried once more",
    "ledger": "when the books close each month",
}


def entries(*names):
    return "".join(f"- [{name}]({name}.md) - {ABOUT[name]}\n" for name in names)


def note(folder, name):
    return {f"{folder}/{name}.md": topic(name, ABOUT[name], f"- Ask the owner {ABOUT[name]}.")}


@pytest.fixture
def workspace(repo):
    files = {"workspace.yaml": "version: 1\n"}
    for folder, names in {USER: ["reviews"], SHOP: ["Billing", "uploads"], BANK: ["ledger"]}.items():
        files[f"{folder}/MEMORY.md"] = (USER_OPENING if folder == USER else PROJECT_OPENING) + entries(*names)
        for name in names:
            files |= note(folder, name)
    repo.commit(files)
    return repo


def test_each_scope_is_a_store(workspace):
    report = workspace.memtend("check", "--format", "json").json
    assert [(store["root"], store["layout"]) for store in report["stores"]] == [
        (root, "loadout") for root in (USER, BANK, SHOP)
    ]
    assert report["findings"] == []


@pytest.mark.parametrize(
    ("source", "target", "dead"),
    [
        pytest.param(f"{SHOP}/uploads.md", "REVIEWS", False, id="project-to-user"),
        pytest.param(f"{USER}/reviews.md", "billing", False, id="user-to-project"),
        pytest.param(f"{SHOP}/uploads.md", "ledger", True, id="project-to-other-project"),
    ],
)
def test_links_across_scopes(workspace, source, target, dead):
    workspace.append(source, f"- See [[{target}]].\n")
    assert bool(workspace.findings(rule="dead-link")) is dead


def test_removing_a_topic_that_another_scope_links_to_blocks(workspace):
    workspace.append(f"{SHOP}/uploads.md", "- See [[reviews]].\n").commit()
    workspace.stage({f"{USER}/reviews.md": None, f"{USER}/MEMORY.md": USER_OPENING})
    assert workspace.blocking("--staged") == [("dead-link", f"{SHOP}/uploads.md")]


def test_the_scopes_share_one_budget(workspace):
    padding = "".join(f"\n<!-- {'x' * 1000} -->\n" for _ in range(13))
    workspace.append(f"{SHOP}/MEMORY.md", padding).commit()
    assert workspace.blocking() == []
    workspace.append(f"{USER}/MEMORY.md", padding).stage()
    assert workspace.blocking("--staged") == [("index-over-budget", f"{SHOP}/MEMORY.md")]


@pytest.mark.parametrize("folder", ["machine/memory", "projects/laptop/memory"])
def test_a_tracked_machine_scope_is_refused(workspace, folder):
    files = {f"{folder}/MEMORY.md": f"# What is true of this machine\n\n{entries('fonts')}", **note(folder, "fonts")}
    assert workspace.write(files).blocking() == []
    assert workspace.stage().blocking("--staged") == [("local-only-file", path) for path in files]


def test_refresh_keeps_the_generated_shape(workspace):
    workspace.write(note(SHOP, "fonts")).memtend("refresh")
    assert workspace.read(f"{SHOP}/MEMORY.md") == PROJECT_OPENING + entries("Billing", "fonts", "uploads")


@pytest.mark.parametrize("folder", [USER, SHOP])
def test_refresh_writes_a_lost_index_as_loadout_would(workspace, folder):
    generated = workspace.read(f"{folder}/MEMORY.md")
    workspace.commit({f"{folder}/MEMORY.md": None})
    workspace.memtend("refresh")
    assert workspace.read(f"{folder}/MEMORY.md") == generated
