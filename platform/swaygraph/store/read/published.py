"""What a refresh wrote onto the graph, read back as tables."""

from functools import partial

import pandas as pd

from swaygraph.store.columns import write_batches
from swaygraph.store.connection import Connection
from swaygraph.store.read.consistency import between_loads
from swaygraph.store.read.extract import (
    USERS_PER_PAGE,
    published_influences,
    read_user_rows,
)
from swaygraph.store.read.present import PresentGraph, graph_state
from swaygraph.store.read.queries import present

_USERS = {
    "user": "str",
    "name": "str",
    "community": "Int64",
    "influence": "float64",
    "susceptibility": "float64",
}
_FORECASTS = {
    **dict.fromkeys(["user", "item", "name", "category"], "str"),
    "probability": "float64",
    "limited": "bool",
}


def published_network(connection: Connection) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The users who have scores, by sorted id, and the influences among them."""
    return between_loads(connection, lambda: _read_network(connection))


def _read_network(connection: Connection) -> tuple[pd.DataFrame, pd.DataFrame]:
    users = read_user_rows(connection, "views/users", _USERS)
    ties = published_influences(connection)
    among = ties["source"].isin(users.index) & ties["target"].isin(users.index)
    return users, ties[among].reset_index(drop=True)


def published_forecasts(connection: Connection, users: pd.Index) -> pd.DataFrame:
    """Those that still stand of these users' forecasts, likeliest first.

    An item with no name goes by its id.
    """
    read = partial(connection.row, "views/forecasts", present=present(connection))
    parts = [
        pd.DataFrame(read(ids=users[page].tolist())).astype(_FORECASTS)
        for page in write_batches(max(len(users), 1), USERS_PER_PAGE)
    ]
    rows, order = pd.concat(parts), ["user", "probability", "item"]
    rows = rows[~rows["item"].isin(_sold_out(connection, rows.loc[rows.pop("limited"), "item"]))]
    return rows.sort_values(order, ascending=[True, False, True], ignore_index=True)


def _sold_out(connection: Connection, items: pd.Series) -> pd.Index:
    if items.empty:
        return pd.Index([])
    graph = PresentGraph(connection, graph_state(connection), [], invitations=False)
    records = graph.read(items.unique().tolist(), [], listed=False, all_ties=False)
    history = records.history(records.last_time + 1)
    return history.items.index[history.seats_left == 0]
