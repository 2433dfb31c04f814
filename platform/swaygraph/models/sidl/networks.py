"""Many small networks, trained side by side in batched operations.

The paper's input is a one-hot user beside 0/1 friends. Times a dense matrix, that is a sum of the
matrix's rows, so the first layer is a table of rows and the 2N-wide input is never built. The
later layers of each network are one row of a second table, the towers.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from swaygraph.arrays import (
    Bools,
    Floats,
    Ints,
    Keys,
    cut,
    mix,
    offsets,
    rank_within,
    spans,
    uniform,
)
from swaygraph.models.sidl.config import SidlConfig
from swaygraph.models.training import RowOptimizer, train
from swaygraph.progress import track

_FLOATS_PER_STEP = 2_000_000  # networks train in groups that fit the processor's cache
_SCORED_AT_ONCE = 8192


class Inputs(NamedTuple):
    """Sample s goes to `network[s]`, and sums first-layer rows `row[start[s]:start[s + 1]]`."""

    network: Ints
    start: Ints
    row: Ints
    value: Floats

    def bags(self, samples: Ints) -> tuple[Ints, Tensor, Tensor]:
        """The rows, bag offsets and weights of some samples, as embedding_bag takes them."""
        lengths = self.start[samples + 1] - self.start[samples]
        entries = spans(self.start[samples], lengths)
        bounds = torch.from_numpy(offsets(lengths)[:-1])
        return self.row[entries], bounds, torch.from_numpy(self.value[entries])


class Networks:
    def __init__(self, config: SidlConfig, first_layer: Floats, towers: Floats) -> None:
        self.config = config
        self.first_layer = torch.from_numpy(first_layer)
        self.towers = torch.from_numpy(towers)
        self._activation = torch.relu if config.activation == "relu" else torch.sigmoid

    @classmethod
    def untrained(cls, config: SidlConfig, row_keys: Keys, count: int, seed: int) -> "Networks":
        """No starting weight depends on which other networks there are."""
        width = config.layers[0]
        first_layer = np.empty((len(row_keys), width), dtype=np.float32)
        for column in range(width):
            first_layer[:, column] = 0.05 * (2 * uniform(mix(seed, column), row_keys) - 1)
        rng = np.random.default_rng(seed)
        pieces = [np.zeros(width)]
        for fan_in, fan_out in _shapes(config):
            glorot = np.sqrt(6 / (fan_in + fan_out))
            pieces += [rng.uniform(-glorot, glorot, fan_in * fan_out), np.zeros(fan_out)]
        tower = np.concatenate(pieces, dtype=np.float32)
        return cls(config, first_layer, np.tile(tower, (count, 1)))

    def fit(self, inputs: Inputs, label: Bools, keys: Keys, seed: int) -> None:
        """Each network ends up as it would if trained alone. `keys` decide the samples' order."""
        sizes = np.bincount(inputs.network, minlength=len(self.towers))
        by_network, first = np.argsort(inputs.network, kind="stable"), offsets(sizes)
        largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        cost = self.towers.shape[1] + self.config.batch_size * sum(self.config.layers)
        for group in track(cut(np.full(len(largest_first), cost), _FLOATS_PER_STEP), "training"):
            members = largest_first[group]
            samples = by_network[spans(first[members], sizes[members])]
            steps = _schedule(self.config, samples, sizes[members], keys[samples], seed)
            self._fit_group(members, steps, inputs, label, seed)

    @torch.no_grad()
    def logits(self, inputs: Inputs) -> Floats:
        result = np.empty(len(inputs.network), dtype=np.float32)
        order = np.argsort(inputs.network, kind="stable")
        fresh = rank_within(inputs.network[order]) % _SCORED_AT_ONCE == 0
        for samples in np.split(order, np.flatnonzero(fresh))[1:]:
            rows, bounds, values = inputs.bags(samples)
            summed = _sum_rows(self.first_layer, torch.from_numpy(rows), bounds, values)
            tower = self.towers[inputs.network[samples[0]]]
            result[samples] = self._climb(tower[None], summed[None])[0].numpy()
        return result

    def _fit_group(
        self, members: Ints, steps: list[Ints], inputs: Inputs, label: Bools, seed: int
    ) -> None:
        optimizer = RowOptimizer(self.config.optimizer, self.config.learning_rate)
        generator = torch.Generator().manual_seed(seed)
        # The group's own rows, so that the optimiser's memory does not grow with the others'.
        samples = np.unique(np.concatenate(steps))
        own_rows = np.unique(inputs.bags(samples[samples >= 0])[0])
        first_layer, towers = self.first_layer[own_rows], self.towers[members]

        def loss(batch: Ints) -> Tensor:
            real = batch >= 0
            samples = np.where(real, batch, batch[:, :1])
            rows, bounds, values = inputs.bags(samples.ravel())
            touched, position = np.unique(rows, return_inverse=True)
            table = optimizer.take(first_layer, torch.from_numpy(own_rows.searchsorted(touched)))
            summed = _sum_rows(table, torch.from_numpy(position), bounds, values)
            active = optimizer.take(towers, slice(len(batch)))
            return functional.binary_cross_entropy_with_logits(
                self._climb(active, summed.view(*batch.shape, -1), generator),
                torch.from_numpy(label[samples].astype(np.float32)),
                torch.from_numpy((real / real.sum(axis=1, keepdims=True)).astype(np.float32)),
                reduction="sum",
            )

        train(steps, loss, optimizer)
        self.first_layer[own_rows], self.towers[members] = first_layer, towers

    def _climb(
        self, towers: Tensor, summed: Tensor, dropout: torch.Generator | None = None
    ) -> Tensor:
        """Logits [networks, samples] from first-layer sums [networks, samples, width]."""
        shapes = _shapes(self.config)
        sizes = [size for fan_in, fan_out in shapes for size in (fan_in * fan_out, fan_out)]
        first_bias, *pieces = towers.split([summed.shape[-1], *sizes], dim=1)
        signal: Tensor = summed + first_bias[:, None]
        for shape, weight, bias in zip(shapes, pieces[::2], pieces[1::2], strict=True):
            signal = self._activation(signal)
            if dropout and self.config.dropout:
                # One mask for all networks, so that none depends on its place in the group.
                kept = torch.rand(signal.shape[1:], generator=dropout) >= self.config.dropout
                signal = signal * (kept / (1 - self.config.dropout))
            signal = torch.baddbmm(bias[:, None], signal, weight.view(-1, *shape))
        return signal[..., 0]


def _shapes(config: SidlConfig) -> list[tuple[int, int]]:
    return list(pairwise([*config.layers, 1]))


def _sum_rows(table: Tensor, rows: Tensor, bounds: Tensor, values: Tensor) -> Tensor:
    return functional.embedding_bag(rows, table, bounds, mode="sum", per_sample_weights=values)


def _schedule(config: SidlConfig, samples: Ints, sizes: Ints, keys: Keys, seed: int) -> list[Ints]:
    """For each step, the samples [networks still training, batch size], padded with -1.

    The samples come grouped by network, and the networks from largest to smallest.
    """
    size = config.batch_size
    per_epoch = -(-sizes // size)
    active = np.searchsorted(-per_epoch * config.epochs, -np.arange(per_epoch[0] * config.epochs))
    first = offsets(active)
    table = np.full((first[-1], size), -1, dtype=np.int64)
    network = np.repeat(np.arange(len(sizes)), sizes)
    batch, slot = np.divmod(rank_within(network), size)
    for epoch in range(config.epochs):
        shuffled = samples[np.lexsort((mix(keys, seed, epoch), network))]
        table[first[epoch * per_epoch[network] + batch] + network, slot] = shuffled
    return np.split(table, first[1:-1])
