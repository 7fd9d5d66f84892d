"""Which documents hold each key, so that a commit to a large store need not go through them all."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, chain
from typing import Final, NamedTuple

from memtend.notes.document import Document

_LARGE = 300
"""Fewer documents are quicker to go through than to keep a table of."""
_MAX_DRIFT = 0.05
"""A kept table is made anew once it lacks this share of the documents."""
_NUMBER: Final = "I"


class _Table(NamedTuple):
    """The postings of some earlier run. Documents are numbered as they stand in `identities`."""

    identities: Sequence[str] = ()
    sizes: Sequence[int] = ()
    keys: Sequence[str] = ()
    """Sorted."""
    bounds: Sequence[int] = ()
    """The holders of key `n` stand in `holders` from `bounds[n]` to `bounds[n + 1]`."""
    holders: Sequence[int] = ()

    def of(self, key: str) -> Sequence[int]:
        at = bisect_left(self.keys, key)
        is_known = at < len(self.keys) and self.keys[at] == key
        return self.holders[self.bounds[at] : self.bounds[at + 1]] if is_known else ()


class Postings(dict[str, list[int]]):
    """For any key, the positions of the documents that hold it, in order. It is the same with or without a cache."""

    def __init__(self, documents: Sequence[Document], kind: str, keys: Callable[[Document], Sequence[str]]) -> None:
        """`keys` are distinct, and follow from a document's path and content."""
        cache = next((each.cache for each in documents if each.cache), None) if len(documents) >= _LARGE else None
        self._table = _Table()
        with suppress(KeyError):
            self._table = cache.get(kind, "") if cache else self._table
        numbers = {identity: number for number, identity in enumerate(self._table.identities) if identity}
        found = [numbers.get(document.identity) for document in documents] if numbers else []
        if not found or found.count(None) > _MAX_DRIFT * len(documents) + self._table.identities.count(""):
            self._table, found = _Table(), [None] * len(documents)
        self._positions = [-1] * len(self._table.identities)
        self._fresh: dict[str, list[int]] = defaultdict(list)
        self.sizes: list[int] = []
        """How many keys each document has."""
        for position, number in enumerate(found):
            if number is None:
                own = keys(documents[position])
                self.sizes.append(len(own))
                for key in own:
                    self._fresh[key].append(position)
            else:
                self.sizes.append(self._table.sizes[number])
                self._positions[number] = position
        if cache and not self._table.identities:
            identities = [document.identity if document.may_be_cached else "" for document in documents]
            cache.put(kind, "", _packed(identities, self.sizes, self._fresh), alone=True)

    def __missing__(self, key: str) -> list[int]:
        holders = self._fresh.get(key, [])
        if kept := self._table.of(key):
            holders = sorted([*map(self._positions.__getitem__, kept), *holders])
            del holders[: bisect_left(holders, 0)]  # Those that are gone or changed.
        self[key] = holders
        return holders


def _packed(identities: list[str], sizes: list[int], holders: dict[str, list[int]]) -> _Table:
    """Nothing is kept of a document without an identity: it may hold a credential."""
    if left_out := {position for position, identity in enumerate(identities) if not identity}:
        holders = {key: kept for key, all_ in holders.items() if (kept := [n for n in all_ if n not in left_out])}
    keys = sorted(holders)
    bounds = accumulate((len(holders[key]) for key in keys), initial=0)
    numbers = chain.from_iterable(map(holders.__getitem__, keys))
    return _Table(identities, sizes, keys, array(_NUMBER, bounds), array(_NUMBER, numbers))
