"""The baseline that knows no friends: item-to-item similarity, times trend, times the user's taste
for the item's category, venue and attributes, which is all that there is to go on for a new event.

Each factor is raised to a power, and the powers are fitted on the latest window.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.history.sampling import sample_outcomes
from swaygraph.history.trends import recent_activity
from swaygraph.history.windows import latest_window
from swaygraph.models.adoption_curve import AdoptionCurve
from swaygraph.models.base import Config, Horizon, Model, SubgraphForecaster
from swaygraph.models.baselines import DatedForecaster
from swaygraph.models.sway.features.counts import Counts, group_totals
from swaygraph.models.sway.sparse import (
    Rows,
    as_matrix,
    capped_rows,
    nearest,
    product_at,
    rows_of,
    some_rows,
)
from swaygraph.schema.tables import ATTRIBUTE
from swaygraph.snapshot import Excerpt, Snapshot, WithoutTies
from swaygraph.utils.array_files import flattened, nested
from swaygraph.utils.arrays import Array, Floats, Ints, Keys, find, keys_of, mix

_SIMILAR_ITEMS = 100
_COMPARED = 100  # the latest items of a user, and the latest users of an item
_RETRIEVED = 200
_FAINT = 1e-3  # a similarity that says little more than none
_SAMPLE = 100_000
# The powers before any evidence, in the order of `factors`, and how many actions they are worth.
_PRIOR, _PRIOR_PER_GROUPING = [0, 0, 0, 0.5, 0, 0, 0.7, 0, 0.6, 0.2], [0.3, 0.3, 0.3]
_PRIOR_STRENGTH = 10


class Recommender(Model[Config]):
    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        from sklearn.linear_model import PoissonRegressor

        history = snapshot.history()
        groupings = _groupings(history.items)
        powers = np.array(_PRIOR + _PRIOR_PER_GROUPING * len(groupings), float)
        self.state = {"scale": np.array(horizon), "groupings": np.array(groupings, str)}
        self.state["powers"] = powers
        if not history.recorded:
            return
        start, end = latest_window(history, horizon)
        past = WithoutTies(snapshot.earlier(start))
        outcomes = sample_outcomes(past.history(), history, end - start, _SAMPLE, self.seed)
        if not outcomes.label.any():
            return
        forecaster = self.forecaster(past)
        factors, base = forecaster.factors(outcomes.pairs)
        days = forecaster.open_days(outcomes.pairs, outcomes.with_seats(end - start))
        expected = days * np.exp(base + factors @ powers) + 1e-30
        level = outcomes.weight @ outcomes.label / (outcomes.weight @ expected)
        expected *= level
        alpha = _PRIOR_STRENGTH / (outcomes.weight @ expected)
        found = PoissonRegressor(alpha=alpha, solver="newton-cholesky")
        found.fit(factors[:, 1:], outcomes.label / expected, outcomes.weight * expected)
        powers += np.append(found.intercept_ + np.log(level), found.coef_)

    def forecaster(self, snapshot: Snapshot) -> "_Forecaster":
        history = snapshot.history()
        tables = _Tables.of(history, float(self.state["scale"]), self.state["groupings"].tolist())
        return _Forecaster(self, snapshot, tables, Positions.in_itself(history))

    def reopened(self, arrays: Mapping[str, Array]) -> SubgraphForecaster:
        tables = nested(_Tables, arrays)
        return lambda history, at: _Forecaster(self, Excerpt(history, pd.Series), tables, at)


class _Tables(NamedTuple):
    """Groups are numbered by their sorted keys. Tables by user or group have a row for -1."""

    curve: AdoptionCurve
    habits: Rows  # users' items: all alike, and by how recent they are
    similar: Rows
    activity: Floats  # a user's actions over the mean: lately, and ever
    group_keys: Keys
    tastes: Counts  # a user's recent actions in a group
    group_actions: Floats  # those of the mean user
    group_appeal: Floats  # the actions on one of a group's items, over those on any

    @classmethod
    def of(cls, history: History, scale: float, groupings: list[str]) -> Self:
        (user, item, time), users, items = history.actions, history.n_users, history.n_items
        lately = np.exp((time - history.as_of) / (3 * scale))
        of_user, of_item = np.diff(history.action_start), np.diff(history.cascade_start)
        # Busy users and common items are weak signs of likeness.
        weight = (1 + 1e-3 * lately) / np.sqrt(of_user[user])
        adopters = capped_rows(item, user, items, weight / np.sqrt(of_item[item]), _COMPARED)
        done = capped_rows(user, item, users, 1 + 1e-3 * lately, _COMPARED)
        rarity = ((of_item + 1) ** -0.25).astype(np.float32)
        recent = recent_activity(history, scale)[0]
        shares = (w / np.bincount(user, w + 1e-9)[user] for w in (np.ones(len(user)), lately))
        activity = np.pad(np.stack([recent, of_user], axis=1), [(0, 1), (0, 0)])

        keys = _group_keys(history.items, groupings)
        group_keys = np.unique(keys[keys > 0])
        group = _numbers(group_keys, keys)
        grouping, row = np.nonzero(group[:, item] >= 0)
        acted_in = group[grouping, item[row]]
        weights = lately[row], 1 / of_item[item[row]], np.ones(len(row))
        recent_actions, begun, actions = group_totals(acted_in, len(group_keys), *weights).T
        usual = (len(user) + 1) / (np.count_nonzero(of_item) + 1)
        return cls(
            curve=AdoptionCurve.of(history),
            habits=rows_of(user, item, users, *shares),
            similar=nearest(adopters, done, rarity, _SIMILAR_ITEMS),
            activity=activity / (activity.mean(axis=0) + 1e-9),
            group_keys=group_keys,
            tastes=Counts.of(user[row], acted_in, lately[row]),
            group_actions=recent_actions / (users + 1),
            group_appeal=(actions / usual + 3) / (begun + 3),
        )


class _Forecaster(DatedForecaster):
    calibrated_by_exposure = False  # or it would not be blind to friends

    def __init__(
        self, model: Recommender, snapshot: Snapshot, tables: _Tables, at: Positions
    ) -> None:
        super().__init__(model, snapshot, tables.curve)
        self._tables, self._at, scale = tables, at, float(model.state["scale"])
        keys = _group_keys(self.history.items, model.state["groupings"].tolist())
        self._groups = _numbers(tables.group_keys, keys)
        self._trends = np.log([self.popularity(scale * times) for times in (1, 0.2, 12)])
        self._catalogues: dict[int, _Catalogue] = {}
        self._new = np.append(np.diff(self.history.cascade_start), 0) == 0

    def arrays(self) -> dict[str, Array]:
        return flattened(self._tables)

    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        factors, base = self.factors(pairs)
        return np.asarray(base + factors @ self.model.state["powers"])

    def factors(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """The logarithm of each pair's factors, and of a rate that they all multiply."""
        tables, user, item = self._tables, self._at.users[pairs.user], pairs.item
        activity, usual = tables.activity[user].T, np.log(tables.curve.mean)
        similarity = product_at(tables.habits, tables.similar, user, self._at.items[item]).T
        factors = [np.ones(len(user)), self._dated[item], self._new[item]]
        factors += [*(self._trends[:, item] - usual), *np.log(activity + 0.05)]
        factors += [*np.log1p(similarity / _FAINT)]
        for group in self._groups[:, item]:
            mine = tables.tastes.totals(user, group)[:, 0]
            expected = tables.group_actions[group] * activity[1]
            lift = np.log((mine + 0.05) / (expected + 0.05))
            factors += [lift, np.log1p(mine), np.log(tables.group_appeal[group])]
        base = np.full(len(user), usual - np.log(self.history.population + 100))
        return np.stack(factors, axis=1), base

    def retrieve(self, users: Ints, horizon: int) -> tuple[Ints, Ints]:
        """The open items most like a user's own, and the most wanted in the user's groups."""
        if horizon not in self._catalogues:
            self._catalogues[horizon] = self._catalogue(horizon)
        wanted, similar, groups, leaders = self._catalogues[horizon]
        mine, found = as_matrix(some_rows(self._tables.habits, users), len(wanted)), []
        for product in ((mine @ similar).tocoo(), (mine @ groups @ leaders).tocoo()):
            user, item = users[product.row], product.col
            worth = product.data * wanted[item] ** 0.3 * ~self.history.settled(user, item)
            best = capped_rows(product.row, item, len(users), worth, _RETRIEVED)
            found.append((np.repeat(users, np.diff(best.start)), best.column))
        user, item = map(np.concatenate, zip(*found, strict=True))
        return user, item

    def _catalogue(self, horizon: int) -> "_Catalogue":
        items, groups = self.history.n_items, len(self._tables.group_keys)
        anyone = Pairs.unexposed(np.full(items, -1), np.arange(items))
        wanted = np.exp(self._trends[0, :-1]) * self.open_days(anyone, horizon)
        grouping, item = np.nonzero(self._groups[:, :-1] >= 0)
        group = self._groups[grouping, item]
        return _Catalogue(
            wanted,
            as_matrix(self._tables.similar, items),
            csr_array((np.ones(len(item)), (item, group)), (items, groups)),
            as_matrix(capped_rows(group, item, groups, wanted[item], _RETRIEVED // 10), items),
        )


class _Catalogue(NamedTuple):
    """How `wanted` each item is, those `similar` to it, its `groups`, and the groups' `leaders`."""

    wanted: Floats
    similar: csr_array
    groups: csr_array
    leaders: csr_array


def _groupings(items: pd.DataFrame) -> list[str]:
    named = ["category", "venue", *items.columns[items.columns.str.startswith(ATTRIBUTE)]]
    return [name for name in named if _values(items, name).count()]


def _values(items: pd.DataFrame, grouping: str) -> pd.Series:
    """Events at the same coordinates share a venue."""
    if grouping == "venue":
        return (items["latitude"] + 1j * items["longitude"]).where(items["event"])
    return items.get(grouping, pd.Series(None, items.index))


def _numbers(group_keys: Keys, keys: Keys) -> Ints:
    return find(group_keys, keys.ravel()).reshape(keys.shape)


def _group_keys(items: pd.DataFrame, groupings: list[str]) -> Keys:
    """[groupings, items + 1], with 0 for an item that is in no group."""
    keys = np.zeros((len(groupings), len(items) + 1), np.uint64)
    for row, grouping in enumerate(groupings):
        cell, distinct = pd.factorize(_values(items, grouping))
        keys[row, :-1] = np.append(mix(row, keys_of(map(str, distinct))), np.uint64(0))[cell]
    return keys
