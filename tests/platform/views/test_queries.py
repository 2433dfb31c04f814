from itertools import pairwise
from math import exp, log, prod

import networkx as nx
import numpy as np
import pytest

from swaygraph.errors import InputError
from tests.helpers import execute


def ends(rows):
    return list(zip(rows["source"], rows["target"], strict=True))


def test_each_query_agrees_with_the_whole_graph(published, town):
    network = published.to_networkx()
    ties = town.truth.sort_values(
        ["probability", "source", "target"], ascending=[False, True, True]
    )
    community = dict(network.nodes(data="community"))
    influence = dict(network.nodes(data="influence"))

    crossing = ties[ties["source"].map(community) != ties["target"].map(community)]
    for query, among in (("strongest-ties", ties), ("bridges", crossing)):
        found = published.query(query, limit=30)
        assert found["probability"].tolist() == among["probability"][:30].tolist()
        assert len(found.merge(among)) == 30

    user = ties["source"].iloc[20]
    for query, near, far in (
        ("influenced", "source", "target"),
        ("influencers", "target", "source"),
    ):
        expected = ties.loc[ties[near] == user, far][:3].tolist()
        assert published.query(query, user=user, limit=3)["user"].tolist() == expected

    summary = published.query("communities", limit=1000)
    assert set(summary["community"]) == set(community.values()) - {None}
    assert summary["size"].is_monotonic_decreasing
    for row in summary.itertuples():
        members = [user for user in network if community[user] == row.community]
        members.sort(key=lambda user: (-influence[user], user))
        assert published.query("community", n=row.community, limit=999)["user"].tolist() == members
        assert (row.size, influence[row.leader]) == (len(members), influence[members[0]])
        assert row.mean_influence == pytest.approx(np.mean([influence[user] for user in members]))

    a, b = town.users["user"].iloc[[0, -1]]
    strongest = nx.dijkstra_path(network, a, b, lambda _, __, tie: -log(tie["probability"]))
    assert ends(published.query("path", a=a, b=b)) == list(pairwise(strongest))
    assert len(published.query("shortest-path", a=a, b=b)) == nx.shortest_path_length(network, a, b)


def plant(graph, users, ties):
    execute(graph, "UNWIND $ids AS id CREATE (:User {id: id})", ids=list(users))
    create = """UNWIND $ties AS tie MATCH (a:User {id: tie[0]}), (b:User {id: tie[1]})
        CREATE (a)-[:INFLUENCES {probability: tie[2]}]->(b)"""
    execute(graph, create, ties=[list(tie) for tie in ties])


def test_any_id_stays_text_in_the_cypher_that_is_shown(graph):
    ids = ['"}) RETURN 1 //', "a\\", "\\u0022 \\\\u0022", "$limit `$present` '", "é😀\n\x1b;"]
    plant(graph, [*ids, "fan"], [(user, "fan", 0.5) for user in ids])
    for user in ids:
        text = graph.query_text("influenced", user=user)
        assert text.replace("\n", "").isprintable()
        assert graph.cypher(text).at[0, "drawing"][0] == {"id": user}


def test_the_strongest_chain_may_be_longer_than_the_shortest(graph, caplog):
    plant(graph, "abcde", [("a", "c", 0.1), ("a", "b", 0.5), ("b", "c", 0.4), ("c", "d", 0.0)])
    chain = graph.query("path", a="a", b="c")
    assert ends(chain) == [("a", "b"), ("b", "c")]
    assert chain["strength"].tolist() == [0.5, 0.2]
    assert ends(graph.query("shortest-path", a="a", b="c")) == [("a", "c")]
    for query in ("path", "shortest-path"):
        for a, b in ("ca", "ad", "ae", "aa", "az"):
            assert graph.query(query, a=a, b=b).empty
    assert "There is no user 'z'" in caplog.text
    assert graph.query("community", n=5).empty
    assert "There is no community 5" in caplog.text
    with pytest.raises(InputError, match="whole number"):
        graph.query("community", n="five")


@pytest.mark.parametrize(("users", "ties", "spread"), [(60, 100, 1), (600, 3000, 6)])
def test_chains_are_as_strong_as_networkx_finds(graph, users, ties, spread):
    rng = np.random.default_rng(0)
    network = nx.relabel_nodes(nx.gnm_random_graph(users, ties, seed=0, directed=True), str)
    for _, _, tie in network.edges(data=True):
        tie["cost"] = spread * rng.exponential() if rng.random() > 0.1 else 0.0
    plant(graph, network, [(a, b, exp(-cost)) for a, b, cost in network.edges(data="cost")])
    for a, b in rng.permutation(network)[:60].reshape(-1, 2).tolist():
        strongest, shortest = (graph.query(name, a=a, b=b) for name in ("path", "shortest-path"))
        if not nx.has_path(network, a, b):
            assert (len(strongest), len(shortest)) == (0, 0)
            continue
        assert [a, *strongest["target"]] == [*strongest["source"], b]
        cost = nx.shortest_path_length(network, a, b, "cost")
        assert -log(strongest["strength"].iloc[-1]) == pytest.approx(cost)
        cost = min(nx.path_weight(network, p, "cost") for p in nx.all_shortest_paths(network, a, b))
        assert -log(prod(shortest["probability"])) == pytest.approx(cost)
