"""Skills, commands, subagents and prompt files are notes, unless they were installed from elsewhere."""

import json

import pytest

from tests.support import github_token, topic

SKILL = ".claude/skills/fares/SKILL.md"
FACT = "Pass every amount through `round_fare()`."
FARES = topic("fares", "Use when changing how fares are computed", FACT)


def rules(repo, *args):
    return [(finding["rule"], finding["path"], finding["line"]) for finding in repo.findings(*args)]


def after_a_rename(repo, files):
    repo.commit({"fares.py": "def round_fare(amount):\n    return round(amount, 2)\n", **files})
    repo.commit({"fares.py": "def to_cents(amount):\n    return round(amount, 2)\n"})
    return repo


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (SKILL, FARES),
        (SKILL, "\ufeff" + FARES.replace("\n", "\r\n")),
        (".agents/skills/fares/skill.md", FARES),
        (".claude/Skills/fares/Skill.MD", FARES),
        ("skills/fares/SKILL.md", FARES),
        (".claude/commands/changelog.md", FARES),
        (".claude/agents/fares.md", FARES),
        (".github/prompts/fares.prompt.md", FARES),
    ],
)
def test_a_rename_makes_a_note_false_that_is_loaded_on_demand(repo, path, text):
    assert rules(after_a_rename(repo, {path: text})) == [("missing-name", path, 6)]


def test_a_skill_is_corrected_like_any_note(repo):
    after_a_rename(repo, {SKILL: FARES})
    assert repo.memtend("fix", "replace", f"{SKILL}:6", "round_fare", "to_cents", "--apply").code == 0
    assert repo.read(SKILL) == FARES.replace("round_fare", "to_cents")


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: FARES, "skills-lock.json": json.dumps({"skills": {"fares": {"source": "acme/skills"}}})},
        {SKILL: FARES, "agents.toml": '[[skills]]\nname = "fares"\nsource = "acme/skills"\n'},
        {SKILL: FARES, ".claude/skills/fares/LICENSE.txt": "All rights reserved.\n"},
        {SKILL: "\ufeff" + topic("fares", "Fares", FACT, license="MIT").replace("\n", "\r\n")},
        {SKILL: topic("fares", "Fares", FACT, metadata="\n  generatedBy: 1.2.0")},
        {"kit/skills/fares/SKILL.md": FARES, "kit/.claude-plugin/plugin.json": "{}"},
        {"examples/shop/.claude/skills/fares/SKILL.md": FARES},
        {SKILL: topic("fares", "Fares", "Be exact."), ".claude/skills/fares/templates/report.md": FACT},
    ],
    ids=["lock", "toml", "licence-file", "licence-key", "generated", "plugin", "sample", "template"],
)
def test_what_speaks_of_other_code_gets_only_credentials_and_hygiene(repo, files):
    assert rules(after_a_rename(repo, files)) == []
    path = next(path for path, text in files.items() if FACT in text)
    assert repo.append(path, f"\nSign in with {github_token()}\n").blocking() == [("credential", path)]


@pytest.mark.parametrize(
    "files",
    [
        {"agents.toml": '[[skills]]\nname = "fares"\nsource = "path:.claude/skills/fares"\n'},
        {"skills-lock.json": '{"skills": {"other": {"source": "acme/skills"}}}'},
        {"skills-lock.json": '{"skills": 3'},
        {".claude-plugin/plugin.json": "{}"},
    ],
    ids=["local-source", "another-skill", "broken-lock", "the-repo-is-the-plugin"],
)
def test_the_repos_own_skill_is_not_taken_for_an_installed_one(repo, files):
    assert rules(after_a_rename(repo, {SKILL: FARES, **files})) == [("missing-name", SKILL, 6)]


def test_cached_findings_follow_a_change_of_the_lock_file(repo):
    path = ".agents/skills/fares/SKILL.md"
    assert rules(repo.stage({path: "Be exact.\n"})) == [("missing-frontmatter", path, 1)]
    assert rules(repo.stage({"skills-lock.json": '{"skills": {"fares": {"source": "acme/skills"}}}'})) == []


