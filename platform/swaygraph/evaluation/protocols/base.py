"""What every protocol gives: folds of labelled pairs, and a way to try a model on one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import pandas as pd

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.models.registry import COUNTERS, Recipe
from swaygraph.utils.arrays import Floats


class FoldScores(NamedTuple):
    score: Floats
    fit_seconds: float
    figures: Mapping[str, Floats] = MappingProxyType({})  # those that take more than the scores


class Fold(ABC):
    rows: pd.DataFrame
    """The pairs to be scored: user, item, active_friends, label and weight, at least."""

    @abstractmethod
    def answer(self, recipe: Recipe) -> FoldScores:
        """Fit the model, blind to the labels of `rows`, and score them."""


class EvaluationProtocol(ABC):
    headline: ClassVar[str]
    """The figure by which settings are chosen. Higher is better."""

    baselines: ClassVar[tuple[str, ...]] = COUNTERS

    model_settings: ClassVar[dict[str, dict[str, Any]]] = {}
    """Settings that some models have by default under this protocol."""

    @abstractmethod
    def folds(self, count: int | None = None) -> Iterator[Fold]:
        """The test folds, or only `count` of them."""

    @abstractmethod
    def validation(self) -> Fold:
        """A fold for choosing settings, which shows nothing of the first test fold."""

    @abstractmethod
    def figures(self, rows: pd.DataFrame, score: Floats) -> dict[str, Floats]:
        """For each figure, its value and then its values on any resamples of the users."""

    @classmethod  # noqa: B027
    def check(cls, recipe: Recipe) -> None:
        """Refuse a model that cannot follow this protocol."""


def named_pairs(history: History, pairs: Pairs) -> pd.DataFrame:
    user, item = history.users.index[pairs.user], history.items.index[pairs.item]
    return pd.DataFrame({"user": user, "item": item, "active_friends": pairs.count})
