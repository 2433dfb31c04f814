import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.serving.poisson_binomial import chance_of_at_least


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


def test_what_has_nothing_behind_it_gets_no_answer(graph, town):
    graph.load(actions=town.actions, items=town.items)
    graph.refresh("popularity")
    user, other, shy = town.users["user"][:3]
    item = town.items.query("kind == 'venue'")["item"].iloc[0]
    graph.privacy_opt_out([shy])
    for call, message in {
        lambda: graph.turnout("typo"): "no item 'typo'",
        lambda: graph.who_is_next("typo"): "no item 'typo'",
        lambda: graph.curve(user, "typo"): "no item 'typo'",
        lambda: graph.explain(user, "typo"): "no item 'typo'",
        lambda: graph.curve("typo", item): "no user 'typo'",
        lambda: graph.explain("typo", item): "no user 'typo'",
        lambda: graph.turnout(item, pd.DataFrame({"user": [user, "typo"]})): "no user 'typo'",
        lambda: graph.explain(shy, item): "opted out",
        lambda: graph.turnout(item, at_least=10**400): "at_least",
        lambda: graph.curve(user, item, ["9" * 400 + "d"]): "up to 100 years",
        lambda: graph.snapshot("9999-12-31"): "not a usable time",
        lambda: graph.values_forecast(settings={"particles": 10**400}): "particles",
        lambda: graph.seeds(5): "nothing to go on",
        lambda: graph.seeds(5, item=item): "nothing to go on",
    }.items():
        with pytest.raises(InputError, match=message):
            call()
    groups = (pd.DataFrame({"user": ids}) for ids in ([user, other, shy], [user, other]))
    pd.testing.assert_frame_equal(*(graph.turnout(item, group) for group in groups))


def test_a_huge_number_is_refused_by_name(command):
    assert (
        "--limit is too large"
        in command("outlook", "next", "a", "--limit", 10**400, status=2).stderr
    )


def test_nobody_is_next_who_has_answered_since_the_run(graph, town):
    venue = town.items.query("kind == 'venue'")["item"].iloc[0]
    graph.load(**town.tables)
    as_of = graph.refresh("popularity").at[0, "as_of"]
    first = graph.who_is_next(venue)[["user"]][:2]
    graph.load(actions=first.assign(item=venue, time=as_of, status=["yes", "no"]))
    later = graph.who_is_next(venue, limit=1000)
    assert not later["user"].isin(first["user"]).any()
    assert later["probability"].sum() == pytest.approx(1)
