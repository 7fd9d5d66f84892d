import pytest

from tests.support import leaky_line

RULE = "- Always run the linter before you push a branch.\n"


@pytest.mark.parametrize(
    "path",
    """CLAUDE.md .claude/CLAUDE.md web/CLAUDE.md .claude/rules/api/style.md AGENTS.md web/AGENTS.override.md GEMINI.md
    .cursor/rules/a.mdc .cursorrules .github/copilot-instructions.md .github/instructions/a.instructions.md
    .windsurf/rules/a.md .windsurfrules .clinerules .clinerules/a.txt""".split(),
)
def test_each_kind_of_file_is_read(repo, path):
    repo.commit({path: "- Exports are in `src/export.py`.\n", "src/export.py": "pass\n"})
    repo.stage({"src/export.py": None}).append(path, leaky_line()).stage()
    assert {finding["rule"] for finding in repo.findings("--staged")} == {"credential", "missing-path"}


@pytest.mark.parametrize("path", ["docs/agents.md", "node_modules/x/AGENTS.md"])
def test_what_only_looks_like_one_is_not(repo, path):
    assert repo.write({path: leaky_line()}).memtend("check").code == 2


def test_a_symlinked_pair_counts_once_and_a_link_out_of_the_repo_is_passed_by(repo):
    repo.write({"AGENTS.md": leaky_line()})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / "GEMINI.md").symlink_to("../shared.md")
    assert repo.stage().blocking("--staged") == [("credential", "AGENTS.md")]


def test_an_imported_file_is_read_unless_another_store_has_it(store):
    store.write({"CLAUDE.md": "@docs/db.md\n@memory/MEMORY.md\n", "docs/db.md": leaky_line()})
    assert store.blocking() == [("credential", "docs/db.md")]
    assert [each["topics"] for each in store.memtend("check", "--format", "json").json["stores"]] == [2, 2]


def test_a_credential_that_a_range_added_and_removed_is_found(repo):
    start = repo.commit({"app.py": ""})
    repo.commit({"CLAUDE.md": leaky_line()})
    repo.commit({"CLAUDE.md": RULE})
    assert repo.blocking("--since", start) == [("credential", "CLAUDE.md")]


@pytest.mark.parametrize(
    ("text", "is_dead"),
    [
        ("Read @docs/gone.md first.", True),
        ("Read @docs/db.md, then follow @docs/db.md.", False),
        ("Read @docs/gone.md.", True),
        ("Read @docs/db.md#setup first.", False),
        ("Use @acme/server, ask @maren or mail a@b.md.", False),
        ("Write `@docs/gone.md` to import.", False),
        ("@~/.claude/mine.md", False),
        ("@private.md", False),
    ],
)
def test_dead_imports(repo, text, is_dead):
    repo.write({"CLAUDE.md": f"{text}\n", "docs/db.md": RULE, ".gitignore": "private.md\n"})
    assert [finding["blocking"] for finding in repo.findings(rule="dead-link")] == [False] * is_dead


def test_gemini_loads_no_import_that_punctuation_touches(repo):
    repo.write({"GEMINI.md": "Read @docs/db.md.\n", "docs/db.md": RULE})
    assert [finding["path"] for finding in repo.findings(rule="dead-link")] == ["GEMINI.md"]


def test_removing_an_imported_file_blocks(repo):
    repo.commit({"CLAUDE.md": "@docs/db.md\n", "docs/db.md": RULE})
    assert repo.stage({"docs/db.md": None}).blocking("--staged") == [("dead-link", "CLAUDE.md")]


@pytest.mark.parametrize(
    ("path", "header"),
    [
        (".cursor/rules/a.mdc", "globs: **/*.{vue,svelte}, *.py, *.never"),
        (".claude/rules/a.md", 'paths:\n  - "*.py"\n  - "**/*.{vue,svelte}"'),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.{vue,svelte},*.py"'),
    ],
)
def test_a_glob_that_matches_no_file_any_more(repo, path, header):
    repo.commit({path: f"---\n{header}\n---\n\n{RULE}", "web/App.vue": "<p/>\n", "app.py": ""})
    assert repo.findings() == []
    repo.commit({"web/App.vue": None})
    (finding,) = repo.findings()
    assert "cites **/*.{vue,svelte}" in finding["message"]


