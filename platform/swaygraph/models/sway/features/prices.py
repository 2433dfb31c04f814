"""Features of money and room: an item's price beside what the user pays, and its seats."""

import numpy as np

from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.utils.arrays import Floats, Ints

PRICE_FEATURES = "has_price price usual_amount price_gap"
CAPACITY_FEATURES = "has_capacity capacity seats_left"

_ROOMY = 10_000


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
        self._price = np.log1p(np.append(np.where(np.isnan(price), paid, price), np.nan).clip(0))

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        """An item with no price is taken to cost what the user usually pays."""
        price, usual = self._price[item], self._usual[self._at.users[user]]
        assumed = np.where(np.isnan(price), usual, price)
        return [np.isfinite(price) * 1.0, assumed, usual, np.abs(assumed - usual)]


def capacity_table(history: History) -> Floats:
    """With a last row for an unknown item. No capacity counts as a large one."""
    capacity, left = (np.append(n, np.inf) for n in (history.items["capacity"], history.seats_left))
    sizes = (np.log1p(np.where(np.isfinite(n), n, _ROOMY).clip(0)) for n in (capacity, left))
    return np.column_stack([np.isfinite(capacity), *sizes])
