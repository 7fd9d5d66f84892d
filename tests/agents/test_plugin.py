"""The Claude Code plugin, run as its hooks.json says, and Claude Code's own memory."""

import json
import re
import shutil

import pytest

from memtend.install.steps import shipped_skills
from memtend.stores import auto_memory as claude_memory
from memtend.stores.workspace import workspace_of
from tests.support import FONTS, INDEX, PROJECT, UPLOADS, Sandbox, leaky_line, password, topic

PLUGIN, PATH = PROJECT / "plugin", "memory/uploads.md"
START = json.dumps({"hook_event_name": "SessionStart", "source": "startup"})


def hook(repo, event, tool="", env=None, fields=None, **given):
    ((entry,),) = (group["hooks"] for group in json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"][event])
    fields = fields or {"tool_name": tool, "tool_input": given}
    stdin = json.dumps({"hook_event_name": event, "cwd": str(repo.root), **fields})
    env = {"CLAUDE_PLUGIN_ROOT": str(PLUGIN)} | (env or {})
    result = repo.run(shutil.which("sh"), "-c", entry["command"], stdin=stdin, env=env)
    assert result.code == 0, result.output
    assert password() not in result.output
    answer = json.loads(result.out or "{}")
    return answer | answer.get("hookSpecificOutput", {})


def test_the_plugin_has_the_shipped_skills_and_version():
    copies = {path.parent.name: path.read_bytes() for path in PLUGIN.glob("skills/*/SKILL.md")}
    assert copies == shipped_skills(), "make docs"
    version = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"]
    assert Sandbox(PROJECT).memtend("--version").out == f"memtend {version}\n"


def test_every_entry_of_a_long_index_arrives_within_the_cap(store):
    lines = "".join(f"- [g{n}](g{n}.md) — {'why its readings drift after a storm ' * 4}\n" for n in range(90))
    store.write({"memory/MEMORY.md": INDEX + lines})
    bare = store.run("memtend", "context", stdin=START, env={"CLAUDECODE": "1"}).out
    for text in (bare, hook(store, "SessionStart")["additionalContext"]):
        assert len(text) <= 10_000
        assert "(g89.md) — why its readings" in text
    assert len(store.run("memtend", "context", env={"CLAUDECODE": "1"}).out) > 10_000


def test_with_no_store_a_session_starts_in_silence(repo):
    assert hook(repo, "SessionStart") == {}
    assert repo.run("memtend", "context", stdin=START, env={"CLAUDECODE": "1"}).code == 0
    assert repo.run("memtend", "context", stdin=START).code == 2


def test_a_clone_without_hooks_is_told_once(store, tmp_path):
    assert "memtend init" in hook(store, "SessionStart")["systemMessage"]
    assert "systemMessage" not in hook(store, "SessionStart")
    other = store.clone(tmp_path / "other")
    other.memtend("init")
    assert "systemMessage" not in hook(other, "SessionStart")


def test_without_memtend_it_says_so_and_stops_nothing(store, tmp_path):
    (tmp_path / "sh").symlink_to(shutil.which("sh"))
    assert "on PATH" in hook(store, "SessionStart", env={"PATH": str(tmp_path)})["systemMessage"]
    assert hook(store, "PreToolUse", "Write", {"PATH": str(tmp_path)}, file_path=PATH, content="") == {}


@pytest.mark.parametrize(
    ("given", "is_denied"),
    [
        ({"file_path": "memory/new/db.md", "content": leaky_line()}, True),
        ({"file_path": "CLAUDE.md", "content": leaky_line()}, True),
        ({"file_path": PATH, "old_string": "- The CDN", "new_string": f"{leaky_line()}- The CDN"}, True),
        ({"file_path": "src/settings.py", "content": leaky_line()}, False),
        ({"file_path": PATH, "content": "- The highest migration is 0087.\n"}, False),
    ],
)
def test_a_credential_is_refused_before_it_is_written(store, given, is_denied):
    assert hook(store, "PreToolUse", "Write", **given).get("permissionDecision") == ("deny" if is_denied else None)


def test_an_old_credential_stops_no_edit(store):
    store.write({PATH: UPLOADS + leaky_line()})
    assert hook(store, "PreToolUse", "Edit", file_path=PATH, old_string="CDN", new_string="proxy") == {}


def test_the_rest_is_reported_after(store):
    store.append(PATH, "- The highest migration is 0087.\n")
    assert "pinned" in hook(store, "PostToolUse", "Write", file_path=PATH)["reason"]


def test_reading_a_topic_brings_its_caveats(store):
    assert hook(store, "PostToolUse", "Read", file_path=PATH) == {}
    store.append(PATH, "- Deploys are frozen [until: 2026-03-01]\n")
    assert f"{PATH}:7: expired" in hook(store, "PostToolUse", "Read", file_path=PATH)["additionalContext"]


def test_a_session_starts_with_the_instructions_that_are_false(repo):
    repo.commit({"CLAUDE.md": "- Exports are in `src/export.py`.\n", "src/export.py": "pass\n"})
    repo.commit({"src/export.py": None})
    assert "CLAUDE.md:1 [⚠ drifted" in hook(repo, "SessionStart")["additionalContext"]


@pytest.mark.parametrize(
    ("path", "ending"),
    [
        ("/srv/my_app.v2", "-srv-my-app-v2"),
        ("/srv/cafe\u0301", "-srv-caf-"),
        ("/srv/a😀b", "-srv-a--b"),
        ("/" + "a" * 250, "a-feo44x"),
    ],
)
def test_a_folder_is_named_as_claude_code_names_it(path, ending):
    assert claude_memory.folder_name(path).endswith(ending)


def test_worktrees_share_the_folder_of_their_repository(store, tmp_path):
    store.git("worktree", "add", "-q", str(tmp_path / "tree"))
    store.clone(tmp_path / "app.git", "--bare").git("worktree", "add", "-q", str(tmp_path / "of-bare"))
    for tree, root in {"tree": store.root, "of-bare": tmp_path / "app.git"}.items():
        assert claude_memory.folder_for(workspace_of(tmp_path / tree)).parent.name == claude_memory.folder_name(root)


def test_the_name_variable_counts_only_beside_the_config_variable(store, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "shop")
    assert claude_memory.folder_for(workspace_of(store.root)).parent.name != "shop"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert claude_memory.folder_for(workspace_of(store.root)) == tmp_path / "projects/shop/memory"


@pytest.fixture
def auto(repo):
    repo.commit({"src/export.py": "pass\n"}, day="2026-10-01")
    body = "- Exports are in `src/export.py`.\n- The highest migration is 0087."
    files = {
        "MEMORY.md": "- [Exports](exports.md) — where\n- [Gone](gone.md) — lost\n",
        "exports.md": topic("exports", "Some notes", body),
    }
    return Sandbox(claude_memory.folder_for(workspace_of(repo.root))).write(files)


def test_auto_memory_is_audited_in_place_against_the_code(repo, auto):
    repo.write({"src/export.py": None})
    before = auto.contents()
    report = repo.memtend("audit", "--auto-memory", "--format", "json").json
    assert {"missing-path", "pinned"} <= {finding["rule"] for finding in report["findings"]}
    assert auto.contents() == before


def test_an_import_can_be_committed_at_once(repo, auto):
    assert repo.memtend("topics", "import").code == 0
    assert repo.stage().blocking("--staged") == []
    assert repo.blocking() == []
    assert "pinned" in repo.memtend("queue").out


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_a_folder_that_a_clone_names_is_only_read(store, tmp_path, name):
    notes = Sandbox(tmp_path / "notes").write({"MEMORY.md": "# Memory\n", "fonts.md": FONTS})
    before = notes.contents()
    store.commit({f".claude/{name}": json.dumps({"autoMemoryDirectory": str(notes.root)})})
    audit = store.memtend("audit", "--auto-memory", "--format", "json")
    assert str(notes.root) in audit.err
    assert [finding["rule"] for finding in audit.json["findings"]] == ["orphan"]
    for refused in (store.memtend("check", "--auto-memory", "--fix"), store.memtend("topics", "import")):
        assert refused.code == 2
        assert f"{notes.root}: the repo's settings name this folder" in refused.err
    assert "topics import" not in store.memtend("doctor").out
    assert notes.contents() == before
    assert store.status() == ""
    assert store.memtend("topics", "import", "--from", notes.root).code == 0
    assert store.read("memory/fonts.md") == FONTS


def test_an_agent_that_would_stop_is_asked_once_about_each_fact_that_it_put_in_doubt(repo):
    def stop(is_active=False):
        return hook(repo, "Stop", fields={"stop_hook_active": is_active, "last_assistant_message": "Done."})

    note = "- Members moor for nothing.\n- Bells go through `ring_bell()`.\n- Tides come from `read_buoy()`.\n"
    code = {
        "dues.py": "FEE = 0\n",
        "bell.py": "def ring_bell():\n    pass\n",
        "buoy.py": "def read_buoy():\n    pass\n",
    }
    repo.commit({"CLAUDE.md": note, **code})
    assert repo.memtend("verify", "CLAUDE.md:1", "--holds", "dues.py:1").code == 0
    repo.commit({"buoy.py": "BUOYS = 2\n"})
    assert stop() == {}
    repo.write({"dues.py": "FEE = 3\n", "buoy.py": "BUOYS = 3\n"})
    assert stop(is_active=True) == {}
    answer = stop()
    assert (answer["decision"], re.findall(r"CLAUDE.md:(\d)", answer["reason"])) == ("block", ["1"])
    assert stop() == {}
    repo.write({"bell.py": "BELLS = 1\n"})
    assert re.findall(r"CLAUDE.md:(\d)", stop()["reason"]) == ["2"]
    assert stop() == {}
