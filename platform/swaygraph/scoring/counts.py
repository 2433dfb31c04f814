"""How many people come, when they share the luck of one item: distributions, cut at the seats."""

import numpy as np

from swaygraph.utils.arrays import Floats

_TAILS = np.array([[0.05], [0.95]])
_SMALL_GROUP = 300
_APPEALS = (np.arange(32) + 0.5) / 32


def negative_binomial(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """SciPy's two parameters. The variance is raised to a Poisson's, if it is less."""
    mean = np.maximum(mean, 1e-12)
    success = np.minimum(mean / np.maximum(variance, mean), 1 - 1e-6)
    return mean * success / (1 - success), success


def of_crowds(mean: Floats, variance: Floats, seats: Floats, at_least: int) -> dict[str, Floats]:
    """From the moments of each item's demand: `expected`, `low`, `high` and `probability`."""
    from scipy.stats import nbinom

    shape, success = negative_binomial(mean, variance)
    seats = np.where(mean > 0, np.minimum(seats, 2.0**53), 0)
    # The mean of the demand where it falls short of the seats, and the seats where it does not.
    expected = mean * nbinom.cdf(seats - 2, shape + 1, success)
    expected = np.minimum(expected + seats * nbinom.sf(seats - 1, shape, success), seats)
    ends = np.minimum(nbinom.ppf(_TAILS, shape, success), seats)
    return _figures(expected, ends, nbinom.sf(at_least - 1, shape, success) * (at_least <= seats))


def of_group(
    chances: Floats, variance: float, seats: float, at_least: int, appeal_variance: float
) -> dict[str, Floats]:
    """The same for particular people, whose `chances` already allow for the seats.

    A small group is counted exactly for each of a range of appeals, which have a mean of 1.
    """
    from scipy.stats import gamma

    chances = chances[chances > 0]
    expected, seats = np.array([chances.sum()]), min(seats, len(chances))
    if len(chances) > _SMALL_GROUP:
        found = of_crowds(expected, np.array([variance]), np.array([seats]), at_least)
        return _figures(expected, np.stack([found["low"], found["high"]]), found["probability"])
    appeal = gamma.ppf(_APPEALS, 1 / appeal_variance)
    totals = np.ones((1, len(appeal)))
    for chance in chances:
        moved = totals * np.minimum(chance * (chance + (1 - chance) * appeal / appeal.mean()), 1)
        totals = np.pad(totals - moved, [(0, 1), (0, 0)]) + np.pad(moved, [(1, 0), (0, 0)])
    share = totals.mean(axis=1)
    ends = np.minimum(share.cumsum().searchsorted(_TAILS), seats)
    return _figures(expected, ends, np.array([share[at_least:].sum() * (at_least <= seats)]))


def _figures(expected: Floats, ends: Floats, probability: Floats) -> dict[str, Floats]:
    """Where one count is all but sure, the interval is widened to hold the mean."""
    low, high = np.minimum(ends[0], np.floor(expected)), np.maximum(ends[1], np.ceil(expected))
    whole = {"low": low.astype(np.int64), "high": high.astype(np.int64)}
    return {"expected": expected, **whole, "probability": probability}
