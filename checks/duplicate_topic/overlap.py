"""Measures how much of one topic another already says, without comparing every pair."""

import math
import re
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import NamedTuple

from memtend.notes.document import Document, per_note
from memtend.stores.store import Store
from memtend.text.words import distinct_terms

_PROBE_BUDGET = 300
"""So many holders of a topic's rarest terms are visited to find its candidates, which bounds the cost of a topic."""
_MIN_PROBES = 10
_MANY = 4
_OWN_TERMS = 3
_CANDIDATES = 12
_MIN_PROBE_SHARE = 0.25
_NOISE_OF_A_PAIR = 0.1
_NOISE_OF_A_CROWD = 0.07
"""This is added for each tenfold growth past `_CROWD` topics."""
_CROWD = 150
_LARGE = 300
"""Fewer documents are quicker to go through than to keep a table of."""
_MAX_DRIFT = 0.05
"""A kept table is made anew once it lacks this share of the documents."""
_WIKILINK = r"\[\[[^\s\[\]][^\[\]\n]{0,200}\]\]"
_TAIL = r"\[(?<!\[\[)[a-z][a-z_-]{1,30}: [^\[\]]{1,2000}\](?!\()"
_LINK_TO_A_NOTE = r"\[[^\[\]\n]{0,200}\]\([^()\s]{1,200}\.md(?:#[^()\s]{0,100})?\)"


class Overlap(NamedTuple):
    share: float
    """The other topic holds this share of the topic's terms, by weight."""
    chance: float
    """Any topic of the other's length would hold this share, for being written about the same project."""
    shared: frozenset[str]

    @property
    def excess(self) -> float:
        return self.share - self.chance


class Corpus:
    """Holds the terms of a store's topics, which it knows by their positions."""

    def __init__(
        self, terms: Callable[[int], Sequence[str]], holders: Mapping[str, Sequence[int]], sizes: Sequence[int]
    ) -> None:
        """Takes the distinct `terms` of a topic, the `holders` of a term, and how many terms each topic has."""
        self._terms, self._holders, self.sizes = terms, holders, sizes
        self._total = sum(sizes)
        self.rarity = cache(self._rarity)
        self._whole = cache(lambda topic: self.weight(terms(topic)))
        # `chance` cannot account for this much overlap: a few topics do not show which words are common, and among
        # thousands one is bound to be alike by luck.
        crowding = math.log10(max(len(sizes) / _CROWD, 1))
        self.noise = _NOISE_OF_A_PAIR / max(len(sizes) - 1, 1) + _NOISE_OF_A_CROWD * crowding

    def _rarity(self, term: str) -> float:
        """A term that only the measured topic holds weighs no more than one that it shares with one other.

        The root keeps a few rare names from deciding alone: other facts about the same code share those too.
        """
        return math.sqrt(math.log((len(self.sizes) + 1) / (max(len(self._holders[term]), 2) - 0.5)))

    def holding(self, terms: Iterable[str]) -> set[int]:
        """Returns the topics that have every one of these terms."""
        rarest, *others = sorted((self._holders[term] for term in terms), key=len) or [()]
        return set(rarest).intersection(*others)

    def weight(self, terms: Iterable[str]) -> float:
        return math.fsum(map(self.rarity, terms))  # Unlike `sum`, it gives the same in any order.

    def candidates(self, topic: int) -> list[int]:
        """Returns the few topics that hold most of its rarest terms. An original cannot lack them."""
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
        """Tells whether the two differ by little more than a name. Among many copies no word is rare to weigh."""
        size = self.sizes[topic]
        if abs(size - self.sizes[other]) > _OWN_TERMS or len(self.sizes) < _MANY:
            return False
        shared = frozenset(self._terms(topic)).intersection(self._terms(other))
        is_same = size - len(shared) <= min(max(_OWN_TERMS, size / 10), size / 4)
        return is_same and min(len(self._holders[term]) for term in shared) >= _MANY

    def overlap(self, topic: int, other: int, at_least: float = 0.0) -> Overlap | None:
        """Returns None if the share is below `at_least`."""
        own = self._terms(topic)
        shared, whole = frozenset(own).intersection(self._terms(other)), self._whole(topic)
        if not shared or (share := self.weight(shared) / whole) < at_least:
            return None
        # This is the other's length, in units of all the remaining topics together.
        length = self.sizes[other] / max(self._total - self.sizes[other] - self.sizes[topic], 1)
        chance = 0.0
        for term in own:
            elsewhere = len(self._holders[term]) - 1 - (term in shared)
            chance -= self.rarity(term) * math.expm1(-elsewhere * length)
        return Overlap(share, chance / whole, shared)


class _Table(NamedTuple):
    """Holds the postings of an earlier run. Documents are numbered as they stand in `identities`."""

    identities: Sequence[str] = ()
    sizes: Sequence[int] = ()
    holders: Mapping[str, bytes] = {}
    """The numbers of each key's holders are packed, since that loads many times faster than lists."""


class Postings(dict[str, list[int]]):
    """Maps any key to the positions of the documents that hold it, so that a commit need not go through them all."""

    def __init__(self, documents: Sequence[Document], kind: str, keys: Callable[[Document], Collection[str]]) -> None:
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
        """This says how many keys each document has."""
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
            # Nothing is kept of a document without an identity: it may hold a credential.
            kept = ((key, array("I", filter(identities.__getitem__, all_))) for key, all_ in self._fresh.items())
            packed = {key: holders.tobytes() for key, holders in kept if holders}
            cache.put(kind, "", _Table(identities, self.sizes, packed), alone=True)

    def __missing__(self, key: str) -> list[int]:
        holders = self._fresh.get(key, [])
        if kept := self._table.holders.get(key):
            holders = sorted([*map(self._positions.__getitem__, array("I", kept)), *holders])
            del holders[: bisect_left(holders, 0)]  # These documents are gone or changed.
        self[key] = holders
        return holders


def corpus_of(store: Store) -> Corpus:
    notices, topics = store.layout.boilerplate, store.topics
    holders = Postings(topics, f"terms of {store.root} {notices}", lambda topic: terms_of(topic, notices))
    return Corpus(lambda position: terms_of(topics[position], notices), holders, holders.sizes)


@per_note
def terms_of(topic: Document, notices: tuple[str, ...]) -> list[str]:
    return distinct_terms(f"{_label(topic)}\n{compared_text(topic, notices)}")


def compared_text(topic: Document, notices: tuple[str, ...]) -> str:
    """Returns its body without `[source: …]` tails and links to notes, which neighbours share whatever they say."""
    body = topic.prose(notices)
    for pattern in (_TAIL, _WIKILINK, _LINK_TO_A_NOTE) if "]" in body else ():
        body = re.sub(pattern, " ", body)
    return body


def label_terms(topic: Document) -> set[str]:
    """Returns the terms of its name and description."""
    return set(distinct_terms(_label(topic)))


def _label(topic: Document) -> str:
    return f"{topic.outline.description} {topic.outline.name.replace('_', ' ').replace('-', ' ')}"
