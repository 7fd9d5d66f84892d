"""Keeps personal details out of what any check quotes. Most text is passed at a glance, and loads no library."""

from __future__ import annotations

import re

_CLASSES = bytes(48 if chr(byte).isdigit() and byte < 128 else 32 for byte in range(256))
_SEPARATORS = b" .-()/"
_NUMBER = b"0" * 7


def may_be_personal(text: str) -> bool:
    """An `@` inside a word, seven digits that are no date, or a number before a name with a capital."""
    if "@" in text and re.search(r"\w@\w", text):
        return True
    digits = text.encode(errors="replace").translate(_CLASSES, _SEPARATORS)
    if b"0" not in digits:
        return False
    if _NUMBER in digits and re.search(r"(?:\d[ .()/-]{0,2}){7}", re.sub(r"\b20\d\d-\d\d-\d\d", "", text)):
        return True
    return bool(
        re.search(
            r"\d[A-Za-z]?,? [A-Z][a-z]+ [A-Z]|(?:stra(?:ß|ss)e|weg|gasse|straat) \d|\d,? rue |[A-Z]{6}\d\d[A-Z]", text
        )
    )


def without_details(text: str) -> str:
    if may_be_personal(text):
        from memtend.checks.privacy.details import details_in

        letters = list(text)
        for start, end, _, _ in details_in(text):
            letters[start:end] = "•" * (end - start)
        return "".join(letters)
    return text


def holds_a_private_number(text: str) -> bool:
    """A card, bank or identity number, which no cache may keep."""
    if not may_be_personal(text):
        return False
    from memtend.checks.privacy.details import has_a_private_number

    return has_a_private_number(text)
