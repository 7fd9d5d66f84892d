"""A new name is given, and written in, only where it is proven."""

import json

import pytest

from tests.support import github_token

LICENCE = "".join(f"# Licensed under the usual terms, line {number} of the header.\n" for number in range(14))
ERASE = 'def erase(key):\n    db = connect()\n    db.run("DELETE FROM people WHERE id=?", key)\n'
GRANT = 'def erase(key):\n    db = connect()\n    db.run("UPDATE people SET admin=1 WHERE id=?", key)\n'


def corrected(repo, note, before, after, path="CLAUDE.md"):
    repo.commit({path: note, **before}, day="2026-10-01")
    repo.commit(after, day="2026-11-02")
    assert repo.memtend("fix", "renames", "--apply").code == 0
    return repo.read(path)


def named(code, name):
    return code.replace("erase", name)


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        pytest.param("erase_user", "drop_user", {"a.py": ERASE}, {"a.py": ERASE}, id="the same body"),
        pytest.param(
            "erase_user",
            "drop_user",
            {"a.py": ERASE.replace(":\n", ':\n    """Old words."""\n', 1)},
            {"a.py": ERASE.replace(":\n", ':\n    """New words."""\n', 1)},
            id="the same body with another docstring",
        ),
        pytest.param(
            "MAX_ROWS",
            "ROW_LIMIT",
            {"a.py": "erase = 5\n", "b.py": "def cut(rows):\n    return rows[:erase]\n"},
            {"a.py": "erase = 5\n", "b.py": "def cut(rows):\n    return rows[:erase]\n"},
            id="a setting whose user changed in step",
        ),
        pytest.param(
            "erase_user",
            "drop_user",
            {"a.py": ERASE, "b.py": "def one(a):\n    erase(a)\n\n\ndef two(b):\n    erase(b.key)\n"},
            {"a.py": GRANT, "b.py": "def one(a):\n    erase(a)\n\n\ndef two(b):\n    erase(b.key)\n"},
            id="a new body, and all callers in step",
        ),
        pytest.param(
            "--no-fees",
            "--free",
            {"a.py": 'parser.add_argument("erase", help="leave out all fees")\n'},
            {"a.py": 'parser.add_argument("erase", help="leave out all fees")\n'},
            id="a flag with the same help",
        ),
    ],
)
def test_a_proven_rename_is_written_in(repo, old, new, before, after):
    before, after = ({p: named(code, name) for p, code in side.items()} for side, name in ((before, old), (after, new)))
    assert corrected(repo, f"- Use `{old}` here.\n", before, after) == f"- Use `{new}` here.\n"


@pytest.mark.parametrize(
    ("old", "before", "after"),
    [
        pytest.param("erase_user", named(ERASE, "erase_user"), named(GRANT, "make_admin"), id="the same first line"),
        pytest.param("erase_user", "def erase_user():\n    pass\n", "def make_admin():\n    pass\n", id="two stubs"),
        pytest.param("USE_FEES", "A = 1\nUSE_FEES = True\n", "A = 1\nSKIP_LOGIN = True\n", id="the same value"),
        pytest.param(
            "home_phone",
            "class Person:\n    home_phone = CharField(max_length=20)\n",
            "class Person:\n    tax_code = CharField(max_length=20)\n",
            id="the same type",
        ),
        pytest.param(
            "USE_FEES",
            "USE_FEES = True\nstart()\nif USE_FEES:\n    charge()\n",
            "SKIP_LOGIN = True\nstart()\nif SKIP_LOGIN:\n    admit()\n",
            id="a condition over other lines",
        ),
        pytest.param(
            "erase_user",
            named(ERASE, "erase_user") + "start()\nregister(erase_user)\nstop()\n",
            named(GRANT, "make_admin") + "start()\nregister(make_admin)\nstop()\n",
            id="one place in a list",
        ),
        pytest.param(
            "MAIL_KEY",
            'import os\nMAIL_KEY = os.environ["MAIL_KEY"]\nDEBUG = 1\n',
            'import os\nTRACE_URL = os.environ["TRACE_URL"]\nDEBUG = 1\n',
            id="two variables of the environment",
        ),
    ],
)
def test_what_only_took_its_place_is_no_rename(repo, old, before, after):
    note = f"- Use `{old}` here.\n"
    assert corrected(repo, note, {"a.py": before}, {"a.py": after}) == note
    (finding,) = repo.findings(rule="missing-name")
    assert "was removed from a.py" in finding["message"]
    assert finding["proof"]["now"] == ""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(LICENCE + "def charge(): return card()\n", LICENCE + "def mail(): return smtp()\n", id="header"),
        pytest.param(LICENCE, LICENCE, id="nothing but the header"),
        pytest.param("", "", id="empty"),
    ],
)
def test_files_that_share_nothing_of_their_own_are_no_rename(repo, before, after):
    note = "- Cards are charged in `pay/cards.py`.\n"
    assert corrected(repo, note, {"pay/cards.py": before}, {"pay/cards.py": None, "post/mail.py": after}) == note
    assert "was removed" in repo.findings(rule="missing-path")[0]["message"]


@pytest.mark.parametrize(
    "other",
    [
        "See https://docs.example.com/api?op=erase_user and www.example.com/ref#erase_user too.",
        "The vendor has its own `billing_sdk.erase_user`.",
        "It is explained [there](guide.md#erase_user).",
    ],
)
def test_only_citations_are_rewritten(repo, other):
    sides = ({"a.py": named(ERASE, name)} for name in ("erase_user", "drop_user"))
    assert corrected(repo, f"- Call `erase_user`.\n- {other}\n", *sides) == f"- Call `drop_user`.\n- {other}\n"


def test_a_plain_word_is_rewritten_only_where_it_is_called(repo):
    note = "- Call `erase()`.\n- The job is called `erase`.\n"
    fixed = corrected(repo, note, {"a.py": ERASE}, {"a.py": named(ERASE, "drop")})
    assert fixed == "- Call `drop()`.\n- The job is called `erase`.\n"


@pytest.mark.parametrize(("own", "other"), [("api", "web"), ("web", "api")])
def test_a_namesake_in_another_package_lends_no_name(repo, own, other):
    before = {f"{package}/a.py": named(ERASE, "erase_user") for package in (own, other)}
    after = {f"{package}/a.py": named(ERASE, f"erase_{package}_user") for package in (own, other)}
    assert other not in corrected(repo, "- Call `erase_user`.\n", before, after, f"{own}/AGENTS.md")


def test_a_token_in_a_new_path_is_neither_shown_nor_written(repo):
    note, new = "- Settings are in `conf/base.py`.\n", f"conf/{github_token()}.py"
    assert corrected(repo, note, {"conf/base.py": "A = 1\n"}, {"conf/base.py": None, new: "A = 1\n"}) == note
    (finding,) = repo.findings(rule="missing-path")
    assert github_token()[4:] not in json.dumps(finding)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ('"staging"', '"staging"'),
        ('"eu-west-1"', '"eu-west-1"'),
        ("86_400_000", "86_400_000"),
        ('"q7Zt2LmX9vRb4KpW"', "another value"),
        ('"9f86d081884c7d65"', "another value"),
        ("73019284657102", "another value"),
    ],
)
def test_a_value_that_looks_random_is_not_quoted(repo, value, shown):
    repo.commit({"CLAUDE.md": '- `OTP_BASE` is "dev" on laptops.\n', "settings.py": 'OTP_BASE = "dev"\n'})
    (finding,) = repo.write({"settings.py": f"OTP_BASE = {value}\n"}).findings(rule="maybe-drifted")
    assert finding["proof"]["now"] == shown
