"""What a run really published, against what then happened."""

import numpy as np
import pandas as pd

from swaygraph.evaluation.turnout import turnout_metrics
from swaygraph.history.history import History
from swaygraph.runs.artifact import Run
from swaygraph.schema.tables import positions


def score_run(run: Run, later: History, everyone: pd.Index) -> dict[str, float]:
    """Totals that describe nobody. Users who are not among `everyone` count on neither side."""
    forecasts = run.table("forecasts")
    user, item = later.numbers(forecasts)
    time = later.adoption_time(user, item)
    # An action from before the run that arrived after it makes a forecast neither right nor wrong.
    judged = (positions(everyone, forecasts["user"]).to_numpy() >= 0) & (item >= 0)
    judged &= time >= run.as_of
    came_true = int((judged & later.is_within(item, time, run.as_of, run.horizon)).sum())

    actions = later.actions
    theirs = np.isin(actions.user, user[judged])
    happened = theirs & later.is_within(actions.item, actions.time, run.as_of, run.horizon)
    return {
        "forecasts": int(judged.sum()),
        "expected": float(forecasts["probability"].to_numpy()[judged].sum()),
        "came_true": came_true,
        "actions": int(happened.sum()),
        **turnout_metrics(run.items(), run.as_of, run.horizon, later),
    }
