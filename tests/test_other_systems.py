"""What macOS and Windows do differently, as far as git and Python can be told to do it here."""

import unicodedata

from tests.programs import program
from tests.support import FONTS, INDEX, PROJECT, UPLOADS, Sandbox, leaky_line

INDEX_PATH = "memory/MEMORY.md"


def test_the_workflow_is_valid():
    result = Sandbox(PROJECT).run(program("actionlint"), ".github/workflows/tests.yml")
    assert result.code == 0, result.output


def test_a_checkout_without_symlinks_or_modes_and_with_crlf(store, tmp_path):
    (store.root / "CLAUDE.md").symlink_to("AGENTS.md")
    store.commit({"AGENTS.md": "- Prices are whole cents.\n", "memory/fonts.md": FONTS})
    settings = ("core.symlinks=false", "core.fileMode=false", "core.autocrlf=true", "core.ignoreCase=true")
    clone = store.clone(tmp_path / "With Spaces", *(f"--config={setting}" for setting in settings))
    clone.memtend("init")
    assert clone.memtend("refresh", "--commit").code == 0
    assert clone.read(INDEX_PATH).count("\r\n") == clone.read(INDEX_PATH).count("\n") == 5
    assert clone.status() == ""
    assert clone.findings() == []
    assert clone.append("AGENTS.md", leaky_line()).run("git", "commit", "-am", "Leak").code == 1


def test_a_link_that_differs_only_in_case_or_accent_encoding_is_alive(store):
    name = unicodedata.normalize("NFD", "memory/Café.md")
    assert (
        store.write({name: FONTS, INDEX_PATH: INDEX + "- [Fonts](café.md) — what may be embedded\n"}).findings() == []
    )


def test_a_legacy_code_page_loses_no_finding(store):
    store.write(
        {"memory/uploads.md": f"{UPLOADS}- The gauge 潮位計 at the pier is currently off for all of the boats.\n"}
    )
    result = store.run("memtend", "check", env={"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0"})
    assert result.code == 1
    assert "潮位計" in result.out
