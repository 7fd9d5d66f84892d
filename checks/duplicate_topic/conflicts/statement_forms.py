"""The ways in which a sentence gives a named thing its value or state.

A form must fill its sentence, bar an explanation at the end. A value that is only mentioned, as in "with
`max_depth=1` the loop ends", belongs to some case that the sentence supposes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from memtend.checks.duplicate_topic.conflicts.comparing import AMOUNT, NUMBER, SWITCH, VERSION
from memtend.checks.duplicate_topic.conflicts.words import any_of, listed, words_of

Kind = Literal["setting", "version", "total", "state"]
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))
STATES = ("planned", "started", "done", "dropped", "unsure")


@dataclass(frozen=True)
class Form:
    name: str
    kind: Kind
    reason: str
    pattern: str
    """With the groups `name` and `value`."""
    catches: str
    spares: str


FORMS = (
    Form(
        "version of a product",
        "version",
        "A project runs on one version of its language, database or framework.",
        r"(?:<uses> )?`?(?P<name><product>)`?(?: version)?(?:<is>| |@)`?(?P<value><version>)`?",
        catches="We run on Postgres 16.",
        spares="Postgres 16 added `pg_stat_io`.",
    ),
    Form(
        "pinned version",
        "version",
        "A pin names one version.",
        r"`?(?P<name>[\w@/.-]{2,60})`? is (?:now )?(?:pinned (?:to|at)|at version) `?(?P<value><version>)`?",
        catches="`left-pad` is pinned to 1.3.0.",
        spares="`left-pad` is pinned to 1.3.0 or later.",
    ),
    Form(
        "identifier",
        "setting",
        "A name from code or config has one value.",
        r"(?:<the>)?(?P<name><identifier>)(?: (?:setting|flag|option|constant))?<is>(?P<value><value>)`?",
        catches="`POOL_SIZE` is 20, because the database allows 100.",
        spares="`POOL_SIZE` is 20 during imports.",
    ),
    Form(
        "named setting",
        "setting",
        "A phrase that ends in a word such as timeout or limit names a setting.",
        r"(?:<the>)?(?P<name>(?:<word> ){0,4}<setting>(?: (?:for|of) <phrase>)?)<is>(?P<value><value>)(?: <units>)?",
        catches="The upload timeout is 30 seconds.",
        spares="The upload timeout is 30 seconds too short.",
    ),
    Form(
        "total",
        "total",
        "What is said to be the total leaves room for no other.",
        r"(?i:total: |there are (?=.* total)|(?=.* in total))(?P<value><number>) (?P<name><things>)(?: (?:in )?total)?",
        catches="There are 14 warehouses in total.",
        spares="There are 14 warehouses in Spain.",
    ),
    Form(
        "number of",
        "total",
        "The number of something is its total.",
        r"(?:<the>)?(?i:(?:total )?number of|total) (?P<name><things>)<is>(?P<value><number>)",
        catches="The number of shards is 12.",
        spares="The number of shards is 12 times that of nodes.",
    ),
    Form(
        "size of a whole",
        "total",
        "A named whole has one number of parts.",
        r"<the>(?P<owner><phrase>) (?:now )?(?:has|holds|contains) (?P<value><number>) (?P<name><things>)"
        r"(?: (?:in )?total)?",
        catches="The billing suite has 412 tests.",
        spares="The billing suite has 12 tests that need a network.",
    ),
    Form(
        "state of an item",
        "state",
        "A piece of work is in one state.",
        r"(?:<the>)?(?P<name><item>)(?::| [—–-]| is| are| has(?: been)?| have(?: been)?|(?<=[\d)]))"
        r" (?:[^\w\s]{1,2} ?)?(?:now |still )?(?P<value><state>)<when>",
        catches="Phase 2 (search): not started.",
        spares="Phase 2 is not started until phase 1 ends.",
    ),
)


class Said(NamedTuple):
    kind: Kind
    name: str
    """In lower case. Two lines speak of one thing if they have the same."""
    value: str
    is_generic: bool
    """The name may mean something else in another section."""
    is_explained: bool
    """More follows, as it does in a list of the values that a setting can take."""


def said_in(sentence: str) -> Iterator[Said]:
    """What a sentence states, which may be several things in a row. It is on one line, without its full stop."""
    if not may_state(sentence):
        return
    at = lead.end() if (lead := compiled("<lead>").match(sentence)) else 0
    while found := next(_matches(sentence, at), None):
        form, match = found
        if said := _said(form, match):
            yield said
        if not match["more"]:
            return
        at = match.end()


def may_state(text: str) -> bool:
    """Whether it has anything that could be a value or a state. Most text has not."""
    data = text.encode(errors="replace").lower()
    if data.translate(None, _NOT_DIGITS) or not _signs().isdisjoint(words := data.translate(_LETTERS).split()):
        return True
    may_be_quoted = b"on" in words or "`" in text or '"' in text or "“" in text
    return may_be_quoted and bool(re.search(rb'[:=\s](?:(?<=[:=])|is|are|to|now|currently)\s*(?:on\b|[`"\xe2])', data))


@cache
def _signs() -> frozenset[bytes]:
    longest = (max(re.findall("[a-z]+", phrase)[::-1], key=len) for state in STATES for phrase in listed(state))
    return frozenset(word.encode() for word in (*longest, "true", "false", "off", "enabled", "disabled"))


def state_of(words: str) -> str:
    """Which of `STATES` a phrase is, if any."""
    return next((state for state in STATES if words.lower() in listed(state)), "")


def _matches(sentence: str, at: int) -> Iterator[tuple[Form, re.Match[str]]]:
    return ((form, match) for form in FORMS if (match := compiled(f"{form.pattern}<end>").match(sentence, at)))


def _said(form: Form, match: re.Match[str]) -> Said | None:
    groups, kind, value = match.groupdict(), form.kind, match["value"]
    written = " ".join(filter(None, (groups.get("owner"), match["name"], groups.get("units")))).replace("`", "")
    words = words_of(written)
    if not listed("unreal").isdisjoint(words) and " " in written:
        return None
    if kind == "state":
        is_numbered = words[0] in listed("counters") and len(words) == 2
        is_generic = is_numbered or listed("chores").issuperset(words) or len(words) < 2
        return Said(kind, re.sub(r"[():]| [—–-](?= )", "", written).lower(), state_of(value), is_generic, False)
    if form.name == "identifier":
        is_generic = not re.search(r"\w[_.-]\w|[a-z][A-Z]", written)
    else:
        is_generic = kind != "version" and (listed("generic") | listed("settings")).issuperset(words)
    if words[-1:] == ["version"] and re.fullmatch(VERSION, value.strip("`")):
        kind = "version"
    name = f"default {written}" if groups.get("default") else written
    return Said(kind, name.lower(), value.strip("`"), is_generic, bool(match["explained"]))


@cache
def compiled(template: str) -> re.Pattern[str]:
    """A pattern in which `<piece>` stands for one of `_pieces`."""
    return re.compile(_expanded(template))


def _expanded(template: str) -> str:
    return re.sub(r"(?<!\?P)<([a-z]+)>", lambda piece: f"(?:{_expanded(_pieces()[piece[1]])})", template)


@cache
def _pieces() -> dict[str, str]:
    return {
        "lead": rf"[^\w`.\"“]*(?:(?:{any_of('asides', 'parts')} ?){{1,2}}: )?",
        "the": r"(?i:the|our) ",
        "word": r"(?!(?i:a|an|the|each|every|one|this|that|its|their|no|is|are|and|or|not)\b)[^\W\d][\w'’-]{0,30}",
        "phrase": r"<word>(?: <word>){0,2}",
        "things": r"(?:<word> ){0,2}[^\W\d]{2,30}s",
        "identifier": r"`[A-Za-z_][\w.-]{1,80}(?:`|(?= ?[=:]))|[A-Za-z][A-Za-z\d]{0,30}(?:_[A-Za-z\d]{1,30}){1,9}",
        "setting": any_of("settings"),
        "product": any_of("products"),
        "uses": r"(?i:(?:we |(?:the|this) (?:project|repo|app) )?(?:now )?"
        r"(?:uses?|runs?(?: on)?|targets?|(?:are|is) on|(?:is )?(?:built|written) (?:with|on|in)))",
        "is": r" ?= ?|: | (?:is|are) (?:now |currently )?(?:set to )?| (?P<default>defaults) to ",
        "value": r"`?(?:<amount>|<switch>|\d{1,4}(?:\.\d{1,5}){2,3})`?|`[^`•]{1,80}`|[\"“][^\"”•]{1,80}[\"”]",
        "units": r"(?P<units>[a-z]{2,20}s(?: (?:per|an?) [a-z]{2,20})?|(?:per|an?) (?:second|minute|hour|day))",
        "amount": AMOUNT,
        "number": NUMBER,
        "switch": SWITCH,
        "version": VERSION,
        "item": rf"{any_of('counters')} \d[\w.]{{0,5}}(?: \([^()]{{1,60}}\)|(?::| [—–-]) <title>)?"
        r"|[A-Z]{2,10}-\d{1,6}|<title>",
        "title": r"<word>(?: (?!(?:is|are|has|have)\b)[\w`'’./-]{1,40}){0,7}?",
        "state": any_of(*STATES),
        "when": r"(?: (?:on |in )?(?:v?\d[\d.-]{0,12}|(?:PR )?#\d{1,7}))?(?: ?[^\w\s,(:—–-]{1,2})?",
        # What follows the value must not limit where it holds.
        "end": r"$|(?P<explained> ?[(—–] ?| --? |,? (?:because|so|since|which) |, not )"
        r"(?!(?i:for|when|if|unless|only|in|on|with|without|during|per|until|after|before|except|or)\b)"
        r"|(?P<more>,? and |, )(?=`|[A-Z]|the )",
    }
