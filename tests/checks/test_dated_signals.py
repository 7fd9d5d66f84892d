"""Runs the examples in checks/dated_facts/data, so that each phrase there is proven."""

from datetime import date
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.checks.dated_facts.deadlines import PLAN_GAP, plans_in
from memtend.checks.dated_facts.headings import Above, section_of
from memtend.checks.dated_facts.judgement import judge
from memtend.checks.dated_facts.lexicon import STRENGTHS, parse_signals, parse_words, signals
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.phrases import Phrase, Phrases
from memtend.checks.dated_facts.prefilter import worth_reading
from memtend.checks.dated_facts.tokenizer import sentences
from memtend.errors import MemtendError

TODAY = date(2026, 12, 25)


def examples(file):
    return [
        pytest.param(Phrase(signal, strength, phrase.split()), example, id=f"{signal.name}: {phrase}")
        for signal in signals(file)
        for strength in STRENGTHS
        for phrase, example in signal.phrases(strength)
    ]


def judged(text, section=None):
    passages = worth_reading([Passage(text, 1, 1, above=Above(section))])
    return next(
        (
            verdict
            for passage in passages
            for verdict in judge(passage, SimpleNamespace(today=TODAY), topic_expires=False)
        ),
        None,
    )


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
    verdict = judged(example, "findings" if phrase.strength == "faint" else None)
    assert verdict.cue.signal == phrase.signal.name
    assert verdict.rule == ("pinned" if phrase.strength == "sure" else "maybe-pinned")


@pytest.mark.parametrize(("phrase", "example"), examples("lapsed.toml"))
def test_a_planning_phrase_catches_its_example(phrase, example):
    (sentence,) = sentences(example)
    (plan,) = plans_in(sentence, Phrases([phrase], gap=PLAN_GAP))
    assert plan.is_sure
    assert judged(example).rule == "lapsed"


@pytest.mark.parametrize(("phrase", "example"), examples("accounts.toml"))
def test_a_phrase_of_work_done_catches_its_example(phrase, example):
    assert matches(phrase, example)
    assert judged(example).rule == "change-account"


@pytest.mark.parametrize(("phrase", "example"), examples("headings.toml"))
def test_a_heading_phrase_catches_its_example(phrase, example):
    assert matches(phrase, example)
    assert section_of(example).section == phrase.signal.name


@pytest.mark.parametrize(
    "signal", [*signals("pinned.toml"), *signals("lapsed.toml"), *signals("accounts.toml")], ids=lambda s: s.name
)
def test_a_signal_spares_its_look_alike(signal):
    assert judged(signal.spares) is None


@pytest.mark.parametrize("signal", signals("headings.toml"), ids=lambda signal: signal.name)
def test_a_heading_signal_spares_its_look_alike(signal):
    assert section_of(signal.spares).section != signal.name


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


ENTRY = '[soon]\nreason = "is vague"\nspares = "As soon as it boots."\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ENTRY, "soon has no phrase"),
        (ENTRY + "sure = 'very soon'", "“very soon” must read"),
        (ENTRY + "sure = 'Very soon  =>  It ships very soon.'", "“Very soon” must read"),
        (ENTRY + "sure = '@adverb soon  =>  It ships very soon.'", "@adverb, which words.toml lacks"),
        (ENTRY + "shure = 'very soon  =>  It ships very soon.'", "unexpected keyword argument 'shure'"),
        ("[soon]\nreason = 'is vague'", "missing .* 'spares'"),
        (ENTRY + "a broken comment", "line 4"),
    ],
)
def test_a_malformed_signal_is_refused(text, cause):
    with pytest.raises(MemtendError, match=f"pinned.toml: .*{cause}"):
        parse_signals("pinned.toml", text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("be = 'is, are'", "be holds “,”"), ("be = 'Is'", "be holds “I”"), ("be = '@verbs'", "be names @verbs")],
)
def test_a_malformed_word_list_is_refused(text, cause):
    with pytest.raises(MemtendError, match=f"words.toml: {cause}"):
        parse_words("words.toml", text)
