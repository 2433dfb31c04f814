"""What happened next to a weighted sample of the pairs that were undecided at some time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from swaygraph import exposures
from swaygraph.arrays import Array, Bools, Floats, Ints, find, uniform
from swaygraph.exposures import Pairs
from swaygraph.history import History, pair_codes
from swaygraph.times import NEVER
from swaygraph.trends import recent_activity


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`acted_at` is NEVER unless the user acted within the horizon. Weights undo the sampling."""

    pairs: Pairs
    acted_at: Ints
    weight: Floats

    @property
    def label(self) -> Bools:
        return np.asarray(self.acted_at < NEVER)

    @property
    def exposed(self) -> Bools:
        return self.pairs.count > 0

    def take(self, rows: Array) -> Self:
        return type(self)(self.pairs.take(rows), self.acted_at[rows], self.weight[rows])


def sample_outcomes(
    past: History, later: History, horizon: int, size: int = 200_000, seed: int = 0
) -> Outcomes:
    """Up to about `size` each of adopters, exposed non-adopters and unexposed non-adopters.

    The pairs are of users and open items that `past` knows; `later` only supplies the answers.
    """
    user, item, acted_at = _adoptions(past, later, horizon)
    adopted = np.sort(pair_codes(user, item))
    is_open = past.open_items(horizon)

    rate = min(1, size / max(len(user), 1))
    kept = uniform(past.user_keys[user], past.item_keys[item], seed) < rate
    parts = [exposures.of_pairs(past, user[kept], item[kept])]
    weights = [np.full(kept.sum(), 1 / rate)]
    for pairs, weight in (
        _exposed(past, is_open, size, seed),
        _unexposed(past, is_open, horizon, size, seed),
    ):
        undecided = ~past.settled(pairs.user, pairs.item)
        negative = undecided & (find(adopted, pair_codes(pairs.user, pairs.item)) < 0)
        parts.append(pairs.take(negative))
        weights.append(weight[negative])
    pairs = Pairs.concat(parts)
    acted_at = np.concatenate([acted_at[kept], np.full(len(pairs) - kept.sum(), NEVER)])
    return Outcomes(pairs, acted_at, np.concatenate(weights))


def _adoptions(past: History, later: History, horizon: int) -> tuple[Ints, Ints, Ints]:
    new = later.actions.time >= past.as_of
    user = past.users.index.get_indexer(later.users.index)[later.actions.user[new]]
    item = past.items.index.get_indexer(later.items.index)[later.actions.item[new]]
    known = (user >= 0) & (item >= 0)
    user, item, time = user[known], item[known], later.actions.time[new][known]
    start, end = past.open_window(item, horizon)
    # A check-in at the door counts as an adoption in the item's last open moment.
    time = np.maximum(np.minimum(time, past.closes[item] - 1), start)
    counted = (time < end) & ~past.settled(user, item)
    return user[counted], item[counted], time[counted]


def _exposed(past: History, is_open: Bools, size: int, seed: int) -> tuple[Pairs, Floats]:
    open_actions = np.bincount(past.actions.user, is_open[past.actions.item], past.n_users)
    rate = min(1, size / max(open_actions[past.ties.source].sum(), 1))
    parts = []
    for block in exposures.in_blocks(past):
        chosen = uniform(past.user_keys[block.user], past.item_keys[block.item], seed) < rate
        parts.append(block.take(np.flatnonzero(chosen & is_open[block.item])))
    pairs = Pairs.concat(parts)
    return pairs, np.full(len(pairs), 1 / rate)


def _unexposed(
    past: History, is_open: Bools, horizon: int, size: int, seed: int
) -> tuple[Pairs, Floats]:
    """Active users and trending items are drawn more often: that is where forecasts are high."""
    items = np.flatnonzero(is_open)
    if past.n_users * len(items) <= size:
        user, item = np.repeat(np.arange(past.n_users), len(items)), np.tile(items, past.n_users)
        weight = np.ones(len(user))
    else:
        rng = np.random.default_rng(seed)
        by_user, by_item = recent_activity(past, horizon)
        user, user_chance = _draw(by_user, size, rng)
        row, item_chance = _draw(by_item[items], size, rng)
        item, weight = items[row], 1 / (size * user_chance * item_chance)
    pairs = exposures.of_pairs(past, user, item)
    return pairs.take(pairs.count == 0), weight[pairs.count == 0]


def _draw(activity: Floats, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    chance = activity + activity.mean() + 1e-9
    chance /= chance.sum()
    rows = rng.choice(len(chance), size, p=chance)
    return rows, chance[rows]
