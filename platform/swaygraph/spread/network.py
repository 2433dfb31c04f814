"""Who can bring whom along, and who comes uninvited."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from swaygraph.schema.tables import positions
from swaygraph.spread.walks import ANY_TIME, Links, hazard_of, share_in_time
from swaygraph.utils.arrays import Array, Floats, Ints

_Z_HIGH, _Z = 1.645, 1.96  # a tie's interval is at 90%, and that of word of mouth at 95%
_UNKNOWN_ERROR = 1.0  # about that of a tie with no evidence
_SOURCES_PART = 0.25  # of the variance of a tie's error: what is common to all ties of its source


@dataclass(frozen=True, eq=False)
class Network:
    """Each user who comes has one try at each tie that starts at them.

    `own` is each user's chance of coming with no invitation and no friend to bring them. Where
    time is short, `delay` is each tie's median one, as a share of the time that there is. For ties
    that are estimates, `error` is the standard error of each one's log strength, and
    `shared_error` is one more, by which all are too strong or too weak together.
    """

    source: Ints
    target: Ints
    probability: Floats
    own: Floats
    delay: Floats | None = None
    error: Floats | None = None
    shared_error: float = 0.0

    @classmethod
    def among(cls, users: pd.Index, influences: pd.DataFrame, days: float | None = None) -> Self:
        """From published edges, or their source, target and probability. Ties to anyone else are
        dropped. With `days`, so is whatever would take longer than that."""
        source, target = (
            positions(users, influences[end]).to_numpy(np.int32) for end in ("source", "target")
        )
        probability = influences["probability"].to_numpy(float)
        together, delay = influences.reindex(columns=["together", "delay"]).fillna(0).to_numpy().T
        # Inviting either of two who go together brings the other, at once.
        if days is None:
            tries = [probability + (1 - probability) * together]
        else:
            tries = [probability, together]
        kind, tie = np.nonzero((source >= 0) & (target >= 0) & (np.array(tries) > 0))
        return cls(
            source[tie],
            target[tie],
            np.array(tries)[kind, tie],
            np.zeros(len(users)),
            None if days is None else np.where(kind, 0, delay[tie] / days),
            _errors(probability, influences["high"].to_numpy(float))[tie]
            if "high" in influences
            else None,
        )

    def with_shared_error(self, factor: float) -> Self:
        """Influence as a whole could be stronger by this factor, at 95%."""
        return replace(self, shared_error=float(np.log(factor)) / _Z)

    def expecting(self, forecast: Floats) -> Self:
        """The network in which, with nobody invited, users come about as often as forecast.

        A forecast already counts on friends who have yet to come. The cascade brings those about,
        so their part is taken out of the user's own chance.
        """
        in_time = 1 if self.delay is None else share_in_time(self.delay)
        pull = hazard_of(self.probability * in_time * forecast[self.source])
        own = hazard_of(forecast) - np.bincount(self.target, pull, self.size)
        return replace(self, own=-np.expm1(-np.maximum(own, 0)))

    @property
    def size(self) -> int:
        """The number of users. It is also the number of a node that stands for their own minds."""
        return len(self.own)

    @cached_property
    def outward(self) -> Links:
        return Links.of(self.size + 1, *self._ties())

    @cached_property
    def inward(self) -> Links:
        source, target, probability, delay = self._ties()
        return Links.of(self.size + 1, target, source, probability, delay)

    def user_errors(self) -> Floats:
        """For each user, the standard error of the log of their ties' strength in all."""
        if self.error is None:
            return np.zeros(self.size)
        strength = hazard_of(self.probability)
        deviation = strength * np.sqrt(np.expm1(self.error**2))
        total, alike, apart = (
            np.bincount(self.source, x, self.size) for x in (strength, deviation, deviation**2)
        )
        variance = _SOURCES_PART * alike**2 + (1 - _SOURCES_PART) * apart
        return log_error(total, variance)

    def _ties(self) -> tuple[Ints, Ints, Floats, Floats | None]:
        willing = np.flatnonzero(self.own)
        return (
            np.concatenate([self.source, np.full(len(willing), self.size)], dtype=np.int32),
            np.concatenate([self.target, willing], dtype=np.int32),
            np.concatenate([self.probability, self.own[willing]]),
            None if self.delay is None else np.append(self.delay, np.full(len(willing), ANY_TIME)),
        )


def log_error(mean: Array, variance: Array) -> Floats:
    """The standard deviation of a log-normal's logarithm."""
    return np.asarray(np.sqrt(np.log1p(variance / np.maximum(mean**2, 1e-300))))


def _errors(probability: Floats, high: Floats) -> Floats:
    """Of log-normal strengths, from their means and upper bounds; `low` may have been set to 0."""
    above = np.log((hazard_of(high) + 1e-300) / (hazard_of(probability) + 1e-300))
    error = _Z_HIGH - np.sqrt((_Z_HIGH**2 - 2 * above).clip(0, _Z_HIGH**2))
    return np.where(np.isnan(high), _UNKNOWN_ERROR, error)
