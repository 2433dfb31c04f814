"""How far a stored value may be from the published run's before it is written again."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.utils.arrays import Bools


class Tolerance(NamedTuple):
    """A share of the run's value, or the floor if that is more."""

    share: float = 0.0
    floor: float = 0.0


_FLOOR = 1e-4  # far below most forecasts, so that a user's ten keep their order
# Whatever is not listed is always exact.
TOLERANCES = {
    **dict.fromkeys(["probability", "low", "high", "wordOfMouth"], Tolerance(0.1, _FLOOR)),
    **dict.fromkeys(["delay", "exposures"], Tolerance(0.1)),
    # Of the time that is left, so a forecast is renewed long before it runs out.
    "until": Tolerance(0.25),
    # Half, since the two directions are written apart and must agree with each other too.
    "together": Tolerance(0.05, 5e-4),
    # Tighter, since the first two also stand for the stored edges, and users are ranked by all.
    **dict.fromkeys(["influence", "susceptibility"], Tolerance(0.01, _FLOOR)),
    **dict.fromkeys(["brought", "networkValue"], Tolerance(0.01)),
}


def outdated(
    stored: pd.DataFrame, wanted: pd.DataFrame, exact: bool = False, as_of: int = 0
) -> Bools:
    """Which rows have a stored value that is too far from the wanted one in the same place.

    Zero is never near another value: whether `low` is 0 says whether a tie has evidence.
    """
    found = np.zeros(len(stored), bool)
    for name in stored:
        old, new = (rows[name].to_numpy(float, na_value=np.nan) for rows in (stored, wanted))
        if name == "until":
            old, new = old - as_of, new - as_of
        share, floor = Tolerance() if exact else TOLERANCES.get(name, Tolerance())
        near = (abs(old - new) <= np.maximum(share * abs(new), floor)) & ((old == 0) == (new == 0))
        found |= ~(near | (np.isnan(old) & np.isnan(new)))
    return found
