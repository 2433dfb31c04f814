"""All that a run says about the graph, worked out a block of users at a time."""

import numpy as np
import pandas as pd

from swaygraph import exposures
from swaygraph.arrays import Floats, Ints, rank_within
from swaygraph.exposures import Pairs
from swaygraph.history import History
from swaygraph.models.base import Forecaster
from swaygraph.progress import track
from swaygraph.runs import Part
from swaygraph.times import NEVER
from swaygraph.trends import recent_activity

ITEMS_PER_USER = 10
USERS_PER_EVENT = 100
TRENDING = 25
EVENT_PAIRS = 5_000_000


def predict_all(
    forecaster: Forecaster, horizon: int, everyone: pd.Index, communities: pd.Series
) -> Part:
    """`everyone` also has the users of whom the history knows nothing."""
    influences = influence_table(forecaster, horizon)
    users = pd.DataFrame(
        {
            "community": communities.astype("Int64").reindex(everyone),
            "influence": influences.groupby("source")["probability"].sum(),
            "susceptibility": influences.groupby("target")["probability"].mean(),
        },
        index=everyone.rename("user"),
    ).fillna({"influence": 0.0, "susceptibility": 0.0})
    return Part(users.reset_index(), influences, forecast_table(forecaster, horizon, everyone))


def influence_table(forecaster: Forecaster, horizon: int) -> pd.DataFrame:
    """A row per live tie and direction, in the order of the targets."""
    history = forecaster.history
    exposed, adopted = np.zeros((2, len(history.live)), dtype=np.int64)
    for pairs in exposures.in_blocks(history):
        np.add.at(exposed, pairs.tie, 1)
        np.add.at(adopted, pairs.tie[pairs.adopted[pairs.pair] < NEVER], 1)
    ids = history.users.index
    ends = pd.DataFrame({"source": ids[history.ties.source], "target": ids[history.ties.target]})
    estimates = forecaster.edges(horizon).reindex(columns=["probability", "low", "high", "delay"])
    table = ends.join(estimates).assign(exposures=exposed, adoptions=adopted)
    return table[history.live].reset_index(drop=True)


def forecast_table(forecaster: Forecaster, horizon: int, everyone: pd.Index) -> pd.DataFrame:
    """Each user's likeliest items and each upcoming event's likeliest users, by user."""
    history = forecaster.history
    candidates = _Candidates(history, horizon)

    def scored(pairs: Pairs) -> pd.DataFrame:
        chance = forecaster.probability(pairs, horizon)
        columns = {"user": pairs.user, "item": pairs.item, "probability": chance}
        return pd.DataFrame(columns).assign(trend=candidates.trend[pairs.item])

    newcomer = scored(Pairs.unexposed(np.full(len(candidates.trending), -1), candidates.trending))
    favourites, audiences = [newcomer[:0]], newcomer[:0]
    blocks = exposures.user_blocks(history, per_user=candidates.per_user)
    for users in track(blocks, "forecasting"):
        personal, invited = map(scored, candidates.of(users))
        favourites.append(_best(personal, "user", ITEMS_PER_USER))
        for_events = personal[candidates.upcoming[personal["item"]]]
        audiences = _best(pd.concat([audiences, for_events, invited]), "item", USERS_PER_EVENT)

    known = pd.concat([*favourites, audiences]).drop_duplicates(["user", "item"])
    known["user"] = history.users.index[known["user"]]
    strangers = everyone.difference(history.users.index).to_frame(index=False, name="user")
    usual = _best(newcomer, "user", ITEMS_PER_USER).drop(columns="user")
    table = pd.concat([known, strangers.merge(usual, how="cross")]).drop(columns="trend")
    item = table["item"].to_numpy()
    table = table.assign(
        item=history.items.index[item], until=history.open_window(item, horizon)[1]
    )
    return table.sort_values("user", kind="stable", ignore_index=True)


class _Candidates:
    """The pairs worth scoring: users times items is far too many."""

    def __init__(self, history: History, horizon: int) -> None:
        self._history = history
        activity, self.trend = recent_activity(history, horizon)
        self._open = history.open_items(horizon)
        self.trending = _top(np.flatnonzero(self._open), self.trend, TRENDING)
        dated = history.items["event"] & (history.items["starts"] < NEVER)
        self.upcoming = self._open & dated.to_numpy()
        self._events = np.setdiff1d(np.flatnonzero(self.upcoming), self.trending)
        # With very many events and users, the less active are scored only where friends are going.
        most = max(EVENT_PAIRS // max(len(self._events), 1), 10 * USERS_PER_EVENT)
        self._invited = np.zeros(history.n_users, dtype=bool)
        self._invited[_top(np.arange(history.n_users), activity, most)] = True
        self.per_user = TRENDING + len(self._events) * self._invited

    def of(self, users: slice) -> tuple[Pairs, Pairs]:
        """Items that friends did or that are trending; and the other upcoming events."""
        exposed = exposures.of_users(self._history, users)
        everyone = np.arange(users.start, users.stop)
        exposed = self._undecided(exposed.take(self._open[exposed.item]))
        trending = self._unexposed(everyone, self.trending)
        events = self._unexposed(everyone[self._invited[users]], self._events)
        return Pairs.concat([exposed, trending]), events

    def _unexposed(self, users: Ints, items: Ints) -> Pairs:
        grid = np.repeat(users, len(items)), np.tile(items, len(users))
        pairs = exposures.of_pairs(self._history, *grid)
        return self._undecided(pairs.take(pairs.count == 0))

    def _undecided(self, pairs: Pairs) -> Pairs:
        return pairs.take(~self._history.settled(pairs.user, pairs.item))


def _top(rows: Ints, score: Floats, count: int) -> Ints:
    return rows[np.argsort(-score[rows], kind="stable")[:count]]


def _best(scored: pd.DataFrame, per: str, count: int) -> pd.DataFrame:
    """The likeliest rows for each user or item. The trend settles equal forecasts."""
    group = scored[per].to_numpy()
    order = np.lexsort((-scored["trend"], -scored["probability"], group))
    return scored.iloc[order[rank_within(group[order]) < count]]
