"""Runs every reader over a text, and joins what they find into spans to mask."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from memtend.checks.credentials import forms, labels, tokens
from memtend.checks.credentials.page import Page
from memtend.checks.credentials.rendering import as_rendered
from memtend.notes.document import Secret

REPEAT = "copy of a credential found elsewhere in this file"
_HEAD = 4
_ACCOUNTS = frozenset({"admin", "root"})
_CUES = labels.CUES | forms.CUES | _ACCOUNTS | {"private"}


def secrets_in(text: str, team_patterns: Sequence[tuple[str, re.Pattern[str]]] = ()) -> list[Secret]:
    if not (rendered := as_rendered(text)):
        return _secrets_in(text, team_patterns)
    shown, offset = rendered
    seen = (Secret(offset(start), offset(end - 1) + 1, name) for start, end, name in _secrets_in(shown, team_patterns))
    return _joined([*_secrets_in(text, team_patterns), *seen])


def _secrets_in(text: str, team_patterns: Sequence[tuple[str, re.Pattern[str]]]) -> list[Secret]:
    page = Page(text, _CUES)
    found = [
        *_by_team_patterns(page, team_patterns),
        *tokens.private_keys(page),
        *tokens.vendor_tokens(page),
        *forms.values_in(page),
        *_labelled(page),
        *_unlabelled(page),
    ]
    if not found:
        return []
    found = _joined(found)
    return _joined([*found, *_repeats(page, found)])


def _by_team_patterns(page: Page, patterns: Sequence[tuple[str, re.Pattern[str]]]) -> Iterator[Secret]:
    for name, pattern in patterns:
        for match in pattern.finditer(page.text):
            page.count_candidate()
            start, end = match.span("secret" if match.groupdict().get("secret") else 0)
            if start < end:
                yield Secret(start, end, f"match for the pattern `{name}`")


def _labelled(page: Page) -> Iterator[Secret]:
    if not (found := labels.labels_in(page)):
        return
    # Most notes never get this far, and are spared these imports and their patterns.
    from memtend.checks.credentials import logins, tables

    done = 0
    for label in found:
        if label.start < done or not _may_have_a_value(page, label):
            continue
        from memtend.checks.credentials import label_values

        page.count_candidate()
        paired = list(logins.after_label(page, label)) if logins.may_lead_to_a_pair(page, label) else []
        yield from paired
        for secret in label_values.values_of(page, label):
            if secret.end - secret.start > label_values.REACH // 2:
                done = secret.end
            if tables.is_in_a_column_of_ids(page, secret.start) and "|" in page.text[label.end : secret.start]:
                continue
            if all(secret.end != password.end for password in paired):  # Else it took in the user's name too.
                yield secret
    yield from tables.columns_in(page, found)
    yield from tables.lists_in(page, found)


def _unlabelled(page: Page) -> Iterable[Secret]:
    text = page.text
    has_an_account = any(f"{user}:" in text or f"{user}/" in text for user in page.cues & _ACCOUNTS)
    if not has_an_account and not (" /" in text and " / " in text):
        return ()
    from memtend.checks.credentials import logins

    return logins.unlabelled(page)


def _may_have_a_value(page: Page, label: labels.Label) -> bool:
    """Notes say "key", "token" and "pass" all the time, and seldom near anything that could be one."""
    near = label.start - 80, label.end + 160
    if label.kind in (labels.PASSWORD, labels.LOGIN):
        return not page.is_plain_words(*near)
    if label.kind is labels.PASSPHRASE or page.has_a_jumble(*near):
        return True
    if label.kind in (labels.TOKEN, labels.MAYBE_KEY, labels.UNLIKELY_KEY):
        return False
    return page.has_a_digit(label.start - 40, label.end + 80) or page.text.count("-", label.end, label.end + 80) >= 3


def _joined(secrets: Iterable[Secret]) -> list[Secret]:
    """Spans that overlap become one, named by the reader that came first, which is the most exact."""
    joined: list[tuple[int, Secret]] = []
    for rank, secret in sorted(enumerate(secrets), key=lambda ranked: ranked[1].start):
        if joined and secret.start < joined[-1][1].end:
            last = joined.pop()
            rank, named = min(last, (rank, secret))
            secret = Secret(last[1].start, max(last[1].end, secret.end), named.pattern)
        joined.append((rank, secret))
    return [secret for _, secret in joined]


def _repeats(page: Page, found: Sequence[Secret]) -> Iterator[Secret]:
    """One search for how all values start, since a search for each would be quadratic in a file full of them."""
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
                page.count_glance(1 + length // 1000)
                end = start + length
                if start >= done and end <= stop and text[start:end] in values and _stands_out(text, start, end):
                    page.count_candidate()
                    done = end
                    yield Secret(start, end, REPEAT)


def _stands_out(text: str, start: int, end: int) -> bool:
    """A word or a number may be part of a longer one by chance."""
    value = text[start:end]
    if len(value) >= 8 and not value.isalpha() and not value.isdigit():
        return True
    return len(value) >= 12 or not any(
        c.isalnum() and c.isascii() for c in text[start - 1 : start] + text[end : end + 1]
    )
