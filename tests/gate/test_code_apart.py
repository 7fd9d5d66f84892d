"""Notes that are kept in another repo or folder than their code."""

import json
from datetime import date
from pathlib import Path

import pytest

from memtend.gate.run import run_checks
from memtend.gate.snapshot import of_work_tree
from memtend.stores.auto_memory import folder_name
from memtend.stores.workspace import workspace_of
from tests.support import INDEX, INVOICES, TODAY, UPLOADS, Sandbox

NOTE = "memory/uploads.md"
CHECKED = UPLOADS + '- Rows are capped. [check: limits.py has "ROWS = 500"]\n'
FILES = {"MEMORY.md": INDEX, "uploads.md": CHECKED, "invoices.md": INVOICES}


def clone_of_code(root, rows=500):
    code = Sandbox.create(root)
    code.commit({"limits.py": f"ROWS = {rows}\n"})
    return code


def below(folder):
    return {f"{folder}/{name}": text for name, text in FILES.items()}


def failing(repo, *args):
    return [finding["path"] for finding in repo.findings(*args, rule="failed-check")]


@pytest.fixture
def code(tmp_path):
    return clone_of_code(tmp_path / "my.shop")


def test_the_flag_names_the_code_and_wins_over_config(store, code, tmp_path):
    store.commit({NOTE: CHECKED})
    assert failing(store) == [NOTE]
    store.git("config", "memtend.code", "../my.shop")
    assert failing(store) == []
    other = clone_of_code(tmp_path / "other", 200)
    assert failing(store, "--code", other.root) == [NOTE]
    for command in ("audit", "queue"):
        assert "failed-check" in store.memtend(command, "--code", other.root).out


@pytest.mark.parametrize("command", ["check", "audit", "queue", "status", "refresh", "context"])
@pytest.mark.parametrize(("path", "said"), [("../nowhere", "no such folder"), ("..", "is in no git repository")])
def test_a_bad_path_is_an_error(store, command, path, said):
    result = store.memtend(command, "--code", path)
    assert result.code == 2
    assert "--code" in result.err
    assert said in result.err


def test_only_the_config_of_the_clone_itself_counts(store, code):
    store.commit({NOTE: CHECKED, "shared.cfg": f"[memtend]\ncode = {code.root.as_posix()}\n"})
    store.git("config", "include.path", "../shared.cfg")
    store.git("config", "--global", "memtend.code", str(code.root))
    assert failing(store) == [NOTE]


def test_each_store_of_a_workspace_has_its_own_code(repo, code, tmp_path):
    stores = {path: text for name in "abcd" for path, text in below(f"projects/{name}/memory").items()}
    repo.commit({"workspace.yaml": "", **stores})
    repo.git("config", "memtend.projects/a.code", str(code.root))
    repo.git("config", "memtend.projects/b/memory.code", str(code.root))
    repo.git("config", "memtend.projects/c.code", str(clone_of_code(tmp_path / "other", 200).root))
    snapshot = of_work_tree(workspace_of(repo.root))
    found = run_checks(snapshot, date.fromisoformat(TODAY), ["code-drift"])
    assert [finding.path for finding in found] == ["projects/c/memory/uploads.md"]
    first, second, _, unnamed = map(snapshot.code_of, snapshot.stores)
    assert first is second
    assert first.is_apart
    assert "no code repo is known for projects/d/memory" in "".join(unnamed.unknown)


def test_an_agent_memory_repo_without_its_code_fails_no_check(repo, tmp_path):
    repo.commit({"MEMORY.md": "# Memory\n\n## Index\n- [[uploads]]\n", "uploads.md": CHECKED})
    assert failing(repo) == []
    assert failing(repo, "--code", clone_of_code(tmp_path / "other", 200).root) == ["uploads.md"]


@pytest.mark.parametrize("has_transcript", [True, False])
def test_the_code_of_auto_memory_is_worked_out(repo, code, has_transcript):
    project = Sandbox(Path.home() / ".claude/projects" / folder_name(code.root)).write(below("memory"))
    if has_transcript:
        clone_of_code(code.root.with_name("my-shop"))  # Its folder would have the same name.
        project.write({"one.jsonl": json.dumps({"cwd": str(code.root)})})
    assert failing(repo, project.root / "memory") == []
    code.write({"limits.py": "ROWS = 200\n"})
    assert failing(repo, project.root / "memory") == ["uploads.md"]


def test_a_tracked_folder_named_like_auto_memory_names_no_code(repo, code):
    repo.commit(below(f"projects/{folder_name(code.root)}/memory"))
    snapshot = of_work_tree(workspace_of(repo.root))
    assert [snapshot.code_of(store).is_apart for store in snapshot.stores] == [False]


def test_a_store_that_git_ignores_is_about_the_repo_around_it(code):
    code.commit({".gitignore": "memory/\n", **below("memory")})
    assert failing(code, "memory") == []
    assert failing(code.write({"limits.py": ""}), "memory") == ["uploads.md"]


def test_the_variables_of_a_hook_stay_with_the_memory_repo(store, code):
    store.git("config", "memtend.code", str(code.root))
    git_dir = store.root / ".git"
    env = {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(store.root), "GIT_INDEX_FILE": str(git_dir / "index")}
    code.commit({".gitignore": "limits.py\n"})  # Only its own index lists it now.
    assert store.stage({NOTE: CHECKED}).run("memory-code-drift", env=env).code == 0
    code.write({"limits.py": "ROWS = 200\n"})
    assert "limits.py does not have" in store.run("memory-code-drift", env=env).out
