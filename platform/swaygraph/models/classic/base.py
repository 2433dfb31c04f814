"""What the classic models share: one number per tie, and friends who try independently."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.models.base import C, Forecaster, Horizon, Model
from swaygraph.models.baselines import base_rate
from swaygraph.models.classifier import Classifier
from swaygraph.models.leave_one_out import sample_sizes
from swaygraph.snapshot import Snapshot
from swaygraph.times import ALWAYS
from swaygraph.utils.arrays import Bools, Floats, Ints, Keys, cut, find, lookup, mix, rank_within

ALMOST_SURE = 1 - 1e-9
_EXACT_PEAKS = 1000


class TieModel(Model[C], Classifier):
    """A user acts with the chance 1 - prod(1 - p), over their active friends' strengths p."""

    estimates_ties = True

    @abstractmethod
    def estimate(self, history: History, equal_times: bool) -> tuple[Floats, Floats]:
        """For each tie, its probability and the time over which it fades, in milliseconds."""

    @abstractmethod
    def fade(self, age: Ints, span: Floats) -> Floats:
        """The share of a tie's strength that is left some time after the friend acted."""

    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        self._learn(snapshot.history(), equal_times=False)

    def fit_examples(self, snapshot: Snapshot, pairs: Pairs, label: Bools) -> None:
        self._learn(snapshot.history(), equal_times=True)

    def classify(self, snapshot: Snapshot, pairs: Pairs) -> Floats:
        """The highest that the joint chance ever gets, which it does just as some friend acts.

        Among very many friends, only evenly spaced ones are looked at, from the last one back.
        """
        probability, span = self.of_ties(snapshot.history())
        stride = -(-pairs.count // sample_sizes(pairs.count, _EXACT_PEAKS).clip(1))
        latest_first = np.lexsort((pairs.time, -pairs.pair))[::-1]
        moments = latest_first[rank_within(pairs.pair) % stride[pairs.pair] == 0]
        peak = np.zeros(len(pairs))
        for some in cut(pairs.count[pairs.pair[moments]], exposures.BLOCK):
            rows = moments[some]
            copies = pairs.take(pairs.pair[rows])
            age = elapsed(copies.time, pairs.time[rows][copies.pair])
            faded = self.fade(np.maximum(age, 0), span[copies.tie])
            strength = probability[copies.tie] * faded * (age >= 0)
            np.maximum.at(peak, pairs.pair[rows], hazard(copies, strength))
        return np.asarray(-np.expm1(-peak))

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return _TieForecaster(self, snapshot)

    def of_ties(self, history: History) -> tuple[Floats, Floats]:
        """Probability and span for each of a history's ties. A new tie gets the usual ones."""
        row = find(self.state["tie_key"], _tie_keys(history))
        probability, span = lookup(self.state["tie"], row, self.state["usual_tie"]).T
        return probability, span

    def _learn(self, history: History, equal_times: bool) -> None:
        keys, ties = _tie_keys(history), np.column_stack(self.estimate(history, equal_times))
        self.state = {
            "tie_key": np.sort(keys),
            "tie": ties[np.argsort(keys)],
            "usual_tie": ties.sum(axis=0) / max(len(ties), 1),
            "base_rate": np.array(base_rate(history)),
        }


class _TieForecaster(Forecaster):
    """The joint chance as it stands now, spread over a month, on top of everyone's base rate."""

    def __init__(self, model: TieModel[C], snapshot: Snapshot) -> None:
        super().__init__(model, snapshot)
        self._fade = model.fade
        self._probability, self._span = model.of_ties(self.history)

    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        faded = self._fade(self.history.as_of - pairs.time, self._span[pairs.tie])
        social = hazard(pairs, self._probability[pairs.tie] * faded)
        return np.asarray(np.log(self.model.state["base_rate"] + social / 30))

    def edges(self, horizon: int) -> pd.DataFrame:
        return pd.DataFrame({"probability": self._probability})


def hazard(pairs: Pairs, strength: Floats) -> Floats:
    """-log prod(1 - strength) for each pair, from a strength per exposure."""
    return pairs.total(-np.log1p(-np.minimum(strength, ALMOST_SURE)))


def elapsed(earlier: Ints, later: Ints) -> Ints:
    """An action with no time counts as simultaneous with any other."""
    return np.where((earlier > ALWAYS) & (later > ALWAYS), later - earlier, 0)


def _tie_keys(history: History) -> Keys:
    return mix(history.user_keys[history.ties.source], history.user_keys[history.ties.target])
