"""The paper's variants: who shares a network, and what that network is shown."""

import numpy as np

from swaygraph.arrays import Ints
from swaygraph.models.sidl.model import Sidl
from swaygraph.snapshot import Snapshot

SMALLEST_COMMUNITY = 20


def pooled_communities(snapshot: Snapshot) -> Ints:
    """Each user's community, or -1 for all those in small communities or in none."""
    community = snapshot.community_of(snapshot.history())
    _, member_of, size = np.unique(community, return_inverse=True, return_counts=True)
    return np.where(size[member_of] >= SMALLEST_COMMUNITY, community, -1)


class InterFriendshipSidl(Sidl):
    """IFC-SIDL: a network per community, shown its members and their friends outside it."""

    def groups(self, snapshot: Snapshot) -> Ints:
        return pooled_communities(snapshot)
