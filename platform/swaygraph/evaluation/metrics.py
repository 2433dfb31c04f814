"""Figures for weighted forecasts, at the true base rate."""

import numpy as np
import pandas as pd

from swaygraph.utils.arrays import Bools, Floats


def forecast_metrics(label: Bools, chance: Floats, weight: Floats) -> dict[str, float]:
    """Empty unless both outcomes occur."""
    from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

    if label.all() or not label.any():
        return {}
    figures = {
        "auc": roc_auc_score(label, chance, sample_weight=weight),
        "average_precision": average_precision_score(label, chance, sample_weight=weight),
        "log_loss": log_loss(label, np.clip(chance, 1e-9, 1 - 1e-9), sample_weight=weight),
        "predicted_over_observed": (chance * weight).sum() / weight[label].sum(),
        "adopters": weight[label].sum(),
    }
    return {name: float(value) for name, value in figures.items()}


def reliability(label: Bools, chance: Floats, weight: Floats, bins: int = 10) -> pd.DataFrame:
    """Mean `predicted` and `observed` chance, and `pairs`, in bins that expect equal adopters."""
    rows = pd.DataFrame({"predicted": chance * weight, "observed": label * weight, "pairs": weight})
    by_chance = rows.groupby(chance).sum()
    share = by_chance["predicted"].cumsum() / by_chance["predicted"].sum()
    totals = by_chance.groupby(np.ceil(share * bins).clip(1, bins)).sum().reset_index(drop=True)
    return totals.assign(**totals[["predicted", "observed"]].div(totals["pairs"], axis=0))
