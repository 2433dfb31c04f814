"""The one training loop, and an optimiser whose step does not grow with the number of users."""

from collections.abc import Callable, Iterable
from typing import Literal, Protocol, TypeVar

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.rmsprop import rmsprop

from swaygraph.errors import InputError
from swaygraph.utils.progress import track

Batch = TypeVar("Batch")
RowIndex = Tensor | slice
_WARM_UP_STEPS = 20
_RMSPROP_DECAY = 0.9  # as in Keras, like the epsilons below


class Optimizer(Protocol):
    def zero_grad(self) -> None: ...
    def step(self) -> object: ...


def train(batches: Iterable[Batch], loss: Callable[[Batch], Tensor], optimizer: Optimizer) -> None:
    for batch in track(batches, "training"):
        optimizer.zero_grad()
        value = loss(batch)
        if not value.isfinite():
            raise InputError("Training diverged. Try a lower learning_rate.")
        value.backward()
        optimizer.step()


def annealed_adam(parameters: Iterable[Tensor], learning_rate: float, steps: int) -> Optimizer:
    """AdamW, with a rate that warms up and then falls to zero over the steps."""
    optimizer = torch.optim.AdamW(parameters, learning_rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
    )
    optimizer.register_step_post_hook(lambda *_: schedule.step())
    return optimizer


class CombinedOptimizer:
    """Several optimisers as one."""

    def __init__(self, *optimizers: Optimizer) -> None:
        self._optimizers = optimizers

    def zero_grad(self) -> None:
        for optimizer in self._optimizers:
            optimizer.zero_grad()

    def step(self) -> None:
        for optimizer in self._optimizers:
            optimizer.step()


class RowOptimizer:
    """Adam or RMSProp on tables of parameters, touching only the rows that a step has taken.

    RMSProp gives exactly what it would on whole tables. Adam, like torch's SparseAdam, lets the
    momentum of the other rows wait.
    """

    def __init__(self, kind: Literal["adam", "rmsprop"], learning_rate: float) -> None:
        self._kind = kind
        self._learning_rate = learning_rate
        self._steps = 0
        self._memory: dict[Tensor, tuple[Tensor, Tensor]] = {}
        self._taken: list[tuple[Tensor, RowIndex, Tensor]] = []

    def take(self, table: Tensor, rows: RowIndex) -> Tensor:
        """Distinct rows of a table, to be used in the loss and updated by the next step."""
        if table not in self._memory:
            # Beside the squared gradients, Adam keeps momentum and RMSProp each row's last step.
            other = table if self._kind == "adam" else table[:, :1]
            self._memory[table] = torch.zeros_like(table), torch.zeros_like(other)
        values = _get(table, rows).detach().requires_grad_()
        self._taken.append((table, rows, values))
        return values

    def zero_grad(self) -> None:
        self._taken.clear()

    @torch.no_grad()
    def step(self) -> None:
        update = self._adam if self._kind == "adam" else self._rmsprop
        for table, rows, values in self._taken:
            assert values.grad is not None
            squares, other = (_get(memory, rows) for memory in self._memory[table])
            update(values, values.grad, squares, other)
            if isinstance(rows, Tensor):  # a slice is a view, and is already up to date
                wholes = (table, *self._memory[table])
                for whole, part in zip(wholes, (values, squares, other), strict=True):
                    whole.index_copy_(0, rows, part)
        self._steps += 1

    def _adam(self, values: Tensor, gradient: Tensor, squares: Tensor, momentum: Tensor) -> None:
        steps = values.new_full((), self._steps)  # a fused step reads this on the device too
        adam(
            *([values], [gradient], [momentum], [squares], [], [steps]),
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self._learning_rate,
            weight_decay=0,
            eps=1e-7,
            maximize=False,
        )

    def _rmsprop(self, values: Tensor, gradient: Tensor, squares: Tensor, last: Tensor) -> None:
        squares *= _RMSPROP_DECAY ** (self._steps - last)  # for the steps that a row sat out
        last.fill_(self._steps + 1)
        rmsprop(
            *([values], [gradient], [squares], [], [], [torch.tensor(float(self._steps))]),
            lr=self._learning_rate,
            alpha=_RMSPROP_DECAY,
            eps=1e-7,
            weight_decay=0,
            momentum=0,
            centered=False,
        )


def _get(table: Tensor, rows: RowIndex) -> Tensor:
    return table.index_select(0, rows) if isinstance(rows, Tensor) else table[rows]
