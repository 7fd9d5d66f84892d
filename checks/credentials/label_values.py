"""Reads on from a label, and back from it, to the value that it announces."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from typing import Literal, NamedTuple

from memtend.checks.credentials import labels, values
from memtend.checks.credentials.labels import Label, Tie
from memtend.checks.credentials.page import Page
from memtend.checks.credentials.values import Shape, is_one_word, language_words, listed, shape_of
from memtend.notes.document import Secret
from memtend.text.markers import BULLET, NUMBER
from memtend.text.word_data import entries_of

REACH = 300
_MOST_TERMS = 20
_FILLERS, _MEANS, _RESULTS = map(language_words, ("fillers", "means", "results"))
_OWNERS = language_words("owners") | {"to"}
_LINKS = language_words("links") - _OWNERS
_SKIPPED = _FILLERS | language_words("schemes") | language_words("follow-ups")
_CHANGES = tuple(language_words("changes"))
_SIGNS = frozenset({":", "=", "==", "===", ":=", "=>", "->", "→", "：", "＝", "|", ">"})
_DASHES = frozenset("-–—")
_BREAKS = frozenset({",", ";", "，", "、", "；", "and", "but", "or", "then", "because"})
_STOPS = frozenset(".。！？")
_IDS = (Shape.HEX, Shape.SHORT_HEX, Shape.UUID)

# Patterns are compiled on first use, since most notes need none of them.
# This one closes a label, and takes in the `value:` that follows `name: DB_PASSWORD`.
_CLOSERS = r"(?:[`\"*_\]]|'(?!s ))*(?:,?\s+[\"']?value[\"']?(?= ?[:=]))?"
# A URL, a path, a CSV header and a shell default have readers of their own.
_PART_OF_SOMETHING_ELSE = r" (?:&&|\|\|) [!(]|[@/\\,#!$%&^+~]\S|:-|::|://|\}|>[@/\s]|\|[\w^]+[|)\\]|[?.]+[a-z]|\)[/\\]"
_NEW_BLOCK = rf"[ \t>]*+(?:\n|[-*+#|]+ |{NUMBER} |```|[\"']?[\w.-]+[\"']?(?::\s| ?=)|<)"
_ALONE_ON_A_LINE = rf"[\s>|]*+(?:```\w*\s+)?(?:{BULLET} )?[`\"']?([^\s`\"']++)(?<!:)[`\"']?[ \t]*(?:\n|$)"
_CALL = r"[A-Za-z_][\w.]{4,80}\([\"'][A-Za-z_-]{4}|[a-z_]{2,80}\.[a-z_]{3,80}\("
_BARE_PHRASE = r"[a-z]{3,}(?: [a-z]{3,}){3,23}(?= *(?:[.,(|\n]|$))"
_VALUE_FIRST = (
    r"(?<!\S)(\S{6,}) (?:is|was|as|for|als|como|comme|\()(?:(?<=\()| )(?:the|a|an|its|your|our|my|their|das|la)?"
    r" ?(?:[\w-]+ ){0,3}$"
)

_TYPED = r"\b(?i:uses?|type|enter|try|paste|give) (\S{6,}) (?:when|if|at|for|in|into|on|as) [^.;]*$"

_QUOTES = ("``", '""', "''", "“”", "‘’", "„“", "«»", "「」", "『』")
_QUOTED = "|".join(
    rf"{left}(?!\s|[,;)](?![^\s{right}]{{8}})|\. )[^{right}\n]{{1,200}}{right}" for left, right in map(tuple, _QUOTES)
)
_BARE = r"[!#-_a-~\u00c0-\u024f•…]"
_TERM = (
    rf"(?:[ \t\u00a0]|(?<![*_])(?:\*\*|__)(?![*_]))*+(?:(?P<quoted>{_QUOTED})"
    r"|(?P<mark>[=-]>|:=|={1,3}|[:(),;>\[](?![\w!@#$%^&*]*\))|[:(),;>]|[/|.*-](?!\S)|\n)"
    rf"|(?P<word>(?!'[^s]){_BARE}+|[^\x00-\u024f\u2000-\u303f\uff00-\uffef]+)|(?P<other>\S))"
)
# A quote inside a word is part of it.
_REST = rf"(?:{_BARE}|[\"`](?![,:;>)])(?=[!#-_a-~]{{0,3}}[A-Za-z0-9]{{2}}))*+"
# A word ends at the next setting of a connection string or a query, a closing tag, or the end of a string.
_CUT = r"[;&,](?=(?:[A-Za-z][a-z]|[A-Z]{3}|_)[\w ]{0,30}=)|</[a-zA-Z][a-zA-Z:]|-->|'[,;)\]}](?![\w])|',(?=')|\\n"


class Term(NamedTuple):
    start: int
    end: int
    text: str
    role: Literal["quoted", "word", "mark"]


def value_of(page: Page, label: Label) -> Secret | None:
    found = _after(page, label) or _before(page, label)
    return Secret(*found, label.kind.name) if found else None


class _Reading:
    """Tracks what the terms since the label say about the next one."""

    tie: Tie = Tie.STATED
    limit: Tie = Tie.DIRECT
    """A link would give this tie now. It loosens as the sentence moves on."""
    last: str = ""
    is_linked: bool = False
    has_an_owner: bool = False
    before_aside: tuple[Tie, bool] | None = None
    """These are the `limit` and `is_linked` to go back to after brackets or ", which …,"."""

    def __init__(self, label: Label, written: str, before: list[str]) -> None:
        self.is_password = label.kind in (labels.PASSWORD, labels.PASSPHRASE)
        self.is_changed = any(word.startswith(_CHANGES) for word in before)
        self.own_links = _links_beside(written.lower())

    def take(self, term: Term) -> None:
        word = term.text.lower() if term.role != "quoted" else "quoted"
        is_unspaced = word[0] >= "\u0e00" and term.role == "word"
        self.is_changed |= word.startswith(_CHANGES)
        if self._closes_an_aside(word) or (self.last, word) == ("such", "as"):
            pass
        elif word in _SIGNS or word in _DASHES or self._is_a_link(word, is_unspaced):
            self.limit = min(self.limit, Tie.STATED) if is_unspaced and len(word) > 4 else self.limit
            self._link(word)
        elif word in _BREAKS or word in _STOPS:
            is_apposition = word == "," and not self.last and not self.is_password  # A new token, X, for the job.
            self.tie, self.limit = Tie.STATED if is_apposition else Tie.LOOSE, min(self.limit, Tie.STATED)
            self.is_linked = True
        elif word == "to":
            self.has_an_owner, self.tie, self.limit = True, Tie.LOOSE, min(self.limit, Tie.STATED)
        elif word in _OWNERS or word in listed("naming") or f"{self.last} {word}" in language_words("namings"):
            self.has_an_owner |= word in _OWNERS
            self.tie, self.limit = Tie.NONE, min(self.limit, Tie.LOOSE if self.is_linked else Tie.STATED)
        elif word in _MEANS:
            self.tie = min(self.limit, Tie.STATED)
        elif word in ("(", "（"):
            self.limit = min(self.limit, Tie.STATED)
            self.before_aside = self.limit, self.is_linked
        elif word in ("which", "that") and self.last == ",":
            self.before_aside, self.tie = (Tie.IMPLIED, False), Tie.LOOSE
        elif word in ("it", "it's", "one") and self.is_linked and self.is_password:
            self.limit = max(self.limit, Tie.IMPLIED)  # Not the default, it is X. The new one is X.
        elif not self.last and word in _FILLERS and word in listed("about"):
            self.limit = Tie.IMPLIED  # "Password reset" is as often a feature as an event.
        elif term.role == "mark" or word in _SKIPPED:
            return
        else:
            is_other_subject = self.is_linked or (not self.last and self._makes_a_compound(word))
            self.tie, self.limit = Tie.LOOSE, min(self.limit, Tie.LOOSE if is_other_subject else Tie.STATED)
        self.last = word

    def _closes_an_aside(self, word: str) -> bool:
        if not self.before_aside or word not in ((",",) if self.before_aside[0] is Tie.IMPLIED else (")", "）")):
            return False
        (self.limit, self.is_linked), self.before_aside = self.before_aside, None
        self.tie = min(self.limit, Tie.IMPLIED)
        return True

    def _is_a_link(self, word: str, is_unspaced: bool) -> bool:
        if is_unspaced and not _LINKS.isdisjoint((word[-1], word[-2:], word[-3:])):
            return True
        return word in _LINKS or word in self.own_links or (self.is_changed and word in _RESULTS)

    def _makes_a_compound(self, word: str) -> bool:
        """Tells whether the word makes another subject of the label, as in "token refresh"."""
        if self.is_password or not word.isascii():
            return word in listed("about")
        return word not in language_words("openers") and word not in language_words("places")

    def _link(self, word: str) -> None:
        is_the_owner = self.has_an_owner and not self.is_linked  # The key for the project is X.
        if (self.last in listed("naming") and not is_the_owner) or (self.is_linked and self.last in listed("about")):
            self.tie = Tie.NONE
        else:
            self.tie = min(self.limit, Tie.STATED) if word in _DASHES or word in _RESULTS else self.limit
        # "We changed the password to the lab to X": a first "to" may lead to the owner instead.
        self.is_linked |= word not in _RESULTS


@lru_cache(maxsize=64)
def _links_beside(label: str) -> set[str]:
    """Returns the links of the label's own language, since Finnish "on" and Polish "to" mean "is" only there."""
    spoken = (each for each in values.data("languages").values() if label in entries_of(each["passwords"]))
    return {link for language in spoken for link in entries_of(language.get("links", ""))}


