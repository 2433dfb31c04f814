"""What adding, removing or replacing some tables would change. Nothing is written here."""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from swaygraph.schema.tables import NODE_TABLES, TABLES, Tables, attributes_in, ids_in
from swaygraph.store.columns import as_arrays, pages
from swaygraph.store.connection import Connection
from swaygraph.store.ingest.stored_rows import Nodes, read_stored
from swaygraph.store.read.extract import USERS_PER_PAGE
from swaygraph.utils.progress import track

Mode = Literal["add", "remove", "replace"]


class Difference(NamedTuple):
    """`removed` has the keys of the stored rows that would go, and `edges` counts the
    relationships that removed users or items would take with them."""

    stored: int
    new: int
    updated: int
    removed: pd.DataFrame
    edges: int = 0


def diff_tables(connection: Connection, tables: Tables, mode: Mode) -> dict[str, Difference]:
    nodes = Nodes(connection)
    found = {name: _compare(connection, nodes, name, rows, mode) for name, rows in tables.items()}
    for name in [name for name in NODE_TABLES if name in tables]:
        (column,) = TABLES[name].ids
        known, own = nodes.of(name, column), found[name]
        # Other tables bring new users and items too.
        new = 0 if mode == "remove" else len(ids_in(tables, name).difference(known.index))
        edges = [
            as_arrays(connection.row("stored/edges_at", nodes=page))["edge"]
            for page in pages(known[own.removed[column]].to_numpy(), USERS_PER_PAGE)
        ]
        found[name] = own._replace(new=new, edges=len(np.unique(np.concatenate(edges))))
    return found


def all_new(tables: Tables) -> dict[str, Difference]:
    """What `compare` would find in an empty graph."""
    return {
        name: Difference(0, len(ids_in(tables, name) if name in NODE_TABLES else rows), 0, rows[:0])
        for name, rows in tables.items()
    }


def _compare(
    connection: Connection, nodes: Nodes, name: str, rows: pd.DataFrame, mode: Mode
) -> Difference:
    table = TABLES[name]
    # In a removal, a key column that the file lacks matches anything.
    given = nodes.located(name, rows if mode == "remove" else table.with_blanks(rows, table.key))
    key = [column for column in table.key if column in given]
    values = [column for column in given if column not in key]
    owners = given[key[0]].to_numpy()
    wanted = nodes.of(name, key[0]).to_numpy() if mode == "replace" else owners
    count = matched = updated = 0
    removed = []
    for page in track(list(pages(np.unique(wanted), USERS_PER_PAGE)), "comparing"):
        stored = connection.read(partial(read_stored, name, page, attributes=attributes_in(rows)))
        span = owners.searchsorted([page[0], page[-1] + 1]) if page else (0, 0)
        both = stored.merge(
            given.iloc[slice(*span)], "left", key, suffixes=("", "_given"), indicator=True
        )
        is_given = both["_merge"] == "both"
        differs = np.logical_or.reduce([both[c] != both[f"{c}_given"] for c in values])
        count += len(stored)
        matched += int(is_given.sum())
        updated += int((is_given & differs).sum())
        goes = is_given if mode == "remove" else ~is_given & (mode == "replace")
        removed.append(both.loc[goes, list(table.key)])
    new = 0 if mode == "remove" else max(len(rows) - matched, 0)
    return Difference(count, new, updated, nodes.named(name, pd.concat(removed, ignore_index=True)))
