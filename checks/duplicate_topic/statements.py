"""Reads the settings, versions and counts that a sentence states, and tells whether two values differ."""

import math
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Literal, NamedTuple

from memtend.notes.check_tails import without_checks
from memtend.text.sentences import one_line, sentence_spans
from memtend.text.word_data import read_tables, word_set
from memtend.text.words import distinct_terms

_DATA = "memtend.checks.duplicate_topic", "data/words.toml"
listed = partial(word_set, *_DATA)

_LONGEST_SENTENCE, _LONGEST_BLOCK = 400, 20_000
"""A longer sentence argues or narrates, and a longer block was generated."""
_ROUNDING = 0.1
"""Two units may differ by this much: a megabyte is 1,000 or 1,024 kilobytes, and a month 30 or 31 days."""
_SWITCH = {"true": True, "on": True, "enabled": True, "false": False, "off": False, "disabled": False}
_SIGN_OF_A_VALUE = re.compile(r'[0-9`"“_]')
# The other patterns are compiled on first use, since most commits need none of them.
_START_OF_A_VALUE = rf"""[0-9=]|(?::|is|are|to|now|ly)\s(?:[`"“]|(?i:{"|".join(_SWITCH)})\b)"""
_TAILS_AND_STRUCK_TEXT = r"\[[A-Za-z][\w -]{0,30}:[^\[\]]{1,2000}\]|~~[^~]{1,2000}~~"
_LABEL = r"[^\w`.\"“→]*(?:(\w+)(?: \(?[\d-]{10}\)?)?: )?"
_NUMBER = r"(?:\d{1,3}(?:[,_]\d{3}){1,5}|\d{1,18})(?:\.\d{1,9})?"
_VERSION = r"v?\d{1,4}(?:\.(?:\d{1,5}|x)){0,3}"
_FIGURE = rf"(?<![\w#.:/-])(v?\d+(?:\.\d+){{2,3}}|-?{_NUMBER}(?:%|[a-z]{{1,4}}| (?:UNITS)s?)?)(?![\w:/-]|\.\d)"
_SETTING = rf"""(?x)(?:[Tt]he\ |[Oo]ur\ )?(?P<name>[\w`][\w`'’.\ -]{{1,90}}?)(?:\ (?:setting|flag|option|constant))?
    (?:\ ?=\ ?|:\ |\ (?:is|are)\ (?:now\ |currently\ |actually\ )?(?:set\ to\ )?|\ (?P<default>defaults)\ to\ )
    (?P<value>`?(?:\d+(?:\.\d+){{2,3}}|-?{_NUMBER}(?:%|[a-zA-Z]{{1,4}})?|(?i:{"|".join(_SWITCH)}))`?
        |`[^`•]{{1,80}}`|["“][^"”•]{{1,80}}["”])
    (?:\ (?P<unit>[a-zA-Z]{{1,20}}))??(?:\ (?P<rate>(?:per|an?)\ [a-z]{{2,20}}))?
    # What follows the value must not limit where it holds.
    (?:$|(?P<more>,?\ and\ |,\ )(?=`|[A-Z]|the\ )
        |(?P<explained>\ ?[(—–]\ ?|\ --?\ |,?\ (?:because|so|since|which|not)\ )
        (?!(?i:for|when|if|unless|only|in|on|with|without|during|per|until|after|before|except|or)\b))"""
_IDENTIFIER = r"`[A-Za-z_][\w.-]*`?|[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+"
_REASON = r",? (?:even though|although|because)(?= (?:we|the project|the repo) )"
"""What follows this is stated as a fact of the project, whatever the sentence says before it."""
_CLAUSE_BREAK = r",\s|\s[—–|+/·-]\s|:\s|(?=\()|\)|\sand\s"
"""A clause keeps the bracket that opens it, since an aside such as "(Java 8)" is about what stands before it."""
_TOOL = rf"(?:^|(\S+) )`?([\w.]+)`?(?: version)?(?: is(?: now| pinned (?:to|at))?)?[ @]`?({_VERSION})`?(?: LTS)?$"
_WORK_AND_STATE = r"(?:the )?(.+?)(?::| is| are) (?:now |still )?([a-z ]+)"
_RUST_RELEASE = r"1\.(?:[5-9]|1\d)\d(?:\.\d+)?"
_COUNT = r"""(?ix)(?:there\ are\ |(?:the\ |our\ )?(?P<owner>\S+(?:\ \S+){0,2}?)\ (?:now\ )?(?:OWNING)\ )?
    (?P<value>[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,5})(?P<things>(?:\ [a-z][\w-]+){0,2}?\ [a-z-]+s)?
    (?:(?:\ in)?\ total)?"""


