import numpy as np
import pandas as pd
import pytest

from swaygraph.models.registry import MODELS, Recipe
from swaygraph.serving.audience import AudienceScorer
from swaygraph.simulation import simulate_town
from swaygraph.times import DAY
from tests.helpers import town_snapshot

HORIZON = 30 * DAY
QUICKER = {"sway": {"sample": 2_000, "windows": 2, "epochs": 1}, "path": {"epochs": 1}}
NOW = pd.Timestamp("2025-06-02", tz="UTC")


@pytest.fixture(scope="module")
def village():
    return simulate_town(users=40, actions_per_user=10, influence=2)


@pytest.fixture(scope="module", params=MODELS)
def forecaster(request, village):
    """Since the fit: two concerts, a newcomer, and a purchase by all three of her friends."""
    model = Recipe.of(request.param, QUICKER.get(request.param)).fit(
        town_snapshot(village), HORIZON
    )
    buyers = village.users["user"][:3]
    opens = [NOW - pd.Timedelta(days=1), NOW + pd.Timedelta(days=60)]
    news = {
        "items": pd.DataFrame({"item": ["gig", "later"], "kind": "event", "opens_at": opens}),
        "friends": pd.DataFrame({"user": "newcomer", "friend": buyers}),
        "actions": pd.DataFrame({"user": buyers, "item": "gig", "time": NOW}),
    }
    tables = {name: pd.concat([village.tables[name], rows]) for name, rows in news.items()}
    return model.forecaster(town_snapshot(village, **tables))


@pytest.fixture(scope="module")
def everyone(village):
    return pd.Index([*village.users["user"], "newcomer", "stranger"])


def test_every_model_scores_and_explains_what_came_after_its_fit(forecaster, everyone, monkeypatch):
    monkeypatch.setattr("swaygraph.history.exposures.BLOCK", 100)
    scorer = AudienceScorer(forecaster, "gig", everyone, HORIZON)
    assert scorer.users.equals(everyone[3:])
    ranked = scorer.ranked(scorer.users)
    expected = forecaster.predict(pd.DataFrame({"user": ranked.index, "item": "gig"}), HORIZON)
    np.testing.assert_allclose(ranked["probability"], expected, rtol=1e-4)
    assert ranked["probability"].is_monotonic_decreasing

    reasons = scorer.reasons(ranked.index)
    assert set(reasons.filter(like="friend").loc["newcomer"]) == set(everyone[:3])
    assert reasons.filter(like="friend").count(axis=1).equals(ranked["friends"])
    one_by_one = pd.concat(scorer.reasons(ranked.index[[row]]) for row in range(0, 39, 6))
    numbers = reasons.select_dtypes(float).columns
    np.testing.assert_allclose(one_by_one[numbers], reasons[numbers][::6], rtol=1e-3, atol=1e-7)


@pytest.mark.parametrize("item", ["later", "never described"])
def test_every_model_scores_an_item_that_nobody_has_done(forecaster, everyone, item):
    scorer = AudienceScorer(forecaster, item, everyone, HORIZON)
    rows = scorer.ranked(scorer.users).join(scorer.reasons(scorer.users))
    assert len(rows) == len(everyone)
    assert rows["probability"].between(0, 1, inclusive="right").all()
    np.testing.assert_allclose(rows["own_habits"], rows["probability"], rtol=1e-4)
    assert scorer.reasons(everyone[:0]).empty
