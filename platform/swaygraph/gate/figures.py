"""Figures about a run's input, which are recorded so that later runs can be compared with it."""

from typing import NamedTuple

import numpy as np

from swaygraph import exposures
from swaygraph.arrays import Ints, rank_within, take
from swaygraph.history import History

_PER_USER = 2  # one person's outing is not many pieces of evidence
_MOST_ACTIONS = 20_000
_SHUFFLES = 5


class Company(NamedTuple):
    """Of some first actions, the share that a friend had done before, and that share by chance."""

    actions: int
    observed: float
    by_chance: float

    @property
    def social_share(self) -> float:
        """The share that follows a friend beyond chance: about 0 if users are shuffled."""
        return (self.observed - self.by_chance) / max(1 - self.by_chance, 1e-9)


def input_figures(history: History, window: int) -> dict[str, float]:
    company = company_since(history, history.as_of - window)
    figures = {
        "active_users": np.count_nonzero(np.diff(history.action_start)),
        "ties": history.live.sum(),
        "actions": len(history.actions.user),
        "social_share": company.social_share,
        "social_sample": company.actions,
    }
    return {name: float(value) for name, value in figures.items()}


def company_since(history: History, since: int) -> Company:
    """On a sample of the first actions from `since` on, by users who have ties."""
    rng = np.random.default_rng(0)
    tied = np.diff(history.tie_start) > 0
    actions = take(history.actions, (history.actions.time >= since) & tied[history.actions.user])
    actions = take(actions, np.lexsort((rng.random(len(actions.user)), actions.user)))
    sample = rng.permutation(np.flatnonzero(rank_within(actions.user) < _PER_USER))
    actions = take(actions, sample[:_MOST_ACTIONS])

    def after_a_friend(users: Ints) -> float:
        pairs = exposures.of_pairs(history, users, actions.item)
        followed = pairs.total(pairs.time < actions.time[pairs.pair]) > 0
        possible = pairs.adopted >= actions.time
        return float((followed & possible).sum() / max(possible.sum(), 1))

    by_chance = np.mean([after_a_friend(rng.permutation(actions.user)) for _ in range(_SHUFFLES)])
    return Company(len(actions.user), after_a_friend(actions.user), float(by_chance))
