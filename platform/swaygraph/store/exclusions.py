"""The users and categories that every snapshot and every publish leaves out. Their data stays."""

from collections.abc import Collection
from typing import Literal

import numpy as np
import pandas as pd

from swaygraph.arrays import Bools
from swaygraph.store.columns import batches
from swaygraph.store.connection import Connection
from swaygraph.store.lease import Lease

# Excluded by hand; flagged by a refresh as a bot; allowed, and so never flagged; or left out at
# their own wish. Only an attached graph, whose nodes we may not delete, lists the erased.
State = Literal["excluded", "flagged", "allowed", "opted-out", "erased"]
OPTED_OUT: tuple[State, ...] = ("opted-out", "erased")
BARRED: tuple[State, ...] = ("excluded", *OPTED_OUT)
LEFT_OUT: tuple[State, ...] = ("flagged", *BARRED)


def entries(connection: Connection) -> pd.DataFrame:
    """The user, state, reason and time of each entry."""
    rows = connection.rows("exclusions/list")
    table = pd.DataFrame(rows, columns=["user", "state", "reason", "since"]).astype({"user": "str"})
    return table.assign(since=pd.to_datetime(table["since"], unit="ms", utc=True))


def listed(connection: Connection, states: Collection[State] = LEFT_OUT) -> pd.Index:
    table = entries(connection)
    return pd.Index(table.loc[table["state"].isin(states), "user"])


def put(lease: Lease, state: State, reasons: pd.Series) -> None:
    """`reasons` is indexed by user id."""
    for batch in batches(len(reasons)):
        rows = reasons.iloc[batch]
        lease.run("exclusions/put", state=state, user=rows.index.tolist(), reason=rows.tolist())


def flag(lease: Lease, reasons: pd.Series) -> None:
    """Make these the flagged accounts, in place of the last refresh's."""
    cleared = listed(lease.connection, ["flagged"]).difference(reasons.index)
    put(lease, "flagged", reasons)
    drop(lease, cleared)


def drop(lease: Lease, users: pd.Index) -> None:
    for batch in batches(len(users)):
        lease.run("exclusions/drop", user=users[batch].tolist())


def categories(connection: Connection) -> list[str]:
    return list(connection.row("exclusions/categories")["categories"])


def set_categories(lease: Lease, excluded: Collection[str]) -> None:
    lease.run("exclusions/set_categories", categories=sorted(excluded) or None)


def in_categories(values: pd.Series, excluded: Collection[str]) -> Bools:
    """Letter case and surrounding spaces do not matter."""
    wanted = [category.strip().casefold() for category in excluded]
    codes, distinct = pd.factorize(values.astype("str"))
    return np.isin(codes, np.flatnonzero(distinct.str.strip().str.casefold().isin(wanted)))
