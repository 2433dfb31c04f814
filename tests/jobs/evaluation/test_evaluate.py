import json
import re
from pathlib import Path

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph_jobs.evaluation.evaluate import evaluate, recipes_of, tune
from tests.helpers import Inspectable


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

    printed = command("evaluate", "--models=ic-em", "--folds=1").stdout
    assert printed.count("ic-em") == 3
    assert printed.index("No active friend") < printed.index("Items with no actions yet")
    tuned = command("tune", "--model=lt", "--grid=time=static,discrete", "--json").stdout
    assert set(json.loads(tuned)) == {"lt:time=static", "lt:time=discrete"}


def test_dataframes_with_no_times_need_no_server(no_server, town):
    data = {"friends": town.friends, "actions": town.actions[["user", "item"]]}
    found = evaluate(no_server, "paper", ["g-sidl", "lt", "ic-em"], folds=3, data=data)
    assert (found.set_index("model")["auc"] > 0.55).all(), found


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
        ({"protocol": "paper", "models": "lt", "folds": 11}, "1 to 10"),
        ({"protocol": "paper", "models": "lt", "horizon": "3d"}, "no horizon"),
        ({"protocol": "paper", "models": "sway"}, "sway forecasts .* Use --protocol forecast"),
    ],
)
def test_mistakes_are_named(no_server, town, arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(no_server, **arguments, data=town.tables)
