"""Accounts that do more, or do it sooner, than any person could.

One that is first on everything would take the credit for whatever its friends do anyway. The
limits lie well beyond the heaviest users of the public data sets.
"""

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.history import Actions, History
from swaygraph.utils.arrays import Bools, offsets, run_starts, sort_order, take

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
        found = _suspects(history, actions, candidates)
        if found.empty:
            break
        reasons.iloc[found.index] = found.to_numpy()
        actions = take(actions, ~np.isin(actions.user, found.index))
    return reasons.dropna()


def _suspects(history: History, actions: Actions, candidates: Bools) -> pd.Series:
    """Reasons by user number."""
    done = pd.Series(actions.user).value_counts()
    if len(done) < _FEWEST_ACCOUNTS:
        return pd.Series(dtype="str")
    busy, busiest = done.quantile([0.9, 0.99], interpolation="lower")
    heavy = done[(done >= max(_FEWEST_ITEMS, 2 * busy)) & candidates[done.index]]

    adopters = np.bincount(actions.item)
    actions = take(actions, sort_order(actions.item, actions.time))
    # Equal times are neither ahead of each other nor behind.
    first = np.flatnonzero(run_starts(actions.item) | run_starts(actions.time))
    rows = np.flatnonzero(np.isin(actions.user, heavy.index))
    moment = np.searchsorted(first, rows, side="right")
    item, bounds = actions.item[rows], offsets(adopters)
    places = {
        "shared": adopters[item] > 1,
        "behind": first[moment - 1] - bounds[item],
        "ahead": bounds[item + 1] - np.append(first, len(actions.user))[moment],
    }
    totals = pd.DataFrame(places).groupby(actions.user[rows]).sum().loc[heavy.index]
    later_actions = len(actions.user) - np.count_nonzero(adopters)
    always_ahead = totals["ahead"] > 99 * totals["behind"]
    limit = max(20 * busiest, 500)
    rules = {
        "acts before nearly everyone else": always_ahead & (totals["ahead"] > later_actions / 20),
        "does nearly every item": (totals["shared"] > 0.8 * np.count_nonzero(adopters > 1))
        & (totals["shared"] >= max(_FEWEST_ITEMS, 3 * busy)),
        "does twenty times as much as the most active 1%": _unprompted(history, heavy, limit)
        > limit,
    }
    reasons = pd.Series(np.select(list(rules.values()), list(rules), ""), heavy.index)
    return reasons[reasons != ""]


def _unprompted(history: History, done: pd.Series, least: int) -> pd.Series:
    """For those who did more than `least` items, how many no friend had done before them.

    Someone with thousands of friends does much by following them, and takes no one's credit.
    """
    own = take(history.actions, np.isin(history.actions.user, done.index[done > least]))
    first = own.user[exposures.of_pairs(history, own.user, own.item).count == 0]
    return pd.Series(first).value_counts().reindex(done.index, fill_value=0)
