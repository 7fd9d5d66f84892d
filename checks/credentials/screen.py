"""Finds all secrets in a text: vendors' tokens, private keys, values in known forms, and values beside a label."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pkgutil import resolve_name

from memtend.checks.credentials import label_values, labels, logins_and_tables
from memtend.checks.credentials.labels import Tie
from memtend.checks.credentials.page import Page
from memtend.checks.credentials.values import data, is_body_of_a_token, is_one_word, is_placeholder, is_random
from memtend.notes.document import Secret

REPEAT = "copy of a credential found elsewhere in this file"
_HEAD = 4
_USES_OF_A_SUBJECT = 3
_QUERY = r"://.*\?.*:|\?\w+=.*:|&[a-z]{3,}=[a-z]|[,;]$"
"""An `@` after a URL's query, or after the end of a field, does not lead to a host."""
_FORM_REACH = 600
_SPACE = r"(?: |(?<=\\)\n){1,40}+"
_FORM_PARTS = {
    "<argument>": r"""(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'"`]+(?:['"]\w[^\s'"`]*)*)(?<![.,;)]))""",
    "<options>": rf"[^\s`|]{{0,20}}+(?:{_SPACE}[^\s`|]{{1,200}}+){{0,14}}?{_SPACE}",
    "<URL part>": r"([\w%+/=~.-]+)(?<!\.)",
}
_FORM_KINDS = {"password": labels.PASSWORD, "key": labels.KEY, "token": labels.TOKEN}
_FORMS_BY_CUE: dict[str, list[dict[str, str]]] = {}
for _form in data("forms").values():
    for _cue in _form["cues"].split():
        _FORMS_BY_CUE.setdefault(_cue, []).append(_form)
_MARKS = [cue for cue in _FORMS_BY_CUE if not cue.isalpha()]
_SIGNS = ("\x1b", "\0", *r"\033 \x1 \u001 \e[ ^[ ␛ \_ \- \. &# &lowbar; %5F <wbr <!--> <!---->".split())
_INVISIBLE = "\xad\u200b\u200c\u200d\u2060\ufeff"
_UNSEEN = (
    r"(?:\x1b|\\(?:033|x1[bB]|u001[bB]|e)|\^\[|␛)\[[0-9;?]{0,40}[A-Za-z]|\x1b\(B|\\(?=[_.-])"
    rf"|[\0{_INVISIBLE}]|<wbr ?/?>|<!-{{2,4}}>|(?P<entity>&(?:#\d{{2,3}}|#[xX][0-9a-fA-F]{{2}}|lowbar);|%5F)"
)

PRIVATE_KEY = "private key"
_SHORTEST_TOKEN = 16
_LONG_RUN = re.compile("x" * _SHORTEST_TOKEN + "x*")
_MOST_FOR_A_PLUGIN = 4000  # Some of their patterns are quadratic.
_LONGEST_GLUED = 32
_REST_OF_BASE64 = r"(?:[+/][A-Za-z0-9+/]{8,2000})?={0,2}"
_EMBEDDED_MEDIA = r"data:(?:image|font|audio|video)/[\w+.;=-]{1,60};base64,[A-Za-z0-9+/]{200,}"
"""Among the random letters of a picture or a font, some start like a token."""
_CAPITALS = re.compile("A[A-Z0-9]{15}")  # Cloud key ids are capitals, and may have no digit.

_KEY_HEADER = r"PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
_KEY_GAP = r"(?:[\s>\"'+,#]|\\[nr]){0,40}+"
_KEY_FIELD = rf"{_KEY_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,120}}"
_KEY_BODY = rf"(?:{_KEY_FIELD}){{0,4}}(?:{_KEY_GAP}[A-Za-z0-9+/=]{{24,}}+)++"
_KEY_TAIL = rf"(?:(?:{_KEY_GAP}[A-Za-z0-9+/=]++){{1,2}}(?={_KEY_GAP}-{{4}}))?"


