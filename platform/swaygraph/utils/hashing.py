"""A hash table for kernels, which one owner after another fills, and nobody needs to empty.

It stays in the cache, where an array with a place for every item would not.
"""

import numpy as np

from swaygraph.utils.arrays import Ints
from swaygraph.utils.jit import kernel


@kernel
def hash_table(most: int) -> tuple[Ints, Ints]:
    """Each slot's owner and key, with room for `most` keys at a time."""
    size = 64
    while size < 4 * most:
        size *= 2
    return np.full(size, -1, np.int32), np.empty(size, np.int32)


@kernel
def slot(holder: Ints, key: Ints, owner: int, wanted: int) -> int:
    """Where the key is among this owner's, or where it would go."""
    at = (wanted * 0x9E3779B1 >> 12) & (len(key) - 1)
    while holder[at] == owner and key[at] != wanted:
        at = (at + 1) & (len(key) - 1)
    return at
