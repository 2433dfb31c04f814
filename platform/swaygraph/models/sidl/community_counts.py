"""Which groups each user has friends in, and when each group's members did each item."""

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History, pair_codes
from swaygraph.utils.arrays import Ints, find, offsets, run_starts, spans

_GROUP = 0xFFFFFFFF  # the part of a code that holds the group


class CommunityCounts:
    """`group` has a label per user. Here groups are numbered, in the order of their `labels`."""

    def __init__(self, history: History, group: Ints, everyone: Ints) -> None:
        self.group = group
        self.labels, self.member_of = np.unique(group, return_inverse=True)
        member_of = find(self.labels, everyone)
        self.size = np.bincount(member_of[member_of >= 0], minlength=len(self.labels)).clip(1)
        source, target = self.member_of[history.ties.source], history.ties.target
        self._links = np.unique(pair_codes(target, source)[source != self.member_of[target]])
        self._link_start = offsets(np.bincount(self._links >> 32, minlength=history.n_users))

        user, item, time = history.actions
        self._cells, cell = np.unique(pair_codes(item, self.member_of[user]), return_inverse=True)
        self._cell_start = offsets(np.bincount(self._cells >> 32, minlength=history.n_items))
        self._times, when = np.unique(time, return_inverse=True)
        self._done = np.sort(pair_codes(cell, when))

    def neighbours(self, pairs: Pairs, active: Ints) -> Ints:
        """Sorted codes of (exposed pair, other group in which its user has a friend).

        A hub has friends in nearly every group. So where fewer groups have done the item, only
        those are given, with any among the codes of `active` friends.
        """
        pair = np.flatnonzero(pairs.count)
        user, item = pairs.user[pair], pairs.item[pair]
        links = self._link_start[user + 1] - self._link_start[user]
        cells = self._cell_start[item + 1] - self._cell_start[item]
        few = links <= cells
        of_user = self._links[spans(self._link_start[user[few]], links[few])] & _GROUP
        of_item = self._cells[spans(self._cell_start[item[~few]], cells[~few])] & _GROUP
        maybe = np.append(pair_codes(pair[~few].repeat(cells[~few]), of_item), active)
        linked = find(self._links, pair_codes(pairs.user[maybe >> 32], maybe & _GROUP)) >= 0
        codes = np.sort(np.append(pair_codes(pair[few].repeat(links[few]), of_user), maybe[linked]))
        return codes[run_starts(codes)]

    def done_by(self, item: Ints, group: Ints, moment: Ints) -> Ints:
        """How many members of each group had done each item by each moment."""
        cell = find(self._cells, pair_codes(item, group))
        until = self._done.searchsorted(pair_codes(cell, self._times.searchsorted(moment, "right")))
        return np.where(cell >= 0, until - self._done.searchsorted(cell << 32), 0)
