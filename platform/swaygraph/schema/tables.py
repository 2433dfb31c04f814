"""The tables that swaygraph takes in: their columns, and what identifies a row.

A checked table is a DataFrame with some of these columns and no repeated key. Ids and texts are
strings, times are nullable epoch milliseconds, and `status` is True for a yes.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

Kind = Literal["id", "text", "tags", "time", "number", "latitude", "longitude", "flag", "status"]
Tables = dict[str, pd.DataFrame]
Role = Literal["users", "items"]

TAG_SEPARATOR = "|"
NODE_TABLES: tuple[Role, ...] = ("users", "items")
_DTYPES = {"text": "str", "tags": "str", "time": "Int64", "flag": "boolean", "status": "boolean"}
_DTYPES |= dict.fromkeys(["number", "latitude", "longitude"], "float64")
_PLACE: dict[str, Kind] = {"latitude": "latitude", "longitude": "longitude"}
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

    def keys_only(self) -> "Table":
        """The table without the columns that do not identify a row."""
        required, optional = (
            {name: kind for name, kind in columns.items() if name in self.key}
            for columns in (self.required, self.optional)
        )
        return replace(self, required=required, optional=optional)

    def with_blanks(self, rows: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
        """A checked table with these columns too, empty where it lacked them."""
        lacking = {name: _DTYPES[self.columns[name]] for name in names if name not in rows}
        return rows.assign(**{n: pd.Series(None, rows.index, d) for n, d in lacking.items()})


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
        },
    ),
    "friends": Table(users=("user", "friend"), optional=_PERIOD),
    "follows": Table(users=("follower", "followee"), optional=_PERIOD),
    "actions": Table(
        users=("user",),
        items=("item",),
        optional={"time": "time", "status": "status"},
        also_in_key=("time",),
    ),
    "interactions": Table(
        users=("user", "other"),
        required={"time": "time"},
        optional={"kind": "text"},
        also_in_key=("time", "kind"),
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


def ids_in(tables: Tables, role: Role) -> pd.Index:
    """Every user, or every item, that the tables name, in sorted order."""
    found = pd.Index([], dtype="str")
    for name, rows in tables.items():
        for column in getattr(TABLES[name], role):
            found = found.append(pd.Index(rows[column].unique(), dtype="str"))
    return found.unique().sort_values()


def positions(known: pd.Index, ids: pd.Series) -> pd.Series:
    """Where each id stands in `known`, or -1. The number 7 is the id "7"."""
    codes, distinct = pd.factorize(ids)
    return pd.Series(known.get_indexer(distinct.astype("str"))[codes], index=ids.index)
