"""Tells whether two values differ, however each is spelled."""

from __future__ import annotations

import math
import re

_TIME: dict[str, float] = {
    "ms msec millisecond": 0.001,
    "s sec second": 1,
    "min minute": 60,
    "h hr hour": 3600,
    "d day": 86_400,
    "week": 604_800,
    "month": 2_592_000,
    "year": 31_536_000,
}
_SIZE: dict[str, float] = {"b byte": 1, "kb kib": 2**10, "mb mib": 2**20, "gb gib": 2**30, "tb tib": 2**40}
_MEASURES: dict[str, dict[str, float]] = {"time": _TIME, "size": _SIZE, "share": {"% percent": 1}, "": {"k": 1000}}
_UNITS = {
    unit: (measure, factor)
    for measure, table in _MEASURES.items()
    for spellings, factor in table.items()
    for unit in spellings.split()
}
_ROUNDING = 0.1
"""Between two units: a megabyte may be 1,000 or 1,024 kilobytes, and a month 30 or 31 days."""
_SWITCH = {"true": True, "on": True, "enabled": True, "false": False, "off": False, "disabled": False}

NUMBER = r"(?:\d{1,3}(?:[,_]\d{3}){1,5}|\d{1,18})(?:\.\d{1,9})?"
AMOUNT = rf"-?{NUMBER}(?: ?(?i:%|(?:{'|'.join(sorted(_UNITS, key=len, reverse=True))}|m)s?\b))?"
SWITCH = f"(?i:{'|'.join(_SWITCH)})"
VERSION = r"v?\d{1,4}(?:\.(?:\d{1,5}|x)){0,3}"


def values_differ(one: str, other: str) -> bool:
    """Values that cannot be compared, as `900` and `15 minutes`, do not."""
    one, other = (value.strip("`\"'“”").lower() for value in (one, other))
    if one in _SWITCH or other in _SWITCH:
        return one in _SWITCH and other in _SWITCH and _SWITCH[one] != _SWITCH[other]
    mine, theirs = _amount(one), _amount(other)
    if not mine or not theirs:
        return not mine and not theirs and one.rstrip("/") != other.rstrip("/")
    (my_measure, my_factor), (their_measure, their_factor) = mine[1], theirs[1]
    tolerance = 0 if my_factor == their_factor else _ROUNDING
    is_same = math.isclose(mine[0] * my_factor, theirs[0] * their_factor, rel_tol=tolerance)
    return my_measure == their_measure and not is_same


def versions_differ(one: str, other: str) -> bool:
    """`3.12`, `3.12.4` and `3.x` agree."""
    mine, theirs = (re.findall(r"\d+", version.partition("x")[0]) for version in (one, other))
    return any(int(a) != int(b) for a, b in zip(mine, theirs, strict=False))


def _amount(value: str) -> tuple[float, tuple[str, float]] | None:
    if not (match := re.fullmatch(rf"(-?{NUMBER}) ?([a-z%]*)", value)):
        return None
    unit = match[2] if match[2] in _UNITS else match[2].removesuffix("s")
    return float(match[1].replace(",", "")), _UNITS.get(unit, (unit, 1))
