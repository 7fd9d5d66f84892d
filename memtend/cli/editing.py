"""Holds the commands that edit memory: the fixes, `write`, `undo`, `topics import` and `topics survey`."""

import inspect
from argparse import Namespace
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from memtend import api
from memtend.cli import options
from memtend.cli.options import Decorator, Handler, ask, flag, option, print_json, scope_option, today_of
from memtend.edit.fixes import Argument, Fix
from memtend.edit.importing import Imported, import_folder
from memtend.edit.screening import masking_errors
from memtend.edit.targets import personal_target, project_target
from memtend.edit.undo import read_receipt, run_numbers, undo
from memtend.errors import MemtendError
from memtend.gate.snapshot import of_work_tree
from memtend.report import write_text
from memtend.report.fix_text import diff_lines, run_line, undo_lines
from memtend.report.terminal import count, escape_unprintable, runnable, show
from memtend.stores import auto_memory
from memtend.stores.settings import Settings
from memtend.stores.workspace import Workspace, workspace_of

_STORE = option("--store", "which store, where the project has several", "FOLDER")
_CHECK_HELP = 'what bears the facts out: PATH has "TEXT", PATH lacks "TEXT", PATH exists or PATH is absent'


def handler_of(fix: Fix) -> Handler:
    """Makes the command `memtend fix NAME` from a row of the table of fixes."""

    @scope_option("whose memory it is (default: project)", "project")
    @flag("--apply", "write the edits, with a backup for `memtend undo`")
    @flag("--all", "list every edit, without folding")
    @options.DIFF
    @options.JSON
    @options.TODAY
    @options.CODE
    def run(args: Namespace) -> int:
        given = {name: getattr(args, name) for name in fix.arguments}
        for name, (kind, _) in fix.arguments.items():
            if kind == date | None and given[name]:
                given[name] = api.parse_day(given[name], f"--{name}")
        given |= {"scope": args.scope, "dry_run": not args.apply, "today": today_of(args), "code": args.code}
        done = api.fix(fix.name, **given)
        if args.json:
            print_json(write_text.corrected_record(fix.name, done))
        else:
            show(write_text.corrected_lines(done, diff=args.diff, unfolded=args.all))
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
    action = "store_true" if kind is bool else "append" if is_list else "store"
    settings: dict[str, Any] = {"required": True} if is_required else {"default": [] if is_list else parameter.default}
    if argument.metavar == "EVIDENCE":  # It takes several values, as `verify --holds` does.
        action, settings["nargs"] = "extend", "+"
    return option(name, argument.help, argument.metavar, dest=parameter.name, action=action, **settings)


@option("name", "a topic to extend, or the name of a new one", "NAME")
@option("--fact", "one fact each", "TEXT", action="extend", nargs="+", required=True)
@option("--description", "for a new topic: when to open it", "TEXT", default="")
@scope_option("whom it is true of (default: project)", "project")
@_STORE
@flag("--separate", "record that a look-alike is another subject")
@flag("--replace", "drop an old fact that gives another value", group="restated")
@flag("--keep-both", "keep such a fact beside the new one", group="restated")
@option("--until", "the last day on which the facts can be trusted", "YYYY-MM-DD")
@option("--check", _CHECK_HELP, "TEST", action="append", default=[])
@option(
    "--evidence", "record what bears the facts out, as in `verify`", "EVIDENCE", action="extend", nargs="+", default=[]
)
@option("--source", "a path, URL or command that shows it", "TEXT", default="")
@option("--type", "for a new topic, such as feedback or reference (default: project)", default="")
@options.JSON
@options.DRY_RUN
@options.TODAY
@options.CODE
def run_write(args: Namespace) -> int:
    """Add facts to a topic, or start one, in the store's own layout. The index is kept up to date.

    A credential, a weak description and a second topic on the same ground are refused (exit 1), and nothing is written.
    So is a fact that gives an old one another value, until you say --replace or --keep-both.
    A fact that is true only for now is written and reported: give it --until, or a --check that the code passes.
    """
    with masking_errors(Settings()):
        today, until = today_of(args), api.parse_day(args.until, "--until") if args.until else None
    given = {name: getattr(args, name) for name in ("description", "scope", "store", "separate", "source", "type")}
    given |= {"checks": args.check, "until": until, "dry_run": args.dry_run, "today": today, "code": args.code}
    given["evidence"] = args.evidence
    given["if_restated"] = "replace" if args.replace else "keep-both" if args.keep_both else "ask"
    written = api.write(args.name, args.fact, **given)
    if args.json:
        print_json(write_text.written_record(written))
    else:
        show(write_text.written_lines(written))
    return int(written.outcome == "refused")


