"""Time and peak memory of each command, from an empty home, server included.

python -m benchmarks.end_to_end FOLDER... [--model NAME]

A folder holds friends.csv, actions.csv and so on, plain or gzipped.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.harness import PeakMemory, scratch_graph, seconds, tables_in


def measure(folder: Path, model: str | None) -> pd.DataFrame:
    tables = tables_in(folder.resolve())
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NEO4J_")}
    actions = pd.read_csv(tables["actions"], dtype="str", usecols=["user", "item"])
    pairs = actions.apply(lambda ids: ids.sample(100_000, replace=True).to_numpy())
    commands = {
        "load": ["load", *(f"--{name}={path}" for name, path in tables.items())],
        "refresh": ["refresh", "--force", *([f"--model={model}"] if model else [])],
        "predict 100,000": ["predict", "--pairs=pairs.csv", "--out=answers.csv"],
        "export": ["export", "influence", "--out=edges.csv"],
        "query": ["query", "influencers", f"user={pairs.at[0, 'user']}"],
    }
    rows = []
    with scratch_graph() as graph, tempfile.TemporaryDirectory() as scratch:
        pairs.to_csv(Path(scratch, "pairs.csv"), index=False)
        run = partial(subprocess.run, cwd=scratch, env=environment, check=True, stdout=sys.stderr)
        for name, words in commands.items():
            argv = [sys.executable, "-m", "swaygraph_jobs", f"--home={graph.settings.home}", *words]
            with PeakMemory(graph) as peak:
                took = seconds(partial(run, argv))
            rows.append((folder.name, name, took, peak.gibibytes))
    return pd.DataFrame(rows, columns=["data", "command", "seconds", "peak GiB"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    table = pd.concat(measure(folder, arguments.model) for folder in arguments.folders)
    print(table.round(1).to_string(index=False))
