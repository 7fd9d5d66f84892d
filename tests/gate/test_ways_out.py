"""The baseline, inline suppression and the config."""

import pytest

from tests.support import FONTS, UPLOADS, leaky_line, password

EXPIRED = "- Deploys are frozen for the audit [until: 2026-03-01]"
VERSION_1_BASELINE = (
    "# memtend baseline, version 1: path, rule, fingerprint.\nmemory/my%20fonts.md orphan 0123456789abcdef\n"
)


def test_a_baseline_accepts_old_findings_but_not_new_ones(store):
    store.write({"memory/my fonts.md": FONTS}).append("memory/uploads.md", EXPIRED + "\n")
    assert store.memtend("baseline").code == 0
    lines = store.read(".memtend-baseline").splitlines()[1:]
    assert [line.split()[:2] for line in lines] == [
        ["memory/my%20fonts.md", "orphan"],
        ["memory/uploads.md", "expired"],
    ]
    assert {finding["status"] for finding in store.findings()} == {"baselined"}
    store.append("memory/invoices.md", EXPIRED + "\n")
    assert store.blocking("--check", "frontmatter") == [("expired", "memory/invoices.md")]
    assert store.memtend("audit").code == 1


def test_a_baseline_follows_a_rename(store):
    store.write({"memory/fonts.md": FONTS}).memtend("baseline")
    assert store.write({"memory/fonts.md": None, "memory/faces.md": FONTS}).blocking() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_baseline_opens(store, encoding):
    store.write(
        {"memory/my fonts.md": FONTS, ".memtend-baseline": VERSION_1_BASELINE.replace("\n", "\r\n").encode(encoding)}
    )
    assert store.blocking() == []


def test_a_credential_is_never_baselined(store):
    result = store.append("memory/uploads.md", leaky_line()).memtend("baseline")
    assert (result.code, password() in result.output) == (1, False)
    (finding,) = store.findings()
    store.write({".memtend-baseline": f"memory/uploads.md credential {finding['fingerprint']}\n"})
    assert store.blocking() == [("credential", "memory/uploads.md")]


@pytest.mark.parametrize(
    ("text", "message"),
    [("<" * 7 + " HEAD\n", ".memtend-baseline:1: expected"), ("# memtend baseline, version 2\n", "upgrade memtend")],
)
def test_a_baseline_that_cannot_be_read_is_an_error(store, text, message):
    result = store.write({".memtend-baseline": text}).memtend("check")
    assert (result.code, message in result.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        pytest.param(f"{EXPIRED} <!-- memtend: ignore expired -->\n{EXPIRED}!", 1, id="same-block"),
        pytest.param(f"\n<!-- memtend: ignore expired -->\n{EXPIRED}\n{EXPIRED}!", 1, id="block-below"),
        pytest.param(f"{EXPIRED} <!-- memtend: ignore orphan, frontmatter -- an example -->", 0, id="by-check"),
        pytest.param(f"{EXPIRED}\n{EXPIRED}!\n\n<!-- memtend: ignore-file expired -->", 0, id="whole-file"),
        pytest.param(f"{EXPIRED} <!-- memtend: ignore orphan -->", 1, id="another-rule"),
        pytest.param(f"{EXPIRED} `<!-- memtend: ignore expired -->`", 1, id="in-code"),
    ],
)
def test_inline_suppression(store, text, left):
    assert len(store.append("memory/uploads.md", text + "\n").findings(rule="expired")) == left


def test_a_credential_is_silenced_only_by_name(store):
    store.append("memory/uploads.md", leaky_line() + "\n<!-- memtend: ignore-file -->\n")
    assert store.blocking() == [("credential", "memory/uploads.md")]
    assert store.append("memory/uploads.md", "<!-- memtend: ignore-file credential -->\n").blocking() == []


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("", [(True, "info")]),
        ("version = 1\n[rules.orphan]\nblocks = false\nseverity = 'warning'", [(False, "warning")]),
        ("[rules.orphan]\nenabled = false", []),
        ("exclude = ['fonts.md']", []),
        ("include = ['MEMORY.md', 'uploads.md', 'invoices.md']", []),
        (
            "rules.orphan.severity = 'error'\n[[paths]]\nmatch = ['f*.md']\nrules.orphan.blocks = false",
            [(False, "error")],
        ),
        ("[[paths]]\nmatch = ['drafts/']\nrules.orphan.blocks = false", [(True, "info")]),
    ],
)
def test_config(store, config, expected):
    store.write({"memory/fonts.md": FONTS, ".memtend.toml": config})
    assert [(finding["blocking"], finding["severity"]) for finding in store.findings()] == expected


def test_config_in_pyproject(store):
    store.write({"memory/fonts.md": FONTS, "pyproject.toml": "[tool.memtend.rules.orphan]\nenabled = false\n"})
    assert store.findings() == []


def test_a_pyproject_that_is_none_of_our_business_is_not_read(store):
    assert store.write({"pyproject.toml": b"[broken \xff"}).memtend("check").code == 0


def test_a_store_named_in_the_config(repo):
    repo.write({"notes/uploads.md": UPLOADS, ".memtend.toml": "[[stores]]\nroot = 'notes'\n"})
    assert repo.blocking() == [("orphan", "notes/uploads.md")]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("exlude = []", "unknown key `exlude`; did you mean `exclude`?"),
        ("[rules.orfan]", "unknown rule `orfan` in `rules`; did you mean `orphan`?"),
        ("[rules.orphan]\nblock = false", "unknown key `block` in `rules.orphan`; did you mean `blocks`?"),
        ("[rules.dated-facts]", "`dated-facts` in `rules` is a check; name its rules one by one: pinned, "),
        ("[tool.memtend]", "`[tool.memtend]` is for pyproject.toml"),
        ("stale_after_days = '90'", "`stale_after_days` must be a whole number"),
        ("[rules.orphan]\nseverity = 'fatal'", "`rules.orphan.severity` must be one of: error, warning, info"),
        ("[[stores]]\nroot = '../other'", "the store `../other` is outside the repo"),
        ("[credentials.patterns]\nours = '('", "`credentials.patterns.ours` is no regular expression"),
        ("version = 2\nnew_key = 1", "version 2 is newer than this memtend reads"),
        ("exclude = [", "it is not valid TOML"),
    ],
)
def test_a_broken_config_is_one_clear_line(store, config, message):
    result = store.write({".memtend.toml": config}).memtend("check")
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert result.err.startswith(f"memtend: .memtend.toml: {message}")
