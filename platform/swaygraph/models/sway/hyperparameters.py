"""What an attribution finds to hold for the whole population, and carries to other snapshots."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from swaygraph.models.sway.confounders.background import Mix
from swaygraph.models.sway.delays import LONGEST, TOGETHER, Delays
from swaygraph.models.sway.tie_posterior import FIRST_VARIANCES
from swaygraph.utils.arrays import Array, Floats

_MEETING_DAYS = 8
_GROUPS: dict[str, Any] = {
    "delays": Delays,
    "together_gaps": Delays,
    "meeting_gaps": Delays,
    "mix": Mix,
}


@dataclass
class Hyperparameters:
    """`margins` raise the other causes' rate in each delay bin, before a friend gets credit.

    `affinity` and `together` are priors over pair_rates.RATES. `meeting` is the chance that a tie
    began at an item, by kind of tie; the first kind has a date, and so is known not to have.
    """

    delays: Delays
    together_gaps: Delays
    meeting_gaps: Delays
    margins: Floats
    level: float = -4.5  # the typical log strength
    variances: Floats = field(default_factory=FIRST_VARIANCES.copy)
    mix: Mix = field(default_factory=Mix)
    affinity: Floats = field(
        default_factory=np.array([0.5, 0.25, 0.15, 0.07, 0.02, 0.008, 0.002]).copy
    )
    together: Floats = field(
        default_factory=np.array([0.7, 0.15, 0.07, 0.04, 0.02, 0.01, 0.01]).copy
    )
    meeting: Floats = field(default_factory=np.array([0, 0.05, 0.05, 0.05, 0.05]).copy)

    @classmethod
    def first_guess(cls, tick: float, one_way: bool) -> Self:
        """`tick` is the step of the log's clock, in days. On one tick nobody is seen to lead."""
        window = tick / 4 if one_way else TOGETHER
        spans = (window, LONGEST), (0, window), (0, _MEETING_DAYS)
        delays, together, meeting = (Delays.between(a, b, tick) for a, b in spans)
        return cls(delays, together, meeting, np.zeros(len(delays.shares)))

    def as_arrays(self) -> dict[str, Array]:
        arrays = {name: np.asarray(x) for name, x in vars(self).items() if name not in _GROUPS}
        for name in _GROUPS:
            arrays |= {f"{name}.{part}": x for part, x in getattr(self, name)._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        values: dict[str, Any] = {n: arrays.get(n) for n in cls.__dataclass_fields__}
        for name, group in _GROUPS.items():
            values[name] = group(*(arrays[f"{name}.{part}"] for part in group._fields))
        values["level"] = float(arrays["level"])
        return cls(**values)
