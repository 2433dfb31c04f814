"""Labelled queries from past cascades."""

from typing import NamedTuple

import numpy as np

from swaygraph.models.cascades.timeline import Queries, Timeline
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Bools, Floats, Ints, take


class Samples(NamedTuple):
    """Does the user join within `length` of now? Sampling has multiplied the odds by `boost`."""

    item: Ints
    seen: Ints
    user: Ints
    now: Ints
    length: Ints
    label: Bools
    boost: Floats

    @property
    def queries(self) -> Queries:
        return Queries(*self[:4])


def moments(timeline: Timeline, event: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """A time from each event until the next, and the time at which its cascade was last watched."""
    history, item = timeline.history, timeline.item[event]
    end = np.maximum(np.minimum(history.closes[item], history.as_of), timeline.time[event])
    is_last = timeline.position[event] + 1 == timeline.size[item]
    following = np.where(is_last, end, timeline.time[np.where(is_last, event, event + 1)])
    silence = (following - timeline.time[event]) * rng.random(len(event)) ** 2
    return timeline.time[event] + silence.astype(np.int64), end


def waits(timeline: Timeline, rng: np.random.Generator) -> Ints:
    """A sample of the times from one event to a later one of the same cascade."""
    left = timeline.size[timeline.item] - timeline.position - 1
    event = np.flatnonzero(left)
    later = event + 1 + rng.integers(0, left[event])
    return np.append(np.maximum(timeline.time[later] - timeline.time[event], 1), 1)


def paired_samples(
    timeline: Timeline, event: Ints, negatives: int, rng: np.random.Generator
) -> Samples:
    """After each event, one user who joins within some horizon, if any does, and some who do not.

    All are asked at the same time about the same horizon, so the time fields give nothing away.
    """
    now, end = moments(timeline, event, rng)
    length = np.minimum(rng.choice(waits(timeline, rng), len(event)), end - now)
    item = timeline.item[event]
    # Time is sorted within each cascade, so one search over (item, rank of time) finds the end.
    times = np.unique(timeline.time)
    codes = timeline.item.astype(np.int64) * len(times) + times.searchsorted(timeline.time)
    until = item.astype(np.int64) * len(times) + times.searchsorted(now + length, "right")
    joiners = codes.searchsorted(until) - event - 1
    joiner = timeline.user[event + np.where(joiners, 1 + rng.integers(0, joiners.clip(1)), 0)]

    n_users = timeline.history.n_users
    user = np.column_stack([joiner, rng.integers(0, n_users, (len(event), negatives))])
    first = np.broadcast_to(np.arange(negatives + 1) == 0, user.shape).ravel()
    row, user = np.repeat(np.arange(len(event)), negatives + 1), user.ravel()
    outside = timeline.history.adoption_time(user, item[row]) > (now + length)[row]
    boost = n_users / negatives / joiners.clip(1)
    seen = timeline.position[event] + 1
    samples = Samples(item[row], seen[row], user, now[row], length[row], first, boost[row])
    return take(samples, np.where(first, joiners[row] > 0, outside) & (length[row] > 0))


def paper_samples(
    timeline: Timeline, event: Ints, negatives: int, rng: np.random.Generator
) -> Samples:
    """The paper's: the next adopter at no delay (no), at their own time and at the horizon (yes);
    and users who never join, at no delay or, after the last event, at the horizon (no).
    """
    history, item = timeline.history, timeline.item[event]
    to_horizon = history.as_of - timeline.time[event]
    is_last = timeline.position[event] + 1 == timeline.size[item]
    followed = event[~is_last]
    follower, own_time = timeline.user[followed + 1], timeline.gap[followed + 1]
    row = np.repeat(np.arange(len(event)), negatives)
    other = rng.integers(0, history.n_users, len(row))
    never = history.adoption_time(other, item[row]) == NEVER
    groups = [
        (followed, follower, 0 * own_time, False),
        (followed, follower, own_time, True),
        (followed, follower, to_horizon[~is_last], True),
        (event[row[never]], other[never], (to_horizon * is_last)[row[never]], False),
    ]
    parts = [
        (*timeline.after(after, user), length, np.full(len(user), label), np.ones(len(user)))
        for after, user, length, label in groups
    ]
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))
