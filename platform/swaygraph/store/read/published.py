"""What a refresh wrote onto the graph, read back as tables."""

from functools import partial
from typing import Any

import pandas as pd

from swaygraph.history.history import History
from swaygraph.store.columns import BATCH, pages, write_batches
from swaygraph.store.connection import Connection, Row, Transaction
from swaygraph.store.read.consistency import between_loads
from swaygraph.store.read.extract import (
    USERS_PER_PAGE,
    all_nodes,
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
_WORTH = {"user": "str", "brought": "float64", "networkValue": "float64"}
_ITEMS = {
    **dict.fromkeys(["item", "name", "category", "kind"], "str"),
    "starts": "Int64",
    "expected": "float64",
    "low": "Int64",
    "high": "Int64",
    "wordOfMouth": "float64",
    "forecasts": "int64",
}
_HABITS = {"user": "str", "category": "str", "chosen": "int64"}
_AUDIENCE = {"item": "str", "user": "str", "probability": "float64"}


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


def published_worth(connection: Connection) -> pd.DataFrame:
    return read_user_rows(connection, "views/worth", _WORTH)


def published_items(connection: Connection) -> pd.DataFrame:
    """The open items that have a turnout or stored `forecasts`, which are counted, by sorted id."""
    read = partial(connection.row, "views/items", present=present(connection))
    asked = pages(all_nodes(connection, "items"), BATCH)
    rows = [row for page in asked for row in read(nodes=page)["rows"]]
    return _typed(rows, _ITEMS).set_index("item").sort_index()


def published_audiences(connection: Connection, items: pd.Index, limit: int) -> pd.DataFrame:
    """What `query audience` lists for each of these items."""
    given = {"limit": limit, "present": present(connection)}

    def read(transaction: Transaction) -> list[Row]:
        ask = partial(transaction.rows, "queries/audience", **given)
        return [row | {"item": item} for item in items for row in ask(item=item)]

    return _typed(connection.read(read), _AUDIENCE)


def category_counts(connection: Connection, users: list[str]) -> pd.DataFrame:
    """How many items of each `category` each `user` has `chosen`."""
    asked = write_batches(len(users), USERS_PER_PAGE)
    rows = [r for page in asked for r in connection.row("views/habits", ids=users[page])["rows"]]
    return _typed(rows, _HABITS)


def history_of_items(connection: Connection, items: list[str]) -> History:
    """Who has done these items by now, and their seats. It has no ties, and no excluded user."""
    graph = PresentGraph(connection, graph_state(connection), [], invitations=False)
    records = graph.read(items, [], listed=False, all_ties=False)
    return records.history(records.last_time + 1)


def _typed(rows: list[Any], dtypes: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(dtypes), dtype=object).astype(dtypes)


def _sold_out(connection: Connection, items: pd.Series) -> pd.Index:
    if items.empty:
        return pd.Index([])
    history = history_of_items(connection, items.unique().tolist())
    return history.items.index[history.seats_left == 0]
