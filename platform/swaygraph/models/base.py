"""The one interface that every model has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.models.calibration import ANY_RISING_SLOPE, Calibration, Line
from swaygraph.models.credit import Credit
from swaygraph.models.leave_one_out import marginal_effects
from swaygraph.models.seat_limits import SeatLimits
from swaygraph.snapshot import Excerpt, Snapshot
from swaygraph.times import DAY
from swaygraph.utils.arrays import Array, Bools, Floats, Ints, Keys, cut

# Up to this many active friends, each is left out in turn. A tie averages over many pairs.
EXACT_EXPLANATIONS, EXACT_EFFECTS = 1000, 128


class Config(BaseModel):
    """A model's settings: what `--set KEY=VALUE` can change."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Horizon = int | Ints  # one for all pairs, or one each
C = TypeVar("C", bound=Config)
SubgraphForecaster = Callable[[History, Positions], "Forecaster"]


class Model(ABC, Generic[C]):
    """All that a fitted model knows is in `state` and `calibration`, and is saved from there.

    `state` names users and items by their keys, so that it applies to any snapshot.
    """

    config_type: ClassVar[type[Config]] = Config
    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    neural: ClassVar[bool] = False  # the others ignore `device`
    # Whether a user's forecasts and edges follow from their own and their friends' actions alone.
    separable: ClassVar[bool] = False
    # The others' edges only rank the ties, until `calibration.ties` gives them a scale.
    estimates_ties: ClassVar[bool] = False
    # Whether a forecast also depends on the friends who have not done the item.
    sees_inactive_friends: ClassVar[bool] = False

    def __init__(self, config: C, seed: int = 0, device: str = "cpu") -> None:
        self.config = config
        self.seed = seed
        self.device = device
        self.state: dict[str, Array] = {}
        self.calibration = Calibration()

    @abstractmethod
    def fit(self, snapshot: Snapshot, horizon: int) -> None:
        """Learn from the snapshot. `horizon` is the one that it will mostly be asked about."""

    def is_outdated(self) -> bool:
        """Whether it was saved with other features than this version's, and must be refitted."""
        return False

    def needs_refit(self, snapshot: Snapshot) -> bool:
        """Whether this model, fitted a horizon before the snapshot, would gain from the rest."""
        return True

    def part(self, users: Keys, ego_network: Keys) -> Self:
        """What a separable model needs for some users; `ego_network` adds their friends."""
        return self

    @abstractmethod
    def forecaster(self, snapshot: Snapshot) -> "Forecaster":
        """Apply the fitted model to a snapshot, which may be later than the one that it saw."""

    def reopened(self, arrays: Mapping[str, Array]) -> SubgraphForecaster:
        """From a forecaster's `arrays`, a maker of forecasters for subgraphs, safe across threads.

        A subgraph has some items with all their rows, and the ties from their adopters to the users
        who are asked about. Nothing else that it holds may change an answer.
        """
        return lambda history, _: self.forecaster(Excerpt(history, pd.Series))


class Explanation(NamedTuple):
    """The parts of forecasts: for each pair the user's own, and for each exposure the friend's."""

    own: Floats
    friend: Floats
    influence: Floats | None = None  # what is not shared taste, where a model can tell
    together: Floats | None = None


