"""The forecast protocol: stop the clock, do what a refresh would, and see what happens next."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation import bootstrap
from swaygraph.evaluation.backtest import Backtest, carried_forward, require_dated_actions
from swaygraph.evaluation.level import hold_to_recent_rate
from swaygraph.evaluation.metrics import forecast_metrics
from swaygraph.evaluation.protocols.base import EvaluationProtocol, Fold, FoldScores, named_pairs
from swaygraph.history.sampling import sample_outcomes
from swaygraph.models.registry import Recipe
from swaygraph.snapshot import Snapshot
from swaygraph.times import ALWAYS, format_duration
from swaygraph.utils.arrays import Floats

CUTOFFS = (0.7, 0.8, 0.9)  # the share of the dated first actions that each comes after
GROUPS = ("unexposed_", "new_item_")
_RANKING: dict[str, bootstrap.Statistic] = {
    "auc": bootstrap.auc,
    "average_precision": bootstrap.average_precision,
    "lift@1%": bootstrap.lift,
}


class ForecastProtocol(EvaluationProtocol):
    headline = "auc"

    def __init__(self, snapshot: Snapshot, horizon: int, seed: int = 0) -> None:
        history = snapshot.history()
        require_dated_actions(history)
        self._snapshot, self._horizon, self._seed = snapshot, horizon, seed
        dated = history.actions.time[history.actions.time > ALWAYS]
        # A window that runs past the last action would count the unknown as "did not".
        latest = min(snapshot.as_of, int(history.visits.time.max()) + 1) - horizon
        cutoffs = np.unique(np.minimum(np.quantile(dated, CUTOFFS, method="lower"), latest))
        self.cutoffs: list[int] = cutoffs[cutoffs > history.began].tolist()
        if not self.cutoffs:
            raise self._too_short()

    def folds(self, count: int | None = None) -> Iterator["ForecastFold"]:
        if count is not None and count < 1:
            raise InputError("Ask for at least one fold.")
        for cutoff in self.cutoffs[::-1][:count]:
            yield ForecastFold(self._snapshot, cutoff, self._horizon, self._seed)

    def validation(self) -> "ForecastFold":
        cutoff = self.cutoffs[0] - self._horizon
        if cutoff <= self._snapshot.history().began:
            raise self._too_short()
        return ForecastFold(self._snapshot, cutoff, self._horizon, self._seed)

    def figures(self, rows: pd.DataFrame, score: Floats) -> dict[str, Floats]:
        """Unprefixed figures are of the exposed pairs; of all, if no user has an active friend."""
        exposed = (rows["active_friends"] > 0).to_numpy()
        groups = (exposed | ~exposed.any(), ~exposed, rows["new_item"].to_numpy())
        figures: dict[str, Floats] = {}
        for prefix, chosen in zip(("", *GROUPS), groups, strict=True):
            some, chance = rows[chosen], score[chosen]
            plain = forecast_metrics(some["label"].to_numpy(), chance, some["weight"].to_numpy())
            if plain:
                found = {name: np.array([value]) for name, value in plain.items()}
                found |= bootstrap.ranking_figures(some, chance, _RANKING)
                figures |= {prefix + name: values for name, values in found.items()}
        return figures

    def _too_short(self) -> InputError:
        history = self._snapshot.history()
        return InputError(
            f"The actions span {format_duration(history.as_of - history.began)}, which leaves no "
            f"past to forecast {format_duration(self._horizon)} from. Use a shorter --horizon."
        )


class ForecastFold(Fold):
    """Scores are probabilities, calibrated on the window before the cutoff."""

    def __init__(self, snapshot: Snapshot, cutoff: int, horizon: int, seed: int) -> None:
        self.past, self.horizon = snapshot.earlier(cutoff), horizon
        history, later = self.past.history(), snapshot.earlier(cutoff + horizon).history()
        self._backtest = Backtest(self.past, horizon)
        self.outcomes = outcomes = sample_outcomes(history, later, horizon, seed=seed)
        self.rows = named_pairs(history, outcomes.pairs).assign(
            cutoff=pd.Timestamp(cutoff, unit="ms", tz="UTC"),
            new_item=np.diff(history.cascade_start)[outcomes.pairs.item] == 0,
            label=outcomes.label,
            weight=outcomes.weight,
        )

    def answer(self, recipe: Recipe) -> FoldScores:
        trial = self._backtest.run(recipe)
        started = time.perf_counter()
        model = carried_forward(trial.model, recipe, self.past, self.horizon)
        seconds = trial.fit_seconds if model is trial.model else time.perf_counter() - started
        forecaster = model.forecaster(self.past)
        hold_to_recent_rate(forecaster, self.horizon)
        return FoldScores(forecaster.probability(self.outcomes.pairs, self.horizon), seconds)
