"""How likely each past action was with no influence at all.

People do what everyone, their community, their friends' friends and their friends do, around the
time that others do it. This looks both ways in time, which is what tells it from influence. It
counts each other action as far as that was the person's own idea, and never the action in hand.
"""

from typing import NamedTuple

import numpy as np

from swaygraph.history.history import pair_codes
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.sway.sparse import Rows, product_at, row_totals
from swaygraph.times import DAY
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, batches, cut, run_starts, sort_order
from swaygraph.utils.jit import kernel

BANDWIDTHS = np.array([0.1, 1.0, 4.0, 10.0, 25.0, 80.0])  # days
_SOURCES = 5  # anything, everyone, community, friends of friends, friends
_AT_ONCE = 50_000


class Mix(NamedTuple):
    """How much each source of items counts, and each bandwidth of time, the calendar's first."""

    sources: Floats = np.full(_SOURCES, 1 / _SOURCES)
    times: Floats = np.full(len(BANDWIDTHS) + 1, 1 / (len(BANDWIDTHS) + 1))


class Parts(NamedTuple):
    """For each action: the user's activity, the item's chance by source, and the time's density."""

    activity: Floats
    sources: Floats
    times: Floats

    def rate(self, mix: Mix) -> Floats:
        """Per day."""
        sources, times = (weights.astype(np.float32) for weights in mix)
        return self.activity * (self.sources @ sources) * (self.times @ times) + 1e-30

    def refit(self, mix: Mix, own: Floats) -> Mix:
        """One EM step, given how far each action was the user's own idea."""

        def step(parts: Floats, weights: Floats) -> Floats:
            def share(rows: slice) -> Floats:
                blend = parts[rows] @ weights.astype(np.float32) + 1e-30
                return np.asarray((own[rows] / blend).astype(np.float32) @ parts[rows], float)

            credit = weights * sum(map(share, batches(len(own), _AT_ONCE))) + 1
            return np.asarray(credit / credit.sum())

        return Mix(step(self.sources, mix.sources), step(self.times, mix.times))


class Background:
    def __init__(self, neighborhoods: Neighborhoods) -> None:
        self._neighborhoods = neighborhoods
        self._history = history = neighborhoods.history
        user, item, time = history.actions
        self._community = np.unique(neighborhoods.community, return_inverse=True)[1].astype(
            np.int32
        )
        order = sort_order(self._community[user], item)
        self._local = np.empty(len(user), np.int32)
        self._local[order] = np.cumsum(run_starts(pair_codes(self._community[user], item)[order]))

        # Neighbours have much the same neighborhoods, which then stay in the cache.
        self._by_community = sort_order(self._community[user]).astype(np.int32)

        span = history.span / DAY
        start = history.as_of / DAY - span
        end = (np.minimum(history.closes, history.as_of) / DAY - start).clip(0, span)
        opens = (history.opens / DAY - start).clip(0, end)
        # The rest is in the order of items and times.
        self._in_order = sort_order(item, time)
        item = item[self._in_order]
        self._day = (time[self._in_order] / DAY - start).clip(opens[item], end[item])
        self._calendar = _calendar(self._day, item, opens, end, span)
        self._kernel_mass = np.empty((len(item), len(BANDWIDTHS)), np.float32)

        def weigh(rows: slice) -> None:
            """The part of each action's kernel that falls while its item was open."""
            gaps = self._day[rows] - opens[item[rows]], end[item[rows]] - self._day[rows]
            lost = sum(np.exp((-gap[:, None] / BANDWIDTHS).clip(-30), dtype="f") for gap in gaps)
            self._kernel_mass[rows] = np.maximum(2 - lost, 0.05) * BANDWIDTHS

        threads.each(weigh, batches(len(item), _AT_ONCE))

    def parts(self, own: Floats) -> Parts:
        history = self._history
        by_user = np.bincount(history.actions.user, own, history.n_users).astype(float)
        activity = by_user.repeat(np.diff(history.action_start)) - own + 1
        return Parts(activity, self._sources(own, by_user), self._times(own))

    def _sources(self, own: Floats, by_user: Floats) -> Floats:
        history, neighborhoods = self._history, self._neighborhoods
        user, item, _ = history.actions
        sources = np.empty((len(user), _SOURCES), np.float32)
        sources[:, 0] = 1 / max(history.n_items, 1)

        def add(source: int, count: Floats, total: Floats, otherwise: int) -> None:
            _add_share(sources, source, history.action_start, count.astype("f"), total, otherwise)

        add(1, np.bincount(item, own)[item] - own, own.sum() - by_user, 0)
        others = np.bincount(self._community, by_user)[self._community] - by_user
        add(2, np.bincount(self._local, own)[self._local] - own, others, 1)
        done = Rows(history.action_start, item, own.astype(np.float32)[:, None])
        for source, neighborhood in (
            (3, neighborhoods.friends_of_friends),
            (4, neighborhoods.friends),
        ):
            count = product_at(neighborhood, done, user, item, self._by_community)[:, 0]
            add(source, count, row_totals(neighborhood, by_user)[:-1, 0].astype(float), 2)
        return sources

    def _times(self, own: Floats) -> Floats:
        times = np.empty((len(own), len(BANDWIDTHS) + 1), np.float32)
        start = self._history.cascade_start

        def of_items(items: slice) -> None:
            bounds = start[items.start : items.stop + 1]
            rows = slice(bounds[0], bounds[-1])
            actions = self._in_order[rows]
            times[actions] = _densities(
                bounds - bounds[0],
                self._day[rows],
                own[actions],
                self._kernel_mass[rows],
                self._calendar[rows],
            )

        threads.each(of_items, cut(np.diff(start), _AT_ONCE))
        return times


