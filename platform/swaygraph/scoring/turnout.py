"""How many more people an event will draw, with a 90% interval.

The demand is a weighted mean of two estimates: the sum of known users' forecasts, and what events
of the same series have sold at this stage. Around that it is negative binomial, which is what
independent decisions give under an unknown appeal. The forecasts were trained on all later actions,
so they include word of mouth on average, and it only adds to the variance here.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.models import seat_limits
from swaygraph.models.base import Forecaster
from swaygraph.schema.mapping import TURNOUT
from swaygraph.scoring import counts
from swaygraph.scoring.past_sales import PastSales
from swaygraph.utils.arrays import Bools, Floats, Ints, lookup

_PAIRS, _SMALLEST_PANEL = 20_000_000, 2_000
_EVENTS_TESTED = 150  # of each kind
# One window cannot show how far the level of all events moves from one window to the next.
_DRIFT = 0.1


class Parameters(NamedTuple):
    """Each is positive, and has a value for each event."""

    level: Floats  # all who come, newcomers too, for each one who is forecast
    past_odds: Floats  # the weight of past sales, against 1 for the forecasts
    appeal_shape: Floats  # 1 / the variance of the appeal of an event that nobody has noticed
    learning: Floats  # what each person who has bought or shown interest adds to that
    clumping: Floats  # the further variance for each buyer, since some bring others


# Each parameter is log-normal: its median, and the standard deviation of its logarithm.
_PRIOR, _PRIOR_SPREAD = np.array([(1, 0.7), (0.5, 1), (3, 0.5), (0.2, 0.7), (0.3, 1)]).T
_ALIKE = 0.7  # the prior correlation between the two kinds of event


class _Evidence(NamedTuple):
    """Of some events at one moment, for one horizon. `variance` comes from sampling the users."""

    demand: Floats
    variance: Floats
    usual_so_far: Floats
    usual_ahead: Floats
    sold: Floats
    noticed: Floats

    def moments(self, given: Parameters) -> tuple[Floats, Floats]:
        """The mean and variance of the demand, were there room for all."""
        shape, by_forecasts = given.appeal_shape, given.level * self.demand
        by_past = self.usual_ahead * (shape + self.sold) / (shape + self.usual_so_far)
        weight = np.where(np.isnan(by_past), 0, given.past_odds / (1 + given.past_odds))
        mean = (1 - weight) * by_forecasts + weight * np.nan_to_num(by_past)
        sampling = ((1 - weight) * given.level) ** 2 * self.variance
        return mean, _variance(mean, given, self.noticed) + sampling


@dataclass(frozen=True)
class TurnoutModel:
    """By default, the prior. `panel` is the number of users whose forecasts stand for everyone's.

    `soon` has the Parameters of events that close within the `horizon`, and `later` the others'.
    """

    horizon: int = 0
    panel: int = seat_limits.PANEL
    soon: list[float] = field(default_factory=_PRIOR.tolist)
    later: list[float] = field(default_factory=_PRIOR.tolist)

    @classmethod
    def fit(cls, forecaster: Forecaster, later: History, horizon: int) -> Self:
        """From a forecaster that has not seen the next horizon, and a history that has."""
        from scipy.optimize import minimize
        from scipy.stats import nbinom

        affordable = _PAIRS // max(len(open_events(later, horizon)), 1)
        prior = cls(horizon, int(np.clip(affordable, _SMALLEST_PANEL, seat_limits.PANEL)))
        past = forecaster.history
        if not len(items := prior._tested(past)):
            return prior
        evidence = prior._evidence(forecaster, PastSales.of(past), items, horizon)
        came, seats = observed(past, later, horizon)[items], past.seats_left[items]
        kind = prior._kinds(past, items)
        precision = np.linalg.inv([[1, _ALIKE], [_ALIKE, 1]])

        def values(moves: Floats) -> Floats:
            return np.asarray(_PRIOR * np.exp(moves.reshape(2, -1) * _PRIOR_SPREAD))

        def loss(moves: Floats) -> float:
            moments = evidence.moments(Parameters(*values(moves)[kind].T))
            demand = counts.negative_binomial(*moments)
            # Of an event that sold out, we know only that the demand reached the seats.
            chance = np.where(
                came < seats, nbinom.pmf(came, *demand), nbinom.sf(seats - 1, *demand)
            )
            rows = moves.reshape(2, -1)
            # The floor keeps one freak event from setting the width for all.
            return float(np.vdot(rows, precision @ rows) / 2 - np.log(chance + 1e-6).sum())

        start = np.zeros(2 * len(_PRIOR))
        found = minimize(loss, start, bounds=[(-5, 5)] * len(start)).x
        return cls(horizon, prior.panel, *values(found).tolist())

    def of_events(
        self,
        forecaster: Forecaster,
        sales: PastSales,
        items: Ints,
        horizon: int,
        at_least: int = 1,
        known: Bools | bool = True,
    ) -> pd.DataFrame:
        """By id: `expected`, `low`, `high`, and the `probability` of at least so many.

        Users who were not `known` to the run count as newcomers, until they show an interest.
        """
        history = forecaster.history
        evidence = self._evidence(forecaster, sales, items, horizon, known)
        moments = evidence.moments(self._parameters(history, items))
        figures = counts.of_crowds(*moments, history.seats_left[items], at_least)
        return pd.DataFrame(figures, history.items.index[items])

    def of_group(self, history: History, item: int, chances: Floats, at_least: int) -> pd.DataFrame:
        """The same for particular people. Only events have anything learned about their appeal."""
        items = np.array([item])
        given, noticed = Parameters(*_PRIOR[:, None]), np.zeros(1)
        if history.items["event"].iloc[item]:
            given, noticed = self._parameters(history, items), _noticed(history)[items]
        variance = _variance(chances.sum(keepdims=True), given, noticed)[0]
        appeal, seats = _appeal_variance(given, noticed)[0], history.seats_left[item]
        figures = counts.of_group(chances, variance, seats, at_least, appeal)
        return pd.DataFrame(figures, history.items.index[items])

    def table(self, forecaster: Forecaster, items: Ints, horizon: int) -> pd.DataFrame:
        """For a run's table of items, from a forecaster of the whole graph."""
        history = forecaster.history
        rows = self.of_events(forecaster, PastSales.of(history), items, horizon)
        rows = rows[["expected", "low", "high"]].set_axis(TURNOUT, axis="columns")
        until = np.minimum(history.items["closes"].to_numpy()[items], history.as_of + horizon)
        return rows.assign(until=until).astype(dict.fromkeys([*TURNOUT[1:], "until"], "Int64"))

    def _kinds(self, history: History, items: Ints) -> Ints:
        closes = history.items["closes"].to_numpy()[items]
        return np.asarray(closes > history.as_of + self.horizon, np.int64)

    def _parameters(self, history: History, items: Ints) -> Parameters:
        return Parameters(*np.array([self.soon, self.later])[self._kinds(history, items)].T)

    def _tested(self, history: History) -> Ints:
        items = np.flatnonzero(history.items["event"].to_numpy() & history.open_items(self.horizon))
        items = items[np.argsort(history.item_keys[items])]
        kind = self._kinds(history, items)
        return np.sort(np.concatenate([items[kind == k][:_EVENTS_TESTED] for k in (0, 1)]))

    def _evidence(
        self,
        forecaster: Forecaster,
        sales: PastSales,
        items: Ints,
        horizon: int,
        known: Bools | bool = True,
    ) -> _Evidence:
        history, demand = forecaster.history, np.zeros((2, forecaster.history.n_items))
        is_open = history.open_items(horizon)[items]
        for crowd in seat_limits.crowds(history, items[is_open], 0, self.panel, known):
            each = np.full(len(crowd.items), horizon)
            demand[:, crowd.items] = crowd.moments(forecaster.demand, each, each > 0)
        so_far, ahead = sales.expected(history, items, horizon)
        sold, noticed = np.diff(history.cascade_start)[items], _noticed(history)[items]
        return _Evidence(demand[0, items], demand[1, items], so_far, ahead, sold, noticed)


def open_events(history: History, horizon: int) -> Ints:
    """Those that are on sale at some time within the horizon, or would be if not sold out."""
    items, now = history.items, history.as_of
    on_sale = np.maximum(items["opens"], now) < np.minimum(items["closes"], now + horizon)
    return np.flatnonzero(items["event"] & on_sale)


def observed(past: History, later: History, horizon: int) -> Ints:
    """For each item, how many people first did it within the horizon, whether known or not."""
    _, item, time = later.actions
    within = later.is_within(item, time, past.as_of, horizon)
    came = np.bincount(item[within], minlength=later.n_items)
    return lookup(came, later.items.index.get_indexer(past.items.index), 0)


def _noticed(history: History) -> Floats:
    interested = np.bincount(history.interested[1], minlength=history.n_items)
    return np.asarray(np.diff(history.cascade_start) + interested, float)


def _appeal_variance(given: Parameters, noticed: Floats) -> Floats:
    return 1 / (given.appeal_shape + given.learning * noticed) + _DRIFT**2


def _variance(mean: Floats, given: Parameters, noticed: Floats) -> Floats:
    return mean * (1 + given.clumping) + mean**2 * _appeal_variance(given, noticed)
