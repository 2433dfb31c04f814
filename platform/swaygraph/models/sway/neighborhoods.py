"""Whose actions say something about a user's tastes: friends, their friends, the community."""

from functools import cached_property
from typing import Self

import numpy as np

from swaygraph.history.history import History
from swaygraph.models.sway.sparse import Rows, capped_rows, nearest, product_at, rows_of
from swaygraph.snapshot import Snapshot
from swaygraph.utils.arrays import Floats, Ints, uniform

_FRIENDS_FOLLOWED = 100
_FRIENDS_OF_FRIENDS = 100


class Neighborhoods:
    def __init__(self, history: History, community: Ints) -> None:
        self.history = history
        self.community = community
        ties = history.ties
        self.degree = np.diff(history.tie_start)
        self.friends = rows_of(ties.target, ties.source, history.n_users, np.ones(len(ties.source)))

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        return cls(snapshot.history(), snapshot.community_of(snapshot.history()))

    @cached_property
    def onward(self) -> Rows:
        """A bounded number of each user's friends, who count less the more there are."""
        history, ties = self.history, self.history.ties
        # The jitter picks the same few of a hub's friends every night.
        jitter = 1 + 1e-3 * uniform(history.user_keys[ties.source], history.user_keys[ties.target])
        weight = jitter / np.sqrt(self.degree[ties.target])
        return capped_rows(ties.target, ties.source, history.n_users, weight, _FRIENDS_FOLLOWED)

    @cached_property
    def friends_of_friends(self) -> Rows:
        scale = np.ones(self.history.n_users, np.float32)
        return nearest(self.friends, self.onward, scale, _FRIENDS_OF_FRIENDS)

    @cached_property
    def surroundings(self) -> Floats:
        """Per tie: its ends' friends in common, whether it is mutual, and if in one community."""
        history, (source, target) = self.history, self.history.ties[:2]
        in_common = product_at(self.friends, self.onward, target, source)[:, 0]
        neighbors = self.community[source] == self.community[target]
        columns = np.log1p(3 * in_common), history.reverse >= 0, neighbors
        return np.stack(columns, axis=1, dtype=np.float32)
