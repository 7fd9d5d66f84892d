"""Finds what keeps an instruction file, or a part of it, from reaching its agent."""

import re
from collections.abc import Iterator
from itertools import combinations

from memtend.checks.context import Context
from memtend.checks.rule import Finding, Rule, excerpt
from memtend.notes.document import Document
from memtend.stores.instructions import globs_of
from memtend.stores.store import Store
from memtend.text.markers import BULLET
from memtend.text.paths import folder_of, folders_above, join, resolved
from memtend.text.sentences import one_line

_RULES = "- Retry once.\n- Use a fresh token.\n"
DEAD_SYMLINK = Rule(
    "dead-symlink",
    "hygiene",
    summary="An instruction file, such as CLAUDE.md, that is a symlink to nothing",
    why="Its agent starts with no instructions, and does not say so.",
    action="Point the link at the file's present path with `ln -sf`, or remove it.",
    acceptance="The link leads to a file, or is gone.",
    announced=True,
)
OPEN_FENCE = Rule(
    "open-fence",
    "hygiene",
    summary="A code fence that is left open, and swallows the text after it",
    why="That text is read as a sample: its imports are not loaded, and its facts are not checked.",
    action="Close the fence. To show one fence inside another, give the outer one more backticks.",
    acceptance="The text after the code is outside the fence.",
    bad={"CLAUDE.md": f"```sh\nmake seed\n\n{_RULES}"},
    good={"CLAUDE.md": f"```sh\nmake seed\n```\n\n{_RULES}"},
    announced=True,
)
INVALID_GLOB = Rule(
    "invalid-glob",
    "hygiene",
    summary="A glob in a rule file's `paths`, `globs` or `applyTo` that its host can never match",
    why="The host loads the rule only for files that match, so it never loads it for those that were meant.",
    action="Write globs from the project's root, with forward slashes, and with commas between them.",
    acceptance="The glob matches the files that the rule is for.",
    bad={".claude/rules/web.md": f'---\npaths: "*.js *.ts"\n---\n\n{_RULES}'},
    good={".claude/rules/web.md": f'---\npaths: "*.js, *.ts"\n---\n\n{_RULES}'},
    announced=True,
)
DIVERGED_COPY = Rule(
    "diverged-copy",
    "hygiene",
    summary="A CLAUDE.md, AGENTS.md or GEMINI.md that was a copy of another beside it until one was edited",
    why="Each agent reads its own file, so some of them miss the edit.",
    action="Make the same edit in both, or keep the rules in AGENTS.md and import it with `@AGENTS.md`.",
    acceptance="The files agree, or one imports the other.",
    earlier={"CLAUDE.md": _RULES, "AGENTS.md": _RULES},
    bad={"CLAUDE.md": f"{_RULES}- Wait a second first.\n", "AGENTS.md": _RULES},
    good={"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": f"{_RULES}- Wait a second first.\n"},
    announced=True,
)
RULES = (DEAD_SYMLINK, OPEN_FENCE, INVALID_GLOB, DIVERGED_COPY)

_PROSE = rf"(?m)^\n(?:\#{{2,6}} \w|{BULLET} +\S+ \S+|\*\*\w|@[\w.]+/|[A-Z][a-z]*(?: \S+){{3,}}\.$)"
"""After a blank line, this is a heading, a list item, a label, an import or a sentence."""
_GLOB_FAULTS = {
    r"^(?:~/|\.\./|[A-Za-z]:[/\\]|/(?:home|Users)/)": "it starts outside the project",
    r"\w\\{1,2}[\w*]|\*\\{1,2}[\w*]": "a backslash does not separate folders",
    r"^\^|\$$|\\\.": "it is a regular expression",
    r"(?:^|/)\[\[?(?:\.\.\.)?[A-Za-z]{2,}\]\]?/": "brackets match one character, unless they are escaped",
    r"(?<!\\)(?:\[[^\]]*|\{[^}]*)$": "a bracket or brace is not closed",
    r"\*\S* +\S*\*": "a space does not separate globs",
}
_COPIED_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_MOST_VERSIONS = 100


