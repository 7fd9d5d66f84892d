"""Each kind of claim: what makes it false, what leaves it true, and the wording that is no claim at all."""

import json

import pytest

from memtend.checks.code_drift.places import doubts_and_places
from memtend.gate.snapshot import of_work_tree
from memtend.git.repo import find_repo
from memtend.stores.workspace import Workspace

FEES = "def round_fee(cents):\n    return cents // 5 * 5\n"
OTHER = "def total(items):\n    return sum(items)\n"
BASE = {"main.py": "print(1)\n"}


def package(**tables):
    return {"package.json": json.dumps({"name": "shop", **tables}, indent=2)}


def files(folder, names, ending=".py"):
    return {f"{folder}/{name}{ending}": f"{name.upper()} = 1\n" for name in names.split()}


def drift(repo, *args):
    return repo.findings("--check", "code-drift", *args)


def after(repo, text, before, then, note="CLAUDE.md"):
    repo.commit({note: f"{text}\n", **BASE, **before}, day="2026-10-01")
    commit = repo.commit(then, day="2026-11-02")
    return [f"{f['rule']}: {f['message']}".replace(f"{commit[:10]} (2026-11-02)", "C") for f in drift(repo)]


JOBS = "on: push\njobs:\n  {}:\n    steps:\n      - run: make\n"
TREE = "```\nsrc/\n├── cart.py\n├── fees.py\n{}└── tax.py\n```"
LOCKS = {"package-lock.json": None, "pnpm-lock.yaml": "lockfileVersion: 9\n"}
ROUTE = '@app.post("/carts/{cart_id}/empty")\ndef clear(cart_id):\n    pass\n'

