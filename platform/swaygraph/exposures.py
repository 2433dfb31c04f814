"""Exposures: a friend did an item, while the tie existed, before the user did.

This is the only place that computes them. A large graph has too many to hold, so they come in
blocks of target users, or for chosen pairs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from swaygraph.arrays import Array, Bools, Ints, cut, offsets, spans
from swaygraph.history import Actions, History, Ties
from swaygraph.jit import kernel
from swaygraph.times import NEVER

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

    def without_each(self) -> Self:
        """A row per exposure: its pair, as it would be without that exposure."""
        copies = self.take(self.pair)
        kept = np.ones(len(copies.tie), dtype=bool)
        kept[copies.start[:-1] + np.arange(len(self.tie)) - self.start[self.pair]] = False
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
    for users in user_blocks(history):
        yield of_users(history, users, equal_times=equal_times)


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
    most = 0
    for tie in range(tie_start[first_user], tie_start[end_user]):
        most += action_start[ties.source[tie] + 1] - action_start[ties.source[tie]]
    users, items = np.empty(most, np.int32), np.empty(most, np.int32)
    adopted, counts = np.empty(most, np.int64), np.zeros(most, np.int64)
    found = np.empty((most, 3), np.int64)
    own_time, pair_of = np.full(len(closes), NEVER), np.full(len(closes), -1)
    n_pairs = n_found = 0

    for user in range(first_user, end_user):
        first_pair = n_pairs
        for own in range(action_start[user], action_start[user + 1]):
            own_time[actions.item[own]] = actions.time[own]
        for tie in range(tie_start[user], tie_start[user + 1]):
            friend, since, until = ties.source[tie], ties.since[tie], ties.until[tie]
            for action in range(action_start[friend], action_start[friend + 1]):
                item, time = actions.item[action], actions.time[action]
                if _exposes(time, since, until, own_time[item], closes[item], equal_times):
                    if pair_of[item] < first_pair:
                        pair_of[item] = n_pairs
                        users[n_pairs], items[n_pairs] = user, item
                        adopted[n_pairs] = own_time[item]
                        n_pairs += 1
                    counts[pair_of[item]] += 1
                    found[n_found, 0] = pair_of[item]
                    found[n_found, 1] = tie
                    found[n_found, 2] = time
                    n_found += 1
        for own in range(action_start[user], action_start[user + 1]):
            own_time[actions.item[own]] = NEVER

    counts = counts[:n_pairs]
    slot = np.cumsum(counts) - counts
    by_tie, by_time = np.empty(n_found, np.int64), np.empty(n_found, np.int64)
    for row in range(n_found):
        pair = found[row, 0]
        by_tie[slot[pair]] = found[row, 1]
        by_time[slot[pair]] = found[row, 2]
        slot[pair] += 1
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
