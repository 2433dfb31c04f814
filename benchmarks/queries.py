"""Every named query, from Python and from the command line; and writing the report.

python -m benchmarks.queries [--home HOME] [--users 100000] [--calls 50]

With no home, it first simulates, loads and refreshes a town, which takes minutes. Calls use random
users, items and communities; the first timed call uses those with the most edges.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import scratch_graph, seconds
from swaygraph.simulation import simulate_town
from swaygraph.store.read.queries import NamedQuery, catalogue
from swaygraph.store.read.scenes import LABELS
from swaygraph_jobs import Swaygraph


def ids_by_degree(graph: Swaygraph) -> dict[str, list[str]]:
    text = "MATCH (n:{}) RETURN toString(n.id) AS id ORDER BY COUNT {{ (n)--() }} DESC"
    return {kind: graph.cypher(text.format(label))["id"].tolist() for kind, label in LABELS.items()}


def arguments_for(query: NamedQuery, ids: dict[str, list[str]], calls: int) -> list[dict[str, str]]:
    rng = np.random.default_rng(0)
    needed = [p for p in query.parameters if not p.default]
    busiest = {p.name: ids[p.kind][at] for at, p in enumerate(needed)}
    drawn = [
        {p.name: ids[p.kind][rng.integers(len(ids[p.kind]))] for p in needed} for _ in range(calls)
    ]
    return [busiest, *drawn[1:]]


def measure(graph: Swaygraph, calls: int) -> pd.DataFrame:
    ids = ids_by_degree(graph)
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NEO4J_")}
    run = partial(subprocess.run, env=environment, check=True, capture_output=True)
    command = [
        sys.executable,
        "-m",
        "swaygraph_jobs",
        f"--home={graph._workspace.settings.home}",
        "query",
    ]
    rows = []
    for name, query in catalogue().items():
        given = arguments_for(query, ids, 2 * calls)
        first = seconds(partial(graph.query, name, **given[-1]))  # Neo4j plans the query here
        for values in given[calls:]:
            graph.query(name, **values)  # and Java compiles what it uses
        took = [seconds(partial(graph.query, name, **values)) for values in given[:calls]]
        words = [f"{key}={value}" for key, value in given[1].items()]
        shell = np.median([seconds(partial(run, [*command, name, *words])) for _ in range(3)])
        rows.append((name, first, *np.percentile(took, [50, 95, 100]), shell))
    columns = ["query", "first call", "median", "95th percentile", "slowest", "command line"]
    return 1000 * pd.DataFrame(rows, columns=columns).set_index("query")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="a home with a published run")
    parser.add_argument("--users", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=50)
    options = parser.parse_args()
    with Swaygraph(options.home, neo4j_uri="") if options.home else scratch_graph() as graph:
        if not options.home:
            graph.load(**simulate_town(options.users, actions_per_user=20).tables)
            graph.refresh(force=True)
        print(f"Milliseconds\n{measure(graph, options.calls).round().astype(int)}")
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "report.html")
            took = seconds(partial(graph.report, out))
            print(f"The report: {took:.1f} s, {out.stat().st_size / 1e6:.1f} MB")
