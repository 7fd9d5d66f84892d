"""Proves that a name or a file was renamed, and not merely removed while something else took its place.

Proof is the same body under the new name, or the same users changed in step. Without it there is no new name.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from memtend.checks.code_drift.claims import has_word, offsets_of
from memtend.checks.code_drift.reading import CONFIG, LONGEST_LINE
from memtend.code.comments import without_comments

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
    if CONFIG.search(path):
        # A plain word is the key of too many things to be what a note means by it.
        is_plain = name.isalpha() and name.islower()
        is_own_key = name.isupper() or not (is_plain or _CONFIG_OF_A_TOOL.search(path))
        shapes = [SHAPES["environment variable"], *[_KEY] * is_own_key]
    places = islice(offsets_of(name, line), 3)
    return any(shape.fits(line[:at], name, line[at + len(name) :]) for at in places for shape in shapes)


def declares_flag(flag: str, line: str) -> bool:
    """Whether the line parses the flag. One that is passed to another program is that program's."""
    if re.match(rf"\s*(?:[-\w]+\s*\|\s*)*{flag}(?:=\*)?(?:\s*\|\s*[-\w=*]+)*\)", line):
        return True  # A label of a shell's `case`.
    if quoted := re.search(rf"[\"'](?:-\w,? )?{flag}(?: [<\[][^\"']*|=\w*)?[\"']", line):
        return bool(_OPTION.search(line[: quoted.start()]) or re.match(r"\s*in\s", line[quoted.end() :]))
    return bool(re.search(rf"(?:[Ff]lags?(?:\(\))?\.\w+\((?:&[\w.]+, )?|\blong\s*[=(]\s*)\"{flag[2:]}\"", line))


_NAME = "\0"
"""Stands for the old name on one side of a comparison, and for the new name on the other."""
_IMPORT = re.compile(
    r"(?:import|from|use|using|package|namespace|require|#include|export \{|__all__|module\.exports)\b"
)
_STUB_WORDS = frozenset(
    """pass return raise throw new panic todo unimplemented notimplemented notimplementederror notimplementedexception
    not implemented error exception none null nil undefined true false ok self this super __init__ constructor def end
    message name void""".split()
)
"""A body with no other words than these is a stub, which any two declarations can share."""
_SHORTEST_VALUE = 5
"""In lines. Two settings or fields can have the same short value and nothing else in common."""


class FileEdit(NamedTuple):
    """One file before and after a commit."""

    path: str
    before: str
    after: str


def new_name(name: str, declaring: FileEdit, users: Sequence[FileEdit]) -> str:
    """What a commit renamed `name` to in the file that declared it, or "". `users` are its other edits."""
    word = r"(?<![\w-])-*\w[\w-]*" if "-" in name else r"\w+"
    known = {found for edit in (declaring, *users) for found in re.findall(word, edit.before)}
    old_lines = set(declaring.before.split("\n"))
    added = (line for line in declaring.after.split("\n") if line not in old_lines and len(line) < LONGEST_LINE)
    candidates = {
        found
        for line in added
        for found in set(re.findall(word, line)) - known
        if _declares(found, declaring.path, line) and found.startswith("-") == name.startswith("-")
    }
    proven = [candidate for candidate in candidates if _is_proven(name, candidate, declaring, users)]
    return proven[0] if len(proven) == 1 else ""


def is_same_file(edit: FileEdit) -> bool:
    """Git calls two files a rename if they are half alike, and counts a licence header and the imports towards that."""
    old, new = (_weighed(_code_lines(edit.path, text)) for text in (edit.before, edit.after))
    return 2 * (old & new).total() > min(old.total(), new.total()) and 3 * (old & new).total() > (old | new).total()


def _is_proven(name: str, candidate: str, declaring: FileEdit, users: Sequence[FileEdit]) -> bool:
    path = declaring.path
    old, raw = _declaration(name, path, declaring.before), _declaring_text(candidate, path, declaring.after)
    # Taking out the comments is slow, so the lines are first looked for in the text as it is.
    is_same = all(line in raw for line in old) and old == _declaration(candidate, path, declaring.after)
    if is_same and _is_distinctive(old) and _stands_once(name, old, declaring.before):
        return True
    uses = [use for edit in (declaring, *users) for use in _uses(name, candidate, edit)]
    in_step = {line for line, is_in_step in uses if is_in_step}
    if 2 * sum(is_in_step for _, is_in_step in uses) <= len(uses):
        return False
    # One call that now goes to something with another body may be a line that only took another's place.
    old_body, new_body = _weighed(old[1:]), _weighed(_declaration(candidate, path, declaring.after)[1:])
    return len(in_step) > 1 or 2 * (old_body & new_body).total() >= (old_body | new_body).total()


