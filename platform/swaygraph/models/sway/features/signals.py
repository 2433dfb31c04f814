"""Features of signals, such as views: the user's own, their friends', and everyone's."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import History, pair_codes
from swaygraph.history.positions import Positions
from swaygraph.history.side import Invitations, Signals
from swaygraph.models.sway.features.activity import fading, log_days
from swaygraph.models.sway.sparse import product_at, rows_of
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Bools, Floats, Ints, find, lookup, run_starts, take

_SCALES = (1 / 30, 1 / 6, 1)  # of the horizon

SIGNAL_FEATURES = "signal_{0}_pair:5 signal_{0}_friends:2 signal_{0}_item:5 signal_{0}_user:3"


class SignalledPairs(NamedTuple):
    """A row for each user and item, in order: when the latest signal was, and their number."""

    user: Ints
    item: Ints
    time: Ints
    signals: Ints

    @classmethod
    def of(cls, rows: Signals | Invitations) -> Self:
        first = np.flatnonzero(run_starts(pair_codes(rows.user, rows.item)))
        count = np.diff(first, append=len(rows.user))
        return cls(*take(Signals(*rows[:3]), first + count - 1), count)

    def recency(self, history: History, horizon: int) -> Floats:
        """Five columns, which say how many there were and how lately."""
        fades = (fading(history, self.time, scale * horizon) for scale in _SCALES)
        age = log_days(history.as_of - self.time)
        return np.stack([np.log1p(self.signals), *fades, age], axis=1, dtype=np.float32)


def follow_through(owner: Ints, followed: Bools, count: int) -> Floats:
    """The log of how often each owner's rows led to an action, over how often all did."""
    usual = (followed.sum() + 1) / (len(owner) + 2)
    found, rows = np.bincount(owner, followed, count), np.bincount(owner, minlength=count)
    return np.asarray(np.log((found + 2) / (usual * rows + 2)))


def signal_habits(history: History, kinds: tuple[str, ...], horizon: int) -> Floats:
    """[users + 1, kinds, 3]: the items signalled, in all and lately, and how often acted on."""
    count = history.n_users + 1
    table = np.empty((count, len(kinds), 3), np.float32)
    for number, kind in enumerate(kinds):
        user, item, time, _ = SignalledPairs.of(history.side.signals.get(kind, Signals()))
        for column, weight in enumerate([None, fading(history, time, horizon)]):
            table[:, number, column] = np.log(np.bincount(user, weight, count) + 0.3)
        table[:, number, 2] = follow_through(user, history.adoption_time(user, item) < NEVER, count)
    return table


class SignalFeatures:
    """Of one kind. `habits` are that kind's, of the whole graph."""

    def __init__(
        self, habits: Floats, kind: str, history: History, at: Positions, horizon: int
    ) -> None:
        self._habits, self._at = habits, at
        pairs = SignalledPairs.of(history.side.signals.get(kind, Signals()))
        self._codes, self._own = pair_codes(*pairs[:2]), pairs.recency(history, horizon)
        undecided = history.adoption_time(pairs.user, pairs.item) == NEVER
        fades = self._own[:, 1:4].T
        weights = np.ones(len(undecided)), *fades[1:], undecided, undecided * fades[1]
        totals = [np.bincount(pairs.item, weight, history.n_items + 1) for weight in weights]
        self._items = np.log(np.stack(totals, axis=1, dtype=np.float32) + 0.3)
        source, target = (end[history.live] for end in history.ties[:2])
        self._friends = rows_of(target, source, history.n_users, np.ones(len(source)))
        self._signalled = rows_of(pairs.user, pairs.item, history.n_users, weights[0], fades[1])

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        return [
            lookup(self._own, find(self._codes, pair_codes(user, item)), 0),
            np.log1p(product_at(self._friends, self._signalled, user, item)),
            self._items.take(item, axis=0),
            self._habits[self._at.users[user]],
        ]
