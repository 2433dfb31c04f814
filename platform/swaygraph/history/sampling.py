"""What happened next to a weighted sample of the pairs that were undecided at some time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History, pair_codes
from swaygraph.history.trends import recent_activity
from swaygraph.times import NEVER
from swaygraph.utils import threads
from swaygraph.utils.arrays import Bools, Floats, Ints, find, lookup, uniform

# For some users, pairs that have a fair chance: their user, item and weight.
Retrieve = Callable[[Ints], tuple[Ints, Ints, Floats]]
_LIKELY_PER_OTHER, _LIKELY_PER_USER = 3, 8


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`acted_at` is NEVER unless the user acted within the horizon.

    `weight` undoes the sampling. `boost` is how many times the sampling raised each pair's odds.
    `sold_out_in` says for each item how soon it sold out, if any has a capacity.
    """

    pairs: Pairs
    acted_at: Ints
    weight: Floats
    boost: Floats
    sold_out_in: Ints | None = None

    def with_seats(self, horizon: int, rows: Ints | slice = slice(None)) -> int | Ints:
        """For how long some pairs could act. The rest of the horizon says nothing of demand."""
        if self.sold_out_in is None:
            return horizon
        return np.asarray(np.minimum(self.sold_out_in[self.pairs.item[rows]], horizon))

    @property
    def label(self) -> Bools:
        return np.asarray(self.acted_at < NEVER)

    @property
    def exposed(self) -> Bools:
        return self.pairs.count > 0


def sample_outcomes(
    past: History,
    later: History,
    horizon: int,
    size: int = 200_000,
    seed: int = 0,
    retrieve: Retrieve | None = None,
) -> Outcomes:
    """Up to about `size` each of adopters, and of interested, exposed and other non-adopters.

    The pairs are of users and open items that `past` knows; `later` only supplies the answers.
    With `retrieve`, more non-adopters are drawn from the likeliest pairs, which decide a ranking.
    """
    user, item, acted_at = adoptions(past, later, horizon)
    adopter_rate = min(1, size / max(len(user), 1))
    kept = uniform(past.user_keys[user], past.item_keys[item], seed, 1) < adopter_rate
    adopters = exposures.of_pairs(past, user[kept], item[kept])

    is_open = past.open_items(horizon)
    exposed, exposed_rate = _exposed(past, is_open, size, seed)
    unexposed, user_rate, item_rate = _unexposed(past, is_open, horizon, size, seed)
    interested, interested_rate = _interested(past, is_open, size, seed)

    def rate_of(pairs: Pairs) -> Floats:
        unexposed_rate = user_rate[pairs.user] * item_rate[pairs.item]
        rate = np.where(pairs.count > 0, exposed_rate, unexposed_rate)
        return np.where(past.is_interested(pairs.user, pairs.item), interested_rate, rate)

    codes, likely_rate = _likely(past, horizon, size, seed, retrieve)
    draw = np.random.default_rng([seed, 3]).random(len(codes))
    drawn = draw < likely_rate
    likely = exposures.of_pairs(past, codes[drawn] >> 32, codes[drawn] & 0xFFFFFFFF)
    # They only make up what the other draws fall short of.
    likely = likely.take(draw[drawn] >= rate_of(likely))
    others = Pairs.concat([exposed, unexposed])
    others = others.take(~past.is_interested(others.user, others.item))
    others = Pairs.concat([others, interested, likely])
    adopted = find(np.sort(pair_codes(user, item)), pair_codes(others.user, others.item)) >= 0
    others = others.take(~adopted & ~past.settled(others.user, others.item))

    pairs = Pairs.concat([adopters, others])
    acted_at = np.concatenate([acted_at[kept], np.full(len(others), NEVER)])
    row = find(codes, pair_codes(pairs.user, pairs.item))
    rate = np.maximum(rate_of(pairs), lookup(likely_rate, row, 0))
    weight = 1 / np.where(acted_at < NEVER, adopter_rate, rate)
    return Outcomes(pairs, acted_at, weight, adopter_rate / rate, _sold_out_in(past, later))


