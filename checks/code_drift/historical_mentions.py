"""Tells whether a note presents what it cites as true today. One that knows better, or tells of the past, is right."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from memtend.checks.code_drift.claims import Claim, first_offsets_of
from memtend.checks.code_drift.reading import SENTENCE_END, Page, Span, listed
from memtend.text.word_data import FIRST_UNSPACED

_NEAR_WORDS = 5
_REACH = 400
_CLAUSE_END = re.compile(r" [—–] | -- |: ")
_WORD = re.compile(r"`[^`]*`|[\w'./-]+")
_DATE = re.compile(r"20\d\d-\d\d-\d\d")
_ASIDE = re.compile(
    r"(?:[.;] +|[—(] ?|, )(?i:it|this|that|they|these|both|which|since|later|now)\b([^.;`]{1,80})|\((\w[^()`]{1,40})\)"
)
_ARROW = re.compile(r" *\|? *(?:→|->|=>|➜|⇒) *")
_MOVED_FROM = re.compile(rf"^\W*[\w.-]+/[\w./-]+`?{_ARROW.pattern}$")
_IS_WRONG = re.compile(r"❌|^\s*(?:#|//) *(?i:bad|wrong|incorrect|avoid|don't|before|old)\b")
_IS_A_TEST = re.compile(r"""\b(?:it|test|describe)[( ]["']|\bassert|\bexpects?\(|\bdef test_""")
_GIT_REF = re.compile(r"(?:origin|upstream)/(?:main|master|develop|trunk|HEAD)")
_DEED_OF_A_COMMIT = re.compile(r"`(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}` (?:\w+ )?\w+ed\b")
_DATED_ENTRY = re.compile(rf"^[\W_]*(?:{_DATE.pattern}|(?i:before|old)\**:)|\(20\d\d-\d\d(?:-\d\d)?, $")


class Mention(NamedTuple):
    """A mention is a citation in its surroundings."""

    before: str
    cited: str
    after: str
    """With `before`, this is the text of its block on either side."""
    lead_in: str = ""
    headings: tuple[str, ...] = ()
    column: str = ""
    is_ticked: bool = False
    sample: str = ""
    """In a code block, these are its lines from the last blank one to the next."""

    @property
    def sentence_before(self) -> str:
        return SENTENCE_END.split(self.before)[-1]

    @property
    def sentence_after(self) -> str:
        return SENTENCE_END.split(self.after)[0]

    @property
    def titles(self) -> list[list[str]]:
        """Returns the words of the nearest headings, and of a short lead-in."""
        return [_words(title) for title in (*self.headings[-2:], self.lead_in if len(self.lead_in) < 60 else "")]

    @property
    def sentence(self) -> list[str]:
        return _words(f"{self.sentence_before} {self.sentence_after}")


def says_gone_after(mention: Mention) -> bool:
    """It is the subject of a removal: "`a.py` was deleted in March"."""
    return _has("gone", _words(mention.sentence_after)[:_NEAR_WORDS])


def says_gone_before(mention: Mention) -> bool:
    """It is the object ("we removed `a.py`"), and not the doer ("rows are removed by `a.py`")."""
    words = _words(mention.sentence_before)[-_NEAR_WORDS:]
    return _has("former", words[-4:]) or (_has("gone", words) and not _has("role", words[-1:]))


def listed_as_gone(mention: Mention) -> bool:
    """It opens an item of a list of removals: "Deleted files:", "## Removed"."""
    words = _words(mention.lead_in or "".join(mention.headings[-1:]))
    return not _words(mention.before) and _has("gone", words[-_NEAR_WORDS:])


def struck_out(mention: Mention) -> bool:
    """The author crossed it out: "~~`a.py`~~"."""
    return mention.before.count("~~") % 2 == 1 and "~~" in mention.after


def says_gone_later(mention: Mention) -> bool:
    """The block comes back to it: "`a.py` holds the retries. It has since been deleted."."""
    asides = [aside[aside.lastindex or 0] for aside in _ASIDE.finditer(mention.after)]
    return any(_has("gone", _words(aside)[:_NEAR_WORDS]) for aside in asides)


def is_in_an_old_column(mention: Mention) -> bool:
    """It stands in a table of old and new."""
    words = _words(mention.column)
    return len(words) < 4 and (
        _has("former", words) or _has("gone", words) or words[:1] in (["before"], ["from"], ["was"])
    )


_KNOWS_IT_IS_GONE = (
    says_gone_after,
    says_gone_before,
    says_gone_later,
    listed_as_gone,
    struck_out,
    is_in_an_old_column,
)


def names_the_successor(mention: Mention, old: str, new: str) -> bool:
    """The new name stands beside the old one: "`a.py` is `b.py` in the rewrite"."""
    parts = new.split("/") if new else []
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    words = {word.strip("./") for word in re.findall(r"[\w./-]+", f"{mention.before} {mention.after}")}
    return not words.isdisjoint(name.strip(".") for name in endings if not f"/{old}".rstrip("/").endswith(f"/{name}"))


def warns_off(mention: Mention) -> bool:
    """A rule against it still holds once it is gone: "never call `flush()`", "use `b` instead of `a`"."""
    words = _words(_CLAUSE_END.split(mention.sentence_before)[-1])
    is_marked = _IS_WRONG.search(mention.sample or mention.before)
    return bool(is_marked) or _has("against", words[-3:]) or words[-1:] in (["not"], ["no"])


def is_an_example(mention: Mention) -> bool:
    """It only shows a form: "snake case, e.g. `round_fee`". A path with its folder points to a real example."""
    if "/" in mention.cited.strip("./"):
        return False
    before = mention.sentence_before.lower().replace("e.g.", " for example ")
    before = re.sub(r'(?:^| )["“][^"”]*$', "", before)  # All of a quotation is the example.
    return _has("example", _words(before)[-2:]) or _has("example", _words(mention.column))


def is_made_up_for_a_sample(mention: Mention) -> bool:
    """A sample invents what its test is about, and the files that it passes to a call: `load("data/rows.csv")`."""
    is_passed_file = re.search(r"""\w\((?<!require\()(?<!import\().*["']$""", mention.before)
    return bool(mention.sample and (is_passed_file or _IS_A_TEST.search(mention.sample)))


def belongs_elsewhere(mention: Mention) -> bool:
    """The note says that it is not the repo's own: "the bundled `release` skill"."""
    return _has("foreign", _words(mention.sentence_before)[-1:])


def tells_of_the_past(mention: Mention) -> bool:
    """ "The leak was in `pool.py`", "Added `pool.py`"."""
    before, after = _CLAUSE_END.split(mention.sentence_before)[-1], _CLAUSE_END.split(mention.sentence_after)[0]
    is_past = _has("past", _words(before)[-_NEAR_WORDS:]) or _has("past", _words(after)[:2])
    return is_past or any(_has("done", _words(text)[:1]) for text in (mention.sentence_before, mention.after))


def tells_of_a_commit(mention: Mention) -> bool:
    """It says what a commit did, which stays true: "`3f9a2c1` moved the retries to `pool.py`"."""
    return bool(_DEED_OF_A_COMMIT.search(mention.sentence_before))


def is_in_a_record(mention: Mention) -> bool:
    """A ticked task, a dated entry or aside, or anything under "Changelog", "Before" or "Files changed:"."""
    is_entry = mention.is_ticked or bool(_DATED_ENTRY.search(mention.before))
    return is_entry or any(_has("record", title) or title == ["before"] for title in mention.titles)


def is_in_a_template_or_plan(mention: Mention) -> bool:
    """It stands under "Example" or "Proposed layout"."""
    return any(_has("template", title) or _has("plan", title) for title in mention.titles if len(title) < 7)


def is_turned_into_another(mention: Mention) -> bool:
    """ "Rename `a` → `b`". An arrow alone may as well give the order of calls, unless a path follows it."""
    if "/" in mention.cited and _MOVED_FROM.search(mention.before):
        return True
    if not (arrow := _ARROW.match(mention.after)):
        return False
    is_a_move = re.match(r"`?[\w.-]*(?:/|\.\w{1,4}\b(?!\())", mention.after[arrow.end() :])
    texts = (mention.sentence, *mention.titles)
    return bool(is_a_move) or any(
        _has("gone", words) or _has("former", words) or _has("change", words) for words in texts
    )


_CLAIMS_NOTHING = (
    warns_off,
    is_an_example,
    is_made_up_for_a_sample,
    belongs_elsewhere,
    tells_of_the_past,
    tells_of_a_commit,
    is_in_a_record,
    is_in_a_template_or_plan,
    is_turned_into_another,
)


def may_look_back(mention: Mention) -> bool:
    """Its sentence has a word of the past or of a change. That counts where the note may be younger than that."""
    sentence = mention.sentence
    is_marked = _DATE.search(mention.sentence_before + mention.sentence_after) or _ARROW.match(mention.after)
    return bool(is_marked) or any(_has(kind, sentence) for kind in ("gone", "former", "past", "done", "contrast"))


def may_be_yet_to_make(mention: Mention) -> bool:
    """A path that is not there may be one to create, or an optional one: "Write `a.py` next"."""
    return may_look_back(mention) or any(_has("to_make", words) for words in (mention.sentence, *mention.titles))


def mentions_put_as_true(page: Page, claim: Claim, places: Sequence[Span]) -> dict[Span, Mention]:
    """Returns the places that a reader would take for true. Saying once that it is gone covers the whole note."""
    mentions = {place: _mention(page, place) for place in places if not _is_no_citation(page.text, place)}
    # A claim about one file has the places of one sentence, and the note may say elsewhere that the name is gone.
    others = first_offsets_of(claim.text, page.text) if claim.within else ()
    everywhere = (*mentions.values(), *(_mention(page, Span(at, at + len(claim.text))) for at in others))
    if not claim.is_negative and any(signal(mention) for mention in everywhere for signal in _KNOWS_IT_IS_GONE):
        return {}
    signals = (*_CLAIMS_NOTHING, may_be_yet_to_make) if claim.was_never_there else _CLAIMS_NOTHING
    return {place: mention for place, mention in mentions.items() if not any(signal(mention) for signal in signals)}


def places_put_as_there(page: Page, claim: Claim, places: Sequence[Span]) -> list[Span]:
    """Returns the places at which a reader would expect a path to exist already."""
    return [at for at, mention in mentions_put_as_true(page, claim, places).items() if not may_be_yet_to_make(mention)]


def _is_no_citation(text: str, place: Span) -> bool:
    """A placeholder (`<ORDER_ID>`, but not `<Button>`) or a git ref (`origin/main`) only looks like a name or path."""
    words = text[place.start : place.end]
    is_bracketed = text[place.start - 1 : place.start] + text[place.end : place.end + 1] == "<>"
    return (is_bracketed and (words.isupper() or words.islower())) or bool(_GIT_REF.fullmatch(words))


def _mention(page: Page, place: Span) -> Mention:
    text, (block, (start, end)) = page.note.text, page.block_at(place.start)
    before = text[max(start, place.start - _REACH) : place.start]
    cited, after = text[place.start : place.end], text[place.end : min(end, place.end + _REACH)]
    cell = text.count("|", start, place.start) - text[start : place.start].lstrip().startswith("|")
    # Step out of any code span, at either end.
    before = before.rpartition("`")[0] if text.count("`", start, place.start) % 2 else before
    after = after.partition("`")[2] if text.count("`", start, place.end) % 2 else after
    if block is None:
        return Mention(before, cited, after)
    if block.kind != "code":
        column = "".join(block.columns[cell:][:1])
        return Mention(before, cited, after, block.lead_in, block.headings, column, bool(block.checked))
    above = page.block_above(place.start)
    lead_in = above.text if above and above.is_prose and above.headings == block.headings else block.lead_in
    first, last = page.note.source.span(block.line, block.end_line)
    sample = text[first:start].rpartition("\n\n")[2][-_REACH:] + text[start:last].partition("\n\n")[0][:_REACH]
    return Mention(before, cited, after, lead_in, block.headings, sample=sample)


def _words(text: str) -> list[str]:
    """Returns the words without code and paths, so that each of a row of paths stands next to the same words."""
    words = (word.strip(".-") for word in _WORD.findall(text.lower().replace("’", "'")))
    return [
        word for word in words if word and word[0] != "`" and "/" not in word and "." not in word and not word.isdigit()
    ]


def _has(kind: str, words: Sequence[str]) -> bool:
    return bool(_pattern(kind).search(" ".join(words)))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(map(_phrase, listed(kind))))


def _phrase(phrase: str) -> str:
    if phrase[0] >= FIRST_UNSPACED:
        return re.escape(phrase)
    return rf"(?<![\w-]){re.escape(phrase.removesuffix('*'))}" + ("" if phrase.endswith("*") else r"(?![\w-])")
