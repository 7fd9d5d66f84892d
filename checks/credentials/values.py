"""Tells what a piece of text looks like, whatever stands around it."""

import re
from binascii import a2b_base64
from enum import Enum
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from memtend.text.word_data import entries_of, read_tables, word_set


class Shape(Enum):
    HARMLESS = "a name, a path, a placeholder, code"
    WORD = "one uncommon word"
    NUMBER = "four digits or more"
    PHRASE = "three uncommon words or more"
    WEAK = "words with a number or a symbol"
    HOMEMADE = "a word or two and a number, or four uncommon words: what people make up, and few tools are called"
    STRONG = "what a password rule asks for, or short and random"
    SHORT_HEX = "like an abbreviated commit, or the id of a GPG key"
    HEX = "like a digest"
    UUID = "like the id of anything"
    KEY = "long and random"


SYMBOLS = frozenset("!@#$%^&*?+~=")
_HEX_DIGITS = "0123456789abcdefABCDEF"
_PIECE = re.compile(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]+|[A-Z]+(?=[A-Z][a-z])|[0-9]+")
_LEET = str.maketrans("43105", "aeios")
_NUMBERED_NAME = r"[a-z]+[_-][a-z]+\d+$|[A-Z]+-[A-Z]+-"  # A host or a requirement: db-host01, REQ-UI-014.
_SEQUENCES = ("abcdefg", "123456789", "a1b2c3d4e5", "1a2b3c4d5e")
_READ_CHARACTERS = 200  # The start of a value says enough about it.


def data(name: str) -> dict[str, Any]:
    """Reads one file of `data/`, whose first lines explain it. Ask for it late, since most notes need few of them."""
    return read_tables(__package__, f"data/{name}.toml")


@cache
def listed(name: str) -> frozenset[str]:
    """Returns one list of `data/keywords.toml`."""
    words = data("keywords")[name]["words"]
    included = map(listed, ("about", "telling", "numbered") if name == "common" else ())
    return frozenset(entries_of(words)).union(*included)


def language_words(name: str) -> frozenset[str]:
    return word_set(__package__, "data/languages.toml", name)


@cache
def _password_words() -> tuple[str, ...]:
    return tuple(label.split()[-1] for label in language_words("passwords") if len(label) > 4)


@cache
def _any_of(holds: str) -> re.Pattern[str]:
    """Returns one pattern for all look-alikes that are believed under this condition."""
    return re.compile("|".join(entry["pattern"] for entry in data("lookalikes").values() if entry["holds"] == holds))


def pieces_of(name: str) -> list[str]:
    """Cuts a name into lower-case pieces: `dbPassword_2` gives db, password and 2."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def _is_word(piece: str) -> bool:
    if len(piece) < 3 or piece in listed("common"):
        return piece in listed("common") and len(piece) > 1
    rare = sum(a + b not in listed("letter pairs") for a, b in pairwise(piece))
    return rare <= len(piece) // 5 and not set("aeiouy").isdisjoint(piece)


def is_random(value: str) -> bool:
    """Tells whether hardly any of its letters make up words, or some do and it falls into many short pieces."""
    pieces = pieces_of(value[:_READ_CHARACTERS])
    runs = [piece for piece in pieces if not piece.isdigit()]
    worded = sum(len(run) for run in runs if _is_word(run)) / max(1, sum(map(len, runs)))
    if not 0.3 <= worded < 0.7:
        return worded < 0.3
    is_one_odd_name = value.isalnum() and len(runs) > 2 and not any(len(r) > 3 and r in listed("common") for r in runs)
    return is_one_odd_name or sum(map(len, runs)) < 3.5 * len(runs)


def _is_published(value: str) -> bool:
    if any(part in value for part in listed("published samples")):
        return True
    encoded = value.split(".")[1] if value.startswith("eyJ") and "." in value else value
    try:
        decoded = a2b_base64(encoded.replace("-", "+").replace("_", "/") + "==").decode("latin-1").lower()
    except ValueError:
        return False
    is_stock = decoded.isascii() and decoded.strip().isalnum() and _is_stock(decoded.strip())
    return is_stock or any(part in decoded for part in listed("decoded samples"))


def is_placeholder(value: str) -> bool:
    """Tells whether the value is masked, cut short, or made up to be replaced."""
    lowered = value[:_READ_CHARACTERS].lower()
    if any(part in lowered for part in listed("placeholder parts")):
        return True
    if len(value) >= 16 and (len(set(lowered[-16:])) < 4 or any(run in lowered for run in _SEQUENCES)):
        return True
    if len(value) >= 12 and _is_published(value[:2000]):
        return True
    named = listed("placeholder words").intersection(pieces_of(value[:_READ_CHARACTERS]))
    return any(len(word) > 4 for word in named) or (bool(named) and not is_random(value))


def _is_stock(value: str) -> bool:
    """Tells whether it is what tutorials type, such as password123, MySecretPass1! or dein-passwort."""
    pieces = pieces_of(value.replace("@ss", "ass").replace("w0rd", "word"))
    if value.islower() and all(map(str.isalpha, pieces)) and not set(pieces).isdisjoint(_password_words()):
        return True
    stock = re.compile(f"(?:{'|'.join(listed('stock pieces'))}){{1,4}}")
    return value[0].isalpha() and all(piece in "123456" or stock.fullmatch(piece) for piece in pieces)


def is_one_word(value: str) -> bool:
    return value.isalpha() and value[1:].islower() and len(value) < 16


@lru_cache(maxsize=256)
def shape_of(value: str) -> Shape:
    if len(value) > _READ_CHARACTERS and is_placeholder(value):
        return Shape.HARMLESS
    value = value[:_READ_CHARACTERS]
    if len(value) < 4 or ("." in value and value.rpartition(".")[2].partition(":")[0] in listed("file types")):
        return Shape.HARMLESS
    if value.isdecimal():
        return Shape.NUMBER if len(set(value)) > 1 else Shape.HARMLESS
    if is_one_word(word := value.rstrip("!?)")):
        is_dressed_up = word.istitle() and value.endswith("!")
        return Shape.HARMLESS if not _is_uncommon(word.lower()) else Shape.WEAK if is_dressed_up else Shape.WORD
    if is_generated(value):
        return Shape.STRONG
    if is_placeholder(value) or _is_stock(value) or _any_of("syntax").match(value) or _any_of("form").match(value):
        return Shape.HARMLESS
    if " " in value:
        return Shape.PHRASE if _is_phrase(value.split()) else Shape.HARMLESS
    if not value.removeprefix("0x").strip(_HEX_DIGITS) and (len(value) >= 16 or value.islower()) and len(value) > 6:
        is_gpg_id = value.isupper() and len(value) in (16, 40)
        return Shape.HEX if len(value) >= 16 and not is_gpg_id else Shape.SHORT_HEX
    if [len(group) for group in value.split("-")] == [8, 4, 4, 4, 12] and not value.strip(_HEX_DIGITS + "-"):
        return Shape.UUID
    shape = _shape_of_mixed(value)
    return Shape.HOMEMADE if shape in (Shape.WEAK, Shape.PHRASE) and _is_homemade(value) else shape


def is_password_like(value: str) -> bool:
    """Tells whether it passes for a password even after "with" or "type", where a tool's name is as likely."""
    return shape_of(value) in (Shape.HOMEMADE, Shape.STRONG, Shape.KEY)


