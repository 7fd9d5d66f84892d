"""Facts that carry their own `[check: …]`."""

import codecs
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.gate.comparison import staged_change
from memtend.gate.modes import check_change
from memtend.notes.check_tails import parse, without_checks
from memtend.stores.workspace import workspace_of
from tests.support import TODAY, UPLOADS, password

NOTE, LIMITS = "memory/uploads.md", "src/limits.py"
LINE = UPLOADS.count("\n") + 1
CODE = {
    LIMITS: 'import os\nMAX_ROWS = 500\nrow["id"]; a[0] = *b* | __c__\nsay("hi") `x` \\d+\\.\nx; until: 2020-01-01\n',
    "db/steps/014_docks.sql": "create table docks ();\n",
    "app/[id]/my page.tsx": "export default Page\n",
    ".gitignore": "*.env\n",
}
HAS = f'[check: {LIMITS} has "MAX_ROWS = 500"]'
FAILS = f'[check: {LIMITS} has "MAX_ROWS = 200"]'


@pytest.fixture
def coded(store):
    store.commit(CODE)
    return store


def failed(repo, text, *args):
    repo.write({NOTE: f"{UPLOADS}{text}\n"})
    return repo.findings("--check", "code-drift", *args, rule="failed-check")


@pytest.mark.parametrize(
    "statement",
    [
        f'{LIMITS} has "MAX_ROWS = 500"',
        f"`./{LIMITS}` HAS “MAX_ROWS = 500”",
        "src\\limits.py has 'MAX_ROWS'",
        f'{LIMITS}\n  has "MAX_ROWS\n  = 500"',
        f'{LIMITS} has "MAX\\_ROWS"',
        f'{LIMITS} has "row["id"]; a[0] = *b* | __c__"',
        f'{LIMITS} has "say(\\"hi\\") `x`"',
        f"{LIMITS} has “say(“hi”)”",
        f'{LIMITS} has "\\d+\\."',
        'src has "import os"',
        '**/*.sql has "docks"',
        '"app/[id]/my page.tsx" has "Page"',
        "app/[id]/*.tsx exists",
        "db/*/01?_* exists",
        "db/steps/ exists",
    ],
)
def test_a_check_holds_and_its_opposite_fails(coded, statement):
    opposite = statement.replace(" has ", " lacks ").replace(" HAS ", " lacks ").replace("exists", "is absent")
    found = failed(coded, f"- One. [check: {statement}]\n- Two. [check: {opposite}]")
    assert [(f["line"], f["severity"]) for f in found] == [(LINE + 1 + statement.count("\n"), "warning")]


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (f'{LIMITS} has "MAX_ROWS = 50"', "does not have that text"),
        (f'{LIMITS} has "max_rows"', "does not have that text"),
        ('src/gone.py lacks "x"', "no such file"),
        ("db/*.sql exists", "no such file"),
        ('** has "only in this check"', "none of its 6 files"),
        ('** lacks "docks"', "line 1 of db/steps/014_docks.sql"),
    ],
)
def test_a_failure_says_why(coded, statement, reason):
    (finding,) = failed(coded, f"- A fact. [check: {statement}]")
    assert reason in finding["message"]
    assert finding["blocking"]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (f"- A fact. {FAILS} {HAS} [check: gone.py exists]", 2),
        (f"- A fact. [source: a talk; {FAILS[1:-1]}; check: gone.py exists; added: 2026-01-01]", 2),
        (f"- A fact. [source: [a talk](https://example.com) on `a[0]; b`; {FAILS[1:]}", 1),
        (f"- A fact [note: write `{FAILS}` there].", 0),
        (f"- A fact. \\{FAILS[:-1]}\\]", 1),
        (f'\n> A fact. [check: {LIMITS}\n> lacks "MAX_ROWS\n> = 500"]', 1),
        (f'\n| A | B |\n|---|---|\n| x [check: {LIMITS} lacks "*b* \\| __c__"] | y |\n| x | y | {FAILS}', 2),
        (f"- Write `{FAILS}` or ``{FAILS}``. ~~{FAILS}~~ <!-- {FAILS} -->", 0),
        (f"\n```\n{FAILS}\n```", 0),
        ("- Ask first [check: with Ops] [check: that the bucket exists] [check: https://example.com/a]", 0),
        ('- See [check: gone.py exists](invoices.md), and the form [check: PATH has "TEXT"].', 0),
        (f"- A fact. {FAILS} <!-- memtend: ignore failed-check -->", 0),
    ],
)
def test_where_a_check_is_read(coded, text, count):
    found = failed(coded, text)
    assert [finding["severity"] for finding in found] == ["warning"] * count


