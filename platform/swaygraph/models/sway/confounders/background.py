"""How likely each past action was with no influence at all.

People do what everyone, their community and their friends' friends do, around the time that others
do it. This looks both ways in time, which is what tells it from influence. It counts each other
action as far as that was the person's own idea, and never the action in hand.
"""

from typing import NamedTuple

import numpy as np

from swaygraph.history.history import pair_codes
from swaygraph.models.sway.confounders.timing import (
    ADJUSTED_BANDWIDTHS,
    BANDWIDTHS,
    Clock,
    Smoother,
    busy_spells,
    without_earliness,
)
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.sway.sparse import Rows, product_at, row_totals
from swaygraph.utils.arrays import Floats, Ints, run_starts, sort_order
from swaygraph.utils.jit import kernel

_SOURCES = 4  # anything, everyone, community, friends of friends
_CURVES = 1 + len(BANDWIDTHS) + len(ADJUSTED_BANDWIDTHS)  # the calendar's is the first
_ITEM_SIZES = np.array([1.5, 4, 12])  # other adopters: the fewer, the less their times say
_BURST_BANDWIDTHS = np.array([1.0, 5.0])


def _even(*shape: int) -> Floats:
    return np.full(shape, 1 / shape[-1])


class Mix(NamedTuple):
    """How much each part counts. `times` and `affinity_times` have a row per size of item."""

    sources: Floats = _even(1, _SOURCES)
    times: Floats = _even(len(_ITEM_SIZES) + 1, _CURVES)
    affinity_times: Floats = _even(len(_ITEM_SIZES) + 1, _CURVES)
    spells: Floats = _even(1, 2)
    bursts: Floats = np.full((1, 2 * len(_BURST_BANDWIDTHS)), 0.02)
    scale: Floats = np.ones(1)


class Rates(NamedTuple):
    """For each action, per day. `affinity` is per expected adoption by a pair's affinity."""

    habit: Floats
    bursts: Floats
    affinity: Floats


class Parts(NamedTuple):
    """For each action, a column per part of a Mix."""

    activity: Floats
    sources: Floats
    times: Floats
    item_size: Ints
    spells: Floats
    bursts: Floats
    burst_totals: Floats
    total: float

    def rates(self, mix: Mix) -> Rates:
        spell = _blend(self.spells, mix.spells, self._one_row)
        habit, affinity = (
            spell * _blend(self.times, weights, self.item_size)
            for weights in (mix.times, mix.affinity_times)
        )
        habit *= mix.scale[0] * self.activity * _blend(self.sources, mix.sources, self._one_row)
        return Rates(habit + 1e-30, _blend(self.bursts, mix.bursts, self._one_row), affinity)

    def refitted(self, mix: Mix, credit: Rates) -> Mix:
        """One EM step, given how much of each action is put down to each rate."""

        def step(parts: Floats, weights: Floats, row: Ints, share: Floats) -> Floats:
            found = _credit(parts, weights, row, share) + 0.1
            return np.asarray(found / found.sum(axis=1, keepdims=True))

        one, size = self._one_row, self.item_size
        return Mix(
            step(self.sources, mix.sources, one, credit.habit),
            step(self.times, mix.times, size, credit.habit),
            step(self.times, mix.affinity_times, size, credit.affinity),
            step(self.spells, mix.spells, one, credit.habit + credit.affinity),
            (_credit(self.bursts, mix.bursts, one, credit.bursts) + 0.1) / (self.burst_totals + 10),
            np.array([(credit.habit.sum() + 1) / (self.total + 1)]),
        )

    @property
    def _one_row(self) -> Ints:
        return np.zeros(len(self.activity), np.int8)


