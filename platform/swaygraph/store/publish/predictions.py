"""Writing a run's predictions onto the graph. Publishing the same run again does no harm."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from swaygraph.runs.artifact import Part, Run
from swaygraph.schema.tables import positions
from swaygraph.store import exclusions
from swaygraph.store.columns import BATCH, as_parameters, pages, write_batches
from swaygraph.store.connection import Connection, Reader, Statement, Transaction
from swaygraph.store.lease import Lease
from swaygraph.store.publish.cleaning import remove_properties
from swaygraph.store.publish.differences import edges_changed, part_changes
from swaygraph.store.publish.items import ItemFigures
from swaygraph.store.publish.values import withdraw_values
from swaygraph.store.publish.word_of_mouth import publish_shares, withdraw_shares
from swaygraph.store.read.extract import all_nodes, node_numbers, read_nodes
from swaygraph.store.runs import record
from swaygraph.utils import threads
from swaygraph.utils.progress import log, track

_USERS_PER_WITHDRAWAL = 200

Plan = Callable[[Reader], list[Statement]]


def next_id(connection: Connection, kind: Literal["run", "community"]) -> int:
    """An id that this graph has never used."""
    return int(connection.row("publish/counters")[kind])


def published_setup(connection: Connection) -> str | None:
    """What the published run was given as its `setup`, unless the next publish must be exact."""
    setup: str | None = connection.row("publish/setup")["setup"]
    return setup


def publish(lease: Lease, run: Run, setup: str | None = None, exact: bool = False) -> None:
    """Afterwards the graph shows this run and nothing else, and nothing about excluded users.

    `setup` says how a run was made that knows nothing of those users. If the published run has the
    same, values within the tolerance stay. With none, this publish is exact and so is the next.
    """
    exact = exact or setup is None or setup != published_setup(lease.connection)
    log.info("Publishing run %d%s", run.id, " in full" * exact)
    users, items = node_numbers(lease.connection, "users"), _allowed_items(lease.connection)
    members = run.table("users").set_index("user")["community"]
    shown = users.index.isin(members.index.difference(exclusions.listed(lease.connection)))
    users, hidden = users[shown], users.index[~shown]
    sizes = members.reindex(users.index).value_counts().rename_axis("id").reset_index(name="size")

    def begin(transaction: Transaction) -> None:
        record(run, "publishing", transaction)
        last = max(sizes["id"].tolist(), default=-1)
        transaction.run("publish/begin", id=run.id, lastCommunity=last)

    lease.write(begin)
    for batch in write_batches(len(sizes)):
        lease.run("publish/communities", **as_parameters(sizes.iloc[batch]))
    attached = bool(lease.connection.schema.attached)
    edges: dict[int, tuple[int, int]] = {}

    def plan(number: int, reader: Reader) -> list[Statement]:
        part = run.part(number)
        nodes = _still_there(_located(part, users, items), reader) if attached else (users, items)
        part = _located(part, *nodes)
        edges[number] = len(part.influences), len(part.forecasts)
        return part_changes(run, part, exact, reader)

    figures = ItemFigures(lease.connection, run.items().loc[lambda t: t.index.isin(items.index)])
    plans: list[Plan] = [partial(plan, number) for number in range(run.parts)]
    for nodes in pages(all_nodes(lease.connection, "items"), BATCH):
        plans.append(partial(figures.changes, nodes, exact))
    changed = write_in_turn(lease, plans, ahead=not attached)
    publish_shares(lease, run.id, pd.DataFrame(run.word_of_mouth))
    withdraw(lease, hidden)
    lease.run("publish/finish", id=run.id, setup=setup)
    influences, forecasts = map(sum, zip((0, 0), *edges.values(), strict=True))
    log.info(
        "Wrote %s of %s edges (%s of %s influences, %s of %s forecasts), and deleted %s",
        *(f"{n:,}" for n in (changed.total() - changed["deleted"], influences + forecasts)),
        *(f"{n:,}" for n in (changed["influences"], influences, changed["forecasts"], forecasts)),
        f"{changed['deleted']:,}",
    )


def withdraw(lease: Lease, users: pd.Index) -> None:
    """Remove all that is published about these users, and any community left empty."""
    blank = lease.connection.blank("User")
    for batch in write_batches(len(users), _USERS_PER_WITHDRAWAL):
        lease.run("publish/withdraw_scores", ids=users[batch].tolist(), blank=blank)
        lease.delete_all("publish/withdraw_edges", ids=users[batch].tolist())
    withdraw_values(lease, users.intersection(exclusions.listed(lease.connection)))
    lease.run("publish/drop_empty_communities")


def withdraw_categories(lease: Lease, categories: Collection[str]) -> list[str]:
    """Remove what is published about these categories' items. Returns those that no item has."""
    if not categories:
        return []
    items = read_nodes(lease.connection, "items")
    within = {name: exclusions.in_categories(items["category"], [name]) for name in categories}
    nodes = items["node"].to_numpy()[np.any([*within.values()], axis=0)]
    remove_properties(lease, "Item", nodes)
    withdraw_shares(lease)
    for page in pages(nodes, BATCH):
        lease.delete_all("privacy/withdraw_items", nodes=page)
    return sorted(name for name, found in within.items() if not found.any())


def write_in_turn(lease: Lease, plans: Sequence[Plan], ahead: bool = True) -> Counter[str]:
    """A transaction each. With `ahead`, the next is planned while the server writes this one.

    Counts the edges that changed.
    """

    def planned(plan: Plan) -> list[list[Statement]]:
        return [plan(lease.connection)] if ahead else []

    made = track(threads.mapped(planned, plans, threads=1), "publishing", len(plans))
    changed: Counter[str] = Counter()
    for plan, ready in zip(plans, made, strict=True):
        changed += lease.write(partial(write_part, plan, ready), same_nodes=True)
    return changed


def write_part(plan: Plan, ready: list[list[Statement]], transaction: Transaction) -> Counter[str]:
    # A second try plans afresh: the first may have committed without our hearing of it.
    statements = ready.pop() if ready else plan(transaction)
    for statement in statements:
        _execute(statement, transaction)
    return edges_changed(statements)


def _execute(statement: Statement, transaction: Transaction) -> None:
    transaction.run(statement[0], **statement[1])


def _still_there(known: Part, reader: Reader) -> tuple[pd.Series, pd.Series]:
    """Their application deletes nodes while we publish, and Neo4j gives the numbers to others."""
    people = np.union1d(known.users["user"], known.influences["source"])
    users = node_numbers(reader, "users", people)
    return users, node_numbers(reader, "items", known.forecasts["item"].unique())


def _allowed_items(connection: Connection) -> pd.Series:
    if not (excluded := exclusions.categories(connection)):
        return node_numbers(connection, "items")
    items = read_nodes(connection, "items")
    return items.loc[~exclusions.in_categories(items["category"], excluded), "node"]


def _located(part: Part, users: pd.Series, items: pd.Series) -> Part:
    return Part(
        _with_nodes(part.users, user=users),
        _with_nodes(part.influences, source=users, target=users),
        _with_nodes(part.forecasts, user=users, item=items),
    )


def _with_nodes(rows: pd.DataFrame, **nodes: pd.Series) -> pd.DataFrame:
    """Swap ids for node numbers, leaving out rows whose nodes are not among those given."""
    for column, node_by_id in nodes.items():
        found = positions(node_by_id.index, rows[column])
        rows = rows[found >= 0].assign(**{column: node_by_id.to_numpy()[found[found >= 0]]})
    return rows
