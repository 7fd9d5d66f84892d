"""Fills the «SLOT» of an example with values made at run time, so that no file holds a token."""

import base64
import random
import re
import string

from memtend.checks.credentials import screen_for
from memtend.stores.settings import Settings

screen = screen_for(Settings())


def drawn(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def hexadecimal(length):
    return drawn(length, "0123456789abcdef")


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


VALUES = {
    "PW": [
        drawn(12),
        "Maple" + "2031!",
        "otter" + "77",
        "v7#" + drawn(9),
        "Gr4n" + "ite&Owl",
        "plum-heron-" + "58",
        "H3r" + "0n.plum",
        "plum." + "heron58",
    ],
    "STRONG": [drawn(14), "Maple" + "2031!", "v7#" + drawn(9)],
    "KEY": [drawn(32), hexadecimal(40), drawn(21) + "-" + drawn(18)],
    "PHRASE": ["walnut tiger " + "canoe velvet", "walnut-tiger-" + "canoe-velvet"],
    "WILD": [drawn(4) + marks + drawn(7) for marks in ("(<", "];", '"{', "',", "=[")]
    + ["(" + drawn(9) + "}x", ":" + drawn(11) + "<Q"],
    "DIGITS": ["48" + "2916"],
    "WORD": ["marma" + "lade"],
    "UUID": ["-".join(map(hexadecimal, (8, 4, 4, 4, 12)))],
    "GROUPS": ["-".join(drawn(20).upper()[start : start + 5] for start in range(0, 20, 5))],
    "RANDOM": [drawn(28)],
    "SHA": [hexadecimal(40), hexadecimal(7)],
}


def _made(slot):
    """«12», «hex32» and «upper16» are that many random characters, and «base64 text» is the text encoded."""
    if slot.startswith("base64 "):
        return encoded(slot.removeprefix("base64 "))
    kind, length = re.fullmatch(r"(|hex|upper)(\d+)", slot).groups()
    return {"": drawn, "hex": hexadecimal, "upper": lambda length: drawn(length).upper()}[kind](int(length))


def filled(template):
    """A text for each value of the template's first slot, with that value."""
    template = template.replace("⏎", "\n")
    if not (slot := re.search("«(.+?)»", template)):
        return [(template, None)]
    values = VALUES.get(slot[1]) or [_made(slot[1])]
    return [(text, value) for value in values for text, _ in filled(template.replace(slot[0], value))]


def values_in(text):
    return [text[start:end] for start, end, _ in screen(text)]
