"""Reverse-reachable sets, and the seeds that cover most of them.

A set holds those who would bring one user along in one random world. So the share of sets that
some seeds cover, times the number of users, estimates their spread.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from swaygraph.spread import walks
from swaygraph.spread.network import Network
from swaygraph.utils.arrays import Bools, Floats, Ints, offsets
from swaygraph.utils.jit import kernel


class Sampler:
    """Draws sets, each of which keeps only its `wanted` members."""

    def __init__(
        self, network: Network, wanted: Bools, key: tuple[int, int], threads: int | None
    ) -> None:
        self.wanted = wanted
        self._links, self._key, self._threads = network.inward, key, threads
        # Taking the users in turn is less noisy than drawing them, and the same bounds hold.
        self._roots = np.random.default_rng(key).permutation(network.size).astype(np.int32)

    def draw(self, draws: range) -> Iterator[tuple[Ints, Ints, Ints, int]]:
        return walks.in_threads(self._block, draws, self._key, self._threads)

    def covered(self, count: int, accept_rate: float) -> float:
        """How many of `count` sets have, on average, a member who accepts. None is kept."""
        return sum(
            accept_rate * len(alone) + float((1 - (1 - accept_rate) ** sizes).sum())
            for alone, _, sizes, _ in self.draw(range(count))
        )

    def _block(self, draws: range, state: walks.RngState) -> tuple[Ints, Ints, Ints, int]:
        roots = self._roots[np.arange(draws.start, draws.stop) % len(self._roots)]
        return walks.backward(self._links, len(self._roots), roots, self.wanted, state)


class Cover(NamedTuple):
    """Seeds in the order chosen, the sets that they cover, and the most that any as many could."""

    seeds: Ints
    covered: float
    ceiling: float


class ReachableSets:
    """The sets drawn so far. Where ties are weak most have one member, and are only counted."""

    def __init__(self, sampler: Sampler) -> None:
        self.drawn = self.steps = 0
        self._sampler = sampler
        self._alone = np.zeros(len(sampler.wanted))
        self._members = [np.zeros(0, np.int32)]
        self._sizes = [np.zeros(0, np.int32)]

    @property
    def held(self) -> int:
        return sum(map(len, self._members))

    def grow(self, count: int) -> None:
        for alone, members, sizes, steps in self._sampler.draw(range(self.drawn, count)):
            np.add.at(self._alone, alone, 1.0)
            self._members.append(members)
            self._sizes.append(sizes)
            self.steps += steps
        self.drawn = count

    def cover(self, k: int, accept_rate: float) -> Cover:
        """Greedily. Each seed in a set covers `accept_rate` of what is left of it."""
        self._members = [np.concatenate(self._members)]
        members, start = self._members[0], offsets(np.concatenate(self._sizes))
        sets, first_set = _sets_by_member(members, start, len(self._alone))
        gain = np.where(self._sampler.wanted, self._alone + np.diff(first_set), -np.inf)
        left = np.ones(len(start) - 1)
        seeds, covered, ceiling = np.empty(k, np.int32), 0.0, _largest(gain, k) * accept_rate
        for rank in range(k):
            seeds[rank] = best = gain.argmax()
            covered += gain[best] * accept_rate
            gain[best] = -np.inf
            own_sets = sets[first_set[best] : first_set[best + 1]]
            _discount(own_sets, members, start, accept_rate, left, gain)
            # Gains only fall, so every step gives a ceiling. A few of them are nearly as tight.
            if rank + 1 == k or (rank + 1).bit_count() == 1:
                ceiling = min(ceiling, covered + _largest(gain, k) * accept_rate)
        return Cover(seeds, covered, min(ceiling, covered / (1 - 1 / np.e)))


def _largest(gain: Floats, count: int) -> float:
    return float(np.partition(gain, -count)[-count:].clip(0).sum())


@kernel
def _sets_by_member(members: Ints, start: Ints, users: int) -> tuple[Ints, Ints]:
    """User u is in the sets from first[u] to first[u + 1]."""
    first = np.zeros(users + 1, np.int64)
    for member in members:
        first[member] += 1
    first, sets = np.cumsum(first), np.empty(len(members), np.int32)
    for number in range(len(start) - 1):
        for row in range(start[number], start[number + 1]):
            first[members[row]] -= 1
            sets[first[members[row]]] = number
    return sets, first


@kernel
def _discount(
    sets: Ints, members: Ints, start: Ints, accept_rate: float, left: Floats, gain: Floats
) -> None:
    for number in sets:
        taken = left[number] * accept_rate
        if taken > 0:
            left[number] -= taken
            for row in range(start[number], start[number + 1]):
                gain[members[row]] -= taken
