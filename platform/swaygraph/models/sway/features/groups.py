"""Features of attributes: what people like this user do, and with items like this one.

A group is the users, or the items, that share a value. These features need nothing of the user's or
the item's own past, so they serve newcomers and new items. A signal counts as a sign of interest.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.history.kinds import in_order
from swaygraph.history.positions import Positions
from swaygraph.history.side import Signals
from swaygraph.models.sway.features.activity import fading
from swaygraph.models.sway.features.counts import Counts, group_totals
from swaygraph.models.sway.features.layout import Grouping, SideLayout, as_numbers
from swaygraph.models.sway.features.signals import SignalledPairs
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Floats, Ints, Keys, find, keys_of, mix

_BINS = 8

USER_GROUP_FEATURES = "user_{0}_level:3 user_{0}_lift user_{0}_on_item"
ITEM_GROUP_FEATURES = "item_{0}_level:3 item_{0}_lift item_{0}_taste:4"


class Groups(NamedTuple):
    """All groupings' groups, numbered by their sorted `key`. `edges` has a row per grouping."""

    key: Keys
    edges: Floats

    @classmethod
    def of(cls, nodes: pd.DataFrame, groupings: tuple[Grouping, ...]) -> Self:
        edges = np.zeros((len(groupings), _BINS - 1))
        for row, grouping in zip(edges, groupings, strict=True):
            if grouping.binned and grouping.column in nodes:
                values = as_numbers(nodes[grouping.column])
                if len(values := values[np.isfinite(values)]):
                    row[:] = np.quantile(values, np.arange(1, _BINS) / _BINS, method="lower")
        keys = [_cells(nodes, *each)[1] for each in zip(groupings, edges, strict=True)]
        return cls(np.unique(np.concatenate([np.zeros(0, np.uint64), *keys])), edges)

    def numbers(self, nodes: pd.DataFrame, groupings: tuple[Grouping, ...]) -> Ints:
        """[nodes + 1, groupings]. It is -1 for a blank, or a value that was not seen."""
        found = np.full((len(nodes) + 1, len(groupings)), -1, np.int32)
        for column, each in enumerate(zip(groupings, self.edges, strict=True)):
            cell, keys = _cells(nodes, *each)
            found[:-1, column] = np.append(find(self.key, keys), -1)[cell]
        return found


def _cells(nodes: pd.DataFrame, grouping: Grouping, edges: Floats) -> tuple[Ints, Keys]:
    """Which distinct value each node has, or -1; and the key of each value's group."""
    cell, values = pd.factorize(nodes.get(grouping.column, pd.Series(None, nodes.index, "str")))
    own = edges.searchsorted(as_numbers(values)) if grouping.binned else keys_of(values.tolist())
    return cell, mix(keys_of([str(grouping)]), own)


class Interest(NamedTuple):
    """Each pair with a signal or an action. Its `weights` are 1, if acted, and how recent."""

    user: Ints
    item: Ints
    weights: Floats

    @classmethod
    def of(cls, history: History, layout: SideLayout, horizon: int) -> Self:
        signals = (history.side.signals.get(kind, Signals()) for kind in layout.signals)
        user, item, time, _ = SignalledPairs.of(in_order([Signals(*history.actions), *signals]))
        acted = history.adoption_time(user, item) < NEVER
        weights = np.ones(len(user)), acted, fading(history, time, 2 * horizon)
        return cls(user, item, np.stack(weights, dtype=np.float32))


