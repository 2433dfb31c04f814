"""Seat limits for a subgraph, which holds too few users to tell an item's demand."""

from collections.abc import Callable
from threading import Lock

import numpy as np

from swaygraph.models.base import Forecaster
from swaygraph.models.seat_limits import SeatLimits
from swaygraph.serving.saved_history import Subgraph
from swaygraph.utils.arrays import batches

ITEMS_AT_ONCE = 200

# Gives a forecaster for some items and all who may want them, with its seat limits found.
Crowd = Callable[[list[str]], Forecaster]


class Seating:
    """Of the graph at one moment. `saved` are the run's limits, if it has not changed since."""

    def __init__(self, saved: SeatLimits | None) -> None:
        self._saved, self._lock = saved, Lock()
        self._found: dict[tuple[str, float], tuple[int, float]] = {}

    def fill(self, limits: SeatLimits, history: Subgraph, crowd: Crowd) -> None:
        """Look into the subgraph's items. Each is worked out once, for as many seats as it has."""
        if self._saved:
            saved = self._saved.of(history.positions.items[:-1])
            same = saved.seats == limits.seats
            limits.sells_out_in[same], limits.scale[same] = (column[same] for column in saved[1:])
        pending, names = limits.pending(np.arange(history.n_items)), history.items.index.tolist()
        keys = [(names[item], float(limits.seats[item])) for item in pending]
        if any(key not in self._found for key in keys):
            self._find(keys, crowd)
        for item, key in zip(pending, keys, strict=True):
            limits.sells_out_in[item], limits.scale[item] = self._found[key]

    def _find(self, keys: list[tuple[str, float]], crowd: Crowd) -> None:
        with self._lock:
            new = [key for key in keys if key not in self._found]
            for some in batches(len(new), ITEMS_AT_ONCE):
                names = [name for name, _ in new[some]]
                forecaster = crowd(names)
                items = forecaster.history.items.index.get_indexer(names)
                limits = forecaster.seat_limits or SeatLimits.unknown(forecaster.history)
                found = zip(limits.sells_out_in[items], limits.scale[items], strict=True)
                self._found.update(zip(new[some], found, strict=True))
