"""What a network can be shown. A variant's input is a few of these, joined."""

from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History, pair_codes
from swaygraph.models.sidl.community_counts import CommunityCounts
from swaygraph.times import ALWAYS
from swaygraph.utils.arrays import Floats, Ints, Keys, lookup, mix, rank_within

_ANY_FRIEND, _COMMUNITY = 0, 1
# Counting goes through the whole history, and every block of pairs needs it.
_group_counts: WeakKeyDictionary[History, CommunityCounts] = WeakKeyDictionary()


class Signals(NamedTuple):
    """The inputs that are not zero: the pair that each is for, its key and its value.

    `step` is where a recurrent cell reads it; everything at step 0 is read first, and at once.
    """

    pair: Ints
    key: Keys
    value: Floats
    step: Ints

    @classmethod
    def at_first(cls, pair: Ints, key: Keys, value: Floats | float = 1.0) -> Self:
        values = np.full(len(pair), value, dtype=np.float32)
        return cls(pair, np.broadcast_to(key, len(pair)), values, np.zeros(len(pair), np.int64))

    @classmethod
    def join(cls, *parts: Self) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def targets(history: History, pairs: Pairs) -> Signals:
    """The paper's one-hot id of the user."""
    return Signals.at_first(np.arange(len(pairs)), mix(lookup(history.user_keys, pairs.user, 0)))


def friends(history: History, pairs: Pairs, steps: int) -> Signals:
    """A 1 for each active friend. The latest `steps` of them get a step each, in time order."""
    signals = Signals.at_first(pairs.pair, history.user_keys[history.ties.source[pairs.tie]])
    if steps:
        order = np.lexsort((signals.key, pairs.time, pairs.pair))
        older = np.maximum(pairs.count - steps, 0)[pairs.pair]
        signals.step[order] = np.maximum(rank_within(pairs.pair) + 1 - older, 0)
    return signals


def any_friend(pairs: Pairs) -> Signals:
    """Weights that all friends share, so that a friend who is seldom seen starts out as usual."""
    exposed = np.flatnonzero(pairs.count)
    return Signals.at_first(exposed, mix(_ANY_FRIEND), np.log2(1 + pairs.count[exposed]))


def community_nodes(
    history: History, pairs: Pairs, group: Ints, everyone: Ints, rule: str
) -> Signals:
    """A node for each other group in which the user has a friend, valued by `rule`.

    `group` has the label of each of the history's users, and `everyone` those of the whole graph's.
    Members count if they did the item no later than the user's last active friend. That moment is
    known whether or not the user went on to act, so it cannot give the answer away.
    """
    group_counts = _group_counts.get(history)
    if group_counts is None or group_counts.group is not group:
        group_counts = _group_counts[history] = CommunityCounts(history, group, everyone)
    active = np.sort(pair_codes(pairs.pair, group_counts.member_of[history.ties.source[pairs.tie]]))
    node = group_counts.neighbours(pairs, active)
    pair, other = node >> 32, node & 0xFFFFFFFF
    moment = np.full(len(pairs), ALWAYS)
    np.maximum.at(moment, pairs.pair, pairs.time)
    done = group_counts.done_by(pairs.item[pair], other, moment[pair])

    # An active friend counts even where a test has hidden their action from the history.
    share = np.maximum(done, active.searchsorted(node, "right") - active.searchsorted(node))
    share = share / group_counts.size[other]
    value = {"any": share > 0, "majority": share >= 0.5, "fraction": share}[rule]
    on = value > 0
    return Signals.at_first(pair[on], mix(_COMMUNITY, group_counts.labels[other[on]]), value[on])
