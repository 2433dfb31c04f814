"""The paper's variants: who shares a network, and what that network is shown."""

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.models.sidl.config import (
    SMALLEST_COMMUNITY,
    CollapsedConfig,
    GlobalConfig,
    LocalConfig,
)
from swaygraph.models.sidl.model import POOLED, Sidl
from swaygraph.models.sidl.signals import Signals, community_nodes, targets
from swaygraph.snapshot import Snapshot
from swaygraph.utils.arrays import Ints


class GlobalSidl(Sidl):
    """G-SIDL: one network, shown the user and all their active friends."""

    config_type = GlobalConfig

    def groups(self, snapshot: Snapshot) -> Ints:
        return np.full(snapshot.history().n_users, POOLED)

    def signals(self, history: History, pairs: Pairs, group: Ints) -> Signals:
        return Signals.join(targets(history, pairs), self.friends(history, pairs))


class LocalSidl(Sidl):
    """L-SIDL: a network per user, shown their ego network's active friends."""

    config_type = LocalConfig
    separable = True
    exposures_per_task = 4_000_000

    def groups(self, snapshot: Snapshot) -> Ints:
        return snapshot.history().user_keys.view(np.int64)

    def signals(self, history: History, pairs: Pairs, group: Ints) -> Signals:
        return self.friends(history, pairs)


class CommunitySidl(Sidl):
    """C-SIDL: a network per community. Small communities, and users in none, share one."""

    separable = True
    exposures_per_task = 20_000_000  # networks train fastest when many take each step together

    def groups(self, snapshot: Snapshot) -> Ints:
        community = snapshot.community_of(snapshot.history())
        _, member_of, size = np.unique(community, return_inverse=True, return_counts=True)
        return np.where(size[member_of] >= SMALLEST_COMMUNITY, community, POOLED)


class InterFriendshipSidl(CommunitySidl):
    """IFC-SIDL: shown the user and their active friends, inside the community or not."""

    def signals(self, history: History, pairs: Pairs, group: Ints) -> Signals:
        return Signals.join(targets(history, pairs), self.friends(history, pairs))


class IsolatedSidl(CommunitySidl):
    """IC-SIDL: shown the user and their active friends inside the community."""

    def signals(self, history: History, pairs: Pairs, group: Ints) -> Signals:
        inside = group[history.ties.source[pairs.tie]] == group[history.ties.target[pairs.tie]]
        friends = self.friends(history, pairs.keep_exposures(inside))
        return Signals.join(targets(history, pairs), friends)


class CollapsedSidl(IsolatedSidl):
    """CC-SIDL: shown the same, and each neighbouring community collapsed into one node."""

    config_type = CollapsedConfig
    config: CollapsedConfig
    separable = False  # a community's node needs the actions of all its members
    sees_inactive_friends = True

    def signals(self, history: History, pairs: Pairs, group: Ints) -> Signals:
        nodes = community_nodes(history, pairs, group, self.state["user_group"], self.config.rule)
        return Signals.join(super().signals(history, pairs, group), nodes)