def is_body_of_a_token(body: str, prefix: str) -> bool:
    """Tells whether what follows a vendor's prefix is random."""
    if is_placeholder(body):
        return False
    # A short prefix also starts names and branches, so what follows must be random in one stretch.
    if len(prefix) < 5:
        is_glued_on = prefix.isalnum() and prefix.islower() and not body.isalnum()
        shapes = (Shape.KEY, Shape.HEX, Shape.UUID) if len(body) >= 16 else (Shape.STRONG,)
        return shape_of(body) in shapes and not is_glued_on
    is_mixed = re.search("[a-z][A-Z]", body) and listed("common").isdisjoint(p for p in pieces_of(body) if len(p) > 3)
    return bool(is_mixed) or is_random(body) or shape_of(body) in (Shape.KEY, Shape.HEX, Shape.STRONG)


def _is_homemade(value: str) -> bool:
    pieces = pieces_of(value)
    if len(pieces) >= 4:
        return not value.isalnum() and all(map(str.isalpha, pieces)) and sum(p in listed("common") for p in pieces) < 2
    return value[-2:].isdigit() and value[0].isalpha() and not re.match(_NUMBERED_NAME, value)


def is_generated(value: str) -> bool:
    """Tells whether it has random letters among punctuation, as from a password manager. It may start like code."""
    marks = [character for character in value if not character.isalnum()]
    if len(value) < 10 or not value.isascii() or " " in marks or set(marks) <= set("._-/+=:"):
        return False
    if value.islower() or value.isupper() or _any_of("syntax").match(value):
        return False
    if any(part in value.lower() for part in listed("placeholder parts")):
        return False
    runs = [piece for piece in pieces_of(value) if not piece.isdigit()]
    known = sum(len(run) for run in runs if len(run) > (2 if run in listed("common") else 4) and _is_word(run))
    letters = sum(map(len, runs))
    is_in_short_runs = len(runs) >= 4 and 3 * known < letters < 3 * len(runs)
    return is_in_short_runs and _alternates_case("".join(filter(str.isalnum, value)))


