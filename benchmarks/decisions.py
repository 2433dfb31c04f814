"""Whether the seeds hold up in worlds whose truth is known.

python -m benchmarks.decisions
"""

from collections.abc import Iterator

import networkx as nx
import pandas as pd

from benchmarks.harness import scratch_graph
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


if __name__ == "__main__":
    print(pd.DataFrame(seeds()).round(3).to_string(index=False))
