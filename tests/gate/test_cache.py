import random
import shutil

import pytest

from tests.support import FONTS, UPLOADS, leaky_line, password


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
LIMITS = ("MAX_ROWS = 5\n\n\ndef cut_rows(rows):\n    return rows[:MAX_ROWS]\n", "MAX_ROWS = 7\n", None)
CONFIGS = ("", "stale_after_days = 1\n", "[rules.pinned]\nblocks = true\n", "[limits]\ntopic_bytes = 200\n")


@pytest.mark.parametrize("seed", range(4))
def test_warm_equals_cold_whatever_changes(store, tmp_path, seed):
    chance, cache = random.Random(seed), store.root / ".git/memtend"
    store.commit({"src/limits.py": LIMITS[0]}, day="2026-10-01")
    for _ in range(10):
        path, content = chance.choice(
            [
                ("memory/uploads.md", UPLOADS + "".join(chance.sample(FACTS, 3))),
                ("memory/fonts.md", chance.choice([FONTS + chance.choice(FACTS), UPLOADS, None])),
                ("src/limits.py", chance.choice(LIMITS)),
                (".memtend.toml", chance.choice(CONFIGS)),
            ]
        )
        if content is not None or (store.root / path).exists():
            store.write({path: content})
        if chance.random() < 0.6:
            store.commit(day="2026-11-01")
        today = "--today", chance.choice(["2026-11-02", "2027-03-01"])
        warm = store.findings(*today)
        cache.rename(tmp_path / "kept")
        assert warm == store.findings(*today)
        shutil.rmtree(cache)
        (tmp_path / "kept").rename(cache)
