"""Branches of the gate and the writer that the common cases do not reach."""

import pytest

from memtend.edit.writer import write_file
from tests.support import FONTS, UPLOADS, leaky_line

PATH = "memory/uploads.md"
PINNED = "- The highest migration is 0087.\n"


def test_a_comment_above_a_table_silences_all_its_rows_and_no_more(store):
    rows = "".join(f"| The latest release is v{number}.0 |\n" for number in range(3))
    store.write({PATH: f"{UPLOADS}\n<!-- memtend: ignore pinned -->\n| Fact |\n|-|\n{rows}\n{PINNED}"})
    (finding,) = store.findings(rule="pinned")
    assert "0087" in finding["message"]


def test_the_same_words_twice_have_two_fingerprints(store):
    first, second = store.write({PATH: UPLOADS + PINNED * 2}).findings(rule="pinned")
    assert second["fingerprint"] == f"{first['fingerprint']}-2"


@pytest.mark.parametrize(
    ("config", "cause"), [("version = 2\n", "newer"), ("[tool.memtend]\n", "leave that prefix out")]
)
def test_a_config_that_cannot_be_meant_says_why(store, config, cause):
    assert cause in store.write({".memtend.toml": config}).memtend("check").err


def test_a_range_names_the_rule_whose_config_it_changes(store):
    store.commit({".memtend.toml": "[rules.stale]\nblocks = true\n"})
    store.commit({".memtend.toml": "[rules.stale]\nblocks = true\n[rules.pinned]\nblocks = false\n"})
    out = store.memtend("check", "--since", "HEAD~").out
    assert "rules.pinned" in out
    assert "rules.stale" not in out


def test_a_bare_repo_whose_head_names_no_branch_has_its_history_screened(store, tmp_path):
    store.commit({PATH: UPLOADS + leaky_line()})
    bare = store.clone(tmp_path / "bare.git", "--bare")
    bare.git("symbolic-ref", "HEAD", "refs/heads/none")
    assert bare.memtend("check", "--history").code == 1


def test_a_rename_keeps_the_baseline_whole(store):
    store.write({PATH: UPLOADS + PINNED, "memory/fonts.md": FONTS}).memtend("baseline")
    before = store.read(".memtend-baseline")
    store.memtend("fix", "mv", "uploads", "sending", "--apply")
    assert store.read(".memtend-baseline") == before.replace("uploads.md", "sending.md")


def test_the_writer_tells_whether_it_changed_a_file(tmp_path):
    assert write_file(tmp_path, "a", b"x")
    assert not write_file(tmp_path, "a", b"x")
    assert not (tmp_path / "a").stat().st_mode & 0o111
    assert write_file(tmp_path, "b", b"x", executable=True)
    assert (tmp_path / "b").stat().st_mode & 0o700 == 0o700
