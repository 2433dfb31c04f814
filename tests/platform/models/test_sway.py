import numpy as np
import pandas as pd
import pytest
from scipy import integrate, sparse, stats

from swaygraph.evaluation.backtest import Backtest, Trial
from swaygraph.evaluation.shuffle import run_shuffle_test, shuffled
from swaygraph.history import exposures
from swaygraph.models.registry import BASELINES, Recipe
from swaygraph.models.sway.attribution import Attribution
from swaygraph.models.sway.confounders.timing import BANDWIDTHS, _sums
from swaygraph.models.sway.delays import Delays
from swaygraph.models.sway.features import transitions
from swaygraph.models.sway.features.inputs import EXPOSURE_FEATURES, PAIR_FEATURES
from swaygraph.models.sway.features.timeline import Timeline
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.sway.sparse import capped_rows, nearest, product_at, rows_of
from swaygraph.models.sway.tie_counts import tie_counts_of
from swaygraph.models.sway.tie_posterior import TieMoments, _tilt
from swaygraph.simulation import simulate_town
from swaygraph.snapshot import Excerpt
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import table, town_snapshot
from tests.predicting import saved_arrays

HORIZON = 30 * DAY


@pytest.fixture(scope="module")
def city():
    return simulate_town(users=600, seed=5)


@pytest.fixture(scope="module")
def model(city):
    return Recipe.of("sway").fit(town_snapshot(city), HORIZON)


@pytest.fixture(scope="module")
def forecaster(model, city):
    return model.forecaster(town_snapshot(city))


def random_rows(seed, shape):
    matrix = sparse.random_array(
        shape, density=0.2, rng=seed, format="csr", dtype=np.float32
    ).tocoo()
    return matrix.toarray(), rows_of(matrix.row, matrix.col, shape[0], matrix.data)


def row_numbers(matrix):
    return np.repeat(np.arange(len(matrix.start) - 1), np.diff(matrix.start))


def test_capped_rows_keep_their_largest():
    rng = np.random.default_rng(0)
    row, value = rng.geometric(0.2, 300), rng.random(300)
    found = capped_rows(row, np.arange(300), 99, value, 7)
    expected = pd.Series(value).groupby(row).nlargest(7).index
    assert set(zip(row_numbers(found), found.column, strict=True)) == set(expected)


def test_items_are_linked_by_visits_within_three_steps(town):
    history = town_snapshot(town).history()
    visits = pd.DataFrame(history.visits._asdict()).sort_values(["user", "time"], kind="stable")
    expected = np.zeros((history.n_items,) * 2)
    for _, own in visits.groupby("user"):
        item, time = own["item"].to_numpy(), own["time"].to_numpy()
        for lag in (1, 2, 3):
            weight = (0.15 + np.exp((time[:-lag] - time[lag:]) / (DAY / 2))) / lag
            np.add.at(expected, (item[:-lag], item[lag:]), weight)
    expected = np.log1p(expected + expected.T)
    links = transitions._links(history, Timeline.of(history))
    found = sparse.csr_array((links.value[:, 0], links.column, links.start), expected.shape)
    assert np.diff(links.start).max() == 100
    np.testing.assert_allclose(found.data, expected[row_numbers(links), links.column], rtol=1e-4)
    np.testing.assert_allclose(found.sum(axis=1), np.sort(expected)[:, -100:].sum(1), rtol=1e-4)


def test_sparse_products_equal_dense_ones():
    (a, left), (b, right) = random_rows(0, (30, 20)), random_rows(1, (20, 30))
    row, column = np.random.default_rng(0).integers(-1, 30, (2, 2000))
    expected = np.where((row >= 0) & (column >= 0), (a @ b)[row, column], 0)
    np.testing.assert_allclose(product_at(left, right, row, column)[:, 0], expected, rtol=1e-5)

    found, dense = nearest(left, right, np.ones(30, np.float32), 4), a @ b * (1 - np.eye(30))
    largest = (dense > np.sort(dense)[:, [-5]]).nonzero()
    assert set(zip(row_numbers(found), found.column, strict=True)) == set(
        zip(*largest, strict=True)
    )


def test_the_time_kernel_sums_over_the_items_other_actions():
    rng = np.random.default_rng(0)
    item, day = np.repeat(np.arange(4), 10), np.sort(rng.uniform(0, 9, (4, 10))).ravel()
    weight = rng.random((40, len(BANDWIDTHS)), np.float32)
    others = (item[:, None] == item) & ~np.eye(40, dtype=bool)
    found = _sums(np.arange(0, 41, 10), day, weight, BANDWIDTHS)
    for column, width in enumerate(BANDWIDTHS):
        expected = (others * np.exp(-abs(day[:, None] - day) / width)) @ weight[:, column]
        np.testing.assert_allclose(found[:, column], expected, rtol=1e-5, atol=1e-9)


