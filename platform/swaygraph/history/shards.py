"""The part of the graph that one task needs: some users, and those who can influence them."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import Actions, History
from swaygraph.history.workers import ReadAround
from swaygraph.utils.arrays import Bools, Ints, Keys, cut, offsets, sort_order, spans, where


class Subgraph(NamedTuple):
    """It has the ties into its `own` users alone, so all of its exposures are theirs."""

    history: History
    own: Bools


class Shard(NamedTuple):
    """Rows of History.users, and of History.items for those that nobody nearby may have done."""

    users: pd.DataFrame
    items: pd.DataFrame

    @classmethod
    def of(cls, history: History, users: Ints, items: Ints | slice = slice(0)) -> Self:
        return cls(history.users.iloc[users], history.items.iloc[items])

    def extract(self, read: ReadAround) -> Subgraph:
        found = read(self.users.index)
        users, new_user = _joined(found.users, self.users)
        items, new_item = _joined(found.items, self.items)

        def renumbered(rows: Actions) -> Actions:
            return Actions(new_user[rows.user], new_item[rows.item], rows.time)

        own, ties = np.isin(users["key"], self.users["key"]), found.ties
        ties = ties._replace(source=new_user[ties.source], target=new_user[ties.target])
        history = replace(
            found,
            users=users,
            items=items,
            ties=where(ties, own[ties.target]),
            actions=renumbered(found.actions),
            visits=renumbered(found.visits),
            declines=renumbered(found.declines),
            side=found.side.renumbered(new_user, new_item),
        )
        return Subgraph(history, own)


def divide(cost: Ints, label: Ints, budget: int, *, whole_labels: bool) -> list[Ints]:
    """Sorted sets of users that cost about `budget` each. Those with one label stand together.

    It depends on the data alone, so that no result depends on how many workers there are.
    """
    _, label, size = np.unique(label, return_inverse=True, return_counts=True)
    total = np.bincount(label, cost, len(size))
    # Networks of one size train side by side with the least waiting.
    order = sort_order(total[label], label)
    if whole_labels:
        by_total = sort_order(total)
        start = offsets(size[by_total])
        runs = [slice(start[run.start], start[run.stop]) for run in cut(total[by_total], budget)]
    else:
        runs = cut(cost[order], budget)
    return [np.sort(order[run]) for run in runs] or [order]


def exposure_bounds(history: History) -> Ints:
    """The most exposures that each user can have."""
    done = np.diff(history.action_start)[history.ties.source]
    return np.bincount(history.ties.target, done, history.n_users).astype(np.int64)


def user_rows(start: Ints, users: Ints) -> Ints:
    """These users' rows in a table that is sorted by user, given where each user's rows start."""
    return spans(start[users], start[users + 1] - start[users])


def with_influencers(history: History, users: Ints) -> Ints:
    return np.union1d(users, history.ties.source[user_rows(history.tie_start, users)])


def rows_by_key(keys: Keys, wanted: Keys) -> Ints:
    """Where each wanted key is among some that are in no order, or -1."""
    return np.asarray(pd.Index(keys).get_indexer(wanted))


def _joined(found: pd.DataFrame, more: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """Both tables' rows by sorted id, and the new number of each row of the first."""
    missing = more[~more["key"].isin(found["key"])]
    both = pd.concat([found, missing]).sort_index() if len(missing) else found
    return both, rows_by_key(both["key"].to_numpy(), found["key"].to_numpy()).astype(np.int32)
