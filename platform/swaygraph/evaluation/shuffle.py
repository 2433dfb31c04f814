"""The placebo and the shuffle test: is there any sign of influence, beyond what else explains?

Dealing out each item's times afresh among its adopters keeps who likes what, and when each item
was in fashion. It destroys only who came just after whom.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swaygraph.errors import InputError
from swaygraph.evaluation.backtest import require_dated_actions
from swaygraph.history.history import History
from swaygraph.models.credit import Credit
from swaygraph.models.sway.attribution import Attribution, FastFollows
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.snapshot import Snapshot
from swaygraph.utils.arrays import Ints, mix
from swaygraph.utils.progress import track

SHUFFLES = 19  # the fewest that can give p = 0.05
_SAMPLE = 200_000  # first actions and ties
_CLEAR_MARGIN = 2
# Worlds that have confounders and no influence leave about half of this share.
_SMALLEST_SHARE = 0.01
_FEWEST_ACTIONS = 10


class ShuffleTest(NamedTuple):
    """The shares are of dated first actions: those that are put down to following a friend, the
    same in the shuffles, and those put down to going with one. The mean is of the ties."""

    sign_of_influence: bool
    share: float
    shuffled_share: float
    p_value: float
    verdict: str
    together_share: float
    mean_probability: float

    @property
    def spurious_share(self) -> float:
        """The share that could have been found with no influence: with no sign of it, any."""
        return self.shuffled_share if self.sign_of_influence else 1


def run_shuffle_test(
    snapshot: Snapshot,
    seed: int = 0,
    shuffles: int = SHUFFLES,
    fast_follows: FastFollows = "auto",
    credit: Credit | None = None,
) -> ShuffleTest:
    """On a bounded sample. With one shuffle, this is the placebo of a refresh.

    Where a model has shared out the real actions already, its `credit` is what is tested.
    """
    require_dated_actions(snapshot.history())
    if not len(snapshot.history().ties.source):
        raise InputError("The shuffle test needs ties, and none are loaded.")
    history, community = _sample(snapshot.history(), snapshot.community_of(snapshot.history()))
    rng = np.random.default_rng(seed)

    def attributed(version: History) -> Attribution:
        return Attribution.learned(Neighborhoods(version, community), fast_follows=fast_follows)

    credit = credit or attributed(history).estimates().credit()
    share, together = credit.shares()
    mean = float(credit.probability.sum() / max(len(credit.probability), 1))
    others = np.array(
        [
            attributed(shuffled(history, rng)).shares()[0]
            for _ in track(range(shuffles), "shuffling")
        ]
    )
    p_value, usual = float((1 + (others >= share).sum()) / (1 + shuffles)), float(others.mean())
    least = max(_SMALLEST_SHARE, _FEWEST_ACTIONS / max(len(history.actions.user), 1))
    found = bool(share > others.max() and share >= max(_CLEAR_MARGIN * usual, usual + least))
    verdict = _verdict(found, share, usual, together)
    return ShuffleTest(found, share, usual, p_value, verdict, together, mean)


def shuffled(history: History, rng: np.random.Generator) -> History:
    actions = history.actions
    time = np.empty_like(actions.time)
    dealt = np.lexsort((rng.random(len(time)), actions.item))
    time[dealt] = history.cascades.time
    return replace(history, actions=actions._replace(time=time))


def _sample(history: History, community: Ints) -> tuple[History, Ints]:
    """Whole communities, which keeps most of their members' ties."""
    degree = np.diff(history.tie_start)
    cost = np.diff(history.action_start) + degree
    if cost.sum() <= _SAMPLE:
        return history, community
    order = np.lexsort((history.user_keys, mix(community), community < 0))
    users = np.zeros(history.n_users, bool)
    users[order[np.cumsum(cost[order]) - cost[order] < _SAMPLE]] = True
    items = np.bincount(history.actions.item, users[history.actions.user], history.n_items) > 0
    return history.only(users, items), community[users]


def _verdict(found: bool, share: float, usual: float, together: float) -> str:
    figures = (
        f"About {share:.1%} of first actions look brought on by a friend, against {usual:.1%} "
        "when each item's times are shuffled among those who did it."
    )
    if together >= 0.001:
        figures += f" Another {together:.1%} were done with a friend, with neither seen to lead."
    if found:
        return (
            f"There is a sign of influence beyond shared taste. {figures} This is evidence, not "
            "proof: a log cannot show a cause that reaches one friend and then the other."
        )
    return (
        f"There is no clear sign of influence beyond shared taste. {figures} There may be none, "
        "or too little for this much data to show."
    )
