"""How long after a friend's action something follows: a density, constant within bins."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.utils.arrays import Array, Floats, Ints

MINUTE = 1 / 1440  # in days, like all here
TOGETHER = 240 * MINUTE  # how far apart two people may log one outing
LONGEST = 128  # what follows later than this cannot be told from shared taste

_EDGES = np.array([0, *MINUTE * np.array([1, 4, 15, 60, 240]), *2.0 ** np.arange(-1, 8)])
_FIRST_GUESS = np.cumsum([0, 0.2, 0.3, 0.5, 1, 2, 3, 4, 6, 7, 7, 5, 3, 1, 0.3])


class Delays(NamedTuple):
    """Bin k runs from edges[k] to edges[k + 1], and has shares[k] of the whole."""

    edges: Floats
    shares: Floats

    @classmethod
    def between(cls, shortest: float, longest: float, tick: float) -> Self:
        """A first guess. A gap of n ticks of a coarse clock stands for n - 1/2 to n + 1/2."""
        edges = np.array([shortest, *_EDGES[(shortest < _EDGES) & (longest > _EDGES)], longest])
        edges = np.unique(np.where(edges > 0, (np.round(edges / tick) + 0.5) * tick, 0))
        shares = np.diff(np.interp(edges, _EDGES, _FIRST_GUESS)) + 0.1
        return cls(edges, shares / shares.sum())

    @property
    def middles(self) -> Floats:
        return np.asarray(np.sqrt(np.maximum(self.edges[:-1], self.edges[1] / 8) * self.edges[1:]))

    @property
    def densities(self) -> Floats:
        """Per day in each bin; and 0, last, for the delays outside them."""
        return np.append(self.shares / np.diff(self.edges), 0)

    def bin_of(self, days: Floats) -> Ints:
        return np.searchsorted(self.edges, days, side="right") - 1

    def share_within(self, days: Floats) -> Floats:
        """The part of the whole that has arrived after some days."""
        return np.asarray(np.interp(days, self.edges, np.append(0, np.cumsum(self.shares))))

    def refitted(self, found: Array, expected: Floats | float = 1) -> Self:
        """From the actions put down to each bin, and those that all of the density would bring."""
        shares = (found + 0.5 / len(found)) / (expected + 1e-9)
        return self._replace(shares=shares / shares.sum())
