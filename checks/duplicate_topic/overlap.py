"""Measures how much of one topic another already says, without comparing every pair."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

_PROBE_BUDGET = 300
"""How many holders of a topic's rarest terms are visited to find its candidates. This bounds the cost of a topic."""
_MIN_PROBES = 10
_MANY = 4
_OWN_TERMS = 3
_CANDIDATES = 12
_MIN_PROBE_SHARE = 0.25
_NOISE_OF_A_PAIR = 0.1
_NOISE_OF_A_CROWD = 0.07
"""For each tenfold growth past `_CROWD` topics."""
_CROWD = 150


class Overlap(NamedTuple):
    share: float
    """How much of the topic's terms the other holds, by weight, from 0 to 1."""
    chance: float
    """The share that any topic of the other's length would hold, for being written about the same project."""
    shared: frozenset[str]

    @property
    def excess(self) -> float:
        return self.share - self.chance


class Corpus:
    """The topics of a store, by their positions."""

    def __init__(
        self, terms: Callable[[int], Sequence[str]], holders: Mapping[str, Sequence[int]], sizes: Sequence[int]
    ) -> None:
        """The distinct `terms` of a topic, the `holders` of a term, and how many terms each topic has."""
        self._terms, self._holders, self.sizes = terms, holders, sizes
        self._total = sum(sizes)
        self.rarity = cache(self._rarity)
        self._whole = cache(lambda topic: self.weight(terms(topic)))
        # The overlap that `chance` cannot account for: a few topics do not show which words are common, and among
        # thousands one is bound to be alike by luck.
        crowding = math.log10(max(len(sizes) / _CROWD, 1))
        self.noise = _NOISE_OF_A_PAIR / max(len(sizes) - 1, 1) + _NOISE_OF_A_CROWD * crowding

    def _rarity(self, term: str) -> float:
        """A term that only the measured topic holds weighs no more than one that it shares with one other.

        The root keeps a few rare names from deciding alone: other facts about the same code share those too.
        """
        return math.sqrt(math.log((len(self.sizes) + 1) / (max(len(self._holders[term]), 2) - 0.5)))

    def holding(self, terms: Iterable[str]) -> set[int]:
        """The topics that have every one of these terms."""
        rarest, *others = sorted((self._holders[term] for term in terms), key=len) or [()]
        return set(rarest).intersection(*others)

    def weight(self, terms: Iterable[str]) -> float:
        return math.fsum(map(self.rarity, terms))  # Unlike `sum`, the same in any order.

    def candidates(self, topic: int) -> list[int]:
        """The few topics that hold most of its rarest terms. An original cannot lack them."""
        probes: list[Sequence[int]] = []
        visited = 0
        for holders in sorted(map(self._holders.__getitem__, self._terms(topic)), key=len):
            if visited > _PROBE_BUDGET and len(probes) >= _MIN_PROBES:
                break
            if len(holders) > 1:
                probes.append(holders[:_PROBE_BUDGET])
                visited += len(holders)
        votes = Counter(chain.from_iterable(probes))
        del votes[topic]
        enough = math.ceil(_MIN_PROBE_SHARE * len(probes))
        likely = [other for other, count in votes.items() if count >= enough]
        return sorted(likely, key=votes.__getitem__, reverse=True)[:_CANDIDATES]

    def are_among_copies(self, topic: int, other: int) -> bool:
        """The two differ by little more than a name. Among many such no word is rare, so words are only counted."""
        size = self.sizes[topic]
        if abs(size - self.sizes[other]) > _OWN_TERMS or len(self.sizes) < _MANY:
            return False
        shared = frozenset(self._terms(topic)).intersection(self._terms(other))
        is_same = size - len(shared) <= min(max(_OWN_TERMS, size / 10), size / 4)
        return is_same and min(len(self._holders[term]) for term in shared) >= _MANY

    def overlap(self, topic: int, other: int, at_least: float = 0.0) -> Overlap | None:
        """None if the share is below `at_least`."""
        own = self._terms(topic)
        shared, whole = frozenset(own).intersection(self._terms(other)), self._whole(topic)
        if not shared or (share := self.weight(shared) / whole) < at_least:
            return None
        # The other's length, in units of all the remaining topics together.
        length = self.sizes[other] / max(self._total - self.sizes[other] - self.sizes[topic], 1)
        chance = 0.0
        for term in own:
            elsewhere = len(self._holders[term]) - 1 - (term in shared)
            chance -= self.rarity(term) * math.expm1(-elsewhere * length)
        return Overlap(share, chance / whole, shared)
