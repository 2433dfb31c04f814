"""The exclusion list: users left out of training, communities and outputs. Their data stays."""

from collections.abc import Iterable

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.store import exclusions
from swaygraph.store.lease import Lease
from swaygraph.store.publish.predictions import withdraw
from swaygraph.store.read.extract import node_numbers
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import withdrawing, writing
from swaygraph_loaders.lists import read_users

UserIds = str | int | Iterable[str | int]


def list_exclusions(workspace: Workspace) -> pd.DataFrame:
    """Each listed user's `state`, `reason` and `since`."""
    return exclusions.entries(workspace.connection)


def exclude(workspace: Workspace, users: UserIds, reason: str = "by hand") -> pd.DataFrame:
    """Withdraw these users' answers now. Everyone else's change at the next refresh."""
    ids = ids_of(users)
    with withdrawing(workspace) as lease:
        ids = leave_out(workspace, lease, ids, "excluded", reason)
    return _entries_of(workspace, ids)


def leave_out(
    workspace: Workspace, lease: Lease, ids: pd.Index, state: exclusions.ExclusionState, reason: str
) -> pd.Index:
    """List these users, and give their ids. The erased are out already, and stay unnamed."""
    ids = exclusions.respelled(lease.connection, ids).unique()
    if not lease.connection.schema.attached:
        ids = ids[~workspace.tombstones.cover(ids)]
    exclusions.put(lease, state, pd.Series(reason, ids))
    withdraw(lease, ids)
    unknown = ids.difference(node_numbers(lease.connection, "users").index)
    if len(unknown):
        log.warning("%d of these are not in the graph, but are listed all the same.", len(unknown))
    return ids


def include(workspace: Workspace, users: UserIds) -> pd.DataFrame:
    """Take these users back from the next refresh on, and never flag them as bots."""
    ids = ids_of(users)
    with writing(workspace) as lease:
        unlisted = ids.difference(exclusions.entries(lease.connection)["user"])
        if len(unlisted):
            raise InputError(f"{unlisted[0]!r} is not on the exclusion list. Nothing was changed.")
        for user in ids.intersection(exclusions.listed(lease.connection, exclusions.OPTED_OUT)):
            raise InputError(
                f"{user!r} has opted out. Only `swaygraph privacy opt-in` undoes that."
            )
        exclusions.put(lease, "allowed", pd.Series("by hand", ids))
    return _entries_of(workspace, ids)


def ids_of(users: UserIds) -> pd.Index:
    if not isinstance(users, pd.DataFrame):
        users = pd.DataFrame({"user": [users] if isinstance(users, str | int) else list(users)})
    return pd.Index(read_users(users)["user"].array, dtype="str").unique()


def _entries_of(workspace: Workspace, ids: pd.Index) -> pd.DataFrame:
    entries = list_exclusions(workspace)
    return entries[entries["user"].isin(ids)].reset_index(drop=True)
