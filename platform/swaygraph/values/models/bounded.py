"""The default model: shrinkage and drift, plus bounded confidence with a threshold for each ego.

    change = drift + shrinkage * (mean - score) + mu * pull(threshold) + noise

EM fits mu and the population's spread of thresholds. An ego's own past steps then give a posterior
over their threshold, and the forecast averages over it.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.special import logsumexp, softmax

from swaygraph.utils.arrays import Bools, Floats, run_starts, take
from swaygraph.values.models.base import Move, Shrinkage, Trend, has_contacts, is_trainable
from swaygraph.values.models.confidence import THRESHOLDS, contact_pulls, pulls
from swaygraph.values.options import ValuesOptions
from swaygraph.values.panel import Steps

_CROWDINGS = (0.0, 0.5, 1.0)
_ROUNDS = 20
_STEPS_FOR_EM = 30_000
_FEWEST_STEPS = 30
# People with scored contacts keep everyone's trend until this many steps say otherwise.
_DOUBT = 20
# Friends count only if their effect is two standard errors from none.
_EVIDENCE = 2.0**2
# How far one dimension's mu is expected to be from the common one, as a share of it.
_MU_SPREAD = 0.3


class Dynamics(NamedTuple):
    likelihood: float
    crowding: float
    mu: float
    trend: Trend
    noise: Floats
    prior: Floats


class BoundedConfidence(Shrinkage):
    def __init__(self, steps: Steps, dimensions: int, options: ValuesOptions) -> None:
        super().__init__(steps, dimensions, options)
        self._dimensions = dimensions
        self._dynamics: Dynamics | None = None
        self.figures = {"mu": 0.0}
        steps = take(steps, is_trainable(steps))
        if len(steps.user) >= _FEWEST_STEPS:
            some = take(steps, steps.user % -(-len(steps.user) // _STEPS_FOR_EM) == 0)
            fits = (self._fit(some, crowding) for crowding in _CROWDINGS)
            self._calibrate(steps, max(fits, key=lambda fit: fit.likelihood))

    def move(self, steps: Steps, wanted: Bools) -> Move:
        plain = super().move(steps, wanted)
        if (dynamics := self._dynamics) is None:
            return plain
        posterior = self._posterior(steps, dynamics)[wanted]
        steps = take(steps, wanted)
        chances = self._trust * posterior + (1 - self._trust) * dynamics.prior
        each = contact_pulls(steps.gaps, chances, dynamics.crowding)
        return Move(
            plain.alone + has_contacts(steps) * self._own_trend(steps),
            self._mu[steps.dimension, None] * each,
            THRESHOLDS[(posterior.cumsum(axis=1) < 0.5).sum(axis=1)],
        )

    def _fit(self, steps: Steps, crowding: float) -> Dynamics:
        change, pull = steps.change - self.trend(steps), pulls(steps.gaps, crowding)
        first = run_starts(steps.user)
        ego, starts = first.cumsum() - 1, np.flatnonzero(first)
        chances = np.full((len(starts), len(THRESHOLDS)), 1 / len(THRESHOLDS))
        left, squares = self._detrended(steps, change), pull**2
        noise: Floats = np.ones(self._dimensions)
        for _ in range(_ROUNDS):
            mean, square = (np.einsum("ij,ij->i", chances[ego], x) for x in (pull, squares))
            weight, unsure = 1 / noise[steps.dimension], square - mean**2
            news = self._detrended(steps, mean)
            mu = max(weight @ (mean * left) / (weight @ (mean * news + unsure) + 1e-9), 0)
            trend = Trend(steps, change - mu * mean, self._dimensions, _DOUBT)
            noise = self._variance(steps, (left - mu * news) ** 2 + mu**2 * unsure)
            prior = (chances.sum(axis=0) + 1 / len(THRESHOLDS)) / (len(starts) + 1)
            fit = Dynamics(0, crowding, mu, trend, noise, prior)
            joint = np.add.reduceat(self._evidence(steps, pull, fit), starts) + np.log(prior)
            chances = softmax(joint, axis=1)
        scale = np.log(noise[steps.dimension]).sum() / 2
        return fit._replace(likelihood=logsumexp(joint, axis=1).sum() - scale)

    def _calibrate(self, steps: Steps, dynamics: Dynamics) -> None:
        """Weigh the pulls by how well they foretold steps, which EM only explained afterwards.

        So an ego's own threshold is trusted over the population's only as far as that has paid.
        """
        pull, weight = pulls(steps.gaps, dynamics.crowding), dynamics.noise[steps.dimension] ** -0.5
        predicted = [pull @ dynamics.prior]
        if (run_starts(steps.period) & ~run_starts(steps.user)).any():
            predicted.append((pull * self._posterior(steps, dynamics)).sum(axis=1))
        change = steps.change - self.trend(steps)
        left = self._detrended(steps, change) * weight
        news = np.column_stack([self._detrended(steps, x) * weight for x in predicted])
        shares, misfit = nnls(news, left)
        if len(left) * (left @ left - misfit**2) <= _EVIDENCE * misfit**2:
            return
        fitted, doubt = news @ shares, misfit**2 / len(left) / _MU_SPREAD**2 + 1e-9
        agreed, claimed = (
            np.bincount(steps.dimension, fitted * x, self._dimensions) for x in (left, fitted)
        )
        relative = ((agreed + doubt) / (claimed + doubt)).clip(min=0)
        by_friends = relative[steps.dimension] * (shares @ predicted)
        self._dynamics, self._mu = dynamics, shares.sum() * relative
        self._trust = shares[1:].sum() / shares.sum()
        self._own_trend = Trend(steps, change - by_friends, self._dimensions, _DOUBT)
        self.figures = {"mu": shares.sum(), "crowding": dynamics.crowding, "trust": self._trust}

    def _posterior(self, steps: Steps, dynamics: Dynamics) -> Floats:
        """For each step, the chance of each threshold, given that ego's earlier periods."""
        evidence = self._evidence(steps, pulls(steps.gaps, dynamics.crowding), dynamics)
        new_user = run_starts(steps.user)
        new_period = new_user | run_starts(steps.period)
        by_period = np.add.reduceat(np.nan_to_num(evidence), np.flatnonzero(new_period))
        before = by_period.cumsum(axis=0) - by_period
        opens = new_user[new_period]
        before -= before[opens][opens.cumsum() - 1]
        return np.asarray(softmax(before + np.log(dynamics.prior), axis=1)[new_period.cumsum() - 1])

    def _evidence(self, steps: Steps, pull: Floats, dynamics: Dynamics) -> Floats:
        """The log likelihood of each step under each threshold, up to a constant."""
        change = steps.change - self.trend(steps) - dynamics.trend(steps)
        misses = change[:, None] - dynamics.mu * pull
        return np.asarray(misses**2 * (-0.5 / dynamics.noise[steps.dimension, None]))

    def _detrended(self, steps: Steps, values: Floats) -> Floats:
        return values - Trend(steps, values, self._dimensions, _DOUBT)(steps)

    def _variance(self, steps: Steps, squares: Floats) -> Floats:
        """By dimension. One with few steps, or with no change at all, borrows from the others."""
        total = np.bincount(steps.dimension, squares, self._dimensions) + squares.mean() + 1e-6
        return np.asarray(total / (np.bincount(steps.dimension, minlength=self._dimensions) + 1))
