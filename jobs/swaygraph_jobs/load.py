"""The load job."""

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.tables import TABLES
from swaygraph.workspace import Workspace
from swaygraph_loaders.checking import check_tables
from swaygraph_loaders.reading import Input


def load(
    workspace: Workspace,
    *,
    friends: Input | None = None,
    follows: Input | None = None,
    actions: Input | None = None,
    items: Input | None = None,
    users: Input | None = None,
    interactions: Input | None = None,
    posts: Input | None = None,
    scores: Input | None = None,
) -> pd.DataFrame:
    """Check CSV files or DataFrames, then add their rows to the graph or update the stored ones.

    Returns a row per table: rows given, new in the graph, repeated in the input, and self-ties.
    """
    checked = check_tables(
        {"friends": friends, "follows": follows, "actions": actions, "items": items, "users": users}
        | {"interactions": interactions, "posts": posts, "scores": scores}
    )
    if not checked:
        raise InputError(f"Nothing to load. Give any of {', '.join(TABLES)}.")
    tables = {name: table.rows for name, table in checked.items()}
    with workspace.writing() as lease:
        new = workspace.staging.load(lease, tables)
    return pd.DataFrame(
        [(name, t.given, new[name], t.repeated, t.self_ties) for name, t in checked.items()],
        columns=["table", "rows", "new", "repeated", "self_ties"],
    )
