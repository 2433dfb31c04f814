import numpy as np
import pandas as pd
import pytest

from swaygraph.evaluation.backtest import Backtest
from swaygraph.evaluation.metrics import forecast_metrics
from swaygraph.models.registry import BASELINES, Recipe
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import town_snapshot

HORIZON = 30 * DAY


def test_the_figures_owe_nothing_to_the_level_of_their_own_window(town):
    fewer = town.actions[
        (town.actions["time"] < "2025-05-02T00:00Z") | (town.actions.index % 3 == 0)
    ]
    usual, quiet = (
        Backtest(town_snapshot(town, actions=actions, as_of="2025-06-01"), HORIZON)
        .run(Recipe.of("popularity"))
        .metrics
        for actions in (town.actions, fewer)
    )
    expected = [found["predicted_over_observed"] * found["adopters"] for found in (usual, quiet)]
    assert expected[0] == pytest.approx(expected[1])
    assert quiet["predicted_over_observed"] > 2 * usual["predicted_over_observed"]
    assert usual["exposed_adopters"] < usual["adopters"]


def test_the_model_leaves_the_backtest_calibrated_on_its_window(town):
    backtest = Backtest(town_snapshot(town), HORIZON)
    trial = backtest.run(Recipe.of("lt"))
    chance = trial.model.forecaster(backtest.past).probability(trial.outcomes.pairs, HORIZON)
    assert chance @ trial.outcomes.weight == pytest.approx(trial.metrics["adopters"], rel=0.05)


@pytest.mark.parametrize("as_of", ["2025-02-01", "2025-03-01T00:00:01", "2025-04-16"])
@pytest.mark.parametrize("days", [7, 30, 45])
def test_where_times_are_months_the_window_has_the_usual_rate(as_of, days):
    months = pd.date_range("2023-01-01", "2025-05-01", freq="MS")
    actions = pd.DataFrame({"user": np.resize(range(50), 100 * len(months))})
    actions = actions.assign(item=actions.index // 50, time=months.repeat(100))
    snapshot = snapshot_of(actions=actions, as_of=as_of)
    start = Backtest(snapshot, days * DAY).past.as_of
    within = (snapshot.history().actions.time >= start).sum()
    assert within / (snapshot.as_of - start) * 30 * DAY == pytest.approx(100, rel=0.1)


def test_ranking_far_off_events_last_earns_nothing():
    band = np.repeat([0, 4], [100, 9900])
    label = np.isin(np.arange(len(band)), [*range(19), 5000])
    by_date, weight = 0.1 / (1 + band), np.ones(len(band))
    assert forecast_metrics(label, by_date, weight)["auc"] > 0.95
    assert forecast_metrics(label, by_date, weight, band)["auc"] == pytest.approx(0.5)


def test_a_baseline_that_was_saved_before_it_knew_dates_is_refitted(town):
    model = Recipe.of("popularity").fit(town_snapshot(town), HORIZON)
    assert not model.is_outdated()
    model.state = {"scale": np.array(HORIZON)}
    assert model.is_outdated()


@pytest.fixture(scope="module")
def clubs():
    """Two clubs of 20 meet every week. Members answer in the last five days, or not at all."""
    rng, starts = np.random.default_rng(0), pd.date_range("2024-01-01", periods=120, freq="7D")
    items = pd.DataFrame({"starts_at": starts.repeat(2), "category": np.resize(["a", "b"], 240)})
    items["item"] = items.index.astype(str)
    users = pd.DataFrame({"user": range(40), "category": np.resize(["a", "b"], 40)})
    actions = users.merge(items).sample(frac=0.5, random_state=0)
    actions["time"] = actions["starts_at"] - pd.to_timedelta(rng.uniform(0, 5, len(actions)), "D")
    snapshot = snapshot_of(actions=actions[["user", "item", "time"]], items=items)
    return snapshot.earlier(int(starts[60].timestamp() * 1000) + DAY)


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_knows_an_events_dates(clubs, name):
    forecaster = Backtest(clubs, HORIZON).run(Recipe.of(name)).carried_forward(clubs, HORIZON)
    members = pd.DataFrame({"user": range(0, 40, 2)})
    own_club, other_club, next_year = (
        forecaster.predict(members.assign(item=item), HORIZON).mean() for item in (124, 125, 200)
    )
    assert next_year < own_club / 50
    assert own_club + other_club == pytest.approx(0.5, abs=0.15)
    assert (own_club > 10 * other_club) == (name == "recommender")
