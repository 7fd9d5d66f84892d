"""Decides which rule a passage breaks: a lapsed plan comes first, then a pinned fact, then an account of work."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cache

from memtend.checks.context import NoteContext
from memtend.checks.dated_facts import grammar
from memtend.checks.dated_facts.grammar import Cue, Sentence, has_any, is_instruction, is_past
from memtend.checks.dated_facts.passages import Passage
from memtend.checks.dated_facts.phrases import WORDS, Phrases, phrases_in, required_words, signals
from memtend.checks.dated_facts.pinned import is_meant_to_last, pinned_in
from memtend.checks.dated_facts.plans import has_year, plans_in
from memtend.text.word_data import read_tables
from memtend.text.words import LETTERS

_COMPARES_VERSIONS = r"\b[vV]\d|(?<!\d)\d+\.\d+\.\d|[Cc]hanges from"
_PRESENT_PASSIVE = r" (?:is|are) [a-z]+ed\b"
"""This opens no account of work, and is where most of the verbs of work stand."""
_DIGIT, _PAUSE = b"0", b":"
_NOT_DIGITS = bytes(range(256)).translate(None, b"0123456789")
_STAND_INS = dict.fromkeys("<n> <id> <version> <ref> <ratio> <percent> <date>".split(), _DIGIT)
_STAND_INS |= {":": _PAUSE, "—": _PAUSE, "<code>": b"", "<quote>": b""}
_CONTRACTED = frozenset(b"t s re ve ll m".split())
_SPELT_OUT = frozenset(b"not is are am was were has have do does will".split())
_Need = list[frozenset[bytes]]
"""A phrase cannot match without a word of each of these sets."""
_Needs = dict[str, list[_Need]]
"""This groups needs by letters that a text must hold to meet them."""


def judge(passage: Passage, context: NoteContext, *, topic_expires: bool) -> list[tuple[str, Cue]]:
    """Returns the id of a rule with its cue. Only `pinned` may come several times, once for each sentence."""
    sentences = list(grammar.sentences(passage.text))
    is_done = passage.block and passage.block.checked
    if not is_done and (plans := [plan for sentence in sentences for plan in plans_in(sentence)]):
        # A plan that is still ahead needs no other expiry, since it will be found when it lapses.
        return [("lapsed", cue) for last_day, cue in plans if last_day < context.today][:1]
    pinned = [] if topic_expires else pinned_in(passage, sentences)
    if pinned and passage.expires(context):
        return []
    if sure := [cue for cue in pinned if cue.is_sure and not is_meant_to_last(passage, sentences, cue)]:
        return [("pinned", cue) for cue in sure]
    if sentences and _is_an_account(passage, sentences):
        return [("change-account", Cue("work-done", signals("accounts.toml")[0].reason, sentences[0]))]
    return [("maybe-pinned", cue) for cue in pinned[:1]]


def _is_an_account(passage: Passage, sentences: Sequence[Sentence]) -> bool:
    """Tells whether the passage only tells of work done, with no instruction or lesson."""
    words, section, block = sentences[0].words, passage.section.kind, passage.block
    if passage.is_entry or (block and block.kind == "row") or words[1] in ("why", "reason"):
        return False
    if section == "status":  # In a report of status, "now" and "no longer" tell what was changed.
        is_listed_as_work = "now" in words or "longer" in words
    else:
        has_past = (is_past(word) for sentence in sentences[:2] for word in sentence.words)
        is_listed_as_work = section == "work done" and (len(sentences) == 1 or any(has_past))
    # Under "Benefits", or a heading that compares versions, the same words say what something is like.
    describes = section == "lasting" or (block and re.search(_COMPARES_VERSIONS, "\n".join(block.headings)))
    tells_of_work = not describes and any(
        grammar.role_at(words, first, last) in ("claim", "past") and not _is_adjective(words, first, last)
        for _, first, last in phrases_in("accounts.toml").find(words)
    )
    teaches = (
        is_instruction(each.words[1:]) or has_any(grammar.plain_words(each.said), "rule-words") for each in sentences
    )
    return (is_listed_as_work or tells_of_work) and sentences[0].is_english and not any(teaches)


def _is_adjective(words: Sequence[str], first: int, last: int) -> bool:
    """Recognises "Generated files are ignored", "Unified pipeline: …", "Rows are soft deleted" and "Updated: DATE"."""
    if (verb := next((at for at in range(last, first, -1) if is_past(words[at])), None)) is None:
        return False
    gives_an_age = verb == 1 and words[1] in WORDS["dating"] and "<date>" in words[2:4]
    if gives_an_age or words[verb - 1] in ("the", "a", "an") or has_any(words[:verb], "not-an-account"):
        return True
    subject = grammar.up_to_a_mark(words[verb + 1 : verb + 5])
    if not subject or subject[0] in WORDS["function-words"]:
        return False
    is_label = verb == 1 and words[3] == ":"
    return has_any(subject, "not-an-account") or (
        subject[0].isalpha() and (is_label or words[verb] in WORDS["adjectives"])
    )


def worth_reading(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Drops passages that lack the words of every phrase. That halves the time of a check, and changes no finding."""
    # Few needs are met even by a whole note, and only those are tried on each of its passages.
    whole = " ".join([passage.text for passage in passages])
    pins, accounts = _pinning_needs()(_words_in(whole)), _account_needs()(_words_in(whole, in_accounts=True))
    tests = [test for test in (has_year, grammar.has_other_script) if test(whole)]
    for passage in passages:
        text = passage.text
        if (
            passage.is_pinned_by_place
            or passage.section.kind == "work done"
            or (tests and any(test(text) for test in tests))
            or (pins and _meets_any(pins, text))
            or (accounts and _meets_any(accounts, text, in_accounts=True))
        ):
            yield passage


