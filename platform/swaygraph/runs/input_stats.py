"""Figures about a run's input, which are recorded so that later runs can be compared with it."""

from typing import NamedTuple

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.history import History
from swaygraph.times import DAY
from swaygraph.utils.arrays import Ints, rank_within, take

# One person's outing, or one item's advert, is not many pieces of evidence.
_PER_USER, _PER_ITEM = 2, 5
_MOST_ACTIONS = 20_000
_SHUFFLES = 5


class FriendShare(NamedTuple):
    """Of some first actions, the share that a friend had done before, and that share by chance."""

    actions: int
    observed: float
    by_chance: float

    @property
    def social_share(self) -> float:
        """The share that follows a friend beyond chance: about 0 if users are shuffled."""
        return (self.observed - self.by_chance) / max(1 - self.by_chance, 1e-9)


def input_figures(history: History, window: int) -> dict[str, float]:
    share = friend_share_since(history, history.as_of - window)
    figures = {
        "active_users": np.count_nonzero(np.diff(history.action_start)),
        "ties": history.live.sum(),
        "actions": len(history.actions.user),
        "social_share": share.social_share,
        "social_sample": share.actions,
    }
    return {name: float(value) for name, value in figures.items()}


def friend_share_since(history: History, since: int) -> FriendShare:
    """On a sample of the first actions from `since` on, by users who have ties.

    Those in an item's first day are left out: when it goes on sale, nobody waits for a friend.
    """
    rng, actions = np.random.default_rng(0), history.actions
    tied, appeared = np.diff(history.tie_start) > 0, history.appeared[actions.item]
    actions = take(
        actions, (actions.time >= np.maximum(since, appeared + DAY)) & tied[actions.user]
    )
    for owner, most in (("user", _PER_USER), ("item", _PER_ITEM)):
        owners = getattr(actions, owner)
        order = np.lexsort((rng.random(len(owners)), owners))
        actions = take(actions, rng.permutation(order[rank_within(owners[order]) < most]))
    actions = take(actions, slice(_MOST_ACTIONS))

    def after_a_friend(users: Ints) -> float:
        pairs = exposures.of_pairs(history, users, actions.item)
        followed = pairs.total(pairs.time < actions.time[pairs.pair]) > 0
        possible = pairs.adopted >= actions.time
        return float((followed & possible).sum() / max(possible.sum(), 1))

    by_chance = np.mean([after_a_friend(rng.permutation(actions.user)) for _ in range(_SHUFFLES)])
    return FriendShare(len(actions.user), after_a_friend(actions.user), float(by_chance))
