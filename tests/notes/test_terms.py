from collections import Counter

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memtend.text.words import distinct_terms, search_terms, spellings, term_counter, terms, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("The uploads were retried.", ["upload", "retri"], id="stems without stop words"),
        pytest.param("see `src/billing/tax_rules.py:41`", ["see", "tax_rules.py", "41"], id="a path is its file"),
        pytest.param("read/write half-up", ["read", "write", "half"], id="slashes and hyphens part words"),
        pytest.param("v2.10.1, e.g. 7", ["2.10.1", "7"], id="a version is one term"),
        pytest.param("数据库的迁移", ["数据", "据库", "迁移"], id="Chinese in pairs, cut at particles"),
        pytest.param("キャッシュを削除する", ["キャッシュ", "削除"], id="Japanese without its grammar"),
        pytest.param("用pnpm安装", ["用", "pnpm", "安装"], id="Latin inside Chinese"),
        pytest.param("ดีมาก", ["ดี", "ีม", "มา", "าก"], id="Thai in pairs"),
        pytest.param("•••••• --- " + "f" * 200, [], id="masks, rules and blobs are no terms"),
    ],
)
def test_terms(text, expected):
    assert terms(text) == [term.replace("_", "") for term in expected]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        pytest.param("flushPageCache", "FLUSH_PAGE_CACHE", id="identifier styles"),
        pytest.param("app/db/pool.go", "pool.go", id="a file in any folder"),
        pytest.param("Café", "cafe\u0301", id="accent encodings"),
        pytest.param("ＡＰＩ", "api", id="full width"),
        pytest.param("миграция", "миграции", id="Russian endings"),
        pytest.param("किताबें", "किताब", id="Hindi vowel signs stay in the word"),
        pytest.param("l’index", "index", id="French article"),
        pytest.param("worker's", "workers", id="possessive"),
    ],
)
def test_two_spellings_are_one_term(one, other):
    assert terms(one) == terms(other)
    assert len(terms(one)) == 1


def test_words_take_identifiers_apart():
    assert words("parseHTTPHeader in net/max_age.py") == ["pars", "http", "header", "net", "max", "age", "py"]


def test_search_terms_hold_the_whole_and_its_parts():
    assert search_terms("max_age") == ["maxag", "max", "age"]


@given(st.text())
def test_any_text_has_terms_without_spaces_and_a_spelling_for_each(text):
    found = search_terms(text)
    assert " ".join(found).split() == found
    assert distinct_terms(text) == list(dict.fromkeys(terms(text)))
    assert set(terms(text)) <= set(found) <= set(spellings(text))


@given(st.text())
@example("Dying skies, lying `reset_key_cache` resetKeyCache() Cafés v1.2 hoping abilities 缓存策略")
def test_the_quick_count_agrees_with_the_search_terms(text):
    assert term_counter(search_terms(text))(text) == Counter(search_terms(text))
