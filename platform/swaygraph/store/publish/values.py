"""Value profiles on the graph. Each user's change commits together."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swaygraph.schema.tables import positions
from swaygraph.store import exclusions
from swaygraph.store.columns import as_arrays, write_batches
from swaygraph.store.connection import Connection, Transaction
from swaygraph.store.lease import Lease
from swaygraph.store.read.extract import USERS_PER_PAGE, node_numbers, read_by_user
from swaygraph.utils.arrays import Ints, cut
from swaygraph.utils.progress import track

_PROPERTIES_PER_BATCH = 200_000
_MEANS = {
    "community": int,
    "dimension": "str",
    "period": int,
    "forecast": bool,
    "members": int,
    "value": float,
}


class Profiles(NamedTuple):
    """`profiles` has user and period, and `pulls` user and friend. Other columns are properties."""

    profiles: pd.DataFrame
    pulls: pd.DataFrame


def being_written(connection: Connection) -> str | None:
    """The name of the change that was begun and not finished."""
    name: str | None = connection.row("values/marked")["id"]
    return name


def withdraw_values(lease: Lease, ids: pd.Index) -> None:
    """Remove these users' profiles, and their pulls on everyone else's."""
    for batch in write_batches(len(ids), USERS_PER_PAGE):
        nodes = as_arrays(lease.connection.row("values/nodes", ids=ids[batch].tolist()))["node"]
        for some in cut(_stored_sizes(lease.connection, nodes), _PROPERTIES_PER_BATCH):
            lease.run("values/drop_profiles", nodes=nodes[some].tolist())
        lease.delete_all("values/drop_pulls", nodes=nodes.tolist())


def community_means(connection: Connection) -> pd.DataFrame:
    """Each community's mean `value` and its scored `members`, by dimension and period."""
    rows = connection.rows("values/community_means")
    return pd.DataFrame(rows, columns=list(_MEANS)).astype(_MEANS)


def write_values(lease: Lease, name: str, change: Profiles) -> None:
    """Every user is visited, so that those who are no longer in the change lose their profiles."""
    lease.run("values/mark", id=name)
    nodes = node_numbers(lease.connection, "users")
    shown = ~nodes.index.isin(exclusions.listed(lease.connection))

    def numbered(rows: pd.DataFrame, *ends: str) -> pd.DataFrame:
        for end in ends:
            at = positions(nodes.index, rows[end]).to_numpy()
            rows = rows.assign(**{end: at})[np.append(shown, False)[at]]
        return rows.sort_values("user", kind="stable")

    profiles, pulls = numbered(change.profiles, "user"), numbered(change.pulls, "user", "friend")
    sizes = np.bincount(profiles["user"], profiles.count(axis="columns"), len(nodes))
    sizes = sizes + np.bincount(pulls["user"], pulls.count(axis="columns"), len(nodes))
    sizes = np.maximum(sizes, _stored_sizes(lease.connection, nodes.to_numpy()))
    for users in track(cut(sizes + 1, _PROPERTIES_PER_BATCH), "writing values"):
        part = (
            rows.iloc[slice(*rows["user"].searchsorted([users.start, users.stop]))]
            for rows in (profiles, pulls)
        )
        lease.write(partial(write_users, nodes.to_numpy(), users, Profiles(*part)))
    lease.delete_all("values/drop_orphans")
    lease.run("values/mark", id=None)


def write_users(nodes: Ints, users: slice, part: Profiles, transaction: Transaction) -> None:
    """Replace some users' profiles. Users are positions in `nodes` here."""
    profiles, pulls = part
    transaction.run("values/drop_profiles", nodes=nodes[users].tolist())
    made = as_arrays(
        transaction.row(
            "values/profiles",
            user=nodes[profiles["user"]].tolist(),
            period=profiles["period"].tolist(),
            properties=_as_maps(profiles.drop(columns=["user", "period"])),
        )
    )
    owners = profiles.iloc[made["row"]]
    forecasts = pd.Series(made["node"], owners["user"])[owners["forecast"].to_numpy()]
    pulls = pulls[pulls["user"].isin(forecasts.index)]
    transaction.run(
        "values/pulls",
        friend=nodes[pulls["friend"]].tolist(),
        profile=forecasts[pulls["user"]].tolist(),
        properties=_as_maps(pulls.drop(columns=["user", "friend"])),
    )


def _stored_sizes(connection: Connection, nodes: Ints) -> Ints:
    """Deleting takes a transaction's memory as writing does."""
    found = read_by_user(connection, "values/sizes", nodes)
    return np.asarray(pd.Series(found["properties"], found["node"]).reindex(nodes, fill_value=0))


def _as_maps(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """A map per row, without its missing values."""
    maps: list[dict[str, Any]] = [{} for _ in range(len(rows))]
    for name, column in rows.items():
        present = column.notna().to_numpy()
        for row, value in zip(
            np.flatnonzero(present).tolist(), column[present].tolist(), strict=True
        ):
            maps[row][name] = value
    return maps
