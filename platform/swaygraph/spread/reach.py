"""How many more people come if some are invited, by simulation."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from swaygraph.spread import walks
from swaygraph.spread.network import Network, log_error
from swaygraph.utils.arrays import Floats, Ints, mix
from swaygraph.utils.threads import mapped

_FEWEST_RUNS, _MOST_RUNS = 200, 100_000
_STEPS = 30_000_000  # about a second
_WORLDS = 64  # draws of what the ties could really be
_Z = 1.96
_PILOT, _RUNS = 0, 1  # random streams, apart from those that choose seeds


def reach(
    network: Network,
    seeds: Ints,
    accept_rate: float = 1.0,
    runs: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    seats: float = np.inf,
) -> pd.DataFrame:
    """A row per seed, for inviting it and those before it.

    `spread` is the expected number who come and otherwise would not, the seeds included. `low` and
    `high` bound that at 95%, for the errors of the ties and of the simulation. `deviation` is the
    standard deviation of a single outcome.
    """
    links = network.outward
    given = network.size, seeds.astype(np.int32), float(accept_rate), float(seats)

    def block(draws: range, state: walks.RngState) -> tuple[Floats, Floats, int]:
        return walks.forward(links, *given, len(draws), state)

    def simulate(count: int, stream: int) -> list[Floats]:
        parts = walks.in_threads(block, range(count), (seed, stream), threads)
        return [np.sum(sums, axis=0) / count for sums in zip(*parts, strict=True)]

    if runs is None:
        steps = simulate(_FEWEST_RUNS // 4, _PILOT)[2] + len(seeds)
        runs = int(np.clip(_STEPS / steps, _FEWEST_RUNS, _MOST_RUNS))
    mean, square, _ = simulate(runs, _RUNS)
    deviation = np.sqrt(np.maximum(square - mean**2, 0) * runs / max(runs - 1, 1))
    margin = _Z * deviation / np.sqrt(runs)
    low, high = mean - margin, mean + margin
    if network.error is not None:
        each, errors = max(runs // (2 * _WORLDS), 4), network.user_errors()

        def world(number: int) -> tuple[Floats, Floats, int]:
            factors = _factors(errors, network.shared_error, number, seed)
            drawn = links._replace(hazard=links.hazard * np.append(factors, 1))
            return walks.forward(drawn, *given, each, mix(seed, _RUNS, number, each)[0])

        total, squares, _ = map(np.array, zip(*mapped(world, range(_WORLDS), threads), strict=True))
        # The worlds' means also differ by the luck of their own runs.
        luck = (squares - total**2 / each).mean(axis=0) / (each - 1) / each
        variance = np.maximum((total / each).var(axis=0, ddof=1) - luck, 0)
        # What the seeds bring besides themselves is about log-normal, as strengths are.
        brought = np.maximum(mean - accept_rate * np.cumsum(1 - network.own[seeds]), variance**0.5)
        error = log_error(brought, variance)
        fall, rise = (brought * np.expm1(side * _Z * error - error**2 / 2) for side in (-1, 1))
        low, high = mean - np.hypot(margin, fall), mean + np.hypot(margin, rise)
    low, high = np.clip([low, high], 0, min(seats, network.size))
    return pd.DataFrame({"spread": mean, "low": low, "high": high, "deviation": deviation})


def _factors(errors: Floats, shared: float, world: int, seed: int) -> Floats:
    """How many times stronger than its estimate each user's influence is, in one possible world."""
    rng = np.random.default_rng([seed, world])
    level = NormalDist().inv_cdf((world + 0.5) / _WORLDS)  # evenly, since all users share it
    shift = errors * rng.standard_normal(len(errors), np.float32) + shared * level
    return np.asarray(np.exp(shift - (errors**2 + shared**2) / 2))