FALSE = {
    "a path in bold": (
        "See **docs/fees.md**.",
        {"docs/fees.md": "Fees\n"},
        {"docs/fees.md": None},
        "missing-path: cites docs/fees.md, which was removed in C",
    ),
    **{
        f"a file that is attached as {link}": (
            f"Follow {link} here.",
            files("jobs", "mail post"),
            {"jobs/mail.py": None},
            "missing-path: cites jobs/mail.py, which was removed in C",
        )
        for link in ("[the job](mdc:jobs/mail.py)", "#file:jobs/mail.py", "#[[file:jobs/mail.py]]")
    },
    "a folder that was emptied into the one above": (
        "See `web/forms/`.",
        {"web/forms/fees.py": FEES, "web/page.py": OTHER},
        {"web/forms/fees.py": None, "web/fees.py": FEES},
        "missing-path: cites web/forms/, which was removed in C",
    ),
    "a library beside a plugin of its name": (
        "It uses React 18.",
        package(dependencies={"@maps/react": "^3.0.1", "react": "^18.2.0"}),
        package(dependencies={"@maps/react": "^3.0.1", "react": "^19.1.0"}),
        "maybe-drifted: cites `React 18`, which changed in C and is now 19.1.0 in package.json",
    ),
    "a real file as an example": (
        "Keep jobs small, e.g. `jobs/mail.py`.",
        files("jobs", "mail post"),
        {"jobs/mail.py": None},
        "missing-path: cites jobs/mail.py, which was removed in C",
    ),
    "a step before a commit": (
        "## Before you commit\n\n- Run `jobs/mail.py`.",
        files("jobs", "mail post"),
        {"jobs/mail.py": None},
        "missing-path: cites jobs/mail.py, which was removed in C",
    ),
    "a folder that was split up": (
        "See `web/app/`.",
        files("web/app", "a b c"),
        {**dict.fromkeys(files("web/app", "a b c")), **files("web/data", "a b"), **files("web/pages", "c")},
        "missing-path: cites web/app/, which was removed in C",
    ),
    "a path with spaces": (
        "See `My Art/tax form.py`.",
        {"My Art/tax form.py": FEES},
        {"My Art/tax form.py": None},
        "missing-path: cites My Art/tax form.py, which was removed in C",
    ),
    "a module without its ending": (
        "Prices come from `shop/fees`.",
        {"src/shop/fees.py": FEES},
        {"src/shop/fees.py": None},
        "missing-path: cites shop/fees, which was removed in C",
    ),
    "a glob": (
        "Jobs are `jobs/*.py`.",
        files("jobs", "mail"),
        {"jobs/mail.py": None, "jobs/mail.go": ""},
        "missing-path: cites jobs/*.py, which was removed in C; no file matches this glob any more",
    ),
    "a name that moved": (
        "`round_fee` in `fees.py` rounds.",
        {"fees.py": FEES + OTHER},
        {"fees.py": OTHER, "coins.py": FEES},
        "maybe-drifted: cites `round_fee`, which was removed from fees.py in C; it is now declared in coins.py",
    ),
    "a name before an arrow": (
        "It runs `round_fee` → `total`.",
        {"fees.py": FEES + OTHER},
        {"fees.py": OTHER},
        "missing-name: cites `round_fee`, which was removed from fees.py in C",
    ),
    "a declared route": (
        "Call `POST /api/carts/:id/empty`.",
        {"api.py": ROUTE},
        {"api.py": OTHER},
        "missing-name: cites `/api/carts/:id/empty`, which was removed from api.py in C",
    ),
    "a route that is a file": (
        "Call `GET /api/carts/{id}/sum`.",
        {"app/api/carts/[id]/sum/route.ts": "x\n"},
        {"app/api/carts/[id]/sum/route.ts": None},
        "missing-name: cites `/api/carts/{id}/sum`, which was removed from app/api/carts/[id]/sum/route.ts in C",
    ),
    "a composer script": (
        "Run `composer lint`.",
        {"composer.json": '{"scripts": {"lint": "phpcs"}}'},
        {"composer.json": '{"scripts": {"style": "phpcs"}}'},
        "missing-command: cites `lint`, which was renamed in C and is now `style` in composer.json",
    ),
    "an extra that became a group": (
        "Run `uv sync --extra docs`.",
        {"pyproject.toml": "[project.optional-dependencies]\ndocs = []\n"},
        {"pyproject.toml": "[dependency-groups]\ndocs = []\n"},
        "missing-command: cites `docs`, which was removed from pyproject.toml in C",
    ),
    "a job": (
        "The CI job `lint-web` must pass.",
        {".github/workflows/ci.yml": JOBS.format("lint-web")},
        {".github/workflows/ci.yml": JOBS.format("all")},
        "missing-command: cites `lint-web`, which was removed from .github/workflows/ci.yml in C",
    ),
    "a script with a new body": (
        "Run `npm test`.",
        package(scripts={"test": "cypress run"}),
        package(scripts={"test": "vitest", "e2e": "cypress run"}),
        "maybe-drifted: cites `test`, which went out of date in C; what it ran is now `e2e`",
    ),
    "a slash command": (
        "Ship with `/release`.",
        {".claude/commands/release.md": "Tag it.\n"},
        {".claude/commands/release.md": None},
        "missing-command: cites `release`, which was removed from .claude/commands/release.md in C",
    ),
    "a package manager": (
        "Install with `npm ci`.",
        {"package-lock.json": "{}"},
        LOCKS,
        "missing-command: cites `npm ci`, which went out of date in C; the repo uses pnpm now",
    ),
    "a library": (
        "- Dates: Luxon",
        package(dependencies={"luxon": "^3"}),
        package(),
        "maybe-drifted: cites `Luxon`, which was removed from package.json in C",
    ),
    "a minimum": (
        "It needs Python 3.9+.",
        {"pyproject.toml": '[project]\nrequires-python = ">=3.9"\n'},
        {"pyproject.toml": '[project]\nrequires-python = ">=3.11"\n'},
        "maybe-drifted: cites `Python 3.9`, which changed in C and is now 3.11 in pyproject.toml",
    ),
    "a version in an image": (
        "It runs on Postgres 15.",
        {"compose.yml": "services:\n  db:\n    image: postgres:15\n"},
        {"compose.yml": "services:\n  db:\n    image: postgres:17\n"},
        "maybe-drifted: cites `Postgres 15`, which changed in C and is now 17 in compose.yml",
    ),
    "its own version": (
        "Current version: 1.4.0",
        package(version="1.4.0"),
        package(version="2.0.0"),
        "maybe-drifted: cites `1.4.0`, which changed in C and is now 2.0.0 in package.json",
    ),
    "a word as a value": (
        "- shadowing: warn",
        {"lint.yml": "shadowing: warn\n"},
        {"lint.yml": "shadowing: deny\n"},
        "maybe-drifted: cites `shadowing = warn`, which changed in C and is now deny in lint.yml",
    ),
    "a value with a copy": (
        "`MAX_FEE` is 5 in `fees.py`.",
        {"fees.py": "MAX_FEE = 5\n", "old.py": "MAX_FEE = 5\n"},
        {"fees.py": "MAX_FEE = 9\n"},
        "maybe-drifted: cites `MAX_FEE = 5`, which changed in C and is now 9 in fees.py",
    ),
    "a limit in prose": (
        "The line length is 90.",
        {"ruff.toml": "line-length = 90\n"},
        {"ruff.toml": "line-length = 120\n"},
        "maybe-drifted: cites `length 90`, which changed in C and is now 120 in ruff.toml",
    ),
    "a line with its text": (
        "See `wait(tries * 2)` at `up.py:1`.",
        {"up.py": "wait(tries * 2)\n"},
        {"up.py": "\n" * 20 + "wait(tries * 2)\n"},
        "maybe-drifted: cites `wait(tries * 2) at up.py:1`, which changed in C and is now line 21 in up.py",
    ),
    "text quoted from a file": (
        '`guide.md` says "Count the coins twice".',
        {"guide.md": "Count the coins twice.\n"},
        {"guide.md": "Weigh them.\n"},
        "maybe-drifted: cites `Count the coins twice`, which was removed from guide.md in C",
    ),
    "a heading": (
        "See [fees](guide.md#late-fees).",
        {"guide.md": "## Late fees\n"},
        {"guide.md": "## Fines\n"},
        "maybe-drifted: cites `guide.md#late-fees`, which was removed from guide.md in C",
    ),
    "a count": (
        "`jobs/` has three modules.",
        files("jobs", "a b c"),
        files("jobs", "d e"),
        "maybe-drifted: cites `three modules`, which changed in C and is now 5 in jobs",
    ),
    "a count in a tree": (
        "```\nsrc/\n└── jobs/   # 3 modules\n```",
        files("src/jobs", "a b c"),
        files("src/jobs", "d"),
        "maybe-drifted: cites `3 modules`, which changed in C and is now 4 in src/jobs",
    ),
    "a complete tree": (
        TREE.format(""),
        files("src", "cart fees tax"),
        files("src", "mail post"),
        "maybe-drifted: has a list of all that is in src/, which went out of date in C; "
        "it lacks 2 entries, such as mail.py and post.py",
    ),
    "an absence": (
        "There is no `Dockerfile` yet.",
        {},
        {"Dockerfile": "FROM scratch\n"},
        "maybe-drifted: cites `no Dockerfile`, which went out of date in C; there is Dockerfile",
    ),
    "a file that never was": (
        "- `jobs/mail.py`\n- `jobs/post.py`\n- `jobs/fax.py`",
        files("jobs", "mail post"),
        {},
        "maybe-drifted: cites `jobs/fax.py`, which no commit has had",
    ),
}

