"""Finds dates that a sentence speaks of as still to come."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from memtend.checks.dated_facts import foreign
from memtend.checks.dated_facts.dates import Mention, dates_in
from memtend.checks.dated_facts.grammar import is_instruction, is_past
from memtend.checks.dated_facts.languages import english
from memtend.checks.dated_facts.phrases import END, MARKS, START
from memtend.checks.dated_facts.sentences import Sentence

_DATE = "2000-01-01"
_LIMITS = frozenset({"until", "till", "through", "thru", "by"})
_BOUNDS = frozenset({"before", "after", "from"})
_POINTS = frozenset({"on", "in", "for", "to", "at", "starting", "beginning", "effective", "between", "during", "than"})
_LABELS = frozenset({":", "is", "are", "=", "—", "|"})
_BREAKS = frozenset({START, END, ";", "—", "|", "(", ")", "because", "so", "but", "which", "when", "since", "if"})
_PRESENT = frozenset(
    {"is", "are", "am", "stay", "stays", "remain", "remains", "valid", "must", "should", "has", "have"}
)
_NEEDS = frozenset({"must", "should", "need", "needs", "want", "wants", "please"})
_NEARBY = 40


class Plan(NamedTuple):
    sentence: Sentence
    span: tuple[int, int]
    last_day: date
    is_sure: bool


def plans_in(sentence: Sentence) -> Iterator[Plan]:
    mentions = dates_in(sentence.said)
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if following and sentence.said[mention.end : following.start].strip() in ("to", "and", "-", "–", "until"):
            mention = Mention(mention.start, *following[1:])  # A period is over when its last day is.
        span = mention.start, mention.end
        if not foreign.is_english(sentence):
            if foreign.cue_in(
                sentence.said[max(mention.start - _NEARBY // 2, 0) : mention.end + _NEARBY // 2], "plans"
            ):
                yield Plan(sentence, span, mention.last_day, False)
        elif _is_ahead(_words(sentence.said[: mention.start], mentions), _words(sentence.said[mention.end :], [])):
            yield Plan(sentence, span, mention.last_day, True)


def _words(said: str, mentions: Sequence[Mention]) -> list[str]:
    """With each date as one word."""
    for start, end, _ in reversed(mentions):
        if end <= len(said):
            said = said[:start] + _DATE + said[end:]
    return list(Sentence(said, said, 0).words[1:-1])


def _is_ahead(before: list[str], after: list[str]) -> bool:
    """Whether the words around a date look forward to it."""
    is_attribute = before[-1:] == ["the"] and after[:1] and after[0] not in MARKS
    while before and (before[-1] in english.DATE_FILLERS or _is_weekday_comma(before)):
        if before.pop() == "of" and before[-1:] == ["as"]:
            return False
    link = before[-1] if before else START
    ahead = _clause(after)
    if link in english.PROVENANCE:
        return False
    if is_attribute and link not in _LIMITS | {"before", "for", "on"}:
        return _is_deadline_to_come(_clause(before[::-1]), ahead)
    if link in _LIMITS | _BOUNDS | _POINTS:
        behind = _clause(before[-2::-1])
        if not behind or behind[0] in (":", ",", "starting", "beginning"):
            return _leads_a_plan(link, ahead)
        return _ends_a_plan(link, behind, ahead)
    if link in _LABELS:
        return _is_labelled_a_plan(link, _clause(before[-2::-1]), ahead)
    if link == START:
        return bool(ahead) and ahead[0] in ("is", "will") and _is_deadline_to_come([], ahead)
    is_verb = link in english.PLANNING | english.TIMETABLE_VERBS | {"out", "live", "expiring"}
    return is_verb and _ends_a_plan("on", _clause(before[::-1]), ahead)


def _is_weekday_comma(before: Sequence[str]) -> bool:
    return len(before) > 1 and before[-1] == "," and before[-2] in english.DATE_FILLERS and before[-2].isalpha()


def _clause(words: Sequence[str]) -> list[str]:
    """The words up to the first break, without the asides in brackets that lie on the way."""
    clause: list[str] = []
    opener = None
    for word in words:
        if opener:
            opener = None if word in "()" and word != opener else opener
        elif word in "()" and words.count("(") == words.count(")"):
            opener = word
        elif word in _BREAKS:
            break
        else:
            clause.append(word)
    return clause


def _leads_a_plan(link: str, ahead: Sequence[str]) -> bool:
    """The date comes first: "On 1 March we will switch", "Until 1 March, use the mirror"."""
    words = [word for word in ahead if word != ","]
    if ahead[:1] == [":"] and link not in _LIMITS:
        return False
    if link in _LIMITS and is_instruction([word for word in words if word != ":"]):
        return True
    for position, word in enumerate(words[:12]):
        if word in english.FUTURE or (link in _LIMITS and word in _PRESENT | _NEEDS):
            return True
        if word in ("plan", "intend", "aim", "are", "is") and words[position + 1 : position + 2] in (["to"], ["due"]):
            return True
        if is_past(word) and words[position - 1] not in english.CLASSES["article"]:
            return False
        if link == "on" and word in english.TIMETABLE_VERBS and word.endswith("s"):
            return not any(map(is_past, words[position : position + 3]))
    return False


def _ends_a_plan(link: str, behind: Sequence[str], ahead: Sequence[str]) -> bool:
    """The verb nearest to the date sets its tense. `behind` runs backwards from the date."""
    if link in _BOUNDS and _bounds_data(behind, ahead):
        return False
    for position, word in enumerate(behind):
        earlier = behind[position + 1 : position + 4]
        if word in english.FUTURE and (word != "going" or "to" in behind[:position]):
            return link not in ("for", "at", "than", "to") or "later" in behind[:1]
        if _is_plan_word(word, position, link, earlier):
            return _is_in_present(behind[position + 1 :], ahead)
        if is_past(word) and not _is_tenseless(link, earlier):
            return False
        if link in _LIMITS | {"before", "than"} and word in _NEEDS:
            return True
        if link in _LIMITS - {"by"} and word in _PRESENT:
            return not any(map(is_past, behind[:position])) or word not in ("has", "have")
        if word in (",", ":") and is_instruction(behind[:position][::-1]):
            break
    else:
        position = len(behind)
    return _is_order(link, [*behind[:position][::-1], link], ahead)


def _is_plan_word(word: str, distance: int, link: str, earlier: Sequence[str]) -> bool:
    if word in english.TIMETABLE_VERBS:
        return distance < 4 and link not in ("for", "to", "at", "than") and earlier[:1] != ["the"]
    if word in ("plan", "plans", "target", "targets", "next", "deadline", "cutoff"):  # As often nouns.
        return (word == "deadline" and distance < 2) or (word == "next" and link in ("on", "in") and distance < 6)
    if word.endswith("ing") and earlier[:1] in (["is"], ["are"], ["am"]):
        return link in ("on", "by") or word in english.PLANNING
    if word == "to" and earlier:
        return earlier[0] in ("plan", "plans", "set", "is", "are", "have", "has")
    if word == "set":
        return link == "for" and not distance
    if word in ("postponed", "deferred", "rescheduled"):
        return link in ("to", "until", "for")
    if word.endswith("ed"):  # "Planned on 1 March" may be the day of the planning.
        return word in english.PLANNING and (link != "on" or distance > 0 or earlier[:1] in (["is"], ["are"]))
    return word in english.PLANNING


def _is_in_present(earlier: Sequence[str], ahead: Sequence[str]) -> bool:
    near = [word for word in earlier if word != ":"][:4] if "," not in earlier[:4] else earlier[: earlier.index(",")]
    in_past = english.PAST_AUXILIARIES | {"originally", "initially", "previously"}
    return in_past.isdisjoint(near) and not (ahead and is_past(ahead[0]))


def _is_tenseless(link: str, earlier: Sequence[str]) -> bool:
    """A participle that takes its tense from another verb ("will be removed"), or describes a noun."""
    if not earlier:
        return False
    helpers = {"be"} | ({"is", "are", "stay", "stays", "remain", "remains"} if link in _LIMITS else set())
    if not helpers.isdisjoint(earlier[:2]) or earlier[0] in english.CLASSES["article"]:
        return True
    return link in _LIMITS and english.PAST_AUXILIARIES.isdisjoint(earlier) and earlier[0] in ("<code>", "it")


def _bounds_data(behind: Sequence[str], ahead: Sequence[str]) -> bool:
    """The date picks out things by their age: "orders before 2024 have no tax id"."""
    return behind[0] in english.DATA or (bool(ahead) and ahead[0] in _PRESENT)


def _is_order(link: str, clause: Sequence[str], ahead: Sequence[str]) -> bool:
    """An instruction with a time limit: "Keep the flag until 1 March", "No deploys before 1 March"."""
    if any(map(is_past, ahead[:1])) or not english.PAST_AUXILIARIES.isdisjoint(ahead):
        return False
    if link in ("until", "till"):
        return True
    if link in _LIMITS | {"before"}:
        return is_instruction(clause) or clause[0] in english.CHORES or clause[0] == "no"
    if link in ("on", "in") and clause[-2:-1] == ["is"]:
        return not english.EVENTS.isdisjoint(clause[-4:])
    return (
        link in ("on", "in", "after")
        and clause[0] in english.CHORES
        and clause[1] not in english.FUNCTION_WORDS - {"the", "this", "it", "a", "up", "with"}
    )


def _is_labelled_a_plan(link: str, label: Sequence[str], ahead: Sequence[str]) -> bool:
    """The date is the value of something: "Deadline: 1 March", "The launch is 1 March"."""
    label = label[: label.index(",")] if "," in label else label
    if len(label) > 12 or not english.PAST_AUXILIARIES.isdisjoint([*label, *ahead[:3]]):
        return False
    if any(word in ("last", "previous", "original", "old", "default") for word in label):
        return False
    if label and is_past(label[0]) and label[0] not in english.PLANNING:
        return False
    if not english.PLAN_LABELS.isdisjoint(label):
        return True
    return link in ("is", "are") and not english.EVENTS.isdisjoint(label[:2])


def _is_deadline_to_come(behind: Sequence[str], ahead: Sequence[str]) -> bool:
    """The date describes a noun: "the 1 March launch will need a freeze"."""
    names_a_plan = not (english.EVENTS | english.PLAN_LABELS).isdisjoint(ahead[:4])
    is_ahead = not (english.FUTURE | {"upcoming", "targeting", "deadline"}).isdisjoint([*behind, *ahead[:5]])
    return names_a_plan and is_ahead and not any(map(is_past, [*behind, *ahead[:6]]))
