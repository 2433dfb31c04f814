"""The share of actions and of revenue that is put down to friends, and to whom."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.history.history import History, pair_codes
from swaygraph.models.credit import Credit
from swaygraph.scoring.network_value import network_values
from swaygraph.utils.arrays import Floats, Ints, find, lookup

# The standard error of the log share that more data would not remove, since the other causes are
# never known exactly. A category or a month has one as large of its own on top.
_MODEL_ERROR = 0.1
_Z = 1.96
_MOST_CATEGORIES = 200
_PRIOR_ACTIONS = 2  # for the belief that influence is as strong in a group as elsewhere
_SWEEPS = 8


class WordOfMouth(NamedTuple):
    """`shares` has a row for the whole graph, and then for each category and month. `users` has
    brought and networkValue, and `items` wordOfMouth, by id."""

    shares: pd.DataFrame
    users: pd.DataFrame
    items: pd.DataFrame


def word_of_mouth(credit: Credit, horizon: int, spurious: float) -> WordOfMouth:
    """A share of up to `spurious` could have been found with no influence at all."""
    history = credit.history
    user, item, time = history.actions
    dated, amount = time >= history.began, amounts(history)
    code, categories = pd.factorize(history.items["category"].fillna(""), sort=True)
    since = np.maximum(time, history.began).astype("datetime64[ms]")
    month, months = pd.factorize(since.astype("datetime64[M]").astype(np.int64), sort=True)

    def shares(chance: Floats, by: str, group: Ints, names: list[str]) -> pd.DataFrame:
        followed = np.bincount(credit.action, chance, len(user))[dated].astype(float)
        error = _MODEL_ERROR * (1 if by == "all" else np.sqrt(2))
        together = credit.together[dated]
        rows = _shares(group[dated], followed, together, amount[dated], error, spurious)
        rows.insert(3, "group", np.array(names, object)[rows.index])
        rows.insert(3, "by", by)
        return rows

    chance = _refitted(credit, code[item])
    by_category = shares(chance, "category", code[item], categories.tolist())
    spelled = np.datetime_as_string(months.astype("datetime64[M]")).tolist()
    tables = [
        shares(credit.chance, "all", np.zeros(len(user), int), [""]),
        by_category.nlargest(_MOST_CATEGORIES if any(categories) else 0, "actions"),
        shares(_refitted(credit, month), "month", month, spelled),
    ]
    worth = np.ones(len(user)) if np.isnan(amount).all() else np.nan_to_num(amount)
    users = {
        "brought": np.bincount(user[credit.leader], chance, history.n_users),
        "networkValue": network_values(credit._replace(chance=chance), worth, horizon),
    }
    done = pd.Series(np.bincount(item, dated, history.n_items), history.items.index)
    followed = np.bincount(item[credit.action], chance, history.n_items)
    return WordOfMouth(
        pd.concat(tables, ignore_index=True),
        pd.DataFrame(users, history.users.index, dtype=float),
        (followed / done.where(done > 0)).to_frame("wordOfMouth"),
    )


def amounts(history: History) -> Floats:
    """For each first action, all that its user has paid for the item, or else its price, or NaN."""
    (user, item, time), payments = history.actions, history.side.payments
    action = find(pair_codes(user, item), pair_codes(payments.user, payments.item))
    # What was paid before the action, or with none, has since been undone.
    stands = (action >= 0) & (payments.time >= lookup(time, action, 0))
    paid, count = (
        np.bincount(action[stands], x, len(user)) for x in (payments.amount[stands], None)
    )
    return np.where(count > 0, paid, history.items["price"].to_numpy()[item]).clip(0)


def _refitted(credit: Credit, group: Ints) -> Floats:
    """The chances, if influence has a strength of its own in each group of actions.

    A tie has one strength for all items and times, which would make the groups look alike.
    """
    of_row, action, total = group[credit.leader], credit.action, credit.chance.sum()
    expected = np.bincount(group, credit.expected) + _PRIOR_ACTIONS
    otherwise = np.maximum(1 - np.bincount(action, credit.chance)[action], 1e-9)
    chance = credit.chance
    for _ in range(_SWEEPS):
        strength = (np.bincount(of_row, chance, len(expected)) + _PRIOR_ACTIONS) / expected
        pull = strength[of_row] * credit.chance
        chance = pull / (otherwise + np.bincount(action, pull)[action])
    # The groups add up to the whole, and no action is put down to friends more than once.
    chance = chance * total / max(chance.sum(), 1e-300)
    return np.asarray(chance / np.maximum(np.bincount(action, chance), 1)[action])


def _shares(
    group: Ints, followed: Floats, together: Floats, amount: Floats, error: float, spurious: float
) -> pd.DataFrame:
    """A row for each group that has any of these actions."""

    def total(values: Floats) -> pd.Series:
        return pd.Series(values).groupby(group).sum(min_count=1)

    doubt = followed * (1 - followed).clip(0)
    information = total(followed**2) + 1e-300

    def estimate(weight: Floats) -> list[pd.Series]:
        whole = total(weight).where(lambda sums: sums > 0)
        share = total(weight * followed) / whole
        # Which actions were follows is in doubt, and so is the strength that they all share.
        variance = (total(weight**2 * doubt) + total(weight * doubt) ** 2 / information) / whole**2
        fall, rise = (share * np.expm1(side * _Z * error) for side in (-1, 1))
        low = share - np.sqrt(_Z**2 * variance + fall**2) - spurious
        return [share, low.clip(0), (share + np.sqrt(_Z**2 * variance + rise**2)).clip(upper=1)]

    ones = np.ones(len(group))
    columns = dict(zip(("share", "low", "high"), estimate(ones), strict=True))
    columns |= {"actions": total(ones).astype(int), "together": total(together) / total(ones)}
    columns |= zip(("revenue_share", "revenue_low", "revenue_high"), estimate(amount), strict=True)
    return pd.DataFrame(columns | {"revenue": total(amount)})
