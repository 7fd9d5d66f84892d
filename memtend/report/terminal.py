"""Makes text fit to print: nothing in a note can act on the terminal, and the commands in hints run as printed."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Literal

Style = Literal["bold", "dim", "red", "yellow", "green", "cyan"]
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)


def show(lines: Iterable[str]) -> None:
    sys.stdout.write("".join(f"{line}\n" for line in lines))


def say(*messages: str) -> None:
    """Prints messages of memtend's own, which may quote the user's text."""
    show(map(printable, messages))


def escape_unprintable(text: str) -> str:
    """Writes control, bidi and hidden characters as visible escapes. Every path and excerpt must pass through this."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def runnable(text: str) -> str:
    """Gives each `memtend` command in the text the program's full path, if the reader's shell would not find it."""
    return text.replace("`memtend ", f"`{_program()} ") if "`memtend " in text else text


def printable(message: str) -> str:
    """Prepares a message of memtend's own, which may both quote the user's text and name a command."""
    return escape_unprintable(runnable(message))


def paint(text: str, style: Style) -> str:
    """Returns the text escaped, and styled if the output takes colour."""
    text = escape_unprintable(text)
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if _wants_colour() else text


def hint_line(hint: str) -> str:
    return f"  {paint('→', 'green')} {printable(hint)}"


def code_span(text: str) -> str:
    """Returns the text as Markdown code, in which a note's words can be no link, image, mention or HTML."""
    text = escape_unprintable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def tally(names: Iterable[str]) -> str:
    """Says how often each name comes, the most frequent first: "3 orphan, 1 stale"."""
    return ", ".join(f"{number:,} {name}" for name, number in Counter(names).most_common())


def folded(lines: Sequence[str], most: int | None, where: str = "--all lists them") -> Iterator[str]:
    """Yields the first lines, or all for None, and then says how many are left out and where they are."""
    yield from lines[:most]
    if most is not None and len(lines) > most:
        yield runnable(f"… and {len(lines) - most:,} more; {where}")


def _wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    # The old console of Windows prints colour codes as text. Its successors set one of these.
    is_able = sys.platform != "win32" or not {"WT_SESSION", "TERM", "TERM_PROGRAM"}.isdisjoint(os.environ)
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and is_able and os.environ.get("TERM") != "dumb")


@cache
def _program() -> str:
    scripts = sysconfig.get_path("scripts")
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if os.environ.get("PRE_COMMIT") and folders[:1] == [scripts]:
        del folders[0]  # pre-commit put the hook's own environment there.
    if shutil.which("memtend", path=os.pathsep.join(folders)):
        return "memtend"
    program = shutil.which("memtend", path=scripts) or os.path.abspath(sys.argv[0])
    return shlex.quote(program.replace(os.sep, "/"))
