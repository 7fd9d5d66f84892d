import pytest

from tests.support import UPLOADS, leaky_line, password

FACT = "- Bounces go to a queue that only\n  the support team can drain.\n  ```\n  drain --all\n  ```\n  - Ask first.\n"


@pytest.mark.parametrize(
    ("kept", "reason"),
    [
        pytest.param(leaky_line(), "credential", id="credential"),
        pytest.param("- Never send mail from a test.\n", "an order", id="order"),
        pytest.param("\n## What is NOT consent\n- A green build.\n", "an order", id="order-in-a-heading"),
        pytest.param("- **No attachments** over 5 MB.\n", "an order", id="ban"),
        pytest.param("\n## Invariants\n- One sender for each shop.\n", "an order", id="invariant"),
        pytest.param("\n## Non-goals\n- Newsletters.\n", "an order", id="non-goal"),
        pytest.param("- [ ] Rotate the sender domain\n", "a task", id="task"),
        pytest.param("\n1. Open the dashboard.\n", "numbered", id="step"),
        pytest.param("\nRetired senders:\n- postbox\n", "completes the sentence", id="lead-in"),
        pytest.param("- The templates are in [the guide](docs/mail.md).\n", "its link", id="relative-link"),
        pytest.param("- Templates: @docs/mail.md\n", "imports", id="import"),
        pytest.param("- The highest migration is 0087.\n", "block it as pinned", id="pinned"),
    ],
)
@pytest.mark.parametrize("has_store", [True, False], ids=["store", "no-store"])
def test_facts_move_and_the_rest_stays(repo, kept, reason, has_store):
    text = f"# Shop\n\nProse stays.\n\n## Mail\n\n{FACT}{kept}".replace("\n", "\r\n")
    (repo.with_store() if has_store else repo).commit({"CLAUDE.md": text})
    before = repo.contents()
    out = repo.memtend("compress", "CLAUDE.md", "--diff").out
    assert reason in out
    assert " = 6 moved + 1 in items that stay" in out
    assert repo.contents() == before
    out += repo.memtend("compress", "CLAUDE.md", "--apply").out
    assert repo.read("memory/mail.md").endswith(FACT)
    assert repo.read("CLAUDE.md") == f"# Shop\n\nProse stays.\n\n## Mail\n\n{kept.lstrip()}".replace("\n", "\r\n")
    assert password() not in out + str([data for path, data in repo.contents().items() if path != "CLAUDE.md"])
    assert repo.stage().blocking("--staged") == [("credential", "CLAUDE.md")] * (password() in kept)
    assert repo.memtend("undo").code == 0
    assert repo.stage().status() == ""


def test_a_topic_of_that_name_is_extended(store):
    store.write({"AGENTS.md": f"## Uploads\n{FACT}"}).memtend("compress", "AGENTS.md", "--apply")
    assert store.read("memory/uploads.md") == f"{UPLOADS}\n## Uploads\n\n{FACT}"


@pytest.mark.parametrize("path", ["memory/uploads.md", "CLAUDE.local.md", "missing.md", "notes.txt"])
def test_other_files_are_refused(store, path):
    before = store.write({"CLAUDE.local.md": f"## Mail\n{FACT}", "notes.txt": FACT}).contents()
    assert store.memtend("compress", path, "--apply").code == 2
    assert store.contents() == before


def test_a_description_takes_no_date_from_an_item(store):
    facts = "- Bounces go to the support queue.\n- 2026-06-03: the relay moved to Dublin.\n"
    store.write({"AGENTS.md": f"## Mail\n{facts}"}).memtend("compress", "AGENTS.md", "--apply")
    assert "\ndescription: Bounces go to the support queue\n" in store.read("memory/mail.md")


def test_a_list_that_stays_for_one_reason_takes_one_line(store):
    store.write({"AGENTS.md": "## Rules\n- One.\n- Two.\n- Three.\n"})
    lines = store.memtend("compress", "AGENTS.md").out.splitlines()
    assert lines[1:3] == [
        "AGENTS.md:2: it is an order, which must always be loaded (and 2 more like it, to line 4)",
        "",
    ]
    assert store.memtend("compress", "AGENTS.md", "--all").out.count("an order") == 3