@option("run", "its number (default: the latest that stands)", "RUN", nargs="?", type=int)
@flag("--list", "list the runs, the latest first, and undo nothing")
@scope_option("for a write to the user or machine scope", "project")
def run_undo(args: Namespace) -> int:
    """Take back a fix, a refresh, a write or an import, also one that was stopped midway.

    If any of its files was edited since, nothing is touched. What a hook did is undone only by its number.
    """
    workspace = workspace_of()
    if args.scope != "project":
        workspace = personal_target(of_work_tree(workspace), args.scope).workspace
    if args.list:
        lines = [line for number in run_numbers(workspace) if (line := _receipt_line(workspace, number))]
        show(lines or ["No fix has been applied here."])
    else:
        show(undo_lines(*undo(workspace, args.run)))
    return 0


def _receipt_line(workspace: Workspace, number: int) -> str | None:
    try:
        receipt = read_receipt(workspace, number)
    except MemtendError as error:
        return escape_unprintable(f"{number:>3}  {error}")
    return run_line(receipt) if receipt else None


@option("--from", "the folder of notes to copy", "FOLDER", dest="source")
@_STORE
@flag("--dry-run", "say what would happen, and write nothing")
@options.DIFF
@options.JSON
@options.TODAY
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
    imported = import_folder(folder, target, today_of(args), apply=not args.dry_run)
    if args.json:
        print_json({"dry_run": args.dry_run, **write_text.import_record(imported)})
    else:
        show(diff_lines(imported.edited) if args.diff and imported.edited else ())
        show(write_text.import_lines(imported, applied=not args.dry_run))
    return int(bool(imported.having("refused")))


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
@options.JSON
@flag("--yes", "with --adopt: do not ask")
@options.TODAY
def run_survey(args: Namespace) -> int:
    """List Claude Code's memory on this machine that no repo accounts for, and what each piece seems to belong to.

    A piece is tied to a clone by its recorded path, then by `git config memtend.project`, then by the remote's name.
    """
    from memtend.install.survey import survey

    for path in args.repo:
        if not Path(path).is_dir():
            raise MemtendError(f"{path}: no such folder")
    today = today_of(args)
    pieces = survey([workspace_of().root, *(Path(path).resolve() for path in args.repo)], today)
    if args.json:
        print_json({"pieces": list(map(write_text.piece_record, pieces))})
        return 0
    by_repo: dict[Path, list[Imported]] = {}
    for piece in pieces:
        show([*write_text.piece_lines(piece), ""])
        if piece.plan:
            by_repo.setdefault(piece.plan.target.workspace.root, []).append(piece.plan)
    if not pieces:
        print("All of Claude Code's memory on this machine is accounted for.")
    elif by_repo and not args.adopt:
        print(runnable(f"`memtend topics survey --adopt` previews the import into {count(len(by_repo), 'repo')}."))
    refused = [_adopt(root, plans, today, args.yes) for root, plans in by_repo.items() if args.adopt]
    return int(any(refused))


def _adopt(root: Path, plans: Sequence[Imported], today: date, agreed: bool) -> bool:
    """Imports into one repo once the user agrees, and tells whether a note was refused."""
    if not agreed:
        show(line for plan in plans for line in write_text.import_lines(plan, applied=False))
        if (answer := ask(escape_unprintable(f"Copy these into {root}? [y/N] "))) is None:
            print("There is no terminal to ask on, so nothing was copied. Add --yes to adopt it.")
        if answer not in ("y", "yes"):
            return False
    done = [import_folder(plan.folder, plan.target, today, apply=True) for plan in plans]
    show(line for imported in done for line in write_text.import_lines(imported, applied=True))
    return any(imported.having("refused") for imported in done)
