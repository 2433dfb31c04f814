"""All that a run says about the graph, worked out a shard of users at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history.exposures import Pairs
from swaygraph.history.workers import HERE, Workers
from swaygraph.models.base import Forecaster, mean_effects
from swaygraph.runs.artifact import TIE_ESTIMATES, Part
from swaygraph.scoring.candidates import Candidates
from swaygraph.scoring.sharded import score_separately
from swaygraph.scoring.top_k import top_per_item, top_per_user
from swaygraph.scoring.whole_graph import Scorer, score_shared
from swaygraph.utils.arrays import Ints, sort_order


class Predictions(NamedTuple):
    """`numbered` has positions in `users` and `items` for ids, which take far less memory."""

    numbered: Part
    users: pd.Index
    items: pd.Index

    def parts(self) -> Iterator[Part]:
        return map(self._named, self.numbered.split())

    def whole(self) -> Part:
        return self._named(self.numbered)

    def without_forecasts(self) -> "Predictions":
        none = self.numbered.forecasts[:0]
        return self._replace(numbered=self.numbered._replace(forecasts=none))

    def with_users(self, columns: pd.DataFrame) -> "Predictions":
        """With more numbers about users, by id. Those whom they leave out get 0."""
        more = columns.reindex(self.users, fill_value=0.0).reset_index(drop=True)
        return self._replace(numbered=self.numbered._replace(users=self.numbered.users.join(more)))

    def _named(self, part: Part) -> Part:
        ids = {"user": self.users, "source": self.users, "target": self.users, "item": self.items}
        return Part(*(t.assign(**{c: ids[c].take(t[c]) for c in ids if c in t}) for t in part))


def predict_all(
    forecaster: Forecaster,
    horizon: int,
    everyone: pd.Index,
    communities: pd.Series,
    workers: Workers = HERE,
    mean_edge: float | None = None,
) -> Predictions:
    """`everyone`, in sorted order, also has the users of whom the history knows nothing.

    A model that only ranks the ties is given the scale at which they have the `mean_edge`.
    """
    history = forecaster.history
    position = np.flatnonzero(everyone.isin(history.users.index)).astype(np.int32)
    unseen = np.setdiff1d(np.arange(len(everyone)), position, assume_unique=True)
    scorer = Scorer(forecaster, Candidates.chosen(history, horizon), horizon)
    for_all = np.union1d(scorer.candidates.trending, scorer.candidates.events)
    forecaster.allot_seats(len(unseen))
    # First, since it makes a forecaster prepare all that the shards then share.
    newcomer = scorer.scored(Pairs.unexposed(np.full(len(for_all), -1), for_all))
    usual = top_per_user(newcomer, scorer.candidates.trend)
    forecasts, estimates, tallies = _score(scorer, communities, workers)
    forecasts = _forecasts(forecasts, usual, position, unseen)
    forecasts["until"] = history.open_window(forecasts["item"].to_numpy(), horizon)[1]

    estimates = estimates.reindex(columns=list(TIE_ESTIMATES))
    if not (model := forecaster.model).estimates_ties:
        ranked = estimates["probability"].to_numpy()
        if mean_edge is not None:
            model.calibration = model.calibration.with_mean_edge(ranked, mean_edge)
        estimates["probability"] = model.calibration.edges(ranked)
    ends = {"source": position[history.ties.source], "target": position[history.ties.target]}
    influences = pd.DataFrame(ends | dict(estimates.items()) | tallies, copy=False)
    if not history.live.all():
        influences = influences[history.live].reset_index(drop=True)
    users = pd.DataFrame(
        {
            "community": communities.astype("Int64").reindex(everyone).array,
            "influence": influences.groupby("source")["probability"].sum(),
            "susceptibility": influences.groupby("target")["probability"].mean(),
        },
        index=pd.RangeIndex(len(everyone), name="user"),
    ).fillna({"influence": 0.0, "susceptibility": 0.0})
    numbered = Part(users.reset_index(), influences, forecasts)
    return Predictions(numbered, everyone, history.items.index)


def _score(
    scorer: Scorer, communities: pd.Series, workers: Workers
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Ints]]:
    """The likeliest items of users and users of events; and each tie's estimates and tallies."""
    forecaster, history = scorer.forecaster, scorer.forecaster.history
    separable = forecaster.model.separable
    if separable:
        community = communities.reindex(history.users.index).fillna(-1).to_numpy(np.int64)
        shards = score_separately(scorer, community, workers)
    else:
        shards = score_shared(scorer, workers)

    top_items, audiences = [], scorer.scored(Pairs.concat([]))
    seen, followed = np.zeros((2, len(history.live)), np.int64)
    effects = np.zeros(len(seen) if separable else 0)
    for scores in shards:
        top_items.append(scores.top_items)
        audiences = top_per_item(audiences, scores.audiences)
        seen[scores.ties], followed[scores.ties] = scores.exposures, scores.adoptions
        if scores.effects is not None:
            effects[scores.ties] = scores.effects

    known = pd.concat([*top_items, audiences])
    top_items.clear()
    if len(audiences):
        known = known.drop_duplicates(["user", "item"])
    estimates = mean_effects(effects, seen) if separable else forecaster.edges(scorer.horizon)
    return known, estimates, {"exposures": seen, "adoptions": followed}


def _forecasts(
    known: pd.DataFrame, usual: pd.DataFrame, position: Ints, unseen: Ints
) -> pd.DataFrame:
    """By user. Those of whom nothing is known get the `usual` items."""
    table = pd.concat(
        [
            known.assign(user=position[known["user"]]),
            pd.DataFrame({"user": unseen}).merge(usual.drop(columns="user"), how="cross"),
        ]
    )
    return table.iloc[sort_order(table["user"].to_numpy())].reset_index(drop=True)
