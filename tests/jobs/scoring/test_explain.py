import json

import pandas as pd
import pytest


@pytest.fixture
def pair(graph, town):
    """A user, a venue that they have not been to, and the several friends who have."""
    graph.load(**town.tables)
    venues = town.actions.merge(town.items.query("kind == 'venue'")[["item"]])
    seen = town.truth.merge(venues, left_on="source", right_on="user").drop(columns="user")
    seen = seen.merge(venues, how="left", left_on=["target", "item"], right_on=["user", "item"])
    friends = seen[seen["user"].isna()].groupby(["target", "item"])["source"].agg(set)
    user, item = friends.map(len).idxmax()
    return user, item, friends[user, item]


def test_sways_parts_add_up_to_the_published_forecast(graph, pair, command):
    user, item, friends = pair
    graph.refresh("sway")
    rows = pd.DataFrame(json.loads(command("explain", user, item, "--format=json").stdout))
    forecast = graph.predict(pd.DataFrame({"user": [user], "item": [item]})).at[0, "probability"]
    assert rows["cause"].tolist() == ["own habits", *["friend"] * len(friends)]
    assert set(rows["user"].dropna()) == friends
    assert rows["contribution"].sum() == pytest.approx(forecast, rel=1e-4)

    done = graph.explain(min(friends), item)
    assert done[["contribution", "forecast"]].to_numpy().tolist() == [[0, 0]]
    graph.load(users=pd.DataFrame({"user": ["newcomer"]}))
    assert graph.explain("newcomer", item)["contribution"].item() > 0
    assert graph.export_influence()[["low", "high", "delay"]].notna().all(axis=None)


def test_other_models_give_the_fall_without_each_friend(graph, pair):
    user, item, friends = pair
    graph.refresh("friend-count")
    rows = graph.explain(user, item).query("cause == 'friend'")
    assert len(rows) == len(friends)
    assert rows["contribution"].nunique() == 1
    assert 0 < rows["contribution"].iloc[0] < rows["forecast"].iloc[0]
    assert rows["influence"].isna().all()


def test_the_shuffle_test_answers_in_plain_words(graph, town, command):
    graph.load(**town.tables)
    assert command("evaluate", "--shuffle-test").stdout.startswith("There is a sign of influence")
