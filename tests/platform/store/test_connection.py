import signal
import subprocess
import sys
import time

import pytest
from neo4j.exceptions import Neo4jError

from swaygraph.errors import InputError, ServerError, SwaygraphError
from swaygraph.store.connection import Address, Connection, Transaction
from tests.helpers import Inspectable, execute, table
from tests.sockets import listening

SLOW = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"


def wait_until(graph, running):
    listing = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery = $query"
    deadline = time.monotonic() + (60 if running else 5)
    while bool(execute(graph, listing, query=SLOW)) != running:
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_slow_query_on_both_sides(graph, number):
    job = subprocess.Popen(
        [sys.executable, "-m", "swaygraph_jobs", "query", "--cypher", SLOW],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(graph, running=True)
        job.send_signal(number)
        assert job.wait(5) == 128 + number
        wait_until(graph, running=False)
    finally:
        job.kill()


def test_an_address_of_the_wrong_kind_is_named(graph, server, command, monkeypatch):
    place = f"127.0.0.1:{server.running().port}"
    for uri in (f"http://{place}", f"https://{place}", place, "bolt://127.0.0.1:x", "bolt://["):
        with pytest.raises(InputError, match="NEO4J_URI should look like neo4j://host:7687"):
            Inspectable(neo4j_uri=uri).db_status()
    for scheme in ("neo4j+s", "neo4j+ssc", "bolt+s"):
        with pytest.raises(ServerError, match=r"TLS handshake failed.*use neo4j://"):
            Inspectable(neo4j_uri=f"{scheme}://{place}").db_status()
    monkeypatch.setenv("NEO4J_URI", f"http://{place}")
    assert "should look like" in command("query", "top-influencers", status=2).stderr


@pytest.mark.parametrize("scheme", ["neo4j", "bolt"])
@pytest.mark.parametrize(
    ("answer", "cause"),
    [(b"HTTP/1.1 400 Bad Request", "serves HTTP"), (b"", "requires TLS"), (bytes(4), "too old")],
)
def test_what_answers_in_place_of_bolt_is_named(scheme, answer, cause):
    def greet(peer):
        peer.recv(20)
        peer.sendall(answer)

    with listening(greet) as port, pytest.raises(SwaygraphError, match=cause):
        Connection(Address(f"{scheme}://127.0.0.1:{port}", "neo4j", "secret"))


def test_an_old_server_is_named():
    def neo4j_4(peer):
        peer.recv(20)
        peer.sendall(bytes([0, 0, 4, 4]))
        success = b"\xb1\x70\xa1\x86server\x8cNeo4j/4.4.40"
        while peer.recv(65536):
            peer.sendall(bytes([0, len(success)]) + success + bytes(2))

    with listening(neo4j_4) as port, pytest.raises(InputError, match=r"4\.4\.40.*too old"):
        Connection(Address(f"bolt://127.0.0.1:{port}", "neo4j", "secret"))


def test_a_login_that_may_not_create_indexes_is_told_so_by_doctor_too(graph, monkeypatch):
    """Community Edition has no roles, so the refusal is staged."""
    result = Transaction.result

    def without_index_management(transaction, query, /, **parameters):
        if str(query).startswith("schema/index"):
            code, message = "Neo.ClientError.Security.Forbidden", "'create_index' is not allowed"
            raise Neo4jError._hydrate_neo4j(code=code, message=message)
        return result(transaction, query, **parameters)

    monkeypatch.setattr(Transaction, "result", without_index_management)
    with pytest.raises(ServerError, match=r"(?s)create_index.*INDEX MANAGEMENT") as refusal:
        graph.load(friends=table("user,friend\nann,bob"))
    found = graph.doctor().set_index("check").loc["privileges"]
    assert found.tolist() == ["failed", str(refusal.value)]
