"""Opting users and categories out, and back in. Their data stays."""

from collections.abc import Iterable

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.store import exclusions
from swaygraph.store.publish.predictions import withdraw_categories
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import withdrawing, writing
from swaygraph_jobs.privacy.exclude import UserIds, ids_of, leave_out


def opt_out(
    workspace: Workspace, users: UserIds = (), categories: str | Iterable[str] = ()
) -> pd.DataFrame:
    """Withdraw all answers about these now, and use them in none from the next refresh on.

    Returns every opt-out that is in force.
    """
    ids, named = _asked(users, categories)
    if len(ids) or named:
        with withdrawing(workspace) as lease:
            leave_out(workspace, lease, ids, "opted-out", "privacy opt-out")
            if named:
                exclusions.set_categories(lease, {*exclusions.categories(lease.connection), *named})
            for name in withdraw_categories(lease, named):
                log.warning("No item has the category %r, but it is listed all the same.", name)
    return _in_force(workspace)


def opt_in(
    workspace: Workspace, users: UserIds = (), categories: str | Iterable[str] = ()
) -> pd.DataFrame:
    """Undo opt-outs, from the next refresh on. Returns those still in force."""
    ids, named = _asked(users, categories)
    with writing(workspace) as lease:
        excluded = set(exclusions.categories(lease.connection))
        ids = exclusions.respelled(lease.connection, ids)
        for name in ids[workspace.tombstones.cover(ids)]:
            raise InputError(f"{name!r} was erased, which cannot be undone. Nothing was changed.")
        listed = exclusions.listed(lease.connection, ["opted-out"])
        for name in [*ids.difference(listed), *sorted(named - excluded)]:
            raise InputError(f"{name!r} is not opted out. Nothing was changed.")
        exclusions.undo_opt_out(lease, ids)
        exclusions.set_categories(lease, excluded - named)
    return _in_force(workspace)


def _asked(users: UserIds, categories: str | Iterable[str]) -> tuple[pd.Index, set[str]]:
    named = [categories] if isinstance(categories, str) else categories
    return ids_of(users), {name.strip().casefold() for name in named}


def _in_force(workspace: Workspace) -> pd.DataFrame:
    entries = exclusions.entries(workspace.connection)
    users = entries.loc[entries["state"].isin(exclusions.OPTED_OUT), ["user", "since"]]
    named = pd.DataFrame({"category": exclusions.categories(workspace.connection)}, dtype="str")
    return pd.concat([users, named], ignore_index=True)[["user", "category", "since"]]
