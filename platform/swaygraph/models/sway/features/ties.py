"""Features of one exposure: how alike the two people are, and how the friend took to the item."""

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import Actions, Ties, pair_codes
from swaygraph.models.sway.attribution import TieEstimates
from swaygraph.models.sway.features.activity import fading, log_days
from swaygraph.models.sway.sparse import entries_at
from swaygraph.times import HOUR
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, cut, run_starts, take
from swaygraph.utils.jit import kernel, prefetch

_TIE_FEATURES = 15
_AT_ONCE = 50_000
_GALLOP_RATIO = 32


class TieFeatures:
    def __init__(self, estimates: TieEstimates, horizon: int) -> None:
        self._history = history = estimates.neighborhoods.history
        self._ties = _tie_table(estimates, horizon)
        user, item, time = history.visits
        first = np.flatnonzero(run_starts(pair_codes(user, item)))
        self._visits = np.empty((len(first), 4), np.float32)
        self._visits[:, 0] = np.log(np.diff(first, append=len(user)))
        self._visits[:, 1] = np.log(np.add.reduceat(fading(history, time, horizon), first) + 0.05)
        self._visits[:, 2] = log_days(history.as_of - np.maximum.reduceat(time, first))
        self._visits[:, 3] = log_days(history.as_of - time[first])

    def features(self, pairs: Pairs) -> Floats:
        history = self._history
        friend, item = history.ties.source[pairs.tie], pairs.item[pairs.pair]
        action = entries_at(history.action_start, history.actions.item, friend, item)
        log_friends = np.log(pairs.count[pairs.pair], dtype=np.float32)
        tables = self._ties.take(pairs.tie, axis=0), self._visits.take(action, axis=0)
        return np.column_stack([*tables, log_friends])


def _tie_table(estimates: TieEstimates, horizon: int) -> Floats:
    history = estimates.neighborhoods.history
    recent = fading(history, history.actions.time, 2 * horizon)
    done = np.diff(history.action_start)
    lately = np.bincount(history.actions.user, recent, history.n_users)
    table = np.empty((len(history.live), _TIE_FEATURES), np.float32)

    def fill(users: slice) -> None:
        rows = slice(history.tie_start[users.start], history.tie_start[users.stop])
        ties = take(history.ties, rows)
        source, target, nth = ties.source, ties.target, ties.target - users.start
        shared = _in_common(ties, history.actions, history.action_start, recent)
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
                estimates.surroundings[rows],
                history.live[rows],
            ]
        )

    threads.each(fill, cut(np.diff(history.tie_start), _AT_ONCE))
    return table


@kernel
def _in_common(ties: Ties, actions: Actions, start: Ints, recent: Floats) -> Floats:
    """Per tie, the items that both did: all, lately, the target later, and at about one time."""
    source, target, item, time = ties.source, ties.target, actions.item, actions.time
    counts = np.zeros((len(source), 4), np.float32)
    for tie in range(len(source)):
        prefetch(item, start[source[min(tie + 4, len(source) - 1)]])
        a, a_end = start[source[tie]], start[source[tie] + 1]
        b, b_end = start[target[tie]], start[target[tie] + 1]
        # Where one has done far more, leap through their items, or a hub's are read for each tie.
        gallop_a, gallop_b = (
            a_end - a > _GALLOP_RATIO * (b_end - b),
            b_end - b > _GALLOP_RATIO * (a_end - a),
        )
        while a < a_end and b < b_end:
            if gallop_a:
                a += np.searchsorted(item[a : a_end - 1], item[b])
            elif gallop_b:
                b += np.searchsorted(item[b : b_end - 1], item[a])
            theirs, mine = item[a], item[b]
            if theirs == mine:
                gap = time[b] - time[a]
                counts[tie, 0] += 1
                counts[tie, 1] += max(recent[a], recent[b])
                counts[tie, 2] += gap > 0
                counts[tie, 3] += abs(gap) < 3 * HOUR
            a += theirs <= mine
            b += mine <= theirs
    return counts
