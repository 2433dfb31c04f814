"""The time that `values forecast` takes: the models alone, and then from graph to graph.

python -m benchmarks.values_speed [--users 100000] [--periods 4] [--models-only]

Loading the simulated scores and interactions first takes minutes.
"""

import argparse
from functools import partial

from benchmarks.harness import scratch_graph, seconds
from swaygraph.values.forecast import next_period
from swaygraph.values.options import DEFAULT_MODEL, ValuesOptions
from swaygraph.values.simulation import simulate_egos

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=100_000)
    parser.add_argument("--periods", type=int, default=4)
    parser.add_argument("--models-only", action="store_true")
    given = parser.parse_args()
    egos = simulate_egos(given.users, given.periods)
    for model in (DEFAULT_MODEL, "svr", "gaussian-process"):
        took = seconds(partial(next_period, egos.panel(), model, ValuesOptions()))
        print(f"Fit and forecast, {model}: {took:.1f} s")
    if not given.models_only:
        with scratch_graph() as graph:
            graph.load(**egos.tables)
            for step, work in {
                "values forecast, first": graph.values_forecast,
                "values forecast, replacing": graph.values_forecast,
                "of which reading": graph.values_scores,
                "values-shifting": partial(graph.query, "values-shifting"),
                "values-drift": partial(graph.query, "values-drift"),
            }.items():
                print(f"{step}: {seconds(work):.1f} s")
