"""The friends behind forecasts, for one pair or for very many."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.models.base import Forecaster
from swaygraph.times import ALWAYS
from swaygraph.utils.arrays import Floats, cut


class Causes(NamedTuple):
    """`own` has each pair's part that needs no friend.

    `friends` has a row per exposure, by pair and then largest first: the number of the `pair`, and
    the friend's `user`, `acted_at`, `contribution`, `influence` and `together`.
    """

    own: Floats
    friends: pd.DataFrame


def causes(forecaster: Forecaster, pairs: Pairs, horizon: int) -> Causes:
    history = forecaster.history
    own, (contribution, influence, together) = np.zeros(len(pairs)), np.zeros((3, len(pairs.tie)))
    for rows in cut(1 + pairs.count, exposures.BLOCK / 4):
        theirs = slice(pairs.start[rows.start], pairs.start[rows.stop])
        parts = forecaster.explain(pairs.take(rows), horizon)
        own[rows], contribution[theirs], influence[theirs], together[theirs] = parts
    acted_at = pd.Series(pairs.time, dtype="Int64").where(pairs.time > ALWAYS)
    friends = pd.DataFrame(
        {
            "pair": pairs.pair,
            "user": history.users.index[history.ties.source[pairs.tie]],
            "acted_at": pd.to_datetime(acted_at, unit="ms", utc=True),
            "contribution": contribution,
            "influence": influence,
            "together": together,
        }
    )
    return Causes(own, friends.iloc[np.lexsort((-contribution, pairs.pair))])
