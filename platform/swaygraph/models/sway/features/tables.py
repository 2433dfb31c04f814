"""The slow part of the features: tastes, habits and ties, which take the whole graph to find.

A run saves these. All that follows from an item's own rows is worked out when it is asked for.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from swaygraph.history.history import History
from swaygraph.models.sway.attribution import TieEstimates
from swaygraph.models.sway.features.activity import Categories, user_table
from swaygraph.models.sway.features.collaborative import Peers
from swaygraph.models.sway.features.factors import Factors
from swaygraph.models.sway.features.geo import Places
from swaygraph.models.sway.features.labels import Tastes
from swaygraph.models.sway.features.ties import TieTable
from swaygraph.models.sway.features.transitions import Transitions
from swaygraph.models.sway.features.weekly import WeeklyHabits
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints


class FeatureTables(NamedTuple):
    """Numbered as the whole history is. Row -1 serves a user, item or tie that it lacks."""

    factors: Factors
    transitions: Transitions
    users: Floats
    categories: Categories
    weekly: WeeklyHabits
    places: Places
    category_tastes: Tastes
    tag_tastes: Tastes
    done: Ints
    peers: Peers
    ties: TieTable

    @classmethod
    def of(cls, estimates: TieEstimates, horizon: int) -> Self:
        history = estimates.neighborhoods.history
        # The factors come first, since they need much memory for a while.
        makers: dict[str, Callable[[History, int], Any]] = {
            "factors": Factors.of,
            "transitions": Transitions.of,
            "users": user_table,
            "categories": Categories.of,
            "weekly": WeeklyHabits.of,
            "places": Places.of,
            "category_tastes": partial(Tastes.of, "category"),
            "tag_tastes": partial(Tastes.of, "tags"),
        }
        made = threads.mapped(lambda make: make(history, horizon), makers.values())
        return cls(
            **dict(zip(makers, made, strict=True)),
            done=np.append(np.diff(history.action_start), 0),
            peers=Peers.of(estimates.neighborhoods, horizon),
            ties=TieTable.of(estimates, horizon),
        )
