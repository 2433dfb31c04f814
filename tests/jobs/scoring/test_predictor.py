"""The predictor on a real graph. What it promises for each model is in the conformance suite."""

import shutil
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.store.read import extract, present
from swaygraph.workspace.erasure import carry_out
from tests.attaching import attached
from tests.helpers import Inspectable, ending_lately, execute

STORED = "MATCH (u)-[e:LIKELY_TO]->(i) RETURN {} AS user, {} AS item, e.probability AS stored"
BUY = """MATCH (u {`person id`: $user}), (m:Meetup {sku: $item})
    CREATE (u)-[:RSVP {created: $time, response: 'yes'}]->(m)"""


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def waiting_friends(town):
    """A venue, and the two ends of the strongest tie along which neither has been there."""
    item = town.items.query("kind == 'venue'")["item"].iloc[0]
    done = town.actions.loc[town.actions["item"] == item, "user"]
    ties = town.truth[~town.truth[["source", "target"]].isin(list(done)).any(axis=1)]
    return item, *ties.loc[ties["probability"].idxmax(), ["source", "target"]]


@pytest.mark.parametrize("kind", ["loaded", "attached"])
def test_a_purchase_counts_at_once_in_every_command(graph, town, kind, monkeypatch, caplog):
    item, buyer, friend = waiting_friends(town)
    with ExitStack() as stack:
        if kind == "attached":
            tables = town.tables | {"actions": town.actions.assign(status="yes")}
            graph = stack.enter_context(attached(graph, tables))
        else:
            graph.load(**town.tables)
        run_time = graph.refresh().at[0, "as_of"]
        ids = ("u.id", "i.id") if kind == "loaded" else ("u.`person id`", "i.sku")
        stored = graph.cypher(STORED.format(*ids))
        with monkeypatch.context() as patch:
            patch.setattr(present, "_MOST_ASKED", 0)
            close(graph.predict(stored[["user", "item"]])["probability"], stored["stored"])
        monkeypatch.delattr(extract.GraphSource, "read_all")
        close(graph.predict(stored[["user", "item"]])["probability"], stored["stored"])
        before = graph.predict([(buyer, item), (friend, item)])

        time = run_time.ceil("s") + pd.Timedelta(days=2)
        if kind == "attached":
            execute(graph, BUY, user=buyer, item=item, time=int(time.timestamp()))
        else:
            graph.load(actions=pd.DataFrame({"user": [buyer], "item": item, "time": time}))
        after = graph.predict([(buyer, item), (friend, item)])
        assert after.loc[0, ["probability", "note"]].tolist() == [0, "already done"]
        assert (after["as_of"] == time + pd.Timedelta(milliseconds=1)).all()
        chance = after.at[1, "probability"]
        assert chance > 2 * before.at[1, "probability"]

        why, row = graph.explain(friend, item), graph.audience(item).set_index("user").loc[friend]
        assert why.at[1, "user"] == row["friend_1"] == buyer
        curve, top = graph.curve(friend, item, ["30d"]), graph.top_items(friend, 100)
        listed = top.set_index("item").at[item, "probability"]
        close([why.at[0, "forecast"], row["probability"], *curve["probability"], listed], chance)
        caplog.set_level("INFO", "swaygraph")
        graph.seeds(2, item=item)
        expected = graph.turnout(item, horizons=["30d"]).at[0, "expected"]
        assert f"About {expected:.1f} more are expected" in caplog.text
        close(graph.predict(stored[["user", "item"]], as_of="run")["probability"], stored["stored"])


def test_whoever_leaves_is_gone_from_a_predictor_that_is_open(graph, town):
    graph.load(**town.tables)
    graph.refresh("friend-count")
    item = town.actions.merge(town.items.query("kind == 'venue'"))["item"].mode()[0]
    user, shy, erased = graph.audience(item, 1).loc[0, ["user", "friend_1", "friend_2"]]
    with Inspectable() as other:
        other.privacy_opt_out([shy])
        with other.writing() as lease:  # an erasure that has yet to refit
            other.tombstones.add(lease, pd.Index([erased]))
            carry_out(lease, other.settings)
            assert not list(other.folder.glob("runs/*/arrays"))
            for as_of in ("present", "run"):
                shown = graph.explain(user, item, as_of=as_of), graph.audience(item, as_of=as_of)
                assert not any(rows.isin([shy, erased]).any(axis=None) for rows in shown)
                rows = graph.predict([(who, item) for who in (shy, erased, "who")], as_of=as_of)
                assert rows[["probability", "note"]].drop_duplicates().shape == (1, 2)
    assert erased not in graph.explain(user, item)["user"].tolist()
    (names,) = graph.folder.glob("runs/*/arrays/history/users.arrow")
    assert erased not in pd.read_feather(names).index


def test_only_the_published_run_keeps_its_arrays(graph, town):
    graph.load(**town.tables)
    pairs = town.users[["user"]].assign(item=waiting_friends(town)[0])
    graph.refresh("ic-em", force=True)
    first, expected = graph.published_run().folder, graph.predict(pairs)
    graph.refresh("popularity")
    assert not (first / "arrays").exists()
    assert not graph.predict(pairs).equals(expected)
    graph.rollback()
    assert list(graph.folder.glob("runs/*/arrays")) == [first / "arrays"]
    pd.testing.assert_frame_equal(graph.predict(pairs), expected)

    damages = (
        lambda: (first / "arrays/history/ties.source.npy").write_text("?"),
        lambda: shutil.rmtree(first / "arrays"),
    )
    for damage in damages:
        graph.close()
        damage()
        pd.testing.assert_frame_equal(graph.predict(pairs), expected)
        assert len(np.load(first / "arrays/history/ties.source.npy")) == len(town.truth)


def test_a_new_kind_of_action_does_not_pass_for_a_purchase(graph, town):
    graph.load(**town.tables)
    graph.refresh("popularity")
    pairs = town.actions[["user", "item"]][:1]
    graph.load(actions=pairs.assign(time="2025-06-02", kind="viewed"))
    with pytest.raises(InputError, match="does not say which of them count"):
        graph.predict(pairs)


@pytest.mark.long
def test_an_attached_graph_in_live_use_goes_by_the_clock(graph, town):
    item, buyer, friend = waiting_friends(town)
    tables = ending_lately(town.tables | {"actions": town.actions.assign(status="yes")})
    with attached(graph, tables) as theirs:
        run_time = theirs.refresh("friend-count", force=True).at[0, "as_of"]
        assert theirs.explain(friend, item).at[0, "as_of"] == run_time
        now = pd.Timestamp.now("UTC").floor("s")
        execute(graph, BUY, user=buyer, item=item, time=int(now.timestamp()))
        why = theirs.explain(friend, item)
        assert buyer in why["user"].tolist()
        assert now < why.at[0, "as_of"] < pd.Timestamp.now("UTC")
