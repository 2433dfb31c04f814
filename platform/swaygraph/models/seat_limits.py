"""Holding the forecasts for an item to the seats that it has left.

Where more people are expected than there are seats, the item is expected to sell out, and nobody's
forecast runs past that time. So at any horizon they add up to no more than the seats.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History, pair_codes
from swaygraph.times import DAY, NEVER
from swaygraph.utils.arrays import Bools, Floats, Ints, Keys, batches, take, uniform

# The chance of each pair within its own horizon, if there were room for all.
Demand = Callable[[Pairs, Ints], Floats]

PANEL = 20_000  # users. The demand of a larger graph is estimated from so many
_STANDARD_ERRORS = 2
_FURTHEST = 3650 * DAY
_STEPS = 3
_PAIRS_AT_ONCE = 200_000


class SeatLimits(NamedTuple):
    """For each item: the seats left; in how long it will sell out, or NEVER; and a factor near 1
    that makes its total exact. That is NaN until it has been looked into. Row -1 has no limit."""

    seats: Floats
    sells_out_in: Ints
    scale: Floats

    @classmethod
    def unknown(cls, history: History) -> Self:
        seats = np.append(np.where(history.open_items(NEVER), history.seats_left, np.inf), np.inf)
        return cls(seats, np.full(len(seats), NEVER), np.where(seats < np.inf, np.nan, 1))

    def of(self, item: Ints) -> Self:
        """Numbered as these items are."""
        return take(self, np.append(item, -1))

    def pending(self, item: Ints) -> Ints:
        return np.unique(item[np.isnan(self.scale[item])])

    def find(self, item: Ints, history: History, demand: Demand, strangers: int) -> None:
        """Look into these items. `strangers` are further users, of whom nothing is known."""
        for crowd in crowds(history, self.pending(item), strangers, PANEL):
            self.sells_out_in[crowd.items], self.scale[crowd.items] = _limits(crowd, demand)


def in_panel(user_keys: Keys, population: int, size: int) -> Bools:
    return np.asarray(uniform(user_keys) * population < size)


def crowds(
    history: History, items: Ints, strangers: int, size: int, among: Bools | bool = True
) -> Iterator["Crowd"]:
    """For a few of the items at a time, with a panel of that `size` drawn from `among` users."""
    items, population = np.unique(items), history.population
    for some in batches(len(items), _PAIRS_AT_ONCE // min(population + 1, size)):
        panel = np.flatnonzero(in_panel(history.user_keys, population, size) & among)
        yield Crowd.of(history, items[some], panel, max(population / size, 1), strangers)


class Crowd(NamedTuple):
    """The undecided pairs of some items. Each stands for `weight` users, and some were `drawn`."""

    history: History
    items: Ints
    pairs: Pairs
    weight: Floats
    drawn: Bools

    @classmethod
    def of(
        cls, history: History, items: Ints, panel: Ints, stands_for: float, strangers: int
    ) -> Self:
        """All who have shown interest in an item are there, since they are most of its demand."""
        user, item = history.interested
        asked = np.isin(item, items)
        sure = pair_codes(user[asked], item[asked])
        codes = np.union1d(sure, pair_codes(np.append(panel, -1)[:, None], items))
        user, item = codes >> 32, codes & 0xFFFFFFFF
        kept = ~history.settled(user, item)
        drawn = (user >= 0) & ~history.is_interested(user, item)
        weight = np.where(drawn, stands_for, np.where(user < 0, strangers, 1))
        pairs = exposures.of_pairs(history, user[kept], item[kept])
        return cls(history, items, pairs, weight[kept], drawn[kept])

    def moments(self, demand: Demand, horizon: Ints, which: Bools) -> Floats:
        """For some of the items, the buyers within a horizon for each; and the panel's variance."""
        column = self.items.searchsorted(self.pairs.item)
        rows = np.flatnonzero(which[column])
        column, weight = column[rows], self.weight[rows]
        chance = demand(self.pairs.take(rows), horizon[column])
        terms = weight * chance, self.drawn[rows] * weight * (weight - 1) * chance**2
        return np.array([np.bincount(column, term, len(which))[which] for term in terms])

    def total(self, demand: Demand, horizon: Ints, which: Bools) -> Floats:
        """The most of those buyers that can be expected."""
        mean, variance = self.moments(demand, horizon, which)
        return np.asarray(mean + _STANDARD_ERRORS * np.sqrt(variance) + 1e-30)


def _limits(crowd: Crowd, demand: Demand) -> tuple[Ints, Floats]:
    """By the secant method, on the logarithms of time and demand."""
    history, items = crowd.history, crowd.items
    start, end = history.open_window(items, NEVER)
    wait, longest = start - history.as_of, np.minimum(end - start, _FURTHEST)
    seats = history.seats_left[items] * (1 - 1e-5)  # against rounding
    horizon, scale = wait + longest, np.ones(len(items))
    total = crowd.total(demand, horizon, np.ones(len(items), bool))
    if (full := total > seats).any():
        length, total, seats, slope = longest[full], total[full], seats[full], 1.0
        for _ in range(_STEPS):
            shorter = np.clip(length * (seats / total) ** (1 / slope), 1, longest[full])
            horizon[full] = wait[full] + shorter
            found = crowd.total(demand, horizon, full)
            rise, run = np.log(found / total), np.log(shorter / length)
            slope = np.clip((rise * run + 1e-6) / (run**2 + 1e-6), 0.2, 3)
            length, total = shorter, found
        scale[full] = np.minimum(seats / total, 1)
    return np.where(full, horizon, NEVER), scale
