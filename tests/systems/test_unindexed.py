"""Memory that has no index: memory banks, Serena, OpenClaw, Codex and Hermes."""

import shutil

import pytest

from tests.support import PROJECT, leaky_line

NOTES = {
    "instructions": "AGENTS.md",
    "memory-bank": "memory-bank/productContext.md",
    "serena": ".serena/memories/core.md",
    "openclaw": "MEMORY.md",
    "codex": "MEMORY.md",
    "hermes": "MEMORY.md",
}


def example(repo, name):
    shutil.copytree(PROJECT / "examples/layouts" / name, repo.root, dirs_exist_ok=True)
    repo.commit()
    return repo


@pytest.mark.parametrize("name", NOTES)
def test_an_example_is_recognised_and_no_tidying_touches_it(repo, name):
    report = example(repo, name).memtend("check", "--format", "json").json
    assert [store["layout"] for store in report["stores"]] == [name]
    assert report["findings"] == []
    for command in (["refresh"], ["check", "--fix"], ["fix", "backfill", "--apply"], ["fix", "clean", "--apply"]):
        repo.memtend(*command)
    assert repo.memtend("fix", "mv", NOTES[name], "other", "--apply").code == 2
    assert repo.status() == ""


@pytest.mark.parametrize("name", NOTES)
def test_a_credential_blocks_and_wording_does_not(repo, name):
    example(repo, name).append(NOTES[name], "\n- The highest migration is 0087.\n").stage()
    assert [finding["rule"] for finding in repo.findings("--staged")] == ["pinned"]
    repo.write({".memtend.toml": "[rules.pinned]\nblocks = true\n"})
    assert repo.blocking() == []
    assert repo.memtend("audit").code == 0
    assert repo.append(NOTES[name], leaky_line()).stage().blocking("--staged") == [("credential", NOTES[name])]


def test_a_paths_table_makes_wording_block(repo):
    config = '[[paths]]\nmatch = ["AGENTS.md"]\nrules.pinned.blocks = true\n'
    assert repo.write({"AGENTS.md": "- The highest migration is 0087.\n", ".memtend.toml": config}).blocking()


def test_a_status_page_is_reported_only_for_its_figures(repo):
    example(repo, "memory-bank").append("memory-bank/progress.md", "- The suite has 412 tests.\n")
    (finding,) = repo.findings()
    assert "412 tests" in finding["message"]


def test_removing_a_serena_memory_that_another_names_blocks(repo):
    example(repo, "serena").stage({".serena/memories/hardware/printer.md": None})
    assert repo.blocking("--staged") == [("dead-link", ".serena/memories/core.md")]


@pytest.mark.parametrize("name", ["codex", "hermes"])
def test_nothing_is_written_where_the_agent_owns_the_files(repo, name):
    example(repo, name)
    assert repo.memtend("write", "flour", "--fact", "Sacks are weighed.").code == 2
    assert repo.memtend("fix", "remove", f"MEMORY.md:{3 if name == 'codex' else 1}", "--apply").code == 2
    assert repo.status() == ""


def test_codex_gets_no_hooks(repo):
    assert example(repo, "codex").memtend("init").code == 2


def test_openclaw_is_written_to_in_a_section_of_its_memory(repo):
    assert example(repo, "openclaw").memtend("write", "suppliers", "--fact", "The dairy comes at six.").code == 0
    assert repo.read("MEMORY.md").endswith("- The mill delivers before dawn.\n- The dairy comes at six.\n")
    assert "The dairy" in repo.memtend("context").out


def test_hermes_limit_is_in_characters(repo):
    example(repo, "hermes").write({"USER.md": "é" * 1_375})
    assert repo.findings(rule="oversize") == []
    assert len(repo.append("USER.md", "é").findings(rule="oversize")) == 1


@pytest.mark.parametrize("name", ["instructions", "memory-bank", "serena"])
def test_write_find_and_context_keep_to_the_store_that_they_chose(store, name):
    example(store, name)
    assert store.memtend("write", "uploads", "--fact", "The bakery till sends photos.").code == 0
    found = {each["path"] for each in store.memtend("find", "bakery till", "--json").json["results"]}
    assert found == {"memory/uploads.md", *(("AGENTS.md", "CLAUDE.md") if name == "instructions" else ())}
    assert store.memtend("context").out.count("## Project memory") == 1


def test_beside_instructions_alone_a_write_starts_a_store(repo):
    example(repo, "instructions").memtend("write", "rye", "--description", "When rye is baked", "--fact", "On Fridays.")
    assert repo.status() == "?? memory/\n"


def test_letta_without_its_config_gets_no_other_keys(repo):
    assert example(repo, "letta").memtend("fix", "review", "persona.md", "--apply").code == 2
