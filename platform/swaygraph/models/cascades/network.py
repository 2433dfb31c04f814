"""PATH's network. It reads each cascade once, and answers any query with one further step."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from swaygraph.models.cascades.ranker import HINTS
from swaygraph.models.cascades.timeline import PIECE, Queries, Timeline, log_time
from swaygraph.models.devices import tensor
from swaygraph.utils.arrays import Ints, cut, groups

TIME_FIELDS = 3  # the cascade's age, the gap since its last event, and the horizon's part in that
_EVENTS_READ_AT_ONCE = 50_000


class Encoding(NamedTuple):
    """For each query: both layers' hidden and cell states, and the prefix's mean embedding."""

    states: Tensor
    centre: Tensor


class LstmLayer(nn.Module):
    """An LSTM layer that gives its cell state at every step, which torch's own does not."""

    def __init__(self, inputs: int, cells: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, cells)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Hidden and cell states, each [steps, sequences, cells]."""
        hidden = self.lstm(inputs)[0]
        kept, cell, _ = self._gates(inputs, _delayed(hidden, 1))
        # cell[t] += kept[t] * cell[t - 1], for all t at once, in strides that double.
        for stride in (2**k for k in range((len(inputs) - 1).bit_length())):
            cell, kept = cell + kept * _delayed(cell, stride), kept * _delayed(kept, stride)
        return hidden, cell

    def step(self, inputs: Tensor, hidden: Tensor, cell: Tensor) -> Tensor:
        kept, added, shown = self._gates(inputs, hidden)
        return shown.sigmoid() * (kept * cell + added).tanh()

    def _gates(self, inputs: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        from_input, from_hidden, *biases = self.lstm.parameters()
        weight = torch.cat([from_input, from_hidden], dim=1)
        gates = functional.linear(torch.cat([inputs, hidden], dim=-1), weight, torch.add(*biases))
        admit, keep, news, shown = gates.chunk(4, dim=-1)
        return keep.sigmoid(), admit.sigmoid() * news.tanh(), shown


class PathNetwork(nn.Module):
    def __init__(self, users: int, embedding: int, cells: int) -> None:
        super().__init__()
        self.widths = [4 * cells, embedding]  # of an Encoding's parts
        # The last row is for unknown users, and stays at zero.
        self.embedding = nn.Embedding(users + 1, embedding, padding_idx=users, sparse=True)
        with torch.no_grad():
            self.embedding.weight *= 0.05
        self.lower, self.upper = LstmLayer(embedding + TIME_FIELDS, cells), LstmLayer(cells, cells)
        self.output = nn.Linear(cells, 1)
        self.recall = nn.Sequential(nn.Linear(HINTS + TIME_FIELDS, 32), nn.ReLU(), nn.Linear(32, 1))

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    def move(self, device: torch.device) -> None:
        """All but the embedding, which has a row per user and so stays in main memory."""
        for layer in self.children():
            if layer is not self.embedding:
                layer.to(device)

    def embed(self, rows: Ints) -> Tensor:
        embedded: Tensor = self.embedding(torch.from_numpy(rows % self.embedding.num_embeddings))
        return embedded.to(self.device)

    def read(self, timeline: Timeline, rows: Ints, last: Ints) -> Encoding:
        """The state after each event in `last`, or -1. `rows` are the events' embedding rows."""
        wanted = np.unique(last[last >= 0])
        step = timeline.position[wanted] % PIECE
        piece, piece_of = np.unique(wanted - step, return_inverse=True)
        length = np.zeros(len(piece), dtype=np.int64)
        np.maximum.at(length, piece_of, step + 1)

        found = [torch.zeros(1, sum(self.widths), device=self.device)]
        place, count = np.zeros(len(wanted) + 1, np.int64), 1
        # Pieces of about one length go together, so that little is spent on padding.
        for alike in groups(np.log(length + 8).astype(int)):
            for members in (alike[block] for block in cut(length[alike], _EVENTS_READ_AT_ONCE)):
                steps = np.minimum(np.arange(length[members].max())[:, None], length[members] - 1)
                states = self._read_pieces(timeline, rows, piece[members] + steps)
                mine = np.flatnonzero(np.isin(piece_of, members))
                at = step[mine] * len(members) + members.searchsorted(piece_of[mine])
                found.append(states.flatten(0, 1).index_select(0, tensor(at, self.device)))
                place[mine], count = count + np.arange(len(mine)), count + len(mine)
        row = tensor(place[np.where(last >= 0, wanted.searchsorted(last), -1)], self.device)
        return Encoding(*torch.cat(found).index_select(0, row).split(self.widths, 1))

    def answer(
        self, encoding: Encoding, user: Tensor, times: Tensor, hints: Tensor | None
    ) -> Tensor:
        """The logit of joining, with what the memory adds if there is one."""
        states, times = encoding.states.chunk(4, dim=1), times.to(self.device)
        lower = self.lower.step(torch.cat([user, times], dim=1), *states[:2])
        logit: Tensor = self.output(self.upper.step(lower, *states[2:]))
        if hints is not None:
            hints = hints.to(self.device)
            logit = logit + self.recall(torch.cat([hints, times], dim=1)) + hints[:, :1]
        return logit[:, 0]

    def _read_pieces(self, timeline: Timeline, rows: Ints, event: Ints) -> Tensor:
        """`event` is [steps, pieces]. Padding comes last, so it changes no state that is used."""
        users, times = self.embed(rows[event]), event_times(timeline, event).to(self.device)
        lower = self.lower(torch.cat([users, times], dim=-1))
        centre = (
            users.cumsum(0) / torch.arange(1, len(event) + 1, device=self.device)[:, None, None]
        )
        return torch.cat([*lower, *self.upper(lower[0]), centre], dim=-1)


def closeness_loss(encoding: Encoding, user: Tensor, label: Tensor) -> Tensor:
    """The cross-entropy of the second head: exp(-distance from the prefix's mean embedding)."""
    distance = ((user - encoding.centre).square().sum(dim=1) + 1e-6).sqrt()
    return functional.binary_cross_entropy(torch.exp(-distance), label)


def event_times(timeline: Timeline, event: Ints) -> Tensor:
    return _time_fields(timeline.age[event], timeline.gap[event], 0 * event)


def query_times(timeline: Timeline, queries: Queries, length: Ints) -> Tensor:
    """A query is an event at the end of its horizon."""
    age, silence = timeline.clock(queries)
    return _time_fields(age + length, silence + length, length)


def _time_fields(*lengths: Ints) -> Tensor:
    return torch.from_numpy(log_time(np.stack(lengths, axis=-1)))


def _delayed(values: Tensor, steps: int) -> Tensor:
    return functional.pad(values[:-steps], (0, 0, 0, 0, steps, 0))
