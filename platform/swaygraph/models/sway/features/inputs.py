"""A snapshot, as the forecasting network sees it."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.models.sway.attribution import TieEstimates
from swaygraph.models.sway.features.activity import ITEM_FEATURES, USER_FEATURES, item_table
from swaygraph.models.sway.features.collaborative import PEER_FEATURES, PeerFeatures
from swaygraph.models.sway.features.factors import FACTOR_FEATURES, FactorFeatures
from swaygraph.models.sway.features.geo import GEO_FEATURES, GeoFeatures
from swaygraph.models.sway.features.labels import LABEL_FEATURES, LabelFeatures
from swaygraph.models.sway.features.layout import SideLayout
from swaygraph.models.sway.features.side import (
    SideFeatures,
    SideTables,
    exposure_feature_names,
    pair_feature_names,
)
from swaygraph.models.sway.features.tables import FeatureTables
from swaygraph.models.sway.features.ties import TIE_FEATURES, TieFeatures
from swaygraph.models.sway.features.transitions import TRANSITION_FEATURES
from swaygraph.models.sway.features.weekly import WEEKLY_FEATURES, WeeklyFeatures
from swaygraph.models.sway.hyperparameters import Hyperparameters
from swaygraph.times import DAY, NEVER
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
    PEER_FEATURES,
    TRANSITION_FEATURES,
    FACTOR_FEATURES,
    WEEKLY_FEATURES,
    GEO_FEATURES,
    LABEL_FEATURES,
)
EXPOSURE_FEATURES = _spelled_out(TIE_FEATURES)


def feature_names(layout: SideLayout) -> tuple[list[str], list[str]]:
    """Of a pair, and of an exposure."""
    return (
        PAIR_FEATURES + _spelled_out(*pair_feature_names(layout)),
        EXPOSURE_FEATURES + _spelled_out(*exposure_feature_names(layout)),
    )


class RateInputs(NamedTuple):
    """`pair` and the number of `friends` have a row per pair; `exposure` has one per exposure."""

    pair: Floats
    friends: Ints
    exposure: Floats


def user_batches(pairs: Pairs) -> list[Ints]:
    """The pairs' numbers in the order of their users, in batches that stay in the cache."""
    order = sort_order(pairs.user)
    return [order[rows] for rows in cut(1 + pairs.count[order], _AT_ONCE)]


def _side_by_side(columns: list[Floats]) -> Floats:
    blocks = [block[:, None] if block.ndim == 1 else block for block in columns]
    return np.concatenate(blocks, axis=1, dtype=np.float32)


class Features:
    """Of the whole history that the `tables` came from, or of a subgraph of a later one."""

    def __init__(
        self,
        tables: FeatureTables,
        history: History,
        at: Positions,
        hyperparameters: Hyperparameters,
        horizon: int,
        side: SideFeatures | None,
    ) -> None:
        self.tables, self.side, self.history, self._at = tables, side, history, at
        self._pulls = [
            (tables.ties.influence, hyperparameters.delays),
            (tables.ties.together, hyperparameters.together_gaps),
        ]
        self._scales = np.append(_FADES * horizon, -_BUILD_UP)
        self._units = np.minimum(np.abs(self._scales), horizon)
        self._items = item_table(history, horizon, tables.categories, tables.adopters[at.users])
        self._peers = PeerFeatures(tables.peers, history, at, horizon)
        self._factors = FactorFeatures(tables.factors, history, at)
        self._weekly = WeeklyFeatures(tables.weekly, history, at)
        self._geo = GeoFeatures(tables.places, history, at)
        self._category = LabelFeatures(tables.category_tastes, "category", history, at.users)
        self._tags = LabelFeatures(tables.tag_tastes, "tags", history, at.users)
        self._tie_features = TieFeatures(tables.ties, history, at, horizon)

    @classmethod
    def of(cls, estimates: TieEstimates, horizon: int, layout: SideLayout) -> Self:
        history, tables = estimates.neighborhoods.history, FeatureTables.of(estimates, horizon)
        at, side = Positions.in_itself(history), None
        if layout:
            side_tables = SideTables.of(history, layout, horizon)
            side = SideFeatures(side_tables, layout, history, at, horizon)
        return cls(tables, history, at, estimates.hyperparameters, horizon, side)

    def inputs(self, pairs: Pairs) -> RateInputs:
        """It is fastest when each user's pairs stand together."""
        tables, here = self.tables, (pairs.user, pairs.item)
        saved = self._at.users[pairs.user], self._at.items[pairs.item]
        columns = [
            tables.users.take(saved[0], axis=0),
            self._items.take(pairs.item, axis=0),
            *self._peers.features(*here),
            *tables.transitions.features(*saved),
            *self._factors.features(*here),
            *self._weekly.features(*here),
            *self._geo.features(*here),
            *self._category.features(*here),
            *self._tags.features(*here),
        ]
        exposure = self._tie_features.features(pairs)
        if self.side:
            columns += self.side.features(*here)
            exposure = _side_by_side([exposure, *self.side.of_exposures(pairs)])
        return RateInputs(_side_by_side(columns), pairs.count, exposure)

    def heights(self, item: Ints, time: Ints) -> Floats:
        """The height of each curve at a time, per day."""
        return np.asarray(self._curves(item, time) * DAY / self._units)

    def areas(self, item: Ints, time: Ints) -> Floats:
        """The area under each curve from now, or from the item's opening, until a time."""
        fall = self._curves(item, self._start(item)) - self._curves(item, time)
        return np.asarray(fall * self._scales / self._units)

    def pull_rate(self, pairs: Pairs, time: Ints) -> Floats:
        """Per exposure, influence and going together per day, at a time for each pair."""
        days, tie = self._days_after(pairs, time), self._at.ties[pairs.tie]
        rates = (x[tie] * delays.densities[delays.bin_of(days)] for x, delays in self._pulls)
        return np.asarray(sum(rates))

    def pulls(self, pairs: Pairs, time: Ints) -> list[Floats]:
        """Per exposure, the influence and the going together that will yet arrive by that time."""
        before, after = (self._days_after(pairs, at) for at in (self._start(pairs.item), time))
        tie = self._at.ties[pairs.tie]
        return [
            strength[tie] * (delays.share_within(after) - delays.share_within(before))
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
