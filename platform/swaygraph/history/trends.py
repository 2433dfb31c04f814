"""Who and what has been active lately."""

import numpy as np

from swaygraph.history.history import History
from swaygraph.utils.arrays import Floats


def recent_activity(history: History, scale: float) -> tuple[Floats, Floats]:
    """First actions per user and per item, each discounted by exp(-age / scale)."""
    actions = history.actions
    weight = np.exp((actions.time - history.as_of) / scale)
    by_user = np.bincount(actions.user, weight, history.n_users)
    by_item = np.bincount(actions.item, weight, history.n_items)
    return by_user.astype(float), by_item.astype(float)
