"""The latest stretch of a log that can stand for the horizon ahead."""

import numpy as np

from swaygraph.history.history import History
from swaygraph.times import DAY


def window_length(history: History, horizon: int) -> int:
    """The horizon, or a third of a history that is shorter than three."""
    return min(horizon, max(history.recorded // 3, 1))


def latest_window(history: History, horizon: int) -> tuple[int, int]:
    """Its start and end. A window in an outage, or just after one, gives way to an earlier one.

    Where times are months, 30 days hold one date, two or none, and would show a rate to match. So
    the window takes whole steps of a coarse clock, and starts as long after a date as it ends.
    """
    length, step = window_length(history, horizon), history.resolution
    end = history.last_unbroken(length * 3 // 2, history.as_of)
    if step <= min(DAY, length):
        return end - length, end
    time = history.actions.time
    dates = np.unique(time[(time >= history.began) & (time < end)])
    before = np.count_nonzero(dates <= dates[-1:] - max(length, step) + step // 2)
    if not before:
        return end - length, end
    return int(min(dates[before - 1] + end - dates[-1], dates[before])), end
