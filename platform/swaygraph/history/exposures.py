"""Exposures: a friend did an item, while the tie existed, before the user did.

This is the only place that computes them. A large graph has too many to hold, so they come in
blocks of target users, or for chosen pairs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from swaygraph.history.history import Actions, History, Ties
from swaygraph.times import NEVER
from swaygraph.utils import threads
from swaygraph.utils.arrays import Array, Bools, Ints, cut, offsets, spans
from swaygraph.utils.hashing import hash_table, slot
from swaygraph.utils.jit import kernel, prefetch

BLOCK = 500_000


@dataclass(frozen=True, eq=False)
class Pairs:
    """(user, item) pairs, each with its exposures.

    `user`, `item`, `adopted` (a time, or NEVER) and `count` have a row per pair. `tie` (a row of
    History.ties) and `time` (when the friend acted) have a row per exposure, grouped by pair.
    """

    user: Ints
    item: Ints
    adopted: Ints
    count: Ints
    tie: Ints
    time: Ints

    def __len__(self) -> int:
        return len(self.user)

    @cached_property
    def start(self) -> Ints:
        """The exposures of pair p are the rows from start[p] to start[p + 1]."""
        return offsets(self.count)

    @cached_property
    def pair(self) -> Ints:
        """The pair that each exposure belongs to."""
        return np.repeat(np.arange(len(self)), self.count)

    def total(self, values: Array) -> Array:
        """The sum, for each pair, of a value per exposure."""
        return np.bincount(self.pair, values, len(self)).astype(float, copy=False)

    def take(self, rows: Array | slice) -> Self:
        count = self.count[rows]
        kept = spans(self.start[:-1][rows], count)
        pairs = self.user[rows], self.item[rows], self.adopted[rows]
        return type(self)(*pairs, count, self.tie[kept], self.time[kept])

    def keep_exposures(self, kept: Bools) -> Self:
        """The same pairs, with only some of their exposures."""
        count = np.bincount(self.pair[kept], minlength=len(self))
        return type(self)(
            self.user, self.item, self.adopted, count, self.tie[kept], self.time[kept]
        )

    def without_each(self, rows: Ints) -> Self:
        """For each of some exposures, its pair as it would be without that one."""
        copies = self.take(self.pair[rows])
        kept = np.ones(len(copies.tie), dtype=bool)
        kept[copies.start[:-1] + rows - self.start[self.pair[rows]]] = False
        return copies.keep_exposures(kept)

    @classmethod
    def unexposed(cls, user: Ints, item: Ints) -> Self:
        none = np.zeros(0, dtype=np.int64)
        return cls(user, item, np.full(len(user), NEVER), np.zeros(len(user), np.int64), none, none)

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        none = np.zeros(0, dtype=np.int32)
        columns = [
            (part.user, part.item, part.adopted, part.count, part.tie, part.time)
            for part in [cls.unexposed(none, none), *parts]
        ]
        return cls(*map(np.concatenate, zip(*columns, strict=True)))


def user_blocks(history: History, size: int = BLOCK, per_user: Ints | int = 1) -> list[slice]:
    """Ranges of users with about `size` exposures each, counting `per_user` more for each user."""
    done = np.diff(history.action_start)[history.ties.source]
    return cut(np.bincount(history.ties.target, done, history.n_users) + per_user, size)


def in_blocks(history: History, *, equal_times: bool = False) -> Iterator[Pairs]:
    return threads.mapped(partial(of_users, history, equal_times=equal_times), user_blocks(history))


def of_users(history: History, users: slice, *, equal_times: bool = False) -> Pairs:
    """Every exposed pair of a range of users, in the order of the users.

    With `equal_times`, two friends who act at the same moment expose each other.
    """
    return Pairs(
        *_enumerate(
            users.start,
            users.stop,
            history.ties,
            history.tie_start,
            history.actions,
            history.action_start,
            history.closes,
            equal_times,
        )
    )


def of_pairs(history: History, user: Ints, item: Ints) -> Pairs:
    """The given pairs, in their order, exposed or not. Unknown users and items are -1."""
    user, item = user.astype(np.int32), item.astype(np.int32)
    adopted = history.adoption_time(user, item)
    found = _look_up(
        user,
        item,
        adopted,
        history.ties,
        history.tie_start,
        history.cascades,
        history.cascade_start,
        history.closes,
    )
    return Pairs(user, item, adopted, *found)


@kernel
def _exposes(time: int, since: int, until: int, adopted: int, closes: int, equal: bool) -> bool:
    # People who attend together are all stamped at closing, or after it.
    in_time = time <= adopted if equal else time < min(adopted, closes)
    return since <= time < until and in_time


@kernel
def _enumerate(
    first_user: int,
    end_user: int,
    ties: Ties,
    tie_start: Ints,
    actions: Actions,
    action_start: Ints,
    closes: Ints,
    equal_times: bool,
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    source, since, until = ties.source, ties.since, ties.until
    done, done_at = actions.item, actions.time
    most = busiest = 0
    for user in range(first_user, end_user):
        seen = 0
        for tie in range(tie_start[user], tie_start[user + 1]):
            seen += action_start[source[tie] + 1] - action_start[source[tie]]
        most += seen
        busiest = max(busiest, min(seen + action_start[user + 1] - action_start[user], len(closes)))
    users, items = np.empty(most, np.int32), np.empty(most, np.int32)
    adopted, counts = np.empty(most, np.int64), np.zeros(most, np.int64)
    found = np.empty((most, 3), np.int64)
    holder, key = hash_table(busiest)
    own_time, pair_of = np.empty(len(key), np.int64), np.empty(len(key), np.int64)
    n_pairs = n_found = 0

    for user in range(first_user, end_user):
        for tie in range(tie_start[user], tie_start[user + 1]):
            prefetch(done, action_start[source[tie]])
            prefetch(done_at, action_start[source[tie]])
            prefetch(done_at, action_start[source[tie]] + 8)
        for own in range(action_start[user], action_start[user + 1]):
            at = slot(holder, key, user, done[own])
            holder[at], key[at], own_time[at], pair_of[at] = user, done[own], done_at[own], -1
        for tie in range(tie_start[user], tie_start[user + 1]):
            for action in range(action_start[source[tie]], action_start[source[tie] + 1]):
                item, time = done[action], done_at[action]
                at = slot(holder, key, user, item)
                if holder[at] != user:
                    holder[at], key[at], own_time[at], pair_of[at] = user, item, NEVER, -1
                if _exposes(time, since[tie], until[tie], own_time[at], closes[item], equal_times):
                    if pair_of[at] < 0:
                        pair_of[at] = n_pairs
                        users[n_pairs], items[n_pairs] = user, item
                        adopted[n_pairs] = own_time[at]
                        n_pairs += 1
                    counts[pair_of[at]] += 1
                    found[n_found, 0] = pair_of[at]
                    found[n_found, 1] = tie
                    found[n_found, 2] = time
                    n_found += 1

    counts = counts[:n_pairs]
    place = np.cumsum(counts) - counts
    by_tie, by_time = np.empty(n_found, np.int64), np.empty(n_found, np.int64)
    for row in range(n_found):
        pair = found[row, 0]
        by_tie[place[pair]] = found[row, 1]
        by_time[place[pair]] = found[row, 2]
        place[pair] += 1
    return users[:n_pairs], items[:n_pairs], adopted[:n_pairs], counts, by_tie, by_time


@kernel
def _look_up(
    users: Ints,
    items: Ints,
    adopted: Ints,
    ties: Ties,
    tie_start: Ints,
    cascades: Actions,
    cascade_start: Ints,
    closes: Ints,
) -> tuple[Ints, Ints, Ints]:
    counts = np.zeros(len(users), np.int64)
    by_tie, by_time = [], []
    for pair in range(len(users)):
        user, item = users[pair], items[pair]
        if user < 0 or item < 0:
            continue
        tie, last_tie = tie_start[user], tie_start[user + 1]
        action, last_action = cascade_start[item], cascade_start[item + 1]
        # Each sorted list leaps to the other's head, so a hub or a hit item costs a logarithm.
        while tie < last_tie and action < last_action:
            friend, adopter = ties.source[tie], cascades.user[action]
            if friend < adopter:
                tie = _first_at_least(ties.source, tie + 1, last_tie, adopter)
            elif adopter < friend:
                action = _first_at_least(cascades.user, action + 1, last_action, friend)
            else:
                time, since, until = cascades.time[action], ties.since[tie], ties.until[tie]
                if _exposes(time, since, until, adopted[pair], closes[item], False):
                    counts[pair] += 1
                    by_tie.append(tie)
                    by_time.append(time)
                tie += 1
    return counts, np.array(by_tie), np.array(by_time)


@kernel
def _first_at_least(values: Ints, low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low
