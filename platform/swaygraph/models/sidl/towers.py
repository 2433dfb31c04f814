"""All of a network above its first layer, as one flat row of weights.

Stacking those rows lets one batched product serve any number of networks.
"""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from swaygraph.models.sidl.config import SidlConfig
from swaygraph.utils.arrays import Floats

Layer = tuple[Tensor, Tensor]  # weights [networks, in, out] and biases [networks, 1, out]
_GATES = {"lstm": 4, "gru": 3}


class Tower:
    """The first layer's bias, a recurrent cell's two layers if there is one, and dense layers."""

    def __init__(self, config: SidlConfig) -> None:
        self._config = config
        self._width = width = config.layers[0]
        gates = [(width, width * _GATES[config.cell])] * 2 if config.cell in _GATES else []
        self._shapes = [*gates, *pairwise([*config.layers, 1])]
        self._activation = torch.relu if config.activation == "relu" else torch.sigmoid

    def untrained(self, seed: int) -> Floats:
        rng = np.random.default_rng(seed)
        pieces = [np.zeros(self._width)]
        for fan_in, fan_out in self._shapes:
            glorot = np.sqrt(6 / (fan_in + fan_out))
            pieces += [rng.uniform(-glorot, glorot, fan_in * fan_out), np.zeros(fan_out)]
        return np.concatenate(pieces, dtype=np.float32)

    def unpack(self, towers: Tensor) -> tuple[Tensor, list[Layer]]:
        sizes = [size for fan_in, fan_out in self._shapes for size in (fan_in * fan_out, fan_out)]
        first_bias, *pieces = towers.split([self._width, *sizes], dim=1)
        layers = zip(self._shapes, pieces[::2], pieces[1::2], strict=True)
        return first_bias[:, None], [(w.view(-1, *shape), b[:, None]) for shape, w, b in layers]

    def forward(
        self, towers: Tensor, sums: Tensor, used: Tensor, dropout: torch.Generator | None = None
    ) -> Tensor:
        """Logits [networks, samples] from first-layer sums [steps, networks, samples, width].

        `used` [steps, networks, samples, 1] says at which steps each sample has an input.
        """
        first_bias, layers = self.unpack(towers)
        if self._config.cell == "dense":
            signal = self._activation(sums.squeeze(0) + first_bias)
        else:
            # Every step is shown the first one's input too: who the user is stays in view.
            steps = self._activation(torch.cat([sums[:1], sums[1:] + sums[:1]]) + first_bias)
            signal, layers = self._recur(steps, used, *layers[:2]), layers[2:]
        for layer in layers[:-1]:
            signal = self._activation(_apply(layer, self._drop(signal, dropout)))
        return _apply(layers[-1], self._drop(signal, dropout)).squeeze(-1)

    def _recur(self, sums: Tensor, used: Tensor, from_input: Layer, from_state: Layer) -> Tensor:
        """The cell's last output. torch's own cells cannot hold a set of weights per network."""
        advance = _lstm if self._config.cell == "lstm" else _gru
        output = memory = torch.zeros_like(sums[0])
        for signal, present in zip(sums, used, strict=True):
            after = advance(_apply(from_input, signal), _apply(from_state, output), memory)
            output, memory = after[0].where(present, output), after[1].where(present, memory)
        return output

    def _drop(self, signal: Tensor, generator: torch.Generator | None) -> Tensor:
        rate = self._config.dropout
        if generator is None or not rate:
            return signal
        # One mask for all networks, so that none depends on its place in the group.
        mask = (torch.rand(signal.shape[1:], generator=generator) >= rate) / (1 - rate)
        return signal * mask.to(signal.device)


def _apply(layer: Layer, signal: Tensor) -> Tensor:
    return torch.baddbmm(layer[1], signal, layer[0])


def _lstm(from_input: Tensor, from_state: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    admit, keep, new, show = (from_input + from_state).chunk(4, dim=-1)
    memory = keep.sigmoid() * memory + admit.sigmoid() * new.tanh()
    return show.sigmoid() * memory.tanh(), memory


def _gru(from_input: Tensor, from_state: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    reset, keep, new = zip(from_input.chunk(3, dim=-1), from_state.chunk(3, dim=-1), strict=True)
    fresh = (new[0] + (reset[0] + reset[1]).sigmoid() * new[1]).tanh()
    memory = fresh.lerp(memory, (keep[0] + keep[1]).sigmoid())
    return memory, memory
