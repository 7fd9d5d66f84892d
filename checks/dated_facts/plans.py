"""Reads dates as people write them in prose, and finds those that a sentence speaks of as still to come."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise

from memtend.checks.dated_facts.grammar import Cue, Sentence, foreign_cue, has_any, is_past, since_a_mark, up_to_a_mark
from memtend.checks.dated_facts.phrases import MARKS, WORDS, Phrases, phrases_in

PLAN_GAP = 10
_REACH, _FOREIGN_REACH = 160, 24
"""So many characters are read on each side of a date."""
_MONTH_NAMES = "january february march april may june july august september october november december".split()
_MONTHS = {form: number for number, name in enumerate(_MONTH_NAMES, 1) for form in (name, name[:3])} | {"sept": 9}
_SEASONS = {"early": 6, "mid": 9, "spring": 6, "summer": 9, "autumn": 12, "fall": 12, "winter": 15}
"""This is the last month that each can mean in the northern hemisphere. A winter runs into the next year."""
_YEARS = (("20", r"20\d\d"), ("/", r"/\d\d?/\d\d\b"), ("'", r"'\d\d\b"), ("’", r"’\d\d\b"))
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>20\d\d)"
# The more exact shapes come first, and keep their text from the vaguer ones.
_SHAPES = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:T[\d:.]{{2,12}}(?:Z|[-+][\d:]{{2,5}})?)?",  # 2026-03-01
    rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号일])?",  # 2026年3月1日
    r"(?P<either>\d\d?)[-/.](?P<other>\d\d?)(?:[-/.](?=20\d\d)|/)(?P<year>(?:20)?\d\d)",  # 3/1/2026
    rf"{_MONTH}\s(?:\d\d?\s?[-–]\s?)?{_DAY},?\s{_YEAR}",  # March 1, 2026
    rf"(?:\d\d?[-–])?{_DAY}(?:\sof)?[\s-]{_MONTH},?[\s-]{_YEAR}",  # 1 March 2026
    rf"(?:mid-)?{_MONTH}(?:,|\sof)?\s{_YEAR}",  # March 2026
    r"(?P<part>[QH][1-4])(?:\sof\s|[\s/-]?(?=20)|\s?['’])(?P<year>(?:20)?\d\d)",  # Q1 2026
    rf"{_YEAR}[\s/-]?(?P<part>[QH][1-4])",  # 2026-Q1
    rf"{_YEAR}-(?P<month>[01]\d)",  # 2026-03
    rf"(?P<season>spring|summer|autumn|fall|winter)(?:\sof)?\s{_YEAR}",
    rf"(?P<season>early|mid)[\s-]{_YEAR}",
    rf"(?:(?<=\bin\s)|(?<=\bby\s)|(?<=end\sof\s)|(?<=late\s)|(?<=until\s)){_YEAR}(?!\s\w+s\b)",
)
_ALONE = r"(?i)(?<![A-Za-z0-9_/=@#-])(?<!\w\.){}(?![A-Za-z0-9_/]|[-.][A-Za-z0-9])"
"""A date is not part of a file name, a version or a longer number."""


def has_year(text: str) -> bool:
    return any(opening in text and re.search(year, text) for opening, year in _YEARS)


def dates_in(text: str) -> list[tuple[int, int, date]]:
    """Returns where each date starts and ends, and the latest day that it can mean."""
    found = []
    for shape in _SHAPES:
        if not has_year(text):
            break
        for match in re.finditer(_ALONE.format(shape), text):
            if days := list(_possible_days(match.groupdict())):
                found.append((*match.span(), max(days)))
            text = text[: match.start()] + " " * len(match[0]) + text[match.end() :]
    return sorted(found)


def _possible_days(parts: dict[str, str | None]) -> Iterator[date]:
    numbers = {name: int(value) for name, value in parts.items() if value and value.isdigit()}
    year, month = 2000 + numbers["year"] % 100, numbers.get("month", 12)
    if name := parts.get("name"):
        month = _MONTHS.get(name.lower(), 0)
    elif part := parts.get("part"):
        month = int(part[1]) * (3 if part[0] in "Qq" else 6)
    elif season := parts.get("season"):
        month = _SEASONS.get(season.lower(), 15)
    if "either" in numbers or "day" in numbers:
        pair = numbers.get("either", month), numbers.get("other", numbers.get("day", 0))
        for month_and_day in (pair, pair[::-1]) if "either" in numbers else (pair,):
            with suppress(ValueError):
                yield date(year, *month_and_day)
    elif month and numbers.get("month", 12) <= 12:
        yield date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)


def plans_in(sentence: Sentence, phrases: Phrases | None = None) -> Iterator[tuple[date, Cue]]:
    """Yields the last day of each plan, with its cue. `phrases` stand in for those of `data/lapsed.toml`."""
    said = sentence.said
    for start, end, last_day in _periods(said):
        cue = Cue("lapsed-plan", "has passed, but is written of as still to come", sentence, span=(start, end))
        if not sentence.is_english:
            if foreign_cue(said[max(start - _FOREIGN_REACH, 0) : end + _FOREIGN_REACH], "plans"):
                yield last_day, cue
            continue
        before = _up_to_the_date(said[max(start - _REACH, 0) : start])
        after = Sentence("", said[end : end + _REACH], 0).words[1:]
        if _looks_back(before, after):
            continue
        is_sure = _is_worded_as_a_plan(before, after, phrases or phrases_in("lapsed.toml", gap=PLAN_GAP))
        if is_sure or _is_in_the_present(before, after):
            yield last_day, cue._replace(is_sure=is_sure)


def _periods(said: str) -> list[tuple[int, int, date]]:
    """Joins two dates that bound a period into one, which is over when its last day is."""
    periods: list[tuple[int, int, date]] = []
    for start, end, last_day in dates_in(said):
        is_joined = periods and said[periods[-1][1] : start].strip() in WORDS["period-links"]
        periods.append((periods.pop()[0] if is_joined else start, end, last_day))
    return periods


def _up_to_the_date(said: str) -> list[str]:
    """Returns the words up to the date's preposition, without "the end of", a weekday or asides in brackets."""
    words = list(Sentence("", said, 0).words[:-1])
    while words[-1] in WORDS["fillers"] or (words[-1] == "," and words[-2] in WORDS["fillers"]):
        words.pop()
    if words[-2:] in (["until", "at"], ["by", "at"]):  # This is left of "until at least" and "by at the latest".
        words.pop()
    kept: list[str] = []
    for word in words:
        if word == ")" and "(" in kept:
            del kept[len(kept) - 1 - kept[::-1].index("(") :]
        else:
            kept.append(word)
    return kept


