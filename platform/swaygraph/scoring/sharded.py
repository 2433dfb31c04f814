"""Scoring shards that each extract their own subgraph, for models that need no more than that."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.history import History
from swaygraph.history.shards import (
    Shard,
    divide,
    exposure_bounds,
    rows_by_key,
    user_rows,
    with_influencers,
)
from swaygraph.history.workers import ReadAround, Workers
from swaygraph.models.base import Model, sum_by_tie
from swaygraph.models.seat_limits import SeatLimits
from swaygraph.scoring.candidates import Candidates
from swaygraph.scoring.whole_graph import Scorer, ShardScores, score_blocks
from swaygraph.snapshot import Excerpt
from swaygraph.utils.arrays import Ints, Keys, mix
from swaygraph.utils.progress import track

PAIRS_PER_TASK = 4_000_000


class _Task(NamedTuple):
    """`candidates` is numbered as the shard's users and `item_keys` are. `model` is their part."""

    shard: Shard
    model: Model[Any]
    candidates: Candidates
    item_keys: Keys
    tie_keys: Keys
    horizon: int
    seat_limits: SeatLimits | None


def score_separately(scorer: Scorer, community: Ints, workers: Workers) -> Iterator[ShardScores]:
    """A community's members share most of their friends, which keeps the subgraphs small."""
    history, candidates = scorer.forecaster.history, scorer.candidates
    cost = exposure_bounds(history) + candidates.per_user
    shards = divide(cost, community, PAIRS_PER_TASK, whole_labels=False)
    limits = scorer.forecaster.seat_limits
    for_everyone = np.union1d(candidates.trending, candidates.events)

    def items_near(ego_network: Ints) -> Ints:
        return np.union1d(
            history.actions.item[user_rows(history.action_start, ego_network)], for_everyone
        )

    def task(users: Ints) -> _Task:
        ego_network = with_influencers(history, users)
        items = items_near(ego_network)
        return _Task(
            Shard.of(history, users, for_everyone),
            scorer.forecaster.model.part(history.user_keys[users], history.user_keys[ego_network]),
            candidates.within(users, items),
            history.item_keys[items],
            _tie_keys(history, user_rows(history.tie_start, users)),
            scorer.horizon,
            limits.of(items) if limits else None,
        )

    results = workers.map(score_subgraph, workers.reader(history), map(task, shards))
    item_row = pd.Index(history.item_keys).get_indexer
    for users, scores in zip(track(shards, "forecasting"), results, strict=True):
        top_items, audiences = (
            rows.assign(user=users[rows["user"]], item=item_row(rows["item"]))
            for rows in (scores.top_items, scores.audiences)
        )
        ties = user_rows(history.tie_start, users)[scores.ties]
        yield scores._replace(top_items=top_items, audiences=audiences, ties=ties)


def score_subgraph(read: ReadAround, task: _Task) -> ShardScores:
    """Users and ties come back numbered as in the task, and items by their keys.

    They are matched by key, because an attached graph can change while a refresh runs.
    """
    history, _ = task.shard.extract(read)
    user = rows_by_key(task.shard.users["key"].to_numpy(), history.user_keys)
    item = rows_by_key(task.item_keys, history.item_keys)
    candidates = task.candidates.within(user, item)
    forecaster = task.model.forecaster(Excerpt(history, pd.Series))
    forecaster.seat_limits = task.seat_limits.of(item) if task.seat_limits else None
    scorer = Scorer(forecaster, candidates, task.horizon)
    scores = score_blocks(scorer, scorer.blocks())

    blocks = exposures.in_blocks(history)
    effects = ((pairs.tie, forecaster.effects(pairs, task.horizon)) for pairs in blocks)
    total, _ = sum_by_tie(len(history.live), effects)
    top_items, audiences = (
        rows.assign(user=user[rows["user"]], item=history.item_keys[rows["item"]])
        for rows in (scores.top_items, scores.audiences)
    )
    tie = rows_by_key(task.tie_keys, _tie_keys(history, slice(None)))
    kept = tie >= 0
    seen, followed = scores.exposures[kept], scores.adoptions[kept]
    return ShardScores(top_items, audiences, tie[kept], seen, followed, total[kept])


def _tie_keys(history: History, rows: Ints | slice) -> Keys:
    return mix(*(history.user_keys[end[rows]] for end in history.ties[:2]))
