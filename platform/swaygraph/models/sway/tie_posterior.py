"""The strength of each tie, with its uncertainty.

    log strength = prior(tie) + sway(source) + susceptibility(target) + the tie's own term

The last three are Gaussian. Expectation propagation shares evidence between a person's ties, and
each tie's own likelihood is integrated numerically, so that thin evidence gives wide intervals.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.models.sway.tie_counts import TieCounts
from swaygraph.utils import threads
from swaygraph.utils.arrays import Bools, Floats, Ints, batches, offsets, take
from swaygraph.utils.jit import kernel

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
_LOG_WEIGHTS = np.log(_WEIGHTS) + _NODES**2 / 2
_DAMPING = 0.7
_Z_90 = 1.645
_AT_ONCE = 50_000
FIRST_VARIANCES = np.array([0.4, 0.4, 0.4])  # of sway, susceptibility and the tie's own term
_MAX_VARIANCE = 2.0


class TieMoments(NamedTuple):
    """Per tie: the posterior mean and variance of log strength, and the mean strength."""

    mean: Floats
    variance: Floats
    strength: Floats

    def probabilities(self, evident: Bools) -> pd.DataFrame:
        """The mean of 1 - exp(-strength), and its 90% interval: from 0, unless it is `evident`."""
        mean, spread = self.mean, np.sqrt(self.variance)

        def chance(deviations: float) -> Floats:
            return np.asarray(-np.expm1(-np.exp(mean + deviations * spread)))

        expected = sum(
            w * chance(x) for x, w in zip(_NODES, _WEIGHTS / _WEIGHTS.sum(), strict=True)
        )
        low, high = chance(-_Z_90) * evident, chance(_Z_90)
        return pd.DataFrame({"probability": expected, "low": low, "high": high})


class TiePosterior:
    """`slope` and `curvature` are those of the log evidence, as each tie's prior mean moves."""

    def __init__(
        self, history: History, tie_counts: TieCounts, prior: Floats, variances: Floats
    ) -> None:
        self._ends = history.ties.source, history.ties.target
        self._n_users = history.n_users
        self._start = offsets(np.bincount(tie_counts.tie, minlength=len(prior)))
        # What each tie says about the sway and susceptibility of its ends, in natural parameters.
        self._precision, self._shift = np.zeros((2, 2, len(prior)))
        self.slope, self.curvature = np.zeros((2, len(prior)))
        total = variances.sum()
        self.moments = TieMoments(
            prior.copy(), np.full(len(prior), total), np.exp(prior + total / 2)
        )

    def update(self, prior: Floats, variances: Floats, tries: Floats, odds: Floats) -> Floats:
        """One sweep. Returns, for each followed exposure, the chance that it caused the action.

        `odds` is the density of its delay, over the action's rate from all other causes.
        """
        people = [self._person(side, variances) for side in (0, 1)]
        caused = np.empty(len(odds))

        def sweep(ties: slice) -> None:
            cavities = []
            for side, (precision, shift) in enumerate(people):
                ends = self._ends[side][ties]
                variance = 1 / (precision[ends] - self._precision[side, ties])
                cavities.append(((shift[ends] - self._shift[side, ties]) * variance, variance))
            mean = prior[ties] + cavities[0][0] + cavities[1][0]
            variance = variances[2] + cavities[0][1] + cavities[1][1]
            moments, start = take(self.moments, ties), self._start[ties.start : ties.stop + 1]
            rows = slice(start[0], start[-1])
            caused[rows] = _tilt(moments, mean, variance, tries[ties], start - start[0], odds[rows])

            self.slope[ties] = slope = (moments.mean - mean) / variance
            self.curvature[ties] = curvature = (variance - moments.variance) / variance**2
            curvature = np.maximum(curvature, 0)
            for side, (mean, variance) in enumerate(cavities):
                precision, shift = self._precision[side, ties], self._shift[side, ties]
                gain = 1 / (1 - variance * curvature)
                precision += _DAMPING * (curvature * gain - precision)
                shift += _DAMPING * ((slope + mean * curvature) * gain - shift)

        threads.each(sweep, batches(len(prior), _AT_ONCE))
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

    def _person(self, side: int, variances: Floats) -> tuple[Floats, Floats]:
        precision, shift = np.full(self._n_users, 1 / variances[side]), np.zeros(self._n_users)
        np.add.at(precision, self._ends[side], self._precision[side])
        np.add.at(shift, self._ends[side], self._shift[side])
        return precision, shift


@kernel
def _tilt(
    moments: TieMoments, mean: Floats, variance: Floats, tries: Floats, start: Ints, odds: Floats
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
                product = 1.0
                for row in range(start[tie], start[tie + 1]):
                    product *= 1 + strength[k] * odds[row]
                    if product > 1e100 or row == start[tie + 1] - 1:  # logarithms are slow
                        mass[k] += np.log(product)
                        product = 1.0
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
