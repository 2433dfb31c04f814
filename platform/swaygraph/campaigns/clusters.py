"""Small clusters of an audience that keep as much of its influence inside them as they can."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from swaygraph.campaigns.exposure import Edges
from swaygraph.errors import InputError
from swaygraph.utils.arrays import Ints, take

_SIZES = (8, 4, 2)
_FEWEST_CLUSTERS = 20  # drawn whole into the smaller arm, or the intervals rest on too few draws
_MATTERS = 0.1  # people whom one who comes brings along, within their own cluster


class Clustering(NamedTuple):
    """`cluster` is None for a draw by person. `reason` says in words which it is, and why."""

    cluster: Ints | None
    reason: str


def clustering(audience: int, held_out: int, edges: Edges, wanted: bool | None) -> Clustering:
    """Unless it is said whether clusters are `wanted`, they are used where they would matter."""

    def by_person(reason: str) -> Clustering:
        if wanted:
            raise InputError(f"The arms cannot be drawn by clusters: {reason}. Nothing was saved.")
        return Clustering(None, f"The arms are drawn by person: {reason}.")

    if wanted is not None and not wanted:
        return by_person("clusters were turned off")
    edges = take(edges, (edges.source < audience) & (edges.target < audience))
    if not len(edges.source):
        return by_person("the run has no influence among the audience")
    # Only half of the clusters are drawn whole.
    largest = min(held_out, audience - held_out) / 2 / _FEWEST_CLUSTERS
    if (size := next((size for size in _SIZES if size <= largest), None)) is None:
        return by_person(f"clusters need {2 * _FEWEST_CLUSTERS * _SIZES[-1]} people in each arm")
    cluster = clusters_of(audience, edges, size)
    inside = edges.probability[cluster[edges.source] == cluster[edges.target]].sum() / audience
    brings = f"by the published edges, one who comes brings {inside:.3f} others"
    if not wanted and inside < _MATTERS:
        return by_person(f"{brings} in a cluster of {size}, and clusters matter from {_MATTERS}")
    return Clustering(cluster, f"The arms are drawn by clusters of {size}: {brings} in their own.")


def clusters_of(users: int, edges: Edges, size: int) -> Ints:
    """A label for each user. All clusters have `size` members, a power of two, but for the last.

    This is heavy-edge matching, as in METIS: users are paired, then pairs, and so on.
    """
    label = np.arange(users)
    for _ in range(size.bit_length() - 1):
        nodes = label.max() + 1
        ends = label[edges.source], label[edges.target]
        weights = sparse.coo_array((edges.probability, ends), (nodes, nodes))
        label = _pairs(sparse.triu(weights + weights.T, 1, "coo"))[label]
    return label


def _pairs(weights: sparse.coo_array) -> Ints:
    """Heaviest first. Those left over are paired as they come, and the last node stays last."""
    nodes = weights.shape[0]
    free, order = [True] * (nodes - 1) + [False], []
    heaviest = np.argsort(-weights.data, kind="stable")
    for one, other in np.column_stack(weights.coords)[heaviest].tolist():
        if free[one] and free[other]:
            free[one] = free[other] = False
            order += [one, other]
    pair = np.empty(nodes, int)
    pair[[*order, *np.flatnonzero(free), nodes - 1]] = np.arange(nodes) // 2
    return pair
