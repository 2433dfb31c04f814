"""The graph as it is now, as far as one question needs it, in a few milliseconds."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history.derived_ties import Interactions
from swaygraph.history.history import Ties
from swaygraph.history.kinds import require_known_kinds
from swaygraph.history.records import TEXT, Nodes, Records, item_features
from swaygraph.schema.tables import STORED_AS, TAG_SEPARATOR, Role
from swaygraph.store import exclusions
from swaygraph.store.columns import MISSING_TIMES, as_arrays
from swaygraph.store.connection import Connection, Row
from swaygraph.store.read.attributes import as_columns
from swaygraph.store.read.contacts import read_contacts
from swaygraph.store.read.extract import DETAILS, GraphSource, as_groups, read_nodes
from swaygraph.store.read.known_ids import require_item, usable_users
from swaygraph.store.schema import QueryTemplate
from swaygraph.utils.arrays import Ints

# For more users or items than both of these, it is quicker to read the whole graph.
_MOST_ASKED, _LARGEST_SHARE = 2_000, 0.03
_NO_INVITATIONS: Row = {name: [] for name in Interactions._fields}
_CANDIDATES = {"friends": 1_000, "lately": 50}


class GraphState(NamedTuple):
    """`latest` is just after the newest row that loads have brought, the last at `loaded_at`."""

    run: int | None
    started_at: int | None
    erased: int
    latest: int | None
    loaded_at: int
    categories: list[str]
    users: int
    items: int
    edges: int

    @property
    def identity(self) -> tuple[int | None, int | None, int]:
        """While it is the same, so are the published run's files."""
        return self.run, self.started_at, self.erased


def graph_state(connection: Connection) -> GraphState:
    return GraphState(**connection.quick_row("present/state"))


def times_since(connection: Connection, time: int) -> Ints:
    return as_arrays(connection.row("present/later_times", since=time))["time"]


def candidate_items(connection: Connection, user: str) -> list[str]:
    kinds = connection.schema.interpretation.actions
    signals = list(kinds.signals) if kinds else []
    rows = connection.rows("present/candidates", user=user, signals=signals, **_CANDIDATES)
    return [item for row in rows for item in row["stored"] + row["noticed"] + row["lately"]]


class PresentGraph:
    """What the predictor reads. `respelled` are left-out users whom the list names otherwise.

    It spares the read of `invitations` for a run that had none to learn from.
    """

    def __init__(
        self, connection: Connection, state: GraphState, respelled: list[str], invitations: bool
    ) -> None:
        self._connection, self._state, self._respelled = connection, state, respelled
        self._invitations = invitations

    def read(self, items: list[str], users: list[str], listed: bool, all_ties: bool) -> Records:
        state = self._state
        unchecked = [] if listed and not all_ties else users
        if _is_much(items, state.items) or _is_much(unchecked, state.users):
            return GraphSource(self._connection).whole
        ask = partial(
            self._connection.quick_row,
            items=items,
            users=unchecked,
            outward=unchecked is not users,
            leftOut=exclusions.LEFT_OUT,
        )
        found = ask("present/subgraph", allTies=all_ties, **MISSING_TIMES)
        sent = ask("present/invitations") if self._invitations else _NO_INVITATIONS
        records = self._records(found, sent, found["found"] if unchecked is users else users)
        left_out = found["left_out"] + self._respelled
        return records.without(pd.Index(left_out)) if left_out else records

    def require(self, users: list[str], item: str) -> None:
        require_item(self._connection, item)
        usable_users(self._connection, pd.Series(users, dtype=TEXT))

    def everyone(self) -> pd.Index:
        return read_contacts(self._connection).index

    def events(self, closing_after: int) -> list[str]:
        items = item_features(Nodes.of(read_nodes(self._connection, "items")))
        return list(items.index[items["event"] & (items["closes"] > closing_after)])

    def attributes(self, role: Role, ids: list[str]) -> dict[str, list[str | None]]:
        if not (names := self._connection.schema.interpretation.attributes.of(role)):
            return {}
        query = QueryTemplate("present/attributes", STORED_AS[role][0])
        found = self._connection.quick_row(query, ids=ids, names=list(names))
        return as_columns(found["rows"], names, ids)

    def _records(self, found: Row, sent: Row, asked: list[str]) -> Records:
        acted = (user for group in found["actions"] for user in group["user"])
        ids = sorted({*asked, *acted, *found["sources"], *sent["user"], *sent["other"]})
        number = dict(zip(ids, range(len(ids)), strict=True))

        def numbers(users: list[str]) -> Ints:
            return np.fromiter((number.get(user, -1) for user in users), np.int32, len(users))

        items, item_number = _items(found["items"], self._state.categories)
        groups = as_groups(
            [
                group | {"user": numbers(group["user"]), "item": item_number[group["item"]]}
                for group in found["actions"]
            ]
        )
        ends = numbers(found["sources"]), numbers(found["targets"])
        period = (np.array(found[end], np.int64) for end in ("since", "until"))
        ties = Ties(*(column[ends[1] >= 0] for column in (*ends, *period)))
        nowhere = dict.fromkeys(DETAILS["users"], np.full(len(ids), np.nan))
        users = Nodes(pd.Index(ids, dtype=TEXT), nowhere)
        names = items.ids.tolist()
        items = Nodes(items.ids, {**items.columns, **self.attributes("items", names)})
        row = {name: number for number, name in enumerate(names)}
        invitations = Interactions(
            *(numbers(sent["user"]), numbers(sent["other"])),
            np.array([row.get(item, -1) for item in sent["item"]], np.int32),
            np.array(sent["time"], np.int64),
        )
        interpretation = self._connection.schema.interpretation
        require_known_kinds(groups, interpretation.actions)
        return Records.of(users, items, ties, groups, invitations, interpretation)


def _is_much(asked: Sequence[str], total: int) -> bool:
    return len(asked) > max(_MOST_ASKED, _LARGEST_SHARE * total)


def _items(rows: list[list[Any]], excluded: list[str]) -> tuple[Nodes, Ints]:
    """The items of allowed categories, and each row's number among them, or -1."""
    names = ["id", *DETAILS["items"]]
    order = sorted(range(len(rows)), key=lambda row: rows[row][0])
    if excluded:
        categories = pd.Series([row[names.index("category")] for row in rows])
        hidden = exclusions.in_categories(categories, excluded)
        order = [row for row in order if not hidden[row]]
    columns = {name: [rows[row][at] for row in order] for at, name in enumerate(names)}
    columns["tags"] = [x if x is None else TAG_SEPARATOR.join(x) for x in columns["tags"]]
    number = np.full(len(rows), -1)
    number[order] = np.arange(len(order))
    return Nodes(pd.Index(columns.pop("id"), dtype=TEXT), columns), number