def dead_symlinks(store: Store, context: Context) -> Iterator[Finding]:
    """Skips a link to an ignored file or into a submodule, since its target may be there on the user's disk."""
    for path, written in store.dead_symlinks.items():
        target = resolved(folder_of(path), written)
        is_unlisted = any(folder in store.tree.paths for folder in folders_above(target))
        is_wanted = context.change or context.focus is None or path in context.focus
        if is_wanted and not is_unlisted and not context.own_code.ignored([target]):
            message = f"is a symlink to {excerpt(repr(context.masked(written)))}, which does not exist"
            yield DEAD_SYMLINK.finding(path, 1, message, DEAD_SYMLINK.action)


def open_fences(note: Document) -> Iterator[Finding]:
    """Reports a fence that runs over prose to the end of the file, or to the fence that should open the next block."""
    for block in note.blocks if "```" in note.text or "~~~" in note.text else ():
        is_code = block.kind == "code" and block.line > 1
        if not (fence := is_code and re.match(r" *(`{3,}|~{3,}) *(\w*)", note.source.lines(block.line - 1))):
            continue
        is_open = block is note.blocks[-1] and fence[1] not in note.text[note.source.span(block.end_line)[1] :]
        is_markdown = fence[2].lower() in ("", "md", "mdx", "markdown", "text", "txt")
        reopened = None if is_markdown else re.search(rf"(?m)^{fence[1]}\w+$", block.text)
        swallowed = block.text if is_open else block.text[: reopened.start()] if reopened else ""
        if prose := re.search(_PROSE, swallowed):
            first = swallowed[prose.start() :].strip().partition("\n")[0]
            message = f"this fence is not closed, so the text after it is read as code: “{excerpt(first, 60)}”"
            yield OPEN_FENCE.finding(note.path, block.line - 1, message, OPEN_FENCE.action, key=first)


def invalid_globs(note: Document) -> Iterator[Finding]:
    globs = globs_of(note)
    for glob, at in () if globs and re.search(r"(?m)^alwaysApply: *true", note.text) else globs:
        glob += "]" * note.text.startswith("]", at + len(glob)) * ("[" in glob)  # It was taken for the end of a list.
        if why := next((why for fault, why in _GLOB_FAULTS.items() if re.search(fault, glob)), None):
            message = f"`{excerpt(glob, 60)}` cannot match what it is meant to: {why}"
            yield INVALID_GLOB.finding(note.path, note.source.line_at(at), message, INVALID_GLOB.action, key=glob)


def diverged_copies(store: Store, context: Context) -> Iterator[Finding]:
    """Reports two files that were once the same and still share most of their lines, in the one that was edited."""
    for folder in sorted({note.folder for note in store.topics}):
        notes = filter(None, (store.documents.get(join(folder, name)) for name in _COPIED_NAMES))
        for pair in filter(context.in_focus, combinations(notes, 2)):
            lines = {note: _comparable(note.source.text) for note in pair}
            one, other = map(set, lines.values())
            if one == other or 2 * len(one & other) <= min(len(one), len(other)):
                continue
            if common := _earlier_versions(pair[0], context) & _earlier_versions(pair[1], context):
                edited, copy = sorted(pair, key=lambda note: frozenset(lines[note]) in common)
                line = next((number for text, number in lines[edited].items() if text not in lines[copy]), 1)
                message = f"was a copy of {copy.path}, and the two now differ in {len(one ^ other):,} line(s)"
                yield DIVERGED_COPY.finding(edited.path, line, message, DIVERGED_COPY.action, related=(copy.path,))


def _earlier_versions(note: Document, context: Context) -> set[frozenset[str]]:
    """Returns the lines of each committed version. For a change that is only the one before it, which is quick."""
    if context.change:
        texts = [earlier.source.text] if (earlier := context.change.earlier(note)) else []
    else:
        revisions = context.own_code.history.revisions.get(note.path, ())[:_MOST_VERSIONS]
        texts = [
            context.own_code.text(note.path, change.blob) for step, change in revisions if step.commit and change.blob
        ]
    return {frozenset(lines) for lines in map(_comparable, texts) if len(lines) > 1}


def _comparable(text: str) -> dict[str, int]:
    """Maps each line to its number, without the title and other lines in which a copy names itself or its agent."""
    lines = enumerate(map(one_line, text.split("\n")), 1)
    own_name = r"^# .*\b(?:AGENTS|CLAUDE|GEMINI)\b|^This file provides guidance to"
    return {line: number for number, line in lines if line and not re.match(own_name, line)}
