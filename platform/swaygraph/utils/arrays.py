"""Small array tools shared by histories and models."""

import hashlib
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Keys = NDArray[np.uint64]
Array = NDArray[Any]

Columns = TypeVar("Columns", bound=tuple[Array, ...])


def take(table: Columns, rows: Array | slice) -> Columns:
    """Some rows of a named tuple of equally long arrays."""
    return type(table)(*(column[rows] for column in table))


def where(table: Columns, kept: Bools) -> Columns:
    """`take`, but sharing the arrays when every row is kept. Nobody may then change them."""
    return table if kept.all() else take(table, kept)


def offsets(lengths: ArrayLike) -> Ints:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def batches(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def sort_order(*keys: Array) -> Ints:
    """The stable order by the first key, then the second, and so on. Floats may not be negative.

    It sorts numbers that carry their own position, which is several times faster than lexsort.
    """
    length = len(keys[0])
    shift = length.bit_length()
    order, room = np.arange(length), 63 - shift
    for key in reversed(keys) if length else ():
        whole = key.astype(float).view(np.int64) if key.dtype.kind == "f" else key.astype(np.int64)
        whole -= whole.min()
        for low in range(0, int(whole.max()).bit_length(), room):
            packed = whole[order]
            packed >>= low
            packed &= 2**room - 1
            packed <<= shift
            packed |= np.arange(length)
            packed.sort()
            packed &= 2**shift - 1
            order = order[packed]
    return order


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The concatenation of range(start, start + length), for each start and length."""
    bounds = offsets(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def run_starts(values: Array) -> Bools:
    """Which values differ from the one before."""
    first = np.ones(len(values), dtype=bool)
    first[1:] = values[1:] != values[:-1]
    return first


def rank_within(groups: Array) -> Ints:
    """Each row's position in its run of equal `groups`."""
    position = np.arange(len(groups))
    return position - np.maximum.accumulate(np.where(run_starts(groups), position, 0))


def groups(labels: Array) -> list[Ints]:
    """The rows of each label, in the order of the labels."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(run_starts(labels[order])))[1:]


def cut(costs: Array, budget: float) -> list[slice]:
    """Consecutive slices that cost about `budget` each, or one row where that costs more."""
    spent = np.cumsum(costs) - costs
    bounds = [*np.flatnonzero(run_starts(spent // budget)).tolist(), len(costs)]
    return list(map(slice, bounds[:-1], bounds[1:]))


def find(sorted_values: Array, wanted: Array) -> Ints:
    """The position of each wanted value, or -1."""
    if not len(sorted_values):
        return np.full(len(wanted), -1)
    position = np.searchsorted(sorted_values, wanted).clip(max=len(sorted_values) - 1)
    return np.where(sorted_values[position] == wanted, position, -1)


def lookup(values: Array, rows: Ints, missing: Any) -> Array:
    """values[rows], where row -1 stands for one that is not there."""
    if not len(values):
        return np.full((len(rows), *values.shape[1:]), missing, dtype=values.dtype)
    found: Array = values.take(rows, axis=0)
    found[rows < 0] = missing
    return found


def keys_of(ids: Iterable[str]) -> Keys:
    """A 64-bit key for each id. Saved models hold these, so the hash may never change."""
    digests = b"".join(hashlib.blake2b(name.encode(), digest_size=8).digest() for name in ids)
    return np.frombuffer(digests, dtype="<u8").copy()


def mix(*keys: ArrayLike) -> Keys:
    """Hash keys together, elementwise (SplitMix64).

    Random choices drawn from the keys of users and items, and not from their positions, come out
    the same in a subgraph as in the whole graph.
    """
    state = np.zeros(1, dtype=np.uint64)
    for key in keys:
        state = state + np.asarray(key).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return state


def uniform(*keys: ArrayLike) -> Floats:
    """A number in [0, 1) that depends only on the keys."""
    return (mix(*keys) >> np.uint64(11)) * 2.0**-53
