"""Writing a run's predictions onto the graph. Publishing the same run again does no harm."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from swaygraph.progress import log, track
from swaygraph.runs import Part, Run
from swaygraph.store import exclusions
from swaygraph.store.columns import BATCH, as_arrays, as_parameters, batches
from swaygraph.store.connection import Connection, Transaction
from swaygraph.store.extract import read_nodes
from swaygraph.store.lease import Lease
from swaygraph.store.runs import record
from swaygraph.store.values import withdraw_values
from swaygraph.tables import positions

_USERS_PER_WITHDRAWAL = 200


def next_id(connection: Connection, kind: Literal["run", "community"]) -> int:
    """An id that this graph has never used."""
    return int(connection.row("publish/counters")[kind])


def publish(lease: Lease, run: Run) -> None:
    """Afterwards the graph shows this run and nothing else, and nothing about excluded users."""
    log.info("Publishing run %d", run.id)
    users, items = read_nodes(lease.connection, "users")["node"], _allowed_items(lease.connection)
    members = run.table("users").set_index("user")["community"]
    shown = users.index.isin(members.index.difference(exclusions.listed(lease.connection)))
    users, hidden = users[shown], users.index[~shown]
    sizes = members.reindex(users.index).value_counts().rename_axis("id").reset_index(name="size")

    def begin(transaction: Transaction) -> None:
        record(run, "publishing", transaction)
        last = max(sizes["id"].tolist(), default=-1)
        transaction.run("publish/begin", id=run.id, lastCommunity=last)

    lease.write(begin)
    for batch in batches(len(sizes)):
        lease.run("publish/communities", **as_parameters(sizes.iloc[batch]))
    for number in track(range(run.parts), "publishing"):
        part = run.part(number)
        if lease.connection.schema.attached:
            lease.write(partial(_write_if_still_there, run.id, part, users, items))
        else:
            lease.write(partial(write_part, run.id, _located(part, users, items)))
    withdraw(lease, hidden)
    lease.run("publish/finish", id=run.id)


def withdraw(lease: Lease, users: pd.Index) -> None:
    """Remove all that is published about these users, and any community left empty."""

    def remove(ids: list[str], transaction: Transaction) -> bool:
        transaction.run("publish/withdraw_scores", ids=ids)
        counts = transaction.run("publish/withdraw_edges", ids=ids, limit=BATCH)
        return counts.relationships_deleted < BATCH

    for batch in batches(len(users), _USERS_PER_WITHDRAWAL):
        while not lease.write(partial(remove, users[batch].tolist())):
            pass
    withdraw_values(lease, users.intersection(exclusions.listed(lease.connection)))
    lease.run("publish/drop_empty_communities")


def write_part(run: int, part: Part, transaction: Transaction) -> None:
    """All that changes for some users, together. Ids are node numbers here."""
    transaction.run("publish/users", **as_parameters(part.users))
    users = part.users["user"].tolist()
    influences = part.influences.rename(columns={"target": "user", "source": "other"})
    forecasts = part.forecasts.rename(columns={"item": "other"})
    replace_edges("influences", run, users, influences, transaction)
    replace_edges("forecasts", run, users, forecasts, transaction)


def replace_edges(
    kind: str, run: int, users: list[int], wanted: pd.DataFrame, transaction: Transaction
) -> None:
    """Make these users' edges of one kind equal `wanted`, keeping those that stay."""
    ends = ["user", "other"]
    stored = pd.DataFrame(as_arrays(transaction.row(f"publish/{kind}_stored", users=users)))
    kept = wanted.merge(stored.drop_duplicates(ends), how="left", on=ends)
    new = kept["edge"].isna()
    updated = kept[~new].astype({"edge": int}).drop(columns=ends)
    stale = stored.loc[~stored["edge"].isin(updated["edge"]), "edge"]
    if len(stale):
        transaction.run("graph/delete_edges", edges=stale.tolist())
    for change, rows in (("update", updated), ("create", kept[new].drop(columns="edge"))):
        if len(rows):
            transaction.run(f"publish/{kind}_{change}", run=run, **as_parameters(rows))


def _allowed_items(connection: Connection) -> pd.Series:
    items = read_nodes(connection, "items")
    excluded = exclusions.in_categories(items["category"], exclusions.categories(connection))
    return items.loc[~excluded, "node"]


def _write_if_still_there(
    run: int, part: Part, users: pd.Series, items: pd.Series, transaction: Transaction
) -> None:
    """Their application deletes nodes while we publish, and Neo4j gives the numbers to others."""
    known = _located(part, users, items)
    people = np.union1d(known.users["user"], known.influences["source"])
    users = read_nodes(transaction, "users", people)["node"]
    items = read_nodes(transaction, "items", known.forecasts["item"].unique())["node"]
    write_part(run, _located(part, users, items), transaction)


def _located(part: Part, users: pd.Series, items: pd.Series) -> Part:
    return Part(
        _with_nodes(part.users, user=users),
        _with_nodes(part.influences, source=users, target=users),
        _with_nodes(part.forecasts, user=users, item=items),
    )


def _with_nodes(rows: pd.DataFrame, **nodes: pd.Series) -> pd.DataFrame:
    """Swap ids for node numbers, leaving out rows whose nodes are not among those given."""
    for column, node_by_id in nodes.items():
        found = positions(node_by_id.index, rows[column])
        rows = rows[found >= 0].assign(**{column: node_by_id.to_numpy()[found[found >= 0]]})
    return rows
