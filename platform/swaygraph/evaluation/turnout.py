"""Forecasts of turnout, against how many came."""

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.schema.mapping import TURNOUT
from swaygraph.times import NEVER


def turnout_metrics(
    forecast: pd.DataFrame, as_of: int, horizon: int, later: History
) -> dict[str, float]:
    """From a run's table of items. An event that `later` lacks was withdrawn, and is left out.

    So is one that starts after the horizon: far-off events are many, and too easily right.
    """
    forecast = forecast.reindex(later.items.index, columns=TURNOUT)
    starts = later.items["starts"].to_numpy()
    near = (starts <= as_of + horizon) | (starts == NEVER)
    judged = near & forecast["expected"].notna().to_numpy()
    if not judged.any():
        return {}
    _, item, time = later.actions
    came = np.bincount(item, later.is_within(item, time, as_of, horizon), later.n_items)[judged]
    expected, low, high = forecast[judged].astype(float).to_numpy().T
    return {
        "turnout_error": float(np.abs(expected - came).mean()),
        "turnout_coverage": float(((low <= came) & (came <= high)).mean()),
        "events": float(judged.sum()),
    }
