"""Each item's first actions in order of time, and questions about what follows a part of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.history import History, pair_codes
from swaygraph.utils.arrays import Floats, Ints, lookup, mix, rank_within

PIECE = 200  # a longer cascade is read in pieces of this many events, each from a fresh start


class Queries(NamedTuple):
    """Will `user` join `item`'s cascade, whose first `seen` events are all there is at `now`?"""

    item: Ints
    seen: Ints
    user: Ints
    now: Ints


class Timeline:
    """A row per event. Equal times go by a hash, so that the order of ids gives nothing away."""

    def __init__(self, history: History, seed: int = 0) -> None:
        self.history = history
        user, item, time = history.actions
        chance = mix(history.user_keys[user], history.item_keys[item], seed)
        order = np.lexsort((chance, time, item))
        self.user, self.item = user[order], item[order]
        # Undated actions come first, when the dated ones begin.
        self.time = np.maximum(time[order], min(history.began, history.as_of - 1))
        self.start = history.cascade_start
        self.size = np.diff(self.start)
        self.position = rank_within(self.item)
        self.age = self.time - self.time[self.start[self.item]]
        self.gap = np.where(self.position > 0, np.diff(self.time, prepend=0), 0)

    def at_present(self, user: Ints, item: Ints) -> Queries:
        now = np.full(len(user), self.history.as_of)
        return Queries(item, lookup(self.size, item, 0), user, now)

    def after(self, event: Ints, user: Ints) -> Queries:
        """At the very moment of some events."""
        return Queries(self.item[event], self.position[event] + 1, user, self.time[event])

    def last(self, queries: Queries) -> Ints:
        """The last event that each query has seen, or -1."""
        return np.where(queries.seen > 0, self.start[queries.item] + queries.seen - 1, -1)

    def clock(self, queries: Queries) -> tuple[Ints, Ints]:
        """The cascade's age at each query, and how long it has been silent: ever, if empty."""
        last = self.last(queries)
        silence = np.maximum(queries.now - lookup(self.time, last, self.history.began), 0)
        return lookup(self.age, last, 0) + silence, silence

    def active_friends(self, queries: Queries) -> Floats:
        """A hub is asked about after each of its friends, so each pair is looked up only once."""
        pair, distinct = pd.factorize(pair_codes(queries.user, queries.item))
        example = np.empty(len(distinct), dtype=np.int64)
        example[pair] = np.arange(len(pair))
        pairs = exposures.of_pairs(self.history, queries.user[example], queries.item[example])
        latest = lookup(self.time, self.last(queries), np.iinfo(np.int64).min)
        times, when = np.unique(pairs.time, return_inverse=True)
        acted = np.sort(pair_codes(pairs.pair, when))
        until = acted.searchsorted(pair_codes(pair, times.searchsorted(latest, "right")))
        return np.asarray(until - pairs.start[pair], dtype=float)


def log_time(length: Ints | Floats) -> Floats:
    """About -1 for no time at all, 0 for five minutes, 1 for a day and 2 for a year."""
    return np.asarray(np.log1p(np.maximum(length, 0) / 1000) / 5.7 - 1, dtype=np.float32)
