"""Parts of sparse matrix products that would be far too large in full."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from swaygraph.utils import threads
from swaygraph.utils.arrays import (
    Array,
    Floats,
    Ints,
    batches,
    offsets,
    rank_within,
    sort_order,
    spans,
)
from swaygraph.utils.hashing import hash_table, slot
from swaygraph.utils.jit import kernel, prefetch

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ASKED_AT_ONCE = 200_000
_ROWS_AT_ONCE = 10_000
_FILTER = 2**14  # bytes, few enough for the fastest cache


class Rows(NamedTuple):
    """A matrix by rows, whose entries are each a vector: `value` is [entries, channels]."""

    start: Ints
    column: Ints
    value: Floats


def rows_of(row: Ints, column: Ints, n_rows: int, *channels: Array) -> Rows:
    """From entries that are already sorted by row."""
    start = offsets(np.bincount(row, minlength=n_rows))
    return Rows(start, _narrow(column), np.stack(channels, axis=1, dtype=np.float32))


def capped_rows(row: Ints, column: Ints, n_rows: int, value: Floats, most: int) -> Rows:
    """From entries in any order, of which each row keeps its `most` largest."""
    crowded = (np.bincount(row) > most)[row]
    rivals = np.flatnonzero(crowded)
    rivals = rivals[sort_order(row[rivals], value.max(initial=0) - value[rivals].astype(float))]
    kept = np.concatenate([np.flatnonzero(~crowded), rivals[rank_within(row[rivals]) < most]])
    kept = kept[sort_order(row[kept])]
    return rows_of(row[kept], column[kept], n_rows, value[kept])


def some_rows(matrix: Rows, rows: Ints) -> Rows:
    """Row -1 is empty."""
    first = matrix.start[rows]
    count = np.where(rows < 0, 0, matrix.start[rows + 1] - first)
    kept = spans(first, count)
    return Rows(offsets(count), matrix.column[kept], matrix.value[kept])


def as_matrix(rows: Rows, columns: int) -> "csr_array":
    """Of the mean of the channels."""
    from scipy.sparse import csr_array  # late, since answering from a saved run does without it

    shape = len(rows.start) - 1, columns
    return csr_array((rows.value.mean(axis=1), rows.column, rows.start), shape)


def joined(parts: list[Rows]) -> Rows:
    """One part's rows after another's. Empties the list as it goes, to save memory."""
    start = offsets(np.concatenate([np.diff(part.start) for part in parts]))
    whole = Rows(start, np.empty(start[-1], np.int32), np.empty((start[-1], 1), np.float32))
    end = start[-1]
    while parts:
        _, column, value = parts.pop()
        whole.column[end - len(column) : end], whole.value[end - len(column) : end] = column, value
        end -= len(column)
    return whole


def entries_at(start: Ints, columns: Ints, row: Ints, column: Ints) -> Ints:
    """The position of each (row, column) among rows with sorted columns, or -1."""
    return _entries_at(start, _narrow(columns), _narrow(row), _narrow(column))


def row_totals(matrix: Rows, weights: Floats | None = None) -> Floats:
    """Each row's sum, with a weight for each column. An extra row of zeros serves row -1."""
    return _row_totals(matrix, np.empty(0) if weights is None else weights)


def product_at(
    left: Rows, right: Rows, row: Ints, column: Ints, order: Ints | None = None
) -> Floats:
    """(left @ right)[row, column], channel by channel; 0 where either is -1.

    A matrix with one channel uses it for all of the other's. An `order` keeps each row's pairs
    together, and is fastest if similar rows follow each other.
    """
    row, column = _narrow(row), _narrow(column)
    result = np.zeros((len(row), max(left.value.shape[1], right.value.shape[1])), np.float32)
    if order is None:
        order = np.arange(len(row)) if (row[1:] >= row[:-1]).all() else sort_order(row)
    threads.each(
        lambda some: _product_at(left, right, row, column, _narrow(order[some]), result),
        batches(len(row), _ASKED_AT_ONCE),
    )
    return result


def nearest(left: Rows, right: Rows, scale: Floats, most: int, rows: Ints | None = None) -> Rows:
    """The `most` largest entries off the diagonal in some rows of left @ right * scale, or all."""
    asked = _narrow(np.arange(len(scale)) if rows is None else rows)
    parts = [asked[some] for some in batches(len(asked), _ROWS_AT_ONCE)] or [asked]
    return joined(list(threads.mapped(partial(_nearest, left, right, scale, most), parts)))


def _narrow(numbers: Ints) -> Ints:
    """One type for all, since a kernel is compiled again for each."""
    return np.ascontiguousarray(numbers, np.int32)


