"""What a value model is, and the two that know nothing of friends."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from swaygraph.utils.arrays import Array, Bools, Floats, take
from swaygraph.values.options import ValuesOptions
from swaygraph.values.panel import Steps


class Move(NamedTuple):
    """For each step: the change that is nobody's doing, each contact's pull, and the threshold."""

    alone: Floats
    pulls: Floats
    threshold: Floats


class ValueModel(ABC):
    """It is fitted when it is made."""

    def __init__(self, steps: Steps, dimensions: int, options: ValuesOptions) -> None:
        self.figures: dict[str, float | str] = {}

    @abstractmethod
    def move(self, steps: Steps, wanted: Bools) -> Move:
        """The wanted steps' moves, judging by the same users' earlier steps."""


class NoChange(ValueModel):
    def move(self, steps: Steps, wanted: Bools) -> Move:
        count = int(wanted.sum())
        return Move(np.zeros(count), np.zeros_like(steps.gaps[wanted]), np.full(count, np.nan))


class Trend:
    """For each dimension, a drift of everyone and a shrinkage toward the period's mean.

    `doubt` is a ridge: as many imagined steps in which neither happens.
    """

    def __init__(self, steps: Steps, change: Floats, dimensions: int, doubt: float = 1) -> None:
        def total(values: Floats) -> Array:
            return np.bincount(steps.dimension, values, dimensions)

        terms = np.ones(len(change)), steps.to_mean
        gram = np.array([[total(a * b) for a in terms] for b in terms]).T + doubt * np.eye(2)
        moments = np.array([total(term * change) for term in terms]).T
        self.drift, self.shrinkage = np.linalg.solve(gram, moments[..., None])[..., 0].T

    def __call__(self, steps: Steps) -> Floats:
        dimension = steps.dimension
        return np.asarray(self.drift[dimension] + self.shrinkage[dimension] * steps.to_mean)


class Shrinkage(NoChange):
    """Noisy scores fall back toward the mean, which would pass for influence."""

    def __init__(self, steps: Steps, dimensions: int, options: ValuesOptions) -> None:
        super().__init__(steps, dimensions, options)
        known = take(steps, ~np.isnan(steps.change))
        self.trend = Trend(known, known.change, dimensions)

    def move(self, steps: Steps, wanted: Bools) -> Move:
        return super().move(steps, wanted)._replace(alone=self.trend(take(steps, wanted)))


def has_contacts(steps: Steps) -> Bools:
    """Which steps have a contact with a score."""
    return np.asarray(~np.isnan(steps.gaps).all(axis=1))


def is_trainable(steps: Steps) -> Bools:
    """Which steps can tell anything about a threshold."""
    return has_contacts(steps) & ~np.isnan(steps.change)
