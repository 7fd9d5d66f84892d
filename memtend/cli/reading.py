"""Holds the commands that read memory: `find`, and `list`, `show` and `context` of the group `topics`."""

import io
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence

from memtend import api
from memtend.checks.rule import excerpt
from memtend.cli.options import option, print_result, scope_option, shared
from memtend.edit.screening import masked
from memtend.errors import MemtendError
from memtend.gate.config import suggestion
from memtend.gate.scoped_stores import Scoped, open_scopes
from memtend.gate.snapshot import of_work_tree
from memtend.notes.document import Document
from memtend.notes.source import Edit
from memtend.report.terminal import count, escape_unprintable, paint, printable, show
from memtend.search.caveats import Caveat, by_last_line, caveats_of
from memtend.stores.workspace import ScopeName, workspace_of
from memtend.text.paths import within

_DESCRIPTION_WIDTH = 120
_WIDEST_NAME = 32
_STORE = option("--store", "only this one of the project's stores", "FOLDER")


@option("question", "a question, an error message or a few words", "QUESTION", nargs="+")
@option("--repo", "search this repo, or folder of repos, instead; may be repeated", "PATH", action="append", default=[])
@scope_option("search only this scope")
@option("--limit", "show at most N results (default: 5)", "N", type=int, default=5)
@shared("--json", "--today", "--code")
def run_find(args: Namespace) -> int:
    """Rank topics by the words of a question, and show the lines that match.

    It matches words, not meanings: use the names, commands and error text that a note would hold.
    Exit 0: there are results, confident or not. 1: nothing matches.
    """
    from memtend.report.find_results import answer_lines, answer_record

    question = " ".join(args.question)
    found = api.find(question, *args.repo, scope=args.scope, limit=args.limit, today=args.today, code=args.code)
    print_result(args, answer_record(found), answer_lines(found))
    return 0 if found.results else 1


@scope_option("only this scope")
@_STORE
@shared("--json")
def run_list(args: Namespace) -> None:
    """List the topics of every scope, with their descriptions."""
    from memtend.index.entry_edits import described_topics

    stores = open_scopes(of_work_tree(workspace_of()), args.scope or ("project" if args.store else None), args.store)
    topics, lines = [], []
    for one in stores:
        place, rows = {"scope": one.scope, "repo": one.snapshot.workspace.root.as_posix()}, {}
        for topic, about in described_topics(one.store):
            topics.append(place | {"path": topic.path, "description": about})
            rows[within(topic.path, one.store.topic_folder).rpartition(".")[0]] = excerpt(about, _DESCRIPTION_WIDTH)
        width = min(max(map(len, rows), default=0), _WIDEST_NAME)
        lines += ["", paint(f"{one.scope}: {one.shown(one.store.topic_folder)} ({count(len(rows), 'topic')})", "bold")]
        lines += [escape_unprintable(f"  {name:<{width}}  {about}").rstrip() for name, about in rows.items()]
    print_result(args, {"topics": topics}, lines[1:] or [f"There is no {args.scope} store."])


@option("name", "a topic's name, or the path of any note", "NAME")
@scope_option("look only in this scope")
@_STORE
@shared("--today", "--code")
def run_show(args: Namespace) -> None:
    """Print a topic by its name or path, or an index or instruction file by its path.

    Credentials are masked. The project's topic comes before the user's.
    On a terminal, a caveat stands beside each fact that is drifted, failing its check, expired, lapsed or pinned.
    A pipe gets the file's own bytes, and the caveats go to stderr.
    """
    from memtend.edit.topics import path_from_root, topics_named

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
    caveats = caveats_of(one.snapshot, [topic.path], args.today)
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


def _with_caveats(topic: Document, caveats: Sequence[Caveat]) -> Iterator[str]:
    ending_on = by_last_line(caveats)
    for number, line in enumerate(topic.text.removesuffix("\n").split("\n"), 1):
        marks = (paint(str(caveat), "yellow") for caveat in ending_on.get(number, ()))
        yield " ".join(["\t".join(map(escape_unprintable, line.split("\t"))), *marks])


def _write_exactly(topic: Document) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        masks = (Edit(start, end, topic.text[start:end]) for start, end, _ in topic.secrets)
        sys.stdout.buffer.write(topic.source.edited(masks))
    else:  # A program that calls `main` may collect the output as text.
        sys.stdout.write(topic.text)


@option("--budget", "default: the layout's limit for an index", "BYTES", type=int)
@_STORE
@shared("--today", "--code")
def run_context(args: Namespace) -> None:
    """Print what an agent should load: when to look in memory, then the project, user and machine indexes.

    It fits the budget, and says what it cut. It does not guess which topics matter.
    A fact in an index that is drifted, failing its check, expired, lapsed or pinned ends with a caveat.
    As Claude Code's SessionStart hook, it fits that host's cap, and passes in silence where there is no store.
    """
    from memtend.agents.claude_code import is_session_start, snapshot_for_session, start_text
    from memtend.search.session_context import context_lines, usual_budget

    workspace, today = workspace_of(code=args.code), args.today
    if args.budget is None and is_session_start():
        show(filter(None, [start_text(snapshot_for_session(workspace), today, args.store)]))
        return
    stores = open_scopes(of_work_tree(workspace), store=args.store)
    show(context_lines(stores, usual_budget(stores) if args.budget is None else args.budget, today, printable))
