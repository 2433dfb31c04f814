"""Figures with their uncertainty. One user's pairs are alike, so whole users are resampled."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from swaygraph.utils.arrays import Array, Floats, keys_of, uniform

RESAMPLES = 200

# Takes the weight of the adopters and of the others at each level of score, lowest first.
Statistic = Callable[[Floats, Floats], float]


def ranking_figures(
    rows: pd.DataFrame, score: Floats, figures: dict[str, Statistic]
) -> dict[str, Floats]:
    """Each figure on the rows as they are, and then under each resample."""
    label = rows["label"].to_numpy()
    # Only the order against the adopters matters, so the scores between two of theirs are merged.
    marks = np.unique(score[label])
    level = marks.searchsorted(score) + marks.searchsorted(score, "right")
    user, ids = pd.factorize(rows["user"])
    shape = 2 * (2 * len(marks) + 1), len(ids)
    weights = csc_array((rows["weight"].to_numpy(), (2 * level + label, user)), shape)
    values = []
    for by_user in _user_weights(ids):
        others, adopters = (weights @ by_user).reshape(-1, 2).T
        values.append([figure(adopters, others) for figure in figures.values()])
    return dict(zip(figures, np.transpose(values), strict=True))


def mean(rows: pd.DataFrame, values: Array) -> Floats:
    """The weighted mean of a value per row, as it is and then under each resample."""
    user, ids = pd.factorize(rows["user"])
    total, weight = (np.bincount(user, rows["weight"] * x) for x in (values, 1))
    return np.array([by_user @ total / (by_user @ weight) for by_user in _user_weights(ids)])


def _user_weights(ids: pd.Index) -> Iterator[Floats]:
    """Ones, and then a Bayesian bootstrap. It goes by id, so that resamples agree across folds."""
    keys = keys_of(ids.tolist())
    yield np.ones(len(keys))
    for resample in range(RESAMPLES):
        yield -np.log1p(-uniform(keys, resample))


def auc(adopters: Floats, others: Floats) -> float:
    return float(adopters @ (np.cumsum(others) - others / 2) / (adopters.sum() * others.sum()))


def average_precision(adopters: Floats, others: Floats) -> float:
    found, picked = np.cumsum(adopters[::-1]), np.cumsum((adopters + others)[::-1])
    return float(adopters[::-1] @ (found / np.maximum(picked, 1e-300)) / adopters.sum())


def lift(adopters: Floats, others: Floats, share: float = 0.01) -> float:
    """How many times more adopters the top share of pairs holds than a random one would."""
    found, picked = (np.cumsum(np.append(w, 0)[::-1]) for w in (adopters, adopters + others))
    return float(np.interp(share * picked[-1], picked, found) / (share * found[-1]))
