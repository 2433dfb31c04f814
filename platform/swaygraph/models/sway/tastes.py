"""Features of a user and an item together: do people like this user do things like this item?"""

import numpy as np
import pandas as pd
from scipy import sparse

from swaygraph.arrays import Array, Floats, Ints, find, lookup, run_starts, spans, take
from swaygraph.history import Actions, History, pair_codes
from swaygraph.models.sway.activity import fading
from swaygraph.models.sway.circles import Circles
from swaygraph.models.sway.sparse import (
    Rows,
    capped_rows,
    nearest,
    product_at,
    row_numbers,
    rows_of,
)
from swaygraph.tables import TAG_SEPARATOR
from swaygraph.times import HOUR

_LOOKALIKES = 100
_ADOPTERS_COMPARED = 100
_NEXT_ITEMS = 100


class Counts:
    """Totals by (group, thing), to be looked up for any pair."""

    def __init__(self, group: Ints, thing: Ints, *weights: Array) -> None:
        self._codes, row = np.unique(pair_codes(group, thing), return_inverse=True)
        self._totals = np.stack([np.bincount(row, w) for w in weights], axis=1, dtype=np.float32)
        by_group = [np.bincount(group + 1, w, 1) for w in weights]
        self._wholes = np.stack(by_group, axis=1, dtype=np.float32)

    def totals(self, group: Ints, thing: Ints) -> Floats:
        return lookup(self._totals, find(self._codes, pair_codes(group, thing)), 0)

    def wholes(self, group: Ints) -> Floats:
        return lookup(self._wholes, np.where(group + 1 < len(self._wholes), group + 1, -1), 0)


class SimilarPeople:
    """What was done by those with the most items in common, friends' friends and the community."""

    def __init__(self, circles: Circles, horizon: int) -> None:
        self._circles, history = circles, circles.history
        user, item, time = history.actions
        weights = np.ones(len(user)), fading(history, time, horizon)
        self._done = rows_of(user, item, history.n_users, *weights)
        self._local = Counts(circles.community[user], item, *weights)

        rarity = 1 / np.sqrt(np.diff(history.cascade_start)[item])
        lately = 0.3 + fading(history, time, 3 * horizon)
        mine = rows_of(user, item, history.n_users, rarity * lately)
        theirs = capped_rows(item, user, history.n_items, lately, _ADOPTERS_COMPARED)
        size = np.sqrt(np.bincount(user, rarity * lately**2, history.n_users) + 1)
        alike = nearest(mine, theirs, (1 / size).astype(np.float32), _LOOKALIKES)
        alike = alike._replace(value=alike.value**2)
        self._neighbours = [_as_shares(rows) for rows in (alike, circles.friends_of_friends)]

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        n_items = self._circles.history.n_items
        shares = [product_at(rows, self._done, user, item, n_items) for rows in self._neighbours]
        community = lookup(self._circles.community, user, -1)
        local = self._local.totals(community, item)
        of_all = local / (self._local.wholes(community) + 10)
        return [*(np.log(s + 1e-3) for s in shares), np.log(local + 0.2), np.log(of_all + 1e-5)]


class NextItems:
    """What people do soon before or after the things that this user does.

    For places this finds what is nearby, even with no coordinates.
    """

    def __init__(self, history: History, horizon: int) -> None:
        self._n_items = history.n_items
        visits = take(history.visits, np.lexsort((history.visits.time, history.visits.user)))
        visits = take(visits, run_starts(pair_codes(visits.user, visits.item)))
        links = self._links(visits, 1) + self._links(visits, 2) + self._links(visits, 3)
        links = (links + links.T).tocoo()
        links.data = np.log1p(links.data)
        share = links.data / (np.bincount(links.row, links.data)[links.row] + 1)
        self._next = capped_rows(links.row, links.col, history.n_items, share, _NEXT_ITEMS)

        user, item, time = history.visits
        first = np.flatnonzero(run_starts(pair_codes(user, item)))
        weights = np.ones(len(user)), fading(history, time, horizon)
        habits = [np.sqrt(np.add.reduceat(weight, first)) for weight in weights]
        self._habits = _as_shares(rows_of(user[first], item[first], history.n_users, *habits))

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        return [np.log(product_at(self._habits, self._next, user, item, self._n_items) + 3e-5)]

    def _links(self, visits: Actions, lag: int) -> sparse.csr_array:
        before, after = take(visits, slice(None, -lag)), take(visits, slice(lag, None))
        linked = (before.user == after.user) & (before.item != after.item)
        weight = (0.15 + np.exp((before.time - after.time)[linked] / (12 * HOUR))) / lag
        ends = before.item[linked], after.item[linked]
        return sparse.csr_array((weight, ends), shape=(self._n_items, self._n_items))


class Labels:
    """How much of what a user does, or declines, carries the item's category or its tags."""

    def __init__(self, history: History, labels: pd.Series, horizon: int) -> None:
        """`labels` has a row per item and label, indexed by the item's number."""
        labels = labels.dropna()
        item = labels.index.to_numpy()
        self._of_item = rows_of(
            item, pd.factorize(labels)[0], history.n_items + 1, np.ones(len(item))
        )
        answers = Actions(*map(np.concatenate, zip(history.actions, history.declines, strict=True)))
        row, label = self._expand(answers.item)
        yes = row < len(history.actions.user)
        recent = fading(history, answers.time[row], 2 * horizon)
        self._by_user = Counts(answers.user[row], label, yes, yes * recent, ~yes * recent)
        self._usual = (np.bincount(label, yes, len(item)) + 1) / (yes.sum() + 10)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        row, label = self._expand(item)
        mine, usual = self._by_user.totals(user[row], label), self._usual[label]
        share = (mine[:, 0] + 3 * usual) / (self._by_user.wholes(user[row])[:, 0] + 3)
        labels = np.maximum(np.bincount(row, minlength=len(user)), 1)
        columns = [*np.log1p(5 * mine).T, np.log(share), np.log(share / usual)]
        return [np.bincount(row, column, len(user)) / labels for column in columns]

    def _expand(self, item: Ints) -> tuple[Ints, Ints]:
        start = self._of_item.start
        count = np.diff(start)[item]
        return np.repeat(np.arange(len(item)), count), self._of_item.column[
            spans(start[item], count)
        ]


def category_and_tags(history: History, horizon: int) -> list[Labels]:
    items = history.items.reset_index()
    tags = items["tags"].dropna().str.lower().str.split(TAG_SEPARATOR, regex=False).explode()
    return [Labels(history, labels, horizon) for labels in (items["category"], tags)]


def _as_shares(rows: Rows) -> Rows:
    row = row_numbers(rows)
    totals = np.column_stack([np.bincount(row, channel)[row] for channel in rows.value.T])
    return rows._replace(value=(rows.value / (totals + 1e-12)).astype(np.float32))
