"""The difference between two arms' rates, and how far it can be trusted."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import stats

from swaygraph.utils.arrays import Bools, Floats, Ints

LEVEL = 0.95
POWER = 0.8
_FEW = 3
_QUANTILES = (np.arange(400) + 0.5) / 400


class Arm(NamedTuple):
    """`acted` is a count, or an array of counts."""

    acted: Any
    size: int

    @classmethod
    def effective(cls, acted: Bools, cluster: Ints, weight: Floats) -> Self:
        """The arm of independent, equal people that would tell as much (Korn and Graubard)."""
        rate = np.average(acted, weights=weight)
        errors = weight * (acted - rate)
        together, apart = np.square(np.bincount(cluster, errors)).sum(), np.square(errors).sum()
        inflation = max(together / apart, 1) if apart else 1
        size = max(round(weight.sum() ** 2 / np.square(weight).sum() / inflation), 1)
        return cls(round(float(rate * size), 9), size)

    @property
    def rate(self) -> Any:
        return self.acted / self.size

    def margins(self) -> tuple[Floats, Floats]:
        """How far below and above the observed rate the true one may be."""
        others = self.size - self.acted
        return _margin_below(self.acted, self.size), _margin_below(others, self.size)


def interval(treated: Arm, held_out: Arm) -> tuple[Floats, Floats]:
    """Newcombe's interval for the lift, which joins the two arms' own margins."""
    lift = treated.rate - held_out.rate
    (treated_down, treated_up), (held_down, held_up) = treated.margins(), held_out.margins()
    return lift - np.hypot(treated_down, held_up), lift + np.hypot(treated_up, held_down)


def detectable_lift(treated: int, held_out: Arm) -> float:
    """The smallest true lift for which the interval would lie above 0 with the chance POWER.

    It is NaN if the arms are too small for any lift to show.
    """
    base = (held_out.acted + 0.5) / (held_out.size + 1)  # never quite 0 or 1
    control = Arm(stats.binom.ppf(_QUANTILES, held_out.size, base), held_out.size)

    def shows(lift: float) -> bool:
        acted = stats.binom.ppf(_QUANTILES[:, None], treated, min(base + lift, 1))
        return bool((interval(Arm(acted, treated), control)[0] > 0).mean() >= POWER)

    low, high = 0.0, 1 - base
    if not shows(high):
        return float("nan")
    while high - low > high / 1000:
        middle = (low + high) / 2
        low, high = (low, middle) if shows(middle) else (middle, high)
    return float(high)


def _margin_below(count: Any, size: int) -> Floats:
    """Wilson's. It is too narrow for the very smallest counts, which get Clopper and Pearson's."""
    from statsmodels.stats.proportion import proportion_confint

    wilson, exact = (proportion_confint(count, size, 1 - LEVEL, m)[0] for m in ("wilson", "beta"))
    return np.asarray(count / size - np.where(count <= _FEW, exact, wilson))
