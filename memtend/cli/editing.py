"""Holds the commands that edit memory: the fixes, `write`, `undo`, `topics import` and `topics survey`."""

import inspect
import shlex
from argparse import Namespace
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from memtend import api
from memtend.cli.options import Decorator, Handler, ask, day_option, flag, option, print_result, scope_option, shared
from memtend.edit.fixes import Argument, Fix
from memtend.edit.importing import STATUSES, Imported, import_folder
from memtend.edit.new_topic import personal_target, project_target
from memtend.edit.undo import read_receipt, run_numbers, undo
from memtend.errors import MemtendError
from memtend.gate.baseline import BASELINE
from memtend.gate.snapshot import of_work_tree
from memtend.install.survey import Piece, survey
from memtend.report import edit_text
from memtend.report.json_format import fields_of, finding_record
from memtend.report.terminal import count, escape_unprintable, printable, runnable, say, show, tally
from memtend.stores import auto_memory
from memtend.stores.auto_memory import PROJECT_MARK
from memtend.stores.workspace import Workspace, shown_path, workspace_of

_CLUES = {"path": "its recorded path", "mark": f"the clone's {PROJECT_MARK}", "remote": "the name of the remote"}
_STAGES = {"started": "stopped midway", "applied": "applied", "undone": "undone"}
_STORE = option("--store", "which store, where the project has several", "FOLDER")
_CHECK_HELP = 'what bears the facts out: PATH has "TEXT", PATH lacks "TEXT", PATH exists or PATH is absent'


def handler_of(fix: Fix) -> Handler:
    """Makes the command `memtend fix NAME` from a row of the table of fixes."""

    @scope_option("whose memory it is (default: project)", "project")
    @flag("--apply", "write the edits, with a backup for `memtend undo`")
    @flag("--all", "list every edit, without folding")
    @shared("--diff", "--json", "--today", "--code")
    def run(args: Namespace) -> int:
        given = fields_of(args, *fix.arguments, "scope", "today", "code")
        done = api.fix(fix.name, dry_run=not args.apply, **given)
        lines = edit_text.corrected_lines(done, diff=args.diff, unfolded=args.all)
        print_result(args, edit_text.corrected_record(fix.name, done), lines)
        return int(done.outcome == "refused")

    run.__doc__ = fix.planner.__doc__
    for name, (kind, argument) in reversed(fix.arguments.items()):
        _option_for(inspect.signature(fix.planner).parameters[name], kind, argument)(run)
    return run


def _option_for(parameter: inspect.Parameter, kind: object, argument: Argument) -> Decorator:
    is_required, is_list = parameter.default is parameter.empty, kind == Sequence[str]
    if parameter.kind is not parameter.KEYWORD_ONLY:
        nargs = ("+" if is_required else "*") if is_list else None
        return option(parameter.name, argument.help, argument.metavar, nargs=nargs)
    name = argument.flag or f"--{parameter.name.replace('_', '-')}"
    if kind == date | None:
        return day_option(name, argument.help)
    action = "store_true" if kind is bool else "append" if is_list else "store"
    settings: dict[str, Any] = {"required": True} if is_required else {"default": [] if is_list else parameter.default}
    if argument.metavar == "EVIDENCE":  # It takes several values, as `verify --holds` does.
        action, settings["nargs"] = "extend", "+"
    return option(name, argument.help, argument.metavar, dest=parameter.name, action=action, **settings)


@option("name", "a topic to extend, or the name of a new one", "NAME")
@option("--fact", "one fact each", "TEXT", dest="facts", action="extend", nargs="+", required=True)
@option("--description", "for a new topic: when to open it", "TEXT", default="")
@scope_option("whom it is true of (default: project)", "project")
@_STORE
@flag("--separate", "record that a look-alike is another subject")
@flag("--replace", "drop an old fact that gives another value", group="restated")
@flag("--keep-both", "keep such a fact beside the new one", group="restated")
@day_option("--until", "the last day on which the facts can be trusted")
@option("--check", _CHECK_HELP, "TEST", dest="checks", action="append", default=[])
@option("--evidence", "record what bears the facts out, as in `verify`", action="extend", nargs="+", default=[])
@option("--source", "a path, URL or command that shows it", "TEXT", default="")
@option("--type", "for a new topic, such as feedback or reference (default: project)", default="")
@shared("--json", "--dry-run", "--today", "--code")
def run_write(args: Namespace) -> int:
    """Add facts to a topic, or start one, in the store's own layout. The index is kept up to date.

    A credential, a weak description and a second topic on the same ground are refused (exit 1), and nothing is written.
    So is a fact that gives an old one another value, until you say --replace or --keep-both.
    A fact that is true only for now is written and reported: give it --until, or a --check that the code passes.
    """
    given = {name: value for name, value in vars(args).items() if name not in ("format", "replace", "keep_both")}
    written = api.write(**given, if_restated="replace" if args.replace else "keep-both" if args.keep_both else "ask")
    print_result(args, edit_text.written_record(written), edit_text.written_lines(written))
    return int(written.outcome == "refused")


