"""How well values are scored and forecast.

python -m benchmarks.values scorer|simulated|glasgow|travel...

All but `simulated` need SWAYGRAPH_DATA.
"""

import argparse
import os
import time
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import scratch_graph
from scripts.fit_value_heads import aucs, tuned
from swaygraph.store.read.panels import read_panel
from swaygraph.utils.arrays import keys_of
from swaygraph.values import posts
from swaygraph.values.evaluation import backtest, compare_errors
from swaygraph.values.forecast import MODELS, next_period
from swaygraph.values.options import DEFAULT_MODEL, Encoder, ValuesOptions
from swaygraph.values.simulation import simulate_egos
from swaygraph.values.text import DIMENSIONS, TextScorer
from swaygraph.workspace.post_scores import PostScores


def public(name: str) -> Path:
    if not os.environ.get("SWAYGRAPH_DATA"):
        raise SystemExit("Set SWAYGRAPH_DATA to the folder of public data sets.")
    return Path(os.environ["SWAYGRAPH_DATA"], f"{name}.csv.gz")


def scorer() -> None:
    """AUC on the premises of ValueEval's test split. Intervals are from resampling premises."""
    training, validation, test = (
        pd.read_csv(public(f"valueeval/{split}")) for split in ("training", "validation", "test")
    )
    premises = test["Premise"]
    words = TfidfVectorizer(sublinear_tf=True)
    seen = words.fit_transform(pd.concat([training, validation])["Premise"])
    scores = {
        "length": pd.DataFrame(dict.fromkeys(DIMENSIONS, premises.str.split().str.len())),
        "TF-IDF": tuned(training, validation, seen).score(words.transform(premises)),
    }
    for name in get_args(Encoder):
        ours = TextScorer(name)
        ours.score(["This loads the encoder."])
        started = time.process_time()
        scores[name] = ours.score(premises.tolist())
        print(f"{name}: {len(test) / (time.process_time() - started):.0f} texts a CPU second")
    draws = np.random.default_rng(0).integers(len(test), size=(200, len(test)))
    table = {}
    for name, found in scores.items():
        means = [aucs(test.iloc[rows], found.iloc[rows]).mean() for rows in draws]
        low, high = np.quantile(means, [0.025, 0.975])
        each = aucs(test, found)
        table[name] = {**each, "mean": each.mean(), "low": low, "high": high}
    print(f"{len(test):,} texts\n{pd.DataFrame(table).round(3).to_string()}")


def simulated() -> None:
    """Errors are shares of that of no change, averaged over five seeds."""
    rows = []
    for seed in range(10, 15):
        usual = simulate_egos(1000, 6, seed=seed)
        for name, egos in {
            "noise 0.01": usual,
            "shuffled contacts": usual.shuffled(),
            "noise 0.02": simulate_egos(1000, 6, noise=0.02, seed=seed),
            "noise 0.05": simulate_egos(1000, 6, noise=0.05, seed=seed),
            "three periods": simulate_egos(1000, 3, seed=seed),
            "contacts in turn": simulate_egos(1000, 6, in_turn=True, seed=seed),
        }.items():
            panel = egos.panel()
            errors = compare_errors(backtest(panel, [DEFAULT_MODEL], 1, ValuesOptions())[0])["mse"]
            made = next_period(panel, DEFAULT_MODEL, ValuesOptions())
            found = made.threshold * made.scale.mean()
            recovery = {"threshold r": found.corr(egos.thresholds)}
            recovery["threshold MAE"] = (found - egos.thresholds).abs().mean()
            rows.append({"case": name, **errors / errors["no-change"], **recovery})
    print(pd.DataFrame(rows).groupby("case", sort=False).mean().round(3).to_string())
    forecasts, figures = backtest(usual.panel(), MODELS, 1, ValuesOptions())
    print(compare_errors(forecasts).join(figures).to_string())


def glasgow() -> None:
    """Wave 3 from waves 1 and 2: for everyone, and where a nominated friend has a score."""
    with scratch_graph() as graph:
        graph.load(**{name: public(f"glasgow/{name}") for name in ("scores", "interactions")})
        workspace, options = graph._workspace, ValuesOptions()
        panel = read_panel(workspace.connection, options, PostScores(workspace, options))
        print(f"{len(graph.values_forecast()):,} forecasts\n{graph.query('values-drift', limit=2)}")
    forecasts, figures = backtest(panel, MODELS, 1, ValuesOptions())
    print(f"{len(forecasts)} scores\n{compare_errors(forecasts).join(figures).to_string()}")
    scores, nominations = (pd.read_csv(public(f"glasgow/{n}")) for n in ("scores", "interactions"))
    friends = nominations.merge(scores.rename(columns={"user": "other"}))
    friends = friends[friends["time"] == sorted(scores["time"].unique())[1]]
    scored = pd.MultiIndex.from_frame(friends[["user", "dimension"]].astype("str"))
    some = forecasts[forecasts.index.droplevel("period").isin(scored)]
    print(f"{len(some)} with scored friends\n{compare_errors(some).to_string()}")


def travel() -> None:
    """The last four half-years, from the titles of questions, and the reliability of the scores."""
    with scratch_graph() as graph:
        graph.load(**{name: public(f"travel/{name}") for name in ("posts", "interactions")})
        for settings in ({"min_posts": 5}, {}):
            errors = graph.values_evaluate([DEFAULT_MODEL, "svr"], settings, folds=4)
            print(f"{settings}\n{errors.to_string()}")
        known = PostScores(graph._workspace, ValuesOptions()).known()
    rows = pd.read_csv(public("travel/posts"), parse_dates=["time"])
    half_year = 2 * rows["time"].dt.year + (rows["time"].dt.month > 6)
    rows = rows.assign(period=half_year, key=keys_of(rows["text"])).join(known, on="key")
    print(pd.DataFrame({n: _reliability(rows, n) for n in (6, 10, 16, 20, 25, 30, 40)}).T.round(2))


def _reliability(rows: pd.DataFrame, count: int) -> dict[str, float]:
    """With exactly `count` posts of each user and period that has as many, over 50 draws."""
    draws = [
        posts.sample(rows, ValuesOptions(min_posts=count, max_posts=count, seed=seed))
        for seed in range(50)
    ]
    each = pd.DataFrame(map(posts.reliability, draws)).mean()
    return {"scores": len(draws[0]) // count, **each, "mean": each.mean()}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scorer, simulated, glasgow, travel)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        parts[name]()
