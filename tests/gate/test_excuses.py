"""A change cannot excuse the credential that it adds."""

import hashlib
import json

import pytest

from tests.support import UPLOADS, leaky_line, password

NOTE = "memory/uploads.md"
LEAK = {NOTE: UPLOADS + leaky_line()}
ENTRY = {"hashed_secret": hashlib.sha1(password().encode()).hexdigest(), "line_number": 7}
EXCUSES = {
    "exclude": {".memtend.toml": 'exclude = ["memory/"]\n'},
    "include": {".memtend.toml": 'include = ["docs/"]\n'},
    "pyproject": {"pyproject.toml": '[tool.memtend]\nexclude = ["uploads.md"]\n'},
    "rule off": {".memtend.toml": "[rules.credential]\nenabled = false\n"},
    "rule passes": {".memtend.toml": '[[paths]]\nmatch = ["*"]\nrules.credential.blocks = false\n'},
    "secrets baseline": {".secrets.baseline": json.dumps({"results": {NOTE: [ENTRY]}})},
    "ignore-file": {NOTE: UPLOADS + "\n<!-- memtend: ignore-file credential -->\n"},
}
each_excuse = pytest.mark.parametrize("excuse", EXCUSES.values(), ids=EXCUSES)


def with_leak(excuse):
    return {**excuse, NOTE: LEAK[NOTE] + excuse.get(NOTE, UPLOADS).removeprefix(UPLOADS)}


def pushes(repo, tmp_path):
    repo.git("init", "-q", "--bare", str(tmp_path / "remote"))
    assert repo.memtend("init").code == 0
    return repo.run("git", "push", "-q", str(tmp_path / "remote"), "main").code == 0


@each_excuse
def test_it_does_not_count_in_the_same_commit(store, excuse):
    (finding,) = store.stage(with_leak(excuse)).findings("--staged", rule="credential")
    assert (finding["path"], finding["line"], finding["blocking"]) == (NOTE, 7, True)
    assert "only if an earlier change made that" in finding["hint"]


@each_excuse
def test_it_does_not_count_in_the_same_pull_request(store, excuse):
    base = store.git("rev-parse", "HEAD").strip()
    store.commit(excuse)
    store.commit(with_leak(excuse))
    assert store.blocking("--since", base) == [("credential", NOTE)]


@each_excuse
def test_it_does_not_count_in_a_push_if_it_came_later(store, excuse, tmp_path):
    store.commit(LEAK)
    store.commit(with_leak(excuse))
    assert not pushes(store, tmp_path)


@each_excuse
def test_it_counts_once_it_is_committed(store, excuse, tmp_path):
    base = store.commit({"CLAUDE.md": "- Be brief.\n", "docs/AGENTS.md": "- Be brief.\n", **excuse})
    assert store.stage(with_leak(excuse)).blocking("--staged") == []
    store.commit()
    assert store.blocking("--since", base) == []
    assert pushes(store, tmp_path)


@each_excuse
def test_it_may_excuse_a_credential_that_is_old(store, excuse):
    store.commit({"CLAUDE.md": "- Be brief.\n", "docs/AGENTS.md": "- Be brief.\n", **LEAK})
    assert store.stage(with_leak(excuse)).blocking("--staged") == []


def test_a_config_that_is_only_on_the_disk_counts_if_git_ignores_it(store):
    store.commit({"CLAUDE.md": "- Be brief.\n"})
    store.stage(LEAK).write(EXCUSES["exclude"])
    assert store.blocking("--staged") == [("credential", NOTE)]
    store.write({".git/info/exclude": ".memtend.toml\n"})
    assert store.blocking("--staged") == []


@pytest.mark.parametrize("comment", ["pragma: allowlist secret", "memtend: ignore credential"])
def test_a_comment_on_its_own_block_counts_and_the_commit_says_so(store, comment):
    result = store.stage({NOTE: f"{LEAK[NOTE].rstrip()} <!-- {comment} -->\n"}).memtend("check", "--staged")
    assert result.code == 0
    assert f"{NOTE}:7: adds a credential, and marks it as allowed" in result.out
    store.commit()
    assert "adds a credential" not in store.append(NOTE, "- More.\n").stage().memtend("check", "--staged").out
