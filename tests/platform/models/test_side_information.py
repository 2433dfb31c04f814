"""Sway, on a shop that has signals, attributes, prices and invitations, and no list of friends."""

import numpy as np
import pandas as pd
import pytest

from swaygraph.history.sampling import sample_outcomes
from swaygraph.models import seat_limits
from swaygraph.models.registry import Recipe
from swaygraph.models.saving import load_model, save_model
from swaygraph.scoring.batch import predict_all
from swaygraph.simulation import SHOP_SETTINGS, simulate_shop
from swaygraph.times import DAY, parse_time
from swaygraph_loaders.frames import snapshot_of
from tests.predicting import TablesAsGraph, predictor_on, saved_arrays, with_rows

pytestmark = pytest.mark.slow

HORIZON = 30 * DAY
AS_OF = pd.Timestamp("2025-04-01", tz="UTC")
SETTINGS = SHOP_SETTINGS | {"ties": {"derive": ["interactions"]}}
RECIPE = Recipe.of("sway", {"windows": 5, "sample": 30_000})


def seen(tables, as_of=AS_OF):
    communities = pd.Series(0, tables["users"]["user"])
    return snapshot_of(**tables, settings=SETTINGS, as_of=as_of, communities=communities)


@pytest.fixture(scope="module")
def shop(town):
    tables = simulate_shop(town)
    del tables["friends"]
    return tables


@pytest.fixture(scope="module")
def past(shop):
    return {name: t[t["time"] < AS_OF] if "time" in t else t for name, t in shop.items()}


@pytest.fixture(scope="module")
def forecaster(past, tmp_path_factory):
    save_model(RECIPE, RECIPE.fit(seen(past), HORIZON), folder := tmp_path_factory.mktemp("model"))
    return load_model(folder)[1].forecaster(seen(past))


@pytest.fixture(scope="module")
def arrays(forecaster, tmp_path_factory):
    return saved_arrays(forecaster, tmp_path_factory.mktemp("run") / "arrays")


@pytest.fixture(scope="module")
def asked(shop):
    return shop["users"][["user"]][:60].merge(shop["items"][["item"]], how="cross")


def test_neither_row_order_nor_later_rows_change_a_forecast(shop, forecaster, asked):
    shuffled = {name: rows.sample(frac=1, random_state=0) for name, rows in shop.items()}
    found = forecaster.model.forecaster(seen(shuffled)).predict(asked, HORIZON)
    np.testing.assert_array_equal(found, forecaster.predict(asked, HORIZON))


@pytest.mark.parametrize("present", [None, parse_time(AS_OF)])
def test_a_question_gets_the_answer_of_the_whole_graph(past, forecaster, arrays, asked, present):
    predictor = predictor_on(arrays, TablesAsGraph(past, SETTINGS), present)
    invited = past["interactions"][["other", "item"]].set_axis(["user", "item"], axis=1)
    for pairs in (asked, invited[-1:], invited[-40:]):
        found = predictor.predict(*(ids.tolist() for _, ids in pairs.items()), HORIZON)
        expected = forecaster.predict(pairs, HORIZON)
        np.testing.assert_allclose(found["probability"], expected, rtol=1e-3)


def test_signals_invitations_and_attributes_count_as_soon_as_they_are_loaded(past, arrays):
    users, now = past["users"], AS_OF + pd.Timedelta(hours=1)
    bought = (
        past["actions"].query("kind == 'purchased'").merge(users).merge(past["items"], on="item")
    )
    local = bought.query("capacity.isna()").groupby("item")["district"]
    item = local.agg(lambda its: 2 * its.eq("district-0").sum() - len(its)).idxmax()
    names = ["local", "distant", "viewer", "guest"]
    more = with_rows(
        past,
        users=pd.DataFrame({"user": names, "district": ["district-0", *["district-1"] * 3]}),
        actions=pd.DataFrame({"user": ["viewer"], "item": item, "time": now, "kind": "viewed"}),
        interactions=pd.DataFrame(
            {"user": users["user"][:1], "other": "guest", "item": item, "time": now}
        ),
    )
    predictor = predictor_on(arrays, TablesAsGraph(more, SETTINGS), parse_time(now) + 1)
    local, distant, viewer, guest = predictor.predict(names, [item] * 4, HORIZON)["probability"]
    assert min(local, viewer, guest) > 1.2 * distant
    listed = predictor.audience(pd.Index([*users["user"], *names]), item, HORIZON).forecasts()
    expected = [local, distant, viewer, guest]
    assert listed["probability"][names].tolist() == pytest.approx(expected, rel=1e-4)


def test_an_item_that_was_only_viewed_can_be_among_the_stored_forecasts(past, forecaster):
    history, snapshot = forecaster.history, seen(past)
    stored = predict_all(forecaster, HORIZON, snapshot.everyone, snapshot.communities()).whole()
    assert not stored.forecasts.duplicated(["user", "item"]).any()
    user, item = history.interested
    chance = forecaster.chances(user, item, HORIZON)
    likeliest = set(zip(*(ids[np.argsort(chance)[-20:]] for ids in (user, item)), strict=True))
    assert likeliest <= set(zip(*history.numbers(stored.forecasts), strict=True))


def test_a_sample_with_interested_pairs_still_stands_for_all_pairs(shop, forecaster):
    past, later = forecaster.history, seen(shop, None).history()
    few, every = (sample_outcomes(past, later, HORIZON, size) for size in (3000, 10**7))
    assert few.weight.sum() == pytest.approx(len(every.pairs), rel=0.1)
    interested = [
        o.weight[past.is_interested(o.pairs.user, o.pairs.item)].sum() for o in (few, every)
    ]
    assert interested[0] == pytest.approx(interested[1], rel=0.1)


def test_a_panel_of_users_keeps_a_large_graph_within_the_seats(
    past, forecaster, monkeypatch, tmp_path
):
    monkeypatch.setattr(seat_limits, "PANEL", 100)
    gig = {"item": ["gig"], "kind": "event", "capacity": 2, "category": "music"}
    tables = with_rows(past, items=pd.DataFrame(gig))
    whole, pairs = forecaster.model.forecaster(seen(tables)), tables["users"].assign(item="gig")
    chance = whole.predict(pairs, 3000 * DAY)
    assert 1.2 < chance.sum() <= 2
    graph = TablesAsGraph(tables, SETTINGS)
    predictor = predictor_on(saved_arrays(whole, tmp_path / "run"), graph, parse_time(AS_OF))
    found = predictor.predict([pairs.at[0, "user"]], ["gig"], 3000 * DAY)
    assert found.at[0, "probability"] == pytest.approx(chance[0], rel=1e-3)
