import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from swaygraph.snapshot import Community, Ego, Snapshot
from swaygraph.store.ingest import load
from swaygraph.store.read import consistency, extract
from swaygraph_jobs import Swaygraph
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import assert_same_history, execute, table

AS_OF = "2025-04-01"


@pytest.fixture
def tables(town):
    """The town, with every optional thing that extraction has to carry."""
    friends, actions = town.friends.copy(), town.actions.assign(status="yes")
    friends.loc[::7, "since"] = "2024-12-01"
    friends.loc[::11, "until"] = "2025-02-01"
    friends.loc[3::77, "since"] = "2025-05-01"
    actions.loc[::9, "status"] = "no"
    follows = pd.DataFrame({"follower": town.users["user"], "followee": town.users["user"][0]})
    items = town.items.assign(tags=town.items["category"] + "|local")
    return town.tables | {
        "friends": friends,
        "follows": follows,
        "actions": actions,
        "items": items,
    }


def test_the_whole_graph_comes_back_as_it_went_in(graph, tables, monkeypatch):
    monkeypatch.setattr(extract, "USERS_PER_PAGE", 37)
    graph.load(**tables)
    for as_of in (AS_OF, None):
        expected = snapshot_of(**tables, as_of=as_of).history()
        assert_same_history(graph.snapshot(as_of).history(), expected)


def test_each_subgraph_equals_the_same_slice_of_the_whole(graph, tables, monkeypatch):
    graph.load(**tables)
    snapshot = graph.snapshot(AS_OF)
    whole, communities = snapshot.history(), snapshot.communities()
    cores = {Ego(user): [user] for user in tables["users"]["user"][:8]}
    cores |= {Community(label): ids.index for label, ids in communities.groupby(communities)}

    monkeypatch.setattr(extract.GraphSource, "read_all", None)
    for scope, core in cores.items():
        fresh = Snapshot(extract.GraphSource(graph.connection), snapshot.as_of, communities)
        part = fresh.history(scope)
        assert set(core) < set(part.users.index) < set(whole.users.index)
        assert_same_history(part, whole.around(whole.users.index.get_indexer(core)))


def test_louvain_finds_the_neighbourhoods_whatever_the_load_order(graph, town):
    graph.load(friends=town.friends)
    first = graph.snapshot(AS_OF).communities()
    execute(graph, "MATCH (user:User) DETACH DELETE user")
    for _, rows in town.friends.sample(frac=1, random_state=0).groupby(town.friends.index % 3):
        graph.load(friends=rows)
    pd.testing.assert_series_equal(graph.snapshot(AS_OF).communities(), first)

    neighbourhood = pd.Series(town.users.index // 60, town.users["user"])
    assert pd.crosstab(first, neighbourhood).max(axis=1).sum() > 0.8 * len(first)
    assert execute(graph, "CALL gds.graph.list() YIELD graphName") == set()


FIRST = {"actions": table("user,item,time\nann,gig,2024-01-01")}
SECOND = {
    "friends": table("user,friend\nann,bob"),
    "actions": table("user,item,time\nann,gig,2024-01-02\nbob,play,2024-01-03"),
}


def test_a_load_between_two_pages_is_seen_whole(graph, monkeypatch):
    graph.load(**FIRST)
    read, loads = extract.read_actions, [SECOND]

    def interleaved(*arguments):
        if loads:
            graph.load(**loads.pop())
        return read(*arguments)

    monkeypatch.setattr(extract, "read_actions", interleaved)
    assert_same_history(graph.snapshot(AS_OF).history(), graph.snapshot(AS_OF).history())


def test_a_reader_waits_for_the_rest_of_a_load(graph, monkeypatch):
    graph.load(**FIRST)
    write, reading, held_up = load._write, [], threading.Event()
    holder = consistency.current_writer
    monkeypatch.setattr(consistency, "current_writer", lambda *a: (holder(*a), held_up.set())[0])
    with ThreadPoolExecutor(1) as pool, Swaygraph() as reader:

        def interleaved(name, *arguments):
            if name == "actions":
                reading.append(pool.submit(lambda: reader.snapshot(AS_OF).history()))
                reading[0].add_done_callback(lambda _: held_up.set())
                held_up.wait()
            return write(name, *arguments)

        monkeypatch.setattr(load, "_write", interleaved)
        graph.load(**SECOND)
        assert_same_history(reading[0].result(), graph.snapshot(AS_OF).history())
