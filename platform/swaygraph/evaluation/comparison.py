"""Several models on the same folds."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation.protocols.base import EvaluationProtocol, Fold, FoldScores
from swaygraph.models.registry import Recipe
from swaygraph.utils.arrays import Floats
from swaygraph.utils.progress import log

WITHOUT_TIES = " without ties"  # ends the name of a model's twin
FRIENDS_ADD = "friends_add_"
_INTERVAL = (0.025, 0.975)
_COUNTS = ("adopters", "users", "events")

# A model, or any other way to answer the protocol's kind of fold.
Entry = Recipe | Callable[[Any], FoldScores]
Figures = dict[str, Floats]  # each a value, and then its values on any resamples of the users


class Comparison(NamedTuple):
    table: pd.DataFrame  # a row per model: its figures, their intervals and fit_seconds
    predictions: pd.DataFrame  # a row per pair: fold, the fold's own columns, a score per model


def compare_models(
    protocol: EvaluationProtocol, entries: Mapping[str, Entry], folds: Iterable[Fold]
) -> Comparison:
    """Counts are totals. Any other figure is the mean over the folds in which it is defined."""
    by_fold: dict[str, list[Figures]] = {name: [] for name in entries}
    predictions = []
    for number, fold in enumerate(folds, 1):
        scores = {}
        for name, entry in entries.items():
            log.info("Fold %d: %s", number, name)
            answer = fold.answer(entry) if isinstance(entry, Recipe) else entry(fold)
            scores[name], seconds = answer.score, np.array([answer.fit_seconds])
            found = protocol.figures(fold.rows, answer.score)
            by_fold[name].append({**found, **answer.figures, "fit_seconds": seconds})
        predictions.append(pd.DataFrame({"fold": number, **fold.rows, **scores}))
    figures = {name: _over_folds(found) for name, found in by_fold.items()}
    for name, found in figures.items():
        found |= _gains(found, figures.get(name + WITHOUT_TIES, {}))
    table = pd.DataFrame([{"model": name, **_summary(found)} for name, found in figures.items()])
    if not table.columns.str.endswith(protocol.headline).any():
        raise InputError("Nobody did anything new in the windows judged. Use a longer --horizon.")
    return Comparison(table, pd.concat(predictions, ignore_index=True))


def _over_folds(folds: list[Figures]) -> Figures:
    return {
        name: (np.sum if name.endswith(_COUNTS) else np.mean)(
            [figures[name] for figures in folds if name in figures], axis=0
        )
        for name in dict.fromkeys(name for figures in folds for name in figures)
    }


def _gains(with_ties: Figures, without: Figures) -> Figures:
    """Both were resampled alike, so a gain's interval allows for the users that they share."""
    return {
        FRIENDS_ADD + name: with_ties[name] / without[name] - 1
        for name in ("average_precision", "ndcg@10")
        if name in without and without[name].all()
    }


def _summary(figures: Figures) -> dict[str, float]:
    summary = {}
    for name, (value, *resamples) in figures.items():
        summary[name] = float(value)
        if resamples:
            summary[f"{name}_low"], summary[f"{name}_high"] = np.quantile(resamples, _INTERVAL)
    return summary
