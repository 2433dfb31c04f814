"""Figures for weighted forecasts, at the true base rate."""

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.history.sampling import Outcomes
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Array, Bools, Floats, Ints, groups


def lead_bands(history: History, horizon: int) -> Ints:
    """For each item, n if it is an event that starts within 2^n horizons and no sooner; or 0."""
    starts = history.items["starts"].to_numpy()
    horizons = np.where(starts < NEVER, (starts - history.as_of) / horizon, 1)
    return np.asarray(np.ceil(np.log2(np.maximum(horizons, 1))), np.int64)


def comparable(label: Bools, weight: Floats, band: Ints) -> list[tuple[Ints, float]]:
    """The rows of each lead band that has both outcomes, and its share of their actions.

    Nearly nobody acts yet on an event that is a year off. Ranking such pairs last is no feat, and
    they can be most of all pairs, so an action is only set against the pairs of its own band.
    """
    bands = [rows for rows in groups(band) if 0 < label[rows].sum() < len(rows)]
    actions = [float(weight[rows] @ label[rows]) for rows in bands]
    return [(rows, count / sum(actions)) for rows, count in zip(bands, actions, strict=True)]


def forecast_metrics(
    label: Bools, chance: Floats, weight: Floats, band: Ints | None = None
) -> dict[str, float]:
    """Empty unless both outcomes occur."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    bands = comparable(label, weight, np.zeros(len(label), np.int64) if band is None else band)
    if not bands:
        return {}
    figures = {
        "auc": sum(
            share * roc_auc_score(label[rows], chance[rows], sample_weight=weight[rows])
            for rows, share in bands
        ),
        "average_precision": average_precision_score(label, chance, sample_weight=weight),
        **calibration_metrics(label, chance, weight),
        "adopters": weight[label].sum(),
    }
    return {name: float(value) for name, value in figures.items()}


def calibration_metrics(label: Bools, chance: Floats, weight: Floats) -> dict[str, float]:
    likelihood = np.where(label, chance, 1 - chance).clip(1e-9)
    return {
        "log_loss": float(np.average(-np.log(likelihood), weights=weight)),
        "predicted_over_observed": float(chance @ weight / weight[label].sum()),
    }


def run_metrics(outcomes: Outcomes, chance: Floats, band: Ints) -> dict[str, float]:
    """Of all `pairs`; and then, under a prefix, of those with an active friend."""
    columns: list[Array] = [outcomes.label, chance, outcomes.weight, band]
    if not (figures := forecast_metrics(*columns)):
        return {}
    exposed = forecast_metrics(*(column[outcomes.exposed] for column in columns))
    figures["pairs"] = float(outcomes.weight.sum().round())
    return figures | {f"exposed_{name}": value for name, value in exposed.items()}


def reliability(label: Bools, chance: Floats, weight: Floats, bins: int = 10) -> pd.DataFrame:
    """Mean `predicted` and `observed` chance, and `pairs`, in bins that expect equal adopters."""
    rows = pd.DataFrame({"predicted": chance * weight, "observed": label * weight, "pairs": weight})
    by_chance = rows.groupby(chance).sum()
    share = by_chance["predicted"].cumsum() / by_chance["predicted"].sum()
    totals = by_chance.groupby(np.ceil(share * bins).clip(1, bins)).sum().reset_index(drop=True)
    return totals.assign(**totals[["predicted", "observed"]].div(totals["pairs"], axis=0))
