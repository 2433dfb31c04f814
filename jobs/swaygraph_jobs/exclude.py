"""The exclusion list: users left out of training, communities and outputs. Their data stays."""

from collections.abc import Iterable

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.progress import log
from swaygraph.store import exclusions
from swaygraph.store.extract import read_nodes
from swaygraph.store.publish import withdraw
from swaygraph.workspace import Workspace
from swaygraph_loaders.lists import read_users

Users = str | Iterable[str]


def list_exclusions(workspace: Workspace) -> pd.DataFrame:
    """Each listed user's `state` (excluded, flagged or allowed), `reason` and `since`."""
    return exclusions.entries(workspace.connection)


def exclude(workspace: Workspace, users: Users, reason: str = "by hand") -> pd.DataFrame:
    """Withdraw these users' answers now. Everyone else's change at the next refresh."""
    ids = _ids(users)
    with workspace.writing() as lease:
        exclusions.put(lease, "excluded", pd.Series(reason, ids))
        withdraw(lease, ids)
        unknown = ids.difference(read_nodes(lease.connection, "users").index)
    if len(unknown):
        log.warning("%d of these are not in the graph, but are listed all the same.", len(unknown))
    return _entries_of(workspace, ids)


def include(workspace: Workspace, users: Users) -> pd.DataFrame:
    """Take these users back from the next refresh on, and never flag them as bots."""
    ids = _ids(users)
    with workspace.writing() as lease:
        unlisted = ids.difference(exclusions.entries(lease.connection)["user"])
        if len(unlisted):
            raise InputError(f"{unlisted[0]!r} is not on the exclusion list. Nothing was changed.")
        exclusions.put(lease, "allowed", pd.Series("by hand", ids))
    return _entries_of(workspace, ids)


def _ids(users: Users) -> pd.Index:
    given = pd.DataFrame({"user": [users] if isinstance(users, str) else list(users)})
    return pd.Index(read_users(given)["user"].array)


def _entries_of(workspace: Workspace, ids: pd.Index) -> pd.DataFrame:
    entries = list_exclusions(workspace)
    return entries[entries["user"].isin(ids)].reset_index(drop=True)
