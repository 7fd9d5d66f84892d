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
    assert not any(password().lower() in file.read_text().lower() for file in cache_files(staged))
    assert staged.contents() == before