class GroupTables(NamedTuple):
    """Totals are of `Interest.weights`. Each table by group has a last row for group -1."""

    user_groups: Groups
    item_groups: Groups
    group_of_user: Ints
    user_group_totals: Floats
    user_group_levels: Floats
    item_group_shares: Floats
    item_group_levels: Floats
    between_groups: Counts
    by_user: Counts
    user_totals: Floats
    all_interest: float

    @classmethod
    def of(cls, history: History, layout: SideLayout, horizon: int) -> Self:
        user, item, weights = Interest.of(history, layout, horizon)
        user_groups = Groups.of(history.users, layout.user_groupings)
        item_groups = Groups.of(history.items, layout.item_groupings)
        of_user = user_groups.numbers(history.users, layout.user_groupings)
        of_item = item_groups.numbers(history.items, layout.item_groupings)
        by_user = group_totals(user, history.n_users, *weights)
        by_item = group_totals(item, history.n_items, *weights)
        user_totals, user_levels = _levels(of_user[:-1], by_user[:-1], len(user_groups.key))
        begun = by_item[:, 0] > 0
        item_totals, item_levels = _levels(of_item[begun], by_item[begun], len(item_groups.key))

        row, item_group = _memberships(of_item[item])
        tastes = Counts.of(user[row], item_group, *weights[:, row])
        taster, item_group, totals = tastes.entries()
        row, user_group = _memberships(of_user[taster])
        return cls(
            user_groups=user_groups,
            item_groups=item_groups,
            group_of_user=of_user,
            user_group_totals=user_totals,
            user_group_levels=user_levels,
            item_group_shares=(item_totals + 0.5) / (by_item.sum(axis=0) + 1),
            item_group_levels=item_levels,
            between_groups=Counts.of(user_group, item_group[row], totals[row, 0]),
            by_user=tastes,
            user_totals=by_user,
            all_interest=len(user) + 1.0,
        )


def _memberships(groups: Ints) -> tuple[Ints, Ints]:
    """The row and the group of each cell that has one."""
    row, column = np.nonzero(groups >= 0)
    return row, groups[row, column]


def _levels(groups: Ints, totals: Floats, count: int) -> tuple[Floats, Floats]:
    """Each group's totals, from its members'; and the log of their means over the usual ones."""
    row, group = _memberships(groups)
    summed = group_totals(group, count, *totals[row].T)
    usual = (totals.sum(axis=0) + 1) / (len(totals) + 1)
    members = np.bincount(group, minlength=count + 1)[:, None]
    return summed, np.log((summed / usual + 3) / (members + 3))


class GroupFeatures:
    def __init__(
        self, tables: GroupTables, layout: SideLayout, history: History, at: Positions, horizon: int
    ) -> None:
        self._tables, self._at = tables, at
        self.of_item = tables.item_groups.numbers(history.items, layout.item_groupings)
        self._of_user = tables.group_of_user[at.users]
        if len(new := np.flatnonzero(at.users[:-1] < 0)):
            found = tables.user_groups.numbers(history.users.iloc[new], layout.user_groupings)
            self._of_user[new] = found[:-1]
        user, item, _ = Interest.of(history, layout, horizon)
        row, group = _memberships(self._of_user[user])
        self._on_item = Counts.of(group, item[row], np.ones(len(row)))
        self._interested = np.bincount(item, minlength=history.n_items + 1)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        tables, who = self._tables, self._at.users[user]
        mine, its = self._of_user[user].T, self.of_item[item].T
        lifts = np.zeros((len(mine), len(its), len(user)), np.float32)
        columns = []
        for group, row in zip(mine, lifts, strict=True):
            total = tables.user_group_totals[group, 0]
            for other, lift in zip(its, row, strict=True):
                expected = total * tables.item_group_shares[other, 0] * (other >= 0)
                lift[:] = _lift(tables.between_groups.totals(group, other)[:, 0], expected)
            expected = self._interested[item] * total / tables.all_interest
            on_item = _lift(self._on_item.totals(group, item)[:, 0], expected)
            columns += [tables.user_group_levels[group], row.sum(axis=0), on_item]
        for group, lift in zip(its, lifts.sum(axis=0), strict=True):
            found, known = tables.by_user.totals(who, group), (group >= 0)[:, None]
            expected = tables.user_totals[who] * tables.item_group_shares[group] * known
            taste = np.log1p(found[:, 0]), _lift(found, expected, 1)
            columns += [tables.item_group_levels[group], lift, *taste]
        return columns


def _lift(found: Floats, expected: Floats, doubt: float = 3) -> Floats:
    return np.asarray(np.log((found + doubt) / (expected + doubt)))
