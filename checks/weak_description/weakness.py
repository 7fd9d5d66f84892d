"""Judges whether a line tells a reader anything that the topic's name does not."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Literal

from memtend.checks.weak_description.vocabulary import lists_with, phrases, spelled, synonyms, unspaced
from memtend.text.words import is_unspaced, words

Weakness = Literal["placeholder", "filler", "provenance", "name", "vague"]

_READ_CHARACTERS = 600
_STEM_OPENING = 4
_NAME_OPENING = 3
_SIGNATURE_WORDS = 2
"""Room for the name of a person or a tool in "Recorded by … on 3 May"."""
_EVERYDAY_WORDS = 2
"""More than this say something, however plain each one is."""
_EMPTY = ("filler", "padding")
_OF_A_RECORD = (*_EMPTY, "recorded", "authors", "agents", "months", "calendar")
# Most lines are passed before any of these is needed, so they are compiled on first use.
_TEMPLATE_SLOT = r"<[^<>]*>|\$?\{\{?[^{}]*\}\}?"
_SIGNED = r"(?:[\w-]+ )?(?:(?:recorded|noted|saved|captured|remembered) (?:by|during)\b|\w+ by @)[^;:—]*"
_NUMBER_OR_ID = r"(?a)\b[0-9a-f]*\d[0-9a-f]*(?:st|nd|rd|th|t\d+|z)?\b"
_DATE = r"\d{4}-\d\d-\d\d|\d/\d\d?/\d\d"
_SERIAL = r"\b(?:entry|note|memory|item|topic|session) (?:#|no\. ?)?\d+$"
_CLAUSE_BREAK = r"[;—–，；]|[,:] (?!\d)| - "
_LEAD_IN = r"(?:\S+ ){1,4}?(about|regarding|concerning|around|behind|for|into|of|on|to|with) (.+)"
_STATEMENT = r"\b(?:for|every|after|within) \d|\b(?:is|are) \w+ed\b"
"""What is kept for a time, or is kept as a rule, is the subject and not the note."""
_SPELLED_WORD = r"(?:[^\W_]|')+"
_QUALIFYING = ("ly", "ful", "ous", "ive", "ish", "able", "ible", "worthy")


def weakness(description: str, name: str) -> Weakness | None:
    """`name` is all that the reader sees besides: the file name, and any name in the frontmatter."""
    text = description[:_READ_CHARACTERS].strip().replace("’", "'").replace(".md", " ")
    lowered = text.casefold()
    if _is_a_template(lowered):
        return "placeholder"
    if _plainly_tells(text, name):
        return None
    name_words = _name_words(name, text)

    def news(text: str, *ignored: str) -> list[str]:
        return [word for word in _without(text, *ignored) if not _repeats(word, name_words)]

    said, new, telling = _without(text), news(text), news(text, *_EMPTY)
    if not telling and _holds(text, "placeholder"):
        return "placeholder"
    if _is_a_rule(text) and (len(new) > 1 or _adds_its_force(text, name, new)):
        return None
    echoes, has_filler = new != said, _without(text, "filler") != said
    # "Uploads are saved automatically" is about uploads. "Saved automatically" is about the note.
    if has_filler or not echoes:
        rest = news(re.sub(_NUMBER_OR_ID, " ", lowered), *_OF_A_RECORD)
        if _is_provenance(lowered, len(rest)):
            return "provenance"
    if telling:
        if len(telling) > _EVERYDAY_WORDS or _holds(text, "order"):
            return None
        rest = news(text, *_EMPTY, "everyday")
        # Filler that is in the name is the subject: "Notes are made by hand", of `release-notes`.
        is_about_the_note = news(text, "filler") != new
        is_vague = (is_about_the_note and _adds_little(text, rest)) or (echoes and _leads_to_the_name(text, rest, news))
        return "vague" if is_vague else None
    if has_filler or len(new) + _holds(text, "order") <= 1:
        return "name" if echoes else "filler"
    return "vague"


def _is_a_template(lowered: str) -> bool:
    """A slot left from a template, such as `<one line>`, or its stock text."""
    is_slot = lowered.endswith((">", "}")) and re.fullmatch(_TEMPLATE_SLOT, lowered)
    return bool(is_slot) or lowered.startswith(phrases("templates"))


def _plainly_tells(text: str, name: str) -> bool:
    """It has more words of its own than any weak line can. This decides most lines, at little cost."""
    is_ascii = text.isascii()
    name, own, lists = name.casefold(), 0, set[str]()
    for word in set(words(text if is_ascii else " ".join(filter(str.isascii, text.split())))):
        if found := lists_with(word):
            lists |= found
        elif word[:_NAME_OPENING] not in name and word.isalpha():
            own += 1
    if "recorded" in lists or not is_ascii:
        return own > _SIGNATURE_WORDS
    return own > (1 if "filler" in lists or " about " in text else 0)


def _is_provenance(lowered: str, other_words: int) -> bool:
    """It says only who wrote the note, or when. The surer the signs, the more unknown words may be names."""
    if other_words > _SIGNATURE_WORDS or re.search(_STATEMENT, lowered):
        return False
    is_dated = bool(re.search(_DATE, lowered)) or _has_day_and_month(lowered)
    by_an_agent = _without(lowered, "agents") != _without(lowered)
    if not _holds(lowered, "recorded"):
        is_sourced = is_dated and _holds(lowered, "occasions")
        return not other_words and (is_sourced or bool(re.search(_SERIAL, lowered)))
    if not other_words or re.fullmatch(_SIGNED, lowered):
        return True
    opens_so = _holds(" ".join(lowered.split()[:2]), "recorded") and not re.search(_CLAUSE_BREAK, lowered)
    return opens_so and other_words <= is_dated + by_an_agent


def _has_day_and_month(lowered: str) -> bool:
    pairs = pairwise(re.findall(_SPELLED_WORD, lowered))
    return any(a[0].isdigit() != b[0].isdigit() and not spelled("months").isdisjoint((a, b)) for a, b in pairs)


def _adds_little(text: str, rest: list[str]) -> bool:
    """Beside the filler there is at most one unusual word, and it is not what the filler is said to be about."""
    if len(rest) != 1:
        return not rest
    chunks = ["", *text.split(), ""]
    for before, word, after in zip(chunks, chunks[1:], chunks[2:], strict=False):
        if words(word) == rest and word.isascii() and word.isalpha():
            qualifies = word.endswith(_QUALIFYING) and words(after) != _without(after, "filler")  # "Marvellous tips".
            return qualifies or (word.islower() and before.casefold() in spelled("subjects"))  # "Things I unearthed".
    return False


def _leads_to_the_name(text: str, rest: list[str], news: Callable[..., list[str]]) -> bool:
    """As in "The situation with retries". Before "about" any one word will do: "Grumbles about retries"."""
    parts = re.fullmatch(_LEAD_IN, text)
    if not parts or news(parts[2], *_EMPTY) or news(parts[2]) == _without(parts[2]):
        return False
    return len(rest) <= (1 if parts[1] in ("about", "regarding", "concerning") else 0)


def _is_a_rule(text: str) -> bool:
    """Rules about writing are made of the same words as filler: "Keep summaries short"."""
    if any(phrase in text.casefold() for phrase in phrases("stock")):
        return False
    if _has_day_and_month(text.casefold()):  # The French month "mai" is the Italian "never".
        return False
    first, *others = text.casefold().split() or [""]
    is_a_choice = len(others) == 2 and others[0] == "over"  # "Examples over explanations".
    return is_a_choice or _holds(text, "directive") or first in spelled("imperative")


def _adds_its_force(text: str, name: str, news: list[str]) -> bool:
    """The line "Never force-push" adds only "never" to `force-push`, and that is the point."""
    return _holds(text, "directive") and bool(words(text)) and (bool(news) or not _holds(name, "directive"))


def _holds(text: str, kind: str) -> bool:
    return not spelled(kind).isdisjoint(re.findall(_SPELLED_WORD, text.casefold())) or (
        not text.isascii() and any(phrase in text for phrase in unspaced(kind))
    )


def _without(text: str, *kinds: str) -> list[str]:
    """Its words but for those of these lists. A lone Chinese character is what is left of grammar."""
    if not text.isascii():
        for phrase in unspaced(*kinds):
            text = text.replace(phrase, "、")
    kept = (word for word in words(text) if len(word) > 1 or not is_unspaced(word))
    return [word for word in kept if lists_with(word).isdisjoint(kinds)]


def _name_words(name: str, text: str) -> list[str]:
    """With their synonyms, and as the text spells them: `graphql` in a file name is "GraphQL" in a sentence."""
    own = words(name)
    own += [word for group in synonyms() if group[0] in own for word in group[1:]]
    respelled = (chunk for chunk in re.findall(_SPELLED_WORD, text) if set(words(chunk.casefold())) <= set(own))
    halves = (half for pair in pairwise(words(text)) if "".join(pair) in own for half in pair)  # "rolling back".
    return [*own, *words(" ".join(respelled)), *halves]


def _repeats(word: str, name_words: list[str]) -> bool:
    if is_unspaced(word[0]):
        return set(word) <= set("".join(name_words))
    return word in name_words or any(_joins(word, first, second) for first, second in pairwise(name_words))


def _joins(word: str, first: str, second: str) -> bool:
    """Two words of the name run together, as in "Datenbankmigration". The stemmer cuts a long word shorter."""
    return word.startswith(first) and second[:_STEM_OPENING] in word[len(first) :]
