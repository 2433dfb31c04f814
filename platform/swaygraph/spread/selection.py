"""Choosing seeds, with the stopping rule of OPIM-C (Tang, Tang, Xiao and Yuan 2018).

One pool of sets picks the seeds, and bounds the best possible spread from above. Fresh sets bound
the seeds' own spread from below. Sampling stops once the ratio of the two is high enough.
"""

import math
from itertools import count
from typing import NamedTuple

import numpy as np

from swaygraph.spread.coverage import ReachableSets, Sampler
from swaygraph.spread.network import Network
from swaygraph.utils.arrays import Bools, Ints

TARGET = 1 - 1 / math.e - 0.05
CONFIDENCE = 0.999

# Sampling also stops here, which bounds time and memory. A member held takes about 20 bytes.
MOST_HELD, MOST_STEPS = 40_000_000, 200_000_000

# The guarantee alone is met by seeds that are visibly worse than the best; with this many sets
# behind the average seed, its gain is known to 2%.
_SETS_PER_SEED = 2_500
_SETS_TO_VERIFY = 10_000
# The pool only ever has one of these sizes, and at each either of the two bounds may fail.
_SIZES = np.geomspace(2**4, 2**28, 97).round().astype(int)
_LOG_RISK = math.log(2 * len(_SIZES) / (1 - CONFIDENCE))
_CHOOSING = 2  # the first random stream that simulations do not use


class Selection(NamedTuple):
    """With the chance CONFIDENCE, the seeds have at least `guarantee` of the best spread."""

    seeds: Ints
    guarantee: float


def choose_seeds(
    network: Network,
    k: int,
    eligible: Bools | None = None,
    accept_rate: float = 1.0,
    seed: int = 0,
    threads: int | None = None,
) -> Selection:
    """Up to `k` of the `eligible` users, best first. The others still pass influence on."""
    eligible = np.ones(network.size, bool) if eligible is None else eligible
    k, streams = min(k, int(eligible.sum())), count(_CHOOSING)
    pool = ReachableSets(Sampler(network, eligible, (seed, next(streams)), threads))
    wanted = float(_SETS_PER_SEED * k)
    while True:
        while pool.drawn < wanted and not _is_full(pool):
            pool.grow(int(_SIZES[_SIZES.searchsorted(min(wanted, 1.9 * pool.drawn))]))
        seeds, covered, ceiling = pool.cover(k, float(accept_rate))
        wanted = pool.drawn * min(_SETS_PER_SEED * k * accept_rate / (covered + 1e-9), 16)
        if wanted > pool.drawn and not _is_full(pool):
            continue
        if k == eligible.sum():
            return Selection(seeds, 1.0)

        chosen = np.bincount(seeds, minlength=network.size) > 0
        share = min(_SETS_TO_VERIFY / (covered + 1e-9), MOST_STEPS / pool.steps)
        fresh = math.ceil(share * pool.drawn)
        verifier = Sampler(network, chosen, (seed, next(streams)), threads)
        lowest = _at_least(verifier.covered(fresh, accept_rate)) / fresh
        guarantee = min(lowest / (_at_most(ceiling) / pool.drawn), 1.0)
        if guarantee >= TARGET or _is_full(pool):
            return Selection(seeds, guarantee)
        wanted = 2 * pool.drawn


def _is_full(pool: ReachableSets) -> bool:
    return 2 * pool.held > MOST_HELD or 2 * pool.steps > MOST_STEPS


def _at_least(covered: float) -> float:
    root = math.sqrt(covered + 2 * _LOG_RISK / 9) - math.sqrt(_LOG_RISK / 2)
    return max(max(root, 0) ** 2 - _LOG_RISK / 18, 0)


def _at_most(covered: float) -> float:
    return (math.sqrt(covered + _LOG_RISK / 2) + math.sqrt(_LOG_RISK / 2)) ** 2
