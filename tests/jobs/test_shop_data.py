"""Kinds of action, amounts, attributes, capacity and invitations, from the files to the graph."""

import tomllib
from pathlib import Path

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.simulation import SHOP_SETTINGS, simulate_shop
from swaygraph.store.read.present import PresentGraph, graph_state
from swaygraph.store.read.published import published_forecasts
from swaygraph_loaders.frames import snapshot_of
from tests.attaching import wipe
from tests.helpers import Inspectable, assert_same_history, day, execute, named, table

AS_OF = "2024-02-01"
SETTINGS = {
    "actions": {"counts": ["bought"], "undoes": ["refunded"], "signals": ["viewed"]},
    "attributes": {"users": ["status", "age"], "items": ["organiser"]},
    "ties": {"derive": ["interactions"]},
}
TABLES = {
    "users": table("user,status,age,phone\nann,gold,31,555\nbob,007,2.5,556\ncy,,,557"),
    "items": table("item,organiser,price,capacity\ngig,7,12.5,2\nplay,Acme,,"),
    "actions": table(
        """\
        user,item,time,kind,amount
        ann,gig,2024-01-01,viewed,
        ann,gig,2024-01-02,bought,12.5
        bob,gig,2024-01-04,bought,
        bob,play,2024-01-05,bought,30
        bob,play,2024-01-05,refunded,-30
        cy,play,2024-01-06,viewed,"""
    ),
    "interactions": table("user,other,time,item\nann,bob,2024-01-03,gig\ncy,ann,2024-01-07,"),
}
MAPPING = {
    "users": {"label": "Fan"},
    "items": {"label": "Show", "price": "cost", "capacity": "seats"},
    "actions": {"type": ["BOUGHT", "REFUNDED", "VIEWED"], "time": "on", "amount": "paid"},
    "interactions": {"type": "ASKED", "time": "on", "item": "about"},
}
THEIR_GRAPH = """
    CREATE (ann:Fan {id: 'ann', status: 'gold', age: 31, phone: 555}), (cy:Fan {id: 'cy'}),
        (bob:Fan {id: 'bob', status: '007', age: 2.5}), (play:Show {id: 'play', organiser: 'Acme'}),
        (gig:Show {id: 'gig', organiser: 7, cost: 12.5, seats: 2}),
        (ann)-[:VIEWED {on: '2024-01-01'}]->(gig),
        (ann)-[:BOUGHT {on: '2024-01-02', paid: 12.5}]->(gig),
        (bob)-[:BOUGHT {on: '2024-01-04'}]->(gig),
        (bob)-[:BOUGHT {on: '2024-01-05', paid: 30}]->(play),
        (bob)-[:REFUNDED {on: '2024-01-05', paid: -30}]->(play),
        (cy)-[:VIEWED {on: '2024-01-06'}]->(play),
        (ann)-[:ASKED {on: '2024-01-03', about: 'gig'}]->(bob),
        (cy)-[:ASKED {on: '2024-01-07'}]->(ann)"""


@pytest.fixture
def shop(graph):
    with Inspectable(**SETTINGS) as workspace:
        workspace.load(**TABLES)
        yield workspace


def expected():
    return snapshot_of(as_of=AS_OF, settings=SETTINGS, **TABLES).history()


def exported(workspace, user):
    held = workspace.privacy_export(user)
    return held["attributes"].to_numpy().tolist(), held["actions"]["amount"].max()


def test_a_loaded_graph_holds_what_is_declared_and_remembers_what_it_means(shop):
    assert_same_history(shop.snapshot(AS_OF).history(), expected())
    with Inspectable() as elsewhere:
        assert_same_history(elsewhere.snapshot(AS_OF).history(), expected())
    stored = execute(shop, "MATCH (u:User) RETURN u.status, u.age, u.phone")
    assert stored == {("gold", 31, None), ("007", 2.5, None), (None, None, None)}
    assert exported(shop, "ann") == ([["age", 31], ["status", "gold"]], 12.5)

    changed = table("user,age\nann,32\nbob,2.5\ncy,")
    assert shop.load(users=changed, dry_run=True).at[0, "updated"] == 1
    shop.load(users=changed, replace=True)
    stored = execute(shop, "MATCH (u:User) RETURN u.status, u.age")
    assert stored == {(None, 32), (None, 2.5), (None, None)}


def test_an_attached_graph_gives_the_same(graph):
    wipe(graph)
    execute(graph, THEIR_GRAPH)
    with Inspectable(attach=MAPPING, **SETTINGS) as theirs:
        assert_same_history(theirs.snapshot(AS_OF).history(), expected())
        assert exported(theirs, "ann") == ([["age", 31], ["status", "gold"]], 12.5)
        present = PresentGraph(theirs.connection, graph_state(theirs.connection), [], True)
        for listed in (False, True):
            part = present.read(["gig"], ["bob"], listed, False).up_to(expected().as_of)
            assert named(part, part.side.invitations) == {("bob", "gig", day(3))}
            pd.testing.assert_frame_equal(part.items, expected().items[:1])
        assert present.attributes("users", ["cy", "bob"])["attribute_status"] == [None, "007"]