@kernel
def _entries_at(start: Ints, columns: Ints, row: Ints, column: Ints) -> Ints:
    found = np.empty(len(row), np.int64)
    for asked in range(len(row)):
        found[asked] = -1
        if 0 <= row[asked] < len(start) - 1:
            low, size = start[row[asked]], start[row[asked] + 1] - start[row[asked]]
            while size > 1:
                low += size // 2 * (columns[low + size // 2] <= column[asked])
                size -= size // 2
            if size and columns[low] == column[asked]:
                found[asked] = low
    return found


@kernel
def _row_totals(matrix: Rows, weights: Floats) -> Floats:
    start, column, value = matrix
    totals = np.zeros((len(start), value.shape[1]), np.float32)
    for row in range(len(start) - 1):
        for channel in range(value.shape[1]):
            total = 0.0
            for a in range(start[row], start[row + 1]):
                total += value[a, channel] * (weights[column[a]] if len(weights) else 1.0)
            totals[row, channel] = total
    return totals


@kernel
def _product_at(
    left: Rows, right: Rows, row: Ints, column: Ints, order: Ints, result: Floats
) -> None:
    left_start, middles, left_value = left
    right_start, ends, right_value = right
    left_last, right_last = left_value.shape[1] - 1, right_value.shape[1] - 1
    longest = length = 0
    for k in range(len(order)):
        length = length + 1 if k and row[order[k]] == row[order[k - 1]] else 1
        longest = max(longest, length)
    holder, key = hash_table(longest)
    asker = np.empty(len(key), np.int32)
    maybe = np.zeros(_FILTER, np.bool_)
    first = 0
    while first < len(order):
        this, end = row[order[first]], first
        for a in range(left_start[max(this, 0)], left_start[this + 1]):
            prefetch(ends, right_start[middles[a]])
            prefetch(ends, right_start[middles[a]] + 16)
        while end < len(order) and row[order[end]] == this:
            wanted = column[order[end]]
            at = slot(holder, key, first, wanted)
            holder[at], key[at], asker[at] = first, wanted, order[end]
            maybe[wanted & (_FILTER - 1)] = True
            end += 1
        for a in range(left_start[max(this, 0)], left_start[this + 1]):
            # Unsigned, so that no step is spent on asking whether an index counts from the end.
            low, high = np.uint64(right_start[middles[a]]), np.uint64(right_start[middles[a] + 1])
            for b in range(low, high):
                if maybe[np.uint32(ends[b]) & np.uint32(_FILTER - 1)]:
                    at = slot(holder, key, first, ends[b])
                    for c in range(result.shape[1] if holder[at] == first else 0):
                        term = left_value[a, min(c, left_last)] * right_value[b, min(c, right_last)]
                        result[asker[at], c] += term
        for k in range(first, end):  # the same pair may have been asked twice
            at = slot(holder, key, first, column[order[k]])
            maybe[column[order[k]] & (_FILTER - 1)] = False
            for c in range(result.shape[1]):
                result[order[k], c] = result[asker[at], c]
        first = end


@kernel
def _nearest(left: Rows, right: Rows, scale: Floats, most: int, rows: Ints) -> Rows:
    left_start, middles, left_value = left
    right_start, ends, right_value = right
    start, column = np.zeros(len(rows) + 1, np.int64), np.empty(len(rows) * most, np.int32)
    value = np.empty((len(rows) * most, 1), np.float32)
    total, touched = np.zeros(len(scale), np.float32), np.empty(len(scale) + 1, np.int32)
    scores = np.empty(len(scale), np.float32)
    for k in range(len(rows)):
        this, count = rows[k], 0
        for a in range(left_start[max(this, 0)], left_start[this + 1]):
            prefetch(ends, right_start[middles[a]])
            prefetch(right_value, right_start[middles[a]])
        for a in range(left_start[max(this, 0)], left_start[this + 1]):
            for b in range(right_start[middles[a]], right_start[middles[a] + 1]):
                other, term = ends[b], left_value[a, 0] * right_value[b, 0]
                if other != this and term > 0:
                    touched[count] = other
                    count += total[other] == 0
                    total[other] += term
        for t in range(count):
            scores[t] = total[touched[t]] * scale[touched[t]]
        least = kth_largest(scores[:count], most)
        at = start[k]
        for t in range(count):
            score = total[touched[t]] * scale[touched[t]]
            total[touched[t]] = 0
            if score > least:
                column[at], value[at, 0] = touched[t], score
                at += 1
        start[k + 1] = at
    return Rows(start, column[: start[-1]], value[: start[-1]])


@kernel
def kth_largest(values: Floats, rank: int) -> float:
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
