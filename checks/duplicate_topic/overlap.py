"""Measures how much of one topic another already says, without comparing every pair."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_PROBE_BUDGET = 400
"""How many holders of a topic's rarest terms are visited to find its candidates. This bounds the cost of a topic."""
_MIN_PROBES = 10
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
    shared: Sequence[str]
    """Rarest first."""

    @property
    def excess(self) -> float:
        return self.share - self.chance


class Corpus:
    """The topics of a store, by their positions. Each is given as its distinct terms with spaces between."""

    def __init__(self, profiles: Sequence[str], subjects: Sequence[int] | None = None) -> None:
        """With `subjects`, only those topics can be measured, and only their terms are indexed."""
        self._profiles = profiles
        self._sizes = [profile.count(" ") + 1 for profile in profiles]
        self._total = sum(self._sizes)
        wanted = None if subjects is None else {term for subject in subjects for term in self.terms(subject)}
        self._holders: dict[str, list[int]] = defaultdict(list)
        for position, profile in enumerate(profiles):
            for term in profile.split() if wanted is None else wanted.intersection(profile.split()):
                self._holders[term].append(position)
        # A term that only the measured topic holds weighs no more than one that it shares with one other.
        self._weights = {
            term: math.log((len(profiles) + 1) / (max(len(holders), 2) - 0.5))
            for term, holders in self._holders.items()
        }

    @property
    def noise(self) -> float:
        """The overlap that `chance` cannot account for.

        A few topics do not show which words are common, and among thousands one is bound to be alike by luck.
        """
        topics = len(self._profiles)
        return _NOISE_OF_A_PAIR / max(topics - 1, 1) + _NOISE_OF_A_CROWD * math.log10(max(topics / _CROWD, 1))

    def weight(self, terms: Iterable[str]) -> float:
        return sum(map(self._weights.__getitem__, sorted(terms)))

    def terms(self, topic: int) -> list[str]:
        return self._profiles[topic].split()

    def size(self, topic: int) -> int:
        return self._sizes[topic]

    def candidates(self, topic: int) -> Iterator[int]:
        """The few topics that hold most of its rarest terms. An original cannot lack them."""
        votes: Counter[int] = Counter()
        probes = visited = 0
        for holders in sorted(map(self._holders.__getitem__, self.terms(topic)), key=len):
            if visited > _PROBE_BUDGET and probes >= _MIN_PROBES:
                break
            if len(holders) > 1:
                votes.update(holders[:_PROBE_BUDGET])
                probes, visited = probes + 1, visited + len(holders)
        del votes[topic]
        enough = _MIN_PROBE_SHARE * probes
        if max(votes.values(), default=0) >= enough:  # Most topics have no candidate, and this is quicker to learn.
            yield from (other for other, count in votes.most_common(_CANDIDATES) if count >= enough)

    def overlap(self, topic: int, other: int, at_least: float = 0.0) -> Overlap | None:
        """None if the share is below `at_least`."""
        own, weight = self.terms(topic), self._weights.__getitem__
        shared = sorted(set(own).intersection(self.terms(other)))
        whole = sum(map(weight, own))
        if not shared or (share := sum(map(weight, shared)) / whole) < at_least:
            return None
        # The other's length, in units of all the remaining topics together.
        length = self._sizes[other] / max(self._total - self._sizes[other] - self._sizes[topic], 1)
        held = set(shared)
        elsewhere = ((term, len(self._holders[term]) - 1 - (term in held)) for term in own)
        chance = sum(weight(term) * (1 - math.exp(-count * length)) for term, count in elsewhere) / whole
        return Overlap(share, chance, sorted(shared, key=weight, reverse=True))
