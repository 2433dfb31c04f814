"""Figures for weighted forecasts, at the true base rate."""

import numpy as np

from swaygraph.arrays import Bools, Floats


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
