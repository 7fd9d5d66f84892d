import pytest

from tests.support import topic


def found(repo, *args):
    return [(f["rule"], f["path"], f["line"]) for f in repo.findings("--check", "frontmatter", *args)]


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ({"fresh_until": "2026-12-25"}, []),
        ({"fresh_until": "2026-12-24"}, [("expired", 4)]),
        ({"expires": "2026-12-24T10:00:00Z"}, [("expired", 4)]),
        ({"expires": "never"}, []),
        ({"last_reviewed": "2026-06-28"}, []),
        ({"last-verified": "2026-06-27"}, [("stale", 4)]),
        ({"last_reviewed": "2026-13-01"}, [("invalid-frontmatter", 4)]),
        ({"version": "2026.14.2"}, []),
    ],
    ids=str,
)
def test_dates(store, extra, expected):
    store.write({"memory/uploads.md": topic("uploads", "Why an upload retries once", "- A fact.", **extra)})
    assert [(rule, line) for rule, _, line in found(store)] == expected


def test_a_blank_name_is_invalid(store):
    store.write({"memory/uploads.md": topic("", "Why an upload retries once", "- A fact.")})
    assert found(store) == [("invalid-frontmatter", "memory/uploads.md", 2)]


def test_age_comes_from_the_last_commit_that_changed_the_text(repo):
    repo.commit(
        {"memory/MEMORY.md": "", "memory/a.md": "A.\n", "memory/b.md": "B.\n", "memory/c.md": "C.\n"}, day="2026-01-01"
    )
    repo.commit({"memory/a.md": None, "memory/moved.md": "A.\n", "memory/b.md": "B, checked.\n"})
    repo.write({"memory/c.md": "C, being edited.\n"})
    assert found(repo) == [("stale", "memory/moved.md", 1)]


def test_a_shallow_clone_does_not_guess_ages(repo, tmp_path):
    repo.commit({"memory/MEMORY.md": "", "memory/a.md": "A.\n"}, day="2025-01-01")
    repo.commit({"other.txt": ""}, day="2026-01-01")
    clone = repo.clone(tmp_path / "shallow", "--depth=1")
    assert found(repo) == [("stale", "memory/a.md", 1)]
    assert found(clone) == []
    assert "age of notes  unknown" in clone.memtend("status").out


@pytest.mark.parametrize(("with_header", "without", "expected"), [(4, 1, 1), (3, 1, 0), (6, 2, 0), (18, 2, 2)])
def test_frontmatter_is_expected_where_nearly_all_siblings_have_it(repo, with_header, without, expected):
    repo.write({"memory/MEMORY.md": ""})
    repo.write({f"memory/a{n}.md": topic(f"a{n}", "A description", "- A fact.") for n in range(with_header)})
    repo.write({f"memory/b{n}.md": "- A fact.\n" for n in range(without)})
    assert len(repo.findings(rule="missing-frontmatter")) == expected


def test_fix_quotes_the_value_and_nothing_else(store):
    before = (
        '\ufeff---\r\nname: uploads # kept\r\ndescription: Rule: say "no"\r\n  twice, see #4\r\n---\r\n\r\nText.\r\n'
    )
    result = store.write({"memory/uploads.md": before}).memtend("check", "--fix", "--check", "frontmatter")
    assert result.code == 0
    assert store.read("memory/uploads.md") == before.replace('Rule: say "no"', '"Rule: say \\"no\\"').replace(
        "#4", '#4"'
    )


@pytest.mark.parametrize(
    ("value", "is_refused"),
    [
        *((value, True) for value in ("01/02/2027", "1/2/27", "5.1.2027", "Jan 5, 2027", "20270105", "2027‑01‑05")),
        *((value, False) for value in ("2027/01/05", "never", "next release", "after the 2027 audit", "v2.1")),
    ],
)
@pytest.mark.parametrize("in_header", [True, False], ids=["header", "tail"])
def test_an_expiry_that_could_never_fall_due_is_refused(store, value, is_refused, in_header):
    body, extra = ("- A fact.", {"fresh_until": value}) if in_header else (f"- A fact. [until: {value}]", {})
    store.write({"memory/uploads.md": topic("uploads", "Why an upload retries once", body, **extra)})
    messages = [finding["message"].partition(" is ")[2] for finding in store.findings("--check", "frontmatter")]
    assert messages == [f"{value}, which is not written as YYYY-MM-DD"] * is_refused
