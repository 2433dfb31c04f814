"""How well values are scored and forecast.

python -m benchmarks.values scorer|simulated|glasgow|travel...

All but `simulated` need SWAYGRAPH_DATA.
"""

import argparse
import os
from pathlib import Path

import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.harness import scratch_graph, seconds
from swaygraph.store.read.panels import read_panel
from swaygraph.values import text
from swaygraph.values.evaluation import backtest, compare_errors
from swaygraph.values.forecast import MODELS, next_period
from swaygraph.values.options import DEFAULT_MODEL, ValuesOptions
from swaygraph.values.simulation import simulate_egos


def public(name: str) -> Path:
    if not os.environ.get("SWAYGRAPH_DATA"):
        raise SystemExit("Set SWAYGRAPH_DATA to the folder of public data sets.")
    return Path(os.environ["SWAYGRAPH_DATA"], f"{name}.csv.gz")


def scorer() -> None:
    """On the premises of ValueEval's test split. Face and Humility lie between two dimensions."""
    arguments = pd.read_csv(public("valueeval/test"))
    premises = arguments["Premise"].tolist()
    counts = text.count_words(premises, "en")
    rows = {}
    for dimension, basics in text.DIMENSIONS.items():
        ours = arguments.columns.str.lower().str.startswith(tuple(map(str.lower, basics)))
        label = arguments.loc[:, ours].any(axis="columns")
        rows[dimension] = {
            "labelled": label.mean(),
            "AUC": roc_auc_score(label, text.score(counts)[dimension]),
            "AUC of length": roc_auc_score(label, counts["words"]),
            "F1 of any word": f1_score(label, counts[dimension] > 0),
            "F1 of always yes": f1_score(label, label | True),
        }
    table = pd.DataFrame(rows)
    print(
        f"{len(arguments):,} texts\n{table.assign(mean=table.mean(axis=1)).T.round(3).to_string()}"
    )
    took = seconds(lambda: text.count_words(premises * 50, "en"))
    print(f"{50 * counts['words'].sum() / took:,.0f} words a second")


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
        panel = read_panel(graph._workspace.connection, ValuesOptions())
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
    """The last four half-years, from the titles of questions."""
    with scratch_graph() as graph:
        graph.load(**{name: public(f"travel/{name}") for name in ("posts", "interactions")})
        print(graph.values_evaluate(folds=4).to_string())
        print(f"{len(graph.values_forecast()):,} forecasts\n{graph.query('values-drift', limit=2)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scorer, simulated, glasgow, travel)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        parts[name]()
