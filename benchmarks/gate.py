"""How often the gate refuses a real night, and how often a shuffled one.

python -m benchmarks.gate [NIGHTS] [--model NAME]

The nights are evenly spaced over the time of each public set's last 80% of actions. Each is judged
against the night before, as it was and with the users of its actions shuffled. With a model, it is
that model's backtest that is judged, against the baselines'. It needs no server.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import data_set
from swaygraph.evaluation.backtest import Backtest
from swaygraph.history.history import History
from swaygraph.history.records import Records
from swaygraph.models.registry import BASELINES, Recipe
from swaygraph.runs.artifact import Run
from swaygraph.runs.gate import objections
from swaygraph.runs.input_stats import input_figures
from swaygraph.runs.record import RunRecord
from swaygraph.snapshot import InMemorySource, Snapshot
from swaygraph.times import DAY
from swaygraph_loaders.validation.checking import check_tables

SETS = ["gowalla", "foursquare-nyc", "foursquare-kuala-lumpur", "ciao", "meetup"]
HORIZON = 30 * DAY


def is_refused(history: History, last: RunRecord) -> bool:
    inputs = input_figures(history, HORIZON)
    run = Run(Path(), 2, "", history.as_of, HORIZON, 0, {}, {}, [], inputs=inputs)
    return bool(objections(run, history, [last], 3 * DAY))


def shuffled(records: Records, night: int) -> Records:
    log = records.log
    new = (night - DAY <= log.time) & (log.time < night)
    user = log.user.copy()
    user[new] = np.random.default_rng(0).permutation(user[new])
    order = np.lexsort((log.time, log.item, user))
    return replace(records, log=type(log)(*(column[order] for column in (user, *log[1:]))))


def nights_of(name: str, count: int) -> tuple[Records, list[int]]:
    records = Records.from_tables({n: t.rows for n, t in check_tables(data_set(name)).items()})
    nights = np.linspace(*np.quantile(records.log.time, [0.2, 1]), count)
    return records, nights.astype(int).tolist()


def measure_model(name: str, nights: int, model: str) -> dict[str, object]:
    """All users are taken for one community."""
    (records, moments), refused, leads = nights_of(name, nights), 0, []
    for night in moments:
        snapshot = Snapshot(InMemorySource(records), night, pd.Series(0, records.users.index))
        backtest, history = Backtest(snapshot, HORIZON), snapshot.history()
        ours = backtest.run(Recipe.of(model)).metrics
        theirs = {other: backtest.run(Recipe.of(other)).metrics for other in BASELINES}
        run = Run(Path(), 1, model, night, HORIZON, 0, ours, theirs, [], inputs={"ties": 0})
        refused += bool(objections(run, history, [], 3 * DAY))
        leads += [ours["auc"] - max(found["auc"] for found in theirs.values())] if ours else []
    return {"data": name, "nights": nights, "refused": refused, "least lead in AUC": min(leads)}


def measure(name: str, nights: int) -> dict[str, object]:
    (records, moments), real, caught = nights_of(name, nights), 0, 0
    for night in moments:
        figures = input_figures(records.history(night - DAY), HORIZON)
        last = RunRecord(1, "published", "", night - DAY, HORIZON, 0, [], figures)
        real += is_refused(records.history(night), last)
        caught += is_refused(shuffled(records, night).history(night), last)
    return {"data": name, "nights": nights, "refused": real, "refused when shuffled": caught}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nights", type=int, nargs="?", default=50)
    parser.add_argument("--model")
    given = parser.parse_args()
    rows = (
        measure_model(name, given.nights, given.model)
        if given.model
        else measure(name, given.nights)
        for name in SETS
    )
    print(pd.DataFrame(rows).to_string(index=False))