GONE = {"fees.py": FEES}, {"fees.py": OTHER}
NEWER_GO = (
    {"go.mod": "module shop\n\ngo 1.22\n", ".tool-versions": "golang 1.22.1\n"},
    {"go.mod": "module shop\n\ngo 1.25\n", ".tool-versions": "golang 1.25.1\n"},
)
TRUE = {
    "a version in a dated aside": ("This took a day to find (2026-06, Go 1.22).", *NEWER_GO),
    "a name in a quoted example": ('Name the place (e.g. "Mend the cents in `round_fee`").', *GONE),
    "a version that another library has by chance": (
        "Keep the form library pinned to 4.1.0.",
        package(dependencies={"luxon": "4.1.0"}),
        package(dependencies={"luxon": "4.4.0"}),
    ),
    "a rule against bringing it back": ("Do not recreate a global `round_fee` helper.", *GONE),
    "a path of the projects that are made from a template": (
        "Tools live in `src/tools/`.",
        files("src/tools", "saw"),
        {"src/tools/saw.py": None, **files("templates/src/tools", "saw")},
    ),
    "a call on a variable of another name": (
        "Fall back on `document.execCommand('copy')`.",
        {"copy.js": "export const copy = () => document.execCommand('copy');\n"},
        {"copy.js": "const page = document;\nexport const copy = () => page.execCommand('copy');\n"},
    ),
    "a word that only ends like a method": (
        "The build TARGET /carts/:id/empty is fixed.",
        {"app.py": ROUTE},
        {"app.py": OTHER},
    ),
    "what a version brought": ("Prefer Go 1.22+ features in new code.", *NEWER_GO),
    "the version that brought something": ("Loop variables are fresh since Go 1.22.", *NEWER_GO),
    "a product that is named like a file": (
        "Tasks are kept with chores.md here.",
        {"chores.md": "Tasks\n", **package(name="chores.md")},
        {"chores.md": None},
    ),
    "a library that the code still imports": (
        "- Dates: Luxon",
        package(dependencies={"luxon": "^3"}),
        {**package(), "a.js": 'import "luxon";\n'},
    ),
    "a minimum against a pin": ("It needs Node 18+.", {".nvmrc": "18\n"}, {".nvmrc": "22\n"}),
    "a version above the minimum": (
        "We use Django 5.1.",
        {"requirements.txt": "django==5.1\n"},
        {"requirements.txt": "django>=4.2\n"},
    ),
    "a global install": ("Get it with `npm install -g serve`.", {"package-lock.json": "{}"}, LOCKS),
    "a script that calls its old body": (
        "Run `npm test`.",
        package(scripts={"test": "cypress run"}),
        package(scripts={"test": "npm run e2e", "e2e": "cypress run"}),
    ),
    "a task that became a file": (
        "Run `mise run db:seed`.",
        {"mise.toml": '[tasks."db:seed"]\nrun = "x"\n'},
        {"mise.toml": "", "mise-tasks/db/seed": "x\n"},
    ),
    "a route that got a prefix": (
        "Call `POST /api/carts/:id/empty`.",
        {"api.py": ROUTE},
        {"api.py": ROUTE.replace("/carts/{cart_id}", "")},
    ),
    "a tree that says it is partial": (
        TREE.format("├── ...\n"),
        files("src", "cart fees tax"),
        files("src", "mail post"),
    ),
    "a tree that always was partial": (TREE.format(""), files("src", "cart fees tax vat"), files("src", "mail post")),
    "a list of key files": (
        "## Key files\n\n- `src/cart.py`\n- `src/fees.py`\n- `src/tax.py`",
        files("src", "cart fees tax"),
        files("src", "mail post"),
    ),
    "a count of something else": ("`jobs/` allows 3 retries.", files("jobs", "a b c"), files("jobs", "d e")),
    "an absence in one place": ("There is no `Dockerfile` in the image.", {}, {"Dockerfile": "FROM scratch\n"}),
    "a file to create": (
        "- `jobs/mail.py`\n- `jobs/post.py`\n- `jobs/fax.py`: create it first",
        files("jobs", "mail post"),
        {},
    ),
    "a path below its item's folder": (
        "- `web/`: starts at `src/app.py`",
        {**files("src", "app"), **files("web/src", "app")},
        {"src/app.py": None},
    ),
    "a file of state": ("Track it in `run/state.json`.", {"run/state.json": "{}"}, {"run/state.json": None}),
    "a signature whose caller went": (
        "Use `round_fee(cents)`.",
        {"fees.py": "def round_fee(cents: int):\n    pass\n", "a.py": "x = round_fee(cents)\n"},
        {"a.py": None},
    ),
    "a flag of another program": ("Run `git push --force`.", {"cli.py": 'p.add_argument("--force")\n'}, {"cli.py": ""}),
    "a flag of another subcommand": (
        "Run `shop load --force`.",
        {"bill.py": 'p.add_argument("--force")\n'},
        {"bill.py": ""},
    ),
    "a variable of a runtime": (
        "Set `RUST_LOG` to see more.",
        {".env.example": "RUST_LOG=info\n"},
        {".env.example": ""},
    ),
    "a variable of a dependency": (
        "Set `PRISMA_QUIET`.",
        {**package(dependencies={"prisma": "6"}), ".env.example": "PRISMA_QUIET=1\n"},
        {".env.example": ""},
    ),
    "gone, further on": (
        "`round_fee` makes the price of a basket fit the coins in the till. It has since been removed.",
        *GONE,
    ),
    "gone, in Chinese": ("`round_fee` 已于去年退役。", *GONE),
    "a table of old and new": ("| Old name | New name |\n|---|---|\n| `round_fee` | `to_coins` |", *GONE),
    "a rename with an arrow": ("## Migration\n\n- `round_fee` → `to_coins`", *GONE),
    "an example in German": ("## Beispiel\n\n```\nround_fee(7)\n```", *GONE),
    "a sample's own variable": (
        "```js\nconst lateFee = 2;\nbill(lateFee);\n```",
        {"a.js": "const lateFee = 1;\n"},
        {"a.js": ""},
    ),
    "a sample's word that was some local": (
        "```js\nbill(lateFee);\n```",
        {"a.js": "  const lateFee = 1;\n"},
        {"a.js": ""},
    ),
    "a flag under another program's heading": (
        "## Using git\n\n- `--force` rewrites.",
        {"cli.py": 'p.add_argument("--force")\n'},
        {"cli.py": ""},
    ),
    "the subject of a sample test": ("```js\nit('rounds', () => expect(round_fee(7)));\n```", *GONE),
    "a sample of what not to do": ("```py\n# Bad: it loses cents\nround_fee(7)\n```", *GONE),
    "a fence that is introduced as an example": ("Example:\n\n```\nround_fee(7)\n```", *GONE),
    "a file that a sample passes": ("```py\nload('src/fees.py')\n```", files("src", "fees"), {"src/fees.py": None}),
    "the end of a planned move": ("- `a/fees.py` → `src/fees.py`", files("src", "fees"), {"src/fees.py": None}),
    "a rewrite of code": ("`wait(tries * 2)` is slow → use `wait(1)`.", {"up.py": "wait(tries * 2)\n"}, {"up.py": ""}),
    "a skill from elsewhere": (
        "Use the bundled `release` skill.",
        {".claude/commands/release.md": "Tag it.\n"},
        {".claude/commands/release.md": None},
    ),
    "a choice of package managers": ("Run `npm ci` or `pnpm install`.", {"package-lock.json": "{}"}, LOCKS),
    "a folder that a host looks into": (
        "Read any of `.claude/rules/`.",
        {".claude/rules/a.txt": ""},
        {".claude/rules/a.txt": None},
    ),
    "a variable that left the file beside it": (
        "`run.py` fills in `OUT_DIR`.",
        {"run.py": "OUT_DIR = 1\n", "fill.py": "OUT_DIR = 1\n"},
        {"run.py": ""},
    ),
    "the code before a rewrite": ("## Before\n\n```\nround_fee(7)\n```", *GONE),
    "a program that another language now provides": (
        "Run `dock sync`.",
        {"pyproject.toml": '[project.scripts]\ndock = "dock:main"\n'},
        {"pyproject.toml": None, **package(bin={"dock": "cli.js"})},
    ),
    "a plan": ("## Proposed layout\n\n- `round_fee` goes to the till.", *GONE),
}


