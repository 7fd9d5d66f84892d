"""action.yml and the ready workflows: linted, and their scripts run as a runner would run them."""

import json
import re
import shutil
import sys

import pytest
import yaml

from tests.programs import program
from tests.support import FONTS, PROJECT, UPLOADS, Sandbox, leaky_line, topic

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text(encoding="utf-8"))
SETUP, INSTALL, CHECK = ACTION["runs"]["steps"]
EXAMPLES = PROJECT / "examples" / "ci"
NOTE = "memory/uploads.md"
EXPIRED = topic("uploads", "Why an upload retries once", "- The CDN drops a request.", fresh_until="2026-01-01")


def run_step(repo, step, context, env):
    """An expression that is not in `context` is empty, as on GitHub."""

    def filled(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: context.get(match[1], ""), text)

    env = env | {name: filled(value) for name, value in step["env"].items()}
    shell = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c")
    return repo.run(*shell, step["run"], env=env, cwd=filled(step.get("working-directory", ".")))


@pytest.fixture(scope="module")
def runner_temp(tmp_path_factory):
    """The runner's folder after the install step, which ran in a repository that tries to stand in for pip."""
    folder = tmp_path_factory.mktemp("runner")
    action = folder / "action"
    shutil.copytree(PROJECT, action, symlinks=True, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    workspace = Sandbox(folder / "workspace").write(dict.fromkeys(("pip.py", "venv.py"), "raise SystemExit(9)"))
    env = {"RUNNER_TEMP": str(folder), "GITHUB_ACTION_PATH": str(action)}
    result = run_step(workspace, INSTALL, {f"steps.{SETUP['id']}.outputs.python-path": sys.executable}, env)
    assert result.code == 0, result.output
    return folder


@pytest.fixture
def act(store, runner_temp, tmp_path):
    """Checks `store` out as it is now, runs the action's last step there, and gives the result and the summary."""

    def act(event, inputs=None, *, before="", ref="refs/heads/work", flags=()):
        workspace = store.clone(tmp_path / "workspace", *flags)
        given = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | (inputs or {})
        context = {f"inputs.{name}": value for name, value in given.items()} | {
            "github.event.before": before,
            "github.event.merge_group.base_sha": before,
            "github.event.repository.default_branch": "main",
        }
        summary = tmp_path / "summary.md"
        summary.touch()
        env = {
            "RUNNER_TEMP": str(runner_temp),
            "GITHUB_EVENT_NAME": event,
            "GITHUB_REF": ref,
            "GITHUB_BASE_REF": "main" if event == "pull_request" else "",
            "GITHUB_STEP_SUMMARY": str(summary),
        }
        return run_step(workspace, CHECK, context, env), summary.read_text(encoding="utf-8")

    return act


@pytest.fixture
def base(store):
    """The commit of `main`, which has an orphan. `work` then leaks a secret and removes it."""
    commit = store.commit({"memory/fonts.md": FONTS})
    store.git("switch", "-qc", "work")
    store.commit({NOTE: UPLOADS + leaky_line()})
    store.commit({NOTE: UPLOADS})
    return commit


def errors(result):
    return re.findall(r"(?m)^::error .*?title=memtend%3A ([\w-]+)::", result.out)


@pytest.mark.parametrize(
    ("event", "options", "blocked_by"),
    [
        pytest.param("pull_request", {}, "credential", id="pull request"),
        pytest.param("merge_group", {}, "credential", id="merge queue"),
        pytest.param("push", {}, "credential", id="push"),
        pytest.param("push", {"before": "0" * 40}, "credential", id="new branch"),
        pytest.param("push", {"before": "1" * 40}, "credential", id="forced push"),
        pytest.param("push", {"before": "0" * 40, "ref": "refs/heads/main"}, "orphan", id="first push: all files"),
        pytest.param("schedule", {}, "orphan", id="schedule: all files"),
        pytest.param("pull_request", {"inputs": {"since": "none"}}, "orphan", id="since: none"),
        pytest.param("schedule", {"inputs": {"since": "origin/main"}}, "credential", id="since: a ref"),
    ],
)
def test_the_event_decides_what_is_judged(act, base, event, options, blocked_by):
    result, summary = act(event, **{"before": base} | options)
    assert result.code == 1, result.output
    assert errors(result) == [blocked_by]
    assert f"**{blocked_by}**" in summary


def test_a_passing_run_still_writes_sarif_of_all_files(act, base, tmp_path):
    result, summary = act("pull_request", {"checks": "index-rot,\nhygiene", "sarif-file": "my report.sarif"})
    assert result.code == 0, result.output
    assert summary.split("\n")[0] == "## memtend: passed"
    [run] = json.loads((tmp_path / "workspace" / "my report.sarif").read_bytes())["runs"]
    assert [found["ruleId"] for found in run["results"]] == ["orphan"]


@pytest.mark.parametrize("event", ["pull_request", "push"])
def test_a_shallow_checkout_is_told_what_to_change(act, base, event):
    result, _ = act(event, before=base, flags=["--depth=1"])
    assert result.code == 2
    assert "fetch-depth: 0" in result.err


@pytest.mark.parametrize("name", ["since", "checks"])
def test_an_input_is_never_read_as_shell(act, tmp_path, name):
    result, _ = act("schedule", {name: '"; touch ran; $(touch ran) `touch ran` *'})
    assert result.code == 2
    assert not (tmp_path / "workspace" / "ran").exists()
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_the_scheduled_workflow_reports_what_has_expired(act, store):
    workflow = yaml.safe_load((EXAMPLES / "github-scheduled.yml").read_bytes())
    store.commit({NOTE: EXPIRED, "memory/fonts.md": FONTS})
    result, summary = act("schedule", workflow["jobs"]["expiry"]["steps"][-1]["with"])
    assert result.code == 1, result.output
    assert errors(result) == ["expired"]
    assert "**expired**" in summary


def gitlab_job(repo, name, env):
    script = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_bytes())[name]["script"]
    return repo.run("bash", "-ec", "\n".join(script), env=env)


