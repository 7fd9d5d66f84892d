"""A run that starts from the verdicts of the last one reports what a first run would."""

import json
import random
import shutil

import pytest

from tests.support import github_token

FACTS = [
    "Fees go through `round_fee`.",
    "`round_fee` in `src/fees.py` rounds down.",
    "`MAX_FEE` is 5.",
    "Mail is sent from `jobs/mail.py`.",
    "`jobs/` has 3 modules.",
    "Run `npm run seed` first.",
    "Dates: Luxon 3",
    "There is no `Dockerfile` yet.",
    "See [fees](guide.md#late-fees).",
]
FEES = "def round_fee(cents):\n    return cents // 5 * 5\n"


def manifest(script, **needs):
    return json.dumps({"scripts": {script: "node seed.js"}, "dependencies": needs}, indent=1)


VERSIONS = {
    "src/fees.py": [FEES, FEES.replace("round_fee", "to_coins"), "# round_fee was here\n", None],
    "src/coins.py": [None, FEES, "MAX_FEE = 7\n"],
    "src/limits.py": ["MAX_FEE = 5\n", "MAX_FEE = 9\n", ""],
    "jobs/mail.py": ["SEND = 'by mail'\n", None],
    "jobs/post.py": ["POST = 1\n", None],
    "jobs/fax.py": ["FAX = 1\n", None],
    "jobs/letter.py": [None, "SEND = 'by mail'\n"],
    "package.json": [manifest("seed", luxon="3.1"), manifest("fill", luxon="4.0"), manifest("seed")],
    "Dockerfile": [None, "FROM scratch\n"],
    "guide.md": ["## Late fees\n", "## Fines\n"],
    ".gitignore": ["", "jobs/mail.py\n"],
    ".memtend.toml": [None, "[rules.missing-name]\nblocks = true\n", 'exclude = ["AGENTS.md"]\n'],
    "AGENTS.md": [None, *(f"- {fact}\n" for fact in FACTS)],
}


def report(repo):
    return repo.findings("--check", "code-drift")


def put(repo, path, text):
    if text is not None or (repo.root / path).exists():
        repo.write({path: text})


def act(repo, rng, day):
    path = rng.choice(list(VERSIONS))
    action = rng.choice(["commit"] * 5 + ["edit", "switch", "rebase", "merge", "reset", "damage"])
    if action in ("commit", "edit"):
        put(repo, path, rng.choice(VERSIONS[path]))
    if action == "commit":
        repo.commit(day=day)
    elif action == "damage":
        for file in sorted((repo.root / ".git/memtend/cache").iterdir()):
            file.write_bytes(file.read_bytes()[: rng.randrange(2000)])
    elif action != "edit":
        repo.git("reset", "-q", "--hard")
        repo.git("clean", "-qfd")
        other = rng.choice(["main", "side"])
        commands = {
            "switch": ["switch", "-q", other],
            "rebase": ["rebase", "-q", "-Xtheirs", other],
            "merge": ["merge", "-q", "--no-edit", "-Xtheirs", other],
            "reset": ["reset", "-q", "--hard", "HEAD~"],
        }
        if repo.run("git", *commands[action]).code:
            repo.run("git", action, "--abort")


@pytest.mark.parametrize("seed", range(3))
def test_a_warm_run_equals_a_cold_one(repo, tmp_path, seed):
    rng, cache, kept = random.Random(seed), repo.root / ".git/memtend", tmp_path / "kept"
    first = {path: texts[0] for path, texts in VERSIONS.items() if texts[0] is not None}
    repo.commit({"CLAUDE.md": "".join(f"- {fact}\n" for fact in FACTS), **first}, day="2026-01-01")
    repo.git("branch", "side")
    assert report(repo) == []
    reported = 0
    for step in range(20):
        act(repo, rng, f"2026-{2 + step // 3:02}-{1 + step % 3 * 9:02}")
        warm = report(repo)
        cache.rename(kept)
        assert warm == report(repo), f"after step {step}"
        shutil.rmtree(cache)
        kept.rename(cache)
        reported += len(warm)
    assert reported


def test_a_run_after_an_unrelated_commit_reads_no_history(repo):
    repo.commit({"CLAUDE.md": f"- {FACTS[0]}\n", "fees.py": FEES})
    repo.commit({"fees.py": ""})
    first = report(repo)
    tip = repo.git("rev-parse", "HEAD").strip()
    repo.commit({"cart.py": "ITEMS = []\n"})
    old_tree = repo.git("rev-parse", f"{tip}~^{{tree}}").strip()
    (repo.root / ".git/objects" / old_tree[:2] / old_tree[2:]).unlink()
    assert len(first) == 1
    assert report(repo) == first


def test_the_age_of_a_note_is_kept_until_a_commit_touches_it(repo):
    def stale():
        return [finding["path"] for finding in repo.findings(rule="stale")]

    index = "- [Fees](fees.md) — how fees are rounded at the till\n"
    repo.commit({"memory/MEMORY.md": index, "memory/fees.md": "- Fees round down.\n"}, day="2024-01-01")
    assert stale() == ["memory/fees.md"]
    old = repo.commit({"cart.py": "ITEMS = []\n"})
    assert stale() == ["memory/fees.md"]
    repo.commit({"memory/fees.md": "- Fees round up to the next coin.\n"})
    assert stale() == []
    repo.git("reset", "-q", "--hard", old)
    assert stale() == ["memory/fees.md"]


def test_no_verdict_keeps_a_token_from_the_name_of_a_file(repo):
    token = github_token()
    repo.commit({"CLAUDE.md": f"- {FACTS[0]}\n- {FACTS[2]}\n", f"a/{token}.py": FEES, f"b/{token}.py": "MAX_FEE = 5\n"})
    repo.commit({f"a/{token}.py": None})
    assert len(report(repo)) == 1
    assert not [file for file in (repo.root / ".git/memtend/cache").iterdir() if token.encode() in file.read_bytes()]
