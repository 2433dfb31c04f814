"""Who has done an item, and what they paid for it."""

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.history.records import Records
from swaygraph.scoring.word_of_mouth import amounts


def as_recorded(records: Records) -> History:
    """All so far. Even a time that was stamped in bulk tells a payment from its refund."""
    return records.up_to(records.last_time + 1, bulk_hours=np.zeros(0, int))


def adopters(history: History, item: str) -> pd.DataFrame:
    """By id: the `time` of each one's first action that stands, and their `revenue`, or NaN."""
    user, done, time = history.actions
    own = done == history.items.index.get_loc(item)
    revenue = pd.Series(amounts(history)[own], history.users.index[user[own]])
    return pd.DataFrame({"time": time[own], "revenue": revenue.fillna(revenue.mean())})