class Statement(NamedTuple):
    kind: Literal["setting", "version", "count"]
    name: str
    """It is in lower case. Two lines can speak of one thing only if they have the same."""
    value: str
    is_vague: bool = False
    """The name may mean something else elsewhere, as "the timeout" and a count without an owner do."""
    detail: str = ""
    """This holds the words between a count and its noun, a version's label, or the start of a setting's explanation."""
    clause: str = ""
    """This part of the sentence states a version or a count."""


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Yields each sentence of a block with its offset, on one line and without full stop, tails or struck text."""
    text = text[:_LONGEST_BLOCK]
    if "[" in text or "~~" in text:
        text = re.sub(_TAILS_AND_STRUCK_TEXT, lambda found: " " * len(found[0]), without_checks(text, keep_keys=True))
    for start, end in sentence_spans(text, at_semicolons=True):
        if 0 < len(sentence := one_line(text[start:end]).rstrip(".;!")) <= _LONGEST_SENTENCE:
            yield end - len(text[start:end].lstrip()), sentence


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:\.[^\W_]+)*", text.lower())


def has_any(text: str, *lists: str) -> bool:
    words = words_of(text)
    return any(not listed(name).isdisjoint(words) for name in lists)


def may_hold_a_value(text: str) -> bool:
    """Tells quickly whether the text has a digit, or gives a name a quoted value or a switch. Most text does not."""
    return bool(_SIGN_OF_A_VALUE.search(text) and re.search(_START_OF_A_VALUE, text))


def statements_in(sentence: str) -> Iterator[Statement]:
    sentence = _without_aside(sentence)
    yield from _settings(sentence)
    for stated in re.split(_REASON, sentence.partition(", not ")[0]):
        if re.search(r"\d", stated) and not has_any(stated, "unreal", "discussing"):
            clauses = [clause.strip() for clause in re.split(_CLAUSE_BREAK, stated)]
            yield from _versions(stated, clauses)
            yield from _counts(stated, clauses)


def _without_aside(sentence: str) -> str:
    """Takes off a label such as "Note:" or "Correction (2026-03-01):"."""
    label = re.match(_LABEL, sentence)
    is_aside = label and (not label[1] or label[1].lower() in listed("asides"))
    return sentence[label.end() :] if label and is_aside else sentence


def _settings(sentence: str) -> Iterator[Statement]:
    """Reads settings that fill the sentence. One that is only mentioned belongs to some supposed case."""
    at = 0
    while match := re.compile(_SETTING).match(sentence, at):
        name, value, unit = match["name"], match["value"].strip("`"), match["unit"] or ""
        words = words_of(name)
        if re.match(r"`[a-z]+`: `", sentence[at:]):
            return  # This is an entry of a glossary.
        if re.fullmatch(_IDENTIFIER, name):
            is_vague = not re.search(r"\w[_.-]\w|[a-z][A-Z]", name)
        elif has_any(re.split(" (?:for|of) ", name)[0].split()[-1], "settings") and len(words) <= 8:
            is_vague = all(word in listed("generic") or word in listed("settings") for word in words)
        else:
            return
        is_no_unit = unit and unit.lower() not in _units() and not unit.endswith("s")
        if is_no_unit or (" " in name and has_any(name, "not-in-a-name", "unreal")):
            return
        name = " ".join(filter(None, (match["default"], name.replace("`", "").lower(), match["rate"])))
        kind: Literal["version", "setting"] = "version" if words[-1:] == ["version"] else "setting"
        if kind == "setting" or not _tool_named(words[0]):
            yield Statement(kind, name, f"{value} {unit}".strip(), is_vague, match["explained"] or "")
        if not match["more"]:
            return
        at = match.end()


def _versions(sentence: str, clauses: list[str]) -> Iterator[Statement]:
    """Reads a tool's version that is an item of a list, or ends a clause such as "we run on Postgres 16"."""
    for match in filter(None, (re.search(_TOOL, clause) for clause in clauses)):
        before, name, version = (match[1] or "").lower(), match[2].lower(), match[3]
        is_rust = name in ("toolchain", "stable") and re.fullmatch(_RUST_RELEASE, version)
        tool = "rust" if is_rust else _tool_named(name)
        # It may be one of a list of versions, or the label of a case: "Vue 2: filters".
        is_one_of_several = re.search(rf"{re.escape(version)}(?::|(?:,| and| \W) v?\d+(?:\.\d|,| and |$))", sentence)
        is_edition = tool == "rust" and "." not in version
        is_in_use = not before or before in listed("runs-on") or _tool_named(before) == tool
        if tool and is_in_use and not is_one_of_several and not is_edition:
            yield Statement("version", tool, version, detail=sentence.rpartition(": ")[0], clause=match.string)


