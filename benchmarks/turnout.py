"""The error of turnout, and how often its 90% interval holds, on the meetup set.

python -m benchmarks.turnout [CUTOFF...]

At each cutoff, `sway` and its turnout are learned as in a refresh. They are judged on the events
that start within the next 30 days, against all who came. One rival is the sum of the forecasts. The
other is the mean of the last five events of the same category, less those who are already coming.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.harness import data_set
from swaygraph.evaluation.backtest import Backtest
from swaygraph.models.registry import Recipe
from swaygraph.scoring.turnout import observed, open_events
from swaygraph.snapshot import Snapshot
from swaygraph.times import DAY, parse_time
from swaygraph_loaders.frames import snapshot_of

HORIZON = 30 * DAY
CUTOFFS = [
    "2015-07-01",
    "2015-09-01",
    "2015-11-01",
    "2016-01-01",
    "2016-03-01",
    "2016-05-01",
]


def events_at(whole: Snapshot, cutoff: str) -> pd.DataFrame:
    """A row for each event, with what `came` and each estimate of that."""
    now = whole.earlier(parse_time(cutoff))
    trial = Backtest(now, HORIZON).run(Recipe.of("sway"), with_turnout=True)
    forecaster, history = trial.carried_forward(now, HORIZON), now.history()
    items = history.items.assign(sold=np.diff(history.cascade_start))
    events = open_events(history, HORIZON)
    events = events[items["starts"].iloc[events] <= now.as_of + HORIZON]

    over = items[items["starts"] <= now.as_of].sort_values("starts")
    five = over.groupby("category").tail(5).groupby("category")["sold"].mean()
    usual = items["category"].map(five).fillna(over["sold"].tail(5).mean()) - items["sold"]
    everyone = np.arange(history.n_users)
    sums = [forecaster.chances(everyone, np.full_like(everyone, e), HORIZON).sum() for e in events]
    return trial.turnout.table(forecaster, events, HORIZON).assign(
        cutoff=cutoff,
        came=observed(history, whole.history(), HORIZON)[events],
        sum_of_forecasts=sums,
        last_five=usual.clip(0, history.seats_left).iloc[events],
    )


if __name__ == "__main__":
    whole = snapshot_of(**data_set("meetup"))
    rows = pd.concat(events_at(whole, cutoff) for cutoff in sys.argv[1:] or CUTOFFS)
    errors = rows[["expected", "sum_of_forecasts", "last_five"]].sub(rows["came"], axis="index")
    figures = errors.abs().add_suffix(" error")
    figures["held"] = rows["came"].between(rows["expectedLow"], rows["expectedHigh"])
    figures["width"] = rows["expectedHigh"] - rows["expectedLow"]
    figures = figures.assign(came=rows["came"], expected=rows["expected"]).astype(float)
    table = figures.groupby(rows["cutoff"]).mean()
    table.loc[f"all {len(rows)} events"] = figures.mean()
    print(table.round(2).to_string())
