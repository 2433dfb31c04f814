"""Recall and NDCG of each user's ten likeliest items, out of the whole open catalogue."""

import numpy as np
import pandas as pd

from swaygraph.evaluation import bootstrap
from swaygraph.history.history import History, pair_codes
from swaygraph.history.sampling import adoptions
from swaygraph.scoring.top_k import ITEMS_PER_USER
from swaygraph.utils.arrays import Floats, rank_within, uniform

_MOST_USERS = 2000


class TopTen:
    """`users` are a sample of those who went on to act, by the past's numbers."""

    def __init__(self, past: History, later: History, horizon: int, seed: int) -> None:
        user, item, _ = adoptions(past, later, horizon)
        acted, count = np.unique(user, return_counts=True)
        kept = np.sort(np.argsort(uniform(past.user_keys[acted], seed))[:_MOST_USERS])
        self.users, self._count, self._done = acted[kept], count[kept], pair_codes(user, item)
        self._rows = pd.DataFrame({"user": past.users.index[self.users], "weight": 1.0})

    def figures(self, lists: pd.DataFrame) -> dict[str, Floats]:
        """Of up to ten rows of `user` and `item` each, by user and then best first."""
        if not len(self.users):
            return {}
        user, item = lists["user"].to_numpy(), lists["item"].to_numpy()
        hit, row = np.isin(pair_codes(user, item), self._done), self.users.searchsorted(user)
        discount = 1 / np.log2(np.arange(ITEMS_PER_USER) + 2)
        ideal = discount.cumsum()[np.minimum(self._count, ITEMS_PER_USER) - 1]
        found, gain = (
            np.bincount(row, hit * worth, len(self.users))
            for worth in (1, discount[rank_within(user)])
        )
        return {
            "recall@10": bootstrap.mean(self._rows, found / self._count),
            "ndcg@10": bootstrap.mean(self._rows, gain / ideal),
            "users": np.array([len(self.users)]),
        }
