"""The independent cascade model, fitted by EM (Saito, Nakano and Kimura 2008)."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from swaygraph.history.history import History
from swaygraph.models.base import Config, with_usual
from swaygraph.models.classic.base import TieModel, hazard
from swaygraph.models.classic.propagations import propagations
from swaygraph.times import DAY
from swaygraph.utils.arrays import Floats, Ints

_START = 0.1


class IcEmConfig(Config):
    window_days: PositiveFloat = 30
    iterations: PositiveInt = 100


class IndependentCascade(TieModel[IcEmConfig]):
    """Each exposure is one try. It may have succeeded if the user acted within the window."""

    config_type = IcEmConfig

    def estimate(self, history: History, equal_times: bool) -> tuple[Floats, Floats]:
        done, delay, tries = propagations(history, equal_times)
        window = self.config.window_days * DAY
        done = done.keep_exposures(delay <= window)
        chance = np.full(len(tries), _START)
        for _ in range(self.config.iterations):
            any_friend = -np.expm1(-hazard(done, chance[done.tie]))
            credit = np.minimum(chance[done.tie] / any_friend[done.pair], 1)
            chance = np.bincount(done.tie, credit, len(tries)) / np.maximum(tries, 1)
        return with_usual(chance, tries > 0), np.full(len(tries), window)

    def fade(self, age: Ints, span: Floats) -> Floats:
        return (age <= span).astype(float)
