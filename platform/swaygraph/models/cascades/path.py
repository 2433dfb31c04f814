"""PATH: Predicting user Activation from a Horizon (Manco, Pirrò and Ritacco)."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn import functional

from swaygraph.models.base import Config, Forecaster
from swaygraph.models.cascades.base import CascadeForecaster, CascadeModel
from swaygraph.models.cascades.cooccurrence import Cooccurrence, PastCascades
from swaygraph.models.cascades.network import Encoding, PathNetwork, closeness_loss, query_times
from swaygraph.models.cascades.ranker import Ranker
from swaygraph.models.cascades.samples import Samples, paired_samples, paper_samples, waits
from swaygraph.models.cascades.state_cache import StateCache
from swaygraph.models.cascades.timeline import PIECE, Queries, Timeline
from swaygraph.models.devices import array, find_device, tensor
from swaygraph.models.torch_utils import load_weights, seeded, weights
from swaygraph.models.training import CombinedOptimizer, annealed_adam, train
from swaygraph.snapshot import Snapshot
from swaygraph.utils.arrays import Floats, Ints, cut, find, groups, lookup, take

_KNOTS = [0.05, 0.25, 0.5, 0.75, 0.95, 1.0]  # quantiles of the waits seen in training
_SCORED_AT_ONCE = 50_000


class PathConfig(Config):
    embedding: PositiveInt = 32
    cells: PositiveInt = 32
    batch_size: PositiveInt = 512  # prefixes
    epochs: PositiveInt = 6
    learning_rate: PositiveFloat = 0.01
    negatives: PositiveInt = 3
    closeness: float = Field(default=0.3, ge=0, lt=1)  # the second head's share of the loss
    sampling: Literal["paired", "paper"] = "paired"
    memory: bool = True


class PathModel(CascadeModel[PathConfig]):
    config_type = PathConfig
    neural = True
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": {"batch_size": 256, "closeness": 0.5, "sampling": "paper", "memory": False}
    }

    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        history, config, rng = snapshot.history(), self.config, np.random.default_rng(self.seed)
        timeline, user_key = Timeline(history, self.seed), np.sort(history.user_keys)
        with seeded(self.seed):
            network, ranker = PathNetwork(len(user_key), config.embedding, config.cells), Ranker()
        network.move(find_device(self.device))
        ranker.to(network.device)
        self.state = {
            "user_key": user_key,
            "knots": np.unique(np.quantile(waits(timeline, rng), _KNOTS)),
        }

        sample = paired_samples if config.sampling == "paired" else paper_samples
        events = np.tile(np.arange(len(timeline.user)), config.epochs)
        samples, hints = sample(timeline, events, config.negatives, rng), None
        if config.memory:
            past = PastCascades.of(timeline, user_key)
            self.state |= {f"memory.{name}": part for name, part in past._asdict().items()}
            memory = Cooccurrence(past, user_key, timeline)
            ranker.fit(memory, timeline, rng)
            hints = ranker.hints(memory.features(samples.queries))
        if len(samples.user):
            self._train(network, timeline, samples, hints, rng)
        self.state |= weights(network, "network.") | weights(ranker, "ranker.")

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return _PathForecaster(self, snapshot)

    def _train(
        self,
        network: PathNetwork,
        timeline: Timeline,
        samples: Samples,
        hints: Tensor | None,
        rng: np.random.Generator,
    ) -> None:
        row = find(self.state["user_key"], timeline.history.user_keys)
        event_rows, config = row[timeline.user], self.config
        with torch.no_grad():
            level = -np.log(samples.boost * config.negatives).mean()
            network.output.bias.fill_(level)

        def loss(rows: Ints) -> Tensor:
            batch = take(samples, rows)
            encoding = network.read(timeline, event_rows, timeline.last(batch.queries))
            user, times = (
                network.embed(row[batch.user]),
                query_times(timeline, batch.queries, batch.length),
            )
            label, boost = (
                tensor(x.astype(np.float32), network.device) for x in (batch.label, batch.boost)
            )
            logit = (
                network.answer(encoding, user, times, None if hints is None else hints[rows])
                + boost.log()
            )
            joining = functional.binary_cross_entropy_with_logits(logit, label)
            return torch.lerp(joining, closeness_loss(encoding, user, label), config.closeness)

        batches = list(self._batches(timeline, samples, rng))
        embedding, *dense = network.parameters()
        optimizer = CombinedOptimizer(
            torch.optim.SparseAdam([embedding], config.learning_rate),
            annealed_adam(dense, config.learning_rate, len(batches)),
        )
        train(batches, loss, optimizer)

    def _batches(
        self, timeline: Timeline, samples: Samples, rng: np.random.Generator
    ) -> Iterator[Ints]:
        """Whole pieces of cascades, so that each is read once an epoch."""
        last = timeline.last(samples.queries)
        piece = np.cumsum(timeline.position % PIECE == 0) - 1
        sizes = np.bincount(piece)
        epoch = rng.integers(0, self.config.epochs, len(last))
        for number in range(self.config.epochs):
            order, batch_of = rng.permutation(len(sizes)), np.empty(len(sizes), np.int64)
            for batch, pieces in enumerate(cut(sizes[order], self.config.batch_size)):
                batch_of[order[pieces]] = batch
            rows = np.flatnonzero(epoch == number)
            yield from (rows[some] for some in groups(batch_of[piece[last[rows]]]))


class _PathForecaster(CascadeForecaster):
    def __init__(self, model: PathModel, snapshot: Snapshot) -> None:
        super().__init__(model, snapshot)
        state, config = model.state, model.config
        with seeded(0):
            self._network = PathNetwork(len(state["user_key"]), config.embedding, config.cells)
            self._ranker = Ranker()
        load_weights(self._network, state, "network.")
        load_weights(self._ranker, state, "ranker.")
        self._network.move(find_device(model.device))
        self._ranker.to(self._network.device)
        self._event_rows = self.known_as(self.timeline.user)
        self._state_cache = StateCache(self._network, self.timeline, self._event_rows)
        self._cooccurrence = None
        if config.memory:
            past = PastCascades(*(state[f"memory.{name}"] for name in PastCascades._fields))
            self._cooccurrence = Cooccurrence(past, state["user_key"], self.timeline)

    def hazard(self, queries: Queries, length: Ints) -> Floats:
        """A line through the running maximum of the answers at fixed horizons never falls."""
        knots = np.append(0, self.model.state["knots"])
        above = knots.searchsorted(length).clip(1, len(knots) - 1)
        lengths = [np.full(len(length), knot) for knot in knots[1 : above.max(initial=1) + 1]]
        logits = self._logits(queries, lengths)
        at_knots = np.maximum.accumulate(
            np.logaddexp(0, np.vstack([np.full(len(length), -np.inf), logits]))
        )
        low, high = (at_knots[knot, np.arange(len(length))] for knot in (above - 1, above))
        part = (length - knots[above - 1]) / (knots[above] - knots[above - 1])
        return np.asarray(low + (high - low) * np.minimum(part, 1))

    def next_scores(self, queries: Queries) -> Floats:
        if self._cooccurrence:
            return self._ranker.scores(self._cooccurrence.features(queries))
        soon = np.full(len(queries.user), self.model.state["knots"][0])
        return np.asarray(self._logits(queries, [soon])[0])

    @torch.no_grad()
    def _logits(self, queries: Queries, lengths: list[Ints]) -> Floats:
        """[lengths, queries]."""
        timeline, network = self.timeline, self._network
        last = timeline.last(queries)
        order, logits = np.argsort(last, kind="stable"), np.empty((len(lengths), len(last)))
        hints = (
            self._ranker.hints(self._cooccurrence.features(queries)) if self._cooccurrence else None
        )
        for block in cut(np.ones(len(last)), _SCORED_AT_ONCE):
            rows = order[block]
            some = take(queries, rows)
            encoding = self._read(some)
            user = network.embed(self.known_as(some.user))
            hinted = None if hints is None else hints[rows]
            for k, length in enumerate(lengths):
                times = query_times(timeline, some, length[rows])
                logits[k, rows] = array(network.answer(encoding, user, times, hinted))
        return logits

    def _read(self, queries: Queries) -> Encoding:
        timeline = self.timeline
        if (queries.seen == lookup(timeline.size, queries.item, 0)).all():
            return self._state_cache.read(queries.item)
        return self._network.read(timeline, self._event_rows, timeline.last(queries))
