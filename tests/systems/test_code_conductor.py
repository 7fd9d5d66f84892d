"""code-conductor: one file of sections, a personal file, and a snapshot to resume from."""

import json

import pytest

from tests.support import leaky_line, password

SNAPSHOT = ".claude/memory/session-snapshot.json"
V3 = {"v": 3, "sys.role": "code", "sys.tk": "R", "ops.gate": "verify_pass"}


def snapshot(changes=None, **dumping):
    """None as a value removes the field."""
    data = {
        "v": 1,
        "sys": {"ph": "impl", "c": "9f2c41d", "s": "uploads"},
        "ops": {"n": ["Retry once"], "f": ["src/upload.py:M"]},
        "mem": {"d": [], "x": []},
    }
    for field, value in (changes or {}).items():
        part, _, key = field.rpartition(".")
        holder = data[part] if part else data
        holder[key] = value
        if value is None:
            del holder[key]
    return json.dumps(data, **dumping) + "\n"


@pytest.fixture
def project(repo):
    repo.commit({".claude/memory/project.md": "## Stack\n\n<!-- none yet -->\n"})
    return repo


def refusals(project, text):
    found = project.stage({SNAPSHOT: text}).findings("--staged", rule="invalid-snapshot")
    return [finding["message"] for finding in found if finding["blocking"]]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(snapshot(), id="version-1"),
        pytest.param(snapshot().replace("\n", "\r\n"), id="windows-line-end"),
        pytest.param(snapshot({"v": 2, "pr": "x" * 5000}), id="version-2-may-be-long"),
        pytest.param(snapshot(V3 | {"mem.p": {"any": 1}}), id="version-3"),
        pytest.param(snapshot(V3 | {"sys.tk": "RW", "ops.scope": ["src/"]}), id="version-3-writer"),
        pytest.param(snapshot({"ops.n": ["é" * 200]}), id="at-the-limit"),
        pytest.param("", id="empty-is-a-plain-miss"),
    ],
)
def test_valid_snapshots(project, text):
    assert refusals(project, text) == []


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"v": 4}, "v"),
        ({"v": True}, "v"),
        ({"sys": []}, "sys"),
        ({"sys.ph": "coding"}, "sys.ph"),
        ({"sys.c": "9F2C41D"}, "sys.c"),
        ({"sys.s": "two words"}, "sys.s"),
        ({"sys.role": "code"}, "sys.role"),
        ({"ops.n": list("abcd")}, "ops.n"),
        ({"ops.n": ["a", " "]}, "ops.n[1]"),
        ({"ops.n": ['"' * 101]}, "ops.n[0]"),
        ({"ops.f": ["src/upload.py"]}, "ops.f[0]"),
        ({"ops.f": ["src\\upload.py:M"]}, "ops.f[0]"),
        ({"mem.x": None}, "mem.x"),
        ({"pr": "text"}, "pr"),
        (V3 | {"ops.gate": None}, "ops.gate"),
        (V3 | {"sys.tk": "RW"}, "ops.scope"),
        (V3 | {"mem.p": []}, "mem.p"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_snapshot_is_refused_with_the_field_named(project, changes, field):
    assert [message.split("`")[1] for message in refusals(project, snapshot(changes))] == [field]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        pytest.param(snapshot(indent=2), "single line", id="pretty-printed"),
        pytest.param(snapshot()[:-5], "not valid JSON", id="cut-short"),
        pytest.param("[" * 100_000, "not valid JSON", id="nested"),
        pytest.param(snapshot({"ops.n": ["caf\ufffd"]}, ensure_ascii=False), "U+FFFD", id="damaged-encoding"),
        pytest.param(snapshot({"ops.f": ["x" * 290 + ":M"] * 20}), "4,096", id="too-long"),
    ],
)
def test_an_invalid_file_is_refused(project, text, why):
    assert [why in message for message in refusals(project, text)] == [True]


def test_a_key_that_is_a_credential_is_not_named(project):
    (message,) = refusals(project, snapshot({"mem." + leaky_line().split()[-1].replace(".", "-"): 1}))
    assert password() not in message


def test_the_personal_file_is_refused_once_it_is_tracked(project):
    assert project.write({".claude/memory/personal.md": "- I like tabs.\n"}).blocking() == []
    assert project.stage().blocking("--staged") == [("local-only-file", ".claude/memory/personal.md")]
