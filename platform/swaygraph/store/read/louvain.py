"""GDS Louvain, made repeatable."""

import uuid
from contextlib import suppress

import pandas as pd

from swaygraph.errors import ServerError
from swaygraph.store import faults
from swaygraph.store.columns import as_arrays
from swaygraph.store.connection import Connection, Row, Transaction
from swaygraph.utils.arrays import Ints
from swaygraph.utils.progress import log


def louvain(connection: Connection, first: Ints, second: Ints) -> pd.Series:
    """A label for each node of the undirected graph with the ties (first[k], second[k])."""
    log.info("Finding communities among %s ties", f"{len(first):,}")
    try:
        found = as_arrays(_on_one_member(connection, first, second))
    except ServerError as error:
        if not (connection.spare and faults.declined(error)):
            raise
        log.info("Neo4j at %s cannot run GDS, so the private server stands in", connection.address)
        with Connection(connection.spare()) as private:
            return louvain(private, first, second)
    return pd.Series(found["community"], found["node"])


def _on_one_member(connection: Connection, first: Ints, second: Ints) -> Row:
    """A projection lives on one member of a cluster, and only a transaction stays with one."""
    graph = f"swaygraph-{uuid.uuid4().hex}"

    def work(transaction: Transaction) -> Row:
        transaction.run("graph/gds_version")  # fails before the ties are sent, if there is no GDS
        transaction.run("louvain/drop", graph=graph)
        transaction.run(
            "louvain/project", graph=graph, first=first.tolist(), second=second.tolist()
        )
        found = transaction.row("louvain/stream", graph=graph)
        transaction.run("louvain/drop", graph=graph)
        return found

    try:
        return connection.read(work)
    except BaseException as error:
        if not faults.unreachable(error):
            with suppress(ServerError):
                connection.rows("louvain/drop", graph=graph)
        raise
