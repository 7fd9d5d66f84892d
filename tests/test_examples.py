"""The example stores and configs are what they claim to be."""

import shutil

import pytest

from tests.support import PROJECT

EXAMPLES = PROJECT / "examples"


def rules_in(repo, store, config=None):
    shutil.copytree(EXAMPLES / store, repo.root, dirs_exist_ok=True)
    repo.commit({".memtend.toml": (EXAMPLES / "configs" / config).read_bytes()} if config else {})
    return {finding["rule"]: finding["blocking"] for finding in repo.findings()}


def test_the_healthy_store_has_no_findings(repo):
    assert rules_in(repo, "healthy") == {}


def test_the_rotten_store_shows_the_common_faults(repo):
    assert set(rules_in(repo, "rotten")) == {
        *("duplicate-topic", "weak-description", "pinned", "lapsed", "expired", "fragile-frontmatter"),
        *("orphan", "dead-index-link", "duplicate-index-entry", "dead-link"),
    }


@pytest.mark.parametrize(
    ("config", "rule", "blocks"),
    [("lenient.toml", "pinned", False), ("lenient.toml", "orphan", True), ("strict.toml", "missing-reviewed", True)],
)
def test_the_configs_change_what_blocks(repo, config, rule, blocks):
    assert rules_in(repo, "rotten", config)[rule] is blocks
