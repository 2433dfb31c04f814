"""Every answer about particular users and items, from one run and for one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from swaygraph import times
from swaygraph.history import exposures
from swaygraph.history.history import History, pair_codes
from swaygraph.history.records import TEXT, Records
from swaygraph.models import seat_limits
from swaygraph.models.base import Forecaster
from swaygraph.models.cascades.base import CascadeForecaster
from swaygraph.runs.artifact import Run
from swaygraph.schema.tables import Role
from swaygraph.scoring.turnout import TurnoutModel, open_events
from swaygraph.serving.audience import AudienceScorer
from swaygraph.serving.explanations import as_datetimes, explanation
from swaygraph.serving.run_arrays import RunArrays
from swaygraph.serving.saved_history import Subgraph
from swaygraph.serving.seating import ITEMS_AT_ONCE, Seating
from swaygraph.utils.arrays import Floats, Ints, batches, keys_of, lookup

_SOON = times.HOUR
_NONE = np.zeros(0, np.int64)


class Graph(Protocol):
    """The graph as it is now, without the users and the categories that are left out."""

    def read(self, items: list[str], users: list[str], listed: bool, all_ties: bool) -> Records:
        """At least these users and items, the items' rows, and the ties from their adopters.

        `listed` users are known to be in it. `all_ties` adds those from everyone else.
        """

    def require(self, users: list[str], item: str) -> None:
        """Refuse, with the reason, what is not in it."""

    def everyone(self) -> pd.Index: ...

    def events(self, closing_after: int) -> list[str]: ...

    def attributes(self, role: Role, ids: list[str]) -> Mapping[str, Sequence[str | None]]:
        """A column for each that is declared."""


class Predictor:
    """It answers as of the `present`, or with none, as the run itself did.

    Tastes, habits and the strength of ties come from the run's arrays. The item's own rows, and
    the ties along which they reach the user, are read for each question. So a pair's answer is the
    same in any company, and whoever has been left out is gone from it at once.
    """

    def __init__(
        self, run: Run, arrays: RunArrays, graph: Graph, present: int | None, seating: Seating
    ) -> None:
        self.run, self.arrays, self._graph, self._present = run, arrays, graph, present
        self._seating = seating
        self.as_of = run.as_of if present is None else present

    def horizon(self, given: times.Duration | None) -> int:
        return self.run.horizon if given is None else times.parse_duration(given)

    def predict(
        self, users: list[str], items: list[str], horizon: int, known: bool = False
    ) -> pd.DataFrame:
        """Row for row, with a `note` that says why a chance is 0 or a newcomer's.

        With `known`, an item that is not in the graph, or is left out, gets 0.
        """
        forecaster, history = self._forecaster(users, items)
        user, item = _numbers(history.users, users), _numbers(history.items, items)
        chance = forecaster.chances(user, item, horizon)
        if known:
            chance[item < 0] = 0
        columns = {
            "user": pd.array(users, dtype=TEXT),
            "item": pd.array(items, dtype=TEXT),
            "probability": chance,
            "note": _notes(history, user, item, horizon),
            "as_of": self.dated(len(users)),
        }
        return pd.DataFrame(columns, copy=False)

    def explain(self, user: str, item: str, horizon: int) -> pd.DataFrame:
        forecaster, history, pair = self._on_item([user], item)
        forecast = forecaster.chances(*pair, horizon)[0]
        columns = explanation(forecaster, exposures.of_pairs(history, *pair), horizon, forecast)
        count = len(columns["cause"])
        note = _notes(history, *pair, horizon).repeat(count)
        columns |= {"forecast": np.full(count, forecast), "note": note, "as_of": self.dated(count)}
        return pd.DataFrame(columns, copy=False)

    def chances(
        self, users: list[str], item: str, horizons: Sequence[int], listed: bool = False
    ) -> list[Floats]:
        """For each horizon, the chance of each user."""
        forecaster, _, pairs = self._on_item(users, item, listed)
        return [forecaster.chances(*pairs, horizon) for horizon in horizons]

    def audience(self, everyone: pd.Index, item: str, horizon: int) -> AudienceScorer:
        forecaster, _, pairs = self._on_item(everyone.tolist(), item, listed=True)
        return AudienceScorer(forecaster, everyone, *pairs, horizon)

    def next_adopter(self, everyone: pd.Index, item: str) -> Floats:
        """For each user, the chance that they are the very next to do the item."""
        forecaster, history, (user, number) = self._on_item(everyone.tolist(), item, listed=True)
        # The first hour in which the item is open, if it ever is again.
        opens = int(history.open_window(number[:1], 0)[0].max(initial=self.as_of))
        weight = forecaster.chances(user, number, opens - self.as_of + _SOON)
        if isinstance(forecaster, CascadeForecaster) and (able := weight > 0).any():
            queries = forecaster.timeline.at_present(user[able], number[able])
            scores = forecaster.next_scores(queries)
            weight[able] = np.exp(scores - scores.max())
        return np.asarray(weight / max(weight.sum(), 1e-300))

    def turnout(
        self, item: str, horizons: Sequence[int], at_least: int, group: pd.Index | None = None
    ) -> pd.DataFrame:
        """For each `horizon`, the item's further adopters: among everyone, or in a group."""
        users = (self._graph.everyone() if group is None else group).tolist()
        history = self._subgraph(users, [item], listed=True)
        (at,) = asked = _numbers(history.items, [item])
        if at < 0:
            self._graph.require([], item)
        if group is None and history.items["event"].iloc[at]:
            return self._of_events(history, dict.fromkeys(horizons, asked), at_least)
        forecaster, user = self._seated(history), _numbers(history.users, users)
        chances = ((h, forecaster.chances(user, asked.repeat(len(user)), h)) for h in horizons)
        of_group = TurnoutModel(**self.run.turnout).of_group
        return pd.concat(of_group(history, at, p, at_least).assign(horizon=h) for h, p in chances)

    def upcoming(self, horizons: Sequence[int], at_least: int) -> pd.DataFrame:
        """The same for every event that is open within each horizon."""
        events, parts = self._graph.events(self.as_of), []
        users = self._panel(TurnoutModel(**self.run.turnout).panel)[0]
        for some in batches(max(len(events), 1), ITEMS_AT_ONCE):
            history = self._subgraph(users, events[some], listed=True)
            asked = np.flatnonzero(history.items.index.isin(events[some]))
            items = {h: np.intersect1d(open_events(history, h), asked) for h in horizons}
            parts.append(self._of_events(history, items, at_least))
        return pd.concat(parts).sort_index(kind="stable")

    def dated(self, rows: int) -> ExtensionArray:
        """A column that says what an answer is as of."""
        return as_datetimes(np.full(rows, self.as_of))

    def _on_item(
        self, users: list[str], item: str, listed: bool = False
    ) -> tuple[Forecaster, Subgraph, tuple[Ints, Ints]]:
        forecaster, history = self._forecaster(users, [item], listed)
        user, number = _numbers(history.users, users), _numbers(history.items, [item])
        missing = [] if listed else [users[row] for row in np.flatnonzero(user < 0)]
        if missing or number[0] < 0:
            self._graph.require(missing, item)
        return forecaster, history, (user, number.repeat(len(user)))

    def _forecaster(
        self, users: list[str], items: list[str], listed: bool = False
    ) -> tuple[Forecaster, Subgraph]:
        subgraph = self._subgraph(users, items, listed)
        return self._seated(subgraph), subgraph

    def _seated(self, subgraph: Subgraph) -> Forecaster:
        forecaster = self.arrays.forecaster(subgraph, subgraph.positions)
        if forecaster.seat_limits:
            self._seating.fill(forecaster.seat_limits, subgraph, self._crowd)
        return forecaster

    def _of_events(self, history: Subgraph, items: dict[int, Ints], at_least: int) -> pd.DataFrame:
        """`items` are by horizon."""
        forecaster = self.arrays.forecaster(history, history.positions)
        model, known = TurnoutModel(**self.run.turnout), history.positions.users[:-1] >= 0
        of_events = partial(model.of_events, forecaster, self.arrays.past_sales)
        return pd.concat(of_events(items[h], h, at_least, known).assign(horizon=h) for h in items)

    def _panel(self, size: int) -> tuple[list[str], int]:
        """The users who stand for everyone, and how many newcomers they leave out."""
        saved, users = self.arrays.history, self._graph.everyone()
        if saved.population <= size:
            return users.tolist(), 0
        known = saved.knows(keys := keys_of(users.tolist()))
        users = users[known & seat_limits.in_panel(keys, saved.population, size)]
        return users.tolist(), int(np.count_nonzero(~known))

    def _crowd(self, items: list[str]) -> Forecaster:
        users, strangers = self._panel(seat_limits.PANEL)
        subgraph = self._subgraph(users, items, listed=True)
        forecaster = self.arrays.forecaster(subgraph, subgraph.positions)
        forecaster.strangers = strangers
        forecaster.until_sold_out(_numbers(subgraph.items, items), 0)
        return forecaster

    def _subgraph(self, users: list[str], items: list[str], listed: bool) -> Subgraph:
        saved, all_ties = self.arrays.history, self.arrays.model.sees_inactive_friends
        users, items = list(dict.fromkeys(users)), list(dict.fromkeys(items))
        if self._present is None:
            history = saved.around(keys_of(users), keys_of(items), all_ties)
            return saved.placed(self._still_there(history, users if listed else []), _NONE)
        if all_ties:
            users = list(dict.fromkeys([*users, *saved.derived_friends(keys_of(users))]))
        records = self._graph.read(items, users, listed, all_ties)
        later = records.log.time >= self._present
        answered = pair_codes(records.log.user[later], records.log.item[later])
        history = saved.with_derived_ties(records.up_to(self._present, saved.bulk_hours))
        return self._with_attributes(saved.placed(history, answered))

    def _with_attributes(self, subgraph: Subgraph) -> Subgraph:
        """Of the newcomers. The run's arrays have those of everyone else."""
        new = subgraph.positions.users[:-1] < 0
        ids = subgraph.users.index[new] if new.any() else None
        if ids is None or not (found := self._graph.attributes("users", ids.tolist())):
            return subgraph
        columns = {name: pd.Series(values, ids, TEXT) for name, values in found.items()}
        return replace(subgraph, users=subgraph.users.assign(**columns))

    def _still_there(self, history: History, listed: list[str]) -> History:
        users, items = history.users.index, history.items.index
        known = users.isin(listed)
        now = self._graph.read(items.tolist(), users[~known].tolist(), False, False)
        return history.only(known | users.isin(now.users.index), items.isin(now.items.index))


def _numbers(nodes: pd.DataFrame, ids: list[str]) -> Ints:
    number = dict(zip(nodes.index.tolist(), range(len(nodes)), strict=True))
    return np.fromiter((number.get(name, -1) for name in ids), np.int32, len(ids))


def _notes(history: Subgraph, user: Ints, item: Ints, horizon: int) -> ExtensionArray:
    """The first that holds. A user is new if the run knew nothing of them, or they are left out."""
    start, end = history.open_window(item, horizon)
    new_user, new_item = history.positions.users[user] < 0, history.positions.items[item] < 0
    holds = {
        "already done": history.adoption_time(user, item) < times.NEVER,
        "declined": history.declined(user, item),
        "answered at a later date": history.settled(user, item),
        "sold out": lookup(history.seats_left, item, np.inf) == 0,
        "closed": start == end,
        "new user and item": new_user & new_item,
        "new user": new_user,
        "new item": new_item,
        None: np.ones(len(user), bool),
    }
    first = np.argmax(list(holds.values()), axis=0)
    return pd.array(np.array(list(holds))[first], dtype=TEXT)
