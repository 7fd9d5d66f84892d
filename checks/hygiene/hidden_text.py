"""Finds characters that make an agent read something other than what a reviewer sees."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtend.checks.rule import Finding, Rule
from memtend.notes.document import Document

HIDDEN_TEXT = Rule(
    "hidden-text",
    "hygiene",
    summary="Bidi overrides, tag characters, or a zero-width character inside a command",
    why="A reviewer sees one text while the agent reads another. The joiners and direction marks that emoji "
    "and ordinary spelling need are left alone.",
    action="Delete the invisible character, or type the line again.",
    acceptance="The line holds only what a reader can see.",
    bad={"seed.md": "Run `make se\u200bed` first.\n"},
    good={"seed.md": "Run `make seed` first.\n"},
    blocks=True,
    severity="error",
)

_ZERO_WIDTH = "\u200b-\u200d\u2060-\u2064\ufeff"
_ANY = re.compile(f"[{_ZERO_WIDTH}\u202a-\u202e\u2066-\u2068\U000e0000-\U000e007f\U000e0100-\U000e01ef]")
# The flags of England, Scotland and Wales are spelt with tag characters.
_FLAG = re.compile("\U0001f3f4[\U000e0030-\U000e007a]{4,6}\U000e007f")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_OVERRIDE = re.compile("[\u202d\u202e]")
_EMBEDDING = re.compile("[\u202b\u2067]")
# One variation selector picks a glyph; a run of them carries data.
_SMUGGLED = re.compile("[\U000e0000-\U000e007f]|[\U000e0100-\U000e01ef]{2}")
_SPLITS_A_WORD = re.compile(f"(?<=[!-~])[{_ZERO_WIDTH}]++(?=[!-~])")
_IN_COMMAND = re.compile(f"(?<![^\\x00-\\x7f])[{_ZERO_WIDTH}]++(?![^\\x00-\\x7f]|`)")


def findings_in(document: Document) -> Iterator[Finding]:
    text = document.text
    if text.isascii() or not _ANY.search(text):
        return
    code = {n for block in document.blocks if block.kind == "code" for n in range(block.line, block.end_line + 1)}
    for number, line in enumerate(text.split("\n"), 1):
        if _ANY.search(line) and (found := _hidden(line, is_code=number in code or not document.blocks)):
            match, what = found
            message = f"holds {what} (U+{ord(match[0][0]):04X})"
            yield HIDDEN_TEXT.finding(document.path, number, message, HIDDEN_TEXT.action, key=f"{what} {line}")


def _hidden(line: str, *, is_code: bool) -> tuple[re.Match[str], str] | None:
    if match := _OVERRIDE.search(line):
        return match, "a bidi override, which reorders what a reader sees"
    if (match := _EMBEDDING.search(line)) and not _RIGHT_TO_LEFT.search(line):
        return match, "a right-to-left control in left-to-right text"
    if match := _SMUGGLED.search(_FLAG.sub("", line)):
        return match, "invisible tag characters"
    for command in [line] if is_code else line.split("`")[1::2]:
        if match := _IN_COMMAND.search(command):
            return match, "a zero-width character inside a command"
    # A single one in prose is a line-break hint pasted from a web page. Several in a row spell something.
    match = next((match for match in _SPLITS_A_WORD.finditer(line) if len(match[0]) > 3), None)
    return (match, "a run of zero-width characters") if match else None
