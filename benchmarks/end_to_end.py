"""Time and peak memory of every feature, from an empty home, server included.

python -m benchmarks.end_to_end [FOLDER...] [--town USERS...] [--only a,b] [--through cli|python]

A folder holds friends.csv, actions.csv and so on, plain or gzipped, and perhaps truth.csv with the
source, target and probability of each tie. A town is simulated with a new seed each time.
"""

import argparse
import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from benchmarks import queries
from benchmarks.features import Feature, features
from benchmarks.harness import PeakMemory, scratch_graph, tables_in
from swaygraph.simulation import simulate_town
from swaygraph_jobs import Swaygraph

_STAGED = ("load", "refresh")  # whose logs divide them into stages
Row = tuple[str, float, float]


def measure(folder: Path, through: str, only: list[str], model: str | None) -> pd.DataFrame:
    rows: list[Row] = []
    with scratch_graph() as graph, tempfile.TemporaryDirectory() as scratch:
        for feature in features(tables_in(folder), Path(scratch), model):
            if only and feature.name not in only:
                continue
            if feature.name == "queries":
                times = queries.measure(graph, calls=10)
                column = "command line" if through == "cli" else "median"
                rows += [(f"query {name}", ms / 1000, None) for name, ms in times[column].items()]
                continue
            with PeakMemory(graph, own=through == "python") as peak:
                if through == "python":
                    feature.call(graph)
                log = _run(feature, graph, scratch) if through == "cli" else ""
            rows.append((feature.name, peak.ended - peak.began, peak.gibibytes))
            print(folder.name, through, *rows[-1], file=sys.stderr, flush=True)
            rows += _stages(feature.name, log, peak) if log and feature.name in _STAGED else []
            if feature.name == "refresh" and (folder / "truth.csv").exists():
                print(f"{folder.name}: edge RMSE {_edge_error(graph, folder):.4f}", flush=True)
    return pd.DataFrame(rows, columns=["feature", "seconds", "peak GiB"]).set_index("feature")


def _run(feature: Feature, graph: Swaygraph, scratch: str) -> str:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NEO4J_")}
    home = f"--home={graph._workspace.settings.home}"
    argv = [sys.executable, "-m", "swaygraph_jobs", home, "--log-format=json", *feature.words]
    done = subprocess.run(argv, cwd=scratch, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{feature.name} failed:\n{done.stderr}")
    return done.stderr


def _stages(name: str, log: str, peak: PeakMemory) -> Iterator[Row]:
    """Each line of the log but those of progress begins a stage, named by its first words."""
    begun = [("starting", peak.began)]
    for line in map(json.loads, log.splitlines()):
        if line["level"] == "info" and not line["message"].endswith("%"):
            words = re.sub(r"\S*[\d/]\S*", "", line["message"]).lower().split()
            begun.append((" ".join(words[:4]), datetime.fromisoformat(line["time"]).timestamp()))
    for number, ((stage, start), (_, end)) in enumerate(pairwise([*begun, ("", peak.ended)]), 1):
        yield f"  {name} {number}: {stage}", end - start, peak.between(start, end)


def _edge_error(graph: Swaygraph, folder: Path) -> float:
    truth = pd.read_csv(folder / "truth.csv", dtype={"source": "str", "target": "str"})
    both = truth.merge(graph.published_run().table("influences"), on=["source", "target"])
    assert len(both) == len(truth)
    return ((both["probability_x"] - both["probability_y"]) ** 2).mean() ** 0.5


def _town(users: int, parent: Path) -> Path:
    seed = secrets.randbelow(10**6)
    folder, town = parent / f"town-{users}-seed-{seed}", simulate_town(users, 20, seed=seed)
    folder.mkdir()
    for name, rows in vars(town).items():
        rows.to_csv(folder / f"{name}.csv", index=False)
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--town", type=int, nargs="+", default=[], metavar="USERS")
    parser.add_argument("--only", type=lambda text: text.split(","), default=[])
    parser.add_argument(
        "--through", choices=["cli", "python"], nargs="+", default=["cli", "python"]
    )
    parser.add_argument("--model")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as towns:
        folders = [*map(Path.resolve, given.folders), *(_town(n, Path(towns)) for n in given.town)]
        for folder in folders:
            found = {}
            for through in given.through:
                # A process each, so that none inherits another's imports or memory.
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    job = pool.submit(measure, folder, through, given.only, given.model)
                    found[through] = job.result()
            table = pd.concat(found, axis="columns").to_string(
                na_rep="", float_format="{:.3f}".format
            )
            print(f"\n{folder.name}\n{table}", flush=True)