@option("run", "its number (default: the latest that stands)", "RUN", nargs="?", type=int)
@flag("--list", "list the runs, the latest first, and undo nothing")
@scope_option("for a write to the user or machine scope", "project")
def run_undo(args: Namespace) -> None:
    """Take back a fix, a refresh, a write or an import, also one that was stopped midway.

    If any of its files was edited since, nothing is touched. What a hook did is undone only by its number.
    """
    workspace = workspace_of()
    if args.scope != "project":
        workspace = personal_target(of_work_tree(workspace), args.scope).workspace
    if args.list:
        say(*list(_run_lines(workspace)) or ["No edit has been applied here."])
    else:
        show(edit_text.undo_lines(*undo(workspace, args.run)))


def _run_lines(workspace: Workspace) -> Iterator[str]:
    for number in run_numbers(workspace):
        try:
            if receipt := read_receipt(workspace, number):
                files = count(len(receipt.files), "file") + ", by a hook" * receipt.unasked
                yield f"{number:>3}  {receipt.time}  {receipt.fix:<9} {files}, {_STAGES[receipt.stage]}"
        except MemtendError as error:
            yield f"{number:>3}  {error}"


@option("--from", "the folder of notes to copy", "FOLDER", dest="source")
@_STORE
@flag("--dry-run", "say what would happen, and write nothing")
@shared("--diff", "--json", "--today")
def run_import(args: Namespace) -> int:
    """Copy an agent's machine-local memory into this repo's store. It finds Claude Code's folder for the repo.

    Files are copied verbatim. Nothing is overwritten or moved, and a topic that holds a credential is refused (exit 1).
    A name that both stores have is compared by description and facts, and left alone.
    """
    workspace = workspace_of()
    folder = Path(args.source).expanduser().resolve() if args.source else _auto_memory_folder(workspace)
    target = project_target(of_work_tree(workspace), args.store)
    if (workspace.root / target.root).is_relative_to(folder):
        raise MemtendError(f"{folder}: it holds the store itself; name the folder of notes to copy")
    imported = import_folder(folder, target, args.today, apply=not args.dry_run)
    record: dict[str, Any] = {
        "dry_run": args.dry_run,
        "from": folder.as_posix(),
        "store": target.root,
        "index_entries": imported.entries,
        "run": imported.edited and imported.edited.run,
        **{str(s): [fields_of(item, "name", "path", "reason") for item in imported.having(s)] for s in STATUSES},
        "findings": list(map(finding_record, imported.findings)),
    }
    diff = edit_text.diff_lines(imported.edited) if args.diff and imported.edited else ()
    print_result(args, record, [*diff, *_import_lines(imported, applied=not args.dry_run)])
    return int(bool(imported.having("refused")))


def _import_lines(imported: Imported, *, applied: bool) -> Iterator[str]:
    words = {"copied": "copied" if applied else "to copy", "same": "already there"}
    yield escape_unprintable(f"{imported.folder} → {shown_path(imported.target.workspace, imported.target.root)}")
    for item in imported.having("copied") + imported.having("drifted", "refused", "left"):
        renamed = f" → {item.path}" if item.path and not item.path.endswith(item.name) else ""
        reason = f": {item.reason}" if item.reason else ""
        yield escape_unprintable(f"  {words.get(item.status, item.status):<8} {item.name}{renamed}{reason}")
    parts = [f"{len(found):,} {words.get(status, status)}" for status in STATUSES if (found := imported.having(status))]
    yield f"{', '.join(parts) or 'Nothing to import'}. The source is unchanged."
    yield from edit_text.ending_lines(imported.edited) if imported.edited and applied else ()
    if imported.having("refused"):
        yield "Fix what was refused in the source, then import again."
    if imported.having("drifted"):
        yield "What has drifted is left alone in both places: compare the two by hand."
    if rules := tally(finding.rule.id for finding in imported.findings):
        yield runnable(f"Old findings go into {BASELINE}, so commit that too: {rules}. `memtend queue` lists them.")


