"""Finds a repository, and asks git about its refs, its config, its hooks and the files of its trees."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.git import runner
from memtend.git.runner import BlobReader, GitError, GitMissingError, split_nul

if TYPE_CHECKING:
    from git import Git

SYMLINK = "120000"
SUBMODULE = "160000"
_EMPTY_BLOBS = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # The id of an empty file starts so, in SHA-1 and SHA-256.
Listing = dict[str, tuple[str, str]]
"""A listing maps each path to its mode and its blob id."""


class WorkFiles(NamedTuple):
    tracked: dict[str, bool]
    """This lists each file that git does not ignore, and says whether it is tracked."""
    unchanged: Listing
    """These files are the same on disk as in git's index."""
    absent: Listing
    """A sparse checkout leaves these files off the disk. They do not count as deleted."""


@dataclass(frozen=True)
class Repo:
    root: Path
    git_dir: Path
    common_dir: Path
    shallow: bool
    bare: bool
    env: Mapping[str, str] = field(default_factory=dict, compare=False)

    def run(self, *args: str, stdin: bytes = b"", ok: Sequence[int] = (0,), **env: str) -> bytes:
        """Runs git in this repo. It is for the modules of `memtend.git`; other code calls their named functions."""
        return runner.run(self.root, *args, stdin=stdin, env={**self.env, **env}, ok=ok)

    @cached_property
    def gitpython(self) -> "Git":
        """Returns GitPython's commands for this repo. It is too slow to import for anything that checks a commit."""
        return runner.gitpython(self.root)

    @cached_property
    def blobs(self) -> BlobReader:
        return BlobReader(self.root, self.common_dir, self.env)

    def resolve(self, ref: str) -> str | None:
        """Returns the id of the commit that `ref` names, or None."""
        found = self.run("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}", ok=(0, 1, 128))
        commit = found.decode().strip()
        return commit if commit.isalnum() else None  # For `A..B`, git prints both ends before it fails.

    def branch(self) -> str:
        """Returns the name of the branch that is checked out, or "" if HEAD is detached."""
        return os.fsdecode(self.run("symbolic-ref", "--quiet", "HEAD", ok=(0, 1))).strip().removeprefix("refs/heads/")

    def merge_base(self, first: str, second: str) -> str | None:
        return self.run("merge-base", first, second, ok=(0, 1)).decode().strip() or None

    def parents_of_next_commit(self) -> list[str]:
        """Returns HEAD and, during a merge, the commits being merged. The list is empty before the first commit."""
        head = self.resolve("HEAD")
        merging = self.git_dir / "MERGE_HEAD"
        others = merging.read_text(encoding="ascii").split() if merging.exists() else []
        return [head, *others] if head else others

    def staged_files(self) -> Listing:
        """Lists what the next commit would hold. It honours the `GIT_INDEX_FILE` that `git commit -a` sets."""
        listing = _parse_listing(self.run("ls-files", "--stage", "-z"), blob_column=1)
        # `git add -N` leaves an empty placeholder that the commit will not hold.
        if any(blob.startswith(_EMPTY_BLOBS) and path.lower().endswith(".md") for path, (_, blob) in listing.items()):
            for path in split_nul(self.run("diff-files", "--name-only", "--diff-filter=A", "-z")):
                listing.pop(path, None)
        return listing

    @lru_cache(maxsize=3)  # noqa: B019
    def committed_files(self, commit: str) -> Listing:
        """Lists the files of the commit with this id. The result is shared, so do not alter it."""
        return _parse_listing(self.run("ls-tree", "-r", "--full-tree", "-z", commit), blob_column=2)

    def work_files(self) -> WorkFiles:
        """Lists the files of the work tree with one call of git."""
        kinds = "--cached", "--others", "--deleted", "--modified"
        files = WorkFiles({}, {}, {})
        # The tags are H (in the index), S (skip-worktree), R (removed), C (changed) and ? (untracked).
        for row in split_nul(self.run("ls-files", "-z", "-v", "--stage", *kinds, "--exclude-standard")):
            tag, (facts, _, path) = row[0], ("", "", row[2:]) if row[0] == "?" else row.partition("\t")
            if tag == "H":
                files.tracked[path], files.unchanged[path] = True, (facts[2:8], facts[9:-2])
            elif tag in "Ss" and not os.path.lexists(f"{self.root}/{path}"):
                files.tracked[path], files.absent[path] = True, (facts[2:8], facts[9:-2])
            elif tag in "Rr" and path not in files.absent:
                files.tracked.pop(path, None)
            elif tag in "Cc":
                files.unchanged.pop(path, None)
            elif not path.endswith("/"):
                files.tracked[path] = tag != "?"
        return files

    def changed_paths(self, old: str | None = None, *, staged: bool = False) -> set[str]:
        """Returns the tracked paths that differ between the work tree (or staged tree) and `old` (or git's index)."""
        sides = [*(["--cached"] if staged else []), *([old] if old else [])]
        options = ["--name-only", "--no-renames", "--no-ext-diff", "-z", *sides, "--"]
        try:
            return set(split_nul(self.run("diff", *options)))
        except GitError:  # `git diff` reads blobs to skip files that were only touched, and the clone may lack some.
            return set(split_nul(self.run("diff-index" if old else "diff-files", *options)))

    def renames(self, old: str, new: str | None = None, *, staged: bool = False) -> dict[str, str]:
        """Maps old paths to new ones, from commit `old` to commit `new`, the staged tree or the work tree."""
        sides = ["--cached", old] if staged else [old, *([new] if new else [])]
        options = "--name-status", "--diff-filter=R", "-z", *sides, "--"
        try:
            fields = split_nul(self.run("diff", "-M", *options))
        except GitError:  # The clone lacks contents to compare. The ids still show an exact move.
            fields = split_nul(self.run(*(["diff-tree", "-r"] if new else ["diff-index"]), "-M100%", *options))
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def ignores(self, path: str) -> bool:
        return bool(self.ignored([path]))

    def ignored(self, paths: Iterable[str], *, even_if_tracked: bool = False) -> set[str]:
        """Returns the paths that git ignores, whether or not they exist. A folder needs its final slash."""
        options = ["-z", "--no-index"] if even_if_tracked else ["-z"]
        names = os.fsencode("".join(f"./{path}\0" for path in paths))
        # check-ignore refuses literal pathspecs, and (with 128) a path below a symlink or in a submodule.
        found = self.run("check-ignore", *options, "--stdin", stdin=names, ok=(0, 1, 128), GIT_LITERAL_PATHSPECS="0")
        return {path.removeprefix("./") for path in split_nul(found)}

    def config(self, key: str) -> str | None:
        return os.fsdecode(self.run("config", "--get", key, ok=(0, 1))).strip() or None

    def own_config(self, keys: str) -> dict[str, str]:
        """Returns the matching settings of this clone's own config file, without includes, which may be tracked."""
        rows = split_nul(self.run("config", "--local", "--no-includes", "-z", "--get-regexp", keys, ok=(0, 1)))
        return {key: value for key, _, value in (row.partition("\n") for row in rows)}

    def set_config(self, key: str, value: str) -> None:
        self.gitpython.config("--", key, value, local=True)

    def unset_config(self, key: str) -> None:
        self.run("config", "--local", "--unset-all", "--", key, ok=(0, 5))  # Git exits with 5 if it was not set.

    def hooks_folder(self) -> Path:
        """Returns the folder in which git looks for hooks now."""
        return Path(self.root, self.gitpython.rev_parse("--git-path", "hooks"))

    def hooks_paths(self) -> list[str]:
        """Returns every value of `core.hooksPath`. The last one counts."""
        return split_nul(self.run("config", "-z", "--path", "--get-all", "core.hooksPath", ok=(0, 1)))

    def configured_hooks(self, event: str) -> list[str]:
        """Returns the hook commands that git 2.54 and later runs from its config for this event."""
        names = split_nul(self.run("hook", "list", "-z", event, ok=(0, 1, 129)))
        commands = (self.config(f"hook.{name}.command") for name in names if "disabled\t" not in name)
        return list(filter(None, commands))

    def attribute(self, name: str, paths: Iterable[str]) -> dict[str, str]:
        """Maps each path to its value of a git attribute, or to `unspecified`, `set` or `unset`."""
        listed = os.fsencode("".join(f"{path}\0" for path in paths))
        fields = split_nul(self.run("check-attr", "-z", "--stdin", name, stdin=listed))
        return dict(zip(fields[::3], fields[2::3], strict=True))

    def remote_head(self, url: str) -> str | None:
        """Returns the commit at the tip of another repository, if that answers without asking for a password."""
        found = self.run("ls-remote", "--", url, "HEAD", ok=(0, 128), GIT_TERMINAL_PROMPT="0")
        return found.decode().partition("\t")[0] or None