def secrets_in(text: str, team_patterns: Sequence[tuple[str, re.Pattern[str]]] = ()) -> list[Secret]:
    if not (rendered := _as_rendered(text)):
        return _secrets_in(text, team_patterns)
    shown, offset = rendered
    seen = (Secret(offset(start), offset(end - 1) + 1, name) for start, end, name in _secrets_in(shown, team_patterns))
    return _joined([*_secrets_in(text, team_patterns), *seen])


def _secrets_in(text: str, team_patterns: Sequence[tuple[str, re.Pattern[str]]]) -> list[Secret]:
    page = Page(text)
    configured = list(_by_team_patterns(page, team_patterns))
    readers = _private_keys, _vendor_tokens, _in_forms, _labelled, logins_and_tables.unlabelled
    found = _joined([*configured, *(secret for read in readers for secret in read(page))])
    repeats = list(_repeats(page, found))
    # A plain word that the text keeps using is its subject, as in a stock login named after the product.
    uses = Counter(text[start:end] for start, end, _ in repeats)
    subjects = {value for value, count in uses.items() if count >= _USES_OF_A_SUBJECT and is_one_word(value)}
    subjects -= {text[start:end] for start, end, _ in configured}
    return _joined(each for each in (*found, *repeats) if text[each.start : each.end] not in subjects)


def _by_team_patterns(page: Page, patterns: Sequence[tuple[str, re.Pattern[str]]]) -> Iterator[Secret]:
    for name, pattern in patterns:
        for match in pattern.finditer(page.text):
            page.count_candidate()
            start, end = match.span("secret" if match.groupdict().get("secret") else 0)
            if start < end:
                yield Secret(start, end, f"match for the pattern `{name}`")


def _labelled(page: Page) -> Iterator[Secret]:
    found, done = labels.labels_in(page), 0
    for label in found:
        if label.start < done or not _may_have_a_value(page, label):
            continue
        page.count_candidate()
        paired = list(logins_and_tables.after_label(page, label))
        yield from paired
        if secret := label_values.value_of(page, label):
            if secret.end - secret.start > label_values.REACH // 2:
                done = secret.end
            is_in_another_cell = "|" in page.text[label.end : secret.start]
            if is_in_another_cell and logins_and_tables.is_in_a_column_of_ids(page, secret.start):
                continue
            if all(secret.end != password.end for password in paired):  # Else it took in the user's name too.
                yield secret
    yield from logins_and_tables.columns_in(page, found)
    yield from logins_and_tables.lists_in(page, found)


def _may_have_a_value(page: Page, label: labels.Label) -> bool:
    """Tells quickly whether anything near the label could be a value. Notes say "key" and "token" all the time."""
    near = label.start - 80, label.end + 160
    if label.kind in (labels.PASSWORD, labels.LOGIN):
        return not page.is_plain_words(*near)
    if label.kind is labels.PASSPHRASE or page.looks_random(*near):
        return True
    if label.kind in (labels.TOKEN, labels.MAYBE_KEY, labels.UNLIKELY_KEY):
        return False
    return page.has_a_digit(label.start - 40, label.end + 80) or page.text.count("-", label.end, label.end + 80) >= 3


def _joined(secrets: Iterable[Secret]) -> list[Secret]:
    """Joins spans that overlap, and names each by the reader that came first, which is the most exact."""
    joined: list[tuple[int, Secret]] = []
    for rank, secret in sorted(enumerate(secrets), key=lambda ranked: ranked[1].start):
        if joined and secret.start < joined[-1][1].end:
            last = joined.pop()
            rank, named = min(last, (rank, secret))
            secret = Secret(last[1].start, max(last[1].end, secret.end), named.pattern)
        joined.append((rank, secret))
    return [secret for _, secret in joined]


