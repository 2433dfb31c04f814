"""Features from a low-rank summary of who did what, which reaches pairs no neighbour connects."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from swaygraph.arrays import Floats, Ints
from swaygraph.history import History
from swaygraph.jit import kernel
from swaygraph.models.sway.activity import fading
from swaygraph.times import HOUR

_RANKS = np.array([8, 24, 64])
_PARTS_OF_DAY = 8


class Factors:
    """The cosine between an item and a user's items, all and recent, from coarse to fine."""

    def __init__(self, history: History, horizon: int) -> None:
        shape = history.n_users + 1, history.n_items + 1  # the last rows stay empty, for -1
        user, item, time = history.visits
        lately = sparse.csr_array((fading(history, time, horizon), (user, item)), shape).sqrt()
        did = sparse.csr_array((np.ones(len(user), np.float32), (user, item)), shape).sqrt().log1p()
        by_user, by_item = (did.sum(axis=axis).clip(1) for axis in (1, 0))
        scaled = sparse.diags_array(by_user**-0.5) @ did @ sparse.diags_array(by_item**-0.25)
        rank = min(_RANKS[-1], *shape)
        _, strength, right = randomized_svd(scaled, rank, n_iter=2, random_state=0)
        self._items = _unit(np.ascontiguousarray(right.T * strength))
        self._users = did @ self._items, lately @ self._items

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        return [_cosines(users, self._items, user, item, _RANKS) for users in self._users]


class Rhythms:
    """Whether the user is active at the times of the week when people do the item."""

    def __init__(self, history: History) -> None:
        user, item, time = history.visits
        weekend = (time // (24 * HOUR) + 3) % 7 >= 5
        slot = time % (24 * HOUR) * _PARTS_OF_DAY // (24 * HOUR) + _PARTS_OF_DAY * weekend
        usual = (np.bincount(slot, minlength=2 * _PARTS_OF_DAY) + 1) / (len(slot) + 16)

        def shares(owner: Ints, count: int) -> Floats:
            counts = np.bincount(owner * len(usual) + slot, minlength=(count + 1) * len(usual))
            shrunk = counts.reshape(-1, len(usual)) + 10 * usual
            return np.asarray(shrunk / shrunk.sum(axis=1, keepdims=True) / usual**0.5, np.float32)

        self._users, self._items = shares(user, history.n_users), shares(item, history.n_items)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        return [np.log(np.einsum("ij,ij->i", self._users[user], self._items[item]))]


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-4), np.float32)


@kernel
def _cosines(users: Floats, items: Floats, user: Ints, item: Ints, ranks: Ints) -> Floats:
    result = np.zeros((len(user), len(ranks)), np.float32)
    for pair in range(len(user)):
        a, b = users[user[pair]], items[item[pair]]
        ab = aa = bb = np.float32(1e-12)
        done = 0
        for k in range(len(ranks)):
            for d in range(done, min(ranks[k], len(a))):
                ab, aa, bb = ab + a[d] * b[d], aa + a[d] * a[d], bb + b[d] * b[d]
            result[pair, k] = ab / (np.sqrt(aa * bb) + 1e-6)
            done = ranks[k]
    return result
