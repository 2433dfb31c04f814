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
    drawn = [
        (campaign.design.name, campaign.design.item, held_out)
        for campaign in Campaigns(workspace.folder).all()
        for held_out in campaign.arms().set_index("user")["held_out"].filter([str(user)])
    ]
    held["campaigns"] = pd.DataFrame(drawn, columns=["campaign", "item", "held_out"])
    if all(rows.empty for rows in held.values()):
        raise InputError(f"There is no user {str(user)!r} in the graph.")
    return held


def audit(workspace: Workspace) -> pd.DataFrame:
    """How well each user's actions can be guessed from their friends' alone."""
    return predictability(workspace.snapshot().history())
