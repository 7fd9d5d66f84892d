"""The check as a user meets it: findings, ways out, and that no value gets anywhere."""

import hashlib
import json
import random
import string
import sys

import pytest

from tests.credential_values import values_in
from tests.support import INDEX, leaky_line, password, topic

NOTE = "memory/uploads.md"
PRAGMA = "pragma: allowlist secret"
NEXT_LINE = "pragma: allowlist nextline secret"
SENTENCE = f"The password is {password()}"


def drawn(length, seed=0):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


def github_token(seed=0):
    return "ghp_" + drawn(36, seed)


def private_key(indent=""):
    lines = ["-----BEGIN RSA " + "PRIVATE KEY-----", drawn(64), drawn(64, 1), "-----END RSA PRIVATE KEY-----"]
    return "".join(f"{indent}{line}\n" for line in lines)


def lines_found(store, text, path=NOTE):
    return [finding["line"] for finding in store.write({path: text}).stage().findings(rule="credential")]


def scan_with_detect_secrets(store):
    result = store.stage().run(sys.executable, "-m", "detect_secrets", "scan", "--no-verify", NOTE)
    store.write({".secrets.baseline": result.out}).stage()
    return result.json


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        pytest.param(NOTE, topic("uploads", SENTENCE, "- Retry once."), [3], id="frontmatter"),
        pytest.param("memory/MEMORY.md", INDEX + leaky_line(), [5], id="index"),
        pytest.param("memory/seed.sql", f"\nCREATE USER a IDENTIFIED BY '{password()}';\n", [2], id="sql file"),
        pytest.param(NOTE, f"{SENTENCE} and {github_token()}\n", [1], id="one finding a line"),
        pytest.param(NOTE, "Deploy key:\n" + private_key(), [2], id="a private key, at its header"),
        pytest.param(NOTE, f"{SENTENCE}\n\nTried {password()}.\n", [1, 3], id="a bare copy"),
        pytest.param(NOTE, f"{SENTENCE} <!-- {PRAGMA} -->\n", [], id="pragma"),
        pytest.param("memory/run.sh", f"PASSWORD={password()}  # {PRAGMA}\n", [], id="pragma in a script"),
        pytest.param(NOTE, f"// {NEXT_LINE}\n{SENTENCE}\n{github_token()}\n", [3], id="pragma for the next line"),
        pytest.param(NOTE, f"{SENTENCE} <!-- {PRAGMA} -->\n\nTried {password()}.\n", [], id="copy of an allowed value"),
        pytest.param(NOTE, f"<!-- {NEXT_LINE} -->\n{private_key()}", [], id="allowed private key"),
    ],
)
def test_lines_with_a_finding(store, path, text, lines):
    assert lines_found(store, text, path) == lines


def test_a_finding_names_the_pattern_and_says_to_rotate(store):
    [finding] = store.append(NOTE, f"- {github_token()}\n").findings(rule="credential")
    assert finding["message"] == "holds a GitHub token"
    assert "Rotate it if it was ever pushed" in finding["hint"]
    assert finding["blocking"]


def test_the_fingerprint_does_not_depend_on_the_value(store):
    first, second = (store.write({NOTE: github_token(seed)}).findings(rule="credential") for seed in (1, 2))
    assert first[0]["fingerprint"] == second[0]["fingerprint"]


@pytest.mark.parametrize("pattern", ["shop-[0-9]{6}", "^ticket (?P<secret>shop-[0-9]+)$"], ids=["whole", "group"])
def test_a_team_adds_a_pattern(store, pattern):
    store.write({".memtend.toml": f"[credentials.patterns]\nshop = '{pattern}'\n"})
    [finding] = store.write({NOTE: "Uploads.\nticket shop-481516\n"}).stage().findings(rule="credential")
    assert finding["line"] == 2
    assert finding["message"] == "holds a match for the pattern `shop`"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(leaky_line(), id="same span"),
        pytest.param(f"- Use {github_token()}\n", id="it hashes the prefix"),
        pytest.param(private_key(), id="it hashes the header"),
        pytest.param("- Use sk_live_" + drawn(60) + "\n", id="it hashes the start"),
        pytest.param("- https://hooks.slack.com/services/T01/B02/" + drawn(24) + "\n", id="it hashes the whole URL"),
        pytest.param(f'api_key = "Bearer {drawn(32)}"\n', id="it hashes the whole string"),
    ],
)
def test_a_secrets_baseline_is_honoured_unless_audited_as_real(store, text):
    assert lines_found(store, text) == [1]
    baseline = scan_with_detect_secrets(store)
    assert lines_found(store, "Moved down.\n\n" + text) == []
    for entry in baseline["results"][NOTE]:
        entry["is_secret"] = True
    store.write({".secrets.baseline": json.dumps(baseline)})
    assert lines_found(store, text) == [1]