def _repeats(page: Page, found: Sequence[Secret]) -> Iterator[Secret]:
    """Yields bare copies of the values. One search serves them all, since one for each would be quadratic."""
    text = page.text
    values = {text[start:end] for start, end, _ in found if end - start >= _HEAD}
    lengths: dict[str, set[int]] = {}
    for value in values:
        lengths.setdefault(value[:_HEAD], set()).add(len(value))
    if not lengths:
        return
    longest_first = {head: sorted(sizes, reverse=True) for head, sizes in lengths.items()}
    # A class for each position takes the same time however many values there are.
    first, *rest = (f"[{re.escape(''.join(sorted(set(column))))}]" for column in zip(*lengths, strict=True))
    heads = re.compile(f"{first}(?={''.join(rest)})")
    gaps = zip([0, *(secret.end for secret in found)], [*(secret.start for secret in found), len(text)], strict=True)
    for done, stop in gaps:
        for start in map(re.Match.start, heads.finditer(text, done, stop)):
            for length in longest_first.get(text[start : start + _HEAD], ()):
                page.spend_budget(1 + length // 1000)
                end = start + length
                if start >= done and end <= stop and text[start:end] in values and _is_whole_value(text, start, end):
                    page.count_candidate()
                    done = end
                    yield Secret(start, end, REPEAT)


def _is_whole_value(text: str, start: int, end: int) -> bool:
    """Tells a copy from a short word or number that is part of a longer one by chance."""
    value = text[start:end]
    if len(value) >= 8 and not value.isalpha() and not value.isdigit():
        return True
    neighbours = text[start - 1 : start] + text[end : end + 1]
    return len(value) >= 12 or not any(each.isalnum() and each.isascii() for each in neighbours)


def _in_forms(page: Page) -> Iterator[Secret]:
    """Yields the values that their place in a URL, a command or a file format gives away."""
    for cue in (*_MARKS, *sorted(page.words.intersection(_FORMS_BY_CUE))):
        for start in page.places(cue) if cue in _MARKS else page.places_of_word(cue):
            for form in _FORMS_BY_CUE[cue]:
                page.spend_budget(3 if "<options>" in form["pattern"] else 0)
                match = _compiled(form["pattern"]).match(page.text, start + len(cue), start + _FORM_REACH)
                if match and (group := match.lastindex):
                    page.count_candidate()
                    is_other = any(word in page.line_before(start, 120) for word in form.get("unless", "").split())
                    kind, tie = _FORM_KINDS[form.get("kind", "password")], Tie[form.get("tie", "direct").upper()]
                    if not is_other and kind.accepts(match[group], tie):
                        yield Secret(*match.span(group), form.get("finds", "password in a command"))
    for at in page.places("@"):
        yield from _without_a_scheme(page, at)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub("|".join(_FORM_PARTS), lambda part: _FORM_PARTS[part[0]], pattern))


def _without_a_scheme(page: Page, at: int) -> Iterator[Secret]:
    """Yields the password of a connection string such as `app:X@tcp(db:3306)/shop`."""
    user, colon, value = page.line_before(at, 100).rpartition(" ")[2].rpartition(":")
    if colon and user[-1:].isalnum() and set("/\\").isdisjoint(value) and not re.search(_QUERY, f"{user}:{value}"):
        page.count_candidate()
        is_dsn = page.text.startswith(("@tcp(", "@unix("), at)
        if labels.PASSWORD.accepts(value, Tie.DIRECT if is_dsn else Tie.LOOSE):
            yield Secret(at - len(value), at, "password in a connection string")


def _as_rendered(text: str) -> tuple[str, Callable[[int], int]] | None:
    """Returns the text without colour codes, escapes and invisible characters, and a map to the old offsets.

    Those can split a token. It returns None if the text has none.
    """
    if not any(sign in text for sign in (*_SIGNS, *(() if text.isascii() else _INVISIBLE))):
        return None
    from html import unescape

    pieces, starts, shifts, done, length = [], [0], [0], 0, 0
    for match in re.finditer(_UNSEEN, text):
        shown = unescape(match[0].replace("%5F", "_"))[:1] if match["entity"] else ""
        pieces.append(text[done : match.start()] + shown)
        done, length = match.end(), length + len(pieces[-1])
        starts.append(length)
        shifts.append(done - length)
    return ("".join(pieces) + text[done:], lambda at: at + shifts[bisect_right(starts, at) - 1]) if pieces else None


