"""To whom a model puts down each past action."""

from typing import NamedTuple

import numpy as np

from swaygraph.history.history import History
from swaygraph.utils.arrays import Floats, Ints


class Credit(NamedTuple):
    """`leader` and `action` are rows of History.actions: a friend's, and one that came after it.
    `chance` is how likely it is that the first brought on the second.

    For each action, `expected` is how many it should have brought on, given its user's ties, and
    `together` is the chance that it joined a friend. `probability` has a row per tie.
    """

    history: History
    leader: Ints
    action: Ints
    chance: Floats
    expected: Floats
    together: Floats
    probability: Floats

    def shares(self) -> tuple[float, float]:
        return dated_shares(self.history, self.chance, self.together)


def dated_shares(history: History, follows: Floats, together: Floats) -> tuple[float, float]:
    """Of dated first actions, those put down to following a friend, and to going with one."""
    dated = max(np.count_nonzero(history.actions.time >= history.began), 1)
    return float(follows.sum() / dated), float(together.sum() / dated)
