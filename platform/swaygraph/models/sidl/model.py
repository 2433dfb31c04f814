"""What all SIDL variants share. They differ only in `groups` and `signals`."""

from abc import abstractmethod
from copy import copy
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.shards import Shard, divide, exposure_bounds, with_influencers
from swaygraph.history.workers import ReadAround, Workers
from swaygraph.models.base import Config, Forecaster, Horizon, Model
from swaygraph.models.classifier import Classifier
from swaygraph.models.devices import find_device
from swaygraph.models.sidl import state_tables
from swaygraph.models.sidl.config import PAPER, SidlConfig
from swaygraph.models.sidl.examples import ExposureCounts, balanced_examples, with_unexposed
from swaygraph.models.sidl.inputs import Inputs
from swaygraph.models.sidl.networks import Networks
from swaygraph.models.sidl.rates import Population
from swaygraph.models.sidl.signals import Signals, any_friend, friends
from swaygraph.snapshot import Snapshot
from swaygraph.utils.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    Keys,
    find,
    lookup,
    mix,
    offsets,
    take,
)
from swaygraph.utils.progress import track

POOLED = -1  # the group of all who have none of their own, strangers included


class Sidl(Model[SidlConfig], Classifier):
    """A user's network says how much these active friends matter, on a balanced sample.

    Adding the user's counted rate, with and without active friends, undoes the balancing.
    """

    config_type: ClassVar[type[Config]] = SidlConfig
    presets: ClassVar[dict[str, dict[str, Any]]] = {"paper": PAPER}
    neural = True
    exposures_per_task: ClassVar[int]

    @abstractmethod
    def groups(self, snapshot: Snapshot) -> Ints:
        """A label per user. Users with the same label share a network."""

    @abstractmethod
    def signals(self, history: History, pairs: Pairs, group: Ints) -> Signals:
        """What the network is shown of each pair. `group` has a label per user."""

    def friends(self, history: History, pairs: Pairs) -> Signals:
        each = friends(history, pairs, 0 if self.config.cell == "dense" else self.config.steps)
        return Signals.join(each, any_friend(pairs)) if self.config.shared_weights else each

    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        history, group = snapshot.history(), self.groups(snapshot)
        if self.separable:
            tally = train_separately(self, history, group, snapshot.workers)
        else:
            tally = self.fit_networks(history, group, np.ones(history.n_users, bool))
        self.fit_rates(history, tally, Population.of(history, tally), horizon)

    def fit_networks(self, history: History, group: Ints, in_training: Bools) -> ExposureCounts:
        """Train the networks of the users `in_training`; the others are only their friends."""
        examples, tally = balanced_examples(history, self.seed)
        self._train(history, group, *with_unexposed(examples.take(in_training[examples.user])))
        return tally

    def fit_rates(
        self, history: History, tally: ExposureCounts, population: Population, horizon: int
    ) -> None:
        rates = population.log_rates(history, tally, horizon)
        self.state |= {
            "user_log_rate": rates[np.argsort(history.user_keys)],
            "user_as_of": np.full(history.n_users, history.as_of),
            "population": np.array(population),
            "fitted_as_of": np.array(history.as_of),
        }

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return SidlForecaster(self, snapshot)

    def part(self, users: Keys, ego_network: Keys) -> Self:
        state, groups = self.state, self.group_of(users)
        known = np.sort(find(state["user_key"], ego_network))
        part = copy(self)
        part.state = (
            state
            | state_tables.table(state, "user", known[known >= 0])
            | state_tables.table(
                state, "network", state_tables.having(state["network_key"], groups)
            )
            | state_tables.table(state, "row", state_tables.having(state["row_group"], groups))
        )
        return part

    def prepare(self, snapshot: Snapshot) -> None:
        self.groups(snapshot)

    def fit_examples(self, snapshot: Snapshot, pairs: Pairs, label: Bools) -> None:
        self._train(snapshot.history(), self.groups(snapshot), pairs, label)

    def classify(self, snapshot: Snapshot, pairs: Pairs) -> Floats:
        return self.logits(snapshot.history(), pairs, self.group_of(snapshot.history().user_keys))

    def threshold(self, snapshot: Snapshot, pairs: Pairs, label: Bools) -> float:
        return 0.0

    def group_of(self, user_keys: Keys) -> Ints:
        """The groups as they were when the model was fitted."""
        return lookup(self.state["user_group"], find(self.state["user_key"], user_keys), POOLED)

    def logits(self, history: History, pairs: Pairs, group: Ints) -> Floats:
        """The output of each pair's network; 0 for a group that had nothing to learn from."""
        signals = self.signals(history, pairs, group)
        network = find(self.state["network_key"], lookup(group, pairs.user, POOLED))
        # Most pairs have one active friend, so the same input comes up again and again.
        fingerprint = mix(network)
        reading = (signals.step << 32) + signals.value.view(np.uint32)
        np.add.at(fingerprint, signals.pair, mix(signals.key, reading))
        same_as, distinct = pd.factorize(fingerprint)
        example = np.empty(len(distinct), dtype=np.int64)
        example[same_as] = np.arange(len(pairs))
        scored = example[network[example] >= 0]

        position = np.full(len(pairs), -1)
        position[scored] = np.arange(len(scored))
        signals = signals._replace(pair=position[signals.pair])
        inputs = self._inputs(network[scored], take(signals, signals.pair >= 0))
        networks = Networks(self.config, self.state["row_weights"], self.state["network_tower"])
        logits = networks.logits(inputs, find_device(self.device))
        return lookup(logits, position[example[same_as]], 0)

    def _train(self, history: History, group: Ints, pairs: Pairs, label: Bools) -> None:
        state = self.state
        state |= state_tables.of_groups(history.user_keys, group)
        state["network_key"], network = np.unique(group[pairs.user], return_inverse=True)
        signals = self.signals(history, pairs, group)
        state["row_key"], first = np.unique(self._row_keys(network, signals), return_index=True)
        state["row_group"] = group[pairs.user[signals.pair[first]]]

        count = len(state["network_key"])
        networks = Networks.untrained(self.config, signals.key[first], count, self.seed)
        keys = mix(history.user_keys[pairs.user], lookup(history.item_keys, pairs.item, 0), label)
        networks.fit(
            self._inputs(network, signals), label, keys, self.seed, find_device(self.device)
        )
        state["row_weights"] = networks.first_layer.numpy()
        state["network_tower"] = networks.towers.numpy()

    def _row_keys(self, network: Ints, signals: Signals) -> Keys:
        return mix(self.state["network_key"][network[signals.pair]], signals.key)

    def _inputs(self, network: Ints, signals: Signals) -> Inputs:
        """Signals that never came up in training have no row, and count for nothing."""
        same_as, distinct = pd.factorize(self._row_keys(network, signals))
        row = find(self.state["row_key"], distinct)[same_as]
        known = np.flatnonzero(row >= 0)
        known = known[np.argsort(signals.pair[known], kind="stable")]
        start = offsets(np.bincount(signals.pair[known], minlength=len(network)))
        return Inputs(network, start, row[known], signals.value[known], signals.step[known])