def _meets_any(needs: _Needs, text: str, *, in_accounts: bool = False) -> bool:
    near = [*filter(text.lower().__contains__, needs)]
    words = _words_in(text, in_accounts=in_accounts) if near else set()
    return bool(near) and any(_met(needs[letters], words) for letters in near)


def _words_in(text: str, *, in_accounts: bool = False) -> set[bytes]:
    """Returns a stand-in for each word that `Sentence.words` could find in the text, far more quickly."""
    data = (re.sub(_PRESENT_PASSIVE, " is", text) if in_accounts else text).encode(errors="replace")
    words = set(data.translate(LETTERS).split())
    if data.translate(None, _NOT_DIGITS):
        words |= {_DIGIT, b"zero"} if " 0 " in f" {text}" else {_DIGIT}
    if ":" in text or "—" in text or " -" in text or "–" in text:
        words.add(_PAUSE)
    return words if _CONTRACTED.isdisjoint(words) else words | _SPELT_OUT


def _met(needs: Iterable[_Need], words: Set[bytes]) -> list[_Need]:
    return [need for need in needs if not any(map(words.isdisjoint, need))]


@cache
def _pinning_needs() -> Callable[[Set[bytes]], _Needs]:
    spaced = [language for language in read_tables(*grammar.LANGUAGES).values() if "function_words" in language]
    return _need_finder(
        phrases_in("pinned.toml", ("sure", "doubtful")), [cue for each in spaced for cue in each["pinned"]]
    )


@cache
def _account_needs() -> Callable[[Set[bytes]], _Needs]:
    return _need_finder(phrases_in("accounts.toml"), ())


def _need_finder(phrases: Phrases, foreign_cues: Sequence[str]) -> Callable[[Set[bytes]], _Needs]:
    """Returns a function from the words of a text to the needs that they meet."""
    by_word: dict[bytes, list[list[str]]] = {}
    for word, found in phrases.by_word.items():
        by_word.setdefault(_stand_in(word), []).extend(phrase.parts for phrase, _ in found)
    for cue in foreign_cues:
        by_word.setdefault(_stand_in(cue), []).append(cue.split())
    needs_at = cache(lambda word: [[*filter(None, map(_stand_ins, parts))] for parts in by_word[word]])

    def met_by(words: Set[bytes]) -> _Needs:
        found: _Needs = {}
        for word in by_word.keys() & words:
            if met := _met(needs_at(word), words):
                is_as_written = word.isalpha() and word != b"zero" and word not in _SPELT_OUT
                found.setdefault(word.decode() if is_as_written else "", []).extend(met)
        return found

    return met_by


@cache
def _stand_ins(part: str) -> frozenset[bytes]:
    """Returns the stand-ins for the words of a phrase's part, or nothing if one of those words has none."""
    found = frozenset(map(_stand_in, required_words(part)))
    return frozenset() if b"" in found else found


@cache
def _stand_in(word: str) -> bytes:
    return _STAND_INS.get(word, max(word.encode().translate(LETTERS).split(), key=len, default=b""))
