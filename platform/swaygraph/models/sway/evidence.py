"""What the history says about each tie, gathered in one pass over the exposures."""

from typing import NamedTuple

import numpy as np

from swaygraph import exposures
from swaygraph.arrays import Floats, Ints, find
from swaygraph.history import History, pair_codes
from swaygraph.jit import kernel
from swaygraph.models.sway import delays
from swaygraph.times import DAY, NEVER


class Evidence(NamedTuple):
    """`tries` [ties, bins] counts the exposures that stayed undecided through each delay bin.

    The rest has a row per exposure that an action soon followed, sorted by `tie`. `action` is a
    row of History.actions.
    """

    tries: Floats
    tie: Ints
    action: Ints
    bin: Ints
    days: Floats


def gather_evidence(history: History) -> Evidence:
    tries = np.zeros((len(history.ties.source), delays.BINS), dtype=np.float32)
    codes = pair_codes(history.actions.user, history.actions.item)
    followed = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    for pairs in exposures.in_blocks(history):
        pairs = pairs.keep_exposures(pairs.time >= history.began)  # undated ones say nothing
        end = np.minimum(np.minimum(pairs.adopted, history.as_of), history.closes[pairs.item])
        days = (end[pairs.pair] - pairs.time) / DAY
        _add_tries(tries, pairs.tie, days, delays.EDGES)
        rows = np.flatnonzero((pairs.adopted[pairs.pair] < NEVER) & (days < delays.EDGES[-1]))
        rows = rows[np.argsort(pairs.tie[rows], kind="stable")]
        pair = pairs.pair[rows]
        action = find(codes, pair_codes(pairs.user[pair], pairs.item[pair]))
        followed.append((pairs.tie[rows], action, days[rows]))
    tie, action, days = map(np.concatenate, zip(*followed, strict=True))
    return Evidence(tries, tie, action, delays.bin_of(days), days)


@kernel
def _add_tries(tries: Floats, tie: Ints, days: Floats, edges: Floats) -> None:
    for row in range(len(tie)):
        for k in range(len(edges) - 1):
            passed = (days[row] - edges[k]) / (edges[k + 1] - edges[k])
            tries[tie[row], k] += min(max(passed, 0.0), 1.0)
