"""Ties where there is no list of friends: from interactions, or from doing things together.

Each is mutual, and begins just after its evidence is complete. An action exposes only along a tie
that is already there, so that evidence is never used again as influence.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swaygraph.history.history import Actions, History, Ties, pair_codes
from swaygraph.times import ALWAYS, NEVER
from swaygraph.utils.arrays import (
    Floats,
    Ints,
    find,
    mix,
    offsets,
    rank_within,
    run_starts,
    sort_order,
    take,
)

_NEIGHBOURS = 10  # each action is compared with so many before it, however large its item is
_FEWEST_ITEMS = 3
_FALSE_TIES = 0.05  # for each user, if people chose their items independently


class Interactions(NamedTuple):
    """`item` is -1, unless the user invited the other to it."""

    user: Ints = np.zeros(0, np.int32)
    other: Ints = np.zeros(0, np.int32)
    item: Ints = np.zeros(0, np.int32)
    time: Ints = np.zeros(0, np.int64)


def from_interactions(history: History, interactions: Interactions) -> Ties:
    """A tie from each pair's first interaction.

    If that was an invitation, and one of the two went on to do its item first, the tie begins
    after that action: they were tied because of this item, so it can show nothing about them.
    """
    rows = take(interactions, interactions.time < history.as_of)
    codes = _either_way(rows.user, rows.other)
    order = sort_order(codes, rows.time)
    rows, codes = take(rows, order), codes[order]
    first = np.flatnonzero(run_starts(codes))
    began = np.repeat(rows.time[first], np.diff(first, append=len(codes)))
    done = np.minimum(*(history.adoption_time(end, rows.item) for end in rows[:2]))
    complete = np.where((rows.time == began) & (done < NEVER), np.maximum(done, began), began)
    return _both_ways(codes[first], np.maximum.reduceat(complete, first))


def from_co_attendance(history: History) -> Ties:
    """A tie for each pair that has done the same items, close in order, too often for chance."""
    from scipy.special import gammainc

    actions = take(history.actions, history.actions.time > ALWAYS)
    # Equal times are in an order of each item's own, or neighbouring ids would always meet.
    draw = mix(history.user_keys[actions.user], history.item_keys[actions.item]) >> np.uint64(34)
    actions = take(actions, sort_order(actions.item, actions.time, draw))
    before = np.minimum(rank_within(actions.item), _NEIGHBOURS)
    codes, time, count = _repeated_meetings(actions, before)
    chance = gammainc(count, _expected_meetings(actions, before, codes, time))
    active = np.searchsorted(np.sort(_first_times(actions)), time, side="right")
    beyond = np.flatnonzero(chance < _FALSE_TIES / active)
    beyond = beyond[run_starts(codes[beyond])]
    return _both_ways(codes[beyond], time[beyond])


def added(history: History, derived: list[Ties]) -> History:
    """A loaded tie stays as it is, even one that has ended."""
    loaded, found = history.ties, Ties(*map(np.concatenate, zip(*derived, strict=True)))
    known = find(pair_codes(loaded.target, loaded.source), pair_codes(found.target, found.source))
    ties = Ties(*map(np.concatenate, zip(loaded, take(found, known < 0), strict=True)))
    codes = pair_codes(ties.target, ties.source)
    order = sort_order(codes, ties.since)
    ties = take(ties, order[run_starts(codes[order])])
    return replace(history, ties=ties, has_derived_ties=True)


def _repeated_meetings(actions: Actions, before: Ints) -> tuple[Ints, Ints, Ints]:
    """The pair, time and running count of each meeting that could make a tie, in that order."""

    def meetings(back: int) -> tuple[Ints, Ints]:
        later = np.flatnonzero(before >= back)
        return _either_way(actions.user[later], actions.user[later - back]), later

    # Nearly all pairs meet once, so the times are gathered only for those that meet often.
    steps, skip = range(1, _NEIGHBOURS + 1), _FEWEST_ITEMS - 1
    codes = np.concatenate([meetings(back)[0] for back in steps])
    codes.sort()
    often, parts = np.unique(codes[skip:][codes[skip:] == codes[:-skip]]), []
    for codes, later in map(meetings, steps):
        kept = find(often, codes) >= 0
        parts.append((codes[kept], actions.time[later[kept]]))
    codes, time = map(np.concatenate, zip(*parts, strict=True))
    order = sort_order(codes, time)
    count = rank_within(codes[order]) + 1
    order = order[count >= _FEWEST_ITEMS]
    return codes[order], time[order], count[count >= _FEWEST_ITEMS]


def _expected_meetings(actions: Actions, before: Ints, codes: Ints, time: Ints) -> Floats:
    """By chance, from how active each of the two was between the later one's start and `time`."""
    ends, moments = (codes >> 32, codes & 0xFFFFFFFF), np.sort(actions.time)
    start = np.maximum(*(_first_times(actions)[end] for end in ends))
    period = moments.searchsorted(start), moments.searchsorted(time, side="right")
    when = pair_codes(actions.user, moments.searchsorted(actions.time))
    order = sort_order(when)
    when, compared = when[order], offsets(before[order])
    spans = [[when.searchsorted(pair_codes(end, edge)) for edge in period] for end in ends]
    done = [last - first for first, last in spans]
    looked = [compared[last] - compared[first] for first, last in spans]
    return np.asarray((looked[0] * done[1] + looked[1] * done[0]) / (period[1] - period[0]))


def _first_times(actions: Actions) -> Ints:
    first = np.full(actions.user.max(initial=-1) + 1, NEVER)
    np.minimum.at(first, actions.user, actions.time)
    return first


def _either_way(one: Ints, other: Ints) -> Ints:
    return pair_codes(np.minimum(one, other), np.maximum(one, other))


def _both_ways(codes: Ints, complete: Ints) -> Ties:
    ends = np.stack([codes >> 32, codes & 0xFFFFFFFF]).astype(np.int32)
    since = np.tile(complete + 1, 2)
    return Ties(ends.ravel(), ends[::-1].ravel(), since, np.full(len(since), NEVER))
