import re
from pathlib import Path

import pytest

import swaygraph_cypher
from swaygraph.schema.mapping import OUR_PROPERTIES
from swaygraph.store.schema import QueryTemplate, escape
from tests.helpers import execute, table

ROOT = Path(swaygraph_cypher.__file__).parent


def test_a_name_cannot_break_out_of_its_quotes():
    assert escape("a`) DELETE n //") == "`a``) DELETE n //`"


def test_every_variable_with_a_mapped_property_has_its_label():
    mapped = "|".join(["id|name|location|category|contactable|at|since", *OUR_PROPERTIES])
    for path in ROOT.rglob("*.cypher"):
        text = re.sub(r"(?m)^//(?! Bloom ending).*", "", path.read_text())
        labelled = set(re.findall(r"[(\[](\w+):[A-Z<]", text))
        assert set(re.findall(rf"(?<![\w.$])(\w+)\.(?:{mapped})\b", text)) <= labelled, path


@pytest.mark.parametrize("folder", ["load", "extract", "publish"])
def test_no_query_by_node_number_scans_even_when_planned_on_a_tiny_graph(graph, folder):
    graph.load(friends=table("user,friend\nann,bob"))
    texts = [
        graph.connection.schema.query(QueryTemplate(f"{folder}/{n}", "User"))
        for n in swaygraph_cypher.names(folder)
    ]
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
