"""Who came after whom in other cascades, as features of a user at a point in this one.

As each user joins, their earlier appearances are looked up, and those who joined near them there
are credited. Credit fades as the cascade goes on. A cascade never counts toward its own features.
"""

from typing import NamedTuple

import numpy as np

from swaygraph.history.history import pair_codes
from swaygraph.models.cascades.timeline import PIECE, Queries, Timeline, log_time
from swaygraph.utils.arrays import Array, Bools, Floats, Ints, find, lookup, offsets
from swaygraph.utils.jit import kernel

_APPEARANCES, _REACH = 40, 40  # per user, the latest; and events to either side of each
# Per channel, how much credit is left after one more event. The last two are friends'.
_KEPT = np.array([0.25, 0.75, 0.8, 0.8, 0.97, 0.6, 0.92, 0.6, 1.0])
_FADES = (_KEPT ** np.arange(PIECE + 1)[:, None]).astype(np.float32)
_CHANNELS = len(_KEPT)
_SCALES = np.array([300, 300, 300, 300, 300, 30, 30, 10, 3], dtype=np.float32)
_NEAR, _WIDE = (np.exp(-np.arange(_REACH + 1) / s).astype(np.float32) for s in (1.5, 12))
WIDTH = 3 + _CHANNELS + 3


class PastCascades(NamedTuple):
    """The cascades that a model was fitted on. Users are numbered as in its `user_key`."""

    item_key: Array
    start: Ints
    user: Ints
    age: Ints
    time: Ints

    @classmethod
    def of(cls, timeline: Timeline, user_key: Array) -> "PastCascades":
        history = timeline.history
        user = find(user_key, history.user_keys)[timeline.user].astype(np.int32)
        return cls(history.item_keys, timeline.start, user, timeline.age, timeline.time)


class _Index(NamedTuple):
    """The remembered events and the cascades in hand, with users numbered as in the history."""

    start: Ints
    user: Ints
    cascade: Ints
    appearance_start: Ints
    appearance: Ints
    event_traits: Floats
    user_traits: Floats
    remembered_as: Ints
    is_remembered: Bools
    joiner: Ints
    joiner_start: Ints
    follower_start: Ints
    time: Ints
    follower: Ints
    since: Ints
    until: Ints


class _Walk(NamedTuple):
    """`clock` is [the current item, the last event taken in, a count of steps].

    Only the users who are asked about are credited. `wanted` has their remembered events,
    `wanted_before` how many of those come before each event, and `asked` the range they lie in.
    """

    wanted: Ints
    wanted_before: Ints
    asked: Ints
    clock: Ints
    credit: Floats
    touched: Ints
    likeness: Floats
    liked: Ints
    traits: Floats


