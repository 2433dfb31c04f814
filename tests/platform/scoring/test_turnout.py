from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import nbinom

from swaygraph.models.registry import Recipe
from swaygraph.scoring import counts
from swaygraph.scoring.past_sales import PastSales
from swaygraph.scoring.turnout import TurnoutModel, observed, open_events
from swaygraph.times import DAY, parse_time
from swaygraph_loaders.frames import snapshot_of
from tests.predicting import TablesAsGraph, predictor_on, saved_arrays

HORIZON = 30 * DAY
TODAY = pd.Timestamp("2024-10-01", tz="UTC")
SETTINGS = {"attributes": {"items": ["host"]}}
SIZES = {"small": 6, "large": 30}


def club(appeal_shape):
    """Events of two hosts, which sell evenly over 20 days. Half of all buyers come only once."""
    rng, count = np.random.default_rng(0), 600
    starts = TODAY + pd.to_timedelta(rng.uniform(-120, 40, count), "D").floor("s")
    host = rng.choice(list(SIZES), count)
    items = pd.DataFrame({"item": np.arange(count).astype(str), "starts_at": starts, "host": host})
    items["category"] = rng.choice(["a", "b"], count)
    items["capacity"] = np.where(rng.random(count) < 0.2, 20, np.nan)
    demand = rng.poisson(
        items["host"].map(SIZES) * rng.gamma(appeal_shape, 1, count) / appeal_shape
    )
    sales = items.loc[items.index.repeat(demand)].reset_index(drop=True)
    sales["time"] = sales["starts_at"] - pd.to_timedelta(rng.uniform(0, 20, len(sales)), "D")
    regular = rng.integers(0, 300, len(sales))
    sales["user"] = np.where(rng.random(len(sales)) < 0.5, regular, 300 + sales.index).astype(str)
    sales = sales.sort_values("time").drop_duplicates(["user", "item"])
    sales = sales[~(sales.groupby("item").cumcount() >= sales["capacity"])]
    return {"items": items, "actions": sales[["user", "item", "time"]]}


def learned(tables):
    """The model, today's forecaster, and the history a horizon later."""
    later = snapshot_of(**tables, settings=SETTINGS, as_of=TODAY + pd.Timedelta(days=30))
    now, past = (later.earlier(later.as_of - n * HORIZON) for n in (1, 2))
    fitted = Recipe.of("popularity").fit(past, HORIZON)
    model = TurnoutModel.fit(fitted.forecaster(past), now.history(), HORIZON)
    return TurnoutModel(**asdict(model) | {"panel": 500}), fitted.forecaster(now), later.history()


@pytest.fixture(scope="module")
def fickle():
    return (tables := club(appeal_shape=2)), *learned(tables)


def test_intervals_hold_nine_in_ten_and_learn_how_much_appeal_varies(fickle):
    widths = []
    for model, forecaster, later in (fickle[1:], learned(club(appeal_shape=100))):
        history = forecaster.history
        events = open_events(history, HORIZON)
        rows, came = model.table(forecaster, events, HORIZON), observed(history, later, HORIZON)
        held = (rows["expectedLow"] <= came[events]) & (came[events] <= rows["expectedHigh"])
        assert 0.87 < held.mean() < 0.99
        assert rows["expected"].sum() == pytest.approx(came[events].sum(), rel=0.15)
        assert (rows["expectedHigh"] <= history.seats_left[events]).all()
        assert (history.seats_left[events] == 0).any()
        width = ((rows["expectedHigh"] - rows["expectedLow"]) / rows["expected"]).astype(float)
        large, sold = rows["expected"] > 10, np.diff(history.cascade_start)[events]
        widths.append([width[large & (sold == 0)].mean(), width[large & (sold > 10)].mean()])
    (unknown, known), (unknown_but_steady, _) = widths
    assert unknown > 1.3 * max(known, unknown_but_steady)


