"""The baselines that only count, and know an item's dates. Calibration does the rest."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.trends import recent_activity
from swaygraph.models.adoption_curve import AdoptionCurve, dates_of
from swaygraph.models.base import C, Config, Forecaster, Horizon, Model, SubgraphForecaster
from swaygraph.models.classifier import Classifier
from swaygraph.snapshot import Excerpt, Snapshot
from swaygraph.times import DAY, NEVER
from swaygraph.utils.array_files import flattened, nested
from swaygraph.utils.arrays import Array, Bools, Floats, find, lookup


def base_rate(history: History) -> float:
    """First actions per user, item and day."""
    days = history.span / DAY
    return (len(history.actions.user) + 1) / ((history.n_users * history.n_items + 100) * days)


class DatedForecaster(Forecaster):
    """A day on which items with the same dates get twice the mean actions counts as two."""

    def __init__(self, model: Model[Any], snapshot: Snapshot, curve: AdoptionCurve) -> None:
        super().__init__(model, snapshot)
        self._curve, self._dates = curve, dates_of(self.history)
        self._dated = np.asarray(~np.isnan(self._dates).all(axis=0))

    def arrays(self) -> dict[str, Array]:
        return flattened(self._curve, "curve.")

    def open_days(self, pairs: Pairs, horizon: Horizon) -> Floats:
        start, end = self.history.open_window(pairs.item, horizon)
        days, rows = (end - start) / DAY, np.flatnonzero(self._dated[pairs.item])
        dates = self._dates[:, pairs.item[rows]]
        days[rows] = self._curve.expected(self.history, dates, start[rows], end[rows])
        days[rows] /= self._curve.mean
        return days

    def popularity(self, scale: float) -> Floats:
        """Each item's first actions in one of `open_days`, judged by the last `scale` or so."""
        trend = np.append(recent_activity(self.history, scale)[1], 0) + 0.05
        appeal = self._curve.appeal(self.history, self._dates, self.history.as_of - int(2 * scale))
        return np.where(self._dated, appeal * self._curve.mean, trend / (scale / DAY))


class _Counter(Model[C], Classifier):
    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        self.state = self._counted(snapshot.history(), horizon) | {"knows_dates": np.array(True)}

    @abstractmethod
    def _counted(self, history: History, horizon: int) -> dict[str, Array]: ...

    @property
    @abstractmethod
    def _forecaster_type(self) -> type[DatedForecaster]: ...

    def is_outdated(self) -> bool:
        return "knows_dates" not in self.state

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return self._forecaster_type(self, snapshot, AdoptionCurve.of(snapshot.history()))

    def reopened(self, arrays: Mapping[str, Array]) -> SubgraphForecaster:
        curve = nested(AdoptionCurve, arrays, "curve.")
        return lambda history, _: self._forecaster_type(self, Excerpt(history, pd.Series), curve)

    def fit_examples(self, snapshot: Snapshot, pairs: Pairs, label: Bools) -> None:
        """There is only the threshold to learn."""


class FriendCount(_Counter[Config]):
    """The more of a user's friends have done an item, the likelier the user is to."""

    def _counted(self, history: History, horizon: int) -> dict[str, Array]:
        return {"base_rate": np.array(base_rate(history))}

    @property
    def _forecaster_type(self) -> type[DatedForecaster]:
        return _FriendCounter

    def classify(self, snapshot: Snapshot, pairs: Pairs) -> Floats:
        return pairs.count.astype(float)


class _FriendCounter(DatedForecaster):
    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        return np.asarray(np.log(self.model.state["base_rate"] * (1 + pairs.count)))


class PopularityConfig(Config):
    of: Literal["items", "users"] = "items"


class Popularity(_Counter[PopularityConfig]):
    """The more people have done an item within the last horizon or so, the likelier anyone is.

    Or, of users: the more items someone has done, the likelier they are to do any.
    """

    config_type = PopularityConfig

    def _counted(self, history: History, horizon: int) -> dict[str, Array]:
        if self.config.of == "items":
            return {"scale": np.array(horizon)}
        by_key, done = np.argsort(history.user_keys), np.diff(history.action_start) + 1
        rates = base_rate(history) * done[by_key] * len(done) / max(done.sum(), 1)
        return {"user_key": history.user_keys[by_key], "rate": rates}

    @property
    def _forecaster_type(self) -> type[DatedForecaster]:
        return _TrendCounter if self.config.of == "items" else _HabitCounter

    def classify(self, snapshot: Snapshot, pairs: Pairs) -> Floats:
        """How many other people ever did the item; or how many other items the user did."""
        history = snapshot.history()
        own = history.adoption_time(pairs.user, pairs.item) < NEVER
        if self.config.of == "users":
            return np.asarray(np.diff(history.action_start)[pairs.user] - own, dtype=float)
        return np.asarray(np.diff(history.cascade_start)[pairs.item] - own, dtype=float)


class _TrendCounter(DatedForecaster):
    def __init__(self, model: Popularity, snapshot: Snapshot, curve: AdoptionCurve) -> None:
        super().__init__(model, snapshot, curve)
        daily = self.popularity(float(model.state["scale"]))
        self._scores = np.log(daily / (self.history.population + 100))

    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        return np.asarray(self._scores[pairs.item])


class _HabitCounter(DatedForecaster):
    def __init__(self, model: Popularity, snapshot: Snapshot, curve: AdoptionCurve) -> None:
        super().__init__(model, snapshot, curve)
        rates, row = model.state["rate"], find(model.state["user_key"], self.history.user_keys)
        self._scores = np.log(lookup(rates, np.append(row, -1), rates.min(initial=1e-3)))

    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        return np.asarray(self._scores[pairs.user])
