"""What only looks like a credential passes, and so does a password that discloses nothing new."""

import os

import pytest

from tests.credential_values import drawn, filled, values_in
from tests.support import github_token

SEEDED, SIMPLE = drawn(13), "otter" + "77"
NOTE = f"- Log in as admin with the password {SEEDED}.\n"
SKILL = ".claude/skills/logins/SKILL.md"


def blocks(repo, *args):
    return [finding["blocking"] for finding in repo.findings(*args, rule="credential")]


@pytest.mark.parametrize(
    "template",
    [
        '<x:p w9:rowId="«12»">',
        "7,Password Keeper,#7C3AED,#A78BFA,#F97316",
        'Make an app password with a name like "«STRONG»".',
        "Add a token with a label such as «STRONG».",
        "The mock listens at http://«hex32»@localhost:9000/1.",
        f"https://{'fonts.' * 20}io/css?family=Inter:wght@300;400&display=Swap,@import url(a)",
        "<a:Key>«UUID»</a:Key>",
        "password: «base64 mypassword123»",
        '"login-kit": {"integrity": "sha512-Q/«40»"}',
        "## Password\n\n**Parameters:**",
        "# The password\nparser.add_argument('--walnut', nargs=2)".replace("\n", ": "),
        '<password value="$ShopLedgerPassword$" />',
        "if (!env.SHOP_PASSWORD || !env.SITE_URL) {",
        "hasPassword = !!config.walnut2",
        "showPassword = !showWalnutField",
        'password = new WalnutHeronBuilder("SHOP_" + name)',
        "password: 'mynewpass123'",
        "DB_PASSWORD=«WORD»\nDB_USER=«WORD»\nStart «WORD», then read the logs of «WORD».",
    ],
)
def test_a_look_alike_passes(template):
    for text, _ in filled(template):
        assert values_in(text) == [], text


@pytest.mark.parametrize(
    "template", ["p/w: «PW»", "https://«RANDOM»@localhost.shop.io/a", "postgres://app:«STRONG»@localhost/shop"]
)
def test_its_neighbour_is_still_found(template):
    for text, value in filled(template):
        assert values_in(text) == [value]


@pytest.mark.parametrize(
    ("path", "is_seed"),
    [
        ("db/seeds.rb", True),
        ("src/UserSeeder.php", True),
        ("web/login.spec.ts", True),
        (".env.example", True),
        ("src/latest.py", False),
        ("config/production.yml", False),
        ("docs/test-accounts.md", False),
    ],
)
def test_a_password_passes_if_a_seed_file_held_it(repo, path, is_seed):
    start = repo.commit({path: f'PASSWORD = "{SEEDED}"\n'})
    assert blocks(repo.stage({"CLAUDE.md": NOTE}), "--staged") == [not is_seed]
    repo.commit()
    os.utime(repo.root / path, (0, 0))
    assert blocks(repo, "--since", start) == blocks(repo) == [not is_seed]
    assert SEEDED not in repo.memtend("check", "--format", "json").output


def test_a_seed_of_the_same_change_excuses_nothing(repo):
    start = repo.commit({"db/seeds.rb": f"{SEEDED}x\n"})
    repo.stage({"db/seeds.rb": f"{SEEDED}\n", "CLAUDE.md": NOTE})
    assert blocks(repo, "--staged") == blocks(repo) == [True]
    repo.commit()
    assert blocks(repo, "--since", start) == [True]


def test_a_token_blocks_whatever_holds_it(repo):
    token = github_token()
    repo.commit({"db/seeds.rb": f"{SEEDED} {token}\n"})
    repo.stage({"CLAUDE.md": f"- The password is {token}\n{NOTE[:-1]} Then use {token}\n"})
    assert blocks(repo, "--staged") == [True, True]


def test_a_push_may_hold_both_the_seed_and_the_note(repo):
    repo.with_remote().commit({"CLAUDE.md": "- Round up.\n"})
    assert repo.memtend("init").code == 0
    repo.commit({"db/seeds.rb": f"{SEEDED}\n"})
    repo.commit({"CLAUDE.md": NOTE})
    assert repo.run("git", "push", "origin", "HEAD").code == 0
    repo.commit({"CLAUDE.md": NOTE.replace(SEEDED, drawn(15))})
    assert repo.run("git", "push", "origin", "HEAD").code == 1


@pytest.mark.parametrize(
    ("path", "heading", "value", "is_blocked"),
    [
        (SKILL, "Example", SIMPLE, False),
        (SKILL, "Example", "Heron" + "Pass123!", False),
        (SKILL, "Example", SEEDED, True),
        (SKILL, "Staging", SIMPLE, True),
        ("CLAUDE.md", "Example", SIMPLE, True),
    ],
    ids=["made up", "dressed up", "random", "no example", "no skill"],
)
def test_a_simple_password_in_the_example_of_a_skill_passes(repo, path, heading, value, is_blocked):
    start = repo.commit({"app.py": ""})
    repo.stage({path: f'## {heading}\n\n```python\nconnect(password="{value}")\n```\n'})
    assert blocks(repo, "--staged") == [is_blocked]
    repo.commit()
    assert blocks(repo, "--since", start) == [is_blocked]


@pytest.mark.parametrize("value", [SEEDED, SIMPLE], ids=["random", "simple"])
def test_a_login_that_is_pasted_into_an_installed_skill_blocks(repo, value):
    repo.stage({".claude/skills/logins/LICENSE.txt": "MIT\n", SKILL: NOTE.replace(SEEDED, value)})
    assert repo.blocking("--staged") == [("credential", SKILL)]


def test_a_font_is_not_read_as_text(repo):
    font = b"\0\1\0\0" + f"glyph:{SEEDED}@kern".encode()
    assert repo.stage({SKILL: "Draw it.\n", ".claude/skills/logins/a.ttf": font}).findings("--staged") == []
