"""The shuffle test: is there any sign of influence, beyond shared taste?

Dealing out each item's times afresh among its adopters keeps who likes what, and when each item
was in fashion. It destroys only who came just after whom.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swaygraph.errors import InputError
from swaygraph.evaluation.backtest import require_dated_actions
from swaygraph.history.history import History
from swaygraph.models.sway.attribution import Attribution
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.snapshot import Snapshot
from swaygraph.utils.progress import track

SHUFFLES = 19  # the fewest that can give p = 0.05
_CLEAR_MARGIN = 2
_SMALLEST_SHARE = 0.005


class ShuffleTest(NamedTuple):
    """The shares are of all first actions: those that `sway` puts down to a friend."""

    sign_of_influence: bool
    share: float
    shuffled_share: float
    p_value: float
    verdict: str


def run_shuffle_test(snapshot: Snapshot, seed: int = 0) -> ShuffleTest:
    history = snapshot.history()
    require_dated_actions(history)
    if not len(history.ties.source):
        raise InputError("The shuffle test needs ties, and none are loaded.")
    community, rng = snapshot.community_of(history), np.random.default_rng(seed)

    def social_share(version: History) -> float:
        return Attribution.learned(Neighborhoods(version, community), seed).social_share

    share = social_share(history)
    others = np.array(
        [social_share(shuffled(history, rng)) for _ in track(range(SHUFFLES), "shuffling")]
    )
    p_value, usual = float((1 + (others >= share).sum()) / (1 + SHUFFLES)), float(others.mean())
    clear = share >= max(_CLEAR_MARGIN * usual, usual + _SMALLEST_SHARE)
    found = bool(share > others.max() and clear)
    return ShuffleTest(found, share, usual, p_value, _verdict(found, share, usual))


def shuffled(history: History, rng: np.random.Generator) -> History:
    actions = history.actions
    time = np.empty_like(actions.time)
    dealt = np.lexsort((rng.random(len(time)), actions.item))
    time[dealt] = history.cascades.time
    return replace(history, actions=actions._replace(time=time))


def _verdict(found: bool, share: float, usual: float) -> str:
    figures = (
        f"About {share:.1%} of first actions look brought on by a friend, against {usual:.1%} "
        "when each item's times are shuffled among those who did it."
    )
    if found:
        return (
            f"There is a sign of influence beyond shared taste. {figures} This is evidence, not "
            "proof: friends who go out together, or see the same advert, look the same."
        )
    return (
        f"There is no clear sign of influence beyond shared taste. {figures} There may be none, "
        "or too little for this much data to show."
    )
