"""Scoring shards that all look at one forecaster, prepared on the whole graph."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.workers import Workers
from swaygraph.models.base import Forecaster
from swaygraph.scoring.candidates import Candidates
from swaygraph.scoring.top_k import top_per_item, top_per_user
from swaygraph.times import NEVER
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints, batches
from swaygraph.utils.progress import track

_MOST_BLOCKS = 32  # in one task. Only its first block is not fetched ahead


class Scorer(NamedTuple):
    forecaster: Forecaster
    candidates: Candidates
    horizon: int

    def scored(self, pairs: Pairs) -> pd.DataFrame:
        chance = self.forecaster.probability(pairs, self.horizon) if len(pairs) else np.zeros(0)
        return pd.DataFrame({"user": pairs.user, "item": pairs.item, "probability": chance})

    def pairs(self, users: Ints, exposed: Pairs) -> Pairs:
        return self.candidates.of(self.forecaster, users, exposed, self.horizon)

    def blocks(self) -> list[slice]:
        return exposures.user_blocks(self.forecaster.history, per_user=self.candidates.per_user)


class ShardScores(NamedTuple):
    """A shard's best rows for each user and each event, and figures for the `ties` into it."""

    top_items: pd.DataFrame
    audiences: pd.DataFrame
    ties: Ints | slice
    exposures: Ints
    adoptions: Ints
    effects: Floats | None = None  # summed, where the edges are worked out by shard


def score_shared(scorer: Scorer, workers: Workers) -> Iterator[ShardScores]:
    blocks = scorer.blocks()
    # This builds the indexes, which each worker would otherwise build for itself.
    scorer.pairs(np.zeros(0, np.int32), Pairs.concat([]))
    size = min(len(blocks) // workers.count + 1, _MOST_BLOCKS)
    shards = [blocks[run] for run in batches(len(blocks), size)]
    return track(workers.map(score_blocks, scorer, shards), "forecasting", len(shards))


def score_blocks(scorer: Scorer, blocks: list[slice]) -> ShardScores:
    """Going through every exposure of these consecutive blocks also gives each tie's tallies."""
    history, candidates = scorer.forecaster.history, scorer.candidates
    first, end = history.tie_start[[blocks[0].start, blocks[-1].stop]]
    seen, followed = np.zeros((2, end - first), np.int64)

    def asked(users: slice) -> Pairs:
        exposed = exposures.of_users(history, users)
        tie = exposed.tie - first
        np.add.at(seen, tie, 1)
        np.add.at(followed, tie[(exposed.adopted < NEVER)[exposed.pair]], 1)
        return scorer.pairs(np.arange(users.start, users.stop, dtype=np.int32), exposed)

    top_items, audiences = [], scorer.scored(Pairs.concat([]))
    for block in threads.mapped(asked, blocks, threads=1):
        scored = scorer.scored(block)
        top_items.append(top_per_user(scored, candidates.trend))
        audiences = top_per_item(audiences, scored[candidates.upcoming[scored["item"]]])
    return ShardScores(pd.concat(top_items), audiences, slice(first, end), seen, followed)
