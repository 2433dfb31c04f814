"""Features from a low-rank summary of who did what, which reaches pairs no neighbour connects."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import History
from swaygraph.models.sway.features.activity import fading
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints
from swaygraph.utils.jit import prefetch, summing_kernel

_RANKS = np.array([8, 24, 64])

FACTOR_FEATURES = "cosine:3 cosine_lately:3"


class Factors(NamedTuple):
    """The cosine between an item and a user's items, all and recent, from coarse to fine."""

    items: Floats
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
        strength, right = randomized_svd(scaled, rank, n_iter=2, random_state=0)[1:]
        # In place: with millions of items, these are the largest arrays of all.
        items = np.zeros((shape[1], _RANKS[-1]), np.float32)
        np.multiply(right.T, strength, out=items[:, :rank])
        del right, scaled
        items /= np.sqrt(np.einsum("ij,ij->i", items, items))[:, None] + 1e-4
        return cls(items, *threads.mapped(lambda rows: rows @ items, [did, lately]))

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        return [_cosines(self.users, self.users_lately, self.items, user, item)]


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
