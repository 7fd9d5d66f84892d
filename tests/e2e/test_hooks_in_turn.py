"""The first hook of a run judges for the others. That never changes a result."""

import pytest

from tests.support import FONTS, UPLOADS, leaky_line

PATH, RECORD = "memory/uploads.md", ".git/memtend/passed"
ENV = {"PRE_COMMIT": "1", "GIT_INDEX_FILE": ".git/index"}
NAMES = ("credentials", "frontmatter", "duplicate-topic", "weak-description", "index-rot", "dated-facts")


@pytest.fixture
def hooks(store):
    store.commit({".pre-commit-config.yaml": "".join(f"# memory-{name}\n" for name in NAMES)})
    # Each has a parent of its own, as behind the launchers of Windows.
    return lambda name, env=None: store.run("sh", "-c", f"memory-{name} {PATH}; exit $?", env=ENV | (env or {}))


@pytest.mark.parametrize("order", [NAMES, NAMES[::-1]])
def test_each_says_what_it_would_say_alone(store, hooks, order):
    store.stage({PATH: f"{UPLOADS}- Refunds are not yet merged.\n", "memory/fonts.md": FONTS})
    alone = {}
    for name in order:
        alone[name] = hooks(name)
        (store.root / RECORD).unlink(missing_ok=True)
    assert {name: hooks(name) for name in order} == alone
    assert [name for name in order if alone[name].code] == ["index-rot"]


@pytest.mark.parametrize("config", [".pre-commit-config.yaml", "hooks.yaml"])
def test_a_later_hook_that_passes_needs_no_git(store, hooks, tmp_path, config):
    (store.root / ".pre-commit-config.yaml").rename(store.root / config)
    store.stage({PATH: f"{UPLOADS}- Parts are small.\n"})
    trace = tmp_path / "trace"
    hooks("frontmatter", {"GIT_TRACE": str(trace)})
    trace.unlink()
    assert hooks("credentials", {"GIT_TRACE": str(trace)}).code == 0
    assert not trace.exists()
    hooks("frontmatter", {"GIT_TRACE": str(trace)})
    assert trace.exists(), "the first hook of the next run judges afresh"


@pytest.mark.parametrize("what", ["staged text", "config", "day"])
def test_a_pass_does_not_outlive_what_decided_it(store, hooks, what):
    store.stage({PATH: f"{UPLOADS}- Refunds are not yet merged.\n- The audit will close on 2027-03-01.\n"})
    assert hooks("frontmatter").code == hooks("dated-facts").code == 0
    if what == "staged text":
        store.append(PATH, "- The highest migration is 0087.\n").stage()
    elif what == "config":
        store.write({".memtend.toml": "rules.pinned.blocks = true\n"})
    assert hooks("dated-facts", {"MEMTEND_TODAY": "2027-04-01"} if what == "day" else None).code == 1


def test_a_damaged_record_passes_nothing(store, hooks):
    store.stage({PATH: UPLOADS + leaky_line()})
    hooks("frontmatter")
    store.append(RECORD, "\0credentials\0")
    assert hooks("credentials").code == 1


@pytest.mark.parametrize("config", [".pre-commit-config.yaml", "ci/hooks.yaml"])
def test_the_six_hooks_read_a_commit_once_whatever_the_config_is_called(manager, store, tmp_path, config):
    store.commit({config: manager.config(*(f"memory-{name}" for name in NAMES))})
    assert store.run(manager.name, "install", "--config", config).code == 0
    trace = tmp_path / "trace"
    store.stage({PATH: f"{UPLOADS}- Parts are small.\n"})
    result = store.run("git", "commit", "-m", "Change", env={"GIT_TRACE": str(trace)})
    assert result.output.count("Passed") == len(NAMES), result.output
    assert trace.read_text().count("ls-files --stage") == 1
