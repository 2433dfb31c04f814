"""The friends behind forecasts, for one pair or for very many."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.records import TEXT
from swaygraph.models.base import Forecaster
from swaygraph.times import ALWAYS
from swaygraph.utils.arrays import Floats, Ints, cut

Columns = dict[str, Any]
_UTC = pd.DatetimeTZDtype("ms", "UTC")


class Causes(NamedTuple):
    """`own` has each pair's part that needs no friend.

    `friends` has a row per exposure, by pair and then largest first: the number of the `pair`, and
    the friend's `user`, `acted_at`, `contribution`, `influence` and `together`.
    """

    own: Floats
    friends: Columns


def causes(forecaster: Forecaster, pairs: Pairs, horizon: int) -> Causes:
    history = forecaster.history
    own, (contribution, influence, together) = np.zeros(len(pairs)), np.zeros((3, len(pairs.tie)))
    for rows in cut(1 + pairs.count, exposures.BLOCK / 4):
        theirs = slice(pairs.start[rows.start], pairs.start[rows.stop])
        parts = forecaster.explain(pairs.take(rows), horizon)
        own[rows], contribution[theirs], influence[theirs], together[theirs] = parts
    friends = {
        "pair": pairs.pair,
        "user": history.users.index.array.take(history.ties.source[pairs.tie]),
        "acted_at": pairs.time,
        "contribution": contribution,
        "influence": influence,
        "together": together,
    }
    order = np.lexsort((-contribution, pairs.pair))
    return Causes(own, {name: column[order] for name, column in friends.items()})


def explanation(forecaster: Forecaster, pair: Pairs, horizon: int, forecast: float) -> Columns:
    """A row for the user's own habits, and then one for each friend. A forecast of 0 has none."""
    if not forecast:
        pair = pair.keep_exposures(np.zeros(len(pair.tie), bool))
    own, friends = causes(forecaster, pair, horizon)
    return {
        "cause": pd.array(["own habits", *["friend"] * len(pair.tie)], dtype=TEXT),
        "user": pd.array([None, *friends["user"]], dtype=TEXT),
        "acted_at": as_datetimes(np.append(ALWAYS, friends["acted_at"])),
        "contribution": np.append(own if forecast else 0.0, friends["contribution"]),
        **{name: np.append(np.nan, friends[name]) for name in ("influence", "together")},
    }


def as_datetimes(times: Ints) -> pd.api.extensions.ExtensionArray:
    """ALWAYS is no time."""
    return pd.array(np.where(times > ALWAYS, times, pd.NaT.value).view("datetime64[ms]"), _UTC)
