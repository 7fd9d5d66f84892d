"""Tells git to merge indexes with `memtend merge-driver`.

Git never clones a driver, so the attributes that name it stay in the clone as well. There they also hold on every
branch and at every step of a rebase.
"""

from __future__ import annotations

import json
from collections.abc import Sequence

from memtend.git import wiring
from memtend.git.repo import Repo
from memtend.install.marked import literal, write_marked
from memtend.install.program import finder
from memtend.stores.roles import INDEX_NAMES
from memtend.stores.store import Store

NAME = "memtend"
COMMAND_KEY = f"merge.{NAME}.driver"
_NAME_KEY = f"merge.{NAME}.name"
_ATTRIBUTES = "info/attributes"
# By name and in any folder, so that a store made later is covered.
_PATTERNS = (*INDEX_NAMES, "MEMORY[-_.]*.md")
# A driver that cannot start would leave "ours" with no markers, so git's own merge steps in.
_COMMAND = (
    '[ -z "$memtend" ] || { "$memtend" merge-driver --marker-size=%L --path=%P %O %A %B; '
    "case $? in 0) exit 0;; 3) exit 1;; esac; }; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
)


def install(repo: Repo, stores: Sequence[Store]) -> None:
    repo.set_config(_NAME_KEY, "memory index, merged entry by entry")
    repo.set_config(COMMAND_KEY, f"{finder('memtend').replace('%', '%%')}; {_COMMAND}")
    named_otherwise = [path for path in _indexes(stores) if not path.rpartition("/")[2].startswith("MEMORY")]
    patterns = [*_PATTERNS, *(json.dumps(f"/{literal(path)}", ensure_ascii=False) for path in named_otherwise)]
    no_indexes = [note.path for store in stores if store.layout.loaded for note in store.loaded_indexes]
    by_line = [f"{json.dumps(f'/{literal(path)}', ensure_ascii=False)} !merge" for path in no_indexes]
    write_marked(repo.common_dir, _ATTRIBUTES, [*(f"{pattern} merge={NAME}" for pattern in patterns), *by_line])


def uninstall(repo: Repo) -> bool:
    for key in (COMMAND_KEY, _NAME_KEY):
        wiring.unset_config(repo, key)
    return write_marked(repo.common_dir, _ATTRIBUTES, ())


def merged_otherwise(repo: Repo, stores: Sequence[Store]) -> dict[str, str]:
    """Each index that git would not hand to the driver, with its `merge` attribute."""
    return {path: value for path, value in wiring.merge_attributes(repo, _indexes(stores)).items() if value != NAME}


def _indexes(stores: Sequence[Store]) -> list[str]:
    return [index.path for store in stores for index in store.indexes]
