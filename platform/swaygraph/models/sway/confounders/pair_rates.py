"""A rate for each pair of friends, which is next to nothing for most and large for a few.

Its prior is a weight on each of a few rates, so the data chooses its shape, and sums are exact.
"""

import numpy as np

from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, batches, offsets
from swaygraph.utils.jit import kernel

RATES = np.array([0, 0.002, 0.008, 0.025, 0.07, 0.18, 0.45])
_AT_ONCE = 50_000


class PairRates:
    """Each row is an action that a pair's rate could explain, and `pair` is sorted."""

    def __init__(self, pair: Ints, pairs: int, prior: Floats) -> None:
        self._start = offsets(np.bincount(pair, minlength=pairs))
        self.mean = np.full(pairs, prior @ RATES)
        self.without = self.mean[pair]  # each row's pair's mean, had that action not happened
        self._found = prior

    def update(self, prior: Floats, tries: Floats, odds: Floats) -> None:
        """`odds` is what a rate of 1 would give each action, over its rate from other causes."""

        def of_pairs(pairs: slice) -> Floats:
            start = self._start[pairs.start : pairs.stop + 1]
            return _posterior(prior, tries[pairs], start, odds, self.mean[pairs], self.without)

        self._found = sum(threads.mapped(of_pairs, batches(len(tries), _AT_ONCE)), prior)

    def refitted(self, prior: Floats) -> Floats:
        """Two EM steps in one, since most pairs say little."""
        weights = (self._found / self._found.sum()) ** 2 / prior + 1e-7
        return np.asarray(weights / weights.sum())


@kernel
def _posterior(
    prior: Floats, tries: Floats, start: Ints, odds: Floats, mean: Floats, without: Floats
) -> Floats:
    """Fills `mean` and `without`, and adds up the posteriors of the pairs that have been tried."""
    found, mass = np.zeros(len(RATES)), np.empty(len(RATES))
    log_prior = np.log(prior)
    for pair in range(len(tries)):
        for k in range(len(RATES)):
            mass[k], product = log_prior[k] - RATES[k] * tries[pair], 1.0
            for row in range(start[pair], start[pair + 1]):
                product *= 1 + RATES[k] * odds[row]
                if product > 1e100 or row == start[pair + 1] - 1:  # logarithms are slow
                    mass[k] += np.log(product)
                    product = 1.0
        highest, total, mean[pair] = mass.max(), 0.0, 0.0
        for k in range(len(RATES)):
            mass[k] = np.exp(mass[k] - highest)
            total += mass[k]
        for k in range(len(RATES)):
            mean[pair] += RATES[k] * mass[k] / total
            found[k] += mass[k] / total * (tries[pair] > 0)
        for row in range(start[pair], start[pair + 1]):
            total = rate = 0.0
            for k in range(len(RATES)):
                rest = mass[k] / (1 + RATES[k] * odds[row])
                total, rate = total + rest, rate + rest * RATES[k]
            without[row] = rate / total
    return found