def _after(page: Page, label: Label) -> tuple[int, int] | None:
    text, before = page.text, page.line_before(label.start, 60).lower().replace("/", " ").replace("`", "").split()
    reading = _Reading(label, text[label.start : label.end], before)
    closers = re.compile(_CLOSERS).match(text, label.end, label.end + 40)
    start = closers.end() if closers else label.end
    if re.compile(_PART_OF_SOMETHING_ELSE).match(text, start):
        return None
    if text[start : start + 3].lstrip()[:1] == "|" and "|" not in page.line_before(label.start, 200):
        reading.limit = Tie.IMPLIED  # More often a pipe than a table without edges.
    if listed("withholding").intersection(before[-1:]):
        reading.tie = reading.limit = Tie.LOOSE
    has_stopped = False
    for term in islice(terms_in(text, start, start + REACH), _MOST_TERMS):
        page.spend_budget(term.role != "mark" and not term.text.isalpha())
        if term.text == "\n":
            if found := _on_the_next_line(page, term.end, label, reading):
                return found
            if re.compile(_NEW_BLOCK).match(text, term.end, term.end + 80) or reading.last in _SIGNS:
                return None
            continue
        if _ends_the_sentence(term, reading, label, has_stopped):
            return None
        has_stopped = term.text in _STOPS
        if found := _as_value(text, term, label, reading):
            is_an_id = shape_of(text[slice(*found)]) in _IDS and _is_the_id_of_something_else(before, reading)
            return None if is_an_id else found
        if term.role != "mark" and reading.last == "=" and term.text.lower() not in language_words("schemes"):
            return None  # An assignment has one value.
        if not (term.text == ">" and term.start > start):  # That one opens a quoted line.
            reading.take(term)
    return None