def _looks_back(before: Sequence[str], after: Sequence[str]) -> bool:
    """Recognises "as of 1 March", "from the review on 1 March", "the audit due 1 March found…" and test data."""
    names_a_source = len(before) > 4 and before[-2] in WORDS["past-events"] and "from" in before[-5:-2]
    if before[-1] == "as" or is_past(after[0]) or names_a_source or has_any(before, "test-data"):
        return True
    # The main verb may follow the date: "Until March we deployed by hand", "The launch, planned for May, slipped".
    is_fronted = len(before) <= 2 and before[-1] in WORDS["limit"]
    is_aside = after[0] == "," and "," in before[-4:] and not has_any(before, "present")
    verbs = (word for word in after[:6] if word in WORDS["present"] or is_past(word))
    return (is_fronted or is_aside) and is_past(next(verbs, ""))


def _is_in_the_present(before: Sequence[str], after: Sequence[str]) -> bool:
    """English tells of a past day in the past tense, so any verb in the present makes the date part of a timetable."""
    if before[-1] not in WORDS["time-prepositions"] or before[-2] in WORDS["past-events"]:
        return False
    clause, rest = since_a_mark(before), up_to_a_mark(after)
    pairs = list(pairwise(["", *clause]))
    if any(_claims_the_date(*pair) for pair in pairs) or any(map(is_past, rest)):
        return False
    if has_any(clause[-2:], "data") or has_any(clause, "bygone") or "(" in before[-12:]:
        return False
    # The date may only name something: "in the 1 March release", "the switch on 1 March is why…".
    if rest and (rest[0] not in WORDS["function-words"] or rest[0] in WORDS["present"]):
        return False
    if any(word in WORDS["finite"] and previous not in WORDS["determiners"] for previous, word in pairs):
        return True
    # The verb may be one that no list has.
    is_whole = len(clause) == len(before) - 1 and len(clause) > 2 and clause[0] not in WORDS["same-in-the-past"]
    return is_whole and not has_any(clause, "past-events") and not any(map(is_past, after))


def _is_worded_as_a_plan(before: Sequence[str], after: Sequence[str], phrases: Phrases) -> bool:
    written = [*before, "<day>", *after]
    # No phrase may reach across a word that claims the date for itself.
    in_clauses = ["|" if _claims_the_date(previous, word) else word for previous, word in pairwise(["", *written])]
    leads = (since_a_mark(written[: first + 1])[-4:-1] for _, first, _ in phrases.find(in_clauses))
    return any(not has_any([*lead, *after[:2]], "bygone") for lead in leads)


def _claims_the_date(previous: str, word: str) -> bool:
    """Tells whether a later date belongs to this word, which starts a clause or is in the past tense."""
    if word in WORDS["conjunctions"] or (previous in WORDS["data"] and word in WORDS["data-bounds"]):
        return True
    if word in WORDS["state"] and (previous in MARKS or previous == "<code>"):
        return False
    return is_past(word) and word not in WORDS["planned"] and previous not in WORDS["participle-signs"]
