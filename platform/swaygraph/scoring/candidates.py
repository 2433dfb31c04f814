"""The pairs that a refresh scores: users times items is far too many."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.trends import recent_activity
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Bools, Floats, Ints, lookup

USERS_PER_EVENT = 100
TRENDING = 25
EVENT_PAIRS = 5_000_000


class Candidates(NamedTuple):
    """`trend`, `open` and `upcoming` have a row per item, and `asked` and `invited` one per user.

    All who are `asked` are scored for the `trending` items, and the `invited` for the `events`.
    """

    trend: Floats
    open: Bools
    upcoming: Bools
    trending: Ints
    events: Ints
    asked: Bools
    invited: Bools

    @classmethod
    def chosen(cls, history: History, horizon: int) -> Self:
        activity, trend = recent_activity(history, horizon)
        is_open = history.open_items(horizon)
        trending = _top(np.flatnonzero(is_open), trend, TRENDING)
        dated = history.items["event"] & (history.items["starts"] < NEVER)
        upcoming = is_open & dated.to_numpy()
        events = np.setdiff1d(np.flatnonzero(upcoming), trending)
        # With very many events and users, the less active are scored only where friends are going.
        most = max(EVENT_PAIRS // max(len(events), 1), 10 * USERS_PER_EVENT)
        invited = np.zeros(history.n_users, dtype=bool)
        invited[_top(np.arange(history.n_users), activity, most)] = True
        return cls(trend, is_open, upcoming, trending, events, np.ones_like(invited), invited)

    @property
    def per_user(self) -> Ints:
        return np.asarray(TRENDING * self.asked + len(self.events) * self.invited)

    def within(self, users: Ints, items: Ints) -> Self:
        """Numbered as these users and items are. -1 is one that is never a candidate.

        `items` has all of the trending ones and the events.
        """
        order = np.argsort(items)
        trending, events = (
            order[items.searchsorted(some, sorter=order)] for some in (self.trending, self.events)
        )
        return self._replace(
            trend=lookup(self.trend, items, 0),
            open=lookup(self.open, items, False),
            upcoming=lookup(self.upcoming, items, False),
            trending=trending,
            events=events,
            asked=lookup(self.asked, users, False),
            invited=lookup(self.invited, users, False),
        )

    def of(self, history: History, users: slice, exposed: Pairs) -> tuple[Pairs, Pairs]:
        """Items that friends did, are trending or caught the user's eye; and the other events."""
        everyone = np.arange(users.start, users.stop)
        exposed = _undecided(history, exposed, self.open[exposed.item])
        trending = _unexposed(history, everyone[self.asked[users]], self.trending)
        events = _unexposed(history, everyone[self.invited[users]], self.events)
        user, item = history.interested
        rows = slice(*user.searchsorted([users.start, users.stop]))
        noticed = exposures.of_pairs(history, user[rows], item[rows])
        wanted = self.asked[noticed.user] & self.open[noticed.item] & (noticed.count == 0)
        noticed = noticed.take(wanted & ~np.isin(noticed.item, self.trending))
        events = events.take(~history.is_interested(events.user, events.item))
        return Pairs.concat([exposed, trending, noticed]), events


def _unexposed(history: History, users: Ints, items: Ints) -> Pairs:
    pairs = exposures.of_pairs(history, np.repeat(users, len(items)), np.tile(items, len(users)))
    return _undecided(history, pairs, pairs.count == 0)


def _undecided(history: History, pairs: Pairs, among: Bools) -> Pairs:
    declined = history.declined(pairs.user, pairs.item)
    return pairs.take(among & (pairs.adopted == NEVER) & ~declined)


def _top(rows: Ints, score: Floats, count: int) -> Ints:
    return rows[np.argsort(-score[rows], kind="stable")[:count]]
