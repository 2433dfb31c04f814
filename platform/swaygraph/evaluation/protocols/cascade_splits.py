"""What the protocols that split by cascade share."""

import time
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from swaygraph.errors import InputError
from swaygraph.evaluation.backtest import require_dated_actions
from swaygraph.evaluation.protocols.base import EvaluationProtocol
from swaygraph.history.history import Actions, pair_codes
from swaygraph.models.base import Model
from swaygraph.models.cascades.timeline import Timeline
from swaygraph.models.registry import Recipe
from swaygraph.snapshot import Excerpt, Snapshot
from swaygraph.times import ALWAYS, NEVER
from swaygraph.utils.arrays import Bools, Ints, take

_FEWEST_CASCADES = 10


class CascadeProtocol(EvaluationProtocol):
    """Of the cascades that a protocol lists, the first 80% train, 10% validate and 10% test."""

    # Within one cascade everyone faces the same item, so it is the users' popularity that counts.
    model_settings: ClassVar[dict[str, dict[str, Any]]] = {"popularity": {"of": "users"}}

    def __init__(self, snapshot: Snapshot, horizon: int, seed: int) -> None:
        require_dated_actions(snapshot.history())
        self._snapshot, self.horizon, self.seed = snapshot, horizon, seed
        self.timeline = Timeline(snapshot.history(), seed)

    def split(self, items: Ints) -> None:
        if len(items) < _FEWEST_CASCADES:
            raise InputError(
                f"This protocol needs {_FEWEST_CASCADES} cascades that it can use, "
                f"and there are {len(items)}."
            )
        parts = np.split(items, [int(0.8 * len(items)), int(0.9 * len(items))])
        self.training, self.validating, self.testing = parts

    def events_of(self, items: Ints) -> Bools:
        return np.isin(self.timeline.item, items)

    def replay(self, events: Bools, time: Ints | None = None) -> Snapshot:
        """The world with only some events, perhaps at other times, and every item always open."""
        timeline, whole = self.timeline, self.timeline.history
        rows = take(
            Actions(timeline.user, timeline.item, timeline.time if time is None else time), events
        )
        rows = take(rows, np.argsort(pair_codes(rows.user, rows.item)))
        items = whole.items.assign(opens=ALWAYS, starts=NEVER, closes=NEVER)
        history = replace(
            whole, items=items, actions=rows, visits=rows, declines=take(rows, slice(0))
        )
        return Excerpt(history, self._snapshot.communities)

    def fit(self, recipe: Recipe, events: Bools) -> tuple[Model[Any], float]:
        """The model, and the seconds that fitting took."""
        snapshot, model = self.replay(events), recipe.build()
        started = time.perf_counter()
        model.fit(snapshot, self.horizon)
        return model, time.perf_counter() - started
