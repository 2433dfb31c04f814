"""A predictor with no server behind it."""

from types import SimpleNamespace

import pandas as pd

from swaygraph.history.records import Records
from swaygraph.schema.interpretation import Interpretation
from swaygraph.schema.tables import ATTRIBUTE
from swaygraph.serving.predictor import Predictor
from swaygraph.serving.run_arrays import Extent, RunArrays, save_run_arrays
from swaygraph.serving.seating import Seating
from swaygraph_loaders.formats import Reading
from swaygraph_loaders.validation.checking import check_tables


class TablesAsGraph:
    """It gives no more than a predictor asks for, so that a model which needs more is found out."""

    def __init__(self, tables, settings=None):
        self._meaning = Interpretation(**settings or {})
        reading = Reading(flags={"attributes": dict(self._meaning.attributes)})
        self._tables = {name: found.rows for name, found in check_tables(tables, reading).items()}

    def read(self, items, users, listed, all_ties):
        part = {n: t[t["item"].isin(items)] for n, t in self._tables.items() if "item" in t}
        part["users"] = pd.DataFrame({"user": self.everyone().intersection(users)})
        if (sent := part.get("interactions")) is not None:
            part["interactions"] = sent[sent["other"].isin(users) | listed]
        if (friends := self._tables.get("friends")) is not None:
            ends, active = friends[["user", "friend"]], list(part["actions"]["user"])
            asked, acted = ends.isin(users).to_numpy(), ends.isin(active).to_numpy()
            asked = asked | (acted & listed)
            part["friends"] = friends[(asked & (all_ties | acted[:, ::-1])).any(axis=1)]
        return Records.from_tables(part, self._meaning)

    def everyone(self):
        return pd.Index(self._tables["users"]["user"]).sort_values()

    def events(self, closing_after):
        items = self._tables["items"]
        return items.loc[items["starts_at"] > closing_after, "item"].tolist()

    def attributes(self, role, ids):
        rows = self._tables[role].set_index(role[:-1]).filter(like=ATTRIBUTE).reindex(ids)
        return rows.to_dict("list")

    def require(self, users, item):
        raise AssertionError(f"{users} or {item} went missing")


def saved_arrays(forecaster, folder):
    forecaster.allot_seats(0)
    save_run_arrays(forecaster, [], Extent(forecaster.history.as_of, 0, 0), folder)
    return RunArrays(folder, forecaster.model)


def predictor_on(arrays, graph, present=None):
    run = SimpleNamespace(as_of=arrays.history.as_of)
    return Predictor(run, arrays, graph, present, Seating(None if present else arrays.seat_limits))


def with_rows(tables, **more):
    return tables | {name: pd.concat([tables[name], rows]) for name, rows in more.items()}
