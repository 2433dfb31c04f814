"""When a past action was likely: by the calendar, its item's fashion and its user's habits."""

import numpy as np

from swaygraph.history.history import History
from swaygraph.times import DAY
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, cut, offsets, run_starts, sort_order
from swaygraph.utils.jit import kernel

BANDWIDTHS = np.array([0.01, 0.1, 1.0, 4.0, 10.0, 25.0, 80.0])  # days
ADJUSTED_BANDWIDTHS = np.array([4.0, 15.0])
_PERIODS = 24
_AT_ONCE = 50_000


class Clock:
    """Each action's `day` since the log began, and when its item `opens` and `ends`."""

    def __init__(self, history: History) -> None:
        _, item, time = history.actions
        self.span, self.resolution = history.span / DAY, history.resolution / DAY
        start = history.as_of / DAY - self.span
        ends = (np.minimum(history.closes, history.as_of) / DAY - start).clip(0, self.span)
        self.opens, self.ends = (history.opens / DAY - start).clip(0, ends)[item], ends[item]
        self.day = (time / DAY - start).clip(self.opens, self.ends)
        self.dated = time >= history.began

    def calendar(self) -> Floats:
        """The density of all actions over time, within each item's open period."""
        counts, edges = np.histogram(self.day[self.dated], _PERIODS, (0, self.span))
        shares = (counts + 1) / (counts + 1).sum()
        below = offsets(counts + 1) / (counts + 1).sum()
        while_open = np.interp(self.ends, edges, below) - np.interp(self.opens, edges, below)
        density = shares[np.minimum(self.day / edges[1], _PERIODS - 1).astype(int)] / edges[1]
        return np.asarray(density / np.maximum(while_open, density / 24), np.float32)


class Smoother:
    """For each action, the others of its group, weighted by how near in time they are."""

    def __init__(self, clock: Clock, group: Ints, day: Floats, bandwidths: Floats) -> None:
        self._order = order = sort_order(group, day).astype(np.int32)
        self._start = np.append(np.flatnonzero(run_starts(group[order])), len(order))
        self._day, self._bandwidths = day[order].astype(np.float32), bandwidths
        self._before, self._after = (
            gap.astype(np.float32)[order] for gap in (day - clock.opens, clock.ends - day)
        )
        # On a coarse clock, a narrow kernel has all of its weight on one tick.
        tick = clock.resolution / 2
        self._widths = tick / np.tanh(tick / bandwidths)

    def densities(self, weight: Floats, out: Floats) -> None:
        """Into a column per bandwidth. Each action's kernel adds up to its weight."""

        def of_groups(groups: slice) -> None:
            start = self._start[groups.start : groups.stop + 1]
            rows = slice(start[0], start[-1])
            mass = _mass(self._before[rows], self._after[rows], self._bandwidths) * self._widths
            each = (weight[self._order[rows], None] / mass).astype(np.float32)
            out[self._order[rows]] = _sums(
                start - start[0], self._day[rows], each, self._bandwidths
            )

        threads.each(of_groups, cut(np.diff(self._start), _AT_ONCE))


def without_earliness(history: History, clock: Clock) -> Floats:
    """Each action's day, less how much later than others its user usually does an item."""
    user, item, _ = history.actions
    others = np.bincount(item, clock.dated)[item] - clock.dated
    usual = (np.bincount(item, clock.day * clock.dated)[item] - clock.day) / np.maximum(others, 1)
    weight = clock.dated * others / (others + 1)
    late = weight * (clock.day - usual)
    total, count = (np.bincount(user, x)[user] - x for x in (late, weight))
    # Shrunk as far as a user's other actions foretell this one's lateness.
    guess = total / (count + 5)
    slope = np.clip(guess @ late / (guess**2 @ weight + 1e-9), 0, 1.2)
    return np.asarray((clock.day - slope * guess).clip(clock.opens, clock.ends))


def busy_spells(history: History, clock: Clock) -> Floats:
    """How many times busier the user was then than the times of their items' others suggest."""
    position = (clock.day / clock.span * _PERIODS).clip(0, _PERIODS - 1e-6).astype(np.int32)
    near = np.abs(np.subtract.outer(*[np.arange(_PERIODS)] * 2))
    smooth = np.exp(-(near**2) / 4).astype(np.float32)
    item = history.actions.item
    counts = np.zeros((history.n_items, _PERIODS), np.float32)
    np.add.at(counts, (item[clock.dated], position[clock.dated]), 1)
    return _spells(history.action_start, item, np.where(clock.dated, position, -1), counts, smooth)


@kernel
def _spells(start: Ints, item: Ints, period: Ints, counts: Floats, smooth: Floats) -> Floats:
    ratio = np.ones(len(item), np.float32)
    usual = counts.sum(axis=0) / (counts.sum() + 1e-9)
    for user in range(len(start) - 1):
        # The first turn adds up all of the user's actions, and the second leaves out each.
        seen, expected = np.zeros((2, _PERIODS))
        for turn in range(2):
            for action in range(start[user], start[user + 1]):
                at, row = period[action], counts[item[action]]
                if at < 0:
                    continue
                scale = 1 / (row.sum() - 0.5)
                own = others = all_seen = 0.0
                for k in range(_PERIODS):
                    share = (row[k] - (k == at) + 0.5 * usual[k]) * scale
                    if turn == 0:
                        expected[k] += share
                    else:
                        own += smooth[at, k] * share
                        others += smooth[at, k] * expected[k]
                        all_seen += smooth[at, k] * seen[k]
                if turn == 0:
                    seen[at] += 1
                else:
                    ratio[action] = all_seen / (others - own + 1)  # it counts for the prior's one
    return ratio


@kernel
def _mass(before: Floats, after: Floats, bandwidths: Floats) -> Floats:
    """How much of each kernel, of 2 in all, falls while its item was open."""
    mass = np.full((len(before), len(bandwidths)), 2, np.float32)
    for row in range(len(before)):
        for b in range(len(bandwidths)):
            for gap in (before[row], after[row]):
                if gap < 8 * bandwidths[b]:
                    mass[row, b] -= np.exp(np.float32(-gap / bandwidths[b]))
            mass[row, b] = max(mass[row, b], 0.05)
    return mass


@kernel
def _sums(start: Ints, day: Floats, weight: Floats, bandwidths: Floats) -> Floats:
    sums, fade = np.empty_like(weight), np.empty_like(weight)
    near = np.empty(len(bandwidths))
    for group in range(len(start) - 1):
        first, end = start[group], start[group + 1]
        near[:] = 0
        for k in range(first, end):
            gap = day[max(k - 1, first)] - day[k]
            for b in range(len(near)):
                fade[k, b] = np.exp(np.float32(max(gap / bandwidths[b], -30)))
                sums[k, b] = near[b] * fade[k, b]
                near[b] = near[b] * fade[k, b] + weight[k, b]
        near[:] = 0
        for k in range(end - 1, first - 1, -1):
            for b in range(len(near)):
                sums[k, b] += near[b]
                near[b] = (near[b] + weight[k, b]) * fade[k, b]
    return sums
