"""Features of one exposure: how alike the two people are, and how the friend took to the item."""

import numpy as np

from swaygraph.arrays import Floats, Ints, find, run_starts
from swaygraph.exposures import Pairs
from swaygraph.history import Actions, Ties, pair_codes
from swaygraph.jit import kernel
from swaygraph.models.sway.activity import fading, log_days
from swaygraph.models.sway.influence import Attribution
from swaygraph.times import HOUR


class Bonds:
    def __init__(self, attribution: Attribution, horizon: int) -> None:
        self._history = history = attribution.history
        source, target = history.ties[:2]
        recent = fading(history, history.actions.time, 2 * horizon)
        shared = _in_common(history.ties, history.actions, history.action_start, recent)
        done = np.diff(history.action_start)
        lately = np.bincount(history.actions.user, recent, history.n_users)
        followed = np.bincount(target, shared[:, 2], history.n_users) + 1
        seen = np.bincount(target, done[source], history.n_users) + 50
        strength = attribution.strengths.moments
        self._ties = np.column_stack(
            [
                np.log(shared + 0.3),
                np.log((shared[:, 0] + 0.3) / (done[source] + 10)),
                np.log((shared[:, 0] + 0.3) / (done[target] + 10)),
                np.log(done[source] + 1),
                np.log(lately[source] + 0.3),
                np.log(followed / seen)[target],
                strength.mean,
                strength.variance,
                attribution.graph.ties,
                history.live,
            ]
        ).astype(np.float32)

        user, item, time = history.visits
        codes = pair_codes(user, item)
        first = np.flatnonzero(run_starts(codes))
        self._codes = codes[first]
        self._visits = np.stack(
            [
                np.log(np.diff(first, append=len(codes))),
                np.log(np.add.reduceat(fading(history, time, horizon), first) + 0.05),
                log_days(history.as_of - np.maximum.reduceat(time, first)),
                log_days(history.as_of - time[first]),
            ],
            axis=1,
            dtype=np.float32,
        )

    def features(self, pairs: Pairs) -> Floats:
        friend = self._history.ties.source[pairs.tie]
        action = find(self._codes, pair_codes(friend, pairs.item[pairs.pair]))
        company = np.log(pairs.count[pairs.pair], dtype=np.float32)
        return np.column_stack([self._ties[pairs.tie], self._visits[action], company])


@kernel
def _in_common(ties: Ties, actions: Actions, start: Ints, recent: Floats) -> Floats:
    """Per tie, the items that both did: all, lately, the target later, and at about one time."""
    counts = np.zeros((len(ties.source), 4), np.float32)
    for tie in range(len(ties.source)):
        a, a_end = start[ties.source[tie]], start[ties.source[tie] + 1]
        b, b_end = start[ties.target[tie]], start[ties.target[tie] + 1]
        while a < a_end and b < b_end:
            theirs, mine = actions.item[a], actions.item[b]
            if theirs == mine:
                gap = actions.time[b] - actions.time[a]
                counts[tie, 0] += 1
                counts[tie, 1] += max(recent[a], recent[b])
                counts[tie, 2] += gap > 0
                counts[tie, 3] += abs(gap) < 3 * HOUR
            a += theirs <= mine
            b += mine <= theirs
    return counts
