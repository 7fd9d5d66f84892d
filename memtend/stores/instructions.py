"""Finds the files in which a repo instructs coding agents, where each applies, and what it imports.

Skills, commands, subagents and prompt files are loaded on demand. The repo's own are told from installed ones.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from memtend.git.trees import NEVER_SEARCHED, Tree, below, file_behind
from memtend.notes.document import Document, DocumentLoader, is_markdown, per_note
from memtend.notes.header import written_yaml
from memtend.text.paths import folder_of, folders_above, join, name_of, resolved, within

PATH_FRAGMENTS = tuple(
    """CLAUDE AGENT GEMINI rules instructions.md laude.md gents.md steering/
    SKILL kills/ command agent prompt workflows/ chatmodes/ -styles/""".split()
)
"""The path of every instruction file contains one of these, which is quick to test."""
_INSTRUCTION_FILE = r"""(?x)(?i:claude|agents)\.md|(?:.*/)?(?:
    CLAUDE(?:\.local)?\.md|AGENTS(?:\.override)?\.md|AGENT\.md|GEMINI\.md|\.(?:cursor|windsurf|cline)rules
    |\.(?:claude|windsurf|devin|roo|kilocode|agents?|amazonq|augment|continue|trae)/rules(?:-[\w-]+)?/.*\.md
    |\.cursor/rules/(?!imported/).*\.mdc?|\.clinerules/.*\.(?:md|txt)|\.kiro/steering/.*\.md
    |\.github/copilot-instructions\.md|\.github/instructions/.*\.instructions\.md)"""
_IN_A_SKILL = r"(?i)(?:^|/)\.[^/]+/skills/"
_AGENT = r"(?i)(?:^|/)(?:\.|(?=[^/]*$))([a-z]+?)(?:rules|s)?(?:[./]|$)"
"""This finds the name of an instruction file's dot folder, or else of the file itself."""
_MOST_IMPORT_HOPS = 4
_MEANT_AS_A_PATH = r"\.\.?/.+|[^/~].*\.(?:md|mdc|markdown|txt|json|ya?ml|toml)|[\w.-]+/.*\.[a-z]{1,4}"
_GLOBS_FIELD = r"(?m)^(?:globs|paths|applyTo)[ \t]*:(.*(?:\n[ \t]*-[ \t].*|\n[ \t]+\S.*)*)"
_ON_DEMAND = r"""(?xi)(?:.*/)?(?:
    (?-i:SKILL)\.md | skills/[^/]+/skill\.md | \.[^/]+/skills/.*
  | \.(?!github/)[\w-]+/(?:commands?|agents?|prompts|workflows|output-styles)/.*\.(?:md|toml)
  | \.github/(?:prompts|agents|chatmodes)/.*\.md)"""
_PLUGIN_MANIFESTS = (".claude-plugin/plugin.json", ".cursor-plugin/plugin.json", ".codex-plugin/plugin.json")
_LOCK_FILES = ("skills-lock.json", ".agents/.skill-lock.json", ".clawhub/lock.json", "agents.toml")
# These are folders of vendored files and samples, and what OpenSpec, Spec Kit, BMAD and `memtend init` write.
_INSTALLED_PATH = r"""(?xi)(?:^|/)(?:
    (?:vendored|third-party|external|marketplaces|examples?|samples?|tests?|fixtures)/(?:.*/)?(?:\.[^/]+|skills)/
  | \.[^/]+/plugins/ | skills/(?:\.system|vendored|third-party|memory-cleanup|memory-review)/
  | (?:opsx|openspec|speckit|bmad)[-./])"""
_LEFT_BY_AN_INSTALLER = r"(?i:licen[cs]e(?:\.txt|\.md)?)|\.clawd?hub/origin\.json|\.openskills\.json|UPSTREAM\.md"
_UPSTREAM_FIELD = r"""(?imx)^[ ]*(?:
    (?:generated[-_]?by|upstream|github-repo):[ ]*\S | (?:source|origin):[ "']*(?:https?://|github[:.])
  | license:(?!.*\b(?:repo|repository|root)\b)[ ]*\S)"""
