"""Deffuant's bounded confidence: a contact pulls only if their score is within a threshold.

An ego moves by mu times its pull. The pull of m contacts within the threshold is their mean gap
times m ** crowding: with 0 they count as one voice, and with 1 each counts in full.
"""

import numpy as np

from swaygraph.utils.arrays import Floats, Ints

# The thresholds that an ego may have, in standard deviations. The first lets nobody in.
THRESHOLDS: Floats = 6 * np.linspace(0, 1, 32) ** 2


def pulls(gaps: Floats, crowding: float = 0) -> Floats:
    """Each row's pull under each of the THRESHOLDS."""
    entry = _entry(gaps)
    return _within(entry, np.nan_to_num(gaps)) * _count_weight(entry, crowding)


def contact_pulls(gaps: Floats, chances: Floats, crowding: float = 0) -> Floats:
    """Each contact's part in the expected pull, given each row's chance of each threshold."""
    entry = _entry(gaps)
    weights = np.pad(chances * _count_weight(entry, crowding), [(0, 0), (0, 1)])
    from_here_up = weights[:, ::-1].cumsum(axis=1)[:, ::-1]
    return np.asarray(np.take_along_axis(from_here_up, entry, axis=1) * np.nan_to_num(gaps))


def _entry(gaps: Floats) -> Ints:
    """The first threshold that lets each contact in. NaN sorts past the last."""
    return np.searchsorted(THRESHOLDS, np.abs(gaps), side="right")


def _within(entry: Ints, amounts: Floats) -> Floats:
    """The sum of `amounts` over the contacts within each threshold."""
    rows, width = len(entry), len(THRESHOLDS) + 1
    cells = entry + width * np.arange(rows)[:, None]
    entering = np.bincount(cells.ravel(), amounts.ravel(), rows * width).reshape(rows, width)
    return np.asarray(entering.cumsum(axis=1)[:, :-1], dtype=float)


def _count_weight(entry: Ints, crowding: float) -> Floats:
    by_count = np.arange(entry.shape[1] + 1.0).clip(min=1) ** (crowding - 1)
    return np.asarray(by_count[_within(entry, np.ones(entry.shape)).astype(np.intp)])
