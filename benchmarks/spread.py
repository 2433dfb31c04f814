"""Simulating cascades and choosing seeds, beside CyNetDiff, on one thread. It needs no server.

python -m benchmarks.spread [simulate] [choose] [million]

Times are CPU seconds. For the compile time of a first use, set NUMBA_CACHE_DIR to an empty folder.
"""

import heapq
import resource
import sys
import time
from array import array
from collections.abc import Iterator

import networkx as nx
import numpy as np
import pandas as pd
from cynetdiff.models import IndependentCascadeModel

from benchmarks.harness import seconds
from swaygraph.simulation import simulate_town
from swaygraph.spread.network import Network
from swaygraph.spread.reach import reach
from swaygraph.spread.selection import choose_seeds

SEEDS = 50
CELF_TRIALS = {"dense": 100, "town": 1_000}  # 1,000 on the dense graph take over eight minutes
Row = dict[str, object]


def networks() -> dict[str, Network]:
    """A dense graph with the literature's usual weights, 1 / in-degree, and a sparse town."""
    friends = nx.powerlaw_cluster_graph(4_000, 22, 0.6, seed=0).to_directed()
    source, target = np.array(friends.edges).T
    town = simulate_town(users=4_000, actions_per_user=1, influence=2)
    return {
        "dense": Network(source, target, 1 / np.bincount(target)[target], np.zeros(4_000)),
        "town": Network.among(pd.Index(town.users["user"]), town.truth),
    }


def cynetdiff(network: Network) -> IndependentCascadeModel:
    order = np.argsort(network.source, kind="stable")
    return IndependentCascadeModel(
        array("I", network.outward.start[: network.size]),
        array("I", network.target[order]),
        activation_probs=array("f", network.probability[order]),
        rng=0,
    )


def celf(model: IndependentCascadeModel, users: int, trials: int) -> list[int]:
    """Lazy greedy, with the marginal gains that CyNetDiff computes in compiled code."""
    seeds: list[int] = []

    def entry(user: int) -> tuple[float, int, int]:
        return -model.compute_marginal_gains(seeds, [user], trials)[1], user, len(seeds)

    queue = sorted(map(entry, range(users)))
    while len(seeds) < SEEDS:
        _, user, known_after = heapq.heappop(queue)
        if known_after == len(seeds):
            seeds.append(user)
        else:
            heapq.heappush(queue, entry(user))
    return seeds


def simulate(runs: int = 10_000) -> Iterator[Row]:
    for name, network in networks().items():
        seeds, model = choose_seeds(network, SEEDS).seeds, cynetdiff(network)
        started = time.process_time()
        theirs = model.compute_marginal_gains(seeds.tolist(), [], runs)[0]
        between = time.process_time()
        ours = reach(network, seeds, runs=runs, threads=1)["spread"].iloc[-1]
        slow, fast = between - started, time.process_time() - between
        yield {
            "graph": name,
            "ties": len(network.source),
            "CyNetDiff runs/s": round(runs / slow),
            "swaygraph runs/s": round(runs / fast),
            "times faster": slow / fast,
            "its spread": theirs,
            "our spread": ours,
        }


def choose() -> Iterator[Row]:
    for name, network in networks().items():
        model = cynetdiff(network)
        started = time.process_time()
        theirs = np.array(celf(model, network.size, CELF_TRIALS[name]))
        between = time.process_time()
        ours, guarantee = choose_seeds(network, SEEDS, threads=1)
        slow, fast = between - started, time.process_time() - between
        its, our = (reach(network, s, runs=200_000, seed=1).iloc[-1] for s in (theirs, ours))
        yield {
            "graph": name,
            "CELF s": slow,
            "swaygraph s": fast,
            "times faster": slow / fast,
            "its spread": its["spread"],
            "our spread": our["spread"],
            "+/-": our["high"] - our["spread"],
            "guarantee": guarantee,
        }


def million(users: int = 1_000_000, ties: int = 10_000_000) -> Iterator[Row]:
    """Probabilities of about 0.03. With hubs, a few cascades sweep through the graph."""
    rng = np.random.default_rng(0)
    for name, skew in (("no hubs", 1.0), ("hubs", 2.5)):
        ends = (users * rng.random((2, ties // 2)) ** skew).astype(np.int32)
        probability = rng.uniform(0.01, 0.05, ties)
        network = Network(ends.ravel(), ends[::-1].ravel(), probability, np.zeros(users))
        started = time.process_time()
        seeds, guarantee = choose_seeds(network, SEEDS, threads=1)
        taken = time.process_time() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        yield {
            "graph": name,
            "seconds": taken,
            "spread": reach(network, seeds)["spread"].iloc[-1],
            "guarantee": guarantee,
            "peak GiB so far": peak / 2 ** (30 if sys.platform == "darwin" else 20),
        }


if __name__ == "__main__":
    tiny = Network(np.array([0]), np.array([1]), np.array([0.5]), np.zeros(2))
    first_use = seconds(lambda: reach(tiny, choose_seeds(tiny, 1).seeds))
    print(f"Compiling the kernels, or loading them from the cache: {first_use:.1f} s")
    for part in (simulate, choose, million):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(pd.DataFrame(part()).round(3).to_string(index=False), flush=True)
