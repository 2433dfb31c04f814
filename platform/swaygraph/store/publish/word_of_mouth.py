"""The published run's shares of word of mouth, kept on its node as a list for each column."""

import pandas as pd

from swaygraph.store import exclusions
from swaygraph.store.lease import Lease

_PREFIX = "wordOfMouth_"


def publish_shares(lease: Lease, run: int, shares: pd.DataFrame) -> None:
    """Afterwards no other run has any, and no row is about a category that is opted out."""
    if len(shares):
        opted_out = exclusions.in_categories(
            shares["group"], exclusions.categories(lease.connection)
        )
        shares = shares[~(opted_out & (shares["by"] == "category"))]
    stored = lease.connection.rows("publish/word_of_mouth_stored", prefix=_PREFIX)
    blank = {row["name"]: None for row in stored}
    columns = shares.add_prefix(_PREFIX).to_dict("list")
    lease.run("publish/word_of_mouth", id=run, blank=blank, columns=columns)


def withdraw_shares(lease: Lease) -> None:
    """Take out the rows of the categories that have been opted out since they were published."""
    if stored := lease.connection.rows("publish/word_of_mouth_stored", prefix=_PREFIX):
        columns = {row["name"].removeprefix(_PREFIX): row["column"] for row in stored}
        publish_shares(lease, stored[0]["run"], pd.DataFrame(columns))