@pytest.mark.parametrize("case", FALSE)
def test_a_claim_that_has_become_false(repo, case):
    *story, finding = FALSE[case]
    assert after(repo, *story) == [finding]


@pytest.mark.parametrize("case", TRUE)
def test_a_note_that_is_left_alone(repo, case):
    assert after(repo, *TRUE[case]) == []


# Lines move in most commits, no commit ends what never was, and a commit of prose alone reads no note but its own.
UNANNOUNCED = ("a line with its text", "a file that never was", "a heading", "text quoted from a file")


@pytest.mark.parametrize("case", [case for case in FALSE if case not in UNANNOUNCED])
def test_the_commit_that_makes_a_claim_false_is_told(repo, case):
    text, before, then, finding = FALSE[case]
    repo.commit({"CLAUDE.md": f"{text}\n", **BASE, **before})
    (found,) = drift(repo.stage(then), "--staged")
    assert found["rule"] == finding.partition(":")[0]
    assert "this change" in found["message"]


def test_a_namesake_in_another_package_hides_nothing(repo):
    before = {"api/fees.py": FEES, "web/fees.py": FEES}
    assert after(repo, "Use `round_fee`.", before, {"api/fees.py": OTHER}, "api/AGENTS.md") == [
        "missing-name: cites `round_fee`, which was removed from api/fees.py in C"
    ]


