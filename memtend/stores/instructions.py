"""Finds the files in which a repo instructs coding agents, where each applies, and what it imports."""

import re
from collections.abc import Callable
from typing import NamedTuple

from memtend.git.trees import Tree, file_behind
from memtend.notes.document import Document, DocumentLoader, is_markdown, per_note
from memtend.text.paths import folder_of, resolved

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


def instruction_files(
    tree: Tree, loader: DocumentLoader, named: list[str], wanted: Callable[[str], bool], hops: int = _MOST_IMPORT_HOPS
) -> list[str]:
    """Returns the named files and those that they import. A symlink counts as its target, unless it leaves the repo."""
    found: set[str] = set()
    for hop in range(1 + hops):
        new = set(filter(wanted, filter(None, (file_behind(tree, path) for path in named)))) - found
        found |= new
        documents = (loader.document(tree, path) for path in new if hop < hops and is_markdown(path))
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
            for match in re.finditer(r"(?<!\S)@((?:\\ |[^\s`]){1,300})", prose):
                written = match[1].partition("#")[0].replace("\\ ", " ")
                target = written.rstrip(".,;:!?)")
                if target and not re.search(r"[<>{}*$@:]", target):
                    found.append(Import(target, block.line_at(match.start()), written[len(target) :]))
    return found


def imported_path(note: Document, found: Import) -> str:
    return resolved(note.folder, found.target)


@per_note
def globs_of(note: Document) -> list[tuple[str, int]]:
    """Returns the globs that make a rule load, with their offsets. Cursor's are not YAML, so they are read by line."""
    found = []
    head = re.match(r"(?s)\s*---[ \t]*\n.*?\n---", note.text[:20_000])
    for field in re.finditer(_GLOBS_FIELD, head[0] if head else ""):
        value = re.sub(r"(?m)^[ \t]*- |[ \t]#.*|^\s*\[|\][ \t]*$", lambda marker: " " * len(marker[0]), field[1])
        for glob in re.finditer(r"""(?:\{[^{}\n]*\}|[^\s,"']|(?<=[^\s,"']) +(?=[^\s,"']))+""", value):
            found.append((glob[0], field.start(1) + glob.start()))
    return found
