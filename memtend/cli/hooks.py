"""Holds the commands that git and Claude Code run. Each imports only what it needs, since it must not be felt."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from memtend.cli.main import guarded
from memtend.cli.options import flag, option, shared
from memtend.errors import MemtendError
from memtend.git import operation
from memtend.report.terminal import count, paint, say, show
from memtend.stores.workspace import Workspace, workspace_of

_SHOWN_AFTER_MERGE = 5
CONFLICT = 3
"""It is not 1, which is also how a broken Python exits."""
LEFT_TO_GIT = 4


@option("base", "the version that both sides started from", "BASE", type=Path)
@option("ours", "this side's version, which is overwritten", "OURS", type=Path)
@option("theirs", "the other side's version", "THEIRS", type=Path)
@option("--marker-size", "the length of a conflict marker", "N", type=int, default=7)
@option("--path", "where the index is in the repo", default="MEMORY.md")
def run_merge_driver(args: Namespace) -> int:
    """Merge three versions of an index into OURS. Git runs this; `memtend init` tells it to.

    Exit 0: merged. 3: OURS holds conflict markers. Anything else: OURS is untouched, and git's own merge should run.
    """
    from memtend.edit.writer import write_file
    from memtend.index.merge import merge_index

    base, ours, theirs = (file.read_bytes() for file in (args.base, args.ours, args.theirs))
    merged = merge_index(base, ours, theirs, args.path, args.marker_size)
    if merged is None:
        return LEFT_TO_GIT
    # OURS is a temporary file that git made for this call alone, so it needs no lock.
    write_file(args.ours.parent, args.ours.name, merged.data)
    return CONFLICT if merged.conflicts else 0


@option("hook", "the hook that git is running", choices=("post-merge", "post-rewrite"))
@option("given", "git's argument: 1 after a squash; amend or rebase", nargs="*")
@flag("--commit", "commit the index alone")
@shared("--today")
def run_after_merge(args: Namespace) -> None:
    """Git's post-merge and post-rewrite hooks: fix what the merge brought in, and rewrite the queue.

    It always exits 0, since the merge is done and nothing here may make it look otherwise.
    """
    from memtend.refresh_queue.refresh import newly_blocking, refresh_after_merge

    workspace, is_rebase = workspace_of(), "rebase" in args.given
    if "amend" in args.given and operation.is_rebasing(workspace.git("a hook")):
        return  # This is one of the rebase's own steps, and the hook runs again at its end.
    if is_rebase:
        guarded(lambda: _warn_of_credentials(workspace, args.today))
    queue_only = not {"1", "amend"}.isdisjoint(args.given)
    if done := refresh_after_merge(workspace, args.today, queue_only=queue_only, commit=args.commit):
        if done.written or done.skipped:
            from memtend.report.queue_text import after_merge_lines

            show(after_merge_lines(done))
        found = [] if queue_only else newly_blocking(workspace, done.queue, args.today)
        if found := [finding for finding in found if not (is_rebase and finding.rule.check == "credentials")]:
            from memtend.report.text import finding_line

            say(f"memtend: this brought in {count(len(found), 'finding')} on which `memtend check` fails.")
            show(map(finding_line, found[:_SHOWN_AFTER_MERGE]))


def _warn_of_credentials(workspace: Workspace, today: date) -> int:
    """Git runs no commit hook for a conflict that is resolved during a rebase."""
    from memtend.gate.ranges import credentials_beyond
    from memtend.report.text import grouped

    repo = workspace.git("a hook")
    onto, head = operation.rebased_onto(repo) or operation.starting_point(repo), repo.resolve("HEAD")
    findings = credentials_beyond(workspace, head, [onto], today)[0] if onto and head else ()
    if found := [finding for finding in findings if finding.rule.check == "credentials"]:
        show([paint("memtend: the rebased commits hold a credential. Do not push them.", "red"), *grouped(found, None)])
    return 0


@shared("--today")
def run_pre_push(args: Namespace) -> int:
    """Git's pre-push hook: stop a push whose new commits put a credential into memory, or cannot be screened."""
    # Each row is a local ref, its id, a remote ref and its id. A hook that ran before may have read them all.
    lines = [] if sys.stdin.isatty() else os.fsdecode(sys.stdin.buffer.read()).splitlines()
    rows = [row for row in map(str.split, lines) if len(row) >= 4]
    pushed, replaced = [row[-3] for row in rows] or ["HEAD"], [row[-1] for row in rows]
    return screen_push(pushed, replaced, args.today)


