"""A snapshot, as the forecasting network sees it."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.models.sway.attribution import TieEstimates
from swaygraph.models.sway.delays import Delays
from swaygraph.models.sway.features.activity import (
    ITEM_FEATURES,
    USER_FEATURES,
    item_table,
    user_table,
)
from swaygraph.models.sway.features.collaborative import SimilarPeople, category_and_tags
from swaygraph.models.sway.features.factors import Factors, WeeklyActivity
from swaygraph.models.sway.features.geo import GeoFeatures
from swaygraph.models.sway.features.ties import TieFeatures
from swaygraph.models.sway.features.transitions import Transitions
from swaygraph.times import DAY, NEVER
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, cut, lookup, sort_order

# A rate over time is a mix of three curves that fade, and one that builds up to an item's closing.
_FADES = np.array([0.1, 0.7, 12])  # of the horizon that the model is fitted for
_BUILD_UP = 5 * DAY
CURVES = len(_FADES) + 1
_AT_ONCE = 60_000


def _spelled_out(*groups: str) -> list[str]:
    """The name `a:2` stands for two columns, a_1 and a_2."""
    words = (word.partition(":") for group in groups for word in group.split())
    return [f"{name}_{k + 1}" if n else name for name, _, n in words for k in range(int(n or 1))]


# A model that was saved with other names is fitted again. Rename a feature whose meaning changes.
PAIR_FEATURES = _spelled_out(
    USER_FEATURES,
    ITEM_FEATURES,
    *(match.names for match in (SimilarPeople, Transitions, Factors, WeeklyActivity, GeoFeatures)),
    "category:5 tags:5",
)
EXPOSURE_FEATURES = _spelled_out(TieFeatures.names)


class RateInputs(NamedTuple):
    """`pair` and the number of `friends` have a row per pair; `exposure` has one per exposure."""

    pair: Floats
    friends: Ints
    exposure: Floats


def user_batches(pairs: Pairs) -> list[Ints]:
    """The pairs' numbers in the order of their users, in batches that stay in the cache."""
    order = sort_order(pairs.user)
    return [order[rows] for rows in cut(1 + pairs.count[order], _AT_ONCE)]


class PairFeatures(Protocol):
    def features(self, user: Ints, item: Ints) -> list[Floats]: ...


class Features:
    def __init__(self, estimates: TieEstimates, horizon: int) -> None:
        self.history = history = estimates.neighborhoods.history
        # A friend's action brings some to follow it, and some who were there to log it too.
        self._pulls: list[tuple[Floats, Delays]] = [
            (estimates.moments.strength, estimates.hyperparameters.delays),
            (
                estimates.together / (1 + estimates.together),
                estimates.hyperparameters.together_gaps,
            ),
        ]
        self._scales = np.append(_FADES * horizon, -_BUILD_UP)
        self._units = np.minimum(np.abs(self._scales), horizon)
        # First, since the factors need much memory for a while.
        makers: list[Callable[[History, int], Any]] = [Factors, Transitions, user_table, item_table]
        factors, next_items, self._users, self._items = threads.mapped(
            lambda make: make(history, horizon), makers
        )
        self._matches: tuple[PairFeatures, ...] = (
            SimilarPeople(estimates.neighborhoods, horizon),
            next_items,
            factors,
            WeeklyActivity(history),
            GeoFeatures(history, horizon),
            *category_and_tags(history, horizon),
        )
        self._tie_features = TieFeatures(estimates, horizon)

    def inputs(self, pairs: Pairs) -> RateInputs:
        """It is fastest when each user's pairs stand together."""
        columns = [self._users.take(pairs.user, axis=0), self._items.take(pairs.item, axis=0)]
        for match in self._matches:
            columns += match.features(pairs.user, pairs.item)
        blocks = [block[:, None] if block.ndim == 1 else block for block in columns]
        pair = np.concatenate(blocks, axis=1, dtype=np.float32)
        return RateInputs(pair, pairs.count, self._tie_features.features(pairs))

    def heights(self, item: Ints, time: Ints) -> Floats:
        """The height of each curve at a time, per day."""
        return np.asarray(self._curves(item, time) * DAY / self._units)

    def areas(self, item: Ints, time: Ints) -> Floats:
        """The area under each curve from now, or from the item's opening, until a time."""
        fall = self._curves(item, self._start(item)) - self._curves(item, time)
        return np.asarray(fall * self._scales / self._units)

    def pull_rate(self, pairs: Pairs, time: Ints) -> Floats:
        """Per exposure, influence and going together per day, at a time for each pair."""
        days = self._days_after(pairs, time)
        rates = (x[pairs.tie] * delays.densities[delays.bin_of(days)] for x, delays in self._pulls)
        return np.asarray(sum(rates))

    def pulls(self, pairs: Pairs, time: Ints) -> list[Floats]:
        """Per exposure, the influence and the going together that will yet arrive by that time."""
        before, after = (self._days_after(pairs, at) for at in (self._start(pairs.item), time))
        return [
            strength[pairs.tie] * (delays.share_within(after) - delays.share_within(before))
            for strength, delays in self._pulls
        ]

    def _days_after(self, pairs: Pairs, time: Ints) -> Floats:
        """A log that has a date has all of that date."""
        since = np.maximum(time[pairs.pair] - pairs.time, self.history.resolution / 2)
        return np.asarray(since / DAY)

    def _start(self, item: Ints) -> Ints:
        return self.history.open_window(item, 0)[0]

    def _curves(self, item: Ints, time: Ints) -> Floats:
        to_close = np.minimum(time - lookup(self.history.closes, item, NEVER), 0)
        since = np.column_stack([*[time - self._start(item)] * len(_FADES), to_close])
        return np.asarray(np.exp(np.maximum(-since / self._scales, -40)))
