import json
import re
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import ndcg_score

from swaygraph.errors import InputError
from swaygraph_jobs.evaluation.evaluate import evaluate, recipes_of, tune
from tests.helpers import Inspectable

SCORE = pd.DataFrame({"user": ["nobody"], "item": ["nothing"], "score": [1.0]})


@pytest.fixture
def no_server(tmp_path):
    with Inspectable(tmp_path / "unused") as workspace:
        yield workspace
    assert not (tmp_path / "unused").exists()


def test_the_commands_print_figures_and_save_predictions(graph, town, command, tmp_path):
    graph.load(**town.tables)
    words = ["--protocol=paper", "--models=ifc-sidl,lt:time=static", "--folds=2", "--out=p.csv"]
    found = json.loads(command("evaluate", *words, "--json").stdout)
    assert list(found) == ["ifc-sidl", "lt:time=static", "friend-count", "popularity"]
    saved = pd.read_csv(tmp_path / "p.csv")
    for model, figures in found.items():
        by_fold = ((saved[model] > 0) == saved["label"]).groupby(saved["fold"]).mean()
        assert len(by_fold) == 2
        assert figures["accuracy"] == pytest.approx(by_fold.mean())
        assert figures["accuracy_low"] < figures["accuracy"] < figures["accuracy_high"]
        assert figures["fit_seconds"] >= 0

    cutoff = "--cutoff=2025-04-01"
    town.actions[["user", "item"]].assign(score=1).to_csv(tmp_path / "mine.csv", index=False)
    printed = command("evaluate", "--models=ic-em", "--rival=mine.csv", cutoff).stdout
    titles = [
        "All pairs: ",
        "top ten",
        "Turnout: ",
        "Knowing friends",
        "with an active",
        "No active",
    ]
    assert sorted(titles, key=printed.index) == titles
    assert (printed.count("rival"), printed.count("ic-em without ties")) == (5, 6)
    assert "nan" not in printed
    tuned = command("tune", "--model=lt", "--grid=time=static,discrete", "--json").stdout
    assert set(json.loads(tuned)) == {"lt:time=static", "lt:time=discrete"}


def test_dataframes_with_no_times_need_no_server(no_server, town):
    data = {"friends": town.friends, "actions": town.actions[["user", "item"]]}
    found = evaluate(no_server, "paper", ["g-sidl", "lt", "ic-em"], folds=3, data=data)
    assert (found.set_index("model")["auc"] > 0.55).all(), found


def test_a_rival_with_a_models_own_scores_gets_its_figures(no_server, town, tmp_path):
    given = {"cutoff": "2025-04-01", "data": town.tables}
    evaluate(no_server, models="recommender", out=tmp_path / "pairs.parquet", **given)
    pairs = pd.read_parquet(tmp_path / "pairs.parquet").rename(columns={"recommender": "score"})
    assert (pairs["weight"] == 1).all()  # so these are the whole catalogue's scores
    done = town.actions.loc[town.actions["time"] < "2025-04-01T00:00Z", ["user", "item"]]
    mine = pd.concat([pairs[["user", "item", "score"]], done.assign(score=9)])
    mine["cutoff"] = given.pop("cutoff")
    found = evaluate(no_server, models="recommender", rival=mine, **given).set_index("model")
    for name in ("auc", "average_precision", "ndcg@10", "recall@10", "exposed_auc"):
        assert found.at["rival", name] == pytest.approx(found.at["recommender", name], rel=0.02)
    assert pd.isna(found.at["rival", "log_loss"])

    acted = pairs[pairs.groupby("user")["label"].transform("any")]
    wide = acted.pivot_table(["label", "score"], "user", "item", fill_value=0)
    expected = ndcg_score(wide["label"].astype(float), wide["score"], k=10)
    assert found.at["rival", "ndcg@10"] == pytest.approx(expected, rel=0.01)


def test_without_ties_is_the_model_on_data_that_has_none(no_server, town):
    given = {"models": "lt", "cutoff": "2025-04-01"}
    found = evaluate(no_server, data=town.tables, **given).set_index("model")
    alone = evaluate(no_server, data=town.tables | {"friends": None}, **given).set_index("model")
    for name in ("auc", "average_precision", "log_loss"):
        assert found.at["lt without ties", name] == pytest.approx(alone.at["lt", name])
        assert found.at["recommender", name] == pytest.approx(alone.at["recommender", name])
    gain = found.at["lt", "average_precision"] / alone.at["lt", "average_precision"] - 1
    assert found.at["lt", "friends_add_average_precision"] == pytest.approx(gain)
    assert "lt without ties" not in alone.index


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[3] / "docs/evaluation.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert (len(names["table"]), len(names["tried"])) == (4, 2)


def test_a_grid_is_tried_in_full_and_sorted_best_first(no_server, town):
    grid = {"learning_rate": [1e-9, 0.01], "layers": [(8,), (16, 8)]}
    found = tune(no_server, grid, "g-sidl", {"epochs": 10}, protocol="paper", data=town.tables)
    assert found["model"].nunique() == 4
    assert found["accuracy"].is_monotonic_decreasing
    assert found.at[0, "model"].startswith("g-sidl:learning_rate=0.01:layers=")


def test_settings_and_presets_go_to_the_models_that_have_them(no_server):
    names = ["g-sidl", "l-sidl:epochs=2", "lt"]
    recipes = recipes_of(no_server, names, {"cell": "gru", "epochs": 3}, "paper", seed=0)
    assert [recipes[name].settings.get("epochs") for name in names] == [3, 2, None]
    assert [recipes[name].settings.get("batch_size") for name in names] == [20, 20, None]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"protocol": "nope"}, "no protocol 'nope'"),
        ({"models": "nope"}, "no model 'nope'"),
        ({"models": "lt:static"}, "MODEL:KEY=VALUE"),
        ({"models": "lt", "settings": {"cell": "gru"}}, "setting 'cell'"),
        ({"models": "lt", "preset": "paper"}, "preset 'paper'"),
        ({"protocol": "paper", "cutoff": "2025-04-01"}, "go with --protocol forecast"),
        ({"cutoff": "2025-05-20"}, "a whole horizon of 30d after it"),
        ({"rival": SCORE}, "as of when"),
        ({"rival": SCORE.assign(cutoff="2025-03-01"), "cutoff": "2025-04-01"}, "as of 2025-03-01"),
        ({"rival": SCORE.drop(columns="score"), "cutoff": "2025-04-01"}, "score"),
        (
            {"rival": pd.concat([SCORE, SCORE.assign(score=2)]), "cutoff": "2025-04-01"},
            "two scores",
        ),
        ({"rival": SCORE, "cutoff": "2025-04-01"}, "Check its ids"),
        ({"protocol": "paper", "models": "lt", "folds": 11}, "1 to 10"),
        ({"protocol": "paper", "models": "lt", "horizon": "3d"}, "no horizon"),
        ({"protocol": "paper", "models": "sway"}, "sway forecasts .* Use --protocol forecast"),
    ],
)
def test_mistakes_are_named(no_server, town, arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(no_server, **arguments, data=town.tables)
