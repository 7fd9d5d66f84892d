"""Tells whether a fact's own check holds. Only files that git lists are read, and nothing is run."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from memtend.code.files import Code
from memtend.errors import UnavailableError, UnreadableError
from memtend.git.trees import TooLargeError, Tree, follow, starting_with
from memtend.notes.blocks import Block
from memtend.notes.check_tails import OwnCheck, checks_at, may_hold_a_check, without_checks
from memtend.notes.document import MASK, Document, is_markdown, per_note
from memtend.notes.source import Source, decode
from memtend.stores.store import Store
from memtend.text.globs import escaped, matches

_END_OF_A_NUMBER = r"(?:\.0+)?(?![_.]?\d|,0\d\d|[eE][+-]?\d|(?<=0)[xXbo][\da-fA-F])"


class Result(NamedTuple):
    state: Literal["holds", "fails", "malformed", "unknown"]
    reason: str = ""
    """It quotes nothing from the code but a path."""
    place: tuple[str, int] | None = None
    """The file and line that decide it."""


def result_of(check: OwnCheck, note_path: str, store: Store, code: Code) -> Result:
    path, itself = _normal(check.path), "" if code.is_apart else note_path
    if not check.verb:
        return Result("malformed", "is not in a form that can be tested")
    if path.startswith(("/", "~/")) or path[1:2] == ":" or ".." in path.split("/"):
        return Result("malformed", "names a path that does not start at the root of the repo, or leaves it")
    if ".git" in path.lower().split("/"):
        return Result("malformed", "names git's own files, which are never read")
    if path == itself:
        return Result("malformed", "names the note itself, which proves nothing")
    if not _is_known(code, store):
        advice = "Name it with `--code PATH` or `git config memtend.code PATH`"
        return Result("unknown", f"no code repo is known for {store.root or 'this store'}. {advice}")
    if MASK in check.written:
        return Result("unknown", f"a check in {note_path} holds a credential")
    fixed = re.split(r"[*?]", path)[0]
    folders = (fixed[:at] for at, char in enumerate(fixed) if char == "/")
    if closed := next((folder for folder in folders if folder in code.tree.paths), None):
        return Result("unknown", f"{closed} is a submodule, a symlink or a file, so nothing below it is read")
    listed = covered(check, starting_with(code.tree, fixed))
    files = [file for file in listed if file != itself]
    if check.verb == "is absent":
        return Result("fails", f"{files[0]} exists", (files[0], 1)) if files else Result("holds")
    if not files:
        return Result("fails", "no such file is in the repo (what git ignores does not count)")
    return Result("holds", place=(files[0], 1)) if check.verb == "exists" else _searched(check, files, code)


@per_note
def checks_of(note: Document) -> list[OwnCheck]:
    """Those of all its blocks. A note that has none is not parsed."""
    blocks = note.blocks if may_hold_a_check(note.text) else ()
    # Where a row's text or a nested item shares a line with another block, that line is read twice.
    return list(dict.fromkeys(check for block in blocks for check in checks_in(note, block)))


def checks_in(note: Document, block: Block) -> list[OwnCheck]:
    """They are read from the lines as written, since Markdown would take the `*` of a glob for emphasis."""
    if block.kind in ("code", "html") or not may_hold_a_check(block.text):
        return []
    start, end = note.source.span(block.line, block.end_line)
    return [check._replace(line=note.source.line_at(start + at)) for at, check in checks_at(note.text[start:end])]


def vouch(checks: Sequence[OwnCheck], note: Document, store: Store, code: Code) -> bool:
    """There are checks, and none is seen to fail: so the store will notice when their fact turns false."""
    return bool(checks) and all(result_of(c, note.path, store, code).state in ("holds", "unknown") for c in checks)


def covered(check: OwnCheck, paths: Iterable[str]) -> Iterator[str]:
    """Those that its path names, or that lie in a folder which it names. `[` is a letter, as in `[id].tsx`."""
    glob = escaped(_normal(check.path), "[]\\") or "*"
    return (path for path in paths if matches(path, (glob,)))


def _normal(path: str) -> str:
    inner = posixpath.join(*(name for name in ["", *path.split("/")] if name != "."))
    return "/" * path.startswith("/") + inner.rstrip("/")


def _is_known(code: Code, store: Store) -> bool:
    """Outside git there is no root to start from, and nothing says which files are private."""
    layout = store.layout
    is_beside_code = store.site.shared_folder or (layout.owns_project and bool(store.root))
    return code.repo is not None and (code.is_apart or is_beside_code or not layout.lives_apart)


def _searched(check: OwnCheck, files: list[str], code: Code) -> Result:
    wanted = re.compile("|".join(map(_pattern, sorted(check.spellings))))
    unknown = unreadable = None
    for file in files:
        try:
            text = _text(code.tree, file)
        except UnavailableError as error:
            unknown = unknown or Result("unknown", f"{file}: {error}")
            continue
        except UnreadableError as error:
            if code.tree.blob(file) and not isinstance(error, TooLargeError):
                unknown = unknown or Result("unknown", f"{file} cannot be read: {error}")
            else:
                unreadable = unreadable or Result("fails", f"{file} cannot be read: {error}", (file, 1))
            continue
        if match := wanted.search(text):
            place = file, text.count("\n", 0, match.start()) + 1
            reason = f"line {place[1]} of {file} has that text"
            return Result("holds", place=place) if check.verb == "has" else Result("fails", reason, place)
    # A stray link or a large asset among the files of a folder must not decide for the rest.
    if undecided := unknown or (unreadable if len(files) == 1 else None):
        return undecided
    if check.verb == "has":
        subject = f"{files[0]} does not have" if len(files) == 1 else f"none of its {len(files):,} files has"
        return Result("fails", f"{subject} that text")
    return Result("unknown", unreadable.reason) if unreadable else Result("holds")


def _pattern(text: str) -> str:
    """Any spacing will do, since formatters and wrapping change it. A number is whole: 5 is not in 50 or 5.5."""
    words = r"\s+".join(map(re.escape, text.split()))
    before = r"\s" if text[0].isspace() else r"(?<![\d.])(?<!\d_)(?<![^\w)\]]-)" if text[0].isdigit() else ""
    after = r"\s" if text[-1].isspace() else _END_OF_A_NUMBER if text[-1].isdigit() else ""
    return before + words + after


def _text(tree: Tree, path: str) -> str:
    data = tree.read(file) if (file := follow(tree, path)) else b""
    try:
        text = decode(data).text
    except UnreadableError:  # Code in a legacy encoding still has its ASCII.
        text = Source(data.decode(errors="replace")).text
    return without_checks(text) if is_markdown(path) else text
