"""Checked tables as files for Neo4j's offline importer.

Only what is large goes this way: users and items by id, ties and actions. All else is left to
`store.load`, and the two must write the same ties and actions.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from swaygraph.schema.tables import NODE_TABLES, STORED_AS, TABLES, Kind, Tables
from swaygraph.utils import arrays, threads

TYPES = {name: STORED_AS[name][0] for name in ("friends", "follows", "actions")}
_THEIR_TYPES: dict[Kind, str] = {"time": "datetime", "text": "string", "number": "double"}
_ROWS_AT_ONCE = 500_000


class Numbered(NamedTuple):
    """Sorted ids, and the tables that the importer takes, with positions in place of ids."""

    users: pd.Index
    items: pd.Index
    tables: Tables


def can_read(tables: Tables) -> bool:
    """The importer takes a NUL for the end of its file."""
    ids = [rows[column] for name, rows in tables.items() for column in TABLES[name].ids]
    return not any(text.str.contains("\0", regex=False).any() for text in [*ids, _kinds(tables)])


def _kinds(tables: Tables) -> pd.Series:
    return pd.Series(tables.get("actions", {}).get("kind"), dtype="str").drop_duplicates()


def numbered(tables: Tables) -> Numbered:
    """Each id is hashed once, since that is most of the work."""
    known, large = {}, {name: rows.copy(deep=False) for name, rows in tables.items()}
    for role in NODE_TABLES:
        places = [(name, column) for name in tables for column in getattr(TABLES[name], role)]
        columns = [pd.Series([], dtype="str"), *(tables[name][column] for name, column in places)]
        codes, known[role] = pd.factorize(pd.concat(columns, ignore_index=True), sort=True)
        for name, column in places:
            large[name][column], codes = np.split(codes, [len(large[name])])
    return Numbered(**known, tables={name: large[name] for name in large if name in TYPES})


def write_files(graph: Numbered, folder: Path) -> list[str]:
    """Returns the arguments of `neo4j-admin database import` that read them, from that folder.

    A node's number is its place in the store: users in the order of their ids, then items.
    Relationships are in the order of their first user, so that a page of users lies together.
    """
    arguments = ["--id-type=actual"]
    for label, ids, first in (("User", graph.users, 0), ("Item", graph.items, len(graph.users))):
        nodes = pa.table({":ID": first + np.arange(len(ids)), "id": pa.array(ids)})
        csv.write_csv(nodes, folder / f"{label}.csv")
        arguments.append(f"--nodes={label}={label}.csv")
    # Only if need be, since files are then read by one thread.
    if any(ids.str.contains("[\r\n]").any() for ids in (*graph[:2], _kinds(graph.tables))):
        arguments.append("--multiline-fields=true")

    for name, rows in graph.tables.items():
        start, end = TABLES[name].ids
        ends = {":START_ID": rows[start], ":END_ID": rows[end]}
        if TABLES[name].items:
            ends[":END_ID"] = rows[end] + len(graph.users)
        values = {
            f"{key}:{their_type}": rows[column]
            for kind, their_type in _THEIR_TYPES.items()
            for column, key in TABLES[name].properties(kind).items()
            if column in rows
        }
        edges = pa.table(ends | values)
        order = arrays.sort_order(rows[start].to_numpy())
        yes = rows["status"].to_numpy(bool)[order] if "status" in rows else np.ones(len(rows), bool)
        for kind, chosen in ((TYPES[name], order[yes]), ("DECLINED", order[~yes])):
            if len(chosen):
                _write_edges(edges, chosen, folder / f"{kind}.csv")
                arguments.append(f"--relationships={kind}={kind}.csv")
    return arguments


def _write_edges(edges: pa.Table, rows: arrays.Ints, path: Path) -> None:
    quoting = "needed" if "kind:string" in edges.column_names else "none"

    def lines(batch: slice) -> pa.Buffer:
        columns = zip(edges.column_names, edges.take(rows[batch]).columns, strict=True)
        part = pa.table({n: _spelled(c) if n.endswith(":datetime") else c for n, c in columns})
        text = pa.BufferOutputStream()
        csv.write_csv(
            part, text, csv.WriteOptions(include_header=batch.start == 0, quoting_style=quoting)
        )
        return text.getvalue()

    with path.open("wb") as file:
        file.writelines(threads.mapped(lines, arrays.batches(len(rows), _ROWS_AT_ONCE)))


def _spelled(millis: pa.ChunkedArray) -> pa.ChunkedArray:
    """ISO 8601 with no zone, so that it gets the database's, as `datetime({epochMillis})` does."""
    return pc.binary_replace_slice(millis.cast(pa.timestamp("ms")).cast(pa.string()), 10, 11, "T")
