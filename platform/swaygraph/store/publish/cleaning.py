"""Removing what swaygraph wrote from a graph, in batches that can be repeated."""

from collections import Counter
from operator import methodcaller

import pandas as pd

from swaygraph.schema.mapping import RESULT_LABELS, RESULT_TYPES
from swaygraph.store import exclusions
from swaygraph.store.columns import BATCH, pages
from swaygraph.store.connection import Connection
from swaygraph.store.footprint import SCHEMA_SECONDS
from swaygraph.store.lease import Lease
from swaygraph.store.read.extract import USERS_PER_PAGE, all_nodes
from swaygraph.store.schema import QueryTemplate
from swaygraph.utils.arrays import Ints
from swaygraph.utils.progress import log, track

# What loaded data, the lease and the lists still need while the graph keeps its mark.
_LASTING = {
    f"swaygraph_unique_{label}"
    for label in ("user", "item", "swaygraph", "lease", "exclusion", "erased")
}


def remove_results(lease: Lease) -> Counter[str]:
    """Counts what is gone, by our names."""
    removed: Counter[str] = Counter()
    # First, so that no later writer takes up a publish, or believes that one is shown.
    removed["Run"] = remove_nodes(lease, "Run")
    everyone = all_nodes(lease.connection, "users")
    for nodes in track(list(pages(everyone, USERS_PER_PAGE)), "cleaning"):
        for kind in RESULT_TYPES:
            query = QueryTemplate("footprint/delete_edges", kind)
            removed[kind] += lease.delete_all(query, nodes=nodes)
    removed["user properties"] = remove_properties(lease, "User", everyone)
    items = all_nodes(lease.connection, "items")
    removed["item properties"] = remove_properties(lease, "Item", items)
    for label in RESULT_LABELS:
        removed[label] += remove_nodes(lease, label)
    return removed


def leave(lease: Lease, forget_opt_outs: bool) -> dict[str, int]:
    """Take our mark off, unless loaded data or opt-outs need it. Counts what is gone."""
    connection = lease.connection
    exclusions.flag(lease, pd.Series(dtype="str"))
    removed = {}
    if forget_opt_outs:
        removed = {name: remove_nodes(lease, name) for name in ("Exclusion", "Erased")}
        lease.run("privacy/forget")
    listed = len(exclusions.entries(connection)) + len(exclusions.categories(connection))
    if connection.schema.attached and listed:
        log.warning(
            "%d opt-outs and exclusions stay in the graph, with swaygraph's mark and lease, so "
            "that they hold for the next refresh. `clean --forget-opt-outs` removes those too.",
            listed,
        )
    stays = listed or not connection.schema.attached
    lease.run("footprint/mark_cleaned" if stays else "footprint/unmark")
    return removed


def remove_properties(lease: Lease, label: str, nodes: Ints) -> int:
    """Ours, from some users or items."""
    query, blank = QueryTemplate("footprint/remove_scores", label), lease.connection.blank(label)
    removals = (methodcaller("run", query, nodes=page, blank=blank) for page in pages(nodes, BATCH))
    return sum(lease.write(remove).properties_set for remove in removals)


def remove_nodes(lease: Lease, label: str) -> int:
    return lease.delete_all(QueryTemplate("footprint/delete_nodes", label))


def drop_indexes(connection: Connection) -> int:
    """Ours are those that are named so. Any that was there before us has its own name."""
    kept = _LASTING if connection.graph_id() else set()
    dropped = 0
    for kind in ("constraints", "indexes"):
        for name in {row["name"] for row in connection.rows(f"footprint/{kind}")} - kept:
            drop = methodcaller("run", f"footprint/drop_{kind}", name=name)
            connection.write(drop, SCHEMA_SECONDS)
            dropped += 1
    return dropped