def _tool_named(name: str) -> str:
    return name if name in listed("tools") else str(read_tables(*_DATA)["aliases"].get(name, ""))


def _counts(sentence: str, clauses: list[str]) -> Iterator[Statement]:
    """Reads "the suite has 412 tests", "there are 14 shops in total", and a bare "29 admin pages" in a list."""
    pattern, things = _COUNT.replace("OWNING", "|".join(map(re.escape, sorted(listed("owning"))))), ""
    for match in filter(None, (re.fullmatch(pattern, clause) for clause in clauses)):
        owner = (match["owner"] or "").replace("`", "").lower()
        # In "`A` has 3 parts, `B` has 5", the second count is of parts too.
        things = (match["things"] or (things if owner else "")).strip().lower()
        is_countable = things and not has_any(things, "not-counted", "before-a-value")
        if not is_countable or has_any(f"{owner} {things}", "not-in-a-name"):
            continue
        detail, _, noun = things.rpartition(" ")
        if owner and not has_any(detail, "some-of"):
            yield Statement("count", f"{owner}: {noun}", match["value"], detail=detail, clause=match.string)
        elif owner or re.search(r"(?i)^total: |\btotal$", sentence):
            yield Statement("count", f"{owner}: {things}", match["value"], clause=match.string)
        elif detail or ": " not in sentence:  # In "Billing: 40 tests", the label is the owner.
            yield Statement("count", f": {things}", match["value"], is_vague=True, clause=match.string)


def disagree(one: Statement, other: Statement) -> bool:
    return (_versions_differ if one.kind == "version" else _values_differ)(one.value, other.value)


def _values_differ(one: str, other: str) -> bool:
    """Tells whether the values differ however each is spelled. `900` and `15 minutes` cannot be compared, so do not."""
    one, other = (value.strip("`\"'“”").lower() for value in (one, other))
    if one in _SWITCH or other in _SWITCH:
        return one in _SWITCH and other in _SWITCH and _SWITCH[one] != _SWITCH[other]
    mine, theirs = _amount(one), _amount(other)
    if not mine or not theirs:
        return not mine and not theirs and one.rstrip("/") != other.rstrip("/")
    tolerance = 0 if mine[2] == theirs[2] else _ROUNDING
    return mine[1] == theirs[1] and not math.isclose(mine[0] * mine[2], theirs[0] * theirs[2], rel_tol=tolerance)


def _versions_differ(one: str, other: str) -> bool:
    """Counts `3.12`, `3.12.4` and `3.x` as the same."""
    mine, theirs = (re.findall(r"\d+", version.partition("x")[0]) for version in (one, other))
    return any(int(a) != int(b) for a, b in zip(mine, theirs, strict=False))


def _figures_differ(one: str, other: str) -> bool:
    return _versions_differ(one, other) if one.count(".") > 1 or other.count(".") > 1 else _values_differ(one, other)


