"""How often the gate's checks of input refuse a real night, and how often a shuffled one.

python -m benchmarks.gate [NIGHTS]

The nights are evenly spaced over the time of each public set's last 80% of actions. Each is judged
against the night before, as it was and with the users of its actions shuffled. It needs no server.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import data_set
from swaygraph.history.history import History
from swaygraph.history.records import Records
from swaygraph.runs.artifact import Run
from swaygraph.runs.gate import objections
from swaygraph.runs.input_stats import input_figures
from swaygraph.runs.record import RunRecord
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


def measure(name: str, nights: int) -> dict[str, object]:
    records = Records.from_tables({n: t.rows for n, t in check_tables(data_set(name)).items()})
    real = caught = 0
    for night in np.linspace(*np.quantile(records.log.time, [0.2, 1]), nights).astype(int).tolist():
        figures = input_figures(records.history(night - DAY), HORIZON)
        last = RunRecord(1, "published", "", night - DAY, HORIZON, 0, [], figures)
        real += is_refused(records.history(night), last)
        caught += is_refused(shuffled(records, night).history(night), last)
    return {"data": name, "nights": nights, "refused": real, "refused when shuffled": caught}


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 50
    print(pd.DataFrame(measure(name, count) for name in SETS).to_string(index=False))
