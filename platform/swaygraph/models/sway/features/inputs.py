"""A snapshot, as the forecasting network sees it."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.models.sway import delays
from swaygraph.models.sway.attribution import TieEstimates
from swaygraph.models.sway.features.activity import item_table, user_table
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
        self._strength, self._delay = estimates.moments.strength, estimates.hyperparameters.delay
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

    def influence_rate(self, pairs: Pairs, time: Ints) -> Floats:
        """Per exposure, the friend's influence per day, at a time for each pair."""
        density = np.append(self._delay / delays.WIDTHS, 0)
        bins = delays.bin_of(_days_after(pairs, time))
        return np.asarray(self._strength[pairs.tie] * density[bins])

    def influence(self, pairs: Pairs, time: Ints) -> Floats:
        """Per exposure, the friend's influence that has yet to arrive, and will by that time."""
        before, after = (
            delays.share_within(self._delay, _days_after(pairs, moment))
            for moment in (self._start(pairs.item), time)
        )
        return self._strength[pairs.tie] * (after - before)

    def _start(self, item: Ints) -> Ints:
        return self.history.open_window(item, 0)[0]

    def _curves(self, item: Ints, time: Ints) -> Floats:
        to_close = np.minimum(time - lookup(self.history.closes, item, NEVER), 0)
        since = np.column_stack([*[time - self._start(item)] * len(_FADES), to_close])
        return np.asarray(np.exp(np.maximum(-since / self._scales, -40)))


def _days_after(pairs: Pairs, time: Ints) -> Floats:
    return (time[pairs.pair] - pairs.time) / DAY
