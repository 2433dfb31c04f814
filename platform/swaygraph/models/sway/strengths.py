"""The strength of each tie, with its uncertainty.

    log strength = prior(tie) + sway(source) + heed(target) + the tie's own term

The last three are Gaussian. Expectation propagation shares evidence between a person's ties, and
each tie's own likelihood is integrated numerically, so that thin evidence gives wide intervals.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.arrays import Floats, Ints, offsets
from swaygraph.history import History
from swaygraph.jit import kernel
from swaygraph.models.sway.evidence import Evidence

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
_LOG_WEIGHTS = np.log(_WEIGHTS) + _NODES**2 / 2
_DAMPING = 0.7
_Z_90 = 1.645
FIRST_VARIANCES = np.array([0.4, 0.4, 0.4])  # of sway, heed and the tie's own term
_MAX_VARIANCE = 2.0


class Moments(NamedTuple):
    """Per tie: the posterior mean and variance of log strength, and the mean strength."""

    mean: Floats
    variance: Floats
    strength: Floats


class Strengths:
    """`slope` and `curvature` are those of the log evidence, as each tie's prior mean moves."""

    def __init__(
        self, history: History, evidence: Evidence, prior: Floats, variances: Floats
    ) -> None:
        self._ends = history.ties.source, history.ties.target
        self._n_users = history.n_users
        self._start = offsets(np.bincount(evidence.tie, minlength=len(prior)))
        # What each tie says about its source's sway and its target's heed, in natural parameters.
        self._precision, self._shift = np.zeros((2, 2, len(prior)))
        self.slope, self.curvature = np.zeros((2, len(prior)))
        total = variances.sum()
        self.moments = Moments(prior.copy(), np.full(len(prior), total), np.exp(prior + total / 2))

    def update(self, prior: Floats, variances: Floats, tries: Floats, odds: Floats) -> Floats:
        """One sweep. Returns, for each followed exposure, the chance that it caused the action.

        `odds` is the density of its delay, over the action's rate from all other causes.
        """
        cavities = []
        for side, ends in enumerate(self._ends):
            precision, shift = self._person(side, variances)
            variance = 1 / (precision[ends] - self._precision[side])
            cavities.append(((shift[ends] - self._shift[side]) * variance, variance))
        mean = prior + cavities[0][0] + cavities[1][0]
        variance = variances[2] + cavities[0][1] + cavities[1][1]
        caused = _tilt(self.moments, mean, variance, tries, self._start, odds)

        self.slope = (self.moments.mean - mean) / variance
        self.curvature = (variance - self.moments.variance) / variance**2
        curvature = np.maximum(self.curvature, 0)
        for side, (mean, variance) in enumerate(cavities):
            gain = 1 / (1 - variance * curvature)
            self._precision[side] += _DAMPING * (curvature * gain - self._precision[side])
            shift = (self.slope + mean * curvature) * gain
            self._shift[side] += _DAMPING * (shift - self._shift[side])
        return caused

    def refit(self, variances: Floats) -> Floats:
        """The variances that the evidence favours (MacKay's update), drawn to the first guess."""
        ratios = []
        for side in (0, 1):
            precision, shift = self._person(side, variances)
            determined = 1 - 1 / (precision * variances[side])
            ratios.append((((shift / precision) ** 2).sum(), determined.sum()))
        own = variances[2]
        ratios.append((own**2 * (self.slope**2).sum(), own * max(self.curvature.sum(), 0)))
        squares, counts = np.array(ratios).T
        wanted = (squares + 10 * FIRST_VARIANCES) / (counts + 10)
        return np.asarray(np.minimum(wanted.clip(variances / 1.5, variances * 1.5), _MAX_VARIANCE))

    def probabilities(self) -> pd.DataFrame:
        """The mean of 1 - exp(-strength), and its 90% interval."""
        mean, spread = self.moments.mean, np.sqrt(self.moments.variance)

        def chance(deviations: float) -> Floats:
            return np.asarray(-np.expm1(-np.exp(mean + deviations * spread)))

        expected = sum(
            w * chance(x) for x, w in zip(_NODES, _WEIGHTS / _WEIGHTS.sum(), strict=True)
        )
        return pd.DataFrame({"probability": expected, "low": chance(-_Z_90), "high": chance(_Z_90)})

    def _person(self, side: int, variances: Floats) -> tuple[Floats, Floats]:
        ends = self._ends[side]
        precision = np.bincount(ends, self._precision[side], self._n_users) + 1 / variances[side]
        return precision, np.bincount(ends, self._shift[side], self._n_users).astype(float)


@kernel
def _tilt(
    moments: Moments, mean: Floats, variance: Floats, tries: Floats, start: Ints, odds: Floats
) -> Floats:
    """Multiply each tie's prior by its likelihood, on a grid around its last posterior."""
    caused = np.zeros(len(odds))
    log_strength, strength, mass = np.empty((3, len(_NODES)))
    for tie in range(len(mean)):
        for _ in range(8):
            centre, width = moments.mean[tie], np.sqrt(moments.variance[tie])
            highest = -np.inf
            for k in range(len(_NODES)):
                log_strength[k] = centre + width * _NODES[k]
                strength[k] = np.exp(log_strength[k])
                away = log_strength[k] - mean[tie]
                mass[k] = _LOG_WEIGHTS[k] - away**2 / (2 * variance[tie]) - strength[k] * tries[tie]
                for row in range(start[tie], start[tie + 1]):
                    mass[k] += np.log(1 + strength[k] * odds[row])
                highest = max(highest, mass[k])
            total = first = second = expected = 0.0
            for k in range(len(_NODES)):
                mass[k] = np.exp(mass[k] - highest)
                total += mass[k]
                first += mass[k] * _NODES[k]
                second += mass[k] * _NODES[k] ** 2
                expected += mass[k] * min(strength[k], 5.0)
            first, spread = first / total, second / total - (first / total) ** 2
            moments.mean[tie] = centre + width * first
            moments.variance[tie] = width**2 * max(spread, 0.2)
            moments.strength[tie] = expected / total
            if abs(first) < 1 and spread > 0.4:  # otherwise the grid missed the peak
                break
        for row in range(start[tie], start[tie + 1]):
            for k in range(len(_NODES)):
                caused[row] += mass[k] / total * (1 - 1 / (1 + strength[k] * odds[row]))
    return caused
