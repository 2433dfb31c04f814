"""What is held about one person, and how much each person's friends give away."""

import pandas as pd

from swaygraph.analysis.predictability import predictability
from swaygraph.campaigns.arms import Campaigns
from swaygraph.errors import InputError
from swaygraph.store.read.queries import held_about
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.output.answers import as_frame


def export(workspace: Workspace, user: str | int) -> dict[str, pd.DataFrame]:
    """A table for each kind of thing that is held about the user. None tells what a friend did."""
    found = held_about(workspace.connection, str(user))
    held = {part: as_frame(answer) for part, answer in found.items()}
    held["campaigns"] = _campaigns(workspace, str(user))
    if all(rows.empty for rows in held.values()):
        raise InputError(f"There is no user {str(user)!r} in the graph.")
    return held


def _campaigns(workspace: Workspace, user: str) -> pd.DataFrame:
    """Their row of each one's arms. Its saved edges tell of friends, and so are only counted."""
    rows = []
    for campaign in Campaigns(workspace.folder).all():
        arms = campaign.arms().set_index("user")
        edges = int(campaign.influences()[["source", "target"]].eq(user).any(axis=1).sum())
        if (own := arms[arms.index == user].to_dict("records")) or edges:
            names = {"campaign": campaign.design.name, "item": campaign.design.item}
            rows.append(names | next(iter(own), {"held_out": None}) | {"influences": edges})
    return pd.DataFrame(rows, columns=None if rows else ["campaign", "item", "held_out"])


def audit(workspace: Workspace) -> pd.DataFrame:
    """How well each user's actions can be guessed from their friends' alone."""
    return predictability(workspace.snapshot().history())
