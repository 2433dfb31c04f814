from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from benchmarks import confounders
from benchmarks.word_of_mouth import downstream
from swaygraph.models.credit import Credit
from swaygraph.models.sway.attribution import Attribution
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.scoring.network_value import network_values
from swaygraph.scoring.word_of_mouth import amounts, word_of_mouth
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import table

USERS = 600


def found_in(world, **tables):
    communities = {user: user // 60 for user in range(USERS)}
    snapshot = snapshot_of(**world.tables, **tables, communities=communities)
    credit = Attribution.learned(Neighborhoods.of(snapshot)).estimates().credit()
    return word_of_mouth(credit, 30 * DAY, 0)


def test_influence_is_put_down_to_the_category_and_the_people_that_have_it():
    quiet = confounders.town(users=USERS, seed=3)
    lively = confounders.with_influence(quiet, np.random.default_rng(3), 0.04, 4.5)
    log = pd.concat([lively.log.query("item % 2 == 1"), quiet.log.query("item % 2 == 0")])
    item = np.unique(log["item"])
    items = {"item": item, "category": np.where(item % 2, "gigs", "dentists"), "price": item % 2}
    shares, users, by_item = found_in(replace(lively, log=log), items=pd.DataFrame(items))

    whole, rows, followed = shares.iloc[0], shares.set_index("group"), log["cause"] >= 0
    assert whole["low"] < followed.mean() < whole["high"] < 1.6 * whole["low"]
    gigs = followed[log["item"] % 2 == 1].mean()
    assert rows.at["gigs", "low"] < gigs < rows.at["gigs", "high"]
    assert rows.at["dentists", "share"] < 0.01
    assert whole["revenue_share"] == pytest.approx(gigs, rel=0.15)

    total = pytest.approx(whole["share"] * len(log), rel=0.005)
    assert (shares["share"] * shares["actions"]).groupby(shares["by"]).sum().tolist() == [total] * 3
    assert users["brought"].sum() == total
    assert (
        by_item["wordOfMouth"].to_numpy() @ log["item"].astype(str).value_counts()[by_item.index]
        == total
    )
    true = log["cause"].value_counts().reindex(users.index.astype(int), fill_value=0)
    assert np.corrcoef(users["brought"], true)[0, 1] > 0.9


def test_going_together_is_shown_apart_and_no_money_is_made_up():
    shares = found_in(confounders.town(["outings"], users=USERS, seed=3)).shares
    assert shares.at[0, "share"] < 0.01 < 0.1 < shares.at[0, "together"]
    assert shares.filter(like="revenue").isna().all(axis=None)
    assert set(shares["by"]) == {"all", "month"}


def test_an_action_is_worth_what_was_paid_and_not_refunded():
    actions = table("""user,item,time,kind,amount
a,gig,2025-01-01,bought,10
a,gig,2025-01-02,refunded,-10
a,gig,2025-01-03,bought,12
a,gig,2025-01-04,bought,5
b,gig,2025-01-01,bought,10
b,gig,2025-01-02,refunded,-10
c,gig,2025-01-01,bought,
c,walk,2025-01-01,bought,""")
    settings = {"actions": {"counts": ["bought"], "undoes": ["refunded"]}}
    snapshot = snapshot_of(actions=actions, items=table("item,price\ngig,9"), settings=settings)
    np.testing.assert_equal(amounts(snapshot.history()), [17, 9, np.nan])


@pytest.mark.parametrize(
    ("graph", "strongest"),
    [
        (nx.path_graph(6, nx.DiGraph), 1.0),
        (nx.cycle_graph(4).to_directed(), 1.0),
        (nx.star_graph(7).to_directed(), 0.8),
        (nx.complete_graph(8).to_directed(), 0.6),  # summing over walks would diverge
    ],
    ids=["chain", "cycle", "star", "clique"],
)
def test_network_value_agrees_with_simulation(graph, strongest):
    rng, users, items, days = np.random.default_rng(0), len(graph), 3_000, 360
    ties = nx.to_pandas_edgelist(graph)
    ties["probability"] = strongest * rng.uniform(0.4, 1, len(ties))
    spends = rng.uniform(5, 50, users)

    def simulated():
        own = {"day": rng.uniform(0, days, items), "user": rng.integers(0, users, items)}
        own = pd.DataFrame(own).assign(item=range(items))
        return confounders.cascades(rng, own, ties, users, 0.2)

    log = simulated().sort_values(["user", "item"], ignore_index=True)
    history = snapshot_of(**confounders.World(ties, log).tables).history()
    rows = log.reset_index()
    rows = rows.merge(rows, left_on=["cause", "item"], right_on=["user", "item"])
    leader, action = rows["index_y"].to_numpy(), rows["index_x"].to_numpy()
    brought = np.bincount(leader, minlength=len(log)).astype(float)
    probability = ties.sort_values(["target", "source"])["probability"].to_numpy()
    credit = Credit(history, leader, action, np.ones(len(rows)), brought, 0 * brought, probability)

    found = network_values(credit, spends[log["user"]], days * DAY)
    again = simulated()
    np.testing.assert_allclose(found, downstream(again, spends[again["user"]], users), rtol=0.2)
