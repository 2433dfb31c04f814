"""Writing checked tables into the graph. Every batch can be repeated without harm."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.history import anomalies
from swaygraph.schema.tables import TABLES, Tables, ids_in, positions
from swaygraph.store.columns import MISSING_TIMES, as_arrays, as_parameters, write_batches
from swaygraph.store.connection import Transaction
from swaygraph.store.ingest.stored_rows import comparable, read_stored
from swaygraph.store.lease import Lease
from swaygraph.times import ALWAYS
from swaygraph.utils.arrays import Ints
from swaygraph.utils.progress import log, track

_ACTION_KEY = list(TABLES["actions"].key)
_DATED = {name: TABLES[name].properties("time") for name in ("actions", "friends", "follows")}


def write_tables(lease: Lease, tables: Tables) -> Counter[str]:
    """Add the rows or update the stored ones, and count the new rows of each table."""
    new: Counter[str] = Counter()
    users, items = ids_in(tables, "users"), ids_in(tables, "items")
    user_nodes, new["users"] = _merge_nodes(lease, "load/user_nodes", users)
    item_nodes, new["items"] = _merge_nodes(lease, "load/item_nodes", items)

    for name, rows in tables.items():
        log.info("Writing %s rows of %s", f"{len(rows):,}", name)
        table = TABLES[name]
        nodes = {column: user_nodes[positions(users, rows[column])] for column in table.users}
        nodes |= {column: item_nodes[positions(items, rows[column])] for column in table.items}
        # In this order a batch touches few nodes, and few pages of the store.
        ordered = rows.assign(**nodes).sort_values(table.ids[0], kind="stable")
        for batch in track(write_batches(len(ordered)), name):
            new[name] += lease.write(partial(_write, name, ordered.iloc[batch]))
    _note_latest(lease, tables)
    return new


def _note_latest(lease: Lease, tables: Tables) -> None:
    """Queries need the end of the data, and finding it there would read every action."""
    now = times.now()
    columns = [
        rows[column].astype("Int64").to_numpy(np.int64, na_value=ALWAYS)
        for name, rows in tables.items()
        for column in _DATED.get(name, {})
        if column in rows
    ]
    latest = max([ALWAYS, *(end for c in columns for end in anomalies.extent(c[c <= now]) or ())])
    lease.run("load/latest", latest=latest + 1, now=now)


def _write(name: str, rows: pd.DataFrame, transaction: Transaction) -> int:
    if name == "actions":
        return _write_actions(rows, transaction)
    return (_write_entries if TABLES[name].required else _upsert)(name, rows, transaction)


def _merge_nodes(lease: Lease, query: str, ids: pd.Index) -> tuple[Ints, int]:
    def merge(batch: slice, transaction: Transaction) -> tuple[list[int], int]:
        result = transaction.result(query, ids=ids[batch].tolist())
        return result.single(strict=True)["nodes"], result.consume().counters.nodes_created

    nodes, created = np.empty(len(ids), dtype=np.int64), 0
    for batch in track(write_batches(len(ids)), "adding nodes"):
        nodes[batch], count = lease.write(partial(merge, batch))
        created += count
    return nodes, created


def _upsert(name: str, rows: pd.DataFrame, transaction: Transaction) -> int:
    columns = dict.fromkeys(TABLES[name].optional) | as_parameters(rows)
    return transaction.run(f"load/{name}", **columns).relationships_created


def _write_actions(rows: pd.DataFrame, transaction: Transaction) -> int:
    """Compare with what these users have and create the rest, at several times MERGE's speed."""
    given = rows.reindex(columns=[*_ACTION_KEY, "status"])
    given["time"] = given["time"].astype("Int64").to_numpy(np.int64, na_value=ALWAYS)
    given["status"] = given["status"].astype("boolean").to_numpy(bool, na_value=True)
    users = given["user"].unique().tolist()
    stored = transaction.row("extract/actions", nodes=users, **MISSING_TIMES)
    both = given.merge(pd.DataFrame(as_arrays(stored, yes=bool)), how="left", on=_ACTION_KEY)

    new = both["yes"].isna()
    # A file with no status column says nothing against a stored no.
    changed = ~new & (both["yes"] != both["status"]) & ("status" in rows)
    for query, chosen in {
        "load/drop_answers": changed,
        "load/acted_on": (new | changed) & both["status"],
        "load/declined": (new | changed) & ~both["status"],
    }.items():
        if chosen.any():
            transaction.run(query, **as_parameters(both.loc[chosen, _ACTION_KEY]), **MISSING_TIMES)
    return int(new.sum())


def _write_entries(name: str, rows: pd.DataFrame, transaction: Transaction) -> int:
    """Create the interactions, posts or scores that these users lack, and update changed scores."""
    table = TABLES[name]
    given = comparable(name, table.with_blanks(rows, table.key))
    stored = read_stored(name, given["user"].unique().tolist(), transaction)
    both = given.merge(stored, how="left", on=list(table.key), suffixes=("", "_stored"))
    new = both["edge"].isna()
    transaction.run(f"load/{name}", **as_parameters(both.loc[new, given.columns]))
    if "score" in both:
        changed = both.loc[~new & (both["score"] != both["score_stored"]), ["edge", "score"]]
        transaction.run("load/score_values", **as_parameters(changed.astype({"edge": np.int64})))
    return int(new.sum())
