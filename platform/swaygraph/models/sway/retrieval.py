"""The few items that are worth scoring for a user, out of a catalogue of any size.

Each source is a walk of two steps: from the user to some users, items or groups, and from each of
those to a bounded number of items. An item that several sources agree on comes first.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from swaygraph.history.history import History
from swaygraph.models.sway.features.activity import fading
from swaygraph.models.sway.features.geo import cells_of
from swaygraph.models.sway.features.inputs import Features
from swaygraph.models.sway.features.labels import ItemLabels
from swaygraph.models.sway.features.timeline import first_visits
from swaygraph.models.sway.sparse import (
    Rows,
    as_matrix,
    capped_rows,
    kth_largest,
    row_totals,
    rows_of,
    some_rows,
)
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Array, Floats, Ints
from swaygraph.utils.jit import kernel

RETRIEVED = 200
_PER_STEP = 60
_CELLS = np.array([1.0, 8.0, 50.0])  # km


class Retrieved(NamedTuple):
    """In the order of the users. `weight` rises about as the chance of a pair does, for a user."""

    user: Ints
    item: Ints
    weight: Floats


class Retriever:
    """For the whole history that the features came from, and the items open within a horizon."""

    def __init__(self, features: Features, horizon: int) -> None:
        history, tables, side = features.history, features.tables, features.side
        self._history, self._tables = history, tables
        (user, item, time), users, items = history.actions, history.n_users, history.n_items
        recent = fading(history, time, horizon) + 0.3 * fading(history, time, 6 * horizon) + 0.03
        trend = np.bincount(item, recent + fading(history, time, horizon / 4), items)
        # An event that has yet to sell is taken for a usual item, and not for a forgotten one.
        trend = trend + 0.03 + (history.closes < NEVER) * trend.sum() / max(items, 1)
        self._appeal = (trend**0.25 * history.open_items(horizon)).astype(np.float32)

        visits = np.add.reduceat(
            0.02 + fading(history, history.visits.time, horizon), first_visits(history)
        )
        self._habits = as_matrix(capped_rows(user, item, users, np.sqrt(visits), _PER_STEP), items)
        strength = (tables.ties.influence + tables.ties.together)[:-1]
        strength = strength + strength.sum() / max(len(strength), 1) + 1e-6
        self._friends = rows_of(history.ties.target, history.ties.source, users, strength)

        groups = side.tables.groups if side else None
        self._user_groups = _memberships(
            users,
            _in_cells(tables.places.homes, _CELLS[1:]),
            _in_groups(tables.peers.community[:, None]),
            *([_in_groups(groups.group_of_user)] if groups else []),
        )
        self._places = _memberships(items, _in_cells(tables.places.items, _CELLS))
        self._labels = _memberships(
            items,
            *(_labelled(history, column) for column in ("category", "tags")),
            *([_in_groups(side.item_groups)] if side else []),
        )
        done = csr_array((recent, item, history.action_start), (users, items))
        of_users = self._best(done)
        self._second_steps = (
            of_users,
            of_users,
            tables.transitions.links,
            self._best(self._user_groups.T @ done),
            self._best(self._places.T),
            self._best(self._labels.T),
            self._best(csr_array(np.ones((1, items))), RETRIEVED),
        )

    def of(self, users: Ints) -> Retrieved:
        history, habits = self._history, self._habits[users]
        # By way of lookalikes, friends, own items, own groups, places, labels, and the trend.
        first_steps = (
            self._tables.peers.lookalikes(users),
            some_rows(self._friends, users),
            _rows(habits * (1 / self._tables.transitions.link_totals[:-1])),
            _rows(self._user_groups[users]),
            *(_rows(habits @ groups) for groups in (self._places, self._labels)),
            _rows(csr_array(np.ones((len(users), 1)))),
        )
        done = history.action_start[users], history.action_start[users + 1], history.actions.item
        start, item, score = _best_of_walks(first_steps, self._second_steps, self._appeal, *done)
        return Retrieved(np.repeat(users, np.diff(start)), item, score[:, 0] ** 2)

    def _best(self, weights: csr_array, most: int = _PER_STEP) -> Rows:
        """Each row's most appealing items that are open, as shares."""
        worth = (weights * self._appeal).tocoo()
        worth.eliminate_zeros()
        best = capped_rows(worth.row, worth.col, worth.shape[0], worth.data, most)
        totals = np.repeat(row_totals(best)[:-1], np.diff(best.start), axis=0)
        return best._replace(value=best.value / totals)


def _rows(matrix: csr_array) -> Rows:
    matrix = matrix.tocsr()
    value = matrix.data.astype(np.float32).reshape(-1, 1)
    return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), value)


def _memberships(count: int, *kinds: tuple[Ints, Array]) -> csr_array:
    """A column for each group, from pairs of a member and the name of its group."""
    columns = []
    for member, name in kinds:
        names, group = np.unique(name, return_inverse=True)
        columns.append(csr_array((np.ones(len(member)), (member, group)), (count, len(names))))
    return csr_array(hstack(columns, format="csr"))


def _in_cells(points: Floats, km: Floats) -> tuple[Ints, Array]:
    placed = np.flatnonzero(~np.isnan(points[:, 0]))
    return np.tile(placed, len(km)), cells_of(points[placed], km, np.zeros(len(km))).ravel()


def _in_groups(groups: Ints) -> tuple[Ints, Array]:
    known = groups[:-1] >= 0
    return known.nonzero()[0], groups[:-1][known]


def _labelled(history: History, column: str) -> tuple[Ints, Array]:
    labels = ItemLabels(history, column)
    item, which = labels.of(np.arange(history.n_items))
    return item, labels.key[which]


@kernel
def _best_of_walks(
    first_steps: tuple[Rows, ...],
    second_steps: tuple[Rows, ...],
    appeal: Floats,
    done_from: Ints,
    done_to: Ints,
    done: Ints,
) -> Rows:
    """For each row, the items not yet done with the largest sum of the roots of their shares."""
    rows, size = len(done_from), len(appeal)
    start, column = np.zeros(rows + 1, np.int64), np.empty(rows * RETRIEVED, np.int32)
    value = np.empty((rows * RETRIEVED, 1), np.float32)
    weight, score, ranked = np.zeros((3, size), np.float32)
    reached, found = np.empty((2, size + 1), np.int32)
    for row in range(rows):
        count = 0
        for source in range(len(first_steps)):
            first, second, ends, total = first_steps[source], second_steps[source], 0, 0.0
            for a in range(first.start[row], first.start[row + 1]):
                middle, share = first.column[a], first.value[a, 0]
                for b in range(second.start[middle], second.start[middle + 1]):
                    item = second.column[b]
                    term = share * second.value[b, 0] * appeal[item]
                    reached[ends] = item
                    ends += (weight[item] == 0) & (term > 0)
                    weight[item] += term
                    total += term
            for item in reached[:ends]:
                found[count] = item
                count += score[item] == 0
                score[item] += np.sqrt(weight[item] / total) + 1e-9
                weight[item] = 0
        for item in done[done_from[row] : done_to[row]]:
            score[item] = 0
        for k in range(count):
            ranked[k] = score[found[k]]
        least, room, at = kth_largest(ranked[:count], RETRIEVED), RETRIEVED, start[row]
        for item in found[:count]:
            room -= score[item] > least
        for item in found[:count]:
            equal = score[item] == least and least > 0 and room > 0
            if score[item] > least or equal:
                column[at], value[at, 0] = item, score[item]
                at, room = at + 1, room - equal
            score[item] = 0
        start[row + 1] = at
    return Rows(start, column[: start[-1]], value[: start[-1]])
