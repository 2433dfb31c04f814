"""The events and venues that get a page in the report, and whom to invite to each."""

import numpy as np
import pandas as pd

from swaygraph.store.connection import Connection
from swaygraph.store.read.published import (
    category_counts,
    history_of_items,
    published_audiences,
    published_items,
)

EVENTS = 300
OTHERS = 200
AUDIENCE = 30
FRIENDS = 2
_REASON = ["source", "adoptions", "exposures", "evident"]


class ItemPages:
    """`items` has the soonest events, and then the other items that are most often forecast.

    `audience` has the likeliest users for each, with how many of their `friends` have done it, and
    how many items of its category they have chosen (`alike`). `reasons` has, for a row of that,
    the strongest ties from those friends. `ties` must be sorted strongest first.
    """

    def __init__(self, connection: Connection, users: pd.Index, ties: pd.DataFrame) -> None:
        found = published_items(connection)
        found["event"] = found["expected"].notna()
        events = found[found["event"]].sort_values("starts", kind="stable")
        others = found[~found["event"]].sort_values("forecasts", ascending=False, kind="stable")
        self.totals = {"events": len(events), "others": len(others)}
        items = pd.concat([events[:EVENTS], others[:OTHERS]])

        history = history_of_items(connection, items.index.tolist())
        seats = history.items[["capacity"]].assign(
            done=np.diff(history.cascade_start), left=history.seats_left
        )
        # The history leaves out the categories that are opted out.
        self.items = items.join(seats.replace(np.inf, np.nan), how="inner")

        audience = published_audiences(connection, self.items.index, AUDIENCE)
        audience = audience[audience["user"].isin(users)].reset_index(drop=True)
        done = pd.DataFrame(
            {
                "source": history.users.index[history.actions.user],
                "item": history.items.index[history.actions.item],
            }
        )
        reasons = (
            ties[["target", *_REASON]]
            .merge(audience[["user", "item"]].reset_index(), left_on="target", right_on="user")
            .merge(done)
        )
        friends = reasons["index"].value_counts().reindex(audience.index, fill_value=0)
        habits = category_counts(connection, audience["user"].unique().tolist())
        alike = audience.join(items["category"], on="item").merge(habits, how="left")["chosen"]
        self.audience = audience.assign(friends=friends, alike=alike.fillna(0).astype(int))
        strongest = reasons.groupby("index").head(FRIENDS).rename(columns={"index": "listed"})
        self.reasons = strongest[["listed", *_REASON]]
