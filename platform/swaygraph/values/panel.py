"""People's scores and closest contacts, period by period: all that a value model may see."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.utils.arrays import Floats, Ints, cut, keys_of, lookup, spans, uniform
from swaygraph.values.periods import Periods

_STEPS_PER_BLOCK = 100_000


class Steps(NamedTuple):
    """One row per user, period and scored dimension, in that order. Units are standard deviations.

    `change` is to the next period, or NaN. `to_mean` leads to the period's mean, and `gaps` to
    each contact, or is NaN for one with no score.
    """

    user: Ints
    period: Ints
    dimension: Ints
    now: Floats
    change: Floats
    to_mean: Floats
    gaps: Floats


@dataclass(frozen=True)
class Panel:
    """`scores` has a sorted (user, period) index, and a column per dimension, with NaN for none.

    `contacts` has the columns user, period, rank (0 for the closest) and friend. `scorer`
    names what gave all the scores, if they come from posts.
    """

    scores: pd.DataFrame
    contacts: pd.DataFrame
    periods: Periods
    scorer: str | None = None

    def before(self, period: int) -> "Panel":
        scores = self.scores[self.period < period].dropna(axis="columns", how="all")
        contacts = self.contacts[self.contacts["period"] < period]
        return Panel(scores, contacts, self.periods.first(period), self.scorer)

    @property
    def last(self) -> int:
        return self.periods.count - 1

    @cached_property
    def users(self) -> pd.Index:
        return self.scores.index.unique("user")

    @cached_property
    def user(self) -> Ints:
        """Each row's position in `users`."""
        return np.asarray(self.users.get_indexer(self.scores.index.get_level_values("user")))

    @cached_property
    def period(self) -> Ints:
        return np.asarray(self.scores.index.get_level_values("period"))

    @cached_property
    def scale(self) -> Floats:
        """Each dimension's standard deviation, so that its unit does not matter."""
        varies = np.nanmax(self._values, axis=0) > np.nanmin(self._values, axis=0)
        return np.where(varies, np.nanstd(self._values, axis=0), 1)

    @cached_property
    def friends(self) -> Ints:
        """For each row, the rows of its contacts in the same period, or -1."""
        period = self.contacts["period"].to_numpy()
        own, theirs = (
            self._row(self.users.get_indexer(self.contacts[end]), period)
            for end in ("user", "friend")
        )
        rank = self.contacts["rank"].to_numpy()
        friends = np.full((len(self.scores), rank.max(initial=0) + 1), -1)
        friends[own[own >= 0], rank[own >= 0]] = theirs[own >= 0]
        return friends

    @cached_property
    def following(self) -> Ints:
        """For each row, the same user's row in the next period, or -1."""
        return self._row(self.user, self.period + 1)

    def steps(self, users: Ints) -> Steps:
        """All the steps of these users, who are in rising order."""
        rows = spans(np.searchsorted(self.user, users), self._rows_per_user[users])
        values = self._standardised
        own = values[rows]
        at, dimension = np.nonzero(~np.isnan(own))
        now, period = own[at, dimension], self.period[rows[at]]
        after = lookup(values, self.following[rows], np.nan)[at, dimension]
        friends = self.friends[rows[at]]
        theirs = np.where(friends >= 0, values[friends, dimension[:, None]], np.nan)
        to_mean = self._period_means[period, dimension] - now
        user = self.user[rows[at]]
        return Steps(user, period, dimension, now, after - now, to_mean, theirs - now[:, None])

    def blocks(self, users: Ints) -> Iterator[Steps]:
        for block in cut(self._steps_per_user[users], _STEPS_PER_BLOCK):
            yield self.steps(users[block])

    def sample(self, seed: int) -> Steps:
        """One block, of users who were scored in two periods running. It is drawn by id."""
        users = np.unique(self.user[self.following >= 0])
        users = users[np.argsort(uniform(keys_of(self.users[users].tolist()), seed))]
        blocks = cut(self._steps_per_user[users], _STEPS_PER_BLOCK)
        return self.steps(np.sort(users[blocks[0]] if blocks else users))

    def _row(self, user: Ints, period: Ints) -> Ints:
        width = self.periods.count + 1
        return np.asarray(
            pd.Index(self.user * width + self.period).get_indexer(user * width + period)
        )

    @cached_property
    def _rows_per_user(self) -> Ints:
        return np.bincount(self.user)

    @cached_property
    def _steps_per_user(self) -> Ints:
        return self._rows_per_user * len(self.scale)

    @cached_property
    def _values(self) -> Floats:
        """In one layout, so that sums round the same way however the frame was built."""
        return np.ascontiguousarray(self.scores, dtype=float)

    @cached_property
    def _standardised(self) -> Floats:
        return np.asarray((self._values - np.nanmean(self._values, axis=0)) / self.scale)

    @cached_property
    def _period_means(self) -> Floats:
        means = pd.DataFrame(self._standardised).groupby(self.period).mean()
        return np.asarray(means.reindex(range(self.periods.count)))