def test_a_path_in_a_skill_may_start_at_its_folder(repo):
    skill, script = ".claude/skills/till/SKILL.md", ".claude/skills/till/scripts/count.py"
    text = "---\nname: till\ndescription: Use when closing the till\n---\n\nRun `scripts/count.py`."
    assert after(repo, text, {script: FEES, "scripts/count.py": OTHER}, {"scripts/count.py": None}, skill) == []
    repo.commit({script: None})
    assert [finding["proof"]["cited"] for finding in drift(repo)] == ["scripts/count.py"]


def test_a_skill_is_held_to_its_commands_but_not_to_what_it_teaches(repo):
    text = "---\nname: till\ndescription: Use when closing the till\n---\n\nWrite `wait(tries * 2)`.\n\n"
    text += "```py\nround_fee(7)\n```\n\n```sh\npython src/fees.py\n```"
    before = {"src/fees.py": f"{FEES}wait(tries * 2)\n"}
    assert after(repo, text, before, {"src/fees.py": None}, ".claude/skills/till/SKILL.md") == [
        "missing-path: cites src/fees.py, which was removed in C"
    ]


def test_an_archived_instruction_file_is_a_record(repo):
    assert after(repo, "Use `round_fee`.", *GONE, "archive/till/CLAUDE.md") == []


