"""From a model's scores to daily rates that match how often people really act."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from swaygraph.utils.arrays import Bools, Floats

Line = tuple[float, float]
ANY_RISING_SLOPE = (0.05, 10.0)  # which keeps the ranking
_MAX_LOG_RATE = 20


@dataclass(frozen=True)
class Calibration:
    """log(daily rate) = intercept + slope * score, apart for pairs with no active friend.

    `ties` multiplies the hazard of each edge, for models that only rank them.
    """

    unexposed: Line = (0.0, 1.0)
    exposed: Line = (0.0, 1.0)
    ties: float = 1.0

    def rate(self, score: Floats, exposed: Bools) -> Floats:
        intercept, slope = np.array([self.unexposed, self.exposed])[exposed.astype(int)].T
        return np.asarray(np.exp(np.minimum(intercept + slope * score, _MAX_LOG_RATE)))

    def shifted(self, shift: float) -> Self:
        """With every rate multiplied by exp(shift)."""
        unexposed, exposed = ((at + shift, slope) for at, slope in (self.unexposed, self.exposed))
        return replace(self, unexposed=unexposed, exposed=exposed)

    def edges(self, ranked: Floats) -> Floats:
        return np.asarray(-np.expm1(self.ties * np.log1p(-np.minimum(ranked, 1 - 1e-9))))

    def with_mean_edge(self, ranked: Floats, mean: float) -> Self:
        """With the scale at which these edges have that mean, or come as near as they can."""
        from scipy.optimize import brentq

        sample = ranked[:: len(ranked) // 200_000 + 1]

        def excess(log_scale: float) -> float:
            return float(replace(self, ties=np.exp(log_scale)).edges(sample).mean() - wanted)

        wanted = min(mean, np.count_nonzero(sample > 1e-12) / max(len(sample), 1) / 2)
        return replace(self, ties=float(np.exp(brentq(excess, -40, 40)))) if wanted else self

    @classmethod
    def fit(
        cls,
        score: Floats,
        exposed: Bools | None,
        label: Bools,
        weight: Floats,
        days: Floats,
        slopes: Line = ANY_RISING_SLOPE,
    ) -> Self:
        """`days` is how long each pair had the chance to act. `slopes` bounds the slope.

        With no `exposed`, one line serves all pairs.
        """
        if exposed is None:
            line = _fit_line(score, label, weight, days, slopes)
            return cls(line, line)
        lines = [
            _fit_line(score[g], label[g], weight[g], days[g], slopes) for g in (~exposed, exposed)
        ]
        return cls(lines[0], lines[1])


def _fit_line(score: Floats, label: Bools, weight: Floats, days: Floats, slopes: Line) -> Line:
    """Maximum likelihood, pulled gently toward no change so that a few adopters cannot wreck it."""
    from scipy.optimize import minimize

    if not len(score):
        return 0.0, 1.0
    centre = float(np.average(score, weights=weight))
    score, adopters = score - centre, float(weight[label].sum())
    pull = np.array([0.1, 2.0])

    def loss(line: Floats) -> tuple[float, Floats]:
        hazard = days * np.exp(np.clip(line[0] + line[1] * score, -60, _MAX_LOG_RATE))
        chance = -np.expm1(-hazard)
        terms = np.where(label, -np.log(chance), hazard)
        pulls = weight * np.where(label, -hazard * (1 - chance) / chance, hazard)
        moved = line - [centre, 1]
        total = (weight * terms).sum() + pull @ moved**2 / 2
        gradient = np.array([pulls.sum(), (pulls * score).sum()]) + pull * moved
        return total / (adopters + 1), gradient / (adopters + 1)

    start = [np.log((adopters + 0.5) / (weight * days).sum()), slopes[0]]
    level, slope = minimize(loss, start, jac=True, bounds=[(-60, 5), slopes]).x
    return float(level - slope * centre), float(slope)
