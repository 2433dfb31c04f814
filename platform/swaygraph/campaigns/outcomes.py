"""Who has done an item, and what they paid for it."""

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.history.records import Records
from swaygraph.utils.arrays import take


def as_recorded(records: Records) -> History:
    """All so far. Even a time that was stamped in bulk tells a payment from its refund."""
    return records.up_to(records.last_time + 1, bulk_hours=np.zeros(0, int))


def adopters(history: History, item: str) -> pd.DataFrame:
    """By id: the `time` of each one's first action that stands, and their `revenue`.

    An action with no amount is worth the item's price, or else the mean amount, or else NaN.
    """
    number = history.items.index.get_loc(item)
    visits = take(history.visits, history.visits.item == number)
    payments = take(history.side.payments, history.side.payments.item == number)
    # What was paid before the first action that stands has been undone.
    payments = take(payments, payments.time >= history.adoption_time(payments.user, payments.item))
    done = pd.Series(visits.time).groupby(visits.user).agg(["min", "size"])
    paid = pd.Series(payments.amount).groupby(payments.user).agg(["sum", "size"])
    paid, price = paid.reindex(done.index, fill_value=0), history.items["price"].iloc[number]
    if np.isnan(price) and len(payments.amount):
        price = payments.amount.mean()
    revenue = paid["sum"] + price * (done["size"] - paid["size"]).clip(lower=0)
    rows = pd.DataFrame({"time": done["min"], "revenue": revenue})
    return rows.set_axis(history.users.index[done.index])