def test_kinds_with_no_meaning_are_refused_with_the_lines_to_paste(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("swaygraph.toml").write_text("")
    with Inspectable() as bare, pytest.raises(InputError, match=r"bought \(3\)") as refusal:
        bare.refresh("friend-count")
    lines = str(refusal.value).partition("\n\n")[2]
    assert tomllib.loads(lines)["actions"] == SETTINGS["actions"] | {"ignore": []}
    Path("swaygraph.toml").write_text(lines)
    with Inspectable() as told:
        history = told.snapshot(AS_OF).history()
        assert named(history, history.actions) == named(expected(), expected().actions)
        assert exported(told, "bob")[0] == [["age", 2.5], ["status", "007"]]


def test_someone_who_opts_out_leaves_only_their_seat(shop):
    shop.privacy_opt_out(["ann"])
    history = shop.snapshot(AS_OF).history()
    assert history.users.index.tolist() == ["bob", "cy"]
    assert len(history.ties.source) == len(history.side.invitations.user) == 0
    assert named(history, history.side.signals["viewed"]) == {("cy", "play", day(6))}
    assert history.seats_left[0] == 0


def test_an_erasure_takes_attributes_and_invitations_for_good(shop):
    shop.privacy_erase(["bob"])
    shop.load(**TABLES)
    assert execute(shop, "MATCH (u:User) RETURN u.status") == {("gold",), (None,)}
    assert execute(shop, "MATCH ()-[i:INTERACTED]->() RETURN i.item") == {(None,)}


def test_a_stored_forecast_outlasts_a_view_but_not_the_last_seat(shop):
    execute(shop, "MATCH (u:User), (i:Item) CREATE (u)-[:LIKELY_TO {probability: 0.1}]->(i)")
    assert shop.query("audience", item="play")["user"].tolist() == ["ann", "cy"]
    assert shop.query("audience", item="gig").empty
    assert shop.query("forecasts", user="cy")["item"].tolist() == ["play"]
    assert published_forecasts(shop.connection, pd.Index(["cy"]))["item"].tolist() == ["play"]
    shop.load(actions=table("user,item,time,kind\nbob,gig,2024-01-04,refunded"))
    assert shop.query("audience", item="gig")["user"].tolist() == ["cy"]


def test_a_shop_with_no_friends_is_refreshed_and_answers_alike_everywhere(graph, town, tmp_path):
    tables = simulate_shop(town) | {"friends": None}
    with Inspectable(**SHOP_SETTINGS, ties={"derive": "interactions"}) as shop:
        shop.load(**tables)
        assert shop.refresh().at[0, "influences"] > 0
        stored = shop.cypher(
            "MATCH (u)-[f:LIKELY_TO]->(i) RETURN u.id AS user, i.id AS item, f.probability AS p"
        )
        found = shop.predict(stored[["user", "item"]])["probability"]
        assert found.tolist() == pytest.approx(stored["p"].tolist(), rel=1e-3)
        user, item, _ = stored.loc[stored["p"].idxmax()]
        assert shop.top_items(user).at[0, "item"] == item
        shop.report(out=tmp_path / "report.html")
        assert "district-" not in (tmp_path / "report.html").read_text()

        end = tables["actions"]["time"].max() + pd.Timedelta(hours=1)
        shop.load(
            users=table("user,district\nnew,district-1"),
            items=table("item,organiser,capacity,latitude,longitude\ngig,art club,1,45,7").assign(
                opens_at=end - pd.Timedelta(hours=2), starts_at=end + pd.Timedelta(days=25)
            ),
            actions=tables["users"][["user"]].assign(item="gig", time=end, kind="viewed"),
            interactions=pd.DataFrame({"user": [user], "other": "new", "item": "gig", "time": end}),
        )
        listed = shop.audience("gig").set_index("user")["probability"]
        alone = shop.predict([("new", "gig")]).at[0, "probability"]
        assert listed["new"] == pytest.approx(alone, rel=1e-3)
        turnout = shop.turnout("gig", at_least=2, horizons=["30d"]).loc[0]
        assert 0.9 < turnout["expected"] <= 1
        assert turnout["probability"] == 0

    other = {"counts": ["viewed"], "ignore": ["purchased", "refunded"]}
    with Inspectable(actions=other) as changed, pytest.raises(InputError, match="no longer"):
        changed.predict([(user, item)])