@pytest.mark.parametrize(("tries", "odds"), [(0, []), (40, []), (10, [30, 2]), (300, [500] * 90)])
def test_a_ties_posterior_equals_the_exact_integral(tries, odds):
    odds = np.array(odds, float)
    moments = TieMoments(np.array([-4.0]), np.ones(1), np.zeros(1))
    for _ in range(2):
        _tilt(
            moments,
            np.array([-4.0]),
            np.ones(1),
            np.array([tries], np.float32),
            np.array([0, len(odds)]),
            odds,
        )

    x = np.linspace(-12, 2, 4000)
    log = stats.norm.logpdf(x, -4) - np.exp(x) * tries + np.log1p(np.outer(np.exp(x), odds)).sum(1)
    density = np.exp(log - log.max()) / integrate.trapezoid(np.exp(log - log.max()), x)
    mean = integrate.trapezoid(density * x, x)
    assert moments.mean[0] == pytest.approx(mean, abs=0.02)
    assert moments.variance[0] == pytest.approx(
        integrate.trapezoid(density * (x - mean) ** 2, x), rel=0.05
    )


def test_an_exposure_is_tried_until_the_user_acts_the_item_closes_or_now():
    history = snapshot_of(
        follows=table("follower,followee\nann,bob"),
        items=table("item,closes_at\nclosed,2024-01-03"),
        actions=table("""\
            user,item,time
            bob,followed,2024-01-01
            ann,followed,2024-01-04
            bob,closed,2024-01-01
            bob,ignored,2024-01-01
        """),
        as_of="2024-01-07",
    ).history()
    delays = Delays.between(0, 64, 1e-5)
    tie_counts = tie_counts_of(history, delays)
    assert tie_counts.tries[0] @ np.diff(delays.edges) == pytest.approx(3 + 2 + 6)
    assert tie_counts.days.tolist() == [3]


def test_tie_probabilities_are_unbiased_and_their_intervals_hold(city, forecaster):
    true = city.truth.sort_values(["target", "source"], ignore_index=True)["probability"]
    edges = forecaster.edges(HORIZON)
    assert edges["probability"].mean() == pytest.approx(true.mean(), rel=0.15)
    assert edges["probability"].corr(true, method="spearman") > 0.7
    assert 0.85 < true.between(edges["low"], edges["high"]).mean() < 0.96
    assert edges["probability"].between(edges["low"], edges["high"]).all()
    assert 2 < edges["delay"].median() < 4.5  # the simulator's median is 3.5 days

    history = forecaster.history
    tries = np.diff(history.action_start)[history.ties.source]
    width = (
        (edges["high"] / edges["probability"]).groupby(pd.qcut(tries, 3), observed=True).median()
    )
    assert width.is_monotonic_decreasing


def test_shared_taste_is_not_taken_for_influence():
    snapshot = town_snapshot(simulate_town(users=600, influence=0, seed=5))
    edges = Attribution.learned(Neighborhoods.of(snapshot)).estimates().edges()
    assert edges["probability"].mean() < 0.003


@pytest.mark.parametrize("influence", [0, 1])
def test_the_shuffle_test_tells_influence_from_none(influence):
    result = run_shuffle_test(town_snapshot(simulate_town(users=240, influence=influence, seed=6)))
    assert result.sign_of_influence == bool(influence)
    assert ("no clear sign" in result.verdict) != bool(influence)


def test_shuffling_keeps_each_items_adopters_and_times(town):
    history = town_snapshot(town).history()
    before, after = history.actions, shuffled(history, np.random.default_rng(0)).actions
    assert sorted(zip(*after[1:], strict=True)) == sorted(zip(*before[1:], strict=True))
    assert (after.user == before.user).all()
    assert (after.time != before.time).mean() > 0.8


def test_it_forecasts_better_than_the_baselines(city):
    backtest = Backtest(town_snapshot(city), HORIZON)
    ours = backtest.run(Recipe.of("sway", {"sample": 100_000})).metrics
    for name, margin in zip(BASELINES, (1.5, 1.5, 1.1), strict=True):
        theirs = backtest.run(Recipe.of(name)).metrics
        assert ours["auc"] > theirs["auc"] + 0.02
        assert ours["average_precision"] > margin * theirs["average_precision"]


@pytest.mark.parametrize("days", [2, 30, 300])
def test_an_explanation_adds_up_to_the_forecast(forecaster, days):
    pairs = exposures.of_users(forecaster.history, slice(0, 20))
    pairs = pairs.take(forecaster.history.open_items(DAY)[pairs.item])
    pair = pairs.take([pairs.count.argmax()])
    own, friend, influence, together = forecaster.explain(pair, days * DAY)
    assert len(friend) > 2
    assert own[0] + friend.sum() == pytest.approx(forecaster.probability(pair, days * DAY)[0])
    assert ((influence >= 0) & (together >= 0) & (influence + together <= friend * 1.000001)).all()


