"""Examples small enough to work out on paper. Ann and Bob are followed by Cy."""

import numpy as np
import pytest

from swaygraph.history import exposures
from swaygraph.models.registry import Recipe
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import table

# The day of January on which each did each item. Cy trails Ann by 2 and 6 days, Bob by 2.
DAYS = {
    "ann": {"a": 1, "b": 1, "c": 1, "d": 20},
    "bob": {"b": 5, "e": 2, "c": 4},
    "cy": {"a": 3, "b": 7, "e": 1, "f": 1},
}


def world(days=DAYS):
    rows = [f"{user},{item},2024-01-{day:02}" for user in days for item, day in days[user].items()]
    return snapshot_of(
        follows=table("follower,followee\ncy,ann\ncy,bob"),
        actions=table("\n".join(["user,item,time", *rows])),
        as_of="2024-01-22",
    )


def edges(name, snapshot, **settings):
    model = Recipe.of(name, settings).fit(snapshot, DAY)
    return model.forecaster(snapshot).edges(DAY)["probability"].tolist()


def cy_and(snapshot, *items):
    history = snapshot.history()
    item = history.items.index.get_indexer(items)
    return exposures.of_pairs(history, np.full(len(items), 2), item)


@pytest.mark.parametrize(
    ("estimate", "partial_credit", "time", "expected"),
    [
        ("bernoulli", False, "static", [2 / 4, 1 / 3]),
        ("bernoulli", False, "continuous", [2 / 4, 1 / 3]),
        ("jaccard", False, "static", [2 / 6, 1 / 5]),
        # The two share the credit for b.
        ("bernoulli", True, "static", [1.5 / 4, 0.5 / 3]),
        ("jaccard", True, "continuous", [1.5 / 6, 0.5 / 5]),
        # Ann's mean delay is 4 days, so she is too early for b, and Bob gets all its credit.
        ("bernoulli", False, "discrete", [1 / 4, 1 / 3]),
        ("jaccard", True, "discrete", [1 / 6, 1 / 5]),
    ],
)
def test_goyals_estimates(estimate, partial_credit, time, expected):
    found = edges("lt", world(), estimate=estimate, partial_credit=partial_credit, time=time)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("time", "peak_for_c", "ann_two_days_on"),
    [
        ("static", 1 - (1 / 2) * (2 / 3), 1 / 2),
        # By the time that Bob joins in, Ann has faded more than he adds: together they make 0.49.
        ("continuous", 1 / 2, np.exp(-2 / 4) / 2),
        ("discrete", 1 - (3 / 4) * (2 / 3), 1 / 4),
    ],
)
def test_goyals_joint_probability(time, peak_for_c, ann_two_days_on):
    snapshot = world()
    model = Recipe.of("lt", {"time": time}).fit(snapshot, DAY)
    peak = model.classify(snapshot, cy_and(snapshot, "c"))
    assert peak == pytest.approx([peak_for_c])
    rate = model.forecaster(snapshot).rate(cy_and(snapshot, "d"), DAY) - model.state["base_rate"]
    assert -np.expm1(-30 * rate) == pytest.approx([ann_two_days_on])


def test_a_discrete_tie_stops_after_its_mean_delay():
    snapshot = world()
    model = Recipe.of("lt").fit(snapshot, DAY)
    rate = model.forecaster(snapshot).rate(cy_and(snapshot, "c"), DAY)
    assert rate == pytest.approx([float(model.state["base_rate"])])


def test_one_round_of_em():
    # Ann tries a, b, c and d; Bob tries b and c. From 0.1 each, b gives each 0.1 / 0.19.
    share = 0.1 / 0.19
    assert edges("ic-em", world(), iterations=1) == pytest.approx([(1 + share) / 4, share / 2])
    assert edges("ic-em", world(), iterations=1, window_days=3) == pytest.approx([1 / 4, 1 / 2])


def test_em_reaches_the_most_likely_probabilities():
    ann, bob = np.meshgrid(*[np.linspace(0, 1, 601)] * 2)
    likelihood = ann * (1 - (1 - ann) * (1 - bob)) * (1 - ann) ** 2 * (1 - bob)
    best = likelihood.argmax()
    found = edges("ic-em", world(), iterations=1000)
    assert found == pytest.approx([ann.flat[best], bob.flat[best]], abs=0.005)


def test_the_threshold_gets_most_training_examples_right():
    snapshot = world()
    pairs, model = cy_and(snapshot, "a", "b", "c", "d", "f"), Recipe.of("friend-count").build()
    assert model.classify(snapshot, pairs).tolist() == [1, 2, 2, 1, 0]
    assert model.threshold(snapshot, pairs, np.array([0, 1, 1, 0, 0], dtype=bool)) == 1.5
    assert model.threshold(snapshot, pairs, np.array([1, 1, 1, 1, 0], dtype=bool)) == 0.5