def _amount(value: str) -> tuple[float, str, float] | None:
    """Returns the number, what its unit measures, and the size of that unit."""
    if not (match := re.fullmatch(rf"(-?{_NUMBER}) ?([a-z%]*)", value)):
        return None
    unit = match[2] if match[2] in _units() else match[2].removesuffix("s")
    return float(match[1].replace(",", "")), *_units().get(unit, (unit, 1))


@cache
def _units() -> dict[str, tuple[str, float]]:
    return {unit: size for spellings, size in read_tables(*_DATA)["units"].items() for unit in spellings.split()}


def restates(new: str, old: str) -> bool:
    """Tells whether two facts of one topic say the same but for a value. Each is the text of a block.

    This is wider than the check, which must also be sure that two lines far apart speak of one thing.
    """
    mine, theirs = ([_without_aside(sentence) for _, sentence in sentences(text)] for text in (new, old))
    if variants_in(" ".join(mine)) != variants_in(" ".join(theirs)):
        return False
    stated = {each[:2]: each for sentence in theirs for each in statements_in(sentence)}
    if any(disagree(each, stated.get(each[:2], each)) for sentence in mine for each in statements_in(sentence)):
        return True
    if _work_in(mine, "done") & _work_in(theirs, "planned") or _work_in(mine, "planned") & _work_in(theirs, "done"):
        return True
    worded = dict(map(_split_at_figures, theirs))
    return any(_one_differs(words, own, worded.get(words, own)) for words, own in map(_split_at_figures, mine))


def corrects(new: str, old: str) -> bool:
    """Tells whether a correction gives another figure for something that the older text names, in any wording."""
    (my_words, mine), (their_words, theirs) = (_split_at_figures(_without_aside(text)) for text in (new, old))
    rejected = [at for at in range(len(mine)) if my_words[at].endswith(("not", "from", "was", "instead of", "than"))]
    right = [figure for at, figure in enumerate(mine) if at not in rejected]
    subject = set(distinct_terms(" ".join(my_words)))
    shared = len(subject.intersection(distinct_terms(" ".join(their_words))))
    if rejected:
        return bool(shared and right) and mine[rejected[0]] in theirs and right[0] not in theirs
    is_on_its_subject = shared >= max(2, len(subject) / 2)
    return is_on_its_subject and len(right) == len(theirs) == 1 and _figures_differ(right[0], theirs[0])


def variants_in(text: str) -> frozenset[str]:
    """Returns the words that limit where a value holds, such as "staging"."""
    return listed("variants").intersection(words_of(text))


def _work_in(sentences: list[str], state: str) -> set[str]:
    """Returns the names of the work that these sentences give the state."""
    found = (re.fullmatch(_WORK_AND_STATE, each.lower()) for each in sentences)
    return {match[1] for match in found if match and match[2] in listed(state)}


def _split_at_figures(sentence: str) -> tuple[tuple[str, ...], list[str]]:
    """Returns the words around the sentence's figures, and the figures."""
    pieces = re.split(_FIGURE.replace("UNITS", "|".join(_units())), sentence.lower().replace("`", ""))
    return tuple(" ".join(word for word in words_of(piece) if word != "now") for piece in pieces[::2]), pieces[1::2]


def _one_differs(wording: tuple[str, ...], mine: list[str], theirs: list[str]) -> bool:
    """Tells whether just one value differs. With two, the lines are rows of a table: "2 workers need 4 GB"."""
    differing = [at for at, (a, b) in enumerate(zip(mine, theirs, strict=True)) if _figures_differ(a, b)]
    if len(differing) != 1 or len(" ".join(wording).split()) < 3 or has_any(wording[0].partition(" ")[0], "unreal"):
        return False
    at = differing[0]
    before, after = wording[at].rpartition(" ")[2], wording[at + 1]
    is_counted = after.endswith("s") and " " not in after and before not in listed("counters")
    return bool(before) and (is_counted or before in listed("before-a-value") or not re.fullmatch(_VERSION, mine[at]))
