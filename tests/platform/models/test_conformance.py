"""The promises that every model in the registry keeps."""

import numpy as np
import pandas as pd
import pytest

from swaygraph.evaluation.backtest import Backtest
from swaygraph.history.records import Records
from swaygraph.models.registry import BASELINES, MODELS, Recipe
from swaygraph.models.saving import load_model, save_model
from swaygraph.simulation import simulate_town
from swaygraph.snapshot import InMemorySource, Snapshot
from swaygraph.times import DAY, parse_time
from swaygraph_loaders.frames import snapshot_of
from swaygraph_loaders.validation.checking import check_tables
from tests.helpers import table, town_snapshot
from tests.predicting import TablesAsGraph, predictor_on, saved_arrays, with_rows

HORIZON = 30 * DAY
AS_OF = "2025-04-01T00:00:00Z"


NO_TERM_PER_TIE = {"cox", "sf"}
QUICKER = {"sway": {"sample": 60_000}}
# Settings that take another path through a model's code.
VARIATIONS = [
    ("g-sidl", {"cell": "lstm"}),
    ("l-sidl", {"cell": "gru", "epochs": 4}),
    ("cc-sidl", {"rule": "fraction"}),
    ("lt", {"estimate": "jaccard", "partial_credit": True, "time": "continuous"}),
]


@pytest.fixture(
    scope="module",
    params=[*((name, QUICKER.get(name, {})) for name in MODELS), *VARIATIONS],
    ids=lambda param: ":".join(map(str, [param[0], *param[1].values()])),
)
def recipe(request):
    return Recipe.of(*request.param)


@pytest.fixture(scope="module")
def snapshot(town):
    return town_snapshot(town, as_of=AS_OF)


@pytest.fixture(scope="module")
def asked(town):
    return town.users[["user"]][:40].merge(town.items[["item"]], how="cross")


@pytest.fixture(scope="module")
def model(recipe, snapshot):
    return recipe.fit(snapshot, HORIZON)


@pytest.fixture(scope="module")
def forecaster(model, snapshot):
    return model.forecaster(snapshot)


def assert_same_answers(found, expected, asked):
    np.testing.assert_array_equal(found.predict(asked, HORIZON), expected.predict(asked, HORIZON))
    pd.testing.assert_frame_equal(found.edges(HORIZON), expected.edges(HORIZON), check_exact=True)


def test_all_answers_are_probabilities(forecaster, asked):
    chance, edges = forecaster.predict(asked, HORIZON), forecaster.edges(HORIZON)
    assert ((chance >= 0) & (chance <= 1)).all()
    assert chance.std() > 0
    assert len(edges) == len(forecaster.history.ties.source)
    assert edges["probability"].between(0, 1).all()


def test_a_longer_horizon_is_never_less_likely(forecaster, asked):
    curve = [forecaster.predict(asked, days * DAY) for days in (1, 7, 30, 200)]
    assert (np.diff(curve, axis=0) >= -1e-9).all()


def test_neither_row_order_nor_later_actions_change_the_same_seed(recipe, town, forecaster, asked):
    past = town.tables | {"actions": town.actions[town.actions["time"] < AS_OF]}
    shuffled = {name: rows.sample(frac=1, random_state=0) for name, rows in past.items()}
    snapshot = town_snapshot(town, as_of=AS_OF, **shuffled)
    assert_same_answers(recipe.fit(snapshot, HORIZON).forecaster(snapshot), forecaster, asked)


def test_a_batch_equals_its_rows_one_by_one(forecaster, asked):
    rows = asked.sample(40, random_state=0)
    alone = [forecaster.predict(rows[k : k + 1], HORIZON)[0] for k in range(len(rows))]
    np.testing.assert_allclose(forecaster.predict(rows, HORIZON), alone, rtol=1e-4)


def test_unknown_users_and_items_get_an_answer(forecaster, town):
    user, venue = town.users.at[0, "user"], town.items.query("kind == 'venue'")["item"].iloc[0]
    chance = forecaster.predict(table(f"user,item\n?,{venue}\n{user},?\n?,?"), HORIZON)
    assert ((chance > 0) & (chance < 0.5)).all()