def _calendar(day: Floats, item: Ints, opens: Floats, end: Floats, span: float) -> Floats:
    """The density of all actions over time, within each item's open period."""
    counts, edges = np.histogram(day, 24, (0, span))
    shares = (counts + 1) / (counts + 1).sum()
    below = np.concatenate([[0], np.cumsum(shares)])
    while_open = np.interp(end, edges, below) - np.interp(opens, edges, below)
    density = shares[np.minimum(day / edges[1], 23).astype(int)] / edges[1]
    return np.asarray(density / np.maximum(while_open[item], density / 24), np.float32)


@kernel
def _add_share(
    sources: Floats, source: int, start: Ints, count: Floats, total: Floats, otherwise: int
) -> None:
    """Each item's share of a neighborhood's actions. An empty one hands over to a wider."""
    for user in range(len(total)):
        rest = total[user]
        # An item that the user did could only have been done during about half of its time.
        for action in range(start[user], start[user + 1]):
            rest -= count[action] / 2
        for action in range(start[user], start[user + 1]):
            share = max(count[action], 0) + sources[action, otherwise]
            sources[action, source] = share / (max(rest, 0) + 1)


@kernel
def _densities(start: Ints, day: Floats, own: Floats, mass: Floats, calendar: Floats) -> Floats:
    """For each action, the calendar's density, and that of the item's others at each bandwidth."""
    density = np.empty((len(day), len(BANDWIDTHS) + 1), np.float32)
    fade = np.empty((len(day), len(BANDWIDTHS)), np.float32)
    near = np.empty(len(BANDWIDTHS))
    for item in range(len(start) - 1):
        first, end, total = start[item], start[item + 1], 0.0
        for b in range(len(near)):
            near[b] = 0
        for k in range(first, end):
            total += own[k]
            gap = day[max(k - 1, first)] - day[k]
            for b in range(len(near)):
                fade[k, b] = np.exp(np.float32(max(gap / BANDWIDTHS[b], -30)))
                density[k, b + 1] = near[b] * fade[k, b]
                near[b] = near[b] * fade[k, b] + own[k] / mass[k, b]
        for b in range(len(near)):
            near[b] = 0
        for k in range(end - 1, first - 1, -1):
            density[k, 0] = calendar[k]
            for b in range(len(near)):
                both_ways = density[k, b + 1] + near[b] + 0.05 * calendar[k]
                density[k, b + 1] = both_ways / (total - own[k] + 0.05)
                near[b] = (near[b] + own[k] / mass[k, b]) * fade[k, b]
    return density
