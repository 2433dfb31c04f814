import json
import logging

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph_jobs.output.exporting import write_table
from tests.helpers import table

LATER = "2025-06-02T10:00:00Z"
ODD_IDS = ["=1+1", "-5", "+447900", "+44 79", "@ann", "-x", "'quoted", "007"]


def people(*ids):
    return pd.DataFrame({"user": list(ids)})


@pytest.fixture
def ready(graph, town):
    """A refreshed town, and then a concert that nobody has bought yet."""
    graph.load(**town.tables)
    graph.refresh("friend-count")
    graph.load(items=table("item,kind,starts_at\ngig,event,2025-07-01"))
    return graph


def test_the_audience_is_live_and_lists_only_who_may_be_invited(ready, town, caplog):
    assert set(ready.audience("gig")["user"]) == set(town.users["user"])
    buyer, decliner, shy, banned, skipped = town.users["user"][:5]
    ready.load(
        users=people(shy, "loner").assign(contactable=["no", ""]),
        friends=pd.DataFrame({"user": "new", "friend": [buyer, banned], "since": "2025-06-01"}),
        actions=people(buyer, banned, decliner).assign(
            item="gig", time=LATER, status=["yes", "yes", "no"]
        ),
    )
    ready.exclude([banned])
    rows = ready.audience("gig", exclude=people(skipped, "typo")).set_index("user")
    assert "1 of 2 ids in --exclude match no user" in caplog.text
    assert set(rows.index) == {*town.users["user"][5:], "new", "loner"}
    assert rows.loc["new", ["friends", "friend_1"]].tolist() == [1, buyer]
    assert rows.at["new", "probability"] > rows.at["loner", "probability"] > 0
    assert banned not in rows.to_csv()
    assert ready.audience("gig", only=people(shy, buyer, "new"))["user"].tolist() == ["new"]
    assert ready.audience("gig", only=people()).empty

    chosen = ready.seeds(500, item="gig", accept_rate=0.5, exclude=people(skipped))
    assert set(chosen["user"]) == set(rows.index)
    assert set(ready.seeds(500)["user"]) == {*rows.index, buyer, decliner, skipped}

    assert chosen["spread"].iloc[-1] > 50
    assert "revenue" not in chosen
    ready.load(items=table("item,kind,starts_at,price,capacity\ngig,event,2025-07-01,20,50"))
    full = ready.evaluate_seeds(chosen, item="gig", accept_rate=0.5).iloc[0]
    assert 0 < full["spread"] <= full["high"] < 50
    assert full["revenue"] == 20 * full["spread"]


def test_with_nothing_new_the_audience_agrees_with_explain(ready, town):
    venues = town.actions.merge(town.items.query("kind == 'venue'")[["item"]])
    item = venues["item"].mode()[0]
    first = ready.audience(item, top=1).iloc[0]
    why = ready.explain(first["user"], item)
    assert [first["probability"], first["own_habits"], first["contribution_1"]] == pytest.approx(
        [why.at[0, "forecast"], *why["contribution"][:2]]
    )
    assert [first["friend_1"], first["friends"]] == [why.at[1, "user"], len(why) - 1]


def test_closed_items_and_bad_requests_are_refused(ready, town):
    now = pd.Timestamp.now("UTC")
    ready.load(items=table("item,closes_at\npast,2025-05-01"))
    for call, message in {
        lambda: ready.audience("past"): "closed at 2025-05-01",
        lambda: ready.seeds(item="typo"): "no item 'typo'",
        lambda: ready.audience("gig", holdout=0.1): "needs --campaign",
        lambda: ready.audience("gig", campaign="c", holdout=10): "holdout must be",
        lambda: ready.audience("gig", campaign=" "): "cannot be a campaign's name",
        lambda: ready.seeds(accept_rate=20): "accept rate must be",
        lambda: ready.seeds(only=people("typo")): "Nobody is left",
        lambda: ready.evaluate_seeds(people("typo")): "names no user",
        lambda: ready.campaign("c"): "no campaign 'c'",
    }.items():
        with pytest.raises(InputError, match=message):
            call()
    # With data that is up to date, the clock counts too. One action alone would be a stray.
    ready.load(
        items=pd.DataFrame({"item": ["noon"], "closes_at": now - pd.Timedelta(hours=1)}),
        actions=town.users[["user"]].assign(item="noon", time=now - pd.Timedelta(hours=9)),
    )
    with pytest.raises(InputError, match="nobody to invite"):
        ready.audience("noon")


