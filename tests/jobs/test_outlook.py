import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from swaygraph.crowds import chance_of_at_least


def test_the_chance_of_at_least_some_equals_enumeration():
    chances = np.array([0.1, 0.5, 0.0, 0.9, 0.3])
    for count in range(1, 7):
        ways = [way for way in product([0, 1], repeat=5) if sum(way) >= count]
        expected = sum(np.where(way, chances, 1 - chances).prod() for way in ways)
        assert chance_of_at_least(chances, count) == pytest.approx(expected)


def test_path_answers_from_actions_alone(graph, town, command):
    graph.load(actions=town.actions)
    graph.refresh("path", {"epochs": 2})
    item = town.actions["item"].iloc[-1]
    done = town.actions.loc[town.actions["item"] == item, "user"]
    waiting = town.actions.loc[~town.actions["user"].isin(done), ["user"]].drop_duplicates()
    chances = graph.predict(waiting.assign(item=item))["probability"]
    user = waiting["user"].iloc[0]

    rows = graph.curve(user, item, ["30d", "1h", "2d", "400d"])
    assert rows["probability"].is_monotonic_increasing
    assert 0 < rows.at[0, "probability"] < rows.at[2, "probability"]
    assert rows.at[2, "probability"] == pytest.approx(chances[0], rel=1e-4)

    everyone = graph.turnout(item, horizons=["30d"]).iloc[0]
    assert everyone["expected"] == pytest.approx(chances.sum())
    pair = graph.turnout(item, pd.concat([waiting[:2]] * 2), at_least=2, horizons=["30d"]).iloc[0]
    assert pair["probability"] == pytest.approx(chances[0] * chances[1], rel=1e-4)

    ranked = graph.who_is_next(item, limit=1000)
    assert set(ranked["user"]) == set(waiting["user"])
    assert ranked["probability"].sum() == pytest.approx(1)
    (first,) = json.loads(command("outlook", "next", item, "--limit=1", "--format=json").stdout)
    assert first["user"] == ranked.at[0, "user"]


def test_nobody_is_next_for_an_event_that_is_over(graph, town):
    graph.load(actions=town.actions, items=town.items)
    graph.refresh("popularity")
    over = town.items.at[town.items["starts_at"].idxmin(), "item"]
    assert graph.who_is_next(over).empty
    assert graph.turnout(over)["expected"].eq(0).all()
