"""The pairs that a refresh scores: users times items is far too many."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History, pair_codes
from swaygraph.history.trends import recent_activity
from swaygraph.models.base import Forecaster
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Bools, Floats, Ints, lookup, run_starts, spans

USERS_PER_EVENT = 100
TRENDING = 25
EVENT_PAIRS = 5_000_000
_USUAL_PAIRS = 100  # for a user, beside friends' items and events. It only sizes the blocks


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
        return np.asarray(_USUAL_PAIRS * self.asked + len(self.events) * self.invited)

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

    def of(self, forecaster: Forecaster, users: Ints, exposed: Pairs, horizon: int) -> Pairs:
        """The pairs of some users, given all of their `exposed` ones."""
        history = forecaster.history
        retrieved = forecaster.retrieve(users, horizon)
        # A model that retrieves has weighed what friends did, but an event needs its audience too.
        whole = self.open if retrieved is None else self.upcoming
        asked, invited = users[self.asked[users]], users[self.invited[users]]
        user, item = history.interested
        noticed = spans(first := user.searchsorted(asked), user.searchsorted(asked + 1) - first)
        codes = np.concatenate(
            [
                pair_codes(asked[:, None], self.trending).ravel(),
                pair_codes(invited[:, None], self.events).ravel(),
                pair_codes(user[noticed], item[noticed]),
                *([pair_codes(*retrieved)] if retrieved else []),
            ]
        )
        codes.sort()
        codes = codes[run_starts(codes)]
        others = exposures.of_pairs(history, codes >> 32, codes & 0xFFFFFFFF)
        wanted = self.open[others.item] & ~(whole[others.item] & (others.count > 0))
        parts = (exposed, whole[exposed.item]), (others, wanted)
        return Pairs.concat([_undecided(history, *part) for part in parts])


def _undecided(history: History, pairs: Pairs, among: Bools) -> Pairs:
    pairs = pairs.take(among & (pairs.adopted == NEVER))
    declined = history.declined(pairs.user, pairs.item)
    return pairs.take(~declined) if declined.any() else pairs


def _top(rows: Ints, score: Floats, count: int) -> Ints:
    return rows[np.argsort(-score[rows], kind="stable")[:count]]
