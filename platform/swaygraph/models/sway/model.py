"""Sway, behind the model interface."""

from collections.abc import Mapping
from contextlib import nullcontext
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from swaygraph.errors import InputError
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.models.base import (
    Config,
    Explanation,
    Forecaster,
    Horizon,
    Model,
    SubgraphForecaster,
)
from swaygraph.models.credit import Credit
from swaygraph.models.devices import find_device
from swaygraph.models.sway.attribution import Attribution, FastFollows
from swaygraph.models.sway.features.inputs import Features, RateInputs, feature_names, user_batches
from swaygraph.models.sway.features.layout import SideLayout
from swaygraph.models.sway.features.side import SideFeatures, SideTables
from swaygraph.models.sway.features.tables import FeatureTables
from swaygraph.models.sway.hyperparameters import Hyperparameters
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.models.sway.network import RateNetwork
from swaygraph.models.sway.training_windows import Targets, is_ample, past_windows
from swaygraph.models.torch_utils import load_weights, one_thread_each, seeded, weights
from swaygraph.snapshot import Excerpt, Snapshot
from swaygraph.utils import threads
from swaygraph.utils.array_files import flattened, nested
from swaygraph.utils.arrays import Array, Floats, Ints

if TYPE_CHECKING:
    from swaygraph.models.sway.retrieval import Retriever
    from swaygraph.models.sway.tie_prior import TiePrior


class SwayConfig(Config):
    fast_follows: FastFollows = "auto"
    windows: PositiveInt = 8
    sample: int = Field(default=100_000, ge=1000)
    width: int = Field(default=128, ge=8)
    epochs: PositiveInt = 3
    learning_rate: PositiveFloat = 0.004


class Sway(Model[SwayConfig]):
    """The fitted model holds nothing about any one user or item: that is read off each snapshot."""

    config_type = SwayConfig
    neural = True
    estimates_ties = True

    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        config, layout = self.config, SideLayout.of(snapshot.history())
        prior = _tie_prior(self.seed)
        hyperparameters = Attribution.learned(
            Neighborhoods.of(snapshot), prior, self.seed, config.fast_follows
        ).hyperparameters
        attribute = partial(Attribution.under, hyperparameters, prior)
        windows = past_windows(
            snapshot, attribute, horizon, config.windows, config.sample, self.seed, layout
        )
        inputs, targets = (
            list(map(np.concatenate, zip(*parts, strict=True)))
            for parts in zip(*windows, strict=True)
        )
        with seeded(self.seed):
            network = _rate_network(config, layout)
        network.to(find_device(self.device))
        if len(inputs[0]):
            examples = RateInputs(*inputs), Targets(*targets)
            network.fit(*examples, config.epochs, config.learning_rate, self.seed)
        pair_names, exposure_names = feature_names(layout)
        self.state = {
            "horizon": np.array(horizon),
            "pair_features": np.array(pair_names),
            "exposure_features": np.array(exposure_names),
            **({"side": np.array(layout.model_dump_json())} if layout else {}),
            **hyperparameters.as_arrays(),
            **weights(prior, "prior."),
            **weights(network, "rates."),
        }

    @property
    def layout(self) -> SideLayout:
        return SideLayout.model_validate_json(str(self.state.get("side", "{}")))

    def is_outdated(self) -> bool:
        saved = [list(self.state.get(f"{of}_features", [])) for of in ("pair", "exposure")]
        return saved != list(feature_names(self.layout))

    def needs_refit(self, snapshot: Snapshot) -> bool:
        return not is_ample(snapshot.history())

    def forecaster(self, snapshot: Snapshot) -> Forecaster:
        return _WholeGraphForecaster(self, snapshot)

    def reopened(self, arrays: Mapping[str, Array]) -> SubgraphForecaster:
        tables, network = nested(FeatureTables, arrays), self.network()
        hyperparameters, layout = Hyperparameters.from_arrays(self.state), self.layout
        side_tables = nested(SideTables, arrays, "side.") if layout else None
        horizon = int(self.state["horizon"])

        def on_subgraph(history: History, at: Positions) -> Forecaster:
            forecaster = SwayForecaster(self, Excerpt(history, pd.Series), network)
            side = SideFeatures(side_tables, layout, history, at, horizon) if side_tables else None
            forecaster.features = Features(tables, history, at, hyperparameters, horizon, side)
            return forecaster

        return on_subgraph

    def network(self) -> RateNetwork:
        if self.is_outdated():
            raise InputError("This model was saved with other features. Fit its recipe again.")
        with seeded(0):
            network = _rate_network(self.config, self.layout)
        load_weights(network, self.state, "rates.")
        return network.to(find_device(self.device))


