"""How much a log records over time: its clock, its outages and its recent rate."""

from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from swaygraph.history.anomalies import histogram
from swaygraph.times import DAY, HOUR
from swaygraph.utils.arrays import Ints

_WEEK, _WEEKS = 7, 3
_FEWEST_IN_A_WEEK = 25  # or a "week" is made longer
_NEARBY = 28
_BURST = 1.5  # times a busy day, or the usual for its weekday
_TRICKLE = 1 / 20  # of a busy day


class Volume(NamedTuple):
    """A row per day with more than a trickle of actions. A short log has shorter days, of `unit`.

    `end` is when the day ends. `length` is the time since the day before, less any outage.
    """

    end: Ints
    length: Ints
    actions: Ints
    unit: int

    @classmethod
    def of(cls, time: Ints) -> Self:
        """From the times of some actions, all dated."""
        last = int(time.max())
        unit = int(np.clip((last - time.min()) // (2 * _WEEK), HOUR, DAY))
        # Counted back from the last action, so that the last day is a whole one.
        back, actions = (column[::-1] for column in histogram(last - time, unit))
        kept = actions > _TRICKLE * _nearby(actions, 0.85)
        end, actions = last + 1 - back[kept] * unit, actions[kept]
        if len(end) == 1:
            return cls(end, np.array([unit]), actions, unit)
        gaps = np.diff(end)
        # Against the gaps around it, since a log may be of weekends, of months, or once sparse.
        outage = gaps > np.maximum(_WEEK * DAY, 2.5 * _nearby(gaps, 0.85))
        length = np.where(outage, _nearby(gaps, 0.5), gaps)
        return cls(end, np.append(length[0], length), actions, unit)

    @property
    def lately(self) -> int:
        """When the last two weeks of recording began."""
        recent = np.cumsum(self.length[::-1]) - self.length[::-1] < 2 * self.week
        return int((self.end - self.unit)[::-1][recent].min())

    @property
    def week(self) -> float:
        """Seven days of recording, or as many more as it takes to see enough actions."""
        lately = np.cumsum(self.actions[::-1]) - self.actions[::-1] < _WEEKS * _FEWEST_IN_A_WEEK
        week = max(_WEEK * DAY, self.length[::-1][lately].sum() / _WEEKS)
        return float(min(week, self.length.sum() / 2))

    def rate(self) -> float:
        """Actions per millisecond in the last three weeks, with bursts cut down.

        A change that has lasted through each of the last seven days is the new rate.
        """
        age, total = (np.append(0, np.cumsum(x[::-1])) for x in (self.length, self.actions))
        day, weeks = self.week / _WEEK, min(int(age[-1] / self.week), 2 * _WEEKS)
        daily = np.diff(np.interp(np.arange(weeks * _WEEK + 1) * day, age, total))
        daily = daily.reshape(weeks, _WEEK)
        busy = np.maximum(np.quantile(daily, 0.75), np.quantile(daily, 0.5, 0, method="lower"))
        mean = np.minimum(daily[:_WEEKS], _BURST * busy).mean()
        return float(np.clip(mean, daily[0].min(), daily[0].max()) / day)

    def latest_rate(self) -> float:
        """The same in the last week alone, or in the last quarter of a shorter log."""
        age, total = (np.append(0, np.cumsum(x[::-1])) for x in (self.length, self.actions))
        length = min(self.week, age[-1] / 4)
        return float(np.interp(length, age, total) / length)

    def last_unbroken(self, length: int, before: int) -> int:
        """The latest time, up to `before`, with no outage in the `length` that leads up to it."""
        resumed = np.flatnonzero(np.diff(self.end) > self.length[1:]) + 1
        starts = (self.end - self.length)[np.append(0, resumed)]
        ends = self.end[np.append(resumed - 1, -1)]
        # Silence at the end is an outage only once it is as long as one.
        if before - ends[-1] <= max(_WEEK * DAY, 2.5 * self.length[-_NEARBY:].max()):
            ends[-1] = before
        ends = np.minimum(ends, before)
        return max(ends[ends - starts >= length].tolist(), default=int(ends[-1]))


def resolution(time: Ints) -> int:
    """A second, minute, hour or day; or for logs of weeks or months, the gap between dates."""
    time = time[:: len(time) // 100_000 + 1]
    for unit in (DAY, HOUR, 60_000):
        # Local midnight falls at two times of day, in summer and in winter.
        _, counts = np.unique(time % unit, return_counts=True)
        if len(time) >= 10 and np.sort(counts)[-2:].sum() > 0.6 * len(time):
            dates, shared = np.unique(time, return_counts=True)
            coarser = unit == DAY and len(dates) > 2 and np.median(shared) >= 3
            return max(unit, int(np.median(np.diff(dates)))) if coarser else unit
    return 1000


def _nearby(values: Ints, quantile: float) -> Ints:
    around = sliding_window_view(np.pad(values, _NEARBY, mode="symmetric"), 2 * _NEARBY + 1)
    return np.asarray(np.quantile(around, quantile, axis=1, method="lower"))