def _is_the_id_of_something_else(before: list[str], reading: _Reading) -> bool:
    """Tells whether the label is only part of the subject: "the first build without the token is 3f2a9c1"."""
    clause = list(takewhile(lambda word: word[-1] not in ".,:;", reversed(before)))[::-1]
    if reading.last == "=":
        return False
    has_a_subject = any(a in listed("numbered things") and b in language_words("joints") for a, b in pairwise(clause))
    return (has_a_subject and reading.is_linked) or not listed("digests").isdisjoint(clause[-6:])


def _ends_the_sentence(term: Term, reading: _Reading, label: Label, has_stopped: bool) -> bool:
    if has_stopped:
        return term.text.lower() not in language_words("follow-ups")
    if term.role == "word" and not reading.last and not reading.is_password:
        return term.text.lower() in listed("about")
    return term.text == "|" and reading.is_linked and label.kind is not labels.PASSWORD


def _on_the_next_line(page: Page, start: int, label: Label, reading: _Reading) -> tuple[int, int] | None:
    """Finds a value that stands alone below a colon, or below a label that is a title."""
    leads_on = reading.last in (":", "：") or (not reading.last and page.line_before(label.start, 60)[:1] in ("#", "*"))
    match = re.compile(_ALONE_ON_A_LINE).match(page.text, start, start + REACH) if leads_on else None
    return match.span(1) if match and label.kind.accepts(match[1], Tie.STATED) else None


def _as_value(text: str, term: Term, label: Label, reading: _Reading) -> tuple[int, int] | None:
    tie, value = reading.tie, term.text
    if not tie or value[0] > "\u024f" or re.compile(_CALL).match(text, term.start):
        return None
    if reading.is_password and tie >= Tie.STATED and (found := generated_at(text, term, term.start + REACH)):
        return found
    if term.role == "mark":
        return None
    if label.kind is labels.PASSPHRASE and tie >= Tie.STATED and reading.is_linked:
        phrase = re.compile(_BARE_PHRASE).match(text, term.start, term.start + REACH)
        if phrase and not any(map(values.describes_a_password, phrase[0].split())):
            return phrase.span()
    is_setting = text[label.end : term.start] == "=" and text[label.start : label.end].isupper()
    if tie is Tie.DIRECT and (term.role == "quoted" or is_setting):
        tie = Tie.LITERAL
    elif is_one_word(value):
        return None
    if value.isdecimal() and _is_an_amount(text, term, label, reading):
        return None
    if reading.last == "(" and text[label.end] != "(" and shape_of(value) is Shape.HEX:
        return None  # Rotated the key (COMMIT).
    if reading.last in _MEANS and not values.is_password_like(value) and shape_of(value) is not Shape.HEX:
        return None  # Hash the password with TOOL.
    return (term.start, _end_of_word(text, term)) if label.kind.accepts(value, tie) else None


