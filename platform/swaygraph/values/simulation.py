"""People whose values follow bounded confidence, with thresholds that are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.utils.arrays import Floats, Ints, rank_within
from swaygraph.values.panel import Panel
from swaygraph.values.periods import HALF_YEAR, calendar
from swaygraph.values.text import DIMENSIONS

_CONTACTS = 5
_CIRCLE = 12
_NEIGHBOURHOOD = 60


class Egos(NamedTuple):
    scores: pd.DataFrame
    interactions: pd.DataFrame
    thresholds: pd.Series

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"scores": self.scores, "interactions": self.interactions}

    def shuffled(self, seed: int = 0) -> "Egos":
        """The same scores, with contacts who had nothing to do with them."""
        others = np.random.default_rng(seed).permutation(self.interactions["other"])
        rows = self.interactions.assign(other=others)
        return self._replace(interactions=rows[rows["user"] != rows["other"]])

    def panel(self) -> Panel:
        """What the graph would give back, with no server."""
        starts = pd.DatetimeIndex(self.scores["time"].unique())
        scores, contacts = (
            rows.assign(period=starts.get_indexer(rows["time"])) for rows in self.tables.values()
        )
        contacts = contacts.assign(rank=contacts.groupby(["user", "period"]).cumcount())
        return Panel(
            scores.set_index(["user", "period", "dimension"])["score"].unstack(),
            contacts.rename(columns={"other": "friend"}),
            calendar(starts.as_unit("ms").asi8, HALF_YEAR),
        )


def simulate_egos(
    users: int | Sequence[str] = 600,
    periods: int = 8,
    *,
    noise: float = 0.01,
    mu: float = 0.4,
    in_turn: bool = False,
    start: str = "2020-01-01",
    seed: int = 0,
) -> Egos:
    """Half-yearly scores from `start` on, with thresholds from 0.1 to 0.6 and `noise` in measuring.

    Each period, everyone turns to five of their dozen acquaintances, and moves toward the mean of
    those within their threshold; or, with `in_turn`, toward each of them, one after another.
    """
    rng = np.random.default_rng(seed)
    ids = pd.Index([f"u{number}" for number in range(users)] if isinstance(users, int) else users)
    users = len(ids)
    thresholds = rng.uniform(0.1, 0.6, users)
    neighbourhood = np.arange(users) // _NEIGHBOURHOOD
    outlook = rng.uniform(0, 0.2, (neighbourhood[-1] + 1, len(DIMENSIONS)))
    values: Floats = outlook[neighbourhood] + rng.uniform(0, 0.8, (users, len(DIMENSIONS)))
    circles = _circles(neighbourhood, rng)
    scores, interactions = [], []
    for time in pd.date_range(start, periods=periods, freq="6MS", tz="UTC"):
        measured = pd.DataFrame(rng.normal(values, noise), ids, list(DIMENSIONS))
        rows = measured.rename_axis(index="user", columns="dimension").stack()
        scores.append(rows.reset_index(name="score").assign(time=time))
        contacts = rng.permuted(circles, axis=1)[:, :_CONTACTS]
        pairs = {"user": ids.repeat(contacts.shape[1]), "other": ids[contacts.ravel()]}
        interactions.append(pd.DataFrame(pairs).assign(time=time))
        values = _step(values, contacts, thresholds[:, None], mu, in_turn)
        values += rng.normal(0, noise, values.shape)
    tables = (pd.concat(parts, ignore_index=True) for parts in (scores, interactions))
    return Egos(next(tables), next(tables), pd.Series(thresholds, ids))


def _circles(neighbourhood: Ints, rng: np.random.Generator) -> Ints:
    """Distinct others from each person's own neighbourhood; the last may reach into the first."""
    users, place = len(neighbourhood), rank_within(neighbourhood)[:, None]
    size = min(users, _NEIGHBOURHOOD)
    ahead = rng.permuted(np.tile(np.arange(1, size), (users, 1)), axis=1)[:, :_CIRCLE]
    return np.asarray((neighbourhood[:, None] * _NEIGHBOURHOOD + (place + ahead) % size) % users)


def _step(values: Floats, contacts: Ints, thresholds: Floats, mu: float, in_turn: bool) -> Floats:
    if in_turn:
        moved = values
        for contact in contacts.T:
            gap = values[contact] - moved
            moved = moved + mu * gap * (np.abs(gap) < thresholds)
        return moved
    gaps = values[contacts.T] - values
    within = np.abs(gaps) < thresholds
    return np.asarray(values + mu * (gaps * within).sum(axis=0) / within.sum(axis=0).clip(min=1))
