from functools import partial

import numpy as np
import pytest

from swaygraph.errors import ServerError
from swaygraph.store.connection import Connection, Transaction
from swaygraph.store.read.louvain import louvain
from tests.helpers import execute
from tests.sockets import listening, relay

TRIANGLES = np.array([0, 0, 1, 3, 3, 4]), np.array([1, 2, 2, 4, 5, 5])


def projections(graph):
    return execute(graph, "CALL gds.graph.list() YIELD graphName")


def test_all_of_it_is_one_transaction_so_a_cluster_cannot_split_it(graph, monkeypatch):
    used, result = set(), Transaction.result
    connection = graph.connection
    monkeypatch.setattr(
        Transaction, "result", lambda one, *a, **k: (used.add(one), result(one, *a, **k))[1]
    )
    found = louvain(connection, *TRIANGLES).sort_index()
    assert found.factorize()[0].tolist() == [0, 0, 0, 1, 1, 1]
    assert len(used) == 1
    assert projections(graph) == set()


def test_the_projection_is_dropped_when_louvain_fails(graph, monkeypatch):
    def fail(*_, **__):
        assert len(projections(graph)) == 1
        raise ServerError("out of memory")

    monkeypatch.setattr(Transaction, "row", fail)
    with pytest.raises(ServerError, match="out of memory"):
        louvain(graph.connection, *TRIANGLES)
    assert projections(graph) == set()


def test_a_server_that_is_lost_meanwhile_is_named(graph, server):
    lost = []

    def until_louvain(sent):
        lost.extend([True] * (b"louvain.stream" in sent))
        return not lost

    with listening(partial(relay, port=server.running().port, passes=until_louvain)) as port:
        address = graph.connection.address._replace(uri=f"bolt://127.0.0.1:{port}")
        with Connection(address) as connection:
            connection.driver._default_workspace_config.max_transaction_retry_time = 0
            with pytest.raises(ServerError, match="Cannot reach Neo4j"):
                louvain(connection, *TRIANGLES)
    ((orphan,),) = projections(graph)
    execute(graph, "CALL gds.graph.drop($name) YIELD graphName", name=orphan)