class Forecaster(ABC):
    """A fitted model, looking at one snapshot."""

    calibration_slopes: ClassVar[Line] = ANY_RISING_SLOPE
    # Whether pairs with an active friend get a calibration of their own.
    calibrated_by_exposure: ClassVar[bool] = True

    def __init__(self, model: Model[Any], snapshot: Snapshot) -> None:
        self.model = model
        self.history = snapshot.history()
        self.strangers = 0  # further users, of whom the history knows nothing, who want seats too
        self.seat_limits: SeatLimits | None = None
        self.recalibrate(model.calibration)

    @abstractmethod
    def score(self, pairs: Pairs, horizon: Horizon) -> Floats:
        """The log of each pair's mean daily rate while the item is open, before calibration."""

    def arrays(self) -> dict[str, Array]:
        """What it has worked out from the whole graph, and could not from a subgraph."""
        return {}

    def retrieve(self, users: Ints, horizon: int) -> tuple[Ints, Ints] | None:
        """The pairs that may be among some users' likeliest. None stands for all that friends did.

        What they signalled, trending items and upcoming events are scored in any case.
        """
        return None

    def rate(self, pairs: Pairs, horizon: Horizon) -> Floats:
        return self.model.calibration.rate(self.score(pairs, horizon), pairs.count > 0)

    def open_days(self, pairs: Pairs, horizon: Horizon) -> Floats:
        start, end = self.history.open_window(pairs.item, horizon)
        return (end - start) / DAY

    def demand(self, pairs: Pairs, horizon: Horizon) -> Floats:
        """What `probability` would be if no item ran out of seats."""
        return np.asarray(-np.expm1(-self.rate(pairs, horizon) * self.open_days(pairs, horizon)))

    def probability(self, pairs: Pairs, horizon: Horizon) -> Floats:
        """The chance of a first action within the horizon, for pairs that are not settled."""
        chance = self.demand(pairs, self.until_sold_out(pairs.item, horizon))
        return chance * self.seat_limits.scale[pairs.item] if self.seat_limits else chance

    def until_sold_out(self, item: Ints, horizon: Horizon) -> Horizon:
        """The horizon, cut short where an item is expected to sell out within it."""
        if not self.seat_limits:
            return horizon
        self.seat_limits.find(item, self.history, self.demand, self.strangers)
        return np.asarray(np.minimum(self.seat_limits.sells_out_in[item], horizon))

    def allot_seats(self, strangers: int) -> None:
        """Find the seat limits of all items now, for a graph that has so many further users."""
        if strangers != self.strangers:
            self.strangers = strangers
            self.recalibrate(self.model.calibration)
        if self.seat_limits:
            self.until_sold_out(np.arange(self.history.n_items), 0)

    def recalibrate(self, calibration: Calibration) -> None:
        self.model.calibration = calibration
        if "seats_left" in self.history.items:
            self.seat_limits = SeatLimits.unknown(self.history)

    def predict(self, asked: pd.DataFrame, horizon: int) -> Floats:
        """A probability for each row of user and item ids. It is 0 if done, declined or closed."""
        return self.chances(*self.history.numbers(asked), horizon)

    def chances(self, user: Ints, item: Ints, horizon: int) -> Floats:
        """As `predict`, by the history's numbers."""
        history, chance = self.history, np.zeros(len(user))
        undecided = np.flatnonzero(~history.settled(user, item))
        for block in cut(np.ones(len(undecided)), exposures.BLOCK / 4):
            rows = undecided[block]
            pairs = exposures.of_pairs(history, user[rows], item[rows])
            chance[rows] = self.probability(pairs, horizon)
        return chance

    def explain(self, pairs: Pairs, horizon: int) -> Explanation:
        """The forecast with no active friend, and how far it falls without each friend alone."""
        alone = pairs.keep_exposures(np.zeros(len(pairs.tie), dtype=bool))
        chance = partial(self.probability, horizon=horizon)
        fall = marginal_effects(chance, self.history, pairs, EXACT_EXPLANATIONS, self.model.seed)
        return Explanation(chance(alone), fall)

    def effects(self, pairs: Pairs, horizon: int) -> Floats:
        """For each exposure, the chance that it brings on an action that would not have come.

        That is 1 - (1 - p(with the friend)) / (1 - p(without)); it can be negative.
        """
        rate = partial(self.rate, horizon=horizon)
        gain = marginal_effects(rate, self.history, pairs, EXACT_EFFECTS, self.model.seed)
        return np.asarray(-np.expm1(-np.maximum(gain * horizon / DAY, -1)))

    def credit(self) -> Credit | None:
        """To whom past actions are put down, if the model tells influence from shared taste."""
        return None

    def edges(self, horizon: int) -> pd.DataFrame:
        """A `probability` for each row of History.ties, and `low`, `high`, `delay` and `together`
        if known.

        A model with no estimate of its own gives each tie the mean effect of its exposures.
        """
        blocks = exposures.in_blocks(self.history)
        effects = ((pairs.tie, self.effects(pairs, horizon)) for pairs in blocks)
        return mean_by_tie(len(self.history.ties.source), effects)


def mean_by_tie(ties: int, effects: Iterable[tuple[Ints, Floats]]) -> pd.DataFrame:
    """From blocks of (tie, effect), floored at 0."""
    return mean_effects(*sum_by_tie(ties, effects))


def sum_by_tie(ties: int, effects: Iterable[tuple[Ints, Floats]]) -> tuple[Floats, Floats]:
    total, count = np.zeros((2, ties))
    for tie, effect in effects:
        np.add.at(total, tie, effect)
        np.add.at(count, tie, 1.0)
    return total, count


def mean_effects(total: Floats, count: Array) -> pd.DataFrame:
    mean = np.maximum(total, 0) / np.maximum(count, 1)
    return pd.DataFrame({"probability": with_usual(mean, count > 0)})


def with_usual(values: Floats, known: Bools) -> Floats:
    """Ties with no evidence get the mean of the others."""
    return np.where(known, values, values[known].sum() / max(known.sum(), 1))
