"""The slow part of the features: tastes, habits and ties, which take the whole graph to find.

A run saves these. All that follows from an item's own rows is worked out when it is asked for.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

from swaygraph.history.history import History
from swaygraph.models.sway.attribution import TieEstimates
from swaygraph.models.sway.features.activity import Categories, adopter_table, user_table
from swaygraph.models.sway.features.collaborative import Peers
from swaygraph.models.sway.features.factors import Factors
from swaygraph.models.sway.features.geo import Places
from swaygraph.models.sway.features.labels import Tastes
from swaygraph.models.sway.features.ties import TieTable
from swaygraph.models.sway.features.timeline import Timeline
from swaygraph.models.sway.features.transitions import Transitions
from swaygraph.models.sway.features.weekly import WeeklyHabits
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats


class FeatureTables(NamedTuple):
    """Numbered as the whole history is. Row -1 serves a user, item or tie that it lacks."""

    factors: Factors
    transitions: Transitions
    users: Floats
    adopters: Floats
    categories: Categories
    weekly: WeeklyHabits
    places: Places
    category_tastes: Tastes
    tag_tastes: Tastes
    peers: Peers
    ties: TieTable

    @classmethod
    def of(cls, estimates: TieEstimates, horizon: int) -> Self:
        history = estimates.neighborhoods.history
        timeline = Timeline.of(history)
        # The factors come first, since they need much memory for a while.
        makers: dict[str, Callable[[History, int], Any]] = {
            "factors": Factors.of,
            "transitions": partial(Transitions.of, timeline),
            "users": partial(user_table, timeline),
            "adopters": adopter_table,
            "categories": Categories.of,
            "weekly": WeeklyHabits.of,
            "places": partial(Places.of, timeline),
            "category_tastes": partial(Tastes.of, "category"),
            "tag_tastes": partial(Tastes.of, "tags"),
        }
        made = threads.mapped(lambda make: make(history, horizon), makers.values())
        return cls(
            **dict(zip(makers, made, strict=True)),
            peers=Peers.of(estimates.neighborhoods, horizon),
            ties=TieTable.of(estimates, horizon),
        )
