"""Time and peak memory on a graph with hubs.

python -m benchmarks.hubs [--scale 1] [--models sway,path|all] [--no-hubs] [--server]

At scale 1 there are 600,000 users. `star` has 100,000 followers, `mixer` has 100,000 friends, and
`hit` has 500,000 adopters, most of mixer's friends among them. `--no-hubs` gives those ties and
actions to random users and items, for a graph of the same size to compare with.

Each model runs in memory, in a process of its own. `--server` runs the commands instead.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import PeakMemory, scratch_graph, seconds
from swaygraph.analysis.predictability import predictability
from swaygraph.evaluation.backtest import Backtest
from swaygraph.history import exposures
from swaygraph.models.registry import MODELS, Recipe
from swaygraph.scoring.batch import predict_all
from swaygraph.scoring.turnout import TurnoutModel
from swaygraph.serving.audience import AudienceScorer
from swaygraph.serving.explanations import causes
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of

HORIZON = 30 * DAY
NEIGHBOURHOOD = 200
HUB_ACTIONS = 200


def hub_tables(scale: float, hubs: bool = True) -> dict[str, pd.DataFrame]:
    """Besides the hubs, everyone has about two friends nearby and two actions."""
    rng = np.random.default_rng(0)
    users, items, crowd, adopters = (
        round(scale * full) for full in (600_000, 30_000, 100_000, 500_000)
    )
    everyone = np.array([f"u{number}" for number in range(users)], dtype=object)
    things = np.array([f"i{number}" for number in range(items)], dtype=object)

    def hub(name: str, others: np.ndarray, count: int) -> np.ndarray:
        return np.append(name, np.full(count - 1, name) if hubs else rng.choice(others, count - 1))

    def some(count: int) -> np.ndarray:
        return rng.permutation(everyone)[:count]

    near = (np.arange(users) + rng.integers(1, NEIGHBOURHOOD // 10, users)) % users
    friends = {
        "user": np.append(everyone, hub("mixer", everyone, crowd)),
        "friend": np.append(everyone[near], some(crowd)),
    }
    follows = {"follower": some(crowd), "followee": hub("star", everyone, crowd)}
    popular = things[(items * rng.random(2 * users + 2 * HUB_ACTIONS) ** 3).astype(int)]
    hubs_own = np.repeat(["star", "mixer"], HUB_ACTIONS)
    actions = {
        "user": np.concatenate([everyone, everyone, hubs_own, some(adopters)]),
        "item": np.append(popular, hub("hit", things, adopters)),
    }
    moments = rng.integers(0, 360 * DAY // 1000, len(actions["user"]))
    actions["time"] = pd.Timestamp("2025-01-01", tz="UTC") + pd.to_timedelta(moments, unit="s")
    return {
        "friends": pd.DataFrame(friends).query("user != friend"),
        "follows": pd.DataFrame(follows).query("follower != followee"),
        "actions": pd.DataFrame(actions),
    }


def model_stages(name: str, scale: float, hubs: bool) -> Iterator[str]:
    """Does what the commands would, and names each stage as it ends."""
    tables = hub_tables(scale, hubs)
    ordinary = tables["friends"]["friend"].drop_duplicates()
    communities = ordinary.str[1:].astype(int).set_axis(ordinary) // NEIGHBOURHOOD
    snapshot, recipe = snapshot_of(**tables, communities=communities), Recipe.of(name)
    history, everyone = snapshot.history(), snapshot.everyone
    del tables
    yield "snapshot"
    trial = Backtest(snapshot, HORIZON).run(recipe)
    yield "backtest"
    forecaster = trial.carried_forward(snapshot, HORIZON)
    yield "fit"
    predict_all(forecaster, HORIZON, everyone, communities)
    yield "predict all"
    asked = pd.DataFrame({"user": ["mixer"], "item": ["hit"]})
    causes(forecaster, exposures.of_pairs(history, *history.numbers(asked)), HORIZON)
    yield "explain"
    asked = pd.DataFrame({"user": everyone, "item": "hit"})
    scorer = AudienceScorer(forecaster, everyone, *history.numbers(asked), HORIZON)
    scorer.with_reasons(scorer.ranked())
    yield "audience"
    chances = forecaster.predict(asked, HORIZON)
    TurnoutModel().of_group(history, history.items.index.get_loc("hit"), chances, 1)
    yield "turnout"
    predictability(history)
    yield "audit"


def time_model(name: str, scale: float, hubs: bool) -> dict[str, float]:
    stages, row = model_stages(name, scale, hubs), {}
    started = time.perf_counter()
    for stage in stages:
        row[stage], started = time.perf_counter() - started, time.perf_counter()
        print(f"{name}: {stage} took {row[stage]:.1f} s", file=sys.stderr)
    return row


def in_memory(names: list[str], scale: float, hubs: bool) -> pd.DataFrame:
    rows = {}
    for name in names:
        spawn = multiprocessing.get_context("spawn")
        with (
            scratch_graph() as unused,
            PeakMemory(unused) as peak,
            ProcessPoolExecutor(1, spawn) as process,
        ):
            took = process.submit(time_model, name, scale, hubs).result()
        rows[name] = took | {"peak GiB": peak.gibibytes}
    return pd.DataFrame.from_dict(rows, orient="index")


def through_the_server(model: str, scale: float, hubs: bool) -> pd.DataFrame:
    commands = [
        "load --friends=friends.csv --follows=follows.csv --actions=actions.csv",
        f"refresh --force --model={model}",
        "query influencers user=mixer",
        "query audience item=hit",
        "export influence --out=edges.csv",
        "explain mixer hit --format=csv",
        "audience hit --out=audience.csv",
        "outlook turnout hit",
        "privacy audit",
    ]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NEO4J_")}
    rows = {}
    with scratch_graph() as graph, tempfile.TemporaryDirectory() as scratch:
        for name, table in hub_tables(scale, hubs).items():
            table.to_csv(Path(scratch, f"{name}.csv"), index=False)
        program = [
            sys.executable,
            "-m",
            "swaygraph_jobs",
            f"--home={graph._workspace.settings.home}",
        ]
        run = partial(subprocess.run, cwd=scratch, env=environment, stdout=subprocess.DEVNULL)
        for words in commands:
            with PeakMemory(graph) as peak:
                took = seconds(partial(run, [*program, *words.split()], check=True))
            rows[words.partition(" --")[0]] = {"seconds": took, "peak GiB": peak.gibibytes}
    return pd.DataFrame.from_dict(rows, orient="index")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--models", default="sway")
    parser.add_argument("--no-hubs", action="store_true")
    parser.add_argument("--server", action="store_true")
    arguments = parser.parse_args()
    names = list(MODELS) if arguments.models == "all" else arguments.models.split(",")
    size = arguments.scale, not arguments.no_hubs
    if arguments.server:
        table = pd.concat({name: through_the_server(name, *size) for name in names})
    else:
        table = in_memory(names, *size)
    print(table.round(2).to_string())