def _private_keys(page: Page) -> Iterator[Secret]:
    """Yields each key's body, from the end of its header. A header with no body is only talk about keys."""
    for cue in ("PRIVATE KEY", "Private-Lines") if "private" in page.words else ():
        for start in page.places(cue):
            page.count_candidate()
            match = re.compile(f"(?:{_KEY_HEADER})({_KEY_BODY}{_KEY_TAIL})").match(page.text, start)
            if match and not (len(match[1]) < 60 and is_placeholder(page.text[match.start(1) : match.end() + 3])):
                yield Secret(*match.span(1), PRIVATE_KEY)


def _vendor_tokens(page: Page) -> Iterator[Secret]:
    text = page.text
    media = [at for found in re.finditer(_EMBEDDED_MEDIA, text) for at in found.span()] if ";base64," in text else []
    for match in _LONG_RUN.finditer(page.runs):
        start, end = match.span()
        if (at := bisect_right(media, start)) % 2 and end <= media[at]:
            continue
        page.spend_budget()
        run = text[start:end]
        if not page.looks_random(start, end) and not _CAPITALS.search(run):
            continue
        if run.endswith("...") or text[end : end + 1] in ("…", "•") or text.startswith("***", end):
            continue
        end = start + len(run.rstrip("."))
        for first in _token_starts(text, start, end):
            page.spend_budget()
            if secret := _token_at(page, first, end):
                yield secret
                break


def _token_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Yields where a token may start in a run, since text may be glued to its front: _TOKEN_, old-TOKEN, %20TOKEN."""
    lead = text[start - 1 : start]
    if lead == ":" and (number := re.search(r"\d{8,10}:$", text[max(0, start - 11) : start])):
        yield start - len(number[0])
    yield start
    if lead in ("\\", "%"):
        yield start + 1 + (lead == "%")
    for joint in re.compile("[._-]+").finditer(text, start, min(start + _LONGEST_GLUED, end - _SHORTEST_TOKEN)):
        prefix = _prefix_of(text[joint.end() : joint.end() + _LONGEST_GLUED])
        if len(prefix) > 3 or text.startswith(("hf_", "AKIA", "eyJ"), joint.end()) or joint.start() == start:
            yield joint.end()


def _token_at(page: Page, start: int, end: int) -> Secret | None:
    token = page.text[start:end]
    if prefix := _prefix_of(token):
        page.count_candidate()
        (name, least), body = _vendors()[prefix], token.removeprefix(prefix)
        if len(body) >= least and is_body_of_a_token(body, prefix):
            rest = re.compile(_REST_OF_BASE64).match(page.text, end)
            return Secret(start, rest.end() if rest else end, name)
    for name, entry in data("tokens").items() if len(token) >= 20 else ():
        if re.match(entry["pattern"], token):
            page.count_candidate()
            is_confirmed = _plugin_finds(entry["detector"], token) if "detector" in entry else is_random(token)
            return Secret(start, end, name) if is_confirmed and not is_placeholder(token) else None
    return None


def _prefix_of(token: str) -> str:
    """Returns the longest prefix of a vendor that the token has, if any."""
    return next(filter(token.startswith, _prefixes())) if token.startswith(_prefixes()) else ""


def _plugin_finds(detector: str, token: str) -> bool:
    """Asks a plugin of detect-secrets, but not through `analyze_line`, which may send the token to its vendor."""
    return any(resolve_name(f"detect_secrets.plugins.{detector}")().analyze_string(token[:_MOST_FOR_A_PLUGIN]))


@cache
def _vendors() -> dict[str, tuple[str, int]]:
    """Maps each prefix to its token's name and the fewest characters that follow it."""
    return {prefix: (name, least) for name, (prefixes, least) in data("vendors").items() for prefix in prefixes.split()}


@cache
def _prefixes() -> tuple[str, ...]:
    return tuple(sorted(_vendors(), key=len, reverse=True))
