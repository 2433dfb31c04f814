"""All that a run says about the graph, worked out a block of users at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph import exposures, threads
from swaygraph.arrays import Floats, Ints, rank_within, sort_order
from swaygraph.candidates import USERS_PER_EVENT, Candidates
from swaygraph.exposures import Pairs
from swaygraph.jit import kernel
from swaygraph.models.base import Forecaster
from swaygraph.progress import track
from swaygraph.runs import Part
from swaygraph.times import NEVER

ITEMS_PER_USER = 10


class Predictions(NamedTuple):
    """`numbered` has positions in `users` and `items` for ids, which take far less memory."""

    numbered: Part
    users: pd.Index
    items: pd.Index

    def parts(self) -> Iterator[Part]:
        return map(self._named, self.numbered.split())

    def whole(self) -> Part:
        return self._named(self.numbered)

    def _named(self, part: Part) -> Part:
        ids = {"user": self.users, "source": self.users, "target": self.users, "item": self.items}
        return Part(*(t.assign(**{c: ids[c].take(t[c]) for c in ids if c in t}) for t in part))


def predict_all(
    forecaster: Forecaster, horizon: int, everyone: pd.Index, communities: pd.Series
) -> Predictions:
    """`everyone`, in sorted order, also has the users of whom the history knows nothing."""
    history = forecaster.history
    position = np.flatnonzero(everyone.isin(history.users.index)).astype(np.int32)
    strangers = np.setdiff1d(np.arange(len(everyone)), position, assume_unique=True)
    forecasts, tallies = _forecasts(forecaster, horizon, position, strangers)

    estimates = forecaster.edges(horizon).reindex(columns=["probability", "low", "high", "delay"])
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


def _forecasts(
    forecaster: Forecaster, horizon: int, position: Ints, strangers: Ints
) -> tuple[pd.DataFrame, dict[str, Ints]]:
    """Each user's likeliest items and each upcoming event's likeliest users, by user.

    Going through every exposure also gives each tie's tallies.
    """
    history = forecaster.history
    candidates = Candidates(history, horizon)
    tallies = {name: np.zeros(len(history.live), np.int64) for name in ("exposures", "adoptions")}

    def asked(users: slice) -> tuple[Pairs, Pairs]:
        exposed = exposures.of_users(history, users)
        np.add.at(tallies["exposures"], exposed.tie, 1)
        np.add.at(tallies["adoptions"], exposed.tie[(exposed.adopted < NEVER)[exposed.pair]], 1)
        return candidates.of(users, exposed)

    def scored(pairs: Pairs) -> pd.DataFrame:
        chance = forecaster.probability(pairs, horizon) if len(pairs) else np.zeros(0)
        return pd.DataFrame({"user": pairs.user, "item": pairs.item, "probability": chance})

    def best(rows: pd.DataFrame, per: str, count: int) -> pd.DataFrame:
        """The likeliest rows for each user or item. The trend settles equal forecasts."""
        group, trend = rows[per].to_numpy(), candidates.trend[rows["item"]]
        order = np.lexsort((-trend, -rows["probability"], group))
        return rows.iloc[order[rank_within(group[order]) < count]]

    newcomer = scored(Pairs.unexposed(np.full(len(candidates.trending), -1), candidates.trending))
    favourites, audiences = [], newcomer[:0]
    blocks = exposures.user_blocks(history, per_user=candidates.per_user)
    for block in track(threads.mapped(asked, blocks, threads=1), "forecasting", len(blocks)):
        personal, invited = map(scored, block)
        favourites.append(best(_contenders(personal), "user", ITEMS_PER_USER))
        for_events = personal[candidates.upcoming[personal["item"]]]
        audiences = best(pd.concat([audiences, for_events, invited]), "item", USERS_PER_EVENT)

    known = pd.concat([*favourites, audiences])
    if len(audiences):
        known = known.drop_duplicates(["user", "item"])
    usual = best(newcomer, "user", ITEMS_PER_USER).drop(columns="user")
    table = pd.concat(
        [
            known.assign(user=position[known["user"]]),
            pd.DataFrame({"user": strangers}).merge(usual, how="cross"),
        ]
    )
    table = table.iloc[sort_order(table["user"].to_numpy())].reset_index(drop=True)
    return table.assign(until=history.open_window(table["item"].to_numpy(), horizon)[1]), tallies


def _contenders(scored: pd.DataFrame) -> pd.DataFrame:
    """The rows that are at least as likely as their user's tenth, which spares sorting the rest."""
    user, chance = scored["user"].to_numpy(np.int64), scored["probability"].to_numpy(float, True)
    user = user - user.min(initial=np.iinfo(np.int64).max)
    best = np.full((user.max(initial=0) + 1, ITEMS_PER_USER), -np.inf)
    _keep_largest(best, user, chance)
    return scored[chance >= best[user, -1]]


@kernel
def _keep_largest(best: Floats, group: Ints, values: Floats) -> None:
    for row in range(len(group)):
        at = best.shape[1] - 1
        if values[row] > best[group[row], at]:
            while at and best[group[row], at - 1] < values[row]:
                best[group[row], at] = best[group[row], at - 1]
                at -= 1
            best[group[row], at] = values[row]
