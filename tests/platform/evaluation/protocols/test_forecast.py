import numpy as np
import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.evaluation import bootstrap
from swaygraph.evaluation.comparison import compare_models
from swaygraph.evaluation.metrics import forecast_metrics
from swaygraph.evaluation.protocols.forecast import ForecastFold, ForecastProtocol
from swaygraph.models.registry import Recipe
from swaygraph.times import DAY, parse_time
from tests.helpers import town_snapshot

HORIZON = 30 * DAY


def test_what_happens_in_the_judged_window_changes_no_forecast(town):
    cutoff = "2025-04-01T00:00:00Z"
    fewer = town.actions[(town.actions["time"] < cutoff) | (town.actions.index % 3 == 0)]
    answers = []
    for actions in (town.actions, fewer):
        fold = ForecastFold(town_snapshot(town, actions=actions), parse_time(cutoff), HORIZON, 0)
        rows = fold.rows.assign(chance=fold.answer(Recipe.of("ifc-sidl")).score)
        answers.append(rows.set_index(["user", "item"]).sort_index())
    assert answers[0]["label"].sum() > 2 * answers[1]["label"].sum()
    np.testing.assert_allclose(answers[0]["chance"], answers[1]["chance"], rtol=1e-5)


@pytest.mark.parametrize("days", [10, 60])
def test_windows_end_within_the_data_and_validation_ends_before_them(town, days):
    snapshot = town_snapshot(town)
    protocol = ForecastProtocol(snapshot, days * DAY)
    cutoffs = [fold.past.as_of for fold in protocol.folds()]
    assert len(set(cutoffs)) == len(cutoffs)
    assert max(cutoffs) + days * DAY <= snapshot.as_of
    assert protocol.validation().past.as_of + days * DAY <= min(cutoffs)


def test_each_group_of_pairs_is_judged_apart(town):
    protocol = ForecastProtocol(town_snapshot(town), HORIZON)
    figures, rows = compare_models(protocol, {"p": Recipe.of("popularity")}, protocol.folds(1))
    begun = town.actions.loc[town.actions["time"] < rows.at[0, "cutoff"], "item"]
    for prefix, chosen in {
        "": rows["active_friends"] >= 0,
        "exposed_": rows["active_friends"] > 0,
        "unexposed_": rows["active_friends"] == 0,
        "new_item_": ~rows["item"].isin(begun),
    }.items():
        columns = (rows[chosen][c].to_numpy() for c in ("label", "p", "weight", "lead_band"))
        expected = forecast_metrics(*columns)
        assert len(expected) == 5
        for name, value in expected.items():
            assert figures.at[0, prefix + name] == pytest.approx(value)


def test_logs_that_cannot_be_forecast_are_refused(town):
    with pytest.raises(InputError, match="shorter --horizon"):
        ForecastProtocol(town_snapshot(town), 1000 * DAY)
    with pytest.raises(InputError, match="no times"):
        ForecastProtocol(town_snapshot(town, actions=town.actions[["user", "item"]]), HORIZON)


def test_lift_is_the_top_pairs_rate_over_everyones():
    rows = pd.DataFrame({"user": list("abcd"), "label": [True, False, True, False]})
    rows["weight"] = [5.0, 15.0, 5.0, 975.0]
    found = bootstrap.ranking_figures(rows, np.array([2, 2, 1, 0]), {"lift": bootstrap.lift})
    assert found["lift"][0] == pytest.approx((5 / 20) / (10 / 1000))


def test_an_interval_is_as_wide_as_the_users_and_not_the_rows_warrant():
    user = np.repeat(np.arange(400), 25)
    rows = pd.DataFrame({"user": user.astype(str), "weight": 1.0})
    value, *resamples = bootstrap.mean(rows, user % 2)
    assert value == 0.5
    assert np.std(resamples) == pytest.approx(0.5 / np.sqrt(400), rel=0.15)
