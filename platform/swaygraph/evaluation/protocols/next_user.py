"""The next protocol: at each point of a later cascade, rank everyone who has not joined yet."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation import bootstrap
from swaygraph.evaluation.protocols.base import Fold, FoldScores
from swaygraph.evaluation.protocols.cascade_splits import CascadeProtocol
from swaygraph.history import exposures
from swaygraph.models.base import Forecaster
from swaygraph.models.cascades.base import CascadeForecaster, CascadeModel
from swaygraph.models.cascades.timeline import Timeline
from swaygraph.models.registry import COUNTERS, Recipe, model_class
from swaygraph.snapshot import Snapshot
from swaygraph.utils.arrays import Floats, Ints, cut
from swaygraph.utils.progress import track

_SMALLEST, _LARGEST, _CUT_TO = 2, 500, 200
_SCORED_AT_ONCE = 500_000


class NextProtocol(CascadeProtocol):
    headline = "hits@10"

    def __init__(self, snapshot: Snapshot, horizon: int, seed: int = 0) -> None:
        super().__init__(snapshot, horizon, seed)
        timeline = self.timeline
        items = np.flatnonzero((timeline.size >= _SMALLEST) & (timeline.size <= _LARGEST))
        keys, began = timeline.history.item_keys[items], timeline.time[timeline.start[items]]
        self.split(items[np.lexsort((keys, began))])

    def folds(self, count: int | None = None) -> Iterator["NextFold"]:
        yield NextFold(self, self.testing)

    def validation(self) -> "NextFold":
        return NextFold(self, self.validating)

    @classmethod
    def check(cls, recipe: Recipe) -> None:
        if recipe.name not in COUNTERS and not issubclass(model_class(recipe.name), CascadeModel):
            raise InputError(
                f"{recipe.name} cannot be asked from the middle of a cascade. "
                "Use path, cox or sf; or --protocol horizon."
            )

    def figures(self, rows: pd.DataFrame, score: Floats) -> dict[str, Floats]:
        hits = {f"hits@{k}": bootstrap.mean(rows, score <= k) for k in (10, 50, 100)}
        return hits | {"map@10": bootstrap.mean(rows, (score <= 10) / score)}


class NextFold(Fold):
    """A score is the rank of the user who did come next. Among equal scores, they rank last."""

    def __init__(self, protocol: NextProtocol, items: Ints) -> None:
        early = protocol.timeline.position < _CUT_TO
        self._protocol, self._training = protocol, protocol.events_of(protocol.training) & early
        self._asked_of = protocol.replay(protocol.events_of(items) & early)
        self._timeline = timeline = Timeline(self._asked_of.history(), protocol.seed)
        later, history = timeline.position > 0, timeline.history
        self.rows = pd.DataFrame(
            {
                "item": history.items.index[timeline.item[later]],
                "position": timeline.position[later] + 1,
                "user": history.users.index[timeline.user[later]],
                "weight": 1.0,
            }
        )

    def answer(self, recipe: Recipe) -> FoldScores:
        model, seconds = self._protocol.fit(recipe, self._training)
        forecaster, timeline = model.forecaster(self._asked_of), self._timeline
        ranks = []
        for item in track(np.flatnonzero(timeline.size).tolist(), "ranking"):
            events = np.arange(timeline.start[item], timeline.start[item + 1])
            joined_at = np.full(timeline.history.n_users, len(timeline.user))
            joined_at[timeline.user[events]] = events
            for block in cut(np.full(len(events) - 1, len(joined_at)), _SCORED_AT_ONCE):
                after = events[block]
                scores = self._scores(forecaster, after, joined_at)
                theirs = scores[np.arange(len(after)), timeline.user[after + 1]]
                ranks.append(
                    (~(scores < theirs[:, None]) & (joined_at > after[:, None])).sum(axis=1)
                )
        return FoldScores(np.concatenate(ranks).astype(float), seconds)

    def _scores(self, forecaster: Forecaster, after: Ints, joined_at: Ints) -> Floats:
        """[events of one cascade, all users]."""
        timeline, users = self._timeline, np.arange(len(joined_at))
        if isinstance(forecaster, CascadeForecaster):
            queries = timeline.after(np.repeat(after, len(users)), np.tile(users, len(after)))
            return forecaster.next_scores(queries).reshape(len(after), -1)
        pairs = exposures.of_pairs(
            timeline.history, users, np.full(len(users), timeline.item[after[0]])
        )
        friend_joined = joined_at[timeline.history.ties.source[pairs.tie]]
        so_far = (pairs.keep_exposures(friend_joined <= event) for event in after)
        return np.stack([forecaster.score(seen, self._protocol.horizon) for seen in so_far])
