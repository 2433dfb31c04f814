"""A refresh in one process and on a local Ray: python -m benchmarks.cluster USERS [MODEL ...]"""

import sys
from functools import partial

import pandas as pd

from benchmarks.harness import scratch_graph, seconds
from swaygraph.distributed.ray_session import local_cluster
from swaygraph.runs.artifact import Run
from swaygraph.simulation import simulate_town

WORKERS = 2
KEYS = {"influences": ["source", "target"], "forecasts": ["user", "item"]}


def largest_difference(first: Run, second: Run) -> float:
    """Between two runs' probabilities. A row that one of them lacks counts as 0 there."""
    gaps = []
    for name, key in KEYS.items():
        one, other = (run.table(name).set_index(key)["probability"] for run in (first, second))
        gaps.append(one.sub(other, fill_value=0).abs().max())
    return max(gaps)


def main(users: int, models: list[str]) -> None:
    rows = []
    with scratch_graph() as graph, local_cluster(WORKERS):
        graph.load(**simulate_town(users, actions_per_user=20, seed=7).tables)
        graph.refresh("popularity", force=True)  # so that neither side has to create the edges
        for model in models:
            row, runs = {"model": model}, []
            for place in ("off", "local"):
                row[f"{place}, s"] = seconds(partial(graph.refresh, model, force=True, ray=place))
                runs.append(graph.published_run())
            rows.append(row | {"largest difference": largest_difference(*runs)})
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:] or ["l-sidl", "ifc-sidl", "sway"])
