"""Many small networks, trained side by side in batched operations.

The paper's input is a one-hot user beside 0/1 friends. Times a dense matrix, that is a sum of the
matrix's rows, so the first layer is a table of rows and the 2N-wide input is never built. The
later layers of each network are one row of a second table, the towers.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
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
from swaygraph.models.sidl.towers import Tower
from swaygraph.models.training import RowOptimizer, train
from swaygraph.progress import track

_FLOATS_PER_STEP = 2_000_000  # networks train in groups that fit the processor's cache
_SCORED_AT_ONCE = 4096


class Inputs(NamedTuple):
    """Sample s goes to `network[s]`, and has the entries from `start[s]` to `start[s + 1]`.

    An entry adds `value` times a `row` of the first layer to one `step` of the sample's sequence.
    """

    network: Ints
    start: Ints
    row: Ints
    value: Floats
    step: Ints

    def entries(self, samples: Ints) -> tuple[Ints, Ints]:
        """The entries of some samples, and the position in `samples` that each belongs to.

        Sample -1 is padding, and has none.
        """
        starts = self.start[samples]
        lengths = np.where(samples >= 0, self.start[samples + 1] - starts, 0)
        return spans(starts, lengths), np.repeat(np.arange(len(samples)), lengths)


class Networks:
    def __init__(self, config: SidlConfig, first_layer: Floats, towers: Floats) -> None:
        self.config = config
        self.first_layer = torch.from_numpy(first_layer)
        self.towers = torch.from_numpy(towers)
        self._tower = Tower(config)

    @classmethod
    def untrained(cls, config: SidlConfig, row_keys: Keys, count: int, seed: int) -> "Networks":
        """No starting weight depends on which other networks there are."""
        width = config.layers[0]
        distinct, same_as = np.unique(row_keys, return_inverse=True)
        rows = np.empty((len(distinct), width), dtype=np.float32)
        for column in range(width):
            rows[:, column] = 0.05 * (2 * uniform(mix(seed, column), distinct) - 1)
        return cls(config, rows[same_as], np.tile(Tower(config).untrained(seed), (count, 1)))

    def fit(self, inputs: Inputs, label: Bools, keys: Keys, seed: int) -> None:
        """Each network ends up as it would if trained alone. `keys` decide the samples' order."""
        sizes = np.bincount(inputs.network, minlength=len(self.towers))
        by_network, first = np.argsort(inputs.network, kind="stable"), offsets(sizes)
        largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        cost = self.towers.shape[1] + self.config.batch_size * sum(self.config.layers)
        for group in track(cut(np.full(len(largest_first), cost), _FLOATS_PER_STEP), "training"):
            members = largest_first[group]
            samples = by_network[spans(first[members], sizes[members])]
            steps = schedule(self.config, samples, sizes[members], keys[samples], seed)
            self._fit_group(members, samples, steps, inputs, label, seed)

    @torch.no_grad()
    def logits(self, inputs: Inputs) -> Floats:
        result = np.empty(len(inputs.network), dtype=np.float32)
        order = np.argsort(inputs.network, kind="stable")
        fresh = rank_within(inputs.network[order]) % _SCORED_AT_ONCE == 0
        for samples in np.split(order, np.flatnonzero(fresh))[1:]:
            entries, owner = inputs.entries(samples)
            rows = self.first_layer.index_select(0, torch.from_numpy(inputs.row[entries]))
            sums = _sum_rows(rows, inputs, entries, owner, (1, len(samples)))
            tower = self.towers[inputs.network[samples[0]]]
            result[samples] = self._tower.climb(tower[None], *sums)[0].numpy()
        return result

    def _fit_group(
        self,
        members: Ints,
        samples: Ints,
        steps: list[Ints],
        inputs: Inputs,
        label: Bools,
        seed: int,
    ) -> None:
        optimizer = RowOptimizer(self.config.optimizer, self.config.learning_rate)
        generator = torch.Generator().manual_seed(seed)
        # The group's own rows, so that the optimiser's memory does not grow with the others'.
        own_entries = inputs.entries(samples)[0]
        local_row = np.empty_like(inputs.row)
        local_row[own_entries], own_rows = pd.factorize(inputs.row[own_entries])
        first_layer, towers = self.first_layer[own_rows], self.towers[members]
        truth = label.astype(np.float32)

        def loss(batch: Ints) -> Tensor:
            entries, owner = inputs.entries(batch.ravel())
            position, touched = pd.factorize(local_row[entries])
            table = optimizer.take(first_layer, torch.from_numpy(touched))
            rows = table.index_select(0, torch.from_numpy(position))
            sums = _sum_rows(rows, inputs, entries, owner, batch.shape)
            real = (batch >= 0).astype(np.float32)
            return functional.binary_cross_entropy_with_logits(
                self._tower.climb(optimizer.take(towers, slice(len(batch))), *sums, generator),
                torch.from_numpy(truth[batch]),
                torch.from_numpy(real / real.sum(axis=1, keepdims=True)),
                reduction="sum",
            )

        train(steps, loss, optimizer)
        self.first_layer[own_rows], self.towers[members] = first_layer, towers


def _sum_rows(
    rows: Tensor, inputs: Inputs, entries: Ints, owner: Ints, shape: tuple[int, ...]
) -> tuple[Tensor, Tensor]:
    """What `Tower.climb` takes, from each entry's row. `shape` is (networks, samples)."""
    step, per_step = inputs.step[entries], shape[0] * shape[1]
    slot = step * per_step + owner
    used = np.zeros((step.max(initial=0) + 1) * per_step, dtype=bool)
    used[:per_step] = used[slot] = True
    weighted = rows * torch.from_numpy(inputs.value[entries, None])
    sums = torch.zeros(len(used), rows.shape[1]).index_add_(0, torch.from_numpy(slot), weighted)
    return sums.view(-1, *shape, rows.shape[1]), torch.from_numpy(used).view(-1, *shape, 1)


def schedule(config: SidlConfig, samples: Ints, sizes: Ints, keys: Keys, seed: int) -> list[Ints]:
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
    # One sort of one number, with the network in its high bits, shuffles within every network.
    high = network.astype(np.uint64) << np.uint64(44)
    for epoch in range(config.epochs):
        shuffled = samples[np.argsort(high | mix(keys, seed, epoch) >> np.uint64(20))]
        table[first[epoch * per_epoch[network] + batch] + network, slot] = shuffled
    return np.split(table, first[1:-1])
