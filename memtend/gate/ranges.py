"""These are the gate's entry points for commits that already exist: a range, a push, or all of history."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import product
from typing import NamedTuple

from memtend import checks
from memtend.checks.credentials import CREDENTIAL, read_secrets_baseline
from memtend.checks.rule import UNREADABLE, Finding
from memtend.errors import MemtendError
from memtend.gate.added_credentials import FETCH_ADVICE, Excuses, secrets_in_commits
from memtend.gate.baseline import BASELINE, read_baseline
from memtend.gate.comparison import compare_with_commits, findings_fixed
from memtend.gate.config import CONFIG, SECRETS_BASELINE, read_settings
from memtend.gate.matching import Known
from memtend.gate.modes import Outcome, check_change
from memtend.gate.run import run_checks
from memtend.gate.self_approval import EDITS_TO_THE_GATE, fixes_and_approvals, settled_by_new_records, with_excused
from memtend.gate.snapshot import NoStoreError, Snapshot, of_commit, of_work_tree
from memtend.git import log
from memtend.git.repo import Repo
from memtend.stores.settings import Settings
from memtend.stores.workspace import Workspace, files_on_disk

_UPDATE = re.compile(r"([0-9a-f]{40,64}) ([0-9a-f]{40,64}) ([^ ]+)")


class Update(NamedTuple):
    """Describes one ref of a push. An id of zeros stands for a ref that does not exist."""

    old: str
    new: str
    ref: str


class ServerConfig(NamedTuple):
    """Holds the settings and the baseline under which the server checks a push."""

    settings: Settings
    baseline: Sequence[Known]
    problem: str = ""
    """If the accepted commit's config or baseline could not be read and was skipped, this says why."""


class CheckedRef(NamedTuple):
    ref: str
    outcome: Outcome
    terms: ServerConfig


def check_range(
    workspace: Workspace, since: str, until: str, today: date, names: Sequence[str] = checks.NAMES
) -> Outcome:
    """Checks the head of the range against the merge base, and every commit between them for credentials."""
    repo = workspace.git("--since")
    start, head = _required_commit(repo, since), _required_commit(repo, until)
    if not (base := repo.merge_base(start, head)):
        raise MemtendError(f"{since} and {until} have no commit in common{_fetch_advice(repo)}")
    after = of_commit(workspace, head)
    outcome = check_commits(after, [base], [start], today, names)
    if not any(approval.kind in EDITS_TO_THE_GATE for approval in outcome.self_approvals):
        return outcome
    try:
        tree = workspace.commit_tree(base)
        unedited = of_commit(workspace, head, read_settings(tree))
        return with_excused(outcome, check_commits(unedited, [base], [start], today, names, read_baseline(tree)))
    except MemtendError:  # The range fixes a config or baseline that could not be read.
        return outcome


def check_commits(
    after: Snapshot,
    bases: Sequence[str],
    known: Sequence[str],
    today: date,
    names: Sequence[str] = checks.NAMES,
    baseline: Sequence[Known] | None = None,
    excuses: Excuses = "base",
) -> Outcome:
    """Checks `after` against `bases`, and screens each commit up to it that no `known` one reaches for credentials."""
    sides = compare_with_commits(after, bases)
    outcome = check_change(sides, today, names, baseline)
    revisions = [str(after.commit), *(f"^{commit}" for commit in known)]
    past = secrets_in_commits(after, revisions, excuses, bases, outcome.blocking) if "credentials" in names else []
    gone, settled = findings_fixed(sides, today, names), settled_by_new_records(sides, today, names)
    fixed, approvals = fixes_and_approvals(sides, outcome.findings, gone, settled)
    return Outcome(sides.after, [*past, *outcome.findings], True, sides.touches_store or bool(past), approvals, fixed)


def check_history(workspace: Workspace, today: date) -> Outcome:
    """Looks for credentials in the files as they are, and in every commit of every branch and tag."""
    repo = workspace.git("--history")
    if not repo.bare:
        snapshot = of_work_tree(workspace)
    elif newest := repo.resolve("HEAD") or next(filter(None, map(repo.resolve, log.tips(repo))), None):
        snapshot = of_commit(workspace, newest)
    else:
        raise NoStoreError(workspace.root)
    past = secrets_in_commits(snapshot, tips, "head") if (tips := log.tips(repo)) else []
    return Outcome(snapshot, [*past, *run_checks(snapshot, today, ["credentials"])])


def _required_commit(repo: Repo, ref: str) -> str:
    if not (commit := repo.resolve(ref)):
        if ".." in ref:
            raise MemtendError(f"{ref}: that is a range; give only the commit or branch at which it starts")
        raise MemtendError(f"{ref}: no such commit or branch in this clone{_fetch_advice(repo)}")
    return commit


