"""Copy an agent's machine-local memory into this repo's store. It finds Claude Code's folder for the repo.

Files are copied verbatim. Nothing is overwritten or moved, and a topic that holds a credential is refused (exit 1).
A name that both stores have is compared by description and facts, and left alone.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from memtend.cli import options
from memtend.edit.importing import import_folder
from memtend.edit.targets import project_target
from memtend.errors import MemtendError
from memtend.gate.snapshot import of_work_tree
from memtend.report import json_format
from memtend.report.fix_text import diff_lines
from memtend.report.terminal import show
from memtend.report.write_text import import_lines, import_record
from memtend.stores import auto_memory as claude_memory
from memtend.stores.workspace import Workspace, workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--from", dest="source", metavar="FOLDER", help="the folder of notes to copy")
    parser.add_argument("--store", metavar="FOLDER", help="which store, where the project has several")
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and write nothing")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--diff", action="store_true", help="show the edits line by line")
    output.add_argument("--json", action="store_true", help="print what became of each file as JSON")
    options.add_today(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_of()
    folder = Path(args.source).expanduser().resolve() if args.source else _own_folder(workspace)
    target = project_target(of_work_tree(workspace), args.store)
    if (workspace.root / target.root).is_relative_to(folder):
        raise MemtendError(f"{folder}: it holds the store itself; name the folder of notes to copy")
    imported = import_folder(folder, target, options.today(args), apply=not args.dry_run)
    if args.json:
        print(json_format.dumps({"version": json_format.VERSION, "dry_run": args.dry_run, **import_record(imported)}))
    else:
        show(diff_lines(imported.edited) if args.diff and imported.edited else ())
        show(import_lines(imported, applied=not args.dry_run))
    return int(bool(imported.having("refused")))


def _own_folder(workspace: Workspace) -> Path:
    if (named := claude_memory.named_by_the_repo(workspace)) and claude_memory.holds_notes(named):
        raise MemtendError(f"{named}: the repo's settings name this folder, so it is imported only with --from")
    folders = claude_memory.folders_for(workspace)
    if len(folders) > 1:
        raise MemtendError(f"several folders fit, so name one with --from: {', '.join(map(str, folders))}")
    if not folders:
        where = claude_memory.home() / "projects"
        raise MemtendError(f"{where} has no memory for this repo; give --from, or see `memtend topics survey`")
    return folders[0]
