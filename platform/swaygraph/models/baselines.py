"""The two cheap baselines that any model should beat. They count; calibration does the rest."""

from typing import Literal

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.trends import recent_activity
from swaygraph.models.base import Config, Forecaster, Horizon, Model
from swaygraph.models.classifier import Classifier
from swaygraph.snapshot import Snapshot
from swaygraph.times import DAY, NEVER
from swaygraph.utils.arrays import Bools, Floats, find, lookup


def base_rate(history: History) -> float:
    """First actions per user, item and day."""
    days = history.span / DAY
    return (len(history.actions.user) + 1) / ((history.n_users * history.n_items + 100) * days)


class FriendCount(Model[Config], Classifier):
    """The more of a user's friends have done an item, the likelier the user is to."""

    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        self.state = {"base_rate": np.array(base_rate(snapshot.history()))}

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return _FriendCounter(self, snapshot)

    def fit_examples(self, snapshot: Snapshot, pairs: Pairs, label: Bools) -> None:
        """There is only the threshold to learn."""

    def classify(self, snapshot: Snapshot, pairs: Pairs) -> Floats:
        return pairs.count.astype(float)


class _FriendCounter(Forecaster):
    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        return np.asarray(np.log(self.model.state["base_rate"] * (1 + pairs.count)))


class PopularityConfig(Config):
    of: Literal["items", "users"] = "items"


class Popularity(Model[PopularityConfig], Classifier):
    """The more people have done an item within the last horizon or so, the likelier anyone is.

    Or, of users: the more items someone has done, the likelier they are to do any.
    """

    config_type = PopularityConfig

    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        self.state = {"scale": np.array(horizon)}
        if self.config.of == "users":
            history = snapshot.history()
            by_key, done = np.argsort(history.user_keys), np.diff(history.action_start) + 1
            rates = base_rate(history) * done[by_key] * len(done) / max(done.sum(), 1)
            self.state = {"user_key": history.user_keys[by_key], "rate": rates}

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return (_TrendCounter if self.config.of == "items" else _HabitCounter)(self, snapshot)

    def fit_examples(self, snapshot: Snapshot, pairs: Pairs, label: Bools) -> None:
        """There is only the threshold to learn."""

    def classify(self, snapshot: Snapshot, pairs: Pairs) -> Floats:
        """How many other people ever did the item; or how many other items the user did."""
        history = snapshot.history()
        own = history.adoption_time(pairs.user, pairs.item) < NEVER
        if self.config.of == "users":
            return np.asarray(np.diff(history.action_start)[pairs.user] - own, dtype=float)
        return np.asarray(np.diff(history.cascade_start)[pairs.item] - own, dtype=float)


class _TrendCounter(Forecaster):
    def __init__(self, model: Popularity, snapshot: Snapshot) -> None:
        super().__init__(model, snapshot)
        scale = float(model.state["scale"])
        self._trend = recent_activity(self.history, scale)[1]
        self._user_days = (self.history.population + 100) * scale / DAY

    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        return np.asarray(np.log((lookup(self._trend, pairs.item, 0) + 0.05) / self._user_days))


class _HabitCounter(Forecaster):
    def __init__(self, model: Popularity, snapshot: Snapshot) -> None:
        super().__init__(model, snapshot)
        rates, row = model.state["rate"], find(model.state["user_key"], self.history.user_keys)
        self._scores = np.log(lookup(rates, np.append(row, -1), rates.min(initial=1e-3)))

    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        return np.asarray(self._scores[pairs.user])
