"""The pairs that a refresh scores: users times items is far too many."""

import numpy as np

from swaygraph import exposures
from swaygraph.arrays import Bools, Floats, Ints
from swaygraph.exposures import Pairs
from swaygraph.history import History
from swaygraph.times import NEVER
from swaygraph.trends import recent_activity

USERS_PER_EVENT = 100
TRENDING = 25
EVENT_PAIRS = 5_000_000


class Candidates:
    def __init__(self, history: History, horizon: int) -> None:
        self._history = history
        activity, self.trend = recent_activity(history, horizon)
        self._open = history.open_items(horizon)
        self.trending = _top(np.flatnonzero(self._open), self.trend, TRENDING)
        dated = history.items["event"] & (history.items["starts"] < NEVER)
        self.upcoming = self._open & dated.to_numpy()
        self._events = np.setdiff1d(np.flatnonzero(self.upcoming), self.trending)
        # With very many events and users, the less active are scored only where friends are going.
        most = max(EVENT_PAIRS // max(len(self._events), 1), 10 * USERS_PER_EVENT)
        self._invited = np.zeros(history.n_users, dtype=bool)
        self._invited[_top(np.arange(history.n_users), activity, most)] = True
        self.per_user = TRENDING + len(self._events) * self._invited

    def of(self, users: slice, exposed: Pairs) -> tuple[Pairs, Pairs]:
        """Items that friends did or that are trending; and the other upcoming events."""
        everyone = np.arange(users.start, users.stop)
        exposed = self._undecided(exposed, self._open[exposed.item])
        trending = self._unexposed(everyone, self.trending)
        events = self._unexposed(everyone[self._invited[users]], self._events)
        return Pairs.concat([exposed, trending]), events

    def _unexposed(self, users: Ints, items: Ints) -> Pairs:
        grid = np.repeat(users, len(items)), np.tile(items, len(users))
        pairs = exposures.of_pairs(self._history, *grid)
        return self._undecided(pairs, pairs.count == 0)

    def _undecided(self, pairs: Pairs, among: Bools) -> Pairs:
        declined = self._history.declined(pairs.user, pairs.item)
        return pairs.take(among & (pairs.adopted == NEVER) & ~declined)


def _top(rows: Ints, score: Floats, count: int) -> Ints:
    return rows[np.argsort(-score[rows], kind="stable")[:count]]
