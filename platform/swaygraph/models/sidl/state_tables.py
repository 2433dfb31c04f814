"""A SIDL model's state holds three tables, each sorted by its key: user_*, network_* and row_*."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from swaygraph.utils.arrays import Array, Bools, Ints, Keys

State = dict[str, Array]
_TABLES = ("user", "network", "row")


def of_groups(user_keys: Keys, group: Ints) -> State:
    by_key = np.argsort(user_keys)
    return {"user_key": user_keys[by_key], "user_group": group[by_key]}


def table(state: State, name: str, rows: Array | slice = slice(None)) -> State:
    return {key: column[rows] for key, column in state.items() if key.startswith(f"{name}_")}


def having(column: Array, values: Array) -> Bools:
    """np.isin, without sorting the column."""
    return np.asarray(pd.Index(column, copy=False).isin(values))


def merged(parts: Sequence[State]) -> State:
    """Whole tables, from parts that have the same columns and no key in common."""
    whole: State = {}
    for name in (name for name in _TABLES if f"{name}_key" in parts[0]):
        order = np.argsort(np.concatenate([part[f"{name}_key"] for part in parts]))
        for column in table(parts[0], name):
            whole[column] = np.concatenate([part[column] for part in parts])[order]
    return whole
