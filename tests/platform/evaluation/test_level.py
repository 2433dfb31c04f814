"""Ugly logs of a town that goes on as it was. What it then does is the unchanged rate."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swaygraph.evaluation.backtest import Backtest
from swaygraph.evaluation.level import expected_total, why_no_forecasts
from swaygraph.models.registry import Recipe
from swaygraph.simulation import simulate_town
from swaygraph.times import ALWAYS, DAY, parse_time
from tests.helpers import town_snapshot

HORIZON = 30 * DAY
END = pd.Timestamp("2025-05-02", tz="UTC")


def ago(days):
    return END - pd.to_timedelta(days, unit="D")


def age(log):
    return (END - log["time"]) / pd.Timedelta(days=1)


def short(log, rng):
    return log[age(log) < rng.uniform(21, 90)]


def gap(log, rng):
    ended = rng.uniform(0, 60)
    return log[~age(log).between(ended, ended + rng.uniform(10, 45))]


def trickle(log, rng):
    ended = rng.uniform(1, 30)
    return log[~age(log).between(ended, ended + 30) | (rng.random(len(log)) < 0.01)]


def growth(log, rng):
    return log[(age(log) < rng.uniform(21, 60)) | (rng.random(len(log)) < 0.1)]


def burst(log, rng):
    ended, rows = rng.uniform(0, 40), log.sample(600, replace=True, random_state=rng)
    rows["user"] = rng.choice(log["user"].unique(), 600)
    return pd.concat([log, rows.assign(time=ago(rng.uniform(ended, ended + 3, 600)))])


def bulk(log, rng):
    return log.assign(time=log["time"].where(age(log) < 150, ago(rng.uniform(1, 150))))


def dates(log, rng):
    return log.assign(time=log["time"].dt.floor("D"))


def strays(log, rng):
    days = rng.choice([9500, 20_000, 2000, -365, -200], 2)
    return pd.concat([log, log[:2].assign(user="stray", time=ago(days))])


@cache
def town_of(seed):
    return simulate_town(users=200, seed=seed)


def past(town):
    return town.actions[town.actions["time"] < END]


def total_over_what_happened(town, log, recipe):
    snapshot = town_snapshot(town, actions=log)
    assert why_no_forecasts(snapshot.history(), HORIZON) is None
    forecaster = Backtest(snapshot, HORIZON).run(recipe).carried_forward(snapshot, HORIZON)
    pairs = town.users[["user"]].merge(town.items[["item"]], how="cross")
    return forecaster.predict(pairs, HORIZON).sum() / (town.actions["time"] >= END).sum()


@settings(max_examples=30)
@given(
    seed=st.integers(0, 2**16),
    change=st.sampled_from([short, gap, trickle, growth, burst, bulk]),
    also=st.sets(st.sampled_from([dates, strays])),
    model=st.sampled_from(["popularity", "friend-count", "ic-em"]),
)
def test_the_total_is_within_twice_that_of_an_unchanged_rate(seed, change, also, model):
    town, rng = town_of(seed % 3), np.random.default_rng(seed)
    log = change(past(town), rng)
    for other in sorted(also, key=lambda step: step.__name__):
        log = other(log, rng)
    assert 0.5 < total_over_what_happened(town, log, Recipe.of(model)) < 2


@pytest.mark.parametrize("change", [short, gap, growth, burst])
def test_so_is_sways(change):
    town, rng = town_of(0), np.random.default_rng(1)
    recipe = Recipe.of("sway", {"sample": 20_000, "windows": 3})
    assert 0.5 < total_over_what_happened(town, strays(change(past(town), rng), rng), recipe) < 2


@pytest.mark.parametrize(
    ("days", "as_of", "reason"),
    [
        ([0], None, "1 date"),
        ([0, 100], None, "2 dates"),
        ([0, 0.5, 1, 1.5, 2], None, "shorter --horizon"),
        (range(50), "2026-01-01", "stop at 2025-05-02"),
    ],
)
def test_forecasts_are_withheld_with_the_reason(town, days, as_of, reason):
    log = town.actions.assign(time=ago(np.resize(list(days), len(town.actions))))
    history = town_snapshot(town, actions=log, as_of=as_of).history()
    assert reason in why_no_forecasts(history, HORIZON)


def test_a_short_log_that_is_dying_out_is_not_held_to_its_peak(town):
    rng = np.random.default_rng(0)
    log = town.actions.assign(time=ago(np.abs(rng.normal(6, 2, len(town.actions)))))
    history = town_snapshot(town, actions=log, items=None).history()
    assert expected_total(history, HORIZON)[0] < 30 * (age(log) < 2).sum() / 2


def test_strays_move_neither_end(town):
    clean = town_snapshot(town).history()
    times = pd.to_datetime(["1970-01-01", "1999-01-01", "2026-06-01", "2026-09-01"], utc=True)
    log = pd.concat([town.actions, town.actions[:4].assign(user="stray", time=times)])
    history = town_snapshot(town, actions=log).history()
    assert (history.began, history.as_of) == (clean.began, clean.as_of)


def test_a_day_after_an_outage_is_no_stray(town):
    log = town.actions[~town.actions["time"].between("2025-04-01T00:00Z", "2025-05-31T00:00Z")]
    assert town_snapshot(town, actions=log).as_of > parse_time("2025-05-31")


def test_an_import_is_undated_and_leaves_the_ties_as_strong():
    town = simulate_town(users=600, seed=5)
    old = town.actions["time"] < "2025-01-01T00:00Z"
    stamps = pd.Timestamp("2025-01-01T10:30Z") + pd.to_timedelta(np.arange(len(old)), unit="s") / 5
    snapshot = town_snapshot(
        town, actions=town.actions.assign(time=town.actions["time"].mask(old, stamps))
    )
    assert (snapshot.history().actions.time == ALWAYS).sum() == pytest.approx(old.sum(), rel=0.01)
    model = Recipe.of("sway", {"sample": 1000, "windows": 1}).fit(snapshot, HORIZON)
    found = model.forecaster(snapshot).edges(HORIZON)["probability"]
    assert found.mean() == pytest.approx(town.truth["probability"].mean(), rel=0.25)


def test_an_on_sale_day_and_a_binge_keep_their_times(town):
    sale = town.users[["user"]].assign(item="new", time=END)
    binge = town.items[["item"]].assign(user="keen", time=ago(9))
    history = town_snapshot(town, actions=pd.concat([town.actions, sale, binge])).history()
    assert (history.actions.time > ALWAYS).all()
