"""Finds agent memory on this machine that no repo accounts for, and the repo that each piece seems to belong to."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from memtend.edit.importing import Imported, plan_import
from memtend.edit.new_topic import project_target
from memtend.errors import MemtendError
from memtend.gate.scoped_stores import project_stores
from memtend.gate.snapshot import of_work_tree
from memtend.stores import auto_memory
from memtend.stores.auto_memory import PROJECT_MARK, folder_name
from memtend.stores.workspace import Workspace, workspace_of


@dataclass(frozen=True)
class Piece:
    """A piece is one folder of auto memory."""

    folder: Path
    notes: int
    owner: Workspace | None = None
    evidence: str = ""
    """This ties it to its owner or its candidates, and is `path`, `mark` or `remote`."""
    candidates: Sequence[Path] = ()
    plan: Imported | None = None
    """This is what importing it would do, if it has one owner and one store to go to."""
    obstacle: str = ""
    stores: Sequence[str] = ()
    """These are the owner's stores, if the import must be told which."""


def survey(near: Sequence[Path], today: date) -> list[Piece]:
    """Clones are looked for in and below `near`, and where the memory's own paths lead."""
    folders = auto_memory.memory_folders()
    origins = {folder: _working_folders(folder) for folder in folders}
    around = [*near, *(parent for found in origins.values() for parent, _ in found)]
    roots = sorted({root for folder in around for root in (folder, *_repos_in(folder)) if _is_repo(root)})
    clones = [workspace for workspace in map(_repo_at, roots) if workspace]
    pieces = (_with_import_plan(_find_owner(folder, origins[folder], clones), today) for folder in folders)
    return [piece for piece in pieces if not piece.plan or piece.plan.having("copied", "refused")]


def _working_folders(memory: Path) -> list[tuple[Path, str]]:
    """Returns where the agent may have worked: each time a folder that exists, and the rest of the path."""
    if path := auto_memory.recorded_path(memory):
        return [(path, "")] if path.is_dir() else [(path.parent, folder_name(path.name))]
    found = list(auto_memory.readings(memory.parent.name))
    return [reading for reading in found if not reading[1]] or found


def _repos_in(folder: Path) -> list[Path]:
    try:
        return sorted(child.resolve() for child in folder.iterdir() if _is_repo(child))
    except OSError:
        return []


def _is_repo(folder: Path) -> bool:
    return os.path.exists(folder / ".git")  # Unlike `Path.exists`, this is false for a folder that we may not read.


def _repo_at(folder: Path) -> Workspace | None:
    try:
        workspace = workspace_of(folder)
    except MemtendError:  # Such as a clone that belongs to another user.
        return None
    return workspace if workspace.repo else None


def _find_owner(memory: Path, origins: Sequence[tuple[Path, str]], clones: Sequence[Workspace]) -> Piece:
    notes = sum(1 for _ in memory.rglob("*.md"))
    existing = [folder for folder, rest in origins if not rest]
    inner = [root for folder in existing if not _is_repo(folder) for root in _repos_in(folder)]
    if inner:  # The agent worked across them, so a note may be about any.
        return Piece(memory, notes, evidence="path", candidates=inner, obstacle="it was written in a folder of repos")
    names = {memory.parent.name, *(rest or folder_name(folder.name) for folder, rest in origins)}
    clues = {
        "path": list({workspace.root: workspace for folder in existing if (workspace := _repo_at(folder))}.values()),
        "mark": [clone for clone in clones if folder_name(_git_config(clone, PROJECT_MARK)) in names - {""}],
        "remote": [clone for clone in clones if not existing and _remote_name(clone) in names - {""}],
    }
    for evidence, owners in clues.items():
        if len(owners) == 1:
            return Piece(memory, notes, owners[0], evidence)
        if owners:
            return Piece(memory, notes, None, evidence, [owner.root for owner in owners], None, "several clones fit")
    return Piece(memory, notes, obstacle="its folder is in no repo" if existing else "its folder is gone")


def _git_config(clone: Workspace, key: str) -> str:
    return clone.git("a survey").config(key) or ""


def _remote_name(clone: Workspace) -> str:
    """Returns only the last part of the URL, since the rest may hold a token."""
    url = _git_config(clone, "remote.origin.url").rstrip("/")
    return folder_name(re.split(r"[/:\\]", url)[-1].removesuffix(".git"))


def _with_import_plan(piece: Piece, today: date) -> Piece:
    if piece.owner is None:
        return piece
    try:
        snapshot = of_work_tree(piece.owner)
        if len(roots := [store.root or "." for store in project_stores(snapshot)]) > 1:
            return replace(piece, obstacle=f"the repo has {len(roots)} stores: {', '.join(roots)}", stores=roots)
        plan = plan_import(piece.folder, project_target(snapshot, None), today)
    except MemtendError as error:
        return replace(piece, obstacle=str(error))
    return replace(piece, plan=plan)
