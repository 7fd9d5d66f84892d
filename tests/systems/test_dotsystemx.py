"""dotSYSTEMX: facts in table rows, ids in ledgers, and a focus that names a checkpoint."""

import json

import pytest

FACTS, PLAN = ".SYSTEMX/MEMORY/PROJECT.md", ".SYSTEMX/PLAN/MASTER-PLAN.md"
TASKS, FOCUS = ".SYSTEMX/WORK/TASKS.json", ".SYSTEMX/WORK/FOCUS.json"
AGENT = ".SYSTEMX/AGENTS/agent.1/MEMORY.md"
CHECKPOINT = "MEMORY/sessions/2026-12-20T09-00-00Z_TASK-001_agent.1.md"
TABLE = "| Fact | Source / evidence | Verified at | Recheck condition |\n| - | - | - | - |\n"


def row(fact="Totals are rounded per line", source="The tax guide", verified="2026-12-01", recheck="The law changes"):
    return f"| {fact} | {source} | {verified} | {recheck} |\n"


def tasks(*ids, milestone="M-001"):
    return json.dumps({"tasks": [{"id": name, "milestone": milestone} for name in ids]}, indent=2)


def focus(checkpoint=CHECKPOINT, task="TASK-001"):
    return json.dumps({"taskIds": [task], "checkpoint": checkpoint}, indent=2)


@pytest.fixture
def project(repo):
    files = {FACTS: TABLE + row(), TASKS: tasks("TASK-001"), FOCUS: focus(), f".SYSTEMX/{CHECKPOINT}": "- Began.\n"}
    repo.commit(files | {PLAN: "| ID | Outcome |\n| - | - |\n| M-001 | Bills are right |\n"}, day="2025-12-24")
    repo.append(PLAN, "| M-002 | Bills are quick |\n").commit()
    return repo


def found(project, *args):
    return [(finding["rule"], finding["path"], finding["line"]) for finding in project.findings(*args)]


@pytest.mark.parametrize(
    ("cells", "rule"),
    [
        pytest.param({}, None, id="sound"),
        pytest.param({"fact": "", "source": "", "verified": "", "recheck": ""}, None, id="blank-template"),
        pytest.param({"source": "—"}, "undersourced", id="no-source"),
        pytest.param({"verified": "agent.1 / 2026-01-05"}, "stale", id="verified-long-ago"),
        pytest.param({"verified": "2026-11-31"}, "invalid-frontmatter", id="impossible-date"),
        pytest.param({"recheck": "By 2026-12-10"}, "expired", id="recheck-date-passed"),
        pytest.param({"recheck": "2027-06-01"}, None, id="recheck-date-ahead"),
        pytest.param({"recheck": "The 2026-01-01 tariff is amended"}, None, id="date-in-a-condition"),
    ],
)
def test_each_row_is_a_fact(project, cells, rule):
    project.append(FACTS, row(**{"fact": "Fonts are never embedded"} | cells))
    assert found(project) == ([(rule, FACTS, 4)] if rule else [])


def test_dated_rows_outrank_the_age_of_their_file(project):
    assert found(project) == []
    (store,) = project.memtend("status", "--json").json["stores"]
    assert store["reviewed"]["present"] == 1
    assert store["with_evidence"] == 1


@pytest.mark.parametrize("path", [FACTS, AGENT])
def test_the_budget_counts_characters_and_names_the_line_that_is_cut(project, path):
    project.write({path: "é" * 5999 + "\n"})
    assert project.findings(rule="oversize") == []
    project.append(path, "\nOne fact too many.\n")
    assert [finding["line"] for finding in project.findings(rule="oversize")] == [2]


def test_working_notes_may_say_how_things_stand(project):
    text = "- The highest migration is 0087.\n- The next release will ship on 2026-12-01.\n"
    project.write({AGENT: text}).append(FACTS, f"\n{text}")
    assert project.blocking() == [("pinned", FACTS), ("lapsed", FACTS)]


@pytest.mark.parametrize(
    ("files", "cited"),
    [
        pytest.param({AGENT: "- TASK-001 serves M-002.\n"}, [], id="declared"),
        pytest.param({AGENT: "- TASK-009 serves M-004, and so TASK-009 waits.\n"}, ["M-004", "TASK-009"], id="not"),
        pytest.param({AGENT: "- Use an ARM-100 or an M-16.\n\n```\nadd TASK-123\n```\n"}, [], id="look-alikes"),
        pytest.param({FOCUS: focus(task="TASK-002")}, ["TASK-002"], id="in-the-focus"),
        pytest.param({TASKS: tasks("TASK-001", milestone="M-003")}, ["M-003"], id="in-the-ledger"),
        pytest.param({TASKS: tasks()}, ["TASK-001"], id="undeclared-by-the-change"),
    ],
)
def test_ids(project, files, cited):
    findings = project.stage(files).findings("--staged", rule="unknown-id")
    assert [finding["message"].split()[0] for finding in findings] == cited


@pytest.mark.parametrize(
    ("files", "refused"),
    [
        pytest.param({FOCUS: focus("")}, None, id="no-checkpoint"),
        pytest.param({FOCUS: focus("MEMORY/sessions/none.md")}, FOCUS, id="checkpoint-missing"),
        pytest.param({FOCUS: focus("MEMORY/PROJECT.md")}, FOCUS, id="checkpoint-is-no-session"),
        pytest.param({f".SYSTEMX/{CHECKPOINT}": None}, FOCUS, id="checkpoint-removed"),
        pytest.param({TASKS: tasks("TASK-001") + ","}, TASKS, id="ledger-is-no-json"),
    ],
)
def test_the_state_that_a_session_resumes_from(project, files, refused):
    assert project.stage(files).blocking("--staged") == ([("invalid-snapshot", refused)] if refused else [])


def test_local_files_stay_local(project):
    local = [".SYSTEMX/.env", ".SYSTEMX/DATA/export.csv", ".SYSTEMX/local/me.md"]
    project.stage(dict.fromkeys([*local, ".SYSTEMX/DATA/README.md", ".SYSTEMX/.env.example", "DATA/app.csv"], "x\n"))
    assert project.blocking("--staged") == [("local-only-file", path) for path in local]


def test_a_child_project_has_its_own_ledger_and_local_files(project):
    child = ".SYSTEMX/Projects/app/.SYSTEMXP"
    files = {"MEMORY/PROJECT.md": "- TASK-002 follows TASK-001.\n", "WORK/TASKS.json": tasks("TASK-002", milestone="")}
    project.stage({f"{child}/{name}": text for name, text in (files | {"local/me.md": "x\n"}).items()})
    assert found(project) == [
        ("unknown-id", f"{child}/MEMORY/PROJECT.md", 1),
        ("local-only-file", f"{child}/local/me.md", 1),
    ]
