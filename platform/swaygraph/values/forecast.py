"""The next period of everyone who has a score in a panel's last one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.utils.arrays import Floats
from swaygraph.values.models.base import NoChange, Shrinkage, ValueModel
from swaygraph.values.models.bounded import BoundedConfidence
from swaygraph.values.models.paper import ThresholdRegression
from swaygraph.values.models.regressors import REGRESSORS
from swaygraph.values.options import DEFAULT_MODEL, ValuesOptions
from swaygraph.values.panel import Panel, Steps

BASELINES = ("no-change", "shrinkage")
_OURS = {"no-change": NoChange, "shrinkage": Shrinkage, DEFAULT_MODEL: BoundedConfidence}
MODELS = (*_OURS, *REGRESSORS)

# In standard deviations. Below this, naming a friend as pulling would claim too much.
_LEAST_PULL = 0.001


@dataclass(frozen=True)
class ValuesForecast:
    """`latest`, `values` and `pull` (the friends' part in the change) are users by dimensions.

    `pulls` is (user, friend) by dimensions. `threshold` is in standard deviations, and `scale`
    holds those.
    """

    latest: pd.DataFrame
    values: pd.DataFrame
    pull: pd.DataFrame
    pulls: pd.DataFrame
    threshold: pd.Series
    scale: Floats
    figures: dict[str, float | str]

    @property
    def shifts(self) -> pd.DataFrame:
        """Each user's root mean square change in standard deviations, and its largest dimension."""
        squares = ((self.values - self.latest) / self.scale) ** 2
        return pd.DataFrame(
            {"shift": squares.mean(axis=1) ** 0.5, "shifting": squares.idxmax(axis=1)}
        )

    def table(self) -> pd.DataFrame:
        """A row per user and scored dimension, all in the dimension's own unit."""
        threshold = pd.DataFrame(np.outer(self.threshold, self.scale), *self.latest.axes)
        parts = {"latest": self.latest, "forecast": self.values, "pull": self.pull}
        parts["threshold"] = threshold
        rows = pd.DataFrame({name: part.stack() for name, part in parts.items()})
        return rows.dropna(subset="latest").rename_axis(["user", "dimension"]).reset_index()


def require_known(model: str) -> None:
    if model not in MODELS:
        raise InputError(f"There is no value model {model!r}. They are: {', '.join(MODELS)}.")


def next_period(panel: Panel, model: str, options: ValuesOptions) -> ValuesForecast:
    sample = panel.sample(options.seed)
    if np.isnan(sample.change).all():
        raise InputError("Nobody has scores in two periods running, so no change can be learnt.")
    fitted = _fit(model, sample, panel.scores.shape[1], options)

    rows = np.flatnonzero(panel.period == panel.last)
    latest, friends = panel.scores.iloc[rows].droplevel("period"), panel.friends[rows]
    alone, threshold = np.zeros(latest.shape), np.full(len(rows), np.nan)
    pulls = np.zeros((*friends.shape, latest.shape[1]))
    users = panel.user[rows]
    for steps in panel.blocks(users):
        wanted = steps.period == panel.last
        at, dimension = np.searchsorted(users, steps.user[wanted]), steps.dimension[wanted]
        alone[at, dimension], pulls[at, :, dimension], threshold[at] = fitted.move(steps, wanted)
    pulls = np.where(np.abs(pulls) < _LEAST_PULL, 0, pulls) * panel.scale

    pull = pd.DataFrame(pulls.sum(axis=1), *latest.axes).where(latest.notna())
    values = (latest + alone * panel.scale + pull).clip(*_ends_of_scales(panel), axis="columns")
    ego, rank = np.nonzero(pulls.any(axis=2))
    pairs = [latest.index[ego], panel.users[panel.user[friends[ego, rank]]]]
    by_pair = pd.DataFrame(
        pulls[ego, rank], pd.MultiIndex.from_arrays(pairs, names=["user", "friend"]), latest.columns
    )
    thresholds = pd.Series(threshold, latest.index)
    by_pair = by_pair.where(by_pair != 0)
    return ValuesForecast(latest, values, pull, by_pair, thresholds, panel.scale, fitted.figures)


def _fit(model: str, steps: Steps, dimensions: int, options: ValuesOptions) -> ValueModel:
    if model in REGRESSORS:
        return ThresholdRegression(model, steps, dimensions, options)
    return _OURS[model](steps, dimensions, options)


def _ends_of_scales(panel: Panel) -> tuple[pd.Series, pd.Series]:
    """An extreme that was reached in more than one period is taken for the end of the scale."""
    by_period = panel.scores.groupby("period")
    lows, highs = by_period.min(), by_period.max()
    low, high = lows.min(), highs.max()
    return low.where((lows == low).sum() > 1, -np.inf), high.where(
        (highs == high).sum() > 1, np.inf
    )
