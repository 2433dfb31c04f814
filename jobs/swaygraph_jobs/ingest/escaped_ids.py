"""Stored ids that begin with an apostrophe, such that in a file they look escaped."""

from functools import cache

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.tables import Role
from swaygraph.store import exclusions
from swaygraph.store.read.extract import node_numbers
from swaygraph.utils.escaping import escaped, unescaped
from swaygraph.workspace.workspace import Workspace
from swaygraph_loaders.options import LiteralIds


def literal_ids(workspace: Workspace) -> LiteralIds:
    """Without this, a daily file would split such a user in two, and an erasure would miss them."""

    @cache
    def stored(role: Role) -> pd.Index:
        return node_numbers(workspace.connection, role).index

    def among(cells: pd.Series, role: Role) -> pd.Series:
        if not workspace.has_graph():
            return cells[:0]
        known = stored(role)
        if role == "users":  # those who asked to be left out may have no node
            listed = cells.isin(exclusions.entries(workspace.connection)["user"])
            gone = cells[listed | workspace.tombstones.cover(pd.Index(cells))]
            known = known.append(pd.Index(gone[~unescaped(gone).isin(known)]))
        return literal_among(cells, known)

    return among


def literal_among(cells: pd.Series, known: pd.Index) -> pd.Series:
    """The cells like '@ada that mean just that, because it is a known id and @ada is not."""
    # A file that has ''@ada for the one means the other by '@ada.
    literal = cells[cells.isin(known) & ~escaped(cells).isin(cells)]
    if len(both := literal[unescaped(literal).isin(known)]):
        raise InputError(
            f"{both.iloc[0]!r} is a stored id, and is also how CSV spells the stored id "
            f"{both.iloc[0][1:]!r} ({len(both):,} such in all). Nothing was changed. "
            "Give these ids in Parquet or JSON Lines, where they are exact."
        )
    return literal