class SidlForecaster(Forecaster):
    model: Sidl

    def __init__(self, model: Sidl, snapshot: Snapshot) -> None:
        super().__init__(model, snapshot)
        self._snapshot = snapshot
        self._known_as = find(model.state["user_key"], self.history.user_keys)
        self._group = model.group_of(self.history.user_keys)

    def __getstate__(self) -> dict[str, Any]:
        """Workers only score, and the snapshot holds a connection."""
        return {name: value for name, value in vars(self).items() if name != "_snapshot"}

    def logits(self, pairs: Pairs) -> Floats:
        return self.model.logits(self.history, pairs, self._group)

    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        state, user = self.model.state, lookup(self._known_as, pairs.user, -1)
        rates = lookup(
            state["user_log_rate"], user, Population(*state["population"]).mean_log_rates
        )
        return np.where(pairs.count > 0, rates[:, 1] + self.logits(pairs), rates[:, 0])

    def chances(self, user: Ints, item: Ints, horizon: int) -> Floats:
        """After a partial retraining, those it left out are still seen as of their own training.

        That keeps the answers equal to the forecasts that were published for them then.
        """
        state, chance = self.model.state, super().chances(user, item, horizon)
        if state.get("retrained_as_of") != self.history.as_of:
            return chance
        ids = {"user": (self.history.users, user), "item": (self.history.items, item)}
        # No id is empty, so that stands for an unknown one.
        asked = pd.DataFrame({k: lookup(t.index.to_numpy(), at, "") for k, (t, at) in ids.items()})
        as_of = lookup(state["user_as_of"], lookup(self._known_as, user, -1), state["fitted_as_of"])
        # Seats are shared out among everyone at once.
        unlimited = lookup(self.history.seats_left, item, np.inf) == np.inf
        for moment in np.unique(as_of[as_of < self.history.as_of]):
            rows = (as_of == moment) & (chance > 0) & unlimited
            earlier = self.model.forecaster(self._snapshot.earlier(int(moment)))
            chance[rows] = earlier.predict(asked[rows], horizon)
        return chance


class _Task(NamedTuple):
    """`model` knows only the groups of the shard's users and of their friends."""

    shard: Shard
    model: Sidl


def train_separately(
    model: Sidl, history: History, group: Ints, workers: Workers
) -> ExposureCounts:
    """Fit the networks as tasks, each on the subgraph of its own communities or ego networks."""
    cost = exposure_bounds(history) + 1
    shards = divide(cost, group, model.exposures_per_task, whole_labels=True)

    def task(users: Ints) -> _Task:
        ego_network = with_influencers(history, users)
        blank = type(model)(model.config, model.seed, model.device)
        blank.state = state_tables.of_groups(history.user_keys[ego_network], group[ego_network])
        return _Task(Shard.of(history, users), blank)

    counts, parts = np.zeros((2, history.n_users), np.int64), []
    results = workers.map(train_subgraph, workers.reader(history), map(task, shards))
    for users, (networks, tally) in zip(track(shards, "training"), results, strict=True):
        counts[:, users] = tally
        parts.append(networks)
    model.state = state_tables.of_groups(history.user_keys, group) | state_tables.merged(parts)
    return ExposureCounts(*counts)


def train_subgraph(read: ReadAround, task: _Task) -> tuple[dict[str, Array], ExposureCounts]:
    history, own = task.shard.extract(read)
    model = type(task.model)(task.model.config, task.model.seed, task.model.device)
    tally = model.fit_networks(history, task.model.group_of(history.user_keys), own)
    networks = state_tables.table(model.state, "network") | state_tables.table(model.state, "row")
    return networks, ExposureCounts(tally.done[own], tally.not_done[own])
