import json
import random
import shutil

import pytest

from tests.support import FONTS, UPLOADS, github_token, leaky_line, password


@pytest.fixture
def staged(store):
    store.append("memory/invoices.md", "- See [[uploads]] and [[nothing]].\n" + leaky_line()).commit()
    return store.stage(
        {"memory/fonts.md": FONTS, "memory/again.md": UPLOADS, "memory/uploads.md": UPLOADS + "- More.\n"}
    )


def cache_files(repo):
    return list((repo.root / ".git/memtend/cache").iterdir())


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: data, id="intact"),
        pytest.param(lambda data: data[: len(data) // 2], id="cut-short"),
        pytest.param(lambda data: data.replace(b"uploads", b"upl0ads"), id="altered"),
        pytest.param(lambda data: bytes(range(256)), id="garbage"),
    ],
)
def test_a_warm_run_finds_what_a_cold_one_did(staged, damage):
    cold = staged.findings("--staged")
    assert cold
    assert cache_files(staged)
    for file in cache_files(staged):
        file.write_bytes(damage(file.read_bytes()))
    assert staged.findings("--staged") == cold


def test_the_cache_holds_no_secret_and_dirties_nothing(staged):
    before = staged.contents()
    staged.findings("--staged")
    assert not any(password().lower().encode() in file.read_bytes().lower() for file in cache_files(staged))
    assert staged.contents() == before


FACTS = (
    "- The latest release is v4.0.\n",
    "- Deploys are frozen. [until: 2027-01-15]\n",
    "- The audit will close on 2027-02-01.\n",
    "- Next: move the queue.\n",
    "- See [[fonts]] and [the limits](../src/limits.py).\n",
    '- A batch is small. [check: src/limits.py has "MAX_ROWS = 5"]\n',
    "- Rows are cut by `cut_rows` in `src/limits.py`, and `MAX_ROWS` is 5.\n",
    "- <!-- memtend: ignore-file pinned -->\n",
    leaky_line(),
)
CUT = "def cut_rows(rows):\n    return rows[:MAX_ROWS]\n"
VERIFIED = "- Only the first rows of a batch are kept.\n"
VERSIONS = {
    "memory/uploads.md": [UPLOADS + "".join(FACTS[start::3]) for start in range(3)],
    "memory/fonts.md": [UPLOADS, None, *(FONTS + fact for fact in FACTS[3:7])],
    "src/limits.py": [
        f"MAX_ROWS = 5\n\n\n{CUT}",
        f"MAX_ROWS = 5\n\n\n{CUT.replace(':MAX', '-MAX')}",
        "MAX_ROWS = 7\n",
        None,
    ],
    "src/rows.py": [CUT, None],
    ".memtend.toml": ["", "stale_after_days = 1\n", "[rules.pinned]\nblocks = true\n", "[limits]\ntopic_bytes = 200\n"],
}
MOVES = (
    ("switch", "-q"),
    ("merge", "-q", "--no-edit", "-Xtheirs"),
    ("merge", "-q", "--no-edit", "--no-ff", "-Xours"),
    ("rebase", "-q", "-Xtheirs"),
)


def add_long_history(repo):
    """Adds enough empty commits for the log to be cached."""
    commit = "commit refs/heads/main\ncommitter Tester <> 1790000000 +0000\ndata 0\n"
    assert not repo.run("git", "fast-import", "--quiet", stdin=f"{commit}from {repo.head()}\n{commit * 60}").code


def disturb(repo, chance, day):
    """Edits or commits a file, moves along or between two branches, or damages a file of the cache."""
    action, path = chance.choice(["commit"] * 4 + ["move"] * 3 + ["edit", "damage"]), chance.choice(list(VERSIONS))
    if action == "damage":
        files = sorted(cache_files(repo))
        file = files[int(chance.random() * len(files))]
        file.write_bytes(file.read_bytes()[:-9])
    elif action == "move":
        repo.git("reset", "-q", "--hard")
        repo.git("clean", "-qfd")
        move, other = chance.choice(MOVES), "side" if "main" in repo.read(".git/HEAD") else "main"
        if repo.run("git", *move, other).code:
            repo.git(move[0], "--abort")
    else:
        if (text := chance.choice(VERSIONS[path])) is not None or (repo.root / path).exists():
            repo.write({path: text})
        if action == "commit":
            repo.commit(day=day)


def queue_and_findings(repo, today):
    hook = repo.memtend("after-merge", "post-merge", "0", "--today", today)
    assert not hook.err
    return json.loads(repo.read(".memtend/refresh-queue.json")), repo.findings("--today", today)


@pytest.mark.parametrize("seed", range(3))
def test_the_queue_after_a_pull_and_the_next_check_equal_those_of_a_cold_run(store, tmp_path, seed):
    chance, cache, rules = random.Random(seed), store.root / ".git/memtend", set()
    store.append("memory/invoices.md", VERIFIED + "".join(FACTS[:4]) + FACTS[6])
    store.commit({"src/limits.py": VERSIONS["src/limits.py"][0]}, day="2026-10-01")
    assert store.memtend("verify", "memory/invoices.md:7", "--holds", "src/limits.py:4-5").code == 0
    store.commit(day="2026-10-01")
    add_long_history(store)
    store.git("branch", "side")
    store.git("switch", "-q", "side")
    store.commit({"src/limits.py": VERSIONS["src/limits.py"][1], "memory/fonts.md": FONTS}, day="2026-10-02")
    store.findings()
    for step in range(14):
        disturb(store, chance, f"2026-10-{10 + step}")
        today = chance.choice(["2026-11-02", "2027-03-01"])
        warm = queue_and_findings(store, today)
        cache.rename(tmp_path / "kept")
        assert warm == queue_and_findings(store, today), f"after step {step}"
        shutil.rmtree(cache)
        (tmp_path / "kept").rename(cache)
        rules |= {entry["rule"] for entry in warm[0]["entries"]}
    assert {"evidence-changed", "expired", "pinned"} <= rules


def forget_object(repo, name):
    found = repo.git("rev-parse", name).strip()
    (repo.root / ".git/objects" / found[:2] / found[2:]).unlink()


def test_an_edited_note_is_judged_without_reading_the_code_or_the_log_again(repo):
    repo.commit({"CLAUDE.md": "- Rows are cut by `cut_rows`.\n", "rows.py": CUT, "fees.py": "FEE = 1\n"})
    early = repo.commit({"fees.py": "FEE = 2\n"})
    repo.commit({"rows.py": "", "fees.py": "FEE = 3\n"})
    add_long_history(repo)
    first = repo.findings()
    assert [finding["rule"] for finding in first] == ["missing-name"]
    repo.append("CLAUDE.md", "\nask before you delete any.\n").commit()
    forget_object(repo, f"{early}^{{tree}}")
    forget_object(repo, "HEAD:fees.py")
    result = repo.memtend("check", "--format", "json")
    assert result.json["findings"] == first
    assert "clone lacks" not in result.output


def test_the_cached_log_holds_no_credential_from_the_name_of_a_file(repo):
    leaky = f"export-{github_token()}.py"
    repo.commit({"CLAUDE.md": "- Rows are cut by `cut_rows`.\n", "rows.py": CUT, leaky: "FEE = 1\n"})
    repo.commit({"rows.py": "", leaky: None})
    add_long_history(repo)
    assert repo.findings(rule="missing-name")
    cached = b"".join(file.read_bytes() for file in cache_files(repo))
    assert repo.head().encode() in cached
    assert github_token().encode() not in cached
