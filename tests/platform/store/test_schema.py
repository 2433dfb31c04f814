import re

import pytest

import swaygraph_cypher
from swaygraph.errors import InputError
from swaygraph.store.connection import Connection
from swaygraph.store.schema import Schema, escape
from tests.helpers import execute, table

NAMES = {
    "User": "A `Person`",
    "User.id": "person id",
    "User.community": "cluster",
    "FRIEND": "KNOWS",
    "ACTED_ON.at": "created",
    "DECLINED.at": "created",
    "INFLUENCES": "SWAYS",
    "INFLUENCES.probability": "p",
}


def test_the_whole_job_follows_other_names(graph, town, monkeypatch):
    graph.load(**town.tables)
    graph.refresh("friend-count")
    expected = graph.export_influence()
    execute(graph, "MATCH (n) DETACH DELETE n")

    with Connection(graph.connection.address, Schema(NAMES)) as renamed:
        monkeypatch.setattr(graph, "_connection", renamed)
        graph.load(**town.tables)
        graph.refresh("friend-count")
        assert graph.export_influence().equals(expected)
        assert len(graph.query("influencers", user=expected.at[0, "target"])) > 0
        assert execute(graph, "MATCH (n:User) RETURN n") == set()
        theirs = """MATCH (a:`A ``Person```)-[s:SWAYS]->(b)-[:KNOWS]-(a)
            RETURN count(s.p), count(a.`person id`), count(a.cluster), count(a.id)"""
        assert execute(graph, theirs) == {(len(expected),) * 3 + (0,)}


def test_a_name_cannot_break_out_of_its_quotes():
    assert escape("a`) DELETE n //") == "`a``) DELETE n //`"
    with pytest.raises(InputError, match="cannot be used"):
        escape("a\\u0060")


@pytest.mark.parametrize("folder", ["load", "extract", "publish"])
def test_no_query_by_node_number_scans_even_when_planned_on_a_tiny_graph(graph, folder):
    graph.load(friends=table("user,friend\nann,bob"))
    texts = [graph.connection.schema.query(f"{folder}/{n}") for n in swaygraph_cypher.names(folder)]
    seeking = [text for text in texts if re.search(r"WHERE id\(", text)]
    assert seeking
    for text in seeking:
        plan = graph.connection.driver.execute_query(f"EXPLAIN {text}").summary.plan
        assert "Scan" not in plan["args"]["string-representation"], text


def test_a_newer_graph_is_refused(graph, command):
    graph.load(friends=table("user,friend\nann,bob"))
    execute(graph, "MATCH (mark:Swaygraph) SET mark.format = 99")
    try:
        assert "Upgrade swaygraph" in command("query", "top-influencers", status=2).stderr
    finally:
        execute(graph, "MATCH (mark:Swaygraph) DELETE mark")