def _auto_memory_folder(workspace: Workspace) -> Path:
    if (named := auto_memory.named_by_the_repo(workspace)) and auto_memory.holds_notes(named):
        raise MemtendError(f"{named}: the repo's settings name this folder, so it is imported only with --from")
    folders = auto_memory.folders_for(workspace)
    if len(folders) > 1:
        raise MemtendError(f"several folders fit, so name one with --from: {', '.join(map(str, folders))}")
    if not folders:
        where = auto_memory.home() / "projects"
        raise MemtendError(f"{where} has no memory for this repo; give --from, or see `memtend topics survey`")
    return folders[0]


@option("--repo", "a further clone, or folder of them", "PATH", action="append", default=[])
@flag("--adopt", "preview the plain cases, and ask for each repo", group="output")
@shared("--json")
@flag("--yes", "with --adopt: do not ask")
@shared("--today")
def run_survey(args: Namespace) -> int:
    """List Claude Code's memory on this machine that no repo accounts for, and what each piece seems to belong to.

    A piece is tied to a clone by its recorded path, then by `git config memtend.project`, then by the remote's name.
    """
    for path in args.repo:
        if not Path(path).is_dir():
            raise MemtendError(f"{path}: no such folder")
    pieces = survey([workspace_of().root, *(Path(path).resolve() for path in args.repo)], args.today)
    by_repo: dict[Path, list[Imported]] = {}
    for plan in (piece.plan for piece in pieces if piece.plan):
        by_repo.setdefault(plan.target.workspace.root, []).append(plan)
    lines = [line for piece in pieces for line in (*_piece_lines(piece), "")]
    if by_repo and not args.adopt:
        lines.append(f"`memtend topics survey --adopt` previews the import into {count(len(by_repo), 'repo')}.")
    lines = lines or ["All of Claude Code's memory on this machine is accounted for."]
    print_result(args, {"pieces": list(map(_piece_record, pieces))}, map(printable, lines))
    refused = [_adopt(root, plans, args.today, args.yes) for root, plans in by_repo.items() if args.adopt]
    return int(any(refused))


def _piece_record(piece: Piece) -> dict[str, Any]:
    return {
        "folder": piece.folder.as_posix(),
        "notes": piece.notes,
        "repo": piece.owner.root.as_posix() if piece.owner else None,
        "by": piece.evidence or None,
        "candidates": [root.as_posix() for root in piece.candidates],
        "adoptable": piece.plan is not None,
        "obstacle": piece.obstacle,
    }


def _piece_lines(piece: Piece) -> Iterator[str]:
    yield f"{piece.folder} ({count(piece.notes, 'note')})"
    if piece.owner:
        yield f"  belongs to {piece.owner.root}, by {_CLUES[piece.evidence]}"
    if piece.plan:
        yield f"  the repo lacks {count(len(piece.plan.having('copied', 'refused')), 'note')}"
    else:
        yield f"  not a plain case: {piece.obstacle}"
        yield from (f"  candidate: {root}" for root in piece.candidates)
        given = f"--from {shlex.quote(str(piece.folder))}{' --store STORE' if piece.stores else ''}"
        yield f"  → In the right repo, run `memtend topics import {given}`."


def _adopt(root: Path, plans: Sequence[Imported], today: date, agreed: bool) -> bool:
    """Imports into one repo once the user agrees, and tells whether a note was refused."""
    if not agreed:
        show(line for plan in plans for line in _import_lines(plan, applied=False))
        if (answer := ask(escape_unprintable(f"Copy these into {root}? [y/N] "))) is None:
            print("There is no terminal to ask on, so nothing was copied. Add --yes to adopt it.")
        if answer not in ("y", "yes"):
            return False
    done = [import_folder(plan.folder, plan.target, today, apply=True) for plan in plans]
    show(line for imported in done for line in _import_lines(imported, applied=True))
    return any(imported.having("refused") for imported in done)
