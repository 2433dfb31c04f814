"""One item, and those who could still do it."""

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.models.base import Forecaster
from swaygraph.serving.explanations import causes
from swaygraph.utils.arrays import cut, rank_within

FRIENDS_NAMED = 3


class AudienceScorer:
    """`users` are those of `everyone` who have neither done nor declined the item.

    The history need not know them, or the item. For an item that has yet to open, the horizon runs
    from its opening.
    """

    def __init__(self, forecaster: Forecaster, item: str, everyone: pd.Index, horizon: int) -> None:
        self._forecaster = forecaster
        history = forecaster.history
        self._item = history.items.index.get_indexer([item])
        opens = int(history.open_window(self._item, 0)[0][0])
        self.as_of, self.horizon = history.as_of, opens - history.as_of + horizon
        user = history.users.index.get_indexer(everyone)
        self.users = everyone[~history.settled(user, self._item.repeat(len(user)))]

    def forecasts(self, users: pd.Index) -> pd.DataFrame:
        """Each user's `probability`, and how many of their `friends` have done the item."""
        pairs = self._pairs(users)
        chance = np.zeros(len(pairs))
        for rows in cut(1 + pairs.count, exposures.BLOCK / 4):
            chance[rows] = self._forecaster.probability(pairs.take(rows), self.horizon)
        return pd.DataFrame({"probability": chance, "friends": pairs.count}, users)

    def ranked(self, users: pd.Index) -> pd.DataFrame:
        """The forecasts, likeliest first. Equal ones go by `friends`, and then as given."""
        rows = self.forecasts(users)
        return rows.iloc[np.lexsort((-rows["friends"], -rows["probability"]))]

    def reasons(self, users: pd.Index) -> pd.DataFrame:
        """Each user's `own_habits`, and their weightiest friends with the contribution of each."""
        own, friends = causes(self._forecaster, self._pairs(users), self.horizon)
        table, place = pd.DataFrame({"own_habits": own}), rank_within(friends["pair"].to_numpy())
        for number in range(1, FRIENDS_NAMED + 1):
            nth = friends[place + 1 == number].set_index("pair").reindex(table.index)
            table[f"friend_{number}"] = nth["user"]
            table[f"contribution_{number}"] = nth["contribution"]
        return table.set_axis(users)

    def _pairs(self, users: pd.Index) -> Pairs:
        history = self._forecaster.history
        user = history.users.index.get_indexer(users)
        return exposures.of_pairs(history, user, self._item.repeat(len(user)))
