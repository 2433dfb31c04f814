"""The evidence that the classic models count."""

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.models.classic.base import elapsed
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Ints


def propagations(history: History, equal_times: bool) -> tuple[Pairs, Ints, Ints]:
    """The exposed pairs that were done, their exposures' delays, and each tie's tries in all."""
    tries, parts = np.zeros(len(history.live), dtype=np.int64), []
    for pairs in exposures.in_blocks(history, equal_times=equal_times):
        np.add.at(tries, pairs.tie, 1)
        parts.append(pairs.take(pairs.adopted < NEVER))
    done = Pairs.concat(parts)
    return done, elapsed(done.time, done.adopted[done.pair]), tries