class Cooccurrence:
    def __init__(self, past: PastCascades, user_key: Array, timeline: Timeline) -> None:
        self._timeline = timeline
        history = timeline.history
        # Those whom this history lacks share one last row.
        count = history.n_users + 1
        here = np.full(len(user_key), count - 1, np.int32)
        known_as = find(user_key, history.user_keys)
        here[known_as[known_as >= 0]] = np.flatnonzero(known_as >= 0)
        user, size = here[past.user], np.diff(past.start)
        cascade = np.repeat(np.arange(len(size)), size)
        position = np.arange(len(user)) - past.start[cascade]
        traits = np.column_stack([np.ones(len(user)), np.log1p(position), log_time(past.age)])
        by_user = np.column_stack([np.bincount(user, trait, count) for trait in traits.T])
        by_user[-1] = 0
        by_key = np.argsort(past.item_key)
        remembered_as = lookup(by_key, find(past.item_key[by_key], history.item_keys), -1)
        joins = pair_codes(remembered_as[timeline.item], timeline.user)
        by_source = np.argsort(history.ties.source, kind="stable")
        self._index = _Index(
            past.start,
            user,
            cascade,
            offsets(np.bincount(user, minlength=count)),
            np.lexsort((-past.time, user)),
            traits,
            by_user.astype(float),
            remembered_as,
            find(np.sort(pair_codes(cascade, user)), joins) >= 0,
            timeline.user,
            timeline.start,
            offsets(np.bincount(history.ties.source, minlength=count)),
            timeline.time,
            *(column[by_source] for column in history.ties[1:]),
        )

    def features(self, queries: Queries) -> Floats:
        """[queries, WIDTH]: the user's habits, their credit, and where the cascade has got to."""
        timeline = self._timeline
        last = timeline.last(queries)
        order = np.argsort(last, kind="stable")
        columns = (c.astype(np.int64) for c in (queries.item, last, queries.user))
        found = _describe(self._index, self._fresh_walk(queries.user), order, *columns)
        place, age = np.log1p(queries.seen), log_time(lookup(timeline.age, last, 0))
        context = place, age, log_time(lookup(timeline.gap, last, 0))
        found[:, -3:] = np.column_stack(context)
        found[:, 1] -= place
        found[:, 2] -= age
        return found

    def negatives(self, event: Ints, count: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """After each of some sorted events, users drawn mostly from those with credit, and the
        number of times that each was expected to be drawn. Both are [events, 1 + count], and the
        first column is the user who really came next.
        """
        item, draws = self._timeline.item[event].astype(np.int64), rng.random(len(event))
        walk = self._fresh_walk(np.arange(len(self._index.user_traits)))
        return _draw_negatives(self._index, walk, item, event, count, draws)

    def _fresh_walk(self, asked: Ints) -> _Walk:
        users, cascades = len(self._index.user_traits), len(self._index.start)
        is_asked = np.zeros(users, dtype=bool)
        is_asked[asked] = True
        wanted = is_asked[self._index.user]
        return _Walk(
            np.flatnonzero(wanted),
            offsets(wanted),
            np.array([asked.min(initial=users), asked.max(initial=0) + 1], np.int64),
            np.array([-1, -1, PIECE]),
            np.zeros((users, _CHANNELS), np.float32),
            np.zeros(users, np.int64),
            np.zeros(cascades, np.float32),
            np.zeros(cascades, np.int64),
            self._index.user_traits.copy(),
        )


@kernel
def _go_to(index: _Index, walk: _Walk, item: int, last: int) -> None:
    """Take in the events of `item` up to `last`, from the start of its piece."""
    clock = walk.clock
    if last < 0:
        clock[2] += PIECE
        return
    if item != clock[0]:
        for which, sign in ((clock[0], 1.0), (item, -1.0)):
            own = index.remembered_as[which] if which >= 0 else -1
            low, high = index.start[max(own, 0)], index.start[own + 1]
            for event in walk.wanted[walk.wanted_before[low] : walk.wanted_before[high]]:
                for trait in range(3):
                    walk.traits[index.user[event], trait] += sign * index.event_traits[event, trait]
    first = last - (last - index.joiner_start[item]) % PIECE
    if item != clock[0] or clock[1] < first:
        clock[0], clock[1] = item, first - 1
        clock[2] += PIECE  # which fades all credit away
    while clock[1] < last:
        clock[1] += 1
        clock[2] += 1
        _take_in(index, walk, index.remembered_as[item], clock[1])


@kernel
def _take_in(index: _Index, walk: _Walk, own: int, event: int) -> None:
    joiner, step, credit, touched = index.joiner[event], walk.clock[2], walk.credit, walk.touched
    first = index.appearance_start[joiner]
    end = min(index.appearance_start[joiner + 1], first + _APPEARANCES)
    elsewhere = index.user_traits[joiner, 0] - index.is_remembered[event]
    share = np.float32(1 / (min(elsewhere, _APPEARANCES) + 1))
    for appearance in index.appearance[first:end]:
        cascade = index.cascade[appearance]
        if cascade == own:
            continue
        low, high = index.start[cascade], index.start[cascade + 1]
        idle = step - walk.liked[cascade]
        before = walk.likeness[cascade] * _FADES[idle, 6] if idle < PIECE else 0.0
        walk.likeness[cascade], walk.liked[cascade] = before + np.sqrt(share), step
        loose = np.float32(1 / np.sqrt(high - low))
        alike = np.float32(before * share)
        low, high = max(low, appearance - _REACH), min(high, appearance + _REACH + 1)
        for k in range(walk.wanted_before[low], walk.wanted_before[high]):
            user, apart = index.user[walk.wanted[k]], walk.wanted[k] - appearance
            _fade(credit, touched, step, user)
            if apart > 0:
                credit[user, 0] += share * _NEAR[apart]
                credit[user, 1] += share * _NEAR[apart]
                credit[user, 2] += share * _WIDE[apart]
                credit[user, 5] += alike * _WIDE[apart]
            else:
                credit[user, 3] += share * _WIDE[-apart]
            credit[user, 4] += share * loose
            credit[user, 6] += alike * loose
    first = index.follower_start[joiner]
    followers = index.follower[first : index.follower_start[joiner + 1]]
    low, high = np.searchsorted(followers, walk.asked[0]), np.searchsorted(followers, walk.asked[1])
    for tie in range(first + low, first + high):
        if index.since[tie] <= index.time[event] < index.until[tie]:
            _fade(credit, touched, step, index.follower[tie])
            credit[index.follower[tie], 7] += 1
            credit[index.follower[tie], 8] += 1


@kernel
def _fade(credit: Floats, touched: Ints, step: int, user: int) -> None:
    """Credit fades only when it is next touched."""
    idle = step - touched[user]
    if idle:
        touched[user] = step
        for channel in range(_CHANNELS):
            credit[user, channel] *= _FADES[idle, channel] if idle < PIECE else 0.0


@kernel
def _describe(
    index: _Index, walk: _Walk, order: Ints, item: Ints, last: Ints, user: Ints
) -> Floats:
    found = np.zeros((len(order), WIDTH), np.float32)
    for k in range(len(order)):
        query, who = order[k], user[order[k]]
        if k == 0 or last[query] != last[order[k - 1]]:
            _go_to(index, walk, item[query], last[query])
        count = max(walk.traits[who, 0], 0.0) if who >= 0 else 0.0
        found[query, 0] = np.log(max(count, 1.0))
        found[query, 1] = (walk.traits[who, 1] * (count > 0) + 3.0) / (count + 1)
        found[query, 2] = (walk.traits[who, 2] * (count > 0) + 1.0) / (count + 1)
        if who >= 0 and walk.clock[2] - walk.touched[who] < PIECE:
            _fade(walk.credit, walk.touched, walk.clock[2], who)
            for channel in range(_CHANNELS):
                found[query, 3 + channel] = np.log1p(_SCALES[channel] * walk.credit[who, channel])
    return found


@kernel
def _draw_negatives(
    index: _Index, walk: _Walk, item: Ints, event: Ints, count: int, draws: Floats
) -> tuple[Ints, Floats]:
    users = len(walk.touched) - 1
    negative, expected = (
        np.zeros((len(event), count + 1), np.int64),
        np.ones((len(event), count + 1)),
    )
    weight = np.empty(users)
    for k in range(len(event)):
        _go_to(index, walk, item[k], event[k])
        total = 0.0
        for user in range(users):
            idle = walk.clock[2] - walk.touched[user]
            weight[user] = (walk.traits[user, 0] + 3) / (len(index.user) + 3 * users)
            if idle < PIECE:
                weight[user] += 0.02 * walk.credit[user, 2] * _FADES[idle, 2]
                weight[user] += 0.02 * walk.credit[user, 4] * _FADES[idle, 4]
            total += weight[user]
        # Systematic sampling: evenly spaced marks along the users' weights.
        spacing, passed, drawn = total / count, 0.0, 0
        for user in range(users):
            passed += weight[user]
            while drawn < count and passed > (drawn + draws[k]) * spacing:
                drawn += 1
                negative[k, drawn], expected[k, drawn] = user, weight[user] / spacing
        negative[k, 0] = index.joiner[event[k] + 1]
    return negative, expected
