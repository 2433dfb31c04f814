"""Refusing ids about which any answer would be made up."""

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.store import exclusions
from swaygraph.store.connection import Connection


def require_item(connection: Connection, item: str) -> None:
    found = pd.Series([row["category"] for row in connection.rows("graph/category_of", id=item)])
    if found.empty:
        raise InputError(
            f"There is no item {item!r}. Load a new one first, with `swaygraph load --items`."
        )
    if exclusions.in_categories(found, exclusions.categories(connection)).any():
        raise InputError(f"The category of {item!r} is opted out, so its actions are not used.")


def usable_users(connection: Connection, users: pd.Series) -> pd.Series:
    """Those who are not left out. Each must be in the graph, and someone must remain."""
    kept = users[~users.isin(exclusions.listed(connection))]
    if unknown := connection.row("graph/unknown_users", ids=kept.tolist())["ids"]:
        more = f", nor {len(unknown) - 1:,} more of those named" * (len(unknown) > 1)
        raise InputError(f"There is no user {unknown[0]!r}{more}.")
    if len(users) and kept.empty:
        raise InputError(f"{users.iloc[0]!r} is excluded or opted out, and gets no forecast.")
    return kept
