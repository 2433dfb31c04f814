"""Features of a user and an item together: have people like this user done this item?"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.models.sway.features.activity import fading
from swaygraph.models.sway.features.counts import Counts, group_totals
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.sway.sparse import (
    Rows,
    capped_rows,
    nearest,
    product_at,
    row_totals,
    rows_of,
    some_rows,
)
from swaygraph.utils.arrays import Floats, Ints

_SIMILAR_USERS = 100
_ADOPTERS_COMPARED = 100

PEER_FEATURES = "lookalikes:2 friends_of_friends:2 community:2 community_share:2"


class Peers(NamedTuple):
    """Who is like whom: those with the most items in common, friends' friends, the community."""

    items_of_users: Rows
    users_of_items: Rows
    scale: Floats
    friends_of_friends: Rows
    community: Ints
    community_actions: Floats

    @classmethod
    def of(cls, neighborhoods: Neighborhoods, horizon: int) -> Self:
        history, community = neighborhoods.history, np.append(neighborhoods.community, -1)
        user, item, time = history.actions
        rarity = 1 / np.sqrt(np.diff(history.cascade_start)[item])
        lately = 0.3 + fading(history, time, 3 * horizon)
        size = np.sqrt(np.bincount(user, rarity * lately**2, history.n_users) + 1)
        return cls(
            rows_of(user, item, history.n_users, rarity * lately),
            capped_rows(item, user, history.n_items, lately, _ADOPTERS_COMPARED),
            (1 / size).astype(np.float32),
            neighborhoods.friends_of_friends,
            community,
            group_totals(community[user], community.max() + 1, *_weights(history, horizon)),
        )

    def lookalikes(self, users: Ints) -> Rows:
        """Found when asked for: all of them would take more memory than the graph."""
        alike = nearest(self.items_of_users, self.users_of_items, self.scale, _SIMILAR_USERS, users)
        return alike._replace(value=alike.value**2)


class PeerFeatures:
    def __init__(self, peers: Peers, history: History, at: Positions, horizon: int) -> None:
        self._peers, self._at = peers, at
        (user, item, _), weights = history.actions, _weights(history, horizon)
        self._community = peers.community[at.users]
        self._in_community = Counts.of(self._community[user], item, *weights)
        # Row 0 is empty, for the peers who are not in this history.
        self._done = rows_of(user + 1, item, history.n_users + 1, *weights)
        self._row = np.zeros(len(peers.community), np.int32)
        self._row[at.users] = np.arange(1, len(at.users) + 1)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        peers, (row, distinct) = self._peers, pd.factorize(self._at.users[user])
        shares = [
            product_at(rows._replace(column=self._row[rows.column]), self._done, row, item)
            / (row_totals(rows).take(row, axis=0) + 1e-12)
            for rows in (peers.lookalikes(distinct), some_rows(peers.friends_of_friends, distinct))
        ]
        community = self._community[user]
        local = self._in_community.totals(community, item)
        of_all = local / (peers.community_actions.take(community, axis=0) + 10)
        return [*(np.log(s + 1e-3) for s in shares), np.log(local + 0.2), np.log(of_all + 1e-5)]


def _weights(history: History, horizon: int) -> tuple[Floats, Floats]:
    """Each first action counts once in all, and once by how recent it is."""
    time = history.actions.time
    return np.ones(len(time), np.float32), fading(history, time, horizon)
