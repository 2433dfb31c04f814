"""The forecast protocol: stop the clock, do what a refresh would, and see what happens next."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation import bootstrap
from swaygraph.evaluation.backtest import Backtest, require_dated_actions
from swaygraph.evaluation.metrics import calibration_metrics, comparable, lead_bands
from swaygraph.evaluation.protocols.base import EvaluationProtocol, Fold, FoldScores, named_pairs
from swaygraph.evaluation.top_ten import TopTen
from swaygraph.evaluation.turnout import turnout_metrics
from swaygraph.history.exposures import Pairs
from swaygraph.history.sampling import sample_outcomes
from swaygraph.models.registry import BASELINES, Recipe
from swaygraph.scoring.top_items import top_items
from swaygraph.scoring.turnout import open_events
from swaygraph.snapshot import Snapshot, WithoutTies
from swaygraph.times import ALWAYS, format_duration, format_time
from swaygraph.utils.arrays import Bools, Floats

CUTOFFS = (0.7, 0.8, 0.9)  # the share of the dated first actions that each comes after
GROUPS = ("exposed_", "unexposed_", "new_item_")
_WITHIN_BANDS: dict[str, bootstrap.Statistic] = {"auc": bootstrap.auc, "lift@1%": bootstrap.lift}
_POOLED: dict[str, bootstrap.Statistic] = {"average_precision": bootstrap.average_precision}


class ForecastProtocol(EvaluationProtocol):
    headline = "auc"
    baselines = BASELINES

    def __init__(
        self, snapshot: Snapshot, horizon: int, seed: int = 0, cutoffs: Sequence[int] = ()
    ) -> None:
        history = snapshot.history()
        require_dated_actions(history)
        self._snapshot, self._horizon, self._seed = snapshot, horizon, seed
        self.has_ties = bool(len(history.live))
        dated = history.actions.time[history.actions.time > ALWAYS]
        # A window that runs past the last action would count the unknown as "did not".
        latest = min(snapshot.as_of, int(history.visits.time.max()) + 1) - horizon
        usual = np.unique(np.minimum(np.quantile(dated, CUTOFFS, method="lower"), latest))
        self.cutoffs: list[int] = sorted(cutoffs) or usual[usual > history.began].tolist()
        if latest <= history.began or not self.cutoffs:
            raise self._too_short()
        for cutoff in cutoffs:
            if not history.began < cutoff <= latest:
                raise InputError(
                    f"The cutoff {format_time(cutoff)} needs actions before it, and a whole "
                    f"horizon of {format_duration(horizon)} after it. It can be after "
                    f"{format_time(history.began)}, up to {format_time(latest)}."
                )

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
        figures: dict[str, Floats] = {}
        for prefix, chosen in _groups(rows):
            found = _ranking(rows[chosen], score[chosen])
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
        self._later, self._backtest = later, Backtest(self.past, horizon)
        self.outcomes = outcomes = sample_outcomes(history, later, horizon, seed=seed)
        self.top_ten = TopTen(history, later, horizon, seed)
        self.rows = named_pairs(history, outcomes.pairs).assign(
            cutoff=pd.Timestamp(cutoff, unit="ms", tz="UTC"),
            new_item=np.diff(history.cascade_start)[outcomes.pairs.item] == 0,
            lead_band=lead_bands(history, horizon)[outcomes.pairs.item],
            label=outcomes.label,
            weight=outcomes.weight,
        )

    def answer(self, recipe: Recipe) -> FoldScores:
        return self._answer(recipe, self.past, self._backtest, self.outcomes.pairs)

    def answer_without_ties(self, recipe: Recipe) -> FoldScores:
        """Fitted, calibrated and asked as if no tie had been loaded."""
        past, pairs = WithoutTies(self.past), self.outcomes.pairs
        alone = pairs.keep_exposures(np.zeros(len(pairs.tie), bool))
        return self._answer(recipe, past, Backtest(past, self.horizon), alone)

    def _answer(
        self, recipe: Recipe, past: Snapshot, backtest: Backtest, pairs: Pairs
    ) -> FoldScores:
        trial, outcomes = backtest.run(recipe, with_turnout=True), self.outcomes
        forecaster = trial.carried_forward(past, self.horizon)
        chance = forecaster.probability(pairs, self.horizon)
        figures = self.top_ten.figures(top_items(forecaster, self.top_ten.users, self.horizon))
        events = open_events(past.history(), self.horizon)
        turnout = trial.turnout.table(forecaster, events, self.horizon)
        plain = turnout_metrics(turnout, past.as_of, self.horizon, self._later)
        for prefix, rows in _groups(self.rows):
            found = calibration_metrics(outcomes.label[rows], chance[rows], outcomes.weight[rows])
            plain |= {prefix + name: value for name, value in found.items()}
        figures |= {name: np.array([value]) for name, value in plain.items()}
        return FoldScores(chance, trial.fit_seconds, figures)


def _groups(rows: pd.DataFrame) -> Iterator[tuple[str, Bools]]:
    """All pairs, with no prefix; and each smaller group in which both outcomes occur."""
    exposed, label = (rows["active_friends"] > 0).to_numpy(), rows["label"].to_numpy()
    chosen = (np.ones(len(rows), bool), exposed, ~exposed, rows["new_item"].to_numpy())
    for prefix, group in zip(("", *GROUPS), chosen, strict=True):
        if 0 < label[group].sum() < group.sum():
            yield prefix, group


def _ranking(rows: pd.DataFrame, score: Floats) -> dict[str, Floats]:
    label, weight, band = (rows[name].to_numpy() for name in ("label", "weight", "lead_band"))
    figures = {"adopters": np.array([weight @ label])}
    for some, share in comparable(label, weight, band):
        found = bootstrap.ranking_figures(rows.iloc[some], score[some], _WITHIN_BANDS)
        for name, values in found.items():
            figures[name] = figures.get(name, 0) + share * values
    return figures | bootstrap.ranking_figures(rows, score, _POOLED)