def test_empty_input(recipe, forecaster, asked):
    assert forecaster.predict(asked[:0], HORIZON).shape == (0,)
    nothing = snapshot_of(actions=table("user,item,time"), as_of=AS_OF)
    blank = recipe.fit(nothing, HORIZON).forecaster(nothing)
    assert 0 <= blank.predict(asked[:1], HORIZON)[0] <= 1
    assert blank.edges(HORIZON).empty


def test_undated_actions_may_stand_beside_dated_ones(recipe, town, asked):
    tables = {name: checked.rows for name, checked in check_tables(town.tables).items()}
    actions = tables["actions"][-600:].copy()
    actions.loc[actions.index[::3], "time"] = None
    source = InMemorySource(Records.from_tables(tables | {"actions": actions}))
    snapshot = Snapshot(source, communities=town_snapshot(town).communities())
    forecaster = recipe.fit(snapshot, HORIZON).forecaster(snapshot)
    assert 0 < forecaster.predict(asked, HORIZON).mean() < 1
    assert forecaster.edges(HORIZON)["probability"].between(0, 1).all()


def test_it_applies_to_a_later_snapshot(model, town, asked):
    chance = model.forecaster(town_snapshot(town)).predict(asked, HORIZON)
    assert ((chance >= 0) & (chance <= 1)).all()


def test_saving_and_loading_loses_nothing(recipe, model, snapshot, forecaster, asked, tmp_path):
    save_model(recipe, model, tmp_path)
    loaded_recipe, loaded = load_model(tmp_path)
    assert loaded_recipe == recipe
    assert_same_answers(loaded.forecaster(snapshot), forecaster, asked)


@pytest.fixture(scope="module")
def arrays(forecaster, tmp_path_factory):
    return saved_arrays(forecaster, tmp_path_factory.mktemp("run") / "arrays")


@pytest.fixture(scope="module")
def graphs(town):
    """As the run saw it; and a week on, with two concerts, a newcomer, and her friends' tickets."""
    now, buyers = pd.Timestamp(AS_OF) + pd.Timedelta(days=7), town.users["user"][:3]
    opens = [now - pd.Timedelta(days=2), now + pd.Timedelta(days=60)]
    before, after = (
        town.tables | {"actions": town.actions[town.actions["time"] < end]} for end in (AS_OF, now)
    )
    after = with_rows(
        after,
        users=table("user\nnewcomer"),
        items=pd.DataFrame({"item": ["gig", "later"], "kind": "event", "opens_at": opens}),
        friends=pd.DataFrame({"user": "newcomer", "friend": buyers}),
        actions=pd.DataFrame({"user": buyers, "item": "gig", "time": now - pd.Timedelta(days=1)}),
    )
    return TablesAsGraph(before), TablesAsGraph(after)


@pytest.fixture(scope="module")
def predictors(arrays, graphs):
    (before, after), as_of = graphs, parse_time(AS_OF)
    return {
        "before a load": predictor_on(arrays, before, as_of),
        "as of the run": predictor_on(arrays, after),
        "after a load": predictor_on(arrays, after, as_of + 7 * DAY),
    }


@pytest.mark.parametrize("moment", ["before a load", "as of the run"])
def test_a_reopened_run_equals_the_one_in_memory(predictors, moment, forecaster, asked):
    expected = forecaster.predict(asked, HORIZON)
    for rows in (asked.index, *np.argsort(expected)[[-1, -50, -400], None]):
        found = predictors[moment].predict(*(list(ids[rows]) for _, ids in asked.items()), HORIZON)
        np.testing.assert_allclose(found["probability"], expected[rows], rtol=1e-4)


@pytest.mark.parametrize("moment", ["before a load", "as of the run", "after a load"])
def test_all_commands_agree_on_a_pair(predictors, moment, town):
    predictor, everyone = predictors[moment], pd.Index(town.users["user"])
    venues = town.actions.merge(town.items.query("kind == 'venue'")[["item"]])
    item = venues["item"].value_counts().index[5]
    audience = predictor.audience(everyone, item, HORIZON)
    rows = audience.with_reasons(audience.ranked())
    user = rows["friends"].idxmax()
    row, why = rows.loc[user], predictor.explain(user, item, HORIZON)
    among_others = predictor.predict([*everyone[:9], user], [*venues["item"][:9], item], HORIZON)
    (curve,), (turnout,) = (predictor.chances(x, item, [HORIZON]) for x in ([user], list(everyone)))
    same = [why.at[0, "forecast"], among_others.at[9, "probability"], curve[0]]
    assert same == pytest.approx([row["probability"]] * 3, rel=1e-4)
    assert turnout.sum() == pytest.approx(audience.forecasts()["probability"].sum(), rel=1e-4)
    assert row["friends"] == len(why) - 1 > 1
    parts = row[["own_habits", "contribution_1"]].tolist()
    assert parts == pytest.approx(why["contribution"][:2].tolist(), rel=1e-3, abs=1e-7)
    assert rows["probability"].is_monotonic_decreasing