_IMPORT = r"(?<!\S)@((?:\\ |[^\s`]){1,300})"
_SAMPLE = r"(?i)(?:^|[-_./])(?:templates?|examples?|samples?|assets|evals?|fixtures|changelog)(?:[-_./]|$)|^tests/"


class Import(NamedTuple):
    """Holds one `@path` by which an instruction file loads another file."""

    target: str
    line: int
    trailing_punctuation: str
    """This touches the end of the path, and so keeps Gemini from loading it. Claude Code still loads it."""

    @property
    def looks_like_a_path(self) -> bool:
        """Returns False for the likes of `@acme/server`, `@alice` and `@app.route`, which a host also tries to load."""
        return bool(re.fullmatch(_MEANT_AS_A_PATH, self.target))


def is_instruction_file(path: str) -> bool:
    return bool(re.fullmatch(_INSTRUCTION_FILE, path)) and not re.search(_IN_A_SKILL, path)


def instruction_files(tree: Tree, loader: DocumentLoader, named: list[str], wanted: Callable[[str], bool]) -> list[str]:
    """Returns the named files and those that they import. A symlink counts as its target, unless it leaves the repo."""
    found: set[str] = set()
    for hop in range(1 + _MOST_IMPORT_HOPS):
        new = set(filter(wanted, filter(None, (file_behind(tree, path) for path in named)))) - found
        found |= new
        documents = (loader.document(tree, path) for path in new if hop < _MOST_IMPORT_HOPS and is_markdown(path))
        named = [imported_path(document, each) for document in documents for each in imports_of(document)]
        named = [path for path in named if path in tree.paths]
    return sorted(found)


def scope_of(path: str) -> str:
    """Returns the folder that a file applies to: its own, or the one that holds its tool's dot folder."""
    return re.split(r"(?:^|/)\.[^/]+/", path, maxsplit=1)[0] if "/." in f"/{folder_of(path)}" else folder_of(path)


def agents_reading(notes: list[Document]) -> dict[str, set[str]]:
    """Maps each instruction file to the agents that it is for: the one that its path names, and its importers'."""
    named = {note.path: is_instruction_file(note.path) and re.search(_AGENT, note.path) for note in notes}
    agents = {path: {match[1].lower()} if match else set() for path, match in named.items()}
    imports = [(note.path, imported_path(note, each)) for note in notes for each in imports_of(note)]
    for importer, path in imports * _MOST_IMPORT_HOPS:
        agents.get(path, set()).update(agents[importer])
    return agents


@per_note
def imports_of(note: Document) -> list[Import]:
    """Returns the note's `@path` imports. Only Claude Code and Gemini follow them, so other tools' rules have none."""
    if re.search(r"\.(?:cursor|github|windsurf|devin|cline|roo|kilocode)", note.path) or "@" not in note.text:
        return []
    found = []
    for block in note.blocks:
        if block.kind not in ("code", "html") and "@" in block.text:
            prose = re.sub(r"`[^`]*`", lambda span: re.sub(r".", "`", span[0]), block.text)
            lines = enumerate(prose.split("\n"), block.line)
            for line, match in ((number, match) for number, text in lines for match in re.finditer(_IMPORT, text)):
                written = match[1].partition("#")[0].replace("\\ ", " ")
                target = written.rstrip(".,;:!?)")
                if target and not re.search(r"[<>{}*$@:]", target):
                    found.append(Import(target, min(line, block.end_line), written[len(target) :]))
    return found


def imported_path(note: Document, found: Import) -> str:
    return resolved(note.folder, found.target)


@per_note
def globs_of(note: Document) -> list[tuple[str, int]]:
    """Returns the globs that make a rule load, with their offsets. Cursor's are not YAML, so they are read by line."""
    found = []
    for field in re.finditer(_GLOBS_FIELD, written_yaml(note.text)):
        value = re.sub(r"(?m)^[ \t]*- |[ \t]#.*|^\s*\[|\][ \t]*$", lambda marker: " " * len(marker[0]), field[1])
        for glob in re.finditer(r"""(?:\{[^{}\n]*\}|[^\s,"']|(?<=[^\s,"']) +(?=[^\s,"']))+""", value):
            found.append((glob[0], field.start(1) + glob.start()))
    return found


