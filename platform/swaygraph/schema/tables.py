"""The tables that swaygraph takes in: their columns, and what identifies a row.

A checked table is a DataFrame with some of these columns and no repeated key. Ids and texts are
strings, times are nullable epoch milliseconds, and `status` is True for a yes. Users and items may
also have a column of text for each declared attribute, which a prefix keeps apart from ours.

pandas is imported late, because the settings and `--help` are derived from these tables.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["id", "text", "tags", "time", "number", "latitude", "longitude", "flag", "status"]
Tables = dict[str, "pd.DataFrame"]
Role = Literal["users", "items"]

MAX_ID_LENGTH = 2_000  # at four bytes each, still within the 8,164 that Neo4j can index
TAG_SEPARATOR = "|"
ATTRIBUTE = "attribute_"
NODE_TABLES: tuple[Role, ...] = ("users", "items")
TIE_TABLES = ("friends", "follows")
DTYPES = {"text": "str", "tags": "str", "time": "Int64", "flag": "boolean", "status": "boolean"}
DTYPES |= dict.fromkeys(["number", "latitude", "longitude"], "float64")
_PLACE: dict[str, Kind] = {"latitude": "latitude", "longitude": "longitude"}
_PROPERTIES = {"time": "at", "score": "value", "latitude": "location", "longitude": "location"}
_PROPERTIES |= {"opens_at": "opensAt", "starts_at": "startsAt", "closes_at": "closesAt"}
_PERIOD: dict[str, Kind] = {"since": "time", "until": "time"}


@dataclass(frozen=True)
class Table:
    users: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    required: dict[str, Kind] = field(default_factory=dict)
    optional: dict[str, Kind] = field(default_factory=dict)
    also_in_key: tuple[str, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        return self.users + self.items

    @property
    def key(self) -> tuple[str, ...]:
        return self.ids + self.also_in_key

    @property
    def needed(self) -> tuple[str, ...]:
        return (*self.ids, *self.required)

    @property
    def columns(self) -> dict[str, Kind]:
        ids: dict[str, Kind] = dict.fromkeys(self.ids, "id")
        return ids | self.required | self.optional

    def properties(self, kind: Kind | None = None) -> dict[str, str]:
        """The graph's name for each column that is no id, or for each of one kind."""
        values = (self.required | self.optional).items()
        return {name: _PROPERTIES.get(name, name) for name, its in values if kind in (None, its)}

    def with_attributes(self, names: Iterable[str]) -> Table:
        columns: dict[str, Kind] = {ATTRIBUTE + name: "text" for name in names}
        return replace(self, optional=self.optional | columns)

    def keys_only(self) -> Table:
        """The table without the columns that do not identify a row."""
        required, optional = (
            {name: kind for name, kind in columns.items() if name in self.key}
            for columns in (self.required, self.optional)
        )
        return replace(self, required=required, optional=optional)

    def with_blanks(self, rows: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
        """A checked table with these columns too, empty where it lacked them."""
        lacking = {name: DTYPES[self.columns[name]] for name in names if name not in rows}
        return rows.assign(**dict.fromkeys(lacking)).astype(lacking)


TABLES = {
    "users": Table(users=("user",), optional={"name": "text", **_PLACE, "contactable": "flag"}),
    "items": Table(
        items=("item",),
        optional={
            "name": "text",
            "kind": "text",
            "category": "text",
            "tags": "tags",
            **_PLACE,
            "opens_at": "time",
            "starts_at": "time",
            "closes_at": "time",
            "price": "number",
            "capacity": "number",
        },
    ),
    "friends": Table(users=("user", "friend"), optional=_PERIOD),
    "follows": Table(users=("follower", "followee"), optional=_PERIOD),
    "actions": Table(
        users=("user",),
        items=("item",),
        optional={"time": "time", "status": "status", "kind": "text", "amount": "number"},
        also_in_key=("time", "kind"),
    ),
    "interactions": Table(
        users=("user", "other"),
        required={"time": "time"},
        optional={"kind": "text", "item": "text"},
        also_in_key=("time", "kind", "item"),
    ),
    "posts": Table(
        users=("user",), required={"time": "time", "text": "text"}, also_in_key=("time", "text")
    ),
    "scores": Table(
        users=("user",),
        required={"time": "time", "dimension": "text", "score": "number"},
        also_in_key=("time", "dimension"),
    ),
}

# Each table's label in the graph, or its types.
STORED_AS = {
    "users": ("User",),
    "items": ("Item",),
    "friends": ("FRIEND",),
    "follows": ("FOLLOWS",),
    "actions": ("ACTED_ON", "DECLINED"),
    "interactions": ("INTERACTED",),
    "posts": ("Post",),
    "scores": ("Score",),
}


def attributes_in(columns: Iterable[str]) -> list[str]:
    """The names of the attributes among a table's columns."""
    return [name.removeprefix(ATTRIBUTE) for name in columns if name.startswith(ATTRIBUTE)]


def ids_in(tables: Tables, role: Role) -> pd.Index:
    """Every user, or every item, that the tables name, in sorted order."""
    import pandas as pd

    found = pd.Index([], dtype="str")
    for name, rows in tables.items():
        for column in getattr(TABLES[name], role):
            found = found.append(pd.Index(rows[column].unique(), dtype="str"))
    return found.unique().sort_values()


def positions(known: pd.Index, ids: pd.Series) -> pd.Series:
    """Where each id stands in `known`, or -1. The number 7 is the id "7"."""
    import pandas as pd

    codes, distinct = pd.factorize(ids)
    return pd.Series(known.get_indexer(distinct.astype("str"))[codes], index=ids.index)
