"""Reads dates as people write them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from memtend.checks.dated_facts.tokenizer import pattern

_MONTH_NAMES = "january february march april may june july august september october november december".split()
_MONTHS = {form: number for number, name in enumerate(_MONTH_NAMES, 1) for form in (name, name[:3])} | {"sept": 9}
# Each opens with a fixed character, which makes the search quick.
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
# Not a part of a file name, version or longer number.
_ALONE = r"(?<![A-Za-z0-9_/=@#-])(?<!\w\.){}(?![A-Za-z0-9_/]|[-.][A-Za-z0-9])"
# The last month that a part of the year can mean, in the northern hemisphere; a winter runs into the next year.
_SEASONS = {"early": 6, "mid": 9, "spring": 6, "summer": 9, "autumn": 12, "fall": 12, "winter": 15}


class Mention(NamedTuple):
    start: int
    end: int
    last_day: date
    """The latest day that the words can mean."""


def has_year(text: str) -> bool:
    return any(opening in text and pattern(year).search(text) for opening, year in _YEARS)


def dates_in(text: str) -> list[Mention]:
    found: list[Mention] = []
    for shape in _SHAPES:
        if not has_year(text):
            break
        for match in pattern(_ALONE.format(shape), re.IGNORECASE).finditer(text):
            if days := list(_readings(match.groupdict())):
                found.append(Mention(*match.span(), max(days)))
            text = text[: match.start()] + " " * len(match[0]) + text[match.end() :]
    return sorted(found)


def _readings(parts: dict[str, str | None]) -> Iterator[date]:
    numbers = {name: int(value) for name, value in parts.items() if value and value.isdigit()}
    year = 2000 + numbers["year"] % 100
    if name := parts.get("name"):
        numbers["month"] = _MONTHS.get(name.lower(), 0)
    if "either" in numbers:
        yield from _day(year, numbers["either"], numbers["other"])
        yield from _day(year, numbers["other"], numbers["either"])
    elif "day" in numbers:
        yield from _day(year, numbers["month"], numbers["day"])
    elif part := parts.get("part"):
        yield _end_of_month(year, int(part[1]) * (3 if part[0] in "Qq" else 6))
    elif season := parts.get("season"):
        yield _end_of_month(year, _SEASONS.get(season.lower(), 15))
    elif 1 <= (month := numbers.get("month", 12)) <= 12:
        yield _end_of_month(year, month)


def _day(year: int, month: int, day: int) -> list[date]:
    try:
        return [date(year, month, day)]
    except ValueError:
        return []


def _end_of_month(year: int, month: int) -> date:
    return date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)
