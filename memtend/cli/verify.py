"""Holds the command `memtend verify`."""

import os
import re
import sys
from argparse import Namespace
from pathlib import Path

from memtend import api
from memtend.cli.options import (
    AUTO_MEMORY,
    CODE,
    DRY_RUN,
    JSON,
    TODAY,
    flag,
    follow_auto_memory,
    option,
    print_json,
    today_of,
)
from memtend.edit.plan import Note
from memtend.edit.verify import Verdict, read_verdicts, record_verdicts
from memtend.errors import MemtendError, UnreadableError
from memtend.notes.source import decode
from memtend.refresh_queue.to_verify import ONE_SITTING
from memtend.report.terminal import show
from memtend.report.verify_text import recorded_lines, verify_lines, verify_record
from memtend.stores.workspace import workspaces_of


@option("paths", "only these notes or folders; with --holds, one fact as PATH:LINE", "PATH", nargs="*")
@flag("--all", f"list every fact to check, and not only the first {ONE_SITTING}")
@option("--holds", "record that the fact holds, and on what", "EVIDENCE", nargs="*", group="record")
@option("--record", "record many: a line of JSON for each, or - for standard input", "FILE", group="record")
@JSON
@DRY_RUN
@TODAY
@CODE
@AUTO_MEMORY
def run_verify(args: Namespace) -> int:
    """List the facts to check against the code, the most doubtful first. Or record that one holds.

    Evidence is what in the code bears a fact out, by its path from the root:
      src/dues.py:40-58   these lines; name the few that would have to change
      src/plugins         something is at this path
      'src/plugins/*.py'  the glob matches what it does today; use it for a count or a complete list
    A line for --record is {"path": "CLAUDE.md", "line": 7, "evidence": ["src/dues.py:40-58"]}.
    A bad record is named and skipped, and the exit code is then 1.
    """
    today, place = today_of(args), None
    if args.holds is not None:
        if len(args.paths) != 1 or not (place := re.fullmatch(r"(.+):(\d{1,9})(?:-\d+)?:?", args.paths.pop())):
            raise MemtendError("--holds needs one fact before it, as PATH:LINE")
        args.paths = [place[1]] if os.path.lexists(place[1]) and not args.auto_memory else []
    follow_auto_memory(args, writes=args.holds is not None or args.record is not None)
    if not place and args.record is None:
        listed = api.verify(*args.paths, limit=None if args.all else ONE_SITTING, today=today, code=args.code)
        print_json(verify_record(listed)) if args.json else show(verify_lines(listed))
        return 0
    workspace, (inside, *_) = next(iter(workspaces_of(args.paths, args.code).items()))
    if place:
        verdicts, bad = [Verdict(inside or place[1], int(place[2]), args.holds)], list[Note]()
    else:
        verdicts, bad = read_verdicts(_text_of(args.record), "standard input" if args.record == "-" else args.record)
    edited = record_verdicts(workspace, verdicts, today, dry_run=args.dry_run)
    skipped = [*bad, *edited.plan.left]
    if args.json:
        print_json(
            {
                "recorded": [step._asdict() for step in edited.plan.steps],
                "skipped": [each._asdict() for each in skipped],
            }
        )
    else:
        show(recorded_lines(edited, skipped))
    return int(bool(skipped))


def _text_of(file: str) -> str:
    try:
        return decode(sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()).text
    except UnreadableError as error:
        raise MemtendError(f"{file}: {error}") from None
