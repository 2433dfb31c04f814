"""The stored ten are the model's own, and it learns most where they are decided."""

import numpy as np
import pandas as pd
import pytest

from swaygraph.history.sampling import sample_outcomes
from swaygraph.models.registry import Recipe
from swaygraph.models.sway.features.timeline import Timeline
from swaygraph.models.sway.frailty import Frailties
from swaygraph.models.sway.retrieval import RETRIEVED, Retriever
from swaygraph.scoring.batch import predict_all
from swaygraph.scoring.top_items import top_items
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import table, town_snapshot

HORIZON = 30 * DAY


@pytest.fixture(scope="module")
def model(town):
    return Recipe.of("sway", {"windows": 2}).fit(town_snapshot(town), HORIZON)


@pytest.fixture(scope="module")
def forecaster(model, town):
    """Among many more venues, nearly all of them far away."""
    near = town.items.loc[0, ["latitude", "longitude"]].to_numpy(float)
    places = np.vstack([np.random.default_rng(0).uniform(-40, 0, (2000, 2)), near])
    more = pd.DataFrame(places, columns=["latitude", "longitude"]).assign(kind="venue")
    more["item"] = [*(f"far-{number}" for number in range(2000)), "near"]
    return model.forecaster(town_snapshot(town, items=pd.concat([town.items, more])))


def test_the_stored_ten_are_nearly_those_of_the_whole_catalogue(forecaster):
    history, users = forecaster.history, np.arange(40)
    every = np.repeat(users, history.n_items), np.tile(np.arange(history.n_items), len(users))
    best = np.sort(forecaster.chances(*every, HORIZON).reshape(len(users), -1))[:, -10:]
    found = top_items(forecaster, users, HORIZON)
    assert found["probability"].sum() > 0.99 * best.sum()

    stored = predict_all(forecaster, HORIZON, history.users.index, pd.Series()).numbered.forecasts
    stored = stored[stored["user"].isin(users)].groupby("user")["probability"].nlargest(10)
    np.testing.assert_allclose(stored, found["probability"], rtol=1e-4)


def test_retrieval_is_bounded_and_finds_a_new_venue_nearby(forecaster):
    history = forecaster.history
    user, item = forecaster.retrieve(np.arange(history.n_users), HORIZON)
    assert np.bincount(user).max() == RETRIEVED
    assert history.open_items(HORIZON)[item].all()
    assert not history.settled(user, item).any()
    assert np.count_nonzero(history.items.index[item] == "near") > history.n_users / 2


def test_weights_undo_the_draw_of_likely_pairs(model, town):
    snapshot = town_snapshot(town)
    forecaster = model.forecaster(snapshot.earlier(snapshot.as_of - HORIZON))
    past, retrieve = forecaster.history, Retriever(forecaster.features, HORIZON).of
    whole, plain, keen = (
        sample_outcomes(past, snapshot.history(), HORIZON, size, retrieve=how)
        for size, how in ((10**6, retrieve), (1000, None), (1000, retrieve))
    )
    assert (whole.weight == 1).all()
    assert len(keen.weight) > 1.2 * len(plain.weight)
    totals = [
        (o.weight.sum(), o.weight @ forecaster.demand(o.pairs, HORIZON)) for o in (whole, keen)
    ]
    assert totals[1] == pytest.approx(totals[0], rel=0.08)


def test_a_frailty_is_the_posterior_mean_of_a_users_rate():
    label, rows = np.array([1.0, 1, 1, 0, 0, 0]), np.arange(6)
    frailties = Frailties(np.array([7, 7, 7, 7, 9, 9]), label)
    assert frailties.logs(rows).tolist() == [0] * 6
    for batch in (np.array([0, 1, 4, 0]), rows):
        frailties.observe(batch, 0.1 * np.exp(frailties.logs(batch)))
    assert np.exp(frailties.logs(np.array([0, 4]))) == pytest.approx([4 / 1.4, 1 / 1.2])


def test_visits_at_one_time_are_equally_late():
    history = snapshot_of(
        actions=table("""\
            user,item,time
            ann,a,2024-01-02T10:00Z
            ann,b,2024-01-01T10:00Z
            ann,c,2024-01-02T10:00Z
            ann,d,2024-01-02T11:00Z
            bob,a,2024-01-02T11:00Z
        """)
    ).history()
    timeline = Timeline.of(history)
    assert timeline.later.tolist() == [1, 3, 1, 0, 0]
    assert timeline.opens_day.tolist() == [True, True, False, False, True]
