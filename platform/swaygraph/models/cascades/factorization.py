"""Survival Factorization (Barbieri, Manco and Ritacco 2017), as a baseline for PATH.

A cascade has a hidden topic k, in which v passes it to u at the rate authority[v, k] *
susceptibility[u, k]. Running sums make each EM step linear in the number of events.
"""

from typing import NamedTuple

import numpy as np
from pydantic import PositiveInt
from scipy import sparse, special

from swaygraph.models.base import Config, Forecaster
from swaygraph.models.cascades.base import CascadeForecaster, CascadeModel
from swaygraph.models.cascades.timeline import Queries, Timeline
from swaygraph.snapshot import Snapshot
from swaygraph.utils.arrays import Floats, Ints, lookup

_PSEUDO_COUNT = 0.05


class FactorizationConfig(Config):
    factors: PositiveInt = 16
    iterations: PositiveInt = 30


class RunningSums(NamedTuple):
    """Per event and topic, sums over the cascade up to and including that event."""

    authority: Floats
    pressure: Floats  # authority times how long it has been in the cascade
    susceptibility: Floats
    log_likelihood: Floats  # of the users who have joined


def running_sums(
    timeline: Timeline, authority: Floats, susceptibility: Floats, unit: float
) -> RunningSums:
    """`authority` and `susceptibility` have a row per event."""
    age, later = (timeline.age / unit)[:, None], (timeline.position > 0)[:, None]
    total = _so_far(timeline, authority)
    pressure = np.maximum(total * age - _so_far(timeline, authority * age), 0)
    rate = susceptibility * np.maximum(total - authority, 1e-12)
    own = np.where(later, np.log(rate), 0) - susceptibility * pressure
    return RunningSums(total, pressure, _so_far(timeline, susceptibility), _so_far(timeline, own))


def topics(sums: RunningSums, silence: Floats, prior: Floats, everyone: Floats) -> Floats:
    """The posterior over topics, from the sums at a cascade's last event and the time since."""
    pressure = sums.pressure + sums.authority * silence[:, None]
    survival = np.maximum(everyone - sums.susceptibility, 0) * pressure
    return np.asarray(special.softmax(np.log(prior) + sums.log_likelihood - survival, axis=1))


class SurvivalFactorization(CascadeModel[FactorizationConfig]):
    config_type = FactorizationConfig

    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        history, rng = snapshot.history(), np.random.default_rng(self.seed)
        timeline = Timeline(history, self.seed)
        shape = history.n_users, self.config.factors
        ends = np.minimum(history.closes, history.as_of)[timeline.item]
        # The priors below depend on the unit of time.
        unit = float(np.maximum(ends - timeline.time, 0).sum() / max(len(ends), 1) + 1)
        authority = rng.uniform(0.5, 1.5, shape)
        susceptibility = rng.uniform(0.5, 1.5, shape) / max(history.n_users, 1)
        prior = np.full(shape[1], 1 / shape[1])
        fitted: tuple[Floats, Floats, Floats] = authority, susceptibility, prior
        remaining = np.maximum(ends - timeline.time, 0) / unit
        for _ in range(self.config.iterations if len(ends) else 0):
            fitted = _em_step(timeline, *fitted, remaining, unit)
        by_key = np.argsort(history.user_keys)
        self.state = {
            "user_key": history.user_keys[by_key],
            "authority": fitted[0][by_key],
            "susceptibility": fitted[1][by_key],
            "prior": fitted[2],
            "unit": np.array(unit),
        }

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return _FactorizationForecaster(self, snapshot)


def _em_step(
    timeline: Timeline,
    authority: Floats,
    susceptibility: Floats,
    prior: Floats,
    remaining: Floats,
    unit: float,
) -> tuple[Floats, Floats, Floats]:
    """`remaining` is how long each event's cascade was watched after it."""
    user, events = timeline.user, np.arange(len(timeline.user))
    by_user = sparse.csr_array((np.ones(len(user)), (user, events)), (len(authority), len(user)))
    last = timeline.start[timeline.item + 1] - 1
    final = last == events
    age, later = (timeline.age / unit)[:, None], (timeline.position > 0)[:, None]

    def after(values: Floats) -> Floats:
        total = _so_far(timeline, values)
        return np.asarray(total[last] - total)

    sums = running_sums(timeline, authority[user], susceptibility[user], unit)
    at_end = RunningSums(*(column[final] for column in sums))
    posterior = topics(at_end, remaining[final], prior, susceptibility.sum(axis=0))
    weight = posterior[np.cumsum(final) - final]

    full = sums.pressure[last] + sums.authority[last] * remaining[last, None]
    exposure = (weight * full)[final].sum(axis=0) - by_user @ (weight * (full - sums.pressure))
    susceptibility = _shrunk(by_user @ (weight * later), exposure)

    by_event = susceptibility[user]
    credit = authority[user] * after(later / np.maximum(sums.authority - authority[user], 1e-12))
    bystanders = susceptibility.sum(axis=0) - _so_far(timeline, by_event)[last]
    waiting = after(by_event * age) - age * after(by_event) + remaining[:, None] * bystanders
    authority = _shrunk(by_user @ (weight * credit), by_user @ (weight * waiting))
    return authority, susceptibility, (posterior.sum(axis=0) + 1) / (len(posterior) + len(prior))


def _shrunk(count: Floats, exposure: Floats) -> Floats:
    """count / exposure, under a weak gamma prior whose mean is the population's."""
    count, exposure = np.maximum(count, 0), np.maximum(exposure, 0)
    usual = (count.sum() + 1e-3) / (exposure.sum() + 1)
    return np.asarray((count + _PSEUDO_COUNT) / (exposure + _PSEUDO_COUNT / usual))


def _so_far(timeline: Timeline, values: Floats) -> Floats:
    total = np.cumsum(values, axis=0, dtype=float)
    return np.asarray(total - (total - values)[timeline.start[timeline.item]])


class _FactorizationForecaster(CascadeForecaster):
    def __init__(self, model: SurvivalFactorization, snapshot: Snapshot) -> None:
        super().__init__(model, snapshot)
        self._unit = float(model.state["unit"])
        self._everyone = model.state["susceptibility"].sum(axis=0)
        joined = (
            self._factor(name, self.timeline.user) for name in ("authority", "susceptibility")
        )
        self._sums = running_sums(self.timeline, next(joined), next(joined), self._unit)

    def hazard(self, queries: Queries, length: Ints) -> Floats:
        last, silence = self.timeline.last(queries), self.timeline.clock(queries)[1]
        sums = RunningSums(*(lookup(column, last, 0) for column in self._sums))
        posterior = topics(sums, silence / self._unit, self.model.state["prior"], self._everyone)
        rates = self._factor("susceptibility", queries.user) * sums.authority
        chance = (posterior * -np.expm1(-rates * (length / self._unit)[:, None])).sum(axis=1)
        return np.asarray(-np.log1p(-np.minimum(chance, 1 - 1e-12)))

    def _factor(self, name: str, user: Ints) -> Floats:
        """An unknown user gets the mean."""
        table = self.model.state[name]
        return lookup(table, self.known_as(user), (table.sum(axis=0) + 1e-6) / (len(table) + 1))