@pytest.mark.parametrize(
    "statement",
    [
        f"{LIMITS} has MAX_ROWS",
        f'{LIMITS} contains "MAX_ROWS"',
        f'{LIMITS} has "MAX_ROWS',
        f'{LIMITS} has ""',
        LIMITS,
        'has "MAX_ROWS"',
        "../outside.txt exists",
        "/srv/outside.txt is absent",
        '.git/config has "core"',
        f'{NOTE} has "CDN"',
    ],
)
def test_a_malformed_check_shows_the_right_form(coded, statement):
    (finding,) = failed(coded, f"- A fact. [check: {statement}]")
    assert finding["severity"] == "error"
    assert finding["blocking"] is True
    assert 'PATH has "TEXT"' in finding["hint"]


def test_ignored_files_and_links_out_of_the_repo_tell_nothing(coded, tmp_path):
    (tmp_path / "outside.txt").write_text("plum")
    coded.write({"local.env": "plum"})
    (coded.root / "out").symlink_to(tmp_path / "outside.txt")
    (coded.root / "in").symlink_to("local.env")
    for path in ("local.env", "out", "in"):
        right, wrong = (failed(coded, f'- A fact. [check: {path} has "{word}"]') for word in ("plum", "pear"))
        assert right[0]["message"].replace("plum", "pear") == wrong[0]["message"]


def test_a_credential_in_a_check_is_not_repeated(coded):
    coded.append(NOTE, f'- A fact. [check: {LIMITS} has "postgres://reports:{password()}@db.shop.internal/x"]\n')
    result = coded.memtend("check")
    assert "credential" in result.out
    assert password() not in result.output


@pytest.mark.parametrize(
    "data", [codecs.BOM_UTF8 + b"A = 1\r\nB = 2\r\n", "A = 1\nB = 2".encode("utf-16"), b"A = 1\nB = 2 # \xe9"]
)
def test_code_is_read_however_it_was_saved(coded, data):
    coded.write({LIMITS: data})
    assert failed(coded, f'- A fact. [check: {LIMITS} has "A = 1 B = 2"]') == []


@pytest.mark.parametrize(
    ("text", "code", "holds"),
    [
        ("RATE = 0", "RATE = 0.25", False),
        ("RATE = 0", "RATE = 0x1F", False),
        ("RATE = 5", "RATE = 5e3", False),
        ("RATE = 5", "RATE = 5_000", False),
        ("5)", "rate(1.5)", False),
        ("5)", "rate(-5)", False),
        ("v1.2", "v1.2.3", False),
        ("RATE = 5", "RATE = 5.0", True),
        ("RATE = 5", "RATE = 5, 6", True),
        ("wait 5", "wait 5.", True),
    ],
)
def test_a_number_is_whole(store, text, code, holds):
    store.write({LIMITS: f"{code}\n", NOTE: f'{UPLOADS}- A fact. [check: {LIMITS} has "{text}"]\n'})
    assert bool(store.findings(rule="failed-check")) != holds


def test_a_record_is_not_tested(coded):
    coded.write({"memory/archive/old.md": f"- A fact. {FAILS}\n"})
    assert coded.findings(rule="failed-check") == []


@pytest.mark.parametrize(
    ("check", "change", "cause"),
    [
        (HAS, {LIMITS: "import os\nMAX_ROWS = 5000\n"}, (LIMITS, 2)),
        (HAS, {LIMITS: None}, (LIMITS, 2)),
        ('[check: src lacks "pickle"]', {"src/io.py": "\n\nimport pickle\n"}, ("src/io.py", 3)),
        ("[check: db/steps/015_* is absent]", {"db/steps/015_a.sql": ""}, ("db/steps/015_a.sql", 1)),
    ],
)
def test_only_the_change_that_breaks_it_is_blocked(coded, check, change, cause):
    base = coded.commit({NOTE: f"{UPLOADS}- A fact. {check}\n"})
    coded.stage(change)
    (finding,) = check_change(staged_change(workspace_of(coded.root)), date.fromisoformat(TODAY)).findings
    assert finding.rule.id == "failed-check"
    assert finding.blocking is True
    assert finding.cause == cause
    broken = coded.commit()
    assert coded.blocking("--since", base) == [("failed-check", NOTE)]
    coded.append(NOTE, "- Tokens are single use.\n").stage({cause[0]: "import pickle\n"})
    assert coded.blocking("--staged") == []
    coded.commit()
    assert coded.blocking("--since", broken) == []