def _declares(name: str, path: str, line: str) -> bool:
    return declares_flag(name, line) if name.startswith("--") else declares(name, path, line)


@lru_cache(maxsize=4)
def _declaration(name: str, path: str, text: str) -> list[str]:
    """Returns the lines that declare a name, from the name on and without comments."""
    head, *body = _code_lines(path, _declaring_text(name, path, text)) or [""]
    return [head.partition(_NAME)[2], *body]


def _declaring_text(name: str, path: str, text: str) -> str:
    """Returns the line that declares a name and what is indented below it, with `_NAME` in place of the name."""
    lines = text.split("\n")
    declaring = (n for n, line in enumerate(lines) if name in line[:LONGEST_LINE] and _declares(name, path, line))
    if (first := next(declaring, None)) is None:
        return ""
    end, indent = first + 1, _indent(lines[first])
    while end < len(lines):
        line = lines[end]
        if line.strip() and (_indent(line), line.lstrip()[0] in "{}])") <= (indent, False):
            break
        if line.strip() and _indent(line) < indent:
            break
        end += 1
    return _replaced(name, _NAME, "\n".join(lines[first:end]))


def _is_distinctive(declaration: Sequence[str]) -> bool:
    head, *body = declaration
    if re.search(r"""["'][^"']*\w \w+ \w[^"']*["']""", head):
        return True  # It carries a sentence, such as the help text of a flag.
    is_function = "=>" in head or "function" in head
    if re.match(r"[\"']?\s*(?::[^=]*)?[:=]\s*\S", head) and not is_function and len(body) < _SHORTEST_VALUE:
        return False
    inline = re.split(r"=>|\{", head, maxsplit=1)[1:]
    return not _STUB_WORDS.issuperset(re.findall(r"[a-z_]\w*", " ".join([*inline, *body]).lower()))


def _stands_once(name: str, declaration: Sequence[str], text: str) -> bool:
    """A body that a neighbour has too is a convention of the file."""
    return "".join(text.split()).count("".join("".join(declaration).replace(_NAME, name).split())) <= 1


def _uses(name: str, candidate: str, edit: FileEdit) -> Iterator[tuple[str, bool]]:
    """Each line that used the name, and whether it now uses the candidate in the same surroundings."""
    uses, pairs = _uses_and_new_pairs(name, edit)
    for around in uses:
        above, renamed, below = (_replaced(name, candidate, each) for each in around)
        # A condition that guards other lines than before is another condition.
        yield around[1], (renamed, below) in pairs or ((above, renamed) in pairs and renamed[-1] not in ":{")


@lru_cache(maxsize=256)
def _uses_and_new_pairs(name: str, edit: FileEdit) -> tuple[list[list[str]], set[tuple[str, str]]]:
    """Returns each line that used the name between its two neighbours, and all neighbouring lines of the new text."""
    old, new = (["", *filter(None, map(str.strip, text.split("\n"))), ""] for text in (edit.before, edit.after))
    using = (n for n, line in enumerate(old) if name in line and len(line) < LONGEST_LINE)
    return [old[n - 1 : n + 2] for n in using if _is_a_use(name, edit.path, old[n])], set(pairwise(new))


def _is_a_use(name: str, path: str, line: str) -> bool:
    """An import, a comment or an entry of a list says nothing of what the name does."""
    if not has_word(name, line) or _IMPORT.match(line) or line.startswith(("#", "//", "/*", "*")):
        return False
    if re.match(rf"(?:\w+ )*{re.escape(name)}\b(?!\()", line) and _declares(name, path, line):
        return False
    reads_the_environment = name.isupper() and "env" in line.lower()
    has_more = bool(re.search(r"\w|\(", _replaced(name, "", line)))
    return has_more and (reads_the_environment or not _declares(name, path, line))


def _replaced(name: str, new: str, text: str) -> str:
    for at in reversed([*offsets_of(name, text)]):
        text = text[:at] + new + text[at + len(name) :]
    return text


def _code_lines(path: str, text: str) -> list[str]:
    lines = map(str.strip, without_comments(path, text).split("\n"))
    return [line for line in lines if line and not _IMPORT.match(line)]


def _weighed(lines: Sequence[str]) -> Counter[str]:
    """Each line, counted by its length. A lone bracket weighs nothing."""
    return Counter({line: len(line) * count for line, count in Counter(lines).items() if re.search(r"\w", line)})


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
