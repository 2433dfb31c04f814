"""Who can bring whom along, and who comes uninvited."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from swaygraph.schema.tables import positions
from swaygraph.spread.walks import Links, hazard_of
from swaygraph.utils.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Network:
    """Each user who comes has one try at each tie that starts at them.

    `own` is each user's chance of coming with no invitation and no friend to bring them.
    """

    source: Ints
    target: Ints
    probability: Floats
    own: Floats

    @classmethod
    def among(cls, users: pd.Index, influences: pd.DataFrame) -> Self:
        """From rows of source, target and probability. Ties to anyone else are dropped."""
        source, target = (
            positions(users, influences[end]).to_numpy(np.int32) for end in ("source", "target")
        )
        probability = influences["probability"].to_numpy(float)
        if "together" in influences:  # inviting either of the two brings the other
            probability = (
                probability + (1 - probability) * influences["together"].fillna(0).to_numpy()
            )
        kept = (source >= 0) & (target >= 0) & (probability > 0)
        return cls(source[kept], target[kept], probability[kept], np.zeros(len(users)))

    def expecting(self, forecast: Floats) -> Self:
        """The network in which, with nobody invited, users come about as often as forecast.

        A forecast already counts on friends who have yet to come. The cascade brings those about,
        so their part is taken out of the user's own chance.
        """
        pull = hazard_of(self.probability * forecast[self.source])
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
        source, target, probability = self._ties()
        return Links.of(self.size + 1, target, source, probability)

    def _ties(self) -> tuple[Ints, Ints, Floats]:
        willing = np.flatnonzero(self.own)
        return (
            np.concatenate([self.source, np.full(len(willing), self.size)], dtype=np.int32),
            np.concatenate([self.target, willing], dtype=np.int32),
            np.concatenate([self.probability, self.own[willing]]),
        )
