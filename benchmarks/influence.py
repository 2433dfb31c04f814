"""How much influence `sway` finds where the truth is known.

python -m benchmarks.influence [simulated | public | scales]

`simulated` uses towns with confounders. `public` takes each public set as it is, as a placebo, and
as that placebo with influence planted in it. `scales` gives each model's mean after a refresh.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.confounders import CONFOUNDERS, World, placebo, town, with_influence
from benchmarks.harness import data_set, scratch_graph
from swaygraph.models.registry import Recipe
from swaygraph.models.sway.attribution import Attribution, TieEstimates
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.sway.tie_prior import TiePrior
from swaygraph.models.torch_utils import seeded
from swaygraph.snapshot import Snapshot
from swaygraph.times import DAY
from swaygraph_jobs.evaluation.snapshots import open_snapshot

SETS = ["gowalla", "foursquare-nyc", "foursquare-kuala-lumpur", "ciao", "douban-book"]
RANKING_MODELS = ["g-sidl", "l-sidl", "ic-sidl", "cc-sidl", "ifc-sidl", "path"]


def simulated() -> Iterator[tuple[str, World]]:
    yield "shared taste only", town()
    for name in CONFOUNDERS:
        yield name, town([name])
    yield "all five", town(CONFOUNDERS)
    yield "influence", town(influence=1)
    yield "influence, all five", town(CONFOUNDERS, influence=1)
    yield "influence in 30 minutes", town(influence=1, delay=0.02)
    yield "influence in 20 days", town(influence=1, delay=20)
    yield (
        "influence in 12 hours, dates only",
        replace(town(influence=1, delay=0.5), dates_only=True),
    )


def public() -> Iterator[tuple[str, World]]:
    for name in SETS:
        tables = {table: pd.read_csv(path, dtype="str") for table, path in data_set(name).items()}
        ties = tables.get("follows", tables.get("friends")).set_axis(["target", "source"], axis=1)
        if "friends" in tables:
            ties = pd.concat([ties, ties.set_axis(["source", "target"], axis=1)])
        real, rng = World.of(ties, tables["actions"]), np.random.default_rng(0)
        yield name, real
        yield f"{name}, placebo", (dealt := placebo(real, rng))
        yield f"{name}, planted", with_influence(dealt, rng, 0.005, 4.5)


def true_ties(world: World, snapshot: Snapshot) -> pd.DataFrame:
    """In the order of the history's ties."""
    history = snapshot.history()
    ends = [history.users.index[end].astype(int) for end in history.ties[:2]]
    truth = world.ties.set_index(["source", "target"])
    return truth.reindex(pd.MultiIndex.from_arrays(ends)).reset_index(drop=True)


def estimated(snapshot: Snapshot) -> TieEstimates:
    """The ties that `sway` would publish; its forecasts play no part in those."""
    neighborhoods = Neighborhoods.of(snapshot)
    with seeded(0):
        prior = TiePrior()
    hyperparameters = Attribution.learned(neighborhoods, prior).hyperparameters
    return Attribution.under(hyperparameters, prior, neighborhoods)


def figures(world: World, snapshot: Snapshot) -> dict[str, float]:
    edges, truth = estimated(snapshot).edges(), true_ties(world, snapshot)
    found, true = edges["probability"], truth["probability"]
    row = {"true": true.mean(), "mean": found.mean(), "together": edges["together"].mean()}
    row["claims"] = (edges["low"] > 0.002).mean()
    if truth["together"].any():
        row["together r"] = edges["together"].corr(truth["together"])
    if true.any():
        classic = Recipe.of("ic-em").fit(snapshot, 30 * DAY).forecaster(snapshot).edges(30 * DAY)
        errors = [((x - true) ** 2).mean() for x in (found, classic["probability"])]
        row["rmse / IC-EM's"] = np.sqrt(errors[0] / errors[1])
        row["spearman"] = found.corr(true, method="spearman")
        row["coverage"] = true.between(edges["low"], edges["high"])[true > 0].mean()
    return row


def main(part: str) -> None:
    with scratch_graph() as graph:
        if part == "scales":
            graph.load(**(world := town(influence=1)).tables)
            rows = {"the truth": {"mean": world.ties["probability"].mean()}}
            for model in RANKING_MODELS:
                graph.refresh(model, force=True)
                rows[model] = {"mean": graph.export_influence()["probability"].mean()}
        else:
            worlds = public() if part == "public" else simulated()
            rows = {
                name: figures(world, open_snapshot(graph._workspace, world.tables))
                for name, world in worlds
            }
    print(pd.DataFrame(rows).T.to_string(na_rep="", float_format="{:.4f}".format))


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "simulated")
