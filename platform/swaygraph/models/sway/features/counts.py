"""Totals by group and thing, such as a community and an item, to be looked up for any pair."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import pair_codes
from swaygraph.models.sway.sparse import Rows, entries_at
from swaygraph.utils.arrays import Array, Floats, Ints, lookup, offsets, run_starts, sort_order


class Counts(NamedTuple):
    """A group may be -1. The more rows there are, the shorter is the search within one."""

    by_thing: bool
    rows: Rows

    @classmethod
    def of(cls, group: Ints, thing: Ints, *weights: Array) -> Self:
        by_thing = bool(thing.max(initial=0) > group.max(initial=0))
        row, column = _place(by_thing, group, thing)
        order = sort_order(row, column)
        first = np.flatnonzero(run_starts(pair_codes(row, column)[order]))
        start, columns = offsets(np.bincount(row[order[first]])), column[order[first]]
        totals = [np.add.reduceat(w[order], first, dtype=float).astype("f") for w in weights]
        return cls(by_thing, Rows(start, columns.astype(np.int32), np.stack(totals, axis=1)))

    def totals(self, group: Ints, thing: Ints) -> Floats:
        start, columns, totals = self.rows
        return lookup(totals, entries_at(start, columns, *_place(self.by_thing, group, thing)), 0)

    def entries(self) -> tuple[Ints, Ints, Floats]:
        """The group, the thing and the totals of each pair that has any."""
        start, columns, totals = self.rows
        row = np.repeat(np.arange(len(start) - 1), np.diff(start))
        return (columns - 1, row, totals) if self.by_thing else (row - 1, columns, totals)


def group_totals(group: Ints, groups: int, *weights: Array) -> Floats:
    """A row for each of so many groups, and a last one for group -1."""
    totals = [np.bincount(group % (groups + 1), weight, groups + 1) for weight in weights]
    return np.stack(totals, axis=1, dtype=np.float32)


def _place(by_thing: bool, group: Ints, thing: Ints) -> tuple[Ints, Ints]:
    return (thing, group + 1) if by_thing else (group + 1, thing)