def _sold_out_in(past: History, later: History) -> Ints | None:
    if "sold_out" not in later.items:
        return None
    sold_out = later.items["sold_out"].reindex(past.items.index, fill_value=NEVER).to_numpy()
    # Where times are dates, the last seat went at some time during its date.
    opening = np.maximum(past.opens, past.as_of)
    return np.asarray(np.maximum(sold_out, opening) + later.resolution - past.as_of)


def _likely(
    past: History, horizon: int, size: int, seed: int, retrieve: Retrieve | None
) -> tuple[Ints, Floats]:
    """The sorted codes of some users' retrieved pairs, and the rate at which to draw each."""
    if retrieve is None:
        return np.zeros(0, np.int64), np.zeros(0)
    activity = recent_activity(past, horizon)[0]
    activity = (activity + activity.sum() / (5 * past.n_users + 1) + 1e-9) ** 0.75
    wanted = _LIKELY_PER_OTHER * size * activity / activity.sum()
    # Retrieving is not worth it for a pair or two. So of such users, some stand for the others.
    chosen = uniform(past.user_keys, seed, 4) < wanted / _LIKELY_PER_USER
    user, item, weight = retrieve(np.flatnonzero(chosen).astype(np.int32))
    rate = np.maximum(wanted, _LIKELY_PER_USER)[user] * weight / np.bincount(user, weight)[user]
    order = np.argsort(codes := pair_codes(user, item))
    return codes[order], np.minimum(rate[order], 1)


def _interested(past: History, is_open: Bools, size: int, seed: int) -> tuple[Pairs, float]:
    user, item = (end[is_open[past.interested[1]]] for end in past.interested)
    rate = min(1, size / max(len(user), 1))
    chosen = uniform(past.user_keys[user], past.item_keys[item], seed, 2) < rate
    return exposures.of_pairs(past, user[chosen], item[chosen]), rate


def adoptions(past: History, later: History, horizon: int) -> tuple[Ints, Ints, Ints]:
    """The user, item and time of each first action in the horizon, by the past's numbers."""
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


def _exposed(past: History, is_open: Bools, size: int, seed: int) -> tuple[Pairs, float]:
    open_actions = np.bincount(past.actions.user, is_open[past.actions.item], past.n_users)
    rate = min(1, size / max(open_actions[past.ties.source].sum(), 1))

    def drawn(users: slice) -> Pairs:
        block = exposures.of_users(past, users)
        chosen = uniform(past.user_keys[block.user], past.item_keys[block.item], seed) < rate
        return block.take(np.flatnonzero(chosen & is_open[block.item]))

    return Pairs.concat(list(threads.mapped(drawn, exposures.user_blocks(past)))), rate


def _unexposed(
    past: History, is_open: Bools, horizon: int, size: int, seed: int
) -> tuple[Pairs, Floats, Floats]:
    """The pairs, and a factor per user and per item whose product is a pair's sampling rate.

    Active users and trending items are drawn more often: that is where forecasts are high.
    """
    items = np.flatnonzero(is_open)
    if past.n_users * len(items) <= size:
        user, item = np.repeat(np.arange(past.n_users), len(items)), np.tile(items, past.n_users)
        user_rate, item_rate = np.ones(past.n_users), np.ones(past.n_items)
    else:
        rng = np.random.default_rng(seed)
        by_user, by_item = (
            counts + counts.mean() + 1e-9 for counts in recent_activity(past, horizon)
        )
        user_rate, item_rate = size * by_user / by_user.sum(), by_item / by_item[items].sum()
        user = np.repeat(np.arange(past.n_users), rng.multinomial(size, user_rate / size))
        item = rng.choice(items, size, p=item_rate[items])
    pairs = exposures.of_pairs(past, user, item)
    return pairs.take(pairs.count == 0), user_rate, item_rate
