"""How much busier than foreseen each user turned out to be, in each window of the training data.

One person's spree is hundreds of examples, but one piece of evidence. Left to explain it, a network
learns to recognise the person. So a gamma frailty with a mean of 1 multiplies the user's rates
while it trains, and is estimated alongside it by incremental expectation-maximisation.
"""

import numpy as np

from swaygraph.utils.arrays import Floats, Ints

_SHAPE = 1.0


class Frailties:
    def __init__(self, group: Ints, label: Floats) -> None:
        self._group = np.unique(group, return_inverse=True)[1]
        self._observed = np.bincount(self._group, label)
        # Until a row has been seen, it is taken to agree with what happened.
        self._expected = self._observed.copy()
        self._of_row = (self._observed / np.bincount(self._group))[self._group]

    def logs(self, rows: Ints) -> Floats:
        """Of the posterior means."""
        group = self._group[rows]
        mean = (_SHAPE + self._observed[group]) / (_SHAPE + self._expected[group])
        return np.log(mean, dtype=np.float32)

    def observe(self, rows: Ints, chance: Floats) -> None:
        """Take in these rows' latest chances, which include their frailties."""
        rows, first = np.unique(rows, return_index=True)  # a batch can span two epochs
        expected = chance[first] * np.exp(-self.logs(rows))
        np.add.at(self._expected, self._group[rows], expected - self._of_row[rows])
        self._of_row[rows] = expected
