"""A run's history as mapped files, and subgraphs that know their place in it."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from pyarrow import feather

from swaygraph.history import derived_ties
from swaygraph.history.history import Actions, History, Ties, pair_codes
from swaygraph.history.positions import Positions
from swaygraph.history.side import Invitations, Payments, SideInformation, Signals
from swaygraph.models.sway.sparse import entries_at
from swaygraph.schema.tables import NODE_TABLES
from swaygraph.utils.array_files import flattened, map_arrays, nested, save_arrays
from swaygraph.utils.arrays import Array, Bools, Ints, Keys, find, lookup, spans, take


class _KeyIndex(NamedTuple):
    keys: Keys
    rows: Ints

    @classmethod
    def of(cls, keys: Keys) -> Self:
        order = np.argsort(keys).astype(np.int32)
        return cls(keys[order], order)

    def find(self, keys: Keys) -> Ints:
        return lookup(self.rows, find(self.keys, keys), -1)


class _Arrays(NamedTuple):
    """`visits` is empty where there are no repeats."""

    as_of: int
    began: int
    resolution: int
    bulk_hours: Ints
    has_derived_ties: bool
    users: _KeyIndex
    items: _KeyIndex
    tie_start: Ints
    ties: Ties
    actions: Actions
    visits: Actions
    declines: Actions
    invitations: Invitations
    payments: Payments
    signal_kinds: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Subgraph(History):
    """It has the whole graph's `began`, `resolution` and `population`, and not its own.

    `answered` has the codes of pairs with a row that is dated after `as_of`, perhaps by mistake.
    """

    began: int
    resolution: int
    population: int
    positions: Positions
    answered: Ints

    def settled(self, user: Ints, item: Ints) -> Bools:
        return super().settled(user, item) | (find(self.answered, pair_codes(user, item)) >= 0)


class SavedHistory:
    def __init__(self, folder: Path) -> None:
        arrays = map_arrays(folder)
        self._saved = saved = nested(_Arrays, arrays)
        self.as_of, self.bulk_hours, self.times = saved.as_of, saved.bulk_hours, saved.actions.time
        self.population = len(saved.users.keys)
        self.has_invitations = len(saved.invitations.user) > 0
        self._signals = {
            kind: nested(Signals, arrays, f"signals.{number}.")
            for number, kind in enumerate(saved.signal_kinds.tolist())
        }
        self._nodes = [
            feather.read_table(folder / f"{role}.arrow", memory_map=True) for role in NODE_TABLES
        ]

    @staticmethod
    def save(history: History, folder: Path) -> None:
        side, repeats = history.side, len(history.visits.user) > len(history.actions.user)
        made = {
            "users": _KeyIndex.of(history.user_keys),
            "items": _KeyIndex.of(history.item_keys),
            "visits": take(history.visits, slice(None if repeats else 0)),
            "signal_kinds": np.array(list(side.signals), str),
        }
        sources: dict[str, Any] = side._asdict() | made
        saved = _Arrays._make(
            sources[n] if n in sources else getattr(history, n) for n in _Arrays._fields
        )
        arrays = flattened(saved)
        for number, rows in enumerate(side.signals.values()):
            arrays |= flattened(rows, f"signals.{number}.")
        save_arrays(arrays, folder)
        for role in NODE_TABLES:
            feather.write_feather(getattr(history, role), folder / f"{role}.arrow", "uncompressed")

    def around(self, users: Keys, items: Keys, all_ties: bool) -> History:
        """These users and items, and all who have a row for the items; or a tie to the users."""
        whole, saved = self._whole, self._saved
        # With a last place for -1.
        people, things = np.zeros(whole.n_users + 1, bool), np.zeros(whole.n_items + 1, bool)
        people[saved.users.find(users)] = things[saved.items.find(items)] = True
        if all_ties:
            people[whole.ties.source[people[whole.ties.target]]] = True
        for rows in (whole.visits, whole.declines, *whole.side.tables()):
            people[rows.user[things[rows.item]]] = True
        people[saved.invitations.sender[things[saved.invitations.item]]] = True
        return whole.only(people[:-1], things[:-1])

    def knows(self, users: Keys) -> Bools:
        return np.asarray(self._saved.users.find(users) >= 0)

    def derived_friends(self, users: Keys) -> list[str]:
        """Those with a tie to these users in the run, if it derived any."""
        friends = np.unique(self._ties_into(self._saved.users.find(users))[1].source)
        return list(self._nodes[0]["id"].take(friends).to_pylist())

    def with_derived_ties(self, history: History) -> History:
        """They take the whole graph to find, so a part of it gets them as they were in the run."""
        if not self._saved.has_derived_ties:
            return history
        position = self._saved.users.find(history.user_keys)
        (target, ties), order = self._ties_into(position), np.argsort(position).astype(np.int32)
        ties = ties._replace(source=lookup(order, find(position[order], ties.source), -1))
        return derived_ties.added(history, [take(ties._replace(target=target), ties.source >= 0)])

    def _ties_into(self, users: Ints) -> tuple[Ints, Ties]:
        """If any were derived: for each tie, which of the users it runs into; and the ties."""
        saved = self._saved
        known = np.flatnonzero((users >= 0) & saved.has_derived_ties).astype(np.int32)
        first, end = saved.tie_start[users[known]], saved.tie_start[users[known] + 1]
        return known.repeat(end - first), take(saved.ties, spans(first, end - first))

    def placed(self, history: History, answered: Ints) -> Subgraph:
        """A part of the graph, of the run's time or later, with its positions in this history."""
        saved, (source, target) = self._saved, history.ties[:2]
        users, items = saved.users.find(history.user_keys), saved.items.find(history.item_keys)
        ties = entries_at(saved.tie_start, saved.ties.source, users[target], users[source])
        return Subgraph(
            *(getattr(history, field.name) for field in fields(History)),
            began=saved.began,
            resolution=saved.resolution,
            population=self.population,
            positions=Positions.of(users, items, ties),
            answered=answered,
        )

    @cached_property
    def _whole(self) -> History:
        saved = self._saved
        users, items = (table.to_pandas() for table in self._nodes)
        visits = saved.visits if len(saved.visits.user) else saved.actions
        rows = saved.ties, saved.actions, visits, saved.declines
        side = SideInformation(self._signals, saved.invitations, saved.payments)
        return History(saved.as_of, users, items, *rows, saved.bulk_hours, side)
