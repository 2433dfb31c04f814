"""How often each user acts, with an active friend and without: what a balanced sample hides."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.history import History
from swaygraph.history.trends import recent_activity
from swaygraph.models.sidl.examples import ExposureCounts
from swaygraph.times import DAY
from swaygraph.utils.arrays import Floats, Ints

_PRIOR_ACTIONS = 2.0
_PRIOR_RECENT_ACTIONS = 0.5
_RECENT_HORIZONS = 2


class Population(NamedTuple):
    """What rates need to know of the whole graph, so that a subgraph gives them on its scale.

    `unexposed` and `exposed` are the mean chances of ever doing an item; `span` is in milliseconds.
    """

    unexposed: float
    exposed: float
    items: float
    span: float

    @classmethod
    def of(cls, history: History, tally: ExposureCounts) -> Self:
        done, chances = _counts(history, tally, history.n_items)
        unexposed, exposed = (done.sum(axis=0) + 0.1) / (chances.sum(axis=0) + 10)
        return cls(unexposed, exposed, history.n_items, history.span)

    @property
    def mean_log_rates(self) -> Floats:
        return np.asarray(np.log([self.unexposed, self.exposed]) + np.log(DAY / self.span))

    def log_rates(self, history: History, tally: ExposureCounts, horizon: int) -> Floats:
        """Log daily rates [users, (unexposed, exposed)], shrunk toward the mean."""
        done, chances = _counts(history, tally, max(self.items, history.n_items))
        expected = chances * np.array([self.unexposed, self.exposed])
        overall = (done + _PRIOR_ACTIONS) / (expected + _PRIOR_ACTIONS)
        return np.asarray(
            self.mean_log_rates + np.log(overall * self._activity_ratio(history, horizon))
        )

    def _activity_ratio(self, history: History, horizon: int) -> Floats:
        """How many times more each user has done lately than a steady pace would give."""
        scale = _RECENT_HORIZONS * horizon
        steady = np.diff(history.action_start) * -np.expm1(-self.span / scale) * scale / self.span
        recent = recent_activity(history, scale)[0]
        return np.asarray((recent + _PRIOR_RECENT_ACTIONS) / (steady + _PRIOR_RECENT_ACTIONS))[
            :, None
        ]


def _counts(history: History, tally: ExposureCounts, items: float) -> tuple[Ints, Floats]:
    exposed = tally.done + tally.not_done
    done = np.column_stack([np.diff(history.action_start) - tally.done, tally.done])
    return done, np.column_stack([items - exposed, exposed])
