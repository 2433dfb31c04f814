"""The items that both ends of a tie have done, in whichever order."""

from typing import NamedTuple

import numpy as np

from swaygraph.history.history import History
from swaygraph.times import DAY
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, batches
from swaygraph.utils.jit import kernel, prefetch

_AT_ONCE = 50_000
_LOPSIDED = 32


class SharedItems(NamedTuple):
    """A row per tie and item, sorted by `tie`. The others are rows of History.actions."""

    tie: Ints
    theirs: Ints  # the source's action
    mine: Ints  # the target's

    def days(self, history: History) -> Floats:
        """How long after the source the target did it, or NaN if either time is unknown."""
        theirs, mine = history.actions.time[self.theirs], history.actions.time[self.mine]
        return np.where(np.minimum(theirs, mine) >= history.began, (mine - theirs) / DAY, np.nan)


def shared_items(history: History) -> SharedItems:
    source, target = history.ties[:2]
    item, start = history.actions.item, history.action_start

    def of_ties(ties: slice) -> Ints:
        found = _in_common(source[ties], target[ties], item, start)
        found[0] += ties.start
        return found

    parts = threads.mapped(of_ties, batches(len(source), _AT_ONCE) or [slice(0, 0)])
    return SharedItems(*np.concatenate(list(parts), axis=1))


@kernel
def _in_common(source: Ints, target: Ints, item: Ints, start: Ints) -> Ints:
    most = 0
    for tie in range(len(source)):
        most += min(
            start[source[tie] + 1] - start[source[tie]], start[target[tie] + 1] - start[target[tie]]
        )
    found, count = np.empty((3, most), np.int32), 0
    for tie in range(len(source)):
        prefetch(item, start[source[min(tie + 4, len(source) - 1)]])
        a, a_end = start[source[tie]], start[source[tie] + 1]
        b, b_end = start[target[tie]], start[target[tie] + 1]
        # Where one has done far more, leap through their items, or a hub's are read for each tie.
        leap_a, leap_b = a_end - a > _LOPSIDED * (b_end - b), b_end - b > _LOPSIDED * (a_end - a)
        while a < a_end and b < b_end:
            if leap_a:
                a += np.searchsorted(item[a : a_end - 1], item[b])
            elif leap_b:
                b += np.searchsorted(item[b : b_end - 1], item[a])
            theirs, mine = item[a], item[b]
            if theirs == mine:
                found[0, count], found[1, count], found[2, count] = tie, a, b
                count += 1
            a += theirs <= mine
            b += mine <= theirs
    return found[:, :count].copy()
