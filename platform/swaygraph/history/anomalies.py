"""Times that say how a log was kept, and not when people acted: strays and bulk imports."""

import numpy as np

from swaygraph.times import ALWAYS, DAY, HOUR, now
from swaygraph.utils.arrays import Ints

_STRAY_SHARE = 0.05
STRAY_GAP_DAYS = 14
_NEARBY_DAYS = 28
_BULK_DAYS = 5  # an import's hour holds as much as so many busy days
_FEWEST_IN_BULK = 50


def histogram(time: Ints, unit: int) -> tuple[Ints, Ints]:
    """The units since 1970 that have a dated time in them, in order, and how many each has."""
    number = time[time > ALWAYS] // unit
    if not len(number) or np.ptp(number) > 10 * len(number):
        return np.unique(number, return_counts=True)
    counts = np.bincount(number - number.min())
    return np.flatnonzero(counts) + number.min(), counts[counts > 0]


def extent(time: Ints) -> tuple[int, int] | None:
    """The first and last time, but for a thin scatter that lies far before or after the rest."""
    days, counts = histogram(time, DAY)
    if not len(days):
        return None
    first, last = days[_strays(days, counts)], days[::-1][_strays(-days[::-1], counts[::-1])]
    kept = time[(time >= first * DAY) & (time < (last + 1) * DAY)]
    return int(kept.min()), int(kept.max())


def last_time(time: Ints) -> int:
    """The latest that is no stray, or ALWAYS."""
    # A load refuses times in the future, but an attached graph may hold them.
    return (extent(time[time < now() + 2 * DAY]) or [ALWAYS])[-1]


def _strays(days: Ints, counts: Ints) -> int:
    """How many of the first days are strays."""
    if len(days) < 2:
        return 0
    gaps, before = np.diff(days), np.cumsum(counts)[:-1]
    few = before <= _STRAY_SHARE * counts.sum()
    next_ones = slice(few.sum(), few.sum() + _NEARBY_DAYS)
    step = np.median(gaps[next_ones]) if not few.all() else 1
    daily = np.median(counts[next_ones]) / step
    # A log that is only starting, or back from an outage, soon has more than this.
    thin = before <= 3 + daily * (days[:-1] - days[0] + 1) / 10
    apart = gaps > max(STRAY_GAP_DAYS, 5 * step, 50 / daily)
    return int(np.flatnonzero(few & thin & apart).max(initial=-1)) + 1


def bulk_imports(user: Ints, item: Ints, time: Ints) -> Ints:
    """The hours since 1970 in which very many actions were stamped with the time of their import.

    An item that goes on sale fills an hour too, but adds few items; and a binge adds few users.
    """
    hours, in_hour = histogram(time, HOUR)
    days, day_of = np.unique(hours // 24, return_inverse=True)
    in_day = np.bincount(day_of, in_hour)
    # Two days on, since an import may run through midnight. This only narrows the search.
    quieter = np.minimum(np.roll(in_day, 2), np.roll(in_day, -2))[day_of]
    found = []
    for at in np.flatnonzero((in_hour >= _FEWEST_IN_BULK) & (in_hour > 2 * quieter)):
        day = day_of[at]
        sides = np.r_[max(day - _NEARBY_DAYS, 0) : day], np.r_[day + 1 : len(days)][:_NEARBY_DAYS]
        if not (busy := [_busy_day(side, in_day) for side in sides if len(side) >= 3]):
            continue
        usual = max(busy, key=in_day.__getitem__)
        if in_hour[at] > _BULK_DAYS * in_day[usual]:
            ours, theirs = time // HOUR == hours[at], time // DAY == days[usual]
            if all(len(np.unique(x[ours])) > 2 * len(np.unique(x[theirs])) for x in (user, item)):
                found.append(hours[at])
    return np.array(found, np.int64)


def _busy_day(days: Ints, counts: Ints) -> int:
    """The one that an eighth of these exceed, which a weekly peak reaches."""
    return int(days[np.argsort(counts[days], kind="stable")[-1 - max(len(days) // 8, 1)]])
