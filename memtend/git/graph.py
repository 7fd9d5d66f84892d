"""Which commits a repository has, and which ones a push would add."""

from __future__ import annotations

from memtend.git.repo import Repo


def tips(repo: Repo) -> list[str]:
    """What HEAD and every branch, remote branch and tag point to."""
    named = repo.run("rev-parse", "--branches", "--remotes", "--tags").decode().split()
    return sorted({*named, *filter(None, [repo.resolve("HEAD")])})


def builds_on(repo: Repo, commit: str, known: list[str]) -> list[str] | None:
    """The newest ancestors of `commit` that the `known` tips reach, or None if they reach `commit` itself."""
    revisions = "".join(f"{revision}\n" for revision in (commit, *(f"^{tip}" for tip in known)))
    listed = repo.run("rev-list", "--boundary", "--stdin", stdin=revisions.encode()).decode().split()
    if not listed:
        return None
    boundary = [name[1:] for name in listed if name.startswith("-")]
    return repo.run("merge-base", "--independent", *boundary).decode().split() if boundary[1:] else boundary


def has_object(repo: Repo, name: str) -> bool:
    return not repo.run("cat-file", "--batch-check", stdin=f"{name}\n".encode()).endswith(b" missing\n")
