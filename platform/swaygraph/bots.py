"""Accounts that do more, or do it sooner, than any person could.

One that is first on everything would take the credit for whatever its friends do anyway. The
limits lie well beyond the heaviest users of the public data sets.
"""

import numpy as np
import pandas as pd

from swaygraph.arrays import Bools, take
from swaygraph.history import Actions, History

_FEWEST_ACCOUNTS = 30
_FEWEST_ITEMS = 50
_MOST_ROUNDS = 10


def implausible_accounts(history: History, trusted: pd.Index) -> pd.Series:
    """The reason for suspecting each account, indexed by id. The `trusted` are never suspected."""
    reasons = pd.Series(index=history.users.index, dtype="str")
    actions = history.actions
    candidates: Bools = ~history.users.index.isin(trusted)
    # One bot can hide another, by being sooner still.
    for _ in range(_MOST_ROUNDS):
        found = _suspects(actions, candidates)
        if found.empty:
            break
        reasons.iloc[found.index] = found.to_numpy()
        actions = take(actions, ~np.isin(actions.user, found.index))
    return reasons.dropna()


def _suspects(actions: Actions, candidates: Bools) -> pd.Series:
    """Reasons by user number."""
    done = pd.Series(actions.user).value_counts()
    if len(done) < _FEWEST_ACCOUNTS:
        return pd.Series(dtype="str")
    busy, busiest = done.quantile([0.9, 0.99], interpolation="lower")
    heavy = done[(done >= max(_FEWEST_ITEMS, 2 * busy)) & candidates[done.index]]

    adopters = np.bincount(actions.item)
    rows = pd.DataFrame(actions._asdict())
    times = rows.groupby("item")["time"]
    rows = rows.assign(
        shared=adopters[actions.item] > 1,
        behind=times.rank(method="min") - 1,
        ahead=adopters[actions.item] - times.rank(method="max"),
    )
    totals = rows.groupby("user")[["shared", "behind", "ahead"]].sum().loc[heavy.index]
    later_actions = len(rows) - np.count_nonzero(adopters)
    always_ahead = totals["ahead"] > 99 * totals["behind"]
    rules = {
        "acts before nearly everyone else": always_ahead & (totals["ahead"] > later_actions / 20),
        "does nearly every item": (totals["shared"] > 0.8 * np.count_nonzero(adopters > 1))
        & (totals["shared"] >= max(_FEWEST_ITEMS, 3 * busy)),
        "does twenty times as much as the most active 1%": heavy > max(20 * busiest, 500),
    }
    reasons = pd.Series(np.select(list(rules.values()), list(rules), ""), heavy.index)
    return reasons[reasons != ""]
