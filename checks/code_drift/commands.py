"""Claims about what a project declares in its manifests: commands to run, its package manager, and its libraries."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from memtend.checks.code_drift.claims import (
    Cited,
    Claim,
    Ending,
    Evidence,
    FileClaim,
    Successor,
    has_word,
    line_around,
    offsets_of,
)
from memtend.checks.code_drift.reading import Page, Snippet, Span
from memtend.code.comments import any_in_code
from memtend.code.files import is_test, words_in
from memtend.code.manifests import declared, declares_any, is_manifest
from memtend.code.views import Past, View
from memtend.text.paths import folder_of, join, name_of

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_OWN_COMMANDS = (
    "add audit ci create dlx exec i info init install link outdated pack publish remove update upgrade why x"
)
_SCOPE_OPTIONS = (
    "--filter -F --workspace -w workspace --prefix --dir -C --cwd --directory -d --working-directory".split()
)
_FILE_OPTIONS = "-f --file --justfile -t --taskfile".split()
_WRAPPERS = ("uv run", "poetry run", "pdm run", "hatch run", "pipenv run")
_NAME = r"[A-Za-z][\w:./-]*(?<![:./])"
_IN_PROSE = re.compile(r"(?<![\w`])(?:npm|pnpm|yarn|bun) run [\w:.-]*\w")
_OTHER_TOOLS = re.compile(
    rf"""\bcomposer\ (?:run\ |run-script\ )?(?P<composer>{_NAME}) | \bdeno\ task\ (?P<deno>{_NAME})
    | \bpoe\ (?P<poe>{_NAME}) | \bmise\ run\ (?P<mise>{_NAME}) | \brake\ (?:\w+:)*(?P<rake>\w+)
    | \bnox\ (?:-s|--sessions?)\ (?P<nox>{_NAME}) | \btox\ (?:run\ )?-e\ ?(?P<tox>{_NAME})
    | \b(?:pre-commit|prek)\ run\ (?P<hook>{_NAME}) | (?:--extras?[ =]|[ "']\.\[)(?P<extra>[\w-]+)
    | --(?:only-)?group[ =](?P<group>[\w-]+) | --features[ =]"?(?P<feature>[\w-]+)
    | (?:\bcargo\ \w+\ (?:-p|--package)|\bpnpm\ (?:--filter|-F)|\byarn\ workspace)[ =](?P<package>@?[\w/-]+)
    | \bdocker[ -]compose\ (?:-f\ \S+\ )?(?:up|run|exec|logs|restart|build)\ (?:-\S+\ )*(?P<service>\w[\w-]*)""",
    re.VERBOSE | re.ASCII,
)
_SPEAKS_OF_CI = re.compile(r"(?:CI(?<!\wCI)|job(?<!\wjob)s?)\b")
_RUNS_A_SCRIPT = re.compile("npm|yarn|bun|composer|deno")
_OPEN_ENDED = ("tox", "nox", "rake", "mise", "job", "feature", "package")
"""These may be declared in ways that no row reads, so a mention in the manifest, or a file of that name, counts."""
_Word = tuple[str, int]


class ManifestClaim(FileClaim):
    """A claim that one of the project's manifests bears out."""

    def candidates(self, view: View) -> Iterable[str]:
        return view.paths.manifests


class Command(ManifestClaim):
    """A script, task, extra, hook, job or service: "Run `make seed`.", "`uv sync --extra docs`".

    `name` is its kind in the manifests, and `value` the folder or package that it is run in. `beside` says "program"
    where it needs no script, as `yarn tsc` does not.
    """

    rule = "missing-command"

    @classmethod
    def read(cls, page: Page) -> Cited:
        in_prose = _IN_PROSE.finditer(page.text) if " run " in page.text else ()
        prose = [Snippet(match[0], match.start(), True) for match in in_prose]
        for snippet in (*page.snippets, *prose):
            for claim, span in _commands_of(snippet):
                yield claim, span
                if page.setting.scope and not claim.value:
                    yield cls(claim.text, claim.name, "", (page.setting.scope,), claim.beside), span
        for sentence in {page.sentence_at(cue.start()) for cue in _SPEAKS_OF_CI.finditer(page.text)}:
            for job in re.compile(r"(?a)(?<=`)\w[\w-]+(?=`)|(?<= )[a-z]+(?:-\w+)+").finditer(page.text, *sentence):
                yield cls(job[0], "job"), Span(*job.span())

    @property
    def triggers(self) -> Iterable[str]:
        word = max(self._manifest_words, key=len, default="")
        files = [
            f"/{self.text.rpartition(':')[2]}{ending}" for ending in ("", ".yml", ".yaml") if self.name in _OPEN_ENDED
        ]
        return ["any manifest" if self.name in ("make", "task") else f"needs {word}", *files]

    def may_have_held(self, past: Past, today: View) -> bool:
        return past.manifest_words.issuperset(self._manifest_words)

    @property
    def _manifest_words(self) -> list[str]:
        return words_in(self.text.lower().replace("_", " "))

    def concerns(self, path: str) -> bool:
        return declares_any(self.name, path) and super().concerns(path)

    def offers(self, path: str, text: str) -> Mapping[str, str] | None:
        """Returns what the manifest offers where the command is run, or None if it is broken."""
        if (commands := declared(self.name, path, text)) is None or not self.value:
            return commands
        packages = [name for package in declared("package", path, text) or () for name in (package, name_of(package))]
        is_meant = f"/{self.value}/" in f"/{folder_of(path)}/" or any(fnmatchcase(n, self.value) for n in packages)
        return commands if is_meant else {}

    def made_by(self, path: str, text: str) -> str:
        return self.text if self.text in text and self.text in (self.offers(path, text) or ()) else ""

    def holds(self, view: View) -> bool:
        if self.name == "python":  # A manifest of any other language may install a program of that name.
            return view.manifest_words.issuperset(self._manifest_words)
        names = (self.text.replace(":", "/") + ending for ending in ("", ".yml", ".yaml"))
        return super().holds(view) or (self.name in _OPEN_ENDED and any(map(view.ending_in, names)))

    def is_left_in(self, path: str, text: str) -> bool:
        # A recipe of an included file is called with the file's name before it.
        name = self.text.rpartition(":")[2] if self.name in ("just", "task") else self.text
        if name not in text and self.name not in ("make", "task"):
            return False
        if self.name in _OPEN_ENDED or (commands := self.offers(path, text)) is None:
            return has_word(name, text)
        programs = map(name_of, declared("needs", path, text) or ()) if self.beside else ()
        patterns = (each.replace("%", "*") for each in commands if "%" in each or "*" in each)
        return (
            name in (*commands, *programs) or self.text in commands or any(fnmatchcase(self.text, p) for p in patterns)
        )

    def successor(self, end: Ending, today: View) -> Successor | None:
        """Its new name is a new one that runs the same."""
        from difflib import get_close_matches

        home = Command(self.text, self.name).evidence(today, set()) if self.within else None
        if home and any(change.path == home.path for change in end.step.changes):
            return None  # It has moved to another package.
        old, new = (self.offers(end.path, text) or {} for text in (end.before, today.text(end.path)))
        if heir := _heir(self.text, old, new):
            return Successor(heir, end.path)
        near = get_close_matches(self.text, new, n=1)
        return Successor(remark=f"the nearest name there is `{near[0]}`" if near else "")

    def renamed(self, note: Page, place: Span, end: Ending, successor: Successor) -> str | None:
        # npm runs `test` and `start` without `run`, but not what they were renamed to.
        needs_run = self.name == "npm" and note.text.startswith("npm", place.start)
        return f"npm run {successor.text}" if needs_run else successor.text


def _heir(name: str, old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """Returns the one new name that runs what this name alone ran before, or ""."""
    body = old.get(name, "").strip()
    same = [other for other, runs in new.items() if runs.strip() == body and other not in old]
    return same[0] if body and len(same) == 1 and [runs.strip() for runs in old.values()].count(body) == 1 else ""


class ScriptBody(Command):
    """A script that is still there, but does something else, while its old body has another name.

    `beside` are the words of its line.
    """

    rule, is_removable = "maybe-drifted", False

    @classmethod
    def read(cls, page: Page) -> Cited:
        runs = (snippet for snippet in page.snippets if _RUNS_A_SCRIPT.search(snippet.text))
        for claim, span in (found for snippet in runs for found in _commands_of(snippet)):
            if claim.name in ("npm", "composer", "deno"):
                words = tuple(words_in(line_around(page.text, span.start).lower()))
                yield (
                    cls(claim.text, claim.name, claim.value, (page.setting.scope,) * bool(page.setting.scope), words),
                    span,
                )

    @property
    def triggers(self) -> Iterable[str]:
        return [f"alters {word}" for word in words_in(self.text)]

    def holds(self, view: View) -> bool:
        """Only history can tell, so this rules out no more than a script that is gone, which `Command` reports."""
        return self.evidence(view, set()) is None

    def may_have_held(self, past: Past, today: View) -> bool:
        return True

    def made_by(self, path: str, text: str) -> str:
        return (self.offers(path, text) or {}).get(self.text, "").strip() if self.text in text else ""

    def is_kept_by(self, path: str, text: str, detail: str) -> bool:
        return self.made_by(path, text) == detail

    def successor(self, end: Ending, today: View) -> Successor | None:
        old, new = (self.offers(end.path, text) or {} for text in (end.before, today.text(end.path)))
        heir, body = _heir(self.text, old, new), new.get(self.text, "")
        # A script that calls its old body, or runs the same program, still does what it did.
        if not heir or not body or heir in body or ":*" in body or set(end.detail.split()[:2]) <= set(body.split()):
            return None
        # Where other packages have the script too, only the note's own words tell that it means the old body.
        of_old_body = {*words_in(f"{heir} {end.detail}".lower())} - {
            *words_in(f"{self.text} {body}"),
            *_PACKAGE_MANAGERS,
            "run",
        }
        if sum(bool(self.made_by(path, today.text(path))) for path in self.files(today)) > 1 and of_old_body.isdisjoint(
            self.beside
        ):
            return None
        is_same_program = end.detail.split()[0] == body.split()[0] and body.split()[0] not in _PACKAGE_MANAGERS
        return None if is_same_program else Successor(remark=f"what it ran is now `{heir}`")


def _commands_of(snippet: Snippet) -> Cited:
    line, folder = re.sub(r"(?:^|\s)#.*", "", snippet.text), ""
    if " " not in line and snippet.is_inline:
        yield from _cited([(line, snippet.start)], "python", "")
        return
    for found in _OTHER_TOOLS.finditer(line):
        start, end = found.span(kind := found.lastgroup or "")
        yield Command(found[kind], kind), Span(snippet.start + start, snippet.start + end)
    for part in re.finditer(r"[^&|;]+", line):
        words = [(w[0].strip("\"'"), snippet.start + part.start() + w.start()) for w in re.finditer(r"\S+", part[0])]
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
    elif names and names[0][0] not in (*_OWN_COMMANDS.split(), *(("test", "build") if program == "bun" else ())):
        yield from _cited(names[:1], "npm", scope, may_be_a_program=True)


def _arguments(words: Sequence[_Word], scopes: list[str]) -> Iterator[_Word]:
    """Yields the words that are neither options nor their values, and adds to `scopes` any folder that they name."""
    rest = iter(words[1:])
    for word, start in rest:
        option, _, value = word.partition("=")
        if word == "--":
            return
        if option in _SCOPE_OPTIONS and (option != "-w" or words[0][0] == "npm"):
            scopes.append(_scope(value or next(rest, ("", 0))[0]))
        elif option in _FILE_OPTIONS and words[0][0] not in _PACKAGE_MANAGERS:
            scopes.append(_scope(folder_of(value or next(rest, ("", 0))[0])))
        elif not word.startswith("-") and "=" not in word:
            yield word, start


def _scope(written: str) -> str:
    return written.strip("./^{}")


def _cited(words: Sequence[_Word], kind: str, scope: str, *, may_be_a_program: bool = False) -> Cited:
    for name, start in words:
        if re.fullmatch(_NAME, name, re.ASCII) and (kind != "python" or re.fullmatch(r"[a-z][\w-]+", name)):
            yield Command(name, kind, scope, beside=("program",) * may_be_a_program), Span(start, start + len(name))


_LOCK_FILES = (
    {"package-lock.json": "npm", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"},
    {"poetry.lock": "poetry", "uv.lock": "uv", "Pipfile.lock": "pipenv", "pdm.lock": "pdm"},
)
"""The package managers of one group are rivals."""
_INSTALLS = re.compile(
    r"\b(?:(npm|pnpm|yarn|bun) (?:ci|install|i)(?= *(?:$|[#&;]|--(?!global)[\w-]+ *$))"
    r"|(poetry|uv|pipenv|pdm) (?:install|sync|run))"
)


class PackageManager(Claim):
    """The tool that installs the project, as its lock file shows: "Install with `npm ci`."."""

    rule, is_removable = "missing-command", False

    @classmethod
    def read(cls, page: Page) -> Cited:
        """A note that also names a rival offers a choice."""
        installs = [(snippet.start, found) for snippet in page.snippets for found in _INSTALLS.finditer(snippet.text)]
        for start, found in installs:
            group = found.lastindex or 0
            if all(other[group] in (None, found[group]) for _, other in installs):
                yield cls(found[0], found[group]), Span(start + found.start(), start + found.end())

    @property
    def lock_files(self) -> list[str]:
        return [file for group in _LOCK_FILES for file, tool in group.items() if tool == self.name]

    @property
    def triggers(self) -> Iterable[str]:
        return [f"/{file}" for group in _LOCK_FILES for file in group]

    def holds(self, view: View) -> bool:
        return self.evidence(view, set()) is not None

    def evidence(self, view: View, tried: set[tuple[str, str | None]]) -> Evidence | None:
        paths = [path for file in self.lock_files for path in view.ending_in(file) if not is_test(path)]
        return Evidence(min(paths, key=len)) if paths else None

    def successor(self, end: Ending, today: View) -> Successor | None:
        rivals = next(group for group in _LOCK_FILES if name_of(end.path) in group)
        paths = [join(folder, file) for folder in (folder_of(end.path), "") for file in rivals]
        path = next(filter(today.is_file, paths), "")
        return Successor(path=path, remark=f"the repo uses {rivals[name_of(path)]} now") if path else None


_LIBRARY = re.compile(
    r"(?a)(?<![\w./@-])(?:[A-Z][A-Za-z0-9]{2,30}(?:\.js)?(?![\w/-]|\.\w)|@[a-z][\w-]+/[\w.-]*\w"
    r"|(?:(?<=[`(])|(?<=uses )|(?<=using )|(?<=with )|(?<=via )|(?<=[+:] ))[a-z][a-z0-9-]{1,30}[a-z0-9](?![\w/(-]))"
)
_PROSE = re.compile(r"^\s*(?:[-*] |[A-Z][a-z]+:? )(?:\S+ +){4}")
_AFFIXES = re.compile(r"^(?:python-|py-|node-)|[.-]?(?:js|css)$|-(?:rails|ruby|py|rs|go|cli|core)$")


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Returns a library's name without the spelling in which prose and manifests differ: `Vue.js`, `python-jose`."""
    return re.sub(r"[\s._-]", "", _AFFIXES.sub("", name.lower()) or name.lower())


def plain_names(dependency: str) -> set[str]:
    """Returns the plain names that prose may give a dependency, such as "angular" for `@angular/core`."""
    owner, _, own = dependency.rpartition("/")
    short = owner.lstrip("@") if own in ("core", "framework", "client") else own * (owner != "@types")
    return {plain_name(dependency), plain_name(short)}


def keys_of(name: str) -> set[str]:
    """Returns words, one of which a manifest must have if it asks for the library of this name."""
    first = "".join(words_in(name.lower().replace("_", " "))[:1])
    return {first, plain_name(name), f"{first}js", f"{first}css"}


class Library(FileClaim):
    """A library or tool that the project depends on, also in plain words: "Web server: Flask"."""

    @classmethod
    def read(cls, page: Page) -> Cited:
        return (
            (cls(found[0]), Span(*found.span()))
            for found in _LIBRARY.finditer(page.text)
            if found[0] not in _PACKAGE_MANAGERS
        )

    @property
    def words(self) -> Sequence[str]:
        word = max(words_in(self.text.removesuffix(".js")), key=len)
        return [word, word.lower()]

    @property
    def triggers(self) -> Iterable[str]:
        return [f"needs {self.words[1]}"]

    def holds(self, view: View) -> bool:
        if self.words[1] not in view.manifest_words:
            return False
        return self.text.isalnum() or super().holds(view)

    def candidates(self, view: View) -> Iterable[str]:
        return {path for word in self.words for path in view.manifests_holding(word)}

    def may_have_held(self, past: Past, today: View) -> bool:
        return self.words[1] in past.manifest_words

    def made_by(self, path: str, text: str) -> str:
        if is_test(path) or self.words[1] not in text.lower():
            return ""
        needs = (name for name in declared("needs", path, text) or () if plain_name(self.text) in plain_names(name))
        programs = (
            part.split()[:1] for body in (declared("npm", path, text) or {}).values() for part in body.split("&&")
        )
        return next(needs, "") or self.text * ([self.text] in programs)

    def is_left_in(self, path: str, text: str) -> bool:
        return self.text.removesuffix(".js").lower() in text.lower()

    def successor(self, end: Ending, today: View) -> Successor | None:
        """It has left only if no code spells it out either. That also clears a word that is plain English."""
        paths = sorted(path for path in set().union(*map(today.holding, self.words)) if not is_manifest(path))
        name = self.text.removesuffix(".js")
        for path in paths:
            text = today.text(path)
            places = (at for spelling in {name, name.lower()} for at in offsets_of(spelling, text))
            if any_in_code(path, text, (at for at in places if not _PROSE.search(line_around(text, at)[:500]))):
                return None
        return Successor()
