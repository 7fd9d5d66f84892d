"""Reads the dates of frontmatter, of `[key: value]` tails and of options, which are written year first."""

import os
import re
from datetime import UTC, date, datetime

from memtend.errors import MemtendError

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)", re.ASCII)
_YEAR = re.compile(r"(?<!\w)20\d\d(?:[01]\d[0-3]\d)?(?!\w)|^\d\d?/\d\d?/\d\d$")
_WORDS_IN_A_DATE = 3


def read_date(value: str) -> date | None:
    """Reads a date written year first, ignoring any time after it. Returns None for other text or an impossible day."""
    match = _YEAR_FIRST.match(value.strip())
    try:
        return date(*map(int, match.groups())) if match else None
    except ValueError:
        return None


def date_in(text: str) -> str:
    """Returns the date in a text such as "agent.0 / 2026-03-01" as it is written, or "" if there is none."""
    return match[0] if (match := re.search(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)", text)) else ""


def is_impossible_date(value: str) -> bool:
    """Tells whether the value has the shape of a date, but names a day that does not exist."""
    return bool(_YEAR_FIRST.match(value.strip())) and read_date(value) is None


def is_misspelt_date(value: str) -> bool:
    """Tells whether the value is a date that is not written year first, such as `01/02/2027` or `Jan 5, 2027`."""
    return len(value.split()) <= _WORDS_IN_A_DATE and bool(_YEAR.search(value)) and not _YEAR_FIRST.match(value.strip())


def parse_day(text: str, option: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise MemtendError(f"{option}: `{text}` is no date; write it as YYYY-MM-DD") from None


def as_of(today: date | str | None) -> date:
    """Returns the day to judge by. Git gives its hooks no option, so `MEMTEND_TODAY` sets it as well."""
    if isinstance(today, date):
        return today.date() if isinstance(today, datetime) else today
    text = today or os.environ.get("MEMTEND_TODAY")
    return parse_day(text, "--today" if today else "MEMTEND_TODAY") if text else datetime.now(UTC).date()
