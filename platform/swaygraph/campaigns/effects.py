"""What the invitations did to the invited, and to those around them.

The effects are Hu, Li and Wager's direct and indirect ones (Biometrika, 2022). Each is estimated by
comparing the arms in one sum per unit of the draw, a cluster or a person: the unit's own outcomes,
or those of everyone whom it could reach. That is the same as regressing outcomes on exposure to the
treated, recentred by its expectation (Borusyak and Hull, Econometrica, 2023). So the estimates and
their variances rest on the draw alone, however much friends are alike.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, sparse, stats

from swaygraph.campaigns.lift import LEVEL
from swaygraph.utils.arrays import Bools, Floats, Ints

_FEWEST_UNITS = 2  # in each arm, for a variance
_FEWEST_APART = 30  # people outside the audience, for a baseline of their own
_LEAST_CONTRAST = 0.2


class Interval(NamedTuple):
    """Each has a value for each outcome. It is NaN if the draw cannot tell."""

    estimate: Floats
    low: Floats
    high: Floats


class Assignment:
    """The draw, from a table of arms. `unit` is by user, and the other arrays are by unit."""

    def __init__(self, arms: pd.DataFrame) -> None:
        own = np.arange(len(arms))
        _, first, self.unit, self.size = np.unique(
            arms.get("cluster", own), return_index=True, return_inverse=True, return_counts=True
        )
        self.treated: Bools = ~arms["held_out"].to_numpy()[first]
        if "holdout_probability" in arms:
            self._stratum = np.zeros(len(first), int)
            self.chance = 1 - arms["holdout_probability"].to_numpy()[first]
        else:
            self._stratum = pd.factorize(np.asarray(arms.get("stratum", 0 * own))[first])[0]
            self.chance = self._stratum_mean(self.treated[:, None])[:, 0]
        # A stratum that is all in one arm compares nothing.
        drawn = (self.chance > 0) & (self.chance < 1)
        self.odds = np.divide(self.chance, 1 - self.chance, np.zeros(len(first)), where=drawn)
        # The held out stand for the treated, as they would have been with no invitation.
        self.weight = np.where(self.treated, drawn, -self.odds)

    def interval(self, estimate: Floats, sums: Floats) -> Interval:
        """For an estimate whose error is the weighted total of these `sums`, a row per unit.

        As in Wilson's interval, the variance is the one that each bound would imply. A small arm
        with few buyers looks steadier than it is.
        """
        others = np.maximum(np.bincount(self._stratum) - 1, 1)[self._stratum, None]
        sums = (sums - self._stratum_mean(sums)) * np.sqrt(1 + 1 / others)
        squares = sums * sums
        variance = self.weight**2 @ squares
        second, third = self.odds @ squares, (self.odds * (1 - self.odds)) @ (squares * sums)
        slope = np.divide(third, second, np.zeros_like(third), where=second > 0)
        t = stats.t.ppf((1 + LEVEL) / 2, min(self.treated.sum(), (~self.treated).sum()) - 1)
        shift = t * t * slope / 2
        margin = np.sqrt(t * t * variance + shift**2)
        return Interval(estimate, estimate + shift - margin, estimate + shift + margin)

    def _stratum_mean(self, values: Floats | Bools) -> Floats:
        totals = np.column_stack([np.bincount(self._stratum, column) for column in values.T])
        return np.asarray((totals / np.bincount(self._stratum)[:, None])[self._stratum])


def effects(draw: Assignment, source: Ints, target: Ints, outcomes: Floats) -> dict[str, Interval]:
    """The direct effect, the spillover and their total, each as a sum over people.

    `outcomes` has a row per user, the audience first, and a column per outcome. Each `source`, who
    is in the audience, could reach their `target`.
    """
    audience = len(draw.unit)
    own = _own_effect(draw, outcomes[:audience], np.ones(audience, bool))
    # In a cluster, a person's own invitation cannot be told from those of the others.
    direct = _own_effect(draw, outcomes[:audience], draw.size[draw.unit] == 1)
    surprise = (draw.treated - draw.chance)[draw.unit]
    outcomes = outcomes.astype(float)
    outcomes[:audience] -= np.outer(surprise, own[0] / draw.treated[draw.unit].sum())
    if len(source):
        inside, outside = _effects_on_others(draw, source, target, outcomes)
    else:
        inside = outside = own * np.nan
    parts = {
        "direct": direct,
        "spillover": own - direct + inside + outside,
        "spillover_inside": own - direct + inside,
        "spillover_outside": outside,
        "total": own + inside + outside,
    }
    return {name: draw.interval(rows[0], rows[1:]) for name, rows in parts.items()}


# Below, an effect is an array that can be added to another: the estimate, and then each unit's sum.


def _own_effect(draw: Assignment, outcomes: Floats, compared: Bools) -> Floats:
    """Of a unit's arm on its members: Hájek's difference among the `compared`, for all treated."""
    weight, treated = draw.weight[draw.unit] * compared, draw.treated[draw.unit]
    effect = np.zeros((1 + len(draw.size), outcomes.shape[1]))
    for sign, arm in ((1, weight > 0), (-1, weight < 0)):
        if len(np.unique(draw.unit[arm])) < _FEWEST_UNITS:
            return effect * np.nan
        mean = np.average(outcomes[arm], axis=0, weights=weight[arm])
        effect[0] += sign * mean
        np.add.at(effect, 1 + draw.unit[arm], (outcomes[arm] - mean) / abs(weight[arm].sum()))
    return effect * int(treated.sum())


def _effects_on_others(
    draw: Assignment, source: Ints, target: Ints, outcomes: Floats
) -> list[Floats]:
    """Of a unit's arm on the other people whom it could reach: in the audience, and outside it."""
    people, audience = len(outcomes), len(draw.unit)
    apart = draw.unit[source] != np.append(draw.unit, np.full(people - audience, -1))[target]
    pairs = draw.unit[source[apart]], target[apart]
    reach = sparse.csr_array((np.ones(apart.sum(), bool), pairs), (len(draw.size), people))
    reach = reach.astype(float)
    inside, expected = np.arange(people) < audience, draw.chance @ reach
    basis = _baseline(inside, expected)
    residual = outcomes - basis @ (basis.T @ outcomes)
    found = []
    for group in (inside, ~inside):
        sums = reach @ (residual * group[:, None])
        # Fitting the baseline takes away a known share of any effect, which is given back.
        whole = expected @ group
        lost = draw.chance @ ((reach @ (basis * group[:, None])) ** 2).sum(axis=1)
        contrast = 1 - lost / whole if whole else 1
        effect = np.vstack([draw.weight @ sums, sums])
        found.append(effect / (contrast if contrast >= _LEAST_CONTRAST else np.nan))
    return found


def _baseline(inside: Bools, expected: Floats) -> Floats:
    """An orthonormal basis for what is known of people before the draw."""
    groups = [inside, ~inside] if (~inside).sum() >= _FEWEST_APART else [np.ones_like(inside)]
    columns = [group * term for group in groups for term in (1.0, expected, np.log1p(expected))]
    return np.asarray(linalg.orth(np.column_stack(columns)))