def screen_push(pushed: Sequence[str], replaced: Sequence[str], today: date) -> int:
    """Screens a push. An error exits 1 like a finding, since some installed hooks stop for no other code."""
    if code := guarded(lambda: _screen_commits(pushed, replaced, today)):
        remedy = "Fix the commits" if code == 1 else "It could not be screened for credentials. Fix that"
        print(f"memtend: the push is stopped. {remedy}, then push again.")
    return min(code, 1)


def _screen_commits(pushed: Sequence[str], replaced: Sequence[str], today: date) -> int:
    from memtend.gate.ranges import credentials_beyond
    from memtend.git import log
    from memtend.report.text import grouped

    os.environ["GIT_NO_REPLACE_OBJECTS"] = "1"  # Git pushes the real commits, not those of refs/replace/.
    workspace = workspace_of()
    repo = workspace.git("a hook")
    known = [*log.fetched_tips(repo), *filter(None, (repo.resolve(old) for old in replaced if old.strip("0")))]
    is_blocked = False
    for commit in filter(None, (repo.resolve(new) for new in pushed if new.strip("0"))):
        findings, problem = credentials_beyond(workspace, commit, known, today)
        if problem:
            say(f"memtend: the push was screened without a file that could not be read. {problem}")
        show(grouped(findings, None))
        is_blocked |= any(finding.blocking for finding in findings)
        known.append(commit)
    return int(is_blocked)


@option("--install", "install the hook (default: here)", "REPO", nargs="?", const=".")
@shared("--today")
def run_pre_receive(args: Namespace) -> int:
    """Refuse pushes that introduce blocking findings. On the server: `memtend pre-receive --install REPO.git`.

    Git then runs `memtend pre-receive` for each push. The config and baselines are never those of the push:
    they are the default branch's as it stands, or else, where REPO.git holds a .memtend.toml, the ones there.
    """
    from memtend.gate.ranges import check_push, read_updates
    from memtend.report.text import pushed_ref_lines

    if args.install is not None:
        from memtend.install.git_hooks import install_pre_receive

        say(*install_pre_receive(Path(args.install)))
        return 0
    if sys.stdin.isatty():
        raise MemtendError("git runs this on a push. To set that up: `memtend pre-receive --install REPO.git`")
    os.environ["GIT_NO_REPLACE_OBJECTS"] = "1"  # A pushed refs/replace/ would show the gate other commits.
    refs = list(check_push(workspace_of(), read_updates(os.fsdecode(sys.stdin.buffer.read())), args.today))
    show(line for one in refs for line in pushed_ref_lines(one.ref, one.outcome, one.terms.problem))
    if refused := any(one.outcome.blocking for one in refs):
        print("memtend: the push is refused, and no ref has moved. Fix the commits, then push again.")
    return int(refused)


@shared("--today")
def run_claude_hook(args: Namespace) -> None:
    """The hooks of the Claude Code plugin. The event comes as JSON on stdin, and the answer goes as JSON to stdout.

    It never exits 2, which would stop the agent's tool. What stops the hook itself is exit 1.
    """
    from memtend.agents.claude_code import answer_to, parsed_event

    if not (event := parsed_event(sys.stdin.buffer.read())):
        raise MemtendError("stdin is not the JSON of a hook event")
    if answer := answer_to(event, args.today):
        print(json.dumps(answer))


@shared("--today")
def run_after_edit(args: Namespace) -> int:
    """Claude Code's PostToolUse hook: check the file that was just edited. The event comes as JSON on stdin.

    Exit 2 hands stderr to the agent, so it is kept for findings. What stops the hook itself is exit 1.
    """
    from memtend.agents.claude_code import answer_to, parsed_event

    if not isinstance((event := parsed_event(sys.stdin.buffer.read())).get("tool_input"), dict):
        raise MemtendError("stdin is not the JSON of a PostToolUse event")
    if answer := answer_to(event, args.today):
        print(answer.get("reason") or json.dumps(answer), file=sys.stderr if "reason" in answer else sys.stdout)
    return 2 if "reason" in answer else 0
