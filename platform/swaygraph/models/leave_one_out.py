"""What each friend adds to a pair, found by leaving them out.

Doing so for each of k friends takes k * k exposures, which a hub cannot afford.
"""

from collections.abc import Callable

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.utils.arrays import Bools, Floats, Ints, cut, rank_within, uniform

_FEWEST_TRIED = 16


def sample_sizes(count: Ints, exact: int) -> Ints:
    """How many of each pair's friends to try: all, up to `exact`, and then fewer and fewer."""
    return np.asarray(np.minimum(count, np.maximum(exact**2 // count.clip(1), _FEWEST_TRIED)))


def marginal_effects(
    figure: Callable[[Pairs], Floats], history: History, pairs: Pairs, exact: int, seed: int
) -> Floats:
    """For each exposure, how far its pair's figure falls without it.

    Where a pair has more than `exact`, those outside a sample get the sample's mean.
    """
    wanted = sample_sizes(pairs.count, exact)
    tried = _sample(history, pairs, wanted, seed)
    effect, rows = figure(pairs)[pairs.pair], np.flatnonzero(tried)
    for some in cut(pairs.count[pairs.pair[rows]], 2 * exposures.BLOCK):
        effect[rows[some]] -= figure(pairs.without_each(rows[some]))
    mean = pairs.total(effect * tried) / wanted.clip(1)
    return np.where(tried, effect, mean[pairs.pair])


def _sample(history: History, pairs: Pairs, wanted: Ints, seed: int) -> Bools:
    """Drawn by keys, so that a pair gets the same sample in any company and any subgraph."""
    tried: Bools = (wanted == pairs.count)[pairs.pair]
    rows = np.flatnonzero(~tried)
    pair, friend = pairs.pair[rows], history.ties.source[pairs.tie[rows]]
    draw = uniform(history.user_keys[friend], history.item_keys[pairs.item[pair]], seed)
    tried[rows[np.lexsort((draw, pair))]] = rank_within(pair) < wanted[pair]
    return tried
