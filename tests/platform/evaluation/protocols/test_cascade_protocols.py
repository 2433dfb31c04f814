import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from swaygraph.errors import InputError
from swaygraph.evaluation.protocols.horizon import HorizonProtocol
from swaygraph.evaluation.protocols.next_user import NextProtocol
from swaygraph.models.registry import Recipe
from swaygraph.times import DAY
from swaygraph_jobs import Swaygraph
from swaygraph_loaders.frames import snapshot_of


@pytest.fixture(scope="module")
def relays():
    """Each cascade runs along part of a ring of 200 users, so only its order tells who is next."""
    rng = np.random.default_rng(0)
    rows = [
        ((first + step) % 200, item, 100 * item + hours)
        for item, first in enumerate(rng.integers(0, 200, 300))
        for step, hours in enumerate(rng.exponential(3, rng.integers(4, 16)).cumsum())
    ]
    actions = pd.DataFrame(rows, columns=["user", "item", "time"])
    return actions.assign(time=pd.to_datetime(actions["time"], unit="h"))


@pytest.mark.parametrize(("paper_sampling", "low", "high"), [(False, 0.5, 0.5), (True, 0.95, 1)])
def test_a_rule_on_the_time_fields_wins_only_under_the_papers_sampling(
    relays, paper_sampling, low, high
):
    protocol = HorizonProtocol(snapshot_of(actions=relays), DAY, paper_sampling=paper_sampling)
    for _, rows in next(protocol.folds()).rows.groupby("horizon"):
        fields = rows[["days"]].assign(cascade=rows["item"].astype(int))
        rule = HistGradientBoostingClassifier(max_iter=20).fit(fields, rows["label"])
        assert (
            low - 1e-9
            <= roc_auc_score(rows["label"], rule.predict_proba(fields)[:, 1])
            <= high + 1e-9
        )


def test_a_model_is_shown_nothing_of_a_test_cascade_beyond_its_prefix(relays):
    protocol = HorizonProtocol(snapshot_of(actions=relays), DAY)
    fold = next(protocol.folds())
    shown, taught = fold._asked_of.history(), protocol.replay(fold._training).history()
    assert fold.rows["label"].any()
    assert not shown.settled(*shown.numbers(fold.rows)).any()
    assert not np.isin(taught.actions.item, [*protocol.testing, *protocol.validating]).any()
    assert shown.actions.time.max() < shown.as_of


@pytest.mark.slow
def test_horizon_compares_any_models_and_draws_the_curves(relays, tmp_path):
    models = ["path", "path:memory=false:epochs=25", "sf", "cox", "sway:sample=8000"]
    plot = tmp_path / "curves.svg"
    found = Swaygraph().evaluate("horizon", models, plot=plot, data={"actions": relays})
    auc = found.set_index("model")[["auc", "variable_auc", "actual_auc"]]
    assert (auc.loc[models[:3]] > 0.9).all(axis=None)
    assert (auc.loc[models[4]] > 0.65).all()
    assert (auc.loc[["popularity", "cox"]] < 0.65).all(axis=None)
    assert (auc.loc["friend-count"] == 0.5).all()
    assert "F-measure" in plot.read_text()


def test_next_finds_the_order_and_ranks_equal_scores_last(relays):
    found = Swaygraph().evaluate("next", "path", {"epochs": 1}, data={"actions": relays})
    figures = found.set_index("model")
    assert figures.at["path", "map@10"] > 0.9
    assert figures.at["popularity", "hits@10"] < 0.2
    assert figures.at["friend-count", "hits@100"] == 0
    with pytest.raises(InputError, match="middle of a cascade"):
        Swaygraph().evaluate("next", "sway", data={"actions": relays})


def test_next_tests_on_the_latest_cascades_and_leaves_the_prefix_out(relays):
    fold = next(NextProtocol(snapshot_of(actions=relays), DAY).folds())
    assert set(fold.rows["item"].astype(int)) == set(range(270, 300))
    ranks = fold.answer(Recipe.of("friend-count")).score
    np.testing.assert_array_equal(ranks, 200 - (fold.rows["position"] - 1))
