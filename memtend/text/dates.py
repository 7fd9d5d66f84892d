"""Reads the dates of frontmatter and of `[key: value]` tails, which are written year first."""

import re
from datetime import date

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