def find_repo(folder: Path, env: Mapping[str, str] | None = None) -> Repo | None:
    """Returns the repository that holds `folder`, or None outside git."""
    flags = ["--is-bare-repository", "--is-shallow-repository", "--absolute-git-dir", "--git-common-dir"]
    try:
        lines = os.fsdecode(runner.run(folder, "rev-parse", *flags, "--show-cdup", env=env)).split("\n")
    except GitMissingError:
        if any((above / ".git").exists() for above in (folder, *folder.parents)):
            raise  # Treating the repo as a plain folder would check all of it, and without its history.
        return None
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        raise
    bare, shallow, git_dir, common_dir, up = lines[:5]
    return Repo(
        root=Path(git_dir) if bare == "true" else (folder / up).resolve(),
        git_dir=Path(git_dir),
        common_dir=(folder / common_dir).resolve(),
        shallow=shallow == "true",
        bare=bare == "true",
        env=env or {},
    )


def find_other_repo(folder: Path) -> Repo | None:
    """Works like `find_repo`, but ignores the variables that point git at the repo whose hook is running."""
    return find_repo(folder, runner.WITHOUT_REPO_VARIABLES)


def _parse_listing(output: bytes, blob_column: int) -> Listing:
    rows = (row.partition("\t") for row in split_nul(output))
    return {path: (facts[:6], facts.split(" ")[blob_column]) for facts, _, path in rows}
