"""A predictor with no server behind it."""

from types import SimpleNamespace

import pandas as pd

from swaygraph.history.records import Records
from swaygraph.serving.predictor import Predictor
from swaygraph.serving.run_arrays import Extent, RunArrays, save_run_arrays
from swaygraph_loaders.validation.checking import check_tables


class TablesAsGraph:
    """It gives no more than a predictor asks for, so that a model which needs more is found out."""

    def __init__(self, tables):
        self._tables = {name: checked.rows for name, checked in check_tables(tables).items()}

    def read(self, items, users, listed, all_ties):
        whole = self._tables
        actions = whole["actions"][whole["actions"]["item"].isin(items)]
        ends = whole["friends"][["user", "friend"]]
        asked, acted = ends.isin(users).to_numpy(), ends.isin(list(actions["user"])).to_numpy()
        part = {
            "users": whole["users"][whole["users"]["user"].isin(users)],
            "items": whole["items"][whole["items"]["item"].isin(items)],
            "friends": whole["friends"][(asked & (all_ties | acted[:, ::-1])).any(axis=1)],
        }
        return Records.from_tables(part | {"actions": actions})

    def require(self, users, item):
        raise AssertionError(f"{users} or {item} went missing")


def saved_arrays(forecaster, folder):
    save_run_arrays(forecaster, [], Extent(forecaster.history.as_of, 0, 0), folder)
    return RunArrays(folder, forecaster.model)


def predictor_on(arrays, graph, present=None):
    return Predictor(SimpleNamespace(as_of=arrays.history.as_of), arrays, graph, present)


def with_rows(tables, **more):
    return tables | {name: pd.concat([tables[name], rows]) for name, rows in more.items()}
