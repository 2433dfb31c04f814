"""What may be shown of communities' values without giving away a person's."""

import pandas as pd

FEWEST_MEMBERS = 5
COMMUNITIES = 8


def largest_communities(means: pd.DataFrame) -> pd.DataFrame:
    """The means of the largest communities, the largest first, wherever enough members have one."""
    means = means[means["members"] >= FEWEST_MEMBERS]
    sizes = means.groupby("community")["members"].max().nlargest(COMMUNITIES)
    return means.set_index("community").loc[sizes.index].reset_index()