def _fetch_advice(repo: Repo) -> str:
    return f". {FETCH_ADVICE}" if repo.shallow else ""


def check_push(workspace: Workspace, updates: Sequence[Update], today: date) -> Iterator[CheckedRef]:
    """On a server, checks each ref that brings commits which it lacks, against the commits that they build on."""
    repo = workspace.git("pre-receive")
    known = log.tips(repo)
    accepted = repo.resolve("HEAD")
    # Branches come first, so that a tag on one of their commits is not checked a second time.
    for update in sorted(updates, key=lambda update: not update.ref.startswith("refs/heads/")):
        if not update.new.strip("0") or not (new := _pushed_commit(repo, update.new)):
            continue  # The ref is deleted, or is a tag on something other than a commit.
        old = _pushed_commit(repo, update.old) if update.old.strip("0") else None
        reached = [*known, *filter(None, [old])]
        if (bases := log.builds_on(repo, new, reached)) is None:
            continue
        if old and repo.merge_base(old, new) != old:
            bases.append(old)  # A forced push does not introduce what the ref already had.
        terms = _server_config(workspace, accepted or old)
        after = of_commit(workspace, new, terms.settings)
        outcome = check_commits(after, bases, reached, today, baseline=terms.baseline, excuses="server")
        yield CheckedRef(update.ref, outcome, terms)
        known.append(new)


def credentials_beyond(
    workspace: Workspace, commit: str, known: list[str], today: date
) -> tuple[Sequence[Finding], str]:
    """Finds credentials, and files that could not be screened, in the commits up to `commit` that are not `known`.

    A config or baseline that cannot be read is skipped: the config that the commits build on stands in, or else
    the defaults. The second value then says what was wrong.
    """
    if (bases := log.builds_on(workspace.git("a hook"), commit, known)) is None:
        return [], ""
    errors: list[MemtendError] = []
    for source, with_baselines in product((commit, *bases[:1], None), (True, False)):
        try:
            settings = of_commit(workspace, source).settings if source else Settings(reads_brigade_config=False)
            if not with_baselines:
                settings = replace(settings, secrets_baseline=b"")
            after, baseline = of_commit(workspace, commit, settings), None if with_baselines else ()
            outcome = check_commits(after, bases, known, today, [CREDENTIAL.check], baseline, "parent")
        except MemtendError as error:
            errors.append(error)
            continue
        found = [each for each in outcome.findings if each.blocking or (each.commit and each.rule is UNREADABLE)]
        if any(not each.commit for each in found):  # An earlier commit of the push may hold the seed of a password.
            again = run_checks(after, today, [CREDENTIAL.check], frozenset(each.path for each in found))
            seeded = {(each.path, each.line) for each in again if each.is_advice}
            found = [each for each in found if each.commit or (each.path, each.line) not in seeded]
        return found, str(errors[0]) if errors else ""
    raise errors[-1]


def read_updates(text: str) -> list[Update]:
    """Parses the lines that git gives a pre-receive hook."""
    updates = []
    for number, line in enumerate(text.split("\n"), 1):
        if match := _UPDATE.fullmatch(line.rstrip("\r")):
            updates.append(Update(*match.groups()))
        elif line.strip():
            raise MemtendError(f"standard input, line {number}: expected an old id, a new id and a ref, as git sends")
    return updates


def _pushed_commit(repo: Repo, name: str) -> str | None:
    """Returns the commit that an object id leads to, or None if the object is no commit or tag of one."""
    if not log.has_object(repo, name):
        raise MemtendError(f"{name}: this repository has no such object, so the push cannot be checked")
    return repo.resolve(name)


def _server_config(workspace: Workspace, accepted: str | None) -> ServerConfig:
    """Reads the config from the repository's own folder, which no push can change, or else from an accepted commit."""
    pinned = files_on_disk(workspace.git("pre-receive").common_dir, CONFIG, BASELINE, SECRETS_BASELINE)
    terms = ServerConfig(read_settings(pinned), read_baseline(pinned))
    if CONFIG in pinned.paths or not accepted:
        return terms
    committed = workspace.commit_tree(accepted)
    try:
        settings = read_settings(pinned, committed)
        terms = terms._replace(settings=replace(settings, secrets_baseline=terms.settings.secrets_baseline))
        read_secrets_baseline(settings.secrets_baseline)  # Otherwise its faults would show only during the check.
        return ServerConfig(settings, read_baseline(pinned if BASELINE in pinned.paths else committed))
    except MemtendError as error:  # Refusing would also refuse the push that fixes it.
        return terms._replace(problem=str(error))