def test_the_gitlab_merge_request_job(store, base):
    result = gitlab_job(store, "memory", {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base})
    assert result.code == 1
    assert ": credential:" in result.out
    assert ": orphan:" not in result.out


def test_the_gitlab_scheduled_job(store):
    store.commit({NOTE: EXPIRED})
    result = gitlab_job(store, "memory-expiry", {})
    assert result.code == 1, result.output
    assert ": expired:" in result.out
    assert "expired" in store.read("memory-health.html")


def actionlint(repo, change=lambda text: text):
    """It reads an action only through a workflow that uses it, so each example uses the local copy."""
    for example in EXAMPLES.glob("github-*.yml"):
        text = example.read_text(encoding="utf-8").replace("uses: OWNER/memtend@REF", "uses: ./")
        repo.write({f".github/workflows/{example.name}": change(text)})
    # Nor does it look into an action's steps, so they are also set out as a workflow of their own.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})
    repo.write({"action.yml": (PROJECT / "action.yml").read_bytes(), ".github/workflows/steps.yml": change(steps)})
    return repo.run(program("actionlint"), "-no-color")


def test_actionlint_passes_the_action_and_the_workflows(repo):
    result = actionlint(repo)
    assert result.code == 0
    assert result.output == ""


@pytest.mark.parametrize(
    "typo", [("since: none", "sinse: none"), ("inputs.checks", "inputs.check")], ids=["in a workflow", "in a step"]
)
def test_actionlint_would_notice_an_unknown_input(repo, typo):
    result = actionlint(repo, lambda text: text.replace(*typo))
    assert result.code == 1
    assert "is not defined" in result.out


@pytest.mark.parametrize(
    ("schema", "file"), [("github-actions", PROJECT / "action.yml"), ("gitlab-ci", EXAMPLES / "gitlab-ci.yml")]
)
def test_files_match_their_published_schemas(repo, schema, file):
    result = repo.run("check-jsonschema", "--builtin-schema", f"vendor.{schema}", str(file))
    assert result.code == 0, result.output
