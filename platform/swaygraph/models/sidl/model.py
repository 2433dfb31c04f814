"""What all SIDL variants share. They differ only in `groups` and `signals`."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    Keys,
    find,
    lookup,
    mix,
    offsets,
)
from swaygraph.exposures import Pairs
from swaygraph.history import History
from swaygraph.models.base import Forecaster, Model
from swaygraph.models.sidl.config import SidlConfig
from swaygraph.models.sidl.examples import Tally, balanced_examples, with_unexposed
from swaygraph.models.sidl.networks import Inputs, Networks
from swaygraph.snapshot import Snapshot
from swaygraph.times import DAY

_PRIOR_ACTIONS = 2.0


class Signals(NamedTuple):
    """The inputs that are not zero: the pair that each is for, its key and its value."""

    pair: Ints
    key: Keys
    value: Floats


class Sidl(Model[SidlConfig]):
    """A user's network says how much these active friends matter, on a balanced sample.

    Adding the user's counted rate, with and without active friends, undoes the balancing.
    """

    config_type = SidlConfig

    @abstractmethod
    def groups(self, snapshot: Snapshot) -> Ints:
        """A label per user. Users with the same label share a network."""

    def signals(self, snapshot: Snapshot, pairs: Pairs) -> Signals:
        """The target's one-hot id, and a 1 for each active friend."""
        history = snapshot.history()
        target = mix(lookup(history.user_keys, pairs.user, 0))
        friend = history.user_keys[history.ties.source[pairs.tie]]
        pair = np.concatenate([np.arange(len(pairs)), pairs.pair])
        return Signals(pair, np.concatenate([target, friend]), np.ones(len(pair), np.float32))

    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        examples, tally = balanced_examples(snapshot.history(), self.seed)
        self.fit_examples(snapshot, *with_unexposed(examples))
        rates = _log_rates(snapshot.history(), tally)
        self.state["log_rate"] = rates[:-1][np.argsort(snapshot.history().user_keys)]
        self.state["stranger_log_rate"] = rates[-1]

    def fit_examples(self, snapshot: Snapshot, pairs: Pairs, label: Bools) -> None:
        history = snapshot.history()
        # Only groups with something to learn from get a network.
        groups = self.groups(snapshot)
        taught = np.unique(groups[pairs.user])
        by_key = np.argsort(history.user_keys)
        self.state["user_key"] = history.user_keys[by_key]
        self.state["network"] = find(taught, groups)[by_key]

        network, signals = find(taught, groups)[pairs.user], self.signals(snapshot, pairs)
        self.state["row_key"], first = np.unique(_row_keys(network, signals), return_index=True)
        networks = Networks.untrained(self.config, signals.key[first], len(taught), self.seed)
        keys = mix(history.user_keys[pairs.user], lookup(history.item_keys, pairs.item, 0), label)
        networks.fit(self._inputs(network, signals), label, keys, self.seed)
        self.state["first_layer"] = networks.first_layer.numpy()
        self.state["towers"] = networks.towers.numpy()

    def logits(self, snapshot: Snapshot, pairs: Pairs, network: Ints) -> Floats:
        """The output of each pair's network; 0 where the network is -1."""
        signals = self.signals(snapshot, pairs)
        # Most pairs have one active friend, so the same input comes up again and again.
        fingerprint = mix(network)
        np.add.at(fingerprint, signals.pair, mix(signals.key, signals.value.view(np.uint32)))
        same_as, distinct = pd.factorize(fingerprint)
        example = np.empty(len(distinct), dtype=np.int64)
        example[same_as] = np.arange(len(pairs))
        scored = example[network[example] >= 0]

        position = np.full(len(pairs), -1)
        position[scored] = np.arange(len(scored))
        kept = position[signals.pair] >= 0
        signals = Signals(position[signals.pair[kept]], signals.key[kept], signals.value[kept])
        networks = Networks(self.config, self.state["first_layer"], self.state["towers"])
        logits = networks.logits(self._inputs(network[scored], signals))
        return lookup(logits, position[example[same_as]], 0)

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return SidlForecaster(self, snapshot)

    def _inputs(self, network: Ints, signals: Signals) -> Inputs:
        """Signals that never came up in training have no row, and count for nothing."""
        row = find(self.state["row_key"], _row_keys(network, signals))
        known = np.flatnonzero(row >= 0)
        known = known[np.argsort(signals.pair[known], kind="stable")]
        start = offsets(np.bincount(signals.pair[known], minlength=len(network)))
        return Inputs(network, start, row[known], signals.value[known])


class SidlForecaster(Forecaster):
    model: Sidl

    def __init__(self, model: Sidl, snapshot: Snapshot) -> None:
        super().__init__(model, snapshot)
        self._snapshot = snapshot
        self._known_as = find(model.state["user_key"], self.history.user_keys)

    def logits(self, pairs: Pairs) -> Floats:
        network = lookup(self.model.state["network"], self._users(pairs), -1)
        return self.model.logits(self._snapshot, pairs, network)

    def score(self, pairs: Pairs, horizon: int) -> Floats:
        state = self.model.state
        rates = lookup(state["log_rate"], self._users(pairs), state["stranger_log_rate"])
        return np.where(pairs.count > 0, rates[:, 1] + self.logits(pairs), rates[:, 0])

    def _users(self, pairs: Pairs) -> Array:
        return lookup(self._known_as, pairs.user, -1)


def _row_keys(network: Ints, signals: Signals) -> Keys:
    return mix(network[signals.pair], signals.key)


def _log_rates(history: History, tally: Tally) -> Floats:
    """Log daily rates [users and one stranger, (unexposed, exposed)], shrunk toward the mean."""
    exposed = tally.done + tally.not_done
    done = np.column_stack([np.diff(history.action_start) - tally.done, tally.done])
    chances = np.column_stack([history.n_items - exposed, exposed])
    done, chances = (np.vstack([counts, [0, 0]]) for counts in (done, chances))
    mean = (done.sum(axis=0) + 0.1) / (chances.sum(axis=0) + 10)
    days = max(history.as_of - history.began, DAY) / DAY
    return np.asarray(np.log((done + _PRIOR_ACTIONS) / (chances + _PRIOR_ACTIONS / mean) / days))
