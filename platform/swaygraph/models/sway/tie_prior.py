"""A graph network that guesses a tie's strength from the two people and their surroundings.

It is shown nothing of what passed along the tie, so it serves ties that are new. It is tiny and
stays on the CPU, which also makes the ties' strengths the same whatever the device.
"""

import warnings

import numpy as np
import torch
from torch import Tensor, nn

from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.training import train
from swaygraph.utils.arrays import Floats, Ints, batches, spans

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about torch.jit
    from torch_geometric.nn import SAGEConv

_PERSON, _TIE, _WIDTH = 3, 3, 8
_NEIGHBOURS = 10
_BATCH = 4096
_AT_ONCE = 50_000


class TieGraph:
    """The network's input for one history. `own` is how far each action was its user's idea."""

    def __init__(self, neighborhoods: Neighborhoods, own: Floats) -> None:
        self.history = history = neighborhoods.history
        reach = np.bincount(history.ties.source, minlength=history.n_users)
        activity = np.bincount(history.actions.user, own, history.n_users)
        people = np.log1p(np.column_stack([neighborhoods.degree, reach, activity]))
        self.people = torch.from_numpy((people - 2.5).astype(np.float32))
        self.ties = torch.from_numpy(neighborhoods.surroundings)


class TiePrior(nn.Module):
    inputs = TieGraph

    def __init__(self) -> None:
        super().__init__()
        self.convolution = SAGEConv(_PERSON, _WIDTH)
        self.hidden = nn.Linear(2 * _WIDTH + _TIE, _WIDTH)
        self.output = nn.Linear(_WIDTH + 2 * _PERSON + _TIE, 1, bias=False)
        nn.init.zeros_(self.output.weight)

    def forward(self, graph: TieGraph, ties: Ints) -> Tensor:
        ends = np.concatenate([end[ties] for end in graph.history.ties[:2]])
        users, position = np.unique(ends, return_inverse=True)
        return self._head(graph, ties, ends, self._embed(graph, users)[position])

    @torch.no_grad()
    def guess(self, graph: TieGraph) -> Floats:
        """How far each tie's log strength lies from the level of all ties."""
        users, guess = np.arange(graph.history.n_users), np.empty(len(graph.ties))
        parts = [self._embed(graph, users[some]) for some in batches(len(users), _AT_ONCE)]
        embedded = torch.cat([torch.zeros(0, _WIDTH), *parts])
        for ties in batches(len(guess), _AT_ONCE):
            ends = np.concatenate([end[ties] for end in graph.history.ties[:2]])
            of_ends = embedded.index_select(0, torch.from_numpy(ends))
            guess[ties] = self._head(graph, ties, ends, of_ends).numpy()
        return guess

    def fit(self, graph: TieGraph, wanted: Floats, weight: Floats, seed: int) -> None:
        """Weighted least squares, with a penalty that only real evidence can outweigh."""
        rng = np.random.default_rng(seed)
        drawn = rng.choice(len(weight), (40, min(_BATCH, len(weight))), p=weight / weight.sum())
        target = torch.from_numpy(wanted.astype(np.float32))
        penalty = 30 / float(weight.sum())

        def loss(ties: Ints) -> Tensor:
            error: Tensor = (self(graph, ties) - target[ties]).square().mean()
            return error + penalty * self.output.weight.square().sum()

        train(drawn, loss, torch.optim.Adam(self.parameters(), 0.01))

    def _head(self, graph: TieGraph, ties: Ints | slice, ends: Ints, embedded: Tensor) -> Tensor:
        """`ends` has the ties' sources and then their targets, and `embedded` a row for each."""
        hidden = self.hidden(torch.cat([*embedded.chunk(2), graph.ties[ties]], dim=1)).tanh()
        plain = graph.people.index_select(0, torch.from_numpy(ends)).chunk(2)
        guess: Tensor = self.output(torch.cat([hidden, *plain, graph.ties[ties]], dim=1))
        return guess[:, 0]

    def _embed(self, graph: TieGraph, users: Ints) -> Tensor:
        """Each user, with a bounded number of their neighbours."""
        history = graph.history
        counts = np.minimum(np.diff(history.tie_start)[users], _NEIGHBOURS)
        neighbours = history.ties.source[spans(history.tie_start[users], counts)]
        edges = torch.from_numpy(np.stack([neighbours, np.repeat(np.arange(len(users)), counts)]))
        embedded: Tensor = self.convolution((graph.people, graph.people[users]), edges)
        return embedded.tanh()