def _is_an_amount(text: str, term: Term, label: Label, reading: _Reading) -> bool:
    """Tells whether the number is a year, a port or a count."""
    if label.kind is labels.PIN:
        return len(term.text) > 12
    if term.text.endswith("000"):
        return True
    is_counted = text[term.end : term.end + 1] == " " and text[term.end + 1 : term.end + 2].islower()
    return reading.tie < Tie.DIRECT and (len(term.text) < 6 or is_counted)


def _before(page: Page, label: Label) -> tuple[int, int] | None:
    """Finds a value that stands before its label, as in "use X as the password"."""
    before = page.line_before(label.start, 160)
    following = page.letters[label.end : label.end + 20].split()[:1]
    if label.kind is labels.LOGIN or listed("about").intersection(following) - language_words("inputs"):
        return None
    offset = label.start - len(before)
    if label.kind is labels.PASSWORD and (typed := re.compile(_TYPED).search(before)):
        term = next(terms_in(page.text, offset + typed.start(1), offset + typed.end(1)), None)
        if term and values.is_password_like(term.text):
            return term[:2]
    if language_words("inputs").intersection(following) or not (match := re.compile(_VALUE_FIRST).search(before)):
        return None
    terms = terms_in(page.text, offset + match.start(1), offset + match.end(1))
    term = next((term for term in terms if term.role != "mark"), None)
    if not term or listed("naming").intersection(before[: match.start()].lower().split()[-1:]):
        return None
    is_plain = " for " not in match[0] and "(" not in match[0] and label.kind is not labels.MAYBE_KEY
    is_stated = is_plain and shape_of(term.text) not in (Shape.PHRASE, Shape.UUID)
    is_chosen = before[: match.start()].lower().endswith(("picked ", "chose ", "use ", "used ", "set "))
    tie = Tie.STATED if is_stated else Tie.IMPLIED if is_chosen else Tie.LOOSE
    return term[:2] if label.kind.accepts(term.text, tie) else None


def terms_in(text: str, start: int, stop: int) -> Iterator[Term]:
    """Cuts text into quoted values without their quotes, words without final punctuation, and marks."""
    term = re.compile(_TERM)
    while match := term.match(text, start, stop):
        role = match.lastgroup or ""
        first, start = match.span(role)
        if role == "quoted":
            yield Term(first + 1, start - 1, text[first + 1 : start - 1], "quoted")
        elif role == "word" and (word := _trimmed(match[role])):
            start = first + len(word)
            yield Term(first, start, word, "word")
        else:
            yield Term(first, start, match[role], "mark")


def _trimmed(word: str) -> str:
    if word.isalnum():
        return word
    if cut := re.search(_CUT, word):
        word = word[: cut.start()]
    if word.endswith("..."):
        return word
    word = word.rstrip(".,;:'\\|(")
    for left, right in map(tuple, ("()", "[]", "{}")):
        if word.endswith(right) and left not in word:
            word = word.rstrip(right + ".,;:'")
    return word if word.endswith("***") else word.removesuffix("**").removesuffix("__").rstrip(".:")


def generated_at(text: str, term: Term, stop: int) -> tuple[int, int] | None:
    """Returns the span up to the next space if that is a generated password, whose brackets are no punctuation."""
    start = term.start - (term.role == "quoted")
    is_closed = term.role == "quoted" and not re.match(r"[!-~]*[A-Za-z0-9]", text[term.end + 1 : term.end + 5])
    if is_closed or text[start - 1] not in " \t\n=：|":
        return None
    match = re.compile(r"(?!`|\*\*)[!-~]{10,}").match(text, start, stop)
    value = _trimmed(match[0].rstrip('`"')) if match else ""
    return (start, start + len(value)) if values.is_generated(value) else None


def _end_of_word(text: str, term: Term) -> int:
    """Returns where a word really ends, which may be beyond the stretch that was read, or beyond a quote."""
    rest = re.compile(_REST).match(text, term.end) if term.role == "word" else None
    return max(term.end, term.start + len(_trimmed(term.text + rest[0]))) if rest and rest[0] else term.end
