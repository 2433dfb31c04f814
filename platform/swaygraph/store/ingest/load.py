"""Writing checked tables into the graph. Every batch can be repeated without harm."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.history import anomalies
from swaygraph.history.kinds import ActionGroup, Log
from swaygraph.schema.tables import ATTRIBUTE, TABLES, Tables, attributes_in, ids_in, positions
from swaygraph.store.columns import MISSING_TIMES, as_parameters, write_batches
from swaygraph.store.connection import Transaction
from swaygraph.store.ingest.stored_rows import comparable, read_stored
from swaygraph.store.lease import Lease
from swaygraph.store.read.attributes import as_stored
from swaygraph.store.read.extract import as_groups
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
    if "item" in (sent := tables.get("interactions", {})):
        columns.append(sent.loc[sent["item"].notna(), "time"].to_numpy(np.int64))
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
    columns: dict[str, Any] = dict.fromkeys(TABLES[name].optional) | as_parameters(rows)
    values = {key: map(as_stored, columns.pop(ATTRIBUTE + key)) for key in attributes_in(rows)}
    maps = [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]
    return transaction.run(f"load/{name}", **columns, attributes=maps).relationships_created


def _write_actions(rows: pd.DataFrame, transaction: Transaction) -> int:
    """Compare with what these users have and create the rest, at several times MERGE's speed."""
    given = TABLES["actions"].with_blanks(rows, _ACTION_KEY)
    given["time"] = given["time"].astype("Int64").to_numpy(np.int64, na_value=ALWAYS)
    stored = _stored_actions(given["user"].unique().tolist(), transaction)
    both = given.merge(stored, how="left", on=_ACTION_KEY, suffixes=("", "_stored"))
    new, changed = both["stored"].isna().to_numpy(), np.zeros(len(both), bool)
    # A file that lacks a column says nothing against what is stored.
    for name in {"status", "amount"}.intersection(rows):
        now, before = (both[column].astype(float) for column in (name, f"{name}_stored"))
        changed |= ~new & (now != before) & (now.notna() | before.notna())
    yes = both["status"].astype("boolean").to_numpy(bool, na_value=True)
    for query, chosen in {
        "load/drop_answers": changed,
        "load/acted_on": (new | changed) & yes,
        "load/declined": (new | changed) & ~yes,
    }.items():
        if chosen.any():
            filled = both.loc[chosen, [*_ACTION_KEY, "amount"]].dropna(axis=1, how="all")
            columns = {"kind": None, "amount": None} | as_parameters(filled)
            transaction.run(query, **columns, **MISSING_TIMES)
    return int(new.sum())


def _stored_actions(users: list[int], transaction: Transaction) -> pd.DataFrame:
    groups = as_groups(transaction.rows("extract/actions", nodes=users, **MISSING_TIMES))
    stored = pd.concat(
        pd.DataFrame(log._asdict()).assign(kind=kind or None, amount=pd.Series(amount), stored=1)
        for kind, log, amount in groups or [ActionGroup("", Log())]
    )
    return stored.astype({"kind": "str"}).rename(columns={"yes": "status"})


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
