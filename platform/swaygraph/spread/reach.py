"""How many more people come if some are invited, by simulation."""

import numpy as np
import pandas as pd

from swaygraph.spread import walks
from swaygraph.spread.network import Network
from swaygraph.utils.arrays import Floats, Ints

_FEWEST_RUNS, _MOST_RUNS = 200, 100_000
_STEPS = 30_000_000  # about a second
_Z = 1.96
_PILOT, _RUNS = 0, 1  # random streams, apart from those that choose seeds


def reach(
    network: Network,
    seeds: Ints,
    accept_rate: float = 1.0,
    runs: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> pd.DataFrame:
    """A row per seed, for inviting it and those before it.

    `spread` is the expected number who come and otherwise would not, the seeds included. `low` and
    `high` bound that at 95%, and `deviation` is the standard deviation of a single outcome.
    """
    links, seeds = network.outward, seeds.astype(np.int32)

    def block(draws: range, state: walks.RngState) -> tuple[Floats, Floats, int]:
        return walks.forward(links, network.size, seeds, float(accept_rate), len(draws), state)

    def simulate(count: int, stream: int) -> list[Floats]:
        parts = walks.in_threads(block, range(count), (seed, stream), threads)
        return [np.sum(sums, axis=0) / count for sums in zip(*parts, strict=True)]

    if runs is None:
        steps = simulate(_FEWEST_RUNS // 4, _PILOT)[2] + len(seeds)
        runs = int(np.clip(_STEPS / steps, _FEWEST_RUNS, _MOST_RUNS))
    mean, square, _ = simulate(runs, _RUNS)
    deviation = np.sqrt(np.maximum(square - mean**2, 0) * runs / max(runs - 1, 1))
    margin = _Z * deviation / np.sqrt(runs)
    low, high = np.maximum(mean - margin, 0), mean + margin
    return pd.DataFrame({"spread": mean, "low": low, "high": high, "deviation": deviation})
