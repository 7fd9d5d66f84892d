import json
import re
from pathlib import Path

import pytest

from tests.support import FONTS, INDEX, INVOICES, UPLOADS, Sandbox, leaky_line, password

LINE = "- [PDF fonts](fonts.md) — licence limits\n"


def auto_memory(path, files=None):
    folder = Path.home() / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(path)) / "memory"
    return Sandbox(folder).write(files or {"MEMORY.md": LINE, "fonts.md": FONTS})


def statuses(record):
    return {item["name"]: key for key in ("copied", "same", "drifted", "refused", "left") for item in record[key]}


def test_every_file_is_accounted_for_and_the_source_stays(store):
    restamped = UPLOADS.replace("---\n\n", "modified: 2026-12-20\n---\n\n").replace("one request", "one\n  request")
    files = {
        "MEMORY.md": f"# Notes\n\n- Releases are cut from the main branch.\n{LINE}- [Db](db.md) — how to connect\n",
        "fonts.md": FONTS.replace("\n", "\r\n"),
        "Uploads.md": restamped,
        "invoices.md": INVOICES.replace("half up", "half even"),
        "db.md": leaky_line(),
        "CLAUDE.md": "Be brief.\n",
    }
    source = auto_memory(store.root, files)
    before = source.contents()
    result = store.memtend("import", "--json")
    assert result.code == 1
    assert password() not in result.output
    assert source.contents() == before
    assert statuses(result.json) == {
        "MEMORY.md": "copied",
        "fonts.md": "copied",
        "Uploads.md": "same",
        "invoices.md": "drifted",
        "db.md": "refused",
        "CLAUDE.md": "left",
    }
    assert store.read("memory/fonts.md") == files["fonts.md"]
    assert store.read("memory/invoices.md") == INVOICES
    assert store.read("memory/MEMORY.md").startswith(INDEX + LINE)
    assert "- Releases are cut from the main branch.\n" in store.read("memory/imported-index-facts.md")
    assert store.stage().blocking("--staged") == []
    after = store.contents()
    assert store.memtend("import", "--json").json["copied"] == []
    assert store.contents() == after


@pytest.mark.parametrize(
    ("files", "flags", "code"),
    [({"db.md": leaky_line()}, (), 1), ({"MEMORY.md": leaky_line()}, (), 1), ({"fonts.md": FONTS}, ("--dry-run",), 0)],
    ids=["credential in a topic", "credential in the index", "dry run"],
)
def test_the_tree_is_byte_identical(store, files, flags, code):
    before = store.contents()
    result = store.memtend("import", "--from", auto_memory("/elsewhere", files).root, *flags)
    assert result.code == code
    assert store.contents() == before
    assert password() not in result.output


def test_an_import_starts_a_store_and_doctor_stops_mentioning_it(repo):
    auto_memory(repo.root)
    assert "memtend topics import" in repo.memtend("doctor").out
    assert repo.memtend("import").code == 0
    assert repo.read("memory/MEMORY.md") == LINE
    assert "memtend topics import" not in repo.memtend("doctor").out


def test_a_worktree_and_a_configured_folder_are_found(store, tmp_path):
    store.git("worktree", "add", "-q", str(tmp_path / "side"))
    auto_memory(store.root)
    assert statuses(Sandbox(tmp_path / "side").memtend("import", "--json").json) == {
        "fonts.md": "copied",
        "MEMORY.md": "left",
    }
    other = Sandbox.create(tmp_path / "other")
    assert other.memtend("import").code == 2
    folder = Sandbox(tmp_path / "notes").write({"fonts.md": FONTS}).root
    other.write({".claude/settings.local.json": json.dumps({"autoMemoryDirectory": str(folder)})})
    assert statuses(other.memtend("import", "--json").json) == {"fonts.md": "copied"}


def test_a_survey_attributes_and_adopts_only_the_plain_cases(tmp_path):
    work = tmp_path / "work"
    here, marked, moved = (Sandbox.create(work / name) for name in ("my.shop", "marked", "moved"))
    marked.git("config", "memtend.project", "old-name")
    moved.git("remote", "add", "origin", "git@example.com:team/billing-api.git")
    for path in (here.root, tmp_path / "old-name", tmp_path / "billing-api", work, tmp_path / "lost"):
        auto_memory(path)
    pieces = here.memtend("survey", "--json").json["pieces"]
    assert {(p["repo"] and Path(p["repo"]).name, p["by"], len(p["candidates"])) for p in pieces} == {
        ("my.shop", "path", 0),
        ("marked", "mark", 0),
        ("moved", "remote", 0),
        (None, "path", 3),
        (None, None, 0),
    }
    assert "to copy" in here.run("memtend", "survey", "--adopt").out
    assert here.contents() == {}
    assert here.memtend("survey", "--adopt", "--yes").code == 0
    assert [clone.read("memory/fonts.md") for clone in (here, marked, moved)] == [FONTS] * 3
    assert [piece["repo"] for piece in here.memtend("survey", "--json").json["pieces"]] == [None, None]


def test_a_transcript_tells_apart_paths_that_are_spelt_alike(tmp_path):
    one, other = Sandbox.create(tmp_path / "a-b"), Sandbox.create(tmp_path / "a" / "b")
    memory = auto_memory(one.root)
    assert len(one.memtend("survey", "--json").json["pieces"][0]["candidates"]) == 2
    memory.write({"../session.jsonl": f"not json\n{json.dumps({'cwd': str(other.root)})}\n"})
    assert one.memtend("survey", "--json").json["pieces"][0]["repo"] == other.root.as_posix()


def test_a_survey_of_a_repo_with_two_stores_gives_a_command_that_works(repo):
    repo.commit({f".claude/agent-memory/{name}/MEMORY.md": "# Memory\n" for name in ("tester", "writer")})
    source = auto_memory(repo.root).root
    assert f"import --from {source} --store STORE`" in repo.memtend("survey").out
    assert repo.memtend("import", "--from", str(source), "--store", "writer").code == 0
    assert repo.read(".claude/agent-memory/writer/fonts.md") == FONTS
