"""Whether friends who act within hours of each other go together, or one follows the other."""

import numpy as np

from swaygraph.history.history import History
from swaygraph.models.sway.delays import MINUTE, TOGETHER
from swaygraph.models.sway.shared_items import SharedItems
from swaygraph.times import DAY
from swaygraph.utils.arrays import Floats

_STANDARD_ERRORS = 3.5


def is_one_way(history: History, shared: SharedItems) -> bool:
    """Two logs of one outing come in either order, and are likeliest at the very same moment.

    A follow runs along its tie, and takes a little time.
    """
    days, tick = shared.days(history), history.resolution / DAY
    mutual = history.reverse[shared.tie] >= 0
    along, against = (_count(sign * days[~mutual], tick / 2, TOGETHER) for sign in (1, -1))
    if _clearly_more(along, against, 2):
        return True
    # Each item of a mutual tie is there twice, and a gap of no ticks stands for half of one.
    gaps = np.concatenate([np.abs(days[~mutual]), days[mutual & (days > 0)]])
    equal = np.count_nonzero(days[mutual] == 0) / 2
    for soon in (np.round(MINUTE * 2.0 ** np.arange(-2, 7) / tick) + 0.5) * tick:
        # The next period is three times as long.
        first, next_ = equal + _count(gaps, 0, soon), _count(gaps, soon, 4 * soon)
        if 4 * soon <= 2 * TOGETHER and _clearly_more(next_, first, 3 * 1.2):
            return True
    return False


def _count(days: Floats, shortest: float, longest: float) -> int:
    return int(np.count_nonzero((days >= shortest) & (days < longest)))


def _clearly_more(some: float, others: float, times: float) -> bool:
    return bool(some - times * others > _STANDARD_ERRORS * np.sqrt(times * (some + others) + 1))
