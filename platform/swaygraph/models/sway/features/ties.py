"""Features of one exposure: how alike the two people are, and how the friend took to the item."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.models.sway.attribution import TieEstimates
from swaygraph.models.sway.features.activity import fading, log_days
from swaygraph.models.sway.features.timeline import first_visits
from swaygraph.models.sway.sparse import entries_at
from swaygraph.times import HOUR
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, cut, take

_OF_TIE = """shared shared_lately shared_later shared_at_once share_of_friends share_of_own
    friend_actions friend_lately user_follows strength strength_variance friends_in_common mutual
    same_community together affinity live"""
_OF_FRIEND = "friend_visits friend_visits_lately since_last_visit since_first_visit active_friends"
_AT_ONCE = 50_000

TIE_FEATURES = f"{_OF_TIE} {_OF_FRIEND}"


class TieTable(NamedTuple):
    """A row per tie, and a last one for a new tie, which is taken to be a typical one.

    A friend's action brings some to follow it, at the rate `influence`; and some who were there
    `together` to log it too.
    """

    features: Floats
    influence: Floats
    together: Floats

    @classmethod
    def of(cls, estimates: TieEstimates, horizon: int) -> Self:
        rates = estimates.moments.strength, estimates.together / (1 + estimates.together)
        table = cls(_tie_table(estimates, horizon), *(np.append(rate, 0) for rate in rates))
        for rows in table if len(estimates.together) else ():
            rows[-1] = np.median(rows[: -1 : len(rows) // _AT_ONCE + 1], axis=0)
        return table


class TieFeatures:
    def __init__(self, table: TieTable, history: History, at: Positions, horizon: int) -> None:
        self._table, self._history, self._at = table, history, at
        time, first = history.visits.time, first_visits(history)
        self._visits = np.empty((len(first), 4), np.float32)
        self._visits[:, 0] = np.log(np.diff(first, append=len(time)))
        self._visits[:, 1] = np.log(np.add.reduceat(fading(history, time, horizon), first) + 0.05)
        self._visits[:, 2] = log_days(history.as_of - np.maximum.reduceat(time, first))
        self._visits[:, 3] = log_days(history.as_of - time[first])

    def features(self, pairs: Pairs) -> Floats:
        history = self._history
        friend, item = history.ties.source[pairs.tie], pairs.item[pairs.pair]
        action = entries_at(history.action_start, history.actions.item, friend, item)
        log_friends = np.log(pairs.count[pairs.pair], dtype=np.float32)
        of_ties = self._table.features.take(self._at.ties[pairs.tie], axis=0)
        return np.column_stack([of_ties, self._visits.take(action, axis=0), log_friends])


def _tie_table(estimates: TieEstimates, horizon: int) -> Floats:
    history = estimates.neighborhoods.history
    recent = fading(history, history.actions.time, 2 * horizon)
    done = np.diff(history.action_start)
    lately = np.bincount(history.actions.user, recent, history.n_users)
    table = np.zeros((len(history.live) + 1, len(_OF_TIE.split())), np.float32)

    def fill(users: slice) -> None:
        rows = slice(history.tie_start[users.start], history.tie_start[users.stop])
        ties = take(history.ties, rows)
        source, target, nth = ties.source, ties.target, ties.target - users.start
        shared = _in_common(estimates, rows, recent)
        followed, seen = np.bincount(nth, shared[:, 2]) + 1, np.bincount(nth, done[source]) + 50
        table[rows] = np.column_stack(
            [
                np.log(shared + 0.3),
                np.log((shared[:, 0] + 0.3) / (done[source] + 10)),
                np.log((shared[:, 0] + 0.3) / (done[target] + 10)),
                np.log(done[source] + 1),
                np.log(lately[source] + 0.3),
                np.log(followed / seen)[nth],
                estimates.moments.mean[rows],
                estimates.moments.variance[rows],
                estimates.neighborhoods.surroundings[rows],
                np.log(estimates.together[rows] + 1e-4),
                np.log(estimates.affinity[rows] + 1e-4),
                history.live[rows],
            ]
        )

    threads.each(fill, cut(np.diff(history.tie_start), _AT_ONCE))
    return table


def _in_common(estimates: TieEstimates, ties: slice, recent: Floats) -> Floats:
    """Per tie, the items that both did: all, lately, the target later, and at about one time."""
    rows = slice(*estimates.shared.tie.searchsorted(np.array([ties.start, ties.stop], np.int32)))
    (tie, theirs, mine), time = (
        take(estimates.shared, rows),
        estimates.neighborhoods.history.actions.time,
    )
    gap = time[mine] - time[theirs]
    weights = None, np.maximum(recent[theirs], recent[mine]), gap > 0, np.abs(gap) < 3 * HOUR
    return np.stack([np.bincount(tie - ties.start, w, ties.stop - ties.start) for w in weights], 1)
