"""True forecasts of the last periods, each made from the periods before it alone."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation import bootstrap
from swaygraph.utils.progress import log
from swaygraph.values.forecast import BASELINES, next_period
from swaygraph.values.models.paper import TooFewEgos
from swaygraph.values.options import ValuesOptions
from swaygraph.values.panel import Panel


def backtest(
    panel: Panel, models: Sequence[str], folds: int, options: ValuesOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The forecasts, and each model's own figures from its latest fit.

    Forecasts are indexed by period, user and dimension, with the `actual` score and a column per
    model. A model that some period gives too little to learn from is left out, with a warning.
    """
    names = list(dict.fromkeys([*BASELINES, *models]))
    # Nothing can be learnt before the first period that follows another.
    targets = np.unique(panel.period[panel.following >= 0] + 1)[1:][-folds:]
    if not len(targets):
        raise InputError(
            "An evaluation needs people with scores in three periods: two to learn from, and one "
            "to forecast."
        )
    parts, figures = {}, {}
    for period in targets.tolist():
        past = panel.before(period)
        columns = {"actual": panel.scores.xs(period, level="period").stack()}
        for name in names.copy():
            try:
                made = next_period(past, name, options)
            except TooFewEgos as error:
                log.warning("Leaving out %s. %s", name, error)
                names.remove(name)
            else:
                columns[name], figures[name] = made.values.stack(), made.figures
        parts[period] = pd.DataFrame(columns)
    rows = pd.concat(parts, names=["period", "user", "dimension"])[["actual", *names]].dropna()
    if rows.empty:
        raise InputError("Nobody has a score on the same dimension in the last two periods.")
    return rows, pd.DataFrame([figures[name] for name in names], names)


def compare_errors(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Each model's MSE, and by how much it exceeds each baseline's, with a paired 95% interval."""
    rows = pd.DataFrame({"user": forecasts.index.get_level_values("user"), "weight": 1.0})
    errors = {
        name: bootstrap.mean(rows, ((values - forecasts["actual"]) ** 2).to_numpy())
        for name, values in forecasts.drop(columns="actual").items()
    }
    table = {}
    for name, error in errors.items():
        table[name] = {"mse": error[0]}
        for baseline in BASELINES:
            excess, column = error - errors[baseline], "vs_" + baseline.replace("-", "_")
            low, high = np.quantile(excess[1:], [0.025, 0.975])
            table[name] |= {column: excess[0], f"{column}_low": low, f"{column}_high": high}
    return pd.DataFrame(table).T
