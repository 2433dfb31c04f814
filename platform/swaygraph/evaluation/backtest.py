"""The one backtest: fit as of one horizon ago, and compare with what has happened since."""

from dataclasses import dataclass
from functools import cached_property

from swaygraph.arrays import Bools, Floats
from swaygraph.errors import InputError
from swaygraph.evaluation.metrics import forecast_metrics
from swaygraph.history import History
from swaygraph.models.calibration import Calibration
from swaygraph.models.registry import Recipe
from swaygraph.outcomes import Outcomes, sample_outcomes
from swaygraph.snapshot import Snapshot
from swaygraph.times import NEVER


@dataclass(frozen=True, eq=False)
class Trial:
    """A model's forecasts of a window that it never saw, calibrated on that window."""

    outcomes: Outcomes
    probability: Floats
    calibration: Calibration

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
    """The last horizon of a snapshot, or the last third of a history shorter than three."""

    def __init__(self, snapshot: Snapshot, horizon: int) -> None:
        history = snapshot.history()
        require_dated_actions(history)
        self.horizon = min(horizon, max((history.as_of - history.began) // 3, 1))
        self.past = snapshot.earlier(snapshot.as_of - self.horizon)
        self.outcomes = sample_outcomes(self.past.history(), history, self.horizon)

    def run(self, recipe: Recipe) -> Trial:
        model = recipe.fit(self.past, self.horizon)
        forecaster = model.forecaster(self.past)
        model.calibration = forecaster.calibrate(self.outcomes, self.horizon)
        probability = forecaster.probability(self.outcomes.pairs, self.horizon)
        return Trial(self.outcomes, probability, model.calibration)


def require_dated_actions(history: History) -> None:
    if not len(history.actions.user):
        raise InputError("There are no actions to learn from. Load some, or use a later --as-of.")
    if history.began == NEVER:
        raise InputError("Forecasts need to know what came first, and these actions have no times.")
