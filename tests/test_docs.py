"""The manual says what the product does."""

import re
import shlex
import sys
import tomllib

import pytest
import yaml

from memtend import checks
from memtend.cli.main import COMMANDS, GROUPS
from memtend.notes.markdown import read_body
from tests.manual_sessions import BEFORE, replayed
from tests.support import PROJECT

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


def text_of(name):
    return (PROJECT / name).read_text(encoding="utf-8")


def test_the_rules_page_is_current(repo):
    assert text_of("docs/rules.md") == repo.memtend("explain", "--markdown").out, "run `make docs`"


@pytest.mark.skipif(sys.platform == "win32", reason="the sessions are those of a POSIX shell")
@pytest.mark.parametrize("name", BEFORE)
def test_each_session_prints_what_the_page_shows(name, tmp_path):
    assert replayed(name, tmp_path) == text_of(name), "run `make docs`"


def test_the_example_config_is_valid(store):
    config = text_of("docs/config.md").split("```toml\n")[1].split("```")[0]
    assert store.write({".memtend.toml": config}).findings(rule="missing-reviewed")


def leads_somewhere(page, target):
    name, _, anchor = target.partition("#")
    file = page.parent / name if name else page
    if not (anchor and file.exists()):
        return file.exists()
    headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
    return anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    blocks = read_body(page.read_text(encoding="utf-8")).blocks
    targets = [link.target for block in blocks for link in block.links if link.kind == "markdown"]
    assert [target for target in targets if "://" not in target and not leads_somewhere(page, target)] == []


def test_every_command_and_flag_that_is_named_exists(repo):
    # CONTRIBUTING.md shows how to add a command, and so names one that does not exist.
    texts = [page.read_text(encoding="utf-8") for page in PAGES if page.name != "CONTRIBUTING.md"]
    texts += [rule.action for rule in checks.all_rules().values()]
    calls = {call for text in texts for call in re.findall(r"`memtend ([a-z][^`#\n|;]*)`", text)}
    assert len(calls) > len(COMMANDS)
    for command, *words in map(shlex.split, calls):
        usage = repo.memtend(command, *words[: command in GROUPS], "--help")
        flags = [word.strip("[],") for word in words if word.lstrip("[").startswith("--")]
        assert usage.code == 0, command
        assert [flag for flag in flags if flag not in usage.out] == [], command


def test_every_check_has_its_hook():
    hooks = {hook["id"]: hook["entry"] for hook in yaml.safe_load(text_of(".pre-commit-hooks.yaml"))}
    assert set(hooks) == {f"memory-{name}" for name in (*checks.NAMES, "all", "refresh")}
    assert set(hooks.values()) <= set(tomllib.loads(text_of("pyproject.toml"))["project"]["scripts"])