def test_a_path_may_lead_through_a_symlink(repo):
    repo.commit({"CLAUDE.md": "See `src/fees.py`.\n", "src/fees.py": FEES})
    repo.git("mv", "src", "lib")
    (repo.root / "src").symlink_to("lib")
    repo.commit()
    assert drift(repo) == []


def test_a_value_that_was_removed_and_came_back_as_another(repo):
    after(repo, "`MAX_FEE` is 5.", {"fees.py": "MAX_FEE = 5\n"}, {"fees.py": ""})
    repo.commit({"limits.py": "MAX_FEE = 9\n"})
    assert [finding["proof"]["now"] for finding in drift(repo)] == ["9"]


def test_a_name_is_followed_to_the_file_that_lost_it(repo):
    after(repo, "Use `round_fee`.", {"fees.py": FEES}, {"fees.py": None, "coins.py": FEES})
    commit = repo.commit({"coins.py": OTHER})
    assert [(each["proof"]["path"], each["proof"]["commit"]) for each in drift(repo)] == [("coins.py", commit)]


def test_a_rebase_does_not_make_a_note_younger(repo):
    repo.commit({"fees.py": FEES, "CLAUDE.md": "- Be kind.\n"}, day="2026-06-01")
    repo.git("switch", "-qc", "side")
    repo.commit({"CLAUDE.md": "- Be kind.\n- Use `round_fee`.\n"}, day="2026-06-02")
    repo.git("switch", "-q", "-")
    repo.commit({"fees.py": OTHER}, day="2026-07-01")
    repo.git("rebase", "-q", "main", "side")
    assert [finding["line"] for finding in drift(repo)] == [2]


def test_a_fact_that_is_being_written_is_tested_against_what_the_code_once_had(repo):
    repo.commit({"src/fees.py": FEES, "CLAUDE.md": "- Be kind.\n"}, day="2026-01-01")
    repo.commit({"src/fees.py": FEES.replace("round_fee", "to_coins")}, day="2026-02-01")
    repo.commit(BASE, day="2026-10-01")
    facts = "- Use `round_fee`.\n- Taxes are in `src/tax.py`.\n- Create `src/vat.py` for each country.\n"
    found = drift(repo.stage({"CLAUDE.md": f"- Be kind.\n{facts}"}), "--staged")
    assert [(each["line"], each["proof"]["now"], each["blocking"]) for each in found] == [
        (2, "to_coins", False),
        (3, "", False),
    ]
    assert found[1]["message"] == "cites `src/tax.py`, which is not in the repo"
    repo.commit()
    assert drift(repo.stage({"CLAUDE.md": f"{facts}- Be kind.\n"}), "--staged") == []


def test_a_note_committed_just_after_the_removal(repo):
    repo.commit({"fees.py": FEES})
    repo.commit({"fees.py": OTHER})
    repo.commit({"CLAUDE.md": "- Use `round_fee`.\n"})
    assert [finding["rule"] for finding in drift(repo)] == ["missing-name"]


