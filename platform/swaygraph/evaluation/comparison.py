"""Several models on the same folds."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation.protocols.base import EvaluationProtocol, Fold
from swaygraph.models.registry import Recipe
from swaygraph.utils.arrays import Floats
from swaygraph.utils.progress import log

_INTERVAL = (0.025, 0.975)


class Comparison(NamedTuple):
    table: pd.DataFrame  # a row per model: its figures, their intervals and fit_seconds
    predictions: pd.DataFrame  # a row per pair: fold, the fold's own columns, a score per model


def compare_models(
    protocol: EvaluationProtocol, recipes: Mapping[str, Recipe], folds: Iterable[Fold]
) -> Comparison:
    """Each figure is the mean over the folds in which it is defined."""
    figures: dict[str, list[dict[str, Floats]]] = {name: [] for name in recipes}
    predictions = []
    for number, fold in enumerate(folds, 1):
        scores = {}
        for name, recipe in recipes.items():
            log.info("Fold %d: %s", number, name)
            scores[name], seconds = fold.answer(recipe)
            found = protocol.figures(fold.rows, scores[name])
            figures[name].append(found | {"fit_seconds": np.array([seconds])})
        predictions.append(pd.DataFrame({"fold": number, **fold.rows, **scores}))
    table = pd.DataFrame([{"model": name, **_summary(found)} for name, found in figures.items()])
    if list(table.columns) == ["model", "fit_seconds"]:
        raise InputError("Nobody did anything new in the windows judged. Use a longer --horizon.")
    return Comparison(table, pd.concat(predictions, ignore_index=True))


def _summary(folds: list[dict[str, Floats]]) -> dict[str, float]:
    summary = {}
    for name in dict.fromkeys(name for figures in folds for name in figures):
        value, *resamples = np.mean([figures[name] for figures in folds if name in figures], axis=0)
        summary[name] = float(value)
        if resamples:
            summary[f"{name}_low"], summary[f"{name}_high"] = np.quantile(resamples, _INTERVAL)
    return summary
