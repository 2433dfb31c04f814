"""Taking rows out of the graph. Every batch can be repeated without harm."""

from functools import partial

import pandas as pd

from swaygraph.schema.tables import NODE_TABLES, TABLES, Tables
from swaygraph.store.columns import write_batches
from swaygraph.store.connection import Transaction
from swaygraph.store.ingest.stored_rows import Nodes, read_stored
from swaygraph.store.lease import Lease
from swaygraph.utils.progress import log, track

_NODES_PER_DELETE = 1_000


def remove_rows(lease: Lease, tables: Tables) -> None:
    """Each table has the whole keys of the rows to remove. Those that are not there are ignored."""
    if linked := [name for name in tables if name not in NODE_TABLES]:
        nodes = Nodes(lease.connection)
        for name in linked:
            log.info("Removing %s rows of %s", f"{len(tables[name]):,}", name)
            rows = nodes.located(name, tables[name])
            for batch in track(write_batches(len(rows)), name):
                lease.write(partial(_remove_batch, name, rows.iloc[batch]))
    if "users" in tables:
        delete_users(lease, pd.Index(tables["users"]["user"]))
    if "items" in tables:
        _delete(lease, pd.Index(tables["items"]["item"]), "item_edges", "items")


def delete_users(lease: Lease, ids: pd.Index) -> None:
    """Delete users with their relationships, posts, scores, value profiles and published answers.

    Their entries on the exclusion list stay.
    """
    _delete(lease, ids, "user_entries", "user_edges", "users")
    lease.run("publish/drop_empty_communities")


def _delete(lease: Lease, ids: pd.Index, *queries: str) -> None:
    """The nodes themselves go last."""
    for batch in track(write_batches(len(ids), _NODES_PER_DELETE), "deleting"):
        for query in queries:
            lease.delete_all(f"remove/{query}", ids=ids[batch].tolist())


def _remove_batch(name: str, rows: pd.DataFrame, transaction: Transaction) -> None:
    table = TABLES[name]
    stored = read_stored(name, rows[table.ids[0]].unique().tolist(), transaction)
    edges = stored.merge(rows, on=list(rows))["edge"].tolist()
    transaction.run("graph/delete_edges" if len(table.ids) == 2 else "remove/entries", edges=edges)
