"""Where the users, items and ties of a subgraph stand in the history of the whole graph."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import History
from swaygraph.utils.arrays import Ints


class Positions(NamedTuple):
    """-1 is one that the whole history lacks. `users` and `items` end in a -1, for number -1."""

    users: Ints
    items: Ints
    ties: Ints

    @classmethod
    def of(cls, users: Ints, items: Ints, ties: Ints) -> Self:
        users, items = (np.append(rows, -1).astype(np.int32) for rows in (users, items))
        return cls(users, items, ties)

    @classmethod
    def in_itself(cls, history: History) -> Self:
        sizes = history.n_users, history.n_items, len(history.live)
        return cls.of(*(np.arange(size, dtype=np.int32) for size in sizes))
