"""How fast an item with dates is taken up, by the time since it opened and until it starts."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import History
from swaygraph.times import ALWAYS, DAY, NEVER
from swaygraph.utils.arrays import Floats, Ints, take

_STEPS = np.append(2.0 ** np.arange(10), 1e6)
_EDGES = np.concatenate([-_STEPS[::-1], [0], _STEPS])  # in days from a date
_BINS = len(_EDGES) - 1
_MEMORY = 365 * DAY
_ROUNDS = 20


def dates_of(history: History) -> Floats:
    """[2, items + 1]: the day of each item's opening and of its start, from now, or NaN."""
    starts, closes = (history.items[name].to_numpy() for name in ("starts", "closes"))
    dates = np.stack([history.opens, np.where(starts < NEVER, starts, closes)])
    days = np.where((dates > ALWAYS) & (dates < NEVER), (dates - history.as_of) / DAY, np.nan)
    return np.append(days, np.full((2, 1), np.nan), axis=1)


class AdoptionCurve(NamedTuple):
    """An item's first actions a day are the sum of two `rates`: a step function for each date.

    `mean` is that of all items, dated or not, while they were open.
    """

    rates: Floats
    mean: float

    @classmethod
    def of(cls, history: History) -> Self:
        """From the last year. The two functions share out the actions by EM."""
        dates, since = dates_of(history)[:, :-1], max(history.began, history.as_of - _MEMORY)
        start, end = (_days(history, at) for at in _open_since(history, since))
        item, time = take(history.actions, history.actions.time >= since)[1:]
        mean = (len(item) + 1) / ((end - start).sum() + 100)
        dated = np.flatnonzero(~np.isnan(dates).all(axis=0))
        dates, start, end = dates[:, dated], start[dated], end[dated]
        open_days = np.diff(
            [np.nansum(np.clip(edge + dates, start, end), axis=1) for edge in _EDGES], axis=0
        ).T
        kept = np.isin(item, dated)
        row = dated.searchsorted(item[kept])
        offset = np.clip(_days(history, time[kept]), start[row], end[row] - 1e-6) - dates[:, row]
        # A date that an item lacks sorts last, into a bin of its own that gets no rate.
        step = (_EDGES.searchsorted(offset, "right") - 1).clip(0)
        counts = np.zeros((_BINS + 1, _BINS + 1))
        np.add.at(counts, tuple(step), 1)

        rates = np.full((2, _BINS), mean)
        for _ in range(_ROUNDS):
            share = counts / (np.add.outer(*np.pad(rates, [(0, 0), (0, 1)])) + 1e-30)
            actions = rates * np.stack([share.sum(axis=1), share.sum(axis=0)])[:, :-1]
            rates = (actions + 0.1) / (open_days + 0.2 / mean)
        return cls(rates, float(mean))

    def expected(self, history: History, dates: Floats, start: Ints, end: Ints) -> Floats:
        """The first actions that usual items with these dates get between two times."""
        total = np.zeros(len(start))
        for rates, date in zip(self.rates, dates, strict=True):
            so_far = np.append(0, np.cumsum(rates * np.diff(_EDGES)))
            before, after = (
                np.interp(_days(history, at) - date, _EDGES, so_far) for at in (start, end)
            )
            total += np.nan_to_num(after - before)
        return total

    def appeal(self, history: History, dates: Floats, since: int) -> Floats:
        """For each item, its actions since a time over the usual, shrunk toward 1. Row -1 is 1."""
        window = _open_since(history, max(since, history.began))
        actions = history.actions
        found = np.bincount(actions.item, actions.time >= since, history.n_items)
        return np.append((found + 1) / (self.expected(history, dates[:, :-1], *window) + 1), 1)


def _open_since(history: History, since: int) -> tuple[Ints, Ints]:
    end = np.minimum(history.closes, history.as_of)
    return np.minimum(np.maximum(history.opens, since), end), end


def _days(history: History, time: Ints) -> Floats:
    return np.asarray((time - history.as_of) / DAY)
