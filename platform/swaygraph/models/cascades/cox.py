"""Cox's proportional hazards, as a baseline for PATH."""

import numpy as np
from pydantic import PositiveInt

from swaygraph.models.base import Config, Forecaster
from swaygraph.models.cascades.base import CascadeForecaster, CascadeModel
from swaygraph.models.cascades.samples import moments
from swaygraph.models.cascades.timeline import Queries, Timeline, log_time
from swaygraph.snapshot import Snapshot
from swaygraph.times import DAY, NEVER
from swaygraph.utils.arrays import Bools, Floats, Ints, lookup

_COVARIATES = 5
_TIMES = np.geomspace(1000, 4000 * DAY, 40)  # waits are rounded up to these
_OTHERS_PER_MOMENT = 10


class CoxConfig(Config):
    moments: PositiveInt = 3000


class Cox(CascadeModel[CoxConfig]):
    """From sampled moments of past cascades, it follows who joined later and some who never did."""

    config_type = CoxConfig

    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        history, rng = snapshot.history(), np.random.default_rng(self.seed)
        timeline, activity = Timeline(history, self.seed), np.diff(history.action_start)
        by_key = np.argsort(history.user_keys)
        self.state = {
            "user_key": history.user_keys[by_key],
            "activity": activity[by_key],
            "coefficients": np.zeros(_COVARIATES),
            "baseline": 1e-6 * _TIMES / DAY,
        }
        # Each cascade counts about equally, or a few huge ones would decide the coefficients.
        draws = rng.exponential(timeline.size[timeline.item])
        event = np.argsort(draws)[: self.config.moments]
        now, end = moments(timeline, event, rng)
        left = timeline.size[timeline.item[event]] - timeline.position[event] - 1
        if left.sum() < 10 * _COVARIATES:
            return

        rate = np.minimum(1, _OTHERS_PER_MOMENT / left.clip(1))
        counts = rng.binomial(left, rate)
        joined = np.repeat(np.arange(len(event)), counts)
        later = event[joined] + 1 + rng.integers(0, left[joined])
        waited = np.repeat(np.arange(len(event)), _OTHERS_PER_MOMENT)
        other = rng.integers(0, history.n_users, len(waited))
        never = history.adoption_time(other, timeline.item[event[waited]]) == NEVER
        row = np.concatenate([joined, waited[never]])
        user = np.concatenate([timeline.user[later], other[never]])
        label = np.arange(len(row)) < len(joined)

        queries = timeline.after(event[row], user)._replace(now=now[row])
        wait = np.concatenate([timeline.time[later], end[waited[never]]]) - queries.now
        # Each sampled bystander stands for many. An action may not count toward its own activity.
        stands_for = np.where(label, 1, rate[row] * history.n_users / _OTHERS_PER_MOMENT)
        table = covariates(timeline, queries, activity[user] - label)
        self._fit_table(
            table, _TIMES.searchsorted(wait).clip(max=len(_TIMES) - 1), label, stands_for
        )

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return _CoxForecaster(self, snapshot)

    def _fit_table(self, table: Floats, step: Ints, label: Bools, stands_for: Floats) -> None:
        from statsmodels.duration.hazard_regression import PHReg

        varying = table.std(axis=0) > 1e-6
        offset = np.log(stands_for)
        if varying.any():
            regression = PHReg(step, table[:, varying], label, offset=offset)
            self.state["coefficients"][varying] = regression.fit(method="bfgs", disp=False).params
        # Breslow's estimate, here at every one of the times.
        risk = np.bincount(step, np.exp(table @ self.state["coefficients"] + offset), len(_TIMES))
        at_risk = np.cumsum(risk[::-1])[::-1]
        self.state["baseline"] = np.cumsum(np.bincount(step, label, len(_TIMES)) / (at_risk + 1e-9))


class _CoxForecaster(CascadeForecaster):
    def hazard(self, queries: Queries, length: Ints) -> Floats:
        state = self.model.state
        activity = lookup(state["activity"], self.known_as(queries.user), 0)
        risk = np.exp(covariates(self.timeline, queries, activity) @ state["coefficients"])
        return np.asarray(risk * np.interp(length, [0, *_TIMES], [0, *state["baseline"]]))


def covariates(timeline: Timeline, queries: Queries, activity: Ints) -> Floats:
    """The prefix's size, its slowness overall and lately, the user's activity, active friends."""
    age, silence = timeline.clock(queries)
    return np.column_stack(
        [
            np.log1p(queries.seen),
            log_time(age / queries.seen.clip(1)),
            log_time(silence),
            np.log1p(activity),
            np.log1p(timeline.active_friends(queries)),
        ]
    )
