"""Which side information a model was fitted with. That fixes its network's further inputs."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from swaygraph.history.history import History
from swaygraph.schema.tables import ATTRIBUTE

_FEW_VALUES = 12


class Grouping(BaseModel, frozen=True):
    """Users or items by their value in a column; or, if `binned`, by the range that it is in."""

    column: str
    binned: bool = False

    def __str__(self) -> str:
        return self.column + "_range" * self.binned


class SideLayout(BaseModel, frozen=True):
    signals: tuple[str, ...] = ()
    invitations: bool = False
    prices: bool = False
    capacities: bool = False
    user_groupings: tuple[Grouping, ...] = ()
    item_groupings: tuple[Grouping, ...] = ()

    @classmethod
    def of(cls, history: History) -> Self:
        side, has = history.side, history.items.notna().any()
        signals = tuple(kind for kind, rows in side.signals.items() if len(rows.user))
        users, items = _groupings(history.users), _groupings(history.items)
        if has["price"]:
            items.append(Grouping(column="price", binned=True))
        if has["category"] and (signals or users):  # alone, it has features already
            items.append(Grouping(column="category"))
        return cls(
            signals=signals,
            invitations=len(side.invitations.user) > 0,
            prices=bool(has["price"]) or len(side.payments.user) > 0,
            capacities=bool(has["capacity"]),
            user_groupings=tuple(users),
            item_groupings=tuple(items),
        )

    def __bool__(self) -> bool:
        return any(value for _, value in self)


def _groupings(nodes: pd.DataFrame) -> list[Grouping]:
    """Many numbers may be ages, or they may be the ids of organisers. They are tried as both."""
    found = []
    for column in sorted(nodes.columns[nodes.columns.str.startswith(ATTRIBUTE)]):
        values = nodes[column].dropna().drop_duplicates()
        if len(values):
            found.append(Grouping(column=column))
        if np.isfinite(as_numbers(values)).sum() > max(_FEW_VALUES, len(values) / 2):
            found.append(Grouping(column=column, binned=True))
    return found


def as_numbers(values: pd.Series | pd.Index) -> np.ndarray:
    return np.asarray(pd.to_numeric(values, errors="coerce"), float)