def test_our_own_files_work_as_lists(ready, town, tmp_path):
    ready.load(users=people(*ODD_IDS))
    file = tmp_path / "odd.csv"
    write_table(ready.audience("gig", only=people(*ODD_IDS)), file)
    assert "'=1+1" in file.read_text()
    assert set(ready.audience("gig", only=file)["user"]) == set(ODD_IDS)
    assert set(ready.audience("gig", exclude=file)["user"]) == set(town.users["user"])
    assert ready.evaluate_seeds(file).at[0, "spread"] == len(ODD_IDS)
    for other in (tmp_path / "odd.parquet", tmp_path / "odd.csv.gz"):
        write_table(people(*ODD_IDS), other)
        assert set(ready.audience("gig", only=other)["user"]) == set(ODD_IDS)
    write_table(ready.audience("gig", only=people()), file)
    assert len(ready.audience("gig", exclude=file)) == len(town.users) + len(ODD_IDS)

    chosen = ready.seeds(5, seed=3)
    assert chosen.equals(ready.seeds(5, seed=3))
    spread = ready.evaluate_seeds(chosen).at[0, "spread"]
    assert 5 < spread == pytest.approx(chosen["gain"].sum(), rel=0.02)


def test_a_campaign_keeps_its_arms_and_counts_them(ready, command, caplog):
    ranked = ready.audience("gig", top=100)["user"]
    invited = ready.audience("gig", 100, campaign="../May", holdout=0.2)["user"]
    held = ready.campaign_arms("../May").query("held_out")["user"]
    assert len(held) == 20
    assert sorted([*invited, *held]) == sorted(ranked)
    assert ready.audience("gig", 100, campaign="../May", holdout=0.2)["user"].equals(invited)
    with pytest.raises(InputError, match=r"with holdout 0\.2"):
        ready.audience("gig", 100, campaign="../May", holdout=0.5)

    ready.load(actions=people(*invited[:40], *held[:3]).assign(item="gig", time="2025-06-02"))
    ready.load(actions=people(held.iloc[0]).assign(item="gig", time=LATER, status="cancelled"))
    again = ready.audience("gig", 100, campaign="../May", holdout=0.2)["user"]
    assert set(again) == set(invited[40:])
    for later in (ready.audience("gig"), ready.seeds(500, item="gig")):
        assert len(later) == 150 - 40 - 20
        assert not later["user"].isin(held).any()
    with caplog.at_level(logging.WARNING):
        assert set(ready.audience("gig", only=people(*held))["user"]) == set(held[3:])
    assert "17 of these users are held out" in caplog.text

    (row,) = json.loads(command("campaign", "../May", "--format=json").stdout)
    counts = ["treated", "treated_acted", "held_out", "held_out_acted"]
    assert [row[name] for name in counts] == [80, 40, 20, 2]
    assert 0 < row["low"] < row["lift"] == pytest.approx(0.4)

    (file,) = ready.folder.glob("campaigns/*/arms.parquet")
    arms = pd.read_parquet(file)
    arms[arms["user"] != invited[0]].to_parquet(file)
    ready.exclude([held.iloc[1]])
    assert ready.campaign("../May").loc[0, counts].tolist() == [79, 39, 19, 1]
    assert ready.campaigns().loc[0, ["treated", "held_out"]].tolist() == [79, 19]

    ready.load(items=table("item,category\ngig,clinic"))
    lift = ready.campaign("../May").at[0, "lift"]
    ready.privacy_opt_out(categories="Clinic")
    for call in (lambda: ready.campaign("../May"), lambda: ready.turnout("gig")):
        with pytest.raises(InputError, match="opted out"):
            call()
    ready.privacy_opt_in(categories="Clinic")
    assert ready.campaign("../May").at[0, "lift"] == lift
