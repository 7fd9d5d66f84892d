"""Print a topic by its name or path, or an index or instruction file by its path.

Credentials are masked. The project's topic comes before the user's.
On a terminal, a caveat stands beside each fact that is drifted, failing its check, expired, lapsed or pinned.
A pipe gets the file's own bytes, and the caveats go to stderr.
"""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Iterator, Sequence

from memtend.cli import options
from memtend.edit.screening import masked
from memtend.edit.topics import path_from_root, topics_named
from memtend.errors import MemtendError
from memtend.gate.config import suggestion
from memtend.gate.scoped_stores import Scoped, open_scopes
from memtend.gate.snapshot import of_work_tree
from memtend.notes.document import Document
from memtend.notes.source import Edit
from memtend.report.terminal import escape_unprintable, paint, show
from memtend.search.caveats import Caveat, by_last_line, caveats_of
from memtend.stores.scopes import SCOPES, ScopeName
from memtend.stores.workspace import workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--scope", choices=SCOPES, help="look only in this scope")
    parser.add_argument("--store", metavar="FOLDER", help="look only in this one of the project's stores")
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    project = of_work_tree(workspace_of(code=args.code))
    scope: ScopeName | None = args.scope or ("project" if args.store else None)
    path = path_from_root(project, args.name)
    if scope in (None, "project") and (store := project.store_of(path)):
        stores, found = [], [(Scoped("project", project, store), store.documents[path])]
    else:
        stores = open_scopes(project, scope, args.store)
        found = [(one, topic) for one in stores for topic in topics_named(one.store, args.name)]
    if not found:
        stems = [topic.stem for one in stores for topic in one.store.topics]
        near = suggestion(args.name, stems)
        advice = near if near.startswith("did you") else "`memtend topics list` shows them all"
        raise MemtendError(f"no topic is named `{masked(args.name)}`; {advice}")
    (one, topic), others = found[0], found[1:]
    if topic.error:
        raise MemtendError(f"{one.shown(topic.path)}: {topic.error}")
    caveats = caveats_of(one.snapshot, [topic.path], options.today(args))
    own, remarks = caveats.by_path[topic.path], list(caveats.unknown)
    if sys.stdout.isatty():
        show(_with_caveats(topic, own))
    else:
        _write_exactly(topic)
        remarks[:0] = (f"{one.shown(topic.path)}:{caveat.line}: {caveat.text}" for caveat in own)
    if others:
        also = ", ".join(f"{other.shown(note.path)} ({other.scope})" for other, note in others)
        remarks.append(f"That was {one.shown(topic.path)}. The name also fits {also}.")
    sys.stdout.flush()  # Where both streams go to one place, the text comes first.
    sys.stderr.writelines(f"{escape_unprintable(remark)}\n" for remark in remarks)
    return 0


def _with_caveats(topic: Document, caveats: Sequence[Caveat]) -> Iterator[str]:
    ending_on = by_last_line(caveats)
    for number, line in enumerate(topic.text.removesuffix("\n").split("\n"), 1):
        marks = (paint(escape_unprintable(str(caveat)), "yellow") for caveat in ending_on.get(number, ()))
        yield " ".join(["\t".join(map(escape_unprintable, line.split("\t"))), *marks])


def _write_exactly(topic: Document) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        masks = (Edit(start, end, topic.text[start:end]) for start, end, _ in topic.secrets)
        sys.stdout.buffer.write(topic.source.edited(masks))
    else:  # A program that calls `main` may collect the output as text.
        sys.stdout.write(topic.text)
