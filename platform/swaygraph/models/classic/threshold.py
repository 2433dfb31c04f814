"""The threshold model of Goyal, Bonchi and Lakshmanan (2010)."""

from typing import Literal

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.history import History
from swaygraph.models.base import Config, with_usual
from swaygraph.models.classic.base import TieModel
from swaygraph.models.classic.propagations import propagations
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Floats, Ints, cut, spans


class ThresholdConfig(Config):
    """The defaults are what the SIDL paper calls LT-DT."""

    estimate: Literal["bernoulli", "jaccard"] = "bernoulli"
    partial_credit: bool = False
    time: Literal["static", "continuous", "discrete"] = "discrete"


class Threshold(TieModel[ThresholdConfig]):
    """A tie's probability is the share of actions that passed along it. Its span is their delay."""

    config_type = ThresholdConfig

    def estimate(self, history: History, equal_times: bool) -> tuple[Floats, Floats]:
        done, delay, tries = propagations(history, equal_times)
        passed = np.bincount(done.tie, minlength=len(tries))
        span = np.bincount(done.tie, delay, len(tries)) / np.maximum(passed, 1)
        if self.config.time == "discrete":
            done = done.keep_exposures(delay <= span[done.tie])
        credit = 1 / done.count[done.pair] if self.config.partial_credit else None
        ratio = np.bincount(done.tie, credit, len(tries)) / np.maximum(self._chances(history), 1)
        return with_usual(ratio, tries > 0), with_usual(span, passed > 0)

    def fade(self, age: Ints, span: Floats) -> Floats:
        match self.config.time:
            case "static":
                return np.ones(len(age))
            case "continuous":
                return np.asarray(np.exp(-age / np.maximum(span, 1)))
            case "discrete":
                return (age <= span).astype(float)

    def _chances(self, history: History) -> Ints:
        """For each tie, the items that its source did; for Jaccard, that either end did."""
        ties, start = history.ties, history.action_start
        done = np.diff(start)
        if self.config.estimate == "bernoulli":
            return done[ties.source]
        # Going through the quieter end's items spares a hub's being read for each of its ties.
        ends = ties.source, ties.target
        quiet, busy = np.where(done[ties.source] < done[ties.target], ends, ends[::-1])
        both = np.zeros(len(quiet), dtype=np.int64)
        for rows in cut(done[quiet], exposures.BLOCK):
            counts = done[quiet[rows]]
            tie = np.repeat(np.arange(len(counts)), counts)
            item = history.actions.item[spans(start[quiet[rows]], counts)]
            shared = history.adoption_time(busy[rows][tie], item) < NEVER
            both[rows] = np.bincount(tie[shared], minlength=len(counts))
        return np.asarray(done[ties.source] + done[ties.target] - both)
