"""Agent Memory Repo: one-line facts with `[key: value]` tails, in repos that sit side by side."""

import pytest

from tests.support import Sandbox

FACT = "- Totals are rounded per line"


def memory(**topics):
    index = "# Memory\n\n## Index\n" + "".join(f"- [[{name}]]\n" for name in topics)
    return {"MEMORY.md": index} | {f"{name}.md": f"{text}\n" for name, text in topics.items()}


@pytest.mark.parametrize(
    ("tail", "valid"),
    [
        ("[source: https://example.com/s/1?at=10:30; added: 2026-12-01]", True),
        ("[source: https://example.com/s/1] [owner: billing] [added: 2020-01-01]", True),
        ("as in `[added: today]`, that is [added: YYYY-MM-DD]", True),
        ("[added: 2026-02-30]", False),
        ("[source: https://example.com/s/1; added: yesterday]", False),
        ("[added: 01/12/2026]", False),
        ("[added: 2026-1-5]", False),
        ("[added: ]", False),
    ],
)
def test_the_dates_of_tails(repo, tail, valid):
    repo.stage(memory(billing=f"{FACT} {tail}"))
    assert repo.blocking("--staged") == ([] if valid else [("invalid-frontmatter", "billing.md")])


def test_elsewhere_added_need_not_be_a_date(store):
    assert store.append("memory/invoices.md", f"{FACT} [added: in the rewrite]\n").blocking() == []


def test_a_source_is_evidence(repo):
    files = memory(billing=f"{FACT} [source: https://example.com/s/1]", fonts="- Embed no font [source: ]")
    repo.commit(files | {".memtend.toml": "[rules.undersourced]\nenabled = true\n"})
    assert [finding["path"] for finding in repo.findings(rule="undersourced")] == ["fonts.md"]
    assert repo.memtend("status", "--json").json["stores"][0]["with_evidence"] == 1


@pytest.mark.parametrize("paths", [(), ("sales", "support")], ids=["their-folder", "each-by-name"])
def test_repos_side_by_side_stay_separate(tmp_path, paths):
    Sandbox.create(tmp_path / "all/sales").commit(memory(billing=FACT, prices="- See [[billing]] first"))
    Sandbox.create(tmp_path / "all/support").commit(memory(prices="- See [[billing]] first"))
    report = Sandbox(tmp_path / "all").memtend("check", "--format", "json", *paths).json
    assert [(store["layout"], store["topics"]) for store in report["stores"]] == [
        ("agent-memory-repo", 2),
        ("agent-memory-repo", 1),
    ]
    assert [finding["rule"] for finding in report["findings"]] == ["dead-link"]


def test_refresh_keeps_the_facts_above_the_index_and_leaves_nothing_behind(repo):
    opening = f"# Memory\n\n{FACT} [added: 2026-12-01]\n\n## Index\n- [[billing]]\n"
    repo.commit({"MEMORY.md": opening, "billing.md": "- Bill monthly\n", "team/fonts.md": "- Embed no font\n"})
    repo.memtend("refresh", "--commit")
    assert repo.read("MEMORY.md") == f"{opening}- [[team/fonts]]\n"
    assert repo.status() == ""