def test_links_may_start_at_the_skills_folder_and_examples_are_not_followed(repo):
    guide = ".claude/skills/fares/references/guide.md"
    links = "[Run](scripts/run.sh)\n\n[Zones](references/zones.md)\n\n[a](url), [[Page]], ![b](shot.png), [c](x/y.md)\n"
    repo.commit({SKILL: FARES, guide: links, ".claude/skills/fares/scripts/run.sh": ""})
    assert rules(repo) == [("dead-link", guide, 3)]


def test_nothing_but_an_error_in_a_skill_stops_a_commit(repo):
    rule = "- Every fare is rounded before it is stored.\n"
    guide = ".claude/skills/fares/guide.md"
    repo.commit({"AGENTS.md": rule, SKILL: FARES + "\n[Guide](guide.md)\n", guide: "Be exact.\n"})
    more = "- The highest migration is currently 0052.\n- Frozen [until: 2020-01-01]\n- Set [check: a.py exists]\n"
    repo.append(SKILL, f"\n{rule}{rule}{more}").stage({guide: None})
    found = repo.findings("--staged")
    assert {each["rule"] for each in found} == {"missing-path", "failed-check"}
    assert not any(each["blocking"] for each in found)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (".claude/agents/a.md", "---\nname: a\n---\nReview.\n", "invalid-frontmatter"),
        (".claude/agents/a.md", "---\nname: a\ndescription: b\nReview.\n", "invalid-frontmatter"),
        (".claude/agents/a.md", "---\nname: a\ndescription: Use when: reviewing\n---\nReview.\n", None),
        (".claude/agents/notes.md", "How our agents work.\n", None),
        (SKILL, "Be exact.\n", None),
        (".claude/commands/a.md", "---\nargument-hint: [a] [b]\n---\nShip.\n", None),
        (".agents/skills/a/SKILL.md", "Be exact.\n", "missing-frontmatter"),
        (".codex/skills/a/SKILL.md", "---\nname: a\ndescription:\n---\nBe exact.\n", "invalid-frontmatter"),
        (".agents/skills/a/SKILL.md", "\ufeff---\r\nname: Other Name\r\ndescription: b\r\n---\r\nBe exact.\r\n", None),
        (".gemini/skills/a/SKILL.md", "---\ndescription: b\n---\nBe exact.\n", "invalid-frontmatter"),
    ],
)
def test_frontmatter_is_reported_only_where_the_host_skips_the_file(repo, path, text, expected):
    found = repo.stage({path: text}).findings("--staged")
    assert [(each["rule"], each["blocking"]) for each in found] == ([(expected, False)] if expected else [])


@pytest.mark.parametrize(
    ("step", "is_made"),
    [
        ("Skip this step if `src/pager.py` exists", True),
        ("Check if `src/pager.py` is in place.", True),
        ("Create `src/pager.py` with a handler.", True),
        ("```sh\ngit show extras:pager.py > src/pager.py\n```", True),
        ("The handler is in `src/pager.py`.", False),
        ("`src/pager.py` exists to wake the harbour master.", False),
    ],
)
def test_a_skill_may_speak_of_a_file_that_it_installs(repo, step, is_made):
    skill = topic("pager", "Use to add paging", f"{step}\n\nAlerts go through `page_on_call()`.")
    repo.commit({SKILL: skill, "src/pager.py": "def page_on_call():\n    pass\n", "src/app.py": "A = 1\n"})
    repo.commit({"src/pager.py": None})
    assert [rule for rule, _, _ in rules(repo)] == ([] if is_made else ["missing-path", "missing-name"])


@pytest.mark.parametrize(
    ("fact", "expected"),
    [
        ("Call `/orders/<ORDER_ID>/ship` next.", []),
        ("Call `/orders` with `ORDER_ID` set.", ["missing-name"]),
        ("Rebase on `origin/main` first.", []),
        ("`3f9a2c1` later bumped the limit and the default of `ORDER_ID`.", []),
        ("Since `3f9a2c1`, the default comes from `ORDER_ID`.", ["missing-name"]),
    ],
)
def test_placeholders_git_refs_and_accounts_of_commits_cite_nothing(repo, fact, expected):
    code = {"shop.py": "ORDER_ID = 1\n", "origin/main": "0\n", "origin/next": "0\n"}
    repo.commit({SKILL: topic("orders", "Use to ship", fact), **code})
    repo.commit({"shop.py": "def ship():\n    pass\n", "origin/main": None})
    assert [rule for rule, _, _ in rules(repo)] == expected
