import json

import numpy as np
import pandas as pd
import pytest

from benchmarks import confounders
from swaygraph.errors import InputError
from swaygraph.simulation import simulate_town
from tests.helpers import execute

QUICK = {"sample": 10_000, "windows": 2}


def test_a_model_that_only_ranks_ties_is_published_on_the_true_scale(graph, town):
    graph.load(**town.tables)
    graph.refresh("g-sidl")
    found, true = graph.export_influence()["probability"], town.truth["probability"]
    assert true.mean() / 1.5 < found.mean() < true.mean() * 1.5
    assert graph.status().verdict.startswith("There is a sign of influence")
    ((share, placebo),) = execute(graph, "MATCH (r:Run) RETURN r.influence_share, r.placebo_share")
    assert share > 5 * placebo


def test_with_no_influence_the_run_says_so_and_seeds_has_nothing_to_go_on(graph, command):
    graph.load(**simulate_town(users=300, influence=0, seed=1).tables)
    graph.refresh("friend-count")
    assert graph.export_influence()["probability"].mean() < 0.003
    assert "no clear sign of influence" in command("status").stdout
    with pytest.raises(InputError, match="nothing to go on"):
        graph.seeds(3)


def test_going_together_counts_and_rankings_need_evidence(graph):
    world = confounders.town(["outings"], users=300, seed=1)
    graph.load(**world.tables)
    graph.refresh("sway", QUICK)
    edges = graph.export_influence()
    source, target, together = edges.loc[
        edges["together"].idxmax(), ["source", "target", "together"]
    ]
    assert together > 0.2
    assert graph.evaluate_seeds(pd.DataFrame({"user": [source]})).at[0, "spread"] > 1 + together

    evident = edges[edges["low"] > 0]
    assert len(evident) < len(edges) / 20
    assert len(graph.query("strongest-ties", limit=10_000)) == len(evident)
    assert set(graph.query("top-influencers", limit=1000)["user"]) == set(evident["source"])
    rows = graph.query("influencers", user=target, limit=1000)
    assert rows["evidence"].tolist() == (rows["low"] > 0).tolist()

    last = world.tables["actions"]["time"].max()
    new = pd.DataFrame({"user": [source], "item": "new", "time": last + pd.Timedelta(seconds=1)})
    graph.load(actions=new)
    graph.refresh("sway", QUICK)
    friend = graph.explain(target, "new").iloc[1]
    assert friend["contribution"] >= friend["together"] > 0.05


def test_word_of_mouth_is_published_and_withdrawn(graph, town, caplog):
    def valued():
        return dict(execute(graph, "MATCH (u:User WHERE u.brought >= 0) RETURN u.id, u.brought"))

    def groups():
        return set(graph.query("word-of-mouth")["group"])

    graph.load(**town.tables | {"items": town.items.assign(price=10)})
    graph.refresh("sway", QUICK)
    whole = graph.query("word-of-mouth").iloc[0]
    assert 0 < whole["low"] < whole["share"] < whole["high"]
    assert f"About {whole['share']:.1%} of" in graph.status().verdict
    assert whole["revenue"] == 10 * whole["actions"] == 10 * len(town.actions)
    assert sum(valued().values()) == pytest.approx(whole["share"] * whole["actions"], rel=0.01)
    assert execute(graph, "MATCH (i:Item) RETURN max(i.wordOfMouth) > 0.5") == {(True,)}
    first, second = graph.query("valuable-users", limit=2).itertuples()
    held = graph.privacy_export(first.user)["estimates"].iloc[0]
    assert held["network_value"] == first.network_value > second.network_value

    assert {"music", "art", "2025-05"} < groups()
    graph.privacy_opt_out(first.user, categories="Music")
    assert groups() & {"music", "art"} == {"art"}
    graph.refresh("popularity", force=True)
    assert graph.query("word-of-mouth").empty
    assert not valued()
    assert "(popularity) puts no actions down to anyone" in caplog.text
    graph.privacy_erase(second.user)
    graph.rollback(1)
    assert groups() & {"music", "art"} == {"art"}
    assert set(valued()) == set(town.users["user"]) - {first.user, second.user}
    graph.clean()
    assert not valued()


def test_a_run_of_the_first_format_answers_and_rolls_back(graph, town, caplog):
    graph.load(**town.tables)
    graph.refresh("sway", QUICK)
    folder, pairs = graph.published_run().folder, town.actions[["user"]][:9].assign(item="new")
    expected, edges = graph.predict(pairs), graph.export_influence()
    graph.refresh("popularity")

    # What that format lacked, and a model that knew its features only by their number.
    for name, lacking in {"run": ["withheld", "placebo", "verdict"], "model": []}.items():
        fields = json.loads((folder / f"{name}.json").read_text())
        fields = {key: value for key, value in fields.items() if key not in lacking}
        fields.get("calibration", {}).pop("ties", None)
        fields.get("recipe", {}).get("settings", {}).pop("fast_follows", None)
        (folder / f"{name}.json").write_text(json.dumps(fields | {"format": 1}))
    np.savez(folder / "model.npz", widths=np.array([71, 20, 128]))
    for part in (folder / "influences").iterdir():
        pd.read_parquet(part).drop(columns="together").to_parquet(part)

    graph.rollback()
    pd.testing.assert_frame_equal(graph.export_influence(), edges.assign(together=np.nan))
    for _ in range(2):
        pd.testing.assert_frame_equal(graph.predict(pairs), expected, rtol=0.25)
    assert caplog.text.count("fitted again") == 1
