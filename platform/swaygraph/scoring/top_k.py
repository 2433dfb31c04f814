"""Keeping the likeliest of many scored rows, with the columns user, item and probability."""

import numpy as np
import pandas as pd

from swaygraph.scoring.candidates import USERS_PER_EVENT
from swaygraph.utils.arrays import Array, Floats, Ints, rank_within
from swaygraph.utils.jit import kernel

ITEMS_PER_USER = 10


def top_per_user(rows: pd.DataFrame, trend: Floats, count: int = ITEMS_PER_USER) -> pd.DataFrame:
    """Each user's likeliest items. The trend settles equal forecasts."""
    rows = _contenders(rows, count)
    return _best(rows, "user", count, -trend[rows["item"]])


def top_per_item(*tables: pd.DataFrame) -> pd.DataFrame:
    """Each item's likeliest users. Of equal ones the first stays, however they were divided."""
    rows = pd.concat(tables)
    return _best(rows, "item", USERS_PER_EVENT, rows["user"].to_numpy())


def _best(rows: pd.DataFrame, per: str, count: int, then_by: Array) -> pd.DataFrame:
    group = rows[per].to_numpy()
    order = np.lexsort((then_by, -rows["probability"], group))
    return rows.iloc[order[rank_within(group[order]) < count]]


def _contenders(scored: pd.DataFrame, count: int) -> pd.DataFrame:
    """The rows at least as likely as their user's last place, which spares sorting the rest."""
    user, chance = scored["user"].to_numpy(np.int64), scored["probability"].to_numpy(float, True)
    user = user - user.min(initial=np.iinfo(np.int64).max)
    best = np.full((user.max(initial=0) + 1, count), -np.inf)
    _keep_largest(best, user, chance)
    return scored[chance >= best[user, -1]]


@kernel
def _keep_largest(best: Floats, group: Ints, values: Floats) -> None:
    for row in range(len(group)):
        at = best.shape[1] - 1
        if values[row] > best[group[row], at]:
            while at and best[group[row], at - 1] < values[row]:
                best[group[row], at] = best[group[row], at - 1]
                at -= 1
            best[group[row], at] = values[row]
