"""The paper's claim to scale: when a user joins, only a few small networks are trained again."""

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.models.sidl import state_tables
from swaygraph.models.sidl.model import POOLED, Sidl
from swaygraph.models.sidl.rates import Population
from swaygraph.models.sidl.variants import LocalSidl
from swaygraph.utils.arrays import Array, find, keys_of


def groups_to_retrain(
    model: Sidl, changed: pd.Index, reached: pd.Index, communities: pd.Series
) -> pd.Series:
    """The group of everyone whose network must learn again, indexed by user id.

    `reached` are those whom the `changed` users can influence. `communities` has a row for every
    user, with none missing but those who are in no community.
    """
    if isinstance(model, LocalSidl):
        egos = changed.union(reached)
        return pd.Series(keys_of(egos.tolist()).view(np.int64), egos)
    keys = keys_of(communities.index.tolist())
    group = pd.Series(model.group_of(keys), communities.index)
    # A newcomer takes the network of the others in their community.
    known = find(model.state["user_key"], keys) >= 0
    network_of = group[known].groupby(communities[known]).max()
    group[changed] = communities[changed].map(network_of).fillna(POOLED).astype(np.int64)
    return group[group.isin(group[changed])]


def retrain(
    model: Sidl, history: History, groups: pd.Series, rescored: pd.Index, horizon: int
) -> None:
    """Replace the networks of `groups` with ones trained on a subgraph that holds their users.

    From now on, the model answers for the `rescored` users as of that subgraph.
    """
    ids = history.users.index
    in_training = ids.isin(groups.index)
    group = model.group_of(history.user_keys)
    group[in_training] = groups[ids[in_training]]
    fresh = type(model)(model.config, model.seed, model.device)
    tally = fresh.fit_networks(history, group, in_training)
    fresh.fit_rates(history, tally, Population(*model.state["population"]), horizon)

    state = model.state
    _replace(model, fresh, "user", "user_key", history.user_keys[in_training])
    _replace(model, fresh, "network", "network_key", groups.to_numpy())
    _replace(model, fresh, "row", "row_group", groups.to_numpy())
    moved = np.isin(state["user_key"], history.user_keys[ids.isin(rescored)])
    state["user_as_of"] = np.where(moved, history.as_of, state["user_as_of"])
    state["retrained_as_of"] = np.array(history.as_of)


def _replace(model: Sidl, fresh: Sidl, table: str, column: str, values: Array) -> None:
    """Swap the rows of one of the state's tables that have these values in a column."""
    kept, added = ~np.isin(model.state[column], values), np.isin(fresh.state[column], values)
    parts = (
        state_tables.table(model.state, table, kept),
        state_tables.table(fresh.state, table, added),
    )
    model.state |= state_tables.merged(parts)