def test_a_new_review_date_does_not_excuse_the_change_that_breaks_it(coded):
    note = f"{UPLOADS}- A fact. {HAS}\n"
    coded.commit({NOTE: note})
    coded.stage({NOTE: note.replace("\n---", f"\nlast_reviewed: {TODAY}\n---"), LIMITS: "MAX_ROWS = 9\n"})
    assert coded.blocking("--staged") == [("failed-check", NOTE)]


def test_a_note_that_brings_a_failing_check_is_blocked(coded):
    coded.append(NOTE, f"- A fact. {FAILS}\n").stage()
    assert coded.blocking("--staged") == [("failed-check", NOTE)]


def test_a_file_outside_a_sparse_checkout_is_read_from_git(coded):
    coded.commit({NOTE: f"{UPLOADS}- A fact. {FAILS} [check: src exists]\n- Two. [check: db/** is absent]\n"})
    coded.git("sparse-checkout", "set", "memory")
    assert [finding["line"] for finding in coded.findings(rule="failed-check")] == [LINE, LINE + 1]


def test_a_partial_clone_fetches_nothing(coded, tmp_path):
    base = coded.git("rev-parse", "HEAD").strip()
    coded.commit({NOTE: f"{UPLOADS}- A fact. {FAILS}\n"})
    coded.git("config", "uploadpack.allowFilter", "true")
    clone = coded.clone(tmp_path / "partial", "--filter=blob:none", "--sparse")
    clone.git("sparse-checkout", "set", "memory")
    clone.git("show", f"{base}:{NOTE}")
    objects = clone.git("count-objects", "-v")
    result = clone.memtend("check", "--since", base)
    assert result.code == 0
    assert clone.git("count-objects", "-v") == objects
    assert "missing from this clone" in result.out


def test_a_blob_that_the_clone_lacks_is_no_failure(coded):
    coded.append(NOTE, f"- A fact. {FAILS}\n").stage()
    blob = coded.git("rev-parse", f"HEAD:{LIMITS}").strip()
    (coded.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert coded.blocking("--staged") == []


@pytest.mark.parametrize(("check", "rules"), [(HAS, []), (FAILS, ["pinned"]), ("", ["pinned"])])
def test_a_check_that_holds_excuses_a_pinned_fact(coded, check, rules):
    coded.append(NOTE, f"- The highest migration is 0014. {check}\n")
    found = coded.findings("--check", "dated-facts")
    assert [finding["rule"] for finding in found] == rules
    assert all("explain pinned`" in finding["hint"] for finding in found)
    assert "[check: PATH" in " ".join(coded.memtend("explain", "pinned").out.split())


def test_quoted_code_is_no_tail_and_hides_none(coded):
    coded.append(NOTE, f'- One. [check: {LIMITS} has "x; until: 2020-01-01"]\n')
    coded.append(NOTE, f'- Two. [check: {LIMITS} has "a[0]"; until: 2026-01-01]\n')
    assert [(finding["rule"], finding["line"]) for finding in coded.findings()] == [("expired", LINE + 1)]


def test_search_does_not_match_the_words_of_a_check(coded):
    coded.append(NOTE, '- A fact. [check: db has "docks"]\n')
    assert coded.memtend("find", "docks").code == 1


@given(st.lists(st.sampled_from(["[check: ", "a.py", " has ", " exists", '"', "\\", "]", "[", "; ", "`", "\n", "“"])))
def test_any_text_is_read_and_keeps_its_offsets(pieces):
    text = "".join(pieces)
    assert [len(line) for line in without_checks(text).split("\n")] == [len(line) for line in text.split("\n")]
    assert parse(text).verb in ("", "has", "exists")


def test_write_attaches_a_check_once_to_new_and_known_facts(coded):
    known, new = "The CDN rejects one request right after each deploy.", "The highest migration is 0014."
    command = "write", "uploads", "--fact", known, new, "--check", "db/steps/015_* is absent"
    assert "Attached a check to 1 fact" in coded.memtend(*command).out
    assert coded.memtend(*command).code == 0
    tail = " [check: db/steps/015_* is absent]\n"
    assert coded.read(NOTE).endswith(f"\n\n- {known}{tail}- {new}{tail}")
    assert coded.findings() == []


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["--check", FAILS], 1, "does not hold"),
        (["--check", "../x exists"], 1, "leaves it"),
        (["--fact", f"Rows are few. {FAILS}"], 1, "does not hold"),
        (["--check", "ask around"], 2, 'PATH has "TEXT"'),
        (["--check", HAS, "--scope", "user"], 2, "user scope"),
    ],
)
def test_write_refuses_a_check_that_does_not_hold(coded, arguments, code, said):
    result = coded.memtend("write", "uploads", "--fact", "Rows come in batches.", *arguments)
    assert result.code == code
    assert coded.status() == ""
    assert said in result.output
