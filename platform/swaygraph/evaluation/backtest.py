"""The one backtest: fit as of one horizon ago, and compare with what has happened since."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from swaygraph.errors import InputError
from swaygraph.evaluation.level import hold_to_recent_rate, shift_to_recent_rate
from swaygraph.evaluation.metrics import lead_bands, run_metrics
from swaygraph.history.history import History
from swaygraph.history.sampling import Outcomes, sample_outcomes
from swaygraph.history.windows import latest_window, window_length
from swaygraph.models.base import Forecaster, Model
from swaygraph.models.calibration import Calibration
from swaygraph.models.registry import Recipe
from swaygraph.scoring.turnout import TurnoutModel
from swaygraph.snapshot import Snapshot
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Floats, Ints
from swaygraph.utils.progress import log


@dataclass(frozen=True, eq=False)
class Trial:
    """Forecasts that owe nothing to their window, and the model, since calibrated on it."""

    outcomes: Outcomes
    probability: Floats
    lead_band: Ints
    recipe: Recipe
    model: Model[Any]
    fit_seconds: float
    turnout: TurnoutModel = field(default_factory=TurnoutModel)

    @property
    def calibration(self) -> Calibration:
        return self.model.calibration

    @cached_property
    def metrics(self) -> dict[str, float]:
        return run_metrics(self.outcomes, self.probability, self.lead_band)

    def carried_forward(self, now: Snapshot, horizon: int) -> Forecaster:
        """The forecaster to publish: up to date, so calibrated, and held to the recent rate."""
        model = self.model
        if window_length(now.history(), horizon) < horizon or model.needs_refit(now):
            model = self.recipe.fit(now, horizon)
            model.calibration = self.calibration
        forecaster = model.forecaster(now)
        if (factor := hold_to_recent_rate(forecaster, horizon)) != 1:
            log.info("Scaling the forecasts by %.2g, to agree with the recent rate", factor)
        return forecaster


class Backtest:
    """The latest window of a snapshot, and the `past` before it."""

    def __init__(self, snapshot: Snapshot, horizon: int) -> None:
        history = snapshot.history()
        require_dated_actions(history)
        self.horizon = window_length(history, horizon)
        start, end = latest_window(history, horizon)
        self.past, self._length, self._later = snapshot.earlier(start), end - start, history

    @cached_property
    def outcomes(self) -> Outcomes:
        """Not drawn before the first fit, which needs the memory."""
        return sample_outcomes(self.past.history(), self._later, self._length)

    def run(self, recipe: Recipe, with_turnout: bool = False) -> Trial:
        """`with_turnout` also learns from the window how far events stray from the forecasts."""
        started = time.perf_counter()
        model = recipe.fit(self.past, self.horizon)
        seconds = time.perf_counter() - started
        outcomes, forecaster = self.outcomes, model.forecaster(self.past)
        pairs, able = outcomes.pairs, outcomes.with_seats(self._length)
        score, days = forecaster.score(pairs, able), forecaster.open_days(pairs, able)
        probability = self._forecasts(forecaster, score, days)
        exposed = outcomes.exposed if forecaster.calibrated_by_exposure else None
        model.calibration = Calibration.fit(
            score, exposed, outcomes.label, outcomes.weight, days, forecaster.calibration_slopes
        )
        band = lead_bands(forecaster.history, self._length)[pairs.item]
        turnout = TurnoutModel()
        if with_turnout:
            turnout = TurnoutModel.fit(forecaster, self._later, self._length)
        return Trial(outcomes, probability, band, recipe, model, seconds, turnout)

    def _forecasts(self, forecaster: Forecaster, score: Floats, days: Floats) -> Floats:
        """At the model's own level, held to the rate of actions before the window."""
        outcomes, length = self.outcomes, self._length
        if forecaster.seat_limits:  # `days` knows when an item really sold out
            hold_to_recent_rate(forecaster, length)
            return forecaster.probability(outcomes.pairs, length)
        hazard = forecaster.model.calibration.rate(score, outcomes.exposed) * days
        shift = shift_to_recent_rate(forecaster.history, length, hazard, outcomes.weight)
        return np.asarray(-np.expm1(-hazard * np.exp(shift)))


def require_dated_actions(history: History) -> None:
    if not len(history.actions.user):
        raise InputError("There are no actions to learn from. Load some, or use a later --as-of.")
    if history.began == NEVER:
        raise InputError("Forecasts need to know what came first, and these actions have no times.")
