"""The list of users whom every snapshot and every publish leaves out. Their data stays."""

from collections.abc import Collection
from typing import Literal

import pandas as pd

from swaygraph.store.columns import batches
from swaygraph.store.connection import Connection
from swaygraph.store.lease import Lease

# Excluded by hand; flagged by a refresh as a bot; or allowed, and so never flagged.
State = Literal["excluded", "flagged", "allowed"]
LEFT_OUT: tuple[State, ...] = ("excluded", "flagged")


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
    lease.run("exclusions/drop", user=cleared.tolist())
