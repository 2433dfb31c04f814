"""The rows that the graph holds, in a form that a checked table can be compared with.

In that form, ids are node numbers, and a stand-in takes the place of each missing value.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from swaygraph.schema.tables import TABLES, Kind, attributes_in, positions
from swaygraph.store.connection import Connection, Transaction
from swaygraph.store.read.attributes import read_attributes
from swaygraph.store.read.extract import node_numbers
from swaygraph.times import ALWAYS

UNKNOWN = -1

_STAND_INS = {"no_time": ALWAYS, "no_place": 999.0, "no_flag": -1, "no_number": np.inf}
_FORMS: dict[Kind, tuple[Any, Any]] = {
    "id": (np.int64, UNKNOWN),
    "text": ("str", ""),
    "tags": ("str", ""),
    "time": (np.int64, _STAND_INS["no_time"]),
    "number": (float, _STAND_INS["no_number"]),
    "latitude": (float, _STAND_INS["no_place"]),
    "longitude": (float, _STAND_INS["no_place"]),
    "flag": (np.int64, _STAND_INS["no_flag"]),
    "status": (np.int64, 1),
}


def read_stored(
    name: str, nodes: list[int], transaction: Transaction, attributes: Sequence[str] = ()
) -> pd.DataFrame:
    """A table's rows whose first id is one of these nodes, with any `edge` number."""
    kinds = TABLES[name].columns
    found = transaction.row(f"stored/{name}", nodes=nodes, **_STAND_INS)
    rows = pd.DataFrame(
        {
            column: pd.Series(values, dtype=_FORMS[kinds.get(column, "id")][0])
            for column, values in found.items()
        }
    )
    if not attributes:
        return rows
    owners = rows[TABLES[name].ids[0]].to_numpy()
    return rows.join(read_attributes(transaction, attributes, owners).fillna(""))


def not_contactable(connection: Connection, users: pd.Series) -> pd.Index:
    """Those of these users who have said no."""
    nodes = node_numbers(connection, "users")
    nodes = nodes[nodes.index.isin(users)]
    stored = connection.read(partial(read_stored, "users", nodes.tolist()))
    return nodes.index[nodes.isin(stored.loc[stored["contactable"] == 0, "user"])]


def comparable(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Checked rows, whose ids are already node numbers, with stand-ins for missing values."""

    def filled(cells: pd.Series, dtype: Any, stand_in: Any) -> pd.Series:
        return (
            (cells.astype("Int64") if dtype is np.int64 else cells).fillna(stand_in).astype(dtype)
        )

    kinds = TABLES[name].with_attributes(attributes_in(rows)).columns
    return pd.DataFrame({c: filled(cells, *_FORMS[kinds[c]]) for c, cells in rows.items()})


class Nodes:
    """The node number of every user and item, by id."""

    def __init__(self, connection: Connection) -> None:
        self.users, self.items = (node_numbers(connection, r) for r in ("users", "items"))

    def of(self, name: str, column: str) -> pd.Series:
        return self.users if column in TABLES[name].users else self.items

    def located(self, name: str, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows that name only known users and items, comparable, and sorted by their first."""
        ids = list(TABLES[name].ids)
        for column in ids:
            known = self.of(name, column)
            numbers = np.append(known, UNKNOWN)[positions(known.index, rows[column])]
            rows = rows.assign(**{column: numbers})
        rows = rows[(rows[ids] != UNKNOWN).all(axis=1)]
        return comparable(name, rows).sort_values(ids[0], kind="stable")

    def named(self, name: str, rows: pd.DataFrame) -> pd.DataFrame:
        """With ids in place of node numbers."""
        for column in TABLES[name].ids:
            known = self.of(name, column)
            rows = rows.assign(**{column: known.index[pd.Index(known).get_indexer(rows[column])]})
        return rows
