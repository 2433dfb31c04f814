"""Features from a low-rank summary of who did what, which reaches pairs no neighbour connects."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from swaygraph.history.history import History
from swaygraph.models.sway.features.activity import fading
from swaygraph.times import HOUR
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints
from swaygraph.utils.jit import prefetch, summing_kernel

_RANKS = np.array([8, 24, 64])
_PARTS_OF_DAY = 8


class Factors:
    """The cosine between an item and a user's items, all and recent, from coarse to fine."""

    names = "cosine:3 cosine_lately:3"

    def __init__(self, history: History, horizon: int) -> None:
        shape = history.n_users + 1, history.n_items + 1  # the last rows stay empty, for -1
        user, item, time = history.visits
        lately = sparse.csr_array((fading(history, time, horizon), (user, item)), shape).sqrt()
        did = sparse.csr_array((np.ones(len(user), np.float32), (user, item)), shape).sqrt().log1p()
        by_user, by_item = (did.sum(axis=axis).clip(1) for axis in (1, 0))
        scaled = sparse.diags_array(by_user**-0.5) @ did @ sparse.diags_array(by_item**-0.25)
        rank = min(_RANKS[-1], *shape)
        strength, right = randomized_svd(scaled, rank, n_iter=2, random_state=0)[1:]
        # In place: with millions of items, these are the largest arrays of all.
        self._items = np.zeros((shape[1], _RANKS[-1]), np.float32)
        np.multiply(right.T, strength, out=self._items[:, :rank])
        del right, scaled
        self._items /= np.sqrt(np.einsum("ij,ij->i", self._items, self._items))[:, None] + 1e-4
        self._all, self._lately = threads.mapped(lambda rows: rows @ self._items, [did, lately])

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        return [_cosines(self._all, self._lately, self._items, user, item)]


class WeeklyActivity:
    """Whether the user is active at the times of the week when people do the item."""

    names = "time_of_week"

    def __init__(self, history: History) -> None:
        user, item, time = history.visits
        weekend = (time // (24 * HOUR) + 3) % 7 >= 5
        slot = time % (24 * HOUR) * _PARTS_OF_DAY // (24 * HOUR) + _PARTS_OF_DAY * weekend
        usual = (np.bincount(slot, minlength=2 * _PARTS_OF_DAY) + 1) / (len(slot) + 16)

        def shares(owner: Ints, count: int) -> Floats:
            counts = np.bincount(owner * len(usual) + slot, minlength=(count + 1) * len(usual))
            shrunk = counts.reshape(-1, len(usual)).astype(np.float32)
            shrunk += 10 * usual
            shrunk /= shrunk.sum(axis=1, keepdims=True)
            shrunk /= usual**0.5
            return shrunk

        self._users, self._items = shares(user, history.n_users), shares(item, history.n_items)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        rows = self._users.take(user, axis=0), self._items.take(item, axis=0)
        return [np.log(np.einsum("ij,ij->i", *rows))]


@summing_kernel
def _cosines(first: Floats, second: Floats, items: Floats, user: Ints, item: Ints) -> Floats:
    """At each rank, with the users' first vectors; and then with their second."""
    result = np.empty((len(user), 2 * len(_RANKS)), np.float32)
    for pair in range(len(user)):
        soon = item[min(pair + 8, len(item) - 1)]
        for line in range(0, items.shape[1], 16):
            prefetch(items[soon], line)
        u, i = user[pair], item[pair]
        ab = aa = cb = cc = bb = np.float32(1e-12)
        for k in range(len(_RANKS)):
            for at in range(np.uint64(_RANKS[k - 1] if k else 0), np.uint64(_RANKS[k])):
                a, c, b = first[u, at], second[u, at], items[i, at]
                ab, aa, cb, cc, bb = ab + a * b, aa + a * a, cb + c * b, cc + c * c, bb + b * b
            result[pair, k] = ab / (np.sqrt(aa * bb) + np.float32(1e-6))
            result[pair, k + len(_RANKS)] = cb / (np.sqrt(cc * bb) + np.float32(1e-6))
    return result
