"""Reads history: what each commit changed, who wrote it, and which commits the refs lead to."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import NamedTuple

from memtend.git.repo import Repo
from memtend.git.runner import GitError


class FileChange(NamedTuple):
    status: str
    """It is A, M, D, T, or R followed by the similarity."""
    path: str
    old_path: str
    mode: str
    blob: str
    old_blob: str = ""
    """This is the blob in the first parent. Like `blob`, it is empty where there is no such file."""


class Commit(NamedTuple):
    id: str
    day: date
    parents: tuple[str, ...]
    changes: list[FileChange]
    time: int = 0
    """This is when it was authored, in seconds since 1970."""


def commits(
    repo: Repo,
    revisions: Sequence[str],
    paths: Sequence[str] = (),
    *,
    rename_score: int | None = None,
    walk: bool = True,
) -> Iterator[Commit]:
    """Yields commits, children first. A merge lists only the files that differ from all of its parents.

    `revisions` are commit ids, with `^` in front of those to leave out. Renames are followed down to
    `rename_score` percent of similarity. Without `walk`, their ancestors are left out.
    """
    output = repo.run(
        "log",
        "--format=%x01%H %at %P",
        *("--raw", "-c", "--root", "-z", "--no-abbrev", "--date-order", "--no-show-signature", "--no-color"),
        "--no-renames" if rename_score is None else f"-M{rename_score}%",
        *([] if walk else ["--no-walk"]),
        "--stdin",
        *("--", *paths),
        stdin="".join(f"{revision}\n" for revision in revisions).encode(),
    )
    fields = iter(os.fsdecode(output).split("\0"))
    commit: Commit | None = None
    for field in fields:
        field = field.lstrip("\n")
        if field.startswith("\x01"):
            if commit:
                yield commit
            name, authored, *parents = field[1:].split()
            day = datetime.fromtimestamp(int(authored), UTC).date()
            commit = Commit(name, day, tuple(parents), [], int(authored))
        elif field.startswith(":") and commit:
            commit.changes.append(_file_change(field, fields))
    if commit:
        yield commit


def ancestry(repo: Repo, tip: str) -> dict[str, tuple[str, ...]]:
    """Maps the commits up to `tip` to their parents, in the order in which `commits` yields them."""
    rows = map(str.split, repo.run("rev-list", "--date-order", "--parents", tip, "--").decode().splitlines())
    return {name: tuple(parents) for name, *parents in rows}


def authors(repo: Repo, tip: str | None) -> set[str]:
    """Returns the lower-case addresses of all who wrote or co-wrote the commits up to `tip`, and of the local user."""
    fields = "--format=%ae %aE %ce %(trailers:key=Co-authored-by,valueonly)"
    listed = repo.run("log", fields, "--no-show-signature", tip, "--") if tip else b""
    own = repo.run("var", "GIT_AUTHOR_IDENT", ok=(0, 128))
    return {word.strip("<>") for word in os.fsdecode(listed + b" " + own).lower().split() if "@" in word}


def with_renames(repo: Repo, revisions: Sequence[str], paths: Sequence[str] = (), *, walk: bool = True) -> list[Commit]:
    """Lists commits with their renames. A blobless clone shows only exact moves, and a treeless one no commits."""
    with suppress(GitError):
        return list(commits(repo, revisions, paths, rename_score=50, walk=walk))
    with suppress(GitError):
        return [each._replace(changes=_pair_moves(each.changes)) for each in commits(repo, revisions, paths, walk=walk)]
    return []


def _pair_moves(changes: Sequence[FileChange]) -> list[FileChange]:
    """Turns each deletion and addition of the same blob into one rename."""
    gone = {change.old_blob: change.path for change in changes if change.status == "D"}
    moved = {change: gone.pop(change.blob) for change in changes if change.status == "A" and change.blob in gone}
    rest = (change for change in changes if change.status != "D" or change.old_blob in gone)
    return [change._replace(status="R100", old_path=moved[change]) if change in moved else change for change in rest]


def renames_in(repo: Repo, ids: Sequence[str]) -> dict[str, dict[str, str]]:
    """Returns, for each of these commits, a map from old paths to new ones."""
    found = with_renames(repo, ids, walk=False)
    return {commit.id: {c.old_path: c.path for c in commit.changes if c.status[0] == "R"} for commit in found}


def _file_change(facts: str, fields: Iterator[str]) -> FileChange:
    """Parses one entry of git's `--raw` output, and takes its paths from `fields`."""
    words = facts.lstrip(":").split(" ")
    parents, status = len(words) // 2 - 1, words[-1]
    old_path = path = next(fields)
    if parents > 1:
        status = "D" if set(status) == {"D"} else "M"
    elif status[0] in "RC":
        path = next(fields)
    old, new = words[parents + 1], words[-2]
    return FileChange(status, path, old_path, words[parents], new * bool(new.strip("0")), old * bool(old.strip("0")))


def tips(repo: Repo) -> list[str]:
    """Returns what HEAD and every branch, remote branch and tag point to."""
    named = repo.gitpython.rev_parse(branches=True, remotes=True, tags=True).split()
    return sorted({*named, *filter(None, [repo.resolve("HEAD")])})


def fetched_tips(repo: Repo) -> list[str]:
    """Returns commits that came from a remote: the remote branches, and those at which a shallow clone is cut off."""
    cut_off = (repo.common_dir / "shallow").read_bytes() if repo.shallow else b""
    return (repo.run("rev-parse", "--remotes") + cut_off).decode().split()


def named_by_push(repo: Repo, arguments: list[str]) -> list[str]:
    """Returns the local refs that these arguments of `git push` name."""
    kinds = {"--branches": {"--all", "--branches", "--mirror"}, "--tags": {"--tags", "--mirror"}}
    listed = repo.run("rev-parse", *(kind for kind, flags in kinds.items() if flags.intersection(arguments)))
    return [*(word.lstrip("+").partition(":")[0] for word in arguments if word[:1] != "-"), *listed.decode().split()]


def builds_on(repo: Repo, commit: str, known: list[str]) -> list[str] | None:
    """Returns the newest ancestors of `commit` that the `known` tips reach, or None if they reach `commit` itself."""
    revisions = "".join(f"{revision}\n" for revision in (commit, *(f"^{tip}" for tip in known)))
    listed = repo.run("rev-list", "--boundary", "--stdin", stdin=revisions.encode()).decode().split()
    if not listed:
        return None
    boundary = [name[1:] for name in listed if name.startswith("-")]
    return repo.gitpython.merge_base(*boundary, independent=True).split() if boundary[1:] else boundary


def has_object(repo: Repo, name: str) -> bool:
    return bool(repo.gitpython.cat_file(name, t=True, with_exceptions=False))
