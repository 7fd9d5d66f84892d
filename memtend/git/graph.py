"""Which commits a repository has, and which ones a push would add."""

from __future__ import annotations

from memtend.git.repo import Repo


def tips(repo: Repo) -> list[str]:
    """What HEAD and every branch, remote branch and tag point to."""
    named = repo.gitpython.rev_parse(branches=True, remotes=True, tags=True).split()
    return sorted({*named, *filter(None, [repo.resolve("HEAD")])})


def fetched_tips(repo: Repo) -> list[str]:
    """Commits that came from a remote: the remote branches, and those at which a shallow clone is cut off."""
    cut_off = (repo.common_dir / "shallow").read_bytes() if repo.shallow else b""
    return (repo.run("rev-parse", "--remotes") + cut_off).decode().split()


def named_by_push(repo: Repo, arguments: list[str]) -> list[str]:
    """The local refs that these arguments of `git push` name."""
    kinds = {"--branches": {"--all", "--branches", "--mirror"}, "--tags": {"--tags", "--mirror"}}
    listed = repo.run("rev-parse", *(kind for kind, flags in kinds.items() if flags.intersection(arguments)))
    return [*(word.lstrip("+").partition(":")[0] for word in arguments if word[:1] != "-"), *listed.decode().split()]


def builds_on(repo: Repo, commit: str, known: list[str]) -> list[str] | None:
    """The newest ancestors of `commit` that the `known` tips reach, or None if they reach `commit` itself."""
    revisions = "".join(f"{revision}\n" for revision in (commit, *(f"^{tip}" for tip in known)))
    listed = repo.run("rev-list", "--boundary", "--stdin", stdin=revisions.encode()).decode().split()
    if not listed:
        return None
    boundary = [name[1:] for name in listed if name.startswith("-")]
    return repo.gitpython.merge_base(*boundary, independent=True).split() if boundary[1:] else boundary


def has_object(repo: Repo, name: str) -> bool:
    return bool(repo.gitpython.cat_file(name, t=True, with_exceptions=False))
