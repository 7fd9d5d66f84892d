"""Finds the skills, commands, subagents and prompt files of a repo, and tells its own from installed ones."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from memtend.git.trees import NEVER_SEARCHED, Tree, below
from memtend.notes.document import Document, DocumentLoader, is_markdown
from memtend.text.paths import folder_of, folders_above, join, name_of, within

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
_SAMPLE = r"(?i)(?:^|[-_./])(?:templates?|examples?|samples?|assets|evals?|fixtures|changelog)(?:[-_./]|$)|^tests/"


def files_loaded_on_demand(tree: Tree, clues: Sequence[str]) -> set[str]:
    """Returns the skills with the files in their folders, and the commands, subagents and prompts, a plugin's too."""
    found = {path for path in clues if re.fullmatch(_ON_DEMAND, path)}
    skills = {folder_of(path) for path in found if re.search(r"(?i)(?:^|/)skills/.*/skill\.md$", path)}
    found.update(path for folder in skills for path in below(tree, folder))
    for path in clues:
        if (owner := re.fullmatch(r"(?:(.*)/)?(?:commands|agents)/.*\.md", path)) and _is_plugin(tree, owner[1] or ""):
            found.add(path)
    return {path for path in found if NEVER_SEARCHED.isdisjoint(path.split("/"))}


def skill_files(paths: Iterable[str]) -> dict[str, str]:
    """Maps each of the paths that belongs to a skill to the SKILL.md of that skill."""
    paths = list(paths)
    skills = {folder_of(path): path for path in paths if name_of(path).lower() == "skill.md"}
    nearest = ((path, next(filter(skills.__contains__, folders_above(path)), None)) for path in paths if skills)
    # A SKILL.md at the root does not make the whole repo its folder.
    return {path: skills[folder] for path, folder in nearest if folder or (folder == "" and path == skills[""])}


def installed_files(tree: Tree, loader: DocumentLoader, paths: Sequence[str]) -> frozenset[str]:
    """Returns those of the files that were installed from elsewhere, and so speak of other code than the repo's."""

    @cache
    def locked(project: str) -> set[str]:
        files = (path for name in _LOCK_FILES if (path := join(project, name)) in tree.paths)
        return {name for path in files for name in _locked_skills(loader.document(tree, path))}

    packaged = cache(lambda folder: bool(folder) and _is_plugin(tree, folder))
    skills = skill_files(paths)
    foreign = {
        folder_of(skill)
        for skill in set(skills.values())
        if any(name_of(folder_of(skill)) in locked(project) for project in folders_above(skill))
        or _names_its_upstream(loader.document(tree, skill))
    }
    for path, skill in skills.items():
        if re.fullmatch(_LEFT_BY_AN_INSTALLER, within(path, folder_of(skill))):
            foreign.add(folder_of(skill))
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


def _names_its_upstream(skill: Document) -> bool:
    """Tells whether the skill's frontmatter gives a licence of its own, its source, or the tool that wrote it."""
    header = re.match(r"(?s)---[ \t]*\n.*?\n---", skill.unscreened()[:20_000])
    return bool(header and re.search(_UPSTREAM_FIELD, header[0]))


def _locked_skills(lock: Document) -> list[str]:
    """Returns the skills that an installer fetched. A file that cannot be read lists none; its own tool says why."""
    import tomllib

    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        listed = (tomllib.loads if lock.path.endswith(".toml") else json.loads)(lock.unscreened())["skills"]
        entries = listed if isinstance(listed, dict) else {entry["name"]: entry for entry in listed}
        return [name for name, entry in entries.items() if not entry.get("source", "").startswith(("path:", "."))]
    return []
