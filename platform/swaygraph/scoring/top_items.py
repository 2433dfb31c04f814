"""The likeliest items of some users, as a refresh would store them."""

import numpy as np
import pandas as pd

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph.models.base import Forecaster
from swaygraph.scoring.candidates import Candidates
from swaygraph.scoring.top_k import ITEMS_PER_USER, top_per_user
from swaygraph.scoring.whole_graph import Scorer
from swaygraph.utils.arrays import Ints


def top_items(
    forecaster: Forecaster, users: Ints, horizon: int, count: int = ITEMS_PER_USER
) -> pd.DataFrame:
    """The columns user, item and probability, by user and then likeliest first."""
    history, users = forecaster.history, np.unique(users).astype(np.int32)
    scorer = Scorer(forecaster, Candidates.chosen(history, horizon), horizon)
    exposed = Pairs.concat([exposures.of_users(history, slice(user, user + 1)) for user in users])
    return top_per_user(scorer.scored(scorer.pairs(users, exposed)), scorer.candidates.trend, count)
