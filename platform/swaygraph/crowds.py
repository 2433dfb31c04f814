"""From each person's chance to a group's. It takes them to decide independently."""

import numpy as np

from swaygraph.arrays import Floats
from swaygraph.jit import kernel


@kernel
def chance_of_at_least(chances: Floats, count: int) -> float:
    if count > len(chances):
        return 0.0
    # The chance of each total so far. The last entry is for `count` or more.
    totals = np.zeros(count + 1)
    totals[0] = 1
    for chance in chances:
        for total in range(count, 0, -1):
            moved = totals[total - 1] * chance
            totals[total] += moved
            totals[total - 1] -= moved
    return float(totals[count])