def test_a_range_that_cites_a_name_and_then_renames_it(repo):
    base = repo.commit({"CLAUDE.md": "- Be kind.\n", **BASE})
    repo.commit({"CLAUDE.md": "- Be kind.\n- Use `round_fee`.\n", "fees.py": FEES})
    repo.commit({"fees.py": FEES.replace("round_fee", "to_coins")})
    assert [finding["proof"]["now"] for finding in drift(repo, "--since", base)] == ["to_coins"]


def test_places_and_doubts(repo):
    facts = [
        "Use `round_fee` from `src/fees.py`.",
        "It offers 19 tools.",
        "It needs Node 18.",
        "There is no `Dockerfile` yet.",
        "Taxes are in `src/tax.py`.",
        "Wait 30 seconds in Step 2.5, and `total` it.",
        "Copy `src/fees.py` to `src/tolls.py`.",
        "Keys are in `src/.env.local`.",
        "It has no N+1 queries since `HEAD~1`, and logs in by OAuth 2.0.",
        "It has Next.js 16 routes.",
    ]
    repo.write({".gitignore": ".env.local\n"})
    repo.commit({"CLAUDE.md": "".join(f"- {fact}\n" for fact in facts), "src/fees.py": OTHER + FEES, ".nvmrc": "18\n"})
    snapshot = of_work_tree(Workspace(repo.root, find_repo(repo.root)))
    store, note = snapshot.store_of("CLAUDE.md"), snapshot.document("CLAUDE.md")
    assert doubts_and_places([(store, note, line, line) for line in range(1, 11)], snapshot.own_code) == [
        ([("src/fees.py", 3)], ""),
        ([], "gives a count"),
        ([(".nvmrc", 1)], "gives a version"),
        ([], "says that something does not exist"),
        ([], "cites a path that is not there"),
        ([], ""),
        ([("src/fees.py", 0)], ""),
        ([], ""),
        ([], ""),
        ([], ""),
    ]


def test_the_doubt_about_a_list_names_what_it_leaves_out(repo):
    repo.commit({"CLAUDE.md": TREE.format("") + "\n", **files("src", "cart fees tax mail")})
    assert "It lists what src/ holds, but not mail.py." in repo.memtend("verify", "--all").out


def test_a_list_is_dated_by_the_commit_that_first_left_it_short(repo):
    repo.commit({"CLAUDE.md": TREE.format("") + "\n", **files("src", "cart fees tax")}, day="2026-10-01")
    first = repo.commit(files("src", "bank"), day="2026-10-05")
    repo.commit(files("src", "post"), day="2026-11-02")
    (found,) = drift(repo)
    assert f"went out of date in {first[:10]}" in found["message"]


def test_the_place_of_a_version_is_the_line_of_its_package(repo):
    repo.commit({"CLAUDE.md": "- It uses Luxon 3.\n", **package(dependencies={"axios": "^1.3.0", "luxon": "^3"})})
    (fact,) = repo.memtend("verify", "--json").json["facts"]
    assert fact["places"] == ["package.json:5"]


def test_a_plain_word_may_be_declared_outside_the_folder_of_its_note(repo):
    before = {"pages/form.js": "let subnets = [];\n", "parts/input.js": "export let subnets = [];\n"}
    assert after(repo, "Pass `subnets` down.", before, {"pages/form.js": "let x;\n"}, "pages/CLAUDE.md") == []


def test_a_name_in_a_package_is_no_missing_file(repo):
    repo.commit({"internal/fees/round.go": "package fees\n\nfunc Round() {}\n", "CLAUDE.md": "- Be kind.\n"})
    assert (
        drift(repo.stage({"CLAUDE.md": "- Be kind.\n- Prices go through `internal/fees.Round`.\n"}), "--staged") == []
    )


def test_a_note_past_the_limit_is_named_and_not_called_healthy(repo):
    repo.commit({"CLAUDE.md": "- Use `round_fee`.\n\n" + "Be kind. " * 60_000, **GONE[0]})
    repo.commit(GONE[1])
    for _ in ("cold", "warm"):
        report = repo.memtend("check", "--check", "code-drift", "--json").json
        assert (report["findings"], report["unknown"]) == ([], ["CLAUDE.md is too long to be held against the code."])
