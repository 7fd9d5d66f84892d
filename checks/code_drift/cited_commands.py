"""Commands that a note says to run: package scripts, make targets, just and task recipes, console scripts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase

from memtend.checks.code_drift.claims import Cited, Claim, Evidence, Snippet, Span, Successor
from memtend.code.files import Code
from memtend.code.manifests import RUNNERS, Offer, offer_of
from memtend.notes.document import Document

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_OWN_COMMANDS = frozenset(
    "add audit ci create dlx exec i info init install link outdated pack publish remove update upgrade why x".split()
)
_SCOPE_OPTIONS = frozenset(
    "--filter -F --workspace -w workspace --prefix --dir -C --cwd --directory -d --working-directory".split()
)
_FILE_OPTIONS = frozenset("-f --file --justfile -t --taskfile".split())
_WRAPPERS = ("uv run", "poetry run", "pdm run", "hatch run", "pipenv run")
_NAME = re.compile(r"[A-Za-z][\w:./-]*(?<![:./])", re.ASCII)
_IN_PROSE = re.compile(r"(?<![\w`])(?:npm|pnpm|yarn|bun) run [\w:.-]*\w")
_Word = tuple[str, int]


@dataclass(frozen=True)
class Command(Claim):
    """`text` is the name of the script, target or recipe."""

    runner: str
    scope: str = ""
    """The folder or package of a monorepo that it is run in."""
    may_be_a_program: bool = False
    """`yarn tsc` needs no script, unlike `npm run tsc`."""
    rule = "missing-command"
    is_found_by_words = False  # Build files are few, and a pattern in one may offer a name that it does not spell.

    def concerns(self, path: str) -> bool:
        return bool(RUNNERS[self.runner].files.search(path))

    def is_made_by(self, path: str, line: str, text: str) -> bool:
        offer = offer_of(self.runner, text)
        return bool(offer and self.text in offer.commands and self._is_in_scope(path, offer))

    def traces(self, path: str, text: str) -> Sequence[int]:
        return ()

    def is_plainly_in(self, evidence: Evidence, path: str, text: str) -> bool:
        if (offer := offer_of(self.runner, text)) is None:
            return self.text in text
        # A recipe of an included file is called with the file's name before it.
        names = {self.text, self.text.rpartition(":")[2]} if self.runner in ("just", "task") else {self.text}
        patterns = [name.replace("%", "*") for name in offer.commands if "%" in name or "*" in name]
        is_offered = names & offer.commands.keys() or any(fnmatchcase(self.text, name) for name in patterns)
        if self.may_be_a_program and self.text in offer.programs:
            return True
        return bool(is_offered) and self._is_in_scope(path, offer)

    def _is_in_scope(self, path: str, offer: Offer) -> bool:
        folder = f"/{posixpath.dirname(path)}/"
        names = (offer.package, offer.package.rpartition("/")[2])
        return not self.scope or f"/{self.scope}/" in folder or any(fnmatchcase(name, self.scope) for name in names)

    def successor(self, evidence: Evidence, code: Code) -> Successor:
        """Its new name is a new one that runs the same."""
        old, new = (offer_of(self.runner, text) for text in (evidence.before, code.text(evidence.path)))
        if not old or not new:
            return Successor()
        body = old.commands[self.text].strip()
        same = [name for name, runs in new.commands.items() if runs.strip() == body and name not in old.commands]
        is_its_own = [runs.strip() for runs in old.commands.values()].count(body) == 1
        if body and is_its_own and len(same) == 1:
            return Successor(same[0], evidence.path)
        near = get_close_matches(self.text, new.commands, n=1)
        return Successor(remark=f"the nearest {RUNNERS[self.runner].noun} there is `{near[0]}`" if near else "")

    def renamed(self, note: str, place: Span, evidence: Evidence, successor: Successor) -> str | None:
        # npm runs `test` and `start` without `run`, but not what they were renamed to.
        needs_run = self.runner == "npm" and note.startswith("npm", place.start)
        return f"npm run {successor.text}" if needs_run else successor.text


def cited_commands(note: Document, snippets: Sequence[Snippet]) -> Cited:
    prose = [Snippet(match[0], match.start(), True) for match in _IN_PROSE.finditer(note.text)] * (" run " in note.text)
    for snippet in (*snippets, *prose):
        folder = ""
        for part in re.finditer(r"[^&|;]+", re.sub(r"(?:^|\s)#.*", "", snippet.text)):
            words = [
                (w[0].strip("\"'"), snippet.start + part.start() + w.start()) for w in re.finditer(r"\S+", part[0])
            ]
            while words and (words[0][0] in ("$", ">", "sudo", "time") or "=" in words[0][0]):
                del words[0]
            if len(words) == 2 and words[0][0] == "cd":
                folder = _scope(words[1][0])
            elif words:
                yield from _commands_in(words, folder)


def _commands_in(words: Sequence[_Word], folder: str) -> Cited:
    program = words[0][0]
    if program not in (*_PACKAGE_MANAGERS, "make", "just", "task"):
        if " ".join(word for word, _ in words[:2]) in _WRAPPERS:
            words = [word for word in words[2:] if not word[0].startswith("-")]
        yield from _cited(words[:1], "python", "")
        return
    scopes: list[str] = []
    names = list(_arguments(words, scopes))
    scope = scopes[-1] if scopes else folder
    if program not in _PACKAGE_MANAGERS:
        yield from _cited(names if program == "make" else names[:1], program, scope)
    elif names and names[0][0] in ("run", "run-script"):
        yield from _cited(names[1:2], "npm", scope, may_be_a_program=program in ("yarn", "bun"))
    elif program == "npm":
        if names and names[0][0] == "test" and names[0][1] == words[0][1] + len("npm "):
            yield Command("test", "npm", scope), Span(words[0][1], names[0][1] + len("test"))
    elif names and names[0][0] not in _OWN_COMMANDS and (program != "bun" or names[0][0] not in ("test", "build")):
        yield from _cited(names[:1], "npm", scope, may_be_a_program=True)


def _arguments(words: Sequence[_Word], scopes: list[str]) -> Iterator[_Word]:
    """The words that are neither options nor their values. What the options say of the folder goes into `scopes`."""
    rest = iter(words[1:])
    for word, start in rest:
        option, _, value = word.partition("=")
        if word == "--":
            return
        if option in _SCOPE_OPTIONS and (option != "-w" or words[0][0] == "npm"):
            scopes.append(_scope(value or next(rest, ("", 0))[0]))
        elif option in _FILE_OPTIONS and words[0][0] not in _PACKAGE_MANAGERS:
            scopes.append(_scope(posixpath.dirname(value or next(rest, ("", 0))[0])))
        elif not word.startswith("-") and "=" not in word:
            yield word, start


def _scope(written: str) -> str:
    return written.strip("./^{}")


def _cited(words: Sequence[_Word], runner: str, scope: str, *, may_be_a_program: bool = False) -> Cited:
    for name, start in words:
        if _NAME.fullmatch(name):
            yield Command(name, runner, scope, may_be_a_program), Span(start, start + len(name))
