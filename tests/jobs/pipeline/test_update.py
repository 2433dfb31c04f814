import numpy as np
import pandas as pd
import pytest

from swaygraph.errors import BusyError, InputError, RefusedError
from swaygraph.history import exposures
from swaygraph.models.registry import Recipe
from swaygraph.models.saving import load_model
from swaygraph.snapshot import Snapshot
from swaygraph.store.lease import Lease
from swaygraph.store.publish import predictions
from swaygraph.store.read.extract import GraphSource
from swaygraph_jobs.pipeline.update import update
from tests.helpers import contents, execute, table
from tests.jobs.pipeline.test_differences import assert_shows_its_run

FORECASTS = """MATCH (u)-[f:LIKELY_TO]->(i) WHERE NOT (u)-[:ACTED_ON]->(i)
    RETURN u.id AS user, i.id AS item, f.run AS run"""
EDGES = "MATCH (a)-[e:INFLUENCES]->(b) RETURN a.id, b.id, e.probability, e.run"


def join(graph, town, model):
    """Refresh; then Zed befriends three of one community, gains a follower elsewhere, and acts."""
    graph.load(**town.tables)
    as_of = graph.refresh(model, force=True).at[0, "as_of"]
    community = graph.published_run().communities()
    label = community.value_counts().index[0]
    friends, follower = community.index[community == label][:3], community.ne(label).idxmax()
    later = as_of + pd.Timedelta(hours=1)
    copied = town.actions.loc[town.actions["user"].isin(friends), "item"].unique()[::3]
    graph.load(
        friends=pd.DataFrame({"user": "zed", "friend": friends}),
        follows=pd.DataFrame({"follower": [follower], "followee": "zed", "since": later}),
        actions=pd.DataFrame({"user": "zed", "item": copied, "time": later}),
    )
    # Meanwhile everyone else goes on acting.
    graph.load(actions=town.users[["user"]][::4].assign(item=copied[0], time=later))
    return community, label, set(friends), follower


@pytest.mark.parametrize("model", ["ifc-sidl", "l-sidl", "cc-sidl"])
def test_only_the_networks_and_edges_around_a_newcomer_change(graph, town, model):
    community, label, friends, follower = join(graph, town, model)
    old_edges = execute(graph, EDGES)
    summary = update(graph).iloc[0]

    members = set(community.index[community == label])
    taught = {"zed"} | (friends | {follower} if model == "l-sidl" else members)
    concerned, edges = taught | {follower}, execute(graph, EDGES)
    assert summary["users"] == len(concerned) < len(community) / 2
    rewritten = {target for _, target, _, run in edges if run == summary["run"]}
    assert {"zed", follower} | friends <= rewritten <= concerned
    assert {edge for edge in old_edges if edge[1] not in concerned} <= edges
    new_ties = {("zed", user) for user in friends | {follower}} | {(u, "zed") for u in friends}
    assert sorted(e[:2] for e in edges) == sorted({e[:2] for e in old_edges} | new_ties)
    assert execute(graph, "MATCH ({id: 'zed'})-[:MEMBER_OF]->(c) RETURN c.id, c.size") == {
        (label, len(members) + 1)
    }
    assert_shows_its_run(graph)

    stored = graph.cypher(FORECASTS)
    assert {"zed"} <= set(stored.loc[stored["run"] == summary["run"], "user"]) <= concerned
    saved = graph.published_run().table("forecasts").merge(stored[["user", "item"]])
    predicted = graph.predict(saved[["user", "item"]], as_of="run")["probability"]
    np.testing.assert_allclose(predicted, saved["probability"], rtol=1e-4)

    if model != "cc-sidl":  # whose nodes start from weights that depend on the communities' ids
        run = graph.published_run()
        snapshot = Snapshot(GraphSource(graph.connection), run.as_of, run.communities())
        history = snapshot.history()
        pairs = exposures.of_users(history, slice(0, history.n_users))
        pairs = pairs.take(history.users.index[pairs.user].isin(taught))
        from_scratch = Recipe.of(model).fit(snapshot, run.horizon).forecaster(snapshot)
        found = load_model(run.folder)[1].forecaster(snapshot).logits(pairs)
        np.testing.assert_allclose(found, from_scratch.logits(pairs), atol=1e-2)


def test_an_interrupted_update_is_finished_by_the_next_writer(graph, town, monkeypatch, command):
    join(graph, town, "ifc-sidl")
    with monkeypatch.context() as patch:
        patch.setattr(predictions, "write_part", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            update(graph, "zed")
    assert not execute(graph, "MATCH ({id: 'zed'})-[e:INFLUENCES]-() RETURN e")
    assert "Nobody new" in command("update").stderr
    assert len(execute(graph, "MATCH ({id: 'zed'})-[e:INFLUENCES]-() RETURN id(e)")) == 7


def test_an_ended_tie_loses_its_edges_and_new_friends_find_a_network(graph, town):
    graph.load(**town.tables)
    graph.refresh("ic-sidl", force=True)
    first, second = town.friends.iloc[0]
    ties = f"user,friend,until\n{first},{second},2025-01-01\nx,y,\nv,w,\nw,{first},"
    graph.load(friends=table(ties))
    update(graph, [first, "x", "v"])
    pairs = {edge[:2] for edge in execute(graph, EDGES)}
    assert {("x", "y"), ("y", "x"), ("v", "w"), ("w", first), (first, "w")} <= pairs
    assert pairs.isdisjoint({(first, second), (second, first)})
    community = graph.published_run().communities()
    assert community["v"] == community["w"] == community[first]


def test_refusals_change_nothing(graph, town):
    graph.load(**town.tables)
    with pytest.raises(InputError, match="Nothing is published"):
        update(graph)
    graph.refresh("friend-count", force=True)
    with pytest.raises(InputError, match="friend-count, which has no part"):
        update(graph)
    graph.refresh("l-sidl", {"epochs": 1}, force=True)
    before = contents(graph)
    with pytest.raises(InputError, match="'nobody'"):
        update(graph, ["nobody"])
    with Lease(graph.connection), pytest.raises(BusyError):
        update(graph)
    assert update(graph).at[0, "users"] == 0
    assert contents(graph) == before


def test_an_update_does_not_hide_a_refused_refresh(graph, town):
    join(graph, town, "l-sidl")
    with pytest.raises(RefusedError):
        graph.refresh("friend-count", as_of="now")
    assert graph.update().at[0, "run"] == 3
    assert graph.status().problems[0].startswith("Run 2 was refused.")