def test_each_pair_may_have_its_own_horizon(forecaster, monkeypatch):
    monkeypatch.setattr("swaygraph.models.sway.features.inputs._AT_ONCE", 100)
    pairs = exposures.of_users(forecaster.history, slice(0, 2))
    days = np.resize([3, 40], len(pairs))
    expected = np.where(days == 3, *(forecaster.probability(pairs, n * DAY) for n in (3, 40)))
    assert len(pairs) > 100
    np.testing.assert_allclose(forecaster.probability(pairs, days * DAY), expected, rtol=1e-5)


def test_the_number_of_threads_changes_nothing(model, city, forecaster, monkeypatch):
    modules = "features.inputs features.ties features.transitions tie_posterior shared_items"
    for module in (*modules.split(), "confounders.timing", "confounders.pair_rates"):
        monkeypatch.setattr(f"swaygraph.models.sway.{module}._AT_ONCE", 500)
    monkeypatch.setattr("swaygraph.models.sway.sparse._ASKED_AT_ONCE", 500)
    monkeypatch.setattr("swaygraph.utils.threads.available", lambda: 3)
    threaded = model.forecaster(town_snapshot(city))
    pd.testing.assert_frame_equal(threaded.edges(HORIZON), forecaster.edges(HORIZON))
    pairs = exposures.of_users(forecaster.history, slice(0, 30))
    found = threaded.probability(pairs, HORIZON)
    monkeypatch.undo()
    np.testing.assert_allclose(found, forecaster.probability(pairs, HORIZON), rtol=1e-4)


def test_every_feature_has_a_name_of_its_own(forecaster):
    inputs = forecaster.features.inputs(exposures.of_users(forecaster.history, slice(0, 1)))
    assert inputs.pair.shape[1] == len(set(PAIR_FEATURES))
    assert inputs.exposure.shape[1] == len(set(EXPOSURE_FEATURES))
    assert not forecaster.model.is_outdated()


def test_with_ample_history_the_tested_model_is_the_one_used(model, city, monkeypatch):
    snapshot = town_snapshot(city)
    trial = Trial(None, None, None, Recipe.of("sway"), model, 0)
    monkeypatch.setattr(model, "calibration", model.calibration)
    assert model.needs_refit(snapshot)
    monkeypatch.setattr("swaygraph.models.sway.training_windows._ACTIONS_REPLAYED", 1000)
    assert trial.carried_forward(snapshot, HORIZON).model is model


def test_newcomers_and_new_events_are_scored_without_retraining(model, city):
    fans = (
        city.actions.merge(city.items)
        .groupby("user")["category"]
        .agg(lambda c: (c == "music").mean())
    )
    here = city.items.loc[0, ["latitude", "longitude"]].to_dict()
    events = table("""\
        item,category,opens_at,starts_at
        gig,music,2025-06-01,2025-06-25
        race,sport,2025-06-01,2025-06-25
    """).assign(kind="event", **here)
    star = city.truth.groupby("source")["probability"].mean().idxmax()
    tomorrow = town_snapshot(
        city,
        items=pd.concat([city.items, events]),
        friends=pd.concat([city.friends, table(f"user,friend\nnew,{star}")]),
        actions=pd.concat([city.actions, table(f"user,item,time\n{star},race,2025-06-01T09:00Z")]),
    )
    forecaster = model.forecaster(tomorrow)
    chance = forecaster.predict(pd.DataFrame({"user": fans.index, "item": "gig"}), HORIZON)
    assert chance[fans > 0.4].mean() > 1.5 * chance[fans < 0.1].mean()
    tied, stranger = forecaster.predict(table("user,item\nnew,race\nnobody,race"), HORIZON)
    assert tied > 3 * stranger


def test_later_adopters_give_a_new_item_the_factors_that_it_would_get_afresh(
    city, tmp_path, forecaster
):
    fans = city.actions.loc[city.actions["item"] == city.actions["item"].mode()[0], "user"].unique()
    sales = pd.DataFrame({"user": fans[1:], "item": "gig", "time": pd.Timestamp("2025-06-02T00Z")})
    later = town_snapshot(city, actions=pd.concat([city.actions, sales])).history()
    arrays = saved_arrays(forecaster, tmp_path / "arrays")
    subgraph = arrays.history.placed(later, np.zeros(0, int))
    user, item = later.numbers(pd.DataFrame({"user": later.users.index, "item": "gig"}))
    features = arrays.forecaster(subgraph, subgraph.positions).features
    cosine = features.inputs(exposures.of_pairs(later, user, item)).pair
    cosine = cosine[:, PAIR_FEATURES.index("cosine_3")]
    afresh = forecaster.model.forecaster(Excerpt(later, town_snapshot(city).communities)).features
    expected = afresh.inputs(exposures.of_pairs(later, user, item)).pair
    assert stats.pearsonr(cosine, expected[:, PAIR_FEATURES.index("cosine_3")])[0] > 0.8