def test_an_entry_excuses_one_value_in_one_file(store):
    old = f"- Use {github_token()}\n"
    scan_with_detect_secrets(store.write({NOTE: old}))
    assert lines_found(store, f"{old}- Or {github_token(1)}\n") == [2]
    assert lines_found(store.write({NOTE: old}), f"\n\n{old}", "memory/invoices.md") == [3]


@pytest.mark.parametrize("keeps_the_old", [True, False], ids=["put above it", "put in its place"])
def test_an_entry_that_hashes_a_prefix_excuses_no_token_that_a_change_brings(store, keeps_the_old):
    old = f"- Use {github_token()}\n"
    scan_with_detect_secrets(store.write({NOTE: old}))
    store.commit()
    store.stage({NOTE: f"- Or {github_token(1)}\n{old * keeps_the_old}"})
    assert [finding["line"] for finding in store.findings("--staged", rule="credential")] == [1]


@pytest.mark.parametrize("content", ["{", "[]", '{"results": {"a.md": [{}]}}', b"\xff\xfe\xfd"], ids=repr)
def test_a_broken_secrets_baseline_is_a_clear_error(store, content):
    result = store.write({".secrets.baseline": content}).stage().memtend("check")
    assert result.code == 2
    assert ".secrets.baseline: " in result.err
    assert "Traceback" not in result.err


@pytest.mark.parametrize("pragma", ["", f" <!-- {PRAGMA} -->"], ids=["reported", "allowlisted"])
def test_no_value_reaches_any_output_or_file(store, pragma):
    value = password()
    body = (
        f"- The highest migration is currently 0052; password: {value}{pragma}\n- See [[{value}]] and [it]({value}.md)."
    )
    store.stage({"memory/fonts.md": topic("fonts", f"Sign in: as {value}", body)})
    commands = [("check", "--format", style, *mode) for style in ("text", "json") for mode in ((), ("--staged",))]
    output = "".join(store.memtend(*command).output for command in (*commands, ("baseline",), ("refresh",)))
    assert "pinned" in output
    folders = store.root / ".git" / "memtend", store.root / ".memtend"
    files = [store.root / ".memtend-baseline", *(path for folder in folders for path in folder.rglob("*"))]
    output += "".join(path.read_bytes().decode("latin-1") for path in files if path.is_file())
    for trace in (value[:6], value[-6:], hashlib.sha1(value.encode()).hexdigest()[:12]):
        assert trace not in output


def test_a_private_key_in_frontmatter_leaves_the_yaml_valid(store):
    text = topic("uploads", "Why uploads are retried once", "- Retry once.")
    store.stage({NOTE: text.replace("\n---", f"\nsigner: |\n{private_key('  ')}---", 1)})
    rules = {finding["rule"] for finding in store.findings()}
    assert "credential" in rules
    assert "invalid-frontmatter" not in rules


@pytest.mark.parametrize("path", [NOTE, "memory/MEMORY.md", "memory/dump.sql"])
def test_a_file_with_too_many_candidates_is_unreadable_and_not_shown(store, monkeypatch, path):
    monkeypatch.setattr("memtend.checks.credentials.page.CREDENTIAL_CANDIDATES", 50)
    store.stage({path: f"- The highest migration is currently 0052. {SENTENCE}\n" * 60})
    [finding] = [finding for finding in store.findings() if finding["path"] == path]
    assert finding["rule"] == "unreadable"
    assert finding["blocking"] is True
    assert "too many to screen" in finding["message"]
    assert password() not in store.memtend("check").output


def test_an_ordinary_note_does_not_import_detect_secrets(store):
    store.append(NOTE, "- The auth token and its key changed in 3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d.\n")
    script = "import sys; from memtend.cli.main import main; main(['check']); print('detect_secrets' in sys.modules)"
    assert store.run(sys.executable, "-c", script).out.splitlines()[-1] == "False"


def test_a_query_with_a_colon_and_an_at_sign_is_no_connection_string(store):
    store.append(
        "memory/uploads.md", "- Load https://fonts.example.com/css2?family=Noto+Sans:wght@400;700&display=swap\n"
    )
    assert store.findings(rule="credential") == []


@pytest.mark.parametrize(
    "code",
    [
        "if (!env.X_PASSWORD || !env.Y) {",
        "!env.E2E_PASSWORD ||\n  !env.E2E_USER",
        r"| `!env.X_PASSWORD \|\| !env.S3_URL` | skips the upload |",
        "if (!env.X_PASSWORD) return !env.B2_BUCKET;",
    ],
)
def test_a_negated_variable_is_no_password(code):
    assert values_in(code) == []
