"""Reading the graph into arrays, a page of users at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.history.derived_ties import Interactions
from swaygraph.history.history import Ties
from swaygraph.history.kinds import ActionGroup, Log, require_known_kinds
from swaygraph.history.records import Nodes, Records
from swaygraph.runs.artifact import TIE_ESTIMATES
from swaygraph.schema.tables import DTYPES, NODE_TABLES, STORED_AS, TABLES, TAG_SEPARATOR, Role
from swaygraph.snapshot import RecordSource
from swaygraph.store import attached, exclusions
from swaygraph.store.columns import BATCH, MISSING_TIMES, as_arrays, pages
from swaygraph.store.connection import Connection, Reader, Row, Transaction
from swaygraph.store.read.attributes import read_attributes
from swaygraph.store.read.consistency import between_loads
from swaygraph.store.read.louvain import louvain
from swaygraph.store.schema import Query, QueryTemplate
from swaygraph.utils import threads
from swaygraph.utils.arrays import Array, Ints, sort_order, where
from swaygraph.utils.progress import track

USERS_PER_PAGE = 2_000
T = TypeVar("T")

_FOR_PEOPLE = ("name", "contactable")
# What a model may see of a node. extract/*.cypher gives these in the same order.
DETAILS = {
    role: {c: DTYPES[kind] for c, kind in TABLES[role].optional.items() if c not in _FOR_PEOPLE}
    for role in NODE_TABLES
}


class GraphSource(RecordSource):
    """The graph less the users `left_out` and some `categories`: by default, those it lists."""

    def __init__(
        self,
        connection: Connection,
        left_out: pd.Index | None = None,
        categories: list[str] | None = None,
    ) -> None:
        super().__init__(partial(louvain, connection))
        self._connection = connection
        self.doubts: list[str] = []  # about an attached graph's mapping, once all has been read
        self.left_out = exclusions.listed(connection) if left_out is None else left_out
        self._categories = exclusions.categories(connection) if categories is None else categories

    def read_all(self) -> Records:
        self.doubts = attached.require_readable(self._connection)
        return between_loads(
            self._connection, lambda: self._read(all_nodes(self._connection, "users"), True)
        )

    def read_around(self, users: list[str]) -> Records:
        def read() -> Records:
            nodes = as_arrays(self._connection.row("extract/circle", ids=users))["node"]
            return self._read(nodes, every_item=False)

        # Derived ties and the seats that are left depend on everyone.
        if self._connection.schema.interpretation.ties.derive:
            return self.whole
        part = between_loads(self._connection, read)
        return self.whole if part.items["capacity"].notna().any() else part

    def _read(self, user_nodes: Ints, every_item: bool) -> Records:
        connection, interpretation = self._connection, self._connection.schema.interpretation
        users = read_details(connection, "users", user_nodes)
        items = read_details(connection, "items") if every_item else None
        ties = read_by_user(connection, "extract/ties", user_nodes, mutual=bool)
        groups = read_actions(connection, user_nodes)
        require_known_kinds(groups, interpretation.actions)
        if items is None:
            done = np.concatenate([user_nodes[:0], *(group.log.item for group in groups)])
            items = read_details(connection, "items", np.unique(done))
        excluded = exclusions.in_categories(items["category"], self._categories)
        met = _read_interactions(connection, user_nodes)
        met, items = met[~met["item"].isin(items.index[excluded])], items[~excluded]
        user_row, item_row = (pd.Index(nodes["node"]).get_indexer for nodes in (users, items))

        user, other, mutual = user_row(ties["user"]), user_row(ties["other"]), ties["mutual"]
        directed = Ties(
            np.concatenate([other, user[mutual]]),
            np.concatenate([user, other[mutual]]),
            *(np.concatenate([ties[end], ties[end][mutual]]) for end in ("since", "until")),
        )
        for group in groups:
            group.log.user[:], group.log.item[:] = (
                user_row(group.log.user),
                item_row(group.log.item),
            )
        ends = user_row(met["user"]), user_row(met["other"]), items.index.get_indexer(met["item"])
        return Records.of(
            Nodes.of(users),
            Nodes.of(items),
            where(directed, (directed.source >= 0) & (directed.target >= 0)),
            groups,
            Interactions(*ends, met["time"].to_numpy()),
            interpretation,
        ).without(self.left_out)


def read_actions(connection: Connection, user_nodes: Ints) -> list[ActionGroup]:
    """All the actions of some users, by node number."""

    def read(page: list[int]) -> list[ActionGroup]:
        return as_groups(connection.rows("extract/actions", nodes=page, **MISSING_TIMES))

    return [group for groups in _by_page(read, user_nodes) for group in groups]


def as_groups(rows: list[Row]) -> list[ActionGroup]:
    """From the answer to a query like extract/actions."""
    return [
        ActionGroup(
            row["kind"],
            Log(**as_arrays({name: row[name] for name in Log._fields}, yes=bool)),
            np.array(row["amount"], float),
        )
        for row in rows
    ]


def _read_interactions(connection: Connection, user_nodes: Ints) -> pd.DataFrame:
    """The invitations, and the other interactions too if ties are derived from them."""
    every = "interactions" in connection.schema.interpretation.ties.derive
    if not (every or connection.row("graph/has_invitations")["found"]):
        user_nodes = user_nodes[:0]

    def read(page: list[int]) -> pd.DataFrame:
        found = connection.row("extract/interactions", nodes=page, all=every)
        items = pd.Series(found.pop("item"), dtype="str")
        return pd.DataFrame(as_arrays(found)).assign(item=items)

    return pd.concat(_by_page(read, user_nodes))


def read_details(connection: Connection, role: Role, nodes: Ints | None = None) -> pd.DataFrame:
    """As `read_nodes`, with the declared attributes."""
    found = read_nodes(connection, role, nodes)
    if not (names := connection.schema.interpretation.attributes.of(role)):
        return found
    attributes = read_attributes(connection, names, found["node"].to_numpy())
    return pd.concat([found, attributes.set_axis(found.index)], axis=1)


def all_nodes(reader: Reader, role: Role) -> Ints:
    """Neo4j's own numbers for the nodes. A deleted node's number is reused, so never keep them."""
    return as_arrays(reader.row(f"extract/all_{role}"))["node"]


def node_numbers(reader: Reader, role: Role, nodes: Ints | None = None) -> pd.Series:
    """The number of some users or items, or all, by sorted id."""
    return _numbered(
        role, _read_pages(reader, QueryTemplate("extract/ids", STORED_AS[role][0]), role, nodes)
    )


def read_nodes(reader: Reader, role: Role, nodes: Ints | None = None) -> pd.DataFrame:
    """The `node` number and the details of some users or items, or all, by sorted id."""
    parts = _read_pages(reader, f"extract/{role}", role, nodes)
    numbers, kinds = _numbered(role, parts), {"node": "int64"} | DETAILS[role]
    details = pd.concat(part.details for part in parts).astype(kinds).set_index("node")
    return details.reindex(numbers.to_numpy()).reset_index().set_axis(numbers.index)


class _Page(NamedTuple):
    numbers: pd.Series
    details: pd.DataFrame


def _read_pages(reader: Reader, query: Query, role: Role, nodes: Ints | None) -> list[_Page]:
    def read(page: list[int]) -> _Page:
        found = reader.row(query, nodes=page)
        details = pd.DataFrame(found.get("details"), columns=["node", *DETAILS[role]], dtype=object)
        if "tags" in details:
            details["tags"] = details["tags"].map(TAG_SEPARATOR.join, na_action="ignore")
        numbers = pd.Series(found["node"], pd.Index(found["id"], dtype="str"), np.int64)
        return _Page(numbers, details.astype(DETAILS[role]))

    asked = pages(all_nodes(reader, role) if nodes is None else nodes, BATCH)
    # A transaction serves one thread only.
    return list(map(read, asked) if isinstance(reader, Transaction) else _in_parallel(read, asked))


def _numbered(role: Role, parts: list[_Page]) -> pd.Series:
    numbers = pd.concat(part.numbers for part in parts).sort_index()
    # Not has_duplicates, which would build a hash table of millions of Python strings.
    repeated = numbers.index[1:][numbers.index[1:] == numbers.index[:-1]].unique()
    if len(repeated):
        raise InputError(
            f"{len(repeated):,} ids belong to several {role} each (the first is {repeated[0]!r}). "
            f"Set attach.{role}.id to a property that is unique."
        )
    return numbers


def read_user_rows(connection: Connection, query: str, dtypes: dict[str, str]) -> pd.DataFrame:
    """Run a query that gives `rows` over pages of all users. The result is by sorted `user`."""
    asked = pages(all_nodes(connection, "users"), BATCH)
    rows = [row for page in asked for row in connection.row(query, nodes=page)["rows"]]
    users = pd.DataFrame(rows, columns=list(dtypes), dtype=object).astype(dtypes)
    return users.set_index("user").sort_index()


def read_by_user(
    connection: Connection, query: str, nodes: Ints, **types: type
) -> dict[str, Array]:
    """Run a query that gives a list per column over pages of users, and join the pages."""

    def read(page: list[int]) -> dict[str, Array]:
        return as_arrays(connection.row(query, nodes=page, **MISSING_TIMES), **types)

    parts = _by_page(read, nodes)
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def _by_page(read: Callable[[list[int]], T], user_nodes: Ints) -> list[T]:
    asked = list(pages(user_nodes, USERS_PER_PAGE))
    return list(track(_in_parallel(read, asked), "reading", len(asked)))


def _in_parallel(read: Callable[[list[int]], T], asked: Iterable[list[int]]) -> Iterator[T]:
    """The server collects one page while we decode another."""
    return threads.mapped(read, asked, threads=2)


def published_communities(connection: Connection) -> pd.Series:
    found = connection.row("extract/communities")
    return pd.Series(found["community"], pd.Index(found["user"], dtype="str"), dtype=np.int64)


def published_influences(connection: Connection) -> pd.DataFrame:
    return between_loads(connection, partial(_read_influences, connection))


def _read_influences(connection: Connection) -> pd.DataFrame:
    users = node_numbers(connection, "users")
    estimates = dict.fromkeys(TIE_ESTIMATES, float)
    nodes = users.to_numpy()
    edges = pd.DataFrame(read_by_user(connection, "extract/influences", nodes, **estimates))
    edges[list(estimates)] = edges[list(estimates)].where(lambda values: values >= 0)
    ends = {end: pd.Index(nodes).get_indexer(edges[end]) for end in ("source", "target")}
    order = sort_order(*ends.values())
    edges = edges.assign(**ends).iloc[order[ends["source"][order] >= 0]].reset_index(drop=True)
    return edges.assign(**{end: users.index[edges[end]] for end in ends})