def test_past_sales_find_the_series_and_the_curve(fickle):
    history = fickle[2].history
    sales, items = PastSales.of(history), history.items
    assert sales.columns[0].endswith("host")
    assert sales.curve.leads[[25, 75]] / DAY == pytest.approx([5, 15], abs=1)
    halfway = np.flatnonzero(abs(history.closes - history.as_of - 10 * DAY) < DAY / 2)
    usual = items[sales.columns[0]].iloc[halfway].map(SIZES).to_numpy()
    for half in sales.expected(history, halfway, HORIZON):
        assert half == pytest.approx(usual / 2, rel=0.35)


def test_the_sales_curve_stretches_to_an_events_time_on_sale():
    starts = TODAY + pd.to_timedelta([*range(-90, 0, 10), 5, 50], "D")
    span = pd.to_timedelta([*range(10, 100, 10), 10, 100], "D")
    items = pd.DataFrame(
        {"item": list("abcdefghijk"), "opens_at": starts - span, "starts_at": starts}
    )
    sales = items[:9].merge(pd.DataFrame({"user": range(41)}), how="cross")
    sales["time"] = (
        sales["opens_at"] + (sales["starts_at"] - sales["opens_at"]) * sales["user"] / 40
    )
    history = snapshot_of(
        items=items, actions=sales[["user", "item", "time"]], as_of=TODAY
    ).history()
    so_far, ahead = PastSales.of(history).expected(history, np.array([9, 10]), HORIZON)
    assert [*so_far, *ahead] == pytest.approx(41 * np.array([0.5, 0.5, 0.5, 0.3]), rel=0.05)


@pytest.mark.parametrize("present", [None, parse_time(TODAY)])
def test_one_event_or_all_get_the_stored_figures(fickle, present, tmp_path):
    tables, model, forecaster, _ = fickle
    past = tables["actions"][tables["actions"]["time"] < TODAY]
    graph = TablesAsGraph(
        tables | {"actions": past, "users": past[["user"]].drop_duplicates()}, SETTINGS
    )
    predictor = predictor_on(saved_arrays(forecaster, tmp_path / "run"), graph, present)
    predictor.run.turnout = asdict(model)
    stored = model.table(forecaster, open_events(forecaster.history, HORIZON), HORIZON)
    rows = predictor.upcoming([HORIZON], 1)
    assert rows.index.equals(stored.index)
    np.testing.assert_allclose(rows.iloc[:, :3], stored.iloc[:, :3].astype(float), rtol=1e-6)
    curve = predictor.turnout(rows["expected"].idxmax(), [DAY, 9 * DAY, HORIZON], 1)
    assert curve["expected"].is_monotonic_increasing
    assert curve["expected"].iloc[-1] == pytest.approx(rows["expected"].max())


def test_a_crowd_is_cut_at_the_seats():
    mean, seats, total = np.array([8.0, 8, 8, 0]), np.array([np.inf, 6, 0, 5]), np.arange(500)
    found = pd.DataFrame(counts.of_crowds(mean, 3 * mean, seats, at_least=7))
    chance = nbinom.pmf(total, 4, 1 / 3)
    assert found["expected"].tolist() == pytest.approx([8, chance @ np.minimum(total, 6), 0, 0])
    assert found["probability"].tolist() == pytest.approx([chance[7:].sum(), 0, 0, 0])
    assert found[["low", "high"]].to_numpy().tolist() == [[2, 17], [2, 6], [0, 0], [0, 0]]


def test_a_small_group_is_counted_exactly_and_shares_its_luck():
    chances = np.array([0.1, 0.5, 0.0, 0.9, 0.3])

    def chance(count, appeal_variance):
        return counts.of_group(chances, 0, np.inf, count, appeal_variance)["probability"][0]

    for count in range(1, 7):
        ways = [way for way in product([0, 1], repeat=5) if sum(way) >= count]
        expected = sum(np.where(way, chances, 1 - chances).prod() for way in ways)
        assert chance(count, 1e-12) == pytest.approx(expected, rel=1e-4)
    assert chance(4, 0.5) > 1.5 * chance(4, 1e-12)
    assert chance(1, 0.5) < chance(1, 1e-12)
