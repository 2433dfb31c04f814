"""Features of distance: how near an item is to where a user goes and lives."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.models.sway.features.activity import fading
from swaygraph.models.sway.features.timeline import Timeline, first_visits
from swaygraph.models.sway.sparse import Rows, capped_rows
from swaygraph.utils.arrays import Floats, Ints, Keys, find, lookup, mix
from swaygraph.utils.jit import kernel

_EARTH_KM = 6371.0
_REACHES = np.array([0.15, 1.0, 6.0, 50.0])  # km
_MOST_PLACES = 100
_LATEST_VISITS = 5
_GRIDS = 3  # staggered, so that an item at a cell's edge is not cut off from its neighbours
_UNKNOWN_KM = 300.0

GEO_FEATURES = "visits_within:4 nearest_visit latest_within:4 nearest_latest from_home crowd:4"


class Places(NamedTuple):
    """The points of `items` and `homes`, and the items that each user has `visited` most, and last.

    By sorted `cell` of the map, `crowd` counts the first actions there. Being near counts for less
    where much else is near too.
    """

    items: Floats
    homes: Floats
    visited: Rows
    visited_last: Rows
    cell: Keys
    crowd: Floats

    @classmethod
    def of(cls, timeline: Timeline, history: History, horizon: int) -> Self:
        items, (user, item, time) = _points(history.items), history.actions
        placed, first = ~np.isnan(items[:, 0]), first_visits(history)
        located = placed[item]

        def heaviest(weight: Floats, most: int, power: float) -> Rows:
            habit = np.add.reduceat(weight, first)[located] ** power
            return capped_rows(user[located], item[located], history.n_users + 1, habit, most)

        trend = np.bincount(item, 0.03 + fading(history, time, horizon), len(items))[placed]
        grids = [np.unique(keys, return_inverse=True) for keys in _grids(items[placed])]
        cell = np.concatenate([keys for keys, _ in grids])
        crowd = np.concatenate([np.bincount(row, trend) for _, row in grids], dtype=np.float32)
        order = np.argsort(cell)
        return cls(
            items,
            _points(history.users),
            heaviest(0.03 + fading(history, history.visits.time, horizon), _MOST_PLACES, 0.5),
            heaviest(timeline.latest(_LATEST_VISITS), 3 * _LATEST_VISITS, 1),
            cell[order],
            crowd[order],
        )


class GeoFeatures:
    def __init__(self, places: Places, history: History, at: Positions) -> None:
        self._places, self._at, self._items = places, at, _points(history.items)
        placed = ~np.isnan(self._items[:, 0])
        self._crowds = np.zeros((len(placed), len(_REACHES)), np.float32)
        # Where no item has a place, every pair is like that of two strangers.
        self._nowhere: Floats | None = None
        if placed.any():
            cells = _grids(self._items[placed])
            crowds = lookup(places.crowd, find(places.cell, cells.ravel()), 0)
            self._crowds[placed] = crowds.reshape(len(_REACHES), _GRIDS, -1).mean(axis=1).T
        else:
            unknown = np.full(1, -1, np.int32)
            self._nowhere = np.column_stack(self.features(unknown, unknown))[0]

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        if self._nowhere is not None:
            return [np.broadcast_to(self._nowhere, (len(user), len(self._nowhere)))]
        items, homes, most, last = self._places[:4]
        user, here = self._at.users[user], self._items[item]
        near = (_nearness(rows, items, user % len(homes), here, _REACHES) for rows in (most, last))
        from_home = np.linalg.norm(homes[user] - here, axis=1)
        return [
            *(np.log(shares + 1e-3) for shares in near),
            np.log(np.nan_to_num(from_home, nan=_UNKNOWN_KM) + 0.1),
            np.log(self._crowds[item] + 0.1),
        ]


def cells_of(points: Floats, km: Floats, shift: Floats) -> Keys:
    """[grids, points]: a key for the cube of each grid that holds each point."""
    corner = np.floor(points.T[:, None] / km[:, None] + shift[:, None]).astype(np.int64)
    return mix(np.arange(len(km))[:, None], *corner)


def _grids(points: Floats) -> Keys:
    shifts = np.arange(_GRIDS) / _GRIDS
    return cells_of(points, np.repeat(2 * _REACHES, _GRIDS), np.tile(shifts, len(_REACHES)))


def _points(rows: pd.DataFrame) -> Floats:
    """Kilometres from the centre of the earth, with NaN for no place and in an extra last row."""
    latitude, longitude = (
        np.radians(np.append(rows[c].to_numpy(), np.nan)) for c in ("latitude", "longitude")
    )
    ring = np.cos(latitude)
    axes = ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)
    return np.asarray(_EARTH_KM * np.column_stack(axes))


@kernel
def _nearness(places: Rows, points: Floats, user: Ints, asked: Floats, reaches: Floats) -> Floats:
    """The share of the user's visits within about each reach; and the km to the nearest."""
    result = np.zeros((len(user), len(reaches) + 1), np.float32)
    inverse = 1 / reaches**2
    for pair in range(len(user)):
        here = asked[pair]
        first, end = places.start[user[pair]], places.start[user[pair] + 1]
        if np.isnan(here[0]) or first == end:
            result[pair, -1] = _UNKNOWN_KM
            continue
        nearest, total = np.inf, 0.0
        for place in range(first, end):
            there, weight = points[places.column[place]], places.value[place, 0]
            square = (
                (here[0] - there[0]) ** 2 + (here[1] - there[1]) ** 2 + (here[2] - there[2]) ** 2
            )
            nearest = min(nearest, square)
            total += weight
            for k in range(len(reaches)):
                result[pair, k] += weight / (1 + square * inverse[k]) ** 2
        for k in range(len(reaches)):
            result[pair, k] /= total
        result[pair, -1] = np.sqrt(nearest) + 0.01
    return result
