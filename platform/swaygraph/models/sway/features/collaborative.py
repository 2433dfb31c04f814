"""Features of a user and an item together: do people like this user do things like this item?"""

import numpy as np
import pandas as pd

from swaygraph.history.history import Actions, History, pair_codes
from swaygraph.models.sway.features.activity import fading
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.sway.sparse import (
    capped_rows,
    entries_at,
    nearest,
    product_at,
    row_totals,
    rows_of,
)
from swaygraph.schema.tables import TAG_SEPARATOR
from swaygraph.utils.arrays import (
    Array,
    Floats,
    Ints,
    lookup,
    offsets,
    run_starts,
    sort_order,
    spans,
)

_SIMILAR_USERS = 100
_ADOPTERS_COMPARED = 100


class Counts:
    """Totals by (group, thing), to be looked up for any pair."""

    def __init__(self, group: Ints, thing: Ints, *weights: Array) -> None:
        # The more rows there are, the shorter is the search within one.
        self._by_thing = thing.max(initial=0) > group.max(initial=0)
        row, column = self._place(group, thing)
        order = sort_order(row, column)
        first = np.flatnonzero(run_starts(pair_codes(row, column)[order]))
        self._start = offsets(np.bincount(row[order[first]]))
        self._columns = column[order[first]].astype(np.int32)
        totals = [np.add.reduceat(w[order], first, dtype=float).astype("f") for w in weights]
        self._totals = np.stack(totals, axis=1)
        by_group = [np.bincount(group + 1, w, 1) for w in weights]
        self._wholes = np.stack(by_group, axis=1, dtype=np.float32)

    def totals(self, group: Ints, thing: Ints) -> Floats:
        return lookup(
            self._totals, entries_at(self._start, self._columns, *self._place(group, thing)), 0
        )

    def _place(self, group: Ints, thing: Ints) -> tuple[Ints, Ints]:
        return (thing, group + 1) if self._by_thing else (group + 1, thing)

    def wholes(self, group: Ints) -> Floats:
        return lookup(self._wholes, np.where(group + 1 < len(self._wholes), group + 1, -1), 0)


class SimilarPeople:
    """What was done by those with the most items in common, friends' friends and the community."""

    names = "lookalikes:2 friends_of_friends:2 community:2 community_share:2"

    def __init__(self, neighborhoods: Neighborhoods, horizon: int) -> None:
        self._neighborhoods, history = neighborhoods, neighborhoods.history
        user, item, time = history.actions
        weights = np.ones(len(user), np.float32), fading(history, time, horizon)
        self._done = rows_of(user, item, history.n_users, *weights)
        self._local = Counts(neighborhoods.community[user], item, *weights)

        rarity = 1 / np.sqrt(np.diff(history.cascade_start)[item])
        lately = 0.3 + fading(history, time, 3 * horizon)
        self._mine = rows_of(user, item, history.n_users, rarity * lately)
        self._theirs = capped_rows(item, user, history.n_items, lately, _ADOPTERS_COMPARED)
        size = np.sqrt(np.bincount(user, rarity * lately**2, history.n_users) + 1)
        self._scale = (1 / size).astype(np.float32)
        self._circle_totals = row_totals(neighborhoods.friends_of_friends)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        # Similar users are found when asked for: all of them would take more memory than the graph.
        row, distinct = pd.factorize(user)
        alike = nearest(self._mine, self._theirs, self._scale, _SIMILAR_USERS, distinct)
        alike = alike._replace(value=alike.value**2)
        shares = [
            product_at(rows, self._done, at, item) / (totals.take(at, axis=0) + 1e-12)
            for rows, totals, at in (
                (alike, row_totals(alike), row),
                (self._neighborhoods.friends_of_friends, self._circle_totals, user),
            )
        ]
        community = lookup(self._neighborhoods.community, user, -1)
        local = self._local.totals(community, item)
        of_all = local / (self._local.wholes(community) + 10)
        return [*(np.log(s + 1e-3) for s in shares), np.log(local + 0.2), np.log(of_all + 1e-5)]


class Labels:
    """How much of what a user does, or declines, carries the item's category or its tags."""

    def __init__(self, history: History, labels: pd.Series, horizon: int) -> None:
        """`labels` has a row per item and label, indexed by the item's number."""
        labels = labels.dropna()
        item = labels.index.to_numpy()
        self._of_item = rows_of(
            item, pd.factorize(labels)[0], history.n_items + 1, np.ones(len(item))
        )
        if labels.empty:
            return
        answers = Actions(*map(np.concatenate, zip(history.actions, history.declines, strict=True)))
        row, label = self._expand(answers.item)
        yes = row < len(history.actions.user)
        recent = fading(history, answers.time[row], 2 * horizon)
        self._by_user = Counts(answers.user[row], label, yes, yes * recent, ~yes * recent)
        self._usual = (np.bincount(label, yes, len(item)) + 1) / (yes.sum() + 10)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        if not len(self._of_item.column):
            return [np.zeros((len(user), 5), np.float32)]
        row, label = self._expand(item)
        mine, usual = self._by_user.totals(user[row], label), self._usual[label]
        share = (mine[:, 0] + 3 * usual) / (self._by_user.wholes(user[row])[:, 0] + 3)
        labels = np.maximum(np.bincount(row, minlength=len(user)), 1)
        columns = [*np.log1p(5 * mine).T, np.log(share), np.log(share / usual)]
        return [np.bincount(row, column, len(user)) / labels for column in columns]

    def _expand(self, item: Ints) -> tuple[Ints, Ints]:
        first = self._of_item.start[:-1][item]
        count = self._of_item.start[1:][item] - first
        return np.repeat(np.arange(len(item)), count), self._of_item.column[spans(first, count)]


def category_and_tags(history: History, horizon: int) -> list[Labels]:
    items = history.items.reset_index()
    tags = items["tags"].dropna().str.lower().str.split(TAG_SEPARATOR, regex=False).explode()
    return [Labels(history, labels, horizon) for labels in (items["category"], tags)]
