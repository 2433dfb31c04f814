"""Sparse inputs, and their product with a first layer.

The paper's input is a one-hot user beside 0/1 friends. Times a dense matrix, that is a sum of the
matrix's rows, so the first layer is a table of rows and the 2N-wide input is never built.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from swaygraph.models.devices import tensor
from swaygraph.utils.arrays import Floats, Ints
from swaygraph.utils.jit import kernel


class Inputs(NamedTuple):
    """Sample s goes to `network[s]`, and has the entries from `start[s]` to `start[s + 1]`.

    An entry adds `value` times a `row` of the first layer to one `step` of the sample's sequence.
    """

    network: Ints
    start: Ints
    row: Ints
    value: Floats
    step: Ints


class Batch:
    """The entries of some samples [networks, samples]. Sample -1 is padding, and has none.

    `scratch` holds a -1 for each row of the first layer, and is left that way.
    """

    def __init__(self, inputs: Inputs, samples: Ints, scratch: Ints, device: torch.device) -> None:
        self.rows, self._position, self._slot, self._value = _collect(
            inputs, samples.ravel(), scratch
        )
        used = np.zeros((self._slot.max(initial=0) // samples.size + 1, *samples.shape, 1), bool)
        used[0] = used.ravel()[self._slot] = True
        self.used = tensor(used, device)

    def sums(self, rows: Tensor) -> Tensor:
        """[steps, networks, samples, width], from the first layer's `self.rows`."""
        add = _SumRows.apply if rows.is_cpu else _sum_rows_on_device
        flat: Tensor = add(rows, self._position, self._slot, self._value, self.used.numel())
        return flat.view(*self.used.shape[:-1], rows.shape[1])


def _sum_rows_on_device(
    rows: Tensor, position: Ints, slot: Ints, value: Floats, slots: int
) -> Tensor:
    source, target, weight = (tensor(column, rows.device) for column in (position, slot, value))
    terms = rows.index_select(0, source) * weight[:, None]
    return rows.new_zeros(slots, rows.shape[1]).index_add(0, target, terms)


class _SumRows(torch.autograd.Function):
    """torch's embedding_bag does the same, but its gradient sorts the entries at every step."""

    @staticmethod
    def forward(
        ctx: Any, rows: Tensor, position: Ints, slot: Ints, value: Floats, slots: int
    ) -> Tensor:
        ctx.backwards = slot, position, value, len(rows)
        return torch.from_numpy(_add_rows(rows.detach().numpy(), position, slot, value, slots))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        by_row = _add_rows(gradient.contiguous().numpy(), *ctx.backwards)
        return torch.from_numpy(by_row), None, None, None, None


@kernel
def _collect(inputs: Inputs, samples: Ints, scratch: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    """The distinct rows, and for each entry its position among them, its sum's slot and value."""
    size = 0
    for sample in samples:
        if sample >= 0:
            size += inputs.start[sample + 1] - inputs.start[sample]
    rows, position, slot = np.empty((3, size), np.int64)
    value = np.empty(size, np.float32)
    entries = distinct = 0
    for owner, sample in enumerate(samples):
        if sample < 0:
            continue
        for entry in range(inputs.start[sample], inputs.start[sample + 1]):
            row = inputs.row[entry]
            if scratch[row] < 0:
                scratch[row], rows[distinct] = distinct, row
                distinct += 1
            position[entries], value[entries] = scratch[row], inputs.value[entry]
            slot[entries] = inputs.step[entry] * len(samples) + owner
            entries += 1
    scratch[rows[:distinct]] = -1
    return rows[:distinct], position, slot, value


@kernel
def _add_rows(table: Floats, source: Ints, target: Ints, value: Floats, count: int) -> Floats:
    sums = np.zeros((count, table.shape[1]), np.float32)
    for entry in range(len(source)):
        row, total, weight = table[source[entry]], sums[target[entry]], value[entry]
        for column in range(len(row)):
            total[column] += weight * row[column]
    return sums
