"""Finds contact details and card, bank and identity numbers, and keeps them out of what any check quotes."""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import chain, islice
from typing import NamedTuple

from memtend.text.word_data import read_tables, word_list, word_set

_DIGITS = bytes(48 if 48 <= byte <= 57 else 32 for byte in range(256))
_NUMBER_AND_NAME = r"\d[A-Za-z]?,? [A-Z][a-z]+ [A-Z]|(?:stra(?:ß|ss)e|weg|gasse|straat) \d|\d,? rue |[A-Z]{6}\d\d[A-Z]"
_EMAIL = r"(?<![\w.+%/:@-])([\w+%-][\w.+%-]{0,63})@((?:[A-Za-z0-9-]{1,63}\.){1,5}[A-Za-z]{2,12})(?![\w@-]|[:/]\S|\.\w)"
_PHONE = r"(?<![\w/.#=+-])(?:\+|\(?)\d[\d ().-]{6,20}\d(?![\w/-]|[.:]\d)"
_MOST_PHONES = 5_000
"""At most this many numbers of one text are parsed, since the library is slow."""
_ADDRESS = (
    r"\b\d{1,5}[A-Za-z]?,? (?:[A-Z][a-z]+ ){1,3}(?:<street>)\b|\b\d{1,4},? rue [\w' -]{3,40}"
    r"|\b[A-Z][^\W\d]{2,30}(?:stra(?:ß|ss)e|weg|gasse|straat) \d{1,4}\b"
)
_CARD = r"(?<![\w./-])(?:\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4}([ -])\d{6}\2\d{4,5}|\d{13,19})(?![\w/-]|[ .]\d)"
_ISSUER = r"4|5[1-5]|2[2-7]|3[04-8]|6[0245]"
_IBAN = r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b"
_IDENTITY = r"(?<![A-Za-z0-9./-])(?:[XYZ]?\d[\d. -]{6,20}[\dA-Z]|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z])(?![A-Za-z0-9])"
_DATA = "memtend.checks", "data/privacy.toml"


class Detail(NamedTuple):
    start: int
    end: int
    kind: str
    is_checked: bool = False


def may_be_personal(text: str) -> bool:
    """Looks quickly for an `@` inside a word, seven digits that are no date, or a number beside a street's name."""
    if "@" in text and re.search(r"\w@\w", text):
        return True
    digits = text.encode(errors="replace").translate(_DIGITS, b" .-()/")
    if b"0" * 7 in digits and re.search(r"(?:\d[ .()/-]{0,2}){7}", re.sub(r"\b20\d\d-\d\d-\d\d", "", text)):
        return True
    return b"0" in digits and bool(re.search(_NUMBER_AND_NAME, text))


def without_details(text: str) -> str:
    for start, end, _, _ in details_in(text) if may_be_personal(text) else ():
        text = text[:start] + "•" * (end - start) + text[end:]
    return text


def holds_a_private_number(text: str) -> bool:
    """Tells whether the text has a card, bank or identity number, which no cache may keep."""
    return may_be_personal(text) and any(chain(_cards(text), _accounts(text), _identities(text)))


def details_in(text: str) -> list[Detail]:
    found = [*_emails(text), *_cards(text), *_accounts(text), *_identities(text), *_addresses(text)]
    taken = {at for detail in found for at in range(detail.start, detail.end)}
    return sorted([*found, *(phone for phone in _phones(text) if phone.start not in taken)])


def privacy_words(name: str) -> frozenset[str]:
    return word_set(*_DATA, name)


