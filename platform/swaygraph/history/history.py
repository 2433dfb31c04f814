"""Ties and actions as arrays: what was known just before one moment."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history import anomalies
from swaygraph.history.side import Rows, SideInformation
from swaygraph.history.volume import Volume, resolution
from swaygraph.schema.tables import ATTRIBUTE, positions
from swaygraph.times import ALWAYS, DAY, NEVER
from swaygraph.utils.arrays import (
    Bools,
    Floats,
    Ints,
    Keys,
    find,
    lookup,
    offsets,
    sort_order,
    take,
    where,
)

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData


class Ties(NamedTuple):
    """One row per direction: the source can influence the target during [since, until)."""

    source: Ints
    target: Ints
    since: Ints
    until: Ints


class Actions(NamedTuple):
    """An action with no recorded time has the time ALWAYS."""

    user: Ints
    item: Ints
    time: Ints


@dataclass(frozen=True, eq=False)
class History:
    """Users and items are numbered in the sorted order of their ids; -1 means one not known here.

    `users` has the columns key, latitude and longitude. `items` has those and category, tags,
    event, opens, starts, closes, price and capacity. Both are indexed by id, and also have their
    declared attributes. Ties are sorted by target and source, and the rest by user, item and time.
    `actions` holds each user's first action on each item, `visits` the repeats too, and `declines`
    the pairs whose latest answer is a no. Actions that were stamped in one of the `bulk_hours`,
    counted from 1970, are undated here.
    """

    as_of: int
    users: pd.DataFrame
    items: pd.DataFrame
    ties: Ties
    actions: Actions
    visits: Actions
    declines: Actions
    bulk_hours: Ints
    side: SideInformation = field(default_factory=SideInformation)
    has_derived_ties: bool = False

    @property
    def n_users(self) -> int:
        return len(self.users)

    @property
    def n_items(self) -> int:
        return len(self.items)

    @cached_property
    def population(self) -> int:
        """How many users the whole graph has, which for a subgraph is more than its own."""
        return self.n_users

    @cached_property
    def user_keys(self) -> Keys:
        return np.array(self.users["key"].to_numpy())

    @cached_property
    def item_keys(self) -> Keys:
        return np.array(self.items["key"].to_numpy())

    @cached_property
    def opens(self) -> Ints:
        return np.array(self.items["opens"].to_numpy())

    @cached_property
    def closes(self) -> Ints:
        """An item that is sold out closed when its last seat went."""
        sold_out = self.items["sold_out"].to_numpy() if "sold_out" in self.items else NEVER
        return np.asarray(np.minimum(self.items["closes"].to_numpy(), sold_out))

    @cached_property
    def seats_left(self) -> Floats:
        """It is infinite for an item with no capacity."""
        return np.array(self.items.get("seats_left", np.full(self.n_items, np.inf)))

    @cached_property
    def live(self) -> Bools:
        """Which ties have not ended."""
        return np.asarray(self.ties.until == NEVER)

    @cached_property
    def tie_start(self) -> Ints:
        """The ties into user u are the rows from tie_start[u] to tie_start[u + 1]."""
        return offsets(np.bincount(self.ties.target, minlength=self.n_users))

    @cached_property
    def reverse(self) -> Ints:
        """For each tie, the one that runs the other way, or -1."""
        source, target = self.ties[:2]
        order = sort_order(source)  # in which the search stays in the cache
        found = np.empty(len(order), np.int32)
        found[order] = find(pair_codes(target, source), pair_codes(source, target)[order])
        return found

    @cached_property
    def action_start(self) -> Ints:
        return offsets(np.bincount(self.actions.user, minlength=self.n_users))

    @cached_property
    def cascades(self) -> Actions:
        """The first actions again, sorted by item and user."""
        return take(self.actions, sort_order(self.actions.item))

    @cached_property
    def cascade_start(self) -> Ints:
        return offsets(np.bincount(self.actions.item, minlength=self.n_items))

    @cached_property
    def interested(self) -> tuple[Ints, Ints]:
        """The user and item of each undecided pair with a signal or an invitation, in order."""
        tables: list[Rows] = [*self.side.signals.values(), self.side.invitations]
        codes = np.unique(np.concatenate([pair_codes(rows.user, rows.item) for rows in tables]))
        user, item = codes >> 32, codes & 0xFFFFFFFF
        undecided = ~self.settled(user, item) if len(codes) else slice(0)
        return user[undecided], item[undecided]

    @cached_property
    def appeared(self) -> Ints:
        """When each item was first done, or NEVER."""
        first = np.full(self.n_items, NEVER)
        np.minimum.at(first, self.actions.item, self.actions.time)
        return first

    @cached_property
    def began(self) -> int:
        """The time of the first dated action that is no stray, or NEVER."""
        return (anomalies.extent(self.actions.time) or [NEVER])[0]

    @cached_property
    def volume(self) -> Volume:
        """Of the first actions, of which some must be dated."""
        return Volume.of(self.actions.time[self.actions.time >= self.began])

    @cached_property
    def resolution(self) -> int:
        """The step of the log's clock: a time stands for an interval of this length."""
        return resolution(self.actions.time[self.actions.time >= self.began])

    @property
    def recorded(self) -> int:
        """For how long actions have been recorded, outages aside."""
        return int(self.volume.length[1:].sum()) if self.began < NEVER else 0

    @property
    def span(self) -> int:
        """The time since the first dated action, and at least a day."""
        return max(self.as_of - self.began, DAY)

    def last_unbroken(self, length: int, before: int) -> int:
        """The latest time up to `before` that ends so long a run of recording, if any does."""
        return before if self.began == NEVER else self.volume.last_unbroken(length, before)

    def numbers(self, pairs: pd.DataFrame) -> tuple[Ints, Ints]:
        """The numbers of the ids in the columns `user` and `item`."""
        user = positions(self.users.index, pairs["user"])
        return user.to_numpy(), positions(self.items.index, pairs["item"]).to_numpy()

    def adoption_time(self, user: Ints, item: Ints) -> Ints:
        """When each user first did the item, or NEVER."""
        return lookup(self.actions.time, find(self._done, pair_codes(user, item)), NEVER)

    def settled(self, user: Ints, item: Ints) -> Bools:
        """Which users have already done the item, or declined it."""
        return (find(self._done, pair_codes(user, item)) >= 0) | self.declined(user, item)

    def declined(self, user: Ints, item: Ints) -> Bools:
        return find(self._declined, pair_codes(user, item)) >= 0

    def is_interested(self, user: Ints, item: Ints) -> Bools:
        return find(self._interested, pair_codes(user, item)) >= 0

    def open_window(self, item: Ints, horizon: int | Ints) -> tuple[Ints, Ints]:
        """The start and end of the part of the horizon in which each item is open."""
        start = np.maximum(lookup(self.opens, item, ALWAYS), self.as_of)
        end = np.minimum(lookup(self.closes, item, NEVER), self.as_of + horizon)
        return start, np.maximum(start, end)

    def open_items(self, horizon: int) -> Bools:
        """Which items are open at some time within the horizon."""
        start, end = self.open_window(np.arange(self.n_items), horizon)
        return end > start

    def is_within(self, item: Ints, time: Ints, start: int, horizon: int) -> Bools:
        """Which actions fall in a window. A check-in at the door counts as just before closing."""
        closes = lookup(self.items["closes"].to_numpy(), item, NEVER)
        time = np.where(time < NEVER, np.minimum(time, closes - 1), NEVER)
        return np.asarray((start <= time) & (time < start + horizon))

    def around(self, users: Ints) -> Self:
        """These users, those who can influence them, the ties among them all and their actions."""
        inside = np.zeros(self.n_users, dtype=bool)
        inside[users] = True
        inside[self.ties.source[inside[self.ties.target]]] = True
        touched = np.zeros(self.n_items, dtype=bool)
        for rows in (self.visits, self.declines):
            touched[rows.item[inside[rows.user]]] = True
        return self.only(inside, touched)

    def only(self, users: Bools, items: Bools) -> Self:
        """The part of the history within two masks, numbered afresh."""

        def renumbering(mask: Bools) -> Callable[[Ints], Ints]:
            return (lambda same: same) if mask.all() else new_numbers(mask).take

        new_user, new_item = renumbering(users), renumbering(items)

        def renumber(rows: Actions) -> Actions:
            rows = where(rows, users[rows.user] & items[rows.item])
            return Actions(new_user(rows.user), new_item(rows.item), rows.time)

        ties = where(self.ties, users[self.ties.source] & users[self.ties.target])
        actions = renumber(self.actions)
        return replace(
            self,
            users=self.users[users],
            items=self.items[items],
            ties=ties._replace(source=new_user(ties.source), target=new_user(ties.target)),
            actions=actions,
            visits=actions if self.visits is self.actions else renumber(self.visits),
            declines=renumber(self.declines),
            side=self.side.renumbered(new_numbers(users), new_numbers(items)),
        )

    def without_ties(self) -> Self:
        return replace(self, ties=take(self.ties, slice(0)), has_derived_ties=False)

    def to_hetero_data(self) -> "HeteroData":
        """Live ties and first actions as torch-geometric tensors, with times in epoch ms."""
        import torch
        from torch_geometric.data import HeteroData

        graph = HeteroData()
        for kind, nodes in (("user", self.users), ("item", self.items)):
            graph[kind].num_nodes = len(nodes)
            graph[kind].id = nodes.index.tolist()
        ties = take(self.ties, self.live)
        for edges, (tail, head, time) in {
            ("user", "reaches", "user"): (ties.source, ties.target, ties.since),
            ("user", "acted_on", "item"): self.actions,
        }.items():
            graph[edges].edge_index = torch.tensor(np.stack([tail, head]), dtype=torch.long)
            graph[edges].time = torch.tensor(time)
        return graph

    @cached_property
    def _done(self) -> Ints:
        return pair_codes(self.actions.user, self.actions.item)

    @cached_property
    def _interested(self) -> Ints:
        return pair_codes(*self.interested)

    @cached_property
    def _declined(self) -> Ints:
        return pair_codes(self.declines.user, self.declines.item)


def pair_codes(first: Ints, second: Ints) -> Ints:
    """One sortable number per pair. A pair with a -1 in it equals no real pair."""
    return (first.astype(np.int64) << 32) + second


def new_numbers(kept: Bools) -> Ints:
    """Each row's number among those that are kept, or -1."""
    return np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, np.int32(-1))


def has_attributes(nodes: pd.DataFrame) -> pd.Series:
    return nodes.loc[:, nodes.columns.str.startswith(ATTRIBUTE)].notna().any(axis=1)


def described(items: pd.DataFrame) -> pd.Series:
    """Which items are known by their details, before anyone has done them."""
    dated = (items["opens"] > ALWAYS) | (items["closes"] < NEVER)
    details = items[["latitude", "category", "tags", "price", "capacity"]].notna().any(axis=1)
    return dated | items["event"] | details | has_attributes(items)
