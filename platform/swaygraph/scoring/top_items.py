"""The likeliest items of some users, as a refresh would store them."""

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import pair_codes
from swaygraph.models.base import Forecaster
from swaygraph.scoring.candidates import Candidates
from swaygraph.scoring.top_k import ITEMS_PER_USER, top_per_user
from swaygraph.scoring.whole_graph import Scorer
from swaygraph.utils.arrays import Ints


def top_items(
    forecaster: Forecaster, users: Ints, horizon: int, count: int = ITEMS_PER_USER
) -> pd.DataFrame:
    """The columns user, item and probability, by user and then likeliest first."""
    history, users = forecaster.history, np.unique(users)
    candidates = Candidates.chosen(history, horizon)
    scorer = Scorer(forecaster, candidates, horizon)
    found = [Pairs.concat([])]
    for one in (slice(user, user + 1) for user in users):
        found += candidates.of(history, one, exposures.of_users(history, one))
    pairs = Pairs.concat(found)
    more = exposures.of_pairs(history, *forecaster.retrieve(users, horizon))
    more = more.take(candidates.open[more.item] & ~history.settled(more.user, more.item))
    pairs = Pairs.concat([pairs, more])
    pairs = pairs.take(np.unique(pair_codes(pairs.user, pairs.item), return_index=True)[1])
    return top_per_user(scorer.scored(pairs), candidates.trend, count)
