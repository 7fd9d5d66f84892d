"""Installs the agent skills that memtend ships."""

from __future__ import annotations

import os
from importlib.resources import files

from memtend.edit.writer import write_file
from memtend.stores.workspace import Workspace
from memtend.text.paths import join

FOLDER = ".claude/skills"


def shipped() -> dict[str, bytes]:
    skills = files("memtend.agents").joinpath("data").joinpath("skills").iterdir()
    return dict(sorted((skill.name, skill.joinpath("SKILL.md").read_bytes()) for skill in skills))


def folder_in(workspace: Workspace, given: str) -> str:
    """Resolves a relative folder from the repo's root, where agents look for skills."""
    return workspace.relative(workspace.root / given)


def install(workspace: Workspace, folder: str) -> tuple[list[str], list[str]]:
    """Returns the new files that git can add, and what to tell the user. A skill that is already there is kept."""
    written, notes = [], []
    for name, data in shipped().items():
        path = join(folder, f"{name}/SKILL.md")
        file = workspace.root / path
        if not os.path.lexists(file):
            write_file(workspace.root, path, data)
            written += [] if workspace.repo and workspace.repo.ignores(path) else [path]
        elif not file.is_file() or file.read_bytes().replace(b"\r\n", b"\n") != data:
            notes.append(f"{path} differs from this version's and was kept; delete it to get the new one.")
            continue
        notes.append(f"The {name} skill is in {path}.")
    return written, notes
