"""Tells a line that declares a name from one that only uses it, by the shapes that most languages share.

A name that the repo only used belongs to a library, and a note about it stays true when the last use goes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from memtend.checks.code_drift.claims import offsets_of

_CONFIG = re.compile(r"\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|properties|tf|tfvars|hcl|pkl)$|(?:^|/)\.env|\.env$")
_CONFIG_OF_A_TOOL = re.compile(r"(?:^|/)(?:\.[\w-]+/|\.(?!env)[^/]+$|(?:docker-)?compose[.-]|[jt]sconfig|hooks\.json$)")
_MANIFEST = re.compile(r"(?:^|/)(?:package\.json|composer\.json|Cargo\.toml|Pipfile|libs\.versions\.toml)$")


class Shape(NamedTuple):
    """What stands before the name on its line, and what follows it."""

    before: str
    after: str = ""
    in_capitals: bool = False

    def fits(self, before: str, name: str, after: str) -> bool:
        is_eligible = not self.in_capitals or name.isupper()
        return is_eligible and bool(re.match(self.after, after) and re.search(rf"(?:{self.before})$", before))


_KEYWORDS = (
    r"def|defp|defn|defmacro|defmodule|class|function\*?|func|fn|fun|sub|proc|interface|struct|enum|trait|record|module"
    r"|object|protocol|actor|typealias|typedef|newtype|data|define|macro_rules!|message|rpc|attr_\w+|(?i:table|view)"
    r"|(?i:exists|procedure|function)"
)
_NO_TYPE = r"(?!(?:return|new|await|throw|else|import|from|use|using|yield|raise|case|if|in|not|and|or|echo|assert)\b)"

SHAPES = {
    # def total(, class Cart, func (c *Cart) Total(, CREATE TABLE carts
    "after a keyword": Shape(rf"^(?!\s*(?:import|use|using)\b)[^\"'=]*\b(?:{_KEYWORDS})\s+(?:\([^()]*\)\s*|self\.|:)?"),
    # const LIMIT = 5, let mut total, const [open, setOpen] =, type Cart =
    "variable": Shape(r"^[\w\s@()]*\b(?:const|let|var|val|type|static|mut)\s+(?:\[[\w\s,]*)?"),
    # public int total(, private static final Map<A, B> CACHE =, void *find(
    "after its type": Shape(
        rf"^\s*(?:{_NO_TYPE}[\w@](?:[\w.]|::)*+(?:<[\w\s,.<>?\[\]]*>|\([\w\s,]*\))?[\[\]?*&]*+\s+)+[*&$]*(?:\w+::)?",
        r"\s*(?:<[\w\s,]*>)?(?:[(;{]|=(?!=)|\??:\s)",
    ),
    # total(items) {, async total(): Promise<number> {, and a shell's total() {
    "method": Shape(r"^\s*", r"\s*(?:<[\w\s,]*>)?\([^()\"']*\)\s*(?::[^=;]*)?\{\s*$"),
    # LIMIT = 5, self.total = 0, total := 0, timeout: int = 5. With a comma at its end, it is an argument.
    "assignment": Shape(
        r"^\s*(?:self\.|this\.|(?:module\.)?exports\.|[@$])?", r"\s*(?::[^=]+|[:?])?=(?![=>])(?!.*,\s*$)"
    ),
    # The field of a type: total: number; or total: Mapped[int]
    "field": Shape(r"^\s*", r"\??:\s*[A-Za-z][^\"'(){}]*(?<!,)\s*$"),
    # RED, or RED(1), or RED = 1,
    "member of an enumeration": Shape(r"^\s*(?:case\s+)?", r"\s*(?:\(.*\)\s*[,;]|=[^=].*|[,;]\s*$)", in_capitals=True),
    # os.environ["TZ_NAME"], process.env.TZ_NAME, ${TZ_NAME:-UTC}, TZ_NAME=UTC
    "environment variable": Shape(
        r"(?i:env)[\w.:]*(?:[(\[!]+\s*[\"']|\.|:)|\$\{?|^\s*(?:-|ENV|ARG)\s+", in_capitals=True
    ),
    # config["max_rows"], settings.get("max_rows")
    "setting": Shape(r"(?i:config|settings|options|cfg|property)\w*(?:\.\w+)?[(\[]\s*[\"':](?:\w+\.)*", r"[\"'\]]"),
}
_KEY = Shape(r"^\s*(?:-\s+|export\s+|\[+|variable\s+)?[\"']?(?:[\w-]+\.)*", r"[\"']?\s*(?:[:={]|\]+\s*$)")
_OPTION = re.compile(r"(?i)argument|option|flag|\barg\b|argv|\bargs\b|\blong\b|\bcase\b|\bopts?\b|\.on\(|==")


def declares(name: str, path: str, line: str) -> bool:
    if _MANIFEST.search(path):
        return False  # Its keys are scripts and other people's packages.
    before, _, after = line.partition(name)
    if re.search(r"\boverride\b", before) or re.search(r"= *(?:require|await import)\([\"'][^.]", after):
        return False
    shapes: Iterable[Shape] = SHAPES.values()
    if _CONFIG.search(path):
        # A plain word is the key of too many things to be what a note means by it.
        is_plain = name.isalpha() and name.islower()
        is_own_key = name.isupper() or not (is_plain or _CONFIG_OF_A_TOOL.search(path))
        shapes = [SHAPES["environment variable"], *[_KEY] * is_own_key]
    places = offsets_of(name, line)[:3]
    return any(shape.fits(line[:at], name, line[at + len(name) :]) for at in places for shape in shapes)


def declares_flag(flag: str, line: str) -> bool:
    """Whether the line parses the flag. One that is passed to another program is that program's."""
    if re.match(rf"\s*(?:[-\w]+\s*\|\s*)*{flag}(?:=\*)?(?:\s*\|\s*[-\w=*]+)*\)", line):
        return True  # A label of a shell's `case`.
    if quoted := re.search(rf"[\"'](?:-\w,? )?{flag}(?: [<\[][^\"']*|=\w*)?[\"']", line):
        return bool(_OPTION.search(line[: quoted.start()]) or re.match(r"\s*in\s", line[quoted.end() :]))
    return bool(re.search(rf"(?:[Ff]lags?(?:\(\))?\.\w+\((?:&[\w.]+, )?|\blong\s*[=(]\s*)\"{flag[2:]}\"", line))