def files_loaded_on_demand(tree: Tree, clues: Sequence[str], wanted: Callable[[str], bool]) -> set[str]:
    """Returns the skills with the files in their folders, and the commands, subagents and prompts, a plugin's too."""
    found = {path for path in clues if re.fullmatch(_ON_DEMAND, path)}
    skills = {folder_of(path) for path in found if re.search(r"(?i)(?:^|/)skills/.*/skill\.md$", path)}
    found.update(path for folder in skills for path in below(tree, folder))
    for path in clues:
        if (owner := re.fullmatch(r"(?:(.*)/)?(?:commands|agents)/.*\.md", path)) and _is_plugin(tree, owner[1] or ""):
            found.add(path)
    files = (file_behind(tree, path) for path in found if NEVER_SEARCHED.isdisjoint(path.split("/")))
    return {path for path in files if path and wanted(path)}


def skill_files(paths: set[str]) -> dict[str, str]:
    """Maps each of the paths that belongs to a skill to the SKILL.md of that skill."""
    skills = {folder_of(path): path for path in sorted(paths) if name_of(path).lower() == "skill.md"}
    nearest = ((path, next(filter(skills.__contains__, folders_above(path)), None)) for path in paths if skills)
    # A SKILL.md at the root does not make the whole repo its folder.
    return {path: skills[folder] for path, folder in nearest if folder or (folder == "" and path == skills[""])}


def installed_files(tree: Tree, loader: DocumentLoader, paths: set[str], skills: Mapping[str, str]) -> frozenset[str]:
    """Returns those of the files that were installed from elsewhere, and so speak of other code than the repo's."""
    packaged = cache(lambda folder: bool(folder) and _is_plugin(tree, folder))
    foreign = {
        folder_of(skill)
        for path, skill in skills.items()
        if re.fullmatch(_LEFT_BY_AN_INSTALLER, within(path, folder_of(skill)))
        or (path == skill and _has_an_upstream(tree, loader, skill))
    }
    return frozenset(
        path
        for path in paths
        if re.search(_INSTALLED_PATH, path)
        or any(packaged(folder) or (folder in foreign and path in skills) for folder in folders_above(path))
    )


def gives_instructions(path: str, skill: str | None) -> bool:
    """Tells a file that instructs an agent from the scripts, templates and examples that lie beside it."""
    if not is_markdown(path) or re.match(r"(?i)(?:readme|licen[cs]e)\.", name_of(path)):
        return False
    return not (skill and re.search(_SAMPLE, within(path, folder_of(skill))))


def _is_plugin(tree: Tree, folder: str) -> bool:
    return any(join(folder, manifest) in tree.paths for manifest in _PLUGIN_MANIFESTS)


def _has_an_upstream(tree: Tree, loader: DocumentLoader, skill: str) -> bool:
    """Tells whether a lock file lists the skill, or its frontmatter gives a licence, source or generator."""
    places = (join(folder, name) for folder in folders_above(skill) for name in _LOCK_FILES)
    locks = (loader.document(tree, path) for path in places if path in tree.paths)
    is_locked = any(name_of(folder_of(skill)) in _locked_skills(lock) for lock in locks)
    return is_locked or bool(re.search(_UPSTREAM_FIELD, written_yaml(loader.document(tree, skill).unscreened())))


@lru_cache(8)
def _locked_skills(lock: Document) -> list[str]:
    """Returns the skills that an installer fetched. A file that cannot be read lists none; its own tool says why."""
    import tomllib

    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        listed = (tomllib.loads if lock.path.endswith(".toml") else json.loads)(lock.unscreened())["skills"]
        entries = listed if isinstance(listed, dict) else {entry["name"]: entry for entry in listed}
        return [name for name, entry in entries.items() if not entry.get("source", "").startswith(("path:", "."))]
    return []
