"""Changing a run's answers for some users, and keeping the rest."""

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.runs.artifact import Part
from swaygraph.scoring.candidates import USERS_PER_EVENT
from swaygraph.scoring.top_k import ITEMS_PER_USER
from swaygraph.utils.arrays import take

_OWNERS = ("user", "target", "user")


def place_newcomers(communities: pd.Series, history: History, users: pd.Index) -> pd.Series:
    """Give those of `users` who are in no community the commonest one among their ties."""
    ties = take(history.ties, history.live)
    ends = np.append(ties.source, ties.target), np.append(ties.target, ties.source)
    user, other = (history.users.index[end] for end in ends)
    communities = communities.reindex(communities.index.union(users))
    while True:
        waiting = user.isin(users[communities[users].isna()])
        votes = pd.DataFrame(
            {"user": user[waiting], "of": communities.reindex(other[waiting]).array}
        )
        votes = votes.groupby(["user", "of"]).size().sort_values(ascending=False, kind="stable")
        if votes.empty:
            return communities
        communities = communities.fillna(votes.reset_index().groupby("user")["of"].first())


def only_users(whole: Part, users: pd.Index) -> Part:
    return Part(*(t[t[owner].isin(users)] for t, owner in zip(whole, _OWNERS, strict=True)))


def patched(whole: Part, changes: Part, shown: pd.Index) -> Part:
    """The `shown` users' answers, taken from `changes` where it has them."""
    rest = only_users(whole, shown.difference(changes.users["user"]))
    changes = changes._replace(forecasts=_within_limits(changes.forecasts, rest.forecasts))
    users, influences, forecasts = (
        pd.concat(tables).sort_values(owner, kind="stable", ignore_index=True)
        for *tables, owner in zip(rest, changes, _OWNERS, strict=True)
    )
    influences = influences[influences["source"].isin(users["user"])]
    for name, end, how in (("influence", "source", "sum"), ("susceptibility", "target", "mean")):
        totals = influences.groupby(end)["probability"].agg(how)
        users[name] = totals.reindex(users["user"], fill_value=0.0).to_numpy()
    return Part(users, influences, forecasts)


def _within_limits(fresh: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """An event's likeliest users in a subgraph need not be among its likeliest of all."""
    both = pd.concat([others, fresh], ignore_index=True)
    by_user, by_item = (
        both.groupby(per)["probability"].rank(method="first", ascending=False)
        for per in ("user", "item")
    )
    kept = (by_user <= ITEMS_PER_USER) | (by_item <= USERS_PER_EVENT)
    return fresh[kept.to_numpy()[len(others) :]]