def test_what_came_after_the_run_is_scored_and_explained(predictors, town, monkeypatch):
    monkeypatch.setattr("swaygraph.history.exposures.BLOCK", 100)
    predictor, everyone = predictors["after a load"], pd.Index([*town.users["user"], "newcomer"])
    audience = predictor.audience(everyone, "gig", HORIZON)
    assert audience.users.equals(everyone[3:])
    rows = audience.with_reasons(audience.ranked())
    assert set(rows.filter(like="friend_").loc["newcomer"]) == set(everyone[:3])
    assert rows.filter(like="friend_").count(axis=1).equals(rows["friends"])

    users, items = [everyone[0], "newcomer", everyone[0]], ["gig", "gig", "later"]
    found = predictor.predict(users, items, HORIZON)
    assert found["note"].tolist() == ["already done", "new user and item", "closed"]
    expected = [0, rows.at["newcomer", "probability"], 0]
    assert found["probability"].tolist() == pytest.approx(expected, rel=1e-4)
    unopened = predictor.audience(everyone, "later", HORIZON).ranked()
    assert unopened["probability"].between(0, 1, inclusive="right").sum() == len(everyone)


def test_forecasts_never_add_up_to_more_than_the_seats_left(model, town, tmp_path):
    past = town.actions[town.actions["time"] < AS_OF]
    sold = past["item"].value_counts().loc[lambda n: n.index.str.contains("cafe|gym|club")]
    scarce, full = past["item"][past["item"].isin(sold.index)][-200:].value_counts().index[:2]
    items = town.items.assign(kind=town.items["kind"].mask(town.items["kind"] == "venue"))
    items["capacity"] = items["item"].map({scarce: sold[scarce] + 1, full: sold[full]})
    tables = town.tables | {"items": items, "actions": past}
    forecaster = model.forecaster(town_snapshot(town, as_of=AS_OF, **tables))
    asked = town.users[["user"]].assign(item=scarce)
    curve = np.array([forecaster.predict(asked, days * DAY) for days in (1, 30, 3000)])
    assert (np.diff(curve, axis=0) >= -1e-9).all()
    assert 0.8 < curve[-1].sum() <= 1

    arrays, user = saved_arrays(forecaster, tmp_path / "run"), asked["user"][curve[-1].argmax()]
    for present in (None, parse_time(AS_OF)):
        predictor = predictor_on(arrays, TablesAsGraph(tables), present)
        found = predictor.predict([user, "?"], [scarce, full], 3000 * DAY)
        assert found["probability"].tolist() == pytest.approx([curve[-1].max(), 0], rel=1e-3)
        assert found.at[1, "note"] == "sold out"


@pytest.fixture(scope="module")
def planted():
    town = simulate_town(users=300, actions_per_user=60, influence=1.5, seed=2)
    snapshot = town_snapshot(town)
    return town.truth, snapshot, Backtest(snapshot, HORIZON)


def test_it_is_calibrated_and_finds_planted_influence(recipe, planted):
    truth, snapshot, backtest = planted
    trial = backtest.run(recipe)
    assert 0.5 < trial.metrics["predicted_over_observed"] < 1.5
    if recipe.name not in BASELINES:
        model = recipe.fit(snapshot, HORIZON)
        model.calibration = trial.calibration
        true = truth.sort_values(["target", "source"], ignore_index=True)["probability"]
        found = model.forecaster(snapshot).edges(HORIZON)["probability"]
        assert found.corr(true, method="spearman") > (
            0.15 if recipe.name in NO_TERM_PER_TIE else 0.3
        )
