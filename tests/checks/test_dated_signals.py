"""Runs the examples in checks/dated_facts/data, so that each phrase there is proven."""

from datetime import date
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.checks.dated_facts import judge, worth_reading
from memtend.checks.dated_facts.grammar import LANGUAGES, sentences
from memtend.checks.dated_facts.passages import Passage, Section, section_of
from memtend.checks.dated_facts.phrases import DATA, WORDS, Phrases, listed_phrases, required_words, signals
from memtend.checks.dated_facts.plans import PLAN_GAP, plans_in
from memtend.text.word_data import read_tables

TODAY = date(2026, 12, 25)


def examples(file):
    return [
        pytest.param(each, each.example, id=f"{each.signal.name}: {' '.join(each.parts)}")
        for each in listed_phrases(file)
    ]


def judged(text, section=""):
    """Returns the first rule that the text breaks, with its cue."""
    passages = worth_reading([Passage(text, 1, 1, section=Section(section))])
    found = (judge(passage, SimpleNamespace(today=TODAY), topic_expires=False) for passage in passages)
    return next(((rule.id, cue) for verdicts in found for rule, cue in verdicts), None)


def matches(phrase, example):
    """By itself, since another phrase of its signal may fit the example too."""
    *_, sentence = sentences(example)
    return any(Phrases([phrase]).find(sentence.words))


def is_lack(case):
    """Everyday words, which count for most under a heading about gaps."""
    return case.values[0].signal.name == "shortfall" and case.values[0].strength == "faint"


@pytest.mark.parametrize(("phrase", "example"), [case for case in examples("pinned.toml") if is_lack(case)])
def test_a_lack_catches_its_example_under_a_heading_about_gaps(repo, phrase, example):
    assert matches(phrase, example)
    repo.write({"MEMORY.md": f"## Gaps\n\n{example}\n\n## Design\n\n{example}\n"})
    assert [finding["line"] for finding in repo.findings("--check", "dated-facts")] == [3]


@pytest.mark.parametrize(("phrase", "example"), [case for case in examples("pinned.toml") if not is_lack(case)])
def test_a_pinning_phrase_catches_its_example(phrase, example):
    assert matches(phrase, example)
    rule, cue = judged(example, "findings" if phrase.strength == "faint" else "")
    assert cue.signal == phrase.signal.name
    assert rule == ("pinned" if phrase.strength == "sure" else "maybe-pinned")


@pytest.mark.parametrize(("phrase", "example"), examples("lapsed.toml"))
def test_a_planning_phrase_catches_its_example(phrase, example):
    (sentence,) = sentences(example)
    ((_, cue),) = plans_in(sentence, Phrases([phrase], gap=PLAN_GAP))
    assert cue.is_sure
    assert judged(example)[0] == "lapsed"


@pytest.mark.parametrize(("phrase", "example"), examples("accounts.toml"))
def test_a_phrase_of_work_done_catches_its_example(phrase, example):
    assert matches(phrase, example)
    assert judged(example)[0] == "change-account"


@pytest.mark.parametrize(("phrase", "example"), examples("headings.toml"))
def test_a_heading_phrase_catches_its_example(phrase, example):
    assert matches(phrase, example)
    assert section_of(example).kind == phrase.signal.name


@pytest.mark.parametrize(
    "signal", [*signals("pinned.toml"), *signals("lapsed.toml"), *signals("accounts.toml")], ids=lambda s: s.name
)
def test_a_signal_spares_its_look_alike(signal):
    assert judged(signal.spares) is None


@pytest.mark.parametrize("signal", signals("headings.toml"), ids=lambda signal: signal.name)
def test_a_heading_signal_spares_its_look_alike(signal):
    assert section_of(signal.spares).kind != signal.name


EXAMPLES = [case.values[1] for file in ("pinned.toml", "accounts.toml") for case in examples(file)]
OTHERS = [
    "It isn't merged yet.",
    "It has 0 tests.",
    "Die Suche ist derzeit aus.",
    "尚未实现",
    "Uploads retry.",
    "not",
    "",
]


@given(st.lists(st.sampled_from(EXAMPLES) | st.sampled_from(OTHERS), max_size=8))
def test_the_prefilter_loses_no_finding(texts):
    passages = [Passage(text, 1, 1) for text in texts]
    found = [passage for passage in passages if judge(passage, SimpleNamespace(today=TODAY), topic_expires=False)]
    assert [passage for passage in worth_reading(passages) if passage in found] == found


@pytest.mark.parametrize("file", ["pinned.toml", "lapsed.toml", "accounts.toml", "headings.toml"])
def test_every_signal_has_phrases_in_lower_case_with_a_required_word_and_an_example(file):
    phrases = list(listed_phrases(file))
    assert {phrase.signal for phrase in phrases} == set(signals(file))
    for phrase in phrases:
        assert " ".join(phrase.parts).islower(), phrase.parts
        assert any(map(required_words, phrase.parts)), phrase.parts
        assert phrase.example.strip(), phrase.parts


@pytest.mark.parametrize("name", read_tables(DATA, "data/words.toml")["en"])
def test_a_word_list_is_in_lower_case_without_commas(name):
    assert [word for word in WORDS[name] if word != word.lower() or "," in word] == []


def test_every_language_has_its_lists():
    for name, lists in read_tables(*LANGUAGES).items():
        assert lists.keys() - {"function_words"} == {"pinned", "plans", "unless"}, name
