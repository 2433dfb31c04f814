"""The users and categories that every snapshot and every publish leaves out. Their data stays."""

from collections.abc import Collection
from itertools import product
from typing import Literal, get_args

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.store.columns import write_batches
from swaygraph.store.connection import Connection, Row
from swaygraph.store.lease import Lease
from swaygraph.utils.arrays import Bools

# Excluded by hand; flagged by a refresh as a bot; allowed, and so never flagged; or left out at
# their own wish. Only an attached graph, whose nodes we may not delete, lists the erased.
ExclusionState = Literal["excluded", "flagged", "allowed", "opted-out", "erased"]
OPTED_OUT: tuple[ExclusionState, ...] = ("opted-out", "erased")
BARRED: tuple[ExclusionState, ...] = ("excluded", *OPTED_OUT)
LEFT_OUT: tuple[ExclusionState, ...] = ("flagged", *BARRED)
_CHOICES: tuple[ExclusionState, ...] = ("excluded", "allowed")
_FLOAT = r"-?\d+\.\d+(E\d+)?"


def entries(connection: Connection) -> pd.DataFrame:
    """The user, state, reason and time of each entry."""
    rows = connection.rows("exclusions/list")
    table = pd.DataFrame(rows, columns=["user", "state", "reason", "since"]).astype({"user": "str"})
    return table.assign(since=pd.to_datetime(table["since"], unit="ms", utc=True))


def listed(connection: Connection, states: Collection[ExclusionState] = LEFT_OUT) -> pd.Index:
    table = entries(connection)
    users = pd.Index(table.loc[table["state"].isin(states), "user"])
    return respelled(connection, users).unique()


def respelled(connection: Connection, users: pd.Index) -> pd.Index:
    """An attached user whose id is the float 2.0 is 2, but may have been listed or named as 2.0."""
    if not connection.schema.attached or (floats := users[users.str.fullmatch(_FLOAT)]).empty:
        return users
    rows = connection.rows("attached/float_ids", ids=floats.tolist())
    ids = {row["written"]: row["id"] for row in rows}
    return pd.Index([ids.get(user, user) for user in users], dtype="str")


def listed_otherwise(connection: Connection) -> list[str]:
    """The left-out users whom the list does not name by their id, until `respell` has run."""
    if not connection.schema.attached:
        return []
    return list(listed(connection).difference(entries(connection)["user"]))


def respell(lease: Lease) -> None:
    """List everyone under their id."""
    rows = lease.connection.rows("exclusions/list") if lease.connection.schema.attached else []
    written = pd.Index([row["user"] for row in rows], dtype="str")
    ids = respelled(lease.connection, written)
    merge(lease, [rows[at] | {"user": ids[at]} for at in np.flatnonzero(ids != written)])
    drop(lease, written[ids != written])


def put(
    lease: Lease, state: ExclusionState, reasons: pd.Series, since: list[int] | None = None
) -> None:
    """`reasons` is indexed by user id. Only an erasure replaces an opt-out, and nothing that."""
    since = since or [times.now()] * len(reasons)
    kinds = {"state": state, "requests": OPTED_OUT, "choices": _CHOICES}
    for batch in write_batches(len(reasons)):
        users, why = reasons.index[batch].tolist(), reasons.iloc[batch].tolist()
        lease.run("exclusions/put", user=users, reason=why, since=since[batch], **kinds)


def merge(lease: Lease, rows: list[Row]) -> None:
    """Put rows of exclusions/list.cypher on the list."""
    for prefix, state in product(("", "next_"), get_args(ExclusionState)):
        some = [row for row in rows if row[f"{prefix}state"] == state]
        reasons = pd.Series({row["user"]: row[f"{prefix}reason"] for row in some})
        put(lease, state, reasons, [row["since"] for row in some])


def undo_opt_out(lease: Lease, users: pd.Index) -> None:
    """What the operator chose for them, before or during the opt-out, holds again."""
    for batch in write_batches(len(users)):
        lease.run("exclusions/opt_in", user=users[batch].tolist())


def flag(lease: Lease, reasons: pd.Series) -> None:
    """Make these the flagged accounts, in place of the last refresh's."""
    cleared = listed(lease.connection, ["flagged"]).difference(reasons.index)
    put(lease, "flagged", reasons)
    drop(lease, cleared)


def drop(lease: Lease, users: pd.Index) -> None:
    for batch in write_batches(len(users)):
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
