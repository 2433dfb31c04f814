"""From each person's chance to a group's. It takes them to decide independently."""

import numpy as np

from swaygraph.utils.arrays import Floats
from swaygraph.utils.jit import kernel

_NEGLIGIBLE = 1e-30


@kernel
def chance_of_at_least(chances: Floats, count: int) -> float:
    if count > len(chances):
        return 0.0
    # The chance of each total so far. The last entry is for `count` or more.
    totals = np.zeros(count + 1)
    totals[0] = 1
    # Only a narrow band of totals is at all likely, however large the crowd.
    low = high = 0
    for chance in chances:
        high = min(high + 1, count)
        for total in range(high, low, -1):
            moved = totals[total - 1] * chance
            totals[total] += moved
            totals[total - 1] -= moved
        while low < high and totals[low] < _NEGLIGIBLE:
            low += 1
        while high > low and totals[high] < _NEGLIGIBLE:
            high -= 1
    return float(totals[count])