def _tie_prior(seed: int) -> "TiePrior":
    # Late: torch-geometric takes seconds to import, and answering from a saved run does without it.
    from swaygraph.models.sway.tie_prior import TiePrior

    with seeded(seed):
        return TiePrior()


def _rate_network(config: SwayConfig, layout: SideLayout) -> RateNetwork:
    pair_names, exposure_names = feature_names(layout)
    return RateNetwork(len(pair_names), len(exposure_names), config.width)


class Hazards(NamedTuple):
    """Expected actions within a horizon, before calibration: per pair, and per exposure."""

    own: Floats
    friend: Floats
    influence: Floats  # the part of `friend` that the tie's strength accounts for
    together: Floats  # and the part that is the two having gone together


class SwayForecaster(Forecaster):
    calibration_slopes = (1.0, 1.0)  # only a scale keeps the parts adding up
    calibrated_by_exposure = False  # one window's luck would reorder every user's top ten

    features: Features

    def __init__(self, model: Sway, snapshot: Snapshot, network: RateNetwork) -> None:
        super().__init__(model, snapshot)
        self._network = network

    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        total, _ = np.empty(len(pairs)), self.features  # made now, or each thread would

        def add_up(rows: Ints) -> None:
            some = pairs.take(rows)
            hazards = self._hazards(some, np.broadcast_to(horizon, len(pairs))[rows])
            total[rows] = hazards.own + some.total(hazards.friend)

        batches = user_batches(pairs)
        with one_thread_each() if len(batches) > 1 else nullcontext():
            threads.each(add_up, batches)
        return np.asarray(np.log((total + 1e-30) / (self.open_days(pairs, horizon) + 1e-12)))

    def explain(self, pairs: Pairs, horizon: int) -> Explanation:
        """Each cause's share of the hazard is its share of the forecast."""
        own, friend, *parts = self._hazards(pairs, self.until_sold_out(pairs.item, horizon))
        scale = self.probability(pairs, horizon) / (own + pairs.total(friend) + 1e-30)
        return Explanation(own * scale, *(part * scale[pairs.pair] for part in (friend, *parts)))

    def _hazards(self, pairs: Pairs, horizon: Horizon) -> Hazards:
        features = self.features
        own, friend, attention = self._network.weights(features.inputs(pairs))
        end = self.history.open_window(pairs.item, horizon)[1]
        areas, (influence, together) = features.areas(pairs.item, end), features.pulls(pairs, end)
        friend = np.einsum("ij,ij->i", friend, areas[pairs.pair])
        friend = friend + attention[pairs.pair] * (influence + together)
        influence = np.minimum(influence, friend)
        together = np.minimum(together, friend - influence)
        return Hazards(np.einsum("ij,ij->i", own, areas), friend, influence, together)


class _WholeGraphForecaster(SwayForecaster):
    def __init__(self, model: Sway, snapshot: Snapshot) -> None:
        super().__init__(model, snapshot, model.network())
        prior, hyperparameters = _tie_prior(0), Hyperparameters.from_arrays(model.state)
        load_weights(prior, model.state, "prior.")
        self._layout = model.layout
        self._retrievers: dict[int, Retriever] = {}
        self._estimates = Attribution.under(hyperparameters, prior, Neighborhoods.of(snapshot))

    @cached_property
    def features(self) -> Features:  # type: ignore[override]
        return Features.of(self._estimates, int(self.model.state["horizon"]), self._layout)

    def retrieve(self, users: Ints, horizon: int) -> tuple[Ints, Ints]:
        from swaygraph.models.sway.retrieval import Retriever  # late: it imports scipy.sparse

        if horizon not in self._retrievers:
            self._retrievers[horizon] = Retriever(self.features, horizon)
        return self._retrievers[horizon].of(users)[:2]

    def arrays(self) -> dict[str, Array]:
        side = self.features.side
        return flattened(self.features.tables) | (flattened(side.tables, "side.") if side else {})

    def credit(self) -> Credit:
        return self._estimates.credit()

    def edges(self, horizon: int) -> pd.DataFrame:
        return self._estimates.edges()
