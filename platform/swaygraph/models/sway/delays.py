"""How long after a friend's action its influence arrives: a density, constant within bins."""

import numpy as np

from swaygraph.utils.arrays import Floats, Ints

# In days. What follows a friend's action later than this cannot be told from shared taste.
EDGES = np.array([0, 1 / 96, 1 / 24, 1 / 6, 0.5, 1, 2, 4, 8, 16, 32, 64])
WIDTHS = np.diff(EDGES)
MIDDLES = np.sqrt(np.maximum(EDGES[:-1], EDGES[1] / 8) * EDGES[1:])
BINS = len(WIDTHS)
FIRST_GUESS = np.array([1, 1, 2, 3, 4, 6, 7, 7, 5, 3, 1]) / 40


def bin_of(days: Floats) -> Ints:
    """BINS for a delay beyond the last bin."""
    return np.searchsorted(EDGES[1:], days, side="right")


def share_within(shares: Floats, days: Floats) -> Floats:
    """The part of all influence that has arrived after some days."""
    return np.asarray(np.interp(days, EDGES, np.concatenate([[0], np.cumsum(shares)])))