@pytest.mark.parametrize("paths", ['\n  - "Shop App/**"', " ['*.py', 'Shop App/**']", " *.py, Shop App/**"])
def test_a_glob_may_hold_a_space(repo, paths):
    repo.commit({".claude/rules/a.md": f"---\npaths:{paths}\n---\n\n{RULE}", "Shop App/a.py": "", "App/b.py": "1"})
    repo.commit({"App/b.py": None})
    assert repo.findings() == []
    repo.commit({"Shop App/a.py": None, "c.py": "2"})
    (finding,) = repo.findings()
    assert "cites Shop App/**" in finding["message"]


def test_codex_counts_the_files_above(repo):
    repo.write({"AGENTS.md": "word " * 4_000, "web/AGENTS.md": "text " * 3_000, "api/AGENTS.md": "more " * 2_000})
    assert [finding["path"] for finding in repo.findings(rule="oversize")] == ["web/AGENTS.md"]


def test_a_rule_is_repeated_only_where_both_files_apply_and_is_never_cleaned_away(repo):
    repo.commit({"a/CLAUDE.md": RULE, "b/CLAUDE.md": RULE, "a/.claude/rules/lint.md": RULE})
    (finding,) = repo.findings(rule="repeated-fact")
    assert finding["related"] == ["a/CLAUDE.md"]
    repo.memtend("fix", "clean", "--apply")
    assert repo.status() == ""


def test_files_conflict_unless_one_is_nested(repo):
    repo.write(
        {"CLAUDE.md": "- We use Node 20.\n", "AGENTS.md": "- We use Node 22.\n", "old/AGENTS.md": "- We use Node 16.\n"}
    )
    assert len(repo.findings(rule="conflicting-facts")) == 1


@pytest.mark.parametrize(
    ("index", "lost"),
    [
        pytest.param("---\na: b\n---\n\n<!--\nnote\n-->\n\n" + "- x\n" * 200 + "\n\n", None, id="what is dropped"),
        pytest.param("```\n<!-- a -->\n```\n" + "- x\n" * 198, 201, id="a comment in code"),
        pytest.param("潮" * 25_000, None, id="characters"),
        pytest.param("😀" * 12_501, 1, id="UTF-16 units"),
        pytest.param("x" * 24_998 + "\r\ny\r\n", 2, id="carriage returns"),
    ],
)
def test_an_index_is_measured_as_claude_code_measures_it(repo, index, lost):
    found = repo.write({".claude/agent-memory/a/MEMORY.md": index}).findings(rule="index-over-budget")
    assert [finding["line"] for finding in found] == [lost] * bool(lost)


def test_the_audit_leads_with_what_is_false(repo):
    repo.commit({"CLAUDE.md": "- Exports are in `src/export.py`.\n", "src/export.py": "pass\n"})
    repo.commit({"src/export.py": None})
    audit = repo.memtend("audit").out
    assert audit.startswith("Instruction files: 1\n")
    assert "No longer true:\nCLAUDE.md:1: missing-path" in audit


def test_every_import_is_followed(repo):
    repo.write({"CLAUDE.md": "@docs/a.md\n" * 1_000 + "@docs/b.md\n", "docs/a.md": "- A\n", "docs/b.md": "- B\n"})
    assert [store["topics"] for store in repo.memtend("check", "--format", "json").json["stores"]] == [3]


def test_no_import_is_quoted_without_its_underscores(repo):
    repo.commit({"CLAUDE.md": "All in @shop/__init__.py is public.\n", "shop/__init__.py": "A = 1\n"})
    assert repo.findings(rule="dead-link") == []
