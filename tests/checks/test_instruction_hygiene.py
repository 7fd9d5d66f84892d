import pytest

RULE = "- Always run the linter before you push a branch.\n"
GUIDE = f"{RULE}- Keep prices in whole cents.\n- Name each test after its rule.\n"


def places(repo, rule, *args):
    return [(finding["path"], finding["line"]) for finding in repo.findings(*args, rule=rule)]


def test_a_symlink_that_a_commit_leaves_dead_is_reported_and_passes(repo):
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit({"AGENTS.md": RULE})
    assert repo.findings() == []
    repo.stage({"AGENTS.md": None, "docs/guide.md": RULE})
    assert places(repo, "dead-symlink", "--staged") == places(repo, "dead-symlink") == [("CLAUDE.md", 1)]
    assert repo.blocking("--staged") == []


@pytest.mark.parametrize(("target", "is_dead"), [("AGENTS.md\n", True), ("built.md", False), ("../up.md", False)])
def test_a_new_symlink(repo, target, is_dead):
    repo.commit({"AGENTS.md": RULE, ".gitignore": "built.md\n"})
    (repo.root / "CLAUDE.md").symlink_to(target)
    assert places(repo.stage(), "dead-symlink", "--staged") == [("CLAUDE.md", 1)] * is_dead


@pytest.mark.parametrize(
    ("text", "line"),
    [
        pytest.param(f"```sh\nmake\n\n{RULE}", 1, id="never closed"),
        pytest.param(f"```md\n```sh\nmake\n```\n```\n\n{RULE}", 5, id="nested"),
        pytest.param("```sh\nmake\n\n## Tests\n\n```sh\nmake test\n```\n", 1, id="closed by the next block"),
        pytest.param(f"````md\n```sh\nmake\n```\n````\n\n{RULE}", None, id="nested in a longer one"),
        pytest.param(f"```md\n# Form\n\n{RULE}```", None, id="closed on the last line"),
        pytest.param("```sh\nmake\n\n# then\nmake test\n", None, id="only code is left"),
        pytest.param(f"Run:\n\n    make\n\n    {RULE}", None, id="indented"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_fence_left_open(repo, text, line, line_end):
    repo.write({"CLAUDE.md": text.replace("\n", line_end)})
    assert places(repo, "open-fence") == [("CLAUDE.md", line)] * bool(line)


@pytest.mark.parametrize(
    ("globs", "why"),
    [
        ("src/[ab/*.py", "not closed"),
        ("src/*.{js,ts", "not closed"),
        (r"src\api\*.py", "backslash"),
        ("~/shop/**", "outside"),
        (r".*\.py$", "regular expression"),
        ("app/[slug]/*.tsx", "one character"),
        ("*.js *.ts", "space"),
        ("[src/**/*.{js,ts}, Shop App/**, /docs/*]", None),
        ("src/*.[ch]", None),
        (r"app/\[slug\]/*.tsx", None),
        ("*.js *.ts\nalwaysApply: true", None),
    ],
)
def test_a_glob_that_cannot_match(repo, globs, why):
    found = repo.write({".cursor/rules/a.mdc": f"---\nglobs: {globs}\n---\n\n{RULE}"}).findings(rule="invalid-glob")
    assert [(finding["line"], why in finding["message"]) for finding in found] == [(2, True)] * bool(why)


def test_copies_that_diverge_are_reported_in_the_edited_one(repo):
    repo.commit({"AGENTS.md": f"# AGENTS.md\n{GUIDE}", "CLAUDE.md": f"# CLAUDE.md\n{GUIDE}".replace("\n", "\r\n")})
    assert repo.findings() == []
    repo.append("CLAUDE.md", "- Round up.\n").stage()
    assert places(repo, "diverged-copy", "--staged") == [("CLAUDE.md", 5)]
    assert repo.blocking("--staged") == []
    repo.commit()
    assert places(repo, "diverged-copy") == [("CLAUDE.md", 5)]
    assert repo.append("AGENTS.md", "- Round up.\n").findings() == []


def test_files_that_were_never_copies_may_differ(repo):
    repo.commit({"AGENTS.md": GUIDE, "CLAUDE.md": f"{GUIDE}- Round up.\n"})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("files", "is_repeated"),
    [
        ({"GEMINI.md": RULE, ".cursor/rules/a.mdc": RULE, ".github/copilot-instructions.md": RULE}, False),
        ({"CLAUDE.md": f"@AGENTS.md\n\n{RULE}"}, True),
        ({".cursorrules": RULE, ".cursor/rules/a.mdc": RULE}, True),
        ({"web/AGENTS.md": RULE}, True),
    ],
)
def test_a_rule_is_repeated_only_if_one_agent_loads_both(repo, files, is_repeated):
    assert len(repo.write({"AGENTS.md": RULE, **files}).findings(rule="repeated-fact")) == is_repeated


def test_a_rule_in_three_wordings_is_one_finding_that_no_fix_removes(repo):
    wordings = "- The user wants the linter run before each branch is pushed.\n- Run the linter before you push.\n"
    repo.commit({"GEMINI.md": GUIDE + wordings})
    assert [finding["lines"] for finding in repo.findings(rule="repeated-fact")] == [[4, 5]]
    repo.memtend("fix", "clean", "--apply")
    assert repo.status() == ""


@pytest.mark.parametrize("things", ["services controllers models", "`a` `b` `c`", "v1 v2 v3"])
def test_parallel_rules_are_no_repeats(repo, things):
    rules = "".join(f"- Always write unit tests for all new {thing} in the backend.\n" for thing in things.split())
    assert repo.write({"CLAUDE.md": rules}).findings() == []


def test_sections_of_one_template_may_be_alike(repo):
    endings = {"Web": "", "Jobs": " quickly", "Docs": " twice"}
    sections = (f"## {name}\n\n{RULE[:-2]}{end}.\n- Name each test after its rule.\n" for name, end in endings.items())
    assert repo.write({"CLAUDE.md": "\n".join(sections)}).findings() == []
