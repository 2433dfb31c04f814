import pytest

from swaygraph.errors import InputError
from tests.attaching import everything
from tests.helpers import contents, execute, table

USERS = table("user,name\nann,Ours")


@pytest.mark.parametrize(
    "theirs",
    [
        "(:User {id: 'ann', name: 'Theirs'})-[:PAID]->(:Payment)",
        "(:Item)",
        "(:Post)",
        "(:Score)",
        "(:Person)-[:FOLLOWS]->(:Person)",
    ],
)
def test_a_first_write_refuses_another_applications_graph(graph, theirs):
    execute(graph, f"CREATE {theirs}")
    before = everything(graph)
    for write in (lambda: graph.load(users=USERS), lambda: graph.privacy_erase(["ann"])):
        with pytest.raises(InputError, match=r"did not load.*\[attach\]"):
            write()
    assert everything(graph) == before


@pytest.mark.parametrize(
    "theirs",
    [
        "(:User {id: 'ann', email: 'a'})",
        "(:User:Customer {id: 'ann'})",
        "(:User {id: 'ann'})-[:PAID]->(:Payment)",
        "(:Item {id: 'hat', stock: 3})",
    ],
)
def test_their_nodes_are_noticed_when_they_turn_up_later(graph, theirs):
    graph.load(friends=table("user,friend\nbob,cy"))
    execute(graph, f"CREATE {theirs}")
    before = contents(graph)
    for write in (lambda: graph.load(users=USERS), lambda: graph.privacy_erase(["ann"])):
        with pytest.raises(InputError, match="did not load"):
            write()
    assert contents(graph) == before


def test_people_can_still_opt_out_once_their_nodes_have_turned_up(graph, town):
    graph.load(**town.tables)
    graph.refresh("friend-count")
    execute(graph, "CREATE (:User {id: 'ann', email: 'a'})")
    first, second = town.users["user"][:2]
    assert graph.privacy_opt_out([first, "ann"])["user"].isin([first, "ann"]).sum() == 2
    graph.exclude(second)
    assert not graph.export_influence().isin([first, second]).any(axis=None)
    assert execute(graph, "MATCH (u:User {id: 'ann'}) RETURN u.email, size(keys(u))") == {("a", 2)}
    with pytest.raises(InputError, match="did not load"):
        graph.load(users=USERS)


def test_our_graph_may_be_added_to_and_annotated(graph):
    execute(graph, "CREATE (:Payment)-[:FOR]->(:Order)")
    graph.load(friends=table("user,friend\nbob,cy"))
    execute(graph, "CREATE (:User {id: 'di', name: 'By hand'})")
    graph.load(users=USERS)
    execute(graph, "MATCH (user:User) SET user.pagerank = 1")
    graph.load(users=table("user\ned"))
    execute(graph, "MATCH (graph:Swaygraph) REMOVE graph.nodes")  # as earlier versions left it
    graph.privacy_erase(["bob"])
    assert execute(graph, "MATCH (user:User) RETURN count(user)") == {(4,)}


@pytest.mark.parametrize("name", ["count", "has_grown"])
def test_every_write_counts_the_nodes_without_visiting_them(graph, name):
    query = "EXPLAIN " + graph.connection.schema.query(f"footprint/{name}")
    plan = graph.connection.driver.execute_query(query).summary.plan
    assert plan["args"]["string-representation"].count("+NodeCountFromCountStore") == 2
