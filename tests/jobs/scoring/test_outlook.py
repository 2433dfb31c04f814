import json

import pandas as pd
import pytest

from swaygraph.errors import InputError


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
    assert 1 < pair["probability"] / (chances[0] * chances[1]) < 1.5  # they share the item's appeal
    assert graph.turnout().empty

    ranked = graph.who_is_next(item, limit=1000)
    assert set(ranked["user"]) == set(waiting["user"])
    assert ranked["probability"].sum() == pytest.approx(1)
    (first,) = json.loads(command("outlook", "next", item, "--limit=1", "--format=json").stdout)
    assert first["user"] == ranked.at[0, "user"]


def test_only_open_events_have_a_turnout_and_all_commands_agree(graph, town, command, tmp_path):
    graph.load(actions=town.actions, items=town.items)
    as_of = graph.refresh("popularity").at[0, "as_of"]
    over = town.items.at[town.items["starts_at"].idxmin(), "item"]
    assert graph.who_is_next(over).empty
    assert graph.turnout(over)[["expected", "high", "probability"]].eq(0).all(axis=None)

    command("outlook", "turnout", "--out", tmp_path / "turnout.csv")
    rows = pd.read_csv(tmp_path / "turnout.csv").iloc[:, :4]
    soon = town.items["opens_at"] < as_of + pd.Timedelta(days=30)
    assert set(rows["item"]) == set(town.items["item"][soon & (town.items["starts_at"] > as_of)])
    stored = graph.query("upcoming").sort_values("item", ignore_index=True)
    first = graph.turnout(rows.at[0, "item"], horizons=["30d"])
    for same in (stored, first):
        pd.testing.assert_frame_equal(same[list(rows)], rows[: len(same)], check_dtype=False)

    starts = stored["starts_at"].min()
    graph.load(actions=town.actions[:1].assign(time=starts))
    left = set(stored["item"][stored["starts_at"] > starts])
    assert set(graph.query("upcoming")["item"]) == left <= set(graph.turnout()["item"])


def test_what_has_nothing_behind_it_gets_no_answer(graph, town):
    graph.load(actions=town.actions, items=town.items)
    graph.refresh("popularity")
    user, other, shy = town.users["user"][:3]
    item = town.items.query("kind == 'venue'")["item"].iloc[0]
    graph.privacy_opt_out([shy])
    for call, message in {
        lambda: graph.turnout(users=town.users): "Name the item",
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
