"""How likely each past action was with no influence at all.

People do what everyone, their community, their friends' friends and their friends do, around the
time that others do it. This looks both ways in time, which is what tells it from influence. It
counts each other action as far as that was the person's own idea, and never the action in hand.
"""

from typing import NamedTuple

import numpy as np

from swaygraph.arrays import Array, Floats, Ints
from swaygraph.history import pair_codes
from swaygraph.jit import kernel
from swaygraph.models.sway.circles import Circles
from swaygraph.models.sway.sparse import Rows, product_at, row_numbers
from swaygraph.times import DAY

BANDWIDTHS = np.array([0.1, 1.0, 4.0, 10.0, 25.0, 80.0])  # days
_SOURCES = 5  # anything, everyone, community, friends of friends, friends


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
        return self.activity * (self.sources @ mix.sources) * (self.times @ mix.times) + 1e-30

    def refit(self, mix: Mix, own: Floats) -> Mix:
        """One EM step, given how far each action was the user's own idea."""

        def step(parts: Floats, weights: Floats) -> Floats:
            credit = weights * ((own / (parts @ weights + 1e-30)) @ parts) + 1
            return np.asarray(credit / credit.sum())

        return Mix(step(self.sources, mix.sources), step(self.times, mix.times))


class Background:
    def __init__(self, circles: Circles) -> None:
        self._circles = circles
        self._history = history = circles.history
        user, item, time = history.actions
        self._community = np.unique(circles.community, return_inverse=True)[1][user]
        self._local = np.unique(pair_codes(self._community, item), return_inverse=True)[1]

        span = history.span / DAY
        start = history.as_of / DAY - span
        end = (np.minimum(history.closes[item], history.as_of) / DAY - start).clip(0, span)
        opens = (history.opens[item] / DAY - start).clip(0, end)
        self._day = (time / DAY - start).clip(opens, end)
        self._in_order = np.lexsort((self._day, item))
        # The part of each action's kernel that falls while its item was open.
        lost = sum(
            np.exp(-gap[:, None] / BANDWIDTHS) for gap in (self._day - opens, end - self._day)
        )
        self._kernel_mass = np.maximum(2 - lost, 0.05).astype(np.float32) * BANDWIDTHS
        self._calendar = _calendar(self._day, opens, end, span)

    def parts(self, own: Floats) -> Parts:
        history = self._history
        user, item, _ = history.actions
        by_user = np.bincount(user, own, history.n_users)
        by_item = np.bincount(item, own, history.n_items)[item] - own
        everyone = self._share(by_item, own.sum() - by_user[user], 1 / max(history.n_items, 1))
        others = np.bincount(self._community, own)[self._community] - by_user[user]
        community = self._share(np.bincount(self._local, own)[self._local] - own, others, everyone)
        sources = [np.full(len(user), 1 / max(history.n_items, 1)), everyone, community]
        done = Rows(history.action_start, item, own.astype(np.float32)[:, None])
        for circle in (self._circles.friends_of_friends, self._circles.friends):
            theirs = circle.value[:, 0] * by_user[circle.column]
            total = np.bincount(row_numbers(circle), theirs, history.n_users)[user]
            count = product_at(circle, done, user, item, history.n_items)[:, 0]
            sources.append(self._share(count, total, community))

        near = _nearby(
            self._in_order, item, self._day, own[:, None] / self._kernel_mass, BANDWIDTHS
        )
        times = (near + 0.05 * self._calendar[:, None]) / (by_item[:, None] + 0.05)
        return Parts(
            by_user[user] - own + 1,
            np.column_stack(sources),
            np.column_stack([self._calendar, times]),
        )

    def _share(self, count: Array, total: Array, otherwise: Floats | float) -> Floats:
        """An item's share of a circle's actions. An empty circle hands over to a wider one."""
        user = self._history.actions.user
        # An item that the user did could only have been done during about half of its time.
        total = total - np.bincount(user, count)[user] / 2
        return np.asarray((np.maximum(count, 0) + otherwise) / (np.maximum(total, 0) + 1))


def _calendar(day: Floats, opens: Floats, end: Floats, span: float) -> Floats:
    """The density of all actions over time, within each item's open period."""
    counts, edges = np.histogram(day, 24, (0, span))
    shares = (counts + 1) / (counts + 1).sum()
    below = np.concatenate([[0], np.cumsum(shares)])
    while_open = np.interp(end, edges, below) - np.interp(opens, edges, below)
    density = shares[np.minimum(day / edges[1], 23).astype(int)] / edges[1]
    return np.asarray(density / np.maximum(while_open, density / 24))


@kernel
def _nearby(order: Ints, item: Ints, day: Floats, weight: Floats, bandwidths: Floats) -> Floats:
    """For each action, the item's others' sum of weight * exp(-|days apart| / bandwidth)."""
    total = np.zeros(weight.shape)
    fade = np.zeros(weight.shape)
    for k in range(1, len(order)):
        this, last = order[k], order[k - 1]
        if item[this] == item[last]:
            for b in range(len(bandwidths)):
                fade[k, b] = np.exp(max((day[last] - day[this]) / bandwidths[b], -30))
                total[this, b] = (total[last, b] + weight[last, b]) * fade[k, b]
    later = np.zeros(len(bandwidths))
    for k in range(len(order) - 1, 0, -1):
        for b in range(len(bandwidths)):
            later[b] = (later[b] + weight[order[k], b]) * fade[k, b]
            total[order[k - 1], b] += later[b]
    return total
