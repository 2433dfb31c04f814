"""Parts of sparse matrix products that would be far too large in full."""

from typing import NamedTuple

import numpy as np

from swaygraph.arrays import Array, Floats, Ints, offsets, rank_within
from swaygraph.jit import kernel


class Rows(NamedTuple):
    """A matrix by rows, whose entries are each a vector: `value` is [entries, channels]."""

    start: Ints
    column: Ints
    value: Floats


def rows_of(row: Ints, column: Ints, n_rows: int, *channels: Array) -> Rows:
    """From entries that are already sorted by row."""
    start = offsets(np.bincount(row, minlength=n_rows))
    return Rows(start, column.astype(np.int32), np.stack(channels, axis=1, dtype=np.float32))


def capped_rows(row: Ints, column: Ints, n_rows: int, value: Floats, most: int) -> Rows:
    """From entries in any order, of which each row keeps its `most` largest."""
    order = np.lexsort((-value, row))
    order = order[rank_within(row[order]) < most]
    return rows_of(row[order], column[order], n_rows, value[order])


def row_numbers(matrix: Rows) -> Ints:
    return np.repeat(np.arange(len(matrix.start) - 1), np.diff(matrix.start))


def product_at(left: Rows, right: Rows, row: Ints, column: Ints, n_columns: int) -> Floats:
    """(left @ right)[row, column], channel by channel; 0 where either is -1.

    A matrix with one channel uses it for all of the other's.
    """
    order = np.argsort(row, kind="stable")
    return _product_at(left, right, row.astype(np.int32), column.astype(np.int32), order, n_columns)


@kernel
def _product_at(
    left: Rows, right: Rows, row: Ints, column: Ints, order: Ints, n_columns: int
) -> Floats:
    left_last, right_last = left.value.shape[1] - 1, right.value.shape[1] - 1
    result = np.zeros((len(row), max(left_last, right_last) + 1), np.float32)
    slot = np.full(n_columns + 1, -1, np.int32)  # the last is for column -1
    first = 0
    while first < len(order):
        this, end = row[order[first]], first
        while end < len(order) and row[order[end]] == this:
            slot[column[order[end]]] = order[end]
            end += 1
        for a in range(left.start[max(this, 0)], left.start[this + 1]):
            middle = left.column[a]
            for b in range(right.start[middle], right.start[middle + 1]):
                at = slot[right.column[b]]
                if at >= 0:
                    for c in range(result.shape[1]):
                        term = left.value[a, min(c, left_last)] * right.value[b, min(c, right_last)]
                        result[at, c] += term
        for asked in order[first:end]:  # the same pair may have been asked twice
            at = slot[column[asked]]
            for c in range(result.shape[1]):
                result[asked, c] = result[at, c]
        for asked in order[first:end]:
            slot[column[asked]] = -1
        first = end
    return result


@kernel
def nearest(left: Rows, right: Rows, scale: Floats, most: int) -> Rows:
    """The `most` largest entries off the diagonal in each row of left @ right * scale."""
    n = len(left.start) - 1
    start, column = np.zeros(n + 1, np.int64), np.empty(n * most, np.int32)
    value = np.empty((n * most, 1), np.float32)
    total, touched = np.zeros(n, np.float32), np.empty(n, np.int32)
    scores = np.empty(n, np.float32)
    for this in range(n):
        count = 0
        for a in range(left.start[this], left.start[this + 1]):
            middle = left.column[a]
            for b in range(right.start[middle], right.start[middle + 1]):
                other, term = right.column[b], left.value[a, 0] * right.value[b, 0]
                if other != this and term > 0:
                    if total[other] == 0:
                        touched[count] = other
                        count += 1
                    total[other] += term
        for k in range(count):
            scores[k] = total[touched[k]] * scale[touched[k]]
        least = _largest(scores[:count], most)
        at = start[this]
        for k in range(count):
            score = total[touched[k]] * scale[touched[k]]
            total[touched[k]] = 0
            if score > least:
                column[at], value[at, 0] = touched[k], score
                at += 1
        start[this + 1] = at
    return Rows(start, column[: start[n]], value[: start[n]])


@kernel
def _largest(values: Floats, rank: int) -> float:
    """The value with `rank` others above it, or 0 if there are too few. Reorders the values.

    This is np.partition, which takes numba many seconds to compile.
    """
    if rank >= len(values):
        return 0.0
    low, high = 0, len(values) - 1
    while low < high:
        pivot, a, b = values[rank], low, high
        while a <= b:
            while values[a] > pivot:
                a += 1
            while values[b] < pivot:
                b -= 1
            if a <= b:
                values[a], values[b] = values[b], values[a]
                a, b = a + 1, b - 1
        if b < rank:
            low = a
        if rank < a:
            high = b
    return float(values[rank])
