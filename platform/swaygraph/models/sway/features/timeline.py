"""Each user's visits in the order of time."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import History, pair_codes
from swaygraph.times import DAY
from swaygraph.utils.arrays import Bools, Floats, Ints, offsets, run_starts, sort_order


class Timeline(NamedTuple):
    """`order` sorts the visits by user and time. The rest has a row for each, as they stand.

    `later` counts the same user's later visits, and `opens_day` marks the first of a user's day.
    """

    order: Ints
    later: Ints
    opens_day: Bools

    @classmethod
    def of(cls, history: History) -> Self:
        order = sort_order(history.visits.user, history.visits.time)
        user, time = history.visits.user[order], history.visits.time[order]
        first = run_starts(user) | run_starts(time)
        after_equals = np.append(np.flatnonzero(first), len(user))[np.cumsum(first)]
        later, opens_day = np.empty(len(user), np.int32), np.empty(len(user), bool)
        later[order] = offsets(np.bincount(user))[user + 1] - after_equals
        opens_day[order] = run_starts(user) | run_starts(time // DAY)
        return cls(order, later, opens_day)

    def latest(self, visits: float) -> Floats:
        """Weights that fall away over so many of a user's last visits, however long ago."""
        return np.exp(np.maximum(-self.later / np.float32(visits), -30), dtype=np.float32)


def first_visits(history: History) -> Ints:
    """Where the visits of each first action begin."""
    return np.flatnonzero(run_starts(pair_codes(history.visits.user, history.visits.item)))
