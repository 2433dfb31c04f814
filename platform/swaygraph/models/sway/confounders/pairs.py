"""What makes two friends do the same item without either following the other.

Each cause gives a rate for some actions, and is then updated from their `total` rates.
No action counts toward its own rate.
"""

from typing import NamedTuple

import numpy as np

from swaygraph.history.history import History
from swaygraph.models.sway.confounders.pair_rates import PairRates
from swaygraph.models.sway.delays import Delays
from swaygraph.models.sway.shared_items import SharedItems
from swaygraph.utils.arrays import Array, Floats, Ints, take

# Unless the data insists on it, a meeting could pass for any tie's first success.
_DOUBT = 0.98


def _totals(rows: Ints, values: Array | None = None, length: int = 0) -> Floats:
    return np.bincount(rows, values, length).astype(float, copy=False)


def _odds(per_unit: Floats, rate: Floats, total: Floats) -> Floats:
    """What one unit of a cause would give each action, over what all the other causes give."""
    return np.asarray(per_unit / np.maximum(total - rate, 1e-6 * total))


class Affinity:
    """A pair likes the same items: one does what the other does, at any time, before or after."""

    def __init__(self, history: History, shared: SharedItems, prior: Floats) -> None:
        self._history, self._shared = history, shared
        self.posterior = PairRates(shared.tie, len(history.live), prior)
        self._lift: Floats = np.zeros(len(shared.tie), np.float32)

    def weigh(self, own: Floats) -> None:
        """Count each friend's action as far as it was their own idea."""
        history, (tie, theirs, _) = self._history, self._shared
        done = _totals(history.actions.user, own, history.n_users)
        source, target = (done[end] for end in history.ties[:2])
        # Halfway between a rate per action of the source's and one per action of the target's.
        self._tries = np.sqrt(source * (target + 1))
        # An item that the target did could only have been done during about half of its time.
        room = source - _totals(tie, own[theirs], len(source)) / 2
        self._own, self._scale = own[theirs], (self._tries / (room + 1e-9))[tie]

    def rates(self, density: Floats) -> Floats:
        """`density` is that of each action's time, given that affinity brought it about."""
        # The friend's action looks more like their own idea for sharing an item with this one.
        # That is taken out again, or a follow would pass for affinity by vouching for itself.
        self._weight = self._own / (1 + (1 - self._own) * self._lift)
        self._per_unit = self._weight * self._scale * density[self._shared.mine]
        self._rate = self._per_unit * self.posterior.without
        return _totals(self._shared.mine, self._rate, len(density))

    def update(self, prior: Floats, total: Floats) -> None:
        odds = _odds(self._per_unit, self._rate, total[self._shared.mine])
        self.posterior.update(prior, self._tries, odds)
        self._lift = odds * self.posterior.without / (self._weight + 1e-30)


class Coincidences(NamedTuple):
    """A row per item that a pair did close together, whichever way their tie runs.

    `pair` is the number of one of its ties, and `later` the action that needs explaining.
    """

    pair: Ints
    later: Ints
    bin: Ints


class Friendships:
    """Each pair of tied users, once. `of_tie` gives each tie's, and `tries` all their actions."""

    def __init__(self, history: History, shared: SharedItems) -> None:
        source, target = history.ties[:2]
        back = history.reverse
        number = np.arange(len(source))
        self.of_tie = np.where(back < 0, number, np.minimum(back, number))
        self.counted = self.of_tie == number
        self.shared = take(shared, self.counted[shared.tie])
        self.days = self.shared.days(history)
        dated = history.actions.user[history.actions.time >= history.began]
        done = _totals(dated, length=history.n_users)
        self.tries = (done[source] + done[target]) * self.counted.astype(float)
        self.actions = len(history.actions.user)

    def within(self, gaps: Delays) -> Coincidences:
        near = np.abs(self.days) < gaps.edges[-1]
        (pair, theirs, mine), days = take(self.shared, near), self.days[near]
        return Coincidences(pair, np.where(days < 0, theirs, mine), gaps.bin_of(np.abs(days)))


class Together:
    """A pair does an item together, and each logs it within hours."""

    def __init__(self, pairs: Friendships, gaps: Delays, prior: Floats) -> None:
        self._pairs, self._rows = pairs, pairs.within(gaps)
        self.posterior = PairRates(self._rows.pair, len(pairs.tries), prior)
        self.credit = np.zeros(len(self._rows.pair))

    def rates(self, gaps: Delays) -> Floats:
        self._per_unit = gaps.densities[self._rows.bin]
        self._rate = self._per_unit * self.posterior.without
        return _totals(self._rows.later, self._rate, self._pairs.actions)

    def update(self, prior: Floats, total: Floats) -> None:
        total = total[self._rows.later]
        self.credit = self._rate / total
        self.posterior.update(prior, self._pairs.tries, _odds(self._per_unit, self._rate, total))

    def refitted(self, gaps: Delays) -> Delays:
        return gaps.refitted(_totals(self._rows.bin, self.credit, len(gaps.shares)))

    def by_action(self) -> Floats:
        """For each action, the chance that it was done with a friend who logged it first."""
        return _totals(self._rows.later, self.credit, self._pairs.actions)

    def chances(self) -> Floats:
        """For each tie, the chance that one goes along when the other goes out."""
        # The rate is per action of either, and each outing is two of those.
        rate = self.posterior.mean[self._pairs.of_tie]
        return np.asarray(rate / (1 - rate))


class Meetings:
    """A tie began because the two did one item at about the same time. That happens only once."""

    def __init__(self, pairs: Friendships, gaps: Delays, kind: Ints) -> None:
        """`kind` sorts the ties into those whose chance of having begun so may differ."""
        self._pairs, self._kind, self._rows = pairs, kind, pairs.within(gaps)
        self._odds: Floats = np.zeros(len(self._rows.pair))

    def rates(self, chances: Floats, gaps: Delays) -> Floats:
        pair, later, bin = self._rows
        odds = (chances / (1 - chances))[self._kind[pair]]
        self._alone = odds * gaps.densities[bin] / self._pairs.tries[pair]
        self._rate = self._alone / (1 + np.maximum(self._all_odds() - self._odds, 0))
        return _totals(later, self._rate, self._pairs.actions)

    def update(self, total: Floats) -> None:
        self._odds = _odds(self._alone, self._rate, total[self._rows.later])

    def refitted(self, chances: Floats, gaps: Delays) -> tuple[Floats, Delays]:
        met = self._odds / (1 + self._all_odds())
        found = _totals(self._kind[self._rows.pair], met, len(chances))
        pairs = _totals(self._kind, self._pairs.tries > 0, len(chances))
        by_gap = _totals(self._rows.bin, met, len(gaps.shares))
        return _DOUBT * (found + 0.1) / (pairs + 10), gaps.refitted(by_gap)

    def _all_odds(self) -> Floats:
        """For each row, the odds that any of its pair's items is the one."""
        return _totals(self._rows.pair, self._odds)[self._rows.pair]
