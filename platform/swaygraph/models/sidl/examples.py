"""What SIDL learns from: for each user, as many items done as not done."""

from typing import NamedTuple

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Bools, Ints, rank_within, uniform


class ExposureCounts(NamedTuple):
    """For each user, how many items they were exposed to and then did, and did not do."""

    done: Ints
    not_done: Ints


def balanced_examples(
    history: History, seed: int, equal_times: bool = False
) -> tuple[Pairs, ExposureCounts]:
    """Exposed pairs, with each user's commoner outcome thinned to match the rarer one."""
    counts = np.zeros((history.n_users, 2), dtype=np.int64)
    parts = []
    for pairs in exposures.in_blocks(history, equal_times=equal_times):
        group = 2 * pairs.user.astype(np.int64) + (pairs.adopted < NEVER)
        np.add.at(counts.reshape(-1), group, 1)
        wanted = counts[pairs.user].min(axis=1)
        draw = uniform(history.user_keys[pairs.user], history.item_keys[pairs.item], seed)
        order = np.argsort(group + draw)
        parts.append(pairs.take(np.sort(order[rank_within(group[order]) < wanted[order]])))
    return Pairs.concat(parts), ExposureCounts(done=counts[:, 1], not_done=counts[:, 0])


def with_unexposed(examples: Pairs) -> tuple[Pairs, Bools]:
    """The examples and their labels, and for each user one of each label with no active friend.

    Those tell the network that the empty input is neutral; its rate comes from counting.
    """
    users = np.unique(examples.user)
    empty = Pairs.unexposed(np.repeat(users, 2), np.full(2 * len(users), -1, dtype=np.int32))
    label = np.concatenate([examples.adopted < NEVER, np.tile([True, False], len(users))])
    return Pairs.concat([examples, empty]), label
