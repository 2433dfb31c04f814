"""What the cascade models share: they answer queries, and forecasts follow from that."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import pair_codes
from swaygraph.models.base import C, Forecaster, Horizon, Model, mean_by_tie
from swaygraph.models.cascades.timeline import Queries, Timeline
from swaygraph.snapshot import Snapshot
from swaygraph.times import DAY, HOUR
from swaygraph.utils.arrays import Floats, Ints, find, lookup, uniform

_EXPOSURES_WEIGHED = 1_000_000


class CascadeModel(Model[C]):
    """Its `state` has the sorted `user_key`, and its forecaster is a CascadeForecaster."""


class CascadeForecaster(Forecaster):
    calibration_slopes = (1.0, 1.0)  # a steeper one could make a longer horizon less likely

    def __init__(self, model: Model[Any], snapshot: Snapshot) -> None:
        super().__init__(model, snapshot)
        self.timeline = Timeline(self.history, model.seed)
        self._known_as = find(model.state["user_key"], self.history.user_keys)

    @abstractmethod
    def hazard(self, queries: Queries, length: Ints) -> Floats:
        """The expected number of joins within `length` of now. It never falls as that grows."""

    def next_scores(self, queries: Queries) -> Floats:
        """The log of each user's chance to be the very next, up to a constant."""
        return np.asarray(np.log(self.hazard(queries, np.full(len(queries.user), HOUR)) + 1e-300))

    def known_as(self, user: Ints) -> Ints:
        """The users' rows in the fitted model, or -1."""
        return lookup(self._known_as, user, -1)

    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        start, end = self.history.open_window(pairs.item, horizon)
        length = np.maximum(end - start, 1)
        hazard = self.hazard(self.timeline.at_present(pairs.user, pairs.item), length)
        return np.asarray(np.log(hazard * DAY / length + 1e-15))

    def edges(self, horizon: int) -> pd.DataFrame:
        """A tie's mean effect: the forecast just after the friend joined, against just before."""
        history, timeline = self.history, self.timeline
        done = np.diff(history.action_start)[history.ties.source]
        chance = np.minimum(1, _EXPOSURES_WEIGHED / max(len(done), 1) / done.clip(1))
        parts = []
        for pairs in exposures.in_blocks(history):
            keys = history.user_keys[pairs.user], history.item_keys[pairs.item]
            some = pairs.keep_exposures(uniform(*keys)[pairs.pair] < chance[pairs.tie])
            parts.append(some.take(some.count > 0))
        pairs = Pairs.concat(parts)

        codes = pair_codes(timeline.user, timeline.item)
        order = np.argsort(codes)
        friend, item = history.ties.source[pairs.tie], pairs.item[pairs.pair]
        event = order[find(codes[order], pair_codes(friend, item))]
        after = timeline.after(event, pairs.user[pairs.pair])
        before, length = after._replace(seen=after.seen - 1), np.full(len(event), horizon)
        gain = self.hazard(after, length) - self.hazard(before, length)
        effect = -np.expm1(-np.maximum(gain * np.exp(self.model.calibration.exposed[0]), -1))
        return mean_by_tie(len(done), [(pairs.tie, effect)])
