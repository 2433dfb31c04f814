"""Side information: what helps to forecast actions, and is not itself forecast."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from swaygraph.utils.arrays import Floats, Ints, where

_NO_ROWS, _NO_TIMES = np.zeros(0, np.int32), np.zeros(0, np.int64)


class Signals(NamedTuple):
    user: Ints = _NO_ROWS
    item: Ints = _NO_ROWS
    time: Ints = _NO_TIMES


class Invitations(NamedTuple):
    """The `sender` invited the `user` to the item."""

    user: Ints = _NO_ROWS
    item: Ints = _NO_ROWS
    time: Ints = _NO_TIMES
    sender: Ints = _NO_ROWS


class Payments(NamedTuple):
    """The amounts of the actions that count."""

    user: Ints = _NO_ROWS
    item: Ints = _NO_ROWS
    time: Ints = _NO_TIMES
    amount: Floats = np.zeros(0)


Rows = Signals | Invitations | Payments


class SideInformation(NamedTuple):
    """`signals` are by kind. Each table is sorted by user, item and time."""

    signals: dict[str, Signals] = {}  # noqa: RUF012
    invitations: Invitations = Invitations()
    payments: Payments = Payments()

    def tables(self) -> list[Rows]:
        return [*self.signals.values(), self.invitations, self.payments]

    def before(self, time: int) -> Self:
        return self._each(lambda rows: where(rows, rows.time < time))

    def renumbered(self, user: Ints, item: Ints) -> Self:
        """With each user's and each item's new number. Rows that get a -1 are left out."""

        def moved(rows: Rows) -> Rows:
            new: dict[str, Any] = {"user": user[rows.user], "item": item[rows.item]}
            if isinstance(rows, Invitations):
                new["sender"] = user[rows.sender]
            return where(rows._replace(**new), np.minimum.reduce([*new.values()]) >= 0)

        return self._each(moved)

    def _each(self, change: Callable[[Rows], Any]) -> Self:
        signals = {kind: change(rows) for kind, rows in self.signals.items()}
        return type(self)(signals, change(self.invitations), change(self.payments))