class Background:
    def __init__(self, neighborhoods: Neighborhoods) -> None:
        self._neighborhoods = neighborhoods
        self._history = history = neighborhoods.history
        user, item, _ = history.actions
        self._community = np.unique(neighborhoods.community, return_inverse=True)[1].astype(
            np.int32
        )
        order = sort_order(self._community[user], item)
        self._local = np.empty(len(user), np.int32)
        self._local[order] = np.cumsum(run_starts(pair_codes(self._community[user], item)[order]))
        # Neighbours have much the same neighborhoods, which then stay in the cache.
        self._by_community = sort_order(self._community[user]).astype(np.int32)

        clock = Clock(history)
        self._dated, self._calendar = clock.dated, clock.calendar()
        self._fashion = Smoother(clock, item, clock.day, BANDWIDTHS)
        adjusted = without_earliness(history, clock)
        self._adjusted = Smoother(clock, item, adjusted, ADJUSTED_BANDWIDTHS)
        self._nearby = Smoother(clock, self._local, clock.day, _BURST_BANDWIDTHS)
        self._spells = np.stack([np.ones(len(user), "f"), busy_spells(history, clock)], axis=1)

    def parts(self, own: Floats) -> Parts:
        history = self._history
        by_user = np.bincount(history.actions.user, own, history.n_users).astype(float)
        activity = by_user.repeat(np.diff(history.action_start)) - own + 1
        dated = own * self._dated
        return Parts(
            activity,
            self._sources(own, by_user),
            *self._times(dated),
            self._spells,
            *self._bursts(dated, by_user, activity),
            own.sum(),
        )

    def _sources(self, own: Floats, by_user: Floats) -> Floats:
        history, neighborhoods = self._history, self._neighborhoods
        user, item, _ = history.actions
        sources = np.empty((len(user), _SOURCES), np.float32)
        sources[:, 0] = 1 / max(history.n_items, 1)

        def add(source: int, count: Floats, total: Floats, otherwise: int) -> None:
            _add_share(sources, source, history.action_start, count.astype("f"), total, otherwise)

        add(1, np.bincount(item, own)[item] - own, own.sum() - by_user, 0)
        others = np.bincount(self._community, by_user)[self._community] - by_user
        add(2, np.bincount(self._local, own)[self._local] - own, others, 1)
        done = Rows(history.action_start, item, own.astype(np.float32)[:, None])
        count = product_at(neighborhoods.friends_of_friends, done, user, item, self._by_community)[
            :, 0
        ]
        add(
            3, count, row_totals(neighborhoods.friends_of_friends, by_user)[:-1, 0].astype(float), 2
        )
        return sources

    def _times(self, own: Floats) -> tuple[Floats, Ints]:
        item, times = self._history.actions.item, np.empty((len(own), _CURVES), np.float32)
        self._fashion.densities(own, times[:, 1 : 1 + len(BANDWIDTHS)])
        self._adjusted.densities(own, times[:, 1 + len(BANDWIDTHS) :])
        others = np.maximum(np.bincount(item, own)[item] - own, 0).astype(np.float32)
        times[:, 0] = others * self._calendar
        times += 0.05 * self._calendar[:, None]
        times /= others[:, None] + 0.05
        sizes = np.diff(self._history.cascade_start)[item] - 1
        return times, np.searchsorted(_ITEM_SIZES, sizes).astype(np.int8)

    def _bursts(self, own: Floats, by_user: Floats, activity: Floats) -> tuple[Floats, Floats]:
        """A community's other actions on the item nearby in time: all, and those in a crowd."""
        community = self._community[self._history.actions.user]
        bursts = np.empty((len(own), 2, len(_BURST_BANDWIDTHS)), np.float32)
        self._nearby.densities(own, bursts[:, 0])
        # It takes at least two others to make a crowd. An action is a part of those around it.
        near = bursts[:, 0, 0]
        bursts[:, 1] = bursts[:, 0] * np.clip(near - 0.5, 0, 1)[:, None]
        crowded = own * np.clip(near + own / 4 - 0.5, 0, 1)
        members = np.bincount(self._community)[community]
        share = (
            activity / (np.bincount(self._community, by_user)[community] + 1) + 1 / members
        ) / 2
        bursts *= share[:, None, None]
        room = 1 - (np.bincount(self._local, share)[self._local] + share).clip(max=2) / 2
        totals = np.repeat([own @ room, crowded @ room], len(_BURST_BANDWIDTHS))
        return bursts.reshape(len(own), 2 * len(_BURST_BANDWIDTHS)), totals


@kernel
def _blend(parts: Floats, weights: Floats, row: Ints) -> Floats:
    blend = np.zeros(len(parts))
    for action in range(len(parts)):
        for part in range(parts.shape[1]):
            blend[action] += parts[action, part] * weights[row[action], part]
    return blend


@kernel
def _credit(parts: Floats, weights: Floats, row: Ints, share: Floats) -> Floats:
    credit, scale = np.zeros_like(weights), share / (_blend(parts, weights, row) + 1e-30)
    for action in range(len(parts)):
        for part in range(parts.shape[1]):
            credit[row[action], part] += scale[action] * parts[action, part]
    return credit * weights


@kernel
def _add_share(
    sources: Floats, source: int, start: Ints, count: Floats, total: Floats, otherwise: int
) -> None:
    """Each item's share of a neighborhood's actions. An empty one hands over to a wider."""
    for user in range(len(total)):
        rest = total[user]
        # An item that the user did could only have been done during about half of its time.
        for action in range(start[user], start[user + 1]):
            rest -= count[action] / 2
        for action in range(start[user], start[user + 1]):
            share = max(count[action], 0) + sources[action, otherwise]
            sources[action, source] = share / (max(rest, 0) + 1)
