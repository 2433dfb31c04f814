"""The forecasting network, and how it learns from past windows."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from swaygraph.history.history import pair_codes
from swaygraph.models.devices import array, tensor
from swaygraph.models.sway.features.inputs import CURVES, RateInputs
from swaygraph.models.sway.frailty import Frailties
from swaygraph.models.sway.training_windows import Targets
from swaygraph.models.training import annealed_adam, train
from swaygraph.utils.arrays import Floats, Ints, batches, offsets, spans

_BATCH = 1024
_APPLIED_AT_ONCE = 4096
_FEWEST_STEPS = 150
_NOISE = 0.2  # standard deviations. Without it, the network learns people by heart


class Weights(NamedTuple):
    """A pair's rate is (own + its exposures' `friend`) . curves + attention * their influence."""

    own: Tensor  # [pairs, CURVES]
    friend: Tensor  # [exposures, CURVES]
    attention: Tensor  # [pairs]


class Standardize(nn.Module):
    """It also clips to the range seen in training, so that the network never extrapolates."""

    figures: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("figures", torch.zeros(4, width))

    def fit(self, rows: Floats) -> None:
        if len(rows):
            sample = torch.from_numpy(rows[:: len(rows) // 200_000 + 1])
            scale = 1 / (sample.std(dim=0, correction=0) + 0.1)
            self.figures.copy_(torch.stack([*sample.aminmax(dim=0), sample.mean(dim=0), scale]))

    def forward(self, rows: Tensor, noise: torch.Generator | None) -> Tensor:
        low, high, mean, scale = self.figures.unbind()
        rows = (rows.clamp(low, high) - mean) * scale
        if noise is None:
            return rows
        return rows.add(torch.randn(rows.shape, generator=noise).to(rows.device), alpha=_NOISE)


class RateNetwork(nn.Module):
    level: Tensor

    def __init__(self, pair_width: int, exposure_width: int, width: int) -> None:
        super().__init__()
        self.pair_scale, self.exposure_scale = Standardize(pair_width), Standardize(exposure_width)
        self.trunk = nn.Sequential(
            nn.Linear(pair_width, width), nn.SiLU(), nn.Linear(width, width // 2), nn.SiLU()
        )
        self.direct = nn.Linear(pair_width, 1)
        self.own = nn.Linear(width // 2, 2 + CURVES)
        self.context = nn.Linear(width // 2, width // 4)
        self.exposure = nn.Linear(exposure_width, width // 4)
        self.friend = nn.Linear(width // 4, 1 + CURVES)
        self.register_buffer("level", torch.tensor(-9.0))
        for head in (self.direct, self.own, self.friend):
            nn.init.zeros_(head.weight)
            nn.init.zeros_(head.bias)

    def forward(self, inputs: RateInputs, noise: torch.Generator | None = None) -> Weights:
        device = self.level.device
        pair = self.pair_scale(tensor(inputs.pair, device), noise)
        exposure = self.exposure_scale(tensor(inputs.exposure, device), noise)
        owner = _owners(inputs, device)
        hidden = self.trunk(pair)
        attention, level, own = self.own(hidden).split([1, 1, CURVES], dim=1)
        level = level + self.direct(pair) + self.level
        seen = functional.silu(
            self.context(hidden).index_select(0, owner) + self.exposure(exposure)
        )
        lift, friend = self.friend(seen).split([1, CURVES], dim=1)
        logs = level + own, level.index_select(0, owner) + lift + friend, attention[:, 0]
        return Weights(*(log.clamp(-40, 3).exp() for log in logs))

    @torch.no_grad()
    def weights(self, inputs: RateInputs) -> tuple[Floats, Floats, Floats]:
        """The Weights as arrays, worked out in batches whose layers stay in the cache."""
        start, parts = offsets(inputs.friends), []
        for rows in batches(len(inputs.pair), _APPLIED_AT_ONCE) or [slice(0, 0)]:
            exposure = inputs.exposure[start[rows.start] : start[rows.stop]]
            parts.append(self(RateInputs(inputs.pair[rows], inputs.friends[rows], exposure)))
        own, friend, attention = (array(torch.cat(part)) for part in zip(*parts, strict=True))
        return own, friend, attention

    def fit(
        self, inputs: RateInputs, targets: Targets, epochs: int, learning_rate: float, seed: int
    ) -> None:
        """Maximum likelihood of whether each pair acted, given the sampling, and of when."""
        self.pair_scale.fit(inputs.pair)
        self.exposure_scale.fit(inputs.exposure)
        chances = np.exp(targets.log_boost) * targets.areas.sum(axis=1) * (1 + inputs.friends)
        self.level.fill_(np.log((targets.label.sum() + 0.5) / (chances.sum() + 100)))
        device = self.level.device
        # Each window has its own level, so that a busy month is not blamed on the features.
        window_levels = torch.zeros(
            int(targets.window.max()) + 1, device=device, requires_grad=True
        )
        start, noise = offsets(inputs.friends), torch.Generator().manual_seed(seed)
        frailties = Frailties(pair_codes(targets.window, targets.user), targets.label)

        def loss(rows: Ints) -> Tensor:
            exposure = inputs.exposure[spans(start[rows], inputs.friends[rows])]
            batch = RateInputs(inputs.pair[rows], inputs.friends[rows], exposure)
            label, log_boost, window, _, areas, influence, heights, influence_then = (
                tensor(column[rows], device) for column in targets
            )
            own, friend, attention = self(batch, noise)
            window_level = (window_levels - window_levels.mean()).exp().index_select(0, window)
            weights = own.index_add(0, _owners(batch, device), friend) * window_level[:, None]
            hazard: Tensor = ((weights * areas).sum(dim=1) + attention * influence).clamp(1e-20, 30)
            rate = (weights * heights).sum(dim=1) + attention * influence_then + 1e-20
            log_odds = hazard.expm1().log() + log_boost + tensor(frailties.logs(rows), device)
            frailties.observe(rows, array(log_odds.detach().sigmoid()))
            whether = functional.binary_cross_entropy_with_logits(log_odds, label)
            return whether + torch.mean(label * (hazard.log() - rate.log()))

        rng = np.random.default_rng(seed)
        order = np.concatenate([rng.permutation(len(targets.label)) for _ in range(epochs)])
        steps = max(len(order) // _BATCH, min(_FEWEST_STEPS, len(order) // 32), 1)
        optimizer = annealed_adam([*self.parameters(), window_levels], learning_rate, steps)
        train(np.array_split(order, steps), loss, optimizer)


def _owners(inputs: RateInputs, device: torch.device) -> Tensor:
    return tensor(np.repeat(np.arange(len(inputs.friends)), inputs.friends), device)
