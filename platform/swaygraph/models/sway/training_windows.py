"""Past windows as training data: features from each window's start, and what happened in it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from swaygraph.history.history import History
from swaygraph.history.sampling import Outcomes, sample_outcomes
from swaygraph.models.sway.attribution import TieEstimates
from swaygraph.models.sway.features.inputs import Features, RateInputs, user_batches
from swaygraph.models.sway.features.layout import SideLayout
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.snapshot import Snapshot
from swaygraph.times import NEVER
from swaygraph.utils import threads
from swaygraph.utils.arrays import Floats, Ints
from swaygraph.utils.progress import track

_ACTIONS_REPLAYED = 2_000_000  # a large history has enough to teach in fewer windows
_NON_ADOPTERS_PER_ACTION = 2


class Targets(NamedTuple):
    """What happened to each pair of some RateInputs. The curves are [pairs, CURVES]."""

    label: Floats
    log_boost: Floats
    window: Ints
    user: Ints
    areas: Floats  # over the whole window
    influence: Floats
    heights: Floats  # at the time of the action, if any
    influence_then: Floats


def past_windows(
    snapshot: Snapshot,
    attribute: Callable[[Neighborhoods], TieEstimates],
    horizon: int,
    most: int,
    sample: int,
    seed: int,
    layout: SideLayout,
) -> Iterator[tuple[RateInputs, Targets]]:
    """Up to `most` windows, latest first, with about `sample` pairs of each kind in all."""
    from swaygraph.models.sway.retrieval import Retriever  # late: it imports scipy.sparse

    history = snapshot.history()
    times = history.actions.time
    length = min(horizon, max(history.recorded // 4, 1))
    count = int(np.clip(_ACTIONS_REPLAYED // max(len(times), 1), 1, most))
    start = snapshot.as_of
    for window in track(range(count), "replaying the past"):
        start = history.last_unbroken(length, start) - length
        if window and np.count_nonzero(times < start) < len(times) / 10:
            return
        happened = int(((times >= start) & (times < start + length)).sum())
        if window and not happened:  # as between two dates of a monthly log
            continue
        size = min(sample // count, _NON_ADOPTERS_PER_ACTION * happened + 1000)
        past = snapshot.earlier(start)
        features = Features.of(attribute(Neighborhoods.of(past)), horizon, layout)
        retrieve = Retriever(features, length).of
        outcomes = sample_outcomes(past.history(), history, length, size, seed + window, retrieve)
        batches = user_batches(outcomes.pairs) or [np.zeros(0, np.int64)]
        yield from threads.mapped(partial(_examples, features, outcomes, length, window), batches)


def is_ample(history: History) -> bool:
    """Whether one window has enough to teach."""
    return 2 * len(history.actions.time) > _ACTIONS_REPLAYED


def _examples(
    features: Features, outcomes: Outcomes, length: int, window: int, rows: Ints
) -> tuple[RateInputs, Targets]:
    pairs = outcomes.pairs.take(rows)
    end = features.history.open_window(pairs.item, outcomes.with_seats(length, rows))[1]
    then = np.minimum(outcomes.acted_at[rows], end)
    return features.inputs(pairs), Targets(
        label=(outcomes.acted_at[rows] < NEVER).astype(np.float32),
        log_boost=np.log(outcomes.boost[rows]).astype(np.float32),
        window=np.full(len(pairs), window),
        user=pairs.user,
        areas=features.areas(pairs.item, end).astype(np.float32),
        influence=pairs.total(np.add(*features.pulls(pairs, end))).astype(np.float32),
        heights=features.heights(pairs.item, then).astype(np.float32),
        influence_then=pairs.total(features.pull_rate(pairs, then)).astype(np.float32),
    )
