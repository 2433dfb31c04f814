from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from swaygraph.runs.artifact import Run
from swaygraph.runs.gate import objections
from swaygraph.runs.input_stats import input_figures
from swaygraph.runs.record import RunRecord
from swaygraph.simulation import simulate_town
from swaygraph.times import DAY, parse_time
from tests.helpers import town_snapshot

MONTH = 30 * DAY
TONIGHT = parse_time("2025-06-01")


@pytest.fixture(scope="module")
def city():
    return simulate_town(users=1000, seed=2)


def run_on(history, auc=0.7, adopters=2000):
    metrics = {"auc": auc, "adopters": adopters, "pairs": 1e6}
    baselines = {"friend-count": {"auc": 0.65}, "popularity": {"auc": 0.85}}
    inputs = input_figures(history, MONTH)
    return Run(Path(), 2, "m", history.as_of, MONTH, 0, metrics, baselines, [], inputs=inputs)


def recorded(run, status="published"):
    figures = run.metrics | run.inputs
    return RunRecord(1, status, run.model, run.as_of, run.horizon, 0, run.objections, figures)


def verdict(city, as_of=TONIGHT, **changed):
    """On tonight's tables, when last night's were the city's own."""
    last = run_on(town_snapshot(city, as_of="2025-05-31").history())
    history = town_snapshot(city, as_of="2030-01-01", **changed).earlier(as_of).history()
    return " ".join(objections(run_on(history), history, [recorded(last)], 3 * DAY))


@pytest.mark.parametrize(
    ("auc", "adopters", "refused"),
    [(0.5, 2000, True), (0.58, 2000, False), (0.5, 100, False), (0.1, 10, False)],
)
def test_only_a_model_clearly_behind_every_baseline_is_refused(town, auc, adopters, refused):
    history = town_snapshot(town).history()
    assert bool(objections(run_on(history, auc, adopters), history, [], 3 * DAY)) == refused


@pytest.mark.parametrize(("exposed_auc", "refused"), [(0.6, False), (0.4, True)])
def test_a_model_of_influence_is_judged_where_a_friend_is_active(town, exposed_auc, refused):
    history = town_snapshot(town).history()
    run = run_on(history, 0.52)
    run.metrics.update(exposed_auc=exposed_auc, exposed_adopters=1000)
    for figures in run.baselines.values():
        figures["exposed_auc"] = 0.62
    assert bool(objections(run, history, [], 3 * DAY)) == refused


def test_sway_is_held_to_the_best_baseline(town):
    history = town_snapshot(town).history()
    found = [
        objections(replace(run_on(history, auc), model="sway"), history, [], 3 * DAY)
        for auc in (0.7, 0.8)
    ]
    assert "the best baseline's" in found[0][0]
    assert found[1] == []


def test_a_model_is_held_to_its_own_recent_figures(town):
    history = town_snapshot(town).history()
    good, tonight = run_on(history, 0.9), run_on(history, 0.7)

    def refused(*runs):
        return bool(objections(tonight, history, list(runs), 3 * DAY))

    assert refused(recorded(good))
    assert refused(recorded(tonight, "refused"), recorded(good))
    assert not refused(recorded(replace(good, model="another")))
    assert not refused(recorded(replace(good, as_of=good.as_of + DAY)))
    assert not refused(recorded(replace(good, metrics={"auc": 0.9, "adopters": 2000})))
    assert not refused(recorded(good, "rolled-back"))
    forced = recorded(replace(tonight, objections=["far below"]))
    assert not refused(forced, recorded(good, "superseded"), recorded(good, "superseded"))


def test_an_ordinary_night_and_a_late_file_pass(city):
    assert verdict(city) == verdict(city, as_of=TONIGHT + 2 * DAY) == ""


def test_stale_or_collapsed_input_is_refused(city):
    assert "stale" in verdict(city, as_of=TONIGHT + 4 * DAY)
    assert "ties" in verdict(city, friends=city.friends.assign(until="2025-05-31T12:00"))
    assert "actions, where run 1 had" in verdict(city, actions=city.actions[::3])
    lately = city.actions["time"] >= pd.Timestamp("2025-05-29", tz="UTC")
    trickle = pd.concat([city.actions[~lately], city.actions[lately][::30]])
    assert "in the last 3 days" in verdict(city, actions=trickle)


@pytest.mark.parametrize("since", ["2025-05-31", "2020-01-01"], ids=["one night", "everything"])
@pytest.mark.parametrize("column", ["user", "item"])
def test_shuffled_input_is_refused(city, since, column):
    new = city.actions["time"] >= pd.Timestamp(since, tz="UTC")
    shuffled = city.actions[new].assign(
        **{column: np.random.default_rng(0).permutation(city.actions.loc[new, column])}
    )
    loaded = city.actions[city.actions["time"] < pd.Timestamp("2025-05-31", tz="UTC")]
    assert "looks shuffled" in verdict(city, actions=pd.concat([loaded, shuffled]))


@pytest.mark.parametrize("hours", [0, 20], ids=["a date", "times"])
@pytest.mark.parametrize("items", [1, 12])
def test_an_on_sale_day_passes(city, hours, items):
    rng = np.random.default_rng(0)
    sales = city.users[["user"]].sample(200, random_state=0)
    sales["item"] = [f"new {number}" for number in rng.integers(0, items, 200)]
    sales["time"] = pd.Timestamp("2025-05-31", tz="UTC") + pd.to_timedelta(
        rng.uniform(0, hours, 200), unit="h"
    )
    loaded = city.actions[city.actions["time"] < pd.Timestamp("2025-05-31", tz="UTC")]
    assert verdict(city, actions=pd.concat([loaded, sales])) == ""
