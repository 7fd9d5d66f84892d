"""Dates as frontmatter and tails give them: year first."""

from __future__ import annotations

import re
from datetime import date

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)", re.ASCII)
_YEAR = re.compile(r"(?<!\w)20\d\d(?:[01]\d[0-3]\d)?(?!\w)|^\d\d?/\d\d?/\d\d$")
_WORDS_IN_A_DATE = 3


def read_date(value: str) -> date | None:
    """A date written year first, with any time after it dropped. None for other text or an impossible day."""
    match = _YEAR_FIRST.match(value.strip())
    try:
        return date(*map(int, match.groups())) if match else None
    except ValueError:
        return None


def is_impossible_date(value: str) -> bool:
    """Shaped like a date, but no such day exists."""
    return bool(_YEAR_FIRST.match(value.strip())) and read_date(value) is None


def is_misspelt_date(value: str) -> bool:
    """Meant for a date, as `01/02/2027` or `Jan 5, 2027`, but not year first. "After the 2027 audit" is not."""
    return len(value.split()) <= _WORDS_IN_A_DATE and bool(_YEAR.search(value)) and not _YEAR_FIRST.match(value.strip())
