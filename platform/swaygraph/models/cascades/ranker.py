"""A small network that turns memory's features into who is likely next."""

import numpy as np
import torch
from torch import Tensor, nn

from swaygraph.models.cascades.cooccurrence import WIDTH, Cooccurrence
from swaygraph.models.cascades.timeline import Timeline
from swaygraph.models.devices import array, tensor
from swaygraph.models.training import annealed_adam, train
from swaygraph.utils.arrays import Floats, Ints

HINTS = WIDTH + 1
_NEGATIVES = 40
_MOST_EVENTS, _MOST_PAIRS_WEIGHED = 60_000, 10**9
_BATCH, _EPOCHS = 128, 4


class Ranker(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.direct = nn.Linear(WIDTH, 1)
        self.layers = nn.Sequential(nn.Linear(WIDTH, 48), nn.ReLU(), nn.Linear(48, 1))

    def forward(self, features: Tensor) -> Tensor:
        return torch.add(self.direct(features), self.layers(features))[..., 0]

    @torch.no_grad()
    def scores(self, features: Floats) -> Floats:
        parts = torch.from_numpy(features).split(8192)
        return array(torch.cat([self(part.to(self.direct.weight.device)) for part in parts]))

    def hints(self, features: Floats) -> Tensor:
        """The features, and the score beside them."""
        return torch.from_numpy(np.column_stack([features, self.scores(features)]))

    def fit(self, cooccurrence: Cooccurrence, timeline: Timeline, rng: np.random.Generator) -> None:
        """A softmax over all users, estimated from a sample of the likeliest negatives."""
        history = timeline.history
        # Someone seen in one cascade alone is known only because they came next.
        regular = np.diff(history.action_start)[timeline.user] > 1
        event = np.flatnonzero(regular & (timeline.position > 0)) - 1
        most = min(_MOST_EVENTS, _MOST_PAIRS_WEIGHED // max(history.n_users, 1))
        event = np.sort(rng.permutation(event)[:most])
        if not len(event):
            return
        user, expected = cooccurrence.negatives(event, _NEGATIVES, rng)
        queries = timeline.after(np.repeat(event, _NEGATIVES + 1), user.ravel())
        device = self.direct.weight.device
        features = tensor(cooccurrence.features(queries), device).view(len(event), -1, WIDTH)
        joined = history.adoption_time(queries.user, queries.item) <= queries.now
        excluded = joined.reshape(user.shape) | (user == user[:, :1])
        excluded[:, 0] = False
        shift = tensor(np.where(excluded, -1e4, -np.log(expected)).astype(np.float32), device)

        def loss(rows: Ints) -> Tensor:
            return -torch.log_softmax(self(features[rows]) + shift[rows], dim=1)[:, 0].mean()

        order = np.concatenate([rng.permutation(len(event)) for _ in range(_EPOCHS)])
        batches = np.array_split(order, max(len(order) // _BATCH, min(len(order), 200)))
        train(batches, loss, annealed_adam(self.parameters(), 0.01, len(batches)))
