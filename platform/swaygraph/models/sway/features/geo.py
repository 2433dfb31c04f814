"""Features of distance: how near an item is to where a user goes and lives."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import History, pair_codes
from swaygraph.history.positions import Positions
from swaygraph.models.sway.features.activity import fading
from swaygraph.models.sway.sparse import Rows, capped_rows
from swaygraph.utils.arrays import Floats, Ints
from swaygraph.utils.jit import kernel

_EARTH_KM = 6371.0
_REACHES = np.array([0.15, 1.0, 6.0, 50.0])  # km
_MOST_PLACES = 100
_UNKNOWN_KM = 300.0

GEO_FEATURES = "visits_within:4 nearest_visit from_home"


class Places(NamedTuple):
    """The points of `items` and `homes`, and the items that each user has `visited` most."""

    items: Floats
    homes: Floats
    visited: Rows

    @classmethod
    def of(cls, history: History, horizon: int) -> Self:
        items, (user, item, time) = _points(history.items), history.visits
        located = ~np.isnan(items[item, 0])
        weight = 0.03 + fading(history, time[located], horizon)
        codes, row = np.unique(pair_codes(user[located], item[located]), return_inverse=True)
        habit = np.sqrt(np.bincount(row, weight))
        visited = capped_rows(
            codes >> 32, codes & 0xFFFFFFFF, history.n_users + 1, habit, _MOST_PLACES
        )
        return cls(items, _points(history.users), visited)


class GeoFeatures:
    def __init__(self, places: Places, history: History, at: Positions) -> None:
        self._places, self._at, self._items = places, at, _points(history.items)
        # Where no item has a place, every pair is like that of two strangers.
        self._nowhere: Floats | None = None
        if np.isnan(self._items).all():
            unknown = np.full(1, -1, np.int32)
            self._nowhere = np.column_stack(self.features(unknown, unknown))[0]

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        if self._nowhere is not None:
            return [np.broadcast_to(self._nowhere, (len(user), len(self._nowhere)))]
        items, homes, visited = self._places
        user, here = self._at.users[user], self._items[item]
        near = _nearness(visited, items, user % len(homes), here, _REACHES)
        from_home = np.linalg.norm(homes[user] - here, axis=1)
        return [np.log(near + 1e-3), np.log(np.nan_to_num(from_home, nan=_UNKNOWN_KM) + 0.1)]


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