def _is_near(name: str, text: str, start: int, end: int, reach: int = 80) -> bool:
    """Tells whether a word of the named list stands near this span, on its line."""
    before, after = text[max(0, start - reach) : start].rpartition("\n")[2], text[end : end + reach // 2]
    words = re.findall(r"[^\W\d_]+", " ".join([before, after.partition("\n")[0]]).lower())
    return not privacy_words(name).isdisjoint(words)


def _emails(text: str) -> Iterator[Detail]:
    for match in re.finditer(_EMAIL, text) if "@" in text else ():
        name, labels = match[1].lower(), match[2].lower().split(".")
        is_a_role = not privacy_words("roles").isdisjoint([re.sub(r"[\W\d_]", "", name), *re.split(r"[\W\d_]+", name)])
        is_made_up = labels[-1] in privacy_words("no-mail-endings") or privacy_words("example-domains") & set(labels)
        if not (is_a_role or is_made_up or len(name) < 3 or _is_near("logins", text, match.start(), match.start(), 30)):
            yield Detail(*match.span(), "a person's e-mail address")


def _like_a_phone(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Yields each number that is international or has a label, and whether it has one."""
    for match in re.finditer(_PHONE, text):
        is_labelled = _is_near("phones", text, *match.span(), 40)
        is_labelled |= not match[0].isdigit() and _is_near("calls", text, *match.span(), 40)
        if (is_labelled or match[0][0] == "+") and not re.search(r"20\d\d-\d\d-\d\d|^\d+(?:\.\d+){3}$", match[0]):
            yield match, is_labelled


def _phones(text: str) -> Iterator[Detail]:
    for match, is_labelled in islice(_like_a_phone(text), _MOST_PHONES):
        import phonenumbers

        try:
            numbers = [phonenumbers.parse(match[0], region) for region in ("US", "GB", "DE")]
        except phonenumbers.NumberParseException:
            continue
        is_personal = _is_near("people", text, *match.span())
        fits = phonenumbers.is_possible_number if is_personal and is_labelled else phonenumbers.is_valid_number
        is_free = phonenumbers.number_type(numbers[0]) == phonenumbers.PhoneNumberType.TOLL_FREE
        is_public = re.search(r"555\D?(?:01|1234)|1234\D?56", match[0]) or _is_near("public", text, *match.span())
        if any(map(fits, numbers)) and not is_free and (is_personal or not is_public):
            yield Detail(*match.span(), "a person's phone number")


def _addresses(text: str) -> Iterator[Detail]:
    for match in re.finditer(_ADDRESS.replace("<street>", "|".join(word_list(*_DATA, "streets"))), text):
        is_home = _is_near("homes", text, *match.span()) or _is_near("people", text, *match.span())
        if is_home and not _is_near("public", text, *match.span(), 40) and not match[0].startswith("123 "):
            yield Detail(*match.span(), "a person's address")


def _cards(text: str) -> Iterator[Detail]:
    """One number in ten passes the checksum, so an ungrouped one must be called a card."""
    for match in re.finditer(_CARD, text):
        digits = re.sub(r"\D", "", match[0])
        if re.match(_ISSUER, digits) and (digits != match[0] or _is_near("cards", text, *match.span())):
            from stdnum import luhn

            if luhn.is_valid(digits) and not _is_a_sample(digits):
                yield Detail(*match.span(), "a card number", is_checked=True)


def _accounts(text: str) -> Iterator[Detail]:
    for match in re.finditer(_IBAN, text):
        from stdnum import iban

        # A word in capitals may follow it.
        written = next(filter(iban.is_valid, (match[0], match[0].rpartition(" ")[0])), "")
        if written and not _is_a_sample(written.replace(" ", ""), zeros=12):
            yield Detail(match.start(), match.start() + len(written), "a bank account number", is_checked=True)


def _identities(text: str) -> Iterator[Detail]:
    for match in re.finditer(_IDENTITY, text):
        before = text[max(0, match.start() - 50) : match.start()].rpartition("\n")[2].lower()
        labels = read_tables(*_DATA)["identities"]
        for module, label in labels.items() if re.search("|".join(labels.values()), before) else ():
            if re.search(rf"(?<![a-z])(?:{label})(?![a-z])", before):
                is_valid = import_module(f"stdnum.{module}").is_valid
                written = next(filter(is_valid, (match[0], match[0].rpartition(" ")[0])), "")
                if written and not _is_a_sample(re.sub(r"\W", "", written)):
                    has_a_checksum = module != "us.ssn"
                    yield Detail(match.start(), match.start() + len(written), "an identity number", has_a_checksum)


def _is_a_sample(number: str, zeros: int = 6) -> bool:
    """Tells whether the number is published for tests, or is plainly made up."""
    is_made_up = len(set(number)) <= 3 or any(run in number for run in ("0" * zeros, "1234567", "111111"))
    return is_made_up or number in privacy_words("samples")
