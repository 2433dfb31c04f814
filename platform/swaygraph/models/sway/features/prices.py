"""Features of money and room: an item's price beside what the user pays, and its seats."""

import numpy as np

from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.utils.arrays import Floats, Ints

PRICE_FEATURES = "has_price price usual_amount price_gap"
CAPACITY_FEATURES = "has_capacity capacity seats_left"


def usual_amounts(history: History) -> Floats:
    """The mean log of what each user pays, drawn toward everyone's. Prices stand in for amounts."""
    user, _, _, amount = history.side.payments
    if not len(user):
        user, amount = history.actions.user, history.items["price"].to_numpy()[history.actions.item]
    user, paid = user[amount >= 0], np.log1p(amount[amount >= 0])
    total, count = (np.bincount(user, weight, history.n_users + 1) for weight in (paid, None))
    return np.asarray((total + paid.sum() / max(len(paid), 1)) / (count + 1), np.float32)


class PriceFeatures:
    def __init__(self, usual: Floats, history: History, at: Positions) -> None:
        self._usual, self._at = usual, at
        _, item, _, amount = history.side.payments
        total, count = (np.bincount(item, weight, history.n_items) for weight in (amount, None))
        paid = np.where(count > 0, total / np.maximum(count, 1), np.nan)
        price = history.items["price"].to_numpy()
        self._price = _logs(np.where(np.isnan(price), paid, price))

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        known, price = self._price[item].T
        usual = self._usual[self._at.users[user]]
        return [known, price, usual, known * np.abs(price - usual)]


def capacity_table(history: History) -> Floats:
    capacity = _logs(history.items["capacity"].to_numpy())
    return np.column_stack([capacity, _logs(history.seats_left)[:, 1]])


def _logs(values: Floats) -> Floats:
    """For each value, and a last that is missing: whether it is known, and its logarithm or 0."""
    values = np.append(values, np.nan)
    known = np.isfinite(values)
    return np.column_stack([known, np.log1p(np.where(known, values, 0).clip(0))])
