"""Features from a low-rank summary of who did what, which reaches pairs no neighbour connects."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.models.sway.features.activity import fading
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, take
from swaygraph.utils.jit import prefetch, summing_kernel

_RANKS = np.array([8, 24, 64])

FACTOR_FEATURES = "cosine:3 cosine_lately:3"


class Factors(NamedTuple):
    """A vector for each item, of unit length; and its sum over each user's items, all and recent.

    Times its `lengths`, an item's vector is about the sum of what its `adopters` add.
    """

    as_of: int
    items: Floats
    lengths: Floats
    adopters: Floats
    users: Floats
    users_lately: Floats

    @classmethod
    def of(cls, history: History, horizon: int) -> Self:
        # Late, since answering from a saved run needs neither.
        from scipy import sparse
        from sklearn.utils.extmath import randomized_svd

        shape = history.n_users + 1, history.n_items + 1  # the last rows stay empty, for -1
        user, item, time = history.visits
        lately = sparse.csr_array((fading(history, time, horizon), (user, item)), shape).sqrt()
        did = sparse.csr_array((np.ones(len(user), np.float32), (user, item)), shape).sqrt().log1p()
        by_user, by_item = (did.sum(axis=axis).clip(1) for axis in (1, 0))
        scaled = sparse.diags_array(by_user**-0.5) @ did @ sparse.diags_array(by_item**-0.25)
        rank = min(_RANKS[-1], *shape)
        left, strength, right = randomized_svd(scaled, rank, n_iter=2, random_state=0)
        adopters = np.zeros((shape[0], _RANKS[-1]), np.float32)
        np.multiply(left, np.log1p(1) * by_user[:, None] ** -0.5, out=adopters[:, :rank])
        # In place: with millions of items, these are the largest arrays of all.
        items = np.zeros((shape[1], _RANKS[-1]), np.float32)
        np.multiply(right.T, strength, out=items[:, :rank])
        del left, right, scaled
        lengths = _normalize(items) * by_item**0.25
        users = threads.mapped(lambda rows: rows @ items, [did, lately])
        return cls(history.as_of, items, lengths, adopters, *users)


class FactorFeatures:
    """The cosine between an item and a user's items, all and recent, from coarse to fine."""

    def __init__(self, factors: Factors, history: History, at: Positions) -> None:
        self._factors, self._at = factors, at
        self._items, self._rows = factors.items, at.items
        # Adopters since are folded in. Most of what is known of a young item comes from them.
        if (later := history.actions.time >= factors.as_of).any():
            user, item, _ = take(history.actions, later)
            self._items = factors.items[at.items] * factors.lengths[at.items, None]
            np.add.at(self._items, item, factors.adopters[at.users[user]])
            _normalize(self._items)
            self._rows = np.arange(len(at.items), dtype=np.int32)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        users = self._factors.users, self._factors.users_lately
        return [_cosines(*users, self._items, self._at.users[user], self._rows[item])]


def _normalize(rows: Floats) -> Floats:
    """In place. Returns what each was divided by."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows)) + 1e-4
    rows /= lengths[:, None]
    return lengths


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