def _shape_of_mixed(value: str) -> Shape:
    segments = re.split(r"[^A-Za-z0-9]+", value)
    longest = max(segments, key=len)
    is_scrambled = is_random(value) and (len(longest) >= 7 or _alternates_case(value))
    is_a_variant = re.match(r"[A-Z]+\d+-[A-Za-z]+$", value) and pieces_of(value)[0] in listed("numbered")  # WPA2-Home
    if is_a_variant or (not is_scrambled and _any_of("description").match(value)):
        return Shape.HARMLESS
    if value[0].isupper() and len(value) >= 8 and set("/([<").isdisjoint(value) and any(map(_is_leet, segments)):
        return Shape.KEY if is_scrambled and len(value) >= 20 else Shape.STRONG
    is_a_path_or_name = "/" in value or ("_" in value and not all(map(_is_word, segments)))
    if len(segments) >= 4 and not is_a_path_or_name and _is_phrase(segments) and value.islower() and not is_scrambled:
        return Shape.PHRASE if len(set(value) - set("".join(segments))) == 1 else Shape.WEAK
    if len(segments) >= 4 and value.isupper() and {len(segment) for segment in segments} in ({4}, {5}, {6}):
        return Shape.KEY if is_random(value) and "_" not in value else Shape.HARMLESS  # Typed in groups: a licence.
    if re.match(r"[A-Z][a-z]{2,}\d?[._-][a-z]{4,}$", value) and listed("common").isdisjoint(pieces_of(value)):
        return Shape.WEAK if any(map(str.isdigit, value)) else Shape.WORD  # Two words, though it reads as Class.member.
    if not is_scrambled and _any_of("worded").match(value):
        return Shape.HARMLESS
    if (len(value) >= 20 and is_scrambled and len(longest) >= 9) or (len(longest) >= 16 and is_random(longest)):
        return Shape.KEY
    return _shape_of_short(value, longest, is_scrambled)


def _shape_of_short(value: str, longest: str, is_scrambled: bool) -> Shape:
    pieces = pieces_of(value)
    words = [piece for piece in pieces if not piece.isdigit()]
    if not words or len(value) < 6:
        return Shape.HARMLESS
    has_digit, has_symbol = len(words) < len(pieces), not SYMBOLS.isdisjoint(value)
    has_both_cases = not value.islower() and not value.isupper()
    if has_symbol:
        is_strong = has_digit and (has_both_cases or value[-1] in "!#$") and len(value) >= 8
        return Shape.STRONG if is_strong or (is_scrambled and len(value) >= 8) else Shape.WEAK
    if _is_name(value, words, is_scrambled):
        return Shape.HARMLESS
    if is_scrambled and has_both_cases and len(value) >= 8 and len(pieces) >= 3:
        return Shape.STRONG
    if re.fullmatch(r"(?:[A-Z][a-z]{3,}){2}\d{2,4}", value) and listed("common").isdisjoint(words):
        return Shape.STRONG
    if has_digit or (is_scrambled and len(longest) >= 10):
        return Shape.WEAK
    return Shape.PHRASE if _is_phrase(words) or (len(words) == 1 and len(value) >= 20) else Shape.HARMLESS


def _is_leet(segment: str) -> bool:
    """Tells whether it is a word with digits for vowels, such as Gr4nite, and not Auth0, S3bucket or Log4j."""
    if len(segment) < 5 or segment[1:] != segment[1:].lower() or segment.rstrip("0123456789").isalpha():
        return False
    first = "".join(pieces_of(segment)[:1])
    is_one_digit = sum(map(str.isdigit, segment)) == 1
    if first in listed("numbered") or (is_one_digit and segment[:2].lower() in ("s3", "h3", "v1")):
        return False
    plain = segment.lower().translate(_LEET)
    return plain.isalpha() and _is_word(plain)


def _alternates_case(value: str) -> bool:
    """Tells whether case and digits alternate as they do in no name, however many symbols break it up."""
    changes = sum(a.isalnum() and b.isupper() and not a.isupper() for a, b in pairwise(value))
    return changes >= 2 or len(SYMBOLS.intersection(value)) >= 2


def _is_name(value: str, words: list[str], is_scrambled: bool) -> bool:
    """Tells a name such as sha256, 1Password or prod-db-2 from a password such as admin123."""
    if value.lower().rstrip("0123456789").removesuffix("v") in listed("numbered") and "123" not in value:
        return True
    long = [word for word in words if len(word) > 2]
    if not long:
        return not is_scrambled
    if len(long) == 1 and value.isalnum() and not is_scrambled:
        digits = sum(map(str.isdigit, value))
        is_numbered = long[0] in listed("numbered") and "123" not in value
        return is_numbered or (long[0] in listed("common") and digits < 2)
    known = sum(len(word) for word in words if word in listed("common"))
    is_homemade = value.isalnum() or (value[0].isupper() and value[1].islower())
    if is_homemade and not is_scrambled and value[-2:].isdigit() and words[-1] not in listed("numbered"):
        return False
    return 2 * known >= sum(map(len, words)) and not (is_scrambled and known < 5)


def describes_a_password(word: str) -> bool:
    """Tells whether the word says something about a password, as "hashed" and "nullable" do."""
    return word in listed("common") or word.endswith(("ed", "ing", "ly", "able", "ible", "tion", "less", "ive"))


def _is_uncommon(word: str) -> bool:
    if describes_a_password(word) or word in listed("stock passwords") or word.endswith(_password_words()):
        return False
    return word.isascii() and len(word) >= 6 and not is_placeholder(word)


def _is_phrase(words: list[str]) -> bool:
    if not 3 <= len(words) <= 24 or not all(word.isalnum() and word.isascii() for word in words):
        return False
    return sum(word.lower() in listed("common") or len(word) < 3 for word in words) <= (len(words) - 1) // 3
