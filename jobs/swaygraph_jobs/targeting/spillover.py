"""A campaign's effects on the network, beside what its edges predicted."""

import numpy as np
import pandas as pd

from swaygraph.campaigns.arms import Campaign
from swaygraph.campaigns.effects import Assignment, effects
from swaygraph.campaigns.exposure import Edges, likely_paths
from swaygraph.history.history import History
from swaygraph.history.records import Records
from swaygraph.spread.network import Network
from swaygraph.spread.reach import reach
from swaygraph.utils.arrays import Bools, Floats, Ints
from swaygraph_jobs.targeting.assignment import audience_first, edges_near

BOUNDS = ("", "_low", "_high")
_LEAST_UPTAKE = 0.01  # at which to simulate, where the direct effect is about nothing


def effect_columns(
    campaign: Campaign, arms: pd.DataFrame, records: Records, came: pd.DataFrame, earlier: pd.Index
) -> dict[str, float]:
    """`came` has the item's adopters. Those who came `earlier` could be brought by nobody."""
    size, treated = len(arms), ~arms["held_out"].to_numpy()
    users = audience_first(pd.Index(arms["user"]), records.users.index.difference(earlier))
    # Later ties, like later edges, may be the campaign's own doing.
    source, target = _live_ties(records.history(campaign.as_of), users)
    friends = np.bincount(target, minlength=len(users))
    source, target = source[source < size], target[source < size]
    share_invited = np.bincount(target, treated[source], len(users)) / np.maximum(friends, 1)
    edges = edges_near(size, users, campaign.influences())
    source, target = map(np.append, (source, target), likely_paths(size, edges))

    seen = np.union1d(np.arange(size), target)
    acted = users.isin(came.index)
    outcomes = np.column_stack([acted, came["revenue"].reindex(users, fill_value=0)])[seen]
    found = effects(Assignment(arms), source, np.searchsorted(seen, target), outcomes)
    # What an effect is divided by, for the change in one person's chance.
    exposure = {
        "direct": treated.sum(),
        "spillover": share_invited.sum(),
        "spillover_inside": share_invited[:size].sum(),
        "spillover_outside": share_invited[size:].sum(),
    }
    values = {}
    for name, interval in found.items():
        values[name], revenue = np.transpose(interval)
        values[f"{name}_revenue"] = revenue if came["revenue"].notna().any() else revenue * np.nan
        if name in exposure:
            values[f"{name}_lift"] = values[name] / (exposure[name] or np.nan)
    anyway = np.full(len(users), acted[seen[size:]].mean() if len(seen) > size else 0.0)
    anyway[:size] = acted[:size][~treated].mean()
    values["predicted_spillover"] = predicted_spillover(edges, anyway, treated, values["direct"])
    return {
        name + bound: float(value)
        for name, triple in values.items()
        for bound, value in zip(BOUNDS, triple, strict=True)
    }


def predicted_spillover(edges: Edges, anyway: Floats, treated: Bools, direct: Floats) -> Floats:
    """How many others the edges expect, for an estimate of the `direct` effect and its bounds.

    The uptake, and the chance of coming `anyway`, are the measured ones: only the edges are tested.
    """
    if not len(edges.source) or np.isnan(direct[0]):
        return direct * np.nan
    probability = edges.probability * (1 - anyway[edges.target])
    network = Network(edges.source, edges.target, probability, np.zeros(len(anyway)))
    uptake = np.clip(direct[0] / treated.sum(), _LEAST_UPTAKE, 1)
    spread = reach(network, np.flatnonzero(treated), uptake)["spread"].iloc[-1]
    return np.asarray(max(spread / (uptake * treated.sum()) - 1, 0) * np.maximum(direct, 0))


def _live_ties(history: History, users: pd.Index) -> tuple[Ints, Ints]:
    """The ties among these users, by their positions."""
    number = users.get_indexer(history.users.index)
    source, target = number[history.ties.source], number[history.ties.target]
    kept = history.live & (source >= 0) & (target >= 0)
    return source[kept], target[kept]
