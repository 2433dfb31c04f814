import time

import pytest

from swaygraph.errors import BusyError
from swaygraph.store.lease import Lease
from tests.helpers import execute


def test_one_writer_at_a_time(graph):
    with Lease(graph.connection), pytest.raises(BusyError, match="being written by process"):
        Lease(graph.connection).__enter__()
    with Lease(graph.connection):
        assert execute(graph, "MATCH (lease:Lease) RETURN count(lease.token)") == {(1,)}


def test_a_busy_holder_keeps_the_lease_past_its_time_to_live(graph):
    with Lease(graph.connection, ttl=3):
        time.sleep(4)
        with pytest.raises(BusyError):
            Lease(graph.connection).__enter__()


def test_a_holder_that_was_overtaken_cannot_write(graph):
    with Lease(graph.connection) as stalled:
        execute(graph, "MATCH (lease:Lease) SET lease.expires = 0")
        with Lease(graph.connection), pytest.raises(BusyError, match="taken over"):
            stalled.run("load/user_nodes", ids=["ann"])
    assert execute(graph, "MATCH (user:User) RETURN user") == set()


def test_a_holder_that_cannot_be_seen_is_waited_for(graph, tmp_path):
    """In another container its process id means nothing here, whatever its host name."""
    with Lease(graph.connection, folder=tmp_path):
        elsewhere = "'/no/such/folder/.lease-' + lease.token"
        execute(graph, f"MATCH (lease:Lease) SET lease.pid = 4000000, lease.witness = {elsewhere}")
        with pytest.raises(BusyError):
            Lease(graph.connection).__enter__()
        execute(graph, "MATCH (lease:Lease) SET lease.expires = 0")
        with Lease(graph.connection) as successor:
            successor.run("load/user_nodes", ids=["ann"])
    assert execute(graph, "MATCH (user:User) RETURN user.id") == {("ann",)}
