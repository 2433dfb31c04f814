"""Forecasts of turnout, against how many came."""

import numpy as np
import pandas as pd

from swaygraph.history.history import History

_COLUMNS = ["expected", "expectedLow", "expectedHigh"]


def turnout_metrics(
    forecast: pd.DataFrame, as_of: int, horizon: int, later: History
) -> dict[str, float]:
    """From a run's table of items. An event that `later` lacks was withdrawn, and is left out.

    So is one that starts after the horizon and that nobody had done yet: it is too easily right.
    """
    forecast = forecast.reindex(later.items.index, columns=_COLUMNS)
    near = (later.items["starts"].to_numpy() <= as_of + horizon) | (later.appeared < as_of)
    judged = near & forecast["expected"].notna().to_numpy()
    if not judged.any():
        return {}
    _, item, time = later.actions
    came = np.bincount(item, later.is_within(item, time, as_of, horizon), later.n_items)[judged]
    expected, low, high = forecast[judged].to_numpy(float).T
    return {
        "turnout_error": float(np.abs(expected - came).mean()),
        "turnout_coverage": float(((low <= came) & (came <= high)).mean()),
        "events": float(judged.sum()),
    }
