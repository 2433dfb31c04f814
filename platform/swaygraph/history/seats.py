"""How many seats an item with a capacity has left."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import pair_codes
from swaygraph.history.kinds import Log
from swaygraph.times import ALWAYS, NEVER
from swaygraph.utils.arrays import Ints, run_starts, take


class Seats(NamedTuple):
    """Each time that a seat was taken (1) or given back (-1).

    It names nobody, so it can keep the seats of users who are left out.
    """

    item: Ints
    time: Ints
    change: Ints

    @classmethod
    def of(cls, items: pd.DataFrame, log: Log) -> Self:
        limited = ~np.isnan(items["capacity"].to_numpy())
        log = take(log, limited[log.item] if limited.any() else slice(0))
        held = np.roll(log.yes, 1) & ~run_starts(pair_codes(log.user, log.item))
        return take(cls(log.item, log.time, log.yes.astype(np.int8) - held), log.yes != held)

    def as_of(self, items: pd.DataFrame, time: int) -> pd.DataFrame:
        """The items with their `seats_left`, and when each `sold_out`, if any has a capacity."""
        if np.isnan(items["capacity"].to_numpy()).all():
            return items
        rows, last = take(self, self.time < time), np.full(len(items), ALWAYS)
        np.maximum.at(last, rows.item, rows.time)
        left = items["capacity"].fillna(np.inf) - np.bincount(rows.item, rows.change, len(items))
        return items.assign(seats_left=left.clip(0), sold_out=np.where(left > 0, NEVER, last + 1))
