"""Reading the graph into arrays, a page of users at a time."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from swaygraph.arrays import Array, Ints, take
from swaygraph.errors import InputError
from swaygraph.history import Ties
from swaygraph.progress import track
from swaygraph.records import Log, Records
from swaygraph.snapshot import Source
from swaygraph.store import attached, exclusions
from swaygraph.store.columns import BATCH, MISSING_TIMES, as_arrays, pages
from swaygraph.store.connection import Connection, Transaction
from swaygraph.store.louvain import louvain
from swaygraph.tables import TAG_SEPARATOR

USERS_PER_PAGE = 2_000
Role = Literal["users", "items"]

_DETAILS = {
    "users": ["latitude", "longitude"],
    "items": [
        *("latitude", "longitude", "kind", "category", "tags"),
        *("opens_at", "starts_at", "closes_at"),
    ],
}


class GraphSource(Source):
    """The graph less its excluded categories, and the users `left_out`: by default, its list."""

    def __init__(self, connection: Connection, left_out: pd.Index | None = None) -> None:
        super().__init__(partial(louvain, connection))
        self._connection = connection
        self.left_out = exclusions.listed(connection) if left_out is None else left_out
        self._categories = exclusions.categories(connection)

    def read_all(self) -> Records:
        attached.require_readable(self._connection)
        return self._read(all_nodes(self._connection, "users"), every_item=True)

    def read_around(self, users: list[str]) -> Records:
        nodes = as_arrays(self._connection.row("extract/circle", ids=users))["node"]
        return self._read(nodes, every_item=False)

    def _read(self, user_nodes: Ints, every_item: bool) -> Records:
        connection = self._connection
        users = read_nodes(connection, "users", user_nodes)
        items = read_nodes(connection, "items") if every_item else None
        ties = read_by_user(connection, "extract/ties", user_nodes, mutual=bool)
        log = read_by_user(connection, "extract/actions", user_nodes, yes=bool)
        if connection.schema.attached:
            log = attached.without_repeats(log)
        if items is None:
            items = read_nodes(connection, "items", np.unique(log["item"]))
        items = items[~exclusions.in_categories(items["category"], self._categories)]
        user_row, item_row = (pd.Index(nodes["node"]).get_indexer for nodes in (users, items))

        user, other, mutual = user_row(ties["user"]), user_row(ties["other"]), ties["mutual"]
        directed = Ties(
            np.concatenate([other, user[mutual]]),
            np.concatenate([user, other[mutual]]),
            *(np.concatenate([ties[end], ties[end][mutual]]) for end in ("since", "until")),
        )
        answers = Log(user_row(log["user"]), item_row(log["item"]), log["time"], log["yes"])
        return Records.of(
            users,
            items,
            take(directed, (directed.source >= 0) & (directed.target >= 0)),
            take(answers, (answers.user >= 0) & (answers.item >= 0)),
        ).without(self.left_out)


def all_nodes(connection: Connection | Transaction, role: Role) -> Ints:
    """Neo4j's own numbers for the nodes. A deleted node's number is reused, so never keep them."""
    return as_arrays(connection.row(f"extract/all_{role}"))["node"]


def read_nodes(
    connection: Connection | Transaction, role: Role, nodes: Ints | None = None
) -> pd.DataFrame:
    """The `node` number and the details of some users or items, or all, by sorted id."""
    nodes = all_nodes(connection, role) if nodes is None else nodes
    parts = []
    for page in pages(nodes, BATCH):
        found = connection.row(f"extract/{role}", nodes=page)
        details = pd.DataFrame(found["details"], columns=["node", *_DETAILS[role]], dtype=object)
        details = details.set_index("node").reindex(found["node"]).rename_axis("node")
        parts.append(details.reset_index().set_axis(pd.Index(found["id"], dtype="str")))
    table = pd.concat(parts).sort_index()
    if table.index.has_duplicates:
        repeated = table.index[table.index.duplicated()].unique()
        raise InputError(
            f"{len(repeated):,} ids belong to several {role} each (the first is {repeated[0]!r}). "
            f"Set attach.{role}.id to a property that is unique."
        )
    if "tags" in table:
        table["tags"] = table["tags"].map(TAG_SEPARATOR.join, na_action="ignore")
    return table


def read_by_user(
    connection: Connection, query: str, nodes: Ints, **types: type
) -> dict[str, Array]:
    """Run a query that gives a list per column over pages of users, and join the pages."""
    parts = [
        as_arrays(connection.row(query, nodes=page, **MISSING_TIMES), **types)
        for page in track(list(pages(nodes, USERS_PER_PAGE)), "reading")
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def published_communities(connection: Connection) -> pd.Series:
    found = connection.row("extract/communities")
    return pd.Series(found["community"], pd.Index(found["user"], dtype="str"), dtype=np.int64)


def published_influences(connection: Connection) -> pd.DataFrame:
    users = read_nodes(connection, "users")
    estimates = dict.fromkeys(["probability", "low", "high", "delay"], float)
    nodes = users["node"].to_numpy()
    edges = pd.DataFrame(read_by_user(connection, "extract/influences", nodes, **estimates))
    edges[list(estimates)] = edges[list(estimates)].where(lambda values: values >= 0)
    ends = {end: pd.Index(nodes).get_indexer(edges[end]) for end in ("source", "target")}
    edges = edges.assign(**ends).query("source >= 0").sort_values(list(ends), ignore_index=True)
    return edges.assign(**{end: users.index[edges[end]] for end in ends})
