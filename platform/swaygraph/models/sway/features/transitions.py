"""A feature from the order of people's visits: what is done soon before or after what."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import Actions, History, pair_codes
from swaygraph.models.sway.features.activity import fading
from swaygraph.models.sway.features.timeline import Timeline, first_visits
from swaygraph.models.sway.sparse import Rows, joined, kth_largest, product_at, row_totals, rows_of
from swaygraph.times import HOUR
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, cut, offsets, run_starts, sort_order, take, where
from swaygraph.utils.jit import kernel, prefetch

_NEXT_ITEMS = 100
_LAGS = 3
_LATEST_VISITS = 6
_AT_ONCE = 200_000

TRANSITION_FEATURES = "transitions:3 transitions_back"


class Transitions(NamedTuple):
    """What people do soon before or after the things that this user does.

    For places this finds what is nearby, even with no coordinates. Three channels of `habits` share
    out the user's items among their links: all, recent ones and the latest. The fourth gives the
    share of an item's own links that lead back to the user's.
    """

    links: Rows
    link_totals: Floats
    habits: Rows

    @classmethod
    def of(cls, timeline: Timeline, history: History, horizon: int) -> Self:
        links = _links(history, timeline)
        link_totals = row_totals(links)[:, 0] + 1
        (user, item, _), first = history.actions, first_visits(history)
        recent = fading(history, history.visits.time, horizon)
        weights = np.ones_like(recent), recent, timeline.latest(_LATEST_VISITS)
        counts = [np.sqrt(np.add.reduceat(weight, first)) for weight in weights]
        shares = (n / (np.bincount(user, n)[user] + 1e-12) / link_totals[item] for n in counts)
        habits = rows_of(user, item, history.n_users, *shares, np.log1p(counts[0]))
        return cls(links, link_totals, habits)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        linked = product_at(self.habits, self.links, user, item)
        return [np.log(linked[:, :3] + 3e-5), np.log(linked[:, 3] / self.link_totals[item] + 0.01)]


def _links(history: History, timeline: Timeline) -> Rows:
    visits = take(history.visits, timeline.order)
    visits = where(visits, run_starts(pair_codes(visits.user, visits.item)))
    counts = np.bincount(visits.item, minlength=history.n_items)
    start, by_item = offsets(counts), sort_order(visits.item)

    def of_items(items: slice) -> Rows:
        return _linked(visits, by_item, start[items.start : items.stop + 1], history.n_items)

    return joined(list(threads.mapped(of_items, cut(counts, _AT_ONCE) or [slice(0, 0)])))


@kernel
def _linked(visits: Actions, by_item: Ints, start: Ints, n_items: int) -> Rows:
    """For some items, the others that most often come within a few visits."""
    user, item, time = visits
    most = min(2 * _LAGS * (start[-1] - start[0]), _NEXT_ITEMS * len(start))
    bounds, column = np.zeros(len(start), np.int64), np.empty(most, np.int32)
    value = np.empty((most, 1), np.float32)
    total, touched = np.zeros(n_items), np.empty(n_items + 1, np.int32)
    scores = np.empty(n_items)
    for row in range(len(start) - 1):
        count = 0
        for k in range(start[row], start[row + 1]):
            this, soon = by_item[k], by_item[min(k + 8, len(by_item) - 1)]
            prefetch(user, soon)
            prefetch(item, soon)
            prefetch(time, soon)
            for near in range(max(this - _LAGS, 0), min(this + _LAGS + 1, len(user))):
                if user[near] == user[this] and item[near] != item[this]:
                    apart = min(abs(time[near] - time[this]) / (12 * HOUR), 50)
                    touched[count] = item[near]
                    count += total[item[near]] == 0
                    total[item[near]] += (0.15 + np.exp(-apart)) / abs(near - this)
        for t in range(count):
            total[touched[t]] = scores[t] = np.log1p(total[touched[t]])
        least, at = kth_largest(scores[:count], _NEXT_ITEMS - 1), bounds[row]
        # Of those that are only as strong as the last, the lowest numbers are kept.
        room, equals = _NEXT_ITEMS, 0
        for t in range(count):
            room -= total[touched[t]] > least
            scores[equals] = n_items - touched[t]
            equals += total[touched[t]] == least
        last = n_items - kth_largest(scores[:equals], room)
        for t in range(count):
            score, total[touched[t]] = total[touched[t]], 0
            if score > least or (score == least and touched[t] < last):
                column[at], value[at, 0] = touched[t], score
                at += 1
        bounds[row + 1] = at
    return Rows(bounds, column[: bounds[-1]], value[: bounds[-1]])
