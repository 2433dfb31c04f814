"""A feature of time: whether the user is active at the times of the week when the item is done."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.times import HOUR
from swaygraph.utils.arrays import Floats, Ints

_PARTS_OF_DAY = 8

WEEKLY_FEATURES = "time_of_week"


class WeeklyHabits(NamedTuple):
    """The share of visits in each part of the week: everyone's, and each user's."""

    usual: Floats
    users: Floats

    @classmethod
    def of(cls, history: History, horizon: int) -> Self:
        slot = _slots(history.visits.time)
        usual = (np.bincount(slot, minlength=2 * _PARTS_OF_DAY) + 1) / (len(slot) + 16)
        return cls(usual, _shares(history.visits.user, history.n_users, slot, usual))


class WeeklyFeatures:
    def __init__(self, habits: WeeklyHabits, history: History, at: Positions) -> None:
        self._habits, self._at = habits, at
        _, item, time = history.visits
        self._items = _shares(item, history.n_items, _slots(time), habits.usual)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        mine = self._habits.users.take(self._at.users[user], axis=0)
        return [np.log(np.einsum("ij,ij->i", mine, self._items.take(item, axis=0)))]


def _slots(time: Ints) -> Ints:
    weekend = (time // (24 * HOUR) + 3) % 7 >= 5
    return np.asarray(time % (24 * HOUR) * _PARTS_OF_DAY // (24 * HOUR) + _PARTS_OF_DAY * weekend)


def _shares(owner: Ints, count: int, slot: Ints, usual: Floats) -> Floats:
    counts = np.bincount(owner * len(usual) + slot, minlength=(count + 1) * len(usual))
    shrunk = counts.reshape(-1, len(usual)).astype(np.float32)
    shrunk += 10 * usual
    shrunk /= shrunk.sum(axis=1, keepdims=True)
    shrunk /= usual**0.5
    return shrunk
