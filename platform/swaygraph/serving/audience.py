"""One item, and those who could still do it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.models.base import Forecaster
from swaygraph.serving.explanations import causes
from swaygraph.times import DAY, NEVER
from swaygraph.utils.arrays import Floats, Ints, lookup, rank_within

FRIENDS_NAMED = 3


class Terms(NamedTuple):
    """The `days` of the horizon in which an item is open, its `seats` left, and its `price`."""

    days: float
    seats: float
    price: float


class AudienceScorer:
    """`users` are those of `everyone` who have neither done nor declined the item.

    `user` and `item` are their pairs' numbers. For an item that opens only after the horizon, when
    every chance would be 0, the horizon runs from its opening.
    """

    def __init__(
        self, forecaster: Forecaster, everyone: pd.Index, user: Ints, item: Ints, horizon: int
    ) -> None:
        self._forecaster, history = forecaster, forecaster.history
        wait = int(history.open_window(item[:1], 0)[0].max(initial=history.as_of)) - history.as_of
        self.horizon = horizon if wait < horizon else wait + horizon
        self.closes = int(lookup(history.closes, item[:1], NEVER).min(initial=NEVER))
        self._the_item = item[:1]
        undecided = ~history.settled(user, item)
        self.users, self._user, self._item = everyone[undecided], user[undecided], item[undecided]

    def forecasts(self) -> pd.DataFrame:
        """Each user's `probability`, and how many of their `friends` have done the item."""
        chance = self._forecaster.chances(self._user, self._item, self.horizon)
        pairs = exposures.of_pairs(self._forecaster.history, self._user, self._item)
        return pd.DataFrame({"probability": chance, "friends": pairs.count}, self.users)

    def demand(self) -> Floats:
        """Each user's chance, if there were room for all."""
        pairs = exposures.of_pairs(self._forecaster.history, self._user, self._item)
        return self._forecaster.demand(pairs, self.horizon)

    def terms(self) -> Terms:
        history, item = self._forecaster.history, self._the_item
        start, end = history.open_window(item, self.horizon)
        seats = lookup(history.seats_left, item, np.inf)
        price = lookup(history.items["price"].to_numpy(), item, np.nan)
        return Terms(*(float(x.max(initial=0)) for x in ((end - start) / DAY, seats, price)))

    def ranked(self) -> pd.DataFrame:
        """The forecasts, likeliest first. Equal ones go by `friends`, and then as given."""
        rows = self.forecasts()
        return rows.iloc[np.lexsort((-rows["friends"], -rows["probability"]))]

    def with_reasons(self, forecasts: pd.DataFrame) -> pd.DataFrame:
        """Adds each user's `own_habits`, and their weightiest friends with what each adds."""
        # With no active friend, all of a forecast is the user's own.
        exposed = forecasts.index[forecasts["friends"] > 0]
        rows = self.users.get_indexer(exposed)
        pairs = exposures.of_pairs(self._forecaster.history, self._user[rows], self._item[rows])
        own, friends = causes(self._forecaster, pairs, self.horizon)
        table, place = pd.DataFrame({"own_habits": own}), rank_within(friends["pair"])
        for number in range(1, FRIENDS_NAMED + 1):
            nth = place + 1 == number
            for column, name in (("user", "friend"), ("contribution", "contribution")):
                table[f"{name}_{number}"] = pd.Series(friends[column][nth], friends["pair"][nth])
        joined = forecasts.join(table.set_axis(exposed))
        return joined.fillna({"own_habits": joined["probability"]})
