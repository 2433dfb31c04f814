"""Features of taste: how much of what a user does, or declines, has the item's category or tags."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import Actions, History
from swaygraph.models.sway.features.activity import fading
from swaygraph.models.sway.features.counts import Counts, group_totals
from swaygraph.schema.tables import TAG_SEPARATOR
from swaygraph.utils.arrays import Floats, Ints, Keys, find, keys_of, offsets, spans

LABEL_FEATURES = "category:5 tags:5"

_SPLIT: dict[str, Callable[[str], list[str]]] = {
    "category": lambda text: [text],
    "tags": lambda text: text.lower().split(TAG_SEPARATOR),
}


class ItemLabels:
    """The labels in one column of a history's items. `key` has those of each distinct cell."""

    def __init__(self, history: History, column: str) -> None:
        cell, texts = pd.factorize(history.items[column].array)
        labels = list(map(_SPLIT[column], texts.tolist()))
        self.key = keys_of(label for some in labels for label in some)
        self._cell = np.append(cell, -1)
        self._count = np.array([*map(len, labels), 0])
        self._first = offsets(self._count[:-1])

    def of(self, item: Ints) -> tuple[Ints, Ints]:
        """For each label of each of some items: the item's row, and the label's in `key`."""
        cell = self._cell[item]
        count = self._count[cell]
        return np.repeat(np.arange(len(item)), count), spans(self._first[cell], count)


class Tastes(NamedTuple):
    """Labels are numbered by their sorted `key`. `usual` is the share of actions with each."""

    key: Keys
    usual: Floats
    by_user: Counts
    totals: Floats

    @classmethod
    def of(cls, column: str, history: History, horizon: int) -> Self:
        labels = ItemLabels(history, column)
        key, number = np.unique(labels.key, return_inverse=True)
        kept = slice(None if len(key) else 0)
        both = zip(history.actions, history.declines, strict=True)
        answers = Actions(*(np.concatenate([yes[kept], no[kept]]) for yes, no in both))
        row, which = labels.of(answers.item)
        user, label, yes = answers.user[row], number[which], row < len(history.actions.user)
        recent = fading(history, answers.time[row], 2 * horizon)
        return cls(
            key,
            (np.bincount(label, yes, len(key) + 1) + 1) / (yes.sum() + 10),
            Counts.of(user, label, yes, yes * recent, ~yes * recent),
            group_totals(user, history.n_users, yes)[:, 0],
        )


class LabelFeatures:
    def __init__(self, tastes: Tastes, column: str, history: History, users: Ints) -> None:
        """`users` are the positions of the history's users in the tastes."""
        self._tastes, self._users = tastes, users
        self._labels = ItemLabels(history, column) if len(tastes.key) else None

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        if self._labels is None:
            return [np.zeros((len(user), 5), np.float32)]
        tastes, (row, which) = self._tastes, self._labels.of(item)
        who, label = self._users[user[row]], find(tastes.key, self._labels.key[which])
        mine, usual = tastes.by_user.totals(who, label), tastes.usual[label]
        share = (mine[:, 0] + 3 * usual) / (tastes.totals[who] + 3)
        labels = np.maximum(np.bincount(row, minlength=len(user)), 1)
        columns = [*np.log1p(5 * mine).T, np.log(share), np.log(share / usual)]
        return [np.bincount(row, column, len(user)) / labels for column in columns]
