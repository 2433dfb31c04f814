"""Whether the seeds and the campaigns' intervals hold up in worlds whose truth is known.

python -m benchmarks.decisions [seeds] [campaigns]
"""

import sys
from collections.abc import Iterator

import networkx as nx
import numpy as np
import pandas as pd

from benchmarks.harness import scratch_graph
from swaygraph.campaigns.arms import Design
from swaygraph.campaigns.lift import Arm, interval
from swaygraph.simulation import simulate_town
from swaygraph.spread.network import Network
from swaygraph.spread.reach import reach
from swaygraph.spread.selection import choose_seeds
from swaygraph_jobs import Swaygraph

SEEDS = 50
Row = dict[str, object]


def gds_celf(graph: Swaygraph, probability: float) -> list[str]:
    """It takes one probability for all ties."""
    run = graph._workspace.connection.driver.execute_query
    run("CALL gds.graph.project('celf', 'User', {FRIEND: {orientation: 'UNDIRECTED'}})")
    found = run(
        """CALL gds.influenceMaximization.celf.stream('celf', {seedSetSize: $k, randomSeed: 0,
            propagationProbability: $p, monteCarloSimulations: 1000, concurrency: 1})
        YIELD nodeId RETURN gds.util.asNode(nodeId).id""",
        k=SEEDS,
        p=probability,
    )
    return [user for (user,) in found.records]


def seeds(worlds: int = 3) -> Iterator[Row]:
    """The spread of each method's seeds, by the true probabilities. Ours sees only the log."""
    for world in range(worlds):
        town = simulate_town(users=1_000, seed=world)
        users = pd.Index(town.users["user"])
        truth = Network.among(users, town.truth)
        friends = nx.from_pandas_edgelist(town.friends, "user", "friend")
        with scratch_graph() as graph:
            graph.load(**town.tables)
            graph.refresh()
            chosen = {
                "swaygraph": graph.seeds(SEEDS)["user"],
                "degree": pd.Series(dict(friends.degree)).nlargest(SEEDS).index,
                "PageRank": pd.Series(nx.pagerank(friends)).nlargest(SEEDS).index,
                "GDS CELF": gds_celf(graph, float(truth.probability.mean())),
                "knowing the truth": users[choose_seeds(truth, SEEDS).seeds],
            }
        yield {"world": world} | {
            name: reach(truth, users.get_indexer(ids))["spread"].iloc[-1]
            for name, ids in chosen.items()
        }


def campaigns(count: int = 4_000) -> Iterator[Row]:
    """How often the 95% interval covers a planted lift, with a tenth held out."""
    rng = np.random.default_rng(0)
    for size, base in ((50, 0.02), (1_000, 0.005), (1_000, 0.1), (5_000, 0.03)):
        users = pd.Index(np.arange(size).astype(str)).sort_values()
        anyway = base * np.linspace(0, 2, size)
        draws = (Design(str(n), "", 0.1, None, 0).draw(users)["held_out"] for n in range(count))
        held = np.array(list(draws))
        row: Row = {"users": size, "rate": base}
        for lift in (0, 0.01, 0.05):
            came = rng.random(held.shape) < anyway + lift * ~held
            low, high = interval(*(Arm((came & a).sum(axis=1), a[0].sum()) for a in (~held, held)))
            row[f"lift {lift}"] = ((low <= lift) & (lift <= high)).mean()
        yield row


if __name__ == "__main__":
    for part in (seeds, campaigns):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(pd.DataFrame(part()).round(3).to_string(index=False), flush=True)
