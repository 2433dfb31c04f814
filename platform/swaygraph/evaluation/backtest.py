"""The one backtest: fit as of one horizon ago, and compare with what has happened since."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from swaygraph.errors import InputError
from swaygraph.evaluation.metrics import forecast_metrics
from swaygraph.history.history import History
from swaygraph.history.sampling import Outcomes, sample_outcomes
from swaygraph.models.base import Model
from swaygraph.models.calibration import Calibration
from swaygraph.models.registry import Recipe
from swaygraph.snapshot import Snapshot
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Trial:
    """A model's forecasts of a window that it never saw, calibrated on that window."""

    outcomes: Outcomes
    probability: Floats
    model: Model[Any]
    fit_seconds: float

    @property
    def calibration(self) -> Calibration:
        return self.model.calibration

    @cached_property
    def judged(self) -> tuple[Bools, Floats, Floats]:
        """Label, forecast and weight of the exposed pairs; of all, if no exposed user adopted."""
        outcomes = self.outcomes
        rows = outcomes.exposed if outcomes.label[outcomes.exposed].any() else slice(None)
        return outcomes.label[rows], self.probability[rows], outcomes.weight[rows]

    @cached_property
    def metrics(self) -> dict[str, float]:
        return forecast_metrics(*self.judged)


class Backtest:
    """The last horizon of a snapshot, or the last third of a history shorter than three.

    A window in an outage, or just after one, gives way to the latest that is not.
    """

    def __init__(self, snapshot: Snapshot, horizon: int) -> None:
        history = snapshot.history()
        require_dated_actions(history)
        self.horizon = _test_horizon(history, horizon)
        end = history.last_unbroken(self.horizon * 3 // 2, snapshot.as_of)
        self.past = snapshot.earlier(end - self.horizon)
        self._later = history

    @cached_property
    def outcomes(self) -> Outcomes:
        """Not drawn before the first fit, which needs the memory."""
        return sample_outcomes(self.past.history(), self._later, self.horizon)

    def run(self, recipe: Recipe) -> Trial:
        started = time.perf_counter()
        model = recipe.fit(self.past, self.horizon)
        seconds = time.perf_counter() - started
        outcomes = self.outcomes
        probability = model.forecaster(self.past).calibrate(outcomes, self.horizon)
        return Trial(outcomes, probability, model, seconds)


def carried_forward(tested: Model[Any], recipe: Recipe, now: Snapshot, horizon: int) -> Model[Any]:
    """The model to use from now on, with the calibration that its backtest found."""
    if _test_horizon(now.history(), horizon) == horizon and not tested.needs_refit(now):
        return tested
    model = recipe.fit(now, horizon)
    model.calibration = tested.calibration
    return model


def _test_horizon(history: History, horizon: int) -> int:
    return min(horizon, max(history.recorded // 3, 1))


def require_dated_actions(history: History) -> None:
    if not len(history.actions.user):
        raise InputError("There are no actions to learn from. Load some, or use a later --as-of.")
    if history.began == NEVER:
        raise InputError("Forecasts need to know what came first, and these actions have no times.")
