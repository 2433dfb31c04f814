"""Whom an invitation could reach. Users are numbered so that the audience comes first."""

from typing import NamedTuple

import numpy as np

from swaygraph.utils.arrays import Floats, Ints, sort_order, spans, take

STEPS = 3
_FAINTEST = 0.05  # a path's probability, as a share of the average edge's
_PATHS_PER_EDGE = 2


class Edges(NamedTuple):
    """If the source comes, they bring the target with this probability."""

    source: Ints
    target: Ints
    probability: Floats


def near(audience: int, edges: Edges) -> Edges:
    """The edges that a cascade from the audience could take in its first STEPS."""
    taken = edges.source < audience
    for _ in range(STEPS - 1):
        taken |= np.isin(edges.source, edges.target[taken])
    return take(edges, taken)


def likely_paths(audience: int, edges: Edges) -> tuple[Ints, Ints]:
    """The two ends of the likeliest paths from the audience, of two steps up to STEPS.

    Each one that is looked at adds noise, so their number is held to a multiple of the edges'.
    """
    edges = take(edges, sort_order(edges.source, 1 - edges.probability))
    place = 2.0 * edges.source + 1 - edges.probability  # ascending, so it can be searched
    paths = first = take(edges, edges.source < audience)
    found = [take(first, slice(0))]
    for _ in range(STEPS - 1 if len(first.source) else 0):
        start = np.searchsorted(edges.source, paths.target)
        floor = _FAINTEST * first.probability.mean()
        while True:
            weakest = np.minimum(floor / paths.probability, 1.5)
            count = np.searchsorted(place, 2.0 * paths.target + 1 - weakest, "right") - start
            if count.sum() <= _PATHS_PER_EDGE * len(first.source):
                break
            floor *= 1.2
        step = take(edges, spans(start, count))
        before = take(paths, np.repeat(np.arange(len(count)), count))
        paths = Edges(before.source, step.target, before.probability * step.probability)
        paths = take(paths, paths.source != paths.target)
        found.append(paths)
    source, target, _ = map(np.concatenate, zip(*found, strict=True))
    return source, target
