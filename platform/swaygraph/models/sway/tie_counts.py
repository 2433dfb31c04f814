"""What the history says about each tie, gathered in one pass over the exposures."""

from typing import NamedTuple

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.history import History
from swaygraph.models.sway.delays import Delays
from swaygraph.models.sway.sparse import entries_at
from swaygraph.times import DAY, NEVER
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, sort_order
from swaygraph.utils.jit import kernel


class TieCounts(NamedTuple):
    """`tries` [ties, bins] counts the exposures that stayed undecided through each delay bin.

    The rest has a row per exposure that an action soon followed, sorted by `tie`. `action` is a
    row of History.actions.
    """

    tries: Floats
    tie: Ints
    action: Ints
    bin: Ints
    days: Floats


def tie_counts_of(history: History, delays: Delays) -> TieCounts:
    tries = np.zeros((len(history.ties.source), len(delays.shares)), dtype=np.float32)

    def of_users(users: slice) -> tuple[Ints, Ints, Floats]:
        pairs = exposures.of_users(history, users)
        days = _days_undecided(history, pairs)
        _add_tries(tries, pairs.tie, days, delays.edges)
        in_time = (days >= delays.edges[0]) & (days < delays.edges[-1])
        rows = np.flatnonzero((pairs.adopted < NEVER)[pairs.pair] & in_time)
        rows = rows[sort_order(pairs.tie[rows])]
        user, item = pairs.user[pairs.pair[rows]], pairs.item[pairs.pair[rows]]
        action = entries_at(history.action_start, history.actions.item, user, item)
        return pairs.tie[rows], action, days[rows]

    followed = threads.mapped(of_users, exposures.user_blocks(history) or [slice(0, 0)])
    tie, action, days = map(np.concatenate, zip(*followed, strict=True))
    return TieCounts(tries, tie, action, delays.bin_of(days), days)


def expected_follows(history: History, delays: Delays, strength: Floats) -> Floats:
    """For each action, how many others it should have brought on by now, at these strengths."""
    expected = np.zeros(len(history.actions.user))

    def of_users(users: slice) -> tuple[Ints, Floats]:
        pairs = exposures.of_users(history, users)
        friend, item = history.ties.source[pairs.tie], pairs.item[pairs.pair]
        arrived = delays.share_within(np.nan_to_num(_days_undecided(history, pairs)))
        leader = entries_at(history.action_start, history.actions.item, friend, item)
        return leader, strength[pairs.tie] * arrived

    for leader, pull in threads.mapped(of_users, exposures.user_blocks(history)):
        np.add.at(expected, leader, pull)
    return expected


def _days_undecided(history: History, pairs: exposures.Pairs) -> Floats:
    """After each exposure. An undated one says nothing, and gets NaN."""
    end = np.minimum(np.minimum(pairs.adopted, history.as_of), history.closes[pairs.item])
    return np.where(pairs.time < history.began, np.nan, (end[pairs.pair] - pairs.time) / DAY)


@kernel
def _add_tries(tries: Floats, tie: Ints, days: Floats, edges: Floats) -> None:
    per_day = 1 / np.diff(edges)
    for row in range(len(tie)):
        if days[row] > 0:
            for k in range(len(per_day)):
                passed = np.float32((days[row] - edges[k]) * per_day[k])
                tries[tie[row], k] += min(max(passed, np.float32(0)), np.float32(1))
