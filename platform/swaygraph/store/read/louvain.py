"""GDS Louvain, made repeatable."""

import uuid
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import pandas as pd

from swaygraph.store.connection import Connection
from swaygraph.store.probes import gds_version
from swaygraph.utils.arrays import Ints
from swaygraph.utils.progress import log

if TYPE_CHECKING:
    from graphdatascience import GraphDataScience

_PREFIX = "swaygraph-"
_ORPHANED_AFTER = timedelta(hours=6)


def louvain(connection: Connection, first: Ints, second: Ints) -> pd.Series:
    """A label for each node of the undirected graph with the ties (first[k], second[k])."""
    if gds_version(connection) is None and connection.spare:
        log.info("Neo4j at %s has no GDS, so the private server stands in", connection.address)
        with Connection(connection.spare()) as private:
            return louvain(private, first, second)

    from graphdatascience import GraphDataScience

    log.info("Finding communities among %s ties", f"{len(first):,}")
    with connection.explained():
        gds = GraphDataScience(
            connection.driver,
            database=connection.address.database,
            arrow=False,
            show_progress=False,
        )
        _drop_orphans(gds)
        name = _PREFIX + uuid.uuid4().hex
        try:
            graph, _ = gds.graph.project.cypher(
                connection.schema.query("extract/project"),
                graph=name,
                first=first.tolist(),
                second=second.tolist(),
            )
            # With more threads the result varies from run to run, and comes no sooner.
            found = gds.louvain.stream(graph, concurrency=1, log_progress=False)
        finally:
            gds.graph.drop(name, fail_if_missing=False)
    return found.set_index("nodeId")["communityId"]


def _drop_orphans(gds: "GraphDataScience") -> None:
    """A projection outlives a client that was killed, and holds on to the server's memory."""
    for graph in gds.graph.list():
        age = datetime.now(UTC) - graph.creation_time
        if graph.graph_name.startswith(_PREFIX) and age > _ORPHANED_AFTER:
            gds.graph.drop(graph.graph_name, fail_if_missing=False)
