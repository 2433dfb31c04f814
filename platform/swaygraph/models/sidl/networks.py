"""Many small networks, trained side by side in batched operations.

Their first layers are rows of one table. The later layers of each are one row of a second table.
Both stay in main memory, and only the rows in use go to the device.
"""

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from swaygraph.models.devices import CPU, array, tensor
from swaygraph.models.sidl.config import SidlConfig
from swaygraph.models.sidl.inputs import Batch, Inputs
from swaygraph.models.sidl.towers import Tower
from swaygraph.models.training import RowOptimizer, train
from swaygraph.utils.arrays import (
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
from swaygraph.utils.progress import track

_FLOATS_PER_STEP = 2_000_000  # networks train in groups that fit the processor's cache
_SCORED_AT_ONCE = 4096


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

    def fit(
        self, inputs: Inputs, label: Bools, keys: Keys, seed: int, device: torch.device = CPU
    ) -> None:
        """Each network ends up as it would if trained alone. `keys` decide the samples' order."""
        sizes = np.bincount(inputs.network, minlength=len(self.towers))
        by_network, first = np.argsort(inputs.network, kind="stable"), offsets(sizes)
        largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        cost = self.towers.shape[1] + self.config.batch_size * sum(self.config.layers)
        for group in track(cut(np.full(len(largest_first), cost), _FLOATS_PER_STEP), "training"):
            members = largest_first[group]
            samples = by_network[spans(first[members], sizes[members])]
            steps = _schedule(self.config, samples, sizes[members], keys[samples], seed)
            self._fit_group(members, samples, steps, inputs, label, seed, device)

    @torch.no_grad()
    def logits(self, inputs: Inputs, device: torch.device = CPU) -> Floats:
        result = np.empty(len(inputs.network), dtype=np.float32)
        order = np.argsort(inputs.network, kind="stable")
        fresh = rank_within(inputs.network[order]) % _SCORED_AT_ONCE == 0
        scratch = np.full(len(self.first_layer), -1)
        for samples in np.split(order, np.flatnonzero(fresh))[1:]:
            batch = Batch(inputs, samples[None], scratch, device)
            rows = self.first_layer.index_select(0, torch.from_numpy(batch.rows)).to(device)
            tower = self.towers[inputs.network[samples[0]]].to(device)
            result[samples] = array(
                self._tower.forward(tower[None], batch.sums(rows), batch.used)[0]
            )
        return result

    def _fit_group(
        self,
        members: Ints,
        samples: Ints,
        steps: list[Ints],
        inputs: Inputs,
        label: Bools,
        seed: int,
        device: torch.device,
    ) -> None:
        optimizer = RowOptimizer(self.config.optimizer, self.config.learning_rate)
        generator = torch.Generator().manual_seed(seed)
        # The group's own rows, so that the optimiser's memory does not grow with the others'.
        entries = spans(inputs.start[samples], inputs.start[samples + 1] - inputs.start[samples])
        own = inputs._replace(row=np.empty_like(inputs.row))
        own.row[entries], own_rows = pd.factorize(inputs.row[entries])
        first_layer, towers = self.first_layer[own_rows].to(device), self.towers[members].to(device)
        scratch = np.full(len(own_rows), -1)

        def loss(chosen: Ints) -> Tensor:
            batch = Batch(own, chosen, scratch, device)
            sums = batch.sums(optimizer.take(first_layer, tensor(batch.rows, device)))
            active = optimizer.take(towers, slice(len(chosen)))
            real = (chosen >= 0).astype(np.float32)
            return functional.binary_cross_entropy_with_logits(
                self._tower.forward(active, sums, batch.used, generator),
                tensor(label[chosen].astype(np.float32), device),
                tensor(real / real.sum(axis=1, keepdims=True), device),
                reduction="sum",
            )

        train(steps, loss, optimizer)
        self.first_layer[own_rows], self.towers[members] = first_layer.cpu(), towers.cpu()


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
    # One sort of one number, with the network in its high bits, shuffles within every network.
    high = network.astype(np.uint64) << np.uint64(44)
    for epoch in range(config.epochs):
        shuffled = samples[np.argsort(high | mix(keys, seed, epoch) >> np.uint64(20))]
        table[first[epoch * per_epoch[network] + batch] + network, slot] = shuffled
    return np.split(table, first[1:-1])
